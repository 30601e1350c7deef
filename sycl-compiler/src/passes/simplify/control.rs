//! Simplifies branches, blocks and loops.
//!
//! A value is visible only in its own list. So wherever a single path leads past a construct, that path's
//! statements join the list around it, and what they defined stays known.

use std::collections::BTreeMap;
use std::mem;

use super::Simplifier;
use super::knowledge::Key;
use super::threading::Continuation;
use crate::ir::{Items, Label, Op, Statement, Unroll, Value, walk};

/// The most operations in the two arms of a branch that is replaced by selects.
const MAX_SPECULATED: usize = 8;

impl<'a> Simplifier<'a> {
    /// Copies a nested list. `continuation` says what follows its end.
    fn nested(
        &mut self,
        body: &'a [Statement],
        continuation: Continuation<'a>,
        into: &mut Vec<Statement>,
    ) -> bool {
        self.continuations.push(continuation);
        let goes_on = self.list(body, into);
        self.continuations.pop();
        goes_on
    }

    /// Copies an arm of a branch whose other arm may lead to the `rest` too.
    fn arm(&mut self, body: &'a [Statement], rest: &'a [Statement]) -> (Vec<Statement>, bool) {
        let mut copy = Vec::new();
        self.continuations.push(Continuation::After { label: None, rest });
        let goes_on = self.list(body, &mut copy) && !self.thread(None, &mut copy);
        self.continuations.pop();
        (copy, goes_on)
    }

