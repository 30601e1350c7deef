//! Finds the kernels in which one work-item may wait for another on an atomic, as for a lock.
//!
//! A fiber runs to its next barrier before the next one starts, so it has always released its locks by then. A loop
//! over work-items may end between the taking of a lock and its release, and the second work-item would wait forever.

use std::collections::HashMap;

use super::strides::{Purpose, Strides};
use crate::ir::{AtomicOp, Kernel, Op, Scalar, Statement, contains, has_op, walk};

pub fn may_wait(kernel: &mut Kernel) -> bool {
    let (unused, mut may_wait) = (kernel.new_value(Scalar::U64), false);
    if !has_op(&kernel.body, |op| matches!(op, Op::Atomic { .. })) {
        return false;
    }
    kernel.rebuild(|builder, body| {
        // With no id to go by, the analysis finds what varies because of an atomic.
        let strides = &Strides::of(builder, &body, unused, Purpose::Loops);
        may_wait =
            contains(&body, |it| strides.is_varying_loop(it) && !is_lock_free(it.nested()[0]));
        body
    });
    may_wait
}

/// Whether a loop has no atomic, or only the compare-and-exchange of an update, which expects what it last saw.
fn is_lock_free(body: &[Statement]) -> bool {
    let (mut definitions, mut atomics) = (HashMap::new(), Vec::new());
    walk(body, &mut |statement| {
        definitions.extend(statement.result().zip(statement.op()));
        atomics.extend(
            statement.result().filter(|_| matches!(statement.op(), Some(Op::Atomic { .. }))),
        );
    });
    let without_casts = |mut value| {
        while let Some(&&(Op::Bitcast(from) | Op::Convert(from))) = definitions.get(&value) {
            value = from;
        }
        value
    };
    let [seen] = atomics[..] else { return atomics.is_empty() };
    let Op::Atomic { op: AtomicOp::CompareExchange, operands, .. } = definitions[&seen] else {
        return false;
    };
    let Some(&&Op::Read { variable: expected, .. }) = definitions.get(&without_casts(operands[0]))
    else {
        return false;
    };
    contains(
        body,
        |it| matches!(*it, Statement::Write { variable, value, .. } if variable == expected && without_casts(value) == seen),
    )
}
