//! The types through which users import and export native handles.

use std::any::Any;
use std::fmt;
use std::fmt::Debug;

use super::{Backend, Errc, Error, FromHandle, Handle, QueueImpl, Result};

/// Names a backend's native types, for `get_native`. Each backend crate has one, such as `Cuda`.
///
/// Only this project's backends implement it, and it may gain members in any release.
pub trait Interop: 'static {
    /// The backend whose objects convert.
    const BACKEND: Backend;
    /// What `Platform::get_native` gives.
    type Platform: Clone + Debug;
    /// What `Device::get_native` gives.
    type Device: Copy + Debug + FromHandle;
    /// What `Context::get_native` gives.
    type Context: Copy + Debug;
    /// What `Queue::get_native` gives.
    type Queue: Copy + Debug;
    /// What `Event::get_native` gives.
    type Event: Copy + Debug + FromHandle;
    /// What `Buffer::get_native` gives.
    type Buffer: Copy + Debug + FromHandle;
    /// What `KernelBundle::get_native` gives.
    type KernelBundle: Copy + Debug + FromHandle;
    /// What `Kernel::get_native` and `Queue::native_kernel` give.
    type Kernel: Copy + Debug + FromHandle;
    /// What `Graph::get_native` gives.
    type Graph: Copy + Debug;

    #[doc(hidden)]
    fn platform(handle: Handle, devices: Vec<Self::Device>) -> Self::Platform;
    #[doc(hidden)]
    fn context(handle: Handle) -> Result<Self::Context>;
    #[doc(hidden)]
    fn queue(native: &dyn QueueImpl) -> Self::Queue;
    /// The conversion of a graph's handle, if the driver has graphs.
    #[doc(hidden)]
    const GRAPH: Option<fn(Handle) -> Self::Graph> = None;
}

/// Who destroys an imported handle.
#[non_exhaustive]
pub enum Ownership {
    /// The caller does, once the wrapper and its clones are dropped and the work has finished.
    Keep,
    /// The runtime does, exactly once, after the handle's last use on the device. If the import
    /// fails, the handle stays the caller's.
    Transfer,
    /// The runtime drops this value when it would have destroyed the handle. If the import fails,
    /// it drops the value at once.
    ///
    /// A value that holds an object of the same context forms a reference cycle, which lasts until the
    /// runtime sees that the handle's work has finished. To free both, wait or call
    /// [`trim_memory`](crate::Context::trim_memory) before you drop the context.
    Guard(Box<dyn Any + Send>),
}

impl Ownership {
    /// [`Ownership::Guard`] with `owner`, a value that keeps the handle alive.
    pub fn guard(owner: impl Any + Send) -> Self {
        Self::Guard(Box::new(owner))
    }
}

impl fmt::Debug for Ownership {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Keep => "Keep",
            Self::Transfer => "Transfer",
            Self::Guard(_) => "Guard(..)",
        })
    }
}

impl Backend {
    /// Succeeds if an `object` of the `actual` backend can serve this one.
    #[doc(hidden)]
    #[inline]
    pub fn expect(self, actual: Backend, object: &str) -> Result<()> {
        if self == actual {
            return Ok(());
        }
        let message = format!(
            "this {object} belongs to {actual}, so it has no {self} handle. \
             Check `backend()`, and use a device of that backend."
        );
        Err(Error::of(self, Errc::BackendMismatch, message))
    }

    /// The `native` object as this backend's own type. It fails unless the `actual` backend is this one.
    /// `object` is the object's name in the error.
    pub(crate) fn downcast<'a, T: Any>(
        self,
        actual: Backend,
        native: &'a dyn Any,
        object: &str,
    ) -> Result<&'a T> {
        self.expect(actual, object)?;
        native.downcast_ref().ok_or_else(|| {
            Error::of(self, Errc::BackendMismatch, format!("the {object} is not this driver's"))
        })
    }
}
