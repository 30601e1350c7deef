//! What a command needs when it goes into a graph: one that the runtime records, or one that the
//! application is capturing from the native queue.

use std::sync::{Arc, Mutex};

use super::{Queue, Recorder, Use};
use crate::backend::{Handle, MemoryImpl, Placement, Program, Result, lock};
use crate::memory::{Region, Reuse, allocate, lend_to_the_capture};

/// The memory that captured launches use besides their arguments. Nothing tells when the application
/// destroys a graph, so the context keeps this memory for good.
type CaptureScratch = Mutex<Vec<Arc<dyn MemoryImpl>>>;

impl Queue {
    /// Makes the graph that the queue's commands go into keep what the next command uses.
    #[cold]
    pub(super) fn add_uses_to_the_graph(&self, uses: &[Use<'_>]) -> Result<()> {
        let buffers = uses.iter().filter(|it| matches!(it, Use::Buffer(..)));
        match self.recorder() {
            Some(recorder) => recorder.keep(uses),
            None => lend_to_the_capture(self.ordered(), buffers.map(Use::tracked)),
        }
    }

    /// The queue that allocates and fills new buffers for this one. For a recording queue that is
    /// its parent, so a graph's buffers are made once, and not by each replay.
    pub(crate) fn creator(&self) -> Result<&Self> {
        let creator = self.recorder().map_or(self, Recorder::parent);
        creator.ordered().expect_running("create a buffer").map(|()| creator)
    }

    /// Scratch memory for one captured launch. No two launches share it, since the application may
    /// replay its graphs side by side.
    pub(crate) fn scratch_for_the_capture(&self, bytes: usize) -> Result<Handle> {
        let block = allocate(self.ordered(), bytes, Placement::Device, Reuse::Idle)?;
        self.keep_for_the_application([block.allocation.memory]);
        Ok(block.allocation.handle)
    }

    /// Makes the context keep scratch memory that a graph of the application's uses.
    pub(crate) fn keep_for_the_application(
        &self,
        scratch: impl IntoIterator<Item = Arc<dyn MemoryImpl>>,
    ) {
        lock(self.ordered().shared.extensions.get::<CaptureScratch>()).extend(scratch);
    }

    /// Tells the recorder, if there is one, that a launch has made `region` for itself.
    pub(super) fn note_scratch(&self, region: &Region) -> Result<()> {
        self.recorder().map_or(Ok(()), |recorder| recorder.note_scratch(region))
    }

    /// Allocates the kernel's fault slot for the application's graphs now, so that a capture need
    /// not.
    pub(crate) fn prepare_for_capture(&self, program: &'static Program) -> Result<()> {
        let context = self.context().native();
        let needs_a_slot = program.plan.takes_fault_slot() && program.plan.prints.is_empty();
        if needs_a_slot && self.ordered().is_exposed() && context.has_graphs() {
            self.ordered().shared.captured.slot_for(program, context, self.device())?;
        }
        Ok(())
    }
}
