//! A buffer's copies in other contexts than its own.
//!
//! For each byte one copy, the *primary*, has the last write. Another copy gets the byte from the primary
//! when a command first needs it, and serves readers until the next write. Bytes that are exported to
//! foreign code may be written at any time, so they have no lasting copies: each command gets a temporary
//! one.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::{
    Allocation, Intent, PendingTransfers, Region, Reuse, Segment, Segments, Storage, TemporaryCopy,
    TransferError, allocate, first_error,
};
use crate::backend::{Placement, Result, lock};
use crate::context::Context;
use crate::order::{Access, OrderedQueue, RangeMap, SyncPoint, Timeline};
use crate::release::PostponedCallbacks;

/// The number of the buffer's own memory among its copies. Those in other contexts count from 1.
const HOME: usize = 0;

/// Finished transfers are forgotten when there are this many runs, or twice as many as were left last
/// time.
const RUNS_BEFORE_TIDYING: usize = 32;

pub(super) struct Copies {
    /// The copies in other contexts.
    others: Vec<(Allocation, Context)>,
    /// For each byte, the number of the copy that has its last write.
    primaries: RangeMap<usize>,
    /// The state of each byte, for each copy. Each copy has runs of its own, so that a copy which is
    /// wholly current is a single run, however scattered the last writes are.
    states: Vec<RangeMap<State>>,
    /// The shortcuts of each copy.
    shortcuts: Vec<Shortcuts>,
    /// The number of runs in a copy at which all its finished transfers are next forgotten.
    tidy_at: usize,
}

/// Notes that let a use of one copy skip the transfers that its queue already waits for. Deferred
/// transfers cannot be tidied away, so each use would otherwise walk them all again.
#[derive(Default)]
struct Shortcuts {
    /// For each timeline, by its address: the bytes that are not stale, and whose transfers the timeline
    /// already waits for. Only uses of many runs are noted.
    followed: BTreeMap<usize, (Arc<Timeline>, RangeMap<bool>)>,
    /// The first error of any transfer to the copy. A use that skips transfers checks this in place of
    /// their own errors. Once it is set, no use skips any.
    any_error: TransferError,
}

/// What a copy has of some bytes.
#[derive(Clone)]
enum State {
    Stale,
    /// A transfer is bringing the bytes, or has failed to.
    Arriving(SyncPoint, TransferError),
    Current,
}

impl State {
    fn transfer(&self) -> Option<(&SyncPoint, &TransferError)> {
        if let Self::Arriving(point, outcome) = self { Some((point, outcome)) } else { None }
    }
}

impl PartialEq for State {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Stale, Self::Stale) | (Self::Current, Self::Current) => true,
            (Self::Arriving(own, _), Self::Arriving(other, _)) => own == other,
            _ => false,
        }
    }
}

impl Copies {
    fn new(len: usize) -> Self {
        let (primaries, states) =
            (RangeMap::new(len, HOME), vec![RangeMap::new(len, State::Current)]);
        let shortcuts = vec![Shortcuts::default()];
        Self { others: Vec::new(), primaries, states, shortcuts, tidy_at: RUNS_BEFORE_TIDYING }
    }

    fn number_of(&self, context: &Context, home: &Context) -> Option<usize> {
        let others = self.others.iter().map(|other| &other.1);
        [home].into_iter().chain(others).position(|it| it == context)
    }

    fn transfers(
        &self,
        copy: usize,
        bytes: &Range<usize>,
    ) -> impl Iterator<Item = (&SyncPoint, &TransferError)> {
        self.states[copy].within(bytes).filter_map(|run| run.1.transfer())
    }

    /// Makes `copy` the only one that has these bytes.
    fn note_write(&mut self, bytes: &Range<usize>, copy: usize) {
        self.primaries.update(bytes, |primary| *primary = copy);
        for (number, states) in self.states.iter_mut().enumerate() {
            let state = if number == copy { State::Current } else { State::Stale };
            states.update(bytes, |it| *it = state.clone());
            for (_, followed) in self.shortcuts[number].followed.values_mut() {
                followed.update(bytes, |it| *it &= number == copy);
            }
        }
    }

