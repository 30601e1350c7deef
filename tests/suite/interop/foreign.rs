//! An application that uses a driver directly, whichever driver that is.

use std::ffi::c_void;
use std::sync::{Arc, Condvar, Mutex};

use sycl::prelude::*;
use sycl::{Borrowed, Kernel, KernelBundle, Result};

use super::raw_cuda::RawCuda;
use super::raw_hip::RawHip;
use super::raw_level_zero::RawLevelZero;
use super::raw_opencl::RawOpenCl;

/// A native handle's bits.
pub type Handle = usize;

pub type Taken = Result<(Handle, Ownership), sycl::Refused<Buffer<u32>>>;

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
    fn load_module(&self, binary: &[u8]) -> Handle;
    /// Launches a kernel whose one parameter is memory, in groups of one.
    fn launch(&self, queue: Handle, kernel: Handle, items: u32, memory: Handle);

    /// The platform and the device, each rebuilt from its own handle.
    fn rebuild(&self, device: &Device) -> Result<(Platform, Device)>;
    /// The same for a context, if it has a handle.
    fn rebuild_context(&self, context: &Context) -> Result<Option<Context>>;
    fn make_bundle(&self, module: Handle, ownership: Ownership) -> Result<KernelBundle>;
    fn make_kernel(
        &self,
        kernel: Handle,
        of: &KernelBundle,
        ownership: Ownership,
    ) -> Result<Kernel>;
    fn native_bundle(&self, bundle: &KernelBundle) -> Result<Handle>;
    fn native_kernel(&self, kernel: &Kernel) -> Result<Handle>;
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
    fn native_memory(&self, buffer: &Slice<u32>, queue: &Queue) -> Result<Handle>;
    fn take_memory(&self, buffer: Buffer<u32>, queue: &Queue) -> Taken;
}

/// [`Foreign`]'s conversions, which have the same names in every backend's module.
macro_rules! conversions {
    // Those whose arguments differ only on Level Zero.
    ($module:ident, $api:ident, like_cuda) => {
        fn make_queue(&self, queue: Handle, ownership: Ownership) -> Result<Queue> {
            // SAFETY: see the trait.
            unsafe { $module::make_queue(queue as _, &self.context.devices()[0], ownership) }
        }

        fn native_queue(&self, queue: &Queue) -> Result<Handle> {
            Ok(queue.get_native::<$api>()? as Handle)
        }

        fn make_bundle(&self, module: Handle, ownership: Ownership) -> Result<KernelBundle> {
            // SAFETY: see the trait.
            unsafe { $module::make_kernel_bundle(module as _, &self.context, ownership) }
        }

        fn make_kernel(
            &self,
            kernel: Handle,
            _: &KernelBundle,
            owner: Ownership,
        ) -> Result<Kernel> {
            // SAFETY: see the trait.
            unsafe { $module::make_kernel(kernel as _, &self.context, owner) }
        }
    };
    ($module:ident, $api:ident, with_a_context) => {
        fn rebuild_context(&self, context: &Context) -> Result<Option<Context>> {
            // SAFETY: the tests keep the original for longer.
            unsafe { $module::make_context(context.get_native::<$api>()?, Ownership::Keep) }
                .map(Some)
        }
    };
    ($module:ident, $api:ident, |$platform:ident| $argument:expr) => {
        fn rebuild(&self, device: &Device) -> Result<(Platform, Device)> {
            let $platform = device.platform().get_native::<$api>()?;
            Ok((
                $module::make_platform($argument)?,
                $module::make_device(device.get_native::<$api>()?)?,
            ))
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

        fn native_bundle(&self, bundle: &KernelBundle) -> Result<Handle> {
            Ok(bundle.get_native::<$api>()? as Handle)
        }

        fn native_kernel(&self, kernel: &Kernel) -> Result<Handle> {
            Ok(kernel.get_native::<$api>()? as Handle)
        }

        fn native_event(&self, event: &Event) -> Result<Handle> {
            Ok(event.get_native::<$api>()? as Handle)
        }

        fn native_memory(&self, buffer: &Slice<u32>, queue: &Queue) -> Result<Handle> {
            Ok(buffer.get_native::<$api>(queue)? as Handle)
        }

        fn take_memory(&self, buffer: Buffer<u32>, queue: &Queue) -> super::foreign::Taken {
            buffer.into_native::<$api>(queue).map(|(memory, owner)| (memory as Handle, owner))
        }
    };
}
pub(crate) use conversions;

#[track_caller]
pub fn ok(status: u32) {
    assert_eq!(status, 0, "{status:#x}");
}

/// The handle that `create` writes.
pub fn fetch<T>(create: impl FnOnce(*mut *mut T)) -> Handle {
    let mut handle = std::ptr::null_mut();
    create(&raw mut handle);
    handle as Handle
}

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
        Backend::ExtOneapiHip => Box::new(RawHip::new(queue)),
        Backend::ExtOneapiLevelZero => Box::new(RawLevelZero::new(queue)),
        Backend::OpenCl => Box::new(RawOpenCl::new(queue)),
        other => panic!("{other} has no native handles"),
    }
}

type Callback = unsafe extern "C" fn(*mut c_void);
pub type LaunchHostFunction = unsafe extern "C" fn(Handle, Callback, *mut c_void) -> u32;

/// Opens when it is dropped, so that a failed test does not hang.
pub struct Gate(Option<Box<dyn FnOnce() + Send>>);

impl Gate {
    pub fn new(open: impl FnOnce() + Send + 'static) -> Self {
        Self(Some(Box::new(open)))
    }

    /// A gate that holds a stream in the callback that `enqueue` is given, with its argument.
    pub fn in_a_callback(enqueue: impl FnOnce(Callback, *mut c_void)) -> Self {
        type Latch = (Mutex<bool>, Condvar);

        /// # Safety
        /// `latch` is from `Arc::into_raw`.
        unsafe extern "C" fn wait(latch: *mut c_void) {
            // SAFETY: the caller's promise.
            let latch = unsafe { Arc::from_raw(latch.cast::<Latch>()) };
            drop(latch.1.wait_while(latch.0.lock().unwrap(), |open| !*open));
        }

        let latch = Arc::<Latch>::default();
        enqueue(wait, Arc::into_raw(latch.clone()).cast_mut().cast());
        Self::new(move || {
            *latch.0.lock().unwrap() = true;
            latch.1.notify_all();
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
