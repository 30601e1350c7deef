//! Branches, loops and jumps.

use sycl_compiler::ir::{BinaryOp, Builder, Comparison, Label, Scalar};

use super::{NOTHING, Place, Shape, Stage, Val, val};

/// Only its type is used: see [`Stage::nothing`].
pub fn never() -> ! {
    unreachable!("a twin never calls this")
}

/// A loop or labelled block that is being staged, and whose value is a `T`.
pub struct Scope<T> {
    end: Label,
    /// The end of one iteration. A plain block has none.
    next: Option<Label>,
    result: Place<T>,
}

impl<T> Clone for Scope<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Scope<T> {}

impl Stage {
    /// Returns the place where both branches leave their value.
    pub fn begin_if<T>(&self, condition: Val<bool>) -> Place<T> {
        let result = self.variable(None);
        let state = &mut *self.0.borrow_mut();
        let condition = match &state.values[condition.0] {
            staged if staged.shape == Shape::Scalar => staged.leaves[0],
            _ => state.builder.constant(Scalar::Bool, 0),
        };
        state.builder.begin_if(condition);
        result
    }

    pub fn begin_else<T>(&self, result: Place<T>, then: Val<T>) {
        self.assign(then, result);
        self.structure(Builder::begin_else);
    }

    pub fn end_if<T>(&self, result: Place<T>, otherwise: Val<T>) -> Val<T> {
        self.assign(otherwise, result);
        self.structure(Builder::end);
        self.read(result)
    }

    pub fn begin_block<T>(&self) -> Scope<T> {
        let result = self.variable(None);
        Scope { end: self.structure(Builder::begin_block), next: None, result }
    }

    pub fn end_block<T>(&self, scope: Scope<T>, value: Val<T>) -> Val<T> {
        self.assign(value, scope.result);
        self.structure(Builder::end);
        self.read(scope.result)
    }

    /// The first argument is as for [`Stage::nothing`]: a loop without `break` diverges.
    pub fn begin_loop<T>(&self, _: Option<T>) -> Scope<T> {
        let block = self.begin_block();
        self.structure(Builder::begin_loop);
        Scope { next: Some(self.structure(Builder::begin_block)), ..block }
    }

    pub fn end_loop<T>(&self, scope: Scope<T>) -> Val<T> {
        self.structure(Builder::end);
        self.structure(Builder::end);
        self.end_block(scope, val(NOTHING))
    }

    /// The test at the top of a `while` loop.
    pub fn break_unless(&self, scope: Scope<()>, condition: Val<bool>) {
        self.step(|state| {
            let condition = state.scalar(condition.0)?;
            let done = state.lower().not(condition);
            state.builder.exit_if(done, scope.end);
            Ok(NOTHING)
        });
    }

    /// Begins `for _ in start..end` or `start..=end`, and returns the loop and its counter.
    pub fn begin_for<T>(&self, start: Val<T>, end: Val<T>, inclusive: bool) -> (Scope<()>, Val<T>) {
        let (scope, counter) = self.begin_for_any(start.0, end.0, inclusive);
        (scope, val(counter))
    }

    fn begin_for_any(&self, start: usize, end: usize, inclusive: bool) -> (Scope<()>, usize) {
        let mut setup = None;
        self.step(|state| {
            let (start, end) = (state.scalar(start)?, state.scalar(end)?);
            let builder = &mut state.builder;
            // Counting past an inclusive end could wrap, so a flag says when the range is spent.
            let empty = builder.compare(Comparison::Gt, start, end);
            setup = Some((builder.variable_from(start), builder.variable_from(empty), end));
            Ok(NOTHING)
        });
        let scope = self.begin_loop(None);
        let counter = self.step(|state| {
            let Some((upcoming, spent, end)) = setup else { return Ok(NOTHING) };
            let builder = &mut state.builder;
            let counter = builder.read(upcoming);
            let at_end = builder.compare(Comparison::Ge, counter, end);
            let done = if inclusive { builder.read(spent) } else { at_end };
            builder.exit_if(done, scope.end);
            builder.write(spent, at_end);
            let one = builder.integer(builder.scalar_of(counter), 1);
            let next = builder.binary(BinaryOp::Add, counter, one);
            builder.write(upcoming, next);
            Ok(state.add(counter))
        });
        (scope, counter)
    }

    pub fn break_from<T>(&self, scope: Scope<T>, value: Val<T>) {
        self.assign(value, scope.result);
        self.structure(|builder| builder.exit(scope.end));
    }

    pub fn continue_in<T>(&self, scope: Scope<T>) {
        let next = scope.next.expect("rustc refuses `continue` on a block");
        self.structure(|builder| builder.exit(next));
    }

    pub fn return_from_kernel(&self) {
        self.structure(Builder::return_from_kernel);
    }
}
