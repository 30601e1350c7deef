//! The foreign application, on HIP.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::OnceLock;

use libloading::Library;
use sycl::ext::oneapi::backend::hip::sys::hip::{HipLibrary, hipStreamNonBlocking};
use sycl::ext::oneapi::backend::hip::{self, Hip};
use sycl::prelude::*;
use sycl::{Kernel, KernelBundle, Result};

use super::foreign::{Foreign, Gate, Handle, LaunchHostFunction, conversions, fetch, ok};

pub fn library() -> Library {
    let major = &hip::platforms().unwrap()[0].version()["HIP ".len()..][..1].to_owned();
    let path = std::env::var_os("SYCL_HIP_LIBRARY");
    // SAFETY: it is the library that the runtime has loaded.
    unsafe { Library::new(path.unwrap_or(format!("libamdhip64.so.{major}").into())) }.unwrap()
}

pub fn driver() -> &'static HipLibrary {
    static DRIVER: OnceLock<HipLibrary> = OnceLock::new();
    // SAFETY: the library is HIP.
    DRIVER.get_or_init(|| unsafe { HipLibrary::from_library(library()) }.unwrap())
}

pub struct RawHip {
    context: Context,
}

impl RawHip {
    pub fn new(queue: &Queue) -> Self {
        Self { context: queue.context().clone() }
    }

    /// Makes a call with the device current.
    #[track_caller]
    pub fn call(&self, call: impl FnOnce(&HipLibrary) -> u32) {
        let device = self.context.devices()[0].get_native::<Hip>().unwrap();
        // SAFETY: the device exists.
        ok(unsafe { driver().hipSetDevice(device) });
        ok(call(driver()));
    }
}

/// A driver call on handles that the test keeps alive.
macro_rules! call {
    ($this:ident, $function:ident($($argument:expr),*)) => {
        // SAFETY: see the trait.
        $this.call(|driver| unsafe { driver.$function($($argument),*) })
    };
}

impl Foreign for RawHip {
    fn create_queue(&self) -> Handle {
        fetch(|stream| call!(self, hipStreamCreateWithFlags(stream, hipStreamNonBlocking)))
    }

    fn destroy_queue(&self, queue: Handle) {
        call!(self, hipStreamDestroy(queue as _));
    }

    fn finish(&self, queue: Handle) {
        call!(self, hipStreamSynchronize(queue as _));
    }

    fn close_gate(&self, queue: Handle) -> Gate {
        // SAFETY: the signature is the header's.
        let launch = unsafe { *library().get::<LaunchHostFunction>("hipLaunchHostFunc").unwrap() };
        // SAFETY: see the trait.
        Gate::in_a_callback(|wait, data| self.call(|_| unsafe { launch(queue, wait, data) }))
    }

    fn allocate(&self, len: usize) -> Handle {
        fetch::<c_void>(|pointer| call!(self, hipMalloc(pointer, 4 * len)))
    }

    fn free(&self, memory: Handle) {
        call!(self, hipFree(memory as _));
    }

    fn fill(&self, queue: Handle, memory: Handle, len: usize, value: u32) {
        call!(self, hipMemsetD32Async(memory as _, value.cast_signed(), len, queue as _));
    }

    fn read(&self, queue: Handle, memory: Handle, len: usize) -> Vec<u32> {
        let mut values = vec![0_u32; len];
        let to = values.as_mut_ptr().cast();
        call!(self, hipMemcpyDtoHAsync(to, memory as _, 4 * len, queue as _));
        self.finish(queue);
        values
    }

    fn record(&self, queue: Handle) -> Handle {
        let event = fetch(|event| call!(self, hipEventCreateWithFlags(event, 0)));
        call!(self, hipEventRecord(event as _, queue as _));
        event
    }

    fn wait_for(&self, queue: Handle, event: Handle) {
        call!(self, hipStreamWaitEvent(queue as _, event as _, 0));
    }

    fn load_module(&self, binary: &[u8]) -> Handle {
        fetch(|module| call!(self, hipModuleLoadData(module, binary.as_ptr().cast())))
    }

    fn launch(&self, queue: Handle, kernel: Handle, items: u32, mut memory: Handle) {
        let (kernel, queue, mut arguments) = (kernel as _, queue as _, [(&raw mut memory).cast()]);
        let (list, extra) = (arguments.as_mut_ptr(), null_mut());
        call!(self, hipModuleLaunchKernel(kernel, items, 1, 1, 1, 1, 1, 0, queue, list, extra));
    }

    fn rebuild_context(&self, _: &Context) -> Result<Option<Context>> {
        Ok(None)
    }

    conversions!(hip, Hip, |devices| &devices);
    conversions!(hip, Hip, like_cuda);
}
