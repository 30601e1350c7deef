//! One command, from taking its timeline's lock until it has a serial.

use std::sync::Arc;

use super::Locked;
use crate::backend::{Command, DivisionHandler, Error, Program, Result};
use crate::fault::{FaultSlot, Replay, ReplayFaults};
use crate::order::deferred::{DeferredQueue, StepRunner};
use crate::order::event::{Event, EventState};
use crate::order::queue::OrderedQueue;

/// A queue that replays a graph is fenced after this many replays, so that their reports get read.
const REPLAYS_PER_FENCE: u64 = 256;

/// The command that is being submitted. It holds the timeline's lock.
pub(crate) struct Submission<'a> {
    queue: &'a OrderedQueue,
    locked: Locked<'a>,
    pub deferred: &'a DeferredQueue,
    /// Set if the command has a closure to run on this thread, once it has a serial and the
    /// timeline is unlocked.
    pub runner: Option<StepRunner>,
    /// The kernel that was given the open page's next slot. The slot is committed with the command.
    slot_user: Option<&'static Program>,
    /// Whether a fault page filled up between two launches of this command, so that a fence must
    /// follow it.
    has_filled_a_page: bool,
    /// Whether the command goes into a graph that the application is capturing, and so is never
    /// committed.
    pub is_captured: bool,
    /// Whether no fence follows the command, although its queue is exposed.
    pub omits_fence: bool,
}

impl<'a> Submission<'a> {
    /// Begins the next command. Other submissions wait until it is finished or dropped.
    #[inline(always)]
    pub fn begin(queue: &'a OrderedQueue) -> Result<Self> {
        let (mut locked, deferred) = (queue.timeline.lock(), &*queue.deferred);
        deferred.begin(locked.state.submitted + 1);
        locked.fence_kept_event()?;
        let (runner, slot_user, has_filled_a_page, is_captured, omits_fence) = Default::default();
        Ok(Self {
            queue,
            locked,
            deferred,
            runner,
            slot_user,
            has_filled_a_page,
            is_captured,
            omits_fence,
        })
    }

    /// The serial that the command will have.
    #[inline]
    pub fn serial(&self) -> u64 {
        self.locked.state.submitted + 1
    }

