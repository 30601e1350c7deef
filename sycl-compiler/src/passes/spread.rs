//! Shares a range's work-items out among the driver's.

use std::mem;

use super::packs::Packs;
use crate::ir::{
    BinaryOp, Builder, Comparison, Items, Kernel, Op, Position, Scalar, Statement, Value, rewrite,
};

/// What suits a driver and its device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spread {
    /// Only what SPIR-V has here.
    Plain,
    /// Launches follow [`Kernel::lanes`].
    Packs,
    /// They do not, so only work-items that are many to a thread anyway can be packed.
    PacksInReductions,
    /// A group is a loop on one core, which the driver vectorises.
    Cores,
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
