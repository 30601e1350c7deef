//! Holds a queue's commands back behind what a driver cannot wait for: a host task, or another
//! context.
//!
//! While it is open, a call goes straight to the driver. While it holds, each becomes a *step*, and
//! a thread that lives only so long runs the steps in order.

use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;
use std::time::Duration;

use super::{DeferredFence, OwnedCommand, Position, Progress, as_a_task, is_deferred};
use crate::backend::{
    Command, Errc, Error, Fence, MemoryImpl, QueueImpl, Result, lock, panic_text,
};
use crate::context::Context;
use crate::profile::DeferredTimestamp;

/// As much as a main thread usually has, since users' tasks run on it.
const STACK_SIZE: usize = 8 << 20;

const RETRY_INTERVAL: Duration = Duration::from_millis(1);

type Work = Box<dyn FnOnce(&dyn QueueImpl) -> Result<()> + Send>;

struct Step {
    /// The command whose error the step's is.
    serial: u64,
    work: Work,
    /// Whether it cannot block, and so needs no thread of its own.
    is_quick: bool,
}

// The fields drop in this order: the native queue goes before its context.
pub(crate) struct DeferredQueue {
    native: Arc<dyn QueueImpl>,
    backlog: Arc<Backlog>,
    /// The command that is being submitted. Its timeline's lock guards it, and every call but
    /// `flush` and `finish`.
    serial: AtomicU64,
    context: Context,
}

struct Backlog {
    /// Each with the native queue, which goes before its step counts as done.
    steps: Mutex<VecDeque<(Step, Arc<dyn QueueImpl>)>>,
    progress: Arc<Progress>,
}

/// The duty to run a gate's steps, which has the context so that it outlives them.
#[must_use]
pub(crate) struct StepRunner(Arc<Backlog>, Context);

impl DeferredQueue {
    pub fn new(context: &Context, native: Arc<dyn QueueImpl>) -> Arc<Self> {
        let backlog = Arc::new(Backlog { steps: Mutex::default(), progress: Arc::default() });
        Arc::new(Self { native, backlog, serial: AtomicU64::new(0), context: context.clone() })
    }

    pub fn progress(&self) -> &Arc<Progress> {
        &self.backlog.progress
    }

    /// For what does not depend on the order of commands.
    pub fn native(&self) -> &Arc<dyn QueueImpl> {
        &self.native
    }

    /// The native queue, if nothing is held back.
    #[inline]
    pub fn native_if_empty(&self) -> Option<&dyn QueueImpl> {
        (!self.backlog.progress.is_deferring()).then_some(&*self.native)
    }

    #[inline]
    pub(super) fn begin(&self, serial: u64) {
        self.serial.store(serial, Ordering::Relaxed);
    }

    /// Adds a step. Whoever adds the first gets the turn, which `start` may pass to a thread.
    fn add<T>(
        &self,
        (work, is_quick): (Work, bool),
        start: impl FnOnce(StepRunner) -> Result<T>,
    ) -> Result<(Position, Option<T>)> {
        let mut steps = lock(&self.backlog.steps);
        let runner = self
            .native_if_empty()
            .map(|_| start(StepRunner(self.backlog.clone(), self.context.clone())));
        let started = match runner.transpose() {
            Ok(started) => started,
            // Dropping a user's task here, under the timeline's lock, could deadlock.
            Err(error) => {
                std::mem::forget(work);
                return Err(error);
            }
        };
        let step = Step { serial: self.serial.load(Ordering::Relaxed), work, is_quick };
        steps.push_back((step, self.native.clone()));
        Ok((self.backlog.progress.add(), started))
    }

    fn defer(
        &self,
        work: impl FnOnce(&dyn QueueImpl) -> Result<()> + Send + 'static,
    ) -> Result<Position> {
        self.add((Box::new(work), false), |runner| runner.spawn()).map(|added| added.0)
    }

    /// # Safety
    /// As for [`QueueImpl::enqueue`], but a fence may also be one from [`DeferredQueue::record`].
    #[inline]
    pub unsafe fn enqueue(&self, command: Command<'_>) -> Result<()> {
        match (self.native_if_empty(), &command) {
            (_, Command::Wait(fence)) if DeferredFence::behind(fence).is_some() => {
                self.follow_deferred(fence)
            }
            // SAFETY: the caller's promise.
            (Some(native), _) => unsafe { native.enqueue(command) },
            // SAFETY: the caller's promise.
            (None, _) => unsafe { self.defer_command(command) },
        }
    }

