//! The driver calls in which CUDA and HIP differ only by name, as one trait.

use std::ffi::{CStr, CString, c_void};
use std::fmt::Display;
use std::ops::Range;

use sycl_core::hal::{
    BackendDevice, BuildRequest, CompilerSettings, Dump, Handle, PointerInfo, Rows, Word,
};
use sycl_core::{Backend, Result};

use crate::status::{Calls, Status, wait_with_retry};

// The handles that stand for a default stream, which CUDA and HIP number alike.
pub const NULL_STREAM: Handle = 0;
pub const LEGACY_STREAM: Handle = 1;
pub const PER_THREAD_STREAM: Handle = 2;

/// The advice in the error for any failure of a stream capture.
pub const CAPTURE_CURE: &str = "Something did what a graph cannot hold, such as a wait, while a stream \
                                was being captured. Do that before the capture.";

/// A launch's shape, in x, y and z.
#[derive(Clone, Copy)]
pub struct Grid {
    pub blocks: [u32; 3],
    pub threads: [u32; 3],
    pub shared_bytes: u32,
}

/// One side of a copy between contexts.
pub struct Peer {
    pub pointer: Handle,
    pub context: Handle,
}

/// Whether an event records the time at which it is reached, which makes it slower.
#[derive(Clone, Copy, PartialEq)]
pub enum Timing {
    Off,
    On,
}

/// A property of a kernel that the driver can report.
#[derive(Clone, Copy)]
pub enum Attribute {
    MaxThreadsPerBlock,
    /// The private memory of each work-item, which CUDA and HIP call local memory.
    PrivateBytes,
    StaticSharedBytes,
    MaxDynamicSharedBytes,
    Registers,
}

/// The bytes of shared memory, static and dynamic together, that a block can have on one device.
pub struct SharedLimits {
    /// What any kernel can have.
    pub usual: u32,
    /// What a kernel can have after [`StreamApi::allow_shared_bytes`].
    pub most: u32,
}

