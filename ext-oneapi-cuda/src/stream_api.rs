//! CUDA's function for each call of the shared stream backend.

use std::ffi::{CStr, CString, c_void};
use std::fmt::Display;
use std::ops::Range;
use std::ptr::{self, with_exposed_provenance_mut as native};

use sycl_core::hal::{
    BackendDevice, BuildRequest, CompilerSettings, Dump, Handle, PointerInfo, Rows, Word,
};
use sycl_core::{Backend, Placement, Result};
use sycl_driver::raw::{exposed, text_at};
use sycl_driver::status::{Failure, Status, check, readiness};
use sycl_driver::stream::{Attribute, Grid, Peer, SharedLimits, StreamApi, Timing};
use sycl_driver::{call, fetch};

use crate::compile::{compile_and_dump, identity, kernel_options};
use crate::device::{Gpu, attribute, shared_limits};
use crate::driver::Driver;
use crate::launch::launch_packed;
use crate::sys::cuda::*;

#[allow(
    unsafe_op_in_unsafe_fn,
    reason = "each body is the driver call that the contract describes"
)]
impl StreamApi for Driver {
    const BACKEND: Backend = crate::BACKEND;
    const VISIBLE_DEVICES: &str = "CUDA_VISIBLE_DEVICES";
    const SOURCE_EXTENSION: &str = "cu";
    const LINE_INFO: &CStr = c"--generate-line-info";
    const RELAXED_CAPTURE: u32 = CU_STREAM_CAPTURE_MODE_RELAXED;
    const EVENTS_NEED_THEIR_STREAM: bool = false;
    const WAITS_LOCK_THE_EVENT: bool = false;
    const TUNING_ATTRIBUTES: &[u32] = &[
        CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
        CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED,
        CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE,
        CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH,
        CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT,
        CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH,
    ];

    fn max_blocks(_: [u32; 3]) -> [u32; 3] {
        [i32::MAX.unsigned_abs(), u16::MAX.into(), u16::MAX.into()]
    }

    fn has_graphs(&self) -> bool {
        self.instantiate.is_some()
    }

    fn shares_managed_memory(&self, device: &BackendDevice) -> bool {
        let name = CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS;
        attribute(self, device.info.handle as CUdevice, name).is_ok_and(|value| value != 0)
    }

    fn settings(&self, request: BuildRequest<'_>) -> Result<CompilerSettings> {
        let what = format_args!("kernel `{}`", request.name());
        let (architecture, major) = (Gpu::of(request.device)?.architecture, self.version.0);
        let identity = identity(&what, architecture, major)?;
        let settings = CompilerSettings::new(kernel_options(request.plan), Some(identity));
        Ok(settings.including(request, || crate::compile::include_folders(architecture, major)))
    }

    fn compile(
        &self,
        device: &BackendDevice,
        what: &dyn Display,
        source: &CStr,
        options: &[CString],
        dump: Option<&Dump<'_>>,
    ) -> Result<Vec<u8>> {
        let architecture = Gpu::of(device)?.architecture;
        compile_and_dump(what, source, options, architecture, self.version.0, dump)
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
        readiness(call!(self, cuStreamQuery(native(stream))), CUDA_ERROR_NOT_READY)
    }

    unsafe fn wait_for_event(&self, stream: Handle, event: Handle) -> Status {
        call!(self, cuStreamWaitEvent(native(stream), native(event), 0))
    }

    #[inline]
    unsafe fn exchange_capture_mode(&self, mut mode: u32) -> Status<u32> {
        call!(self, cuThreadExchangeStreamCaptureMode(&raw mut mode)).map(|()| mode)
    }

    #[inline]
    unsafe fn is_capturing(&self, stream: Handle) -> Status<bool> {
        Ok(fetch!(self, cuStreamIsCapturing(native(stream); _))? != CU_STREAM_CAPTURE_STATUS_NONE)
    }

    unsafe fn begin_capture(&self, stream: Handle) -> Status {
        call!(self, cuStreamBeginCapture_v2(native(stream), Self::RELAXED_CAPTURE))
    }

    unsafe fn end_capture(&self, stream: Handle) -> Status<Handle> {
        fetch!(self, cuStreamEndCapture(native(stream); _)).map(exposed)
    }

    unsafe fn destroy_graph(&self, graph: Handle) -> Status {
        call!(self, cuGraphDestroy(native(graph)))
    }

