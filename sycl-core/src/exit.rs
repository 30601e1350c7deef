//! At exit a driver takes itself apart, while our threads may still be giving it held commands. So
//! they get some time to finish first.

use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use crate::hal::lock;
use crate::order::Stamp;
use crate::{Backend, Context, fork};

/// What is left of the time that all waits at exit share. A host task may never end.
static PATIENCE: Mutex<Duration> = Mutex::new(Duration::from_secs(3));

/// What a wait gets after that, for calls that are about to return.
const GRACE: Duration = Duration::from_millis(100);

const POLL_INTERVAL: Duration = Duration::from_micros(200);

/// Follows the start of a driver, so that the wait comes before that driver's end.
pub(crate) fn watch() {
    extern "C" fn outlast_held_commands() {
        outlast_commands(None);
    }
    at_exit(outlast_held_commands);
}

/// Runs `handler` before the destructors of all that exists now. On Windows a library's threads are
/// gone by then, so it does not run there.
pub fn at_exit(handler: extern "C" fn()) {
    #[cfg(unix)]
    // SAFETY: `fork::watch` keeps this code loaded.
    unsafe {
        libc::atexit(handler)
    };
    #[cfg(not(unix))]
    let _ = handler;
}

/// Waits for a while, until no queue holds back a command that it has now, and those of the `awaited`
/// backend have finished. Other drivers are asked nothing: the application may have reset their devices.
pub fn outlast_commands(awaited: Option<Backend>) {
    if fork::is_child() {
        return;
    }
    let deadline = Instant::now() + patience();
    let outlast = move || {
        for context in Context::all() {
            let is_awaited = awaited == Some(context.backend());
            for Stamp { timeline, serial } in context.last_commands() {
                let held = timeline.end_of_held_commands();
                poll_until(deadline, || held.is_reached());
                if is_awaited {
                    poll_until(deadline, || timeline.poll(serial).unwrap_or(true));
                }
            }
        }
    };
    // This thread, or one that is stuck, may have a lock of ours or of the driver's.
    if let Ok(helper) = thread::Builder::new().name("sycl-exit".into()).spawn(outlast) {
        wait_until(|| helper.is_finished());
    }
}

/// Waits for a while, until `is_done`.
pub fn wait_until(is_done: impl Fn() -> bool) {
    if !fork::is_child() {
        let start = Instant::now();
        poll_until(start + patience(), is_done);
        let mut left = lock(&PATIENCE);
        *left = left.saturating_sub(start.elapsed());
    }
}

fn patience() -> Duration {
    GRACE.max(*lock(&PATIENCE))
}

fn poll_until(deadline: Instant, is_done: impl Fn() -> bool) {
    while Instant::now() < deadline && !is_done() {
        thread::sleep(POLL_INTERVAL);
    }
}
