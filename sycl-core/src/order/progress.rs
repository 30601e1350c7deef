//! How far a queue's deferred steps have come, and waits for them that detect a deadlock.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use crate::backend::{Errc, Error, EventImpl, Fence, Handle, Result, lock};

/// How often a waiting task looks for a cycle of waits, which another thread may have closed since.
const CYCLE_CHECK: Duration = Duration::from_millis(5);

thread_local! {
    /// The queues whose steps this thread is running. There are several if one step's closure
    /// submits a native command.
    static RUNNING: RefCell<Vec<Arc<Progress>>> = const { RefCell::new(Vec::new()) };
}

fn running() -> Vec<Arc<Progress>> {
    RUNNING.try_with(|running| running.borrow().clone()).unwrap_or_default()
}

/// Whether this thread is inside a host task or a native command.
pub(crate) fn is_in_a_step() -> bool {
    !running().is_empty()
}

/// How many host tasks and closures of native commands are running, on any queue.
static TASKS: AtomicUsize = AtomicUsize::new(0);

/// Runs a part of a step that may be the user's code, and so may wait for anything.
pub(super) fn as_a_task<T>(task: impl FnOnce() -> T) -> T {
    struct Counted;
    impl Drop for Counted {
        fn drop(&mut self) {
            TASKS.fetch_sub(1, Ordering::Relaxed);
        }
    }
    TASKS.fetch_add(1, Ordering::Relaxed);
    let _counted = Counted;
    task()
}

pub(super) fn is_any_task_running() -> bool {
    TASKS.load(Ordering::Relaxed) > 0
}

/// Counts one queue's deferred steps, and keeps their errors.
#[derive(Default)]
pub(crate) struct Progress {
    /// Whether any step is not done yet, so that a submission can tell with no lock.
    is_deferring: AtomicBool,
    state: Mutex<State>,
    progressed: Condvar,
}

#[derive(Default)]
struct State {
    added: u64,
    done: u64,
    /// What the running step is blocked on. Following these from queue to queue finds a deadlock.
    waits_for: Option<ProgressPoint>,
    /// The errors of failed steps, each with its command's serial, in order.
    errors: VecDeque<(u64, Error)>,
}

/// The moment when a queue has done `count` steps.
#[derive(Clone)]
pub(crate) struct ProgressPoint {
    progress: Arc<Progress>,
    count: u64,
}

impl Progress {
    #[inline]
    pub fn is_deferring(&self) -> bool {
        self.is_deferring.load(Ordering::Acquire)
    }

    /// Counts one more step.
    pub(super) fn add(self: &Arc<Self>) -> ProgressPoint {
        let mut state = lock(&self.state);
        state.added += 1;
        self.is_deferring.store(true, Ordering::Release);
        ProgressPoint { progress: self.clone(), count: state.added }
    }

    /// Counts the oldest step as done.
    pub(super) fn advance(&self, error: Option<(u64, Error)>) {
        let mut state = lock(&self.state);
        // A command may have several steps, and has one error.
        let last = state.errors.back().map(|last| last.0);
        state.errors.extend(error.filter(|error| Some(error.0) != last));
        state.done += 1;
        self.is_deferring.store(state.done < state.added, Ordering::Release);
        self.progressed.notify_all();
    }

    /// The position after all steps so far.
    pub(super) fn end(self: &Arc<Self>) -> ProgressPoint {
        ProgressPoint { progress: self.clone(), count: lock(&self.state).added }
    }

    /// The error of command `serial`, whose steps are the last that have run.
    pub(super) fn error_of(&self, serial: u64) -> Option<Error> {
        lock(&self.state).errors.back().filter(|last| last.0 == serial).map(|last| last.1.clone())
    }

    pub(super) fn take_errors(&self, up_to: u64) -> Vec<(u64, Error)> {
        let errors = &mut lock(&self.state).errors;
        errors.drain(..errors.partition_point(|error| error.0 <= up_to)).collect()
    }

    /// Runs `step`, and meanwhile marks this thread as being inside a step of this queue.
    pub(super) fn inside<T>(self: &Arc<Self>, step: impl FnOnce() -> T) -> T {
        let _ = RUNNING.try_with(|running| running.borrow_mut().push(self.clone()));
        let result = step();
        let _ = RUNNING.try_with(|running| running.borrow_mut().pop());
        result
    }
}

