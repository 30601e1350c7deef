use std::sync::Arc;

use sycl_core::Result;
use sycl_core::hal::{EventImpl, Handle, Timestamp, lock, ours};

use super::StreamApi;
use super::context::Scope;
use super::queue::Stream;
use crate::import::Owner;

/// Events beyond this many are destroyed and not kept for reuse.
const MAX_SPARE_EVENTS: usize = 1024;

pub(super) struct StreamEvent<A: StreamApi> {
    pub handle: Handle,
    /// `None` for an event from the context's pool.
    pub importer: Option<Owner>,
    /// See [`StreamApi::EVENTS_NEED_THEIR_STREAM`].
    pub _stream: Option<Arc<Stream<A>>>,
    pub scope: Arc<Scope<A>>,
}

impl<A: StreamApi> StreamEvent<A> {
    pub fn from_pool(scope: &Arc<Scope<A>>, stream: Option<Arc<Stream<A>>>) -> Result<Self> {
        let spare = lock(&scope.spare_events).pop();
        let handle = match spare {
            Some(handle) => handle,
            // SAFETY: it takes no handle.
            None => scope.run("create an event", |api| unsafe { api.create_event(false) })?,
        };
        Ok(Self { handle, importer: None, _stream: stream, scope: scope.clone() })
    }

    pub fn timed(scope: &Arc<Scope<A>>, stream: Option<Arc<Stream<A>>>) -> Result<Self> {
        // SAFETY: it takes no handle.
        let handle = scope.run("create an event", |api| unsafe { api.create_event(true) })?;
        Ok(Self { handle, importer: Some(Owner::RUNTIME), _stream: stream, scope: scope.clone() })
    }
}

impl<A: StreamApi> EventImpl for StreamEvent<A> {
    fn handle(&self) -> Handle {
        self.handle
    }

    fn wait(&self) -> Result<()> {
        // SAFETY: the event lives as long as `self`.
        self.scope.run("wait for an event", |api| unsafe { api.synchronize_event(self.handle) })
    }

    fn is_complete(&self) -> Result<bool> {
        // SAFETY: the event lives as long as `self`.
        self.scope.run("poll an event", |api| unsafe { api.is_event_complete(self.handle) })
    }
}

impl<A: StreamApi> Timestamp for StreamEvent<A> {
    fn wait(&self) -> Result<()> {
        EventImpl::wait(self)
    }

    fn since(&self, other: &dyn Timestamp) -> Result<f64> {
        // SAFETY: both events are alive.
        self.scope.run("read an event's time", |api| unsafe {
            Ok(f64::from(api.milliseconds_between(ours::<Self>(other).handle, self.handle)?) / 1e3)
        })
    }
}

/// A stream that waits for an event keeps what it needs, so the event can go or be recorded again.
impl<A: StreamApi> Drop for StreamEvent<A> {
    fn drop(&mut self) {
        match &self.importer {
            Some(owner) if !owner.destroys() => return,
            Some(_) => {}
            None => {
                let mut spare = lock(&self.scope.spare_events);
                if spare.len() < MAX_SPARE_EVENTS {
                    return spare.push(self.handle);
                }
            }
        }
        // SAFETY: the event is ours, and this is its only wrapper.
        self.scope.release(|api| unsafe { api.destroy_event(self.handle) });
    }
}
