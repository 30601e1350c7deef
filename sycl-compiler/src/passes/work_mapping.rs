//! Work mapping: decides which of the driver's threads runs each work-item of a range without groups.
//!
//! The simplest mapping gives each thread the work-item with its own id. The others give a thread several, or
//! arrange the ids so that a CPU's driver can vectorise them. Here *thread* means a work-item of the driver's
//! grid, and *work-item* one of the user's range.

use sycl_abi::target::{Dialect, TargetInfo};

use super::coarsening::{Coarsening, coarsening_factor};
use super::duplicate::duplicate;
use super::sums::steps_per_block;
use crate::ir::{BinaryOp, Builder, Comparison, Items, Kernel, Op, Position, Scalar, Statement};
use crate::ir::{Value, contains, length, rewrite, walk};

/// The most statements in a *short* work-item. Only a short one gets a grid-stride loop, or a second copy
/// with no test of its id. In a longer one, the overheads that these save hardly matter.
const SHORT_ITEM: usize = 512;

/// The shortest row for which a CPU's group loops over its rows. Shorter rows would mean too many iterations.
const LONG_ROW: i128 = 256;

/// The mappings that suit a driver and its device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WorkMapping {
    /// One work-item at a time, with only the operations that the SPIR-V emitter has.
    Plain,
    /// Coarsening and grid-stride loops. Launches must size their grids by [`Kernel::coarsening_factor`] and
    /// [`Kernel::has_grid_stride_loop`].
    Coarsened,
    /// Coarsening only in kernels with reducers, whose threads run many work-items anyway. Other launches have
    /// a thread for each work-item.
    CoarsenedInReductions,
    /// For a driver that runs a group as a loop on one core, and vectorises that loop.
    CpuLoop,
    /// For `passes/group_loops`, which then makes that loop itself.
    GroupLoops,
}

impl WorkMapping {
    pub fn for_target(target: &TargetInfo) -> Self {
        match target.dialect {
            Dialect::Cuda | Dialect::Hip => Self::Coarsened,
            Dialect::OpenClC if target.is_cpu => Self::CpuLoop,
            Dialect::OpenClC => Self::CoarsenedInReductions,
            Dialect::Spirv | Dialect::Host | Dialect::HostC => Self::Plain,
        }
    }
}

/// Sets the fields of the kernel by which a launch sizes its grid and its groups. It changes no code.
pub fn plan_work_mapping(kernel: &mut Kernel) {
    kernel.coarsening_factor = coarsening_factor(kernel);
    let is_short = kernel.operations_per_item().is_some_and(|it| it <= SHORT_ITEM);
    kernel.has_grid_stride_loop = kernel.coarsening_factor == 1 && is_short;
    let variables = kernel.used_variables().into_iter().map(|it| &kernel.variables[it.0]);
    let arrays = variables.filter(|it| it.len > 1 && it.table.is_none());
    kernel.array_bytes = arrays.map(|it| it.bytes()).sum();
}

/// Whether the kernel's work-items are short, have no loop, and find their row or their column.
pub fn has_light_rows(kernel: &Kernel) -> bool {
    let has_rows = |it: &Statement| matches!(it, Statement::Items(items) if contains(&items.body, |it| items.coordinate_in(it).is_some()));
    kernel.operations_per_item().is_some_and(|it| it <= SHORT_ITEM)
        && contains(&kernel.body, has_rows)
}

/// Replaces the kernel's [`Statement::Items`], if it has one, by the code that one thread runs.
pub fn map_work_items(kernel: &mut Kernel, mapping: WorkMapping) {
    let mut found = None;
    walk(&kernel.body, &mut |it| {
        if let Statement::Items(items) = it {
            found = Some(items.clone())
        }
    });
    let Some(items) = found else { return };
    let may_coarsen = mapping == WorkMapping::Coarsened
        || mapping == WorkMapping::CoarsenedInReductions && items.groups.is_some();
    let batch = Coarsening::of(kernel, &items).filter(|_| may_coarsen);
    kernel.rebuild(|builder, body| {
        rewrite(body, &mut |statement| match statement {
            Statement::Items(_) => {
                builder.built(|builder| map(builder, &items, mapping, batch.as_ref()))
            }
            other => vec![other],
        })
    });
}

impl Items {
    /// Adds code that finds the row and the column of the work-item with this id.
    pub(super) fn coordinates(&self, builder: &mut Builder, id: Value) -> [Value; 2] {
        [BinaryOp::Div, BinaryOp::Rem].map(|op| {
            let value = builder.binary(op, id, self.columns);
            // With one column, the result is the id itself or a constant, and no division.
            if builder.known_bits(self.columns).is_none() {
                builder.kernel.values[value.0].is_narrow = builder.kernel.has_narrow_ids;
            }
            value
        })
    }
}

/// The position, widened to a `u64`.
fn wide(builder: &mut Builder, position: Position) -> Value {
    let value = builder.position(position);
    builder.convert(value, Scalar::U64)
}

fn minimum(builder: &mut Builder, a: Value, b: Value) -> Value {
    let is_less = builder.compare(Comparison::Lt, a, b);
    builder.select(is_less, a, b)
}

