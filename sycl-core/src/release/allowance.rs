//! How far the bound on dropped objects gives way while a queue stands still.
//!
//! A slow host task looks just like a task that waits for the program to go on. Behind a slow task the
//! bound should hold, but behind a waiting task it would deadlock. So the bound is raised a lot at the
//! first stall, which is enough for most programs. It is raised by a small step at each further stall, up
//! to `MAX_STALLS`.

/// Each stall after the first allows one more step, which is the device's memory divided by this.
const STEPS_IN_MEMORY: usize = 1024;

/// The allowance grows for this many stalls in a row, and so by a quarter of the device's memory.
pub(super) const MAX_STALLS: usize = STEPS_IN_MEMORY / 4;

/// The bytes on queues that may stall that do not count towards the limit.
#[derive(Default)]
pub(super) struct Allowance {
    /// How many waits have given up since the stalled queues last moved.
    stalls: usize,
    /// The bytes that the stalled queues held at their first stall, or zero. The value is kept until half
    /// of those bytes are free, so that a series of slow tasks does not raise the allowance with each
    /// task.
    base: usize,
}

impl Allowance {
    pub fn stalls(&self) -> usize {
        self.stalls
    }

    /// The allowance on a device with this usual `limit` and this much `memory`.
    pub fn bytes(&self, limit: usize, memory: usize) -> usize {
        let Some(steps) = self.stalls.checked_sub(1) else { return 0 };
        self.base.saturating_add(limit).saturating_add(steps * (memory / STEPS_IN_MEMORY))
    }

    /// Counts a stall of queues that hold `bytes`, and returns false if there have been too many.
    /// `earlier` is the number of stalls when the wait began, so that threads that waited side by side
    /// count once.
    pub fn grow(&mut self, earlier: usize, bytes: usize) -> bool {
        if earlier == self.stalls {
            if earlier == MAX_STALLS {
                return false;
            }
            self.stalls += 1;
        }
        if self.base == 0 {
            self.base = bytes;
        }
        true
    }

    /// Notes that no queue is stalled, and that `bytes` are outstanding.
    pub fn withdraw(&mut self, bytes: usize) {
        self.stalls = 0;
        if bytes <= self.base / 2 {
            self.base = 0;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Allowance, MAX_STALLS};

    const MEMORY: usize = 1 << 30;
    const LIMIT: usize = MEMORY / 16;

    /// Stalls once, with all in use that is allowed. Returns what is allowed then.
    fn stall(allowance: &mut Allowance, outstanding: usize) -> Option<usize> {
        let has_grown = allowance.grow(allowance.stalls(), outstanding);
        has_grown.then(|| LIMIT + allowance.bytes(LIMIT, MEMORY))
    }

    #[test]
    fn an_endless_stall_fails_before_half_of_the_memory_is_taken() {
        let mut allowance = Allowance::default();
        let allowed = std::iter::successors(Some(LIMIT), |&bytes| stall(&mut allowance, bytes));
        let allowed = Vec::from_iter(allowed.take(2 * MAX_STALLS));
        assert_eq!(allowed.len(), 1 + MAX_STALLS);
        assert!(allowed.is_sorted_by(|a, b| a < b) && allowed[MAX_STALLS] < MEMORY / 2);
    }

    #[test]
    fn a_series_of_slow_tasks_is_allowed_no_more_than_one() {
        let (mut allowance, mut outstanding) = (Allowance::default(), LIMIT);
        for _ in 0..2 * MAX_STALLS {
            outstanding = stall(&mut allowance, outstanding).unwrap();
            assert_eq!(outstanding, 3 * LIMIT);
            allowance.withdraw(outstanding - 1);
        }
    }

    #[test]
    fn threads_that_wait_side_by_side_stall_once() {
        let mut allowance = Allowance::default();
        assert!((0..8).all(|_| allowance.grow(0, LIMIT)));
        assert_eq!(allowance.stalls(), 1);
    }
}
