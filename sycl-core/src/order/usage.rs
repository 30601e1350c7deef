//! Which commands the next use of some bytes must follow.

use std::ops::Range;
use std::sync::Arc;

use super::{Stamp, Timeline};
use crate::spans::Spans;
use crate::{Error, Result};

/// Finished uses are forgotten when there are this many runs, or twice as many as were left last time.
const RUNS_BEFORE_TIDYING: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Access {
    Read,
    Write,
}

pub(crate) struct Usage {
    runs: Spans<Run>,
    len: usize,
    /// Whether a use waits for those of all other bytes too.
    is_indivisible: bool,
    tidy_at: usize,
}

#[derive(Clone, Default)]
struct Run {
    write: Option<Stamp>,
    /// Since the write, the last on each timeline.
    reads: Vec<Stamp>,
    /// The queue on which foreign code may read and write the bytes at any time.
    lent_on: Option<Arc<Timeline>>,
    /// Why the last write failed, if the host made it.
    host_error: Option<Error>,
}

/// What tells whether the last writes of some bytes succeeded.
pub(crate) struct LastWrites(Vec<Stamp>, Option<Error>);

impl LastWrites {
    /// Waits for them.
    pub fn outcome(&self) -> Result<()> {
        for Stamp { timeline, serial } in &self.0 {
            timeline.wait(*serial).and_then(|()| timeline.outcome(*serial))?;
        }
        self.1.clone().map_or(Ok(()), Err)
    }
}

impl Run {
    #[inline]
    fn record(&mut self, access: Access, timeline: &Arc<Timeline>, serial: u64) {
        let is_ours = |stamp: &&mut Stamp| Arc::ptr_eq(&stamp.timeline, timeline);
        let stamp = || Stamp { timeline: timeline.clone(), serial };
        if access == Access::Write {
            self.reads.clear();
            self.host_error = None;
            match self.write.as_mut().filter(is_ours) {
                Some(write) => write.serial = serial,
                None => self.write = Some(stamp()),
            }
        } else if let Some(read) = self.reads.iter_mut().find(is_ours) {
            // Threads that share a queue can get here out of order.
            read.serial = read.serial.max(serial);
        } else {
            self.reads.retain(|read| !read.timeline.has_completed(read.serial));
            self.reads.push(stamp());
        }
    }

    fn is_like(&self, other: &Self) -> bool {
        let lender = |run: &Self| run.lent_on.as_ref().map(Arc::as_ptr);
        (&self.write, &self.reads, lender(self)) == (&other.write, &other.reads, lender(other))
            && self.host_error.is_none()
            && other.host_error.is_none()
    }
}

impl Usage {
    /// For `len` bytes, which are not written before the `earlier` commands have finished.
    pub fn new(len: usize, earlier: Vec<Stamp>, is_indivisible: bool) -> Self {
        let runs = Spans::new(len, Run { reads: earlier, ..Run::default() });
        Self { runs, len, is_indivisible, tidy_at: RUNS_BEFORE_TIDYING }
    }

    /// For an object that is used whole, as the bytes [`Usage::WHOLE`].
    pub fn of_an_object() -> Self {
        Self::new(Self::WHOLE.end, Vec::new(), false)
    }

    pub const WHOLE: &Range<usize> = &(0..1);

    pub fn all(&self) -> Range<usize> {
        0..self.len
    }

    fn runs(&self, bytes: &Range<usize>) -> impl Iterator<Item = &Run> {
        self.runs.within(bytes).map(|run| run.1)
    }

    pub fn last_writes(&self, bytes: &Range<usize>) -> LastWrites {
        let writes = self.runs(bytes).filter_map(|run| run.write.clone()).collect();
        LastWrites(writes, self.runs(bytes).find_map(|run| run.host_error.clone()))
    }

