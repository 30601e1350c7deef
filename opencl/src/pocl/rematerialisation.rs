//! PoCL 7 may repeat a load after a barrier in place of keeping the loaded value, though the memory has
//! changed. The code that we generate for PoCL keeps no value across a barrier. For a user's source the
//! only cure is an environment variable, which PoCL reads each time that it compiles.

/// Adds `POCL_PREGION_VALUE_REMAT=0` to the environment, unless the program has set that variable.
///
/// `setenv` may free the list of variables while another thread reads it. So this publishes a longer copy
/// in one store, and leaves the old list alone.
#[cfg(target_os = "linux")]
pub fn turn_off() {
    use std::ffi::c_char;
    use std::ptr;
    use std::sync::atomic::{AtomicPtr, Ordering};

    unsafe extern "C" {
        safe static environ: AtomicPtr<*const c_char>;
    }
    if std::env::var_os("POCL_PREGION_VALUE_REMAT").is_some() {
        return;
    }
    let old = environ.load(Ordering::Acquire);
    // SAFETY: the list ends with a null pointer. Whoever changes the environment has promised that no other
    // thread reads it meanwhile.
    let entry = |at| (!old.is_null()).then(|| unsafe { *old.add(at) }).filter(|it| !it.is_null());
    let added = [c"POCL_PREGION_VALUE_REMAT=0".as_ptr(), ptr::null()];
    let new = Vec::from_iter((0..).map_while(entry).chain(added));
    environ.store(new.leak().as_mut_ptr(), Ordering::Release);
}

#[cfg(not(target_os = "linux"))]
pub fn turn_off() {}
