//! Command queues and their events.

use std::collections::VecDeque;
use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use cl3::command_queue::*;
use cl3::event::{
    CL_COMPLETE, CL_EVENT_COMMAND_EXECUTION_STATUS, CL_PROFILING_COMMAND_END, get_event_data,
    get_event_profiling_data, wait_for_events,
};
use cl3::memory::{CL_MEM_READ_WRITE, create_buffer};
use cl3::types::CL_NON_BLOCKING;
use sycl_core::Result;
use sycl_core::hal::{
    Address, BackendDevice, Command, EventImpl, Fence, Handle, QueueImpl, Rows, Timestamp, lock,
    ours,
};
use sycl_driver::status::wait_with_retry;

use crate::device::ClDevice;
use crate::driver::{Explain, Status, number};
use crate::enqueue;
use crate::exit::Call;
use crate::interop::size_in_bytes;
use crate::kernel::ClKernel;
use crate::object::{Kind, Object, raw};
use crate::pocl::{PoclFaults, overlap};
use crate::stack::with_large_stack;

/// The size of OpenCL's largest type, `double16`.
const MAX_FILL_PATTERN: usize = 128;

/// The last byte that a fill can reach. NVIDIA's driver cuts the offset and the size of a fill to
/// 32 bits, though not those of a copy.
const MAX_FILL_END: usize = u32::MAX as usize;

/// A fill past [`MAX_FILL_END`] is made of copies of this many bytes, which is a multiple of every
/// pattern's length.
const FILL_PIECE: usize = 16 << 20;

pub struct ClQueue {
    pub object: Object,
    /// Whether the native queue is out of order, as only an imported one can be. Barriers around
    /// each command then keep it in order.
    out_of_order: bool,
    /// The events that the queue waits for. They are kept to be checked, because if one fails
    /// `clFinish` may not report that the commands after it failed too.
    awaited: Mutex<VecDeque<ClEvent>>,
    pub pocl: PoclFaults,
    /// Whether foreign code has ever had the queue, or the queue has waited for foreign work. See
    /// [`overlap`].
    has_foreign_work: AtomicBool,
}

/// Whether the event has completed or failed. A failure's error is stored in `outcome`.
fn has_ended(event: &ClEvent, outcome: &mut Result<()>) -> bool {
    event.is_complete().unwrap_or_else(|error| {
        *outcome = Err(error);
        true
    })
}

impl ClQueue {
    /// A new queue with these `CL_QUEUE_*` properties.
    pub fn create(context: &Object, device: &BackendDevice, properties: u64) -> Result<Arc<Self>> {
        // SAFETY: the core checked that the device is in the context. The new reference is ours.
        let object = unsafe {
            let create =
                || create_command_queue(context.raw(), raw(device.info.handle), properties);
            Object::create(Kind::QUEUE, Call::NewWork, create).or_cannot("create a queue")?
        };
        Ok(Arc::new(Self::new(object, device, properties)))
    }

    pub fn new(object: Object, device: &BackendDevice, properties: u64) -> Self {
        Self {
            object,
            out_of_order: properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0,
            awaited: Mutex::default(),
            pocl: ClDevice::of(device).map(|it| it.pocl).unwrap_or_default(),
            has_foreign_work: AtomicBool::new(false),
        }
    }

    pub fn has_foreign_work(&self) -> bool {
        self.has_foreign_work.load(Ordering::Relaxed)
    }

    pub fn note_foreign_work(&self) {
        self.has_foreign_work.store(true, Ordering::Relaxed);
    }

    /// Forgets the awaited events that have ended, and returns the error of one that failed.
    fn check_awaited(&self) -> Result<()> {
        let mut outcome = Ok(());
        lock(&self.awaited).retain(|event| !has_ended(event, &mut outcome));
        outcome
    }

    /// As [`Self::check_awaited`], but only as far as the first event that has not ended, so that a
    /// backlog does not make each new wait slower.
    fn check_oldest_awaited(&self) -> Result<()> {
        let (mut awaited, mut outcome) = (lock(&self.awaited), Ok(()));
        while awaited.pop_front_if(|oldest| has_ended(oldest, &mut outcome)).is_some() {}
        outcome
    }

    /// Orders the queue's later commands after `event`. The event is polled first, because PoCL would wait
    /// for ever for an event that has failed already.
    fn follow(&self, event: &ClEvent) -> Result<()> {
        const ACTION: &str = "order a queue after an event";
        if event.follows_foreign_work {
            self.note_foreign_work();
        }
        let event = ClEvent { object: event.object.try_clone().or_cannot(ACTION)?, ..*event };
        if !self.check_oldest_awaited().and_then(|()| event.is_complete())? {
            enqueue::barrier(self, Some(&event.object)).or_cannot(ACTION)?;
            lock(&self.awaited).push_back(event);
        }
        Ok(())
    }

