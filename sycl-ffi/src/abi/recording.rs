//! Queues that record their commands for a graph, and do not run them.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use sycl::hal::{expect_parent, lock};
use sycl::untyped::Recording;
use sycl::{Context, Device, Queue};

use super::arguments::invalid;
use super::handle::*;
use super::status::{guarded, sycl_status_t};

/// Each queue that is recording, with its recording's own queue.
static RECORDERS: Mutex<Vec<(Queue, Queue)>> = Mutex::new(Vec::new());

/// Whether any queue is recording, so that other submissions take no lock.
static IS_ANY_RECORDING: AtomicBool = AtomicBool::new(false);

/// The recording behind a handle. Its queues stop recording when it is dropped.
pub(super) struct HeldRecording(pub Recording);

impl Drop for HeldRecording {
    fn drop(&mut self) {
        stop(|_, recorder| recorder == self.0.queue());
    }
}

/// The queue that takes the commands of `queue`, if that is recording.
#[inline]
pub(super) fn recorder_for(queue: &Queue) -> Option<Queue> {
    #[cold]
    fn find(queue: &Queue) -> Option<Queue> {
        expect_parent().ok()?;
        lock(&RECORDERS).iter().find(|it| it.0 == *queue).map(|it| it.1.clone())
    }
    IS_ANY_RECORDING.load(Ordering::Relaxed).then(|| find(queue))?
}

/// Ends the recording of each queue that `is_chosen` accepts along with its recorder.
fn stop(is_chosen: impl Fn(&Queue, &Queue) -> bool) {
    if expect_parent().is_ok() {
        let mut all = lock(&RECORDERS);
        let stopped = Vec::from_iter(all.extract_if(.., |it| is_chosen(&it.0, &it.1)));
        IS_ANY_RECORDING.store(!all.is_empty(), Ordering::Relaxed);
        // Dropping a queue may wait, and may call its error handler.
        drop(all);
        drop(stopped);
    }
}

/// An empty recording for one device. With a null `context` it is in the device's default one.
#[unsafe(no_mangle)]
pub extern "C" fn sycl_recording_create(
    context: Option<&sycl_context_t>,
    device: Option<&sycl_device_t>,
    result: Option<&mut *mut sycl_recording_t>,
) -> sycl_status_t {
    create(result, || {
        let device = get::<Device>(device, "device")?;
        let given = get_if_given::<Context>(context, "context")?.cloned();
        let context = given.map_or_else(|| device.default_context(), Ok)?;
        Recording::new(&context, device).map(HeldRecording)
    })
}

/// From now on the queue's launches, fills, copies and native commands do not run, but are added to
/// `recording`, which is of the same context and device. Several queues can add to one. Their events cannot
/// be waited for, and whatever needs the host, such as a wait or a host task, is refused.
#[unsafe(no_mangle)]
pub extern "C" fn sycl_queue_begin_recording(
    queue: Option<&sycl_queue_t>,
    recording: Option<&sycl_recording_t>,
) -> sycl_status_t {
    guarded(|| {
        expect_parent()?;
        let queue = get::<Queue>(queue, "queue")?;
        let recorder = get::<HeldRecording>(recording, "recording")?.0.queue();
        if (queue.context(), queue.device()) != (recorder.context(), recorder.device()) {
            return Err(invalid(
                "cannot record with this queue: the graph is for another context or device. Use a \
                 queue of those.",
            ));
        }
        let mut all = lock(&RECORDERS);
        match all.iter().find(|it| it.0 == *queue) {
            Some(known) if known.1 == *recorder => {}
            Some(_) => {
                return Err(invalid(
                    "the queue is recording another graph. End that recording first.",
                ));
            }
            None => all.push((queue.clone(), recorder.clone())),
        }
        IS_ANY_RECORDING.store(true, Ordering::Relaxed);
        Ok(())
    })
}

/// Makes the queue run its commands again, if it was adding them to `recording`. With a null `queue` it does
/// so for all that were, as the recording's last release does.
#[unsafe(no_mangle)]
pub extern "C" fn sycl_queue_end_recording(
    queue: Option<&sycl_queue_t>,
    recording: Option<&sycl_recording_t>,
) -> sycl_status_t {
    guarded(|| {
        let queue = get_if_given::<Queue>(queue, "queue")?;
        let own = get::<HeldRecording>(recording, "recording")?.0.queue();
        if queue.and_then(recorder_for).is_some_and(|recorder| recorder != *own) {
            return Err(invalid("the queue is recording another graph. End it with that one."));
        }
        stop(|it, recorder| recorder == own && queue.is_none_or(|queue| queue == it));
        Ok(())
    })
}
