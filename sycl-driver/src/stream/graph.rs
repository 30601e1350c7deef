use std::sync::Arc;

use sycl_core::Result;
use sycl_core::hal::{GraphImpl, Handle};

use super::StreamApi;
use super::context::Scope;

pub(super) struct StreamGraph<A: StreamApi> {
    graph: Handle,
    /// Zero until there is one.
    instance: Handle,
    scope: Arc<Scope<A>>,
}

impl<A: StreamApi> StreamGraph<A> {
    /// The commands that `work` puts on `stream`.
    ///
    /// # Safety
    /// The stream is alive and of this context.
    pub unsafe fn capture(
        scope: &Arc<Scope<A>>,
        stream: Handle,
        work: &mut dyn FnMut() -> Result<()>,
    ) -> Result<Self> {
        const ACTION: &str = "record a graph";
        // SAFETY: the caller's promise, and the graph is ours from the end of the capture.
        unsafe {
            scope.run(ACTION, |api| api.begin_capture(stream))?;
            let outcome = work();
            let ended = scope.run(ACTION, |api| api.end_capture(stream));
            let ended = ended.map(|graph| Self { graph, instance: 0, scope: scope.clone() });
            let mut this = outcome.and(ended)?;
            this.instance = scope.run(ACTION, |api| api.instantiate(this.graph))?;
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
        // SAFETY: both are ours, and the core drops them after the last replay.
        unsafe {
            if self.instance != 0 {
                self.scope.release(|api| api.destroy_instance(self.instance));
            }
            self.scope.release(|api| api.destroy_graph(self.graph));
        }
    }
}
