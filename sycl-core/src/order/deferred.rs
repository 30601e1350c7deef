//! Defers a queue's commands behind what a driver cannot wait for: a host task, or another context.
//!
//! While nothing is deferred, a call goes straight to the driver. Otherwise it becomes a *step* in
//! a backlog. A thread runs the steps in order, and ends when none is left.

use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;
use std::time::Duration;

use super::{DeferredFence, OwnedCommand, Progress, ProgressPoint, as_a_task, is_deferred};
use crate::backend::{
    Command, Errc, Error, Fence, MemoryImpl, QueueImpl, Result, lock, panic_text,
};
use crate::context::Context;
use crate::profile::DeferredTimestamp;

/// The stack of the thread that runs steps. Users' tasks run on it, so it is as large as a main
/// thread's usually is.
const STACK_SIZE: usize = 8 << 20;

/// The pause before a failed wait for a fence is tried again.
const RETRY_INTERVAL: Duration = Duration::from_millis(1);

/// What a step does with the native queue.
pub(crate) trait Work: FnOnce(&dyn QueueImpl) -> Result<()> + Send + 'static {}
impl<F: FnOnce(&dyn QueueImpl) -> Result<()> + Send + 'static> Work for F {}

struct Step {
    /// The command that the step is part of, and that fails if the step does.
    serial: u64,
    work: Box<dyn Work>,
    blocking: Blocking,
    /// The native queue that `work` gets. This clone is dropped before the step counts as done, so that
    /// no native queue outlives a wait for its steps.
    native: Arc<dyn QueueImpl>,
}

/// Whether a step can block. One that cannot may run on the submitting thread.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Blocking {
    Never,
    Possible,
}

/// A native queue, and the steps that have yet to reach it. Every call but `flush` and `finish`
/// needs the timeline's lock.
// The fields drop in this order: the native queue goes before its context.
pub(crate) struct DeferredQueue {
    native: Arc<dyn QueueImpl>,
    backlog: Arc<Backlog>,
    /// The serial of the command that is being submitted, which new steps belong to.
    serial: AtomicU64,
    context: Context,
}

#[derive(Default)]
struct Backlog {
    steps: Mutex<VecDeque<Step>>,
    progress: Arc<Progress>,
}

/// The right and the duty to run a queue's steps until none is left. A queue with steps has exactly
/// one runner, which keeps the context alive.
#[must_use]
#[derive(Clone)]
pub(crate) struct StepRunner {
    backlog: Arc<Backlog>,
    context: Context,
}

impl DeferredQueue {
    pub fn new(context: &Context, native: Arc<dyn QueueImpl>) -> Arc<Self> {
        let (backlog, serial) = Default::default();
        Arc::new(Self { native, backlog, serial, context: context.clone() })
    }

    pub fn progress(&self) -> &Arc<Progress> {
        &self.backlog.progress
    }

    /// The native queue, for calls that do not depend on the order of commands.
    pub fn native(&self) -> &Arc<dyn QueueImpl> {
        &self.native
    }

    /// The native queue, if nothing is deferred, so that a call on it comes in order.
    #[inline]
    pub fn native_if_empty(&self) -> Option<&dyn QueueImpl> {
        (!self.backlog.progress.is_deferring()).then_some(&*self.native)
    }

    /// Makes the steps that are added from now on part of command `serial`.
    #[inline]
    pub(super) fn begin(&self, serial: u64) {
        self.serial.store(serial, Ordering::Relaxed);
    }

    /// Adds a step, and returns the position after it. If the queue had no step, `start` gets the runner
    /// that must now run them.
    fn add(
        &self,
        work: impl Work,
        blocking: Blocking,
        start: impl FnOnce(StepRunner) -> Result<()>,
    ) -> Result<ProgressPoint> {
        let mut steps = lock(&self.backlog.steps);
        let runner = || StepRunner { backlog: self.backlog.clone(), context: self.context.clone() };
        if let Some(Err(error)) = self.native_if_empty().map(|_| start(runner())) {
            // Dropping a user's task here, under the timeline's lock, could deadlock.
            std::mem::forget(work);
            return Err(error);
        }
        let (serial, native) = (self.serial.load(Ordering::Relaxed), self.native.clone());
        steps.push_back(Step { serial, work: Box::new(work), blocking, native });
        Ok(self.backlog.progress.add())
    }

    /// Adds a step that may block, and starts a thread if none is running the steps.
    fn defer(&self, work: impl Work) -> Result<()> {
        self.add(work, Blocking::Possible, StepRunner::spawn).map(drop)
    }

