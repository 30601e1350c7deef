//! Constant folding: the operations whose result is known without running them.

use super::{BinaryOp, Comparison, Kernel, Op, Scalar, UnaryOp, Value};

/// The result of a folded operation: a constant, or one of its own operands.
enum Folded {
    Bits(u64),
    Operand(Value),
}

impl Kernel {
    /// The value of `op`, which gives a `scalar`, if that is a constant or one of its operands.
    pub(crate) fn fold(&mut self, scalar: Scalar, op: &Op) -> Option<Value> {
        Some(match self.folded(scalar, op, |it| self.known_bits(it))? {
            Folded::Bits(bits) => self.constant(scalar, bits),
            Folded::Operand(value) => value,
        })
    }

    /// The bits of the result of `op`, if that is a constant. Unlike [`Self::fold`], this makes no new value.
    pub(crate) fn folded_bits(&self, scalar: Scalar, op: &Op) -> Option<u64> {
        self.evaluate(scalar, op, |it| self.known_bits(it))
    }

    /// The bits of the result of `op`, if the operands' `bits` decide them.
    pub(crate) fn evaluate(
        &self,
        scalar: Scalar,
        op: &Op,
        bits: impl Fn(Value) -> Option<u64>,
    ) -> Option<u64> {
        match self.folded(scalar, op, &bits)? {
            Folded::Bits(bits) => Some(bits & scalar.mask()),
            Folded::Operand(value) => bits(value),
        }
    }

    /// Whether `op` is cheap, and is defined whatever its operands are. It may then run where it is not needed.
    pub(crate) fn is_always_defined(&self, op: &Op) -> bool {
        let number =
            |it| self.known_bits(it).map(|bits| self.scalar_of(it).integer_from_bits(bits));
        match *op {
            Op::Read { variable, index } => {
                self.variables[variable.0].len == 1 && number(index) == Some(0)
            }
            Op::Binary { op, left, right } => match op {
                BinaryOp::Div | BinaryOp::Rem => {
                    !self.scalar_of(right).is_float() && number(right).is_some_and(|it| it > 0)
                }
                BinaryOp::Shl | BinaryOp::Shr => number(right)
                    .is_some_and(|it| (0..self.scalar_of(left).bits().into()).contains(&it)),
                _ => true,
            },
            Op::Convert(from) => !self.scalar_of(from).is_float(),
            Op::Position(_) | Op::Bitcast(_) => true,
            Op::Unary { .. } | Op::Compare { .. } | Op::Select { .. } => true,
            _ => false,
        }
    }

    fn folded(
        &self,
        scalar: Scalar,
        op: &Op,
        bits: impl Fn(Value) -> Option<u64>,
    ) -> Option<Folded> {
        let folded = match *op {
            Op::Read { variable, index } => {
                *self.variables[variable.0].table.as_ref()?.get(bits(index)? as usize)?
            }
            Op::Unary { op, operand } => match op {
                UnaryOp::Not => !bits(operand)?,
                UnaryOp::Neg if scalar.is_float() => bits(operand)? ^ 1 << (scalar.bits() - 1),
                UnaryOp::Neg => bits(operand)?.wrapping_neg(),
            },
            Op::Binary { op, left, right } => match bits(left).zip(bits(right)) {
                Some((a, b)) if scalar.is_float() => float_binary(op, scalar, a, b)?,
                Some((a, b)) => integer_binary(op, scalar, a, b)?,
                None if scalar.is_float() => return None,
                None => return self.identity(op, left, right).map(Folded::Operand),
            },
            Op::Compare { comparison, left, right } => {
                compare(comparison, self.scalar_of(left), bits(left)?, bits(right)?).into()
            }
            Op::Select { condition, if_true, if_false } => {
                let takes_first = if_true == if_false || bits(condition)? != 0;
                return Some(Folded::Operand(if takes_first { if_true } else { if_false }));
            }
            Op::Convert(a) => convert(self.scalar_of(a), bits(a)?, scalar),
            Op::Bitcast(a) => bits(a)?,
            _ => return None,
        };
        Some(Folded::Bits(folded))
    }

    /// The operand that is also the result of an operation on integers or `bool`s, such as `x` in `x + 0` and
    /// `0` in `x & 0`.
    fn identity(&self, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
        use BinaryOp::{Add, And, Div, Mul, Or, Shl, Shr, Sub, Xor};
        let all_ones = Some(self.scalar_of(left).mask());
        match (op, self.known_bits(left), self.known_bits(right)) {
            (Add | Or | Xor | Sub | Shl | Shr, _, Some(0)) | (Mul | Div, _, Some(1)) => Some(left),
            (Add | Or | Xor, Some(0), _) | (Mul, Some(1), _) => Some(right),
            (Mul | And, Some(0), _) => Some(left),
            (Mul | And, _, Some(0)) => Some(right),
            (And, _, bits) | (Or, bits, _) if bits == all_ones => Some(left),
            (And, bits, _) | (Or, _, bits) if bits == all_ones => Some(right),
            _ => None,
        }
    }
}

impl Op {
    /// The same operation on other operands, unless `change` has none for one of them.
    pub(crate) fn with_operands(
        &self,
        mut change: impl FnMut(Value) -> Option<Value>,
    ) -> Option<Self> {
        let mut op = self.clone();
        for operand in op.operands_mut() {
            *operand = change(*operand)?;
        }
        Some(op)
    }
}

impl Comparison {
    /// The comparison of integers that holds exactly when this one does not.
    pub(crate) fn opposite(self) -> Self {
        match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::Lt => Self::Ge,
            Self::Le => Self::Gt,
            Self::Gt => Self::Le,
            Self::Ge => Self::Lt,
        }
    }

    /// The comparison that gives the same with its operands swapped.
    pub(crate) fn reversed(self) -> Self {
        match self {
            Self::Eq | Self::Ne => self,
            Self::Lt => Self::Gt,
            Self::Le => Self::Ge,
            Self::Gt => Self::Lt,
            Self::Ge => Self::Le,
        }
    }
}

/// The bits of `number`, rounded to the float type `scalar`. Folding computes in `f64`, which has so many
/// digits that rounding the result of `+`, `-`, `*` or `/` a second time still gives the right `f32`.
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

/// The bits that [`Op::Convert`] gives. Those past the width of `to` are left for the caller to drop.
fn convert(from: Scalar, bits: u64, to: Scalar) -> u64 {
    match (from.is_float(), to) {
        (true, Scalar::F32 | Scalar::F64) => float_bits(to, from.float_from_bits(bits)),
        (true, _) => from.float_from_bits(bits) as i128 as u64,
        (false, Scalar::F32) => (from.integer_from_bits(bits) as f32).to_bits().into(),
        (false, Scalar::F64) => (from.integer_from_bits(bits) as f64).to_bits(),
        (false, _) => from.integer_from_bits(bits) as u64,
    }
}
