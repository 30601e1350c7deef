//! Turns a kernel with work-groups into code in which one thread runs a whole group, for a CPU.
//!
//! It splits the kernel twice, in the same way. Each time, what is the same for a set of consecutive work-items
//! runs once for them, and the rest becomes loops over them, which a C compiler can vectorise.
//!
//! 1. For the whole group. The barriers vanish, and the code between them becomes *segments*.
//! 2. For each *run* of a segment. A run is a stretch of work-items that agree on the segment's branches, such as
//!    a row of a tile, or the work-items below a bound. So the loops over a run have no masks, and their
//!    addresses are consecutive.
//!
//! ```text
//! if id < half { tile[id] += tile[id + half] }      for each run (start, count), of which there are two:
//!                                                       if start < half {
//!                                                           for lane in 0..count { tile[start + lane] += .. }
//!                                                       }
//! ```
//!
//! `strides.rs` finds what may run once, `runs.rs` where a run must end, `split.rs` separates the two kinds of
//! code, and `storage.rs` gives each work-item its own copy of what outlives a loop. Until `lanes.rs`, an
//! [`Items`] statement stands for each loop over work-items.
//!
//! A fault ends the whole group at once.

mod atomics;
mod lanes;
mod patterns;
mod runs;
mod split;
mod storage;
mod strides;

use std::collections::HashSet;

use sycl_abi::target::{Dialect, GroupLoops, TargetInfo};

use super::hiding::hidden_zero;
use super::{WorkMapping, eliminate_dead_code, fold_group_size, map_work_items};
use crate::analysis::steering_buffers;
use crate::ir::{BinaryOp, Builder, Comparison, Items, Kernel, Op, Position, Scalar, Statement};
use crate::ir::{Mapping, Region, Value, Variable, contains, has_loop, is_deep, length, rewrite};
use runs::Cutter;
use strides::{Purpose, Strides};

/// Why a kernel's groups cannot run as loops, as a clause about the kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unsplittable(pub &'static str);

/// Consecutive work-items of a group, for which some code runs once.
#[derive(Clone, Copy)]
struct Run {
    /// The value that stands for a work-item's id in its group, before the split. It and the next two are `u64`s.
    id: Value,
    start: Value,
    count: Value,
    max_count: usize,
    is_whole_group: bool,
    /// Whether an operation becomes a [`Statement::Map`], because the compiler would not vectorise it in a loop.
    is_mapped: fn(Mapping) -> bool,
}

/// The most statements of a kernel whose groups become loops. A C compiler takes long to vectorise many.
const MAX_STATEMENTS: usize = 20_000;

/// The size of the groups of a range whose work-items have no loop, and of those that have.
const LIGHT_GROUP: usize = 256;
const HEAVY_GROUP: usize = 16;

/// The most lanes in a vector of Intel's CPU driver.
const INTELS_VECTOR: u64 = 16;

/// The most bytes of arrays on Intel's CPU driver, if the group's size is unknown and they are sized for the
/// largest. For more, the driver allocates megabytes of stack for each thread that waits, and keeps them.
const INTELS_GENERAL_FRAME: usize = 32 << 10;

/// As [`loop_over_groups`], for a kernel without groups. It gets groups of one size.
pub fn loop_over_range(mut kernel: Kernel, target: &TargetInfo) -> Result<Kernel, Unsplittable> {
    kernel.group_size = Some(match kernel.operations_per_item() {
        Some(_) => LIGHT_GROUP,
        None if kernel.is_specialized || target.faults.has_a_fragile_vectoriser => HEAVY_GROUP,
        // The general form may get only a few work-items, which should each have a core.
        None => 1,
    });
    map_work_items(&mut kernel, WorkMapping::GroupLoops);
    fold_group_size(&mut kernel);
    loop_over_groups(kernel, target)
}

