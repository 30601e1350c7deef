//! Keeps NVIDIA's assembler from counting the iterations of a loop that could run through all 64-bit integers.
//!
//! If it knows a counter's start, step and bound, it divides their distance by the step. It rounds up by an addition,
//! which wraps if the distance is nearly 2^64, and it may then run the loop only once. A test for the overflow of
//! `k += 3` is such a bound. So wherever an end of the type could be a counter's start or bound, a zero that the
//! assembler cannot see is mixed in.

use std::collections::{HashMap, HashSet};

use crate::ir::{BinaryOp, Comparison, Kernel, Op, Position, Scalar, Statement, Value};
use crate::ir::{has_loop, rewrite, walk};

/// A constant this near to an end of its type counts as that end.
const NEAR: u64 = 1 << 32;

/// No other pass knows [`Position::HiddenZero`], so this one comes last.
pub fn hide_trip_counts(kernel: &mut Kernel) {
    hide_in_body(kernel);
    for function in kernel.called_functions() {
        kernel.within_function(function, hide_in_body);
    }
}

fn hide_in_body(kernel: &mut Kernel) {
    if !has_loop(&kernel.body) {
        return;
    }
    let (foldable, mut first_terms) = (foldable_values(kernel), HashMap::new());
    kernel.rebuild(|builder, body| {
        rewrite(body, &mut |mut statement| {
            let kernel = &builder.kernel;
            let operand = match &mut statement {
                Statement::Define { value, op: Op::Binary { op: BinaryOp::Add, left, .. } } => {
                    first_terms.insert(*value, *left);
                    None
                }
                Statement::Define { op: Op::Compare { comparison, left, right }, .. }
                    if !matches!(comparison, Comparison::Eq | Comparison::Ne)
                        && kernel.scalar_of(*left) == Scalar::U64
                        && [*left, *right].iter().all(|it| foldable.contains(it)) =>
                {
                    let is_a_carry = first_terms.get(left) == Some(right)
                        || first_terms.get(right) == Some(left);
                    [left, right]
                        .into_iter()
                        .find(|it| is_a_carry || is_far_from_zero(kernel, **it))
                }
                Statement::Write { variable, value, .. }
                    if kernel.variables[variable.0].len == 1 =>
                {
                    Some(value).filter(|it| is_far_from_zero(kernel, **it))
                }
                _ => None,
            };
            let Some(operand) = operand else { return vec![statement] };
            let mut hidden = builder.built(|builder| {
                let zero = builder.position(Position::HiddenZero);
                let zero = builder.convert(zero, builder.scalar_of(*operand));
                *operand = builder.binary(BinaryOp::Xor, *operand, zero);
            });
            hidden.push(statement);
            hidden
        })
    });
}

/// Whether the value is a 64-bit constant near an end of its type, other than zero.
fn is_far_from_zero(kernel: &Kernel, value: Value) -> bool {
    kernel.known_bits(value).is_some_and(|bits| match kernel.scalar_of(value) {
        Scalar::U64 => !bits < NEAR,
        Scalar::I64 => (bits as i64).unsigned_abs() > i64::MAX as u64 - NEAR,
        _ => false,
    })
}

/// The values that are constants in some iteration, and so may become constants if loops are unrolled.
fn foldable_values(kernel: &Kernel) -> HashSet<Value> {
    let constants =
        (0..kernel.values.len()).map(Value).filter(|&it| kernel.known_bits(it).is_some());
    let (mut values, mut variables) = (HashSet::from_iter(constants), HashSet::new());
    walk(&kernel.body, &mut |statement| {
        let has_foldable_operands = statement.operands().iter().all(|it| values.contains(it));
        match *statement {
            Statement::Write { variable, .. } if has_foldable_operands => {
                _ = variables.insert(variable)
            }
            Statement::Define { op: Op::Read { variable, .. }, .. }
                if !variables.contains(&variable) => {}
            Statement::Define { op: Op::Position(_) | Op::Load(_) | Op::Atomic { .. }, .. } => {}
            Statement::Define { value, .. } if has_foldable_operands => _ = values.insert(value),
            _ => {}
        }
    });
    values
}
