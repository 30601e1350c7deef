//! Plain pointers, which SYCL calls unified shared memory. Only the order of queues and events protects
//! them.

use std::alloc::Layout;
use std::ffi::c_void;
use std::ptr;

use sycl::{Context, Errc, Error, Placement, Result};

use super::arguments::{given, invalid, list, lookup};
use super::handle::*;
use super::status::{guarded, sycl_status_t};

/// Where memory is.
pub type sycl_placement_t = u32;
/// Only from `sycl_get_placement`.
pub const SYCL_PLACEMENT_UNKNOWN: sycl_placement_t = 0;
pub const SYCL_PLACEMENT_DEVICE: sycl_placement_t = 1;
/// Pinned.
pub const SYCL_PLACEMENT_HOST: sycl_placement_t = 2;
/// Wherever it was last used.
pub const SYCL_PLACEMENT_SHARED: sycl_placement_t = 3;

const PLACEMENTS: [(sycl_placement_t, Placement); 3] = [
    (SYCL_PLACEMENT_DEVICE, Placement::Device),
    (SYCL_PLACEMENT_HOST, Placement::Host),
    (SYCL_PLACEMENT_SHARED, Placement::Shared),
];

pub(super) fn placement_of(placement: sycl_placement_t) -> Result<Placement> {
    lookup(&PLACEMENTS, placement, "placement")
}

/// The address, which may be null only if there are no bytes.
pub(super) fn address(pointer: *const c_void, bytes: usize, name: &str) -> Result<usize> {
    let address =
        given(Some(pointer.expose_provenance()).filter(|&it| it != 0 || bytes == 0), name)?;
    let is_possible = address.checked_add(bytes).is_some() && isize::try_from(bytes).is_ok();
    let refusal = || invalid(format_args!("`{name}` cannot have {bytes} bytes. Check the length."));
    is_possible.then_some(address).ok_or_else(refusal)
}

/// Uninitialised memory, aligned to 64 bytes or to a larger `alignment`, which is zero or a power of two.
/// It lives until it is freed, or the context goes. No bytes give null.
#[unsafe(no_mangle)]
pub extern "C" fn sycl_malloc(
    context: Option<&sycl_context_t>,
    device: Option<&sycl_device_t>,
    bytes: usize,
    alignment: usize,
    placement: sycl_placement_t,
    result: Option<&mut *mut c_void>,
) -> sycl_status_t {
    guarded(|| {
        let result = given(result, "result")?;
        *result = ptr::null_mut();
        let (context, device) = (get::<Context>(context, "context")?, get(device, "device")?);
        let layout = Layout::from_size_align(bytes, alignment.max(1)).map_err(|_| {
            let (code, cure) = match alignment.max(1).is_power_of_two() {
                true => (Errc::MemoryAllocation, "Ask for less"),
                false => (Errc::Invalid, "Use a power of two"),
            };
            let why =
                format!("cannot allocate {bytes} bytes at a multiple of {alignment}. {cure}.");
            Error::new(code, why)
        })?;
        let address = context.malloc(device, layout, placement_of(placement)?)?;
        *result = ptr::with_exposed_provenance_mut(address);
        Ok(())
    })
}

/// Frees what `sycl_malloc` gave, after the commands that the context's queues have now. It does
/// nothing with null. It does not wait for those, but CUDA and HIP wait for the whole device as they free.
#[unsafe(no_mangle)]
pub extern "C" fn sycl_free(
    context: Option<&sycl_context_t>,
    pointer: *mut c_void,
) -> sycl_status_t {
    guarded(|| get::<Context>(context, "context")?.free(pointer.addr()))
}

/// The placement of the allocation that `pointer` points into, which is from `sycl_malloc` or from the
/// driver. It is unknown for the host's ordinary memory, and for that of a device outside the context. On
/// OpenCL the application's own shared virtual memory counts as the device's.
#[unsafe(no_mangle)]
pub extern "C" fn sycl_get_placement(
    context: Option<&sycl_context_t>,
    pointer: *const c_void,
    result: Option<&mut sycl_placement_t>,
) -> sycl_status_t {
    answer(result, || {
        let placement = get::<Context>(context, "context")?.pointer_type(pointer)?;
        let row = PLACEMENTS.iter().find(|row| Some(row.1) == placement);
        Ok(row.map_or(SYCL_PLACEMENT_UNKNOWN, |row| row.0))
    })
}

/// The device that the memory at `pointer` was allocated for. It is the context's first if the memory is the
/// host's, or the driver does not tell. It fails if the memory's placement is unknown.
#[unsafe(no_mangle)]
pub extern "C" fn sycl_get_pointer_device(
    context: Option<&sycl_context_t>,
    pointer: *const c_void,
    result: Option<&mut *mut sycl_device_t>,
) -> sycl_status_t {
    create(result, || {
        get::<Context>(context, "context")?.pointer_device(pointer)?.ok_or_else(|| {
            invalid(format_args!(
                "{pointer:p} has no device in this context. Give device, pinned or shared memory that \
                 was allocated for one of its devices."
            ))
        })
    })
}

/// Copies between any two kinds of memory. CUDA and HIP may block while they copy memory that is not
/// pinned.
///
/// # Safety
/// Both runs stay valid, and free of conflicting uses, until the command has finished.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_queue_memcpy(
    queue: Option<&sycl_queue_t>,
    to: *mut c_void,
    from: *const c_void,
    bytes: usize,
    event: Option<&mut *mut sycl_event_t>,
) -> sycl_status_t {
    // SAFETY: the caller's promise.
    submit(queue, event, |queue| unsafe {
        queue.memcpy(address(to, bytes, "to")?, address(from, bytes, "from")?, bytes)
    })
}

/// Repeats a pattern, whose size divides `bytes`, over memory that the device can reach.
///
/// # Safety
/// As for `sycl_queue_memcpy`. The pattern is needed only during the call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_queue_fill(
    queue: Option<&sycl_queue_t>,
    to: *mut c_void,
    bytes: usize,
    pattern: *const c_void,
    pattern_size: usize,
    event: Option<&mut *mut sycl_event_t>,
) -> sycl_status_t {
    // SAFETY: the caller's promise.
    submit(queue, event, |queue| unsafe {
        let to = address(to, bytes, "to")?;
        queue.fill_pointer(to, bytes, list(pattern.cast(), pattern_size, "pattern")?)
    })
}