impl ProgressPoint {
    pub fn is_reached(&self) -> bool {
        self.steps_left() == 0
    }

    pub fn steps_left(&self) -> u64 {
        self.count.saturating_sub(lock(&self.progress.state).done)
    }

    /// Blocks until the position is reached. It fails if that would deadlock, because the position
    /// is behind the step that this thread is running.
    pub fn wait(&self) -> Result<()> {
        if self.block(true) {
            return Ok(());
        }
        let message = "this wait could never end: it is inside a host task or a native command, and \
                       for work that comes after that. Wait outside it, or use a queue and buffers \
                       that do not follow it.";
        Err(Error::new(Errc::Invalid, message))
    }

    /// As `wait`, but it never fails, for the runtime's own waits. A step waits only for earlier steps,
    /// so any cycle also has a user's wait in it, and the user's wait fails.
    pub fn wait_unchecked(&self) {
        self.block(false);
    }

    /// Blocks until the position is reached, and returns true. With `detects_deadlock`, it returns false
    /// if the wait could never end.
    fn block(&self, detects_deadlock: bool) -> bool {
        let Self { progress, count } = self;
        let running = running();
        running.iter().for_each(|own| lock(&own.state).waits_for = Some(self.clone()));
        let watches = detects_deadlock && !running.is_empty();
        let is_reached = loop {
            if watches && self.leads_to(&running) {
                break false;
            }
            let (state, is_short) =
                (lock(&progress.state), |state: &mut State| state.done < *count);
            let timeout = if watches { CYCLE_CHECK } else { Duration::MAX };
            let waited = progress.progressed.wait_timeout_while(state, timeout, is_short);
            if !waited.unwrap_or_else(PoisonError::into_inner).1.timed_out() {
                break true;
            }
        };
        running.iter().for_each(|own| lock(&own.state).waits_for = None);
        is_reached
    }

    /// Whether reaching the position needs a step of one of these queues to end.
    fn leads_to(&self, queues: &[Arc<Progress>]) -> bool {
        let (mut next, mut seen) = (Some(self.clone()), Vec::new());
        while let Some(Self { progress, count }) = next {
            let state = lock(&progress.state);
            if state.done >= count || seen.contains(&Arc::as_ptr(&progress)) {
                return false;
            } else if queues.iter().any(|own| Arc::ptr_eq(own, &progress)) {
                return true;
            }
            seen.push(Arc::as_ptr(&progress));
            next = state.waits_for.clone();
        }
        false
    }
}

/// A fence that was asked for behind deferred steps. The driver's fence is recorded when the queue
/// reaches `position`.
pub(super) struct DeferredFence {
    pub position: ProgressPoint,
    /// The driver's fence. It stays empty if the driver failed to record one, and then the queue
    /// was finished instead.
    pub recorded: Arc<OnceLock<Fence>>,
}

impl DeferredFence {
    /// Downcasts `fence` to a deferred fence. `None` if it is a driver's own.
    pub fn behind(fence: &Fence) -> Option<&Self> {
        (&**fence as &dyn std::any::Any).downcast_ref()
    }
}

/// Whether the fence is still behind deferred steps, so that the driver does not have it yet.
pub(crate) fn is_deferred(fence: &Fence) -> bool {
    DeferredFence::behind(fence).is_some_and(|deferred| !deferred.position.is_reached())
}

/// The driver's own fence, after a wait until that has been recorded. `None` if recording failed.
pub(crate) fn native_fence(fence: &Fence) -> Result<Option<&Fence>> {
    match DeferredFence::behind(fence) {
        Some(deferred) => deferred.position.wait().map(|()| deferred.recorded.get()),
        None => Ok(Some(fence)),
    }
}

impl EventImpl for DeferredFence {
    fn handle(&self) -> Handle {
        unreachable!("a driver gets only the fence that was recorded")
    }

    fn wait(&self) -> Result<()> {
        self.position.wait()?;
        self.recorded.get().map_or(Ok(()), |fence| fence.wait())
    }

    fn is_complete(&self) -> Result<bool> {
        match self.position.is_reached() {
            true => self.recorded.get().map_or(Ok(true), |fence| fence.is_complete()),
            false => Ok(false),
        }
    }

    fn may_drop_in_use(&self) -> bool {
        self.recorded.get().is_some_and(|fence| fence.may_drop_in_use())
    }
}
