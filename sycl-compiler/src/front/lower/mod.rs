//! Rust's meaning for operators and casts, written in the IR's plainer operations.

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