    /// The parts of `bytes` that are stale in `copy`, or whose transfers `timeline` does not wait for
    /// yet. `None` if there is no shortcut, so that all of `bytes` must be checked.
    fn unfollowed(
        &self,
        copy: usize,
        bytes: &Range<usize>,
        timeline: &Arc<Timeline>,
    ) -> Option<Vec<Range<usize>>> {
        let Shortcuts { followed, any_error } = &self.shortcuts[copy];
        let (_, followed) = followed.get(&Arc::as_ptr(timeline).addr())?;
        (any_error.get().is_none() && self.has_many_runs(copy, bytes))
            .then(|| followed.within(bytes).filter(|run| !run.1).map(|run| run.0).collect())
    }

    /// Notes that none of `bytes` is stale, and that `timeline` follows their transfers.
    fn note_followed(&mut self, copy: usize, bytes: &Range<usize>, timeline: &Arc<Timeline>) {
        if self.has_many_runs(copy, bytes) {
            let followed = self.shortcuts[copy].followed.entry(Arc::as_ptr(timeline).addr());
            let new = || (timeline.clone(), RangeMap::new(usize::MAX, false));
            followed.or_insert_with(new).1.update(bytes, |it| *it = true);
        } else if self.states[copy].count() <= RUNS_BEFORE_TIDYING {
            self.shortcuts[copy].followed.clear();
        }
    }

    fn has_many_runs(&self, copy: usize, bytes: &Range<usize>) -> bool {
        self.states[copy].within(bytes).nth(RUNS_BEFORE_TIDYING).is_some()
    }

    /// Marks as current those of `bytes` whose transfers to `copy` have succeeded. Once the copy
    /// has many runs, it does so for `all` bytes.
    fn tidy(&mut self, copy: usize, bytes: &Range<usize>, all: &Range<usize>) {
        let is_due = self.states[copy].count() >= self.tidy_at;
        let bytes = if is_due { all } else { bytes };
        // Polling the driver is worth its cost only if many transfers would otherwise be walked
        // again.
        let mut may_ask = self.transfers(copy, bytes).nth(RUNS_BEFORE_TIDYING).is_some();
        self.states[copy].update(bytes, |state| {
            let State::Arriving(SyncPoint { timeline, serial }, error) = state else { return };
            may_ask = may_ask && timeline.poll(*serial).unwrap_or(false);
            if timeline.has_completed(*serial) && error.get().is_none() {
                *state = State::Current;
            }
        });
        if is_due {
            let most = self.states.iter().map(RangeMap::count).max().unwrap_or(0);
            self.tidy_at = RUNS_BEFORE_TIDYING.max(2 * most);
        }
    }
}

impl Region {
    fn segment_in(&self, copies: &Copies, copy: usize, bytes: Range<usize>) -> Segment {
        let (allocation, context) = match copy.checked_sub(1).map(|other| &copies.others[other]) {
            Some((allocation, context)) => (allocation, context),
            None => (self.storage.home.as_ref().expect("it has bytes"), self.context()),
        };
        allocation.segment(bytes, context)
    }

    /// The segments that have the region's last writes, in order.
    pub(super) fn primaries(&self) -> Segments {
        Segments(match &*lock(&self.storage.copies) {
            Some(copies) => {
                let runs = copies.primaries.within(&self.bytes);
                runs.map(|(bytes, &primary)| self.segment_in(copies, primary, bytes)).collect()
            }
            None => self.home().into_iter().collect(),
        })
    }

    /// Notes a write to this copy that is ordered after every earlier use.
    pub(super) fn note_write(&self, copy: usize) {
        if let Some(copies) = &mut *lock(&self.storage.copies) {
            copies.note_write(&self.bytes, copy);
        }
    }

