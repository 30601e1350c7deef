//! Shares a range's work-items out among the driver's.

use std::mem;

use super::packs::{Packs, lanes};
use super::sums::block_of;
use crate::ir::{
    BinaryOp, Builder, Comparison, Copier, Items, Kernel, Op, Position, Scalar, Statement, Value,
    contains, length, rewrite,
};

/// Only a work-item of at most so many statements is brief enough to gain by a second copy, or by steps.
const BRIEF: usize = 512;

/// With shorter rows a group would pass through too many.
const LONG_ROW: i128 = 256;

/// What suits a driver and its device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spread {
    /// Only what SPIR-V has here.
    Plain,
    /// Launches follow [`Kernel::lanes`] and [`Kernel::has_steps`].
    Packs,
    /// They do not, so only work-items that are many to a thread anyway can be packed.
    PacksInReductions,
    /// A group is a loop on one core, which the driver vectorises.
    Cores,
}

/// Decides what launches need to know.
pub fn plan_spread(kernel: &mut Kernel) {
    kernel.lanes = lanes(kernel);
    kernel.has_steps =
        kernel.lanes == 1 && kernel.operations_per_item().is_some_and(|it| it <= BRIEF);
    let variables = kernel.used_variables().into_iter().map(|it| &kernel.variables[it.0]);
    let arrays = variables.filter(|it| it.len > 1 && it.table.is_none());
    kernel.array_bytes = arrays.map(|it| it.bytes()).sum();
}

/// Replaces each [`Statement::Items`].
pub fn spread_items(mut kernel: Kernel, spread: Spread) -> Kernel {
    let body = mem::take(&mut kernel.body);
    let mut builder = Builder::new(kernel);
    let body = rewrite(body, &mut |statement| match statement {
        Statement::Items(items) => builder.built(|builder| share(builder, &items, spread)),
        other => vec![other],
    });
    let mut kernel = builder.finish();
    kernel.body = body;
    kernel
}

fn wide(builder: &mut Builder, position: Position) -> Value {
    let value = builder.position(position);
    builder.convert(value, Scalar::U64)
}

fn share(builder: &mut Builder, items: &Items, spread: Spread) {
    let size = wide(builder, Position::GroupSize);
    let first = match spread {
        // A vectoriser knows that these ids are consecutive.
        Spread::Cores => wide(builder, Position::InGrid),
        _ => {
            let [group, in_group] =
                [Position::Group, Position::InGroup].map(|it| wide(builder, it));
            builder.multiply_add(group, size, in_group)
        }
    };
    let stride = match items.groups {
        Some(groups) if spread == Spread::Cores => return in_runs(builder, items, groups, first),
        Some(groups) => builder.binary(BinaryOp::Mul, groups, size),
        None if spread == Spread::Packs && builder.kernel.lanes > 1 => {
            builder.position(Position::GridSize)
        }
        None if spread == Spread::Packs && builder.kernel.has_steps => {
            return in_steps(builder, items);
        }
        None if spread == Spread::Cores && length(&items.body) <= BRIEF => {
            return on_a_core(builder, items, first);
        }
        None => return run_if_inside(builder, items, first),
    };
    let mut rest = first;
    if let Some(packs) = Packs::of(&builder.kernel, items).filter(|_| spread != Spread::Plain) {
        let [count, covered] = packs.count(builder);
        let lanes = builder.kernel.lanes;
        in_blocks(builder, (items, lanes), [first, count, stride], |builder, index| {
            packs.run(builder, index)
        });
        rest = builder.binary(BinaryOp::Add, covered, first);
    }
    in_blocks(builder, (items, 1), [rest, items.count, stride], |builder, id| {
        run(builder, items, id)
    });
}

/// Each group walks through its own run of the range, all of its work-items in step.
fn in_runs(builder: &mut Builder, items: &Items, groups: Value, in_grid: Value) {
    let [group, size] = [Position::Group, Position::GroupSize].map(|it| wide(builder, it));
    let [zero, one] = [0, 1].map(|number| builder.index(number));
    let all = builder.binary(BinaryOp::Mul, groups, size);
    let last = builder.binary(BinaryOp::Sub, items.count, one);
    let later_steps = builder.binary(BinaryOp::Div, last, all);
    let extra = builder.binary(BinaryOp::Mul, later_steps, size);
    let (first, len) =
        (builder.multiply_add(group, extra, in_grid), builder.binary(BinaryOp::Add, extra, size));
    in_blocks(builder, (items, 1), [zero, len, size], |builder, offset| {
        let id = builder.binary(BinaryOp::Add, first, offset);
        run_if_inside(builder, items, id);
    });
}

/// A GPU starts groups more slowly than brief work-items end, so a long range has fewer.
fn in_steps(builder: &mut Builder, items: &Items) {
    let [group, size, in_group, all] =
        [Position::Group, Position::GroupSize, Position::InGroup, Position::GridSize]
            .map(|it| wide(builder, it));
    let run_length = builder.variable_from(size, None);
    let is_long = builder.compare(Comparison::Lt, all, items.count);
    builder.when(is_long, |builder| {
        let last = builder.binary_with(BinaryOp::Sub, items.count, 1);
        let later_steps = builder.binary(BinaryOp::Div, last, all);
        let longer = builder.multiply_add(later_steps, size, size);
        builder.set(run_length, longer);
    });
    let run_length = builder.get(run_length);
    let first = builder.multiply_add(group, run_length, in_group);
    let end = builder.binary(BinaryOp::Add, first, run_length);
    let is_inside = builder.compare(Comparison::Lt, end, items.count);
    let end = builder.select(is_inside, end, items.count);
    // Dividing is slow, so it waits for the end of a row.
    let zero = builder.index(0);
    let [row, column] = [zero, first].map(|start| builder.variable_from(start, None));
    each(builder, [first, end, size], |builder, id| {
        let reached = builder.get(column);
        let is_past = builder.compare(Comparison::Ge, reached, items.columns);
        builder.when(is_past, |builder| {
            for (variable, op) in [(row, BinaryOp::Div), (column, BinaryOp::Rem)] {
                let value = builder.binary(op, id, items.columns);
                builder.set(variable, value);
            }
        });
        let place = [row, column].map(|variable| builder.get(variable));
        let next = builder.binary(BinaryOp::Add, place[1], size);
        builder.set(column, next);
        run_at(builder, items, id, place);
    });
}

