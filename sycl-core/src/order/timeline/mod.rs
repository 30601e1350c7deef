//! One queue's commands, numbered from 1.

mod stall;
mod submission;

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::mem::take;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

pub(crate) use submission::Submission;
use sycl_compiler::Aspect;

use super::{DeferredQueue, EventState, Position, Progress, is_deferred, native_fence};
use crate::backend::{Command, DivisionHandler, Error, Fence, MemoryImpl, Result, lock};
use crate::context::{Context, DeviceState, WeakContext};
use crate::device::Device;
use crate::fault::{Failures, QueueFaults};

/// Finished checkpoints are dropped when there are this many, or twice as many as were left last
/// time.
const CHECKPOINTS_BEFORE_POLLING: usize = 32;

/// Buffers and events refer to this and not to the queue, so they can outlive a kept native queue.
pub(crate) struct Timeline {
    device: Device,
    context: WeakContext,
    /// Every command up to this one has finished.
    completed: AtomicU64,
    /// The gate's, which outlives it.
    progress: Arc<Progress>,
    /// Whether a command may be behind foreign work, on this queue or on one that it has followed.
    follows_foreign_work: AtomicBool,
    state: Mutex<State>,
}

struct State {
    /// `None` once the context is dropped.
    shared: Option<Arc<DeviceState>>,
    /// `None` once the queue is dropped.
    deferred: Option<Arc<DeferredQueue>>,
    /// Whether foreign code has the native queue. Then a late fence would cover foreign work, so
    /// each command is followed by one at once.
    exposed: bool,
    /// Whether foreign work on this queue may use one of our buffers.
    lends_buffers: bool,
    submitted: u64,
    /// The last command's event. If nobody kept it, the next command takes it over.
    newest: Option<Arc<EventState>>,
    /// On an exposed queue, the fence after the last command, until a checkpoint needs it.
    tip: Option<Fence>,
    /// Fences that something may wait for, each after the command with that serial.
    checkpoints: VecDeque<(u64, Fence)>,
    poll_at: usize,
    faults: QueueFaults,
    failures: Failures,
    /// With the last command that needs it.
    division_handler: Option<(u64, DivisionHandler)>,
}

/// One command on one timeline.
#[derive(Clone)]
pub(crate) struct SyncPoint {
    pub timeline: Arc<Timeline>,
    pub serial: u64,
}

impl PartialEq for SyncPoint {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.timeline, &other.timeline) && self.serial == other.serial
    }
}

impl SyncPoint {
    /// A queue runs in order, so waiting for what is left is waiting for all.
    pub fn keep_the_last_of_each_timeline(points: &mut Vec<Self>) {
        points.sort_unstable_by_key(|it| (Arc::as_ptr(&it.timeline), Reverse(it.serial)));
        points.dedup_by_key(|it| Arc::as_ptr(&it.timeline));
    }
}

