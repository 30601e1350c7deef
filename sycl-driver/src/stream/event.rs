use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use sycl_core::hal::{EventImpl, Handle, QueueImpl, Timestamp, lock, ours};
use sycl_core::{Errc, Error, Result};

use super::StreamApi;
use super::context::Scope;
use super::queue::Stream;
use crate::import::Owner;

/// Events beyond this many are destroyed and not kept for reuse.
const MAX_SPARE_EVENTS: usize = 1024;

/// A wait by polling only yields between this many polls, so that a short one ends at once.
const EAGER_POLLS: usize = 256;

/// After those it sleeps for this fraction of the time that it has waited, and at most [`LONGEST_SLEEP`].
const SLEEP_DIVISOR: u32 = 16;
const LONGEST_SLEEP: Duration = Duration::from_millis(1);

pub(super) struct StreamEvent<A: StreamApi> {
    pub handle: Handle,
    /// `None` for an event from the context's pool.
    importer: Option<Owner>,
    /// See [`StreamApi::EVENTS_NEED_THEIR_STREAM`].
    stream: Option<Arc<Stream<A>>>,
    scope: Arc<Scope<A>>,
}

impl<A: StreamApi> StreamEvent<A> {
    pub fn new(
        scope: &Arc<Scope<A>>,
        handle: Handle,
        importer: Option<Owner>,
        stream: Option<Arc<Stream<A>>>,
    ) -> Self {
        Self { handle, importer, stream, scope: scope.clone() }
    }

    /// Then HIP ends the capture on any question, even about an event from before it.
    fn is_of_a_capturing_stream(&self) -> bool {
        self.stream.as_ref().is_some_and(|stream| stream.is_capturing())
    }

    /// Waits without the event's lock, so that other threads can submit work that follows the event.
    fn wait_by_polling(&self) -> Result<()> {
        let (start, mut polls) = (Instant::now(), 0);
        while !self.is_complete()? {
            polls += 1;
            match polls < EAGER_POLLS {
                true => thread::yield_now(),
                false => thread::sleep((start.elapsed() / SLEEP_DIVISOR).min(LONGEST_SLEEP)),
            }
        }
        Ok(())
    }

    pub fn from_pool(scope: &Arc<Scope<A>>, stream: Option<Arc<Stream<A>>>) -> Result<Self> {
        let spare = lock(&scope.spare_events).pop();
        let handle = match spare {
            Some(handle) => handle,
            // SAFETY: it takes no handle.
            None => scope.run("create an event", |api| unsafe { api.create_event(false) })?,
        };
        Ok(Self::new(scope, handle, None, stream))
    }

    pub fn timed(scope: &Arc<Scope<A>>, stream: Option<Arc<Stream<A>>>) -> Result<Self> {
        // SAFETY: it takes no handle.
        let handle = scope.run("create an event", |api| unsafe { api.create_event(true) })?;
        Ok(Self::new(scope, handle, Some(Owner::RUNTIME), stream))
    }
}

impl<A: StreamApi> EventImpl for StreamEvent<A> {
    fn handle(&self) -> Handle {
        self.handle
    }

    fn expect_waitable(&self) -> Result<()> {
        if self.is_of_a_capturing_stream() {
            let message = "cannot wait for an event while its stream is being captured. Wait before the capture.";
            return Err(Error::of(A::BACKEND, Errc::Invalid, message));
        }
        Ok(())
    }

    fn wait(&self) -> Result<()> {
        self.expect_waitable()?;
        if A::WAITS_LOCK_THE_EVENT {
            return self.wait_by_polling();
        }
        // SAFETY: the event lives as long as `self`.
        self.scope.run("wait for an event", |api| unsafe { api.synchronize_event(self.handle) })
    }

    fn is_complete(&self) -> Result<bool> {
        if self.is_of_a_capturing_stream() {
            return Ok(false);
        }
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