    /// Enqueues the parts of one command. After an error none is in flight, since nothing would
    /// keep its buffers. Copies within pinned memory are deferred, if the driver would block on
    /// them.
    ///
    /// # Safety
    /// As for [`DeferredQueue::enqueue`], for each command.
    pub unsafe fn enqueue_all<'b>(
        &self,
        is_all_pinned: bool,
        commands: impl IntoIterator<Item = Command<'b>>,
    ) -> Result<()> {
        let deferred = self.deferred;
        let copies_block =
            is_all_pinned && !self.is_captured && deferred.native().host_copies_block();
        commands.into_iter().enumerate().try_for_each(|(done, command)| {
            // SAFETY: the caller's promise.
            let enqueued = unsafe {
                match command {
                    Command::Copy { .. } | Command::Rows(_) if copies_block => {
                        deferred.defer_command(command)
                    }
                    _ => deferred.enqueue(command),
                }
            };
            enqueued.inspect_err(|_| drop((done > 0).then(|| deferred.finish())))
        })
    }

    /// Records a fence before this command, so that a wait for earlier commands does not include this
    /// command, which may wait long for foreign work or a task.
    pub fn fence_earlier_commands(&mut self) -> Result<()> {
        self.locked.checkpoint_after(self.locked.state.submitted).map(drop)
    }

    /// Call this before enqueueing a launch that nothing will wait for by itself: it uses no buffer, prints
    /// nothing, and its event is dropped. An exposed queue then records no fence after it.
    #[inline(always)]
    pub fn omit_fence(&mut self) -> Result<()> {
        let state = &*self.locked.state;
        if !state.may_save_fences || !state.exposed || self.is_captured {
            return Ok(());
        }
        if state.last_fence.is_some() {
            self.locked.checkpoint()?;
        }
        self.omits_fence = true;
        Ok(())
    }

    /// Call this before enqueueing a kernel that is not written in Rust. Such a kernel may divide by
    /// zero, so this sets the driver's `SIGFPE` handler if the driver needs one.
    pub fn allow_for_foreign_kernels(&mut self) {
        if self.queue.device().native().traps_division() {
            let (serial, kept) = (self.serial(), &mut self.locked.state.division_handler);
            *kept = Some((serial, kept.take().map_or_else(DivisionHandler::install, |it| it.1)));
        }
    }

    /// Call this before foreign code puts work on the native queue as part of this command.
    pub fn allow_for_foreign_work(&mut self) {
        self.queue.timeline.note_foreign_work();
        self.allow_for_foreign_kernels();
    }

    /// Where this command, a launch of `program`, reports a fault.
    #[inline]
    pub fn fault_slot(
        &mut self,
        program: &'static Program,
        needs_log: bool,
    ) -> Result<FaultSlot<'_>> {
        let (context, device, shared) =
            (self.queue.context().native(), self.queue.device(), &self.queue.shared);
        if self.is_captured {
            return shared.captured.slot_for(program, context, device);
        }
        let state = &mut *self.locked.state;
        if let Some(earlier) = self.slot_user.take().filter(|&it| !std::ptr::eq(it, program)) {
            state.faults.commit(state.submitted + 1, earlier);
        }
        if state.faults.is_full() {
            // A full page is read at the next fence. If this command has a launch on it already,
            // that fence must come after the command, or the page would be read too early.
            match state.faults.has_launch_of(state.submitted + 1) {
                true => self.has_filled_a_page = true,
                false => self.locked.checkpoint()?,
            }
            self.locked.state.faults.seal();
        }
        if !self.locked.state.faults.has_open_page() && shared.fault_pages.is_empty() {
            self.locked.poll_checkpoints()?;
        }
        let faults = &mut self.locked.state.faults;
        let slot = faults.next_slot(&shared.fault_pages, context, device, needs_log)?;
        self.slot_user = Some(program);
        Ok(slot)
    }

    /// Calls `enqueue`, which replays a driver's graph whose launches can fault.
    pub fn replay(
        &mut self,
        graph: &Arc<ReplayFaults>,
        enqueue: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let number = graph.start();
        if number.is_multiple_of(REPLAYS_PER_FENCE) {
            self.fence_earlier_commands()?;
            self.locked.poll_checkpoints()?;
        }
        enqueue()?;
        let replay = Replay { serial: self.serial(), number, graph: graph.clone() };
        self.locked.state.faults.add_replay(replay);
        Ok(())
    }

    /// Makes the command fail with `error` later. Its submission still succeeds, since a part of it
    /// is in flight.
    pub fn fail(&mut self, error: Error) {
        let state = &mut *self.locked.state;
        state.failures.push(state.submitted + 1, error);
    }

    /// Numbers the command, which has been enqueued, and returns its serial. That completes a single launch which
    /// [omits its fence](Self::omit_fence) and needs no event.
    #[inline(always)]
    pub fn number(&mut self) -> u64 {
        let state = &mut *self.locked.state;
        state.submitted += 1;
        if let Some(program) = self.slot_user {
            state.faults.commit(state.submitted, program);
        }
        if self.omits_fence {
            (state.last_unfenced, state.last_fence) = (state.submitted, None);
        }
        state.submitted
    }

    /// As `number`, but it also records what must follow the command, and returns its event too.
    #[inline(always)]
    pub fn commit(mut self) -> (u64, Event) {
        let serial = self.number();
        let state = &mut *self.locked.state;
        let event = EventState::renew(
            &mut state.last_event,
            self.queue.context(),
            &self.queue.timeline,
            serial,
        );
        if state.exposed && !self.omits_fence {
            match self.deferred.record(state.last_fence.take()) {
                Ok(fence) => state.last_fence = Some(fence),
                Err(_) => self.finish_unfenced(serial),
            }
        }
        if self.has_filled_a_page {
            // If this fence cannot be recorded, the page is only read later.
            let _ = self.locked.checkpoint();
        }
        (serial, event)
    }

    /// Waits for the command, after the fence that must follow it could not be recorded. Nothing
    /// else could track it.
    #[cold]
    fn finish_unfenced(&mut self, serial: u64) {
        let finished = self.deferred.finish();
        self.locked.state.faults.seal();
        self.locked.advance(serial);
        if let Err(error) = finished {
            self.locked.state.failures.push(serial, error);
        }
    }
}
