use std::ffi::c_void;
use std::ptr::null;
use std::sync::Arc;

use opencl3::command_queue::*;
use opencl3::event::{
    CL_COMPLETE, CL_EVENT_COMMAND_EXECUTION_STATUS, get_event_data, wait_for_events,
};
use sycl_core::hal::{Command, EventImpl, Fence, Handle, QueueImpl, ours};
use sycl_core::{Device, Result};

use crate::driver::{Explain, Status, number};
use crate::kernel::ClKernel;
use crate::object::{Kind, Object, raw};

/// The size of OpenCL's largest type, `double16`.
const MAX_FILL_PATTERN: usize = 128;

pub struct ClQueue {
    pub object: Object,
    /// Only an imported queue can be. Barriers around each command then keep it in order.
    pub out_of_order: bool,
}

impl ClQueue {
    pub fn create(context: &Object, device: &Device) -> Status<Self> {
        // SAFETY: the core checked that the device is in the context. The new reference is ours.
        let object = unsafe {
            Object::adopt(
                Kind::QUEUE,
                create_command_queue(context.raw(), raw(device.handle()), 0)?,
            )
        };
        Ok(Self { object, out_of_order: false })
    }

    pub fn raw(&self) -> *mut c_void {
        self.object.raw()
    }

    fn keep_order(&self) -> Status {
        if self.out_of_order {
            // SAFETY: the list is empty, and the new event is ours.
            unsafe { ClEvent::adopt(enqueue_barrier_with_wait_list(self.raw(), 0, null()))? };
        }
        Ok(())
    }

    /// # Safety
    /// As for [`QueueImpl::enqueue`].
    unsafe fn enqueue_unordered(&self, command: Command<'_>) -> Result<ClEvent> {
        let queue = self.raw();
        // SAFETY: the caller's promise. Each call returns a new event that is ours.
        unsafe {
            match command {
                Command::Launch(launch) => ours::<ClKernel>(launch.kernel).launch(queue, &launch),
                Command::Dispatch(dispatch) => {
                    ours::<ClKernel>(dispatch.kernel).dispatch(queue, &dispatch)
                }
                Command::Fill { to, bytes, pattern } => {
                    let (memory, size, pattern) =
                        (raw(to.memory), pattern.len(), pattern.as_ptr().cast());
                    ClEvent::adopt(enqueue_fill_buffer(
                        queue,
                        memory,
                        pattern,
                        size,
                        to.offset,
                        bytes,
                        0,
                        null(),
                    ))
                    .or_cannot("fill a buffer")
                }
                Command::Copy { from, to, bytes } => {
                    let (source, target) = (raw(from.memory), raw(to.memory));
                    let copy = enqueue_copy_buffer(
                        queue,
                        source,
                        target,
                        from.offset,
                        to.offset,
                        bytes,
                        0,
                        null(),
                    );
                    ClEvent::adopt(copy).or_cannot("copy a buffer")
                }
                Command::Wait(fence) => {
                    ClEvent::adopt(enqueue_barrier_with_wait_list(queue, 1, &raw(fence.handle())))
                        .or_cannot("order a queue after an event")
                }
            }
        }
    }
}

impl QueueImpl for ClQueue {
    fn handle(&self) -> Handle {
        self.object.handle()
    }

    unsafe fn enqueue(&self, command: Command<'_>) -> Result<()> {
        self.keep_order().or_cannot("order a queue")?;
        // SAFETY: the caller's promise.
        let enqueued = unsafe { self.enqueue_unordered(command)? };
        // Without a flush, a driver may hold the command until somebody waits.
        self.keep_order().and_then(|()| flush(self.raw())).or_cannot("flush a queue").inspect_err(
            |_| {
                let _ = enqueued.wait();
            },
        )
    }

    fn record(&self, _: Option<Fence>) -> Result<Fence> {
        // SAFETY: the list is empty, and the new event is ours.
        let marker =
            unsafe { ClEvent::adopt(enqueue_marker_with_wait_list(self.raw(), 0, null())) };
        let marker = marker.or_cannot("record an event")?;
        flush(self.raw()).or_cannot("flush a queue")?;
        Ok(Arc::new(marker))
    }

    fn finish(&self) -> Result<()> {
        finish(self.raw()).or_cannot("wait for a queue")
    }

    fn lend(&self, work: &mut dyn FnMut()) -> Result<()> {
        self.keep_order().or_cannot("order a queue")?;
        work();
        self.keep_order().and_then(|()| flush(self.raw())).or_cannot("flush a queue")
    }

    fn max_fill_pattern(&self) -> usize {
        MAX_FILL_PATTERN
    }

    fn may_drop_in_use(&self) -> bool {
        self.object.may_drop_in_use()
    }
}

pub struct ClEvent(pub Object);

impl ClEvent {
    /// # Safety
    /// The caller gives up its reference to the event.
    pub unsafe fn adopt(event: Status<*mut c_void>) -> Status<Self> {
        // SAFETY: the caller's promise.
        Ok(Self(unsafe { Object::adopt(Kind::EVENT, event?) }))
    }
}

impl EventImpl for ClEvent {
    fn handle(&self) -> Handle {
        self.0.handle()
    }

    fn wait(&self) -> Result<()> {
        wait_for_events(&[self.0.raw()]).or_cannot("wait for an event")
    }

    fn is_complete(&self) -> Result<bool> {
        // A negative status is the command's error.
        number(get_event_data(self.0.raw(), CL_EVENT_COMMAND_EXECUTION_STATUS))
            .and_then(
                |status: i32| if status < 0 { Err(status) } else { Ok(status == CL_COMPLETE) },
            )
            .or_cannot("poll an event")
    }
}
