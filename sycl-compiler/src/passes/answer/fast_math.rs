//! Gives a kernel with `fast_math` the GPU's approximations of `f32` division and functions.
//!
//! No option of a driver's compiler does this. Such an option would also reach the library's exact code, and would
//! let some compilers assume that no number is a NaN or infinite.

use std::collections::HashMap;

use crate::ir::{BinaryOp, Builder, Intrinsic, Kernel, Op, Scalar, Statement, Value, rewrite};
use crate::passes::eliminate_dead_code;

/// Lowers [`Op::ExactDiv`], and approximates what it may if the target `has_approximations`.
pub(super) fn approximate(kernel: &mut Kernel, has_approximations: bool) {
    if !kernel.fast_math {
        return;
    }
    let mut radicands = HashMap::new();
    kernel.rebuild(|builder, body| {
        rewrite(body, &mut |statement| {
            let Statement::Define { value, op } = statement else { return vec![statement] };
            builder.built(|builder| {
                let op = match op {
                    Op::ExactDiv { left, right } => Op::Binary { op: BinaryOp::Div, left, right },
                    _ if has_approximations && builder.scalar_of(value) == Scalar::F32 => {
                        if let Op::Call { intrinsic: Intrinsic::Sqrt, operands } = &op {
                            radicands.insert(value, operands[0]);
                        }
                        approximation(builder, op, &radicands)
                    }
                    _ => op,
                };
                builder.push(Statement::Define { value, op });
            })
        })
    });
    eliminate_dead_code(kernel);
}

/// What stands for an operation on `f32`s. `radicands` has the operand of each square root so far.
fn approximation(builder: &mut Builder, op: Op, radicands: &HashMap<Value, Value>) -> Op {
    match op {
        Op::Binary { op: BinaryOp::Div, left, right } => {
            let reciprocal = match (builder.known_bits(right), radicands.get(&right)) {
                (Some(bits), _)
                    if let reciprocal = f32::from_bits(bits as u32).recip()
                        && reciprocal.is_normal() =>
                {
                    builder.float(Scalar::F32, reciprocal.into())
                }
                (Some(_), _) => return op,
                (None, Some(&radicand)) => builder.call(Intrinsic::FastRsqrt, &[radicand]),
                (None, None) => builder.call(Intrinsic::FastRecip, &[right]),
            };
            Op::Binary { op: BinaryOp::Mul, left, right: reciprocal }
        }
        Op::Call { intrinsic: Intrinsic::Tan, operands } => {
            let [left, cosine] =
                [Intrinsic::FastSin, Intrinsic::FastCos].map(|it| builder.call(it, &operands));
            Op::Binary {
                op: BinaryOp::Mul,
                left,
                right: builder.call(Intrinsic::FastRecip, &[cosine]),
            }
        }
        Op::Call { intrinsic, operands } => Op::Call { intrinsic: fast_form(intrinsic), operands },
        _ => op,
    }
}

fn fast_form(intrinsic: Intrinsic) -> Intrinsic {
    match intrinsic {
        Intrinsic::Sqrt => Intrinsic::FastSqrt,
        Intrinsic::Exp => Intrinsic::FastExp,
        Intrinsic::Exp2 => Intrinsic::FastExp2,
        Intrinsic::Ln => Intrinsic::FastLn,
        Intrinsic::Log2 => Intrinsic::FastLog2,
        Intrinsic::Log10 => Intrinsic::FastLog10,
        Intrinsic::Sin => Intrinsic::FastSin,
        Intrinsic::Cos => Intrinsic::FastCos,
        Intrinsic::Tanh => Intrinsic::FastTanh,
        exact => exact,
    }
}
