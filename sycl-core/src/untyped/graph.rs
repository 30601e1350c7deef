//! Graphs that are recorded over many calls, and the buffers of those that are imported.

use std::sync::Arc;

use super::Used;
use crate::api::Graph;
use crate::backend::Result;
use crate::command::{BufferAccess, Queue, Recorder};
use crate::context::Context;
use crate::device::Device;
use crate::order::Access;

/// The commands of a graph so far.
pub struct Recording {
    queue: Queue,
    recorder: Arc<Recorder>,
}

impl Recording {
    pub fn new(context: &Context, device: &Device) -> Result<Self> {
        let (queue, recorder) = Queue::with_context(context, device)?.begin_recording()?;
        Ok(Self { queue, recorder })
    }

    /// The queue whose commands are recorded, as in [`Queue::record`].
    pub fn queue(&self) -> &Queue {
        &self.queue
    }

    /// A graph of the commands so far. The recording can go on.
    pub fn graph(&self) -> Result<Graph> {
        let (parent, recorded) = (self.recorder.parent(), self.recorder.snapshot());
        // The parent clears the scratch memory. A capture of the graph could not wait for that.
        parent.wait()?;
        Graph::new(parent, recorded)
    }
}

impl Queue {
    /// Whether the queue only records a graph, and so has no native queue.
    #[doc(hidden)]
    pub fn only_records(&self) -> bool {
        self.recorder().is_some()
    }
}

impl<'a> From<&'a Used<'_>> for BufferAccess<'a> {
    fn from(used: &'a Used<'_>) -> Self {
        let access = if used.is_written { Access::Write } else { Access::Read };
        Self { region: &used.part.0, access }
    }
}
