//! The driver's graphs, which are made by capturing a stream, or imported.

use std::sync::Arc;

use sycl_core::Result;
use sycl_core::hal::{GraphImpl, Handle};

use super::StreamApi;
use super::context::NativeContext;
use crate::import::Owner;

const ACTION: &str = "record a graph";

pub(super) struct StreamGraph<A: StreamApi> {
    /// The graph of nodes, or zero if only the executable graph was imported.
    graph: Handle,
    /// The executable graph, or zero if there is none yet.
    instance: Handle,
    /// Who destroys the executable graph.
    owner: Owner,
    ctx: Arc<NativeContext<A>>,
}

impl<A: StreamApi> StreamGraph<A> {
    /// Captures the commands that `work` puts on `stream`. The capture is ended even if `work` fails.
    ///
    /// # Safety
    /// The stream is alive and of this context.
    pub unsafe fn capture(
        ctx: &Arc<NativeContext<A>>,
        stream: Handle,
        work: &mut dyn FnMut() -> Result<()>,
    ) -> Result<Self> {
        // SAFETY: the caller's promise, and the graph is ours from the end of the capture.
        unsafe {
            ctx.run(ACTION, |api| api.begin_capture(stream))?;
            let outcome = work();
            let ended = ctx.run(ACTION, |api| api.end_capture(stream));
            let wrap = |graph| Self { graph, instance: 0, owner: Owner::Runtime, ctx: ctx.clone() };
            outcome.and(ended.map(wrap))
        }
    }

    /// # Safety
    /// `instance` is an executable graph of this context, which lives as `owner` says.
    pub unsafe fn import(ctx: Arc<NativeContext<A>>, instance: Handle, owner: Owner) -> Self {
        Self { graph: 0, instance, owner, ctx }
    }
}

impl<A: StreamApi> GraphImpl for StreamGraph<A> {
    fn definition(&self) -> Handle {
        self.graph
    }

    fn instantiate(&mut self) -> Result<()> {
        // SAFETY: the graph lives as long as `self`.
        self.instance = self.ctx.run(ACTION, |api| unsafe { api.instantiate(self.graph) })?;
        Ok(())
    }

    fn handle(&self) -> Handle {
        self.instance
    }
}

impl<A: StreamApi> Drop for StreamGraph<A> {
    fn drop(&mut self) {
        // SAFETY: what is destroyed is ours, and the core drops it after the last replay.
        unsafe {
            if self.instance != 0 && self.owner.destroys() {
                self.ctx.release(|api| api.destroy_instance(self.instance));
            }
            if self.graph != 0 {
                self.ctx.release(|api| api.destroy_graph(self.graph));
            }
        }
    }
}
