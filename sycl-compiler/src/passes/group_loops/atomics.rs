//! What atomics need when one thread runs a whole group.

use std::collections::HashMap;

use super::Run;
use super::strides::{Purpose, Strides};
use crate::ir::{AtomicOp, BinaryOp, Comparison, Kernel, Op, Region, Scalar, Statement};
use crate::ir::{contains, has_op, rewrite, walk};

/// Whether one work-item may wait for another on an atomic, as for a lock. A loop over work-items may end between the
/// taking of a lock and its release, and the second work-item would then wait forever.
pub fn may_wait(kernel: &mut Kernel) -> bool {
    let (unused, mut may_wait) = (kernel.new_value(Scalar::U64), false);
    if !has_op(&kernel.body, |op| matches!(op, Op::Atomic { .. })) {
        return false;
    }
    kernel.rebuild(|builder, body| {
        // With no id to go by, the analysis finds what varies because of an atomic.
        let run = Run {
            id: unused,
            start: unused,
            count: unused,
            max_count: 1,
            is_whole_group: true,
            is_mapped: |_| false,
        };
        let strides = &Strides::of(builder, &body, run, Purpose::Loops);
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

/// Replaces each atomic on local memory by a load and a store, since no other thread sees that memory.
pub fn lower_local_atomics(kernel: &mut Kernel) {
    kernel.rebuild(|builder, body| {
        rewrite(body, &mut |statement| {
            let Statement::Define { value: old, op: Op::Atomic { op, address, ref operands } } =
                statement
            else {
                return vec![statement];
            };
            if address.region != Region::Local {
                return vec![statement];
            }
            builder.built(|builder| {
                builder.push(Statement::Define { value: old, op: Op::Load(address) });
                let (first, last) = (operands[0], operands[operands.len() - 1]);
                let mut replace_if = |comparison| {
                    let is_replaced = builder.compare(comparison, first, old);
                    builder.select(is_replaced, last, old)
                };
                let new = match op {
                    AtomicOp::Exchange => first,
                    AtomicOp::CompareExchange => replace_if(Comparison::Eq),
                    AtomicOp::Min => replace_if(Comparison::Lt),
                    AtomicOp::Max => replace_if(Comparison::Gt),
                    AtomicOp::Add => builder.binary(BinaryOp::Add, old, first),
                    AtomicOp::And => builder.binary(BinaryOp::And, old, first),
                    AtomicOp::Or => builder.binary(BinaryOp::Or, old, first),
                    AtomicOp::Xor => builder.binary(BinaryOp::Xor, old, first),
                };
                builder.store(address, new);
            })
        })
    });
}
