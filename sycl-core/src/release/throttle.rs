//! Bounds the memory of objects that were dropped while commands still used them.
//!
//! A host that never waits runs ahead of the device, and each temporary that it drops stays until the
//! device gets there. So whatever takes more memory first waits for the oldest of those commands, while
//! too much is outstanding. This only counts: a queue, the driver or `Releases` does the freeing.
//!
//! A queue that [stalls](Timeline::wait_unless_stalled) may be waiting for the program to go on. The
//! bound then gives way, as [`Allowance`] says.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex};

use super::allowance::{Allowance, MAX_STALLS};
use crate::backend::{DeviceType, Errc, Error, Result, lock};
use crate::device::Device;
use crate::order::{SyncPoint, Timeline};

/// The usual limit is one *share*: the device's memory divided by this.
const SHARE: u64 = 16;

/// The most that the usual limit is on a CPU, whose memory the rest of the program needs too.
const CPU_LIMIT: u64 = 32 << 20;

/// This many objects may be outstanding even beyond the usual limit, so that the device need not run out
/// of work. Together they may take this many sixteenths of the device's memory (see `SHARE`).
const LARGE_OBJECTS: usize = 2;

/// The least that an object counts as, for the records that the driver and the runtime keep of it.
const LEAST_BYTES: usize = 256;

/// Small objects are counted together, in about this many batches up to the limit.
const BATCHES: usize = 64;

/// Counts the memory that one context's dropped objects hold.
pub(crate) struct Throttle {
    /// The bytes that may be outstanding before allocations wait.
    usual_limit: usize,
    /// The most that large objects can raise the limit to.
    highest_limit: usize,
    /// The bytes of the device's memory.
    memory: usize,
    /// No driver is called under this lock.
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// What is outstanding on each timeline, by its address. No entry is empty.
    timelines: BTreeMap<usize, Outstanding>,
    /// The bytes on all timelines together. While this is low, nothing needs to look at each.
    bytes: usize,
    /// How many timelines were left when finished batches were last forgotten.
    left: usize,
    allowance: Allowance,
}

/// The dropped objects that one timeline uses. One that several use is counted for each.
struct Outstanding {
    timeline: Arc<Timeline>,
    /// In the order of their serials.
    batches: VecDeque<Batch>,
    bytes: usize,
    largest_object: usize,
    /// Whether a wait for the first batch has given up.
    has_stalled: bool,
}

/// Dropped objects whose `bytes` are free once command `serial` has finished.
struct Batch {
    serial: u64,
    bytes: usize,
}

impl Outstanding {
    fn new(timeline: &Arc<Timeline>) -> Self {
        let (batches, bytes, largest_object, has_stalled) = Default::default();
        Self { timeline: timeline.clone(), batches, bytes, largest_object, has_stalled }
    }

    /// Forgets the batches whose commands have finished, and returns their bytes.
    fn forget_finished(&mut self) -> usize {
        let before = self.bytes;
        while let Some(batch) =
            self.batches.pop_front_if(|it| self.timeline.has_completed(it.serial))
        {
            (self.bytes, self.has_stalled) = (self.bytes - batch.bytes, false);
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
        let at = self.batches.partition_point(|batch| batch.serial < serial);
        let nearest = at.min(self.batches.len().saturating_sub(1));
        match self.batches.get_mut(nearest).filter(|batch| batch.bytes + bytes < batch_limit) {
            Some(batch) => {
                *batch = Batch { serial: batch.serial.max(serial), bytes: batch.bytes + bytes }
            }
            None => self.batches.insert(at, Batch { serial, bytes }),
        }
    }

    fn may_stall(&self) -> bool {
        self.has_stalled || self.timeline.may_stall()
    }

    fn end_of_batch(&self, batch: usize) -> SyncPoint {
        SyncPoint { timeline: self.timeline.clone(), serial: self.batches[batch].serial }
    }
}

impl State {
    fn forget_finished(&mut self) {
        self.timelines.retain(|_, outstanding| {
            self.bytes -= outstanding.forget_finished();
            !outstanding.batches.is_empty()
        });
        self.left = self.timelines.len();
        if !self.timelines.values().any(|it| it.has_stalled) {
            self.allowance.withdraw(self.bytes);
        }
    }

    /// What is outstanding on the timelines that this thread can wait for without waiting for its
    /// own task.
    fn awaitable(&self) -> impl Iterator<Item = &Outstanding> {
        self.timelines.values().filter(|it| !it.timeline.may_follow_this_thread())
    }

