//! How a call's outcome reaches C.

use std::cell::Cell;
use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{mem, ptr};

use sycl::hal::panic_text;
use sycl::{Errc, Error, Result};

use super::wording;

/// This header's release: a million times the major number, a thousand times the minor, and the patch.
pub const SYCL_FFI_VERSION: u32 = 1000;

/// What a call returns: success, or one of SYCL's error codes. A later release may have more.
pub type sycl_status_t = i32;
pub const SYCL_SUCCESS: sycl_status_t = 0;
pub const SYCL_ERROR_RUNTIME: sycl_status_t = 1;
pub const SYCL_ERROR_KERNEL: sycl_status_t = 2;
pub const SYCL_ERROR_ACCESSOR: sycl_status_t = 3;
pub const SYCL_ERROR_ND_RANGE: sycl_status_t = 4;
pub const SYCL_ERROR_EVENT: sycl_status_t = 5;
pub const SYCL_ERROR_KERNEL_ARGUMENT: sycl_status_t = 6;
pub const SYCL_ERROR_BUILD: sycl_status_t = 7;
pub const SYCL_ERROR_INVALID: sycl_status_t = 8;
pub const SYCL_ERROR_MEMORY_ALLOCATION: sycl_status_t = 9;
pub const SYCL_ERROR_PLATFORM: sycl_status_t = 10;
pub const SYCL_ERROR_PROFILING: sycl_status_t = 11;
pub const SYCL_ERROR_FEATURE_NOT_SUPPORTED: sycl_status_t = 12;
pub const SYCL_ERROR_KERNEL_NOT_SUPPORTED: sycl_status_t = 13;
pub const SYCL_ERROR_BACKEND_MISMATCH: sycl_status_t = 14;

const CODES: [(sycl_status_t, Errc); 14] = [
    (SYCL_ERROR_RUNTIME, Errc::Runtime),
    (SYCL_ERROR_KERNEL, Errc::Kernel),
    (SYCL_ERROR_ACCESSOR, Errc::Accessor),
    (SYCL_ERROR_ND_RANGE, Errc::NdRange),
    (SYCL_ERROR_EVENT, Errc::Event),
    (SYCL_ERROR_KERNEL_ARGUMENT, Errc::KernelArgument),
    (SYCL_ERROR_BUILD, Errc::Build),
    (SYCL_ERROR_INVALID, Errc::Invalid),
    (SYCL_ERROR_MEMORY_ALLOCATION, Errc::MemoryAllocation),
    (SYCL_ERROR_PLATFORM, Errc::Platform),
    (SYCL_ERROR_PROFILING, Errc::Profiling),
    (SYCL_ERROR_FEATURE_NOT_SUPPORTED, Errc::FeatureNotSupported),
    (SYCL_ERROR_KERNEL_NOT_SUPPORTED, Errc::KernelNotSupported),
    (SYCL_ERROR_BACKEND_MISMATCH, Errc::BackendMismatch),
];

/// Frees the thread's message when the thread ends.
struct MessageCleanup;

impl Drop for MessageCleanup {
    fn drop(&mut self) {
        replace_message(None);
    }
}

thread_local! {
    /// The thread's last error message, or null. It has no destructor, so that the destructors of
    /// C++ statics, which run after those of thread-locals, still get messages.
    static MESSAGE: Cell<*mut c_char> = const { Cell::new(ptr::null_mut()) };
    static CLEANUP: MessageCleanup = const { MessageCleanup };
}

fn replace_message(message: Option<CString>) -> Option<CString> {
    let old = MESSAGE.replace(message.map_or(ptr::null_mut(), CString::into_raw));
    // SAFETY: only this function sets it.
    (!old.is_null()).then(|| unsafe { CString::from_raw(old) })
}

