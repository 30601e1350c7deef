//! Keeps an array that was passed by value in the group's local memory, if it is indexed at run time.
//!
//! A kernel's arguments cannot be indexed, so the elaborator copies them to a private array. That copy costs each
//! work-item more than a few lookups do. Here one work-item makes it for its whole group.

use std::collections::BTreeMap;

use sycl_abi::plan::FAULT_FLAG_BYTES;

use crate::ir::{Address, BinaryOp, Builder, Comparison, Kernel, Op, Position, Region, Scalar};
use crate::ir::{Statement, Value, Variable, WIDEST_ACCESS, count, rewrite};

/// A shorter array is cheap to copy, and may stay in registers.
const LEAST_BYTES: usize = 64;

/// The arrays that are written only at the kernel's start, before anything that differs between work-items.
pub fn arrays_to_stage(kernel: &Kernel) -> Vec<Variable> {
    let mut writes = BTreeMap::<Variable, usize>::new();
    for variable in
        kernel.body[..prologue_len(kernel)].iter().filter_map(Statement::written_variable)
    {
        *writes.entry(variable).or_default() += 1;
    }
    writes.retain(|&variable, writes| {
        let info = &kernel.variables[variable.0];
        info.bytes() >= LEAST_BYTES
            && info.len == *writes
            && count(&kernel.body, |it| it.written_variable() == Some(variable)) == *writes
    });
    writes.into_keys().collect()
}

/// How many of the first statements only take the arguments apart.
pub(super) fn prologue_len(kernel: &Kernel) -> usize {
    let is_unpacking = |statement: &&Statement| match statement {
        Statement::Define { op, .. } => {
            !matches!(op, Op::Position(_) | Op::Read { .. }) && kernel.is_always_defined(op)
        }
        other => matches!(other, Statement::Write { .. }),
    };
    kernel.body.iter().take_while(is_unpacking).count()
}

/// Moves the `arrays` to the end of local memory, and sets [`Kernel::staged_bytes`].
pub fn stage_arrays(kernel: &mut Kernel, arrays: &[Variable]) {
    if arrays.is_empty() {
        return;
    }
    let mut offsets = BTreeMap::new();
    for &array in arrays {
        offsets.insert(array, kernel.staged_bytes);
        kernel.staged_bytes += kernel.variables[array.0].bytes().next_multiple_of(WIDEST_ACCESS);
    }
    kernel.has_barrier = true;
    let is_staged = |statement: &Statement| {
        statement.written_variable().is_some_and(|it| offsets.contains_key(&it))
    };
    kernel.rebuild(|builder, mut body| {
        let rest = body.split_off(body.iter().rposition(is_staged).map_or(0, |last| last + 1));
        let (writes, prologue): (Vec<_>, Vec<_>) = body.into_iter().partition(is_staged);
        builder.built(|builder| {
            builder.extend(prologue);
            let start = first_free_byte(builder);
            let address = |builder: &mut Builder, array: Variable, index: Value| {
                let bytes = builder.binary_with(BinaryOp::Add, start, offsets[&array]);
                let first = builder.binary_with(
                    BinaryOp::Div,
                    bytes,
                    builder.kernel.variables[array.0].scalar.bytes(),
                );
                Address {
                    region: Region::Local,
                    index: builder.binary(BinaryOp::Add, first, index),
                }
            };
            let own = builder.position(Position::InGroup);
            let is_first = builder.compare_to(Comparison::Eq, own, 0);
            builder.when(is_first, |builder| {
                for write in writes {
                    let Statement::Write { variable, index, value } = write else { continue };
                    let address = address(builder, variable, index);
                    builder.store(address, value);
                }
            });
            builder.push(Statement::Barrier { call: None });
            let rest = rewrite(rest, &mut |statement| match statement {
                Statement::Define { value, op: Op::Read { variable, index } }
                    if offsets.contains_key(&variable) =>
                {
                    builder.built(|builder| {
                        let op = Op::Load(address(builder, variable, index));
                        builder.push(Statement::Define { value, op });
                    })
                }
                other => vec![other],
            });
            builder.extend(rest);
        })
    });
}

/// Where the staged arrays start, as [`LaunchPlan::local_bytes_with_staged`] has it too.
///
/// [`LaunchPlan::local_bytes_with_staged`]: sycl_abi::plan::LaunchPlan::local_bytes_with_staged
fn first_free_byte(builder: &mut Builder) -> Value {
    let end = match builder.kernel.locals.last().copied() {
        Some(last) => {
            let bytes = builder.index(last.element_bytes);
            builder.multiply_add(last.len, bytes, last.start)
        }
        None if builder.kernel.has_scratch => {
            let size = builder.position(Position::GroupSize);
            let [size, each, flags] = [
                builder.convert(size, Scalar::U64),
                builder.index(size_of::<u64>()),
                builder.index(FAULT_FLAG_BYTES),
            ];
            builder.multiply_add(size, each, flags)
        }
        None => builder.index(FAULT_FLAG_BYTES),
    };
    let end = builder.binary_with(BinaryOp::Add, end, WIDEST_ACCESS - 1);
    builder.binary_with(BinaryOp::And, end, !(WIDEST_ACCESS - 1))
}
