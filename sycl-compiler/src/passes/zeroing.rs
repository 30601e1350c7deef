//! Zeroes the parts of a kernel's `Local`s that it may read before it has written them.

use super::staging::prologue_len;
use crate::analysis::unwritten_local_bytes;
use crate::ir::{Address, BinaryOp, Builder, Comparison, Kernel, Position, Region, Scalar};
use crate::ir::{Statement, Value};

/// Local memory is zeroed in `u64`s. A launch rounds the end of each `Local` up to one.
const WORD: usize = size_of::<u64>();

pub fn zero_locals(kernel: &mut Kernel) {
    let (Some(&first), Some(&last)) = (kernel.locals.first(), kernel.locals.last()) else { return };
    let unwritten = unwritten_local_bytes(kernel);
    let prologue = prologue_len(kernel);
    kernel.rebuild(|builder, mut body| {
        let start = builder.built(|builder| {
            let parts = match unwritten {
                Some(parts) => Vec::from_iter(
                    parts.iter().map(|it| [it.start, it.end].map(|at| builder.index(at))),
                ),
                None => {
                    let bytes = builder.index(last.element_bytes);
                    vec![[first.start, builder.multiply_add(last.len, bytes, last.start)]]
                }
            };
            parts.iter().for_each(|&[start, end]| zero(builder, start, end));
            builder.extend((!parts.is_empty()).then_some(Statement::Barrier { call: None }));
        });
        body.splice(prologue..prologue, start);
        body
    });
}

/// Adds a loop in which the group zeroes the words that hold the bytes from `start` to `end`.
fn zero(builder: &mut Builder, start: Value, end: Value) {
    let end = builder.binary_with(BinaryOp::Add, end, WORD - 1);
    let [start, end] = [start, end].map(|bytes| {
        let words = builder.binary_with(BinaryOp::Div, bytes, WORD);
        builder.convert(words, Scalar::U32)
    });
    // Every work-item takes the same number of steps, so that the loop can be unrolled if that is a constant.
    let [own, size] = [Position::InGroup, Position::GroupSize].map(|it| builder.position(it));
    let counter = builder.variable_from(start, None);
    builder.repeat(|builder, done| {
        let first = builder.get(counter);
        let is_done = builder.compare(Comparison::Ge, first, end);
        builder.exit_if(is_done, done);
        let [next, word] = [size, own].map(|more| builder.binary(BinaryOp::Add, first, more));
        builder.set(counter, next);
        let is_inside = builder.compare(Comparison::Lt, word, end);
        builder.when(is_inside, |builder| {
            let (index, zero) = (builder.convert(word, Scalar::U64), builder.index(0));
            builder.store(Address { region: Region::Local, index }, zero);
        });
    });
}
