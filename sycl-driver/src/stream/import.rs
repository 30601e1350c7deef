//! The imports that CUDA and HIP have in common. Each has the contract of the vendor crate's
//! `make_` function for that object.

use std::sync::Arc;

use sycl_core::hal::Handle;
use sycl_core::untyped::BufferAccess;
use sycl_core::{
    Buffer, Context, Device, Event, Graph, Kernel, KernelBundle, Ownership, Platform, Pod, Queue,
    Result,
};

use super::context::{NativeContext, StreamContext};
use super::event::StreamEvent;
use super::graph::StreamGraph;
use super::kernel::Function;
use super::memory::DeviceMemory;
use super::module::{Bundle, Module};
use super::queue::Stream;
use super::{LEGACY_STREAM, NULL_STREAM, PER_THREAD_STREAM, StreamApi};
use crate::import::{expect_inside, expect_non_null, expect_pointer_to, find_device, refusal};

fn native_context<A: StreamApi>(context: &Context) -> Result<Arc<NativeContext<A>>> {
    Ok(context.hal::<StreamContext<A>>(A::BACKEND)?.0.clone())
}

pub fn device<A: StreamApi>(platforms: &[Platform], ordinal: i32) -> Result<Device> {
    find_device(platforms, ordinal as Handle).ok_or_else(|| {
        let (last, variable) = (platforms[0].devices().len() - 1, A::VISIBLE_DEVICES);
        let why = format!("{ordinal} is not among the devices 0 to {last}. Check {variable}.");
        refusal(A::BACKEND, "device", why)
    })
}

pub fn platform<A: StreamApi>(platforms: &[Platform], ordinals: &[i32]) -> Result<Platform> {
    if ordinals.is_empty() {
        let why = "the list is empty. Give at least one device.";
        return Err(refusal(A::BACKEND, "platform", why));
    }
    ordinals.iter().try_for_each(|&ordinal| device::<A>(platforms, ordinal).map(drop))?;
    Ok(platforms[0].clone())
}

/// Whether `stream` is the null or the legacy stream. It is an error to import the per-thread stream, or to
/// transfer a default stream.
pub fn is_default_stream<A: StreamApi>(stream: Handle, ownership: &Ownership) -> Result<bool> {
    let why = match (stream, ownership) {
        (PER_THREAD_STREAM, _) => {
            "the per-thread stream differs from thread to thread, and a queue is one stream. \
             Create a stream, or use the null one."
        }
        (NULL_STREAM | LEGACY_STREAM, Ownership::Transfer) => {
            "a default stream cannot be destroyed. Use `Ownership::Keep`."
        }
        _ => return Ok(matches!(stream, NULL_STREAM | LEGACY_STREAM)),
    };
    Err(refusal(A::BACKEND, "stream", why))
}

/// # Safety
/// `stream` belongs to `context`, and lives as `ownership` says.
pub unsafe fn queue<A: StreamApi>(
    stream: Handle,
    context: &Context,
    device: &Device,
    ownership: Ownership,
) -> Result<Queue> {
    if !context.devices().contains(device) {
        let (actual, given) = (context.devices()[0].handle(), device.handle());
        let why = format!("it belongs to device {actual}, not {given}. Pass its own device.");
        return Err(refusal(A::BACKEND, "stream", why));
    }
    let ctx = native_context::<A>(context)?;
    // SAFETY: the caller's promise.
    unsafe { Queue::from_hal(context, device, || Ok(Stream::new(ctx, stream, ownership.into()))) }
}

/// # Safety
/// `event` is null, or an event that lives as `ownership` says.
pub unsafe fn event<A: StreamApi>(
    event: Handle,
    context: &Context,
    ownership: Ownership,
) -> Result<Event> {
    expect_non_null(A::BACKEND, "event", event)?;
    let ctx = native_context::<A>(context)?;
    let event = StreamEvent::new(&ctx, event, Some(ownership.into()), None);
    // SAFETY: the caller's promise.
    Ok(unsafe { Event::from_hal(context, Arc::new(event)) })
}

/// # Safety
/// Memory at `pointer` is initialised, reachable from `queue`, lives as `ownership` says, and
/// belongs to no other buffer.
pub unsafe fn buffer<A: StreamApi, T: Pod>(
    pointer: Handle,
    len: usize,
    queue: &Queue,
    ownership: Ownership,
) -> Result<Buffer<T>> {
    A::BACKEND.expect(queue.backend(), "queue")?;
    expect_pointer_to::<T>(A::BACKEND, pointer, len)?;
    let ctx = native_context::<A>(queue.context())?;
    if len > 0 {
        // SAFETY: the driver takes any address.
        let range = ctx.run("import the memory", |api| unsafe { api.address_range(pointer) })?;
        expect_inside::<T>(A::BACKEND, pointer, len, range)?;
    }
    let memory = DeviceMemory::new(ctx, pointer, ownership.into());
    // SAFETY: the caller's promise.
    Ok(unsafe { Buffer::from_hal(queue, len, Box::new(memory)) })
}

/// # Safety
/// `module` is null, or a module of `context` that lives as `ownership` says.
pub unsafe fn kernel_bundle<A: StreamApi>(
    module: Handle,
    context: &Context,
    ownership: Ownership,
) -> Result<KernelBundle> {
    expect_non_null(A::BACKEND, "module", module)?;
    let ctx = native_context::<A>(context)?;
    let module = Module { handle: module, owner: ownership.into(), binary: None, ctx };
    // SAFETY: the caller's promise.
    Ok(unsafe {
        KernelBundle::from_hal(context, context.devices().to_vec(), Box::new(Bundle(module.into())))
    })
}

/// # Safety
/// `function` is null, or a function of `context` that lives as `ownership` says.
pub unsafe fn kernel<A: StreamApi>(
    function: Handle,
    context: &Context,
    ownership: Ownership,
) -> Result<Kernel> {
    expect_non_null(A::BACKEND, "function", function)?;
    if let Ownership::Transfer = ownership {
        let why = "a function is destroyed only with its module. Transfer that with \
                   `make_kernel_bundle`, and take the kernel from the bundle.";
        return Err(refusal(A::BACKEND, "function", why));
    }
    let ctx = native_context::<A>(context)?;
    // SAFETY: the caller's promise.
    let function = unsafe {
        let name = ctx.run("import the function", |api| Ok(api.function_name(function)))?;
        let name = name.unwrap_or_else(|| format!("{function:#x}"));
        Function::new(&ctx, function, name, ownership.into())?
    };
    // SAFETY: the caller's promise.
    Ok(unsafe { Kernel::from_hal(context, context.devices().to_vec(), Arc::new(function)) })
}

/// # Safety
/// `instance` is null, or an executable graph of `context` that lives as `ownership` says. It uses the
/// `buffers` as they are given, and no others.
pub unsafe fn graph<A: StreamApi>(
    instance: Handle,
    context: &Context,
    buffers: Vec<BufferAccess<'_>>,
    ownership: Ownership,
) -> Result<Graph> {
    let ctx = native_context::<A>(context)?;
    expect_non_null(A::BACKEND, "graph", instance)?;
    // SAFETY: the caller's promise.
    unsafe {
        let native = || Box::new(StreamGraph::import(ctx, instance, ownership.into())) as _;
        Graph::from_hal(context, buffers, native)
    }
}
