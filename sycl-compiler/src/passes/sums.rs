//! Keeps a reducer's sum of floats from losing its digits.
//!
//! Each addition to a large total rounds, and for like values it rounds the same way each time. So a
//! [`Sum`] has two parts. The kernel adds to the small `recent` part, and at least once in
//! [`SUM_BLOCK`] additions the sum *settles*: `recent` moves into `total`, and keeps only what that
//! addition rounded away. This is Kahan's compensated summation, applied to blocks.
//!
//! The loop over work-items, which `spread` makes, runs in blocks and settles between them, so there a
//! value costs one addition. A loop in the kernel's own code settles in each iteration. `fast_math` undoes
//! none of this, because it lets no compiler reorder additions.

use std::{mem, slice};

use super::Spread;
use crate::ir::{
    BinaryOp, Builder, Comparison, Copier, Intrinsic, Kernel, Op, SUM_BLOCK, Statement, Sum,
    contains, length, rewrite, walk,
};

/// Beside a loop body of more statements than this, settling costs little.
const BRIEF_LOOP: usize = 128;
const MAX_COPIES: usize = 8;

impl Sum {
    pub(super) fn settle(self, builder: &mut Builder) {
        let [before, recent] = [self.total, self.recent].map(|part| builder.get(part));
        let total = builder.binary(BinaryOp::Add, before, recent);
        let moved = builder.binary(BinaryOp::Sub, total, before);
        let lost = builder.binary(BinaryOp::Sub, recent, moved);
        // An infinite total has lost nothing, but the difference would turn it into a NaN.
        let scalar = builder.scalar_of(lost);
        let [zero, infinity] = [0.0, f64::INFINITY].map(|number| builder.float(scalar, number));
        let magnitude = builder.call(Intrinsic::Abs, &[lost]);
        let is_finite = builder.compare(Comparison::Lt, magnitude, infinity);
        let kept = builder.select(is_finite, lost, zero);
        builder.set(self.total, total);
        builder.set(self.recent, kept);
    }

    /// How many statements of `body` add to this sum, nested ones included.
    fn additions_in(self, body: &[Statement]) -> usize {
        let mut additions = 0;
        walk(body, &mut |statement| {
            additions +=
                usize::from(matches!(*statement, Statement::Write(to, ..) if to == self.recent));
        });
        additions
    }

    /// `room` is the number of additions that may come before one that must settle.
    fn settle_in(
        self,
        builder: &mut Builder,
        body: Vec<Statement>,
        mut room: usize,
    ) -> Vec<Statement> {
        let mut settling = Vec::new();
        for statement in body {
            let additions = self.additions_in(slice::from_ref(&statement));
            let is_due = matches!(statement, Statement::Write(..)) && additions > room;
            let inside = if matches!(statement, Statement::Loop(_)) { 0 } else { room };
            settling.push(statement.map_nested(|nested| self.settle_in(builder, nested, inside)));
            room = room.saturating_sub(additions);
            if is_due {
                settling.extend(builder.built(|builder| self.settle(builder)));
                room = SUM_BLOCK - 1;
            }
        }
        settling
    }
}

/// The sums that `body` adds to, and how often `copies` of it can run before they must settle.
pub(super) fn block_of(
    sums: &[Sum],
    body: &[Statement],
    copies: usize,
) -> Option<(Vec<Sum>, usize)> {
    let added = Vec::from_iter(sums.iter().copied().filter(|sum| sum.additions_in(body) > 0));
    let most = added.iter().map(|sum| sum.additions_in(body)).max()?;
    Some((added, (SUM_BLOCK / (most * copies)).max(1)))
}

/// Repeats the body of each brief innermost loop that adds to a sum, so that it settles less often.
/// Counting its iterations instead would keep a driver from vectorising it well.
fn unroll_loops(kernel: &mut Kernel, body: Vec<Statement>) -> Vec<Statement> {
    let is_unsuited = |statement: &Statement| {
        matches!(
            statement,
            Statement::Loop(_)
                | Statement::Barrier(_)
                | Statement::Define(_, Op::Shuffle { .. } | Op::Any(_))
        )
    };
    rewrite(body, &mut |mut statement| {
        if let Statement::Loop(body) = &mut statement
            && length(body) <= BRIEF_LOOP
            && !contains(body, is_unsuited)
            && let Some((_, steps)) = block_of(&kernel.sums, body, 1)
        {
            let repeated = Vec::from_iter((0..steps.min(MAX_COPIES)).flat_map(|_| body.clone()));
            *body = Copier::new(kernel, |_| false).copy(&repeated, &[]);
        }
        vec![statement]
    })
}

/// Settles each sum in the kernel's own loops, and in the long runs of code that add to it.
pub(super) fn settle_sums(mut kernel: Kernel, spread: Spread) -> Kernel {
    let (mut body, sums) = (mem::take(&mut kernel.body), kernel.sums.clone());
    // On a GPU, unrolling slows down a loop that waits for memory.
    if spread == Spread::Cores {
        body = unroll_loops(&mut kernel, body);
    }
    let mut builder = Builder::new(kernel);
    for sum in sums {
        body = sum.settle_in(&mut builder, body, SUM_BLOCK - 1);
    }
    let mut kernel = builder.finish();
    kernel.body = body;
    kernel
}
