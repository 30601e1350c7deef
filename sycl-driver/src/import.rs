//! The ownership of imported native handles, and the checks that every backend makes on them.

use std::any::Any;
use std::fmt::Display;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use sycl_core::hal::{Handle, MemoryOwner};
use sycl_core::{Backend, Borrowed, Device, Errc, Error, Ownership, Platform, Result};

/// What the wrapper of a native handle does with that handle when it is dropped.
///
/// Declare this field after any that uses the handle in its destructor, so that a guard is dropped
/// last.
pub enum Owner {
    /// The wrapper destroys the handle.
    Runtime,
    /// The wrapper leaves the handle alone.
    Caller,
    /// The wrapper drops a value that keeps the handle alive. The mutex is never locked: it only
    /// makes the wrapper `Sync`.
    Guard(Mutex<Box<dyn Any + Send>>),
}

impl Owner {
    /// The owner of a handle that stays valid while `owner` is alive. The wrapper keeps `owner` as its
    /// guard.
    pub fn guarded_by(owner: impl Any + Send) -> Self {
        Ownership::guard(owner).into()
    }

    /// Takes the handle's ownership out of the wrapper, which then leaves the handle alone.
    pub fn take(&mut self) -> Ownership {
        match std::mem::replace(self, Self::Caller) {
            Self::Runtime => Ownership::Transfer,
            Self::Caller => Ownership::Keep,
            Self::Guard(guard) => {
                Ownership::Guard(guard.into_inner().unwrap_or_else(PoisonError::into_inner))
            }
        }
    }

    /// Whether dropping the wrapper does nothing to the handle.
    pub fn is_kept(&self) -> bool {
        matches!(self, Self::Caller)
    }

    /// Whether the wrapper must destroy the handle.
    pub fn destroys(&self) -> bool {
        matches!(self, Self::Runtime)
    }

    pub fn kind(&self) -> MemoryOwner {
        match self {
            Self::Runtime => MemoryOwner::Runtime,
            Self::Caller => MemoryOwner::Caller,
            Self::Guard(_) => MemoryOwner::Guard,
        }
    }

    pub fn has_guard(&self) -> bool {
        matches!(self, Self::Guard(_))
    }
}

impl From<Ownership> for Owner {
    fn from(ownership: Ownership) -> Self {
        match ownership {
            Ownership::Transfer => Self::Runtime,
            Ownership::Guard(guard) => Self::Guard(Mutex::new(guard)),
            _ => Self::Caller,
        }
    }
}

/// The error for a handle that cannot be imported as an `object`.
#[cold]
pub fn refusal(backend: Backend, object: &str, why: impl Display) -> Error {
    Error::of(backend, Errc::Invalid, format!("cannot import the {object}: {why}"))
}

pub fn expect_non_null(backend: Backend, object: &str, handle: Handle) -> Result<()> {
    if handle == 0 {
        let why = "the handle is null. Check the call that created it.";
        return Err(refusal(backend, object, why));
    }
    Ok(())
}

/// The device of these platforms that has this native handle, which may be a sub-device that has been
/// imported.
pub fn find_device(platforms: &[Platform], handle: Handle) -> Option<Device> {
    platforms.iter().flat_map(Platform::devices).find_map(|device| device.find_part(handle))
}

/// Checks that `len` elements of `T` at `pointer` lie in the `allocation` that the driver reports.
pub fn expect_inside<T>(
    backend: Backend,
    pointer: Handle,
    len: usize,
    allocation: Range<usize>,
) -> Result<()> {
    if allocation.contains(&pointer) {
        return expect_fits::<T>(backend, len, allocation.end - pointer);
    }
    let why = format!(
        "the driver did not allocate {pointer:#x}. For host data use `Buffer::from_slice`."
    );
    Err(refusal(backend, "memory", why))
}

/// A kernel argument over `len` elements at `pointer`.
///
/// # Safety
/// As for the backend's `borrow`.
#[inline]
pub unsafe fn borrow<T>(backend: Backend, pointer: Handle, len: usize) -> Result<Borrowed<T>> {
    expect_pointer_to::<T>(backend, pointer, len)?;
    // SAFETY: the caller's promise.
    Ok(unsafe { Borrowed::from_hal(backend, pointer, len) })
}

/// Checks that `len` elements of `T` fit in the `available` bytes.
#[inline]
pub fn expect_fits<T>(backend: Backend, len: usize, available: usize) -> Result<()> {
    if len.checked_mul(size_of::<T>()).is_some_and(|bytes| bytes <= available) {
        return Ok(());
    }
    let why = format!(
        "{len} elements of {} bytes do not fit in its {available} bytes. \
         Give the length in elements, not in bytes.",
        size_of::<T>()
    );
    Err(refusal(backend, "memory", why))
}

/// Checks what can be known of a pointer to `len` elements of `T` without asking the driver.
#[inline]
pub fn expect_pointer_to<T>(backend: Backend, pointer: Handle, len: usize) -> Result<()> {
    if len == 0 {
        return Ok(());
    }
    expect_non_null(backend, "memory", pointer)?;
    if !pointer.is_multiple_of(align_of::<T>()) {
        let (ty, alignment) = (std::any::type_name::<T>(), align_of::<T>());
        let why = format!(
            "`{ty}` needs an address that {alignment} divides, and {pointer:#x} is not one."
        );
        return Err(refusal(backend, "memory", why));
    }
    expect_fits::<T>(backend, len, isize::MAX as usize)
}
