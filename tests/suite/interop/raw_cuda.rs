//! The foreign application, on CUDA's driver API.

use std::ptr::null_mut;
use std::sync::OnceLock;

use libloading::Library;
use sycl::ext::oneapi::backend::cuda::sys::cuda::{CU_STREAM_NON_BLOCKING, CUresult, CudaLibrary};
use sycl::ext::oneapi::backend::cuda::{self, Cuda};
use sycl::prelude::*;
use sycl::{Kernel, KernelBundle, Result};

use super::foreign::{Foreign, Gate, Handle, LaunchHostFunction, conversions, fetch, ok};

pub fn library() -> Library {
    let path = std::env::var_os("SYCL_CUDA_LIBRARY").unwrap_or("libcuda.so.1".into());
    // SAFETY: it is the driver that the runtime loads.
    unsafe { Library::new(path) }.unwrap()
}

pub fn driver() -> &'static CudaLibrary {
    static DRIVER: OnceLock<CudaLibrary> = OnceLock::new();
    // SAFETY: the library is the CUDA driver.
    DRIVER.get_or_init(|| unsafe { CudaLibrary::from_library(library()) }.unwrap())
}

pub struct RawCuda {
    context: Context,
}

impl RawCuda {
    pub fn new(queue: &Queue) -> Self {
        Self { context: queue.context().clone() }
    }

    /// Makes a call with the context current, and leaves none current.
    #[track_caller]
    pub fn call(&self, call: impl FnOnce(&CudaLibrary) -> CUresult) {
        let mut context = self.context.get_native::<Cuda>().unwrap();
        // SAFETY: `self` keeps the context alive.
        unsafe {
            ok(driver().cuCtxPushCurrent_v2(context));
            ok(call(driver()));
            ok(driver().cuCtxPopCurrent_v2(&raw mut context));
        }
    }
}

/// A driver call on handles that the test keeps alive.
macro_rules! call {
    ($this:ident, $function:ident($($argument:expr),*)) => {
        // SAFETY: see the trait.
        $this.call(|driver| unsafe { driver.$function($($argument),*) })
    };
}

impl Foreign for RawCuda {
    fn create_queue(&self) -> Handle {
        let mut stream = null_mut();
        call!(self, cuStreamCreate(&raw mut stream, CU_STREAM_NON_BLOCKING));
        stream as Handle
    }

    fn destroy_queue(&self, queue: Handle) {
        call!(self, cuStreamDestroy_v2(queue as _));
    }

    fn finish(&self, queue: Handle) {
        call!(self, cuStreamSynchronize(queue as _));
    }

    fn close_gate(&self, queue: Handle) -> Gate {
        // SAFETY: the signature is the header's.
        let launch = unsafe { *library().get::<LaunchHostFunction>("cuLaunchHostFunc").unwrap() };
        // SAFETY: see the trait.
        Gate::in_a_callback(|wait, data| self.call(|_| unsafe { launch(queue, wait, data) }))
    }

    fn allocate(&self, len: usize) -> Handle {
        let mut pointer = 0;
        call!(self, cuMemAlloc_v2(&raw mut pointer, 4 * len));
        pointer as Handle
    }

    fn free(&self, memory: Handle) {
        call!(self, cuMemFree_v2(memory as _));
    }

    fn fill(&self, queue: Handle, memory: Handle, len: usize, value: u32) {
        call!(self, cuMemsetD32Async(memory as _, value, len, queue as _));
    }

    fn read(&self, queue: Handle, memory: Handle, len: usize) -> Vec<u32> {
        let mut values = vec![0_u32; len];
        call!(
            self,
            cuMemcpyDtoHAsync_v2(values.as_mut_ptr().cast(), memory as _, 4 * len, queue as _)
        );
        self.finish(queue);
        values
    }

    fn record(&self, queue: Handle) -> Handle {
        let mut event = null_mut();
        call!(self, cuEventCreate(&raw mut event, 0));
        call!(self, cuEventRecord(event, queue as _));
        event as Handle
    }

    fn wait_for(&self, queue: Handle, event: Handle) {
        call!(self, cuStreamWaitEvent(queue as _, event as _, 0));
    }

    fn load_module(&self, binary: &[u8]) -> Handle {
        let image = binary.as_ptr().cast();
        fetch(|module| call!(self, cuModuleLoadDataEx(module, image, 0, null_mut(), null_mut())))
    }

    fn launch(&self, queue: Handle, kernel: Handle, items: u32, mut memory: Handle) {
        let (kernel, queue, mut arguments) = (kernel as _, queue as _, [(&raw mut memory).cast()]);
        let (list, extra) = (arguments.as_mut_ptr(), null_mut());
        call!(self, cuLaunchKernel(kernel, items, 1, 1, 1, 1, 1, 0, queue, list, extra));
    }

    conversions!(cuda, Cuda, |devices| &devices);
    conversions!(cuda, Cuda, like_cuda);
    conversions!(cuda, Cuda, with_a_context);
}