/// The kernel must have groups and only uniform barriers, and the target must have `group_loops`.
pub fn loop_over_groups(mut kernel: Kernel, target: &TargetInfo) -> Result<Kernel, Unsplittable> {
    let GroupLoops { max_group_size, max_stack_bytes, .. } =
        target.group_loops.expect("the caller has asked");
    if length(&kernel.body) > MAX_STATEMENTS || is_deep(&kernel.body) {
        return Err(Unsplittable("it is very large"));
    } else if kernel.uses_sub_groups() && target.has_sub_groups {
        return Err(Unsplittable("it uses sub-groups"));
    } else if atomics::may_wait(&mut kernel) {
        return Err(Unsplittable("its work-items may wait for each other on an atomic"));
    } else if contains(&kernel.body, |it| lends_shared_memory(&kernel, it)) {
        return Err(Unsplittable("its work-items may wait for each other in a foreign body"));
    }
    let has_barriers =
        contains(&kernel.body, |it| matches!(it, Statement::Barrier { call: Some(_) }));
    kernel.rebuild(|builder, body| {
        builder.built(|builder| {
            let (id, start) = (builder.kernel.new_value(Scalar::U64), builder.index(0));
            let count = group_size(builder);
            let max_count = builder.kernel.group_size.unwrap_or(max_group_size);
            let group =
                Run { id, start, count, max_count, is_whole_group: true, is_mapped: |_| false };
            add_segments(builder, with_positions(body, group), group, target);
        })
    });
    if contains(&kernel.body, Statement::is_collective) {
        return Err(Unsplittable("its barriers are not proved to be reached in step"));
    }
    eliminate_dead_code(&mut kernel);
    // Intel's driver can run such loops as vectors, under masks. That beats ours unless the user's barriers slow it.
    let is_scalar = |it: &Statement| matches!(it, Statement::Items(items) if has_loop(&items.body));
    if target.faults.has_a_fragile_vectoriser && !has_barriers && contains(&kernel.body, is_scalar)
    {
        return Err(Unsplittable("its work-items have loops of their own"));
    }
    kernel.rebuild(|builder, body| replace_items(builder, body, lanes::add_loop));
    atomics::lower_local_atomics(&mut kernel);
    eliminate_dead_code(&mut kernel);
    let max_bytes = match target.faults.has_a_fragile_vectoriser && kernel.group_size.is_none() {
        true => max_stack_bytes.min(INTELS_GENERAL_FRAME),
        false => max_stack_bytes,
    };
    if kernel.used_frame_bytes() > max_bytes {
        return Err(Unsplittable("its work-items' arrays are very large"));
    }
    // A C compiler may load twice where the code loads once. If another thread stored in between, an index could
    // then differ from the one that was checked.
    for buffer in steering_buffers(&kernel) {
        kernel.buffers[buffer].is_volatile = kernel.buffers[buffer].is_shared;
    }
    // Only a fence orders accesses now, and a C compiler may move those of a `restrict` pointer across it.
    if !contains(&kernel.body, |it| matches!(it, Statement::Fence)) {
        kernel.buffers.iter_mut().for_each(|buffer| buffer.is_shared = false);
    }
    (kernel.sub_group_size, kernel.loops_over_groups) = (None, true);
    Ok(kernel)
}

/// Whether the statement gives a foreign body memory that work-items share, which it may use for locks and fences.
fn lends_shared_memory(kernel: &Kernel, statement: &Statement) -> bool {
    statement.foreign_accesses().iter().any(|access| match access.region {
        Region::Global(buffer) => kernel.buffers[buffer].is_shared,
        Region::Local => true,
    })
}

fn group_size(builder: &mut Builder) -> Value {
    let (required, extents) = (builder.kernel.group_size, builder.kernel.group_extents.clone());
    let first = builder.index(required.unwrap_or(1));
    let factors = extents.into_iter().filter(|_| required.is_none());
    factors.fold(first, |product, extent| builder.binary(BinaryOp::Mul, product, extent))
}