    /// Leaves the command to a thread, as if it were held back.
    ///
    /// # Safety
    /// As for [`QueueImpl::enqueue`].
    #[cold]
    pub unsafe fn defer_command(&self, command: Command<'_>) -> Result<()> {
        let owned = OwnedCommand::new(command);
        // SAFETY: the caller's promise holds until the command has finished.
        self.defer(move |native| unsafe { owned.with_command(|it| enqueue_in_a_step(native, it)) })
            .map(drop)
    }

    fn follow_deferred(&self, fence: &Fence) -> Result<()> {
        let (is_due, fence) = (!is_deferred(fence), fence.clone());
        let follow = move |native: &dyn QueueImpl| {
            let Some(late) = DeferredFence::behind(&fence) else { return Ok(()) };
            late.position.wait_unchecked();
            let Some(recorded) = late.recorded.get() else { return Ok(()) };
            // SAFETY: it is of this context, and the core keeps it if the driver needs that.
            unsafe { enqueue_in_a_step(native, Command::Wait(recorded)) }
        };
        match self.native_if_empty().filter(|_| is_due) {
            Some(native) => follow(native),
            None => self.defer(follow).map(drop),
        }
    }

    /// Holds later commands until a fence of an `other` context is reached.
    pub fn follow_on_host(&self, fence: &Fence, other: Context) -> Result<()> {
        fence.expect_waitable()?;
        let kept = (fence.clone(), other);
        let follow = move |_: &dyn QueueImpl| {
            // Taken whole, so that the fence goes before its context.
            let (fence, _) = &{ kept };
            DeferredFence::behind(fence).inspect(|late| late.position.wait_unchecked());
            wait_with_retries(fence)
        };
        self.defer(follow).map(drop)
    }

    /// Waits for all that is before it, and gives `task` the outcome. Later commands are held until then.
    pub fn run_on_host(
        &self,
        task: impl FnOnce(Result<()>) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        let run = |native: &dyn QueueImpl| {
            let drained = native.finish();
            as_a_task(|| task(drained))
        };
        self.defer(run).map(drop)
    }

    /// Fails the command if `test` fails in its turn. The rest of the command still runs.
    pub fn check(&self, test: impl FnOnce() -> Result<()> + Send + 'static) -> Result<()> {
        if self.native_if_empty().is_some() { test() } else { self.defer(|_| test()).map(drop) }
    }

    /// Puts the error of the command's steps so far, if any, into `slot`, in its turn.
    pub fn share_error(&self, slot: Arc<OnceLock<Error>>) -> Result<()> {
        let (progress, serial) = (self.progress().clone(), self.serial.load(Ordering::Relaxed));
        self.check(move || {
            let _ = progress.error_of(serial).map(|error| slot.set(error));
            Ok(())
        })
    }

    /// As [`QueueImpl::hold`], for a queue that always does.
    pub fn hold_memory(&self, memory: &Arc<dyn MemoryImpl>) -> bool {
        if let Some(native) = self.native_if_empty() {
            return native.hold(memory);
        }
        let memory = memory.clone();
        let hold = move |native: &dyn QueueImpl| {
            if native.hold(&memory) { Ok(()) } else { native.finish() }
        };
        self.defer(hold).is_ok()
    }

    /// Lets `work` have the native queue to itself, in its turn. If that is now, the caller gets the
    /// turn, to take once it has let go of the timeline.
    pub fn lend(
        &self,
        work: impl FnOnce(&dyn QueueImpl) -> Result<()> + Send + 'static,
    ) -> Result<Option<StepRunner>> {
        self.add((Box::new(|native| as_a_task(|| work(native))), false), Ok).map(|added| added.1)
    }

    /// As [`QueueImpl::record`].
    #[inline]
    pub fn record(&self, spare: Option<Fence>) -> Result<Fence> {
        if let Some(native) = self.native_if_empty() {
            return native.record(spare.filter(|spare| DeferredFence::behind(spare).is_none()));
        }
        let recorded = Arc::new(OnceLock::new());
        let slot = recorded.clone();
        let record = move |native: &dyn QueueImpl| match native.record(None) {
            Ok(fence) => {
                slot.get_or_init(|| fence);
                Ok(())
            }
            Err(_) => native.finish(),
        };
        let (position, _) = self.add((Box::new(record), true), |runner| runner.spawn())?;
        Ok(Arc::new(DeferredFence { position, recorded }))
    }

