//! Arithmetic and bit operators, with their faults.

use super::Lowering;
use crate::ir::{BinaryOp, Comparison, Intrinsic, Scalar, UnaryOp, Value};

impl Lowering<'_> {
    pub fn neg(&mut self, a: Value) -> Value {
        let scalar = self.builder.scalar_of(a);
        if self.overflow_checks && scalar.is_signed() {
            let least = self.builder.compare_to(Comparison::Eq, a, scalar.min());
            self.fault_if(least, "attempt to negate with overflow");
        }
        self.builder.unary(UnaryOp::Neg, a)
    }

    pub fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        let is_float = self.builder.scalar_of(a).is_float();
        match op {
            BinaryOp::Rem if is_float => self.builder.call(Intrinsic::Remainder, &[a, b]),
            BinaryOp::Div | BinaryOp::Rem if !is_float => self.divide(op, a, b),
            BinaryOp::Shl | BinaryOp::Shr => self.shift(op, a, b),
            _ => {
                let result = self.builder.binary(op, a, b);
                if self.overflow_checks && !is_float {
                    self.check_overflow(op, a, b, result);
                }
                result
            }
        }
    }

    fn divide(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        let (by_zero, overflow) = match op {
            BinaryOp::Div => ("attempt to divide by zero", "attempt to divide with overflow"),
            _ => (
                "attempt to calculate the remainder with a divisor of zero",
                "attempt to calculate the remainder with overflow",
            ),
        };
        let scalar = self.builder.scalar_of(a);
        let zero = self.builder.compare_to(Comparison::Eq, b, 0);
        self.fault_if(zero, by_zero);
        // Rust checks `MIN / -1` in release builds too.
        if scalar.is_signed() {
            let least = self.builder.compare_to(Comparison::Eq, a, scalar.min());
            let minus_one = self.builder.compare_to(Comparison::Eq, b, -1);
            let both = self.builder.binary(BinaryOp::And, least, minus_one);
            self.fault_if(both, overflow);
        }
        self.builder.binary(op, a, b)
    }

    /// Shifts `a` by an `amount` of any integer type. Without overflow checks, Rust takes the amount modulo
    /// the width of `a`.
    fn shift(&mut self, op: BinaryOp, a: Value, amount: Value) -> Value {
        let scalar = self.builder.scalar_of(a);
        let width = i128::from(scalar.bits());
        if self.overflow_checks {
            let unsigned = self.builder.convert(amount, Scalar::U64);
            let too_far = self.builder.compare_to(Comparison::Ge, unsigned, width);
            let message = match op {
                BinaryOp::Shl => "attempt to shift left with overflow",
                _ => "attempt to shift right with overflow",
            };
            self.fault_if(too_far, message);
        }
        let amount = self.builder.convert(amount, scalar);
        let mask = self.builder.integer(scalar, width - 1);
        let amount = self.builder.binary(BinaryOp::And, amount, mask);
        self.builder.binary(op, a, amount)
    }

    fn check_overflow(&mut self, op: BinaryOp, a: Value, b: Value, result: Value) {
        let message = match op {
            BinaryOp::Add => "attempt to add with overflow",
            BinaryOp::Sub => "attempt to subtract with overflow",
            BinaryOp::Mul => "attempt to multiply with overflow",
            _ => return,
        };
        let overflowed = self.overflowed(op, a, b, result);
        self.fault_if(overflowed, message);
    }

    /// Whether the sum, difference or product of `a` and `b` overflows.
    pub fn overflows(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        let result = self.builder.binary(op, a, b);
        self.overflowed(op, a, b, result)
    }

    /// Whether the sum, difference or product of `a` and `b` wrapped to give `result`.
    fn overflowed(&mut self, op: BinaryOp, a: Value, b: Value, result: Value) -> Value {
        match op {
            BinaryOp::Add => self.sum_overflowed(a, b, result),
            // `a - b` overflows exactly when `result + b` does.
            BinaryOp::Sub => self.sum_overflowed(result, b, a),
            _ => self.product_overflowed(a, b, result),
        }
    }

    fn sum_overflowed(&mut self, a: Value, b: Value, sum: Value) -> Value {
        let builder = &mut *self.builder;
        let fell = builder.compare(Comparison::Lt, sum, a);
        if !builder.scalar_of(a).is_signed() {
            return fell;
        }
        let should_fall = builder.compare_to(Comparison::Lt, b, 0);
        builder.binary(BinaryOp::Xor, fell, should_fall)
    }

    fn product_overflowed(&mut self, a: Value, b: Value, product: Value) -> Value {
        let builder = &mut *self.builder;
        match builder.scalar_of(a) {
            Scalar::U64 => {
                let high = builder.call(Intrinsic::MulHighU64, &[a, b]);
                builder.compare_to(Comparison::Ne, high, 0)
            }
            Scalar::I64 => {
                let high = builder.call(Intrinsic::MulHighI64, &[a, b]);
                let top = builder.integer(Scalar::I64, 63);
                let sign = builder.binary(BinaryOp::Shr, product, top);
                builder.compare(Comparison::Ne, high, sign)
            }
            narrow => {
                let wide = if narrow.is_signed() { Scalar::I64 } else { Scalar::U64 };
                let [a, b, product] = [a, b, product].map(|value| builder.convert(value, wide));
                let exact = builder.binary(BinaryOp::Mul, a, b);
                builder.compare(Comparison::Ne, exact, product)
            }
        }
    }
}
