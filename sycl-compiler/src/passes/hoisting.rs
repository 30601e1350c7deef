//! Hoists checks out of loops. A loop whose index is below `end` needs no check of `c * index + b` if that passes for
//! the last index. So the loop gets a copy without such checks, which runs if one test before it says that all would
//! pass. Otherwise the loop runs as it was, and faults where it would have.

use std::collections::{HashMap, HashSet};

use super::checks::Check;
use super::duplicate::duplicate;
use crate::analysis::{Expressions, Linear};
use crate::ir::{BinaryOp, Builder, Comparison, Intrinsic, Kernel, Op, Scalar, Statement, Unroll};
use crate::ir::{Value, Variable, contains, has_loop, length, rewrite, walk};

/// The most statements that are copied in one kernel, and the most checks that one test stands for.
const MAX_COPIED: usize = 1024;
const MAX_CHECKS: usize = 32;

/// On a GPU the copy runs only up to this end, so that its indices are proved to fit 32 bits.
const MAX_NARROW_END: i128 = 1 << 30;

pub fn hoist_checks(kernel: &mut Kernel, is_for_a_gpu: bool) {
    if !contains(
        &kernel.body,
        |it| matches!(it, Statement::Loop { body, .. } if is_candidate(body)),
    ) {
        return;
    }
    let original = kernel.clone();
    let (expressions, mut room) = (Expressions::of(&original), MAX_COPIED);
    kernel.rebuild(|builder, body| {
        rewrite(body, &mut |statement| match statement {
            Statement::Loop { body, unroll }
                if is_candidate(&body)
                    && length(&body) <= room
                    && let Some(found) = Hoistable::of(&expressions, &original, &body) =>
            {
                room -= length(&body);
                builder.built(|builder| {
                    let all_pass = found.test(builder, is_for_a_gpu);
                    let is_hoisted = |it: &Statement| {
                        Check::of(it).is_some_and(|check| {
                            found.checks.iter().any(|it| it.fails == check.fails)
                        })
                    };
                    let (head, tail) = body.split_at(found.bounded_from);
                    let mut unchecked = head.to_vec();
                    unchecked.extend(rewrite(tail.to_vec(), &mut |it| {
                        if is_hoisted(&it) { Vec::new() } else { vec![it] }
                    }));
                    let copy = Statement::Loop {
                        body: duplicate(&mut builder.kernel, &unchecked, &[]),
                        unroll,
                    };
                    builder.push(Statement::when(all_pass, vec![copy]));
                    builder.push(Statement::Loop { body, unroll: Unroll::By(1) });
                })
            }
            other => vec![other],
        })
    });
}

/// The work-items may take different copies, so a loop must have no collective.
fn is_candidate(body: &[Statement]) -> bool {
    contains(body, |it| Check::of(it).is_some())
        && !has_loop(body)
        && !contains(body, Statement::is_collective)
}

/// A check that `factor * index + rest` is below `len`, where only the index changes in the loop.
struct Affine {
    fails: Value,
    /// A constant, which is multiplied by a value if there is one.
    factor: (i64, Option<Value>),
    rest: Linear,
    len: Value,
}

struct Hoistable<'a> {
    expressions: &'a Expressions<'a>,
    /// The values that the loop defines.
    inside: HashSet<Value>,
    end: Value,
    /// The position after the loop's test. Before it the index may be anything, so a check there stays, even if it
    /// shares its condition with a later one.
    bounded_from: usize,
    checks: Vec<Affine>,
}

