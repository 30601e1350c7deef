//! Before version 7, PoCL aborts if two launches of one kernel overlap in time, with the same size of group
//! but different ranges. It loads the kernel's code once for each range, and then releases the wrong copy.
//! So such a launch waits for the earlier one, on whatever queue or context that runs.
//!
//! Nothing waits for a launch that foreign work may be holding up, since that could deadlock.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Mutex;

use cl3::command_queue::{CL_QUEUE_CONTEXT, get_command_queue_data};
use cl3::event::{CL_COMPLETE, create_user_event, set_event_callback, set_user_event_status};
use sycl_core::hal::{EventImpl, Handle, lock};

use crate::driver::{Status, number};
use crate::enqueue::barrier;
use crate::object::{Kind, Object, raw};
use crate::queue::{ClEvent, ClQueue};

/// One queue's unfinished launches of one kernel, with one size of group.
struct Launches {
    kernel: String,
    group: Vec<usize>,
    queue: Handle,
    context: Handle,
    /// The range of the `last` launch.
    range: Vec<usize>,
    last: ClEvent,
    /// The last launch whose range was not `range`.
    last_with_another_range: Option<ClEvent>,
}

/// The launches that may still be running. The list is global, because PoCL shares a kernel's code
/// among all contexts.
static UNFINISHED: Mutex<Vec<Launches>> = Mutex::new(Vec::new());

fn is_running(launch: &ClEvent) -> bool {
    matches!(launch.is_complete(), Ok(false))
}

/// Releases the events of finished launches, each of which keeps its queue and context alive.
pub fn forget_finished() {
    lock(&UNFINISHED).retain(|it| is_running(&it.last));
}

/// Calls `enqueue` to submit a launch, after making `queue` wait for the launches that must not overlap it.
/// `enqueue` stores the launch's event through its argument.
///
/// # Safety
/// If `enqueue` succeeds, it has stored a reference to an event.
pub unsafe fn enqueue_without_overlap(
    queue: &ClQueue,
    kernel: &str,
    range: &[usize],
    group: &[usize],
    enqueue: impl FnOnce(*mut *mut c_void) -> Status,
) -> Status {
    let context = number(get_command_queue_data(queue.raw(), CL_QUEUE_CONTEXT))?;
    let (mut unfinished, mut own) = (lock(&UNFINISHED), None);
    unfinished.retain(|it| is_running(&it.last));
    for (at, launches) in unfinished.iter().enumerate() {
        let conflicting = match launches.range == range {
            true => launches.last_with_another_range.as_ref(),
            false => Some(&launches.last),
        };
        if launches.kernel != kernel || launches.group != group {
            continue;
        } else if launches.queue == queue.object.handle() {
            own = Some(at);
        } else if let Some(earlier) = conflicting.filter(|it| is_running(it)) {
            match launches.context == context {
                true => barrier(queue, Some(&earlier.object))?,
                false => barrier(queue, Some(&mirror(earlier, context)?))?,
            }
        }
    }
    let mut event = null_mut();
    enqueue(&mut event)?;
    // SAFETY: the caller's promise.
    let last = unsafe { ClEvent::adopt(Ok(event))? };
    if !queue.has_foreign_work() {
        let last_with_another_range = own.map(|at| unfinished.swap_remove(at)).and_then(|it| {
            if it.range == range { it.last_with_another_range } else { Some(it.last) }
        });
        let (kernel, group, range) = (kernel.into(), group.into(), range.into());
        let queue = queue.object.handle();
        unfinished.push(Launches {
            kernel,
            group,
            queue,
            context,
            range,
            last,
            last_with_another_range,
        });
    }
    Ok(())
}

/// A user event of `context` that completes when `event` does, since a queue cannot wait for an
/// event of another context.
fn mirror(event: &ClEvent, context: Handle) -> Status<Object> {
    extern "C" fn complete(_: *mut c_void, _: i32, mirror: *mut c_void) {
        // SAFETY: the driver calls this once, with the box that was given up below.
        let mirror = unsafe { Box::from_raw(mirror.cast::<Object>()) };
        let _ = set_user_event_status(raw(mirror.handle()), CL_COMPLETE);
    }
    // SAFETY: the new event's reference is ours.
    let mirror = unsafe { Object::adopt(Kind::EVENT, create_user_event(raw(context))?) };
    let shared = Box::into_raw(Box::new(mirror.try_clone()?));
    set_event_callback(event.object.raw(), CL_COMPLETE, complete, shared.cast())
        // SAFETY: the driver has refused the box, so it is still ours.
        .inspect_err(|_| drop(unsafe { Box::from_raw(shared) }))?;
    Ok(mirror)
}