    pub(super) fn branch(
        &mut self,
        condition: Value,
        [then, otherwise]: [&'a [Statement]; 2],
        rest: &'a [Statement],
        into: &mut Vec<Statement>,
    ) -> bool {
        let (condition, after) =
            (self.copy_of(condition), Continuation::After { label: None, rest });
        let faults = |arm: &[Statement]| matches!(arm.last(), Some(Statement::Abandon));
        let (mark, was_a_check) = (self.known.mark(), faults(then));
        let has_passed = was_a_check && self.known.get(Key::Passed(condition)).is_some();
        if let Some(truth) = self.truth_of(condition).or(has_passed.then_some(false)) {
            return self.nested(if truth { then } else { otherwise }, after, into);
        }
        self.assume(condition, true);
        let (mut then, then_goes_on) = self.arm(then, rest);
        let known_after_then = self.known.undo(mark);
        // Later passes move code ahead of checks, so a check must not replace a branch or a choice that facts rely on.
        match was_a_check && self.kernel.has_facts {
            true => self.known.set(Key::Passed(condition), condition),
            false => self.assume(condition, false),
        }
        if !then_goes_on {
            self.has_made_a_check |= faults(&then) && !was_a_check;
            into.push(Statement::when(condition, then));
            return self.nested(otherwise, after, into);
        }
        let (otherwise, otherwise_goes_on) = self.arm(otherwise, rest);
        self.known.undo(mark);
        if !otherwise_goes_on {
            let fails = self.not(condition, into);
            if faults(&otherwise) {
                self.has_made_a_check = true;
                then.iter().filter_map(Statement::result).for_each(|it| self.widen(it));
            }
            into.push(Statement::when(fails, otherwise));
            into.append(&mut then);
            self.known.redo(known_after_then);
        } else if self.can_speculate([&then, &otherwise]) {
            self.select_between(condition, [then, otherwise], into);
        } else {
            self.known.join(mark);
            into.push(Statement::If { condition, then, otherwise });
        }
        true
    }

    /// Forgets that a value is narrow. See [`Simplifier::has_made_a_check`].
    pub(super) fn widen(&mut self, value: Value) {
        self.kernel.values[value.0].is_narrow = false;
    }

    /// Whether two arms of the copy only compute a little and set variables, so that both may always run.
    fn can_speculate(&self, arms: [&[Statement]; 2]) -> bool {
        let mut operations = 0;
        arms.into_iter().flatten().all(|statement| match *statement {
            Statement::Define { value, ref op } => {
                operations += 1;
                let is_opaque = statement.variable().is_some_and(|it| self.is_opaque[it.0]);
                // That an operation never overflows is proved only for the path that it is on.
                let is_proved = self.kernel.values[value.0].never_overflows;
                operations <= MAX_SPECULATED
                    && self.kernel.is_always_defined(op)
                    && !is_opaque
                    && !is_proved
            }
            Statement::Write { variable, index, .. } => {
                self.kernel.variables[variable.0].len == 1
                    && self.element(variable, index).is_some()
            }
            _ => false,
        })
    }

    /// Adds the operations of both arms, and then sets each variable to what the right arm would have.
    fn select_between(
        &mut self,
        condition: Value,
        arms: [Vec<Statement>; 2],
        into: &mut Vec<Statement>,
    ) {
        let mut written = BTreeMap::<_, (_, [_; 2])>::new();
        for (side, arm) in arms.into_iter().enumerate() {
            for statement in arm {
                if let Statement::Write { variable, index, value } = statement {
                    written.entry(variable).or_insert((index, [None; 2])).1[side] = Some(value);
                } else {
                    // What was proved of the value may hold only in its arm.
                    if let Some(value) = statement.result() {
                        let info = &mut self.kernel.values[value.0];
                        (info.is_narrow, info.trailing_zeros) = (false, 0);
                    }
                    into.push(statement);
                }
            }
        }
        for (variable, (index, sides)) in written {
            let scalar = self.kernel.variables[variable.0].scalar;
            let [if_true, if_false] = sides.map(|side| {
                side.unwrap_or_else(|| {
                    self.define(None, scalar, Op::Read { variable, index }, into)
                })
            });
            let value =
                self.define(None, scalar, Op::Select { condition, if_true, if_false }, into);
            self.write(variable, index, value, into);
        }
    }

    pub(super) fn block(
        &mut self,
        original: Label,
        body: &'a [Statement],
        rest: &'a [Statement],
        into: &mut Vec<Statement>,
    ) -> bool {
        let label = if self.renames { self.kernel.new_label() } else { original };
        self.labels.insert(original, label);
        let (mark, mut copy) = (self.known.mark(), Vec::new());
        let ends =
            self.nested(body, Continuation::After { label: Some(original), rest }, &mut copy);
        let is_own_exit =
            |it: &Statement| matches!(*it, Statement::Exit { label: to } if to == label);
        let ends_in_exit = copy.pop_if(|last| is_own_exit(last)).is_some();
        let exits = self.exits.remove(&label).unwrap_or(0) - usize::from(ends_in_exit);
        if exits == 0 {
            into.append(&mut copy);
            return ends || ends_in_exit;
        }
        self.known.join(mark);
        // A block that only skips its last part is a branch, which the next round may simplify further.
        let skips = |it: &Statement| matches!(it.nested(), [[.., last], []] if is_own_exit(last));
        let is_branch = |it: &Statement| matches!(it, Statement::If { .. }) && skips(it);
        match copy.iter().position(is_branch).filter(|_| exits == 1) {
            Some(at) => {
                let skipped = copy.split_off(at + 1);
                if let Some(Statement::If { then, otherwise, .. }) = copy.last_mut() {
                    then.pop();
                    *otherwise = skipped;
                }
                into.append(&mut copy);
            }
            None => into.push(Statement::Block { label, body: copy }),
        }
        true
    }

    pub(super) fn repeat(
        &mut self,
        body: &'a [Statement],
        unroll: Unroll,
        into: &mut Vec<Statement>,
    ) -> bool {
        let (copies, unroll) = self.plan_unrolling(body, unroll);
        let renamed = self.renames;
        self.renames |= copies > 0;
        // The last copy leaves the loop, so no loop remains. Were it otherwise, the code would still be right.
        if (0..copies).all(|_| self.nested(body, Continuation::Repeat, into)) {
            into.push(Statement::Loop { body: self.repeated(body), unroll });
        }
        self.renames = renamed;
        false
    }

    pub(super) fn items(&mut self, items: &'a Items, into: &mut Vec<Statement>) -> bool {
        let [count, columns] = [items.count, items.columns].map(|it| self.copy_of(it));
        let groups = items.groups.map(|it| self.copy_of(it));
        let body = self.repeated(&items.body);
        into.push(Statement::Items(Items { id: items.id, count, columns, groups, body }));
        true
    }

    /// The copy of a body that may run any number of times. Nothing stays known of a variable that it writes.
    fn repeated(&mut self, body: &'a [Statement]) -> Vec<Statement> {
        let mut written = Vec::new();
        walk(body, &mut |statement| written.extend(statement.written_variable()));
        written.sort();
        written.dedup();
        written.into_iter().for_each(|variable| self.known.forget(variable));
        let (mark, mut copy) = (self.known.mark(), Vec::new());
        self.nested(body, Continuation::Repeat, &mut copy);
        self.known.undo(mark);
        copy
    }

    /// Calls `copy`, whose statements are copied elsewhere too.
    pub(super) fn renaming(&mut self, copy: impl FnOnce(&mut Self)) {
        let renamed = mem::replace(&mut self.renames, true);
        copy(self);
        self.renames = renamed;
    }
}
