//! The driver's graphs, which are made by capturing a stream.

use std::sync::Arc;

use sycl_core::Result;
use sycl_core::hal::{GraphImpl, Handle};

use super::StreamApi;
use super::context::NativeContext;

pub(super) struct StreamGraph<A: StreamApi> {
    graph: Handle,
    /// The executable graph, or zero if instantiating has not succeeded.
    instance: Handle,
    ctx: Arc<NativeContext<A>>,
}

impl<A: StreamApi> StreamGraph<A> {
    /// Captures the commands that `work` puts on `stream`, and instantiates their graph. The
    /// capture is ended even if `work` fails.
    ///
    /// # Safety
    /// The stream is alive and of this context.
    pub unsafe fn capture(
        ctx: &Arc<NativeContext<A>>,
        stream: Handle,
        work: &mut dyn FnMut() -> Result<()>,
    ) -> Result<Self> {
        const ACTION: &str = "record a graph";
        // SAFETY: the caller's promise, and the graph is ours from the end of the capture.
        unsafe {
            ctx.run(ACTION, |api| api.begin_capture(stream))?;
            let outcome = work();
            let ended = ctx.run(ACTION, |api| api.end_capture(stream));
            let ended = ended.map(|graph| Self { graph, instance: 0, ctx: ctx.clone() });
            let mut this = outcome.and(ended)?;
            this.instance = ctx.run(ACTION, |api| api.instantiate(this.graph))?;
            Ok(this)
        }
    }
}

impl<A: StreamApi> GraphImpl for StreamGraph<A> {
    fn handle(&self) -> Handle {
        self.instance
    }
}

impl<A: StreamApi> Drop for StreamGraph<A> {
    fn drop(&mut self) {
        // SAFETY: the graph and its instance are ours, and the core drops them after the last replay.
        unsafe {
            if self.instance != 0 {
                self.ctx.release(|api| api.destroy_instance(self.instance));
            }
            self.ctx.release(|api| api.destroy_graph(self.graph));
        }
    }
}