/// Replaces what the driver would tell of the `group`, since the driver's own has one work-item.
fn with_positions(body: Vec<Statement>, group: Run) -> Vec<Statement> {
    rewrite(body, &mut |mut statement| {
        match &mut statement {
            Statement::Define { op: op @ Op::Position(Position::InGroup), .. } => {
                *op = Op::Convert(group.id)
            }
            Statement::Define { op: op @ Op::Position(Position::GroupSize), .. } => {
                *op = Op::Convert(group.count)
            }
            _ => {}
        }
        vec![statement]
    })
}

fn add_segments(builder: &mut Builder, body: Vec<Statement>, group: Run, target: &TargetInfo) {
    let is_intels = target.faults.has_a_fragile_vectoriser;
    let is_mapped: fn(Mapping) -> bool = match target.dialect {
        Dialect::HostC => |_| true,
        _ if is_intels => |it| matches!(it, Mapping::Function(_)),
        _ => |_| false,
    };
    let (strides, mut expanded) =
        (Strides::of(builder, &body, group, Purpose::Segments), HashSet::new());
    let segments = split::split(builder, &body, &strides, group);
    let segments = storage::privatize(builder, segments, group, &mut expanded);
    let runs = replace_items(builder, segments, |builder, Items { id, body, .. }| {
        add_runs(builder, &body, Run { id, is_mapped, ..group }, is_intels, &mut expanded)
    });
    builder.extend(runs);
}

fn replace_items(
    builder: &mut Builder,
    body: Vec<Statement>,
    mut add: impl FnMut(&mut Builder, Items),
) -> Vec<Statement> {
    rewrite(body, &mut |statement| match statement {
        Statement::Items(items) => builder.built(|builder| add(builder, items)),
        other => vec![other],
    })
}

/// Adds the loop over the runs of a segment, or its one run if nothing cuts it.
fn add_runs(
    builder: &mut Builder,
    body: &[Statement],
    group: Run,
    is_intels: bool,
    expanded: &mut HashSet<Variable>,
) {
    let mut cutter = Cutter::new(builder, body, group.id);
    let strides = Strides::of(builder, body, group, Purpose::Runs(&mut cutter));
    let cuts = cutter.finish(builder, body, &strides);
    let (size, max_count) = (group.count, cuts.max_count(group.max_count));
    let mut add_run = |builder: &mut Builder, start, count| {
        let count = if is_intels { count_for_intel(builder, count) } else { count };
        let run = Run { start, count, max_count, is_whole_group: false, ..group };
        let loops = split::split(builder, body, &strides, run);
        let loops = storage::privatize(builder, loops, run, expanded);
        builder.extend(loops);
    };
    let zero = builder.index(0);
    if cuts.is_empty() {
        return add_run(builder, zero, size);
    }
    // If Intel's compiler knows that rows are aligned, it adds a lane by an `or`, and then gathers its elements.
    let zero = if is_intels { hidden_zero(builder) } else { zero };
    let next = builder.variable_from(zero, Some("run"));
    builder.repeat(|builder, done| {
        let start = builder.get(next);
        let is_done = builder.compare(Comparison::Ge, start, size);
        builder.exit_if(is_done, done);
        let count = cuts.count_from(builder, start, size);
        let end = builder.binary(BinaryOp::Add, start, count);
        builder.set(next, end);
        add_run(builder, start, count);
    });
}

/// Hides the count of a run from Intel's vectoriser, unless the run is whole vectors.
///
/// If it knows that the count is `n + 1`, it may end a loop by `lane < n`, and then run one vector too many. If a
/// constant count leaves a remainder, it may crash on a loop that divides.
fn count_for_intel(builder: &mut Builder, count: Value) -> Value {
    if builder.known_bits(count).is_some_and(|it| it == 1 || it.is_multiple_of(INTELS_VECTOR)) {
        return count;
    }
    let zero = hidden_zero(builder);
    builder.binary(BinaryOp::Xor, count, zero)
}
