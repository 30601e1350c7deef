//! The methods of [`Queue`] that create it, wait for it, and export it.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use crate::backend::{Error, Interop, Result, fork, lock};
use crate::command::Queue;
use crate::context::Context;
use crate::device::Device;
use crate::memory::PendingTransfers;
use crate::order::{Event, Mode};

impl Queue {
    /// A new queue in the device's default context.
    pub fn new(device: &Device) -> Result<Self> {
        Self::builder(device).build()
    }

    /// A new queue for one of `context`'s devices.
    pub fn with_context(context: &Context, device: &Device) -> Result<Self> {
        Self::builder(device).context(context).build()
    }

    /// Whether its events have times.
    #[doc(hidden)]
    pub fn is_profiled(&self) -> bool {
        self.ordered().is_profiled()
    }

    /// An event that completes after all that is in the queue now, foreign work included.
    pub fn marker(&self) -> Result<Event> {
        self.submit("marker", &[], PendingTransfers::default(), |_| Ok(()))
    }

    /// Holds this queue's later commands until `event` completes, which may be of any context. The
    /// call does not wait.
    pub fn wait_for(&self, event: &Event) -> Result<Event> {
        // A graph's commands run in the order in which they were recorded.
        if self.recorder().is_some() && event.is_in_a_graph() {
            return self.marker();
        }
        self.ordered().expect_running("make it wait for an event")?;
        let waited = match event.command() {
            Some(command) => self.ordered().follow(vec![command.clone()])?,
            None => {
                let other = Some(event.context().clone()).filter(|it| it != self.context());
                self.ordered().timeline.note_foreign_work();
                Some(self.ordered().wait_for_fence(event.fence()?, other, true)?)
            }
        };
        // A wait is not timed, so a profiled queue returns the event of a marker.
        waited.filter(|_| !self.ordered().is_profiled()).map_or_else(|| self.marker(), Ok)
    }

    /// Blocks until all that is in the queue has finished, foreign work included.
    ///
    /// The queue reports each failed command once: this returns the oldest error that it has not
    /// reported yet, and the next call returns the next.
    pub fn wait(&self) -> Result<()> {
        self.finish().and_then(|()| self.ordered().report_next())
    }

    /// Blocks as [`Queue::wait`] does, but leaves the errors of failed commands unreported.
    #[doc(hidden)]
    pub fn finish(&self) -> Result<()> {
        self.ordered().expect_running("wait for it").and_then(|()| self.ordered().timeline.finish())
    }

    /// Blocks until every command submitted so far has reached the driver.
    ///
    /// A command is held back while it waits for a host task, another context or a copy within pinned
    /// memory, and so is all that follows it. Foreign work that goes straight onto the native queue would
    /// overtake the held-back commands.
    pub fn flush(&self) -> Result<()> {
        fork::expect_parent().and_then(|()| self.ordered().deferred.flush())
    }

    /// Whether every command submitted through this queue has finished, without blocking.
    ///
    /// It reports errors as [`Queue::wait`] does, for programs that synchronise natively.
    pub fn poll(&self) -> Result<bool> {
        self.ordered().expect_running("poll it")?;
        let finished = self.ordered().timeline.poll_all()?;
        self.ordered().report_next().map(|()| finished)
    }

    /// The oldest unreported error among the commands that have finished. It does not block.
    #[doc(hidden)]
    pub fn take_error(&self) -> Result<Option<Error>> {
        fork::expect_parent()?;
        if matches!(self.ordered().mode()?, Mode::Running) {
            // If the poll fails, the next wait reports that.
            let _ = self.ordered().timeline.poll_all();
        }
        Ok(self.ordered().report_next().err())
    }

    /// Reports errors as [`Queue::poll`] does, but asks the driver only if a fault shows in the host's
    /// memory, so it is cheap enough for every launch. It never uses an imported native queue, which may
    /// be capturing or gone.
    #[doc(hidden)]
    pub fn report_visible_fault(&self) -> Result<()> {
        fork::expect_parent()?;
        let timeline = &self.ordered().timeline;
        if timeline.shows_a_fault() {
            timeline.poll(timeline.submitted())?;
        }
        self.ordered().report_next()
    }

    /// The event of the last command. It lets a caller drop each command's event, which is cheapest,
    /// and still wait for the commands later without the native queue.
    #[doc(hidden)]
    pub fn last_event(&self) -> Result<Option<Event>> {
        fork::expect_parent().map(|()| Event::last_of(&self.ordered().timeline))
    }

    /// Sets what receives the errors that no call returned before the queue was dropped. The
    /// default logs them, or with no logger prints them to standard error.
    pub fn set_error_handler(&self, handler: impl Fn(Error) + Send + Sync + 'static) {
        let replaced =
            (!fork::is_child()).then(|| lock(&self.ordered().handler).replace(Arc::new(handler)));
        drop(replaced);
    }

    /// Lends the driver's handle for as long as the queue lives. It adds no reference.
    ///
    /// Foreign work that is enqueued on it runs in order with this queue's commands. This method calls
    /// [`Queue::flush`], except inside a host task or a native command that holds the queue up. If a later
    /// command may be held back, flush again before enqueueing more foreign work.
    pub fn get_native<B: Interop>(&self) -> Result<B::Queue> {
        let native = self.get_native_unflushed::<B>()?;
        // The flush fails only if the commands that are held back come after the caller's own task.
        let _ = self.ordered().deferred.flush();
        Ok(native)
    }

    /// As [`Queue::get_native`], but it never blocks, so foreign work overtakes the commands that are held back.
    #[doc(hidden)]
    pub fn get_native_unflushed<B: Interop>(&self) -> Result<B::Queue> {
        B::BACKEND.expect(self.backend(), "queue")?;
        if !matches!(self.ordered().mode()?, Mode::Captured) {
            self.ordered().expect_running("export it")?;
        }
        self.ordered().timeline.expose()?;
        self.ordered().is_exposed.store(true, Ordering::Relaxed);
        self.native_for_a_task::<B>()
    }

    /// The driver's handle, for a host task that waits for whatever it enqueues.
    #[doc(hidden)]
    pub fn native_for_a_task<B: Interop>(&self) -> Result<B::Queue> {
        B::BACKEND.expect(self.backend(), "queue").map(|()| B::queue(&**self.ordered().native()))
    }
}