impl<'a> Hoistable<'a> {
    fn of(expressions: &'a Expressions<'a>, kernel: &Kernel, body: &[Statement]) -> Option<Self> {
        let (mut inside, mut invariant, mut written) =
            (HashSet::new(), HashSet::new(), HashSet::<Variable>::new());
        walk(body, &mut |it| written.extend(it.written_variable()));
        walk(body, &mut |statement| {
            let Statement::Define { value, ref op } = *statement else { return };
            let is_same = |it: &Value| !inside.contains(it) || invariant.contains(it);
            let reads_a_change = statement.variable().is_some_and(|it| written.contains(&it));
            if kernel.is_always_defined(op) && !reads_a_change && op.operands().iter().all(is_same)
            {
                invariant.insert(value);
            }
            inside.insert(value);
        });
        let is_same = |it: Value| !inside.contains(&it) || invariant.contains(&it);
        let at_least = |condition| match *expressions.definition(condition)? {
            Op::Compare { comparison: Comparison::Ge, left, right } if is_same(right) => {
                matches!(kernel.scalar_of(left), Scalar::U32 | Scalar::U64).then_some((left, right))
            }
            _ => None,
        };
        let (bounded_from, (index, end)) =
            body.iter().enumerate().find_map(|(at, statement)| match statement {
                Statement::If { condition, then, .. }
                    if matches!(then.last(), Some(Statement::Exit { .. })) =>
                {
                    Some((at + 1, at_least(*condition)?))
                }
                _ => None,
            })?;
        let is_index = |it: Value| {
            it == index
                || matches!(expressions.definition(it), Some(&Op::Convert(from)) if from == index)
        };
        let affine = |check: Check| {
            let (element, len) =
                at_least(check.fails).filter(|it| kernel.scalar_of(it.0) == Scalar::U64)?;
            let linear = expressions.linear(element);
            let (terms, changing): (Vec<_>, Vec<_>) =
                linear.terms.iter().partition(|it| is_same(it.0));
            let factor = match changing[..] {
                [] => (0, None),
                [(term, times @ 1..)] if is_index(term) => (times, None),
                [(term, times @ 1..)] => match *expressions.definition(term)? {
                    Op::Binary { op: BinaryOp::Mul, left, right }
                        if is_index(left) && is_same(right) =>
                    {
                        (times, Some(right))
                    }
                    Op::Binary { op: BinaryOp::Mul, left, right }
                        if is_index(right) && is_same(left) =>
                    {
                        (times, Some(left))
                    }
                    _ => return None,
                },
                _ => return None,
            };
            // An index such as `i - 1` wraps for the index zero, so the test would never pass.
            (linear.constant >= 0).then_some(Affine {
                fails: check.fails,
                factor,
                rest: Linear { terms, ..*linear },
                len,
            })
        };
        let mut checks = Vec::new();
        walk(&body[bounded_from..], &mut |it| checks.extend(Check::of(it).and_then(affine)));
        checks.truncate(MAX_CHECKS);
        (!checks.is_empty()).then_some(Self { expressions, inside, end, bounded_from, checks })
    }

    /// Adds code that tests whether all the checks pass for every index below the end.
    fn test(&self, builder: &mut Builder, is_for_a_gpu: bool) -> Value {
        let mut copies = HashMap::new();
        let mut before =
            |builder: &mut Builder, value| self.before_the_loop(builder, value, &mut copies);
        let end = before(builder, self.end);
        let end = builder.convert(end, Scalar::U64);
        let last = builder.binary_with(BinaryOp::Sub, end, 1);
        let mut conditions = Vec::from_iter(
            is_for_a_gpu.then(|| builder.compare_to(Comparison::Le, end, MAX_NARROW_END)),
        );
        for Affine { factor: (times, step), rest, len, .. } in &self.checks {
            let (len, mut first) = (before(builder, *len), builder.index(rest.constant as usize));
            for &(value, times) in &rest.terms {
                let (value, times) = (before(builder, value), builder.index(times as usize));
                first = builder.multiply_add(value, times, first);
            }
            let mut factor = builder.index(*times as usize);
            if let Some(step) = *step {
                let step = before(builder, step);
                factor = builder.binary(BinaryOp::Mul, factor, step);
            }
            if builder.known_bits(factor).is_none_or(|it| it > 1) {
                let excess = builder.call(Intrinsic::MulHighU64, &[last, factor]);
                conditions.push(builder.compare_to(Comparison::Eq, excess, 0));
            }
            let (span, room) = (
                builder.binary(BinaryOp::Mul, last, factor),
                builder.binary(BinaryOp::Sub, len, first),
            );
            conditions.extend([
                builder.compare(Comparison::Lt, first, len),
                builder.compare(Comparison::Lt, span, room),
            ]);
        }
        let yes = builder.boolean(true);
        conditions.into_iter().fold(yes, |all, it| builder.binary(BinaryOp::And, all, it))
    }

    /// Adds code that computes a value which does not change in the loop.
    fn before_the_loop(
        &self,
        builder: &mut Builder,
        value: Value,
        copies: &mut HashMap<Value, Value>,
    ) -> Value {
        if let Some(&known) =
            copies.get(&value).or((!self.inside.contains(&value)).then_some(&value))
        {
            return known;
        }
        let op = self.expressions.definition(value).expect("the loop defines it");
        let op = op.with_operands(|it| Some(self.before_the_loop(builder, it, copies)));
        let copy = builder.define(builder.scalar_of(value), op.expect("each operand has a copy"));
        copies.insert(value, copy);
        copy
    }
}
