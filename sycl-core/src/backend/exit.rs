//! The wait at exit. A driver shuts down in its own exit handlers, while the runtime's threads may still
//! be giving it deferred commands. So a handler of ours runs first, and gives those threads some time to
//! finish.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use super::{fork, lock};

/// What is left of the time that all waits at exit share. It is bounded because a host task may
/// never end.
static WAIT_BUDGET: Mutex<Duration> = Mutex::new(Duration::from_secs(3));

/// The time that each wait gets beyond [`WAIT_BUDGET`], for calls that are about to return.
const GRACE: Duration = Duration::from_millis(100);

const POLL_INTERVAL: Duration = Duration::from_micros(200);

/// The core's wait for all of its queues until a deadline. The first context sets it.
pub(crate) static WAIT_FOR_QUEUES: OnceLock<fn(Instant)> = OnceLock::new();

/// Keeps the wait at exit ahead of one device's driver.
///
/// The newest exit handler runs first, and a driver registers more of its own as it works, so ours has to
/// be registered again. No handler can be removed, so to keep the list short ours is registered only at
/// the 1st, 2nd, 4th, 8th renewal and so on.
#[derive(Default)]
pub struct ExitHook(AtomicUsize);

impl ExitHook {
    /// Call this after anything that may have made the driver register an exit handler.
    pub fn renew(&self) {
        if (self.0.fetch_add(1, Ordering::Relaxed) + 1).is_power_of_two() {
            wait_for_commands_at_exit();
        }
    }
}

/// Makes [`wait_for_commands`] run at exit before every handler that is registered so far. If this
/// thread is the one that exits, it runs before later ones too.
pub fn wait_for_commands_at_exit() {
    // glibc's `exit` drops the exiting thread's locals before it runs any handler. So the handler that
    // this local's destructor registers is the newest, and runs first.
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

/// Runs `handler` at exit, before the destructors of all that exists now. It does nothing on
/// Windows, where a library's threads are gone by then.
pub fn at_exit(handler: extern "C" fn()) {
    #[cfg(unix)]
    // SAFETY: `fork::watch` keeps this code loaded.
    unsafe {
        libc::atexit(handler)
    };
    #[cfg(not(unix))]
    let _ = handler;
}

/// Runs `WAIT_FOR_QUEUES`, for as long as the budget for waits at exit lasts.
pub extern "C" fn wait_for_commands() {
    if fork::is_child() {
        return;
    }
    let Some(wait_for_queues) = WAIT_FOR_QUEUES.get() else { return };
    let deadline = Instant::now() + *lock(&WAIT_BUDGET);
    let wait = move || wait_for_queues(deadline);
    // The wait runs on a thread of its own, which can be abandoned. It could block for ever on a
    // lock that the exiting thread or a stuck one holds.
    if let Ok(helper) = thread::Builder::new().name("sycl-exit".into()).spawn(wait)
        && poll_on_the_budget(deadline + GRACE, || helper.is_finished())
    {
        let _ = helper.join();
    }
}

/// Polls until `is_done`, for as long as the budget for waits at exit lasts.
pub fn wait_until(is_done: impl Fn() -> bool) {
    if !fork::is_child() {
        let budget = *lock(&WAIT_BUDGET) + GRACE;
        poll_on_the_budget(Instant::now() + budget, is_done);
    }
}

/// As [`poll_until`], and takes the time that it spent off the budget.
fn poll_on_the_budget(deadline: Instant, is_done: impl Fn() -> bool) -> bool {
    let start = Instant::now();
    let is_done = poll_until(deadline, is_done);
    let mut left = lock(&WAIT_BUDGET);
    *left = left.saturating_sub(start.elapsed());
    is_done
}

/// Polls until `is_done` or the `deadline`, and returns the last answer.
pub(crate) fn poll_until(deadline: Instant, is_done: impl Fn() -> bool) -> bool {
    while !is_done() {
        if Instant::now() >= deadline {
            return false;
        }
        thread::sleep(POLL_INTERVAL);
    }
    true
}
