use std::ffi::{CStr, c_void};
use std::fmt::Display;

use sycl_core::hal::{Handle, Program};
use sycl_core::{Backend, Device, Error, Result};

/// A driver call that did not succeed.
#[derive(Clone, Copy, Debug)]
pub struct Failure {
    pub call: &'static str,
    pub status: u32,
}

pub type Status<T = ()> = Result<T, Failure>;

/// A one-dimensional launch's shape.
pub struct Grid {
    pub blocks: u32,
    pub threads_per_block: u32,
}

/// One vendor's calls. Each is the driver function of that purpose, and nothing more.
///
/// The `unsafe` methods share one contract. Every handle is live and of the kind that its parameter
/// names, every range is inside its allocation, and but for `enter` and `destroy_context` the calling
/// thread has entered the objects' context.
#[allow(clippy::missing_safety_doc, reason = "the trait states the shared contract")]
pub trait StreamApi: Send + Sync + 'static {
    const BACKEND: Backend;

    /// The most blocks of `threads_per_block` in one launch.
    fn max_blocks(threads_per_block: u32) -> u32;

    /// "Cannot `action`", the driver's reason, and the cure.
    fn error(&self, action: &dyn Display, failure: Failure) -> Error;

    /// An image for `load_module`.
    fn compile(&self, device: &Device, program: &Program) -> Result<Vec<u8>>;

    /// Makes `context` current. If it was not, returns what `leave` needs to undo that.
    unsafe fn enter(&self, context: Handle) -> Status<Option<Handle>>;
    unsafe fn leave(&self, previous: Handle) -> Status;
    unsafe fn destroy_context(&self, context: Handle) -> Status;

    /// A stream that does not synchronise with the default one.
    unsafe fn create_stream(&self) -> Status<Handle>;
    unsafe fn destroy_stream(&self, stream: Handle) -> Status;
    unsafe fn synchronize_stream(&self, stream: Handle) -> Status;
    unsafe fn is_stream_idle(&self, stream: Handle) -> Status<bool>;
    unsafe fn wait_for_event(&self, stream: Handle, event: Handle) -> Status;

    /// An event that keeps no time.
    unsafe fn create_event(&self) -> Status<Handle>;
    unsafe fn destroy_event(&self, event: Handle) -> Status;
    unsafe fn record_event(&self, event: Handle, stream: Handle) -> Status;
    unsafe fn synchronize_event(&self, event: Handle) -> Status;
    unsafe fn is_event_complete(&self, event: Handle) -> Status<bool>;

    unsafe fn allocate(&self, bytes: usize) -> Status<Handle>;
    unsafe fn free(&self, memory: Handle) -> Status;
    /// Pinned host memory that kernels can write.
    unsafe fn allocate_mapped(&self, bytes: usize) -> Status<*mut c_void>;
    unsafe fn device_address(&self, mapped: *mut c_void) -> Status<Handle>;
    unsafe fn free_mapped(&self, mapped: *mut c_void) -> Status;

    unsafe fn copy(&self, stream: Handle, from: Handle, to: Handle, bytes: usize) -> Status;
    unsafe fn upload(&self, stream: Handle, from: &[u8], to: Handle) -> Status;
    unsafe fn download(&self, stream: Handle, from: Handle, to: &mut [u8]) -> Status;
    /// The pattern has one, two or four bytes, and `to` is aligned to it.
    unsafe fn fill(&self, stream: Handle, to: Handle, bytes: usize, pattern: &[u8]) -> Status;

    unsafe fn load_module(&self, image: &[u8]) -> Status<Handle>;
    unsafe fn unload_module(&self, module: Handle) -> Status;
    unsafe fn function(&self, module: Handle, name: &CStr) -> Status<Handle>;
    unsafe fn max_threads_per_block(&self, function: Handle) -> Status<u32>;
    unsafe fn launch(
        &self,
        stream: Handle,
        function: Handle,
        grid: Grid,
        arguments: &mut [*mut c_void],
    ) -> Status;
}
