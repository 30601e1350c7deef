//! Conversions between HIP's handles and the core types.

use std::convert::Infallible;

use sycl_core::hal::{FromHandle, Handle, QueueImpl};
use sycl_core::untyped::BufferAccess;
use sycl_core::{
    Backend, Borrowed, Buffer, Buffers, Context, Device, Errc, Error, Event, Graph, Interop,
    Kernel, KernelBundle, Ownership, Platform, Pod, Queue, Result,
};
use sycl_driver::import::refusal;
use sycl_driver::raw::exposed;
use sycl_driver::status::Calls;
use sycl_driver::stream::import;

use crate::driver::{Driver, driver};
use crate::sys::hip::*;
use crate::{BACKEND, platforms};

/// A device's ordinal.
#[allow(non_camel_case_types)]
pub type hipDevice_t = std::ffi::c_int;

/// Selects HIP's handles in `get_native::<Hip>()`.
#[derive(Debug)]
pub enum Hip {}

impl Interop for Hip {
    const BACKEND: Backend = BACKEND;
    type Platform = Vec<hipDevice_t>;
    type Device = hipDevice_t;
    type Context = Infallible;
    type Queue = hipStream_t;
    type Event = hipEvent_t;
    type Buffer = hipDeviceptr_t;
    type KernelBundle = hipModule_t;
    type Kernel = hipFunction_t;
    type Graph = hipGraph_t;

    const GRAPH: Option<fn(Handle) -> hipGraph_t> = Some(FromHandle::from_handle);

    fn platform(_: Handle, devices: Vec<hipDevice_t>) -> Vec<hipDevice_t> {
        devices
    }

    fn context(_: Handle) -> Result<Infallible> {
        let message = "a context has no handle. Use its device's, and `Device::default_context`.";
        Err(Error::of(BACKEND, Errc::FeatureNotSupported, message))
    }

    fn queue(stream: &dyn QueueImpl) -> hipStream_t {
        FromHandle::from_handle(stream.handle())
    }
}

/// The platform that has these devices. HIP has no handle for it.
pub fn make_platform(devices: &[hipDevice_t]) -> Result<Platform> {
    import::platform::<Driver>(&platforms()?, devices)
}

/// The device with this ordinal.
pub fn make_device(device: hipDevice_t) -> Result<Device> {
    import::device::<Driver>(&platforms()?, device)
}

/// A queue that submits to `stream`, in the device's default context.
///
/// The null and legacy streams mean those of `device`. The per-thread stream is refused, since any
/// thread may use a queue.
///
/// # Safety
/// `stream` is a live stream, and stays so for as long as `ownership` says.
///
/// The runtime cannot see the replays of a graph that is captured from the stream. Every buffer and kernel
/// that a captured command uses, and the queue's context, must outlive the last replay. A replay on another
/// stream must be ordered with all other uses of those buffers.
pub unsafe fn make_queue(
    stream: hipStream_t,
    device: &Device,
    ownership: Ownership,
) -> Result<Queue> {
    BACKEND.expect(device.backend(), "device")?;
    let driver = driver()?;
    let its_device = if import::is_default_stream::<Driver>(stream.addr(), &ownership)? {
        device.clone()
    } else {
        // SAFETY: the caller's promise.
        match unsafe { driver.library.hipGetStreamDeviceId(stream) } {
            ..0 => {
                driver.after_failure(hipErrorInvalidHandle);
                let why = "HIP does not know it. Check that it is alive.";
                return Err(refusal(BACKEND, "stream", why));
            }
            ordinal => make_device(ordinal)?,
        }
    };
    let context = its_device.default_context()?;
    // SAFETY: the caller's promise.
    unsafe { import::queue::<Driver>(exposed(stream), &context, device, ownership) }
}

/// An event that `context`'s queues and the host can wait for. If `event` is recorded more than once, each
/// wait is for the latest `hipEventRecord` before that wait.
///
/// # Safety
/// `event` and the stream that recorded it are alive, and stay so for as long as `ownership` says.
pub unsafe fn make_event(
    event: hipEvent_t,
    context: &Context,
    ownership: Ownership,
) -> Result<Event> {
    // SAFETY: the caller's promise.
    unsafe { import::event::<Driver>(exposed(event), context, ownership) }
}

