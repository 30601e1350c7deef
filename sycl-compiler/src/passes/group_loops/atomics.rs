//! What atomics need when one thread runs a whole group.

use std::collections::{HashMap, HashSet};

use super::Run;
use super::strides::{Purpose, Strides};
use crate::ir::{AtomicOp, BinaryOp, Comparison, Kernel, Label, Op, Region, Scalar, Statement};
use crate::ir::{Value, contains, has_op, rewrite, walk};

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

/// Whether a loop has no atomic, or only the compare-and-exchange of an update. That expects what it last saw, and
/// its success ends the loop.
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
    let learns = contains(
        body,
        |it| matches!(*it, Statement::Write { variable, value, .. } if variable == expected && without_casts(value) == seen),
    );
    let is_expected = |value| matches!(definitions.get(&value), Some(&&Op::Read { variable, .. }) if variable == expected);
    let on_success = |condition| {
        let &&Op::Compare { comparison, left, right } = definitions.get(&condition)? else {
            return None;
        };
        let [a, b] = [left, right].map(without_casts);
        let is_the_test = a == seen && is_expected(b) || b == seen && is_expected(a);
        (is_the_test && matches!(comparison, Comparison::Eq | Comparison::Ne))
            .then_some(comparison == Comparison::Eq)
    };
    learns && !reaches_its_end(body, &on_success, &mut HashSet::new())
}

/// Whether any path leads to the end of `body`, if some conditions are `known`. `exited` has the blocks that a path
/// has left so far.
fn reaches_its_end(
    body: &[Statement],
    known: &dyn Fn(Value) -> Option<bool>,
    exited: &mut HashSet<Label>,
) -> bool {
    body.iter().all(|statement| {
        let [first, second] = statement.nested();
        match *statement {
            Statement::If { condition, .. } => match known(condition) {
                Some(holds) => reaches_its_end(if holds { first } else { second }, known, exited),
                None => {
                    reaches_its_end(first, known, exited) | reaches_its_end(second, known, exited)
                }
            },
            Statement::Block { label, .. } => {
                reaches_its_end(first, known, exited) | exited.remove(&label)
            }
            Statement::Exit { label } => {
                exited.insert(label);
                false
            }
            _ => reaches_its_end(first, known, exited) && !statement.is_terminator(),
        }
    })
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
