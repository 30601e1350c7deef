//! What a recording queue has in place of a native one.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use super::GraphStep;
use crate::backend::{
    Command, Errc, Error, Fence, Handle, QueueImpl, Result, Rows, Timestamp, lock,
};
use crate::command::kernel::Kernel;
use crate::command::queue::{Queue, Use};
use crate::memory::Region;
use crate::order::{Access, OwnedCommand};

#[derive(Clone, Default)]
pub(crate) struct Recording {
    pub steps: Vec<Arc<GraphStep>>,
    pub buffers: Vec<(Region, Access)>,
    /// Where each region is in `buffers`, by its buffer and its bytes.
    positions: HashMap<(usize, Range<usize>), usize>,
    pub kernels: Vec<Kernel>,
    /// The buffers that the runtime has made for the steps, such as a reduction's partial results.
    pub scratch: Vec<Region>,
}

pub(crate) struct Recorder {
    /// What has been recorded so far. `None` once the recording has ended.
    recording: Mutex<Option<Recording>>,
    parent: Queue,
}

impl Recorder {
    pub fn new(parent: &Queue) -> Arc<Self> {
        Arc::new(Self { recording: Mutex::new(Some(Recording::default())), parent: parent.clone() })
    }

    pub fn parent(&self) -> &Queue {
        &self.parent
    }

    fn add(&self, add: impl FnOnce(&mut Recording)) -> Result<()> {
        let mut recording = lock(&self.recording);
        recording.as_mut().map(add).ok_or_else(|| {
            let message = "this queue recorded a graph, and that has ended. Use it only inside the \
                           closure that is given to `record`.";
            Error::of(self.parent.backend(), Errc::Invalid, message)
        })
    }

    /// Makes the graph keep the buffers and the kernels that the next step uses.
    pub fn keep(&self, uses: &[Use<'_>]) -> Result<()> {
        self.add(|Recording { buffers, positions, kernels, .. }| {
            for used in uses {
                match *used {
                    Use::Buffer(region, _) if region.bytes.is_empty() => {}
                    Use::Buffer(region, access) => {
                        let key = (region.buffer_id(), region.bytes.clone());
                        let position = *positions.entry(key).or_insert(buffers.len());
                        match buffers.get_mut(position) {
                            Some(known) => known.1 = known.1.max(access),
                            None => buffers.push((region.clone(), access)),
                        }
                    }
                    Use::Kernel(kernel) => kernels.push(kernel.clone()),
                    Use::Other(_) => {}
                }
            }
        })
    }

    pub fn push(&self, step: GraphStep) -> Result<()> {
        // If the recording has ended, a closure in the step must not be dropped under the lock.
        let mut step = Some(Arc::new(step));
        self.add(|recording| recording.steps.extend(step.take()))
    }

    pub fn note_scratch(&self, region: &Region) -> Result<()> {
        self.add(|recording| recording.scratch.push(region.clone()))
    }

    /// What has been recorded so far. The recording goes on.
    pub fn snapshot(&self) -> Recording {
        lock(&self.recording).clone().unwrap_or_default()
    }

    pub fn end(&self) -> Recording {
        lock(&self.recording).take().unwrap_or_default()
    }
}

impl QueueImpl for Recorder {
    fn handle(&self) -> Handle {
        0
    }

    unsafe fn enqueue(&self, command: Command<'_>) -> Result<()> {
        self.push(GraphStep::Plain(OwnedCommand::new(command)))
    }

    fn record(&self, _: Option<Fence>) -> Result<Fence> {
        unreachable!("a recording queue commits no command")
    }

    fn timestamp(&self) -> Result<Box<dyn Timestamp>> {
        unreachable!("a recording queue is not timed")
    }

    fn finish(&self) -> Result<()> {
        Ok(())
    }

    fn takes_rows(&self, rows: &Rows) -> bool {
        self.parent.ordered().native().takes_rows(rows)
    }

    fn max_fill_pattern(&self) -> usize {
        self.parent.ordered().native().max_fill_pattern()
    }

    fn may_drop_in_use(&self) -> bool {
        true
    }
}
