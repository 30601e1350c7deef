use std::fmt;
use std::io::Write;
use std::sync::{Arc, Mutex};

use crate::buffer::Storage;
use crate::context::DeviceState;
use crate::hal::{Command, Fence, QueueImpl, lock};
use crate::order::{Access, ErrorHandler, Stamp, Submission, Timeline, Usage};
use crate::{
    Backend, Buffer, Context, Device, Errc, Error, Event, Interop, Pod, Result,
    compare_by_identity, fill,
};

/// Runs commands on one device, in order. It is exactly one native queue.
///
/// A command reaches the driver inside the call that submits it, and that call does not wait. Use
/// several queues for overlap: commands that conflict on a buffer still run in submission order.
///
/// Dropping the last clone waits for the queue's commands, unless the queue was imported.
#[derive(Clone)]
pub struct Queue(Arc<Inner>);

// The fields drop in this order: the native queue goes before its context.
struct Inner {
    /// What reductions pass from their first launch to their second.
    partial_results: Mutex<Option<Buffer<u64>>>,
    native: Arc<dyn QueueImpl>,
    timeline: Arc<Timeline>,
    shared: Arc<DeviceState>,
    handler: Mutex<Option<ErrorHandler>>,
    imported: bool,
    device: Device,
    context: Context,
}

compare_by_identity!(Queue, |queue| &*queue.0);

/// A buffer or a kernel that a command uses.
pub(crate) type Use<'a> = (&'a Mutex<Usage>, Access);

impl Queue {
    /// A new queue in the device's default context.
    pub fn new(device: &Device) -> Result<Self> {
        Self::with_context(&device.default_context()?, device)
    }

    /// A new queue for one of `context`'s devices.
    pub fn with_context(context: &Context, device: &Device) -> Result<Self> {
        Self::assemble(context, device, false, || context.native().create_queue(device))
    }

    /// Wraps an imported queue. `wrap` runs last, so that a failure leaves the handle alone.
    #[doc(hidden)]
    pub fn from_hal(
        context: &Context,
        device: &Device,
        wrap: impl FnOnce() -> Result<Arc<dyn QueueImpl>>,
    ) -> Result<Self> {
        Self::assemble(context, device, true, wrap)
    }

    fn assemble(
        context: &Context,
        device: &Device,
        imported: bool,
        native: impl FnOnce() -> Result<Arc<dyn QueueImpl>>,
    ) -> Result<Self> {
        let shared = context.state_of(device)?.clone();
        context.releases().sweep();
        let native = native()?;
        Ok(Self(Arc::new(Inner {
            timeline: Timeline::new(device.clone(), shared.clone(), native.clone(), imported),
            partial_results: Mutex::new(None),
            native,
            shared,
            handler: Mutex::new(None),
            imported,
            device: device.clone(),
            context: context.clone(),
        })))
    }

    /// The driver API.
    pub fn backend(&self) -> Backend {
        self.0.device.backend()
    }

    /// The device that runs the commands.
    pub fn device(&self) -> &Device {
        &self.0.device
    }

    /// The context whose buffers and events this queue can use.
    pub fn context(&self) -> &Context {
        &self.0.context
    }

    pub(crate) fn timeline(&self) -> &Arc<Timeline> {
        &self.0.timeline
    }

    pub(crate) fn device_state(&self) -> &DeviceState {
        &self.0.shared
    }

    pub(crate) fn partial_results(&self) -> &Mutex<Option<Buffer<u64>>> {
        &self.0.partial_results
    }

