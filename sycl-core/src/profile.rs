//! When commands ran, on the host's clock.

use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use crate::backend::{Errc, Error, QueueImpl, Result, Timestamp, lock};

/// How long an [`Anchor`] is used before a new one is taken. The host's and the device's clocks
/// drift apart, and CUDA gives intervals with only 24 bits of precision.
const ANCHOR_LIFE: Duration = Duration::from_secs(1);

/// An anchor is the quickest of this many readings of the device's clock.
const READINGS: usize = 3;

/// A reading that is less certain than this was held up by a busy device, and does not replace a
/// better anchor.
const SLOW_READING: Duration = Duration::from_millis(1);

/// When a command was submitted, started and ended, from [`Event::profile`](crate::Event::profile).
///
/// The device measures the last two. They are on the host's clock, so that those of any queues and
/// devices can be compared, to within the time that the driver takes to wake a waiting thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Profile {
    submitted: Instant,
    started: Instant,
    duration: Duration,
}

impl Profile {
    /// When the call that submitted the command was made.
    pub fn submitted(&self) -> Instant {
        self.submitted
    }

    /// When all that the command had to wait for had finished.
    pub fn started(&self) -> Instant {
        self.started
    }

    /// When the command finished.
    pub fn ended(&self) -> Instant {
        self.started + self.duration
    }

    /// The time from its start to its end, by the device's clock alone.
    pub fn duration(&self) -> Duration {
        self.duration
    }
}

/// A timestamp, or the failure to take it. It is empty while the queue is still deferring it.
pub(crate) type DeferredTimestamp = Arc<OnceLock<Result<Box<dyn Timestamp>>>>;

/// The raw times of one command, from which its [`Profile`] is computed.
pub(crate) struct Times {
    pub submitted: Instant,
    pub start: DeferredTimestamp,
    pub end: DeferredTimestamp,
    pub clock: Option<Arc<Clock>>,
}

impl Times {
    /// The profile of the command, which has finished.
    pub fn read(&self) -> Result<Profile> {
        let missing = || Error::new(Errc::Profiling, "the command has not run. Wait for it first.");
        let [start, end] = [&self.start, &self.end]
            .map(|it| it.get().ok_or_else(missing)?.as_deref().map_err(Clone::clone));
        let (start, end) = (start?, end?);
        end.wait()?;
        let started = self.clock.as_ref().ok_or_else(missing)?.instant_of(start)?;
        let duration = Duration::try_from_secs_f64(end.since(start)?).unwrap_or_default();
        Ok(Profile { submitted: self.submitted, started: started.max(self.submitted), duration })
    }
}

/// One moment on both the device's clock and the host's.
struct Anchor {
    timestamp: Box<dyn Timestamp>,
    instant: Instant,
    /// How far apart the timestamp and the instant can really be.
    uncertainty: Duration,
}

/// Turns a device's timestamps into instants.
pub(crate) struct Clock {
    /// The anchor, and when a new one was last tried.
    anchor: Mutex<(Anchor, Instant)>,
    /// A queue for the anchors' timestamps. The queue carries nothing else, so that each timestamp is
    /// taken at once.
    queue: Arc<dyn QueueImpl>,
}

impl Clock {
    pub fn new(queue: Arc<dyn QueueImpl>) -> Result<Self> {
        Ok(Self { anchor: Mutex::new((Self::anchor(&*queue)?, Instant::now())), queue })
    }

    fn anchor(queue: &dyn QueueImpl) -> Result<Anchor> {
        let read = || -> Result<Anchor> {
            let (before, timestamp) = (Instant::now(), queue.timestamp()?);
            timestamp.wait()?;
            let uncertainty = before.elapsed() / 2;
            Ok(Anchor { timestamp, instant: before + uncertainty, uncertainty })
        };
        (1..READINGS).try_fold(read()?, |best, _| {
            Ok(std::cmp::min_by_key(best, read()?, |anchor| anchor.uncertainty))
        })
    }

    fn instant_of(&self, timestamp: &dyn Timestamp) -> Result<Instant> {
        let (anchor, checked) = &mut *lock(&self.anchor);
        if checked.elapsed() > ANCHOR_LIFE {
            let fresh = Self::anchor(&*self.queue)?;
            *checked = Instant::now();
            if fresh.uncertainty < SLOW_READING.max(anchor.uncertainty) {
                *anchor = fresh;
            }
        }
        let seconds = timestamp.since(&*anchor.timestamp)?;
        let apart = Duration::try_from_secs_f64(seconds.abs()).unwrap_or_default();
        let shift = if seconds < 0.0 { Instant::checked_sub } else { Instant::checked_add };
        Ok(shift(&anchor.instant, apart).unwrap_or(anchor.instant))
    }
}
