//! Safe conversions for the types of the `opencl3` crate, with no copy. It needs the feature
//! `opencl3-0_12`.
//!
//! Each result has a reference of its own. Only a buffer moves, because two owners of one memory
//! could race. `opencl3` has no way to adopt a program.

use opencl3::memory::ClMem;
use opencl3::{command_queue, context, device, event, kernel, memory, platform, program};
use sycl_core::Ownership::{Keep, Transfer};
use sycl_core::{
    Buffer, Context, Device, Errc, Error, Event, Kernel, KernelBundle, Platform, Pod, Queue,
    Refused, Result,
};

use crate::driver::Explain;
use crate::exit::Call;
use crate::interop::size_in_bytes;
use crate::object::{Kind, Object};
use crate::{BACKEND, OpenCl};

/// Adds a reference to the object, for `opencl3` to release, and returns `handle`.
///
/// # Safety
/// `handle` is a live object of this kind.
unsafe fn retained(kind: Kind, handle: *mut std::ffi::c_void) -> Result<*mut std::ffi::c_void> {
    // SAFETY: the caller's promise.
    let object = unsafe { Object::import(kind, handle, Keep) }.or_cannot("add a reference")?;
    std::mem::forget(object);
    Ok(handle)
}

/// The same platform.
pub fn platform(platform: &platform::Platform) -> Result<Platform> {
    crate::make_platform(platform.id())
}

/// The same platform, for `opencl3`.
pub fn to_platform(platform: &Platform) -> Result<platform::Platform> {
    platform.get_native::<OpenCl>().map(platform::Platform::new)
}

/// The same device.
pub fn device(device: &device::Device) -> Result<Device> {
    crate::make_device(device.id())
}

/// The same device, for `opencl3`.
pub fn to_device(device: &Device) -> Result<device::Device> {
    device.get_native::<OpenCl>().map(device::Device::new)
}

/// The same context.
pub fn context(context: &context::Context) -> Result<Context> {
    // SAFETY: the wrapper has a reference.
    unsafe { crate::make_context(context.get(), Keep) }
}

/// The same context, for `opencl3`.
pub fn to_context(context: &Context) -> Result<context::Context> {
    let devices = context.devices().iter().map(Device::get_native::<OpenCl>);
    let devices = devices.collect::<Result<Vec<_>>>()?;
    // SAFETY: the handle lives as long as `context`.
    let handle = unsafe { retained(Kind::CONTEXT, context.get_native::<OpenCl>()?)? };
    Ok(context::Context::new(handle, &devices))
}

/// A queue that submits to the same native one.
pub fn queue(queue: &command_queue::CommandQueue) -> Result<Queue> {
    let device = Call::NewWork.run(|| queue.device().map_err(|error| error.0));
    let device = device.or_cannot("import the queue")?;
    // SAFETY: the wrapper has a reference.
    unsafe { crate::make_queue(queue.get(), &crate::make_sub_device(device)?, Keep) }
}

/// The same native queue, for `opencl3`.
pub fn to_queue(queue: &Queue) -> Result<command_queue::CommandQueue> {
    let device = to_device(queue.device())?;
    let ask = || device.max_work_item_dimensions().map_err(|error| error.0);
    let dimensions = Call::NewWork.run(ask).or_cannot("export the queue")?;
    queue.flush()?;
    // SAFETY: the handle lives as long as `queue`.
    let handle = unsafe { retained(Kind::QUEUE, queue.get_native::<OpenCl>()?)? };
    Ok(command_queue::CommandQueue::new(handle, dimensions))
}

/// The same event.
pub fn event(event: &event::Event, context: &Context) -> Result<Event> {
    // SAFETY: the wrapper has a reference.
    unsafe { crate::make_event(event.get(), context, Keep) }
}

/// The same event, for `opencl3`.
pub fn to_event(event: &Event) -> Result<event::Event> {
    // SAFETY: the handle lives as long as `event`.
    unsafe { retained(Kind::EVENT, event.get_native::<OpenCl>()?) }.map(event::Event::new)
}

/// Takes over `memory` as a buffer. The buffer's uses follow only the work in `queue`, so first finish any
/// work on the memory in other queues.
pub fn buffer<T: Pod>(
    memory: memory::Buffer<T>,
    queue: &Queue,
) -> Result<Buffer<T>, Refused<memory::Buffer<T>>> {
    let imported = size_in_bytes(memory.get()).and_then(|bytes| {
        let len = bytes.checked_div(size_of::<T>()).unwrap_or(0);
        // SAFETY: the wrapper's reference is given up. Only `unsafe` code can have enqueued work on
        // it.
        unsafe { crate::make_buffer(memory.get(), len, queue, Transfer) }
    });
    match imported {
        Ok(buffer) => {
            std::mem::forget(memory);
            Ok(buffer)
        }
        Err(error) => Err(Refused::new(error, memory)),
    }
}

/// Hands the buffer's memory to `opencl3`, and orders `queue` after all earlier uses of the buffer.
pub fn into_buffer<T: Pod>(
    buffer: Buffer<T>,
    queue: &Queue,
) -> Result<memory::Buffer<T>, Refused<Buffer<T>>> {
    if !buffer.owns_memory() || buffer.len() * size_of::<T>() == 0 {
        let message = "cannot hand the buffer to opencl3: it is empty, or another owner keeps its \
                       memory. Copy it into a new buffer of at least one element.";
        return Err(Refused::new(Error::of(BACKEND, Errc::Invalid, message), buffer));
    }
    buffer.into_native::<OpenCl>(queue).map(|(handle, _)| memory::Buffer::new(handle))
}

/// A bundle of the program's kernels.
pub fn kernel_bundle(program: &program::Program, context: &Context) -> Result<KernelBundle> {
    // SAFETY: the wrapper has a reference.
    unsafe { crate::make_kernel_bundle(program.get(), context, Keep) }
}

/// The same kernel. Its arguments are shared, so do not launch both at once.
pub fn kernel(kernel: &kernel::Kernel, context: &Context) -> Result<Kernel> {
    // SAFETY: the wrapper has a reference, and only `unsafe` code launches either.
    unsafe { crate::make_kernel(kernel.get(), context, Keep) }
}

/// The same kernel, for `opencl3`. Its arguments are shared, so do not launch both at once.
pub fn to_kernel(kernel: &Kernel) -> Result<kernel::Kernel> {
    // SAFETY: the handle lives as long as `kernel`.
    unsafe { retained(Kind::KERNEL, kernel.get_native::<OpenCl>()?) }.map(kernel::Kernel::new)
}
