//! PoCL starts a linker when it first runs a kernel with a new size of group, and waits for that child process.
//! If the program ignores `SIGCHLD`, the wait fails. Then PoCL aborts, or from version 7 skips the kernel.

use sycl_core::{Errc, Error, Result};

pub fn expect_waitable_children(kernel: &str) -> Result<()> {
    if !are_children_reaped() {
        return Ok(());
    }
    let why = "the program ignores SIGCHLD, so PoCL cannot wait for its linker. Give that signal its default \
               action, as `env --default-signal=CHLD program` does, or use another device.";
    Err(Error::cannot_launch(crate::BACKEND, kernel, Errc::Runtime, why))
}

#[cfg(target_os = "linux")]
fn are_children_reaped() -> bool {
    // SAFETY: zeros are a valid action, and the call only fills it in.
    let action = unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGCHLD, std::ptr::null(), &raw mut action);
        action
    };
    action.sa_sigaction == libc::SIG_IGN || action.sa_flags & libc::SA_NOCLDWAIT != 0
}

#[cfg(not(target_os = "linux"))]
fn are_children_reaped() -> bool {
    false
}
