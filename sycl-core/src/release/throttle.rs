//! Bounds the memory of objects that were dropped while commands still used them.
//!
//! A host that never waits runs ahead of the device, and each temporary that it drops stays until the
//! device gets there. So whatever takes more memory first waits for the oldest of those commands, while
//! too much is outstanding. This only counts: a queue, the driver or `Releases` does the freeing.
//!
//! A queue that [stalls](Timeline::wait_unless_stalled) may be waiting for the program to go on. The
//! bound then gives way by a factor, so that a program which fills a stalled queue is delayed only a
//! few times, and one whose host tasks are merely slow still takes little.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex};

use crate::backend::{DeviceType, lock};
use crate::device::Device;
use crate::order::{SyncPoint, Timeline};

/// The usual limit is a device's memory divided by this.
const SHARE: u64 = 16;

/// The most that the usual limit is on a CPU, whose memory the rest of the program needs too.
const CPU_LIMIT: u64 = 32 << 20;

/// This many objects may be outstanding however large they are, so that the device need not run dry.
/// They may take this many shares.
const LARGE_OBJECTS: usize = 2;

/// What any object costs in a driver's and our own records.
const LEAST_BYTES: usize = 256;

/// Small objects are counted together, in about this many batches up to the limit.
const BATCHES: usize = 64;

/// How many times more a stalled queue may come to hold before it is waited for again.
const GROWTH_PER_STALL: usize = 4;

/// One context's.
pub(crate) struct Throttle {
    /// In bytes, as is the next.
    usual_limit: usize,
    highest_limit: usize,
    /// No driver is called under this lock.
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// By their timelines' addresses. None is empty.
    backlogs: BTreeMap<usize, Outstanding>,
    /// Theirs together. While it is low, nothing needs to look at them all.
    bytes: usize,
    /// How many backlogs were left when the finished ones were last forgotten.
    left: usize,
    /// The bytes that do not count while they are on queues that may stall, since one has.
    allowance: usize,
}

/// The dropped objects that one timeline uses. One that several use is counted for each.
struct Outstanding {
    timeline: Arc<Timeline>,
    /// Each with the serial after which its bytes are free, in order.
    batches: VecDeque<(u64, usize)>,
    bytes: usize,
    largest_object: usize,
    /// Whether a wait for the first batch has given up.
    has_stalled: bool,
}

impl Outstanding {
    fn new(timeline: &Arc<Timeline>) -> Self {
        let (batches, bytes, largest_object, has_stalled) = Default::default();
        Self { timeline: timeline.clone(), batches, bytes, largest_object, has_stalled }
    }

    /// Returns the bytes that have become free.
    fn forget_finished(&mut self) -> usize {
        let before = self.bytes;
        while let Some(batch) = self.batches.pop_front_if(|it| self.timeline.has_completed(it.0)) {
            (self.bytes, self.has_stalled) = (self.bytes - batch.1, false);
        }
        if self.batches.is_empty() {
            self.largest_object = 0;
        }
        before - self.bytes
    }

    /// Counts an object in the nearest batch, if that stays below `batch_limit`, or else in a new one.
    fn add(&mut self, serial: u64, bytes: usize, batch_limit: usize) {
        self.bytes += bytes;
        self.largest_object = self.largest_object.max(bytes);
        let at = self.batches.partition_point(|batch| batch.0 < serial);
        let nearest = at.min(self.batches.len().saturating_sub(1));
        match self.batches.get_mut(nearest).filter(|batch| batch.1 + bytes < batch_limit) {
            Some(batch) => *batch = (batch.0.max(serial), batch.1 + bytes),
            None => self.batches.insert(at, (serial, bytes)),
        }
    }

    fn may_stall(&self) -> bool {
        self.has_stalled || self.timeline.may_stall()
    }

    fn point(&self, batch: usize) -> SyncPoint {
        SyncPoint { timeline: self.timeline.clone(), serial: self.batches[batch].0 }
    }
}

impl State {
    fn forget_finished(&mut self) {
        self.backlogs.retain(|_, backlog| {
            self.bytes -= backlog.forget_finished();
            !backlog.batches.is_empty()
        });
        self.left = self.backlogs.len();
        if !self.backlogs.values().any(|backlog| backlog.has_stalled) {
            self.allowance = 0;
        }
    }

