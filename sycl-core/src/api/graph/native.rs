//! Our graphs inside the application's, and the application's as commands of ours.

use std::mem::take;

use super::{Graph, Inner};
use crate::api::Buffers;
use crate::backend::{Errc, Error, GraphImpl, Interop, Result, lock};
use crate::command::{BufferAccess, Executable, Queue};
use crate::context::Context;
use crate::fault::ReplaySlots;
use crate::memory::{Intent, PendingTransfers, lend_to_the_capture};
use crate::order::{Access, Event};

impl Graph {
    /// Lends the commands as a CUDA or HIP graph, which the application can instantiate or add to its own
    /// as a child. The handle lives as long as this graph, and each call gives the same one.
    ///
    /// `queue` is the one on whose stream the application launches it, and `buffers` are as for
    /// [`Queue::replay`]. All the graph's buffers are [exported](crate::Slice::get_native) on that queue,
    /// so after using one on another queue, call this again before the next launch. A later
    /// [`wait`](Queue::wait) or [`poll`](Queue::poll) of `queue` returns a kernel's fault.
    ///
    /// The driver's copies of the graph do not keep its buffers alive. Keep this graph until their last
    /// launch has been enqueued on `queue`, or has finished if it is on another stream.
    ///
    /// It fails if a kernel prints, if the graph was imported, or if the driver is older than CUDA 11.4 or
    /// HIP 6.
    pub fn get_native<B: Interop>(
        &mut self,
        queue: &Queue,
        buffers: impl Buffers,
    ) -> Result<B::Graph> {
        B::BACKEND.expect(self.context().backend(), "graph")?;
        self.0.expect_lent(queue, &buffers, "export")?;
        // SAFETY: the graph is borrowed mutably, and its buffers have been checked.
        unsafe { self.get_native_unchecked::<B>(queue) }
    }

    /// As [`Graph::get_native`], with no buffers lent.
    ///
    /// # Safety
    /// As for [`Queue::replay_unchecked`].
    #[doc(hidden)]
    pub unsafe fn get_native_unchecked<B: Interop>(&self, queue: &Queue) -> Result<B::Graph> {
        let graph = &*self.0;
        B::BACKEND.expect(graph.context.backend(), "graph")?;
        graph.expect_queue(queue, "export")?;
        let unsupported = || {
            let message = "cannot export the graph: only CUDA from 11.4 and HIP from 6 make graphs of \
                           their own. Replay it on a queue that the application shares.";
            Error::of(B::BACKEND, Errc::FeatureNotSupported, message)
        };
        let convert = B::GRAPH.ok_or_else(unsupported)?;
        graph.expect_capturable("export")?;
        // SAFETY: the graph and the queue have been checked, and the buffers are lent below. The
        // application can launch the graph only with unsafe calls of its own.
        let handle = unsafe { graph.executable.export(queue)? }.ok_or_else(unsupported)?;
        queue.get_native::<B>()?;
        for (region, _) in &graph.buffers {
            region.lend(queue.ordered())?;
        }
        let own = graph.usage.use_object(Access::Write);
        own.tracker.lend_on(own.bytes, &queue.ordered().timeline);
        queue.keep_for_the_application(take(&mut *lock(&graph.scratch)));
        Ok(convert(handle))
    }

    /// A graph over the executable one that `native` returns, which uses these `buffers`. The closure is
    /// called after all else that can fail, so that a failed import leaves its handle alone.
    ///
    /// # Safety
    /// The graph runs on the context's first device. It uses no other buffers, and writes only those that
    /// are given to be written.
    #[doc(hidden)]
    pub unsafe fn from_hal(
        context: &Context,
        buffers: Vec<BufferAccess<'_>>,
        native: impl FnOnce() -> Box<dyn GraphImpl>,
    ) -> Result<Self> {
        let (device, mut kept) = (&context.devices()[0], Vec::new());
        for BufferAccess { region, access } in buffers {
            context.expect(region.context(), "a buffer of the graph")?;
            kept.extend((!region.bytes.is_empty()).then(|| (region.clone(), access)));
        }
        let slots = ReplaySlots::Captured(context.state_of(device)?.captured.clone());
        Ok(Self::of(context, device, Executable::imported(native(), slots), kept, Vec::new()))
    }
}

impl Inner {
    /// Succeeds if the graph has steps that a graph of the application's can hold.
    fn expect_capturable(&self, action: &str) -> Result<()> {
        let why = if self.executable.is_imported {
            "it was imported, and the driver cannot put an executable graph inside another. Add the \
             graph that it was instantiated from as a child node"
        } else if self.executable.prints() {
            "one of its kernels prints, which a driver's graph cannot. Leave that out, or replay the \
             graph on a stream that is not being captured"
        } else {
            return Ok(());
        };
        Err(self.refusal(action, why))
    }

    /// Puts the steps in the graph that the application is capturing from `queue`, which suits this one.
    pub(super) fn add_to_the_capture(&self, queue: &Queue) -> Result<Event> {
        self.expect_capturable("capture")?;
        let (ordered, mut uses) = (queue.ordered(), vec![self.usage.use_object(Access::Write)]);
        for (region, access) in &self.buffers {
            // In a capture this transfers nothing, and refuses a buffer that would need it.
            region.address_on(ordered, Intent::of(*access), &mut PendingTransfers::default())?;
            uses.push(region.tracked(*access));
        }
        lend_to_the_capture(ordered, uses)?;
        queue.keep_for_the_application(take(&mut *lock(&self.scratch)));
        // SAFETY: the graph and the queue have been checked, and the buffers are lent. The application
        // can launch its graph only with unsafe calls of its own.
        unsafe { self.executable.capture_for_the_application(queue, &**ordered.native())? };
        Ok(Event::not_run(&self.context))
    }
}
