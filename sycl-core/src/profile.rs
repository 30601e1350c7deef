//! When commands ran, on the host's clock.

use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use crate::backend::{Errc, Error, QueueImpl, Result, Timestamp, lock};

/// The two clocks drift apart, and CUDA gives intervals in only 24 bits.
const ANCHOR_LIFE: Duration = Duration::from_secs(1);

/// The quickest of so many readings is the anchor.
const READINGS: usize = 3;

/// A reading that takes longer was held up by a busy device, and replaces no other.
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
    /// When the call that submitted it was made.
    pub fn submitted(&self) -> Instant {
        self.submitted
    }

    /// When all that it had to wait for had finished.
    pub fn started(&self) -> Instant {
        self.started
    }

    /// When it finished.
    pub fn ended(&self) -> Instant {
        self.started + self.duration
    }

    /// The time from its start to its end, by the device's clock alone.
    pub fn duration(&self) -> Duration {
        self.duration
    }
}

/// A timestamp, once it has been taken.
pub(crate) type DeferredTimestamp = Arc<OnceLock<Result<Box<dyn Timestamp>>>>;

pub(crate) struct Times {
    pub submitted: Instant,
    pub marks: [DeferredTimestamp; 2],
    pub clock: Option<Arc<Clock>>,
}

impl Times {
    /// The command has finished.
    pub fn read(&self) -> Result<Profile> {
        let missing = || Error::new(Errc::Profiling, "the command has not run. Wait for it first.");
        let [start, end] = self
            .marks
            .each_ref()
            .map(|mark| mark.get().ok_or_else(missing)?.as_deref().map_err(Clone::clone));
        let (start, end) = (start?, end?);
        end.wait()?;
        let started = self.clock.as_ref().ok_or_else(missing)?.instant_of(start)?;
        let duration = Duration::try_from_secs_f64(end.since(start)?).unwrap_or_default();
        Ok(Profile { submitted: self.submitted, started: started.max(self.submitted), duration })
    }
}

/// One moment on both clocks.
struct Anchor {
    timestamp: Box<dyn Timestamp>,
    instant: Instant,
    /// How far apart the two can be.
    doubt: Duration,
}

/// Turns a device's timestamps into instants.
pub(crate) struct Clock {
    /// With when it was last checked.
    anchor: Mutex<(Anchor, Instant)>,
    /// It carries nothing else, so that its timestamps are reached at once.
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
            let doubt = before.elapsed() / 2;
            Ok(Anchor { timestamp, instant: before + doubt, doubt })
        };
        (1..READINGS).try_fold(read()?, |best, _| {
            Ok(std::cmp::min_by_key(best, read()?, |anchor| anchor.doubt))
        })
    }

    fn instant_of(&self, timestamp: &dyn Timestamp) -> Result<Instant> {
        let (anchor, checked) = &mut *lock(&self.anchor);
        if checked.elapsed() > ANCHOR_LIFE {
            let fresh = Self::anchor(&*self.queue)?;
            *checked = Instant::now();
            if fresh.doubt < SLOW_READING.max(anchor.doubt) {
                *anchor = fresh;
            }
        }
        let seconds = timestamp.since(&*anchor.timestamp)?;
        let apart = Duration::try_from_secs_f64(seconds.abs()).unwrap_or_default();
        let shift = if seconds < 0.0 { Instant::checked_sub } else { Instant::checked_add };
        Ok(shift(&anchor.instant, apart).unwrap_or(anchor.instant))
    }
}
