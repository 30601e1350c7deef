//! The range of a variable, which is that of all that is written to it.
//!
//! A counter's new value depends on its old one. While a variable's range is being found, a read of it may be
//! any number that its path allows. That gives the bound which the loop tests. The direction of the steps
//! gives the other.

use std::mem;

use super::program::Step;
use super::{Linear, Path, Range, Ranges, Slot};
use crate::analysis::read_before_written;
use crate::ir::{BinaryOp, Kernel, Op, Statement, Value, Variable};

/// The most writes, and choices within them, that are followed for one variable.
const MAX_WRITES: usize = 256;

pub(super) struct Variables {
    /// For each variable, the value of each write and the path to it.
    writes: Vec<Vec<(Value, Path)>>,
    may_be_unwritten: Vec<bool>,
    ranges: Vec<Option<Slot>>,
}

impl Variables {
    pub fn of(kernel: &Kernel) -> Self {
        let count = kernel.variables.len();
        Self {
            writes: vec![Vec::new(); count],
            may_be_unwritten: read_before_written(kernel),
            ranges: vec![None; count],
        }
    }

    pub fn note(&mut self, statement: &Statement, path: Path) {
        if let Statement::Write { variable, value, .. } = *statement {
            self.writes[variable.0].push((value, path));
        }
    }
}

impl Ranges<'_> {
    /// The range of every element of a variable of integers or `bool`s.
    pub fn variable(&mut self, variable: Variable) -> Slot {
        if let Some(slot) = self.variables.ranges[variable.0] {
            return slot;
        }
        let info = &self.kernel.variables[variable.0];
        let mut slot = self.any(info.scalar);
        if let Some(table) = &info.table {
            let elements =
                table.iter().map(|&bits| Range::only(info.scalar.integer_from_bits(bits)));
            slot = self.writer.constant(elements.fold(Range::EMPTY, Range::union));
        } else if info.len == 1 {
            self.variables.ranges[variable.0] = Some(slot);
            // What is found meanwhile knows too little of this variable, so it is not kept.
            let (found, depth) = (mem::take(&mut self.found), self.depth);
            slot = self.written(variable).unwrap_or(slot);
            (self.found, self.depth) = (found, depth);
        }
        self.variables.ranges[variable.0] = Some(slot);
        slot
    }

    /// The range of what is written to a variable of one element, unless the writes are too hard to follow.
    fn written(&mut self, variable: Variable) -> Option<Slot> {
        let scalar = self.kernel.variables[variable.0].scalar;
        let (mut first, mut before, mut steps, mut shrinks) =
            (Vec::new(), Vec::new(), Vec::new(), false);
        first.extend(self.variables.may_be_unwritten[variable.0].then(|| self.writer.number(0)));
        let mut due = self.variables.writes[variable.0].clone();
        for _ in 0..MAX_WRITES {
            let Some((value, path)) = due.pop() else { break };
            let is_read = |it| matches!(self.expressions.definition(it), Some(&Op::Read { variable: read, .. }) if read == variable);
            let linear = self.expressions.linear(value);
            let old = linear.terms.iter().find(|term| term.1 == 1 && is_read(term.0));
            match (old, self.expressions.definition(value)) {
                (Some(&(old, _)), _) => {
                    let terms =
                        Vec::from_iter(linear.terms.iter().copied().filter(|it| it.0 != old));
                    before.push(self.value(old, path));
                    steps.push(self.sum(&Linear { terms, ..*linear }, path));
                }
                (_, Some(&Op::Binary { op: BinaryOp::Div | BinaryOp::Shr, left, .. }))
                    if is_read(left) && !scalar.is_signed() =>
                {
                    shrinks = true
                }
                (_, Some(&Op::Select { condition, if_true, if_false })) => {
                    for (choice, truth) in [(if_true, true), (if_false, false)] {
                        due.push((choice, self.assuming(path, condition, truth)));
                    }
                }
                _ => first.push(self.value(value, path)),
            }
        }
        let mut range = self.union(first);
        if shrinks && !steps.is_empty() {
            return None;
        } else if shrinks {
            range = self.writer.add(Step::UpTo(range));
        } else if !steps.is_empty() {
            let [before, steps] = [before, steps].map(|slots| self.union(slots));
            range = self.writer.add(Step::Stepped { first: range, before, steps, scalar });
        }
        due.is_empty().then_some(range)
    }
}
