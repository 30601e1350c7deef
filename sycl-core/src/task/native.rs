//! Foreign work that is ordered like a kernel.

use std::sync::{Arc, Mutex};

use super::{Buffers, Listed, Shape, caught};
use crate::graph::Step;
use crate::hal::{Handle, QueueImpl, lock};
use crate::order::Submission;
use crate::queue::{Mode, Use};
use crate::storage::{Intent, Settlement};
use crate::{Event, Interop, Queue, Result};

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

    /// Makes it a step of the command that is being submitted.
    pub fn enqueue(self, submission: &mut Submission<'_>) -> Result<()> {
        submission.allow_for_foreign_work();
        let turn = submission.gate.lend(move |native| self.run(native))?;
        submission.turn = submission.turn.take().or(turn);
        Ok(())
    }
}

impl Queue {
    /// Lets `command` put foreign work on the native queue, ordered as a kernel with these `buffers`
    /// would be. This is how to call a vendor's library.
    ///
    /// The closure gets the native queue and each buffer's native memory. It runs once, inside this
    /// call, unless the queue is [holding commands back](Queue::flush), and then on another thread. On
    /// CUDA and HIP the queue's context is current. The host does not wait for the work, and the
    /// closure's error or panic is the command's. Name the backend as in
    /// `queue.native_command::<Cuda, _>((&x, &mut y), |stream, (x, y)| ..)`.
    ///
    /// A [`Graph`](crate::Graph) keeps the closure. If the graph [is native](crate::Graph::is_native) it
    /// calls it once, on a stream that is being captured, and otherwise in each replay.
    ///
    /// # Safety
    /// The closure uses the handles only for work that it enqueues on that queue before it returns.
    /// That work stays inside the buffers, and writes only those that were given as `&mut`.
    pub unsafe fn native_command<I: Interop, B: Buffers>(
        &self,
        buffers: B,
        mut command: impl FnMut(I::Queue, <B::Shape as Shape>::Handles<I::Buffer>) -> Result<()>
        + Send
        + 'static,
    ) -> Result<Event> {
        I::BACKEND.expect(self.backend(), "queue")?;
        let mut list = Vec::new();
        buffers.list(&mut list);
        self.native_command_over(list, |handles| {
            NativeWork::new(move |native| {
                command(I::queue(native), B::Shape::handles(&mut handles.clone().into_iter()))
            })
        })
    }

    /// Submits the work that `prepare` makes of the buffers' handles.
    pub(crate) fn native_command_over(
        &self,
        list: Vec<Listed<'_>>,
        prepare: impl FnOnce(Vec<Handle>) -> NativeWork,
    ) -> Result<Event> {
        let (mode, mut settlement) = (self.mode()?, Settlement::default());
        let (mut uses, mut handles) = (Vec::new(), Vec::new());
        for Listed(region, access) in list {
            uses.push(Use::Buffer(region, access));
            handles.push(region.handle_on(self, Intent::of(access), &mut settlement)?);
        }
        let work = prepare(handles);
        match mode {
            Mode::Running => {
                // If it is refused, the closure must not be dropped under the queue's lock.
                let mut work = Some(work);
                return self.submit("native command", &uses, settlement, |submission| {
                    work.take().map_or(Ok(()), |work| work.enqueue(submission))
                });
            }
            Mode::Recording(recorder) => {
                recorder.keep(&uses).and_then(|()| recorder.push(Step::Native(work)))?
            }
            Mode::Captured => {
                self.lend_to_the_capture(&uses).and_then(|()| work.run(&**self.native()))?
            }
        }
        Ok(Event::not_run(self.context()))
    }
}
