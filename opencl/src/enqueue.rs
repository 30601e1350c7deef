//! OpenCL's `clEnqueue*` calls, in the terms of the core's commands. None has a wait list, since a
//! queue runs in order.
//!
//! The `unsafe` functions share one contract. The queue and the memory are alive and of one context,
//! each range is inside its memory until the command has finished, and the caller is inside a
//! [`Call`](crate::exit::Call).

use std::ffi::c_void;
use std::ptr::{from_ref, null};

use cl3::command_queue::*;
use cl3::error_codes::{CL_SUCCESS, DLOPEN_FUNCTION_NOT_AVAILABLE};
use cl3::types::{CL_NON_BLOCKING, cl_bool, cl_command_queue as Queue};
use sycl_core::hal::{Address, Handle, Rows};

use crate::driver::Status;
use crate::object::{Object, raw};
use crate::queue::{ClEvent, ClQueue};

/// Makes the queue's later commands wait for `event`. With no event, they wait for all earlier commands.
pub fn barrier(queue: &ClQueue, event: Option<&Object>) -> Status {
    let event = event.map(Object::raw);
    let (count, list) = event.as_ref().map_or((0, null()), |event| (1, from_ref(event)));
    // SAFETY: the list has `count` live events, and the barrier's own event is ours.
    unsafe { ClEvent::adopt(enqueue_barrier_with_wait_list(queue.raw(), count, list)) }.map(drop)
}

/// Copies from a buffer to the host.
///
/// # Safety
/// The caller keeps the contract that the top of this file states.
pub unsafe fn read(
    queue: Queue,
    blocks: cl_bool,
    from: Address,
    to: *mut c_void,
    bytes: usize,
) -> Status<ClEvent> {
    let (from, at) = (raw(from.memory), from.offset);
    // SAFETY: the caller's promise, and the new event is ours.
    unsafe { ClEvent::adopt(enqueue_read_buffer(queue, from, blocks, at, bytes, to, 0, null())) }
}

/// Copies from the host to a buffer.
///
/// # Safety
/// The caller keeps the contract that the top of this file states.
pub unsafe fn write(
    queue: Queue,
    blocks: cl_bool,
    from: *const c_void,
    to: Address,
    bytes: usize,
) -> Status<ClEvent> {
    let (to, at) = (raw(to.memory), to.offset);
    // SAFETY: the caller's promise, and the new event is ours.
    unsafe { ClEvent::adopt(enqueue_write_buffer(queue, to, blocks, at, bytes, from, 0, null())) }
}

/// Fills `bytes` bytes of a buffer with copies of `pattern`.
///
/// # Safety
/// The caller keeps the contract that the top of this file states.
pub unsafe fn fill(queue: Queue, to: Address, bytes: usize, pattern: &[u8]) -> Status {
    let (to, at, size, pattern) =
        (raw(to.memory), to.offset, pattern.len(), pattern.as_ptr().cast());
    // SAFETY: the caller's promise, and the new event is ours.
    unsafe { ClEvent::adopt(enqueue_fill_buffer(queue, to, pattern, size, at, bytes, 0, null())) }
        .map(drop)
}

/// Copies `bytes` bytes from one buffer to another.
///
/// # Safety
/// The caller keeps the contract that the top of this file states.
pub unsafe fn copy(queue: Queue, from: Address, to: Address, bytes: usize) -> Status {
    let (from, start, to, at) = (raw(from.memory), from.offset, raw(to.memory), to.offset);
    // SAFETY: the caller's promise, and the new event is ours.
    unsafe { ClEvent::adopt(enqueue_copy_buffer(queue, from, to, start, at, bytes, 0, null())) }
        .map(drop)
}

/// Fills `bytes` bytes of shared virtual memory with copies of `pattern`.
///
/// # Safety
/// The caller keeps the contract that the top of this file states.
pub unsafe fn fill_pointer(queue: Queue, to: Handle, bytes: usize, pattern: &[u8]) -> Status {
    let (size, pattern) = (pattern.len(), pattern.as_ptr().cast());
    // SAFETY: the caller's promise, and the new event is ours.
    unsafe { ClEvent::adopt(enqueue_svm_mem_fill(queue, raw(to), pattern, size, bytes, 0, null())) }
        .map(drop)
}

/// Copies `bytes` bytes. Each side is shared virtual memory or the host's ordinary memory.
///
/// # Safety
/// The caller keeps the contract that the top of this file states.
pub unsafe fn copy_pointers(queue: Queue, from: Handle, to: Handle, bytes: usize) -> Status {
    let (from, to) = (raw(from), raw(to));
    // SAFETY: the caller's promise, and the new event is ours.
    unsafe {
        ClEvent::adopt(enqueue_svm_mem_cpy(queue, CL_NON_BLOCKING, to, from, bytes, 0, null()))
    }
    .map(drop)
}

/// Copies evenly spaced rows from one buffer to another.
///
/// # Safety
/// The caller keeps the contract that the top of this file states.
pub unsafe fn copy_rows(queue: Queue, rows: &Rows) -> Status {
    let Rows { from, to, from_pitch, to_pitch, bytes, count } = *rows;
    let origin = |offset, pitch| [offset % pitch, offset / pitch, 0];
    // SAFETY: the caller's promise, and the new event is ours.
    unsafe {
        let copy = enqueue_copy_buffer_rect(
            queue,
            raw(from.memory),
            raw(to.memory),
            origin(from.offset, from_pitch).as_ptr(),
            origin(to.offset, to_pitch).as_ptr(),
            [bytes, count, 1].as_ptr(),
            from_pitch,
            0,
            to_pitch,
            0,
            0,
            null(),
        );
        ClEvent::adopt(copy).map(drop)
    }
}

/// Launches a kernel, and stores the launch's event through `event` unless that is null. `cl3`'s own
/// wrapper always asks for an event, which makes a launch slower.
///
/// # Safety
/// The caller keeps the contract that the top of this file states. The kernel's arguments are set, and
/// `global` and `local` are equally long.
pub unsafe fn launch(
    queue: Queue,
    kernel: *mut c_void,
    global: &[usize],
    local: &[usize],
    event: *mut *mut c_void,
) -> Status {
    let (rank, global, local) = (global.len() as u32, global.as_ptr(), local.as_ptr());
    let launched = cl3::load_library().as_ref().ok().and_then(|it| {
        it.clEnqueueNDRangeKernel(queue, kernel, rank, null(), global, local, 0, null(), event)
    });
    match launched.unwrap_or(DLOPEN_FUNCTION_NOT_AVAILABLE) {
        CL_SUCCESS => Ok(()),
        status => Err(status),
    }
}