fn map(builder: &mut Builder, items: &Items, mapping: WorkMapping, batch: Option<&Coarsening<'_>>) {
    let (is_cpu, may_stride) = (mapping == WorkMapping::CpuLoop, mapping == WorkMapping::Coarsened);
    let size = wide(builder, Position::GroupSize);
    let thread = if is_cpu {
        // A vectoriser knows that the driver's own global ids are consecutive.
        wide(builder, Position::InGrid)
    } else {
        let [group, in_group] = [Position::Group, Position::InGroup].map(|it| wide(builder, it));
        builder.multiply_add(group, size, in_group)
    };
    let step = match items.groups {
        Some(groups) if is_cpu || mapping == WorkMapping::GroupLoops => {
            return reduce_on_cpu(builder, items, groups, thread);
        }
        Some(groups) => builder.binary(BinaryOp::Mul, groups, size),
        None if may_stride && builder.kernel.coarsening_factor > 1 => {
            builder.position(Position::GridSize)
        }
        None if may_stride && builder.kernel.has_grid_stride_loop => {
            return loop_on_gpu(builder, items);
        }
        None if is_cpu && length(&items.body) <= SHORT_ITEM => {
            return run_on_cpu(builder, items, thread);
        }
        None => return run_if_inside(builder, items, thread),
    };
    // Each thread strides over the batches, if there are any, and then over the work-items that are left.
    let mut start = thread;
    if let Some(batch) = batch {
        let end = batch.batches(builder);
        if builder.kernel.is_specialized && items.groups.is_none() {
            // A specialised form is launched with a thread for each batch. A loop would only hold its invariants
            // in registers.
            let exists = builder.compare(Comparison::Lt, thread, end);
            builder.when(exists, |builder| batch.run(builder, thread));
            if batch.leaves_none_over(&builder.kernel) {
                return;
            }
        } else {
            let batches = Counter { start, end, step };
            batches.each_in_blocks(builder, items, batch.factor, |it, index| batch.run(it, index));
        }
        let covered = builder.binary_with(BinaryOp::Mul, end, batch.factor);
        start = builder.binary(BinaryOp::Add, covered, thread);
    }
    let rest = Counter { start, end: items.count, step };
    rest.each_in_blocks(builder, items, 1, |builder, id| run(builder, items, id));
}

/// The mapping of a reduction on a CPU. Each group gets a contiguous part of the range. All its threads take
/// the same number of steps through that part, so that the driver can vectorise the loop across threads.
fn reduce_on_cpu(builder: &mut Builder, items: &Items, groups: Value, thread: Value) {
    let [group, size] = [Position::Group, Position::GroupSize].map(|it| wide(builder, it));
    let threads = builder.binary(BinaryOp::Mul, groups, size);
    let last = builder.binary_with(BinaryOp::Sub, items.count, 1);
    let later_steps = builder.binary(BinaryOp::Div, last, threads);
    let extra = builder.binary(BinaryOp::Mul, later_steps, size);
    let first = builder.multiply_add(group, extra, thread);
    let end = builder.binary(BinaryOp::Add, extra, size);
    let offsets = Counter { start: builder.index(0), end, step: size };
    offsets.each_in_blocks(builder, items, 1, |builder, offset| {
        let id = builder.binary(BinaryOp::Add, first, offset);
        run_if_inside(builder, items, id);
    });
}

/// The grid-stride loop for short work-items, which end faster than a GPU can start new groups. So a long range
/// is launched with fewer groups, and each steps through a contiguous part of it.
fn loop_on_gpu(builder: &mut Builder, items: &Items) {
    let positions = [Position::Group, Position::GroupSize, Position::InGroup, Position::GridSize];
    let [group, size, in_group, threads] = positions.map(|it| wide(builder, it));
    // The number of work-items for each group. The slow division is skipped if the grid covers the range.
    let part = builder.variable_from(size, None);
    let is_long = builder.compare(Comparison::Lt, threads, items.count);
    builder.when(is_long, |builder| {
        let last = builder.binary_with(BinaryOp::Sub, items.count, 1);
        let later_steps = builder.binary(BinaryOp::Div, last, threads);
        let longer = builder.multiply_add(later_steps, size, size);
        builder.set(part, longer);
    });
    let part = builder.get(part);
    let start = builder.multiply_add(group, part, in_group);
    let end = builder.binary(BinaryOp::Add, start, part);
    let ids = Counter { start, end: minimum(builder, end, items.count), step: size };
    // Division is slow, so each step finds its column by adding the group's size to the previous column. Only
    // when the sum passes the end of a row are the row and column computed from the id by division.
    let [row, column] = [builder.index(0), start].map(|first| builder.variable_from(first, None));
    ids.each(builder, |builder, id| {
        let reached = builder.get(column);
        let is_past = builder.compare(Comparison::Ge, reached, items.columns);
        builder.when(is_past, |builder| {
            for (variable, value) in [row, column].into_iter().zip(items.coordinates(builder, id)) {
                builder.set(variable, value);
            }
        });
        let (own_row, own_column) = (builder.get(row), builder.get(column));
        let next = builder.binary(BinaryOp::Add, own_column, size);
        builder.set(column, next);
        run_at(builder, items, id, own_row, own_column);
    });
}

