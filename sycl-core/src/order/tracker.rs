//! The usage tracker of a buffer, a kernel or a graph.
//!
//! A [`Usage`] knows the uses of each byte, but it is behind a lock and slow to search. Most buffers are only ever
//! used whole, and by a few queues. So a tracker also has a *summary* in atomics, which is the last write and each
//! of those queues' last read. While the summary is valid it has every use, and a command takes no lock.
//!
//! - Whoever takes the lock first moves the summary into the `Usage`, which leaves it invalid.
//! - A use that is recorded under the lock makes it valid again, if it can describe the `Usage`.
//! - The caller's borrows keep a write apart from all other uses. But reads may run beside each other, and another
//!   thread may take the lock at any time.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use super::{Access, Timeline, Usage};
use crate::backend::lock;

/// The most queues that a summary can name, such as one each to upload, compute and download.
const MAX_USERS: usize = 4;

pub(crate) struct UsageTracker {
    usage: Mutex<Usage>,
    /// The number of bytes.
    len: usize,
    /// The bits of a [`LastWrite`], or zero while the summary is not valid.
    last_write: AtomicU64,
    /// The first queues that used the bytes. None is ever replaced, so that a serial in the summary cannot be
    /// taken for another timeline's.
    users: [User; MAX_USERS],
}

#[derive(Default)]
struct User {
    timeline: OnceLock<Arc<Timeline>>,
    /// The serial of its last read of all bytes since their last write, or zero.
    last_read: AtomicU64,
}

/// The part of a summary that must be read at once.
#[derive(Clone, Copy)]
struct LastWrite {
    /// It is zero if no command wrote the bytes last.
    serial: u64,
    /// The writer's index among the users.
    user: usize,
    /// Whether the bytes are lent to foreign work on that user's queue, which no other queue may then assume away.
    is_lent: bool,
}

impl LastWrite {
    #[inline]
    fn from_bits(bits: u64) -> Option<Self> {
        let user = (bits >> 2) as usize % MAX_USERS;
        (bits != 0).then_some(Self { serial: bits >> 4, user, is_lent: bits & 2 != 0 })
    }

    #[inline]
    fn bits(self) -> u64 {
        self.serial << 4 | (self.user as u64) << 2 | u64::from(self.is_lent) << 1 | 1
    }
}

impl UsageTracker {
    pub fn new(usage: Usage) -> Self {
        let (len, (last_write, users)) = (usage.all().end, Default::default());
        Self { usage: usage.into(), len, last_write, users }
    }

    /// For an object that is only ever used whole: a kernel or a graph.
    pub fn of_an_object() -> Self {
        Self::new(Usage::new(1, Vec::new(), false))
    }

    /// A use of a tracker from [`Self::of_an_object`].
    pub fn use_object(&self, access: Access) -> TrackedUse<'_> {
        TrackedUse { tracker: self, bytes: &(0..1), access }
    }

    /// The usage, after moving the summary into it.
    pub fn lock(&self) -> MutexGuard<'_, Usage> {
        let mut usage = lock(&self.usage);
        let take = |it: &AtomicU64| if it.load(Relaxed) == 0 { 0 } else { it.swap(0, Release) };
        let all = usage.all();
        if let Some(write) = LastWrite::from_bits(take(&self.last_write))
            && let Some(writer) = self.users[write.user].timeline.get().filter(|_| write.serial > 0)
        {
            usage.record(&all, Access::Write, writer, write.serial);
        }
        for User { timeline, last_read } in &self.users {
            if let (Some(reader), serial @ 1..) = (timeline.get(), take(last_read)) {
                usage.record(&all, Access::Read, reader, serial);
            }
        }
        usage
    }

    /// From now on, foreign work on this timeline's queue may use the bytes.
    pub fn lend_on(&self, bytes: &Range<usize>, timeline: &Arc<Timeline>) {
        self.lock().lend_on(bytes, timeline);
    }

    /// The summary's last write and the index of `timeline` among the users, if the summary serves that timeline.
    #[inline(always)]
    fn summary_for(&self, timeline: &Arc<Timeline>) -> Option<(LastWrite, usize)> {
        let write = LastWrite::from_bits(self.last_write.load(Acquire))?;
        let is_at = |user: usize| {
            self.users[user].timeline.get().is_some_and(|it| Arc::ptr_eq(it, timeline))
        };
        if is_at(write.user) {
            return Some((write, write.user));
        }
        (0..MAX_USERS).find(|&user| is_at(user) && !write.is_lent).map(|user| (write, user))
    }

    /// Makes the summary valid, if it can describe `usage`. The caller has the lock, and `timeline` is to be
    /// among the users.
    fn summarise(&self, usage: &Usage, timeline: &Arc<Timeline>) -> Option<()> {
        let index_of = |timeline: &Arc<Timeline>| {
            let is_at =
                |it: &User| Arc::ptr_eq(it.timeline.get_or_init(|| timeline.clone()), timeline);
            self.users.iter().position(is_at)
        };
        let (write, lender) = usage.of_all_bytes()?;
        let mut last =
            LastWrite { serial: 0, user: index_of(timeline)?, is_lent: lender.is_some() };
        if let Some(write) = write {
            (last.serial, last.user) = (write.serial, index_of(&write.timeline)?);
        }
        if lender.is_some_and(|lender| index_of(lender) != Some(last.user)) {
            return None;
        }
        for (reader, serial) in usage.reads_of_all_bytes() {
            // A read that found the earlier summary valid may be storing a later serial now.
            self.users[index_of(reader)?].last_read.fetch_max(serial, Relaxed);
        }
        self.last_write.store(last.bits(), Release);
        Some(())
    }
}