pub(super) fn c_text(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

fn set_message(message: &str) {
    let _ = CLEANUP.try_with(|_| ());
    replace_message(Some(c_text(message)));
}

/// The error's message, with advice for C.
pub(super) fn message_of(error: &Error) -> String {
    wording::in_c(error.to_string())
}

pub(super) fn status_of(error: &Error) -> sycl_status_t {
    CODES.iter().find(|code| code.1 == error.code()).map_or(SYCL_ERROR_RUNTIME, |code| code.0)
}

/// Runs the body of a C function. An error or a panic becomes a status, and sets the thread's
/// message.
#[inline]
pub(super) fn guarded(body: impl FnOnce() -> Result<()>) -> sycl_status_t {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => SYCL_SUCCESS,
        Ok(Err(error)) => fail(&error),
        Err(payload) => {
            let why = panic_text(&*payload).unwrap_or("no message");
            let message = format!("the runtime panicked: {why}. Please report it.");
            // The payload is leaked, because dropping it could panic again.
            mem::forget(payload);
            fail(&Error::new(Errc::Runtime, message))
        }
    }
}

#[cold]
fn fail(error: &Error) -> sycl_status_t {
    set_message(&message_of(error));
    status_of(error)
}

/// Runs a callback of the user's, and turns its status and its message into a result.
pub(super) fn outcome_of(callback: impl FnOnce() -> sycl_status_t) -> Result<()> {
    let earlier = replace_message(None);
    let status = callback();
    let message = replace_message(earlier).map(|it| it.to_string_lossy().into_owned());
    if status == SYCL_SUCCESS {
        return Ok(());
    }
    let code = CODES.iter().find(|code| code.0 == status).map_or(Errc::Runtime, |code| code.1);
    let silent = || format!("a callback returned {status}. Let it say why with `sycl_set_error`.");
    Err(Error::new(code, message.unwrap_or_else(silent)))
}

/// The library's release, counted as SYCL_FFI_VERSION is. It serves any header that is not newer.
#[unsafe(no_mangle)]
pub extern "C" fn sycl_version() -> u32 {
    SYCL_FFI_VERSION
}

/// What this thread's last failed call had to say: what failed, why, and what to do. The UTF-8 text is
/// never null, and stays valid until another call of the thread fails, or `sycl_set_error` or
/// `sycl_queue_take_error` replaces it.
#[unsafe(no_mangle)]
pub extern "C" fn sycl_last_error() -> *const c_char {
    Some(MESSAGE.get().cast_const()).filter(|it| !it.is_null()).unwrap_or(c"".as_ptr())
}

/// Sets this thread's message and returns `status`, for a callback to return.
///
/// # Safety
/// `message` is null, or ends in a zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_set_error(
    status: sycl_status_t,
    message: *const c_char,
) -> sycl_status_t {
    if !message.is_null() {
        // SAFETY: the caller's promise. It is copied, since it may be the text that is replaced.
        let message = unsafe { CStr::from_ptr(message) }.to_string_lossy().into_owned();
        set_message(&message);
    }
    status
}

/// For the C++ headers: sets this thread's message to `message`, with C++'s names in the place of C's, and
/// returns that as `sycl_last_error` does.
///
/// # Safety
/// As for `sycl_set_error`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_reword_for_cpp(message: *const c_char) -> *const c_char {
    if !message.is_null() {
        // SAFETY: the caller's promise. It is copied, since it may be the text that is replaced.
        let message = unsafe { CStr::from_ptr(message) }.to_string_lossy().into_owned();
        set_message(&wording::in_cpp(message));
    }
    sycl_last_error()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_version_is_the_crates() {
        let parts = env!("CARGO_PKG_VERSION").split('.').map(|part| part.parse::<u32>().unwrap());
        assert_eq!(parts.fold(0, |version, part| 1000 * version + part), sycl_version());
    }

    #[test]
    fn a_panic_becomes_a_status_and_a_message() {
        assert_eq!(guarded(|| panic!("a\0b")), SYCL_ERROR_RUNTIME);
        // SAFETY: the message is a C string.
        let message = unsafe { CStr::from_ptr(sycl_last_error()) };
        assert_eq!(message, c"the runtime panicked: a\\0b. Please report it.");
    }
}
