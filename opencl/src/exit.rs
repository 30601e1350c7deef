//! Keeps calls away from a driver that has shut down at exit. OpenCL has no status for such a driver: a
//! call crashes, and so may work that is still in flight. So the backend lets that work finish first, and
//! refuses later calls itself.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use sycl_core::hal::exit;

use crate::driver::Status;
use crate::stack::with_large_stack;

/// The status of a call that the backend refused at exit. No driver returns this value.
pub const SHUT_DOWN: i32 = i32::MIN;

/// The state behind every `CallGuard`. The two low bits are the kinds of [`Call`] that are refused by now,
/// and the higher bits count the calls in progress.
static CALLS: AtomicUsize = AtomicUsize::new(0);

#[cfg(debug_assertions)]
thread_local! {
    /// How many [`CallGuard`]s this thread holds. [`Object::raw`](crate::object::Object::raw) checks it.
    pub static GUARDS: std::cell::Cell<usize> = const { std::cell::Cell::new(0) };
}

/// What each call in progress adds to [`CALLS`].
const ONE_CALL: usize = 4;

/// The two kinds of driver call. At exit, new work is refused first, and follow-ups once the work
/// in flight has been waited for.
#[derive(Clone, Copy)]
pub enum Call {
    /// A command, a build, an allocation or an import.
    NewWork = 1,
    /// A wait, a query, a release, or a transfer that blocks.
    FollowUp = 2,
}

/// Held during a driver call. The exit handler waits until no thread has one, so the driver does
/// not shut down under a call.
#[must_use]
pub struct CallGuard(());

impl Call {
    /// A guard to hold during calls of this kind, or [`SHUT_DOWN`] if they are refused by now.
    #[inline]
    pub fn admit(self) -> Status<CallGuard> {
        #[cfg(debug_assertions)]
        GUARDS.set(GUARDS.get() + 1);
        let (before, guard) = (CALLS.fetch_add(ONE_CALL, Ordering::Acquire), CallGuard(()));
        if before & self as usize == 0 { Ok(guard) } else { Err(SHUT_DOWN) }
    }

    /// Makes `call` under a guard and on a large stack.
    #[inline]
    pub fn run<T>(self, call: impl FnOnce() -> Status<T>) -> Status<T> {
        self.admit().and_then(|_guard| with_large_stack(call))
    }

    /// Refuses calls of this kind from now on, and waits for the calls in progress.
    fn refuse(self) {
        CALLS.fetch_or(self as usize, Ordering::Relaxed);
        exit::wait_until(|| CALLS.load(Ordering::Acquire) < ONE_CALL);
    }
}

impl Drop for CallGuard {
    #[inline]
    fn drop(&mut self) {
        #[cfg(debug_assertions)]
        GUARDS.set(GUARDS.get() - 1);
        CALLS.fetch_sub(ONE_CALL, Ordering::Release);
    }
}

/// Registers the backend's exit handlers. Call it after all drivers have started: handlers run in
/// reverse order, so ours then run before any driver's own.
pub fn register_handlers() {
    extern "C" fn shut_down() {
        // The second round waits for the commands that other threads submitted during the first.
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

/// Makes the main thread wait for commands first of all when it exits.
///
/// PoCL compiles on threads of its own, which create statics after our exit handlers were
/// registered, so those statics would be destroyed first. The destructor of a thread-local runs
/// before them all, and can register a newer handler. The main thread may never call the runtime,
/// so it gets such a thread-local when the program is loaded.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[used]
// SAFETY: the loader calls each function in `.init_array` once, and `watch_this_thread` needs no setup.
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
