//! Native handles, and positions in the memory behind them.

use std::any::Any;

/// A native handle's bits. Handles that are pointers have their provenance exposed.
pub type Handle = usize;

/// A vendor's own type for a handle, such as `CUstream`.
pub trait FromHandle {
    fn from_handle(handle: Handle) -> Self;
}

impl<T> FromHandle for *mut T {
    fn from_handle(handle: Handle) -> Self {
        std::ptr::with_exposed_provenance_mut(handle)
    }
}

impl FromHandle for i32 {
    fn from_handle(ordinal: Handle) -> Self {
        ordinal as Self
    }
}

impl FromHandle for u64 {
    fn from_handle(address: Handle) -> Self {
        address as Self
    }
}

/// A position in an allocation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Address {
    pub memory: Handle,
    pub offset: usize,
}

impl Address {
    /// The position as a pointer, in a context that [has pointers](super::ContextImpl::has_pointers).
    #[inline]
    pub fn pointer(self) -> Handle {
        self.memory + self.offset
    }

    /// A bare pointer, with no memory handle. One side of a [`Command::Copy`](super::Command::Copy) can be
    /// such, and is then the host's ordinary memory. On a device that
    /// [has pointers](super::DeviceImpl::has_pointers_to), both sides or a fill's can be, of any memory.
    pub fn on_host(pointer: Handle) -> Self {
        Self { memory: 0, offset: pointer }
    }

    pub fn skip(self, bytes: usize) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }
}

/// The backend's own type behind an object that the core hands back to it.
#[inline]
pub fn ours<T: Any>(object: &dyn Any) -> &T {
    object.downcast_ref().expect("the core checks that objects belong to the queue's context")
}
