//! A forked child has none of the drivers' threads, nor ours, and any lock may be held for ever.

use std::mem;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{Errc, Error, Result};

static IS_CHILD: AtomicBool = AtomicBool::new(false);

/// Notes that the process has started a driver or a thread, which no child can use.
pub(crate) fn watch() {
    #[cfg(unix)]
    {
        extern "C" fn mark() {
            IS_CHILD.store(true, Ordering::Relaxed);
        }
        static WATCHING: std::sync::Once = std::sync::Once::new();
        WATCHING.call_once(|| {
            // SAFETY: the handler only stores to an atomic.
            unsafe { libc::pthread_atfork(None, None, Some(mark)) };
            stay_loaded();
        });
    }
}

/// If this code is in a shared library, `dlclose` must not take it from under our threads.
#[cfg(unix)]
fn stay_loaded() {
    // SAFETY: the first call fills the struct in, and the second loads nothing.
    unsafe {
        let mut own: libc::Dl_info = mem::zeroed();
        let flags = libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE;
        if libc::dladdr((&raw const IS_CHILD).cast(), &raw mut own) != 0
            && libc::dlopen(own.dli_fname, flags).is_null()
        {
            libc::dlerror();
        }
    }
}

#[inline]
pub(crate) fn is_child() -> bool {
    IS_CHILD.load(Ordering::Relaxed)
}

/// Fails in a child that was forked after a driver had started. It goes before any lock.
#[inline]
pub fn expect_parent() -> Result<()> {
    if !is_child() {
        return Ok(());
    }
    let message = "this process was forked from one that had already used a device, and drivers do \
                   not survive that. Fork before the first call into the runtime, or start a new \
                   program with `exec`.";
    Err(Error::new(Errc::Runtime, message))
}

/// For a handle's destructor, so that a child never runs that of the object.
#[inline]
pub(crate) fn leak_in_child<T>(object: &Arc<T>) {
    if is_child() {
        mem::forget(object.clone());
    }
}