    /// Takes a timestamp in its turn. A failure is the timestamp's alone.
    pub fn timestamp(&self) -> DeferredTimestamp {
        let mark = DeferredTimestamp::default();
        let slot = mark.clone();
        let take = move |native: &dyn QueueImpl| {
            slot.get_or_init(|| native.timestamp());
            Ok(())
        };
        let taken = match self.native_if_empty() {
            Some(native) => take(native),
            None => self.add((Box::new(take), true), |runner| runner.spawn()).map(drop),
        };
        let _ = taken.map_err(|error| mark.set(Err(error)));
        mark
    }

    /// The position after all that is held back now, if anything is.
    #[inline]
    pub(super) fn end(&self) -> Option<Position> {
        self.native_if_empty().is_none().then(|| self.backlog.progress.end())
    }

    /// Blocks until all that is held back now has reached the driver.
    pub fn flush(&self) -> Result<()> {
        self.end().map_or(Ok(()), |end| end.wait())
    }

    /// As [`QueueImpl::finish`].
    #[inline]
    pub fn finish(&self) -> Result<()> {
        self.flush().and_then(|()| self.native.finish())
    }
}

/// Waits for a fence that later steps must not overtake. A wait that fails may leave the work running,
/// so it is tried again for as long as the driver says that.
fn wait_with_retries(fence: &Fence) -> Result<()> {
    fence.wait().inspect_err(|_| {
        while matches!(fence.is_complete(), Ok(false)) && fence.wait().is_err() {
            thread::sleep(RETRY_INTERVAL);
        }
    })
}

/// Later steps go on whatever happens here, and must not overtake a fence.
///
/// # Safety
/// As for [`QueueImpl::enqueue`].
unsafe fn enqueue_in_a_step(native: &dyn QueueImpl, command: Command<'_>) -> Result<()> {
    let fence = if let Command::Wait(fence) = command { Some(fence) } else { None };
    // SAFETY: the caller's promise.
    unsafe { native.enqueue(command) }.inspect_err(|_| drop(fence.map(wait_with_retries)))
}

impl StepRunner {
    fn spawn(&self) -> Result<()> {
        self.1.devices()[0].renew_exit_hook();
        let runner = Self(self.0.clone(), self.1.clone());
        let thread = thread::Builder::new().name("sycl-queue".into()).stack_size(STACK_SIZE);
        thread.spawn(move || while runner.run_next() {}).map(drop).map_err(|error| {
            let message = format!(
                "cannot start a thread for a host task, or for a wait on another context: {error}. \
                 Use fewer queues at once, or raise the limit on threads."
            );
            Error::of(self.1.backend(), Errc::Runtime, message)
        })
    }

    /// Runs the first step on this thread, and leaves any that may block to a new one.
    pub fn run_first(self) {
        let is_next_quick = || lock(&self.0.steps).front().is_some_and(|next| next.0.is_quick);
        while self.run_next() && (is_next_quick() || self.spawn().is_err()) {}
    }

    /// Returns whether there is another step.
    fn run_next(&self) -> bool {
        let Backlog { steps, progress } = &*self.0;
        let (Step { serial, work, .. }, native) =
            lock(steps).pop_front().expect("a turn has a step");
        let run = AssertUnwindSafe(move || work(&*native));
        let outcome =
            progress.inside(|| panic::catch_unwind(run).unwrap_or_else(|it| Err(panicked(it))));
        // With this lock, whoever adds a step either sees the gate open or is seen here.
        let _steps = lock(steps);
        progress.advance(outcome.err().map(|error| (serial, error)))
    }
}

pub(crate) fn panicked(payload: Box<dyn std::any::Any + Send>) -> Error {
    let message = format!(
        "a host task or a native command panicked: {}. The buffers that it writes are incomplete; \
         the queue is still usable.",
        panic_text(&*payload).unwrap_or("no message")
    );
    // Dropping a value of the user's may panic again.
    let _ = panic::catch_unwind(AssertUnwindSafe(|| drop(payload))).map_err(std::mem::forget);
    Error::new(Errc::Runtime, message)
}
