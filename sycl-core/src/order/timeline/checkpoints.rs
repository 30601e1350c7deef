//! How a timeline records checkpoints and learns of progress from them, with its lock held.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::{Checkpoint, Locked, Timeline};
use crate::backend::{Command, Error, Fence, Result};
use crate::order::native_fence;

/// Finished checkpoints are dropped when there are this many, or twice as many as were left last
/// time.
const CHECKPOINTS_BEFORE_POLLING: usize = 32;

impl Locked<'_> {
    /// Notes that every command up to `serial` has finished, and reads their faults.
    pub(super) fn advance(&mut self, serial: u64) {
        let (Timeline { device, completed, progress, .. }, state) =
            (self.timeline, &mut *self.state);
        for (serial, error) in progress.take_errors(serial) {
            state.failures.push(serial, error);
        }
        if let Some(shared) = &state.shared {
            state.faults.collect(serial, device, &shared.fault_pages, &mut state.failures);
        }
        while state.checkpoints.pop_front_if(|checkpoint| checkpoint.serial <= serial).is_some() {}
        // The handler may have been set for a command that was then refused, and so never got its
        // serial.
        state.division_handler.take_if(|it| it.0.min(state.submitted) <= serial);
        // A load and a store are enough, since the lock keeps other writers out. ThreadSanitizer
        // would not see a `fetch_max`.
        completed.store(serial.max(completed.load(Ordering::Relaxed)), Ordering::Release);
    }

    /// Blocks until all that is in the queue now has finished. The lock is released meanwhile.
    pub(super) fn finish(mut self) -> Result<()> {
        let Some(deferred) = self.state.deferred.clone() else { return Ok(()) };
        let (timeline, submitted) = (self.timeline, self.state.submitted);
        if self.is_capturing() {
            return Err(Error::while_capturing(timeline.device.backend(), "wait for it"));
        }
        // On an exposed queue the fault page is not read in the queue's order. The read would come
        // behind foreign work, and hold up whoever waits for our commands alone.
        let reads_on = deferred.native_if_empty().filter(|_| !self.state.exposed);
        self.state.faults.seal_on(reads_on);
        // Only the steps so far are waited for, since a task that is submitted later may wait for
        // this thread.
        let end = deferred.end();
        drop(self);
        end.map_or(Ok(()), |end| end.wait())?;
        deferred.native().finish()?;
        timeline.lock().advance(submitted);
        Ok(())
    }

    /// Advances to the last checkpoint that has been reached. Fences are reached in order, so a
    /// binary search finds it.
    pub(super) fn poll_checkpoints(&mut self) -> Result<()> {
        let checkpoints = &self.state.checkpoints;
        let (mut reached, mut unreached) = (0, checkpoints.len());
        // Most often either none has been reached or all have, so the two ends are asked first.
        let mut guesses = [0, unreached.saturating_sub(1)].into_iter();
        let mut outcome = Ok(());
        while reached < unreached {
            let asked = guesses.next().unwrap_or(reached.midpoint(unreached));
            match checkpoints[asked].fence.is_complete() {
                Ok(true) => reached = asked + 1,
                answer => (unreached, outcome) = (asked, answer.map(drop)),
            }
        }
        if let Some(last) = reached.checked_sub(1) {
            self.advance(checkpoints[last].serial);
        }
        outcome
    }

    /// Records a checkpoint after the last command, unless there is one.
    pub(super) fn checkpoint(&mut self) -> Result<()> {
        if self.state.checkpoints.len() >= self.state.poll_at {
            self.poll_checkpoints()?;
            self.state.poll_at = CHECKPOINTS_BEFORE_POLLING.max(2 * self.state.checkpoints.len());
        }
        let state = &mut *self.state;
        if state.checkpoints.back().is_some_and(|last| last.serial == state.submitted) {
            return Ok(());
        }
        let fence = match (state.last_fence.take(), &state.deferred) {
            (Some(last_fence), _) => last_fence,
            (None, Some(deferred)) => {
                state.faults.seal_on(deferred.native_if_empty());
                deferred.record(None)?
            }
            (None, None) => return Ok(()),
        };
        if let Some(last_event) = &state.last_event {
            last_event.set_fence(&fence);
        }
        state.checkpoints.push_back(Checkpoint { serial: state.submitted, fence });
        state.faults.seal();
        Ok(())
    }

    /// The earliest checkpoint at or after command `serial`, which is recorded now if there is
    /// none. `None` if the command has finished.
    pub(super) fn checkpoint_after(&mut self, serial: u64) -> Result<Option<Checkpoint>> {
        if self.timeline.has_completed(serial) {
            return Ok(None);
        }
        if self.lacks_a_fence(serial) {
            self.checkpoint_outside_a_capture()?;
        } else if self.state.checkpoints.back().is_none_or(|last| last.serial < serial) {
            self.checkpoint()?;
        }
        let checkpoints = &self.state.checkpoints;
        Ok(checkpoints.get(checkpoints.partition_point(|earlier| earlier.serial < serial)).cloned())
    }

    /// Records a fence for the last command if the user has kept its event. With a later fence,
    /// that event would wait for later commands too.
    #[inline(always)]
    pub(super) fn fence_kept_event(&mut self) -> Result<()> {
        match &self.state.last_event {
            Some(last_event) if Arc::strong_count(last_event) > 1 && !last_event.has_fence() => {
                self.checkpoint()
            }
            _ => Ok(()),
        }
    }

    pub(super) fn is_capturing(&self) -> bool {
        self.state.exposed
            && self.state.deferred.as_ref().is_some_and(|it| it.native().is_capturing())
    }

    /// Counts what foreign code has enqueued so far as one command of ours, which has a fence but
    /// no event.
    pub(super) fn cover_foreign_work(&mut self) -> Result<()> {
        self.fence_kept_event()?;
        let Some(deferred) = self.state.deferred.clone().filter(|_| self.state.exposed) else {
            return Ok(());
        };
        if !self.advance_if_idle() {
            let state = &mut *self.state;
            state.last_fence = Some(deferred.record(None)?);
            state.submitted += 1;
            state.last_event = None;
        }
        Ok(())
    }

    /// Notes that all commands have finished, if the native queue says that it is idle. Returns whether it did.
    pub(super) fn advance_if_idle(&mut self) -> bool {
        let native = self.state.deferred.as_ref().and_then(|it| it.native_if_empty());
        let is_idle = native.is_some_and(|native| native.is_idle());
        if is_idle {
            self.state.faults.seal();
            self.advance(self.state.submitted);
        }
        is_idle
    }

    /// Records a fence after all commands, as the queue is dropped.
    pub(super) fn fence_everything(&mut self, foreign_work_too: bool) -> Result<()> {
        self.fence_kept_event()?;
        if (foreign_work_too || self.state.lends_buffers) && !self.is_capturing() {
            self.cover_foreign_work()?;
        }
        if self.is_hidden_by_a_capture(self.state.submitted) {
            self.give_up_on_unfenced_launches();
        }
        self.checkpoint_after(self.state.submitted)?;
        self.poll_checkpoints()?;
        self.relay_checkpoints()
    }

    /// If the driver's fences are unusable once their queue is destroyed, replaces the checkpoints
    /// with one from a [relay](crate::backend::QueueImpl::relay).
    fn relay_checkpoints(&mut self) -> Result<()> {
        if let Some(last) = self.state.checkpoints.back()
            && let Some(fence) = self.relayed(&last.fence)?
        {
            self.state.checkpoints = [Checkpoint { serial: last.serial, fence }].into();
        }
        Ok(())
    }

    /// A fence after `fence` that outlives the native queue. `None` if `fence` itself does, or
    /// cannot be relayed now.
    pub(super) fn relayed(&self, fence: &Fence) -> Result<Option<Fence>> {
        let Some(native) = self.state.deferred.as_ref().and_then(|it| it.native_if_empty()) else {
            return Ok(None);
        };
        let Some(fence) = native_fence(fence)? else { return Ok(None) };
        let Some(relay) = native.relay().transpose()? else { return Ok(None) };
        // SAFETY: the relay queue is of the same context, and a backend that has relays lets a fence be
        // dropped while a queue waits for it.
        unsafe { relay.enqueue(Command::Wait(fence))? };
        relay.record(None).map(Some)
    }
}
