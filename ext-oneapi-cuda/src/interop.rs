//! Conversions between CUDA's handles and the core types.

use std::ptr::with_exposed_provenance_mut as native;

use sycl_core::hal::Handle;
use sycl_core::{
    Backend, Borrowed, Buffer, Context, Device, Event, Interop, Ownership, Platform, Pod, Queue,
    Result,
};
use sycl_driver::import::{expect_non_null, expect_pointer_to, expect_room, find_device, refusal};
use sycl_driver::stream::StreamApi;

use crate::driver::{Driver, call, driver, fetch};
use crate::sys::cuda::*;
use crate::{BACKEND, platforms};

type StreamContext = sycl_driver::stream::StreamContext<Driver>;

const NULL_STREAM: Handle = 0;
const LEGACY_STREAM: Handle = 1;
const PER_THREAD_STREAM: Handle = 2;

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

    fn platform(_: Handle, devices: Vec<CUdevice>) -> Vec<CUdevice> {
        devices
    }

    fn device(handle: Handle) -> CUdevice {
        handle as CUdevice
    }

    fn context(handle: Handle) -> CUcontext {
        native(handle)
    }

    fn queue(handle: Handle) -> CUstream {
        native(handle)
    }

    fn event(handle: Handle) -> CUevent {
        native(handle)
    }

    fn buffer(handle: Handle) -> CUdeviceptr {
        handle as CUdeviceptr
    }
}

/// The platform that has these devices. CUDA has no handle for it.
pub fn make_platform(devices: &[CUdevice]) -> Result<Platform> {
    let devices = devices.iter().map(|&device| make_device(device)).collect::<Result<Vec<_>>>()?;
    let empty = || refusal(BACKEND, "platform", "the list is empty. Give at least one device.");
    devices.first().map(|device| device.platform().clone()).ok_or_else(empty)
}

/// The device with this handle, which is also its ordinal in the runtime API.
pub fn make_device(device: CUdevice) -> Result<Device> {
    let platforms = platforms()?;
    find_device(&platforms, device as Handle).ok_or_else(|| {
        let last = platforms[0].devices().len() - 1;
        let why =
            format!("{device} is not among the devices 0 to {last}. Check CUDA_VISIBLE_DEVICES.");
        refusal(BACKEND, "device", why)
    })
}

/// The context with this handle. A primary context gives the device's default context, and
/// transferring one hands over a single `cuDevicePrimaryCtxRetain`.
///
/// # Safety
/// `context` is a live context, and stays so for as long as `ownership` says. Its queues, buffers and
/// events count as clones of the result.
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
    Ok((Context::from_hal(BACKEND, handle, wrap)?, false))
}

/// A queue that submits to `stream`, in the stream's own context.
///
/// The null and legacy streams mean the calling thread's current context if that is on `device`, and
/// the primary context otherwise. The per-thread stream is refused, since any thread may use a queue.
///
/// # Safety
/// `stream` is a live stream, and stays so for as long as `ownership` says. If its context is not the
/// primary one, that outlives the queue and every buffer and event made from it.
pub unsafe fn make_queue(stream: CUstream, device: &Device, ownership: Ownership) -> Result<Queue> {
    BACKEND.expect(device.backend(), "device")?;
    let driver = driver()?;
    let error = |failure| driver.error(&"import the stream", failure);
    let refuse = |why: &str| Err(refusal(BACKEND, "stream", why));
    let handle = stream.expose_provenance();
    let context = match (handle, &ownership) {
        (PER_THREAD_STREAM, _) => {
            return refuse(
                "the per-thread stream differs from thread to thread, and a queue is one stream. \
                 Create a stream, or use the legacy one.",
            );
        }
        (NULL_STREAM | LEGACY_STREAM, Ownership::Transfer) => {
            return refuse("a default stream cannot be destroyed. Use `Ownership::Keep`.");
        }
        // SAFETY: a current context is alive, and the caller promises that it stays so.
        (NULL_STREAM | LEGACY_STREAM, _) => unsafe {
            let current = fetch!(driver, cuCtxGetCurrent(_)).map_err(error)?;
            let current =
                (!current.is_null()).then(|| wrap_context(driver, current)).transpose()?;
            match current {
                Some((context, _)) if context.devices().contains(device) => context,
                _ => device.default_context()?,
            }
        },
        // SAFETY: the caller's promise.
        _ => unsafe {
            let mut context = std::ptr::null_mut();
            call!(driver, cuStreamGetCtx(stream, &raw mut context)).map_err(error)?;
            wrap_context(driver, context)?.0
        },
    };
    if !context.devices().contains(device) {
        let (actual, given) = (context.devices()[0].handle(), device.handle());
        return refuse(&format!(
            "it belongs to device {actual}, not {given}. Pass its own device."
        ));
    }
    // SAFETY: the stream is this context's, and the caller vouches for its life.
    unsafe { StreamContext::import_queue(&context, device, handle, ownership) }
}

/// An event that `context`'s queues and the host can wait for. Each wait is for the native event's
/// latest record at that time.
///
/// # Safety
/// `event` is a live event, and stays so for as long as `ownership` says.
pub unsafe fn make_event(event: CUevent, context: &Context, ownership: Ownership) -> Result<Event> {
    expect_non_null(BACKEND, "event", event.addr())?;
    // SAFETY: the caller's promise.
    unsafe { StreamContext::import_event(context, event.expose_provenance(), ownership) }
}

/// A buffer over `len` elements of existing memory, with no copy.
///
/// Foreign work on `queue`, earlier or later, counts as a write: the host and other queues use the
/// buffer after it.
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
    BACKEND.expect(queue.backend(), "queue")?;
    expect_pointer_to::<T>(BACKEND, pointer as Handle, len)?;
    if len > 0 {
        expect_room::<T>(BACKEND, len, bytes_from(pointer)?)?;
    }
    // SAFETY: the caller's promise.
    unsafe { StreamContext::import_buffer(queue, pointer as Handle, len, ownership) }
}

/// The bytes between `pointer` and the end of the address range that it lies in.
fn bytes_from(pointer: CUdeviceptr) -> Result<usize> {
    let driver = driver()?;
    let (mut start, mut size) = (0 as CUdeviceptr, 0_usize);
    let mut attributes = [CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE];
    let mut results = [(&raw mut start).cast(), (&raw mut size).cast()];
    // SAFETY: each result has its attribute's type, and the driver takes any address.
    unsafe {
        call!(
            driver,
            cuPointerGetAttributes(2, attributes.as_mut_ptr(), results.as_mut_ptr(), pointer)
        )
    }
    .map_err(|failure| driver.error(&"import the memory", failure))?;
    let offset = pointer.wrapping_sub(start) as usize;
    size.checked_sub(offset).filter(|&bytes| bytes > 0).ok_or_else(|| {
        let why =
            format!("CUDA did not allocate {pointer:#x}. For host data use `Buffer::from_slice`.");
        refusal(BACKEND, "memory", why)
    })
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
    expect_pointer_to::<T>(BACKEND, pointer as Handle, len)?;
    // SAFETY: the caller's promise.
    Ok(unsafe { Borrowed::from_hal(BACKEND, pointer as Handle, len) })
}