/// The value that the statement defines, and whether that is the work-item's row (0) or its column (1).
fn as_coordinate(items: &Items, statement: &Statement) -> Option<(Value, usize)> {
    match *statement {
        Statement::Define(value, Op::Binary(op @ (BinaryOp::Div | BinaryOp::Rem), a, b)) => {
            ((a, b) == (items.id, items.columns)).then_some((value, (op == BinaryOp::Rem).into()))
        }
        _ => None,
    }
}

/// Runs a copy of the work-item, which is given its row and its column.
fn run_at(builder: &mut Builder, items: &Items, id: Value, place: [Value; 2]) {
    let mut replaced = vec![(items.id, id)];
    let body = rewrite(items.body.clone(), &mut |statement| {
        let Some((value, axis)) = as_coordinate(items, &statement) else { return vec![statement] };
        replaced.push((value, place[axis]));
        Vec::new()
    });
    let body = Copier::new(&mut builder.kernel, |_| false).copy(&body, &replaced);
    builder.extend(body);
}

/// Most groups are wholly inside the range, and then their vectors need no mask.
fn on_a_core(builder: &mut Builder, items: &Items, id: Value) {
    let [group, size] = [Position::Group, Position::GroupSize].map(|it| wide(builder, it));
    let start = builder.binary(BinaryOp::Mul, group, size);
    let end = builder.binary(BinaryOp::Add, start, size);
    let mut is_plain = builder.compare(Comparison::Le, end, items.count);
    let has_rows = contains(&items.body, |it| as_coordinate(items, it).is_some());
    if has_rows {
        let is_long = builder.compare_to(Comparison::Ge, items.columns, LONG_ROW);
        is_plain = builder.binary(BinaryOp::And, is_plain, is_long);
    }
    builder.begin_if(is_plain);
    match has_rows {
        true => by_rows(builder, items, id, [start, end]),
        false => run_at(builder, items, id, [id; 2]),
    }
    builder.begin_else();
    run_if_inside(builder, items, id);
    builder.end();
}

/// A vectoriser cannot tell that remainders are consecutive. So a group passes through each row that it
/// touches, where columns are differences.
fn by_rows(builder: &mut Builder, items: &Items, id: Value, ends: [Value; 2]) {
    let [first, last] = ends.map(|it| builder.binary(BinaryOp::Div, it, items.columns));
    let (past, one) = (builder.binary_with(BinaryOp::Add, last, 1), builder.index(1));
    each(builder, [first, past, one], |builder, row| {
        let before = builder.binary(BinaryOp::Mul, row, items.columns);
        let column = builder.binary(BinaryOp::Sub, id, before);
        let is_in_row = builder.compare(Comparison::Lt, column, items.columns);
        builder.when(is_in_row, |builder| run_at(builder, items, id, [row, column]));
    });
}

fn run(builder: &mut Builder, items: &Items, id: Value) {
    builder.push(Statement::Define(items.id, Op::Convert(id)));
    builder.extend(items.body.clone());
}

fn run_if_inside(builder: &mut Builder, items: &Items, id: Value) {
    let exists = builder.compare(Comparison::Lt, id, items.count);
    builder.when(exists, |builder| run(builder, items, id));
}

/// As [`each`], where a step runs `copies` work-items. If those add to sums of floats, the steps go in
/// blocks, after each of which the sums settle.
fn in_blocks(
    builder: &mut Builder,
    (items, copies): (&Items, usize),
    [start, end, step]: [Value; 3],
    body: impl FnOnce(&mut Builder, Value),
) {
    let Some((sums, steps)) = block_of(&builder.kernel.sums, &items.body, copies) else {
        return each(builder, [start, end, step], body);
    };
    let block = builder.binary_with(BinaryOp::Mul, step, steps);
    each(builder, [start, end, block], |builder, first| {
        let past = builder.binary(BinaryOp::Add, first, block);
        let is_inside = builder.compare(Comparison::Lt, past, end);
        let past = builder.select(is_inside, past, end);
        each(builder, [first, past, step], body);
        sums.iter().for_each(|sum| sum.settle(builder));
    });
}

fn each(
    builder: &mut Builder,
    [start, end, step]: [Value; 3],
    body: impl FnOnce(&mut Builder, Value),
) {
    let (counter, done) = (builder.variable_from(start, None), builder.begin_block());
    builder.begin_loop();
    let index = builder.get(counter);
    let is_done = builder.compare(Comparison::Ge, index, end);
    builder.exit_if(is_done, done);
    let next = builder.binary(BinaryOp::Add, index, step);
    builder.set(counter, next);
    body(builder, index);
    builder.end();
    builder.end();
}
