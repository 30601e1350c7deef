//! Native handles, in and out.

use std::ffi::c_void;

use sycl::untyped::Launchable;
use sycl::{Context, Ownership, Result};

use super::arguments::{Extensible, expect_flags, given, invalid, read_extensible, unknown};
use super::callback::{UserData, sycl_release_fn};
use super::device::{backend_of, devices_in, sycl_backend_t};
use super::handle::{self, *};
use super::status::{guarded, sycl_status_t};
use super::vendor::{self, Import, Native};

/// A driver's handle, pointer or ordinal, cast to an integer.
pub type sycl_native_t = usize;

/// A flag of a native handle: on Level Zero, the queue is a command queue and not an immediate list.
pub const SYCL_NATIVE_COMMAND_QUEUE: u32 = 1;

/// Who destroys a native handle. There is no default.
pub type sycl_ownership_t = u32;
/// The caller, once its handle here has been released and the work has finished.
pub const SYCL_OWNERSHIP_KEEP: sycl_ownership_t = 1;
/// The runtime, once, after its last use on the device. If the import fails, it stays the caller's.
pub const SYCL_OWNERSHIP_TRANSFER: sycl_ownership_t = 2;
/// The runtime calls `release` when it would have destroyed the handle, or when the import fails.
/// It does not if the struct is refused for its `size`, or for a field of a later release.
pub const SYCL_OWNERSHIP_GUARD: sycl_ownership_t = 3;

/// A native handle with a lifetime, on its way in. It must stay alive for as long as `ownership` says.
#[repr(C)]
pub struct sycl_import_t {
    pub size: usize,
    pub backend: sycl_backend_t,
    pub ownership: sycl_ownership_t,
    pub handle: sycl_native_t,
    /// Any `SYCL_NATIVE_*` flags.
    pub flags: u32,
    /// These two are only for SYCL_OWNERSHIP_GUARD. Any thread may make the call.
    pub release: sycl_release_fn,
    pub data: *mut c_void,
}

// SAFETY: its size comes first, and every field may be zero.
unsafe impl Extensible for sycl_import_t {
    const MIN_SIZE: usize = 48;
}

/// # Safety
/// `import` is null, or as its fields say.
unsafe fn read(import: *const sycl_import_t) -> Result<Import> {
    // SAFETY: the caller's promise.
    let it = unsafe { read_extensible(import, "import")? };
    let ownership = match (it.ownership, it.release) {
        (SYCL_OWNERSHIP_GUARD, release) => {
            // SAFETY: the caller's promise.
            Ownership::guard(unsafe {
                UserData::new(it.data, Some(given(release, "import->release")?))
            })
        }
        (_, Some(_)) => {
            return Err(invalid(
                "`import->release` would never be called. Use SYCL_OWNERSHIP_GUARD.",
            ));
        }
        (SYCL_OWNERSHIP_KEEP, _) => Ownership::Keep,
        (SYCL_OWNERSHIP_TRANSFER, _) => Ownership::Transfer,
        (other, _) => return Err(unknown("import->ownership", other)),
    };
    expect_flags(it.flags, SYCL_NATIVE_COMMAND_QUEUE)?;
    Ok(Import {
        backend: backend_of(it.backend)?,
        native: Native { handle: it.handle, flags: it.flags },
        ownership,
    })
}

/// The body of an import. It reads the struct first, so that a guard is released whatever else is wrong.
///
/// # Safety
/// As for `read`.
pub(super) unsafe fn import_with<T: Kind>(
    import: *const sycl_import_t,
    result: Option<&mut *mut Handle>,
    make: impl FnOnce(Import) -> Result<T>,
) -> sycl_status_t {
    // SAFETY: the caller's promise.
    let import = unsafe { read(import) };
    create(result, || make(import?))
}

/// Lends the native handle of anything but a buffer, a graph or a Rust kernel, for as long as the object
/// lives. It adds no reference. Foreign work on a native queue runs in order with the queue's commands.
/// A queue is flushed first, except inside a host task or a native command that holds it up.
#[unsafe(no_mangle)]
pub extern "C" fn sycl_get_native(
    handle: Option<&sycl_object_t>,
    backend: sycl_backend_t,
    result: Option<&mut sycl_native_t>,
) -> sycl_status_t {
    answer(result, || {
        Ok(vendor::get_native(object(handle, "handle")?, backend_of(backend)?, true)?.handle)
    })
}

