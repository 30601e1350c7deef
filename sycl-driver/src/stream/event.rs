//! Events, which serve as fences and as timestamps. Those without timing are pooled in their
//! context.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use sycl_core::hal::{EventImpl, Handle, QueueImpl, Timestamp, lock, ours};
use sycl_core::{Errc, Error, Result};

use super::context::NativeContext;
use super::queue::Stream;
use super::{StreamApi, Timing};
use crate::import::Owner;

/// The most events that a context keeps for reuse. Further ones are destroyed.
const MAX_SPARE_EVENTS: usize = 1024;

/// How many times `wait_by_polling` polls before it starts to sleep, so that a short wait ends at once.
const EAGER_POLLS: usize = 256;

/// Between its later polls, `wait_by_polling` sleeps for the time that it has waited so far divided by this
/// number, and at most for [`LONGEST_SLEEP`].
const SLEEP_DIVISOR: u32 = 16;
const LONGEST_SLEEP: Duration = Duration::from_millis(1);

pub(super) struct StreamEvent<A: StreamApi> {
    pub handle: Handle,
    /// Who destroys the event. `None` if it goes back to the context's pool.
    owner: Option<Owner>,
    /// The stream that records the event, if the stream must outlive the event. See
    /// [`StreamApi::EVENTS_NEED_THEIR_STREAM`].
    stream: Option<Arc<Stream<A>>>,
    ctx: Arc<NativeContext<A>>,
}

impl<A: StreamApi> StreamEvent<A> {
    pub fn new(
        ctx: &Arc<NativeContext<A>>,
        handle: Handle,
        owner: Option<Owner>,
        stream: Option<Arc<Stream<A>>>,
    ) -> Self {
        Self { handle, owner, stream, ctx: ctx.clone() }
    }

    /// Whether the event's stream is being captured. HIP then invalidates the capture on any query
    /// or wait, even for an event that was recorded before the capture began.
    fn is_of_a_capturing_stream(&self) -> bool {
        self.stream.as_ref().is_some_and(|stream| stream.is_capturing())
    }

    /// Waits by polling. HIP's blocking wait holds a lock on the event, which would keep other
    /// threads from submitting work that follows it.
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

    pub fn from_pool(ctx: &Arc<NativeContext<A>>, stream: Option<Arc<Stream<A>>>) -> Result<Self> {
        let spare = lock(&ctx.spare_events).pop();
        let handle = match spare {
            Some(handle) => handle,
            // SAFETY: the call takes no handle.
            None => ctx.run("create an event", |api| unsafe { api.create_event(Timing::Off) })?,
        };
        Ok(Self::new(ctx, handle, None, stream))
    }

    pub fn timed(ctx: &Arc<NativeContext<A>>, stream: Option<Arc<Stream<A>>>) -> Result<Self> {
        // SAFETY: the call takes no handle.
        let handle = ctx.run("create an event", |api| unsafe { api.create_event(Timing::On) })?;
        Ok(Self::new(ctx, handle, Some(Owner::Runtime), stream))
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
        self.ctx.run("wait for an event", |api| unsafe { api.synchronize_event(self.handle) })
    }

    fn is_complete(&self) -> Result<bool> {
        if self.is_of_a_capturing_stream() {
            return Ok(false);
        }
        // SAFETY: the event lives as long as `self`.
        self.ctx.run("poll an event", |api| unsafe { api.is_event_complete(self.handle) })
    }
}

impl<A: StreamApi> Timestamp for StreamEvent<A> {
    fn wait(&self) -> Result<()> {
        EventImpl::wait(self)
    }

    fn since(&self, other: &dyn Timestamp) -> Result<f64> {
        // SAFETY: both events are alive.
        self.ctx.run("read an event's time", |api| unsafe {
            Ok(f64::from(api.milliseconds_between(ours::<Self>(other).handle, self.handle)?) / 1e3)
        })
    }
}

/// The event can be destroyed or recorded again even while a stream waits for it. A stream waits for the
/// point that the event marked when the wait was enqueued, whatever happens to the event later.
impl<A: StreamApi> Drop for StreamEvent<A> {
    fn drop(&mut self) {
        match &self.owner {
            Some(owner) if !owner.destroys() => return,
            Some(_) => {}
            None => {
                let mut spare = lock(&self.ctx.spare_events);
                if spare.len() < MAX_SPARE_EVENTS {
                    return spare.push(self.handle);
                }
            }
        }
        // SAFETY: the event is ours, and this is its only wrapper.
        self.ctx.release(|api| unsafe { api.destroy_event(self.handle) });
    }
}