    /// As `note_write`, for a write to each byte's primary copy. All other copies become stale.
    pub(super) fn outdate_copies(&self) {
        if let Some(copies) = &mut *lock(&self.storage.copies) {
            let primaries = copies.primaries.within(&self.bytes).map(|(bytes, &it)| (bytes, it));
            for (bytes, primary) in Vec::from_iter(primaries) {
                copies.note_write(&bytes, primary);
            }
        }
    }

    /// Whether the buffer's own memory has the last writes.
    pub(crate) fn is_at_home(&self) -> bool {
        let copies = lock(&self.storage.copies);
        copies.iter().flat_map(|it| it.primaries.within(&self.bytes)).all(|run| *run.1 == HOME)
    }

    /// Returns the error of a transfer that failed to bring the region to `context`, if there is
    /// one.
    fn failed_transfers(&self, context: &Context) -> Result<()> {
        let Some(copies) = &*lock(&self.storage.copies) else { return Ok(()) };
        let Some(copy) = copies.number_of(context, self.context()) else { return Ok(()) };
        if copies.shortcuts[copy].any_error.get().is_none() {
            return Ok(());
        }
        first_error(&Vec::from_iter(copies.transfers(copy, &self.bytes).map(|it| it.1.clone())))
    }

    /// The memory in which the next command on `queue` finds the region, which is neither empty nor
    /// blank. It allocates and fills a copy in the queue's context if one is needed.
    pub(super) fn segment_among_copies<'a>(
        &'a self,
        queue: &OrderedQueue,
        intent: Intent,
        pending: &mut PendingTransfers<'a>,
    ) -> Result<Segment> {
        let (context, storage) = (queue.context(), &*self.storage);
        let is_home = context == self.context();
        if let Some(home) =
            self.home().filter(|_| is_home && !storage.has_copies.load(Ordering::Relaxed))
        {
            return Ok(home);
        }
        // A command gets a temporary copy if the lasting one failed to arrive, since other commands may
        // still be using the lasting copy. A temporary copy also serves for exported bytes, and for a
        // part of a buffer where the driver moves allocations whole.
        let cannot_share = || {
            self.usage().is_lent(&self.bytes)
                || !self.is_whole() && context.native().moves_whole_allocations()
        };
        if self.failed_transfers(context).is_err() || !is_home && cannot_share() {
            return self.temporary_segment(queue, intent, pending);
        }
        // Allocating can take long, so the copy is allocated before the lock is taken.
        let number = |copies: &Copies| copies.number_of(context, self.context());
        let has_one = is_home || lock(&storage.copies).as_ref().and_then(number).is_some();
        let allocate = || allocate(queue, storage.bytes, Placement::Device, Reuse::Idle);
        let new = (!has_one).then(allocate).transpose()?;
        let _postponed = PostponedCallbacks::begin();
        let mut copies = lock(&storage.copies);
        let copies = copies.get_or_insert_with(|| {
            storage.has_copies.store(true, Ordering::Relaxed);
            Copies::new(storage.bytes)
        });
        let copy = number(copies).unwrap_or_else(|| {
            copies.others.extend(new.map(|new| (new.allocation, context.clone())));
            copies.states.push(RangeMap::new(storage.bytes, State::Stale));
            copies.shortcuts.push(Shortcuts::default());
            copies.others.len()
        });
        if intent != Intent::Replace {
            self.fetch_missing(copies, copy, queue, pending)?;
        }
        pending.transfers().written.extend((intent != Intent::Read).then_some((self, Some(copy))));
        Ok(self.segment_in(copies, copy, self.bytes.clone()))
    }

    /// Orders `queue` after the transfers that make this copy current, and starts any that it lacks.
    fn fetch_missing(
        &self,
        copies: &mut Copies,
        copy: usize,
        queue: &OrderedQueue,
        pending: &mut PendingTransfers<'_>,
    ) -> Result<()> {
        let any_error = copies.shortcuts[copy].any_error.clone();
        let (mut points, needed) = (Vec::new(), &mut pending.transfers().needed);
        let parts = copies.unfollowed(copy, &self.bytes, &queue.timeline);
        needed.extend(parts.is_some().then(|| any_error.clone()));
        for part in parts.as_deref().unwrap_or(std::slice::from_ref(&self.bytes)) {
            copies.tidy(copy, part, &self.storage.all());
            let stale = copies.states[copy].within(part).filter(|run| *run.1 == State::Stale);
            let missing = stale.flat_map(|(bytes, _)| copies.primaries.within(&bytes));
            for (bytes, primary) in Vec::from_iter(missing.map(|(bytes, &it)| (bytes, it))) {
                let [from, to] =
                    [primary, copy].map(|it| self.segment_in(copies, it, bytes.clone()));
                let (point, error) = self.transfer(queue, from, to, any_error.clone())?;
                let arriving = State::Arriving(point, error);
                copies.states[copy].update(&bytes, |state| *state = arriving.clone());
            }
            for (point, error) in copies.transfers(copy, part) {
                points.push(point.clone());
                needed.push(error.clone());
            }
        }
        queue.follow(points)?;
        copies.note_followed(copy, &self.bytes, &queue.timeline);
        Ok(())
    }

    /// A copy of the region for the next command alone. If the command writes, it is copied back.
    fn temporary_segment<'a>(
        &'a self,
        queue: &OrderedQueue,
        intent: Intent,
        pending: &mut PendingTransfers<'a>,
    ) -> Result<Segment> {
        let (sources, len) = (self.primaries(), self.bytes.len());
        let allocation = allocate(queue, len, Placement::Device, Reuse::Idle)?.allocation;
        let segment = allocation.segment(0..len, queue.context());
        for (from, part) in sources.with_ranges().filter(|_| intent != Intent::Replace) {
            let (_, error) =
                self.transfer(queue, from.clone(), segment.part(part), Arc::default())?;
            pending.transfers().needed.push(error);
        }
        let is_written = intent != Intent::Read;
        pending.transfers().written.extend(is_written.then_some((self, None)));
        let write_back_to = is_written.then_some(sources);
        let copy = TemporaryCopy { allocation, segment: segment.clone(), write_back_to };
        pending.transfers().temporary.push(copy);
        Ok(segment)
    }

    /// Submits a copy between two contexts, which counts as a read of `from`. It need not wait for
    /// earlier uses of `to`: that copy is stale, so they came before the last write.
    fn transfer(
        &self,
        queue: &OrderedQueue,
        from: Segment,
        to: Segment,
        any_error: TransferError,
    ) -> Result<(SyncPoint, TransferError)> {
        let (outcome, moved) =
            (TransferError::default(), self.at(from.bytes.clone(), from.bytes.len()));
        log::debug!(target: "sycl", "moving {} bytes from {:?} to {:?}", moved.len, from.context, to.context);
        let shared = outcome.clone();
        let copy = move |drained: Result<()>| {
            // SAFETY: `from` has the last write, and nothing uses `to` until this has finished.
            let copied = drained.and_then(|()| unsafe { from.copy_to(&to) });
            if let Err(error) = copied {
                let _ = any_error.set(error.clone());
                let _ = shared.set(error);
            }
            Ok(())
        };
        let uses = [moved.tracked(Access::Read)];
        let event = PendingTransfers::default().submit_on_host(queue, "transfer", &uses, copy)?;
        Ok((event.command().expect("a submitted command has a serial").clone(), outcome))
    }

    /// Brings the region's last writes into the buffer's own memory, waits for them, and makes that
    /// memory the primary copy.
    pub(super) fn bring_home(&self, queue: &OrderedQueue) -> Result<()> {
        self.failed_transfers(self.context())?;
        let mut pending = PendingTransfers::default();
        self.address_on(queue, Intent::Read, &mut pending)?;
        queue.deferred.flush()?;
        first_error(&pending.transfers().needed)?;
        self.note_write(HOME);
        Ok(())
    }
}

impl Storage {
    pub(super) fn release_copies(&mut self) {
        *self.has_copies.get_mut() = false;
        let copies = lock(&self.copies).take();
        for (allocation, context) in copies.into_iter().flat_map(|copies| copies.others) {
            self.release(allocation, &context);
        }
    }
}
