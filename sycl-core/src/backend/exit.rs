//! At exit a driver takes itself apart, while our threads may still be giving it held commands. So
//! they get some time to finish first.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use super::{fork, lock};

/// What is left of the time that all waits at exit share. A host task may never end.
static WAIT_BUDGET: Mutex<Duration> = Mutex::new(Duration::from_secs(3));

/// What each wait gets on top, for calls that are about to return.
const GRACE: Duration = Duration::from_millis(100);

const POLL_INTERVAL: Duration = Duration::from_micros(200);

/// The core's wait for all of its queues until a deadline. The first context sets it.
pub(crate) static WAIT_FOR_QUEUES: OnceLock<fn(Instant)> = OnceLock::new();

/// Counts what gives a device a reason to be waited for at exit.
///
/// The newest handler runs first, and drivers register theirs as they go, so ours is registered again
/// and again. None can be taken back, so that happens ever more rarely.
#[derive(Default)]
pub struct ExitHook(AtomicUsize);

impl ExitHook {
    /// Follows the call after which a driver may have new handlers.
    pub fn renew(&self) {
        if (self.0.fetch_add(1, Ordering::Relaxed) + 1).is_power_of_two() {
            wait_for_commands_at_exit();
        }
    }
}

/// Makes [`wait_for_commands`] run before all handlers so far, and before any at all if this thread is
/// the one that exits.
pub fn wait_for_commands_at_exit() {
    // glibc's `exit` drops its thread's locals before it runs a handler.
    struct AgainAtThreadsEnd;
    impl Drop for AgainAtThreadsEnd {
        fn drop(&mut self) {
            at_exit(wait_for_commands);
        }
    }
    thread_local!(static AGAIN: AgainAtThreadsEnd = const { AgainAtThreadsEnd });
    at_exit(wait_for_commands);
    let _ = AGAIN.try_with(|_| ());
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

/// Waits for a while, until the commands that are held now have reached their drivers, and all that is in
/// OpenCL's queues has finished. Other drivers are asked nothing, since they count no references and the
/// application may have reset their devices.
pub extern "C" fn wait_for_commands() {
    if fork::is_child() {
        return;
    }
    let Some(wait_for_queues) = WAIT_FOR_QUEUES.get() else { return };
    let deadline = Instant::now() + *lock(&WAIT_BUDGET);
    let wait = move || wait_for_queues(deadline);
    // This thread, or one that is stuck, may have a lock of ours or of the driver's.
    if let Ok(helper) = thread::Builder::new().name("sycl-exit".into()).spawn(wait)
        && poll_on_the_budget(deadline + GRACE, || helper.is_finished())
    {
        let _ = helper.join();
    }
}

/// Waits for a while, until `is_done`.
pub fn wait_until(is_done: impl Fn() -> bool) {
    if !fork::is_child() {
        let budget = *lock(&WAIT_BUDGET) + GRACE;
        poll_on_the_budget(Instant::now() + budget, is_done);
    }
}

fn poll_on_the_budget(deadline: Instant, is_done: impl Fn() -> bool) -> bool {
    let start = Instant::now();
    let is_done = poll_until(deadline, is_done);
    let mut left = lock(&WAIT_BUDGET);
    *left = left.saturating_sub(start.elapsed());
    is_done
}

pub(crate) fn poll_until(deadline: Instant, is_done: impl Fn() -> bool) -> bool {
    while !is_done() {
        if Instant::now() >= deadline {
            return false;
        }
        thread::sleep(POLL_INTERVAL);
    }
    true
}
