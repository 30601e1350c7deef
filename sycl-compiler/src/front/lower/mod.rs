//! Lowers Rust's operators and casts on numbers to the IR's plainer operations.
//!
//! The IR leaves some operands undefined, as C does: a divisor of zero, a shift by the type's width or more,
//! and a float that does not fit in an integer. The code here faults, masks or saturates first, as Rust does,
//! so no such operand ever reaches an operation.

mod cast;
mod operator;

use crate::ir::{Builder, Source, Value};

/// Lowers the operations of one source expression.
pub struct Lowering<'a> {
    pub builder: &'a mut Builder,
    /// Where the expression's faults are reported.
    pub source: Source,
    /// Whether integer overflow is a fault, as in a debug build, or wraps.
    pub overflow_checks: bool,
}

impl Lowering<'_> {
    pub fn fault_if(&mut self, condition: Value, message: &'static str) {
        self.builder.when(condition, |builder| builder.fault(message, self.source));
    }
}
