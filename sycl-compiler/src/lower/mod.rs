//! Rust's meaning for operators, casts and methods, written in the IR's plainer operations.
//! Unstable.

mod cast;
mod float;
mod operator;

use crate::ir::{Builder, Comparison, Source, Value};

/// Lowers the operations of one source expression.
pub struct Lowering<'a> {
    pub builder: &'a mut Builder,
    /// Where the expression's faults are reported.
    pub source: Source,
    /// Whether integer overflow is a fault, as in a debug build, or wraps.
    pub overflow_checks: bool,
}

impl Lowering<'_> {
    fn fault_if(&mut self, condition: Value, message: &'static str) {
        self.builder.fault_if(condition, message, self.source);
    }

    pub fn check_index(&mut self, index: Value, len: Value) {
        let known = self.builder.known_integer(index).zip(self.builder.known_integer(len));
        if known.is_none_or(|(index, len)| index >= len) {
            let outside = self.builder.compare(Comparison::Ge, index, len);
            self.fault_if(outside, "index out of bounds");
        }
    }

    pub fn min(&mut self, a: Value, b: Value) -> Value {
        self.replace_if(Comparison::Gt, a, b)
    }

    pub fn max(&mut self, a: Value, b: Value) -> Value {
        self.replace_if(Comparison::Lt, a, b)
    }

    /// Right for floats too: a NaN `a` stays, and a NaN bound is a fault.
    pub fn clamp(&mut self, a: Value, low: Value, high: Value) -> Value {
        let ordered = self.builder.compare(Comparison::Le, low, high);
        let reversed = self.not(ordered);
        self.fault_if(reversed, "`clamp` needs min <= max");
        let raised = self.max(a, low);
        self.min(raised, high)
    }

    fn replace_if(&mut self, comparison: Comparison, a: Value, b: Value) -> Value {
        let replace = self.builder.compare(comparison, a, b);
        self.builder.select(replace, b, a)
    }
}
