//! OpenCL has no status for a driver that has shut down at exit. A call then crashes, and so may work
//! that is still in flight. So the backend lets that work finish first, and refuses later calls itself.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use sycl_core::hal::exit;

use crate::driver::Status;
use crate::stack::with_room;

/// No driver returns this.
pub const SHUT_DOWN: i32 = i32::MIN;

/// The kinds of call that are refused, and above those bits the number of calls in progress.
static CALLS: AtomicUsize = AtomicUsize::new(0);

const ONE_CALL: usize = 4;

/// What a call is for, in the order in which they come to be refused.
#[derive(Clone, Copy)]
pub enum Call {
    NewWork = 1,
    /// A wait, a query, a release, or a transfer that blocks.
    FollowUp = 2,
}

/// Keeps the driver from shutting down.
#[must_use]
pub struct Admitted(());

impl Call {
    #[inline]
    pub fn admit(self) -> Status<Admitted> {
        let (before, admitted) = (CALLS.fetch_add(ONE_CALL, Ordering::Acquire), Admitted(()));
        if before & self as usize == 0 { Ok(admitted) } else { Err(SHUT_DOWN) }
    }

    #[inline]
    pub fn run<T>(self, call: impl FnOnce() -> Status<T>) -> Status<T> {
        self.admit().and_then(|_admitted| with_room(call))
    }

    fn refuse(self) {
        CALLS.fetch_or(self as usize, Ordering::Relaxed);
        exit::wait_until(|| CALLS.load(Ordering::Acquire) < ONE_CALL);
    }
}

impl Drop for Admitted {
    #[inline]
    fn drop(&mut self) {
        CALLS.fetch_sub(ONE_CALL, Ordering::Release);
    }
}

/// Follows the start of all drivers, so that it acts before any of them ends.
pub fn watch() {
    extern "C" fn shut_down() {
        // The second round is for what other threads have submitted during the first.
        for kind in [Call::NewWork, Call::FollowUp] {
            exit::wait_for_commands();
            kind.refuse();
        }
    }
    exit::at_exit(shut_down);
    exit::wait_for_commands_at_exit();
    IS_WATCHING.store(true, Ordering::Relaxed);
}

static IS_WATCHING: AtomicBool = AtomicBool::new(false);

/// PoCL compiles on threads of its own, whose statics are newer than any handler of ours and would be
/// destroyed first. Only the exiting thread can register a newer one, as its locals are dropped. The main
/// thread may never call us, so it gets such a local as the program is loaded.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[used]
// SAFETY: the loader calls each function of this section once, and this one needs nothing to be set up.
#[unsafe(link_section = ".init_array")]
static WATCH_MAIN_THREAD: extern "C" fn() = {
    struct AtThreadsEnd;
    impl Drop for AtThreadsEnd {
        fn drop(&mut self) {
            if IS_WATCHING.load(Ordering::Relaxed) {
                exit::at_exit(exit::wait_for_commands);
            }
        }
    }
    extern "C" fn watch_this_thread() {
        thread_local!(static LOCAL: AtThreadsEnd = const { AtThreadsEnd });
        LOCAL.with(|_| ());
    }
    watch_this_thread
};
