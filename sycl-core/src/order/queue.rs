//! A native queue with its timeline, from its creation until its last command has finished.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use super::{DeferredQueue, Timeline, is_in_a_step};
use crate::backend::{Backend, Errc, Error, QueueImpl, Result, diagnostics, fork, lock};
use crate::context::{Context, DeviceState};
use crate::device::Device;
use crate::fault::ErrorHandler;
use crate::profile::Clock;
use crate::trace::{self, Track};

/// Where a queue's native queue came from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    /// The runtime created it.
    Own { is_profiled: bool },
    /// The application created it, and may put work of its own on it.
    Imported,
    /// It is a graph's recorder, which runs nothing.
    Recorder,
}

/// What becomes of a command that is submitted now.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    /// It runs on the device.
    Running,
    /// It goes into one of the runtime's graphs.
    Recording,
    /// It goes into a graph that the application is capturing from the native queue.
    Captured,
}

/// The part of a [`Queue`](crate::Queue) that orders commands. It knows nothing of buffers or kernels.
// The fields drop in this order: the native queue goes before its context.
pub(crate) struct OrderedQueue {
    pub deferred: Arc<DeferredQueue>,
    pub timeline: Arc<Timeline>,
    pub shared: Arc<DeviceState>,
    pub handler: Mutex<Option<ErrorHandler>>,
    pub origin: Origin,
    /// Whether foreign code has the native queue.
    pub is_exposed: AtomicBool,
    /// The queue's row in the trace, if `SYCL_TRACE` asks for one.
    pub(super) track: Option<Track>,
    device: Device,
    context: Context,
}

impl OrderedQueue {
    /// Wraps the native queue that `native` returns. The closure is called after all else that can fail,
    /// so that a failed import leaves its handle alone.
    pub fn new(
        context: &Context,
        device: &Device,
        origin: Origin,
        native: impl FnOnce() -> Result<Arc<dyn QueueImpl>>,
    ) -> Result<Self> {
        fork::expect_parent()?;
        let shared = context.state_of(device)?.clone();
        context.releases().sweep();
        let is_profiled = origin == Origin::Own { is_profiled: true };
        if (is_profiled || trace::is_on()) && shared.clock.get().is_none() {
            match context.native().create_queue(device.hal(), true).and_then(Clock::new) {
                Ok(clock) => drop(shared.clock.set(clock.into())),
                Err(error) if is_profiled => return Err(error),
                // With no clock, a trace shows the queue's commands without their times.
                Err(_) => {}
            }
        }
        let (deferred, is_exposed) =
            (DeferredQueue::new(context, native()?), origin == Origin::Imported);
        let track =
            || Track::new(format_args!("queue on {} ({})", device.name(), device.backend()));
        let timeline = Timeline::new(context, device, shared.clone(), &deferred, is_exposed);
        context.add_timeline(&timeline);
        Ok(Self {
            deferred,
            timeline,
            shared,
            handler: Mutex::new(None),
            origin,
            is_exposed: is_exposed.into(),
            track: (origin != Origin::Recorder).then(track).flatten(),
            device: device.clone(),
            context: context.clone(),
        })
    }

    #[inline]
    pub fn backend(&self) -> Backend {
        self.context.backend()
    }

    #[inline]
    pub fn device(&self) -> &Device {
        &self.device
    }

    #[inline]
    pub fn context(&self) -> &Context {
        &self.context
    }

    pub fn native(&self) -> &Arc<dyn QueueImpl> {
        self.deferred.native()
    }

    #[inline]
    pub fn is_profiled(&self) -> bool {
        self.origin == Origin::Own { is_profiled: true }
    }

    #[inline(always)]
    pub fn mode(&self) -> Result<Mode> {
        fork::expect_parent()?;
        Ok(match self.origin {
            Origin::Recorder => Mode::Recording,
            _ if self.is_exposed() && self.native().is_capturing() => Mode::Captured,
            _ => Mode::Running,
        })
    }

    #[inline]
    pub fn is_traced(&self) -> bool {
        self.track.is_some()
    }

    /// Refuses an `action` that no graph can hold.
    pub fn expect_running(&self, action: &str) -> Result<()> {
        match self.mode()? {
            Mode::Running => Ok(()),
            Mode::Captured => Err(Error::while_capturing(self.backend(), action)),
            Mode::Recording => {
                let message = format!(
                    "this queue only records a graph, so you cannot {action}. Do that before the \
                     recording begins, or after it ends."
                );
                Err(Error::of(self.backend(), Errc::Invalid, message))
            }
        }
    }

    /// Returns the oldest error that the queue has not reported, if there is one.
    pub fn report_next(&self) -> Result<()> {
        self.context.releases().sweep();
        self.timeline.report_next()?;
        match self.is_exposed() {
            true => self.shared.captured.report_next(self.device()),
            false => Ok(()),
        }
    }

    #[inline]
    pub fn is_exposed(&self) -> bool {
        self.is_exposed.load(Ordering::Relaxed)
    }
}

/// Waits for the commands, unless the queue was imported, and leaves the rest to a
/// [`DroppedQueue`].
impl Drop for OrderedQueue {
    fn drop(&mut self) {
        let is_imported = self.origin == Origin::Imported;
        let finished = if is_imported { self.deferred.flush() } else { self.timeline.finish() };
        // A host task may drop the last clone of the queue that it is holding up. The wait then
        // fails, which is no error.
        let finished =
            if is_in_a_step() && self.timeline.is_deferring() { Ok(()) } else { finished };
        let native = self.deferred.native();
        // If the native queue cannot be dropped while it is in use, it must also outlive the
        // foreign work on it.
        let (last, closed) = self.timeline.close(is_imported && !native.may_drop_in_use());
        let remains = DroppedQueue {
            timeline: self.timeline.clone(),
            handler: lock(&self.handler).take(),
            error: finished.and(closed).err(),
            _native: (!native.may_drop_in_use()).then(|| native.clone()),
        };
        self.context.releases().sweep();
        self.context.releases().after(vec![last], Box::new(remains));
    }
}

/// What is left of a dropped queue until its commands have finished. Dropping it reports the errors
/// that no call has returned.
struct DroppedQueue {
    timeline: Arc<Timeline>,
    handler: Option<ErrorHandler>,
    error: Option<Error>,
    _native: Option<Arc<dyn QueueImpl>>,
}

impl Drop for DroppedQueue {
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
