//! HIP's function for each call of the shared stream backend.

use std::ffi::{CStr, CString, c_void};
use std::fmt::Display;
use std::ops::Range;
use std::ptr::{self, with_exposed_provenance_mut as native};

use sycl_core::hal::{
    BackendDevice, BuildRequest, CompilerSettings, Dump, Handle, PointerInfo, Rows,
};
use sycl_core::{Backend, Placement, Result};
use sycl_driver::raw::{exposed, text_at};
use sycl_driver::status::{Failure, Status, readiness};
use sycl_driver::stream::{
    Attribute, Grid, LEGACY_STREAM, NULL_STREAM, Peer, SharedLimits, StreamApi, Timing,
};
use sycl_driver::{call, fetch};

use crate::compile::{identity, kernel_options};
use crate::driver::Driver;
use crate::sys::hip::*;

/// Converts a stream's handle for HIP. The legacy stream becomes the null stream, which means the same. HIP
/// before 6.2 lacks the legacy handle, and later versions crash when another stream waits for an event that
/// was recorded through that handle.
#[inline]
fn stream_of(handle: Handle) -> hipStream_t {
    native(if handle == LEGACY_STREAM { NULL_STREAM } else { handle })
}

#[allow(
    unsafe_op_in_unsafe_fn,
    reason = "each body is the driver call that the contract describes"
)]
impl StreamApi for Driver {
    const BACKEND: Backend = crate::BACKEND;
    const VISIBLE_DEVICES: &str = "HIP_VISIBLE_DEVICES";
    const SOURCE_EXTENSION: &str = "hip";
    const LINE_INFO: &CStr = c"-gline-tables-only";
    const RELAXED_CAPTURE: u32 = hipStreamCaptureModeRelaxed;
    const EVENTS_NEED_THEIR_STREAM: bool = true;
    const WAITS_LOCK_THE_EVENT: bool = true;

    /// AMD's GPUs count the threads of each dimension in 32 bits, which limits the blocks further
    /// than CUDA does.
    fn max_blocks([x, y, z]: [u32; 3]) -> [u32; 3] {
        let most = |threads: u32, blocks: u32| (u32::MAX / threads).min(blocks);
        [most(x, i32::MAX.unsigned_abs()), most(y, u16::MAX.into()), most(z, u16::MAX.into())]
    }

    /// Graphs are used from HIP 6 on. HIP 5 documents them as unfinished, and a command that its
    /// capture missed would run at once.
    fn has_graphs(&self) -> bool {
        self.version.0 >= 6
    }

    /// The host is never assumed able to touch managed memory while the GPU is busy. On HIP that depends on
    /// the GPU and on the options of the amdgpu kernel module.
    fn shares_managed_memory(&self, _: &BackendDevice) -> bool {
        false
    }

    fn settings(&self, request: BuildRequest<'_>) -> Result<CompilerSettings> {
        let identity = identity(&format_args!("kernel `{}`", request.name()))?;
        let settings = CompilerSettings::new(kernel_options(request.plan), Some(identity));
        Ok(settings.including(request, crate::compile::include_folders))
    }

