//! Float methods that no device library has in Rust's form.

use super::Lowering;
use crate::ir::{BinaryOp, Comparison, Intrinsic, Scalar, UnaryOp, Value};

impl Lowering<'_> {
    fn float_like(&mut self, a: Value, number: f64) -> Value {
        self.builder.float(self.builder.scalar_of(a), number)
    }

    pub fn recip(&mut self, a: Value) -> Value {
        let one = self.float_like(a, 1.0);
        self.builder.binary(BinaryOp::Div, one, a)
    }

    pub fn fract(&mut self, a: Value) -> Value {
        let whole = self.builder.call(Intrinsic::Trunc, &[a]);
        self.builder.binary(BinaryOp::Sub, a, whole)
    }

    pub fn log(&mut self, a: Value, base: Value) -> Value {
        let [a, base] = [a, base].map(|value| self.builder.call(Intrinsic::Ln, &[value]));
        self.builder.binary(BinaryOp::Div, a, base)
    }

    pub fn signum(&mut self, a: Value) -> Value {
        let one = self.float_like(a, 1.0);
        let sign = self.builder.call(Intrinsic::CopySign, &[one, a]);
        let nan = self.is_nan(a);
        self.builder.select(nan, a, sign)
    }

    /// Multiplies by the factor of `a`'s precision.
    pub fn scale(&mut self, a: Value, single: f32, double: f64) -> Value {
        let is_single = self.builder.scalar_of(a) == Scalar::F32;
        let factor = self.float_like(a, if is_single { single.into() } else { double });
        self.builder.binary(BinaryOp::Mul, a, factor)
    }

    pub fn is_nan(&mut self, a: Value) -> Value {
        self.builder.compare(Comparison::Ne, a, a)
    }

    /// Compares `a`'s magnitude with infinity.
    pub fn against_infinity(&mut self, comparison: Comparison, a: Value) -> Value {
        let magnitude = self.builder.call(Intrinsic::Abs, &[a]);
        let infinity = self.float_like(a, f64::INFINITY);
        self.builder.compare(comparison, magnitude, infinity)
    }

    pub fn float_bits(&mut self, a: Value) -> Value {
        self.builder.bitcast(a, self.builder.scalar_of(a).unsigned())
    }

    /// Squares and multiplies in the order that the host's runtime library does.
    pub fn powi(&mut self, a: Value, exponent: Value) -> Value {
        let one = self.float_like(a, 1.0);
        let builder = &mut *self.builder;
        let negative = builder.compare_to(Comparison::Lt, exponent, 0);
        let negated = builder.unary(UnaryOp::Neg, exponent);
        let magnitude = builder.select(negative, negated, exponent);
        let magnitude = builder.convert(magnitude, Scalar::U32);
        let state = [one, a, magnitude].map(|value| builder.variable_from(value));

        let done = builder.begin_block();
        builder.begin_loop();
        let [product, square, bits] = state.map(|variable| builder.read(variable));
        let no_bits = builder.compare_to(Comparison::Eq, bits, 0);
        builder.exit_if(no_bits, done);
        let bit = builder.integer(Scalar::U32, 1);
        let lowest = builder.binary(BinaryOp::And, bits, bit);
        let odd = builder.compare(Comparison::Eq, lowest, bit);
        let multiplied = builder.binary(BinaryOp::Mul, product, square);
        let next = [
            builder.select(odd, multiplied, product),
            builder.binary(BinaryOp::Mul, square, square),
            builder.binary(BinaryOp::Shr, bits, bit),
        ];
        for (variable, value) in state.into_iter().zip(next) {
            builder.write(variable, value);
        }
        builder.end();
        builder.end();

        let product = builder.read(state[0]);
        let inverse = self.recip(product);
        self.builder.select(negative, inverse, product)
    }
}
