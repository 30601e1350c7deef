use std::sync::{Arc, Weak};

use sycl_core::hal::{Command, Fence, GraphImpl, Handle, QueueImpl, Rows, Timestamp, ours};
use sycl_core::{Errc, Error, Result};

use super::context::Scope;
use super::event::StreamEvent;
use super::graph::StreamGraph;
use super::kernel::Function;
use super::{LEGACY_STREAM, NULL_STREAM, StreamApi};
use crate::import::Owner;
use crate::status::Failure;

/// What both vendors say of the null stream, which cannot be used while a blocking stream is being captured.
const IMPLICIT_CAPTURE: u32 = 906;

pub(super) struct Stream<A: StreamApi> {
    handle: Handle,
    owner: Owner,
    scope: Arc<Scope<A>>,
    /// For the events that must keep the stream alive.
    this: Weak<Self>,
}

impl<A: StreamApi> Stream<A> {
    /// # Safety
    /// `handle` is a stream of this context, which lives as `owner` says.
    pub unsafe fn new(scope: Arc<Scope<A>>, handle: Handle, owner: Owner) -> Arc<Self> {
        Arc::new_cyclic(|this| Self { handle, owner, scope, this: this.clone() })
    }

    pub fn create(scope: &Arc<Scope<A>>) -> Result<Arc<Self>> {
        // SAFETY: the call takes no handle, and the new stream is ours alone.
        scope.run("create a queue", |api| unsafe {
            Ok(Self::new(scope.clone(), api.create_stream()?, Owner::RUNTIME))
        })
    }

    /// What an event of this stream must keep alive.
    fn for_an_event(&self) -> Option<Arc<Self>> {
        A::EVENTS_NEED_THEIR_STREAM.then(|| self.this.upgrade()).flatten()
    }

    /// An event keeps any other stream alive, but cannot stop the caller from destroying a kept
    /// one.
    fn may_orphan_events(&self) -> bool {
        let is_default = matches!(self.handle, NULL_STREAM | LEGACY_STREAM);
        A::EVENTS_NEED_THEIR_STREAM && self.owner.is_kept() && !is_default
    }

    fn record_into(&self, event: Handle) -> Result<()> {
        // SAFETY: both objects are alive, and in this context.
        self.scope.submit("record an event", |api| unsafe { api.record_event(event, self.handle) })
    }
}

impl<A: StreamApi> QueueImpl for Stream<A> {
    fn handle(&self) -> Handle {
        self.handle
    }

    unsafe fn enqueue(&self, command: Command<'_>) -> Result<()> {
        let (scope, stream) = (&self.scope, self.handle);
        // SAFETY: the stream lives as long as `self`, and the caller vouches for the command.
        unsafe {
            match command {
                Command::Launch(launch) => {
                    ours::<Function<A>>(launch.kernel).launch(stream, &launch)
                }
                Command::Dispatch(dispatch) => {
                    ours::<Function<A>>(dispatch.kernel).dispatch(stream, &dispatch)
                }
                Command::Fill { to, bytes, pattern } => scope
                    .submit("fill a buffer", |api| api.fill(stream, to.pointer(), bytes, pattern)),
                Command::Copy { from, to, bytes } => scope.submit("copy a buffer", |api| {
                    api.copy(stream, from.pointer(), to.pointer(), bytes)
                }),
                Command::Rows(rows) => {
                    scope.submit("copy a view", |api| api.copy_rows(stream, &rows))
                }
                Command::Replay(graph) => {
                    scope.submit("replay a graph", |api| api.launch_graph(stream, graph))
                }
                Command::Wait(fence) => scope.submit("order a queue after an event", |api| {
                    api.wait_for_event(stream, fence.handle())
                }),
            }
        }
    }

    fn record(&self, spare: Option<Fence>) -> Result<Fence> {
        let fence = match spare {
            Some(fence) => fence,
            None => Arc::new(StreamEvent::from_pool(&self.scope, self.for_an_event())?),
        };
        self.record_into(fence.handle()).map(|()| fence)
    }

    fn timestamp(&self) -> Result<Box<dyn Timestamp>> {
        if self.may_orphan_events() {
            let message = "cannot time a command: the stream may go first. Import it with a guard.";
            return Err(Error::of(A::BACKEND, Errc::Profiling, message));
        }
        let event = StreamEvent::timed(&self.scope, self.for_an_event())?;
        self.record_into(event.handle)?;
        Ok(Box::new(event))
    }

    #[inline]
    fn is_capturing(&self) -> bool {
        let asked = self.scope.submit("ask a queue", |api| {
            // SAFETY: the stream lives as long as `self`.
            match unsafe { api.is_capturing(self.handle) } {
                Err(Failure { status: IMPLICIT_CAPTURE, .. }) => Ok(true),
                other => other,
            }
        });
        // The command that follows meets the same failure, and reports it.
        asked.unwrap_or(false)
    }

    fn capture(&self, work: &mut dyn FnMut() -> Result<()>) -> Option<Result<Box<dyn GraphImpl>>> {
        // SAFETY: the stream lives as long as `self`.
        let capture =
            || Ok(Box::new(unsafe { StreamGraph::capture(&self.scope, self.handle, work)? }) as _);
        self.scope.api.has_graphs().then(capture)
    }

    fn host_copies_block(&self) -> bool {
        true
    }

    fn takes_rows(&self, rows: &Rows) -> bool {
        rows.is_small()
    }

    fn finish(&self) -> Result<()> {
        // SAFETY: the stream lives as long as `self`.
        self.scope.run("wait for a queue", |api| unsafe { api.synchronize_stream(self.handle) })
    }

    /// A library finds its context as the thread's current one.
    fn lend(&self, work: &mut dyn FnMut()) -> Result<()> {
        self.scope.submit("run a native command", |_| {
            work();
            Ok(())
        })
    }

    fn is_idle(&self) -> bool {
        // SAFETY: the stream lives as long as `self`.
        self.scope
            .run("poll a queue", |api| unsafe { api.is_stream_idle(self.handle) })
            .unwrap_or(false)
    }

    fn relay(&self) -> Option<Result<Arc<dyn QueueImpl>>> {
        self.may_orphan_events().then(|| Ok(Self::create(&self.scope)? as _))
    }

    fn max_fill_pattern(&self) -> usize {
        size_of::<u32>()
    }

    /// Destroying a stream lets its work finish.
    fn may_drop_in_use(&self) -> bool {
        !self.owner.has_guard()
    }
}

impl<A: StreamApi> Drop for Stream<A> {
    fn drop(&mut self) {
        if self.owner.destroys() {
            // SAFETY: the stream is ours, and this is its only wrapper.
            self.scope.release(|api| unsafe { api.destroy_stream(self.handle) });
        }
    }
}