    fn preamble(&self) -> &'static str {
        crate::compile::preamble()
    }

    fn compile(
        &self,
        device: &BackendDevice,
        what: &dyn Display,
        source: &CStr,
        options: &[CString],
        _: Option<&Dump<'_>>,
    ) -> Result<Vec<u8>> {
        crate::compile(what, source, options, &device.info.version)
    }

    #[inline]
    unsafe fn enter(&self, device: Handle) -> Status<Option<Handle>> {
        let current = fetch!(self, hipGetDevice(_))? as Handle;
        if current == device {
            return Ok(None);
        }
        call!(self, hipSetDevice(device as i32)).map(|()| Some(current))
    }

    unsafe fn leave(&self, previous: Handle) -> Status {
        call!(self, hipSetDevice(previous as i32))
    }

    /// Does nothing, because on HIP the context's handle is only a device's ordinal.
    unsafe fn destroy_context(&self, _: Handle) -> Status {
        Ok(())
    }

    unsafe fn create_stream(&self) -> Status<Handle> {
        fetch!(self, hipStreamCreateWithFlags(_, hipStreamNonBlocking)).map(exposed)
    }

    unsafe fn destroy_stream(&self, stream: Handle) -> Status {
        call!(self, hipStreamDestroy(stream_of(stream)))
    }

    unsafe fn synchronize_stream(&self, stream: Handle) -> Status {
        call!(self, hipStreamSynchronize(stream_of(stream)))
    }

    unsafe fn is_stream_idle(&self, stream: Handle) -> Status<bool> {
        readiness(call!(self, hipStreamQuery(stream_of(stream))), hipErrorNotReady)
    }

    unsafe fn wait_for_event(&self, stream: Handle, event: Handle) -> Status {
        call!(self, hipStreamWaitEvent(stream_of(stream), native(event), 0))
    }

    #[inline]
    unsafe fn exchange_capture_mode(&self, mut mode: u32) -> Status<u32> {
        call!(self, hipThreadExchangeStreamCaptureMode(&raw mut mode)).map(|()| mode)
    }

    #[inline]
    unsafe fn is_capturing(&self, stream: Handle) -> Status<bool> {
        Ok(fetch!(self, hipStreamIsCapturing(stream_of(stream); _))? != hipStreamCaptureStatusNone)
    }

    unsafe fn begin_capture(&self, stream: Handle) -> Status {
        call!(self, hipStreamBeginCapture(stream_of(stream), Self::RELAXED_CAPTURE))
    }

    unsafe fn end_capture(&self, stream: Handle) -> Status<Handle> {
        fetch!(self, hipStreamEndCapture(stream_of(stream); _)).map(exposed)
    }

    unsafe fn destroy_graph(&self, graph: Handle) -> Status {
        call!(self, hipGraphDestroy(native(graph)))
    }

    unsafe fn instantiate(&self, graph: Handle) -> Status<Handle> {
        fetch!(self, hipGraphInstantiateWithFlags(_, native(graph), 0)).map(exposed)
    }

    unsafe fn destroy_instance(&self, instance: Handle) -> Status {
        call!(self, hipGraphExecDestroy(native(instance)))
    }

    unsafe fn launch_graph(&self, stream: Handle, instance: Handle) -> Status {
        call!(self, hipGraphLaunch(native(instance), stream_of(stream)))
    }

    unsafe fn create_event(&self, timing: Timing) -> Status<Handle> {
        let flags = if timing == Timing::On { 0 } else { hipEventDisableTiming };
        fetch!(self, hipEventCreateWithFlags(_, flags)).map(exposed)
    }

    unsafe fn destroy_event(&self, event: Handle) -> Status {
        call!(self, hipEventDestroy(native(event)))
    }

    unsafe fn record_event(&self, event: Handle, stream: Handle) -> Status {
        call!(self, hipEventRecord(native(event), stream_of(stream)))
    }

    unsafe fn synchronize_event(&self, event: Handle) -> Status {
        call!(self, hipEventSynchronize(native(event)))
    }

    unsafe fn is_event_complete(&self, event: Handle) -> Status<bool> {
        readiness(call!(self, hipEventQuery(native(event))), hipErrorNotReady)
    }

    unsafe fn milliseconds_between(&self, start: Handle, end: Handle) -> Status<f32> {
        fetch!(self, hipEventElapsedTime(_, native(start), native(end)))
    }

    unsafe fn allocate(&self, bytes: usize) -> Status<Handle> {
        fetch!(self, hipMalloc(_, bytes)).map(exposed)
    }

    unsafe fn allocate_managed(&self, bytes: usize) -> Status<Handle> {
        fetch!(self, hipMallocManaged(_, bytes, hipMemAttachGlobal)).map(exposed)
    }

    unsafe fn free(&self, memory: Handle) -> Status {
        call!(self, hipFree(native(memory)))
    }

    unsafe fn address_range(&self, pointer: Handle) -> Status<Range<usize>> {
        let (mut start, mut size) = (ptr::null_mut(), 0);
        match call!(self, hipMemGetAddressRange(&raw mut start, &raw mut size, native(pointer))) {
            // Each version of HIP has its own status for an address that it did not allocate.
            Err(Failure { status, .. })
                if [hipErrorInvalidValue, hipErrorInvalidDevicePointer, hipErrorNotFound]
                    .contains(&status) =>
            {
                Ok(0..0)
            }
            other => other.map(|()| start.addr()..start.addr() + size),
        }
    }

    /// HIP 6 renumbered the types of memory, so this ignores the type, and goes by whether the memory is
    /// managed and whether the host or the device has an address for it.
    unsafe fn pointer_info(&self, pointer: Handle) -> Status<Option<PointerInfo>> {
        let mut found = hipPointerAttribute_t::default();
        let placement = match call!(self, hipPointerGetAttributes(&raw mut found, native(pointer)))
        {
            // For the host's ordinary memory HIP 5 fails, and later versions give no address.
            Err(Failure { status, .. }) if status == hipErrorInvalidValue => return Ok(None),
            Err(failure) => return Err(failure),
            Ok(()) if found.isManaged != 0 => Placement::Shared,
            Ok(()) if found.devicePointer.is_null() => return Ok(None),
            Ok(()) if found.hostPointer.is_null() => Placement::Device,
            Ok(()) => Placement::Host,
        };
        Ok(Some(PointerInfo { placement, device: Some(found.device as Handle) }))
    }

    unsafe fn allocate_mapped(&self, bytes: usize) -> Status<*mut c_void> {
        fetch!(self, hipHostMalloc(_, bytes, hipHostMallocMapped | hipHostMallocCoherent))
    }

    unsafe fn device_address(&self, mapped: *mut c_void) -> Status<Handle> {
        fetch!(self, hipHostGetDevicePointer(_, mapped, 0)).map(exposed)
    }

    unsafe fn free_mapped(&self, mapped: *mut c_void) -> Status {
        call!(self, hipHostFree(mapped))
    }

    unsafe fn copy(&self, stream: Handle, from: Handle, to: Handle, bytes: usize) -> Status {
        let (from, to) = (native(from), native(to));
        call!(self, hipMemcpyAsync(to, from, bytes, hipMemcpyDefault, stream_of(stream)))
    }

    unsafe fn copy_rows(&self, stream: Handle, rows: &Rows) -> Status {
        let Rows { from, to, from_pitch, to_pitch, bytes, count } = *rows;
        let (from, to) = (native(from.pointer()), native(to.pointer()));
        let (kind, stream) = (hipMemcpyDefault, stream_of(stream));
        call!(self, hipMemcpy2DAsync(to, to_pitch, from, from_pitch, bytes, count, kind, stream))
    }

    unsafe fn copy_peer(&self, stream: Handle, from: Peer, to: Peer, bytes: usize) -> Status {
        let (source, target) = (from.context as i32, to.context as i32);
        let (from, to) = (native(from.pointer), native(to.pointer));
        call!(self, hipMemcpyPeerAsync(to, target, from, source, bytes, stream_of(stream)))
    }

    unsafe fn upload(&self, stream: Handle, from: &[u8], to: Handle) -> Status {
        let source = from.as_ptr().cast_mut().cast();
        call!(self, hipMemcpyHtoDAsync(native(to), source, from.len(), stream_of(stream)))
    }

    unsafe fn download(&self, stream: Handle, from: Handle, to: &mut [u8]) -> Status {
        let target = to.as_mut_ptr().cast();
        call!(self, hipMemcpyDtoHAsync(target, native(from), to.len(), stream_of(stream)))
    }

    unsafe fn fill(&self, stream: Handle, to: Handle, bytes: usize, pattern: &[u8]) -> Status {
        let (to, count, stream) = (native(to), bytes / pattern.len(), stream_of(stream));
        match *pattern {
            [a, b, c, d] => {
                call!(self, hipMemsetD32Async(to, i32::from_le_bytes([a, b, c, d]), count, stream))
            }
            [a, b] => call!(self, hipMemsetD16Async(to, u16::from_le_bytes([a, b]), count, stream)),
            _ => call!(self, hipMemsetD8Async(to, pattern[0], count, stream)),
        }
    }

    unsafe fn load_module(&self, image: &[u8], _: &mut [u8]) -> Status<Handle> {
        fetch!(self, hipModuleLoadData(_, image.as_ptr().cast())).map(exposed)
    }

    unsafe fn unload_module(&self, module: Handle) -> Status {
        call!(self, hipModuleUnload(native(module)))
    }

    unsafe fn function(&self, module: Handle, name: &CStr) -> Status<Option<Handle>> {
        match fetch!(self, hipModuleGetFunction(_, native(module), name.as_ptr())) {
            Err(failure) if failure.status == hipErrorNotFound => Ok(None),
            found => found.map(exposed).map(Some),
        }
    }

    unsafe fn function_name(&self, function: Handle) -> Option<String> {
        text_at(self.function_name?(native(function)))
    }

    unsafe fn parameter_sizes(&self, _: Handle) -> Option<Vec<usize>> {
        None
    }

    unsafe fn attribute(&self, function: Handle, attribute: Attribute) -> Status<u32> {
        let attribute = match attribute {
            Attribute::MaxThreadsPerBlock => HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
            Attribute::PrivateBytes => HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES,
            Attribute::StaticSharedBytes => HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
            Attribute::MaxDynamicSharedBytes => HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
            Attribute::Registers => HIP_FUNC_ATTRIBUTE_NUM_REGS,
        };
        fetch!(self, hipFuncGetAttribute(_, attribute, native(function))).map(i32::unsigned_abs)
    }

    /// AMD's GPUs need no opt-in: any kernel can have all of a block's shared memory.
    unsafe fn shared_limits(&self, device: Handle) -> Status<SharedLimits> {
        let most = crate::device::describe(self, device as i32, "")?.local_mem_size as u32;
        Ok(SharedLimits { usual: most, most })
    }

    #[inline]
    unsafe fn launch(
        &self,
        stream: Handle,
        function: Handle,
        Grid { blocks: [x, y, z], threads: [tx, ty, tz], shared_bytes: shared }: Grid,
        arguments: &mut [*mut c_void],
    ) -> Status {
        let (kernel, stream) = (native(function), stream_of(stream));
        let (list, extra) = (arguments.as_mut_ptr(), ptr::null_mut());
        call!(self, hipModuleLaunchKernel(kernel, x, y, z, tx, ty, tz, shared, stream, list, extra))
    }
}
