//! What the branches on the way to a statement say about integers.

use std::collections::HashMap;

use super::program::Step;
use super::{Linear, Ranges, Slot};
use crate::ir::{BinaryOp, Comparison, Op, Scalar, Statement, Value};

/// How many of a path's latest bounds are used, and how many one condition adds.
const MAX_BOUNDS: usize = 128;
const MAX_CONDITIONS: usize = 32;

/// The bounds that hold at some point, as the number of the latest one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Path(Option<usize>);

impl Path {
    /// No bounds, so what is found with it holds wherever a value is computed.
    pub const ANY: Self = Self(None);
}

/// A comparison of `subject` with `limit` that holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Bound {
    subject: Value,
    comparison: Comparison,
    limit: Value,
    earlier: Path,
}

#[derive(Default)]
pub(super) struct Paths {
    bounds: Vec<Bound>,
    numbers: HashMap<Bound, usize>,
}

impl Paths {
    fn with(&mut self, bound: Bound) -> Path {
        Path(Some(*self.numbers.entry(bound).or_insert_with(|| {
            self.bounds.push(bound);
            self.bounds.len() - 1
        })))
    }
}

impl<'a> Ranges<'a> {
    /// Notes the path to each statement of a list that is entered by `path`.
    pub(super) fn follow(&mut self, body: &'a [Statement], mut path: Path) {
        for statement in body {
            self.statements.push((statement, path));
            match statement {
                Statement::If { condition, then, otherwise } => {
                    // Only the path past a check is left without its bound.
                    let is_check = matches!(then.last(), Some(Statement::Abandon));
                    let [taken, skipped] = [true, false].map(|truth| match is_check {
                        true => path,
                        false => self.assuming(path, *condition, truth),
                    });
                    self.follow(then, taken);
                    self.follow(otherwise, skipped);
                    if then.last().is_some_and(Statement::is_terminator) {
                        path = skipped;
                    }
                }
                Statement::Items(items) => {
                    self.items = Some(items);
                    self.follow(&items.body, path);
                }
                _ => {
                    self.variables.note(statement, path);
                    self.follow(statement.nested()[0], path);
                }
            }
        }
    }

    /// The path that goes on from `path` if a `bool` has this `truth`.
    pub(super) fn assuming(&mut self, mut path: Path, condition: Value, truth: bool) -> Path {
        let mut due = vec![(condition, truth)];
        for _ in 0..MAX_CONDITIONS {
            let Some((condition, truth)) = due.pop() else { break };
            match self.expressions.definition(condition) {
                Some(&Op::Unary { operand, .. }) => due.push((operand, !truth)),
                Some(&Op::Binary { op, left, right })
                    if op == if truth { BinaryOp::And } else { BinaryOp::Or } =>
                {
                    due.extend([(right, truth), (left, truth)])
                }
                Some(&Op::Compare { comparison, left, right }) => {
                    let scalar = self.kernel.scalar_of(left);
                    let holds = if truth { comparison } else { comparison.opposite() };
                    for (subject, comparison, limit) in
                        [(left, holds, right), (right, holds.reversed(), left)]
                    {
                        if !scalar.is_float()
                            && scalar != Scalar::Bool
                            && self.kernel.known_bits(subject).is_none()
                        {
                            path = self.paths.with(Bound {
                                subject,
                                comparison,
                                limit,
                                earlier: path,
                            });
                        }
                    }
                }
                _ => {}
            }
        }
        path
    }

    /// Narrows `range`, which is that of the sum `linear`, by each bound whose subject is a part of that sum. So
    /// `x + 1 < width` limits `x`, and also `row * width + x + 1`.
    pub(super) fn within_bounds(
        &mut self,
        mut range: Slot,
        linear: &Linear,
        scalar: Scalar,
        path: Path,
    ) -> Slot {
        let (mut rest_of_path, mut used) = (path, Vec::new());
        for _ in 0..MAX_BOUNDS {
            let Some(number) = rest_of_path.0 else { break };
            let Bound { subject, comparison, limit, earlier } = self.paths.bounds[number];
            rest_of_path = earlier;
            let part = self.expressions.linear(subject);
            let Some(&(first, own_factor)) = part.terms.first() else { continue };
            let factor = linear.factor_of(first).wrapping_div(own_factor);
            let is_part = factor != 0
                && part
                    .terms
                    .iter()
                    .all(|term| linear.factor_of(term.0) == factor.wrapping_mul(term.1));
            // A bound on one term reaches a sum through that term's own range. A later bound on the same
            // subject has taken this one into account.
            let is_term = matches!(part.terms[..], [(_, 1 | -1)]);
            let is_own = matches!(linear.terms[..], [(_, 1)]) && linear.constant == 0;
            if !is_part || is_term && !is_own || used.contains(&subject) {
                continue;
            }
            used.push(subject);
            let bounded = Step::SuchThat(
                self.value(subject, earlier),
                comparison,
                self.value(limit, earlier),
            );
            let multiple = Step::Product(self.writer.add(bounded), self.writer.number(factor));
            let rest = linear.plus(factor.wrapping_neg(), &part, scalar);
            let sum = Step::Sum(self.writer.add(multiple), self.sum(&rest, path));
            let wrapped = Step::Wrapped(self.writer.add(sum), scalar);
            let narrower = Step::Intersection(range, self.writer.add(wrapped));
            range = self.writer.add(narrower);
        }
        range
    }
}
