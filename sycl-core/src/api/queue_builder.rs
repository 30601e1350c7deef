//! How a queue is created or imported.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use crate::backend::{QueueImpl, Result};
use crate::command::Queue;
use crate::context::Context;
use crate::device::Device;
use crate::memory::retry_if_out_of_memory;
use crate::order::{OrderedQueue, Origin};
use crate::trace;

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
        let ordered = OrderedQueue::new(&context, &device, Origin::Own { is_profiled }, || {
            let is_timed = is_profiled || trace::is_on();
            let create = || context.native().create_queue(device.hal(), is_timed);
            let has_had_one = &context.state_of(&device)?.has_had_a_queue;
            retry_if_out_of_memory(&device, || match has_had_one.swap(true, Ordering::Relaxed) {
                true => create(),
                false => device.keep_signals(create),
            })
        })?;
        Ok(Queue::wrap(ordered, None))
    }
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
        Ok(Self::wrap(OrderedQueue::new(context, device, Origin::Imported, wrap)?, None))
    }
}
