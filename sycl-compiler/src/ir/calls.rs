//! The calls in a kernel's source, including those in code that cannot run.

use std::fmt;

use super::Source;
use crate::syntax::Type;

/// The functions that the kernel can reach. The first is the kernel itself.
#[derive(Clone, Debug, Default)]
pub struct CallGraph(pub Vec<Caller>);

/// A function, with the calls that it makes.
#[derive(Clone, Debug)]
pub struct Caller {
    pub name: &'static str,
    pub calls: Vec<Call>,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub kind: CallKind,
    pub name: String,
    pub source: Source,
    /// The functions that the call may run, as indices into the graph.
    pub callees: Vec<usize>,
}

#[derive(Clone, Debug)]
pub enum CallKind {
    Direct,
    /// A call of a `dyn Trait` method. It lists the sets of `indirectly_callable` impls that have the method.
    Virtual(Vec<Type>),
    /// A call of a `dyn Fn`. It is always refused, since a closure cannot be in a set.
    VirtualClosure,
    /// A call through a function pointer, which is always refused.
    Pointer,
}

impl fmt::Display for CallGraph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Caller { name: caller, calls } in &self.0 {
            for Call { kind, name, source, .. } in calls {
                let mark = match kind {
                    CallKind::Direct => "direct",
                    CallKind::Virtual(_) | CallKind::VirtualClosure => "virtual",
                    CallKind::Pointer => "pointer",
                };
                writeln!(f, "  {mark} call {caller} -> {name} at {source}")?;
            }
        }
        Ok(())
    }
}
