//! Buffers in graphs. A graph keeps fixed addresses, so its commands use a buffer's own memory, and never
//! a copy in another context.

use std::sync::Arc;

use super::Region;
use crate::backend::{Error, MemoryImpl, Result};
use crate::order::{Mode, OrderedQueue, SyncPoint, TrackedUse};

impl Region {
    /// Whether the next command on `queue` goes into a graph. It fails if the graph cannot use the region.
    pub(super) fn is_for_a_graph(&self, queue: &OrderedQueue) -> Result<bool> {
        let mode = queue.mode()?;
        if mode != Mode::Running {
            queue.context().expect(self.context(), "a buffer in the graph")?;
        }
        if mode == Mode::Captured && (self.is_blank() || !self.is_at_home()) {
            let action = "use a buffer that is unwritten, or was last written in another context,";
            return Err(Error::while_capturing(queue.backend(), action));
        }
        Ok(mode != Mode::Running)
    }

    /// The buffer's own memory, which is neither freed nor pooled while the result lives.
    pub(crate) fn share_memory(&self) -> Option<Arc<dyn MemoryImpl>> {
        self.home().map(|home| home.memory)
    }
}

/// Lends buffers to the graph that the application is capturing from `queue`. The runtime does not see
/// that graph's replays, so they count as foreign work. It fails if the queue would have to wait first.
pub(crate) fn lend_to_the_capture<'a>(
    queue: &OrderedQueue,
    uses: impl IntoIterator<Item = TrackedUse<'a>> + Clone,
) -> Result<()> {
    let refuse = |action| Err(Error::while_capturing(queue.backend(), action));
    for SyncPoint { timeline, serial } in queue.conflicts(uses.clone())? {
        if !timeline.poll(serial)? {
            return refuse("wait for another queue that is still using one of the buffers");
        }
    }
    if queue.timeline.is_deferring() {
        return refuse("wait for commands that are held back");
    }
    uses.into_iter().for_each(|it| it.tracker.lend_on(it.bytes, &queue.timeline));
    Ok(())
}
