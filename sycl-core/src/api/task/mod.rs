//! Host tasks, native commands, uploads and downloads, with typed buffers. `command/task.rs`
//! submits them.
//!
//! A closure gets only the buffers that its call declared, and the command is ordered by exactly
//! those.

mod buffers;
mod transfers;

pub use buffers::Buffers;
use buffers::Shape;
pub use transfers::{Download, DownloadFuture};

use crate::backend::{Interop, Result};
use crate::command::{NativeWork, Queue, TaskSegments, caught};
use crate::order::Event;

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
        let mut list = Vec::new();
        buffers.list(&mut list);
        // SAFETY: the segments are these buffers', and the task is ordered as their use.
        self.host_task_over(list, |segments| unsafe { staged::<B::Shape>(segments, task) })
    }

    /// Lets `command` put foreign work on the native queue, ordered as a kernel with these `buffers`
    /// would be. This is how to call a vendor's library.
    ///
    /// The closure gets the native queue and each buffer's native memory. It runs once, inside this
    /// call, unless the queue is [holding commands back](Queue::flush), and then on another thread. On
    /// CUDA and HIP the queue's context is current. The host does not wait for the work, and the
    /// closure's error or panic is the command's. Name the backend as in
    /// `queue.native_command::<Cuda, _>((&x, &mut y), |stream, (x, y)| ..)`.
    ///
    /// A [`Graph`](crate::Graph) keeps the closure. A [native](crate::Graph::is_native) graph calls the
    /// closure once, on a stream that is being captured. Any other graph calls it in each replay.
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
}

/// # Safety
/// The conditions of [`Shape::stage`] hold while the returned closure runs.
unsafe fn staged<S: Shape>(
    mut segments: TaskSegments,
    task: impl FnOnce(S::Slices<'_>) -> Result<()> + Send + 'static,
) -> impl FnOnce() -> Result<()> + Send + 'static {
    move || {
        // SAFETY: the caller's promise.
        let mut staged = unsafe { S::stage(&mut segments)? };
        // The elements are written back even if the task fails. On the native CPU the task writes the
        // buffer in place, so its partial writes stay, and all devices should behave alike.
        caught(|| task(S::slices(&mut staged))).and(S::write_back(staged))
    }
}