    pub fn raw(&self) -> *mut c_void {
        self.object.raw()
    }

    /// An event after all that is in the queue. The queue is flushed, so that others can wait for
    /// the event.
    fn marker(&self) -> Result<ClEvent> {
        let _guard = Call::FollowUp.admit().or_cannot("record an event")?;
        // SAFETY: the list is empty, and the new event is ours.
        let marker =
            unsafe { ClEvent::adopt(enqueue_marker_with_wait_list(self.raw(), 0, null())) };
        let mut marker = marker.or_cannot("record an event")?;
        marker.follows_foreign_work = self.has_foreign_work();
        flush(self.raw()).or_cannot("flush a queue").map(|()| marker)
    }

    /// Puts a barrier in an out-of-order queue.
    fn keep_order(&self) -> Status {
        if self.out_of_order { enqueue::barrier(self, None) } else { Ok(()) }
    }

    /// Fills a range that ends beyond `MAX_FILL_END`, by filling a small buffer and copying it repeatedly.
    ///
    /// # Safety
    /// As for [`QueueImpl::enqueue`], of a fill.
    unsafe fn fill_by_copies(&self, to: Address, bytes: usize, pattern: &[u8]) -> Status {
        let (queue, len) = (self.raw(), bytes.min(FILL_PIECE));
        let context = raw(number(get_command_queue_data(queue, CL_QUEUE_CONTEXT))?);
        // SAFETY: the caller's promise. The buffer and the events are new, and ours. A driver keeps a
        // released buffer until its commands have run.
        unsafe {
            let piece = create_buffer(context, CL_MEM_READ_WRITE, len, null_mut())?;
            let piece = Object::adopt(Kind::MEMORY, piece);
            let from = Address { memory: piece.handle(), offset: 0 };
            enqueue::fill(queue, from, len, pattern)?;
            self.keep_order()?;
            for done in (0..bytes).step_by(FILL_PIECE) {
                let to = Address { offset: to.offset + done, ..to };
                enqueue::copy(queue, from, to, len.min(bytes - done))?;
            }
        }
        Ok(())
    }

    /// Enqueues a command, without the barriers that keep an out-of-order queue in order.
    ///
    /// # Safety
    /// As for [`QueueImpl::enqueue`].
    unsafe fn enqueue_unordered(&self, command: Command<'_>) -> Result<()> {
        let queue = self.raw();
        // SAFETY: the caller's promise.
        unsafe {
            match command {
                Command::Launch(launch) => ours::<ClKernel>(launch.kernel).launch(self, &launch),
                Command::Dispatch(dispatch) => {
                    ours::<ClKernel>(dispatch.kernel).dispatch(self, &dispatch)
                }
                Command::Fill { to: Address { memory: 0, offset: to }, bytes, pattern } => {
                    let piece = MAX_FILL_END + 1 - MAX_FILL_PATTERN;
                    let fill = |done| {
                        enqueue::fill_pointer(queue, to + done, piece.min(bytes - done), pattern)
                    };
                    (0..bytes).step_by(piece).try_for_each(fill).or_cannot("fill memory")
                }
                Command::Copy {
                    from: from @ Address { memory: 0, .. },
                    to: to @ Address { memory: 0, .. },
                    bytes,
                } => enqueue::copy_pointers(queue, from.offset, to.offset, bytes)
                    .or_cannot("copy memory"),
                Command::Fill { to, bytes, pattern } => match to.offset + bytes > MAX_FILL_END {
                    true => self.fill_by_copies(to, bytes, pattern),
                    false => enqueue::fill(queue, to, bytes, pattern),
                }
                .or_cannot("fill a buffer"),
                Command::Copy { from: Address { memory: 0, offset: host }, to, bytes } => {
                    let copy = enqueue::write(queue, CL_NON_BLOCKING, raw(host), to, bytes);
                    copy.map(drop).or_cannot("copy from the host")
                }
                Command::Copy { from, to: Address { memory: 0, offset: host }, bytes } => {
                    let copy = enqueue::read(queue, CL_NON_BLOCKING, from, raw(host), bytes);
                    copy.map(drop).or_cannot("copy to the host")
                }
                Command::Copy { from, to, bytes } => {
                    enqueue::copy(queue, from, to, bytes).or_cannot("copy a buffer")
                }
                Command::Rows(rows) => enqueue::copy_rows(queue, &rows).or_cannot("copy a view"),
                Command::Replay(_) => unreachable!("this backend captures no graph"),
                Command::Wait(fence) => self.follow(ours(&**fence)),
            }
        }
    }
}

impl QueueImpl for ClQueue {
    fn handle(&self) -> Handle {
        self.object.handle()
    }

