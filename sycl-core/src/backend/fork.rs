//! Refuses to work in the child of a `fork`. The child has none of the drivers' threads, nor ours,
//! and any lock may be held for ever.

use std::sync::atomic::{AtomicBool, Ordering};

use super::{Errc, Error, Result};

static IS_CHILD: AtomicBool = AtomicBool::new(false);

/// From now on, marks the child of any fork. It is called once the process has started a driver.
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

/// If this code is in a shared library, keeps `dlclose` from unloading it while our threads and
/// handlers may still run.
#[cfg(unix)]
fn stay_loaded() {
    // SAFETY: zeros are a valid `Dl_info`, which `dladdr` fills in. With `RTLD_NOLOAD`, `dlopen` loads
    // nothing.
    unsafe {
        let mut own: libc::Dl_info = std::mem::zeroed();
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

/// Fails in a child that was forked after a driver had started. Call it before taking any lock.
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
