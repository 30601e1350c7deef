//! Conversions between Level Zero's handles and the core types.

use std::convert::Infallible;
use std::ffi::c_void;
use std::sync::Arc;

use sycl_core::hal::{FromHandle, Handle, QueueImpl, ours};
use sycl_core::{
    Backend, Borrowed, Buffer, Context, Device, Errc, Error, Event, Interop, Kernel, KernelBundle,
    Ownership, Platform, Pod, Queue, Result,
};
use sycl_driver::import::{
    expect_inside, expect_non_null, expect_pointer_to, find_device, refusal,
};
use sycl_driver::raw::exposed;
use sycl_driver::status::{Failure, Status, check};

use crate::compile::{Bundle, Module};
use crate::context::ZeContext;
use crate::device::{Gpu, import_sub_devices};
use crate::driver::Explain;
use crate::event::ZeEvent;
use crate::kernel::ZeKernel;
use crate::memory::{ZeMemory, address_range};
use crate::queue::{NativeQueue, ZeQueue};
use crate::sys::ze::*;
use crate::{BACKEND, platforms};

/// Selects Level Zero's handles in `get_native::<LevelZero>()`.
#[derive(Debug)]
pub enum LevelZero {}

impl Interop for LevelZero {
    const BACKEND: Backend = BACKEND;
    type Platform = ze_driver_handle_t;
    type Device = ze_device_handle_t;
    type Context = ze_context_handle_t;
    type Queue = NativeQueue;
    type Event = ze_event_handle_t;
    type Buffer = *mut c_void;
    type KernelBundle = ze_module_handle_t;
    type Kernel = ze_kernel_handle_t;
    type Graph = Infallible;

    fn platform(handle: Handle, _: Vec<ze_device_handle_t>) -> ze_driver_handle_t {
        FromHandle::from_handle(handle)
    }

    fn context(handle: Handle) -> Result<ze_context_handle_t> {
        Ok(FromHandle::from_handle(handle))
    }

    fn queue(queue: &dyn QueueImpl) -> NativeQueue {
        ours::<ZeQueue>(queue).expose()
    }
}

/// The platform of this driver. The handle is only compared, so any value is safe.
pub fn make_platform(driver: ze_driver_handle_t) -> Result<Platform> {
    let is_it = |listed: &Platform| listed.get_native::<LevelZero>().is_ok_and(|own| own == driver);
    platforms()?.into_iter().find(is_it).ok_or_else(|| {
        refusal(BACKEND, "platform", format!("{driver:p} is not a driver that has a GPU."))
    })
}

/// The root device or sub-device with this handle. The handle is only compared, so any value is safe.
pub fn make_device(device: ze_device_handle_t) -> Result<Device> {
    let platforms = platforms()?;
    if let Some(known) = find_device(&platforms, device.addr()) {
        return Ok(known);
    }
    platforms.iter().flat_map(Platform::devices).try_for_each(import_sub_devices)?;
    find_device(&platforms, device.addr()).ok_or_else(|| {
        let why = format!(
            "{device:p} is neither a root device nor a sub-device that runs kernels. Check \
             ZE_AFFINITY_MASK."
        );
        refusal(BACKEND, "device", why)
    })
}

/// The context with this handle, for those of its `devices` that the runtime will use, and for their
/// sub-devices. A context that the runtime knows already keeps the devices that it has.
///
/// # Safety
/// Each of the devices can reach the memory of the others, as `zeDeviceCanAccessPeer` tells. `context` is a
/// live context with these devices, and stays so for as long as `ownership` says. For that purpose, every
/// object that is made in the returned `Context` counts as a clone of it.
pub unsafe fn make_context(
    context: ze_context_handle_t,
    devices: &[Device],
    ownership: Ownership,
) -> Result<Context> {
    let refuse = |why| Err(refusal(BACKEND, "context", why));
    expect_non_null(BACKEND, "context", context.addr())?;
    let gpus = devices.iter().map(|it| Gpu::of(it.hal())).collect::<Result<Vec<_>>>()?;
    let Some(first) = gpus.first() else {
        return refuse("the list of devices is empty. Give one.");
    };
    if gpus.iter().any(|gpu| gpu.driver.handle != first.driver.handle) {
        return refuse("the devices are of several drivers. Give those of its own.");
    }
    // SAFETY: the caller's promise.
    let wrapped = unsafe {
        Context::from_hal(BACKEND, exposed(context), || {
            let mut unique: Vec<Device> = Vec::new();
            for device in devices {
                if !unique.contains(device) {
                    unique.push(device.clone());
                }
            }
            let handles = unique.iter().map(Device::handle).collect();
            Ok((unique, Box::new(ZeContext::new(first.driver.loader, exposed(context), handles))))
        })
    }?;
    match ownership {
        // SAFETY: the caller gives the context up.
        Ownership::Transfer if !unsafe { ZeContext::of(&wrapped)?.take_ownership() } => {
            return refuse("the runtime owns it already. Use `Ownership::Keep` for a lent handle.");
        }
        Ownership::Guard(guard) => wrapped.adopt(guard),
        _ => {}
    }
    Ok(wrapped)
}

