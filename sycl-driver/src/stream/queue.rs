//! A stream as the native queue.

use std::sync::{Arc, Weak};

use sycl_core::hal::{Command, Fence, GraphImpl, Handle, QueueImpl, Rows, Timestamp, ours};
use sycl_core::{Errc, Error, Result};

use super::context::NativeContext;
use super::event::StreamEvent;
use super::graph::StreamGraph;
use super::kernel::Function;
use super::{LEGACY_STREAM, NULL_STREAM, StreamApi};
use crate::import::Owner;
use crate::status::Failure;

/// The status, on CUDA and HIP alike, for a use of the null stream while a blocking stream is being
/// captured.
const IMPLICIT_CAPTURE: u32 = 906;

pub(super) struct Stream<A: StreamApi> {
    handle: Handle,
    owner: Owner,
    ctx: Arc<NativeContext<A>>,
    /// The stream's own `Arc`, for the events that must keep the stream alive.
    this: Weak<Self>,
}

impl<A: StreamApi> Stream<A> {
    /// # Safety
    /// `handle` is a stream of this context, which lives as `owner` says.
    pub unsafe fn new(ctx: Arc<NativeContext<A>>, handle: Handle, owner: Owner) -> Arc<Self> {
        Arc::new_cyclic(|this| Self { handle, owner, ctx, this: this.clone() })
    }

    pub fn create(ctx: &Arc<NativeContext<A>>) -> Result<Arc<Self>> {
        // SAFETY: the call takes no handle, and the new stream is ours alone.
        ctx.run("create a queue", |api| unsafe {
            Ok(Self::new(ctx.clone(), api.create_stream()?, Owner::Runtime))
        })
    }

    /// The reference to this stream that its events must hold, if the driver needs that.
    fn kept_by_events(&self) -> Option<Arc<Self>> {
        A::EVENTS_NEED_THEIR_STREAM.then(|| self.this.upgrade()).flatten()
    }

    /// Whether this stream may be destroyed while events that point to it remain. That can happen only if
    /// the driver's events need their stream, and the stream was imported with `Ownership::Keep`, so that
    /// an event cannot keep it alive.
    fn may_orphan_events(&self) -> bool {
        let is_default = matches!(self.handle, NULL_STREAM | LEGACY_STREAM);
        A::EVENTS_NEED_THEIR_STREAM && self.owner.is_kept() && !is_default
    }

    fn record_into(&self, event: Handle) -> Result<()> {
        // SAFETY: both objects are alive, and in this context.
        self.ctx.submit("record an event", |api| unsafe { api.record_event(event, self.handle) })
    }
}

impl<A: StreamApi> QueueImpl for Stream<A> {
    fn handle(&self) -> Handle {
        self.handle
    }

    unsafe fn enqueue(&self, command: Command<'_>) -> Result<()> {
        let (ctx, stream) = (&self.ctx, self.handle);
        // SAFETY: the stream lives as long as `self`, and the caller vouches for the command.
        unsafe {
            match command {
                Command::Launch(launch) => {
                    ours::<Function<A>>(launch.kernel).launch(stream, &launch)
                }
                Command::Dispatch(dispatch) => {
                    ours::<Function<A>>(dispatch.kernel).dispatch(stream, &dispatch)
                }
                Command::Fill { to, bytes, pattern } => ctx
                    .submit("fill a buffer", |api| api.fill(stream, to.pointer(), bytes, pattern)),
                Command::Copy { from, to, bytes } => ctx.submit("copy a buffer", |api| {
                    api.copy(stream, from.pointer(), to.pointer(), bytes)
                }),
                Command::Rows(rows) => {
                    ctx.submit("copy a view", |api| api.copy_rows(stream, &rows))
                }
                Command::Replay(graph) => {
                    ctx.submit("replay a graph", |api| api.launch_graph(stream, graph))
                }
                Command::Wait(fence) => ctx.submit("order a queue after an event", |api| {
                    api.wait_for_event(stream, fence.handle())
                }),
            }
        }
    }

    fn record(&self, spare: Option<Fence>) -> Result<Fence> {
        let fence = match spare {
            Some(fence) => fence,
            None => Arc::new(StreamEvent::from_pool(&self.ctx, self.kept_by_events())?),
        };
        self.record_into(fence.handle()).map(|()| fence)
    }

    fn timestamp(&self) -> Result<Box<dyn Timestamp>> {
        if self.may_orphan_events() {
            let message = "cannot time a command: the stream may go first. Import it with a guard.";
            return Err(Error::of(A::BACKEND, Errc::Profiling, message));
        }
        let event = StreamEvent::timed(&self.ctx, self.kept_by_events())?;
        self.record_into(event.handle)?;
        Ok(Box::new(event))
    }

    #[inline]
    fn is_capturing(&self) -> bool {
        let asked = self.ctx.submit("ask a queue", |api| {
            // SAFETY: the stream lives as long as `self`.
            match unsafe { api.is_capturing(self.handle) } {
                Err(Failure { status: IMPLICIT_CAPTURE, .. }) => Ok(true),
                other => other,
            }
        });
        // If the query failed, the command that follows will fail in the same way, and report it.
        asked.unwrap_or(false)
    }

    fn capture(&self, work: &mut dyn FnMut() -> Result<()>) -> Option<Result<Box<dyn GraphImpl>>> {
        // SAFETY: the stream lives as long as `self`.
        let capture =
            || Ok(Box::new(unsafe { StreamGraph::capture(&self.ctx, self.handle, work)? }) as _);
        self.ctx.api.has_graphs().then(capture)
    }

    fn host_copies_block(&self) -> bool {
        true
    }

    fn takes_rows(&self, rows: &Rows) -> bool {
        rows.is_small()
    }

    fn finish(&self) -> Result<()> {
        // SAFETY: the stream lives as long as `self`.
        self.ctx.run("wait for a queue", |api| unsafe { api.synchronize_stream(self.handle) })
    }

    /// Runs a native command with the queue's context current, since libraries such as cuBLAS work in the
    /// current context.
    fn lend(&self, work: &mut dyn FnMut()) -> Result<()> {
        self.ctx.submit("run a native command", |_| {
            work();
            Ok(())
        })
    }

    fn is_idle(&self) -> bool {
        // SAFETY: the stream lives as long as `self`.
        self.ctx
            .run("poll a queue", |api| unsafe { api.is_stream_idle(self.handle) })
            .unwrap_or(false)
    }

    fn may_save_fences(&self) -> bool {
        true
    }

    fn relay(&self) -> Option<Result<Arc<dyn QueueImpl>>> {
        self.may_orphan_events().then(|| Ok(Self::create(&self.ctx)? as _))
    }

    fn max_fill_pattern(&self) -> usize {
        size_of::<u32>()
    }

    /// The driver finishes a destroyed stream's work, so a busy stream may be dropped. A stream with an
    /// `Ownership::Guard` must wait, since the guard may own other things that the work uses.
    fn may_drop_in_use(&self) -> bool {
        !self.owner.has_guard()
    }
}

impl<A: StreamApi> Drop for Stream<A> {
    fn drop(&mut self) {
        if self.owner.destroys() {
            // SAFETY: the stream is ours, and this is its only wrapper.
            self.ctx.release(|api| unsafe { api.destroy_stream(self.handle) });
        }
    }
}
