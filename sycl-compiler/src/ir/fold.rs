//! Operations whose result is known without running them.

use super::{BinaryOp, Comparison, Kernel, Op, Scalar, UnaryOp, Value};

enum Folded {
    Bits(u64),
    Operand(Value),
}

impl Kernel {
    /// The value of `op`, which gives a `scalar`, if that is a constant or one of its operands.
    pub(super) fn fold(&mut self, scalar: Scalar, op: &Op) -> Option<Value> {
        Some(match self.folded(scalar, op)? {
            Folded::Bits(bits) => self.constant(scalar, bits),
            Folded::Operand(value) => value,
        })
    }

    /// The bits of that value, if it is a constant.
    pub(crate) fn folded_bits(&self, scalar: Scalar, op: &Op) -> Option<u64> {
        match self.folded(scalar, op)? {
            Folded::Bits(bits) => Some(bits & scalar.mask()),
            Folded::Operand(value) => self.values[value.0].constant,
        }
    }

    fn folded(&self, scalar: Scalar, op: &Op) -> Option<Folded> {
        let bits = |value: Value| self.values[value.0].constant;
        let folded = match *op {
            Op::Read(variable, index) => {
                *self.variables[variable.0].table.as_ref()?.get(bits(index)? as usize)?
            }
            Op::Unary(UnaryOp::Not, a) => !bits(a)?,
            Op::Unary(UnaryOp::Neg, a) if scalar.is_float() => bits(a)? ^ 1 << (scalar.bits() - 1),
            Op::Unary(UnaryOp::Neg, a) => bits(a)?.wrapping_neg(),
            Op::Binary(op, a, b) => match (bits(a), bits(b)) {
                (Some(a), Some(b)) if scalar.is_float() => float_binary(op, scalar, a, b)?,
                (Some(a), Some(b)) => integer_binary(op, scalar, a, b)?,
                _ if scalar.is_float() => return None,
                (_, Some(known)) => {
                    return with_known_operand(op, scalar, a, (b, known), true)
                        .map(Folded::Operand);
                }
                (Some(known), _) => {
                    return with_known_operand(op, scalar, b, (a, known), false)
                        .map(Folded::Operand);
                }
                _ => return None,
            },
            Op::Compare(comparison, a, b) => {
                compare(comparison, self.scalar_of(a), bits(a)?, bits(b)?).into()
            }
            Op::Select(_, a, b) if a == b => return Some(Folded::Operand(a)),
            Op::Select(condition, a, b) => {
                return Some(Folded::Operand(if bits(condition)? == 0 { b } else { a }));
            }
            Op::Convert(a) => convert(self.scalar_of(a), bits(a)?, scalar),
            Op::Bitcast(a) => bits(a)?,
            _ => return None,
        };
        Some(Folded::Bits(folded))
    }
}

/// An `f64` has digits enough that rounding its result again gives the right `f32`.
pub(crate) fn float_bits(scalar: Scalar, number: f64) -> u64 {
    if scalar == Scalar::F32 { (number as f32).to_bits().into() } else { number.to_bits() }
}

fn float_binary(op: BinaryOp, scalar: Scalar, a: u64, b: u64) -> Option<u64> {
    let (a, b) = (scalar.float_from_bits(a), scalar.float_from_bits(b));
    let result = match op {
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a * b,
        BinaryOp::Div => a / b,
        _ => return None,
    };
    Some(float_bits(scalar, result))
}

fn integer_binary(op: BinaryOp, scalar: Scalar, a: u64, b: u64) -> Option<u64> {
    let (a, b) = (scalar.integer_from_bits(a), scalar.integer_from_bits(b));
    let result = match op {
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::Div => a.checked_div(b)?,
        BinaryOp::Rem => a.checked_rem(b)?,
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::Shl => a.checked_shl(b.try_into().ok()?)?,
        BinaryOp::Shr => a.checked_shr(b.try_into().ok()?)?,
    };
    Some(result as u64)
}

/// Identities such as `x + 0`, and `x & false`.
fn with_known_operand(
    op: BinaryOp,
    scalar: Scalar,
    unknown: Value,
    (known, bits): (Value, u64),
    is_second: bool,
) -> Option<Value> {
    let is_full = bits == scalar.mask();
    match (op, bits) {
        (BinaryOp::Add | BinaryOp::Or | BinaryOp::Xor, 0) | (BinaryOp::Mul, 1) => Some(unknown),
        (BinaryOp::Sub | BinaryOp::Shl | BinaryOp::Shr, 0) | (BinaryOp::Div, 1) if is_second => {
            Some(unknown)
        }
        (BinaryOp::Mul | BinaryOp::And, 0) => Some(known),
        (BinaryOp::And, _) if is_full => Some(unknown),
        (BinaryOp::Or, _) if is_full => Some(known),
        _ => None,
    }
}

fn compare(comparison: Comparison, scalar: Scalar, a: u64, b: u64) -> bool {
    let order = match scalar.is_float() {
        true => scalar.float_from_bits(a).partial_cmp(&scalar.float_from_bits(b)),
        false => scalar.integer_from_bits(a).partial_cmp(&scalar.integer_from_bits(b)),
    };
    let Some(order) = order else { return comparison == Comparison::Ne };
    match comparison {
        Comparison::Eq => order.is_eq(),
        Comparison::Ne => order.is_ne(),
        Comparison::Lt => order.is_lt(),
        Comparison::Le => order.is_le(),
        Comparison::Gt => order.is_gt(),
        Comparison::Ge => order.is_ge(),
    }
}

fn convert(from: Scalar, bits: u64, to: Scalar) -> u64 {
    match (from.is_float(), to) {
        (true, Scalar::F32 | Scalar::F64) => float_bits(to, from.float_from_bits(bits)),
        (true, _) => from.float_from_bits(bits) as i128 as u64,
        (false, Scalar::F32) => (from.integer_from_bits(bits) as f32).to_bits().into(),
        (false, Scalar::F64) => (from.integer_from_bits(bits) as f64).to_bits(),
        (false, _) => from.integer_from_bits(bits) as u64,
    }
}
