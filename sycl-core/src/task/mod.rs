//! Commands that run on the host.

mod buffers;
mod native;
mod transfers;

use std::panic::{self, AssertUnwindSafe};

pub use buffers::Buffers;
pub(crate) use buffers::Listed;
use buffers::{AllPlaces, Shape};
pub(crate) use native::NativeWork;
pub use transfers::{Download, DownloadFuture};

use crate::order::panicked;
use crate::queue::Use;
use crate::storage::{Intent, Settlement};
use crate::{Event, Queue, Result};

pub(crate) fn caught(closure: impl FnOnce() -> Result<()>) -> Result<()> {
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
        let mut list = Vec::new();
        buffers.list(&mut list);
        // SAFETY: the places are these buffers', and the task is ordered as their use.
        self.host_task_over(list, |places| unsafe { staged::<B::Shape>(places, task) })
    }

    /// Runs the task that `prepare` makes of the buffers' places.
    pub(crate) fn host_task_over<T: FnOnce() -> Result<()> + Send + 'static>(
        &self,
        list: Vec<Listed<'_>>,
        prepare: impl FnOnce(AllPlaces) -> T,
    ) -> Result<Event> {
        self.expect_running("give it a host task")?;
        let (mut uses, mut places, mut settlement) =
            (Vec::new(), Vec::new(), Settlement::default());
        for Listed(region, access) in list {
            uses.push(Use::Buffer(region, access));
            places.push((
                region.places_for_a_task(self, Intent::of(access), &mut settlement)?,
                region.len,
            ));
        }
        self.run_on_host("host task", &uses, settlement, prepare(places.into_iter()))
    }
}

/// # Safety
/// As for [`Shape::stage`], while the result runs.
unsafe fn staged<S: Shape>(
    mut places: AllPlaces,
    task: impl FnOnce(S::Slices<'_>) -> Result<()> + Send + 'static,
) -> impl FnOnce() -> Result<()> + Send + 'static {
    move || {
        // SAFETY: the caller's promise.
        let mut staged = unsafe { S::stage(&mut places)? };
        // On the native CPU, what a task wrote before it failed is in the buffer too.
        caught(|| task(S::slices(&mut staged))).and(S::write_back(staged))
    }
}
