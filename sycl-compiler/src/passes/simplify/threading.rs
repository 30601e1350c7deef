//! Jump threading: a path whose next tests are already decided goes straight to where they lead.
//!
//! An iterator's inlined `next` writes `None` and leaves its own block, and the caller then tests for `None`
//! only to leave the loop. Once the first jump leaves the loop itself, only the `Some` path reaches the
//! loop's body, which then knows its item. The same turns an inlined `get(..).unwrap()` into a plain check.

use super::Simplifier;
use crate::ir::{Label, Op, Statement, Value, Variable};

/// The most statements that are looked at, and so the most that are copied, for one jump.
const MAX_STEPS: usize = 48;

/// What follows the end of a nested list.
#[derive(Clone, Copy)]
pub(super) enum Continuation<'a> {
    /// The `rest` of the list around it. A block's `label` leads there too.
    After { label: Option<Label>, rest: &'a [Statement] },
    /// The list itself, again.
    Repeat,
}

/// A trial run of the statements that follow a point, which knows only constants.
struct Trial<'a> {
    /// The continuations of the constructs that the run has entered, and how many it has not left of those that
    /// were around its start.
    entered: Vec<Continuation<'a>>,
    outer: usize,
    /// The operations and writes that it has run, in order.
    path: Vec<&'a Statement>,
    /// The constant that each original value and each variable got on the path, if it got one.
    values: Vec<(Value, Option<Value>)>,
    variables: Vec<(Variable, Option<Value>)>,
}

fn latest<K: PartialEq>(entries: &[(K, Option<Value>)], key: K) -> Option<Option<Value>> {
    entries.iter().rfind(|entry| entry.0 == key).map(|entry| entry.1)
}

impl<'a> Simplifier<'a> {
    /// Replaces a jump to `label`, or with `None` the end of the current list, by the path that must follow it.
    /// It does so only if that path soon ends in a jump of its own, and returns whether it did.
    pub(super) fn thread(&mut self, label: Option<Label>, into: &mut Vec<Statement>) -> bool {
        let Some(path) = self.path_from(label) else { return false };
        self.renaming(|this| path.into_iter().for_each(|it| _ = this.plain(it, into)));
        true
    }

    fn path_from(&mut self, mut jump: Option<Label>) -> Option<Vec<&'a Statement>> {
        let (entered, path, values, variables) = Default::default();
        let mut trial = Trial { entered, outer: self.continuations.len(), path, values, variables };
        let (mut rest, mut best): (&'a [Statement], _) = (&[], None);
        // A path that merely reaches a jump gains nothing. One from a jump to a fault does: it becomes a check.
        let (mut has_decided, starts_with_a_jump) = (false, jump.is_some());
        for _ in 0..MAX_STEPS {
            let Some((statement, later)) = rest.split_first() else {
                match trial.leave(jump.take(), &self.continuations) {
                    Some(next) => rest = next,
                    None => break,
                }
                continue;
            };
            rest = later;
            match *statement {
                Statement::If { condition, ref then, ref otherwise } => {
                    let Some(known) = self.constant_in(&trial, condition) else { break };
                    trial.entered.push(Continuation::After { label: None, rest });
                    rest = if self.truth_of(known) == Some(true) { then } else { otherwise };
                    has_decided = true;
                }
                Statement::Block { label, ref body } => {
                    trial.entered.push(Continuation::After { label: Some(label), rest });
                    rest = body;
                }
                Statement::Exit { label } => {
                    let is_entered = trial.entered.iter().any(|it| it.ends_at(label));
                    if has_decided && !is_entered {
                        best = Some([&trial.path[..], &[statement]].concat());
                    }
                    (jump, rest) = (Some(label), &[]);
                }
                Statement::Report { .. } if let [abandon @ Statement::Abandon, ..] = rest => {
                    let is_a_gain = has_decided || starts_with_a_jump;
                    return is_a_gain.then(|| [&trial.path[..], &[statement, abandon]].concat());
                }
                _ if self.try_out(statement, &mut trial) => trial.path.push(statement),
                _ => break,
            }
        }
        best
    }

    /// The constant that an original value has in the trial.
    fn constant_in(&mut self, trial: &Trial<'_>, value: Value) -> Option<Value> {
        latest(&trial.values, value).unwrap_or_else(|| {
            Some(self.copy_of(value)).filter(|&it| self.kernel.known_bits(it).is_some())
        })
    }

    /// Runs the statement in the trial, if it is cheap enough to copy.
    fn try_out(&mut self, statement: &Statement, trial: &mut Trial<'_>) -> bool {
        let variable = statement.variable();
        if variable.is_some_and(|it| self.kernel.variables[it.0].len > 1 || self.is_opaque[it.0]) {
            return false;
        }
        match *statement {
            Statement::Write { variable, value, .. } => {
                let constant = self.constant_in(trial, value);
                trial.variables.push((variable, constant));
            }
            Statement::Define { value, op: Op::Read { variable, .. } } => {
                let held = latest(&trial.variables, variable).unwrap_or_else(|| {
                    let held = self.known.get(self.known.element(variable, 0))?;
                    Some(self.refined(held)).filter(|&it| self.kernel.known_bits(it).is_some())
                });
                trial.values.push((value, held));
            }
            Statement::Define { value, ref op } if self.kernel.is_always_defined(op) => {
                let op = op.with_operands(|operand| self.constant_in(trial, operand));
                let result = op.and_then(|op| self.kernel.fold(self.kernel.scalar_of(value), &op));
                trial.values.push((value, result));
            }
            _ => return false,
        }
        true
    }
}

impl Continuation<'_> {
    fn ends_at(&self, label: Label) -> bool {
        matches!(*self, Self::After { label: Some(own), .. } if own == label)
    }
}

impl<'a> Trial<'a> {
    /// What follows the block with this `label`, or with `None` the current list. A trial ends where it would
    /// leave or repeat a loop, so that a loop keeps one place where its exits meet.
    fn leave(
        &mut self,
        label: Option<Label>,
        outer: &[Continuation<'a>],
    ) -> Option<&'a [Statement]> {
        loop {
            let innermost = match self.entered.pop() {
                Some(entered) => entered,
                None => {
                    self.outer = self.outer.checked_sub(1)?;
                    outer[self.outer]
                }
            };
            let Continuation::After { rest, .. } = innermost else { return None };
            if label.is_none_or(|label| innermost.ends_at(label)) {
                return Some(rest);
            }
        }
    }
}
