//! Spells out each [`Items`] as a loop over the lanes of its run.

use std::collections::HashMap;

use super::patterns::is_for_one;
use crate::ir::{BinaryOp, Builder, Comparison, Items, Op, Scalar, Statement, Value};

pub fn add_loop(builder: &mut Builder, Items { id, count, body, .. }: Items) {
    if body.is_empty() {
        return;
    }
    if let Some(lane) = only_lane(builder, id, &body) {
        let exists = builder.compare(Comparison::Lt, lane, count);
        return builder.when(exists, |builder| {
            builder.push(Statement::Define { value: id, op: Op::Convert(lane) });
            builder.extend(body);
        });
    }
    let index = builder.index(0);
    let variable = builder.variable_from(index, Some("lane"));
    builder.repeat(|builder, done| {
        builder.push(Statement::Define { value: id, op: Op::Read { variable, index } });
        let is_done = builder.compare(Comparison::Ge, id, count);
        builder.exit_if(is_done, done);
        let next = builder.binary_with(BinaryOp::Add, id, 1);
        builder.set(variable, next);
        builder.extend(body);
    });
}

/// The one lane for which a loop's `body` does anything, if it only computes values and then branches on whether
/// the lane, plus an offset, equals a number.
fn only_lane(builder: &mut Builder, lane: Value, body: &[Statement]) -> Option<Value> {
    let (last, earlier) = body.split_last()?;
    let pure = earlier.iter().map(|it| it.result().zip(it.op().filter(|op| !op.has_effect())));
    let definitions = &pure.collect::<Option<HashMap<_, _>>>()?;
    let (left, right) = is_for_one(last, |it| definitions.get(&it).copied())?;
    let is_fixed = |value| value != lane && !definitions.contains_key(&value);
    let (mut moving, mut target) = if is_fixed(right) { (left, right) } else { (right, left) };
    // In a narrower integer, two lanes could have the same value.
    let scalar = builder.scalar_of(target);
    if !is_fixed(target) || scalar.is_float() || scalar.bits() < 16 {
        return None;
    }
    if let Some(&&Op::Binary { op: BinaryOp::Add, left, right: offset }) = definitions.get(&moving)
        && is_fixed(offset)
    {
        (moving, target) = (left, builder.binary(BinaryOp::Sub, target, offset));
    }
    let is_the_lane = moving == lane
        || matches!(definitions.get(&moving), Some(&&Op::Convert(from)) if from == lane);
    is_the_lane.then(|| builder.to_bits(target, Scalar::U64))
}
