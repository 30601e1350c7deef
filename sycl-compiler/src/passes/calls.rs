//! Refuses the indirect calls that a kernel may not make.

use std::collections::VecDeque;

use crate::ir::{Call, CallGraph, CallKind, ImplSet};
use sycl_abi::plan::Refusal;

/// Refuses a kernel that can reach a forbidden call. Its virtual calls may go into the impls in `sets`. The
/// search is breadth-first, so the refusal shows a shortest chain of calls from the kernel.
pub fn check_calls(graph: &CallGraph, sets: &[ImplSet]) -> Result<(), Refusal> {
    let mut reached_by = vec![None; graph.0.len()];
    let mut pending = VecDeque::from_iter((!graph.0.is_empty()).then_some(0));
    while let Some(caller) = pending.pop_front() {
        for call in &graph.0[caller].calls {
            if let Some((flaw, cure)) = objection(call, sets) {
                let mut steps = vec![format!("`{}`", call.name)];
                let mut step = Some((caller, call.source));
                while let Some((function, source)) = step {
                    steps.insert(0, format!("`{}` ({source})", graph.0[function].name));
                    step = reached_by[function];
                }
                let message = format!("{flaw}: {}. {cure}", steps.join(" -> "));
                return Err(Refusal::new(message, call.source));
            }
            for &callee in &call.callees {
                if callee != 0 && reached_by[callee].is_none() {
                    reached_by[callee] = Some((caller, call.source));
                    pending.push_back(callee);
                }
            }
        }
    }
    Ok(())
}

/// If the call is forbidden, what is wrong with it and what the user can do instead.
fn objection(call: &Call, sets: &[ImplSet]) -> Option<(String, String)> {
    let names = |sets: &[ImplSet]| Vec::from_iter(sets.iter().map(|set| &*set.name)).join(" or ");
    let (flaw, cure) = match &call.kind {
        CallKind::Direct => return None,
        CallKind::Pointer => (
            "a kernel cannot call through a function pointer".into(),
            "Pass the function itself, as an `impl Fn`, or choose with a `match`".into(),
        ),
        CallKind::VirtualClosure => (
            "a kernel cannot make a virtual call to a closure".into(),
            "Take an `impl Fn`, or use a trait of your own".into(),
        ),
        CallKind::Virtual(_) if sets.is_empty() => (
            "a kernel without `assume_indirect_calls` cannot make a virtual call".into(),
            "Write `#[kernel(assume_indirect_calls)]` and mark the impls \
             `#[device(indirectly_callable)]`, or use generics or an enum"
                .into(),
        ),
        CallKind::Virtual(having) if having.iter().any(|it| sets.contains(it)) => return None,
        CallKind::Virtual(having) => (
            format!("a virtual call has no implementation in {}", names(sets)),
            match having.is_empty() {
                true => "Mark the trait's impls `#[device(indirectly_callable)]`, or with \
                         `indirectly_callable_in(Set)` for a named set"
                    .into(),
                false => format!("Let the kernel name {}, which has one", names(having)),
            },
        ),
    };
    Some((flaw, cure))
}
