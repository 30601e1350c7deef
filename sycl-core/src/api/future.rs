//! `.await` for events, with any executor.
//!
//! No user code may run in a driver's callback, and after a fatal error CUDA calls none. So while
//! any future is pending, one thread polls their events.

use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::pin::Pin;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Condvar, Mutex, PoisonError};
use std::task::{Context, Poll, Waker};
use std::thread;
use std::time::{Duration, Instant};

use crate::backend::{Errc, Error, Result, fork, lock};
use crate::order::{Event, WaiterKey};

/// The pause between polls starts at this, and doubles while nothing changes.
const FIRST_PAUSE: Duration = Duration::from_micros(20);
const LONGEST_PAUSE: Duration = Duration::from_millis(1);

/// The polling thread ends after this long with no future to watch.
const IDLE: Duration = Duration::from_millis(100);

/// The pending futures, and whether the polling thread is running.
struct Watched {
    futures: BTreeMap<WaiterKey, (Event, Waker)>,
    has_thread: bool,
}

static WATCHED: Mutex<Watched> =
    Mutex::new(Watched { futures: BTreeMap::new(), has_thread: false });
/// Wakes the polling thread when a future is added.
static ADDED: Condvar = Condvar::new();

/// What `event.await` waits on. It gives what [`Event::wait`] would, without blocking a thread.
#[derive(Debug)]
#[must_use = "the command runs anyway, but nothing waits for it unless this is awaited"]
pub struct EventFuture {
    event: Event,
    key: WaiterKey,
}

impl IntoFuture for Event {
    type Output = Result<()>;
    type IntoFuture = EventFuture;

    fn into_future(self) -> EventFuture {
        static FUTURES: AtomicU64 = AtomicU64::new(0);
        let number = FUTURES.fetch_add(1, Ordering::Relaxed);
        // An imported event has no command, so its key has zero for the timeline.
        let imported = WaiterKey { number, ..WaiterKey::default() };
        EventFuture { key: self.command().map_or(imported, |it| it.key(number)), event: self }
    }
}

impl Future for EventFuture {
    type Output = Result<()>;

    fn poll(self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<Result<()>> {
        if self.event.poll()? {
            return Poll::Ready(Ok(()));
        }
        let entry = (self.event.clone(), task.waker().clone());
        let mut watched = lock(&WATCHED);
        if !watched.has_thread {
            thread::Builder::new().name("sycl-events".into()).spawn(watch).map_err(|error| {
                let message =
                    format!("cannot start a thread to await events: {error}. Call `wait`.");
                Error::new(Errc::Runtime, message)
            })?;
            watched.has_thread = true;
        }
        let replaced = watched.futures.insert(self.key, entry);
        drop(watched);
        drop(replaced);
        ADDED.notify_one();
        Poll::Pending
    }
}

impl Drop for EventFuture {
    fn drop(&mut self) {
        let removed = (!fork::is_child()).then(|| lock(&WATCHED).futures.remove(&self.key));
        drop(removed);
    }
}

/// The first pending future whose key is at least `key`.
fn first_from(key: WaiterKey) -> Option<(WaiterKey, Event)> {
    lock(&WATCHED).futures.range(key..).next().map(|(&key, entry)| (key, entry.0.clone()))
}

/// The polling thread's loop, which wakes each future whose event has finished.
fn watch() {
    let (mut pause, mut last_busy) = (FIRST_PAUSE, Instant::now());
    loop {
        let mut watched = lock(&WATCHED);
        if !watched.futures.is_empty() {
            last_busy = Instant::now();
        } else if last_busy.elapsed() >= IDLE {
            return watched.has_thread = false;
        }
        let timeout = if watched.futures.is_empty() { IDLE } else { pause };
        let (watched, waited) =
            ADDED.wait_timeout(watched, timeout).unwrap_or_else(PoisonError::into_inner);
        drop(watched);
        pause = if waited.timed_out() { LONGEST_PAUSE.min(2 * pause) } else { FIRST_PAUSE };
        let mut next = WaiterKey::default();
        while let Some((key, event)) = first_from(next) {
            next = WaiterKey { number: key.number + 1, ..key };
            // An error counts as finished, since the future gets the same error when it is polled.
            if !event.is_finished().unwrap_or(true) {
                // The later commands of this event's queue have not finished either, so skip to the next
                // queue.
                let next_queue = WaiterKey { timeline: key.timeline + 1, serial: 0, number: 0 };
                next = if key.timeline == 0 { next } else { next_queue };
                continue;
            }
            let entry = lock(&WATCHED).futures.remove(&key);
            // One executor's panic must not strand the others' futures.
            let _ = panic::catch_unwind(AssertUnwindSafe(|| entry.map(|entry| entry.1.wake())));
            pause = FIRST_PAUSE;
        }
    }
}
