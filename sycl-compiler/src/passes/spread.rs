//! Shares a range's work-items out among the driver's.

use std::mem;

use super::packs::{Packs, lanes};
use crate::ir::{
    BinaryOp, Builder, Comparison, Copier, Items, Kernel, Op, Parameter, Position, STEPS, Scalar,
    Statement, Value, length, rewrite,
};

/// Only a work-item of at most so many statements is brief enough to gain by a second copy, or by steps.
const BRIEF: usize = 512;

/// With shorter rows a group would pass through too many.
const LONG_ROW: usize = 256;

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
        None if spread == Spread::Cores
            && let Some(columns) = row_length(&builder.kernel, items) =>
        {
            return by_rows(builder, items, columns, first);
        }
        None => return run_if_inside(builder, items, first),
    };
    let mut rest = first;
    if let Some(packs) = Packs::of(&builder.kernel, items).filter(|_| spread != Spread::Plain) {
        let [count, covered] = packs.count(builder);
        each(builder, [first, count, stride], |builder, index| packs.run(builder, index));
        rest = builder.binary(BinaryOp::Add, covered, first);
    }
    each(builder, [rest, items.count, stride], |builder, id| run(builder, items, id));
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
    each(builder, [zero, len, size], |builder, offset| {
        let id = builder.binary(BinaryOp::Add, first, offset);
        run_if_inside(builder, items, id);
    });
}

/// A GPU starts groups more slowly than brief work-items end, so a long range has fewer.
fn in_steps(builder: &mut Builder, items: &Items) {
    let [group, size, in_group, all] =
        [Position::Group, Position::GroupSize, Position::InGroup, Position::GridSize]
            .map(|it| wide(builder, it));
    let [zero, one, most] = [0, 1, STEPS].map(|number| builder.index(number));
    let is_covered = builder.compare(Comparison::Ge, all, items.count);
    let steps = builder.select(is_covered, one, most);
    let run_length = builder.binary(BinaryOp::Mul, size, steps);
    let (first, done) = (builder.multiply_add(group, run_length, in_group), builder.begin_block());
    // A constant bound lets the driver unroll it.
    each(builder, [zero, most, one], |builder, step| {
        let id = builder.multiply_add(step, size, first);
        let is_past = builder.compare(Comparison::Ge, id, items.count);
        builder.exit_if(is_past, done);
        run(builder, items, id);
        builder.exit_if(is_covered, done);
    });
    builder.end();
}

/// The parameter by which a brief work-item divides its id.
fn row_length(kernel: &Kernel, items: &Items) -> Option<Value> {
    let divisor = items.body.iter().find_map(|statement| match *statement {
        Statement::Define(_, Op::Binary(BinaryOp::Div | BinaryOp::Rem, id, by))
            if id == items.id =>
        {
            Some(by)
        }
        _ => None,
    })?;
    let is_given =
        kernel.parameters.iter().any(|it| matches!(*it, Parameter::Value(it) if it == divisor));
    (is_given && length(&items.body) <= BRIEF).then_some(divisor)
}

/// A vectoriser cannot tell that remainders are consecutive. So a group passes through each row that it
/// touches, where columns are differences.
fn by_rows(builder: &mut Builder, items: &Items, columns: Value, id: Value) {
    let is_long = builder.compare_to(Comparison::Ge, columns, LONG_ROW as i128);
    builder.begin_if(is_long);
    let [group, size] = [Position::Group, Position::GroupSize].map(|it| wide(builder, it));
    let start = builder.binary(BinaryOp::Mul, group, size);
    let (end, one) = (builder.binary(BinaryOp::Add, start, size), builder.index(1));
    let [first, last] = [start, end].map(|it| builder.binary(BinaryOp::Div, it, columns));
    let past = builder.binary(BinaryOp::Add, last, one);
    each(builder, [first, past, one], |builder, row| {
        let before = builder.binary(BinaryOp::Mul, row, columns);
        let column = builder.binary(BinaryOp::Sub, id, before);
        let body = rewrite(items.body.clone(), &mut |statement| match statement {
            Statement::Define(value, Op::Binary(op @ (BinaryOp::Div | BinaryOp::Rem), a, b))
                if (a, b) == (items.id, columns) =>
            {
                vec![Statement::Define(
                    value,
                    Op::Convert(if op == BinaryOp::Div { row } else { column }),
                )]
            }
            other => vec![other],
        });
        let body = Copier::new(&mut builder.kernel, |_| false).copy(&body, &[(items.id, id)]);
        let is_in_row = builder.compare(Comparison::Lt, column, columns);
        let exists = builder.compare(Comparison::Lt, id, items.count);
        let runs = builder.binary(BinaryOp::And, is_in_row, exists);
        builder.when(runs, |builder| builder.extend(body));
    });
    builder.begin_else();
    run_if_inside(builder, items, id);
    builder.end();
}

fn run(builder: &mut Builder, items: &Items, id: Value) {
    builder.push(Statement::Define(items.id, Op::Convert(id)));
    builder.extend(items.body.clone());
}

fn run_if_inside(builder: &mut Builder, items: &Items, id: Value) {
    let exists = builder.compare(Comparison::Lt, id, items.count);
    builder.when(exists, |builder| run(builder, items, id));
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
