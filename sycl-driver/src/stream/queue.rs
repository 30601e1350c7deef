use std::sync::{Arc, Weak};

use sycl_core::Result;
use sycl_core::hal::{Address, Command, Fence, Handle, QueueImpl, ours};

use super::context::Scope;
use super::event::StreamEvent;
use super::kernel::Function;
use super::{LEGACY_STREAM, NULL_STREAM, StreamApi};
use crate::import::Owner;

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
}

fn pointer(address: Address) -> Handle {
    address.memory + address.offset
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
                Command::Fill { to, bytes, pattern } => {
                    scope.run("fill a buffer", |api| api.fill(stream, pointer(to), bytes, pattern))
                }
                Command::Copy { from, to, bytes } => scope.run("copy a buffer", |api| {
                    api.copy(stream, pointer(from), pointer(to), bytes)
                }),
                Command::Wait(fence) => scope.run("order a queue after an event", |api| {
                    api.wait_for_event(stream, fence.handle())
                }),
            }
        }
    }

    fn record(&self, spare: Option<Fence>) -> Result<Fence> {
        let fence = match spare {
            Some(fence) => fence,
            None => {
                let stream = A::EVENTS_NEED_THEIR_STREAM.then(|| self.this.upgrade()).flatten();
                Arc::new(StreamEvent::from_pool(&self.scope, stream)?)
            }
        };
        // SAFETY: both objects are alive, and in this context.
        self.scope.run("record an event", |api| unsafe {
            api.record_event(fence.handle(), self.handle)
        })?;
        Ok(fence)
    }

    fn finish(&self) -> Result<()> {
        // SAFETY: the stream lives as long as `self`.
        self.scope.run("wait for a queue", |api| unsafe { api.synchronize_stream(self.handle) })
    }

    /// A library finds its context as the thread's current one.
    fn lend(&self, work: &mut dyn FnMut()) -> Result<()> {
        self.scope.run("run a native command", |_| {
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

    /// An event keeps any other stream alive, but cannot stop the caller from destroying a kept
    /// one.
    fn relay(&self) -> Option<Result<Arc<dyn QueueImpl>>> {
        let is_default = matches!(self.handle, NULL_STREAM | LEGACY_STREAM);
        let is_needed = A::EVENTS_NEED_THEIR_STREAM && self.owner.is_kept() && !is_default;
        is_needed.then(|| Ok(Self::create(&self.scope)? as _))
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
