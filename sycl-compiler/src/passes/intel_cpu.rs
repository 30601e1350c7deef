//! Avoids the shapes of code that Intel's CPU driver mishandles, mostly in its vectoriser.

use super::hiding::hidden_zero;
use crate::ir::{BinaryOp, Builder, Comparison, Kernel, Op, Scalar, Statement, Value};
use crate::ir::{Unroll, Variable, contains, count, has_op, rewrite};

/// The driver's compiler cuts a kernel into regions, which start at its barriers and where paths from several
/// barriers join. With 48 of them it uses memory that it has freed, and may crash.
const MAX_BARRIERS: usize = 20;

/// Whether the kernel's barriers must be merged into one, as `one_barrier.rs` does.
pub fn has_many_barriers(kernel: &Kernel) -> bool {
    count(&kernel.body, is_barrier) > MAX_BARRIERS
}

fn is_barrier(statement: &Statement) -> bool {
    matches!(statement, Statement::Barrier { .. })
}

/// Applies the workarounds of `add_suited`. They change only a kernel that indexes a private array at run time, or
/// has a loop and uses sub-groups or barriers.
pub fn suit_intels_vectoriser(kernel: &mut Kernel) {
    let uses_sub_groups = kernel.uses_sub_groups() || has_op(&kernel.body, Op::is_collective);
    kernel.rebuild(|builder, body| {
        rewrite(body, &mut |it| builder.built(|builder| add_suited(builder, it, uses_sub_groups)))
    });
}

/// Adds the statement to the builder, in a form that the vectoriser handles.
fn add_suited(builder: &mut Builder, mut statement: Statement, uses_sub_groups: bool) {
    // Unrolling would multiply the barriers, after they have been counted.
    if let Statement::Loop { body, unroll } = &mut statement
        && contains(body, is_barrier)
    {
        *unroll = Unroll::By(1);
    }
    match &mut statement {
        // Hide where a coroutine resumes. An optimiser that knew would jump straight there, into the middle
        // of a loop, and the vectoriser gives up on a loop with two entries.
        Statement::Define { op, .. }
            if let Op::Read { variable, .. } = *op
                && uses_sub_groups
                && builder.kernel.variables[variable.0].is_resume_point =>
        {
            let (left, zero) = (builder.define(Scalar::U32, op.clone()), hidden_zero(builder));
            *op = Op::Binary { op: BinaryOp::Xor, left, right: builder.convert(zero, Scalar::U32) };
        }
        Statement::Define { op: Op::Read { variable, index }, .. }
        | Statement::Write { variable, index, .. } => *index = clamped(builder, *variable, *index),
        Statement::Loop { body, .. }
            if uses_sub_groups && contains(body, Statement::is_collective) =>
        {
            body.insert(0, anchor(builder));
        }
        _ => {}
    }
    builder.push(statement);
}

/// The index if it is inside the array, and otherwise zero.
///
/// The vectoriser also runs a branch that no work-item takes, with all its SIMD lanes masked off. But if the
/// index into a private array is uniform, it reads with no mask, and that index may have failed its bounds
/// check or never have been loaded. The array's length is hidden from the optimiser, which would otherwise
/// drop this comparison because the bounds check implies it.
fn clamped(builder: &mut Builder, array: Variable, index: Value) -> Value {
    let info = &builder.kernel.variables[array.0];
    let is_inside = builder.known_bits(index).is_some_and(|it| it < info.len as u64);
    if is_inside || info.len <= 1 || info.table.is_some() {
        return index;
    }
    let [len, first] = [info.len, 0].map(|number| builder.index(number));
    let zero = hidden_zero(builder);
    let limit = builder.binary(BinaryOp::Shr, len, zero);
    let is_inside = builder.compare(Comparison::Lt, index, limit);
    builder.select(is_inside, index, first)
}

/// An [`Op::Any`] that changes nothing, for the start of a loop that the whole sub-group runs.
///
/// The optimiser may copy the start of a loop into the paths that lead there, and so give the loop a
/// second entry. The vectoriser then gives up, and sub-groups shrink to one work-item. The optimiser may
/// not copy a collective.
fn anchor(builder: &mut Builder) -> Statement {
    let (no, unused) = (builder.boolean(false), builder.kernel.new_value(Scalar::Bool));
    Statement::Define { value: unused, op: Op::Any(no) }
}
