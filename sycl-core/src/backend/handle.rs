//! Native handles, and positions in the memory behind them.

use std::any::Any;

/// A native handle's bits. Handles that are pointers have their provenance exposed.
pub type Handle = usize;

/// A vendor's type for a [`Handle`].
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
    /// For memory whose handle is a pointer.
    #[inline]
    pub fn pointer(self) -> Handle {
        self.memory + self.offset
    }

    /// The host's own memory, in no allocation. Only one side of a [`Command::Copy`] can be that.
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
