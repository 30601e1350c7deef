//! Queues and events.

use std::ffi::{c_char, c_void};
use std::sync::LazyLock;

use sycl::{Context, Event, Queue, Result};

use super::arguments::{expect_flags, given};
use super::callback::{UserData, sycl_release_fn};
use super::handle::*;
use super::info::EPOCH;
use super::status::{c_text, guarded, message_of, status_of, sycl_status_t};

/// A flag of `sycl_queue_create`: the queue's events have times.
pub const SYCL_QUEUE_PROFILING: u32 = 1;

/// A queue, which runs its commands in order and is one native queue. With a null `context` it is in the
/// device's default one.
#[unsafe(no_mangle)]
pub extern "C" fn sycl_queue_create(
    context: Option<&sycl_context_t>,
    device: Option<&sycl_device_t>,
    flags: u32,
    result: Option<&mut *mut sycl_queue_t>,
) -> sycl_status_t {
    create(result, || {
        expect_flags(flags, SYCL_QUEUE_PROFILING)?;
        LazyLock::force(&EPOCH);
        let builder = Queue::builder(get(device, "device")?).profiling(flags != 0);
        match get_if_given::<Context>(context, "context")? {
            Some(context) => builder.context(context).build(),
            None => builder.build(),
        }
    })
}

/// Blocks until all that is in the queue has finished, foreign work included. Then it returns the oldest
/// failure of a command that the queue has not reported yet.
#[unsafe(no_mangle)]
pub extern "C" fn sycl_queue_wait(queue: Option<&sycl_queue_t>) -> sycl_status_t {
    guarded(|| with_queue(queue, Queue::wait))
}

/// Counts a wait as successful if the driver has shut down. A C++ static's destructor may wait
/// after that, when nothing is left to wait for.
pub(super) fn unless_exiting(waited: Result<()>) -> Result<()> {
    waited.or_else(|error| if error.is_the_drivers_exit() { Ok(()) } else { Err(error) })
}

/// As `sycl_queue_wait`, but it fails only if the wait itself does. It succeeds once the driver has shut
/// down at exit.
#[unsafe(no_mangle)]
pub extern "C" fn sycl_queue_finish(queue: Option<&sycl_queue_t>) -> sycl_status_t {
    guarded(|| unless_exiting(with_queue(queue, Queue::finish)))
}

/// Whether the queue's own commands have finished, without blocking. It reports failures as
/// `sycl_queue_wait` does, so call it for faults after synchronising natively.
#[unsafe(no_mangle)]
pub extern "C" fn sycl_queue_poll(
    queue: Option<&sycl_queue_t>,
    result: Option<&mut bool>,
) -> sycl_status_t {
    answer(result, || with_queue(queue, Queue::poll))
}

/// Takes the oldest failure of a finished command that the queue has not reported, without blocking.
/// `result` gets its status, or SYCL_SUCCESS if there is none, and `sycl_last_error` its message.
#[unsafe(no_mangle)]
pub extern "C" fn sycl_queue_take_error(
    queue: Option<&sycl_queue_t>,
    result: Option<&mut sycl_status_t>,
) -> sycl_status_t {
    answer(result, || {
        let error = match get::<Queue>(queue, "queue")?.take_error() {
            Ok(Some(error)) | Err(error) if error.is_the_drivers_exit() => None,
            taken => taken?,
        };
        Ok(guarded(|| error.map_or(Ok(()), Err)))
    })
}

/// Blocks until every command has reached the driver. One is held back only behind a host task or a wait
/// for another context, and foreign work on the native queue would overtake it.
#[unsafe(no_mangle)]
pub extern "C" fn sycl_queue_flush(queue: Option<&sycl_queue_t>) -> sycl_status_t {
    guarded(|| get::<Queue>(queue, "queue")?.flush())
}

/// A command that does nothing, for its event.
#[unsafe(no_mangle)]
pub extern "C" fn sycl_queue_marker(
    queue: Option<&sycl_queue_t>,
    event: Option<&mut *mut sycl_event_t>,
) -> sycl_status_t {
    submit(queue, event, Queue::marker)
}

/// Holds the queue's later commands until `awaited` completes, which may be of any context.
#[unsafe(no_mangle)]
pub extern "C" fn sycl_queue_wait_for(
    queue: Option<&sycl_queue_t>,
    awaited: Option<&sycl_event_t>,
    event: Option<&mut *mut sycl_event_t>,
) -> sycl_status_t {
    submit(queue, event, |queue| queue.wait_for(get(awaited, "awaited")?))
}

/// Sets what gets the failures that no call returned before the queue went. By default they are printed.
/// `release` gets `data` when the handler is not needed any more, also if this call fails.
///
/// # Safety
/// Any thread may call both functions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_queue_set_error_handler(
    queue: Option<&sycl_queue_t>,
    handler: Option<
        unsafe extern "C" fn(data: *mut c_void, status: sycl_status_t, message: *const c_char),
    >,
    data: *mut c_void,
    release: sycl_release_fn,
) -> sycl_status_t {
    guarded(|| {
        // SAFETY: the caller's promise.
        let data = unsafe { UserData::new(data, release) };
        let handler = given(handler, "handler")?;
        get::<Queue>(queue, "queue")?.set_error_handler(move |error| {
            // SAFETY: the caller's promise, and the message outlives the call.
            unsafe { handler(data.get(), status_of(&error), c_text(&message_of(&error)).as_ptr()) }
        });
        Ok(())
    })
}

/// Blocks until the command has finished. If it failed, every call returns its error.
#[unsafe(no_mangle)]
pub extern "C" fn sycl_event_wait(event: Option<&sycl_event_t>) -> sycl_status_t {
    guarded(|| get::<Event>(event, "event")?.wait())
}

/// As `sycl_event_wait`, but it fails only where `sycl_queue_finish` would.
#[unsafe(no_mangle)]
pub extern "C" fn sycl_event_finish(event: Option<&sycl_event_t>) -> sycl_status_t {
    guarded(|| unless_exiting(get::<Event>(event, "event")?.finish()))
}

/// Whether the command has finished, without blocking. If it failed, returns its error.
#[unsafe(no_mangle)]
pub extern "C" fn sycl_event_poll(
    event: Option<&sycl_event_t>,
    result: Option<&mut bool>,
) -> sycl_status_t {
    answer(result, || get::<Event>(event, "event")?.poll())
}
