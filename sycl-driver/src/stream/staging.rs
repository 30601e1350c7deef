//! Large transfers between the device and pageable host memory. The driver stages those through
//! pinned memory on a single thread, at a fraction of the bus's speed. Here several threads do it,
//! each with a pinned buffer and a stream of its own.

use std::sync::{LazyLock, Mutex};
use std::{slice, thread};

use sycl_core::hal::{FromHandle, Handle, lock};

use super::StreamApi;
use super::context::NativeContext;
use crate::raw::exposed;
use crate::status::Status;

/// The bytes that a thread moves at a time. A chunk is small enough to stay in the CPU's cache between its
/// copy into the pinned buffer and its copy out.
const CHUNK: usize = 1 << 20;

/// The fewest chunks that make it worth starting a thread.
const CHUNKS_PER_THREAD: usize = 4;

/// The most threads in a transfer. More would only contend for the host's memory.
const MAX_THREADS: usize = 12;

static THREADS: LazyLock<usize> = LazyLock::new(|| {
    thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_THREADS))
});

/// Pinned memory for one chunk, and the stream that carries it.
struct StagingBuffer {
    memory: Handle,
    stream: Handle,
}

/// One context's staging buffers, which are made when they are first needed.
#[derive(Default)]
pub(super) struct Staging(Mutex<Vec<StagingBuffer>>);

impl Staging {
    /// Frees the staging buffers and their streams.
    ///
    /// # Safety
    /// The thread has entered the context, and no transfer is running.
    pub unsafe fn clear(&self, api: &impl StreamApi) -> Status {
        // SAFETY: the caller's promise, and each buffer is ours.
        let destroy = |StagingBuffer { memory, stream }| unsafe {
            api.destroy_stream(stream).and(api.free_mapped(FromHandle::from_handle(memory)))
        };
        lock(&self.0).drain(..).map(destroy).fold(Ok(()), Result::and)
    }
}

impl StagingBuffer {
    /// # Safety
    /// The thread has entered the context.
    unsafe fn new(api: &impl StreamApi) -> Status<Self> {
        // SAFETY: the caller's promise. The memory is zeroed, so that it is initialised when it is
        // used as a slice.
        unsafe {
            let memory = api.allocate_mapped(CHUNK)?;
            memory.write_bytes(0, CHUNK);
            let stream = api.create_stream().inspect_err(|_| _ = api.free_mapped(memory))?;
            Ok(Self { memory: exposed(memory), stream })
        }
    }

    fn bytes(&mut self, len: usize) -> &mut [u8] {
        // SAFETY: the buffer owns `CHUNK` bytes, and no copy is in flight between chunks.
        unsafe {
            &mut slice::from_raw_parts_mut(FromHandle::from_handle(self.memory), CHUNK)[..len]
        }
    }
}

impl<A: StreamApi> NativeContext<A> {
    /// Copies from the host to the device on several threads. Returns `None` if the transfer is too small
    /// to gain from threads, or cannot get staging buffers. The caller must then make a plain copy.
    ///
    /// # Safety
    /// As for [`StreamApi::upload`].
    pub unsafe fn staged_upload(&self, from: &[u8], to: Handle) -> Option<Status> {
        self.in_parallel(from.chunks(CHUNK), |api, buffer, offset, chunk| {
            let (stream, pinned) = (buffer.stream, buffer.bytes(chunk.len()));
            pinned.copy_from_slice(chunk);
            // SAFETY: the caller's promise, and the wait ends the copy.
            unsafe {
                api.upload(stream, pinned, to + offset).and_then(|()| api.wait_for_copy(stream))
            }
        })
    }

    /// As [`Self::staged_upload`], from the device to the host.
    ///
    /// # Safety
    /// As for [`StreamApi::download`].
    pub unsafe fn staged_download(&self, from: Handle, to: &mut [u8]) -> Option<Status> {
        self.in_parallel(to.chunks_mut(CHUNK), |api, buffer, offset, chunk| {
            let (stream, pinned) = (buffer.stream, buffer.bytes(chunk.len()));
            // SAFETY: the caller's promise, and the wait ends the copy.
            unsafe {
                api.download(stream, from + offset, pinned).and_then(|()| api.wait_for_copy(stream))
            }
            .map(|()| chunk.copy_from_slice(pinned))
        })
    }

    /// Spreads the chunks over threads, which call `copy` with each chunk and its offset. The
    /// calling thread takes part, and must have entered the context.
    fn in_parallel<P>(
        &self,
        chunks: impl ExactSizeIterator<Item = P> + Send,
        copy: impl Fn(&A, &mut StagingBuffer, usize, P) -> Status + Sync,
    ) -> Option<Status> {
        let wanted = Some(chunks.len() / CHUNKS_PER_THREAD).filter(|&it| it > 1)?.min(*THREADS);
        // If another staged transfer holds the buffers, it already fills the bus, so this one is
        // left to the driver.
        let mut buffers = self.staging.0.try_lock().ok().filter(|_| wanted > 1)?;
        while buffers.len() < wanted {
            // SAFETY: the thread has entered the context.
            buffers.push(unsafe { StagingBuffer::new(self.api) }.ok()?);
        }
        let chunks = Mutex::new((0..).step_by(CHUNK).zip(chunks));
        let work = |buffer: &mut StagingBuffer| {
            let mut own = std::iter::from_fn(|| lock(&chunks).next());
            self.run_raw(|api| own.try_for_each(|(offset, chunk)| copy(api, buffer, offset, chunk)))
        };
        let (first, others) = buffers[..wanted].split_first_mut()?;
        thread::scope(|threads| {
            // Where a thread cannot start, the others do its share.
            let start = |buffer| thread::Builder::new().spawn_scoped(threads, || work(buffer)).ok();
            let helpers = Vec::from_iter(others.iter_mut().filter_map(start));
            let own = work(first);
            helpers.into_iter().try_fold(own, |all, helper| Some(all.and(helper.join().ok()?)))
        })
    }
}