/// One vendor's calls. Each is the driver function of that purpose, and nothing more.
///
/// The `unsafe` methods share one contract. Every handle is live and of the kind that its parameter
/// names, every range is inside its allocation, and but for `enter` and `destroy_context` the
/// calling thread has entered the objects' context.
#[allow(clippy::missing_safety_doc, reason = "the trait states the shared contract")]
pub trait StreamApi: Calls + Send + Sync + 'static {
    const BACKEND: Backend;
    /// The environment variable that hides devices, for error messages to name.
    const VISIBLE_DEVICES: &str;

    /// The extension of a file in the compiler's language.
    const SOURCE_EXTENSION: &str;
    /// The compiler's option that records each instruction's source line, and changes no instruction.
    const LINE_INFO: &CStr;

    /// The driver's constant for the relaxed capture mode, in which a thread's calls invalidate no
    /// stream capture.
    const RELAXED_CAPTURE: u32;

    /// Whether an event holds a pointer to the stream that recorded it, and follows the pointer whenever
    /// the event is used. The stream must then outlive the event.
    const EVENTS_NEED_THEIR_STREAM: bool;

    /// Whether a thread that waits for an event holds a lock that every other use of the event needs.
    const WAITS_LOCK_THE_EVENT: bool;

    /// The driver's numbers for the attributes with which an application can tune a function, apart from
    /// its limit on dynamic shared memory. With none, no attribute of a function has any effect.
    const TUNING_ATTRIBUTES: &[u32] = &[];

    /// The most blocks in each dimension of a grid, when each block has these `threads`.
    fn max_blocks(threads: [u32; 3]) -> [u32; 3];

    /// Whether the driver can capture every kind of command that we submit, and can instantiate the
    /// graph.
    fn has_graphs(&self) -> bool;

    /// Whether the host may touch managed memory while the device is busy.
    fn shares_managed_memory(&self, device: &BackendDevice) -> bool;

    /// The compiler's options for a Rust kernel, and the compiler's identity. Fails if there is no
    /// compiler.
    fn settings(&self, request: BuildRequest<'_>) -> Result<CompilerSettings>;

    /// Source code that is put before each Rust kernel's, to work around the compiler.
    fn preamble(&self) -> &'static str {
        ""
    }

    /// Compiles `source` to an image that `load_module` takes. `what` names the source in errors. If the
    /// compiler has an intermediate form to show, that is added to the `dump`.
    fn compile(
        &self,
        device: &BackendDevice,
        what: &dyn Display,
        source: &CStr,
        options: &[CString],
        dump: Option<&Dump<'_>>,
    ) -> Result<Vec<u8>>;

    /// Makes `context` current. Returns the previous context, to pass to `leave`, or `None` if `context`
    /// was current already.
    unsafe fn enter(&self, context: Handle) -> Status<Option<Handle>>;
    unsafe fn leave(&self, previous: Handle) -> Status;
    unsafe fn destroy_context(&self, context: Handle) -> Status;

    /// Creates a stream that does not synchronise with the default one.
    unsafe fn create_stream(&self) -> Status<Handle>;
    unsafe fn destroy_stream(&self, stream: Handle) -> Status;
    unsafe fn synchronize_stream(&self, stream: Handle) -> Status;
    /// Waits for a copy whose host memory is about to be used again.
    unsafe fn wait_for_copy(&self, stream: Handle) -> Status {
        // SAFETY: the caller's promise.
        wait_with_retry(|| unsafe { self.synchronize_stream(stream) })
    }
    unsafe fn is_stream_idle(&self, stream: Handle) -> Status<bool>;
    unsafe fn wait_for_event(&self, stream: Handle, event: Handle) -> Status;

    /// Sets the thread's capture mode, and returns the one that it had.
    unsafe fn exchange_capture_mode(&self, mode: u32) -> Status<u32>;
    unsafe fn is_capturing(&self, stream: Handle) -> Status<bool>;
    /// Begins a capture of the stream, in the relaxed mode.
    unsafe fn begin_capture(&self, stream: Handle) -> Status;
    unsafe fn end_capture(&self, stream: Handle) -> Status<Handle>;
    unsafe fn destroy_graph(&self, graph: Handle) -> Status;
    unsafe fn instantiate(&self, graph: Handle) -> Status<Handle>;
    unsafe fn destroy_instance(&self, instance: Handle) -> Status;
    unsafe fn launch_graph(&self, stream: Handle, instance: Handle) -> Status;

    unsafe fn create_event(&self, timing: Timing) -> Status<Handle>;
    unsafe fn destroy_event(&self, event: Handle) -> Status;
    unsafe fn record_event(&self, event: Handle, stream: Handle) -> Status;
    unsafe fn synchronize_event(&self, event: Handle) -> Status;
    unsafe fn is_event_complete(&self, event: Handle) -> Status<bool>;
    unsafe fn milliseconds_between(&self, start: Handle, end: Handle) -> Status<f32>;

    unsafe fn allocate(&self, bytes: usize) -> Status<Handle>;
    unsafe fn allocate_managed(&self, bytes: usize) -> Status<Handle>;
    unsafe fn free(&self, memory: Handle) -> Status;
    /// The addresses of the allocation that holds `pointer`. The range is empty if the driver did
    /// not allocate it.
    unsafe fn address_range(&self, pointer: Handle) -> Status<Range<usize>>;
    /// What is at any address. `None` for the host's ordinary memory.
    unsafe fn pointer_info(&self, pointer: Handle) -> Status<Option<PointerInfo>>;
    /// Allocates pinned host memory that kernels can write.
    unsafe fn allocate_mapped(&self, bytes: usize) -> Status<*mut c_void>;
    unsafe fn device_address(&self, mapped: *mut c_void) -> Status<Handle>;
    unsafe fn free_mapped(&self, mapped: *mut c_void) -> Status;

    /// Copies between memory of any placements.
    unsafe fn copy(&self, stream: Handle, from: Handle, to: Handle, bytes: usize) -> Status;
    /// Copies rows between memory of any placements. The rows must be [small](Rows::is_small).
    unsafe fn copy_rows(&self, stream: Handle, rows: &Rows) -> Status;
    unsafe fn copy_peer(&self, stream: Handle, from: Peer, to: Peer, bytes: usize) -> Status;
    unsafe fn upload(&self, stream: Handle, from: &[u8], to: Handle) -> Status;
    unsafe fn download(&self, stream: Handle, from: Handle, to: &mut [u8]) -> Status;
    /// Repeats a pattern of one, two or four bytes. `to` is aligned to the pattern's length.
    unsafe fn fill(&self, stream: Handle, to: Handle, bytes: usize, pattern: &[u8]) -> Status;

    /// Loads compiled code. A zero byte must follow `image`. The driver may explain a failure in
    /// `log`.
    unsafe fn load_module(&self, image: &[u8], log: &mut [u8]) -> Status<Handle>;
    unsafe fn unload_module(&self, module: Handle) -> Status;
    unsafe fn function(&self, module: Handle, name: &CStr) -> Status<Option<Handle>>;
    /// The kernel's name, or `None` if the driver cannot tell.
    unsafe fn function_name(&self, function: Handle) -> Option<String>;
    /// The size in bytes of each parameter, or `None` if the driver cannot tell.
    unsafe fn parameter_sizes(&self, function: Handle) -> Option<Vec<usize>>;
    unsafe fn attribute(&self, function: Handle, attribute: Attribute) -> Status<u32>;
    /// Reads one of the [`Self::TUNING_ATTRIBUTES`].
    unsafe fn tuning_attribute(&self, _function: Handle, _name: u32) -> Status<i32> {
        Ok(0)
    }
    unsafe fn set_tuning_attribute(&self, _function: Handle, _name: u32, _value: i32) -> Status {
        Ok(())
    }
    unsafe fn shared_limits(&self, context: Handle) -> Status<SharedLimits>;
    /// Sets the most dynamic shared memory of the function's launches. A driver whose two [`SharedLimits`] are
    /// equal is never asked.
    unsafe fn allow_shared_bytes(&self, _function: Handle, _bytes: u32) -> Status {
        Ok(())
    }
    /// As `launch`, if the driver has a quicker way for arguments that are words.
    unsafe fn launch_packed(
        &self,
        _stream: Handle,
        _function: Handle,
        _: Grid,
        _: &[Word],
    ) -> Option<Status> {
        None
    }
    unsafe fn launch(
        &self,
        stream: Handle,
        function: Handle,
        grid: Grid,
        arguments: &mut [*mut c_void],
    ) -> Status;
}