    unsafe fn instantiate(&self, graph: Handle) -> Status<Handle> {
        let mut instance = ptr::null_mut();
        let status = self
            .instantiate
            .map_or(CUDA_ERROR_NOT_SUPPORTED, |it| it(&raw mut instance, native(graph), 0));
        check("cuGraphInstantiateWithFlags", status).map(|()| exposed(instance))
    }

    unsafe fn destroy_instance(&self, instance: Handle) -> Status {
        call!(self, cuGraphExecDestroy(native(instance)))
    }

    unsafe fn launch_graph(&self, stream: Handle, instance: Handle) -> Status {
        call!(self, cuGraphLaunch(native(instance), native(stream)))
    }

    unsafe fn create_event(&self, timing: Timing) -> Status<Handle> {
        let flags = if timing == Timing::On { 0 } else { CU_EVENT_DISABLE_TIMING };
        fetch!(self, cuEventCreate(_, flags)).map(exposed)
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
        readiness(call!(self, cuEventQuery(native(event))), CUDA_ERROR_NOT_READY)
    }

    unsafe fn milliseconds_between(&self, start: Handle, end: Handle) -> Status<f32> {
        fetch!(self, cuEventElapsedTime(_, native(start), native(end)))
    }

    unsafe fn allocate(&self, bytes: usize) -> Status<Handle> {
        fetch!(self, cuMemAlloc_v2(_, bytes)).map(|pointer| pointer as Handle)
    }

    unsafe fn allocate_managed(&self, bytes: usize) -> Status<Handle> {
        fetch!(self, cuMemAllocManaged(_, bytes, CU_MEM_ATTACH_GLOBAL))
            .map(|pointer| pointer as Handle)
    }

    unsafe fn free(&self, memory: Handle) -> Status {
        call!(self, cuMemFree_v2(memory as CUdeviceptr))
    }

    unsafe fn address_range(&self, pointer: Handle) -> Status<Range<usize>> {
        let (mut start, mut size) = (0_usize, 0_usize);
        let mut names = [CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE];
        let mut results = [(&raw mut start).cast(), (&raw mut size).cast()];
        let (names, results) = (names.as_mut_ptr(), results.as_mut_ptr());
        call!(self, cuPointerGetAttributes(2, names, results, pointer as _))?;
        Ok(start..start + size)
    }

    unsafe fn pointer_info(&self, pointer: Handle) -> Status<Option<PointerInfo>> {
        let (mut kind, mut is_managed, mut device) = (0_u32, 0_u32, 0_i32);
        let mut names = [
            CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
            CU_POINTER_ATTRIBUTE_IS_MANAGED,
            CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
        ];
        let mut results =
            [(&raw mut kind).cast(), (&raw mut is_managed).cast(), (&raw mut device).cast()];
        let (names, results) = (names.as_mut_ptr(), results.as_mut_ptr());
        call!(self, cuPointerGetAttributes(3, names, results, pointer as _))?;
        let placement = match kind {
            _ if is_managed != 0 => Placement::Shared,
            CU_MEMORYTYPE_HOST => Placement::Host,
            CU_MEMORYTYPE_DEVICE => Placement::Device,
            _ => return Ok(None),
        };
        Ok(Some(PointerInfo { placement, device: Some(device as Handle) }))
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
        call!(self, cuMemcpyAsync(to as _, from as _, bytes, native(stream)))
    }

    unsafe fn copy_rows(&self, stream: Handle, rows: &Rows) -> Status {
        let copy = CUDA_MEMCPY2D {
            srcMemoryType: CU_MEMORYTYPE_UNIFIED,
            srcDevice: rows.from.pointer() as _,
            srcPitch: rows.from_pitch,
            dstMemoryType: CU_MEMORYTYPE_UNIFIED,
            dstDevice: rows.to.pointer() as _,
            dstPitch: rows.to_pitch,
            WidthInBytes: rows.bytes,
            Height: rows.count,
            ..Default::default()
        };
        call!(self, cuMemcpy2DAsync_v2(&copy, native(stream)))
    }

    unsafe fn copy_peer(&self, stream: Handle, from: Peer, to: Peer, bytes: usize) -> Status {
        let (source, target, stream) = (native(from.context), native(to.context), native(stream));
        let (from, to) = (from.pointer as CUdeviceptr, to.pointer as CUdeviceptr);
        call!(self, cuMemcpyPeerAsync(to, target, from, source, bytes, stream))
    }

