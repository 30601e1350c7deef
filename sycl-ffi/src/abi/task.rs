//! Host tasks and native commands.

use std::ffi::c_void;
use std::ptr;

use sycl::untyped::Used;
use sycl::{Aspect, Event, Queue, Result};

use super::arguments::{Extensible, given, list, read_extensible, unknown};
use super::buffer::part;
use super::callback::{UserData, sycl_release_fn};
use super::handle::*;
use super::native::sycl_native_t;
use super::status::{outcome_of, sycl_status_t};
use super::vendor::{self, Native};

pub const SYCL_ACCESS_READ: u32 = 1;
/// Bytes that the task leaves alone keep their values.
pub const SYCL_ACCESS_WRITE: u32 = 2;
/// Only for `sycl_queue_interop_task`: the task gets an address on the host, and not native memory.
pub const SYCL_ACCESS_ON_HOST: u32 = 4;

/// Some bytes of a buffer that a task uses. This struct never grows, but there may be more flags.
#[repr(C)]
pub struct sycl_access_t {
    pub buffer: *const sycl_buffer_t,
    pub offset: usize,
    pub bytes: usize,
    /// SYCL_ACCESS_READ, SYCL_ACCESS_WRITE or both, and perhaps SYCL_ACCESS_ON_HOST.
    pub flags: u32,
}

/// What a running task is lent.
#[repr(C)]
pub struct sycl_task_view_t {
    pub size: usize,
    /// The native queue, or zero on the native CPU. A host task must wait for what it puts there.
    pub queue: sycl_native_t,
    /// The `SYCL_NATIVE_*` flags that describe it.
    pub queue_flags: u32,
    /// For each access: in a host task the address of its bytes on the host, and in a native command or an
    /// interop task its native memory.
    pub memory: *const *mut c_void,
}

/// A host task or a native command.
#[repr(C)]
pub struct sycl_task_t {
    pub size: usize,
    /// What it returns is the command's outcome.
    pub run: Option<
        unsafe extern "C" fn(data: *mut c_void, view: *const sycl_task_view_t) -> sycl_status_t,
    >,
    pub data: *mut c_void,
    /// It gets `data` once, when the task has run or has been refused. A struct that is refused for its
    /// `size`, or for a field of a later release, is not read, so then it gets nothing.
    pub release: sycl_release_fn,
    pub accesses: *const sycl_access_t,
    pub access_count: usize,
}

// SAFETY: its size comes first, and every field may be zero.
unsafe impl Extensible for sycl_task_t {
    const MIN_SIZE: usize = 48;
}

type Run = Box<dyn Fn(Native, &[sycl_native_t]) -> Result<()> + Send>;

/// The uses that the accesses describe. They may have the `other_flags` too.
///
/// # Safety
/// Each access has a buffer's handle, or null.
pub(super) unsafe fn uses_of<'a>(
    accesses: &[sycl_access_t],
    other_flags: u32,
) -> Result<Vec<Used<'a>>> {
    let uses = accesses.iter().map(|it| {
        // SAFETY: the caller's promise.
        let buffer = unsafe { it.buffer.as_ref() };
        let part = part(buffer, it.offset, it.bytes, "accesses[].buffer")?;
        if !(1..=SYCL_ACCESS_READ | SYCL_ACCESS_WRITE).contains(&(it.flags & !other_flags)) {
            return Err(unknown("accesses[].flags", it.flags));
        }
        Ok(Used { part, is_written: it.flags & SYCL_ACCESS_WRITE != 0 })
    });
    uses.collect()
}

