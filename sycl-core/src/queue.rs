use std::cmp::Reverse;
use std::fmt;
use std::io::Write;
use std::sync::{Arc, Mutex};

use crate::context::DeviceState;
use crate::hal::{Address, Command, Fence, QueueImpl, lock};
use crate::order::{
    Access, ErrorHandler, Gate, Stamp, Submission, Timeline, Usage, is_in_a_step, is_late,
};
use crate::storage::{Intent, Placements, Storage};
use crate::{
    Backend, Buffer, Context, Device, Errc, Error, Event, Interop, Pod, Result,
    compare_by_identity, fill,
};

/// Runs commands on one device, in order. It is exactly one native queue.
///
/// A command reaches the driver inside the call that submits it, unless it is
/// [held back](Queue::flush), and that call does not wait. Use
/// several queues for overlap: commands that conflict on a buffer still run in submission order.
///
/// Dropping the last clone waits for the queue's commands, unless the queue was imported.
#[derive(Clone)]
pub struct Queue(Arc<Inner>);

// The fields drop in this order: the native queue goes before its context.
struct Inner {
    /// What reductions pass from their first launch to their second.
    partial_results: Mutex<Option<Buffer<u64>>>,
    gate: Arc<Gate>,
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
        let gate = Gate::new(context, native()?);
        Ok(Self(Arc::new(Inner {
            timeline: Timeline::new((context, device.clone()), shared.clone(), &gate, imported),
            partial_results: Mutex::new(None),
            gate,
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

    /// The context that its commands run in.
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
    pub(crate) fn submit_placed(
        &self,
        uses: &[Use<'_>],
        placements: Placements<'_>,
        enqueue: impl FnOnce(&mut Submission<'_>) -> Result<()>,
    ) -> Result<Event> {
        let Inner { gate, timeline, context, .. } = &*self.0;
        let mut conflicts = Vec::new();
        for &(usage, access) in uses {
            lock(usage).conflicts(access, Some(timeline), &mut conflicts)?;
        }
        if !conflicts.is_empty() {
            self.follow(conflicts)?;
        }

        let mut submission = timeline.begin(gate)?;
        placements.around(&mut submission, enqueue)?;
        let turn = submission.turn.take();
        let (serial, event) = submission.commit(context);
        for &(usage, access) in uses {
            lock(usage).record(access, timeline, serial);
        }
        if let Some(turn) = turn {
            turn.take();
        }
        if !placements.is_empty() {
            placements.settle(&Stamp { timeline: timeline.clone(), serial });
        }
        Ok(event)
    }

    /// Submits a command that runs on the host.
    pub(crate) fn run_on_host(
        &self,
        uses: &[Use<'_>],
        placements: Placements<'_>,
        task: impl FnOnce() -> Result<()> + Send + 'static,
    ) -> Result<Event> {
        // If it is refused, the task must not be dropped under the queue's lock.
        let mut task = Some(task);
        self.submit_placed(uses, placements, |submission| {
            submission.fence_earlier_commands()?;
            task.take().map_or(Ok(()), |task| submission.gate.run_on_host(task))
        })
    }

    /// Orders the queue after `commands`. Returns the last wait's event, if any wait was needed.
    pub(crate) fn follow(&self, mut commands: Vec<Stamp>) -> Result<Option<Event>> {
        // One fence for each other timeline is enough, after the last of its commands.
        commands.retain(|stamp| !Arc::ptr_eq(&stamp.timeline, self.timeline()));
        commands.sort_by_key(|stamp| (Arc::as_ptr(&stamp.timeline), Reverse(stamp.serial)));
        commands.dedup_by_key(|stamp| Arc::as_ptr(&stamp.timeline));
        let mut last = None;
        for Stamp { timeline, serial } in commands {
            let is_near = timeline.is_in(self.context());
            // A context that has gone has waited for its commands.
            let other = timeline.context().filter(|_| !is_near);
            if !is_near && (other.is_none() || timeline.poll(serial)?) {
                continue;
            }
            // The next wait must not find the last one's event kept.
            drop(last.take());
            let fence = timeline.fence_after(serial)?;
            last = fence.map(|fence| self.wait_for_fence(&fence, other, false)).transpose()?;
        }
        Ok(last)
    }

    /// A command that holds the queue until `fence` is reached, on the device unless it is
    /// of an `other` context.
    fn wait_for_fence(
        &self,
        fence: &Fence,
        other: Option<Context>,
        is_foreign: bool,
    ) -> Result<Event> {
        let is_near = other.is_none();
        let Inner { gate, timeline, context, .. } = &*self.0;
        let mut submission = timeline.begin(gate)?;
        if is_foreign || !is_near || is_late(fence) {
            submission.fence_earlier_commands()?;
        }
        match other {
            // SAFETY: the fence is of this context, and is kept below if the driver needs it.
            None => unsafe { gate.enqueue(Command::Wait(fence))? },
            Some(other) => gate.follow_on_host(fence, other)?,
        }
        let (serial, event) = submission.commit(context);
        if is_near && !fence.may_drop_in_use() {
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
        let mut placements = Placements::default();
        let start = Address {
            memory: storage.place_on(self, Intent::Replace, &mut placements)?,
            offset: 0,
        };
        self.submit_placed(&[storage.use_for(Access::Write)], placements, |submission| {
            // SAFETY: the range is the whole buffer, which is ordered and retained.
            unsafe { fill::enqueue(submission.gate, start, storage.bytes(), element) }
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
        let (mut placements, bytes) = (Placements::default(), to.bytes());
        let uses = [from.use_for(Access::Read), to.use_for(Access::Write)];
        let from =
            Address { memory: from.place_on(self, Intent::Read, &mut placements)?, offset: 0 };
        let to =
            Address { memory: to.place_on(self, Intent::Replace, &mut placements)?, offset: 0 };
        self.submit_placed(&uses, placements, |submission| match bytes {
            0 => Ok(()),
            // SAFETY: two distinct whole buffers of one size, which are ordered and retained.
            _ => unsafe { submission.gate.enqueue(Command::Copy { from, to, bytes }) },
        })
    }

    /// An event that completes after all that is in the queue now, foreign work included.
    pub fn marker(&self) -> Result<Event> {
        self.submit_placed(&[], Placements::default(), |_| Ok(()))
    }

    /// Holds this queue's later commands until `event` completes, which may be of any context. The
    /// call does not wait.
    pub fn wait_for(&self, event: &Event) -> Result<Event> {
        match event.command() {
            Some(command) => self.follow(vec![command.clone()])?.map_or_else(|| self.marker(), Ok),
            None => self.wait_for_fence(
                event.fence()?,
                Some(event.context().clone()).filter(|it| it != self.context()),
                true,
            ),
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

    /// Blocks until every command submitted so far has reached the driver.
    ///
    /// A command is held back while it waits for a host task or for another context, and so is all
    /// that follows it. Foreign work that goes straight onto the native queue would overtake those.
    pub fn flush(&self) -> Result<()> {
        self.0.gate.flush()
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
    /// Foreign work that is enqueued on it runs in order with this queue's commands. It calls
    /// [`Queue::flush`], and so must you after any later command that may be held back.
    pub fn get_native<B: Interop>(&self) -> Result<B::Queue> {
        B::BACKEND.expect(self.backend(), "queue")?;
        self.0.timeline.expose()?;
        self.flush()?;
        Ok(B::queue(&**self.0.gate.native()))
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        let finished = if self.imported { self.gate.flush() } else { self.timeline.finish() };
        // A task may have the last clone of the queue that it is holding up.
        let finished = if is_in_a_step() && self.timeline.is_holding() { Ok(()) } else { finished };
        let native = self.gate.native();
        // A queue that must outlive its work must outlive the foreign work too.
        let (last, closed) = self.timeline.close(self.imported && !native.may_drop_in_use());
        let remains = Remains {
            timeline: self.timeline.clone(),
            handler: lock(&self.handler).take(),
            error: finished.and(closed).err(),
            _native: (!native.may_drop_in_use()).then(|| native.clone()),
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
            self.0.gate.native().handle(),
            self.device().name()
        )
    }
}
