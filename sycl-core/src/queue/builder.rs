//! The ways in which a queue comes to be.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use super::{Inner, Queue};
use crate::graph::Recorder;
use crate::hal::QueueImpl;
use crate::order::{Gate, Timeline};
use crate::profile::Clock;
use crate::storage::with_room;
use crate::trace::{self, Track};
use crate::{Context, Device, Result, fork};

/// The options of a new queue, from [`Queue::builder`].
#[derive(Clone, Debug)]
#[must_use = "there is no queue until `build` is called"]
pub struct QueueBuilder {
    device: Device,
    context: Option<Context>,
    is_profiled: bool,
}

impl QueueBuilder {
    /// A context that has the device, in place of its default one.
    pub fn context(self, context: &Context) -> Self {
        Self { context: Some(context.clone()), ..self }
    }

    /// Whether the queue's events have a [`profile`](crate::Event::profile). That costs two
    /// timestamps for each command.
    pub fn profiling(self, is_profiled: bool) -> Self {
        Self { is_profiled, ..self }
    }

    /// The queue.
    pub fn build(self) -> Result<Queue> {
        let Self { device, context, is_profiled } = self;
        let context = context.map_or_else(|| device.default_context(), Ok)?;
        Queue::assemble(&context, &device, Origin::Own { is_profiled }, || {
            let is_timed = is_profiled || trace::is_on();
            let create = || context.native().create_queue(&device, is_timed);
            let has_had_one = &context.state_of(&device)?.has_had_a_queue;
            with_room(&device, || match has_had_one.swap(true, Ordering::Relaxed) {
                true => create(),
                false => device.keep_signals(create),
            })
        })
    }
}

enum Origin {
    Own { is_profiled: bool },
    Imported,
    Recording(Arc<Recorder>),
}

impl Queue {
    /// Starts to describe a queue for `device`.
    pub fn builder(device: &Device) -> QueueBuilder {
        QueueBuilder { device: device.clone(), context: None, is_profiled: false }
    }

    /// Wraps an imported queue. `wrap` runs last, so that a failure leaves the handle alone.
    ///
    /// # Safety
    /// The backend's objects do what their traits say, and suit the other arguments.
    #[doc(hidden)]
    pub unsafe fn from_hal(
        context: &Context,
        device: &Device,
        wrap: impl FnOnce() -> Result<Arc<dyn QueueImpl>>,
    ) -> Result<Self> {
        Self::assemble(context, device, Origin::Imported, wrap)
    }

    /// A queue of the same device and context, whose commands go to `recorder`.
    pub(crate) fn recording_into(&self, recorder: &Arc<Recorder>) -> Result<Self> {
        let origin = Origin::Recording(recorder.clone());
        Self::assemble(self.context(), self.device(), origin, || Ok(recorder.clone()))
    }

    fn assemble(
        context: &Context,
        device: &Device,
        origin: Origin,
        native: impl FnOnce() -> Result<Arc<dyn QueueImpl>>,
    ) -> Result<Self> {
        fork::expect_parent()?;
        let shared = context.state_of(device)?.clone();
        context.releases().sweep();
        let imported = matches!(origin, Origin::Imported);
        let is_profiled = matches!(origin, Origin::Own { is_profiled: true });
        let recorder = if let Origin::Recording(recorder) = origin { Some(recorder) } else { None };
        if (is_profiled || trace::is_on()) && shared.clock.get().is_none() {
            match context.native().create_queue(device, true).and_then(Clock::new) {
                Ok(clock) => drop(shared.clock.set(clock)),
                Err(error) if is_profiled => return Err(error),
                // A trace shows such commands without their times.
                Err(_) => {}
            }
        }
        let gate = Gate::new(context, native()?);
        let track =
            || Track::new(format_args!("queue on {} ({})", device.name(), device.backend()));
        let timeline = Timeline::new((context, device.clone()), shared.clone(), &gate, imported);
        context.add_timeline(&timeline);
        Ok(Self(Arc::new(Inner {
            timeline,
            partial_results: Mutex::new(None),
            gate,
            shared,
            handler: Mutex::new(None),
            imported,
            is_exposed: imported.into(),
            track: recorder.is_none().then(track).flatten(),
            recorder,
            is_profiled,
            device: device.clone(),
            context: context.clone(),
        })))
    }
}