    /// The backlogs that this thread can wait for.
    fn awaitable(&self) -> impl Iterator<Item = &Outstanding> {
        self.backlogs.values().filter(|backlog| !backlog.timeline.may_follow_this_thread())
    }

    fn bytes_where(&self, may_stall: bool) -> usize {
        self.awaitable().filter(|it| it.may_stall() == may_stall).map(|it| it.bytes).sum()
    }

    fn note_a_stall(&mut self, timeline: &Arc<Timeline>) {
        if let Some(backlog) = self.backlogs.get_mut(&Arc::as_ptr(timeline).addr()) {
            backlog.has_stalled = true;
        }
        self.allowance = self.bytes_where(true).saturating_mul(GROWTH_PER_STALL);
    }
}

impl Throttle {
    pub fn new(device: &Device) -> Self {
        let share = device.global_mem_size() / SHARE;
        let is_cpu = device.device_type() == DeviceType::Cpu;
        let bytes = |count: u64| usize::try_from(count).unwrap_or(usize::MAX);
        Self {
            usual_limit: bytes(if is_cpu { share.min(CPU_LIMIT) } else { share }),
            highest_limit: bytes(share).saturating_mul(LARGE_OBJECTS),
            state: Mutex::default(),
        }
    }

    /// Counts an object that holds `bytes` until these `uses` have finished.
    pub fn add(&self, uses: &[SyncPoint], bytes: usize) {
        let bytes = bytes.max(LEAST_BYTES);
        for SyncPoint { timeline, serial } in uses {
            let state = &mut *lock(&self.state);
            if state.backlogs.len() > 2 * state.left {
                state.forget_finished();
            }
            if !timeline.has_completed(*serial) {
                let backlog = state.backlogs.entry(Arc::as_ptr(timeline).addr());
                let backlog = backlog.or_insert_with(|| Outstanding::new(timeline));
                state.bytes = state.bytes - backlog.forget_finished() + bytes;
                backlog.add(*serial, bytes, self.usual_limit / BATCHES);
            }
        }
    }

    /// Blocks while more than the limit is outstanding. The caller has no timeline's lock.
    pub fn wait_for_room(&self) {
        while let Some((SyncPoint { timeline, serial }, is_full)) = self.next_to_finish() {
            if !is_full {
                // This records a fence half way, and a later wait for that leaves the device the rest to do.
                return drop(timeline.poll(serial));
            } else if !timeline.wait_unless_stalled(serial) {
                lock(&self.state).note_a_stall(&timeline);
            }
        }
    }

    /// The command to wait for if more than half of the limit is outstanding, and whether more than all
    /// of it is.
    fn next_to_finish(&self) -> Option<(SyncPoint, bool)> {
        let mut state = Some(lock(&self.state)).filter(|it| it.bytes > self.usual_limit / 2)?;
        state.forget_finished();
        let largest = state.backlogs.values().map(|backlog| backlog.largest_object).max()?;
        let limit =
            largest.saturating_mul(LARGE_OBJECTS).clamp(self.usual_limit, self.highest_limit);
        let doubtful = state.bytes_where(true).saturating_sub(state.allowance);
        let bytes = state.bytes_where(false) + doubtful;
        let counted = state.awaitable().filter(|it| doubtful > 0 || !it.may_stall());
        let fullest = counted.max_by_key(|it| (!it.has_stalled, it.bytes))?;
        (bytes > limit / 2).then(|| (fullest.point(0), bytes > limit))
    }

    /// Blocks until nothing is outstanding on the timelines that are `awaited` and do not stall. Returns
    /// whether any memory was outstanding that is free now.
    pub fn wait_for_all(&self, is_awaited: impl Fn(&Timeline) -> bool) -> bool {
        let state = lock(&self.state);
        let awaited = state.backlogs.values().filter(|backlog| is_awaited(&backlog.timeline));
        let ends =
            Vec::from_iter(awaited.map(|it| [0, it.batches.len() - 1].map(|at| it.point(at))));
        drop(state);
        for [_, SyncPoint { timeline, serial }] in &ends {
            timeline.wait_unless_stalled(*serial);
        }
        lock(&self.state).forget_finished();
        ends.iter().any(|[first, _]| first.timeline.has_completed(first.serial))
    }
}
