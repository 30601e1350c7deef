//! Which commands the next use of some bytes must follow.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::{RangeMap, SyncPoint, Timeline};
use crate::backend::{Error, Result};

/// Finished uses are forgotten when there are this many runs, or twice as many as were left last time.
const RUNS_BEFORE_TIDYING: usize = 32;

/// The same for the timelines that have read.
const READERS_BEFORE_PRUNING: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Access {
    Read,
    Write,
}

/// Writes, each timeline's reads and loans are kept apart. A use then leaves one run where it found
/// many, so no pattern of slices makes it walk the same runs again and again.
pub(crate) struct Usage {
    writes: RangeMap<Write>,
    /// By their timelines' addresses.
    readers: BTreeMap<usize, Reader>,
    /// The runs that the readers have together, beyond one for each.
    read_splits: usize,
    /// The queue on which foreign code may read and write the bytes at any time.
    lenders: RangeMap<Option<Lender>>,
    len: usize,
    /// Whether a use waits for those of all other bytes too.
    is_indivisible: bool,
    tidy_at: usize,
    prune_at: usize,
}

/// The last write of some bytes.
#[derive(Clone)]
enum Write {
    /// There was none, or it is known to have succeeded.
    Settled,
    By(SyncPoint),
    FailedOnHost(Error),
}

impl Write {
    fn point(&self) -> Option<&SyncPoint> {
        if let Self::By(point) = self { Some(point) } else { None }
    }
}

/// Errors cannot be compared, so runs that have one are never joined.
impl PartialEq for Write {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Settled, Self::Settled) => true,
            (Self::By(own), Self::By(other)) => own == other,
            _ => false,
        }
    }
}

struct Reader {
    timeline: Arc<Timeline>,
    /// The serial of its last read since the bytes were written, or zero.
    serials: RangeMap<u64>,
    /// No serial is greater.
    newest: u64,
}

impl Reader {
    fn has_no_reads(&self) -> bool {
        self.serials.only() == Some(&0)
    }

    /// Changes the serials of these bytes, and keeps the count of `splits` right.
    #[inline]
    fn update(&mut self, bytes: &Range<usize>, splits: &mut usize, change: impl FnMut(&mut u64)) {
        let before = self.serials.count();
        self.serials.update(bytes, change);
        *splits = *splits + self.serials.count() - before;
    }
}

#[derive(Clone)]
struct Lender(Arc<Timeline>);

impl PartialEq for Lender {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// What tells whether the last writes of some bytes succeeded.
pub(crate) struct LastWrites(Vec<SyncPoint>, Option<Error>);

impl LastWrites {
    /// Waits for them.
    pub fn outcome(&self) -> Result<()> {
        for SyncPoint { timeline, serial } in &self.0 {
            timeline.wait(*serial).and_then(|()| timeline.outcome(*serial))?;
        }
        self.1.clone().map_or(Ok(()), Err)
    }
}

impl Usage {
    /// For `len` bytes, which are not written before the `earlier` commands have finished.
    pub fn new(len: usize, earlier: Vec<SyncPoint>, is_indivisible: bool) -> Self {
        let (writes, lenders) = (RangeMap::new(len, Write::Settled), RangeMap::new(len, None));
        let (readers, read_splits) = Default::default();
        let (tidy_at, prune_at) = (RUNS_BEFORE_TIDYING, READERS_BEFORE_PRUNING);
        let mut usage =
            Self { writes, readers, read_splits, lenders, len, is_indivisible, tidy_at, prune_at };
        earlier.iter().for_each(|it| usage.record_read(&(0..len), &it.timeline, it.serial));
        usage
    }

    pub fn all(&self) -> Range<usize> {
        0..self.len
    }

    pub fn last_writes(&self, bytes: &Range<usize>) -> LastWrites {
        let mut found = LastWrites(Vec::new(), None);
        for (_, write) in self.writes.within(bytes) {
            match write {
                Write::Settled => {}
                Write::By(point) => found.0.push(point.clone()),
                Write::FailedOnHost(error) => _ = found.1.get_or_insert_with(|| error.clone()),
            }
        }
        found
    }

    /// Adds the unfinished commands that an access from `user`, or from the host, must wait for.
    #[inline]
    pub fn conflicts(
        &self,
        bytes: &Range<usize>,
        access: Access,
        user: Option<&Arc<Timeline>>,
        into: &mut Vec<SyncPoint>,
    ) -> Result<()> {
        let is_user =
            |timeline: &Arc<Timeline>| user.is_some_and(|user| Arc::ptr_eq(user, timeline));
        let bytes = &if self.is_indivisible { self.all() } else { bytes.clone() };
        let mut add = |timeline: &Arc<Timeline>, serial| {
            if !is_user(timeline) && !timeline.has_completed(serial) {
                into.push(SyncPoint { timeline: timeline.clone(), serial });
            }
        };
        let mut add_writes = |bytes: &Range<usize>| {
            let points = self.writes.within(bytes).filter_map(|run| run.1.point());
            points.for_each(|point| add(&point.timeline, point.serial));
        };
        match user.and_then(|user| self.readers.get(&Arc::as_ptr(user).addr())) {
            // A timeline that has read since the write is behind it already.
            Some(own) => (own.serials.within(bytes).filter(|run| *run.1 == 0))
                .for_each(|(unread, _)| add_writes(&unread)),
            None => add_writes(bytes),
        }
        if access == Access::Write {
            for Reader { timeline, serials, .. } in self.readers.values() {
                serials.within(bytes).for_each(|(_, &serial)| add(timeline, serial));
            }
        }
        let mut covered = Ok(());
        let lenders = self.lenders.within(bytes).filter_map(|run| run.1.as_ref());
        for Lender(lender) in lenders.filter(|lender| !is_user(&lender.0)) {
            covered = covered.and(lender.after_foreign_work().map(|point| into.push(point)));
        }
        covered
    }

