//! Hides values from a driver's optimiser, where the optimiser would miscompile the code if it knew them.

use sycl_abi::target::DriverFaults;

use crate::ir::{
    Address, BinaryOp, Builder, Intrinsic, Kernel, Op, Position, Scalar, Statement, Value, rewrite,
};

/// A group's id, shifted right by this many bits, is zero in any real launch. But a compiler must assume that
/// the result can be any 6-bit number.
const HIDDEN_ZERO_SHIFT: usize = 58;

/// A `u64` zero that no CPU driver's optimiser can see through.
pub(super) fn hidden_zero(builder: &mut Builder) -> Value {
    let group = builder.position(Position::Group);
    builder.binary_with(BinaryOp::Shr, group, HIDDEN_ZERO_SHIFT)
}

/// Mixes a hidden zero into each operand that one of the `faults` concerns.
pub fn hide_operands(kernel: &mut Kernel, faults: DriverFaults) {
    kernel.rebuild(|builder, body| {
        rewrite(body, &mut |mut statement| {
            builder.built(|builder| {
                if let Statement::Define { value, op } = &mut statement {
                    hide_in(builder, builder.scalar_of(*value), op, faults);
                }
                builder.push(statement);
            })
        })
    });
}

fn hide_in(builder: &mut Builder, result: Scalar, op: &mut Op, faults: DriverFaults) {
    use Intrinsic::{Abs, CopySign, Max, Min, MulAdd, Sqrt};
    match op {
        // These are single instructions, with no code in the driver's library.
        Op::Call { intrinsic: Abs | CopySign | Max | Min | MulAdd | Sqrt, .. } => {}
        // PoCL's other functions convert a float to an integer that may not hold it, and then ignore the
        // result. For a constant, its optimiser concludes that the whole call is undefined.
        Op::Call { operands, .. } if faults.misfolds_math && result.is_float() => {
            operands.iter_mut().for_each(|it| *it = hidden_float(builder, *it));
        }
        Op::Convert(narrow)
            if faults.drops_narrowing
                && (builder.scalar_of(*narrow), result) == (Scalar::F32, Scalar::F64) =>
        {
            *narrow = hidden_float(builder, *narrow);
        }
        Op::Read { index, .. } if builder.known_bits(*index).is_some() => {}
        // The driver runs a load with a uniform index even after its bounds check has failed. An index that
        // seems to differ between work-items gets a masked load, which the failed check does prevent.
        Op::Load(Address { index, .. }) | Op::Read { index, .. } if faults.loads_without_a_mask => {
            let (in_group, zero) = (builder.position(Position::InGroup), hidden_zero(builder));
            let in_group = builder.convert(in_group, Scalar::U64);
            let own_zero = builder.binary(BinaryOp::And, in_group, zero);
            *index = builder.binary(BinaryOp::Xor, *index, own_zero);
        }
        _ => {}
    }
}

fn hidden_float(builder: &mut Builder, float: Value) -> Value {
    let (scalar, zero) = (builder.scalar_of(float), hidden_zero(builder));
    let [bits, zero] =
        [builder.to_bits(float, scalar.unsigned()), builder.convert(zero, scalar.unsigned())];
    let hidden = builder.binary(BinaryOp::Xor, bits, zero);
    builder.reinterpret(hidden, scalar)
}
