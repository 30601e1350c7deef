mod builder;
mod capture;
mod copies;
pub(crate) mod fill;
mod submit;

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

pub use builder::QueueBuilder;
pub(crate) use capture::{Captured, Mode, captured_refusal};
pub(crate) use submit::Use;

use crate::context::DeviceState;
use crate::graph::Recorder;
use crate::hal::{QueueImpl, lock};
use crate::order::{ErrorHandler, Gate, Timeline, is_in_a_step};
use crate::trace::Track;
use crate::{
    Backend, Buffer, Context, Device, Error, Interop, Result, compare_by_identity, diagnostics,
    fork,
};

/// Runs commands on one device, in order. It is exactly one native queue.
///
/// A command reaches the driver inside the call that submits it, unless it is
/// [held back](Queue::flush), and that call does not wait. Use
/// several queues for overlap: commands that conflict on a buffer still run in submission order.
///
/// Dropping the last clone waits for the queue's commands, unless the queue was imported.
#[derive(Clone)]
pub struct Queue(Arc<Inner>);

// The fields drop in this order: the native queue goes before its context.
struct Inner {
    /// What reductions pass from their first launch to their second.
    partial_results: Mutex<Option<Buffer<u64>>>,
    gate: Arc<Gate>,
    timeline: Arc<Timeline>,
    shared: Arc<DeviceState>,
    handler: Mutex<Option<ErrorHandler>>,
    imported: bool,
    /// Whether foreign code has the native queue.
    is_exposed: AtomicBool,
    /// What stands in for the native queue, if this one only records.
    recorder: Option<Arc<Recorder>>,
    is_profiled: bool,
    track: Option<Track>,
    device: Device,
    context: Context,
}

compare_by_identity!(Queue, |queue| &*queue.0);

impl Queue {
    /// A new queue in the device's default context.
    pub fn new(device: &Device) -> Result<Self> {
        Self::builder(device).build()
    }

    /// A new queue for one of `context`'s devices.
    pub fn with_context(context: &Context, device: &Device) -> Result<Self> {
        Self::builder(device).context(context).build()
    }

    /// The driver API.
    pub fn backend(&self) -> Backend {
        self.0.context.backend()
    }

    /// The device that runs the commands.
    pub fn device(&self) -> &Device {
        &self.0.device
    }

    /// The context that its commands run in.
    pub fn context(&self) -> &Context {
        &self.0.context
    }

    /// Whether its events have times.
    #[doc(hidden)]
    pub fn is_profiled(&self) -> bool {
        self.0.is_profiled
    }

    pub(crate) fn timeline(&self) -> &Arc<Timeline> {
        &self.0.timeline
    }

    pub(crate) fn native(&self) -> &Arc<dyn QueueImpl> {
        self.0.gate.native()
    }

    pub(crate) fn device_state(&self) -> &DeviceState {
        &self.0.shared
    }

    pub(crate) fn partial_results(&self) -> &Mutex<Option<Buffer<u64>>> {
        &self.0.partial_results
    }

    /// Blocks until all that is in the queue has finished, foreign work included.
    ///
    /// The queue reports each failed command once: this returns the oldest error that it has not
    /// reported yet, and the next call returns the next.
    pub fn wait(&self) -> Result<()> {
        self.finish().and_then(|()| self.report_next())
    }

    /// The first half of [`Queue::wait`], which reports no command's failure.
    #[doc(hidden)]
    pub fn finish(&self) -> Result<()> {
        self.expect_running("wait for it").and_then(|()| self.0.timeline.finish())
    }

    /// Blocks until every command submitted so far has reached the driver.
    ///
    /// A command is held back while it waits for a host task, another context or a copy within
    /// pinned memory, and so is all that follows it. Foreign work that goes straight onto the native queue would overtake those.
    pub fn flush(&self) -> Result<()> {
        fork::expect_parent().and_then(|()| self.0.gate.flush())
    }

