//! One queue's commands, numbered from 1, and how far they have come.
//!
//! A timeline learns of progress from *checkpoints*: fences that it records after some commands,
//! only when something needs one. Reaching a checkpoint tells that all commands up to it have
//! finished, and that is when their faults are read.
//!
//! - Checkpoints are in the order of their serials.
//! - Only the last command's event can lack a fence. If the user keeps that event, the event gets a fence
//!   before the next command is enqueued.

mod checkpoints;
mod stall;
mod submission;
mod unfenced;

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::mem::take;
use std::sync::atomic::{self, AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

pub(crate) use submission::Submission;
use sycl_abi::Aspect;

use super::{DeferredQueue, EventState, Progress, ProgressPoint, is_deferred};
use crate::backend::{DivisionHandler, Error, Fence, MemoryImpl, Result, lock};
use crate::context::{Context, DeviceState, WeakContext};
use crate::device::Device;
use crate::fault::{Failures, QueueFaults};

/// The progress and the errors of one queue's commands. Buffers and events refer to this and not to
/// the queue, so they can outlive a native queue that the application destroys.
pub(crate) struct Timeline {
    device: Device,
    context: WeakContext,
    /// Every command up to this one has finished.
    completed: AtomicU64,
    /// The progress of the queue's deferred steps, which may still run after the queue is dropped.
    progress: Arc<Progress>,
    /// Whether a command may be behind foreign work, on this queue or on one that it has followed.
    follows_foreign_work: AtomicBool,
    state: Mutex<State>,
}

impl PartialEq for Timeline {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

#[derive(Default)]
struct State {
    /// What the device's queues share, for its fault pages. `None` once the context is dropped.
    shared: Option<Arc<DeviceState>>,
    /// The way to the native queue. `None` once the queue is dropped.
    deferred: Option<Arc<DeferredQueue>>,
    /// Whether foreign code has the native queue. A fence that is recorded later would then cover
    /// foreign work too, so each command is followed by one at once, apart from those in `unfenced.rs`.
    exposed: bool,
    /// As [`QueueImpl::may_save_fences`](crate::backend::QueueImpl::may_save_fences).
    may_save_fences: bool,
    /// The serial of the last launch that got no fence on an exposed queue, or zero.
    last_unfenced: u64,
    /// Whether foreign work on this queue may use one of our buffers.
    lends_buffers: bool,
    /// The serial of the last command.
    submitted: u64,
    /// The last command's event. If the user has not kept it, the next command reuses its
    /// allocation.
    last_event: Option<Arc<EventState>>,
    /// On an exposed queue, the fence after the last command, until a checkpoint needs it.
    last_fence: Option<Fence>,
    /// The last fence from [`Timeline::passing_fence_after`].
    passing_fence: Option<Checkpoint>,
    /// The fences that something may wait for, in order.
    checkpoints: VecDeque<Checkpoint>,
    /// The number of checkpoints at which the finished ones are next dropped.
    poll_at: usize,
    faults: QueueFaults,
    failures: Failures,
    /// Keeps PoCL's handler for divisions by zero set, with the serial of the last command that
    /// needs it.
    division_handler: Option<(u64, DivisionHandler)>,
}

/// A fence that is reached when command `serial` has finished.
#[derive(Clone)]
struct Checkpoint {
    serial: u64,
    fence: Fence,
}

/// One command on one timeline.
#[derive(Clone, PartialEq)]
pub(crate) struct SyncPoint {
    pub timeline: Arc<Timeline>,
    pub serial: u64,
}

impl SyncPoint {
    /// Leaves only the last command of each timeline. A queue runs in order, so waiting for those
    /// is waiting for all.
    pub fn keep_the_last_of_each_timeline(points: &mut Vec<Self>) {
        points.sort_unstable_by_key(|it| (Arc::as_ptr(&it.timeline), Reverse(it.serial)));
        points.dedup_by_key(|it| Arc::as_ptr(&it.timeline));
    }

    /// The key of a waiter for this command, which has this unique `number`.
    pub fn key(&self, number: u64) -> WaiterKey {
        WaiterKey { timeline: Arc::as_ptr(&self.timeline).addr(), serial: self.serial, number }
    }
}

/// Sorts whatever waits for commands by queue, and then by command. So a search for finished
/// commands can leave each queue at its first unfinished one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct WaiterKey {
    /// The address of the command's timeline.
    pub timeline: usize,
    pub serial: u64,
    /// Tells apart the waiters for one command.
    pub number: u64,
}

impl Timeline {
    pub fn new(
        context: &Context,
        device: &Device,
        shared: Arc<DeviceState>,
        deferred: &Arc<DeferredQueue>,
        exposed: bool,
    ) -> Arc<Self> {
        let (shared, queue) = (Some(shared), Some(deferred.clone()));
        let may_save_fences = deferred.native().may_save_fences();
        let state = State { shared, deferred: queue, exposed, may_save_fences, ..State::default() };
        let (completed, progress) = (AtomicU64::new(0), deferred.progress().clone());
        Arc::new(Self {
            device: device.clone(),
            context: context.downgrade(),
            completed,
            progress,
            follows_foreign_work: exposed.into(),
            state: Mutex::new(state),
        })
    }

    #[inline(always)]
    fn lock(&self) -> Locked<'_> {
        Locked { timeline: self, state: lock(&self.state) }
    }

    #[inline]
    pub fn has_completed(&self, serial: u64) -> bool {
        serial <= self.completed.load(Ordering::Acquire)
    }

    pub fn is_in(&self, context: &Context) -> bool {
        self.context.is(context)
    }

    /// The queue's context, or `None` once that is being dropped.
    pub fn context(&self) -> Option<Context> {
        self.context.upgrade()
    }

    /// Whether some command has not reached the driver yet.
    pub fn is_deferring(&self) -> bool {
        self.progress.is_deferring()
    }

    pub fn end_of_deferred_steps(&self) -> ProgressPoint {
        self.progress.end()
    }

    /// The earliest fence at or after command `serial`, or `None` if that has finished. With `for_later`,
    /// the returned fence stays usable after the native queue has gone.
    pub fn fence_after(&self, serial: u64, for_later: bool) -> Result<Option<Fence>> {
        let mut locked = self.lock();
        let Some(Checkpoint { fence, .. }) = locked.checkpoint_after(serial)? else {
            return Ok(None);
        };
        let relayed =
            if for_later && !is_deferred(&fence) { locked.relayed(&fence)? } else { None };
        Ok(Some(relayed.unwrap_or(fence)))
    }

    /// A fence at or after command `serial`, for another queue of the context to wait for at once. It tells this
    /// timeline nothing, so one native event can serve again and again. `None` if a checkpoint must serve.
    pub fn passing_fence_after(&self, serial: u64) -> Result<Option<Fence>> {
        let state = &mut *lock(&self.state);
        let has_checkpoint = state.checkpoints.back().is_some_and(|last| last.serial >= serial);
        let is_kept = state.last_event.as_ref().is_some_and(|it| Arc::strong_count(it) > 1);
        let may_pass = state.may_save_fences && !state.exposed && !has_checkpoint && !is_kept;
        let native = state.deferred.as_ref().and_then(|it| it.native_if_empty());
        let Some(native) = native.filter(|_| may_pass) else { return Ok(None) };
        if state.passing_fence.as_ref().is_none_or(|it| it.serial < serial) {
            let spare = state.passing_fence.take().map(|it| it.fence);
            let spare = spare.filter(|fence| Arc::strong_count(fence) == 1);
            // Another thread's wait for the spare came before it dropped its clone.
            atomic::fence(Ordering::Acquire);
            let fence = native.record(spare)?;
            state.passing_fence = Some(Checkpoint { serial: state.submitted, fence });
        }
        Ok(state.passing_fence.as_ref().map(|it| it.fence.clone()))
    }

    /// Records a fence for the last command's event, if the event has none. Every earlier event that the
    /// user kept has a fence already.
    pub fn fence_last_event(&self) -> Result<()> {
        self.lock().fence_kept_event()
    }

    /// Blocks until command `serial` has finished.
    pub fn wait(&self, serial: u64) -> Result<()> {
        if self.has_completed(serial) {
            return Ok(());
        }
        let mut locked = self.lock();
        let unfenced = locked.state.checkpoints.back().is_none_or(|last| last.serial < serial);
        if unfenced && !locked.state.exposed {
            return locked.finish();
        }
        let Some(checkpoint) = locked.checkpoint_after(serial)? else { return Ok(()) };
        drop(locked);
        checkpoint.fence.wait()?;
        self.lock().advance(checkpoint.serial);
        Ok(())
    }

    /// As `wait`, for a destructor. If no fence can be recorded it waits for the whole queue. If
    /// that fails too, the driver runs nothing in the queue any more.
    pub fn wait_ignoring_errors(&self, serial: u64) {
        let _ = self.wait(serial).or_else(|_| self.finish());
    }

    /// Blocks until all that is in the native queue has finished, foreign work included.
    pub fn finish(&self) -> Result<()> {
        self.lock().finish()
    }

    /// Whether command `serial` has finished, without blocking.
    pub fn poll(&self, serial: u64) -> Result<bool> {
        if !self.has_completed(serial) {
            let mut locked = self.lock();
            if !locked.is_hidden_by_a_capture(serial) {
                locked.checkpoint_after(serial)?;
            }
            locked.poll_checkpoints()?;
        }
        Ok(self.has_completed(serial))
    }

    pub fn submitted(&self) -> u64 {
        self.lock().state.submitted
    }

    pub fn last_event(&self) -> Option<Arc<EventState>> {
        self.lock().state.last_event.clone()
    }

    /// Whether a launch is known to have faulted before its report has been read.
    pub fn shows_a_fault(&self) -> bool {
        self.lock().state.faults.shows_a_fault()
    }

    /// The error of command `serial`, which has finished.
    pub fn outcome(&self, serial: u64) -> Result<()> {
        self.lock().state.failures.of(serial).map_or(Ok(()), Err)
    }

    pub fn has_failed(&self, serial: u64) -> bool {
        self.lock().state.failures.has(serial)
    }

    /// The oldest error that the queue has not reported.
    pub fn report_next(&self) -> Result<()> {
        self.lock().state.failures.report_next().map_or(Ok(()), Err)
    }

    pub fn take_uncollected(&self) -> Vec<Error> {
        self.lock().state.failures.take_uncollected()
    }

    /// Prepares for foreign code to get the native queue, by fencing the commands so far.
    pub fn expose(&self) -> Result<()> {
        let mut locked = self.lock();
        if !locked.state.exposed && locked.state.submitted > 0 {
            locked.checkpoint()?;
        }
        locked.state.exposed = true;
        self.note_foreign_work();
        Ok(())
    }

    /// On the native CPU, gives the queue a clone of dropped `memory` to free after all that is in it
    /// now. The free counts as a command with no event, and this returns its serial.
    pub fn try_hold(&self, memory: &Arc<dyn MemoryImpl>) -> Option<u64> {
        let mut locked = self.device.has(Aspect::Native).then(|| self.lock())?;
        locked.fence_kept_event().ok()?;
        let State { deferred, submitted, .. } = &mut *locked.state;
        let deferred = deferred.as_ref()?;
        deferred.begin(*submitted + 1);
        deferred.hold_memory(memory).then(|| {
            *submitted += 1;
            *submitted
        })
    }

    /// Notes that foreign work on this queue may use one of our buffers.
    pub fn lend_buffer(&self) {
        self.lock().state.lends_buffers = true;
    }

    /// A sync point after the foreign work that is in the queue now, or was when the queue was
    /// dropped. If the driver cannot record a fence, this waits for that work instead.
    pub fn after_foreign_work(self: &Arc<Self>) -> Result<SyncPoint> {
        let mut locked = self.lock();
        if locked.is_capturing() {
            return Err(Error::while_capturing(self.device.backend(), "use its buffers elsewhere"));
        }
        let covered = locked.cover_foreign_work();
        let point = SyncPoint { timeline: self.clone(), serial: locked.state.submitted };
        covered.or_else(|_| locked.finish()).map(|()| point)
    }

    /// Lets go of the native queue, after recording every fence that could be needed later. Returns
    /// the last command, and whether the fences were recorded.
    pub fn close(self: &Arc<Self>, after_foreign_work: bool) -> (SyncPoint, Result<()>) {
        let mut locked = self.lock();
        let fenced = locked.fence_everything(after_foreign_work);
        if fenced.is_err() && !self.is_deferring() {
            // With no fence to wait for later, this is the last chance to wait.
            let submitted = locked.state.submitted;
            locked.state.faults.seal();
            let _ = locked.state.deferred.as_ref().map(|deferred| deferred.finish());
            locked.advance(submitted);
        }
        let state = &mut *locked.state;
        (state.last_fence, state.passing_fence) = (None, None);
        (state.deferred, state.last_event) = (None, None);
        (SyncPoint { timeline: self.clone(), serial: state.submitted }, fenced)
    }

    /// Drops all of the timeline's native objects, as its context is dropped. The context has
    /// waited for every command.
    pub fn leave_the_context(&self) {
        let mut locked = self.lock();
        let state = &mut *locked.state;
        self.completed.store(state.submitted, Ordering::Release);
        state.division_handler = None;
        let natives = (take(&mut state.checkpoints), take(&mut state.faults), state.shared.take());
        drop(locked);
        drop(natives);
    }
}

/// A timeline with its lock held.
struct Locked<'a> {
    timeline: &'a Timeline,
    state: MutexGuard<'a, State>,
}
