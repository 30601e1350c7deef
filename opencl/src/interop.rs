//! Conversions between OpenCL's handles and the core types.

use std::convert::Infallible;
use std::ffi::c_void;
use std::sync::Arc;

use cl3::command_queue::{
    CL_QUEUE_CONTEXT, CL_QUEUE_DEVICE, CL_QUEUE_PROPERTIES, flush, get_command_queue_data,
};
use cl3::context::{CL_CONTEXT_DEVICES, get_context_data};
use cl3::device::{CL_DEVICE_PARENT_DEVICE, get_device_data};
use cl3::event::{
    CL_EVENT_COMMAND_EXECUTION_STATUS, CL_EVENT_COMMAND_QUEUE, CL_EVENT_CONTEXT, CL_QUEUED,
    get_event_data,
};
use cl3::kernel::{CL_KERNEL_CONTEXT, CL_KERNEL_PROGRAM, get_kernel_data};
use cl3::memory::{
    CL_MEM_CONTEXT, CL_MEM_FLAGS, CL_MEM_OBJECT_BUFFER, CL_MEM_READ_ONLY, CL_MEM_SIZE, CL_MEM_TYPE,
    CL_MEM_WRITE_ONLY, get_mem_object_data, get_mem_object_info,
};
use cl3::program::{
    CL_BUILD_SUCCESS, CL_PROGRAM_BUILD_STATUS, CL_PROGRAM_CONTEXT, get_program_build_data,
    get_program_data,
};
use sycl_core::hal::{Handle, QueueImpl};
use sycl_core::{
    Backend, Borrowed, Buffer, Context, Device, Event, Interop, Kernel, KernelBundle, Ownership,
    Platform, Pod, Queue, Result,
};
use sycl_driver::import::{expect_fits, expect_non_null, find_device, refusal};

use crate::compile::ClProgram;
use crate::context::ClContext;
use crate::device::adopt_sub_device;
use crate::driver::{Explain, Status, number, numbers};
use crate::exit::{Call, CallGuard};
use crate::kernel::ClKernel;
use crate::memory::ClMemory;
use crate::object::{Kind, Object, raw};
use crate::queue::{ClEvent, ClQueue};
use crate::{BACKEND, platforms};

macro_rules! handles {
    ($($name:ident)*) => {$(
        #[doc = concat!("OpenCL's `", stringify!($name), "`.")]
        #[allow(non_camel_case_types)]
        pub type $name = *mut c_void;
    )*};
}
handles!(cl_platform_id cl_device_id cl_context cl_command_queue cl_event cl_mem);
handles!(cl_program cl_kernel);

/// Selects OpenCL's handles in `get_native::<OpenCl>()`.
#[derive(Debug)]
pub enum OpenCl {}

impl Interop for OpenCl {
    const BACKEND: Backend = BACKEND;
    type Platform = cl_platform_id;
    type Device = cl_device_id;
    type Context = cl_context;
    type Queue = cl_command_queue;
    type Event = cl_event;
    type Buffer = cl_mem;
    type KernelBundle = cl_program;
    type Kernel = cl_kernel;
    type Graph = Infallible;

    fn platform(handle: Handle, _: Vec<cl_device_id>) -> cl_platform_id {
        raw(handle)
    }

    fn context(handle: Handle) -> Result<cl_context> {
        Ok(raw(handle))
    }

    fn queue(queue: &dyn QueueImpl) -> cl_command_queue {
        if let Some(queue) = (queue as &dyn std::any::Any).downcast_ref::<ClQueue>() {
            queue.note_foreign_work();
        }
        raw(queue.handle())
    }
}

/// The platform with this handle. The handle is only compared, so any value is safe.
pub fn make_platform(platform: cl_platform_id) -> Result<Platform> {
    let is_it = |listed: &Platform| listed.get_native::<OpenCl>().is_ok_and(|own| own == platform);
    platforms()?.into_iter().find(is_it).ok_or_else(|| {
        let why =
            format!("{platform:p} is not a platform that has a device with OpenCL 1.2 or later.");
        refusal(BACKEND, "platform", why)
    })
}