/// A queue that submits to an immediate list or a command queue, and keeps it in order with
/// barriers.
///
/// Importing a command queue needs API 1.9, which can report the queue's group. Each command on such a
/// queue also costs a command list.
///
/// # Safety
/// - `queue` is alive, of this context and device, and stays so for as long as `ownership` says.
/// - Level Zero lets one thread at a time submit. So foreign code submits only while no other
///   thread is calling the runtime with an object of this context.
pub unsafe fn make_queue(
    queue: impl Into<NativeQueue>,
    context: &Context,
    device: &Device,
    ownership: Ownership,
) -> Result<Queue> {
    let (queue, gpu, ctx) = (queue.into(), Gpu::of(device.hal())?, &ZeContext::of(context)?.ctx);
    // SAFETY: the caller's promise.
    let ordinal = unsafe { group_of(queue, gpu)? };
    if !gpu.queue_groups.get(ordinal as usize).is_some_and(|group| group.computes) {
        let why = format!(
            "its group, {ordinal}, runs no kernels. Create it with ordinal {}.",
            gpu.compute_ordinal
        );
        return Err(refusal(BACKEND, "queue", why));
    }
    // SAFETY: the caller's promise.
    unsafe {
        Queue::from_hal(context, device, || {
            Ok(Arc::new(ZeQueue::import(ctx, gpu, queue, ordinal, ownership.into())))
        })
    }
}

/// Calls a query that API 1.9 added. `None` if the loader or the driver is older.
///
/// # Safety
/// `function` takes this handle.
unsafe fn ask<H, T: Default>(
    name: &'static str,
    function: Option<unsafe extern "C" fn(H, *mut T) -> ze_result_t>,
    handle: H,
) -> Result<Option<T>> {
    let (Some(function), mut answer) = (function, T::default()) else { return Ok(None) };
    // SAFETY: the caller's promise.
    let asked: Status = check(name, unsafe { function(handle, &raw mut answer) });
    match asked {
        // Each version of the loader has its own status for a function that the driver lacks.
        Err(Failure {
            status:
                ZE_RESULT_ERROR_UNSUPPORTED_FEATURE
                | ZE_RESULT_ERROR_UNSUPPORTED_VERSION
                | ZE_RESULT_ERROR_UNINITIALIZED,
            ..
        }) => Ok(None),
        other => other.map(|()| Some(answer)).or_cannot("import the queue"),
    }
}

/// The ordinal of the queue group that an imported queue belongs to. If the driver is too old to say, an
/// immediate list is assumed to be in the first compute group.
///
/// # Safety
/// `queue` is null or alive.
unsafe fn group_of(queue: NativeQueue, gpu: &Gpu) -> Result<u32> {
    let loader = gpu.driver.loader;
    // SAFETY: the caller's promise.
    unsafe {
        match queue {
            NativeQueue::ImmediateList(list) => {
                expect_non_null(BACKEND, "queue", list.addr())?;
                if ask("zeCommandListIsImmediate", loader.list_is_immediate, list)? == Some(0) {
                    let why = "the list is not an immediate one. Import its command queue instead.";
                    return Err(refusal(BACKEND, "queue", why));
                }
                let ordinal = ask("zeCommandListGetOrdinal", loader.list_ordinal, list)?;
                Ok(ordinal.unwrap_or(gpu.compute_ordinal))
            }
            NativeQueue::CommandQueue(queue) => {
                expect_non_null(BACKEND, "queue", queue.addr())?;
                ask("zeCommandQueueGetOrdinal", loader.queue_ordinal, queue)?.ok_or_else(|| {
                    let message = "cannot import the command queue: the loader or the driver lacks \
                                   zeCommandQueueGetOrdinal. Update them, or import an immediate \
                                   list.";
                    Error::of(BACKEND, Errc::FeatureNotSupported, message)
                })
            }
        }
    }
}

