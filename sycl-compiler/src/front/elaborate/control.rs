//! Branches, loops and jumps.

use super::cell::{CellId, Storage};
use super::copies::Site;
use super::value::{Place, RecordKind, Val};
use super::{Elaborator, Outcome, Stop, reached};
use crate::front::syntax::{
    Arm, CallForm, Expr, FactId, LabelId, Pattern, Target, UnrollHint, standard,
};
use crate::ir::{BinaryOp, Comparison, Label, Source, Unroll, Value};

/// The most times that a loop's body is elaborated. Each repeat adds a variant or a pointee to some variable.
/// The repeats never end only if a variable refers to something that each iteration makes anew.
const MAX_PASSES: usize = 16;

/// The label of a frame's whole body, which is the scope that `return` and `?` leave.
pub(super) const BODY: LabelId = LabelId::MAX;

pub(super) const OUTLIVES_ITERATION: &str = "a variable outside this loop refers to something that \
    each iteration makes anew: keep a copy or an index in it, or declare it inside the loop";

/// A block, loop or call that a jump can leave.
#[derive(Clone, Copy)]
pub(super) struct Scope {
    end: Label,
    /// Where `continue` goes. For a block, this is its end.
    next: Label,
    /// Receives the value with which the scope is left.
    result: CellId,
}

/// A loop whose body is being elaborated.
pub(super) struct OpenLoop {
    /// The elaborator's `clock` when the body was begun.
    pub began: usize,
    /// Whether the body's code relies on a shape that some cell no longer has. If so, the body must be
    /// elaborated again.
    pub is_stale: bool,
}

impl Elaborator {
    /// Elaborates `body` in a new scope, which `body` may `leave` early with a value. The result is stored in
    /// a cell only if there is such an early exit.
    pub(super) fn labelled(&mut self, body: impl FnOnce(&mut Self, Scope) -> Outcome) -> Outcome {
        let (result, end) = (self.new_cell(None, Storage::Result), self.builder.begin_block());
        let value = reached(body(self, Scope { end, next: end, result }))?;
        if !self.builder.is_exited(end) {
            self.builder.end();
            return value.ok_or(Stop::Diverged);
        }
        let result = self.whole(result);
        value.map(|value| self.write(&result, &value)).transpose()?;
        self.builder.end();
        self.read(&result)
    }

    pub(super) fn leave<T>(&mut self, scope: Scope, value: &Val) -> Outcome<T> {
        let result = self.whole(scope.result);
        self.write(&result, value)?;
        self.builder.exit(scope.end);
        Err(Stop::Diverged)
    }

    /// Elaborates `body` in a block that has no value. `body` is given the label by which to exit the block.
    pub(super) fn skippable(
        &mut self,
        body: impl FnOnce(&mut Self, Label) -> Outcome<()>,
    ) -> Outcome<()> {
        let label = self.builder.begin_block();
        reached(body(self, label))?;
        self.builder.end();
        self.if_reachable(())
    }

    pub(super) fn exit_unless(&mut self, condition: Value, label: Label) -> Outcome<()> {
        let fails = self.builder.not(condition);
        self.builder.exit_if(fails, label);
        self.if_reachable(())
    }

    pub(super) fn when(
        &mut self,
        condition: Value,
        then: impl FnOnce(&mut Self) -> Outcome<()>,
    ) -> Outcome<()> {
        let then = |this: &mut Self| then(this).map(|()| Val::UNIT);
        self.branch(condition, then, |_| Ok(Val::UNIT)).map(drop)
    }