/// The root device with this handle, or a sub-device that has been imported. The handle is only compared, so
/// any value is safe.
pub fn make_device(device: cl_device_id) -> Result<Device> {
    find_device(&platforms()?, device.addr()).ok_or_else(|| {
        let why = format!(
            "{device:p} is not a root device with OpenCL 1.2 or later. For a sub-device, use \
             `make_sub_device`."
        );
        refusal(BACKEND, "device", why)
    })
}

/// The device with this handle, which may be a sub-device at any depth. The runtime keeps a reference to a
/// sub-device until exit.
///
/// # Safety
/// `device` is a live device.
pub unsafe fn make_sub_device(device: cl_device_id) -> Result<Device> {
    /// No object is at a lower address, so a lower handle is a mistake, such as a device's index.
    const LOWEST_ADDRESS: Handle = 4096;
    if let Some(known) = find_device(&platforms()?, device.addr()) {
        return Ok(known);
    }
    let _guard = begin_import("device", device.addr())?;
    let ask = || number::<Handle>(get_device_data(device, CL_DEVICE_PARENT_DEVICE)).ok();
    let Some(parent @ 1..) = (device.addr() >= LOWEST_ADDRESS).then(ask).flatten() else {
        let why = format!(
            "{device:p} is neither a root device with OpenCL 1.2 or later, nor a sub-device of one."
        );
        return Err(refusal(BACKEND, "device", why));
    };
    // SAFETY: the caller's promise, and a sub-device keeps its parent alive.
    unsafe {
        let parent = make_sub_device(raw(parent))?;
        let describe = || adopt_sub_device(device, parent.hal()).or_cannot("import the device");
        parent.part_from_hal(device.expose_provenance(), describe)
    }
}

/// The context with this handle. Its sub-devices are imported with it.
///
/// # Safety
/// `context` is a live context. To transfer it, the caller has a reference to give.
pub unsafe fn make_context(context: cl_context, ownership: Ownership) -> Result<Context> {
    let _guard = begin_import("context", context.addr())?;
    platforms()?;
    // SAFETY: the caller's promise.
    let wrapped = unsafe {
        Context::from_hal(BACKEND, context.expose_provenance(), || {
            let handles = numbers(get_context_data(context, CL_CONTEXT_DEVICES));
            let handles = handles.or_cannot("import the context")?.into_iter();
            let devices =
                handles.map(|device| make_sub_device(raw(device))).collect::<Result<Vec<_>>>()?;
            if devices.is_empty() {
                return Err(refusal(BACKEND, "context", "it has no device."));
            }
            let object = Object::import(Kind::CONTEXT, context, Ownership::Keep);
            let native = ClContext::new(object.or_cannot("import the context")?, devices.len());
            Ok((devices, Box::new(native)))
        })
    }?;
    // The wrapper has taken a reference of its own, so a reference that the caller transfers is released.
    match ownership {
        // SAFETY: the caller gives this reference up.
        Ownership::Transfer => drop(unsafe { Object::adopt(Kind::CONTEXT, context) }),
        Ownership::Guard(guard) => wrapped.adopt(guard),
        _ => {}
    }
    Ok(wrapped)
}

/// A queue that submits to `queue`, in its own context. An out-of-order queue is kept in order with
/// barriers. If the queue is on a sub-device, `device` is that or any device that it is a part of.
///
/// Compiled kernels live as long as the `Context`, so keep one if you import queues repeatedly.
///
/// # Safety
/// `queue` is a live host queue. To transfer it, the caller has a reference to give.
pub unsafe fn make_queue(
    queue: cl_command_queue,
    device: &Device,
    ownership: Ownership,
) -> Result<Queue> {
    const ACTION: &str = "import the queue";
    BACKEND.expect(device.backend(), "device")?;
    let _guard = begin_import("queue", queue.addr())?;
    let ask = |name| get_command_queue_data(queue, name);
    // SAFETY: a live queue keeps its device alive.
    let own = unsafe { make_sub_device(raw(number(ask(CL_QUEUE_DEVICE)).or_cannot(ACTION)?))? };
    if !own.is_part_of(device) {
        let why = format!("it does not belong to `{}`. Pass its own device.", device.name());
        return Err(refusal(BACKEND, "queue", why));
    }
    let properties: u64 = number(ask(CL_QUEUE_PROPERTIES)).or_cannot(ACTION)?;

    let context = raw(number(ask(CL_QUEUE_CONTEXT)).or_cannot(ACTION)?);
    // SAFETY: a live queue keeps its context alive.
    let context = unsafe { make_context(context, Ownership::Keep)? };
    // SAFETY: the caller's promise.
    unsafe {
        Queue::from_hal(&context, &own, || {
            let object = Object::import(Kind::QUEUE, queue, ownership).or_cannot(ACTION)?;
            let queue = ClQueue::new(object, own.hal(), properties);
            queue.note_foreign_work();
            Ok(Arc::new(queue))
        })
    }
}

