//! Cuts a piece of a launch into runs, each of which is part of one row.

use std::ops::Range;

use super::Axes;

/// The work-items from the linear id `first` on, of which the first is at the index `at`.
pub(super) struct Run {
    pub first: usize,
    pub len: usize,
    pub at: Axes<usize>,
}

pub(super) struct Runs {
    /// The work-items that are in no run yet.
    items: Range<usize>,
    range: Axes<usize>,
    /// The index of the next one.
    at: Axes<usize>,
}

impl Runs {
    #[inline(never)]
    pub fn new(range: Axes<usize>, items: Range<usize>) -> Self {
        let (mut at, mut rest) = (Axes::default(), items.start);
        for (index, extent) in at.iter_mut().zip(range).rev() {
            (rest, *index) = if rest < extent {
                (0, rest)
            } else {
                (rest / extent.max(1), rest % extent.max(1))
            };
        }
        Self { items, range, at }
    }

    #[inline(always)]
    pub fn next_inlined(&mut self) -> Option<Run> {
        let ([_, planes, rows, columns], at @ [volume, plane, row, column]) = (self.range, self.at);
        let Range { start: first, end } = self.items;
        if first >= end {
            return None;
        }
        let len = (end - first).min(columns - column);
        self.items.start += len;
        self.at = match (row + 1 < rows, plane + 1 < planes) {
            (true, _) => [volume, plane, row + 1, 0],
            (_, true) => [volume, plane + 1, 0, 0],
            _ => [volume + 1, 0, 0, 0],
        };
        Some(Run { first, len, at })
    }

    /// As `next_inlined`, for a loop that seldom has short rows. Each copy of that code would slow the build.
    #[inline(never)]
    pub fn next(&mut self) -> Option<Run> {
        self.next_inlined()
    }
}
