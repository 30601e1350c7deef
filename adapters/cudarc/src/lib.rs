//! Safe conversions between the `sycl` runtime and `cudarc`, with no copy and no wait on the host.
//!
//! Contexts and streams are shared. Memory moves, because two owners could race. As `cudarc`'s own
//! calls do, these make its context current.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use cudarc::driver::{CudaContext, CudaSlice, CudaStream, DevicePtrMut, DriverError};
use sycl_core::{Buffer, Context, Device, Errc, Error, Ownership, Pod, Queue, Refused, Result};
use sycl_ext_oneapi_cuda::{self as cuda, Cuda};

fn refusal(action: &str, why: &str) -> Error {
    Error::new(Errc::Invalid, format!("cudarc: cannot {action}: {why}"))
}

fn failure(action: &str) -> impl Fn(DriverError) -> Error {
    move |error| {
        let cure = "NVIDIA's driver API manual explains the code.";
        Error::new(Errc::Runtime, format!("cudarc: cannot {action}: {error:?}. {cure}"))
    }
}

/// The context's device.
pub fn device(context: &CudaContext) -> Result<Device> {
    cuda::make_device(context.cu_device())
}

/// The same context. A primary one is the device's default context.
pub fn context(context: &Arc<CudaContext>) -> Result<Context> {
    // SAFETY: the guard keeps the context alive.
    unsafe { cuda::make_context(context.cu_ctx().cast(), Ownership::guard(context.clone())) }
}

/// The same context, for `cudarc`, which can open only a device's default one. Call it once and
/// share the result, since `cudarc` orders work only among the streams of one such value.
pub fn to_context(context: &Context) -> Result<Arc<CudaContext>> {
    const ACTION: &str = "share the context";
    let device = &context.devices()[0];
    let ordinal = device.get_native::<Cuda>()?.unsigned_abs() as usize;
    if *context != device.default_context()? {
        return Err(refusal(
            ACTION,
            "it is not the default one. Create it in cudarc, and import it.",
        ));
    }
    CudaContext::new(ordinal).map_err(failure(ACTION))
}

/// A queue that submits to the same stream, and keeps it alive.
pub fn queue(stream: &Arc<CudaStream>) -> Result<Queue> {
    // The context is made current, because the default stream's handle means that of the current
    // context.
    stream.context().bind_to_thread().map_err(failure("import the stream"))?;
    let context = context(stream.context())?;
    let guard = Ownership::guard(stream.clone());
    // SAFETY: the guard keeps the stream alive, and the queue shares `context`, which has one too.
    unsafe { cuda::make_queue(stream.cu_stream().cast(), &context.devices()[0], guard) }
}

/// A queue that `cudarc` has borrowed.
struct Loan {
    borrower: Weak<CudaStream>,
    _queue: Queue,
    /// A stream that only keeps `cudarc`'s tracking on. That orders slices across streams only
    /// while `cudarc` has created a stream itself.
    _tracking: Arc<CudaStream>,
}

/// The queue's stream, for `cudarc`'s `context`, ordered after that context's default stream.
///
/// `cudarc` does not say when it has let go, so the queue stays alive until a later call finds that
/// it has.
pub fn to_stream(queue: &Queue, context: &Arc<CudaContext>) -> Result<Arc<CudaStream>> {
    const ACTION: &str = "share the stream";
    static LOANS: Mutex<Vec<Loan>> = Mutex::new(Vec::new());
    if queue.context().get_native::<Cuda>()? != context.cu_ctx().cast() {
        return Err(refusal(
            ACTION,
            "it is of another context. Pass the queue's own, from `to_context`.",
        ));
    }
    // The stream is forked, because `new_stream` would wait for the device.
    let _tracking = context.default_stream().fork().map_err(failure(ACTION))?;
    // SAFETY: the loan keeps the queue for as long as the result lives.
    let stream = unsafe { context.wrap_borrowed_stream(queue.get_native::<Cuda>()?.cast()) };
    // The new stream follows the default one, because `cudarc` may have tracked nothing while all
    // of its work was there.
    stream.join(&context.default_stream()).map_err(failure(ACTION))?;
    let mut loans = LOANS.lock().unwrap_or_else(PoisonError::into_inner);
    let ended: Vec<_> = loans.extract_if(.., |loan| loan.borrower.strong_count() == 0).collect();
    loans.push(Loan { borrower: Arc::downgrade(&stream), _queue: queue.clone(), _tracking });
    // Dropping a queue may wait for it, so the lock goes first.
    drop((loans, ended));
    Ok(stream)
}

/// Takes over the slice. Every use of the result follows the work that `cudarc` has on it.
pub fn buffer<T: Pod>(
    mut slice: CudaSlice<T>,
    queue: &Queue,
) -> Result<Buffer<T>, Refused<CudaSlice<T>>> {
    let imported = follow(&mut slice, queue).and_then(|pointer| {
        // SAFETY: the slice is given up below, and `cuMemFree` frees either kind that `cudarc`
        // allocates. Its work is all before this point in `queue`.
        unsafe { cuda::make_buffer(pointer, slice.len(), queue, Ownership::Transfer) }
    });
    match imported {
        Ok(buffer) => {
            slice.leak();
            Ok(buffer)
        }
        Err(error) => Err(Refused::new(error, slice)),
    }
}

/// Orders `queue` after all work on the slice, and returns its address.
fn follow<T>(slice: &mut CudaSlice<T>, queue: &Queue) -> Result<cuda::CUdeviceptr> {
    const ACTION: &str = "import the slice";
    let stream = slice.stream().clone();
    if queue.context().get_native::<Cuda>()? != stream.context().cu_ctx().cast() {
        return Err(refusal(
            ACTION,
            "it is of another context. Make the queue from its own stream.",
        ));
    }
    stream.context().bind_to_thread().map_err(failure(ACTION))?;
    let (pointer, _) = slice.device_ptr_mut(&stream);
    let done = stream.record_event(None).map_err(failure(ACTION))?;
    let handle = done.cu_event().cast();
    // SAFETY: the guard keeps the event alive.
    let done = unsafe { cuda::make_event(handle, queue.context(), Ownership::guard(done))? };
    queue.wait_for(&done)?;
    Ok(pointer)
}

/// Hands the memory to `cudarc`, as a slice on `stream`, which it orders after the buffer's uses.
///
/// # Panics
/// `cudarc` does, if the driver cannot create the slice's events.
pub fn into_slice<T: Pod>(
    buffer: Buffer<T>,
    stream: &Arc<CudaStream>,
) -> Result<CudaSlice<T>, Refused<Buffer<T>>> {
    let queue = match queue(stream) {
        // `cudarc` frees memory in a stream's order, which works only for device memory.
        Ok(queue) if buffer.owns_memory() && buffer.placement() == sycl_core::Placement::Device => {
            queue
        }
        Ok(_) => {
            let why = "another owner keeps its memory, or that is not the device's. Copy it into a new buffer.";
            return Err(Refused::new(refusal("take the buffer", why), buffer));
        }
        Err(error) => return Err(Refused::new(error, buffer)),
    };
    let len = buffer.len();
    let (pointer, _) = buffer.into_native::<Cuda>(&queue)?;
    // SAFETY: the memory is `len` initialised elements of the stream's context, and has no other
    // owner.
    let mut slice = unsafe { stream.upgrade_device_ptr(pointer, len) };
    // This records a write of the slice, so that `cudarc`'s other streams follow the buffer's uses
    // too.
    drop(slice.device_ptr_mut(stream));
    Ok(slice)
}
