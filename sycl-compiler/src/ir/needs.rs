//! Finds the optional features that a kernel's code uses.

use sycl_abi::Aspect;

use super::{Kernel, Op, Scalar, Source, Statement, walk};

pub(crate) struct Need {
    pub aspect: Aspect,
    /// The first of the user's lines that is known to use the aspect.
    pub source: Option<Source>,
}

impl Kernel {
    /// The optional features that the code uses.
    pub(crate) fn needs(&self) -> Vec<Need> {
        self.needs_of(&self.body)
    }

    /// The optional features that the list uses, or a function that it calls.
    pub(crate) fn needs_of(&self, body: &[Statement]) -> Vec<Need> {
        let mut needs = Vec::<Need>::new();
        let mut visit = |statement: &Statement| {
            let result = statement.result().map(|value| self.values[value.0]);
            let source = match statement {
                Statement::Store { source, .. } => *source,
                _ => result.and_then(|info| info.source),
            };
            let mut note = |aspect| match needs.iter_mut().find(|need| need.aspect == aspect) {
                Some(need) => need.source = need.source.or(source),
                None => needs.push(Need { aspect, source }),
            };
            let mut values = statement.operands().into_iter().chain(statement.result());
            if values.any(|value| self.scalar_of(value) == Scalar::F64) {
                note(Aspect::Fp64);
            }
            let is_atomic = matches!(statement.op(), Some(Op::Atomic { .. }));
            if is_atomic && result.is_some_and(|info| info.scalar.bits() == 64) {
                note(Aspect::Atomic64);
            }
        };
        self.with_callees(body).for_each(|body| walk(body, &mut visit));
        needs
    }
}
