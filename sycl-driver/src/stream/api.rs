use std::ffi::{CStr, CString, c_void};
use std::fmt::Display;
use std::ops::Range;

use sycl_core::hal::{BackendDevice, BuildRequest, CompilerSettings, Handle, Rows};
use sycl_core::{Backend, Error, Placement, Result};

use crate::status::{Failure, Status, wait_in_earnest};

// The handles that stand for a default stream, which CUDA and HIP number alike.
pub const NULL_STREAM: Handle = 0;
pub const LEGACY_STREAM: Handle = 1;
pub const PER_THREAD_STREAM: Handle = 2;

/// What to do about any failure of a capture.
pub const CAPTURE_CURE: &str = "Something did what a graph cannot hold, such as a wait, while a stream \
                                was being captured. Do that before the capture.";

/// A launch's shape, in x, y and z.
pub struct Grid {
    pub blocks: [u32; 3],
    pub threads: [u32; 3],
    pub shared_bytes: u32,
}

/// What the driver tells of a function.
#[derive(Clone, Copy)]
pub enum Attribute {
    MaxThreadsPerBlock,
    /// For each thread. The vendors call this memory local.
    PrivateBytes,
    StaticSharedBytes,
}

/// One vendor's calls. Each is the driver function of that purpose, and nothing more.
///
/// The `unsafe` methods share one contract. Every handle is live and of the kind that its parameter
/// names, every range is inside its allocation, and but for `enter` and `destroy_context` the
/// calling thread has entered the objects' context.
#[allow(clippy::missing_safety_doc, reason = "the trait states the shared contract")]
pub trait StreamApi: Send + Sync + 'static {
    const BACKEND: Backend;
    /// The variable that hides devices.
    const VISIBLE_DEVICES: &str;

    /// The capture mode in which a thread's calls disturb no capture.
    const RELAXED_CAPTURE: u32;

    /// Whether an event keeps a pointer to the stream that recorded it, and follows that when used.
    const EVENTS_NEED_THEIR_STREAM: bool;

    /// Whether a thread that waits for an event holds a lock that every other use of the event needs.
    const WAITS_LOCK_THE_EVENT: bool;

    /// The most blocks of these `threads` in one launch.
    fn max_blocks(threads: [u32; 3]) -> [u32; 3];

    /// "Cannot `action`", the driver's reason, and the cure.
    fn error(&self, action: &dyn Display, failure: Failure) -> Error;

    /// Whether a context can do no more after this status.
    fn is_sticky(status: u32) -> bool;

    /// Whether captures take every command of ours, and can be instantiated.
    fn has_graphs(&self) -> bool;

    /// Whether the host may touch managed memory while the device is busy.
    fn shares_managed_memory(&self, device: &BackendDevice) -> bool;

    /// How to compile a Rust kernel. Fails if there is no compiler.
    fn settings(&self, request: BuildRequest<'_>) -> Result<CompilerSettings>;

    /// What goes before a Rust kernel's source.
    fn preamble(&self) -> &'static str {
        ""
    }

    /// An image for `load_module`. `what` names the source in errors.
    fn compile(
        &self,
        device: &BackendDevice,
        what: &dyn Display,
        source: &CStr,
        options: &[CString],
    ) -> Result<Vec<u8>>;

    /// Makes `context` current. If it was not, returns what `leave` needs to undo that.
    unsafe fn enter(&self, context: Handle) -> Status<Option<Handle>>;
    unsafe fn leave(&self, previous: Handle) -> Status;
    unsafe fn destroy_context(&self, context: Handle) -> Status;

    /// A stream that does not synchronise with the default one.
    unsafe fn create_stream(&self) -> Status<Handle>;
    unsafe fn destroy_stream(&self, stream: Handle) -> Status;
    unsafe fn synchronize_stream(&self, stream: Handle) -> Status;
    /// Waits for a copy whose host memory is about to be used again.
    unsafe fn end_a_copy(&self, stream: Handle) -> Status {
        // SAFETY: the caller's promise.
        wait_in_earnest(|| unsafe { self.synchronize_stream(stream) })
    }
    unsafe fn is_stream_idle(&self, stream: Handle) -> Status<bool>;
    unsafe fn wait_for_event(&self, stream: Handle, event: Handle) -> Status;

    /// Sets the thread's capture mode, and returns the one that it had.
    unsafe fn exchange_capture_mode(&self, mode: u32) -> Status<u32>;
    unsafe fn is_capturing(&self, stream: Handle) -> Status<bool>;
    /// In the relaxed mode.
    unsafe fn begin_capture(&self, stream: Handle) -> Status;
    unsafe fn end_capture(&self, stream: Handle) -> Status<Handle>;
    unsafe fn destroy_graph(&self, graph: Handle) -> Status;
    unsafe fn instantiate(&self, graph: Handle) -> Status<Handle>;
    unsafe fn destroy_instance(&self, instance: Handle) -> Status;
    unsafe fn launch_graph(&self, stream: Handle, instance: Handle) -> Status;

    unsafe fn create_event(&self, is_timed: bool) -> Status<Handle>;
    unsafe fn destroy_event(&self, event: Handle) -> Status;
    unsafe fn record_event(&self, event: Handle, stream: Handle) -> Status;
    unsafe fn synchronize_event(&self, event: Handle) -> Status;
    unsafe fn is_event_complete(&self, event: Handle) -> Status<bool>;
    unsafe fn milliseconds_between(&self, start: Handle, end: Handle) -> Status<f32>;

    unsafe fn allocate(&self, bytes: usize) -> Status<Handle>;
    unsafe fn allocate_managed(&self, bytes: usize) -> Status<Handle>;
    unsafe fn free(&self, memory: Handle) -> Status;
    /// The allocation around any address, or an empty range.
    unsafe fn address_range(&self, pointer: Handle) -> Status<Range<usize>>;
    /// As `ContextImpl::placement_of`, so a driver whose devices have atomics everywhere is not asked.
    unsafe fn placement_of(&self, _pointer: Handle) -> Status<Placement> {
        Ok(Placement::Device)
    }
    /// Pinned host memory that kernels can write.
    unsafe fn allocate_mapped(&self, bytes: usize) -> Status<*mut c_void>;
    unsafe fn device_address(&self, mapped: *mut c_void) -> Status<Handle>;
    unsafe fn free_mapped(&self, mapped: *mut c_void) -> Status;

    /// Between memory of any placements, as is the next.
    unsafe fn copy(&self, stream: Handle, from: Handle, to: Handle, bytes: usize) -> Status;
    /// The rows are [small](Rows::is_small).
    unsafe fn copy_rows(&self, stream: Handle, rows: &Rows) -> Status;
    /// Each side is a pointer and its context.
    unsafe fn copy_peer(
        &self,
        stream: Handle,
        from: [Handle; 2],
        to: [Handle; 2],
        bytes: usize,
    ) -> Status;
    unsafe fn upload(&self, stream: Handle, from: &[u8], to: Handle) -> Status;
    unsafe fn download(&self, stream: Handle, from: Handle, to: &mut [u8]) -> Status;
    /// The pattern has one, two or four bytes, and `to` is aligned to it.
    unsafe fn fill(&self, stream: Handle, to: Handle, bytes: usize, pattern: &[u8]) -> Status;

    /// A zero follows `image`. The driver may explain a failure in `log`.
    unsafe fn load_module(&self, image: &[u8], log: &mut [u8]) -> Status<Handle>;
    unsafe fn unload_module(&self, module: Handle) -> Status;
    unsafe fn function(&self, module: Handle, name: &CStr) -> Status<Option<Handle>>;
    /// `None` if the driver cannot tell, here and in `parameter_sizes`.
    unsafe fn function_name(&self, function: Handle) -> Option<String>;
    unsafe fn parameter_sizes(&self, function: Handle) -> Option<Vec<usize>>;
    unsafe fn attribute(&self, function: Handle, attribute: Attribute) -> Status<u32>;
    unsafe fn launch(
        &self,
        stream: Handle,
        function: Handle,
        grid: Grid,
        arguments: &mut [*mut c_void],
    ) -> Status;
}
