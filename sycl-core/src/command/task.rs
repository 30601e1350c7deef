//! Commands that run the user's closure: host tasks, and native commands.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex};
use std::vec;

use super::{GraphStep, Queue, Use};
use crate::backend::{Handle, QueueImpl, Result, lock};
use crate::memory::{Intent, PendingTransfers, Region, Segments};
use crate::order::{Access, Event, Mode, Submission, panicked};

/// A buffer that a host task, a native command or a replay declares, and what it does with it.
pub struct BufferAccess<'a> {
    pub(crate) region: &'a Region,
    pub(crate) access: Access,
}

/// The memory and the number of elements of each of a host task's buffers, in order.
pub type TaskSegments = vec::IntoIter<(Segments, usize)>;

/// Calls the user's closure, and turns its panic into an error.
pub(crate) fn caught(closure: impl FnOnce() -> Result<()>) -> Result<()> {
    panic::catch_unwind(AssertUnwindSafe(closure)).unwrap_or_else(|payload| Err(panicked(payload)))
}

type Closure = Box<dyn FnMut(&dyn QueueImpl) -> Result<()> + Send>;

/// A native command's closure, with its buffers' handles.
#[derive(Clone)]
pub(crate) struct NativeWork(Arc<Mutex<Closure>>);

impl NativeWork {
    pub fn new(work: impl FnMut(&dyn QueueImpl) -> Result<()> + Send + 'static) -> Self {
        Self(Arc::new(Mutex::new(Box::new(work))))
    }

    pub fn run(&self, native: &dyn QueueImpl) -> Result<()> {
        let mut outcome = Ok(());
        native.lend(&mut || outcome = caught(|| (*lock(&self.0))(native)))?;
        outcome
    }

    /// Adds the closure to the command that is being submitted. It runs once the queue is unlocked.
    pub fn enqueue(self, submission: &mut Submission<'_>) -> Result<()> {
        submission.allow_for_foreign_work();
        let runner = submission.deferred.lend(move |native| self.run(native))?;
        submission.runner = submission.runner.take().or(runner);
        Ok(())
    }
}

impl Queue {
    /// Submits a host task, which `prepare` makes from the memory of the buffers in `list`.
    pub(crate) fn host_task_over<T: FnOnce() -> Result<()> + Send + 'static>(
        &self,
        list: Vec<BufferAccess<'_>>,
        prepare: impl FnOnce(TaskSegments) -> T,
    ) -> Result<Event> {
        self.mixed_task_over(list, Vec::new(), |segments, _| prepare(segments))
    }

    /// As `host_task_over`. The task also gets the handles of the `native` buffers, in the queue's
    /// context.
    pub(crate) fn mixed_task_over<T: FnOnce() -> Result<()> + Send + 'static>(
        &self,
        list: Vec<BufferAccess<'_>>,
        native: Vec<BufferAccess<'_>>,
        prepare: impl FnOnce(TaskSegments, Vec<Handle>) -> T,
    ) -> Result<Event> {
        self.ordered().expect_running("give it a host task")?;
        let (mut uses, mut segments, mut pending) =
            (Vec::new(), Vec::new(), PendingTransfers::default());
        let mut handles = Vec::new();
        for BufferAccess { region, access } in native {
            uses.push(region.tracked(access));
            handles.push(region.handle_on(self.ordered(), Intent::of(access), &mut pending)?);
        }
        for BufferAccess { region, access } in list {
            uses.push(region.tracked(access));
            segments.push((
                region.segments_for_a_task(self.ordered(), Intent::of(access), &mut pending)?,
                region.len,
            ));
        }
        let task = prepare(segments.into_iter(), handles);
        pending.submit_on_host(self.ordered(), "host task", &uses, |waited| {
            waited.and_then(|()| task())
        })
    }

    /// Submits a native command, which `prepare` makes from the handles of the buffers in `list`.
    pub(crate) fn native_command_over(
        &self,
        list: Vec<BufferAccess<'_>>,
        prepare: impl FnOnce(Vec<Handle>) -> NativeWork,
    ) -> Result<Event> {
        let (mode, mut pending) = (self.ordered().mode()?, PendingTransfers::default());
        let (mut uses, mut handles) = (Vec::new(), Vec::new());
        for BufferAccess { region, access } in list {
            uses.push(Use::Buffer(region, access));
            handles.push(region.handle_on(self.ordered(), Intent::of(access), &mut pending)?);
        }
        let work = prepare(handles);
        if mode == Mode::Running {
            // If the command is refused, the closure must not be dropped under the queue's lock.
            let mut work = Some(work);
            return self.submit("native command", &uses, pending, |submission| {
                work.take().map_or(Ok(()), |work| work.enqueue(submission))
            });
        }
        self.add_uses_to_the_graph(&uses)?;
        match self.recorder() {
            Some(recorder) => recorder.push(GraphStep::Native(work))?,
            None => work.run(&**self.ordered().native())?,
        }
        Ok(Event::not_run(self.context()))
    }
}