/// What one command does with some of the bytes that a tracker watches.
#[derive(Clone, Copy)]
pub(crate) struct TrackedUse<'a> {
    pub tracker: &'a UsageTracker,
    pub bytes: &'a Range<usize>,
    pub access: Access,
}

impl<'a> TrackedUse<'a> {
    /// Gives `found` the commands of other timelines that this use by `timeline` must follow, some of which may
    /// have finished. Returns `false` if the summary cannot tell them all.
    #[inline(always)]
    pub(super) fn find_conflicts_without_lock(
        self,
        timeline: &Arc<Timeline>,
        mut found: impl FnMut(&'a Arc<Timeline>, u64),
    ) -> bool {
        let Self { tracker, access, .. } = self;
        let Some((write, own)) = tracker.summary_for(timeline) else { return false };
        let users = &tracker.users;
        let mut add = |user: usize, serial: u64| {
            if serial > 0
                && user != own
                && let Some(other) = users[user].timeline.get()
            {
                found(other, serial);
            }
        };
        // A timeline that has read the bytes since their last write has waited for that write already.
        if write.user != own && users[own].last_read.load(Relaxed) == 0 {
            add(write.user, write.serial);
        }
        if access == Access::Read || users[1].timeline.get().is_none() {
            return true;
        }
        (0..MAX_USERS).for_each(|user| add(user, users[user].last_read.load(Acquire)));
        // If another thread has taken the lock meanwhile, it may have moved those reads away.
        tracker.last_write.load(Relaxed) != 0
    }

    /// Records the use in the summary if that can have it, and returns whether it did. The caller has the
    /// timeline's lock, so that the recorded serials only grow.
    #[inline(always)]
    pub(super) fn record_without_lock(self, timeline: &Arc<Timeline>, serial: u64) -> bool {
        let Self { tracker, bytes, access } = self;
        let summary = tracker.summary_for(timeline).filter(|_| *bytes == (0..tracker.len));
        let Some((write, user)) = summary else { return false };
        if access == Access::Read {
            tracker.users[user].last_read.store(serial, Relaxed);
            return true;
        }
        tracker.users.iter().for_each(|it| it.last_read.store(0, Relaxed));
        // A plain store could make the summary valid again while another thread is moving it away.
        let own = LastWrite { serial, user, ..write };
        tracker.last_write.compare_exchange(write.bits(), own.bits(), Release, Relaxed).is_ok()
    }

    /// Records that command `serial` of `timeline` makes this use.
    pub(super) fn record(self, timeline: &Arc<Timeline>, serial: u64) {
        let Self { tracker, bytes, access } = self;
        let mut usage = tracker.lock();
        usage.record(bytes, access, timeline, serial);
        // A use of no bytes may run beside a write of all, which must see that the summary was moved away.
        if !bytes.is_empty() {
            tracker.summarise(&usage, timeline);
        }
    }
}
