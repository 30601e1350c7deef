//! Events, which get a driver's event only when something needs one.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::{SyncPoint, Timeline, native_fence};
use crate::backend::{Backend, Errc, Error, Fence, FromHandle, Interop, Result, fork};
use crate::context::Context;
use crate::profile::{Profile, Times};

/// The completion of one command.
///
/// Every submission returns one. Dropping it at once costs nothing: a driver event is recorded only
/// for an event that is kept. It can be awaited, with any executor.
#[derive(Clone)]
pub struct Event(Arc<EventState>);

// The fields drop in this order: the native event goes before its context.
pub(crate) struct EventState {
    /// The fence after the command, once something has needed one.
    fence: OnceLock<Fence>,
    /// The event's command. An imported event has only a fence, and the event of a command in a graph has
    /// neither a command nor a fence.
    command: Option<SyncPoint>,
    times: OnceLock<Arc<Times>>,
    context: Context,
}

compare_by_identity!(Event);

impl EventState {
    /// The event of command `serial`. It reuses the allocation of the queue's `last_event` if the
    /// user has not kept that.
    #[inline(always)]
    pub fn renew(
        last_event: &mut Option<Arc<Self>>,
        context: &Context,
        timeline: &Arc<Timeline>,
        serial: u64,
    ) -> Event {
        if let Some(reused) = last_event
            && let Some(Self { fence, command: Some(command), times, .. }) = Arc::get_mut(reused)
        {
            fence.take();
            times.take();
            command.serial = serial;
            return Event(reused.clone());
        }
        Self::replace(last_event, context, timeline, serial)
    }

    #[inline(never)]
    fn replace(
        last_event: &mut Option<Arc<Self>>,
        context: &Context,
        timeline: &Arc<Timeline>,
        serial: u64,
    ) -> Event {
        let command = Some(SyncPoint { timeline: timeline.clone(), serial });
        Event(last_event.insert(Self::new(context, OnceLock::new(), command)).clone())
    }

    fn new(context: &Context, fence: OnceLock<Fence>, command: Option<SyncPoint>) -> Arc<Self> {
        Arc::new(Self { fence, command, times: OnceLock::new(), context: context.clone() })
    }

    pub fn has_fence(&self) -> bool {
        self.fence.get().is_some()
    }

    pub fn set_fence(&self, fence: &Fence) {
        self.fence.get_or_init(|| fence.clone());
    }
}

impl Drop for EventState {
    fn drop(&mut self) {
        if let Some(fence) = self.fence.take().filter(|fence| !fence.may_drop_unreached()) {
            self.context.releases().after_fence(fence);
        }
    }
}

impl Event {
    /// # Safety
    /// The backend's objects do what their traits say, and suit the other arguments.
    #[doc(hidden)]
    pub unsafe fn from_hal(context: &Context, fence: Fence) -> Self {
        Self(EventState::new(context, fence.into(), None))
    }

    /// The event of a command that went into a graph, and so did not run.
    pub(crate) fn not_run(context: &Context) -> Self {
        Self(EventState::new(context, OnceLock::new(), None))
    }

    /// Whether the event's command went into a graph, and so did not run.
    #[doc(hidden)]
    pub fn is_in_a_graph(&self) -> bool {
        self.command().is_none() && !self.0.has_fence()
    }

    pub(crate) fn last_of(timeline: &Timeline) -> Option<Self> {
        timeline.last_event().map(Self)
    }

    pub(crate) fn set_times(&self, times: Arc<Times>) {
        self.0.times.get_or_init(|| times);
    }

    pub(crate) fn command(&self) -> Option<&SyncPoint> {
        self.0.command.as_ref()
    }

    /// The driver's event, which is recorded now if there is none yet.
    pub(crate) fn fence(&self) -> Result<&Fence> {
        fork::expect_parent()?;
        if !self.0.has_fence() {
            let message = "this event's command went into a graph, and did not run. Use the event \
                           of a replay.";
            let command =
                self.command().ok_or_else(|| Error::of(self.backend(), Errc::Invalid, message));
            command?.timeline.fence_last_event()?;
        }
        let fence = self.0.fence.get().map(native_fence).transpose()?.flatten();
        fence.ok_or_else(|| {
            let message = "this event has no native handle, because the driver failed to record \
                           one. Its command has finished, so there is nothing to wait for.";
            Error::of(self.backend(), Errc::Event, message)
        })
    }

    /// The driver API.
    pub fn backend(&self) -> Backend {
        self.0.context.backend()
    }

    /// The context whose queues wait for this event on the device. Others wait through the host.
    pub fn context(&self) -> &Context {
        &self.0.context
    }

    /// Blocks until the command has finished. If it failed, every call returns its error.
    pub fn wait(&self) -> Result<()> {
        self.finish().and_then(|()| self.outcome())
    }

    /// As [`Event::wait`], but the command's failure is left to its queue.
    #[doc(hidden)]
    pub fn finish(&self) -> Result<()> {
        fork::expect_parent()?;
        match self.command() {
            Some(command) => command.timeline.wait(command.serial),
            None => self.fence()?.wait(),
        }
    }

    /// Whether the command has finished, without blocking. If it failed, returns its error.
    pub fn poll(&self) -> Result<bool> {
        if self.is_finished()? { self.outcome().map(|()| true) } else { Ok(false) }
    }

    /// Waits for the command, and tells when it ran. Its queue must have been built with
    /// [`profiling`](crate::QueueBuilder::profiling).
    pub fn profile(&self) -> Result<Profile> {
        let times = self.0.times.get().ok_or_else(|| {
            let message = "this event has no times. Submit its command to a queue from \
                           `Queue::builder(&device).profiling(true).build()`.";
            Error::of(self.backend(), Errc::Invalid, message)
        })?;
        self.wait().and_then(|()| times.read())
    }

    /// As [`Event::poll`], but the command's failure is left to its queue.
    #[doc(hidden)]
    pub fn is_finished(&self) -> Result<bool> {
        fork::expect_parent()?;
        match self.command() {
            Some(command) => command.timeline.poll(command.serial),
            None => self.fence()?.is_complete(),
        }
    }

    fn outcome(&self) -> Result<()> {
        // The error is read before the sweep, which could hand it to a dropped queue's handler.
        let outcome =
            self.command().map_or(Ok(()), |command| command.timeline.outcome(command.serial));
        self.0.context.releases().sweep();
        outcome
    }

    /// Lends the driver's handle for as long as the event lives. It adds no reference.
    ///
    /// A fault does not fail the native event: ask this event or its queue for that. If the command
    /// is [held back](crate::Queue::flush), this waits until it has reached the driver.
    pub fn get_native<B: Interop>(&self) -> Result<B::Event> {
        B::BACKEND.expect(self.backend(), "event")?;
        Ok(FromHandle::from_handle(self.fence()?.handle()))
    }
}

leak_in_a_forked_child!(Event.0);

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.command() {
            Some(command) => write!(f, "Event({}: command {})", self.backend(), command.serial),
            None if self.0.has_fence() => write!(f, "Event({}: imported)", self.backend()),
            None => write!(f, "Event({}: in a graph)", self.backend()),
        }
    }
}
