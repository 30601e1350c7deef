use std::sync::Arc;

use sycl_core::Result;
use sycl_core::hal::{Address, Command, Fence, Handle, QueueImpl, ours};

use super::StreamApi;
use super::context::Scope;
use super::event::StreamEvent;
use super::kernel::Function;
use crate::import::Owner;

pub(super) struct Stream<A: StreamApi> {
    pub handle: Handle,
    pub owner: Owner,
    pub scope: Arc<Scope<A>>,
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
            None => Arc::new(StreamEvent::from_pool(&self.scope)?),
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

    fn is_idle(&self) -> bool {
        // SAFETY: the stream lives as long as `self`.
        self.scope
            .run("poll a queue", |api| unsafe { api.is_stream_idle(self.handle) })
            .unwrap_or(false)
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