/// As `sycl_get_native`, but it does not flush a queue, so foreign work overtakes the commands that are
/// held back. It serves SYCL's `get_native`, which does not block.
#[unsafe(no_mangle)]
pub extern "C" fn sycl_get_native_unflushed(
    handle: Option<&sycl_object_t>,
    backend: sycl_backend_t,
    result: Option<&mut sycl_native_t>,
) -> sycl_status_t {
    answer(result, || {
        Ok(vendor::get_native(object(handle, "handle")?, backend_of(backend)?, false)?.handle)
    })
}

/// Lends the driver's function for a kernel on the queue's device, for queries such as occupancy and for
/// attributes. That of a Rust kernel is its general form, lives as long as the queue's context, and must not
/// be launched. On CUDA, what `cuFuncSetAttribute` sets on it holds for the kernel's other forms too.
#[unsafe(no_mangle)]
pub extern "C" fn sycl_kernel_get_native(
    kernel: Option<&sycl_kernel_t>,
    queue: Option<&sycl_queue_t>,
    backend: sycl_backend_t,
    result: Option<&mut sycl_native_t>,
) -> sycl_status_t {
    answer(result, || {
        let (kernel, queue) = (get(kernel, "kernel")?, get(queue, "queue")?);
        Ok(vendor::lend_kernel(kernel, queue, backend_of(backend)?)?.handle)
    })
}

/// Lends the buffer's memory for foreign work on `queue`, which it orders after the buffer's uses. From
/// then on, whatever is in that native queue counts as a write.
#[unsafe(no_mangle)]
pub extern "C" fn sycl_buffer_get_native(
    buffer: Option<&sycl_buffer_t>,
    queue: Option<&sycl_queue_t>,
    backend: sycl_backend_t,
    result: Option<&mut sycl_native_t>,
) -> sycl_status_t {
    answer(result, || {
        let (buffer, queue) = (handle::buffer(buffer, "buffer")?, get(queue, "queue")?);
        Ok(vendor::lend(buffer, queue, backend_of(backend)?)?.handle)
    })
}

/// As `sycl_buffer_get_native`, for good: afterwards the buffer can only be released. With
/// SYCL_OWNERSHIP_TRANSFER the caller now frees the memory, with SYCL_OWNERSHIP_KEEP whoever kept it still
/// does, and with SYCL_OWNERSHIP_GUARD the import's `release` is the caller's to call.
///
/// # Safety
/// No other thread is using `buffer`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_buffer_into_native(
    buffer: *mut sycl_buffer_t,
    queue: Option<&sycl_queue_t>,
    backend: sycl_backend_t,
    result: Option<&mut sycl_native_t>,
    ownership: Option<&mut sycl_ownership_t>,
) -> sycl_status_t {
    guarded(|| {
        let (result, ownership) = (given(result, "result")?, given(ownership, "ownership")?);
        let (queue, backend) = (get(queue, "queue")?, backend_of(backend)?);
        // SAFETY: the caller's promise, and the first call checks the kind.
        let held =
            unsafe { handle::buffer(buffer.as_ref(), "buffer").map(|_| sole_buffer(buffer))? };
        let held =
            held.ok_or_else(|| invalid("`buffer` has other references. Release those first."))?;
        let (native, owner) = vendor::give_up(&mut held.0, queue, backend)?;
        *result = native.handle;
        *ownership = match owner {
            Ownership::Transfer => SYCL_OWNERSHIP_TRANSFER,
            Ownership::Guard(guard) => {
                guard.downcast::<UserData>().into_iter().for_each(|data| std::mem::forget(*data));
                SYCL_OWNERSHIP_GUARD
            }
            _ => SYCL_OWNERSHIP_KEEP,
        };
        Ok(())
    })
}

/// The platform with this handle. CUDA and HIP have none: ask one of their devices.
#[unsafe(no_mangle)]
pub extern "C" fn sycl_platform_import(
    backend: sycl_backend_t,
    handle: sycl_native_t,
    result: Option<&mut *mut sycl_platform_t>,
) -> sycl_status_t {
    create(result, || vendor::platform(backend_of(backend)?, Native { handle, flags: 0 }))
}

