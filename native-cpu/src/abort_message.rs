//! Prints a kernel's panic message if the process aborts before the panic can be caught.
//!
//! A panic hook cannot tell whether its panic will unwind. The panic will not unwind if the program is
//! linked with `-C panic=abort` although this crate was compiled without, or if it is a non-unwinding
//! panic, such as a debug build's check in `get_unchecked`. Rust then calls `abort` on the same thread. So
//! from the panic until it is caught, and only that long, `SIGABRT` has a handler that prints the thread's
//! message and passes the signal on.

use std::cell::Cell;
use std::ffi::c_int;
use std::mem::{self, ManuallyDrop};
use std::ptr;
use std::sync::Mutex;

use sycl_core::hal::lock;

thread_local! {
    /// The message of the fault that is unwinding on this thread, or else empty. It has no
    /// destructor, so it can be used while the thread ends.
    static MESSAGE: ManuallyDrop<Cell<String>> = const { ManuallyDrop::new(Cell::new(String::new())) };
}

/// How many threads have a message.
static THREADS: Mutex<usize> = Mutex::new(0);

/// What the program does on `SIGABRT`. It is written under the lock of `THREADS`, before the handler is set.
// SAFETY: all zeros is the default action.
static mut PROGRAMS_ACTION: libc::sigaction = unsafe { mem::zeroed() };

fn take_message() -> String {
    MESSAGE.with(|message| message.take())
}

/// Has `line` printed if this thread aborts before it calls [`withdraw`].
pub fn add(line: &str) {
    let earlier = take_message();
    MESSAGE.with(|message| message.set(format!("{earlier}{line}\n")));
    if !earlier.is_empty() {
        return;
    }
    let mut threads = lock(&THREADS);
    if *threads == 0 {
        // SAFETY: the lock is held, and the handler, which reads the saved action, is not set until after.
        unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            action.sa_sigaction = print_and_pass_on as extern "C" fn(c_int) as libc::sighandler_t;
            libc::sigaction(libc::SIGABRT, ptr::null(), &raw mut PROGRAMS_ACTION);
            libc::sigaction(libc::SIGABRT, &action, ptr::null_mut());
        }
    }
    *threads += 1;
}

/// Forgets this thread's message, because its fault was caught.
pub fn withdraw() {
    if take_message().is_empty() {
        return;
    }
    let mut threads = lock(&THREADS);
    *threads -= 1;
    // Another thread of the program may have set a handler meanwhile, and that one stays.
    if *threads == 0 && is_handler_set() {
        restore_action();
    }
}

fn is_handler_set() -> bool {
    // SAFETY: zeros are a valid action, and the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(libc::SIGABRT, ptr::null(), &raw mut action);
        action.sa_sigaction == print_and_pass_on as extern "C" fn(c_int) as libc::sighandler_t
    }
}

fn restore_action() {
    // SAFETY: `add` saved the action, and does not write it again while the handler is set.
    unsafe { libc::sigaction(libc::SIGABRT, &raw const PROGRAMS_ACTION, ptr::null_mut()) };
}

extern "C" fn print_and_pass_on(signal: c_int) {
    // A signal handler may not free memory.
    let message = ManuallyDrop::new(take_message());
    // SAFETY: the bytes are live, and a signal handler may call `write`.
    unsafe { libc::write(libc::STDERR_FILENO, message.as_ptr().cast(), message.len()) };
    restore_action();
    // SAFETY: a signal handler may call `raise`. The signal arrives when this handler returns.
    unsafe { libc::raise(signal) };
}
