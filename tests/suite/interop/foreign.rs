//! An application that uses a driver directly, whichever driver that is.

use std::sync::{Arc, Condvar, Mutex};

use sycl::prelude::*;
use sycl::{Borrowed, Result};

use super::raw_cuda::RawCuda;
use super::raw_opencl::RawOpenCl;

/// A native handle's bits.
pub type Handle = usize;

/// Works in one context on one device, with memory of `u32`s. The methods are not `unsafe`, to keep
/// tests short: the tests pass them only live handles.
pub trait Foreign {
    fn create_queue(&self) -> Handle;
    fn destroy_queue(&self, queue: Handle);
    fn finish(&self, queue: Handle);
    /// Holds what is enqueued next until the result is dropped.
    fn close_gate(&self, queue: Handle) -> Gate;
    fn allocate(&self, len: usize) -> Handle;
    fn free(&self, memory: Handle);
    fn fill(&self, queue: Handle, memory: Handle, len: usize, value: u32);
    /// Reads after all that is in the queue.
    fn read(&self, queue: Handle, memory: Handle, len: usize) -> Vec<u32>;
    fn record(&self, queue: Handle) -> Handle;
    fn wait_for(&self, queue: Handle, event: Handle);
    fn destroy_event(&self, event: Handle);

    /// The platform, device and context, each rebuilt from its own handle.
    fn rebuild(&self, context: &Context) -> Result<(Platform, Device, Context)>;
    fn make_queue(&self, queue: Handle, ownership: Ownership) -> Result<Queue>;
    fn make_event(&self, event: Handle, ownership: Ownership) -> Result<Event>;
    fn make_buffer(
        &self,
        memory: Handle,
        len: usize,
        queue: &Queue,
        ownership: Ownership,
    ) -> Result<Buffer<u32>>;
    fn borrow(&self, memory: Handle, len: usize) -> Result<Borrowed<u32>>;
    fn native_queue(&self, queue: &Queue) -> Result<Handle>;
    fn native_event(&self, event: &Event) -> Result<Handle>;
    fn native_memory(&self, buffer: &Buffer<u32>, queue: &Queue) -> Result<Handle>;
}

/// [`Foreign`]'s conversions, which have the same names in every backend's module.
macro_rules! conversions {
    ($module:ident, $api:ident, |$platform:ident| $argument:expr) => {
        fn rebuild(&self, context: &Context) -> Result<(Platform, Device, Context)> {
            let device = &context.devices()[0];
            let $platform = device.platform().get_native::<$api>()?;
            let device = $module::make_device(device.get_native::<$api>()?)?;
            let handle = context.get_native::<$api>()?;
            // SAFETY: the tests keep the original for longer.
            let context = unsafe { $module::make_context(handle, Ownership::Keep)? };
            Ok(($module::make_platform($argument)?, device, context))
        }

        fn make_queue(&self, queue: Handle, ownership: Ownership) -> Result<Queue> {
            // SAFETY: see the trait.
            unsafe { $module::make_queue(queue as _, &self.context.devices()[0], ownership) }
        }

        fn make_event(&self, event: Handle, ownership: Ownership) -> Result<Event> {
            // SAFETY: see the trait.
            unsafe { $module::make_event(event as _, &self.context, ownership) }
        }

        fn make_buffer(
            &self,
            memory: Handle,
            len: usize,
            queue: &Queue,
            ownership: Ownership,
        ) -> Result<Buffer<u32>> {
            // SAFETY: see the trait.
            unsafe { $module::make_buffer(memory as _, len, queue, ownership) }
        }

        fn borrow(&self, memory: Handle, len: usize) -> Result<sycl::Borrowed<u32>> {
            // SAFETY: see the trait.
            unsafe { $module::borrow(memory as _, len) }
        }

        fn native_queue(&self, queue: &Queue) -> Result<Handle> {
            Ok(queue.get_native::<$api>()? as Handle)
        }

        fn native_event(&self, event: &Event) -> Result<Handle> {
            Ok(event.get_native::<$api>()? as Handle)
        }

        fn native_memory(&self, buffer: &Buffer<u32>, queue: &Queue) -> Result<Handle> {
            Ok(buffer.get_native::<$api>(queue)? as Handle)
        }
    };
}
pub(crate) use conversions;

pub fn has_handles(device: &Device) -> bool {
    device.has(Aspect::Offload)
}

/// A simulator runs commands inside the call that flushes them, so a gate would stop the host.
pub fn has_gates(device: &Device) -> bool {
    has_handles(device) && !device.has(Aspect::Emulated)
}

/// The application for `queue`'s context.
pub fn beside(queue: &Queue) -> Box<dyn Foreign> {
    match queue.backend() {
        Backend::ExtOneapiCuda => Box::new(RawCuda::new(queue)),
        Backend::OpenCl => Box::new(RawOpenCl::new(queue)),
        other => panic!("{other} has no native handles"),
    }
}

/// Opens when it is dropped, so that a failed test does not hang.
pub struct Gate(Option<Box<dyn FnOnce() + Send>>);

impl Gate {
    pub fn new(open: impl FnOnce() + Send + 'static) -> Self {
        Self(Some(Box::new(open)))
    }

    /// A gate, and a function that blocks until it opens.
    pub fn for_a_callback() -> (Self, impl FnOnce() + Send) {
        let waiter = Arc::new((Mutex::new(false), Condvar::new()));
        let opener = waiter.clone();
        let open = move || {
            *opener.0.lock().unwrap() = true;
            opener.1.notify_all();
        };
        (Self::new(open), move || {
            drop(waiter.1.wait_while(waiter.0.lock().unwrap(), |open| !*open))
        })
    }

    /// Opens once a command that does not wait for the gate has had time to run.
    pub fn open_soon(self) {
        std::thread::spawn(move || {
            std::thread::sleep(std::time::Duration::from_millis(30));
            drop(self);
        });
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        self.0.take().unwrap()();
    }
}
