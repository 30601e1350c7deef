//! Buffers, whose uses the runtime orders across queues, contexts and backends.

use std::ffi::c_void;

use sycl::untyped::Part;
use sycl::{Buffer, Context, Result};

use super::arguments::{bytes_mut, invalid, list, null};
use super::handle::{self, *};
use super::memory::{placement_of, sycl_placement_t};
use super::native::sycl_native_t;
use super::queue::unless_exiting;
use super::status::{guarded, sycl_status_t};

/// Some bytes of the buffer behind a handle. `name` is the parameter, for errors.
#[inline]
pub(super) fn part<'a>(
    buffer: Option<&'a Handle>,
    offset: usize,
    bytes: usize,
    name: &str,
) -> Result<Part<'a>> {
    Part::new(handle::buffer(buffer, name)?, offset, bytes)
}

/// A buffer with a copy of `data`, or with zeros if that is null. The runtime orders conflicting commands
/// on it across all queues, and frees it after its last use.
///
/// # Safety
/// `data` is null, or has `bytes` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_buffer_create(
    queue: Option<&sycl_queue_t>,
    data: *const c_void,
    bytes: usize,
    placement: sycl_placement_t,
    result: Option<&mut *mut sycl_buffer_t>,
) -> sycl_status_t {
    create(result, || {
        let (queue, placement) = (get(queue, "queue")?, placement_of(placement)?);
        Ok(HeldBuffer(Some(match data.is_null() {
            true => Buffer::zeroed_in(queue, bytes, placement)?,
            false => {
                // SAFETY: the caller's promise.
                let data = unsafe { list(data.cast(), bytes, "data")? };
                Buffer::from_slice_in(queue, data, placement)?
            }
        })))
    })
}

/// Waits for the last write of these bytes, and copies them out. If that write failed, returns its error.
///
/// # Safety
/// `to` has room for them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_buffer_read(
    buffer: Option<&sycl_buffer_t>,
    offset: usize,
    bytes: usize,
    to: *mut c_void,
) -> sycl_status_t {
    guarded(|| {
        let part = part(buffer, offset, bytes, "buffer")?;
        // SAFETY: the caller's promise.
        part.as_slice().copy_to_slice(unsafe { bytes_mut(to.cast(), bytes, "to")? })
    })
}

/// Waits for the earlier uses of these bytes, and replaces them.
///
/// # Safety
/// `from` has as many.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_buffer_write(
    buffer: Option<&sycl_buffer_t>,
    offset: usize,
    bytes: usize,
    from: *const c_void,
) -> sycl_status_t {
    // SAFETY: the caller's promise, and the header's rule for threads.
    guarded(|| unsafe {
        let mut part = part(buffer, offset, bytes, "buffer")?;
        part.as_mut_slice().copy_from_slice(list(from.cast(), bytes, "from")?)
    })
}

/// Blocks until every command that uses the buffer has finished. It fails only where `sycl_queue_finish`
/// would.
#[unsafe(no_mangle)]
pub extern "C" fn sycl_buffer_finish(buffer: Option<&sycl_buffer_t>) -> sycl_status_t {
    guarded(|| {
        let whole = handle::buffer(buffer, "buffer")?;
        unless_exiting(Part::new(whole, 0, whole.len())?.finish())
    })
}

/// The bytes from native memory to the end of its allocation, which are the most that `sycl_buffer_import`
/// takes.
///
/// # Safety
/// On OpenCL `memory` is a live `cl_mem`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_get_native_size(
    context: Option<&sycl_context_t>,
    memory: sycl_native_t,
    result: Option<&mut usize>,
) -> sycl_status_t {
    answer(result, || {
        let context = get::<Context>(context, "context")?;
        // SAFETY: the caller's promise.
        match if memory == 0 { 0 } else { unsafe { context.bytes_from(memory)? } } {
            0 => Err(invalid(format_args!(
                "the driver did not allocate {memory:#x}. Check the handle and its context."
            ))),
            bytes => Ok(bytes),
        }
    })
}

/// The address of the host's side of a copy, which is never null. A copy of no bytes may be given null.
fn host_address(pointer: *const c_void, bytes: usize, name: &str) -> Result<usize> {
    match pointer.expose_provenance() {
        0 if bytes > 0 => Err(null(name)),
        address => Ok(address.max(1)),
    }
}

/// As `sycl_buffer_read`, in the queue's order. It runs as a host task does, and the call does not wait.
///
/// # Safety
/// `to` is the host's memory. It stays valid, and free of other uses, until the command has finished.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_queue_read_buffer(
    queue: Option<&sycl_queue_t>,
    buffer: Option<&sycl_buffer_t>,
    offset: usize,
    bytes: usize,
    to: *mut c_void,
    event: Option<&mut *mut sycl_event_t>,
) -> sycl_status_t {
    // SAFETY: the caller's promise, and the header's rule for threads.
    submit(queue, event, |queue| unsafe {
        let part = part(buffer, offset, bytes, "buffer")?;
        queue.transfer(&part, host_address(to, bytes, "to")?, false)
    })
}

/// As `sycl_buffer_write`, in the queue's order. It runs as a host task does, and the call does not wait.
///
/// # Safety
/// `from` is the host's memory. It stays valid, and free of writes, until the command has finished.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_queue_write_buffer(
    queue: Option<&sycl_queue_t>,
    buffer: Option<&sycl_buffer_t>,
    offset: usize,
    bytes: usize,
    from: *const c_void,
    event: Option<&mut *mut sycl_event_t>,
) -> sycl_status_t {
    // SAFETY: the caller's promise, and the header's rule for threads.
    submit(queue, event, |queue| unsafe {
        let part = part(buffer, offset, bytes, "buffer")?;
        queue.transfer(&part, host_address(from, bytes, "from")?, true)
    })
}

/// Copies between buffers, or between parts of one that do not overlap.
///
/// # Safety
/// The rule for threads holds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_queue_copy_buffer(
    queue: Option<&sycl_queue_t>,
    to: Option<&sycl_buffer_t>,
    to_offset: usize,
    from: Option<&sycl_buffer_t>,
    from_offset: usize,
    bytes: usize,
    event: Option<&mut *mut sycl_event_t>,
) -> sycl_status_t {
    submit(queue, event, |queue| {
        let (mut to, from) =
            (part(to, to_offset, bytes, "to")?, part(from, from_offset, bytes, "from")?);
        if to.overlaps(&from) {
            return Err(invalid(
                "cannot copy between parts that overlap. Copy through another buffer.",
            ));
        }
        // SAFETY: the caller's promise, and the parts are apart.
        queue.copy(from.as_slice(), unsafe { to.as_mut_slice() })
    })
}

/// Repeats a pattern, whose size divides `bytes`.
///
/// # Safety
/// `pattern` has `pattern_size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_queue_fill_buffer(
    queue: Option<&sycl_queue_t>,
    buffer: Option<&sycl_buffer_t>,
    offset: usize,
    bytes: usize,
    pattern: *const c_void,
    pattern_size: usize,
    event: Option<&mut *mut sycl_event_t>,
) -> sycl_status_t {
    // SAFETY: the caller's promise, and the header's rule for threads.
    submit(queue, event, |queue| unsafe {
        let pattern = list(pattern.cast(), pattern_size, "pattern")?;
        queue.fill_bytes(part(buffer, offset, bytes, "buffer")?.as_mut_slice(), pattern)
    })
}