/// Refuses a null handle, and gives the guard under which the import calls the driver.
fn begin_import(object: &str, handle: Handle) -> Result<CallGuard> {
    expect_non_null(BACKEND, object, handle)?;
    Call::NewWork.admit().or_cannot(format_args!("import the {object}"))
}

/// Checks that an imported `object` belongs to `context`. `its_own` is the driver's answer to the
/// query for its context.
fn expect_context(object: &str, its_own: Status<Vec<u8>>, context: &Context) -> Result<()> {
    let its_own = number(its_own).or_cannot(format_args!("import the {object}"))?;
    if raw(its_own) != context.get_native::<OpenCl>()? {
        let why = "it belongs to another context. Import that context, and use it or its queues.";
        return Err(refusal(BACKEND, object, why));
    }
    Ok(())
}

/// An event that `context`'s queues and the host can wait for.
///
/// # Safety
/// `event` is a live event. To transfer it, the caller has a reference to give.
pub unsafe fn make_event(
    event: cl_event,
    context: &Context,
    ownership: Ownership,
) -> Result<Event> {
    const ACTION: &str = "import the event";
    BACKEND.expect(context.backend(), "context")?;
    let _guard = begin_import("event", event.addr())?;
    let ask = |name| get_event_data(event, name);
    expect_context("event", ask(CL_EVENT_CONTEXT), context)?;
    // The event's queue is flushed, since another queue could wait for ever on a command that never
    // reached the device.
    if number::<i32>(ask(CL_EVENT_COMMAND_EXECUTION_STATUS)).or_cannot(ACTION)? == CL_QUEUED {
        number(ask(CL_EVENT_COMMAND_QUEUE))
            .and_then(|queue| flush(raw(queue)))
            .or_cannot(ACTION)?;
    }
    // SAFETY: the caller's promise.
    let object = unsafe { Object::import(Kind::EVENT, event, ownership) }.or_cannot(ACTION)?;
    // SAFETY: the caller's promise.
    Ok(unsafe {
        Event::from_hal(context, Arc::new(ClEvent { object, follows_foreign_work: true }))
    })
}

const IMPORT_MEMORY: &str = "import the memory";

/// A buffer over the first `len` elements of `memory`, with no copy.
///
/// The application's own work on `queue`, whether submitted before or after this call, counts as a write to
/// the buffer: the host and other queues use the buffer only after that work.
///
/// # Safety
/// - `memory` is a live memory object. To transfer it, the caller has a reference to give.
/// - It is initialised before the buffer is read, and no other buffer overlaps it while either is
///   written.
/// - Foreign work that is not on `queue` never conflicts with a use of the buffer.
pub unsafe fn make_buffer<T: Pod>(
    memory: cl_mem,
    len: usize,
    queue: &Queue,
    ownership: Ownership,
) -> Result<Buffer<T>> {
    BACKEND.expect(queue.backend(), "queue")?;
    let _guard = begin_import("memory", memory.addr())?;
    let ask = |name| get_mem_object_data(memory, name);
    expect_context("memory", ask(CL_MEM_CONTEXT), queue.context())?;
    if number::<u32>(ask(CL_MEM_TYPE)).or_cannot(IMPORT_MEMORY)? != CL_MEM_OBJECT_BUFFER {
        return Err(refusal(BACKEND, "memory", "it is an image or a pipe. Copy it to a buffer."));
    }
    let flags: u64 = number(ask(CL_MEM_FLAGS)).or_cannot(IMPORT_MEMORY)?;
    if flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY) != 0 {
        let why = "kernels may read and write any `Buffer`, and its flags forbid one of those. \
                   Create it with CL_MEM_READ_WRITE, or use `borrow`.";
        return Err(refusal(BACKEND, "memory", why));
    }
    expect_fits::<T>(BACKEND, len, size_in_bytes(memory)?)?;
    let transfers =
        queue.context().hal::<ClContext>(BACKEND)?.transfer_queue(queue.device().hal())?;
    // SAFETY: the caller's promise.
    let object =
        unsafe { Object::import(Kind::MEMORY, memory, ownership) }.or_cannot(IMPORT_MEMORY)?;
    // SAFETY: the caller's promise.
    Ok(unsafe { Buffer::from_hal(queue, len, Box::new(ClMemory::new(object, transfers))) })
}