    unsafe fn enqueue(&self, command: Command<'_>) -> Result<()> {
        let _guard = Call::NewWork.admit().or_cannot("submit a command")?;
        with_large_stack(|| {
            self.keep_order().or_cannot("order a queue")?;
            // SAFETY: the caller's promise.
            unsafe { self.enqueue_unordered(command)? };
            // Without a flush, a driver may hold the command until somebody waits.
            let flushed = self.keep_order().and_then(|()| flush(self.raw()));
            flushed.or_cannot("flush a queue").inspect_err(|_| _ = finish(self.raw()))
        })
    }

    fn record(&self, _: Option<Fence>) -> Result<Fence> {
        Ok(Arc::new(self.marker()?))
    }

    fn timestamp(&self) -> Result<Box<dyn Timestamp>> {
        Ok(Box::new(self.marker()?))
    }

    /// Whether `clEnqueueCopyBufferRect` can make the copy. Within one buffer it needs equal
    /// pitches, so that case is left out. NVIDIA's driver also refuses a rectangle that does not
    /// lie within whole rows, counted from the buffer's start.
    fn takes_rows(&self, rows: &Rows) -> bool {
        let is_in_the_grid = |Address { memory, offset }, pitch: usize| {
            let size = size_in_bytes(raw(memory)).unwrap_or(0);
            offset % pitch + rows.bytes <= pitch && offset / pitch + rows.count <= size / pitch
        };
        rows.from.memory != rows.to.memory
            && ![rows.from.memory, rows.to.memory].contains(&0)
            && rows.is_small()
            && is_in_the_grid(rows.from, rows.from_pitch)
            && is_in_the_grid(rows.to, rows.to_pitch)
    }

    fn finish(&self) -> Result<()> {
        Call::FollowUp.run(|| finish(self.raw())).or_cannot("wait for a queue")?;
        if self.pocl.aborts_on_overlap {
            overlap::forget_finished();
        }
        self.check_awaited()
    }

    fn lend(&self, work: &mut dyn FnMut()) -> Result<()> {
        let _guard = Call::NewWork.admit().or_cannot("run a native command")?;
        self.keep_order().or_cannot("order a queue")?;
        with_large_stack(work);
        self.keep_order().and_then(|()| flush(self.raw())).or_cannot("flush a queue")
    }

    fn max_fill_pattern(&self) -> usize {
        MAX_FILL_PATTERN
    }

    fn may_drop_in_use(&self) -> bool {
        self.object.may_drop_in_use()
    }
}

impl Drop for ClQueue {
    fn drop(&mut self) {
        if self.pocl.aborts_on_overlap {
            overlap::forget_finished();
        }
    }
}

pub struct ClEvent {
    pub object: Object,
    /// Whether the event may depend on the application's own OpenCL work, which could hold it up for ever.
    pub follows_foreign_work: bool,
}

impl ClEvent {
    /// Wraps the event that a driver call returned, or passes on the call's error.
    ///
    /// # Safety
    /// The caller gives up its reference to the event.
    pub unsafe fn adopt(event: Status<*mut c_void>) -> Status<Self> {
        // SAFETY: the caller's promise.
        let object = unsafe { Object::adopt(Kind::EVENT, event?) };
        Ok(Self { object, follows_foreign_work: false })
    }
}

impl EventImpl for ClEvent {
    fn handle(&self) -> Handle {
        self.object.handle()
    }

    fn wait(&self) -> Result<()> {
        Call::FollowUp
            .run(|| wait_with_retry(|| wait_for_events(&[self.object.raw()])))
            .or_cannot("wait for an event")
    }

    fn is_complete(&self) -> Result<bool> {
        let ask = || get_event_data(self.object.raw(), CL_EVENT_COMMAND_EXECUTION_STATUS);
        // A negative status is the command's error.
        number(Call::FollowUp.run(ask))
            .and_then(
                |status: i32| if status < 0 { Err(status) } else { Ok(status == CL_COMPLETE) },
            )
            .or_cannot("learn that an event succeeded")
    }
}

/// As a timestamp, an event is a marker, and gives the time at which that ended.
impl Timestamp for ClEvent {
    fn wait(&self) -> Result<()> {
        EventImpl::wait(self)
    }

    fn since(&self, other: &dyn Timestamp) -> Result<f64> {
        let nanoseconds = |marker: &Self| {
            EventImpl::wait(marker)?;
            let ask = || get_event_profiling_data(marker.object.raw(), CL_PROFILING_COMMAND_END);
            number::<u64>(Call::FollowUp.run(ask)).or_cannot("read an event's time")
        };
        Ok(nanoseconds(self)?.wrapping_sub(nanoseconds(ours(other))?).cast_signed() as f64 / 1e9)
    }
}
