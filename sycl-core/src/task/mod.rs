//! Commands that run a closure of the user's.

mod buffers;

use std::panic::{self, AssertUnwindSafe};

pub use buffers::Buffers;
use buffers::Shape;

use crate::hal::QueueImpl;
use crate::order::{Access, panicked};
use crate::storage::{Intent, Placements};
use crate::{Event, Interop, Queue, Result};

fn caught(closure: impl FnOnce() -> Result<()>) -> Result<()> {
    panic::catch_unwind(AssertUnwindSafe(closure)).unwrap_or_else(|payload| Err(panicked(payload)))
}

impl Queue {
    /// Runs `task` on another thread, in the queue's order, with the `buffers` as slices.
    ///
    /// The call does not wait. Later commands of this queue are held back until the task returns,
    /// and so are those of any queue that conflict with it. Its error or panic is the command's.
    ///
    /// The task may call the runtime or a driver. A wait in it for anything that comes after the
    /// task fails with [`Errc::Invalid`](crate::Errc::Invalid).
    ///
    /// ```
    /// # use sycl_core::prelude::*;
    /// # fn run(queue: &Queue, x: &Buffer<f32>, sums: &mut Buffer<f32>) -> sycl_core::Result<Event> {
    /// queue.host_task((x, sums), |(x, sums)| {
    ///     sums[0] = x.iter().sum();
    ///     Ok(())
    /// })
    /// # }
    /// ```
    pub fn host_task<B: Buffers>(
        &self,
        buffers: B,
        task: impl FnOnce(<B::Shape as Shape>::Slices<'_>) -> Result<()> + Send + 'static,
    ) -> Result<Event> {
        let (mut list, mut placements) = (Vec::new(), Placements::default());
        buffers.list(&mut list);
        let (mut uses, mut places) = (Vec::new(), Vec::new());
        for (storage, len, is_written) in list {
            let access = if is_written { Access::Write } else { Access::Read };
            uses.push(storage.use_for(access));
            places.push((len, storage.place_on_host(access, &mut placements)));
        }
        // SAFETY: the places are these buffers', and `run_on_host` orders the task as their use.
        let task = unsafe { staged::<B::Shape>(places.into_iter(), task) };
        self.run_on_host(&uses, placements, task)
    }

    /// Lets `command` put foreign work on the native queue, ordered as a kernel with these `buffers`
    /// would be. This is how to call a vendor's library.
    ///
    /// The closure gets the native queue and each buffer's native memory. It runs inside this call,
    /// unless the queue is [holding commands back](Queue::flush), and then on another thread. On
    /// CUDA and HIP the queue's context is current. The host does not wait for the work, and the
    /// closure's error or panic is the command's. Name the backend as in
    /// `queue.native_command::<Cuda, _>((&x, &mut y), |stream, (x, y)| ..)`.
    ///
    /// # Safety
    /// The closure uses the handles only for work that it enqueues on that queue before it returns.
    /// That work stays inside the buffers, and writes only those that were given as `&mut`.
    pub unsafe fn native_command<I: Interop, B: Buffers>(
        &self,
        buffers: B,
        command: impl FnOnce(I::Queue, <B::Shape as Shape>::Handles<I::Buffer>) -> Result<()>
        + Send
        + 'static,
    ) -> Result<Event> {
        I::BACKEND.expect(self.backend(), "queue")?;
        let (mut list, mut placements) = (Vec::new(), Placements::default());
        buffers.list(&mut list);
        let (mut uses, mut handles) = (Vec::new(), Vec::new());
        for (storage, _, is_written) in list {
            let intent = if is_written { Intent::Update } else { Intent::Read };
            uses.push(storage.use_for(intent.access()));
            handles.push(storage.place_on(self, intent, &mut placements)?);
        }
        // If it is refused, the closure must not be dropped under the queue's lock.
        let mut work = Some(lent::<I, B::Shape>(handles, command));
        self.submit_placed(&uses, placements, |submission| {
            submission.turn = work.take().map_or(Ok(None), |work| submission.gate.lend(work))?;
            Ok(())
        })
    }
}

/// # Safety
/// As for [`Shape::stage`], while the result runs.
unsafe fn staged<S: Shape>(
    mut places: buffers::Places,
    task: impl FnOnce(S::Slices<'_>) -> Result<()> + Send + 'static,
) -> impl FnOnce() -> Result<()> + Send + 'static {
    move || {
        // SAFETY: the caller's promise.
        let mut staged = unsafe { S::stage(&mut places)? };
        // On the native CPU, what a task wrote before it failed is in the buffer too.
        caught(|| task(S::slices(&mut staged))).and(S::write_back(staged))
    }
}

fn lent<I: Interop, S: Shape>(
    handles: Vec<usize>,
    command: impl FnOnce(I::Queue, S::Handles<I::Buffer>) -> Result<()> + Send + 'static,
) -> impl FnOnce(&dyn QueueImpl) -> Result<()> + Send + 'static {
    move |native| {
        let (mut call, mut outcome) = (Some((command, handles.into_iter())), Ok(()));
        native.lend(&mut || {
            if let Some((command, mut handles)) = call.take() {
                outcome = caught(|| command(I::queue(native), S::handles(&mut handles)));
            }
        })?;
        outcome
    }
}