/// The mapping of short work-items on a CPU. Most groups are wholly inside the range, so they run a copy with
/// no test of the id, whose vectors need no mask.
fn run_on_cpu(builder: &mut Builder, items: &Items, id: Value) {
    let [group, size] = [Position::Group, Position::GroupSize].map(|it| wide(builder, it));
    let start = builder.binary(BinaryOp::Mul, group, size);
    let end = builder.binary(BinaryOp::Add, start, size);
    let mut is_plain = builder.compare(Comparison::Le, end, items.count);
    let has_rows = contains(&items.body, |it| items.coordinate_in(it).is_some());
    if has_rows {
        let is_long = builder.compare_to(Comparison::Ge, items.columns, LONG_ROW);
        is_plain = builder.binary(BinaryOp::And, is_plain, is_long);
    }
    builder.begin_if(is_plain);
    match has_rows {
        true => by_rows(builder, items, id, start, end),
        false => run_at(builder, items, id, id, id),
    }
    builder.begin_else();
    run_if_inside(builder, items, id);
    builder.end();
}

/// Loops over the rows that a group touches, whose ids go from `start` to `end`. A column is then the id minus
/// the row's start. A vectoriser can tell that such differences are consecutive, but not that remainders are.
fn by_rows(builder: &mut Builder, items: &Items, id: Value, start: Value, end: Value) {
    let [first, last] = [start, end].map(|it| builder.binary(BinaryOp::Div, it, items.columns));
    let end = builder.binary_with(BinaryOp::Add, last, 1);
    Counter { start: first, end, step: builder.index(1) }.each(builder, |builder, row| {
        let before = builder.binary(BinaryOp::Mul, row, items.columns);
        let column = builder.binary(BinaryOp::Sub, id, before);
        let is_in_row = builder.compare(Comparison::Lt, column, items.columns);
        builder.when(is_in_row, |builder| run_at(builder, items, id, row, column));
    });
}

/// Adds a copy of the work-item's code that uses the given `row` and `column`, and so need not divide its id.
fn run_at(builder: &mut Builder, items: &Items, id: Value, row: Value, column: Value) {
    let mut substitutes = vec![(items.id, id)];
    let body = rewrite(items.body.clone(), &mut |statement| {
        let Some(op) = items.coordinate_in(&statement) else { return vec![statement] };
        let coordinate = if op == BinaryOp::Div { row } else { column };
        substitutes.extend(statement.result().map(|value| (value, coordinate)));
        Vec::new()
    });
    let body = duplicate(&mut builder.kernel, &body, &substitutes);
    builder.extend(body);
}

/// Adds the work-item's original statements, and not a copy with new values. A value may be defined only
/// once, so a mapping may call this only once.
fn run(builder: &mut Builder, items: &Items, id: Value) {
    builder.push(Statement::Define { value: items.id, op: Op::Convert(id) });
    builder.extend(items.body.clone());
}

fn run_if_inside(builder: &mut Builder, items: &Items, id: Value) {
    let exists = builder.compare(Comparison::Lt, id, items.count);
    builder.when(exists, |builder| run(builder, items, id));
}

/// The `u64`s of `(start..end).step_by(step)`.
#[derive(Clone, Copy)]
struct Counter {
    start: Value,
    end: Value,
    step: Value,
}

impl Counter {
    /// Adds a loop that runs `body` for each number.
    fn each(self, builder: &mut Builder, body: impl FnOnce(&mut Builder, Value)) {
        let counter = builder.variable_from(self.start, None);
        builder.repeat(|builder, done| {
            let index = builder.get(counter);
            let is_done = builder.compare(Comparison::Ge, index, self.end);
            builder.exit_if(is_done, done);
            let next = builder.binary(BinaryOp::Add, index, self.step);
            builder.set(counter, next);
            body(builder, index);
        });
    }

    /// As [`Self::each`], for a `body` that runs `copies` of the `items`. If those add to sums of floats, the
    /// loop is split into blocks, and the sums settle after each, as `sums.rs` describes.
    fn each_in_blocks(
        self,
        builder: &mut Builder,
        items: &Items,
        copies: usize,
        body: impl FnOnce(&mut Builder, Value),
    ) {
        let mut sums = builder.kernel.sums.clone();
        sums.retain(|sum| sum.additions_in(&items.body) > 0);
        let Some(steps) = steps_per_block(&sums, &items.body, copies) else {
            return self.each(builder, body);
        };
        let block = builder.binary_with(BinaryOp::Mul, self.step, steps);
        Self { step: block, ..self }.each(builder, |builder, start| {
            let end = builder.binary(BinaryOp::Add, start, block);
            Self { start, end: minimum(builder, end, self.end), ..self }.each(builder, body);
            sums.iter().for_each(|sum| sum.settle(builder));
        });
    }
}
