//! One command, from taking its queue's lock until it has a number.

use std::sync::Arc;

use super::Locked;
use crate::backend::{Command, DivisionHandler, Error, Program, Result};
use crate::fault::{FaultSlot, ReplayFaults};
use crate::order::deferred::{DeferredQueue, StepRunner};
use crate::order::event::{Event, EventState};
use crate::order::queue::OrderedQueue;

/// A queue that replays a graph is fenced after this many replays, so that their reports get read.
const REPLAYS_PER_FENCE: u64 = 256;

/// The command that is being submitted.
pub(crate) struct Submission<'a> {
    queue: &'a OrderedQueue,
    locked: Locked<'a>,
    pub deferred: &'a DeferredQueue,
    /// To take once the command is numbered and the timeline is unlocked.
    pub runner: Option<StepRunner>,
    /// The kernel that has the open page's next slot.
    faultable: Option<&'static Program>,
    /// Whether a page filled up between two of its launches, so that a fence must follow it.
    has_filled_a_page: bool,
    /// Whether it goes into a graph of the application's, and is never committed.
    pub is_captured: bool,
}

impl<'a> Submission<'a> {
    /// Begins the next command. Other submissions wait until it is finished or dropped.
    #[inline(always)]
    pub fn begin(queue: &'a OrderedQueue) -> Result<Self> {
        let (mut locked, deferred) = (queue.timeline.lock(), &*queue.deferred);
        deferred.begin(locked.state.submitted + 1);
        locked.fence_kept_event()?;
        let (runner, faultable, has_filled_a_page, is_captured) = Default::default();
        Ok(Self { queue, locked, deferred, runner, faultable, has_filled_a_page, is_captured })
    }

    /// The number that the command will have.
    #[inline]
    pub fn serial(&self) -> u64 {
        self.locked.state.submitted + 1
    }

    /// Enqueues the parts of one command. After an error none is in flight, since nothing would keep
    /// its buffers.
    ///
    /// # Safety
    /// As for [`DeferredQueue::enqueue`], of each.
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

    /// Lets earlier commands be waited for without this one, which may wait long for foreign work or a task.
    pub fn fence_earlier_commands(&mut self) -> Result<()> {
        self.locked.checkpoint_after(self.locked.state.submitted).map(drop)
    }

    /// Precedes a kernel that is not ours, which may divide by zero.
    pub fn allow_for_foreign_kernels(&mut self) {
        if self.queue.device().native().traps_division() {
            let (serial, kept) = (self.serial(), &mut self.locked.state.division_handler);
            *kept = Some((serial, kept.take().map_or_else(DivisionHandler::install, |it| it.1)));
        }
    }

    /// Precedes work that foreign code puts on the native queue as part of this command.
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
        if let Some(earlier) = self.faultable.take().filter(|&it| !std::ptr::eq(it, program)) {
            state.faults.commit(state.submitted + 1, earlier);
        }
        if state.faults.is_full() {
            // A fence before this command would pass for the end of the page's earlier launches.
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
        self.faultable = Some(program);
        Ok(slot)
    }

    /// Calls `enqueue`, which replays a driver's graph whose launches can fault.
    pub fn replay(
        &mut self,
        graph: &Arc<ReplayFaults>,
        enqueue: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let replay = graph.start();
        if replay.is_multiple_of(REPLAYS_PER_FENCE) {
            self.fence_earlier_commands()?;
            self.locked.poll_checkpoints()?;
        }
        enqueue()?;
        let state = &mut *self.locked.state;
        state.faults.add_replay(state.submitted + 1, replay, graph);
        Ok(())
    }

    /// Fails the command, of which a part is in flight.
    pub fn fail(&mut self, error: Error) {
        let state = &mut *self.locked.state;
        state.failures.push(state.submitted + 1, error);
    }

    /// Numbers the command, which has been enqueued, and returns its serial and its event.
    #[inline(always)]
    pub fn commit(mut self) -> (u64, Event) {
        let state = &mut *self.locked.state;
        state.submitted += 1;
        let serial = state.submitted;
        if let Some(program) = self.faultable {
            state.faults.commit(serial, program);
        }
        let event = EventState::renew(
            &mut state.newest,
            self.queue.context(),
            &self.queue.timeline,
            serial,
        );
        if state.exposed {
            match self.deferred.record(state.tip.take()) {
                Ok(fence) => state.tip = Some(fence),
                Err(_) => self.finish_unfenced(serial),
            }
        }
        if self.has_filled_a_page {
            // Without one the page is only read later.
            let _ = self.locked.checkpoint();
        }
        (serial, event)
    }

    /// A command in flight with no fence could not be tracked, so wait for it instead.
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