    /// What must finish before the object is freed: at most one command of each timeline.
    pub fn unfinished(&self) -> Vec<SyncPoint> {
        let mut uses = Vec::new();
        // It fails only for foreign work that the driver can no longer run, or is only capturing.
        let _ = self.conflicts(&self.all(), Access::Write, None, &mut uses);
        SyncPoint::keep_the_last_of_each_timeline(&mut uses);
        uses
    }

    #[inline]
    pub fn record(
        &mut self,
        bytes: &Range<usize>,
        access: Access,
        timeline: &Arc<Timeline>,
        serial: u64,
    ) {
        match access {
            Access::Read => self.record_read(bytes, timeline, serial),
            Access::Write => self.record_write(bytes, |write| match write {
                Write::By(it) if Arc::ptr_eq(&it.timeline, timeline) => it.serial = serial,
                _ => *write = Write::By(SyncPoint { timeline: timeline.clone(), serial }),
            }),
        }
        if self.run_count() >= self.tidy_at {
            self.tidy();
        }
    }

    #[inline]
    fn record_read(&mut self, bytes: &Range<usize>, timeline: &Arc<Timeline>, serial: u64) {
        if self.readers.len() > self.prune_at {
            self.prune_readers();
        }
        let reader = self.readers.entry(Arc::as_ptr(timeline).addr()).or_insert_with(|| Reader {
            timeline: timeline.clone(),
            serials: RangeMap::new(self.len, 0),
            newest: 0,
        });
        // Threads that share a queue can get here out of order.
        reader.update(bytes, &mut self.read_splits, |last| *last = serial.max(*last));
        reader.newest = reader.newest.max(serial);
    }

    #[inline]
    fn record_write(&mut self, bytes: &Range<usize>, change: impl FnMut(&mut Write)) {
        self.writes.update(bytes, change);
        for reader in self.readers.values_mut().filter(|reader| !reader.has_no_reads()) {
            reader.update(bytes, &mut self.read_splits, |serial| *serial = 0);
        }
        if self.readers.len() > READERS_BEFORE_PRUNING {
            self.prune_readers();
        }
    }

    /// Notes that the host wrote these bytes, after every earlier use.
    pub fn record_host_write(&mut self, bytes: &Range<usize>, outcome: &Result<()>) {
        let written = outcome.clone().map_or_else(Write::FailedOnHost, |()| Write::Settled);
        self.record_write(bytes, |write| *write = written.clone());
    }

    fn prune_readers(&mut self) {
        self.readers.retain(|_, it| !it.has_no_reads() && !it.timeline.has_completed(it.newest));
        self.read_splits = self.readers.values().map(|reader| reader.serials.count() - 1).sum();
        self.prune_at = READERS_BEFORE_PRUNING.max(2 * self.readers.len());
    }

    fn run_count(&self) -> usize {
        self.writes.count() + self.read_splits
    }

    /// Keeps the runs few, however many different slices a program takes.
    #[cold]
    fn tidy(&mut self) {
        let has_finished = |timeline: &Timeline, serial| timeline.poll(serial).unwrap_or(false);
        let all = self.all();
        self.writes.update(&all, |write| {
            if let Write::By(SyncPoint { timeline, serial }) = write
                && has_finished(timeline, *serial)
                && !timeline.has_failed(*serial)
            {
                *write = Write::Settled;
            }
        });
        for reader in self.readers.values_mut().filter(|reader| reader.serials.count() > 1) {
            let timeline = reader.timeline.clone();
            reader.update(&all, &mut self.read_splits, |serial| {
                if has_finished(&timeline, *serial) {
                    *serial = 0;
                }
            });
        }
        self.tidy_at = RUNS_BEFORE_TIDYING.max(2 * self.run_count());
    }

    /// The timelines of the uses, some of them more than once.
    fn users(&self) -> impl Iterator<Item = &Arc<Timeline>> {
        let writers = self.writes.within(&self.all()).filter_map(|run| run.1.point());
        let readers = self.readers.values().filter(|reader| !reader.has_no_reads());
        writers.map(|point| &point.timeline).chain(readers.map(|reader| &reader.timeline))
    }

    /// Whether it is one run, of which this timeline has every use.
    pub fn is_only_on(&self, timeline: &Arc<Timeline>) -> bool {
        let Some(lender) = self.lenders.only().filter(|_| self.run_count() == 1) else {
            return false;
        };
        self.users().chain(lender.as_ref().map(|it| &it.0)).all(|user| Arc::ptr_eq(user, timeline))
    }

    pub fn is_lent(&self, bytes: &Range<usize>) -> bool {
        self.lenders.within(bytes).any(|run| run.1.is_some())
    }

    /// Whether a use may not have reached its driver yet.
    pub fn is_held_back(&self) -> bool {
        self.users().any(|timeline| timeline.is_deferring())
    }

    pub fn lend_on(&mut self, bytes: &Range<usize>, timeline: &Arc<Timeline>) {
        timeline.lend_buffer();
        self.lenders.update(bytes, |lender| *lender = Some(Lender(timeline.clone())));
    }
}