    /// Adds the unfinished commands that an access from `user`, or from the host, must wait for.
    #[inline]
    pub fn conflicts(
        &self,
        (bytes, access): (&Range<usize>, Access),
        user: Option<&Arc<Timeline>>,
        into: &mut Vec<Stamp>,
    ) -> Result<()> {
        let is_user =
            |timeline: &Arc<Timeline>| user.is_some_and(|user| Arc::ptr_eq(user, timeline));
        let (all, mut covered) = (self.all(), Ok(()));
        for run in self.runs(if self.is_indivisible { &all } else { bytes }) {
            // A timeline that has read since the write is behind it already.
            let write =
                run.write.iter().filter(|_| !run.reads.iter().any(|read| is_user(&read.timeline)));
            let reads = run.reads.iter().filter(|_| access == Access::Write);
            for stamp in write.chain(reads) {
                if !is_user(&stamp.timeline) && !stamp.timeline.has_completed(stamp.serial) {
                    into.push(stamp.clone());
                }
            }
            if let Some(lender) = run.lent_on.as_ref().filter(|lender| !is_user(lender)) {
                covered = covered.and(lender.after_foreign_work().map(|stamp| into.push(stamp)));
            }
        }
        covered
    }

    /// What must finish before the object is freed.
    pub fn unfinished(&self) -> Vec<Stamp> {
        let mut uses = Vec::new();
        // It fails only for foreign work that the driver can no longer run, or is only capturing.
        let _ = self.conflicts((&self.all(), Access::Write), None, &mut uses);
        uses
    }

    #[inline]
    pub fn record(
        &mut self,
        (bytes, access): (&Range<usize>, Access),
        timeline: &Arc<Timeline>,
        serial: u64,
    ) {
        let changed = self.runs.update(bytes, |run| run.record(access, timeline, serial));
        if changed > 1 || self.runs.count() >= self.tidy_at {
            self.tidy();
        }
    }

    /// Keeps the runs few, however many different slices a program takes.
    #[cold]
    fn tidy(&mut self) {
        let is_due = self.runs.count() >= self.tidy_at;
        let has_finished = |stamp: &Stamp| stamp.timeline.poll(stamp.serial).unwrap_or(false);
        for run in self.runs.values_mut().filter(|_| is_due) {
            run.reads.retain(|read| !has_finished(read));
            run.write.take_if(|it| has_finished(it) && !it.timeline.has_failed(it.serial));
        }
        self.runs.join(Run::is_like);
        if is_due {
            self.tidy_at = RUNS_BEFORE_TIDYING.max(2 * self.runs.count());
        }
    }

    /// Notes that the host wrote these bytes, after every earlier use.
    pub fn record_host_write(&mut self, bytes: &Range<usize>, outcome: &Result<()>) {
        self.runs.update(bytes, |run| {
            let (lent_on, host_error) = (run.lent_on.take(), outcome.clone().err());
            *run = Run { lent_on, host_error, ..Run::default() };
        });
        self.tidy();
    }

    /// Whether it is one run, of which this timeline has every use.
    pub fn is_only_on(&self, timeline: &Arc<Timeline>) -> bool {
        self.runs.count() == 1
            && self.runs(&self.all()).all(|run| {
                let users = run.write.iter().chain(&run.reads).map(|stamp| &stamp.timeline);
                users.chain(&run.lent_on).all(|user| Arc::ptr_eq(user, timeline))
            })
    }

    pub fn is_lent(&self, bytes: &Range<usize>) -> bool {
        self.runs(bytes).any(|run| run.lent_on.is_some())
    }

    /// Whether a use may not have reached its driver yet.
    pub fn is_held_back(&self) -> bool {
        let all = self.all();
        let mut uses = self.runs(&all).flat_map(|run| run.write.iter().chain(&run.reads));
        uses.any(|stamp| stamp.timeline.is_holding())
    }

    pub fn lend_on(&mut self, bytes: &Range<usize>, timeline: &Arc<Timeline>) {
        timeline.lend_buffer();
        self.runs.update(bytes, |run| run.lent_on = Some(timeline.clone()));
        self.runs.join(Run::is_like);
    }
}