    unsafe fn upload(&self, stream: Handle, from: &[u8], to: Handle) -> Status {
        call!(self, cuMemcpyHtoDAsync_v2(to as _, from.as_ptr().cast(), from.len(), native(stream)))
    }

    unsafe fn download(&self, stream: Handle, from: Handle, to: &mut [u8]) -> Status {
        let target = to.as_mut_ptr().cast();
        call!(self, cuMemcpyDtoHAsync_v2(target, from as _, to.len(), native(stream)))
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

    unsafe fn load_module(&self, image: &[u8], log: &mut [u8]) -> Status<Handle> {
        let mut names = [CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
        let mut values = [log.as_mut_ptr().cast(), ptr::without_provenance_mut(log.len())];
        let (image, names, values) =
            (image.as_ptr().cast(), names.as_mut_ptr(), values.as_mut_ptr());
        fetch!(self, cuModuleLoadDataEx(_, image, 2, names, values)).map(exposed)
    }

    unsafe fn unload_module(&self, module: Handle) -> Status {
        call!(self, cuModuleUnload(native(module)))
    }

    unsafe fn function(&self, module: Handle, name: &CStr) -> Status<Option<Handle>> {
        match fetch!(self, cuModuleGetFunction(_, native(module), name.as_ptr())) {
            Err(Failure { status: CUDA_ERROR_NOT_FOUND, .. }) => Ok(None),
            found => found.map(exposed).map(Some),
        }
    }

    unsafe fn function_name(&self, function: Handle) -> Option<String> {
        let mut name = ptr::null();
        (self.function_name?(&raw mut name, native(function)) == CUDA_SUCCESS)
            .then(|| text_at(name))?
    }

    /// CUDA has no query for the number of parameters, so this asks for each in turn until the
    /// driver refuses an index.
    unsafe fn parameter_sizes(&self, function: Handle) -> Option<Vec<usize>> {
        let (ask, mut sizes) = (self.parameter_info?, Vec::new());
        loop {
            let (mut offset, mut size) = (0, 0);
            match ask(native(function), sizes.len(), &raw mut offset, &raw mut size) {
                CUDA_SUCCESS => sizes.push(size),
                CUDA_ERROR_INVALID_VALUE => return Some(sizes),
                _ => return None,
            }
        }
    }

    unsafe fn attribute(&self, function: Handle, attribute: Attribute) -> Status<u32> {
        let attribute = match attribute {
            Attribute::MaxThreadsPerBlock => CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
            Attribute::PrivateBytes => CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES,
            Attribute::StaticSharedBytes => CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
            Attribute::MaxDynamicSharedBytes => CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
            Attribute::Registers => CU_FUNC_ATTRIBUTE_NUM_REGS,
        };
        fetch!(self, cuFuncGetAttribute(_, attribute, native(function))).map(i32::unsigned_abs)
    }

    unsafe fn tuning_attribute(&self, function: Handle, name: u32) -> Status<i32> {
        fetch!(self, cuFuncGetAttribute(_, name, native(function)))
    }

    unsafe fn set_tuning_attribute(&self, function: Handle, name: u32, value: i32) -> Status {
        call!(self, cuFuncSetAttribute(native(function), name, value))
    }

    unsafe fn shared_limits(&self, _: Handle) -> Status<SharedLimits> {
        shared_limits(self, fetch!(self, cuCtxGetDevice(_))?)
    }

    unsafe fn allow_shared_bytes(&self, function: Handle, bytes: u32) -> Status {
        let name = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        call!(self, cuFuncSetAttribute(native(function), name, bytes.cast_signed()))
    }

    #[inline]
    unsafe fn launch_packed(
        &self,
        stream: Handle,
        function: Handle,
        grid: Grid,
        words: &[Word],
    ) -> Option<Status> {
        self.launch_ex.map(|launch| launch_packed(launch, (stream, function), grid, words))
    }

    #[inline]
    unsafe fn launch(
        &self,
        stream: Handle,
        function: Handle,
        Grid { blocks: [x, y, z], threads: [tx, ty, tz], shared_bytes: shared }: Grid,
        arguments: &mut [*mut c_void],
    ) -> Status {
        let (function, stream) = (native(function), native(stream));
        let (list, extra) = (arguments.as_mut_ptr(), ptr::null_mut());
        call!(self, cuLaunchKernel(function, x, y, z, tx, ty, tz, shared, stream, list, extra))
    }
}
