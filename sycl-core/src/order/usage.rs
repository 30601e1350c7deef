//! Which commands the next use of some bytes must follow.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::{RangeMap, SyncPoint, Timeline};
use crate::backend::{Error, Result};

/// Finished uses are forgotten when there are this many runs, or twice as many as were left last time.
const RUNS_BEFORE_TIDYING: usize = 32;

/// Readers that have finished are forgotten when there are more than this many, or twice as many as
/// were left last time.
const READERS_BEFORE_PRUNING: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Access {
    Read,
    Write,
}

/// For each byte of a buffer: its last write, the reads since, and the queue that it is lent on.
///
/// Writes, reads and loans are kept in separate maps of byte runs. A use then merges the runs that it
/// covers in its own map, so no pattern of slices makes later uses walk the same runs again and again.
pub(crate) struct Usage {
    writes: RangeMap<Write>,
    /// The reads of each timeline, by its address.
    readers: BTreeMap<usize, Reader>,
    /// The number of runs that the readers have together, beyond one for each.
    read_splits: usize,
    /// The queue on which foreign code may read and write the bytes at any time.
    lenders: RangeMap<Option<Arc<Timeline>>>,
    len: usize,
    /// Whether the driver moves the allocation whole, so that a use conflicts with those of all
    /// other bytes too.
    is_indivisible: bool,
    tidy_at: usize,
    prune_at: usize,
}

/// The last write of some bytes.
#[derive(Clone)]
enum Write {
    /// There was no write, or it is known to have succeeded.
    Succeeded,
    By(SyncPoint),
    FailedOnHost(Error),
}

impl Write {
    fn command(&self) -> Option<&SyncPoint> {
        if let Self::By(point) = self { Some(point) } else { None }
    }
}

/// Errors cannot be compared, so runs that have one are never joined.
impl PartialEq for Write {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Succeeded, Self::Succeeded) => true,
            (Self::By(own), Self::By(other)) => own == other,
            _ => false,
        }
    }
}

struct Reader {
    timeline: Arc<Timeline>,
    /// For each byte, the serial of the timeline's last read since the last write, or zero.
    serials: RangeMap<u64>,
    /// An upper bound on `serials`.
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

/// The last writes of some bytes, for asking later whether they succeeded.
#[derive(Default)]
pub(crate) struct LastWrites {
    commands: Vec<SyncPoint>,
    host_error: Option<Error>,
}

impl LastWrites {
    /// Waits for the writes, and returns the error of one that failed.
    pub fn outcome(&self) -> Result<()> {
        for SyncPoint { timeline, serial } in &self.commands {
            timeline.wait(*serial).and_then(|()| timeline.outcome(*serial))?;
        }
        self.host_error.clone().map_or(Ok(()), Err)
    }
}

impl Usage {
    /// The usage of `len` new bytes. The `earlier` commands may still use the memory for the buffer
    /// that had it before, so they count as reads, which a write waits for.
    pub fn new(len: usize, earlier: Vec<SyncPoint>, is_indivisible: bool) -> Self {
        let (writes, lenders) = (RangeMap::new(len, Write::Succeeded), RangeMap::new(len, None));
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
        let mut found = LastWrites::default();
        for (_, write) in self.writes.within(bytes) {
            match write {
                Write::Succeeded => {}
                Write::By(point) => found.commands.push(point.clone()),
                Write::FailedOnHost(error) => _ = found.host_error.get_or_insert(error.clone()),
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
            let points = self.writes.within(bytes).filter_map(|run| run.1.command());
            points.for_each(|point| add(&point.timeline, point.serial));
        };
        match user.and_then(|user| self.readers.get(&Arc::as_ptr(user).addr())) {
            // A timeline that has read the bytes since their last write has waited for that write
            // already.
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
        for lender in lenders.filter(|lender| !is_user(lender)) {
            covered = covered.and(lender.after_foreign_work().map(|point| into.push(point)));
        }
        covered
    }

    /// What must finish before the object is freed: at most one command of each timeline.
    pub fn unfinished(&self) -> Vec<SyncPoint> {
        let mut uses = Vec::new();
        // This fails only for foreign work that the driver can no longer run, or that it is only
        // capturing.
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
        // Threads that share a queue can record their reads out of order, so the greater serial
        // stays.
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
        let written = outcome.clone().map_or_else(Write::FailedOnHost, |()| Write::Succeeded);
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

    /// Forgets the uses that have finished, which keeps the runs few however many different slices
    /// a program takes.
    #[cold]
    fn tidy(&mut self) {
        let has_finished = |timeline: &Timeline, serial| timeline.poll(serial).unwrap_or(false);
        let all = self.all();
        self.writes.update(&all, |write| {
            if let Write::By(SyncPoint { timeline, serial }) = write
                && has_finished(timeline, *serial)
                && !timeline.has_failed(*serial)
            {
                *write = Write::Succeeded;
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
        let writers = self.writes.within(&self.all()).filter_map(|run| run.1.command());
        let readers = self.readers.values().filter(|reader| !reader.has_no_reads());
        writers.map(|point| &point.timeline).chain(readers.map(|reader| &reader.timeline))
    }

    /// The command that wrote the bytes last and the queue that they are lent on, if all bytes have the same uses.
    pub fn of_all_bytes(&self) -> Option<(Option<&SyncPoint>, Option<&Arc<Timeline>>)> {
        let (write, lender) = (self.writes.only()?, self.lenders.only()?);
        (self.read_splits == 0).then(|| (write.command(), lender.as_ref()))
    }

    /// Each timeline whose last read was of all bytes and has not finished, with that read's serial.
    pub fn reads_of_all_bytes(&self) -> impl Iterator<Item = (&Arc<Timeline>, u64)> {
        let reads =
            self.readers.values().filter_map(|it| Some((&it.timeline, *it.serials.only()?)));
        reads.filter(|(timeline, serial)| !timeline.has_completed(*serial))
    }

    pub fn is_lent(&self, bytes: &Range<usize>) -> bool {
        self.lenders.within(bytes).any(|run| run.1.is_some())
    }

    /// Whether a use may not have reached its driver yet.
    pub fn has_a_deferred_use(&self) -> bool {
        self.users().any(|timeline| timeline.is_deferring())
    }

    pub fn lend_on(&mut self, bytes: &Range<usize>, timeline: &Arc<Timeline>) {
        timeline.lend_buffer();
        self.lenders.update(bytes, |lender| *lender = Some(timeline.clone()));
    }
}