impl Timeline {
    pub fn new(
        context: &Context,
        device: &Device,
        shared: Arc<DeviceState>,
        deferred: &Arc<DeferredQueue>,
        exposed: bool,
    ) -> Arc<Self> {
        let state = State {
            shared: Some(shared),
            deferred: Some(deferred.clone()),
            exposed,
            lends_buffers: false,
            submitted: 0,
            newest: None,
            tip: None,
            checkpoints: VecDeque::new(),
            poll_at: CHECKPOINTS_BEFORE_POLLING,
            faults: QueueFaults::default(),
            failures: Failures::default(),
            division_handler: None,
        };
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

    /// `None` once the context is being dropped.
    pub fn context(&self) -> Option<Context> {
        self.context.upgrade()
    }

    /// Whether some command has not reached the driver yet.
    pub fn is_deferring(&self) -> bool {
        self.progress.is_deferring()
    }

    pub fn end_of_deferred_steps(&self) -> Position {
        self.progress.end()
    }

    /// The earliest fence at or after command `serial`, or `None` if that has finished. One that is
    /// `for_later` stays usable after the native queue has gone.
    pub fn fence_after(&self, serial: u64, for_later: bool) -> Result<Option<Fence>> {
        let mut locked = self.lock();
        let Some((_, fence)) = locked.checkpoint_after(serial)? else { return Ok(None) };
        let relayed =
            if for_later && !is_deferred(&fence) { locked.relayed(&fence)? } else { None };
        Ok(Some(relayed.unwrap_or(fence)))
    }

    /// Makes sure that the last command's event has a fence of its own. Every other event has one.
    pub fn fence_newest(&self) -> Result<()> {
        self.lock().fence_kept_event()
    }

    /// Blocks until command `serial` has finished.
    pub fn wait(&self, serial: u64) -> Result<()> {
        if self.has_completed(serial) {
            return Ok(());
        }
        let mut locked = self.lock();
        let unfenced = locked.state.checkpoints.back().is_none_or(|last| last.0 < serial);
        if unfenced && !locked.state.exposed {
            return locked.finish();
        }
        let Some((reached, fence)) = locked.checkpoint_after(serial)? else { return Ok(()) };
        drop(locked);
        fence.wait()?;
        self.lock().advance(reached);
        Ok(())
    }

    /// As `wait`, for a destructor. A fence may be impossible to record, but a driver that cannot
    /// wait for a whole queue runs nothing in it any more.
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
            locked.checkpoint_after(serial)?;
            locked.poll_checkpoints()?;
        }
        Ok(self.has_completed(serial))
    }

    pub fn submitted(&self) -> u64 {
        self.lock().state.submitted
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

    /// Prepares for foreign code to get the native queue.
    pub fn expose(&self) -> Result<()> {
        let mut locked = self.lock();
        if !locked.state.exposed && locked.state.submitted > 0 {
            locked.checkpoint()?;
        }
        locked.state.exposed = true;
        self.note_foreign_work();
        Ok(())
    }

    /// Offers the queue a clone of `memory`, to drop after all that is in it now. If it takes one, that
    /// drop is a command without an event, whose serial is returned.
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

    pub fn lend_buffer(&self) {
        self.lock().state.lends_buffers = true;
    }

    /// A stamp after the foreign work that is in the queue now, or was when the queue was dropped.
    /// If the driver cannot record a fence, it waits for that work instead.
    pub fn after_foreign_work(self: &Arc<Self>) -> Result<SyncPoint> {
        let mut locked = self.lock();
        if locked.is_capturing() {
            return Err(Error::while_capturing(self.device.backend(), "use its buffers elsewhere"));
        }
        let covered = locked.cover_foreign_work();
        let point = SyncPoint { timeline: self.clone(), serial: locked.state.submitted };
        covered.or_else(|_| locked.finish()).map(|()| point)
    }

    /// Lets go of the native queue, after recording whatever could be asked of it later.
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
        (state.deferred, state.newest, state.tip) = (None, None, None);
        (SyncPoint { timeline: self.clone(), serial: state.submitted }, fenced)
    }

    /// Drops all that is the driver's. The context has waited for every command.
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

struct Locked<'a> {
    timeline: &'a Timeline,
    state: MutexGuard<'a, State>,
}