/// The device with this handle, which on CUDA and HIP is its ordinal. On OpenCL and Level Zero it may be a
/// sub-device, which the runtime keeps until exit.
///
/// # Safety
/// On OpenCL the handle is a live device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_device_import(
    backend: sycl_backend_t,
    handle: sycl_native_t,
    result: Option<&mut *mut sycl_device_t>,
) -> sycl_status_t {
    // SAFETY: the caller's promise.
    create(result, || unsafe { vendor::device(backend_of(backend)?, Native { handle, flags: 0 }) })
}

/// Imports a context. Only Level Zero needs its devices, and HIP has no contexts.
///
/// # Safety
/// The handle is of this kind, and `devices` has `device_count` items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_context_import(
    import: *const sycl_import_t,
    devices: *const *mut sycl_device_t,
    device_count: usize,
    result: Option<&mut *mut sycl_context_t>,
) -> sycl_status_t {
    // SAFETY: the caller's promise.
    unsafe {
        import_with(import, result, |import| import.context(&devices_in(devices, device_count)?))
    }
}

/// Imports a stream, a queue or an immediate list. Only Level Zero needs its `context`, which may be null
/// elsewhere. CUDA's and HIP's null and legacy streams will do, but not the per-thread one.
///
/// # Safety
/// The handle is of this kind. Whatever a captured command uses outlives the graph's last replay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_queue_import(
    import: *const sycl_import_t,
    context: Option<&sycl_context_t>,
    device: Option<&sycl_device_t>,
    result: Option<&mut *mut sycl_queue_t>,
) -> sycl_status_t {
    // SAFETY: the caller's promise.
    unsafe {
        import_with(import, result, |import| {
            import
                .queue(given(get_if_given(context, "context")?, "context"), get(device, "device")?)
        })
    }
}

/// Imports an event, which the host and `context`'s queues can then wait for.
///
/// # Safety
/// The handle is of this kind.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_event_import(
    import: *const sycl_import_t,
    context: Option<&sycl_context_t>,
    result: Option<&mut *mut sycl_event_t>,
) -> sycl_status_t {
    // SAFETY: the caller's promise.
    unsafe { import_with(import, result, |import| import.event(get(context, "context")?)) }
}

/// A buffer over existing memory, with no copy. Foreign work on `queue` counts as a write.
///
/// # Safety
/// The memory is initialised, and foreign work that is not on `queue` never conflicts with the buffer's uses.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_buffer_import(
    import: *const sycl_import_t,
    bytes: usize,
    queue: Option<&sycl_queue_t>,
    result: Option<&mut *mut sycl_buffer_t>,
) -> sycl_status_t {
    // SAFETY: the caller's promise.
    unsafe {
        import_with(import, result, |import| {
            Ok(HeldBuffer(Some(import.buffer(bytes, get(queue, "queue")?)?)))
        })
    }
}

/// Imports a module or a built program. Only Level Zero needs its `device`, and takes the context's first
/// for null.
///
/// # Safety
/// The handle is of this kind and context.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_bundle_import(
    import: *const sycl_import_t,
    context: Option<&sycl_context_t>,
    device: Option<&sycl_device_t>,
    result: Option<&mut *mut sycl_bundle_t>,
) -> sycl_status_t {
    // SAFETY: the caller's promise.
    unsafe {
        import_with(import, result, |import| {
            let context: &Context = get(context, "context")?;
            import.bundle(context, get_if_given(device, "device")?.unwrap_or(&context.devices()[0]))
        })
    }
}

/// Imports a function or a kernel. Only Level Zero needs its `bundle`, which may be null elsewhere.
///
/// # Safety
/// The handle is of this kind and context. Launches set its arguments, so nothing else uses it during one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_kernel_import(
    import: *const sycl_import_t,
    context: Option<&sycl_context_t>,
    bundle: Option<&sycl_bundle_t>,
    result: Option<&mut *mut sycl_kernel_t>,
) -> sycl_status_t {
    // SAFETY: the caller's promise.
    unsafe {
        import_with(import, result, |import| {
            let bundle = given(get_if_given(bundle, "bundle")?, "bundle");
            import.kernel(get(context, "context")?, bundle).map(Launchable::Native)
        })
    }
}
