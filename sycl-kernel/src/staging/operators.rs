//! Operators and casts. Each typed method forwards to one untyped body, to keep twins quick to
//! build.

use sycl_compiler::ir::{BinaryOp, Comparison, Value};
use sycl_compiler::lower::Lowering;

use super::{Outcome, Place, Stage, State, Val, val};
use crate::primitive::Primitive;

impl State {
    fn binary(&mut self, op: BinaryOp, a: usize, b: usize) -> Outcome<usize> {
        let (a, b) = (self.scalar(a)?, self.scalar(b)?);
        let result = self.lower().binary(op, a, b);
        Ok(self.add(result))
    }
}

impl Stage {
    #[track_caller]
    fn unary(&self, a: usize, lower: fn(&mut Lowering<'_>, Value) -> Value) -> usize {
        self.step(|state| {
            let a = state.scalar(a)?;
            let result = lower(&mut state.lower(), a);
            Ok(state.add(result))
        })
    }

    #[track_caller]
    pub fn neg<A, R>(&self, a: Val<A>, _: impl FnOnce(A) -> R) -> Val<R> {
        val(self.unary(a.0, |lower, a| lower.neg(a)))
    }

    #[track_caller]
    pub fn not<A, R>(&self, a: Val<A>, _: impl FnOnce(A) -> R) -> Val<R> {
        val(self.unary(a.0, |lower, a| lower.not(a)))
    }

    #[track_caller]
    pub fn cast<A, R: Primitive>(&self, a: Val<A>, _: impl FnOnce(A) -> R) -> Val<R> {
        val(self.unary(a.0, |lower, a| lower.cast(a, R::SCALAR)))
    }

    #[track_caller]
    pub fn binary<A, B, R>(
        &self,
        op: BinaryOp,
        a: Val<A>,
        b: Val<B>,
        _: impl FnOnce(A, B) -> R,
    ) -> Val<R> {
        val(self.binary_any(op, a.0, b.0))
    }

    #[track_caller]
    fn binary_any(&self, op: BinaryOp, a: usize, b: usize) -> usize {
        self.step(|state| state.binary(op, a, b))
    }

    /// `a op= b`. The value comes first because Rust evaluates it first.
    #[track_caller]
    pub fn update<A, B>(
        &self,
        op: BinaryOp,
        b: Val<B>,
        a: Place<A>,
        _: impl FnOnce(A, B),
    ) -> Val<()> {
        val(self.update_any(op, a.0, b.0))
    }

    #[track_caller]
    fn update_any(&self, op: BinaryOp, place: usize, b: usize) -> usize {
        self.step(|state| {
            let a = state.read(place);
            let result = state.binary(op, a, b)?;
            state.write(place, result)
        })
    }

    #[track_caller]
    pub fn compare<A, B>(
        &self,
        comparison: Comparison,
        a: Val<A>,
        b: Val<B>,
        _: impl FnOnce(A, B) -> bool,
    ) -> Val<bool> {
        val(self.compare_any(comparison, a.0, b.0))
    }

    #[track_caller]
    fn compare_any(&self, comparison: Comparison, a: usize, b: usize) -> usize {
        self.step(|state| {
            let (a, b) = (state.scalar(a)?, state.scalar(b)?);
            let result = state.builder.compare(comparison, a, b);
            Ok(state.add(result))
        })
    }
}