    /// # Safety
    /// As for [`QueueImpl::enqueue`], but a fence may also be one from [`DeferredQueue::record`].
    #[inline(always)]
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

    /// Defers the command even if nothing else is deferred, so that a thread makes the driver's
    /// call.
    ///
    /// # Safety
    /// As for [`QueueImpl::enqueue`].
    #[cold]
    pub unsafe fn defer_command(&self, command: Command<'_>) -> Result<()> {
        let owned = OwnedCommand::new(command);
        // SAFETY: the caller's promise holds until the command has finished.
        self.defer(move |native| unsafe { owned.with_command(|it| enqueue_in_a_step(native, it)) })
    }

    /// Makes the queue wait for a [`DeferredFence`] of the same context. Until the fence's own queue has
    /// recorded it, the wait is deferred too.
    fn follow_deferred(&self, fence: &Fence) -> Result<()> {
        let (is_due, fence) = (!is_deferred(fence), fence.clone());
        let follow = move |native: &dyn QueueImpl| {
            let Some(deferred) = DeferredFence::behind(&fence) else { return Ok(()) };
            deferred.position.wait_unchecked();
            let Some(recorded) = deferred.recorded.get() else { return Ok(()) };
            // SAFETY: the fence is of this context, and the core keeps it alive if the driver needs that.
            unsafe { enqueue_in_a_step(native, Command::Wait(recorded)) }
        };
        match self.native_if_empty().filter(|_| is_due) {
            Some(native) => follow(native),
            None => self.defer(follow),
        }
    }

    /// Defers later commands until a fence of an `other` context is reached.
    pub fn follow_on_host(&self, fence: &Fence, other: Context) -> Result<()> {
        fence.expect_waitable()?;
        let kept = (fence.clone(), other);
        let follow = move |_: &dyn QueueImpl| {
            // The pair is captured whole, so that the fence is dropped before its context.
            let (fence, _) = &{ kept };
            DeferredFence::behind(fence).inspect(|deferred| deferred.position.wait_unchecked());
            wait_with_retries(fence)
        };
        self.defer(follow)
    }

    /// Runs `task` once all earlier commands have finished, and gives it the result of that wait.
    /// Later commands are deferred until it returns.
    pub fn run_on_host(
        &self,
        task: impl FnOnce(Result<()>) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        let run = |native: &dyn QueueImpl| {
            let drained = native.finish();
            as_a_task(|| task(drained))
        };
        self.defer(run)
    }

    /// Runs `test` after the steps so far, and fails the command if that fails. If the test was
    /// deferred, the rest of the command still runs.
    pub fn check(&self, test: impl FnOnce() -> Result<()> + Send + 'static) -> Result<()> {
        if self.native_if_empty().is_some() { test() } else { self.defer(|_| test()) }
    }

    /// After the command's steps so far have run, puts their error, if any, into `cell`.
    pub fn share_error(&self, cell: Arc<OnceLock<Error>>) -> Result<()> {
        let (progress, serial) = (self.progress().clone(), self.serial.load(Ordering::Relaxed));
        self.check(move || {
            let _ = progress.error_of(serial).map(|error| cell.set(error));
            Ok(())
        })
    }

    /// Keeps dropped `memory` until the commands so far have finished, as [`QueueImpl::hold`] does.
    /// Returns whether it will.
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

    /// Adds a step in which the user's `work` has the native queue to itself. If no other step is
    /// deferred, the caller gets the runner, and must run the steps after unlocking the timeline.
    pub fn lend(&self, work: impl Work) -> Result<Option<StepRunner>> {
        let mut runner = None;
        let keep = |new| {
            runner = Some(new);
            Ok(())
        };
        self.add(|native| as_a_task(|| work(native)), Blocking::Possible, keep).map(|_| runner)
    }

    /// As [`QueueImpl::record`]. While steps are deferred, the result is a [`DeferredFence`].
    #[inline]
    pub fn record(&self, spare: Option<Fence>) -> Result<Fence> {
        if let Some(native) = self.native_if_empty() {
            return native.record(spare.filter(|spare| DeferredFence::behind(spare).is_none()));
        }
        let recorded = Arc::new(OnceLock::new());
        let cell = recorded.clone();
        let record = move |native: &dyn QueueImpl| match native.record(None) {
            Ok(fence) => {
                cell.get_or_init(|| fence);
                Ok(())
            }
            Err(_) => native.finish(),
        };
        let position = self.add(record, Blocking::Never, StepRunner::spawn)?;
        Ok(Arc::new(DeferredFence { position, recorded }))
    }

