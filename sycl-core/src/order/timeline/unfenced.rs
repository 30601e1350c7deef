//! Launches that get no fence on an exposed queue, since [nothing waits for them alone](super::Submission::omit_fence).
//!
//! Whatever needs a fence for such a launch later records one then, and that also covers the foreign work since.
//! No fence can be recorded while the application captures the queue, so the launch counts as unfinished until
//! the capture ends.

use super::{Locked, Timeline};
use crate::backend::{Error, Result};

impl Timeline {
    /// Whether all commands so far have finished, without blocking. The queue is not being captured.
    ///
    /// The application may have waited for an unfenced launch with the driver's own call. A fence that is recorded
    /// now is not reached at once, so this asks the queue itself. If later foreign work keeps the queue busy, it
    /// still finds the launch's fault.
    pub fn poll_all(&self) -> Result<bool> {
        let mut locked = self.lock();
        let submitted = locked.state.submitted;
        if self.has_completed(locked.state.last_unfenced) {
            drop(locked);
            return self.poll(submitted);
        }
        if !locked.advance_if_idle() {
            locked.checkpoint_after(submitted)?;
            locked.poll_checkpoints()?;
            locked.peek_at_faults();
        }
        Ok(self.has_completed(submitted))
    }
}

impl Locked<'_> {
    /// Whether command `serial` is an unfenced launch that no later fence covers.
    #[inline]
    pub(super) fn lacks_a_fence(&self, serial: u64) -> bool {
        let state = &*self.state;
        state.last_unfenced == state.submitted
            && !self.timeline.has_completed(serial)
            && state.checkpoints.back().is_none_or(|last| last.serial < serial)
    }

    pub(super) fn is_hidden_by_a_capture(&self, serial: u64) -> bool {
        self.lacks_a_fence(serial) && self.is_capturing()
    }

    /// Records a checkpoint, unless it would go into a capture. Another thread may begin one meanwhile, and a
    /// query of a captured event would ruin it, so the queue is asked again afterwards.
    #[cold]
    pub(super) fn checkpoint_outside_a_capture(&mut self) -> Result<()> {
        let backend = self.timeline.device.backend();
        let refusal = || Error::while_capturing(backend, "wait for it");
        if self.is_capturing() {
            return Err(refusal());
        }
        self.checkpoint()?;
        if self.is_capturing() {
            self.state.checkpoints.pop_back();
            return Err(refusal());
        }
        Ok(())
    }

    /// Counts the launches as finished once the commands before them are, as their queue is dropped during a
    /// capture and so can never be asked. The driver itself waits for them before it frees their code or their
    /// memory. The earlier commands may use buffers, so they keep their fence.
    pub(super) fn give_up_on_unfenced_launches(&mut self) {
        self.peek_at_faults();
        let (submitted, state) = (self.state.submitted, &mut *self.state);
        state.faults.abandon_after(state.checkpoints.back().map_or(0, |last| last.serial));
        match state.checkpoints.back_mut() {
            Some(last) => last.serial = submitted,
            None => self.advance(submitted),
        }
    }

    fn peek_at_faults(&mut self) {
        let state = &mut *self.state;
        state.faults.peek(&self.timeline.device, &mut state.failures);
    }
}