pub(crate) fn size_in_bytes(memory: cl_mem) -> Result<usize> {
    let size = Call::FollowUp.run(|| get_mem_object_info(memory, CL_MEM_SIZE));
    Ok(size.or_cannot(IMPORT_MEMORY)?.to_size())
}

/// A bundle of the kernels in `program`, for the devices that it is built for.
///
/// # Safety
/// `program` is a live program. To transfer it, the caller has a reference to give.
pub unsafe fn make_kernel_bundle(
    program: cl_program,
    context: &Context,
    ownership: Ownership,
) -> Result<KernelBundle> {
    BACKEND.expect(context.backend(), "context")?;
    let _guard = begin_import("program", program.addr())?;
    expect_context("program", get_program_data(program, CL_PROGRAM_CONTEXT), context)?;
    let devices = built_for(program, context);
    if devices.is_empty() {
        return Err(refusal(BACKEND, "program", "it is not built. Call `clBuildProgram` first."));
    }
    // SAFETY: the caller's promise.
    let object = unsafe { Object::import(Kind::PROGRAM, program, ownership) };
    let program = ClProgram(Arc::new(object.or_cannot("import the program")?));
    // SAFETY: the caller's promise.
    Ok(unsafe { KernelBundle::from_hal(context, devices, Box::new(program)) })
}

/// The context's devices for which `program` has been built.
fn built_for(program: cl_program, context: &Context) -> Vec<Device> {
    let is_built = |device: &&Device| {
        let status = get_program_build_data(program, raw(device.handle()), CL_PROGRAM_BUILD_STATUS);
        number(status) == Ok(CL_BUILD_SUCCESS)
    };
    context.devices().iter().filter(is_built).cloned().collect()
}

/// A kernel that launches `kernel`.
///
/// # Safety
/// `kernel` is a live kernel. To transfer it, the caller has a reference to give. Each launch sets the
/// kernel's arguments, so nothing else may use `kernel` during a launch.
pub unsafe fn make_kernel(
    kernel: cl_kernel,
    context: &Context,
    ownership: Ownership,
) -> Result<Kernel> {
    const ACTION: &str = "import the kernel";
    BACKEND.expect(context.backend(), "context")?;
    let _guard = begin_import("kernel", kernel.addr())?;
    expect_context("kernel", get_kernel_data(kernel, CL_KERNEL_CONTEXT), context)?;
    let program = raw(number(get_kernel_data(kernel, CL_KERNEL_PROGRAM)).or_cannot(ACTION)?);
    // SAFETY: the caller's promise.
    let take = || unsafe { Object::import(Kind::KERNEL, kernel, ownership) };
    let kernel = ClKernel::new(kernel, None, take).or_cannot(ACTION)?;
    // SAFETY: the caller's promise.
    Ok(unsafe { Kernel::from_hal(context, built_for(program, context), Arc::new(kernel)) })
}

/// A kernel argument over the first `len` elements of foreign memory. It adds no reference.
///
/// # Safety
/// - `memory` is a live buffer now, and whenever a launch is given the result. It is initialised,
///   in the launch's context, and its flags allow what the kernel does.
/// - Nothing that conflicts with such a launch runs beside it, as when all uses share one queue.
/// - Memory that a launch writes overlaps none of that launch's other arguments.
pub unsafe fn borrow<T: Pod>(memory: cl_mem, len: usize) -> Result<Borrowed<T>> {
    if len > 0 {
        expect_non_null(BACKEND, "memory", memory.addr())?;
        expect_fits::<T>(BACKEND, len, size_in_bytes(memory)?)?;
    }
    // SAFETY: the caller's promise.
    Ok(unsafe { Borrowed::from_hal(BACKEND, memory.expose_provenance(), len) })
}
