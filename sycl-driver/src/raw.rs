//! C's text and pointers as Rust values.

use std::ffi::{CStr, c_char};

use sycl_core::hal::Handle;

/// The text before the first zero in a driver's array of characters, without spaces around it.
pub fn text_in<C: bytemuck::NoUninit>(characters: &[C]) -> String {
    let bytes: &[u8] = bytemuck::cast_slice(characters);
    let text = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
    String::from_utf8_lossy(text).trim().into()
}

/// # Safety
/// `text` is null or a C string.
pub unsafe fn text_at(text: *const c_char) -> Option<String> {
    // SAFETY: the caller's promise.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned())
}

/// A driver's handle or address as an integer. Its provenance is exposed, so that it can become a
/// pointer again.
#[inline]
pub fn exposed<T>(handle: *mut T) -> Handle {
    handle.expose_provenance()
}
