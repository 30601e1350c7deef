//! Keeps the program's signal handling as the program has set it.
//!
//! Drivers and run-time compilers have LLVM inside. The first time that LLVM may have a file to clean up,
//! it replaces the handlers of 15 signals and the thread's alternate stack. So each call that may start a
//! driver or a compiler goes through [`keep_signals`], which puts them back. LLVM does not try again.
//!
//! Another thread of the program may set a handler during such a call, which can take seconds. So a
//! change is undone only if the new handler is in [a driver's library](libraries). A thread also polls
//! the handlers during the call. Otherwise a handler that the program set, and that a driver then
//! replaced, would never be seen and could not be put back.

mod actions;
mod libraries;

use std::cell::Cell;
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{mem, ptr, thread};

use actions::Actions;
pub(crate) use actions::DivisionHandler;
use libraries::Libraries;

use crate::backend::lock;

const WATCH_INTERVAL: Duration = Duration::from_micros(500);

thread_local!(static IS_KEEPING: Cell<bool> = const { Cell::new(false) });

/// Makes a call that may start a driver or a compiler, and undoes what those do to the process's signal
/// handlers and to this thread's signal mask and alternate stack.
pub fn keep_signals<T>(call: impl FnOnce() -> T) -> T {
    if IS_KEEPING.get() {
        return call();
    }
    let saved = SavedSignals::new();
    thread::scope(|scope| {
        let ((_until_the_end, ended), handlers) = (mpsc::channel::<()>(), &saved.handlers);
        let watch = move || {
            while ended.recv_timeout(WATCH_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                lock(handlers).restore();
            }
        };
        // If the watching thread cannot start, the handlers are still put back at the end.
        let _ = thread::Builder::new().name("sycl-signals".into()).spawn_scoped(scope, watch);
        call()
    })
}

/// The signal handlers, and this thread's mask and alternate stack. Dropping it puts them back.
struct SavedSignals {
    handlers: Mutex<Handlers>,
    mask: libc::sigset_t,
    stack: libc::stack_t,
}

impl SavedSignals {
    fn new() -> Self {
        IS_KEEPING.set(true);
        // SAFETY: zeros are valid for both, and the calls only fill them in.
        unsafe {
            let (mut mask, mut stack) = (mem::zeroed(), mem::zeroed());
            libc::pthread_sigmask(libc::SIG_SETMASK, ptr::null(), &raw mut mask);
            libc::sigaltstack(ptr::null(), &raw mut stack);
            Self { handlers: Handlers::new().into(), mask, stack }
        }
    }
}

impl Drop for SavedSignals {
    fn drop(&mut self) {
        let mut handlers = lock(&self.handlers);
        handlers.restore();
        handlers.libraries.remember_the_new_ones();
        // SAFETY: the thread had this stack and this mask before the call, and whoever set the stack
        // still has its memory.
        unsafe {
            libc::sigaltstack(&raw const self.stack, ptr::null_mut());
            libc::pthread_sigmask(libc::SIG_SETMASK, &raw const self.mask, ptr::null_mut());
        }
        IS_KEEPING.set(false);
    }
}

/// The program's signal handlers during one call into a driver.
struct Handlers {
    signals: Vec<Signal>,
    libraries: Libraries,
}

struct Signal {
    signal: libc::c_int,
    /// The action before the call.
    first: libc::sigaction,
    /// The last action for this signal that was seen to be the program's.
    programs: libc::sigaction,
}

impl Handlers {
    fn new() -> Self {
        let (libraries, actions) = (Libraries::now(), Actions::lock());
        let read =
            |signal| actions.get(signal).map(|first| Signal { signal, first, programs: first });
        Self { signals: (1..=libc::SIGRTMAX()).filter_map(read).collect(), libraries }
    }

    /// Undoes the drivers' changes, and takes note of the program's.
    fn restore(&mut self) {
        for Signal { signal, first, programs } in &mut self.signals {
            let Some(found) = Actions::lock().get(*signal) else { continue };
            // NVRTC ignores some signals for a while, which is mistaken for the program's change. So when
            // the first action is back, it counts as the program's again.
            if found.sa_sigaction == first.sa_sigaction {
                *programs = *first;
            }
            let has_changed = found.sa_sigaction != programs.sa_sigaction;
            let driver =
                has_changed.then(|| self.libraries.driver_with(found.sa_sigaction)).flatten();
            match driver.filter(|library| !is_needed(*signal, library)) {
                Some(library) => {
                    let mut actions = Actions::lock();
                    if *signal == libc::SIGFPE && library.starts_with("libpocl") {
                        actions.keep_for_divisions(found);
                    }
                    actions.replace(*signal, &found, programs);
                }
                None if has_changed => *programs = found,
                // NVRTC puts a handler back with `signal`, which loses its flags.
                None if found.sa_flags != programs.sa_flags => {
                    Actions::lock().replace(*signal, &found, programs);
                }
                None => {}
            }
        }
    }
}

/// Whether a driver's handler must stay. Intel's GPU drivers move shared memory to the host when it
/// faults there, so without their handler the first access would crash. Their handler passes other faults
/// on to the program's handler.
fn is_needed(signal: libc::c_int, library: &str) -> bool {
    signal == libc::SIGSEGV
        && ["libze_intel_gpu", "libigdrcl"].iter().any(|it| library.starts_with(it))
}