    pub(super) fn branch(
        &mut self,
        condition: Value,
        then: impl FnOnce(&mut Self) -> Outcome,
        otherwise: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome {
        match self.builder.known_bits(condition) {
            Some(0) => return otherwise(self),
            Some(_) => return then(self),
            None => {}
        }
        let result = self.new_variable(None);
        self.builder.begin_if(condition);
        reached(then(self).and_then(|value| self.write(&result, &value)))?;
        self.builder.begin_else();
        reached(otherwise(self).and_then(|value| self.write(&result, &value)))?;
        self.builder.end();
        self.if_reachable(())?;
        self.read(&result)
    }

    /// Emits an endless loop around `body`. If elaborating the body changes the shape of a cell that the body
    /// has already relied on, the body is elaborated again.
    fn repeat(
        &mut self,
        unroll: Unroll,
        body: &mut dyn FnMut(&mut Self, Scope) -> Outcome<()>,
    ) -> Outcome {
        self.labelled(|this, scope| {
            for _ in 0..MAX_PASSES {
                this.clock += 1;
                this.loops.push(OpenLoop { began: this.clock, is_stale: false });
                this.builder.begin_loop(unroll);
                reached(this.skippable(|this, next| body(this, Scope { next, ..scope })))?;
                if this.loops.pop().is_some_and(|open| !open.is_stale) {
                    this.builder.end();
                    return Err(Stop::Diverged);
                }
                this.builder.take();
            }
            this.refuse(OUTLIVES_ITERATION)
        })
    }

    fn eval_scalar(&mut self, expr: &'static Expr) -> Outcome<Value> {
        self.eval(expr).and_then(|value| self.scalar(&value))
    }

    /// Elaborates the condition of an `if` or a guard, which may bind names with `let`. Exits to `fail` unless
    /// it holds.
    fn require(&mut self, condition: &'static Expr, fail: Label) -> Outcome<()> {
        match condition {
            Expr::At(line, condition) => self.at(*line, |this| this.require(condition, fail)),
            Expr::Chain(conditions) => conditions.iter().try_for_each(|it| self.require(it, fail)),
            Expr::Matches(pattern, scrutinee) => {
                let place = self.place(scrutinee, pattern.borrows_mutably().into())?;
                self.match_scrutinee(pattern, (scrutinee, place), Some(fail))
            }
            _ => self.eval_scalar(condition).and_then(|holds| self.exit_unless(holds, fail)),
        }
    }

    /// Matches the `place` that `expr` names. Only the pattern reads it, so the loads are given the line of `expr`.
    fn match_scrutinee(
        &mut self,
        pattern: &'static Pattern,
        (expr, place): (&Expr, Place),
        fail: Option<Label>,
    ) -> Outcome<()> {
        if let Expr::At(line, _) | Expr::Captured { place: Expr::At(line, _), .. } = expr {
            self.builder.source = Some(Source { line: *line, ..self.source() });
        }
        let outcome = self.match_pattern(pattern, place, fail);
        self.note_source();
        outcome
    }

    pub(super) fn if_else(
        &mut self,
        condition: &'static Expr,
        then: &'static Expr,
        otherwise: &'static Expr,
    ) -> Outcome {
        if let Expr::Chain(_) = condition {
            return self.labelled(|this, scope| {
                this.skippable(|this, fail| {
                    this.require(condition, fail)?;
                    let value = this.eval(then)?;
                    this.leave(scope, &value)
                })?;
                this.eval(otherwise)
            });
        }
        let condition = self.eval_scalar(condition)?;
        self.branch(condition, |this| this.eval(then), |this| this.eval(otherwise))
    }

    pub(super) fn match_arms(&mut self, scrutinee: &'static Expr, arms: &'static [Arm]) -> Outcome {
        let mutable = arms.iter().flat_map(|arm| arm.patterns).any(Pattern::borrows_mutably);
        let scrutinee = (scrutinee, self.place(scrutinee, mutable.into())?);
        let Some((last, others)) = arms.split_last() else {
            return self.unreachable();
        };
        self.labelled(|this, scope| {
            // Rustc has checked that the arms cover every value, so the last needs no test.
            let is_certain = last.guard.is_none();
            for arm in others.iter().chain((!is_certain).then_some(last)) {
                for pattern in arm.patterns {
                    let mut certain_value = None;
                    this.skippable(|this, fail| {
                        this.match_scrutinee(pattern, scrutinee.clone(), Some(fail))?;
                        arm.guard.iter().try_for_each(|guard| this.require(guard, fail))?;
                        let value = this.eval(&arm.expr)?;
                        if this.builder.is_exited(fail) {
                            return this.leave(scope, &value);
                        }
                        certain_value = Some(value);
                        Ok(())
                    })?;
                    if let Some(value) = certain_value {
                        return Ok(value);
                    }
                }
            }
            if !is_certain {
                return this.unreachable();
            }
            this.match_scrutinee(&last.patterns[0], scrutinee, None)?;
            this.eval(&last.expr)
        })
    }

    /// A `let` statement, with any initial `value` and any `else` block.
    pub(super) fn declare(
        &mut self,
        pattern: &'static Pattern,
        value: Option<&'static Expr>,
        otherwise: Option<&'static Expr>,
    ) -> Outcome<()> {
        let Some(value) = value else {
            self.declare_unassigned(pattern);
            return Ok(());
        };
        let scrutinee = (value, self.place(value, pattern.borrows_mutably().into())?);
        if let Place::Value(value) = &scrutinee.1 {
            self.note_copy(Site::of(pattern), value);
        }
        let Some(otherwise) = otherwise else {
            return self.match_scrutinee(pattern, scrutinee, None);
        };
        self.bind_through_cells(pattern, |this, finish| {
            this.skippable(|this, fail| {
                this.match_scrutinee(pattern, scrutinee, Some(fail))?;
                finish(this)
            })?;
            this.eval(otherwise).map(drop)
        })
    }

    pub(super) fn endless_loop(
        &mut self,
        label: LabelId,
        hint: UnrollHint,
        body: &'static Expr,
    ) -> Outcome {
        let unroll = self.frame().function.unroll(hint);
        self.repeat(unroll, &mut |this, scope| {
            this.frame().scopes.insert(label, scope);
            this.eval(body).map(drop)
        })
    }

    /// A loop that runs `body` for each integer from `start` up to `end`.
    pub(super) fn counted_loop(
        &mut self,
        unroll: Unroll,
        start: Value,
        end: Value,
        body: &mut dyn FnMut(&mut Self, Scope, Value) -> Outcome<()>,
    ) -> Outcome {
        let counter = self.builder.variable_from(start, None);
        self.repeat(unroll, &mut |this, scope| {
            let index = this.builder.get(counter);
            let is_done = this.builder.compare(Comparison::Ge, index, end);
            this.when(is_done, |this| this.leave(scope, &Val::UNIT))?;
            let next = this.builder.binary_with(BinaryOp::Add, index, 1);
            this.builder.set(counter, next);
            body(this, scope, index)
        })
    }

    pub(super) fn for_loop(
        &mut self,
        label: LabelId,
        hint: UnrollHint,
        pattern: &'static Pattern,
        over: &'static Expr,
        body: &'static Expr,
    ) -> Outcome {
        let (over, unroll) = (self.eval(over)?, self.frame().function.unroll(hint));
        let iteration = |this: &mut Self, scope, item: Val| {
            this.frame().scopes.insert(label, scope);
            this.match_pattern(pattern, item.into(), None)?;
            this.eval(body).map(drop)
        };
        // A loop over a `Range` becomes a counted loop, which the passes and the drivers' optimisers recognise.
        if let Val::Record(RecordKind::Struct(nominal), ends) = &over
            && nominal.is(&standard::RANGE)
            && !ends[0].is_wide()
        {
            let (start, end) = self.scalars(&ends[0], &ends[1])?;
            return self.counted_loop(unroll, start, end, &mut |this, scope, item| {
                iteration(this, scope, item.into())
            });
        }
        let iterator = self.call_library("into_iter", vec![over])?;
        let iterator = Val::reference(self.variable(Some("iterator"), &iterator)?);
        self.repeat(unroll, &mut |this, scope| {
            let next = this.call_method("next", iterator.clone().into(), Vec::new())?;
            let item = this.unwrap_or(next, |this, _, _| this.leave(scope, &Val::UNIT))?;
            iteration(this, scope, item)
        })
    }

    /// The value inside a `Some`, an `Ok` or a `Continue`. For the enum's other variant, `otherwise` is
    /// elaborated with that variant's index and fields, and must jump away.
    fn unwrap_or(
        &mut self,
        value: Val,
        otherwise: impl FnOnce(&mut Self, usize, Vec<Val>) -> Outcome<()>,
    ) -> Outcome {
        let Val::Enum(nominal, tag, mut variants) = value else {
            return self.unsupported(&value, "unwrap");
        };
        let other = usize::from(!nominal.is(&standard::OPTION));
        let output = variants[1 - other].take();
        if let Some(fields) = variants[other].take() {
            let is_other = match output {
                Some(_) => self.is_variant(tag, other),
                None => self.builder.boolean(true),
            };
            self.when(is_other, |this| otherwise(this, other, fields))?;
        }
        output.and_then(|mut fields| fields.pop()).ok_or(Stop::Diverged)
    }

    /// The `?` operator. The fact `from` is the function that converts an error, and the library has none.
    pub(super) fn try_value(&mut self, value: Val, from: FactId) -> Outcome {
        let (returns, caller) = (self.frame().scopes[&BODY], self.frame().function.clone());
        let nominal = value.nominal();
        self.unwrap_or(value, |this, variant, mut fields| {
            if from.is_some() && !fields.is_empty() {
                let target = Target { form: CallForm::Associated, name: "from", callee: from };
                fields = vec![this.invoke(target, &caller, fields)?];
            }
            let residual = this.construct(nominal.expect("it is an enum"), variant, fields);
            this.leave(returns, &residual)
        })
    }

    pub(super) fn continue_in(&mut self, label: LabelId) -> Outcome {
        let next = self.frame().scopes[&label].next;
        self.builder.exit(next);
        Err(Stop::Diverged)
    }
}
