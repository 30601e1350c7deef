//! Conversions between CUDA's handles and the core types.

use sycl_core::hal::{FromHandle, Handle, QueueImpl};
use sycl_core::untyped::BufferAccess;
use sycl_core::{
    Backend, Borrowed, Buffer, Buffers, Context, Device, Event, Graph, Interop, Kernel,
    KernelBundle, Ownership, Platform, Pod, Queue, Result,
};
use sycl_driver::import::{expect_non_null, refusal};
use sycl_driver::status::Calls;
use sycl_driver::stream::{StreamApi, import};
use sycl_driver::{call, fetch};

use crate::driver::{Driver, driver};
use crate::sys::cuda::*;
use crate::{BACKEND, platforms};

type StreamContext = sycl_driver::stream::StreamContext<Driver>;

/// A device's ordinal.
pub type CUdevice = std::ffi::c_int;

/// An address in device memory.
pub type CUdeviceptr = u64;

/// Selects CUDA's handles in `get_native::<Cuda>()`.
#[derive(Debug)]
pub enum Cuda {}

impl Interop for Cuda {
    const BACKEND: Backend = BACKEND;
    type Platform = Vec<CUdevice>;
    type Device = CUdevice;
    type Context = CUcontext;
    type Queue = CUstream;
    type Event = CUevent;
    type Buffer = CUdeviceptr;
    type KernelBundle = CUmodule;
    type Kernel = CUfunction;
    type Graph = CUgraph;

    const GRAPH: Option<fn(Handle) -> CUgraph> = Some(FromHandle::from_handle);

    fn platform(_: Handle, devices: Vec<CUdevice>) -> Vec<CUdevice> {
        devices
    }

    fn context(handle: Handle) -> Result<CUcontext> {
        Ok(FromHandle::from_handle(handle))
    }

    fn queue(stream: &dyn QueueImpl) -> CUstream {
        FromHandle::from_handle(stream.handle())
    }
}

/// The platform that has these devices. CUDA has no handle for it.
pub fn make_platform(devices: &[CUdevice]) -> Result<Platform> {
    import::platform::<Driver>(&platforms()?, devices)
}

/// The device with this handle, which is also its ordinal in the runtime API.
pub fn make_device(device: CUdevice) -> Result<Device> {
    import::device::<Driver>(&platforms()?, device)
}

/// The context with this handle. A primary context gives the device's default context. Transferring a
/// primary context hands over one reference from `cuDevicePrimaryCtxRetain`.
///
/// # Safety
/// `context` is a live context, and stays so for as long as `ownership` says. Its queues, buffers
/// and events count as clones of the result.
pub unsafe fn make_context(context: CUcontext, ownership: Ownership) -> Result<Context> {
    expect_non_null(BACKEND, "context", context.addr())?;
    let driver = driver()?;
    // SAFETY: the caller's promise.
    let (wrapped, is_primary) = unsafe { wrap_context(driver, context)? };
    match ownership {
        Ownership::Transfer if is_primary => {
            let device = wrapped.devices()[0].get_native::<Cuda>()?;
            // SAFETY: the reference is the caller's to give, and we hold another.
            unsafe { call!(driver, cuDevicePrimaryCtxRelease_v2(device)) }
                .map_err(|failure| driver.error(&"release the primary context", failure))?;
        }
        Ownership::Transfer => {
            // SAFETY: the caller gives the context up.
            let is_new = unsafe { wrapped.hal::<StreamContext>(BACKEND)?.take_ownership() };
            if !is_new {
                let why = "the runtime owns it already. Use `Ownership::Keep` for a lent handle.";
                return Err(refusal(BACKEND, "context", why));
            }
        }
        Ownership::Guard(guard) => wrapped.adopt(guard),
        _ => {}
    }
    Ok(wrapped)
}

/// The context's wrapper, and whether it is its device's primary context.
///
/// # Safety
/// `context` outlives the wrapper.
unsafe fn wrap_context(driver: &'static Driver, context: CUcontext) -> Result<(Context, bool)> {
    let error = |failure| driver.error(&"import the context", failure);
    let handle = context.expose_provenance();
    let (mut flags, mut has_primary) = (0, 0);
    // SAFETY: the context is alive, and is left again.
    let device = unsafe {
        let previous = driver.enter(handle).map_err(error)?;
        let device = fetch!(driver, cuCtxGetDevice(_));
        previous.map_or(Ok(()), |previous| driver.leave(previous)).map_err(error)?;
        let device = device.map_err(error)?;
        call!(driver, cuDevicePrimaryCtxGetState(device, &raw mut flags, &raw mut has_primary))
            .map_err(error)?;
        make_device(device)?
    };
    // Asking for a primary context that does not exist would create it, at a cost in memory.
    if has_primary != 0 {
        let primary = device.default_context()?;
        if primary.get_native::<Cuda>()? == context {
            return Ok((primary, true));
        }
    }
    // SAFETY: the caller's promise.
    let wrap = || Ok((vec![device], Box::new(unsafe { StreamContext::new(driver, handle) }) as _));
    // SAFETY: the caller's promise.
    Ok((unsafe { Context::from_hal(BACKEND, handle, wrap) }?, false))
}