/// An event that `context`'s queues and the host can wait for.
///
/// # Safety
/// - `event` is a live event of this context, from a pool that is visible to the host, and stays so
///   for as long as `ownership` says. Its pool is never transferred, and outlives it.
/// - It is signalled in the end, and is not reset while the result or a wait for it remains.
pub unsafe fn make_event(
    event: ze_event_handle_t,
    context: &Context,
    ownership: Ownership,
) -> Result<Event> {
    let ctx = &ZeContext::of(context)?.ctx;
    expect_non_null(BACKEND, "event", event.addr())?;
    // SAFETY: the caller's promise.
    let event = unsafe { ZeEvent::import(ctx, exposed(event), ownership.into()) };
    // SAFETY: the caller's promise.
    Ok(unsafe { Event::from_hal(context, Arc::new(event)) })
}

/// A buffer over `len` elements of device, host or shared memory, with no copy.
///
/// The application's own work on `queue`, whether submitted before or after this call, counts as a write to
/// the buffer: the host and other queues use the buffer only after that work.
///
/// # Safety
/// - The memory is of `queue`'s context, is reachable from its device, and lives for as long as
///   `ownership` says. Transferred memory is the start of an allocation.
/// - It is initialised before the buffer is read, and no other buffer overlaps it while either is
///   written.
/// - Foreign work that is not on `queue` never conflicts with a use of the buffer.
pub unsafe fn make_buffer<T: Pod>(
    pointer: *mut c_void,
    len: usize,
    queue: &Queue,
    ownership: Ownership,
) -> Result<Buffer<T>> {
    BACKEND.expect(queue.backend(), "queue")?;
    let (context, pointer) = (ZeContext::of(queue.context())?, exposed(pointer));
    expect_pointer_to::<T>(BACKEND, pointer, len)?;
    if len > 0 {
        let allocation = address_range(&context.ctx, pointer).or_cannot("import the memory")?;
        expect_inside::<T>(BACKEND, pointer, len, allocation)?;
    }
    let transfers = context.transfer_queue(queue.device().hal())?;
    let memory = ZeMemory { pointer, owner: ownership.into(), is_on_host: false, transfers };
    // SAFETY: the caller's promise.
    Ok(unsafe { Buffer::from_hal(queue, len, Box::new(memory)) })
}

/// A bundle of the kernels in `module`.
///
/// # Safety
/// `module` is a linked module of this context and device, and stays so for as long as `ownership`
/// says. Its kernels count as clones of the result.
pub unsafe fn make_kernel_bundle(
    module: ze_module_handle_t,
    context: &Context,
    device: &Device,
    ownership: Ownership,
) -> Result<KernelBundle> {
    let ctx = ZeContext::of(context)?.ctx.clone();
    context.expect_device(device)?;
    expect_non_null(BACKEND, "module", module.addr())?;
    let module = Module { handle: exposed(module), owner: ownership.into(), ctx };
    // SAFETY: the caller's promise.
    Ok(unsafe {
        KernelBundle::from_hal(context, vec![device.clone()], Box::new(Bundle(module.into())))
    })
}

/// A kernel of `bundle`, which it keeps alive.
///
/// # Safety
/// `kernel` is a live kernel of that bundle's module, and stays so for as long as `ownership` says. Each
/// launch sets the kernel's arguments and group size, so nothing else may use `kernel` during a launch.
pub unsafe fn make_kernel(
    kernel: ze_kernel_handle_t,
    bundle: &KernelBundle,
    ownership: Ownership,
) -> Result<Kernel> {
    let Bundle(module) = bundle.hal(BACKEND)?;
    expect_non_null(BACKEND, "kernel", kernel.addr())?;
    // SAFETY: the caller's promise.
    let kernel = unsafe { ZeKernel::import(module, exposed(kernel), ownership) };
    let kernel = Arc::new(kernel.or_cannot("import the kernel")?);
    // SAFETY: the caller's promise.
    Ok(unsafe { Kernel::from_hal(bundle.context(), bundle.devices().to_vec(), kernel) })
}

/// A kernel argument over `len` elements of foreign memory. It calls no driver function.
///
/// # Safety
/// - Until every launch that is given the result has finished, the memory is alive, initialised, of
///   the launch's context and reachable from its device.
/// - Nothing that conflicts with such a launch runs beside it, as when all uses share one queue.
/// - Memory that a launch writes overlaps none of that launch's other arguments.
#[inline]
pub unsafe fn borrow<T: Pod>(pointer: *mut c_void, len: usize) -> Result<Borrowed<T>> {
    // An empty argument is passed as null, because the driver refuses an address that it does not
    // know, even one that is never used.
    let pointer = if len == 0 { 0 } else { exposed(pointer) };
    // SAFETY: the caller's promise.
    unsafe { sycl_driver::import::borrow(BACKEND, pointer, len) }
}
