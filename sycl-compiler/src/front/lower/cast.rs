//! The `as` operator.

use super::Lowering;
use crate::ir::{BinaryOp, Comparison, Scalar, Value};

impl Lowering<'_> {
    pub fn cast(&mut self, a: Value, to: Scalar) -> Value {
        if self.builder.scalar_of(a).is_float() && !to.is_float() {
            self.saturate(a, to)
        } else {
            self.builder.convert(a, to)
        }
    }

    /// Converts a float to an integer. NaN gives zero, and a value out of range gives the nearest bound.
    fn saturate(&mut self, a: Value, to: Scalar) -> Value {
        let builder = &mut *self.builder;
        let from = builder.scalar_of(a);
        // Each bound is zero or a power of two, so every float type holds it exactly.
        let low = builder.float(from, to.min() as f64);
        let high = builder.float(from, (to.max() + 1) as f64);
        let from_low = builder.compare(Comparison::Ge, a, low);
        let under_high = builder.compare(Comparison::Lt, a, high);
        let fits = builder.binary(BinaryOp::And, from_low, under_high);
        let zero = builder.float(from, 0.0);
        let safe = builder.select(fits, a, zero);
        let mut result = builder.convert(safe, to);
        for (comparison, bound, end) in
            [(Comparison::Lt, low, to.min()), (Comparison::Ge, high, to.max())]
        {
            let outside = builder.compare(comparison, a, bound);
            let end = builder.integer(to, end);
            result = builder.select(outside, end, result);
        }
        result
    }
}
