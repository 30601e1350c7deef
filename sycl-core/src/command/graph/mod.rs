//! The steps of a graph, and how they are replayed.
//!
//! A recording queue has a [`Recorder`] in place of a native queue, which keeps each command as a
//! step. Where the driver has graphs, the steps are then captured into one, and a replay is a
//! single call. Elsewhere a replay enqueues the steps one by one. Either way a replay is one
//! command on its queue, and the steps' addresses never change.
//!
//! For a graph of the application's, the steps are captured again. Those launches report to the
//! context's fault slots, so the application's faults never pass for those of our own replays.

mod recorder;

use std::sync::{Arc, OnceLock};

pub(crate) use recorder::{Recorder, Recording};

use super::{NativeWork, Queue, RecordedLaunch};
use crate::backend::{Command, GraphImpl, Handle, QueueImpl, Result};
use crate::fault::{GraphFaultSlots, ReplayFaults, ReplaySlots};
use crate::order::{OwnedCommand, Submission};

/// One recorded command.
pub(crate) enum GraphStep {
    Plain(OwnedCommand),
    Launch(RecordedLaunch),
    Native(NativeWork),
}

impl GraphStep {
    /// Puts the step in the graph that `native` is capturing. `launch` does so for a launch.
    ///
    /// # Safety
    /// What the step uses outlives that graph's replays, each of which is ordered as a use of it.
    unsafe fn capture(
        &self,
        native: &dyn QueueImpl,
        launch: impl FnOnce(&RecordedLaunch) -> Result<()>,
    ) -> Result<()> {
        match self {
            // SAFETY: the caller's promise.
            Self::Plain(owned) => unsafe { owned.with_command(|command| native.enqueue(command)) },
            Self::Launch(recorded) => launch(recorded),
            Self::Native(work) => work.run(native),
        }
    }
}

/// A graph in the form in which it runs. It must outlive the last replay.
// The fields drop in this order: the driver's graphs go before what they refer to.
#[derive(Default)]
pub(crate) struct Executable {
    pub native: Option<Box<dyn GraphImpl>>,
    /// The driver's graph that the application has been lent.
    exported: OnceLock<Box<dyn GraphImpl>>,
    /// Where replays report faults, if the driver's graph may have a launch that can fault.
    replays: Option<Arc<ReplayFaults>>,
    pub steps: Vec<Arc<GraphStep>>,
    pub has_foreign_work: bool,
    /// Whether `native` is the application's, so that there are no steps.
    pub is_imported: bool,
}

impl Executable {
    pub fn new(queue: &Queue, steps: Vec<Arc<GraphStep>>) -> Result<Self> {
        let (context, device) = (queue.context().native(), queue.device());
        let has_foreign_work = steps.iter().any(|step| matches!(**step, GraphStep::Native(_)));
        let mut this = Self { steps, has_foreign_work, ..Self::default() };
        if !context.has_graphs() || this.steps.is_empty() || this.prints() {
            return Ok(this);
        }
        let (own, mut slots) =
            (context.create_queue(device.hal(), false)?, GraphFaultSlots::default());
        // SAFETY: the graph keeps what its steps use, and each replay is ordered as a use of those
        // objects.
        let mut enqueue = |step: &Arc<GraphStep>| unsafe {
            step.capture(&*own, |launch| launch.capture(queue, &*own, &mut slots))
        };
        let native = own.capture(&mut || this.steps.iter().try_for_each(&mut enqueue));
        this.native = native.transpose()?;
        this.native.as_mut().map_or(Ok(()), |native| native.instantiate())?;
        this.replays =
            (!slots.is_empty()).then(|| Arc::new(ReplayFaults::new(ReplaySlots::Own(slots))));
        Ok(this)
    }

    /// The application's executable graph, whose launches of Rust kernels report to `slots`.
    pub fn imported(native: Box<dyn GraphImpl>, slots: ReplaySlots) -> Self {
        let (native, replays) = (Some(native), Some(Arc::new(ReplayFaults::new(slots))));
        Self { native, replays, has_foreign_work: true, is_imported: true, ..Self::default() }
    }

    /// Whether one of the kernels prints. No driver's graph can hold it, since each of its launches
    /// needs a print log.
    pub fn prints(&self) -> bool {
        self.steps.iter().any(|step| matches!(&**step, GraphStep::Launch(it) if it.prints()))
    }

    /// Puts the steps in a graph of the application's, which `native` is capturing.
    ///
    /// # Safety
    /// No kernel prints. `queue` and `native` are of the graph's context and device. What the steps use
    /// outlives the application's replays, which are ordered as uses of it.
    pub unsafe fn capture_for_the_application(
        &self,
        queue: &Queue,
        native: &dyn QueueImpl,
    ) -> Result<()> {
        let captured = &queue.ordered().shared.captured;
        // SAFETY: the caller's promise, and the context keeps the slots.
        self.steps.iter().try_for_each(|step| unsafe {
            step.capture(native, |it| captured.with_slots(|slots| it.capture(queue, native, slots)))
        })
    }

    /// The steps as a driver's graph for the application, which the first call makes. `None` if the
    /// driver makes no graphs.
    ///
    /// # Safety
    /// As for [`Self::capture_for_the_application`].
    pub unsafe fn export(&self, queue: &Queue) -> Result<Option<Handle>> {
        if self.exported.get().is_none() {
            let own = queue.context().native().create_queue(queue.device().hal(), false)?;
            // SAFETY: the caller's promise.
            let made =
                own.capture(&mut || unsafe { self.capture_for_the_application(queue, &*own) });
            if let Some(made) = made.transpose()? {
                self.exported.get_or_init(|| made);
            }
        }
        Ok(self.exported.get().map(|it| it.definition()))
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
            match &**step {
                GraphStep::Plain(owned) => owned.with_command(|command| deferred.enqueue(command)),
                GraphStep::Launch(launch) => launch.replay(queue, submission),
                GraphStep::Native(work) => work.clone().enqueue(submission),
            }
        });
        enqueued.unwrap_or_else(|error| submission.fail(error));
        Ok(())
    }
}
