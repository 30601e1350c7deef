//! The calls in a kernel's source, including those in code that cannot run.

use std::fmt;

use super::Source;
use crate::syntax::Type;

/// Each function's name and calls. The first is the kernel.
#[derive(Clone, Debug, Default)]
pub struct CallGraph(pub Vec<(&'static str, Vec<Call>)>);

#[derive(Clone, Debug)]
pub struct Call {
    pub kind: CallKind,
    pub name: String,
    pub source: Source,
    /// The functions that it was found to lead to.
    pub callees: Vec<usize>,
}

#[derive(Clone, Debug)]
pub enum CallKind {
    Direct,
    /// With the sets that have an implementation of the method.
    Virtual(Vec<Type>),
    /// Of a `dyn Fn`, which no set can have.
    VirtualClosure,
    Pointer,
}

impl fmt::Display for CallGraph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (caller, calls) in &self.0 {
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
