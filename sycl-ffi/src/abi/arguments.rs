//! Checks on what C passes.

use std::ffi::{CStr, c_char};
use std::fmt::Display;
use std::{mem, ptr, slice};

use sycl::{Errc, Error, Result};

use super::status::{guarded, sycl_status_t};

/// The largest size that an extensible struct may claim. None will grow past this, so a larger one
/// is an uninitialised field.
const MAX_STRUCT_SIZE: usize = 4096;

#[cold]
pub fn invalid(message: impl Display) -> Error {
    Error::new(Errc::Invalid, message.to_string())
}

#[cold]
pub fn null(name: &str) -> Error {
    invalid(format_args!("`{name}` is null. Check the call that was to set it."))
}

#[cold]
pub fn unknown(name: &str, value: u32) -> Error {
    invalid(format_args!("`{name}` cannot be {value}. Use one of its constants in sycl.h."))
}

/// The value of a pointer parameter, or an error with its `name` if it is null.
#[inline]
pub fn given<T>(pointer: Option<T>, name: &str) -> Result<T> {
    pointer.ok_or_else(|| null(name))
}

#[inline]
pub fn expect_flags(flags: u32, known: u32) -> Result<()> {
    if flags & !known == 0 { Ok(()) } else { Err(unknown("flags", flags)) }
}

/// The value that a table has for one of C's constants.
pub fn lookup<T: Copy>(table: &[(u32, T)], constant: u32, name: &str) -> Result<T> {
    let row = table.iter().find(|row| row.0 == constant);
    row.map(|row| row.1).ok_or_else(|| unknown(name, constant))
}

/// Checks that `first` is not null and is aligned, and that `count` elements could fit in memory.
#[inline]
fn expect_list<T>(first: *const T, count: usize, name: &str) -> Result<()> {
    if first.is_null() {
        Err(null(name))
    } else if !first.is_aligned() || count > isize::MAX as usize / size_of::<T>() {
        Err(invalid(format_args!("`{name}` cannot be a list of {count} at {first:p}. Check both.")))
    } else {
        Ok(())
    }
}

/// # Safety
/// `first` is null, or points to `count` values that outlive the result.
#[inline]
pub unsafe fn list<'a, T>(first: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    // SAFETY: the caller's promise.
    expect_list(first, count, name).map(|()| unsafe { slice::from_raw_parts(first, count) })
}

/// # Safety
/// As for [`list`], and nothing else uses the bytes meanwhile.
pub unsafe fn bytes_mut<'a>(first: *mut u8, count: usize, name: &str) -> Result<&'a mut [u8]> {
    if count == 0 {
        return Ok(&mut []);
    }
    // SAFETY: the caller's promise.
    expect_list(first, count, name).map(|()| unsafe { slice::from_raw_parts_mut(first, count) })
}

/// # Safety
/// `text` is null, or ends in a zero and outlives the result.
pub unsafe fn c_str<'a>(text: *const c_char, name: &str) -> Result<&'a CStr> {
    // SAFETY: the caller's promise.
    given((!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }), name)
}

/// # Safety
/// As for [`c_str`].
pub unsafe fn text<'a>(text: *const c_char, name: &str) -> Result<&'a str> {
    // SAFETY: the caller's promise.
    let text = unsafe { c_str(text, name)? }.to_str();
    text.map_err(|_| invalid(format_args!("`{name}` is not UTF-8. Convert it.")))
}

/// The body of a function that gives a list. `count` gets the number of items, and `first` those
/// that fit. The others are never made, so no handle leaks.
///
/// # Safety
/// `first` is null, or has room for `capacity` values.
pub unsafe fn answer_list<T, I: ExactSizeIterator<Item = T>>(
    first: *mut T,
    capacity: usize,
    count: Option<&mut usize>,
    ask: impl FnOnce() -> Result<I>,
) -> sycl_status_t {
    guarded(|| {
        let count = given(count, "count")?;
        *count = 0;
        if capacity > 0 {
            expect_list(first, capacity, "list")?;
        }
        let items = ask()?;
        *count = items.len();
        for (index, item) in items.take(capacity).enumerate() {
            // SAFETY: the caller's promise.
            unsafe { first.add(index).write(item) };
        }
        Ok(())
    })
}

/// A struct that starts with its size, and to which releases may add fields that are zero by default.
///
/// # Safety
/// It starts with a `usize`, and zeros are a value of it.
pub unsafe trait Extensible: Sized {
    /// The struct's size in the first release, which is the least that a caller may give.
    const MIN_SIZE: usize;
}

/// Reads a struct that was compiled against any release's header. Fields that an older header lacks
/// are zero. Fields of a newer header must be zero, or the struct is refused.
///
/// # Safety
/// `from` is null, or has as many bytes as it says, and those are a `T` of some release.
#[inline]
pub unsafe fn read_extensible<T: Extensible>(from: *const T, name: &str) -> Result<T> {
    expect_list(from, 1, name)?;
    // SAFETY: the caller's promise, and the trait's.
    unsafe {
        let size = from.cast::<usize>().read();
        if size == size_of::<T>() {
            return Ok(from.read());
        } else if !(T::MIN_SIZE..=MAX_STRUCT_SIZE).contains(&size) {
            return Err(invalid(format_args!(
                "`{name}->size` is {size}. Set it to the struct's `sizeof`."
            )));
        }
        let bytes = slice::from_raw_parts(from.cast::<u8>(), size);
        let (known, later) = bytes.split_at(size.min(size_of::<T>()));
        if later.iter().any(|&byte| byte != 0) {
            let message =
                format!("`{name}` sets a field from a later release. Update libsycl_ffi.");
            return Err(Error::new(Errc::FeatureNotSupported, message));
        }
        let mut value: T = mem::zeroed();
        ptr::copy_nonoverlapping(known.as_ptr(), (&raw mut value).cast(), known.len());
        Ok(value)
    }
}
