//! The calls in a kernel's source, including those in code that cannot run.

use std::any::TypeId;
use std::fmt;

use super::{Kernel, Source};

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
    Virtual(Vec<ImplSet>),
    /// A call of a `dyn Fn`. It is always refused, since a closure cannot be in a set.
    VirtualClosure,
    /// A call through a function pointer, which is always refused.
    Pointer,
}

/// A set of `indirectly_callable` impls.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImplSet {
    /// The type that stands for the set in the user's code.
    pub id: TypeId,
    /// What messages call the set.
    pub name: String,
}

/// A method in one of the kernel's sets of `indirectly_callable` impls, elaborated alone for unknown arguments.
/// The kernel needs the method's aspects even if it never calls it. This IR is searched, and never emitted.
#[derive(Debug)]
pub struct SetMethod {
    pub name: String,
    pub source: Source,
    pub ir: Kernel,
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
