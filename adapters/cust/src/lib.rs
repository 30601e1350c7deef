//! Safe conversions between the `sycl` runtime and `cust`, with no copy and no wait on the host.
//!
//! Contexts and streams are shared. Memory moves, because two owners could race. `cust` cannot
//! adopt a stream, and nothing keeps one of its legacy contexts alive, so only primary contexts
//! work.

use std::mem::ManuallyDrop;
use std::ptr::null_mut;
use std::sync::Arc;

use cust::error::CudaError;
use cust::memory::{DeviceBuffer, DeviceCopy, DevicePointer};
use cust::stream::Stream;
use cust::sys::{CUpointer_attribute, CUresult, cuPointerGetAttribute};
use sycl_core::{Buffer, Context, Device, Errc, Error, Ownership, Pod, Queue, Refused, Result};
use sycl_ext_oneapi_cuda::{self as cuda, Cuda};

fn refusal(action: &str, why: &str) -> Error {
    Error::new(Errc::Invalid, format!("cust: cannot {action}: {why}"))
}

fn failure(action: &str, error: CudaError) -> Error {
    let cure = "NVIDIA's driver API manual explains the code.";
    Error::new(Errc::Runtime, format!("cust: cannot {action}: {error:?}. {cure}"))
}

fn expect_primary(action: &str, context: &Context) -> Result<()> {
    context.get_native::<Cuda>()?;
    if *context != context.devices()[0].default_context()? {
        let why = "the context is not a primary one. Use `cust::context::Context::new`, and queues \
                   in the device's default context.";
        return Err(refusal(action, why));
    }
    Ok(())
}

/// The same device.
pub fn device(device: cust::device::Device) -> Result<Device> {
    cuda::make_device(device.as_raw())
}

/// The same device, for `cust`.
pub fn to_device(device: &Device) -> Result<cust::device::Device> {
    let ordinal = device.get_native::<Cuda>()?.unsigned_abs();
    cust::device::Device::get_device(ordinal).map_err(|error| failure("open the device", error))
}

/// The same context, which is its device's default one.
pub fn context(context: &cust::context::Context) -> Result<Context> {
    // SAFETY: it is a primary context, on which the runtime takes a reference of its own.
    unsafe { cuda::make_context(context.as_raw().cast(), Ownership::Keep) }
}

/// The same context, for `cust`, which makes it current. It must be a device's default one.
pub fn to_context(context: &Context) -> Result<cust::context::Context> {
    const ACTION: &str = "share the context";
    expect_primary(ACTION, context)?;
    cust::context::Context::new(to_device(&context.devices()[0])?)
        .map_err(|error| failure(ACTION, error))
}

/// A queue that submits to the same stream of `context`, and keeps it alive.
pub fn queue(stream: &Arc<Stream>, context: &cust::context::Context) -> Result<Queue> {
    let (context, guard) = (self::context(context)?, Ownership::guard(stream.clone()));
    // SAFETY: the guard keeps the stream alive, and one of a context that could go is dropped at
    // once.
    let queue =
        unsafe { cuda::make_queue(stream.as_inner().cast(), &context.devices()[0], guard)? };
    expect_primary("import the stream", queue.context()).map(|()| queue)
}

/// A queue on the context's legacy default stream. `cust` copies on that stream, which synchronises
/// with all of `cust`'s own, so following it follows all of `cust`'s work.
fn legacy_stream(action: &str, context: &Context) -> Result<Queue> {
    expect_primary(action, context)?;
    // SAFETY: the null stream lives as long as its context, and one that could go is dropped at
    // once.
    let queue = unsafe { cuda::make_queue(null_mut(), &context.devices()[0], Ownership::Keep)? };
    expect_primary(action, queue.context()).map(|()| queue)
}

/// Takes over the memory. Every use of the result follows all work that `cust` has in the context.
pub fn buffer<T: Pod + DeviceCopy>(
    memory: DeviceBuffer<T>,
    queue: &Queue,
) -> Result<Buffer<T>, Refused<DeviceBuffer<T>>> {
    let memory = ManuallyDrop::new(memory);
    // SAFETY: the memory is given up unless this fails.
    unsafe { take(&memory, queue) }
        .map_err(|error| Refused::new(error, ManuallyDrop::into_inner(memory)))
}

/// # Safety
/// After a success, `memory` is never used or dropped.
unsafe fn take<T: Pod + DeviceCopy>(memory: &DeviceBuffer<T>, queue: &Queue) -> Result<Buffer<T>> {
    const ACTION: &str = "import the buffer";
    let (pointer, len) = (memory.as_device_ptr().as_raw(), memory.len());
    let legacy = legacy_stream(ACTION, queue.context())?;
    if len * size_of::<T>() == 0 {
        return Buffer::zeroed(queue, len);
    }
    let (mut its_own, name): (cuda::CUcontext, _) =
        (null_mut(), CUpointer_attribute::CU_POINTER_ATTRIBUTE_CONTEXT);
    // SAFETY: the result has room for a context, and the driver takes any address.
    let status = unsafe { cuPointerGetAttribute((&raw mut its_own).cast(), name, pointer) };
    if status != CUresult::CUDA_SUCCESS || its_own != queue.context().get_native::<Cuda>()? {
        return Err(refusal(ACTION, "it is of another context. Use a queue of its own device."));
    }
    queue.wait_for(&legacy.marker()?)?;
    // SAFETY: the caller's promise. It is from `cuMemAlloc`, and its work is before this point in
    // `queue`.
    unsafe { cuda::make_buffer(pointer, len, queue, Ownership::Transfer) }
}

/// Waits for the buffer's uses, and hands the memory to `cust`.
pub fn into_buffer<T: Pod + DeviceCopy>(
    buffer: Buffer<T>,
) -> Result<DeviceBuffer<T>, Refused<Buffer<T>>> {
    const ACTION: &str = "take the buffer";
    let legacy = match legacy_stream(ACTION, buffer.context()) {
        Ok(legacy) if buffer.owns_memory() => legacy,
        Ok(_) => {
            let why = "another owner keeps its memory. Copy it into a new buffer.";
            return Err(Refused::new(refusal(ACTION, why), buffer));
        }
        Err(error) => return Err(Refused::new(error, buffer)),
    };
    let len = buffer.len();
    // The host waits here, because `cust` will call `cuMemFree`, which does not wait for the uses
    // of memory from a stream's pool.
    if let Err(error) = buffer.get_native::<Cuda>(&legacy).and_then(|_| legacy.wait()) {
        return Err(Refused::new(error, buffer));
    }
    let (pointer, _) = buffer.into_native::<Cuda>(&legacy)?;
    // SAFETY: the memory is `len` initialised elements that `cuMemFree` frees, and has no other
    // owner.
    Ok(unsafe { DeviceBuffer::from_raw_parts(DevicePointer::from_raw(pointer), len) })
}
