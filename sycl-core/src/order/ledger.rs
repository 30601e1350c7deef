//! A buffer's [`Usage`], which the queue that came first reaches with no lock while it is alone.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use super::{Access, Timeline, Usage};
use crate::hal::lock;

/// Borrows order each use after those that it conflicts with, so the atomics need no order of their own.
pub(crate) struct Ledger {
    usage: Mutex<Usage>,
    /// It never changes, so that a serial cannot be taken for another timeline's.
    first_user: OnceLock<Arc<Timeline>>,
    /// Whether that has every use. It changes under the lock.
    is_alone: AtomicBool,
    /// By [`Access`], its last uses of all bytes that `usage` lacks, or zero.
    noted: [AtomicU64; 2],
}

impl Ledger {
    pub fn new(usage: Usage) -> Self {
        let (first_user, is_alone, noted) = Default::default();
        Self { usage: usage.into(), first_user, is_alone, noted }
    }

    pub fn lock(&self) -> MutexGuard<'_, Usage> {
        let mut usage = lock(&self.usage);
        let take = |it: &AtomicU64| if it.load(Relaxed) == 0 { 0 } else { it.swap(0, Relaxed) };
        if let Some(user) = self.first_user.get() {
            let ([read, write], all) = (self.noted.each_ref().map(take), usage.all());
            if write > 0 {
                usage.record((&all, Access::Write), user, write);
            }
            if read > write {
                usage.record((&all, Access::Read), user, read);
            }
        }
        usage
    }

    /// Whether a use on this timeline has nothing to wait for.
    #[inline]
    pub fn is_only_on(&self, timeline: &Arc<Timeline>) -> bool {
        self.is_alone.load(Relaxed)
            && self.first_user.get().is_some_and(|user| Arc::ptr_eq(user, timeline))
    }

    /// Records a use of all bytes if that needs no lock, and returns whether it did. The timeline is
    /// locked, so that serials only grow.
    #[inline]
    pub fn note(&self, access: Access, timeline: &Arc<Timeline>, serial: u64) -> bool {
        let is_alone = self.is_only_on(timeline);
        if is_alone {
            self.noted[access as usize].store(serial, Relaxed);
        }
        is_alone
    }

    pub fn record(&self, used: (&Range<usize>, Access), timeline: &Arc<Timeline>, serial: u64) {
        let mut usage = self.lock();
        usage.record(used, timeline, serial);
        if !self.is_only_on(timeline) {
            let first_user = self.first_user.get_or_init(|| timeline.clone());
            self.is_alone.store(usage.is_only_on(first_user), Relaxed);
        }
    }

    /// From now on, foreign work on this timeline's queue may use the bytes.
    pub fn lend_on(&self, bytes: &Range<usize>, timeline: &Arc<Timeline>) {
        let mut usage = self.lock();
        usage.lend_on(bytes, timeline);
        self.is_alone.store(false, Relaxed);
    }
}
