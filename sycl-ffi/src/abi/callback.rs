//! The user's data, on its way to a callback.

use std::ffi::c_void;

/// Frees what a callback was given. It may be null.
pub type sycl_release_fn = Option<unsafe extern "C" fn(data: *mut c_void)>;

/// A callback's `data` pointer, with the function that releases it when this is dropped.
pub struct UserData {
    data: *mut c_void,
    release: sycl_release_fn,
}

// SAFETY: whoever made it promised that any thread may use it.
unsafe impl Send for UserData {}
// SAFETY: as for `Send`.
unsafe impl Sync for UserData {}

impl UserData {
    /// # Safety
    /// Any thread may use the data, and may release it once.
    pub unsafe fn new(data: *mut c_void, release: sycl_release_fn) -> Self {
        Self { data, release }
    }

    pub fn get(&self) -> *mut c_void {
        self.data
    }
}

impl Drop for UserData {
    fn drop(&mut self) {
        // SAFETY: the caller of `new` allowed one release, on any thread.
        self.release.inspect(|release| unsafe { release(self.data) });
    }
}