/// # Safety
/// As for `sycl_queue_host_task`.
unsafe fn submit_task(
    queue: Option<&Handle>,
    task: *const sycl_task_t,
    event: Option<&mut *mut Handle>,
    command: impl FnOnce(&Queue, &[sycl_access_t], Run) -> Result<Event>,
) -> sycl_status_t {
    // SAFETY: the caller's promise. The data is wrapped first, so that it is released whatever else
    // fails.
    let task =
        unsafe { read_extensible(task, "task").map(|it| (UserData::new(it.data, it.release), it)) };
    submit(queue, event, |queue| {
        let (data, task) = task?;
        let run = given(task.run, "task->run")?;
        // SAFETY: the caller's promise.
        let accesses = unsafe { list(task.accesses, task.access_count, "task->accesses")? };
        let run = move |Native { handle: queue, flags: queue_flags }, memory: &[sycl_native_t]| {
            let memory =
                Vec::from_iter(memory.iter().copied().map(ptr::with_exposed_provenance_mut));
            let size = size_of::<sycl_task_view_t>();
            let view = sycl_task_view_t { size, queue, queue_flags, memory: memory.as_ptr() };
            // SAFETY: the caller's promise, and the view outlives the call.
            outcome_of(|| unsafe { run(data.get(), &raw const view) })
        };
        command(queue, accesses, Box::new(run))
    })
}

/// A command that does nothing, but is ordered as one with these accesses would be. It moves no data.
///
/// # Safety
/// `accesses` has `access_count` items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_queue_use_buffers(
    queue: Option<&sycl_queue_t>,
    accesses: *const sycl_access_t,
    access_count: usize,
    event: Option<&mut *mut sycl_event_t>,
) -> sycl_status_t {
    // SAFETY: the caller's promise, and the header's rule for threads.
    submit(queue, event, |queue| unsafe {
        queue.marker_on(&uses_of(list(accesses, access_count, "accesses")?, 0)?)
    })
}

/// Runs the task on another thread, in the queue's order. Later commands are held back until it returns.
///
/// # Safety
/// Any thread may call the task's functions, and it writes only the accesses that say so.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_queue_host_task(
    queue: Option<&sycl_queue_t>,
    task: *const sycl_task_t,
    event: Option<&mut *mut sycl_event_t>,
) -> sycl_status_t {
    // SAFETY: the caller's promise.
    unsafe {
        submit_task(queue, task, event, |queue, accesses, run| {
            let native = vendor::queue_for_task(queue);
            queue.host_task_on(&uses_of(accesses, 0)?, move |memory| run(native, memory))
        })
    }
}

/// As `sycl_queue_host_task`, for a task that calls the driver. It gets the native memory of its accesses,
/// and on CUDA and HIP the queue's context is current. The native CPU's memory is the host's.
///
/// # Safety
/// As for `sycl_queue_host_task`. The task waits for the work that it gives the driver.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_queue_interop_task(
    queue: Option<&sycl_queue_t>,
    task: *const sycl_task_t,
    event: Option<&mut *mut sycl_event_t>,
) -> sycl_status_t {
    // SAFETY: the caller's promise.
    unsafe {
        submit_task(queue, task, event, |queue, accesses, run| {
            let (native, uses) =
                (vendor::queue_for_task(queue), uses_of(accesses, SYCL_ACCESS_ON_HOST)?);
            let has_no_driver = queue.device().has(Aspect::Native);
            let on_host =
                accesses.iter().map(|it| has_no_driver || it.flags & SYCL_ACCESS_ON_HOST != 0);
            queue.interop_task_on(&uses, on_host.collect(), move |memory| run(native, memory))
        })
    }
}

/// Lets the task put foreign work on the native queue, ordered as a kernel would be. It runs inside this
/// call, unless commands are held back. On CUDA and HIP the queue's context is current.
///
/// # Safety
/// As for `sycl_queue_host_task`. The task uses its view only for work that it enqueues before it returns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_queue_native_command(
    queue: Option<&sycl_queue_t>,
    task: *const sycl_task_t,
    event: Option<&mut *mut sycl_event_t>,
) -> sycl_status_t {
    // SAFETY: the caller's promise.
    unsafe {
        submit_task(queue, task, event, |queue, accesses, run| {
            vendor::native_command(queue, &uses_of(accesses, 0)?, run)
        })
    }
}