    /// Takes a timestamp after the commands so far. A failure to take it does not fail the command.
    pub fn timestamp(&self) -> DeferredTimestamp {
        let timestamp = DeferredTimestamp::default();
        let cell = timestamp.clone();
        let take = move |native: &dyn QueueImpl| {
            cell.get_or_init(|| native.timestamp());
            Ok(())
        };
        let taken = match self.native_if_empty() {
            Some(native) => take(native),
            None => self.add(take, Blocking::Never, StepRunner::spawn).map(drop),
        };
        let _ = taken.map_err(|error| timestamp.set(Err(error)));
        timestamp
    }

    /// The position after all steps that are deferred now, if there are any.
    #[inline]
    pub(super) fn end(&self) -> Option<ProgressPoint> {
        self.native_if_empty().is_none().then(|| self.backlog.progress.end())
    }

    /// Blocks until all that is deferred now has reached the driver.
    pub fn flush(&self) -> Result<()> {
        self.end().map_or(Ok(()), |end| end.wait())
    }

    /// As [`QueueImpl::finish`].
    #[inline]
    pub fn finish(&self) -> Result<()> {
        self.flush().and_then(|()| self.native.finish())
    }
}

/// Waits for a fence that later steps must not overtake. A wait that fails may leave the work running, so
/// the wait is retried for as long as the driver says that the fence is not reached.
fn wait_with_retries(fence: &Fence) -> Result<()> {
    fence.wait().inspect_err(|_| {
        while matches!(fence.is_complete(), Ok(false)) && fence.wait().is_err() {
            thread::sleep(RETRY_INTERVAL);
        }
    })
}

/// Enqueues a deferred command. Later steps run even if that fails, so if the command is a wait
/// that the driver refuses, this thread waits for the fence instead.
///
/// # Safety
/// As for [`QueueImpl::enqueue`].
unsafe fn enqueue_in_a_step(native: &dyn QueueImpl, command: Command<'_>) -> Result<()> {
    let fence = if let Command::Wait(fence) = command { Some(fence) } else { None };
    // SAFETY: the caller's promise.
    unsafe { native.enqueue(command) }.inspect_err(|_| drop(fence.map(wait_with_retries)))
}

impl StepRunner {
    /// Runs the steps on a new thread, which ends when none is left.
    fn spawn(self) -> Result<()> {
        let backend = self.context.backend();
        self.context.devices()[0].renew_exit_hook();
        let thread = thread::Builder::new().name("sycl-queue".into()).stack_size(STACK_SIZE);
        thread.spawn(move || self.run_all()).map(drop).map_err(|error| {
            let message = format!(
                "cannot start a thread for a host task, or for a wait on another context: {error}. \
                 Use fewer queues at once, or raise the limit on threads."
            );
            Error::of(backend, Errc::Runtime, message)
        })
    }

    /// Runs the first step on this thread, and the next ones as long as they cannot block. The rest
    /// go to a new thread, or run here too if none can start.
    pub fn run_first(self) {
        let mut next = self.run_next();
        while let Some(runner) = next {
            let steps = lock(&runner.backlog.steps);
            let is_quick = steps.front().is_some_and(|it| it.blocking == Blocking::Never);
            drop(steps);
            next =
                (is_quick || runner.clone().spawn().is_err()).then(|| runner.run_next()).flatten();
        }
    }

    fn run_all(self) {
        let mut next = Some(self);
        while let Some(runner) = next {
            next = runner.run_next();
        }
    }

    /// Runs the oldest step, and returns the runner if there is another.
    fn run_next(self) -> Option<Self> {
        let Self { backlog, context } = self;
        let Backlog { steps, progress } = &*backlog;
        let Step { serial, work, native, .. } =
            lock(steps).pop_front().expect("a runner has a step");
        let run = AssertUnwindSafe(move || work(&*native));
        let outcome =
            progress.inside(|| panic::catch_unwind(run).unwrap_or_else(|it| Err(panicked(it))));
        // Under this lock, whoever adds a step either finds the backlog empty and starts a new
        // runner, or is seen by this one.
        let steps = lock(steps);
        // Whoever has waited for the last step may expect its own drop to end the context.
        let (context, last) =
            if steps.is_empty() { (None, context.let_go()) } else { (Some(context), None) };
        progress.advance(outcome.err().map(|error| (serial, error)));
        drop(steps);
        drop(last);
        context.map(|context| Self { backlog, context })
    }
}

/// The error of a command whose closure panicked with this payload.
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
