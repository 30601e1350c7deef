//! CUDA's function for each call of the shared stream backend.

use std::ffi::{CStr, c_void};
use std::fmt::Display;
use std::ptr::{self, with_exposed_provenance_mut as native};

use sycl_core::hal::{Dialect, Handle, Program, c_source};
use sycl_core::{Backend, Device, Error, Result};
use sycl_driver::stream::{Failure, Grid, Status, StreamApi};

use crate::device::compute_capability;
use crate::driver::{Driver, call, fetch};
use crate::sys::cuda::*;

/// A query's status as an answer.
fn readiness(status: Status) -> Status<bool> {
    match status {
        Err(Failure { status: CUDA_ERROR_NOT_READY, .. }) => Ok(false),
        other => other.map(|()| true),
    }
}

fn exposed<T>(handle: *mut T) -> Handle {
    handle.expose_provenance()
}

#[allow(
    unsafe_op_in_unsafe_fn,
    reason = "each body is the driver call that the contract describes"
)]
impl StreamApi for Driver {
    const BACKEND: Backend = crate::BACKEND;

    fn max_blocks(_: u32) -> u32 {
        i32::MAX.unsigned_abs()
    }

    fn error(&self, action: &dyn Display, failure: Failure) -> Error {
        Driver::error(self, action, failure)
    }

    fn compile(&self, device: &Device, program: &Program) -> Result<Vec<u8>> {
        let (major, minor) = compute_capability(self, device.handle() as CUdevice)
            .map_err(|failure| self.error(&"ask for the compute capability", failure))?;
        let source = c_source(&program.ir, Dialect::Cuda);
        crate::compile(program.info.short_name(), &source, 10 * major + minor, self.version.0)
    }

    #[inline]
    unsafe fn enter(&self, context: Handle) -> Status<Option<Handle>> {
        let current = exposed(fetch!(self, cuCtxGetCurrent(_))?);
        if current == context {
            return Ok(None);
        }
        call!(self, cuCtxPushCurrent_v2(native(context))).map(|()| Some(current))
    }

    unsafe fn leave(&self, _: Handle) -> Status {
        fetch!(self, cuCtxPopCurrent_v2(_)).map(drop)
    }

    unsafe fn destroy_context(&self, context: Handle) -> Status {
        call!(self, cuCtxDestroy_v2(native(context)))
    }

    unsafe fn create_stream(&self) -> Status<Handle> {
        fetch!(self, cuStreamCreate(_, CU_STREAM_NON_BLOCKING)).map(exposed)
    }

    unsafe fn destroy_stream(&self, stream: Handle) -> Status {
        call!(self, cuStreamDestroy_v2(native(stream)))
    }

    unsafe fn synchronize_stream(&self, stream: Handle) -> Status {
        call!(self, cuStreamSynchronize(native(stream)))
    }

    unsafe fn is_stream_idle(&self, stream: Handle) -> Status<bool> {
        readiness(call!(self, cuStreamQuery(native(stream))))
    }

    unsafe fn wait_for_event(&self, stream: Handle, event: Handle) -> Status {
        call!(self, cuStreamWaitEvent(native(stream), native(event), 0))
    }

    unsafe fn create_event(&self) -> Status<Handle> {
        fetch!(self, cuEventCreate(_, CU_EVENT_DISABLE_TIMING)).map(exposed)
    }

    unsafe fn destroy_event(&self, event: Handle) -> Status {
        call!(self, cuEventDestroy_v2(native(event)))
    }

    unsafe fn record_event(&self, event: Handle, stream: Handle) -> Status {
        call!(self, cuEventRecord(native(event), native(stream)))
    }

    unsafe fn synchronize_event(&self, event: Handle) -> Status {
        call!(self, cuEventSynchronize(native(event)))
    }

    unsafe fn is_event_complete(&self, event: Handle) -> Status<bool> {
        readiness(call!(self, cuEventQuery(native(event))))
    }

    unsafe fn allocate(&self, bytes: usize) -> Status<Handle> {
        fetch!(self, cuMemAlloc_v2(_, bytes)).map(|pointer| pointer as Handle)
    }

    unsafe fn free(&self, memory: Handle) -> Status {
        call!(self, cuMemFree_v2(memory as CUdeviceptr))
    }

    unsafe fn allocate_mapped(&self, bytes: usize) -> Status<*mut c_void> {
        fetch!(self, cuMemHostAlloc(_, bytes, CU_MEMHOSTALLOC_DEVICEMAP))
    }

    unsafe fn device_address(&self, mapped: *mut c_void) -> Status<Handle> {
        fetch!(self, cuMemHostGetDevicePointer_v2(_, mapped, 0)).map(|pointer| pointer as Handle)
    }

    unsafe fn free_mapped(&self, mapped: *mut c_void) -> Status {
        call!(self, cuMemFreeHost(mapped))
    }

    unsafe fn copy(&self, stream: Handle, from: Handle, to: Handle, bytes: usize) -> Status {
        call!(self, cuMemcpyDtoDAsync_v2(to as _, from as _, bytes, native(stream)))
    }

    unsafe fn upload(&self, stream: Handle, from: &[u8], to: Handle) -> Status {
        call!(self, cuMemcpyHtoDAsync_v2(to as _, from.as_ptr().cast(), from.len(), native(stream)))
    }

    unsafe fn download(&self, stream: Handle, from: Handle, to: &mut [u8]) -> Status {
        call!(
            self,
            cuMemcpyDtoHAsync_v2(to.as_mut_ptr().cast(), from as _, to.len(), native(stream))
        )
    }

    unsafe fn fill(&self, stream: Handle, to: Handle, bytes: usize, pattern: &[u8]) -> Status {
        let (to, count, stream) = (to as CUdeviceptr, bytes / pattern.len(), native(stream));
        match *pattern {
            [a, b, c, d] => {
                call!(self, cuMemsetD32Async(to, u32::from_le_bytes([a, b, c, d]), count, stream))
            }
            [a, b] => call!(self, cuMemsetD16Async(to, u16::from_le_bytes([a, b]), count, stream)),
            _ => call!(self, cuMemsetD8Async(to, pattern[0], count, stream)),
        }
    }

    unsafe fn load_module(&self, image: &[u8]) -> Status<Handle> {
        fetch!(self, cuModuleLoadData(_, image.as_ptr().cast())).map(exposed)
    }

    unsafe fn unload_module(&self, module: Handle) -> Status {
        call!(self, cuModuleUnload(native(module)))
    }

    unsafe fn function(&self, module: Handle, name: &CStr) -> Status<Handle> {
        fetch!(self, cuModuleGetFunction(_, native(module), name.as_ptr())).map(exposed)
    }

    unsafe fn max_threads_per_block(&self, function: Handle) -> Status<u32> {
        fetch!(
            self,
            cuFuncGetAttribute(_, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, native(function))
        )
        .map(i32::unsigned_abs)
    }

    #[inline]
    unsafe fn launch(
        &self,
        stream: Handle,
        function: Handle,
        Grid { blocks, threads_per_block: threads }: Grid,
        arguments: &mut [*mut c_void],
    ) -> Status {
        let (function, stream, arguments) =
            (native(function), native(stream), arguments.as_mut_ptr());
        call!(
            self,
            cuLaunchKernel(
                function,
                blocks,
                1,
                1,
                threads,
                1,
                1,
                0,
                stream,
                arguments,
                ptr::null_mut()
            )
        )
    }
}
