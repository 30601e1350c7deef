//! The steps of a graph, and how they are replayed.
//!
//! A recording queue has a [`Recorder`] in place of a native queue, which keeps each command as a
//! step. Where the driver has graphs, the steps are then captured into one, and a replay is a
//! single call. Elsewhere a replay enqueues the steps one by one. Either way a replay is one
//! command on its queue, and the steps' addresses never change.

mod recorder;

use std::sync::Arc;

pub(crate) use recorder::{Recorder, Recording};

use super::{NativeWork, Queue, RecordedLaunch};
use crate::backend::{Command, GraphImpl, Result};
use crate::fault::{GraphFaultSlots, ReplayFaults};
use crate::order::{OwnedCommand, Submission};

/// One recorded command.
pub(crate) enum GraphStep {
    Plain(OwnedCommand),
    Launch(RecordedLaunch),
    Native(NativeWork),
}

/// A graph in the form in which it runs. It must outlive the last replay.
// The fields drop in this order: the driver's graph goes before what it refers to.
pub(crate) struct Executable {
    pub native: Option<Box<dyn GraphImpl>>,
    /// Where replays report faults, if the driver's graph has a launch that can fault.
    replays: Option<Arc<ReplayFaults>>,
    pub steps: Vec<GraphStep>,
    pub has_native_commands: bool,
}

impl Executable {
    pub fn new(queue: &Queue, steps: Vec<GraphStep>) -> Result<Self> {
        let (context, device) = (queue.context(), queue.device());
        let has_native_commands = steps.iter().any(|step| matches!(step, GraphStep::Native(_)));
        // A graph with a kernel that prints is replayed step by step, since each launch needs a
        // print log.
        let prints =
            |step: &GraphStep| matches!(step, GraphStep::Launch(launch) if launch.prints());
        if !context.native().has_graphs() || steps.is_empty() || steps.iter().any(prints) {
            return Ok(Self { native: None, replays: None, steps, has_native_commands });
        }
        let (own, mut slots) =
            (context.native().create_queue(device.hal(), false)?, GraphFaultSlots::default());
        let mut enqueue = |step: &GraphStep| match step {
            // SAFETY: the graph keeps what its steps use, and each replay is ordered as a use of those
            // objects.
            GraphStep::Plain(owned) => unsafe {
                owned.with_command(|command| own.enqueue(command))
            },
            // SAFETY: as above.
            GraphStep::Launch(launch) => unsafe { launch.capture(queue, &*own, &mut slots) },
            GraphStep::Native(work) => work.run(&*own),
        };
        let native = own.capture(&mut || steps.iter().try_for_each(&mut enqueue)).transpose()?;
        let replays = (!slots.is_empty()).then(|| Arc::new(ReplayFaults::new(slots)));
        Ok(Self { native, replays, steps, has_native_commands })
    }

    /// # Safety
    /// The submission uses the graph, its kernels and its buffers.
    pub unsafe fn enqueue(&self, queue: &Queue, submission: &mut Submission<'_>) -> Result<()> {
        let deferred = submission.deferred;
        if let Some(native) = &self.native {
            // SAFETY: the caller's promise.
            let replay = || unsafe { deferred.enqueue(Command::Replay(native.handle())) };
            return match &self.replays {
                Some(replays) => submission.replay(replays, replay),
                None => replay(),
            };
        }
        // SAFETY: the caller's promise.
        let enqueued = self.steps.iter().try_for_each(|step| unsafe {
            match step {
                GraphStep::Plain(owned) => owned.with_command(|command| deferred.enqueue(command)),
                GraphStep::Launch(launch) => launch.replay(queue, submission),
                GraphStep::Native(work) => work.clone().enqueue(submission),
            }
        });
        enqueued.unwrap_or_else(|error| submission.fail(error));
        Ok(())
    }
}
