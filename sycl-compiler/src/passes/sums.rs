//! Keeps a reducer's sum of floats from losing its digits.
//!
//! Each addition to a large total rounds, and for similar values it rounds the same way each time. So a
//! [`Sum`] has two parts. The kernel adds to the small `recent` part, and at least once in [`SUM_BLOCK`]
//! additions the sum *settles*: `recent` is added to `total`, and then holds only what that addition rounded
//! away. This is Kahan's compensated summation, applied to blocks.
//!
//! The loop over work-items, which `work_mapping.rs` makes, runs in blocks and settles between them, so there
//! a value costs one addition. A loop in the kernel's own code settles in each iteration. `fast_math` undoes
//! none of this, because it lets no compiler reorder additions.

use std::slice;

use super::WorkMapping;
use super::duplicate::duplicate;
use crate::ir::{BinaryOp, Builder, Comparison, Intrinsic, Kernel, SUM_BLOCK, Statement, Sum};
use crate::ir::{contains, count, length, rewrite};

/// A loop with more statements than this is not unrolled, since settling is a small part of its cost.
const SHORT_LOOP: usize = 128;

/// The most copies of a loop's body that unrolling makes.
const MAX_COPIES: usize = 8;

/// Settles each sum in the kernel's own loops, and in the long runs of code that add to it.
pub fn compensate_sums(kernel: &mut Kernel, mapping: WorkMapping) {
    kernel.rebuild(|builder, mut body| {
        // Only on a CPU: on a GPU, unrolling slows down a loop that waits for memory.
        if mapping == WorkMapping::CpuLoop {
            body = unroll_loops(&mut builder.kernel, body);
        }
        let sums = builder.kernel.sums.clone();
        sums.iter().fold(body, |body, sum| sum.settle_in(builder, body, SUM_BLOCK - 1))
    });
}

impl Sum {
    /// Adds `recent` to `total`, and leaves in `recent` what that addition rounded away.
    pub(super) fn settle(self, builder: &mut Builder) {
        let [before, recent] = [self.total, self.recent].map(|part| builder.get(part));
        let total = builder.binary(BinaryOp::Add, before, recent);
        let moved = builder.binary(BinaryOp::Sub, total, before);
        let lost = builder.binary(BinaryOp::Sub, recent, moved);
        // If the total is infinite, `lost` is not finite either, and keeping it would turn the sum into a
        // NaN.
        let scalar = builder.scalar_of(lost);
        let [zero, infinity] = [0.0, f64::INFINITY].map(|number| builder.float(scalar, number));
        let magnitude = builder.call(Intrinsic::Abs, &[lost]);
        let is_finite = builder.compare(Comparison::Lt, magnitude, infinity);
        let kept = builder.select(is_finite, lost, zero);
        builder.set(self.total, total);
        builder.set(self.recent, kept);
    }

    /// How many statements of `body` add to this sum, nested ones included.
    pub(super) fn additions_in(self, body: &[Statement]) -> usize {
        count(
            body,
            |it| matches!(*it, Statement::Write { variable, .. } if variable == self.recent),
        )
    }

    /// The list, with the sum settled wherever that is due. `room` is how many more additions may go without
    /// settling. In a loop it starts at zero, since earlier iterations may have used it up.
    fn settle_in(
        self,
        builder: &mut Builder,
        body: Vec<Statement>,
        mut room: usize,
    ) -> Vec<Statement> {
        let mut settling = Vec::new();
        for statement in body {
            let additions = self.additions_in(slice::from_ref(&statement));
            let is_due = matches!(statement, Statement::Write { .. }) && additions > room;
            let inside = if matches!(statement, Statement::Loop { .. }) { 0 } else { room };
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

/// How many steps of a loop make a block, after which the sums must settle, if each step runs `copies` copies
/// of `body`. It is `None` if `body` adds to no sum.
pub(super) fn steps_per_block(sums: &[Sum], body: &[Statement], copies: usize) -> Option<usize> {
    let most = sums.iter().map(|sum| sum.additions_in(body)).max().filter(|&most| most > 0)?;
    Some((SUM_BLOCK / (most * copies)).max(1))
}

/// Repeats the body of each short innermost loop that adds to a sum, so that the sum settles less often.
/// Settling by a count of iterations instead would keep a driver from vectorising the loop well.
fn unroll_loops(kernel: &mut Kernel, body: Vec<Statement>) -> Vec<Statement> {
    rewrite(body, &mut |mut statement| {
        if let Statement::Loop { body, .. } = &mut statement
            && length(body) <= SHORT_LOOP
            && !contains(body, |it| it.is_collective() || matches!(it, Statement::Loop { .. }))
            && let Some(steps) = steps_per_block(&kernel.sums, body, 1)
        {
            *body = duplicate(kernel, &vec![&body[..]; steps.min(MAX_COPIES)].concat(), &[]);
        }
        vec![statement]
    })
}