    /// Whether every command submitted through this queue has finished, without blocking.
    ///
    /// It reports errors as [`Queue::wait`] does, for programs that synchronise natively.
    pub fn poll(&self) -> Result<bool> {
        self.expect_running("poll it")?;
        let finished = self.0.timeline.poll(self.0.timeline.submitted())?;
        self.report_next().map(|()| finished)
    }

    /// The second half, for the commands that are known to have finished.
    #[doc(hidden)]
    pub fn take_error(&self) -> Result<Option<Error>> {
        fork::expect_parent()?;
        if matches!(self.mode()?, Mode::Running) {
            // Whatever stops this is the next wait's to report.
            let _ = self.0.timeline.poll(self.0.timeline.submitted());
        }
        Ok(self.report_next().err())
    }

    fn report_next(&self) -> Result<()> {
        self.0.context.releases().sweep();
        self.0.timeline.report_next()?;
        match self.is_exposed() {
            true => self.0.shared.captured.report_next(self.device()),
            false => Ok(()),
        }
    }

    #[inline]
    fn is_exposed(&self) -> bool {
        self.0.is_exposed.load(Ordering::Relaxed)
    }

    /// Sets what receives the errors that no call returned before the queue was dropped. The
    /// default logs them, or with no logger prints them to standard error.
    pub fn set_error_handler(&self, handler: impl Fn(Error) + Send + Sync + 'static) {
        let replaced =
            (!fork::is_child()).then(|| lock(&self.0.handler).replace(Arc::new(handler)));
        drop(replaced);
    }

    /// Lends the driver's handle for as long as the queue lives. It adds no reference.
    ///
    /// Foreign work that is enqueued on it runs in order with this queue's commands. It calls
    /// [`Queue::flush`], and so must you after any later command that may be held back.
    pub fn get_native<B: Interop>(&self) -> Result<B::Queue> {
        B::BACKEND.expect(self.backend(), "queue")?;
        if !matches!(self.mode()?, Mode::Captured) {
            self.expect_running("export it")?;
        }
        self.0.timeline.expose()?;
        self.0.is_exposed.store(true, Ordering::Relaxed);
        self.flush()?;
        self.native_for_a_task::<B>()
    }

    /// The driver's handle, for a host task that waits for whatever it enqueues.
    #[doc(hidden)]
    pub fn native_for_a_task<B: Interop>(&self) -> Result<B::Queue> {
        B::BACKEND.expect(self.backend(), "queue").map(|()| B::queue(&**self.native()))
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        fork::leak_in_child(&self.0);
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        let finished = if self.imported { self.gate.flush() } else { self.timeline.finish() };
        // A task may have the last clone of the queue that it is holding up.
        let finished = if is_in_a_step() && self.timeline.is_holding() { Ok(()) } else { finished };
        let native = self.gate.native();
        // A queue that must outlive its work must outlive the foreign work too.
        let (last, closed) = self.timeline.close(self.imported && !native.may_drop_in_use());
        let remains = Remains {
            timeline: self.timeline.clone(),
            handler: lock(&self.handler).take(),
            error: finished.and(closed).err(),
            _native: (!native.may_drop_in_use()).then(|| native.clone()),
        };
        self.context.releases().sweep();
        self.context.releases().after(vec![last], Box::new(remains));
    }
}

/// What is left of a dropped queue until its commands have finished.
struct Remains {
    timeline: Arc<Timeline>,
    handler: Option<ErrorHandler>,
    error: Option<Error>,
    _native: Option<Arc<dyn QueueImpl>>,
}

impl Drop for Remains {
    fn drop(&mut self) {
        let errors = self.timeline.take_uncollected().into_iter().chain(self.error.take());
        for error in errors.filter(|error| !error.is_the_drivers_exit()) {
            match &self.handler {
                Some(handler) => handler(error),
                None => diagnostics::tell(
                    log::Level::Error,
                    format_args!("an error was never collected: {error}"),
                ),
            }
        }
    }
}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Queue({}: {:#x} on {})",
            self.backend(),
            self.0.gate.native().handle(),
            self.device().name()
        )
    }
}
