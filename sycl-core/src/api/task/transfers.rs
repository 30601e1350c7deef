//! Copies between a buffer and ordinary memory, which the caller does not wait for.

use std::fmt;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};

use bytemuck::Pod;

use crate::api::buffer::Slice;
use crate::api::future::EventFuture;
use crate::backend::{Result, lock};
use crate::command::Queue;
use crate::memory::{Intent, PendingTransfers, zeroed_vec};
use crate::order::{Access, Event, LastWrites};

impl Queue {
    /// As [`Slice::copy_from_slice`], in the queue's order. The call does not wait for the copy.
    ///
    /// It runs as a [host task](Queue::host_task) does, and then drops `from`, which may be a `Vec`, an
    /// `Arc<[T]>` or the like. Until then, `from` counts towards the limit on the memory of dropped
    /// buffers that are still in use. While that limit is passed, the call waits for earlier commands.
    pub fn upload<T: Pod>(
        &self,
        from: impl AsRef<[T]> + Send + 'static,
        to: &mut Slice<T>,
    ) -> Result<Event> {
        self.ordered().expect_running("upload with it")?;
        let expect_len = to.length_check();
        expect_len(from.as_ref().len())?;
        let (region, mut pending) = (to.region(), PendingTransfers::default());
        let throttle = self.context().throttle();
        throttle.wait_for_room()?;
        let segments = region.segments_for_a_task(self.ordered(), Intent::Replace, &mut pending)?;
        let uses = [region.tracked(Access::Write)];
        let event = pending.submit_on_host(self.ordered(), "upload", &uses, move |waited| {
            waited?;
            let from = from.as_ref();
            expect_len(from.len())?;
            // SAFETY: the task is ordered as a write of these segments.
            unsafe { segments.write(bytemuck::cast_slice(from)) }
        })?;
        throttle.add(event.command().cloned().as_slice(), region.bytes.len());
        Ok(event)
    }

    /// As [`Slice::to_vec`], in the queue's order. The call does not wait, and later commands may write
    /// the buffer at once.
    pub fn download<T: Pod + Send>(&self, from: &Slice<T>) -> Result<Download<T>> {
        self.ordered().expect_running("download with it")?;
        let (region, mut pending) = (from.region(), PendingTransfers::default());
        let segments = region.segments_for_a_task(self.ordered(), Intent::Read, &mut pending)?;
        let elements = Arc::new(Mutex::new(zeroed_vec::<T>(from.len())?));
        let (writes, target) = (region.last_writes(), elements.clone());
        let uses = [region.tracked(Access::Read)];
        let event = pending.submit_on_host(self.ordered(), "download", &uses, move |waited| {
            waited?;
            // SAFETY: the task is ordered as a read of these segments.
            unsafe { segments.read(bytemuck::cast_slice_mut(&mut lock(&target))) }
        })?;
        Ok(Download { event, writes, elements })
    }
}

/// The elements that [`Queue::download`] is fetching. It can be awaited, with any executor.
#[must_use = "the elements come from `wait` or `.await`"]
pub struct Download<T> {
    event: Event,
    writes: LastWrites,
    elements: Arc<Mutex<Vec<T>>>,
}

impl<T> Download<T> {
    /// The completion of the copy.
    pub fn event(&self) -> &Event {
        &self.event
    }

    /// Blocks until the elements have arrived. If their last write failed, returns its error.
    pub fn wait(self) -> Result<Vec<T>> {
        self.event.wait().and_then(|()| self.take())
    }

    /// The elements, or the error of the last write to them. The download's own command has
    /// finished.
    fn take(&self) -> Result<Vec<T>> {
        self.writes.outcome().map(|()| std::mem::take(&mut *lock(&self.elements)))
    }
}

impl<T> fmt::Debug for Download<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Download({:?})", self.event)
    }
}

/// What `download.await` waits on.
#[derive(Debug)]
#[must_use = "the elements come from `.await`"]
pub struct DownloadFuture<T>(EventFuture, Download<T>);

impl<T> IntoFuture for Download<T> {
    type Output = Result<Vec<T>>;
    type IntoFuture = DownloadFuture<T>;

    fn into_future(self) -> DownloadFuture<T> {
        DownloadFuture(self.event.clone().into_future(), self)
    }
}

impl<T> Future for DownloadFuture<T> {
    type Output = Result<Vec<T>>;

    fn poll(mut self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<Self::Output> {
        Pin::new(&mut self.0).poll(task).map(|copied| copied.and_then(|()| self.1.take()))
    }
}