/// A buffer over `len` elements of existing memory, with no copy.
///
/// The application's own work on `queue`, whether submitted before or after this call, counts as a write to
/// the buffer: the host and other queues use the buffer only after that work.
///
/// # Safety
/// - The memory is reachable from `queue`'s device, and lives for as long as `ownership` says.
///   Transferred memory is the start of an allocation that `hipFree` can free.
/// - It is initialised before the buffer is read, and no other buffer overlaps it while either is
///   written.
/// - Foreign work that is not on `queue` never conflicts with a use of the buffer.
pub unsafe fn make_buffer<T: Pod>(
    pointer: hipDeviceptr_t,
    len: usize,
    queue: &Queue,
    ownership: Ownership,
) -> Result<Buffer<T>> {
    // SAFETY: the caller's promise.
    unsafe { import::buffer::<Driver, T>(exposed(pointer), len, queue, ownership) }
}

/// A bundle of the kernels in `module`.
///
/// # Safety
/// `module` was loaded on `context`'s device, and stays so for as long as `ownership` says. Its
/// kernels count as clones of the result.
pub unsafe fn make_kernel_bundle(
    module: hipModule_t,
    context: &Context,
    ownership: Ownership,
) -> Result<KernelBundle> {
    // SAFETY: the caller's promise.
    unsafe { import::kernel_bundle::<Driver>(exposed(module), context, ownership) }
}

/// A kernel that launches `function`. It cannot be transferred, since only its module can be
/// unloaded.
///
/// # Safety
/// `function` was loaded on `context`'s device, and stays so for as long as `ownership` says.
pub unsafe fn make_kernel(
    function: hipFunction_t,
    context: &Context,
    ownership: Ownership,
) -> Result<Kernel> {
    // SAFETY: the caller's promise.
    unsafe { import::kernel::<Driver>(exposed(function), context, ownership) }
}

/// A graph whose [replay](Queue::replay) launches `graph`, ordered as a kernel with these `buffers` would be.
///
/// The result keeps the buffers' memory alive. A fault of a Rust kernel that was captured in `graph` is the
/// replay's error.
///
/// # Safety
/// - `graph` is an executable graph of `context`, and stays so for as long as `ownership` says.
/// - It uses no other buffers, stays inside these, and writes only those that are given as `&mut`.
/// - Whatever else it uses is alive, and free of conflicting uses, during each replay.
pub unsafe fn make_graph(
    graph: hipGraphExec_t,
    context: &Context,
    buffers: impl Buffers,
    ownership: Ownership,
) -> Result<Graph> {
    // SAFETY: the caller's promise.
    unsafe { make_graph_over(graph, context, BufferAccess::list(&buffers), ownership) }
}

/// As [`make_graph`], for any number of buffers without their types.
///
/// # Safety
/// As for [`make_graph`].
#[doc(hidden)]
pub unsafe fn make_graph_over(
    graph: hipGraphExec_t,
    context: &Context,
    buffers: Vec<BufferAccess<'_>>,
    ownership: Ownership,
) -> Result<Graph> {
    // SAFETY: the caller's promise.
    unsafe { import::graph::<Driver>(graph.expose_provenance(), context, buffers, ownership) }
}

/// A kernel argument over `len` elements of foreign memory. It calls no driver function.
///
/// # Safety
/// - Until every launch that is given the result has finished, the memory is alive, initialised and
///   reachable from the launch's device.
/// - Nothing that conflicts with such a launch runs beside it, as when all uses share one stream.
/// - Memory that a launch writes overlaps none of that launch's other arguments.
#[inline]
pub unsafe fn borrow<T: Pod>(pointer: hipDeviceptr_t, len: usize) -> Result<Borrowed<T>> {
    // SAFETY: the caller's promise.
    unsafe { sycl_driver::import::borrow(BACKEND, exposed(pointer), len) }
}