    /// Submits one command, after the earlier commands that conflict with its `uses`.
    ///
    /// The caller holds the buffers' borrows, so nothing conflicting is submitted meanwhile, and no
    /// two queues' locks are ever held together.
    #[inline]
    pub(crate) fn submit(
        &self,
        uses: &[Use<'_>],
        enqueue: impl FnOnce(&mut Submission<'_>) -> Result<()>,
    ) -> Result<Event> {
        let Inner { native, timeline, context, .. } = &*self.0;
        let mut conflicts = Vec::new();
        for &(usage, access) in uses {
            lock(usage).conflicts(access, Some(timeline), &mut conflicts)?;
        }
        if !conflicts.is_empty() {
            self.follow(conflicts)?;
        }

        let mut submission = timeline.begin(&**native)?;
        enqueue(&mut submission)?;
        let (serial, event) = submission.commit(context);
        for &(usage, access) in uses {
            lock(usage).record(access, timeline, serial);
        }
        Ok(event)
    }

    /// Orders the queue after `conflicts`. Returns the last wait's event, if any wait was needed.
    pub(crate) fn follow(&self, conflicts: Vec<Stamp>) -> Result<Option<Event>> {
        let fences = fences_after(conflicts)?;
        fences.iter().try_fold(None, |_, fence| self.wait_for_fence(fence, false).map(Some))
    }

    /// A command that holds the queue until `fence` is reached.
    fn wait_for_fence(&self, fence: &Fence, is_foreign: bool) -> Result<Event> {
        let Inner { native, timeline, context, .. } = &*self.0;
        let mut submission = timeline.begin(&**native)?;
        if is_foreign {
            submission.fence_earlier_commands()?;
        }
        // SAFETY: callers check the context, and the fence is kept below if the driver needs it.
        unsafe { native.enqueue(Command::Wait(fence))? };
        let (serial, event) = submission.commit(context);
        if !fence.may_drop_in_use() {
            let wait = Stamp { timeline: timeline.clone(), serial };
            context.releases().after(vec![wait], Box::new(fence.clone()));
        }
        Ok(event)
    }

    /// Sets every element of `buffer` to `value`.
    pub fn fill<T: Pod>(&self, buffer: &mut Buffer<T>, value: T) -> Result<Event> {
        self.fill_bytes(buffer.storage(), bytemuck::bytes_of(&value))
    }

    fn fill_bytes(&self, storage: &Storage, element: &[u8]) -> Result<Event> {
        self.context().expect(storage.context(), "the buffer to fill")?;
        self.submit(&[storage.use_for(Access::Write)], |submission| {
            // SAFETY: the range is the whole buffer, and `submit` orders and retains it.
            unsafe { fill::enqueue(submission.native, storage.start(), storage.bytes(), element) }
        })
    }

    /// Copies `from` into `to`, which must be as long.
    pub fn copy<T: Pod>(&self, from: &Buffer<T>, to: &mut Buffer<T>) -> Result<Event> {
        if from.len() != to.len() {
            let message = format!(
                "cannot copy a buffer of {} elements into one of {}. Make their lengths equal.",
                from.len(),
                to.len()
            );
            return Err(Error::of(self.backend(), Errc::Invalid, message));
        }
        self.copy_bytes(from.storage(), to.storage())
    }

    fn copy_bytes(&self, from: &Storage, to: &Storage) -> Result<Event> {
        self.context().expect(from.context(), "the buffer to copy from")?;
        self.context().expect(to.context(), "the buffer to copy to")?;
        self.submit(&[from.use_for(Access::Read), to.use_for(Access::Write)], |submission| {
            if to.bytes() == 0 {
                return Ok(());
            }
            let command = Command::Copy { from: from.start(), to: to.start(), bytes: to.bytes() };
            // SAFETY: two distinct whole buffers of one size, which `submit` orders and retains.
            unsafe { submission.native.enqueue(command) }
        })
    }

    /// An event that completes after all that is in the queue now, foreign work included.
    pub fn marker(&self) -> Result<Event> {
        self.submit(&[], |_| Ok(()))
    }

    /// Holds this queue's later commands until `event` completes. The host does not wait.
    pub fn wait_for(&self, event: &Event) -> Result<Event> {
        self.context().expect(event.context(), "the event")?;
        match event.command() {
            Some(command) => self.follow(vec![command.clone()])?.map_or_else(|| self.marker(), Ok),
            None => self.wait_for_fence(event.fence()?, true),
        }
    }

    /// Blocks until all that is in the queue has finished, foreign work included.
    ///
    /// The queue reports each failed command once: this returns the oldest error that it has not
    /// reported yet, and the next call returns the next.
    pub fn wait(&self) -> Result<()> {
        self.0.timeline.finish()?;
        self.0.context.releases().sweep();
        self.0.timeline.report_next()
    }

    /// Whether every command submitted through this queue has finished, without blocking.
    ///
    /// It reports errors as [`Queue::wait`] does, for programs that synchronise natively.
    pub fn poll(&self) -> Result<bool> {
        let finished = self.0.timeline.poll(self.0.timeline.submitted())?;
        self.0.context.releases().sweep();
        self.0.timeline.report_next().map(|()| finished)
    }

    /// Sets what receives the errors that no call returned before the queue was dropped. The
    /// default prints them to standard error.
    pub fn set_error_handler(&self, handler: impl Fn(Error) + Send + Sync + 'static) {
        let replaced = lock(&self.0.handler).replace(Arc::new(handler));
        drop(replaced);
    }

    /// Lends the driver's handle for as long as the queue lives. It adds no reference.
    ///
    /// Foreign work that is enqueued on it runs in order with this queue's commands.
    pub fn get_native<B: Interop>(&self) -> Result<B::Queue> {
        B::BACKEND.expect(self.backend(), "queue")?;
        self.0.timeline.expose()?;
        Ok(B::queue(&*self.0.native))
    }
}

/// One fence for each timeline, after the last of its commands among `stamps`.
fn fences_after(mut stamps: Vec<Stamp>) -> Result<Vec<Fence>> {
    stamps.sort_by_key(|stamp| (Arc::as_ptr(&stamp.timeline), std::cmp::Reverse(stamp.serial)));
    stamps.dedup_by_key(|stamp| Arc::as_ptr(&stamp.timeline));
    stamps.iter().filter_map(|stamp| stamp.timeline.fence_after(stamp.serial).transpose()).collect()
}

impl Drop for Inner {
    fn drop(&mut self) {
        let finished = if self.imported { Ok(()) } else { self.timeline.finish() };
        // A queue that must outlive its work must outlive the foreign work too.
        let (last, closed) = self.timeline.close(self.imported && !self.native.may_drop_in_use());
        let remains = Remains {
            timeline: self.timeline.clone(),
            handler: lock(&self.handler).take(),
            error: finished.and(closed).err(),
            _native: (!self.native.may_drop_in_use()).then(|| self.native.clone()),
        };
        self.context.releases().sweep();
        self.context.releases().after(vec![last], Box::new(remains));
    }
}

/// What is left of a dropped queue until its commands have finished.
struct Remains {
    timeline: Arc<Timeline>,
    handler: Option<ErrorHandler>,
    error: Option<Error>,
    _native: Option<Arc<dyn QueueImpl>>,
}

impl Drop for Remains {
    fn drop(&mut self) {
        let errors = self.timeline.take_uncollected().into_iter().chain(self.error.take());
        // From a queue, `Platform` means that the driver has shut down because the process is
        // ending.
        for error in errors.filter(|error| error.code() != Errc::Platform) {
            match &self.handler {
                Some(handler) => handler(error),
                // Unlike `eprintln!`, this cannot panic.
                None => {
                    drop(writeln!(std::io::stderr(), "sycl: an error was never collected: {error}"))
                }
            }
        }
    }
}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Queue({}: {:#x} on {})",
            self.backend(),
            self.0.native.handle(),
            self.device().name()
        )
    }
}
