//! Branches, loops and jumps.

use super::cell::CellId;
use super::copies::Site;
use super::value::{Place, Val};
use super::{Elaborator, Outcome, Stop, reached};
use crate::front::syntax::{Arm, Expr, LabelId, Pattern, standard};
use crate::ir::{BinaryOp, Comparison, Label, Value};

/// Each pass over a loop lets its variables hold one more kind of value.
const MAX_PASSES: usize = 16;

pub(super) const OUTLIVES_ITERATION: &str = "a variable outside this loop refers to something that \
    each iteration makes anew: keep a copy or an index in it, or declare it inside the loop";

/// A block, loop or call that a jump can leave.
#[derive(Clone, Copy)]
pub(super) struct Scope {
    end: Label,
    /// The end of one iteration. For a block, its end.
    next: Label,
    result: CellId,
}

pub(super) struct OpenLoop {
    pub began: usize,
    /// Whether its code so far relies on the shape that a cell no longer has.
    pub is_stale: bool,
}

impl Elaborator {
    /// Runs `body`, which may leave the scope early with a value.
    pub(super) fn labelled(&mut self, body: impl FnOnce(&mut Self, Scope) -> Outcome) -> Outcome {
        let (result, end) = (self.new_result(), self.builder.begin_block());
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

    /// Runs `body`, which may exit to the label, with no value.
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
        let result = self.new_cell(None);
        let result = self.whole(result);
        self.builder.begin_if(condition);
        reached(then(self).and_then(|value| self.write(&result, &value)))?;
        self.builder.begin_else();
        reached(otherwise(self).and_then(|value| self.write(&result, &value)))?;
        self.builder.end();
        self.if_reachable(())?;
        self.read(&result)
    }

    /// Makes the loop's code again for as long as it changes what its variables may hold.
    pub(super) fn repeat(
        &mut self,
        body: &mut dyn FnMut(&mut Self, Scope) -> Outcome<()>,
    ) -> Outcome {
        self.labelled(|this, scope| {
            for _ in 0..MAX_PASSES {
                this.clock += 1;
                this.loops.push(OpenLoop { began: this.clock, is_stale: false });
                this.builder.begin_loop();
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

    /// Exits to `fail` unless the condition holds. It may bind names.
    fn require(&mut self, condition: &'static Expr, fail: Label) -> Outcome<()> {
        match condition {
            Expr::At(line, condition) => self.at(*line, |this| this.require(condition, fail)),
            Expr::Chain(conditions) => conditions.iter().try_for_each(|it| self.require(it, fail)),
            Expr::Matches(pattern, scrutinee) => {
                let scrutinee = self.place(scrutinee, pattern.borrows_mutably())?;
                self.match_pattern(pattern, scrutinee, Some(fail))
            }
            _ => {
                let condition = self.eval(condition)?;
                let condition = self.scalar(&condition)?;
                self.exit_unless(condition, fail)
            }
        }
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
        let condition = self.eval(condition)?;
        let condition = self.scalar(&condition)?;
        self.branch(condition, |this| this.eval(then), |this| this.eval(otherwise))
    }

    pub(super) fn match_arms(&mut self, scrutinee: &'static Expr, arms: &'static [Arm]) -> Outcome {
        let mutable = arms.iter().flat_map(|arm| arm.patterns).any(Pattern::borrows_mutably);
        let scrutinee = self.place(scrutinee, mutable)?;
        let Some((last, others)) = arms.split_last() else {
            return self.fault("entered unreachable code");
        };
        self.labelled(|this, scope| {
            // Rustc has checked that the arms cover every value, so the last needs no test.
            let is_certain = last.guard.is_none();
            for arm in others.iter().chain((!is_certain).then_some(last)) {
                for pattern in arm.patterns {
                    let mut certain_value = None;
                    this.skippable(|this, fail| {
                        this.match_pattern(pattern, scrutinee.clone(), Some(fail))?;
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
                return this.fault("entered unreachable code");
            }
            this.match_pattern(&last.patterns[0], scrutinee, None)?;
            this.eval(&last.expr)
        })
    }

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
        let scrutinee = self.place(value, pattern.borrows_mutably())?;
        if let Place::Value(value) = &scrutinee {
            self.note_copy(Site::of(pattern), value);
        }
        let Some(otherwise) = otherwise else {
            return self.match_pattern(pattern, scrutinee, None);
        };
        self.bind_through_cells(pattern, |this, finish| {
            this.skippable(|this, fail| {
                this.match_pattern(pattern, scrutinee, Some(fail))?;
                finish(this)
            })?;
            this.eval(otherwise).map(drop)
        })
    }

    pub(super) fn endless_loop(&mut self, label: LabelId, body: &'static Expr) -> Outcome {
        self.repeat(&mut |this, scope| {
            this.frame().scopes.insert(label, scope);
            this.eval(body).map(drop)
        })
    }

    pub(super) fn for_loop(
        &mut self,
        label: LabelId,
        pattern: &'static Pattern,
        over: &'static Expr,
        body: &'static Expr,
    ) -> Outcome {
        let over = self.eval(over)?;
        let iteration = |this: &mut Self, scope, item: Val| {
            this.frame().scopes.insert(label, scope);
            this.match_pattern(pattern, item.into(), None)?;
            this.eval(body).map(drop)
        };
        // The commonest loop gets the form that people and compilers know best.
        if let (true, Val::Record(_, ends)) = (over.is(&standard::RANGE), &over) {
            let (start, end) = self.scalars(&ends[0], &ends[1])?;
            let counter = self.builder.variable_from(start, None);
            return self.repeat(&mut |this, scope| {
                let item = this.builder.get(counter);
                let is_done = this.builder.compare(Comparison::Ge, item, end);
                this.when(is_done, |this| this.leave(scope, &Val::UNIT))?;
                let next = this.builder.binary_with(BinaryOp::Add, item, 1);
                this.builder.set(counter, next);
                iteration(this, scope, item.into())
            });
        }
        let iterator = self.call_library("into_iter", vec![over])?;
        let iterator = Val::reference(self.variable(Some("iterator"), &iterator)?);
        self.repeat(&mut |this, scope| {
            let next = this.call_method("next", iterator.clone().into(), Vec::new())?;
            let item = this.unwrap_or(next, |this, _| this.leave(scope, &Val::UNIT))?;
            iteration(this, scope, item)
        })
    }

    /// What the `Some` holds. `otherwise` gets the `None`, and must jump away.
    fn unwrap_or(
        &mut self,
        option: Val,
        otherwise: impl FnOnce(&mut Self, Val) -> Outcome<()>,
    ) -> Outcome {
        let Val::Enum(nominal, tag, mut variants) = option else {
            return self.unsuited(&option, "unwrap");
        };
        let some = variants[1].take();
        let is_none = match (&variants[0], &some) {
            (Some(_), Some(_)) => self.builder.compare_to(Comparison::Eq, tag, 0),
            _ => self.builder.boolean(some.is_none()),
        };
        let none = self.made(nominal, 0, Vec::new());
        self.when(is_none, |this| otherwise(this, none))?;
        some.and_then(|mut fields| fields.pop()).ok_or(Stop::Diverged)
    }

    /// `?`, on an `Option`.
    pub(super) fn try_value(&mut self, value: Val) -> Outcome {
        let returns = self.frame().returns;
        self.unwrap_or(value, |this, none| this.leave(returns, &none))
    }

    pub(super) fn continue_in(&mut self, label: LabelId) -> Outcome {
        let next = self.frame().scopes[&label].next;
        self.builder.exit(next);
        Err(Stop::Diverged)
    }
}
