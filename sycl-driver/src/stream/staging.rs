//! Large transfers of ordinary memory. A driver copies that to pinned memory on one thread, at a fraction
//! of the bus's speed, so several threads do it here.

use std::sync::{LazyLock, Mutex};
use std::{slice, thread};

use sycl_core::hal::{FromHandle, Handle, lock};

use super::StreamApi;
use super::context::Scope;
use crate::raw::exposed;
use crate::status::Status;

/// What a thread moves at a time. It stays in a core's cache between the two copies.
const PIECE: usize = 1 << 20;

/// Less would not repay starting a thread.
const PIECES_PER_THREAD: usize = 4;

/// More would only contend for the host's memory.
const MAX_THREADS: usize = 12;

static THREADS: LazyLock<usize> = LazyLock::new(|| {
    thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_THREADS))
});

/// Pinned memory for one piece, and the stream that carries it.
struct Stage {
    memory: Handle,
    stream: Handle,
}

/// One context's stages, which are made when they are first needed.
#[derive(Default)]
pub(super) struct Staging(Mutex<Vec<Stage>>);

impl Staging {
    /// # Safety
    /// The thread has entered the context, and no transfer is running.
    pub unsafe fn clear(&self, api: &impl StreamApi) -> Status {
        // SAFETY: the caller's promise, and each stage is ours.
        let destroy = |Stage { memory, stream }| unsafe {
            api.destroy_stream(stream).and(api.free_mapped(FromHandle::from_handle(memory)))
        };
        lock(&self.0).drain(..).map(destroy).fold(Ok(()), Result::and)
    }
}

impl Stage {
    /// # Safety
    /// The thread has entered the context.
    unsafe fn new(api: &impl StreamApi) -> Status<Self> {
        // SAFETY: the caller's promise. Once cleared, the memory can be lent as bytes.
        unsafe {
            let memory = api.allocate_mapped(PIECE)?;
            memory.write_bytes(0, PIECE);
            let stream = api.create_stream().inspect_err(|_| _ = api.free_mapped(memory))?;
            Ok(Self { memory: exposed(memory), stream })
        }
    }

    fn room(&mut self, len: usize) -> &mut [u8] {
        // SAFETY: the stage has this much to itself, and no copy is in flight between pieces.
        unsafe {
            &mut slice::from_raw_parts_mut(FromHandle::from_handle(self.memory), PIECE)[..len]
        }
    }
}

impl<A: StreamApi> Scope<A> {
    /// `None` if the driver should do it all.
    ///
    /// # Safety
    /// As for [`StreamApi::upload`].
    pub unsafe fn staged_upload(&self, from: &[u8], to: Handle) -> Option<Status> {
        self.share(from.chunks(PIECE), |api, stage, offset, piece| {
            let (stream, room) = (stage.stream, stage.room(piece.len()));
            room.copy_from_slice(piece);
            // SAFETY: the caller's promise, and the wait ends the copy.
            unsafe { api.upload(stream, room, to + offset).and_then(|()| api.end_a_copy(stream)) }
        })
    }

    /// # Safety
    /// As for [`StreamApi::download`].
    pub unsafe fn staged_download(&self, from: Handle, to: &mut [u8]) -> Option<Status> {
        self.share(to.chunks_mut(PIECE), |api, stage, offset, piece| {
            let (stream, room) = (stage.stream, stage.room(piece.len()));
            // SAFETY: the caller's promise, and the wait ends the copy.
            unsafe {
                api.download(stream, from + offset, room).and_then(|()| api.end_a_copy(stream))
            }
            .map(|()| piece.copy_from_slice(room))
        })
    }

    /// Has threads `carry` each piece, which they get with its offset. This one has entered the context.
    fn share<P>(
        &self,
        pieces: impl ExactSizeIterator<Item = P> + Send,
        carry: impl Fn(&A, &mut Stage, usize, P) -> Status + Sync,
    ) -> Option<Status> {
        let wanted = Some(pieces.len() / PIECES_PER_THREAD).filter(|&it| it > 1)?.min(*THREADS);
        // A transfer that is running already fills the bus.
        let mut stages = self.staging.0.try_lock().ok().filter(|_| wanted > 1)?;
        while stages.len() < wanted {
            // SAFETY: the thread has entered the context.
            stages.push(unsafe { Stage::new(self.api) }.ok()?);
        }
        let pieces = Mutex::new((0..).step_by(PIECE).zip(pieces));
        let work = |stage: &mut Stage| {
            let mut own = std::iter::from_fn(|| lock(&pieces).next());
            self.join(|api| own.try_for_each(|(offset, piece)| carry(api, stage, offset, piece)))
        };
        let (first, others) = stages[..wanted].split_first_mut()?;
        thread::scope(|threads| {
            // Where a thread cannot start, the others do its share.
            let start = |stage| thread::Builder::new().spawn_scoped(threads, || work(stage)).ok();
            let helpers = Vec::from_iter(others.iter_mut().filter_map(start));
            let own = work(first);
            helpers.into_iter().try_fold(own, |all, helper| Some(all.and(helper.join().ok()?)))
        })
    }
}