/// A queue that submits to `stream`, in the stream's own context.
///
/// The null and legacy streams mean the calling thread's current context if that is on `device`,
/// and the primary context otherwise. The per-thread stream is refused, since any thread may use a
/// queue.
///
/// # Safety
/// `stream` is a live stream, and stays so for as long as `ownership` says. If its context is not
/// the primary one, that outlives the queue and every buffer and event made from it.
///
/// The runtime cannot see the replays of a graph that is captured from the stream. Every buffer and kernel
/// that a captured command uses, and the queue's context, must outlive the last replay. A replay on another
/// stream must be ordered with all other uses of those buffers.
pub unsafe fn make_queue(stream: CUstream, device: &Device, ownership: Ownership) -> Result<Queue> {
    BACKEND.expect(device.backend(), "device")?;
    let driver = driver()?;
    let error = |failure| driver.error(&"import the stream", failure);
    let handle = stream.expose_provenance();
    // SAFETY: the caller's promise covers the stream, and its context or the current one.
    unsafe {
        let context = if import::is_default_stream::<Driver>(handle, &ownership)? {
            let current = fetch!(driver, cuCtxGetCurrent(_)).map_err(error)?;
            match (!current.is_null()).then(|| wrap_context(driver, current)).transpose()? {
                Some((context, _)) if context.devices().contains(device) => context,
                _ => device.default_context()?,
            }
        } else {
            wrap_context(driver, fetch!(driver, cuStreamGetCtx(stream; _)).map_err(error)?)?.0
        };
        import::queue::<Driver>(handle, &context, device, ownership)
    }
}

/// An event that `context`'s queues and the host can wait for. If `event` is recorded more than once, each
/// wait is for the latest `cuEventRecord` before that wait.
///
/// # Safety
/// `event` is a live event, and stays so for as long as `ownership` says.
pub unsafe fn make_event(event: CUevent, context: &Context, ownership: Ownership) -> Result<Event> {
    // SAFETY: the caller's promise.
    unsafe { import::event::<Driver>(event.expose_provenance(), context, ownership) }
}

/// A buffer over `len` elements of existing memory, with no copy.
///
/// The application's own work on `queue`, whether submitted before or after this call, counts as a write to
/// the buffer: the host and other queues use the buffer only after that work.
///
/// # Safety
/// - The memory is reachable from `queue`'s device, and lives for as long as `ownership` says.
///   Transferred memory is the start of an allocation that `cuMemFree` can free.
/// - It is initialised before the buffer is read, and no other buffer overlaps it while either is
///   written.
/// - Foreign work that is not on `queue` never conflicts with a use of the buffer.
pub unsafe fn make_buffer<T: Pod>(
    pointer: CUdeviceptr,
    len: usize,
    queue: &Queue,
    ownership: Ownership,
) -> Result<Buffer<T>> {
    // SAFETY: the caller's promise.
    unsafe { import::buffer::<Driver, T>(pointer as Handle, len, queue, ownership) }
}

/// A bundle of the kernels in `module`.
///
/// # Safety
/// `module` is a module of `context`, and stays loaded for as long as `ownership` says. Its kernels
/// count as clones of the result.
pub unsafe fn make_kernel_bundle(
    module: CUmodule,
    context: &Context,
    ownership: Ownership,
) -> Result<KernelBundle> {
    // SAFETY: the caller's promise.
    unsafe { import::kernel_bundle::<Driver>(module.expose_provenance(), context, ownership) }
}

/// A kernel that launches `function`. It cannot be transferred, since only its module can be
/// unloaded.
///
/// # Safety
/// `function` is a function of `context`, and stays loaded for as long as `ownership` says.
pub unsafe fn make_kernel(
    function: CUfunction,
    context: &Context,
    ownership: Ownership,
) -> Result<Kernel> {
    // SAFETY: the caller's promise.
    unsafe { import::kernel::<Driver>(function.expose_provenance(), context, ownership) }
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
    graph: CUgraphExec,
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
    graph: CUgraphExec,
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
pub unsafe fn borrow<T: Pod>(pointer: CUdeviceptr, len: usize) -> Result<Borrowed<T>> {
    // SAFETY: the caller's promise.
    unsafe { sycl_driver::import::borrow(BACKEND, pointer as Handle, len) }
}
