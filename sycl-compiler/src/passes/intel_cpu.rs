//! Avoids the shapes of code that Intel's CPU driver mishandles, mostly in its vectoriser.

use super::hiding::hidden_zero;
use crate::ir::{BinaryOp, Builder, Comparison, Kernel, Op, Scalar, Statement, Value};
use crate::ir::{Unroll, Variable, contains, count, has_loop, has_op, rewrite};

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

/// Applies the workarounds below. Those of `add_suited` change only a kernel that indexes a private array at run
/// time, or has a loop and uses sub-groups or barriers.
pub fn suit_intels_vectoriser(kernel: &mut Kernel) {
    keep_the_last_group_apart(kernel);
    let uses_sub_groups = kernel.uses_sub_groups() || has_op(&kernel.body, Op::is_collective);
    kernel.rebuild(|builder, body| {
        rewrite(body, &mut |it| builder.built(|builder| add_suited(builder, it, uses_sub_groups)))
    });
}

/// Puts the code for a range's last group in a loop that runs once, if the work-item is straight-line code.
///
/// The optimiser would otherwise merge that copy, which tests the id, with the copy for whole groups. Every access
/// then has a mask, which makes it up to ten times as slow on a processor without AVX-512.
fn keep_the_last_group_apart(kernel: &mut Kernel) {
    let has_arrays = kernel.used_variables().into_iter().any(|it| kernel.variables[it.0].len > 1);
    if kernel.group_ids.is_some() || kernel.has_barrier || has_arrays || has_loop(&kernel.body) {
        return;
    }
    let is_straight = |it: &Statement| {
        matches!(it, Statement::Define { .. } | Statement::Store { .. } | Statement::Write { .. })
    };
    kernel.rebuild(|builder, mut body| {
        if let Some(Statement::If { then, otherwise, .. }) = body.last_mut()
            && !otherwise.is_empty()
            && then.iter().all(is_straight)
        {
            let last_group = std::mem::take(otherwise);
            *otherwise = builder.built(|builder| add_once(builder, last_group));
        }
        body
    });
}

/// Adds a loop that runs `body` once, which the optimiser cannot tell.
fn add_once(builder: &mut Builder, body: Vec<Statement>) {
    let (first, last) = (builder.index(0), hidden_zero(builder));
    let counter = builder.variable_from(first, None);
    builder.repeat(|builder, done| {
        builder.extend(body);
        let turn = builder.get(counter);
        let is_last = builder.compare(Comparison::Ge, turn, last);
        builder.exit_if(is_last, done);
        let next = builder.binary_with(BinaryOp::Add, turn, 1);
        builder.set(counter, next);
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
