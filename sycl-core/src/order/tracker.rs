//! The usage tracker of a buffer, a kernel or a graph.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use super::{Access, Timeline, Usage};
use crate::backend::lock;

/// A [`Usage`] behind a lock, with a fast path: while the first queue is the only user, it records
/// its uses of all bytes in two atomics, and takes no lock.
///
/// The caller's borrows order each use after those that it conflicts with, so the atomics can be
/// relaxed.
pub(crate) struct UsageTracker {
    usage: Mutex<Usage>,
    /// The number of bytes.
    len: usize,
    /// The timeline of the first queue that used the bytes. It never changes, so that a serial in
    /// the atomics cannot be taken for another timeline's.
    first_user: OnceLock<Arc<Timeline>>,
    /// Whether the first queue is still the only user. It changes only under the lock.
    is_alone: AtomicBool,
    /// The serial of the first user's last read of all bytes, if `usage` does not have it yet, or zero.
    last_read: AtomicU64,
    /// As `last_read`, for its last write.
    last_write: AtomicU64,
}

impl UsageTracker {
    pub fn new(usage: Usage) -> Self {
        let (first_user, is_alone, last_read, last_write) = Default::default();
        let (len, usage) = (usage.all().end, usage.into());
        Self { usage, len, first_user, is_alone, last_read, last_write }
    }

    /// For an object that is only ever used whole: a kernel or a graph.
    pub fn of_an_object() -> Self {
        Self::new(Usage::new(1, Vec::new(), false))
    }

    /// A use of a tracker from [`Self::of_an_object`].
    pub fn use_object(&self, access: Access) -> TrackedUse<'_> {
        TrackedUse { tracker: self, bytes: &(0..1), access }
    }

    /// The usage, after moving into it the uses that were recorded with no lock.
    pub fn lock(&self) -> MutexGuard<'_, Usage> {
        let mut usage = lock(&self.usage);
        let take = |it: &AtomicU64| if it.load(Relaxed) == 0 { 0 } else { it.swap(0, Relaxed) };
        if let Some(user) = self.first_user.get() {
            let (read, write, all) = (take(&self.last_read), take(&self.last_write), usage.all());
            if write > 0 {
                usage.record(&all, Access::Write, user, write);
            }
            if read > write {
                usage.record(&all, Access::Read, user, read);
            }
        }
        usage
    }

    /// Whether this timeline is known to be the only user, so that its next use has nothing to wait
    /// for.
    #[inline]
    pub fn is_only_on(&self, timeline: &Arc<Timeline>) -> bool {
        self.is_alone.load(Relaxed)
            && self.first_user.get().is_some_and(|user| Arc::ptr_eq(user, timeline))
    }

    /// From now on, foreign work on this timeline's queue may use the bytes.
    pub fn lend_on(&self, bytes: &Range<usize>, timeline: &Arc<Timeline>) {
        let mut usage = self.lock();
        usage.lend_on(bytes, timeline);
        self.is_alone.store(false, Relaxed);
    }
}

/// What one command does with some of the bytes that a tracker watches.
#[derive(Clone, Copy)]
pub(crate) struct TrackedUse<'a> {
    pub tracker: &'a UsageTracker,
    pub bytes: &'a Range<usize>,
    pub access: Access,
}

impl TrackedUse<'_> {
    /// Records the use if it is of all bytes and by their only queue, and returns whether it did. The
    /// caller has the timeline's lock, so that the recorded serials only grow.
    #[inline]
    pub(super) fn record_without_lock(self, timeline: &Arc<Timeline>, serial: u64) -> bool {
        let Self { tracker, bytes, access } = self;
        let is_alone = *bytes == (0..tracker.len) && tracker.is_only_on(timeline);
        if is_alone {
            let last =
                if access == Access::Read { &tracker.last_read } else { &tracker.last_write };
            last.store(serial, Relaxed);
        }
        is_alone
    }

    /// Records that command `serial` of `timeline` makes this use.
    pub(super) fn record(self, timeline: &Arc<Timeline>, serial: u64) {
        let Self { tracker, bytes, access } = self;
        let mut usage = tracker.lock();
        usage.record(bytes, access, timeline, serial);
        if !tracker.is_only_on(timeline) {
            let first_user = tracker.first_user.get_or_init(|| timeline.clone());
            let is_alone = Arc::ptr_eq(first_user, timeline) && usage.is_only_on(timeline);
            tracker.is_alone.store(is_alone, Relaxed);
        }
    }
}