impl Locked<'_> {
    /// Notes that every command up to `serial` has finished, and reads their faults.
    fn advance(&mut self, serial: u64) {
        let (Timeline { device, completed, progress, .. }, state) =
            (self.timeline, &mut *self.state);
        for (serial, error) in progress.take_errors(serial) {
            state.failures.push(serial, error);
        }
        if let Some(shared) = &state.shared {
            state.faults.collect(serial, device, &shared.fault_pages, &mut state.failures);
        }
        while state.checkpoints.pop_front_if(|checkpoint| checkpoint.0 <= serial).is_some() {}
        // A command that was refused never got the serial that it asked for.
        state.division_handler.take_if(|it| it.0.min(state.submitted) <= serial);
        // The lock keeps other writers out. ThreadSanitizer would not see a `fetch_max`.
        completed.store(serial.max(completed.load(Ordering::Relaxed)), Ordering::Release);
    }

    fn finish(mut self) -> Result<()> {
        let Some(deferred) = self.state.deferred.clone() else { return Ok(()) };
        let (timeline, submitted) = (self.timeline, self.state.submitted);
        if self.is_capturing() {
            return Err(Error::while_capturing(timeline.device.backend(), "wait for it"));
        }
        // A read behind foreign work would hold up whoever waits for our commands alone.
        let reads_on = deferred.native_if_empty().filter(|_| !self.state.exposed);
        self.state.faults.seal_on(reads_on);
        // A task that is submitted later may wait for this thread.
        let end = deferred.end();
        drop(self);
        end.map_or(Ok(()), |end| end.wait())?;
        deferred.native().finish()?;
        timeline.lock().advance(submitted);
        Ok(())
    }

    /// Fences are reached in order, so a few questions find the last that has been.
    fn poll_checkpoints(&mut self) -> Result<()> {
        let checkpoints = &self.state.checkpoints;
        let (mut reached, mut unreached) = (0, checkpoints.len());
        // Most often none has been, or all.
        let mut guesses = [0, unreached.saturating_sub(1)].into_iter();
        let mut outcome = Ok(());
        while reached < unreached {
            let asked = guesses.next().unwrap_or(reached.midpoint(unreached));
            match checkpoints[asked].1.is_complete() {
                Ok(true) => reached = asked + 1,
                answer => (unreached, outcome) = (asked, answer.map(drop)),
            }
        }
        if let Some(last) = reached.checked_sub(1) {
            self.advance(checkpoints[last].0);
        }
        outcome
    }

    /// Makes the last checkpoint one after the last command.
    fn checkpoint(&mut self) -> Result<()> {
        if self.state.checkpoints.len() >= self.state.poll_at {
            self.poll_checkpoints()?;
            self.state.poll_at = CHECKPOINTS_BEFORE_POLLING.max(2 * self.state.checkpoints.len());
        }
        let state = &mut *self.state;
        if state.checkpoints.back().is_some_and(|last| last.0 == state.submitted) {
            return Ok(());
        }
        let fence = match (state.tip.take(), &state.deferred) {
            (Some(tip), _) => tip,
            (None, Some(deferred)) => {
                state.faults.seal_on(deferred.native_if_empty());
                deferred.record(None)?
            }
            (None, None) => return Ok(()),
        };
        if let Some(newest) = &state.newest {
            newest.set_fence(&fence);
        }
        state.checkpoints.push_back((state.submitted, fence));
        state.faults.seal();
        Ok(())
    }

    fn checkpoint_after(&mut self, serial: u64) -> Result<Option<(u64, Fence)>> {
        if self.timeline.has_completed(serial) {
            return Ok(None);
        }
        if self.state.checkpoints.back().is_none_or(|last| last.0 < serial) {
            self.checkpoint()?;
        }
        let checkpoints = &self.state.checkpoints;
        Ok(checkpoints.get(checkpoints.partition_point(|earlier| earlier.0 < serial)).cloned())
    }

    /// An event that somebody kept must not come to wait for later commands.
    #[inline]
    fn fence_kept_event(&mut self) -> Result<()> {
        match &self.state.newest {
            Some(newest) if Arc::strong_count(newest) > 1 && !newest.has_fence() => {
                self.checkpoint()
            }
            _ => Ok(()),
        }
    }

    fn is_capturing(&self) -> bool {
        self.state.exposed
            && self.state.deferred.as_ref().is_some_and(|it| it.native().is_capturing())
    }

    /// Counts what foreign code has enqueued so far as a command of ours, without an event.
    fn cover_foreign_work(&mut self) -> Result<()> {
        self.fence_kept_event()?;
        let state = &mut *self.state;
        let Some(deferred) = state.deferred.as_ref().filter(|_| state.exposed) else {
            return Ok(());
        };
        if deferred.native_if_empty().is_some_and(|native| native.is_idle()) {
            let submitted = state.submitted;
            state.faults.seal();
            self.advance(submitted);
        } else {
            state.tip = Some(deferred.record(None)?);
            state.submitted += 1;
            state.newest = None;
        }
        Ok(())
    }

    fn fence_everything(&mut self, foreign_work_too: bool) -> Result<()> {
        self.fence_kept_event()?;
        if (foreign_work_too || self.state.lends_buffers) && !self.is_capturing() {
            self.cover_foreign_work()?;
        }
        self.checkpoint_after(self.state.submitted)?;
        self.poll_checkpoints()?;
        self.relay_checkpoints()
    }

    /// Replaces the checkpoints with one that outlives the native queue, where the driver needs
    /// that.
    fn relay_checkpoints(&mut self) -> Result<()> {
        if let Some((serial, last)) = self.state.checkpoints.back()
            && let Some(relayed) = self.relayed(last)?
        {
            self.state.checkpoints = [(*serial, relayed)].into();
        }
        Ok(())
    }

    /// A fence after this one that outlives the native queue, if this one does not.
    fn relayed(&self, fence: &Fence) -> Result<Option<Fence>> {
        let Some(native) = self.state.deferred.as_ref().and_then(|it| it.native_if_empty()) else {
            return Ok(None);
        };
        let Some(fence) = native_fence(fence)? else { return Ok(None) };
        let Some(relay) = native.relay().transpose()? else { return Ok(None) };
        // SAFETY: the relay is of the same context, and a backend that has one needs no fence kept.
        unsafe { relay.enqueue(Command::Wait(fence))? };
        relay.record(None).map(Some)
    }
}