    fn bytes_where(&self, may_stall: bool) -> usize {
        self.awaitable().filter(|it| it.may_stall() == may_stall).map(|it| it.bytes).sum()
    }

    /// Notes that a wait for `timeline` gave up. `earlier` is the number of stalls when the wait began.
    /// Returns whether the allowance could grow.
    fn note_a_stall(&mut self, timeline: &Arc<Timeline>, earlier: usize) -> bool {
        if let Some(outstanding) = self.timelines.get_mut(&Arc::as_ptr(timeline).addr()) {
            outstanding.has_stalled = true;
        }
        self.allowance.grow(earlier, self.bytes_where(true))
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
            memory: bytes(device.global_mem_size()),
            state: Mutex::default(),
        }
    }

    /// Counts an object that holds `bytes` until these `uses` have finished.
    pub fn add(&self, uses: &[SyncPoint], bytes: usize) {
        let bytes = bytes.max(LEAST_BYTES);
        for SyncPoint { timeline, serial } in uses {
            let state = &mut *lock(&self.state);
            if state.timelines.len() > 2 * state.left {
                state.forget_finished();
            }
            if !timeline.has_completed(*serial) {
                let outstanding = state.timelines.entry(Arc::as_ptr(timeline).addr());
                let outstanding = outstanding.or_insert_with(|| Outstanding::new(timeline));
                state.bytes = state.bytes - outstanding.forget_finished() + bytes;
                outstanding.add(*serial, bytes, self.usual_limit / BATCHES);
            }
        }
    }

    /// Blocks while more than the limit is outstanding. It fails once a stalled queue has used up its
    /// allowance. The caller has no timeline's lock.
    pub fn wait_for_room(&self) -> Result<()> {
        while let Some((SyncPoint { timeline, serial }, is_full)) = self.next_to_finish() {
            if !is_full {
                // Half of the limit is used. Polling records a fence now, so that a later wait ends at
                // this fence, and the device still has the newer commands to work on.
                let _ = timeline.poll(serial);
                break;
            }
            let stalls = lock(&self.state).allowance.stalls();
            if !timeline.wait_unless_stalled(serial)
                && !lock(&self.state).note_a_stall(&timeline, stalls)
            {
                let message = format!(
                    "cannot take more memory: dropped objects hold {} MiB for commands that have \
                     waited over {MAX_STALLS} seconds behind a host task or foreign work. Let that \
                     end and wait for the queue first, or reuse buffers instead of making new ones.",
                    lock(&self.state).bytes >> 20
                );
                return Err(Error::new(Errc::MemoryAllocation, message));
            }
        }
        Ok(())
    }

    /// The command to wait for if more than half of the limit is outstanding, and whether more than all
    /// of it is.
    fn next_to_finish(&self) -> Option<(SyncPoint, bool)> {
        let mut state = Some(lock(&self.state)).filter(|it| it.bytes > self.usual_limit / 2)?;
        state.forget_finished();
        let largest = state.timelines.values().map(|it| it.largest_object).max()?;
        let limit =
            largest.saturating_mul(LARGE_OBJECTS).clamp(self.usual_limit, self.highest_limit);
        let allowance = state.allowance.bytes(self.usual_limit, self.memory);
        let doubtful = state.bytes_where(true).saturating_sub(allowance);
        let bytes = state.bytes_where(false) + doubtful;
        let counted = state.awaitable().filter(|it| doubtful > 0 || !it.may_stall());
        let fullest = counted.max_by_key(|it| (!it.has_stalled, it.bytes))?;
        (bytes > limit / 2).then(|| (fullest.end_of_batch(0), bytes > limit))
    }

    /// Blocks until nothing is outstanding on the timelines that are `awaited` and do not stall. Returns
    /// whether any memory was outstanding that is free now.
    pub fn wait_for_all(&self, is_awaited: impl Fn(&Timeline) -> bool) -> bool {
        let state = lock(&self.state);
        let awaited =
            state.timelines.values().filter(|outstanding| is_awaited(&outstanding.timeline));
        let ends = Vec::from_iter(
            awaited.map(|it| [0, it.batches.len() - 1].map(|at| it.end_of_batch(at))),
        );
        drop(state);
        for [_, SyncPoint { timeline, serial }] in &ends {
            timeline.wait_unless_stalled(*serial);
        }
        lock(&self.state).forget_finished();
        ends.iter().any(|[first, _]| first.timeline.has_completed(first.serial))
    }
}
