//! Builds a kernel's call graph.
//!
//! Most calls are taken from the syntax, so even those in a dead branch are found. The callee of an operator,
//! an iterator or a virtual call is known only once the call has been inlined.

use std::any::TypeId;
use std::collections::HashMap;
use std::rc::Rc;

use super::Elaborator;
use crate::front::syntax::{CallSite, Callee, Fact, Function, Twin, trait_name};
use crate::ir::{Call, CallGraph, CallKind, Caller, Source};

/// The call graph's functions so far. The position of each is its number in the graph.
#[derive(Default)]
struct Found {
    functions: Vec<Rc<Function>>,
    numbers: HashMap<TypeId, usize>,
}

impl Elaborator {
    /// Notes that the innermost of the user's functions calls `twin`.
    pub(super) fn note_call(&mut self, twin: Twin) {
        let Some(caller) = self.frames.iter().rfind(|frame| !frame.is_library()) else { return };
        let callees = self.inlined.entry(Rc::as_ptr(&caller.function)).or_default();
        if callees.iter().all(|known| known.0.id != twin.id) {
            callees.push((twin, caller.source));
        }
    }

    pub(super) fn call_graph(&mut self, kernel: Twin) -> CallGraph {
        let (mut graph, found) = (CallGraph::default(), &mut Found::default());
        self.node(kernel, found);
        while let Some(function) = found.functions.get(graph.0.len()).cloned() {
            let inlined = self.inlined.remove(&Rc::as_ptr(&function)).unwrap_or_default();
            let sites = function.body.calls.iter();
            let mut calls = Vec::from_iter(
                sites.filter_map(|site| self.call_at_site(&function, site, &inlined, found)),
            );
            for (twin, source) in inlined {
                let callee = self.node(twin, found);
                let is_new = |callee: &usize| calls.iter().all(|it| !it.callees.contains(callee));
                calls.extend(callee.filter(is_new).map(|callee| direct(callee, source, found)));
            }
            graph.0.push(Caller { name: function.body.name, calls });
        }
        graph
    }

    /// Returns the function's number in the graph, and adds the function if it is new. Returns `None` if its
    /// twin fails, which is not an error here: such a function is refused only if it is inlined.
    fn node(&mut self, twin: Twin, found: &mut Found) -> Option<usize> {
        let function = self.instantiate(twin).ok()?;
        Some(*found.numbers.entry(twin.id).or_insert_with(|| {
            found.functions.push(function);
            found.functions.len() - 1
        }))
    }

    /// The graph's edge for a call that is written in `caller`. A call of the library or of a closure has none.
    fn call_at_site(
        &mut self,
        caller: &Function,
        site: &CallSite,
        inlined: &[(Twin, Source)],
        found: &mut Found,
    ) -> Option<Call> {
        let source = Source { line: site.line, ..caller.body.source };
        let kind = match caller.facts[site.fact] {
            Fact::Callee(Callee::Device(twin)) => {
                return self.node(twin, found).map(|callee| direct(callee, source, found));
            }
            Fact::Callee(Callee::Virtual { interface, .. }) => {
                let (mut sets, mut callees) = (Vec::new(), Vec::new());
                for (implementation, twin) in self.methods(interface, site.name) {
                    let set = implementation.set.into();
                    if !sets.contains(&set) {
                        sets.push(set);
                    }
                    if inlined.iter().any(|it| it.0.id == twin.id) {
                        callees.extend(self.node(twin, found));
                    }
                }
                let name = format!("{}::{}", trait_name(interface), site.name);
                return Some(Call { kind: CallKind::Virtual(sets), name, source, callees });
            }
            Fact::Type(called) if called.is_function_pointer() => CallKind::Pointer,
            Fact::Type(called) if called.is_object() => CallKind::VirtualClosure,
            _ => return None,
        };
        Some(Call { kind, name: site.name.into(), source, callees: Vec::new() })
    }
}

fn direct(callee: usize, source: Source, found: &Found) -> Call {
    let name = found.functions[callee].body.name.into();
    Call { kind: CallKind::Direct, name, source, callees: vec![callee] }
}
