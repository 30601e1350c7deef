//! The list of dropped objects that wait for their last uses.

use std::cell::Cell;
use std::collections::{BTreeMap, VecDeque};
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use crate::backend::{Fence, lock, panic_text};
use crate::order::{SyncPoint, Timeline, WaiterKey};

/// A drop sweeps the list when it has this many objects, or twice as many as the last sweep left.
const PENDING_BEFORE_SWEEPING: usize = 64;

/// Imported events have no order, so each sweep asks about this many, in turn.
const FENCES_PER_SWEEP: usize = 64;

thread_local! {
    static ARE_CALLBACKS_POSTPONED: Cell<bool> = const { Cell::new(false) };
}

/// While it lives, this thread releases nothing that could run the user's code. Hold one with any
/// lock that is held across an allocation or a submission: both sweep, and the user's code may want
/// the same lock.
#[must_use]
pub(crate) struct PostponedCallbacks {
    were_postponed: bool,
}

impl PostponedCallbacks {
    #[inline]
    pub fn begin() -> Self {
        Self { were_postponed: ARE_CALLBACKS_POSTPONED.replace(true) }
    }
}

impl Drop for PostponedCallbacks {
    #[inline]
    fn drop(&mut self) {
        ARE_CALLBACKS_POSTPONED.set(self.were_postponed);
    }
}

struct PendingRelease {
    uses: Vec<SyncPoint>,
    /// An imported event that must also be reached before the object goes.
    fence: Option<Fence>,
    object: Box<dyn Send>,
    /// Whether dropping the object may run the user's code: an error handler, or a guard's
    /// destructor.
    may_call_back: bool,
}

impl PendingRelease {
    fn is_postponed(&self) -> bool {
        self.may_call_back && ARE_CALLBACKS_POSTPONED.get()
    }

    /// Forgets the uses that have finished, as far as the first that has not, and the fence if it
    /// is reached.
    fn update(&mut self) {
        // Polling records a fence. On a queue that is deferring, a fence for each object would cost much
        // and tell nothing yet.
        let is_over = |SyncPoint { timeline, serial }: &mut SyncPoint| match timeline.is_deferring()
        {
            true if !self.may_call_back => timeline.has_completed(*serial),
            _ => has_finished(timeline, *serial),
        };
        while self.uses.pop_if(is_over).is_some() {}
        self.fence
            .take_if(|fence| !ARE_CALLBACKS_POSTPONED.get() && fence.is_complete().unwrap_or(true));
    }

    fn can_go(&self) -> bool {
        self.uses.is_empty() && self.fence.is_none() && !self.is_postponed()
    }
}

/// Whether command `serial` has finished. If the driver fails to tell, this waits for the command
/// instead.
fn has_finished(timeline: &Timeline, serial: u64) -> bool {
    // A deferred command still needs its objects, whatever has become of the driver.
    timeline.poll(serial).unwrap_or_else(|_| {
        let is_free = !timeline.is_deferring();
        is_free.then(|| timeline.wait_ignoring_errors(serial)).is_some()
    })
}

/// Catches a panic of the user's code. Any call may sweep, and unwinding out of that could free
/// memory that is in use.
impl Drop for PendingRelease {
    fn drop(&mut self) {
        let object = mem::replace(&mut self.object, Box::new(()));
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| drop(object))) {
            log::error!(target: "sycl", "an error handler or a guard panicked: {}", panic_text(&*panic).unwrap_or("no message"));
        }
    }
}

/// The dropped objects. Each is filed under one thing that it waits for, so that a sweep takes no time for
/// those that must stay.
#[derive(Default)]
struct Waiting {
    /// The objects that wait for a command, by the last of their `uses` and their number of arrival.
    for_commands: BTreeMap<WaiterKey, PendingRelease>,
    for_fences: VecDeque<PendingRelease>,
    /// The objects that only wait for a sweep that may run the user's code.
    postponed: Vec<PendingRelease>,
    arrivals: u64,
}

impl Waiting {
    fn len(&self) -> usize {
        self.for_commands.len() + self.for_fences.len() + self.postponed.len()
    }

    fn add(&mut self, release: PendingRelease) {
        self.arrivals += 1;
        match release.uses.last() {
            Some(last) => _ = self.for_commands.insert(last.key(self.arrivals), release),
            None if release.fence.is_some() => self.for_fences.push_back(release),
            None => self.postponed.push(release),
        }
    }

    /// The earliest awaited command of the first timeline at or after `address`, with its object's
    /// key.
    fn first_from(&self, address: usize) -> Option<(WaiterKey, SyncPoint)> {
        let first = WaiterKey { timeline: address, ..WaiterKey::default() };
        let (&key, release) = self.for_commands.range(first..).next()?;
        Some((key, release.uses.last()?.clone()))
    }
}

/// One context's deferred releases. No thread watches them: calls that wait, poll or allocate sweep
/// them, and so does a drop that finds many.
#[derive(Default)]
pub(crate) struct Releases {
    /// No driver is called, and nothing is dropped, under this lock.
    waiting: Mutex<Waiting>,
    /// Whether any object is waiting, so that a sweep of an empty list takes no lock.
    any: AtomicBool,
    /// How many objects the last sweep left.
    left: AtomicUsize,
}

impl Releases {
    /// Drops `object` once all `uses` have finished, which may be now.
    pub fn after(&self, uses: Vec<SyncPoint>, object: Box<dyn Send>) {
        self.defer(PendingRelease { uses, fence: None, object, may_call_back: true });
    }

    /// As `after`, for an object whose drop runs none of the user's code, and so is never postponed.
    pub fn inert_after(&self, uses: Vec<SyncPoint>, object: Box<dyn Send>) {
        self.defer(PendingRelease { uses, fence: None, object, may_call_back: false });
    }

    /// Drops `fence` once it has been reached, which may be now.
    pub fn after_fence(&self, fence: Fence) {
        let (uses, object) = (Vec::new(), Box::new(()));
        self.defer(PendingRelease { uses, fence: Some(fence), object, may_call_back: true });
    }

    fn defer(&self, mut release: PendingRelease) {
        release.update();
        // A program that never waits must not pile up dropped objects.
        let sweep_at = || PENDING_BEFORE_SWEEPING.max(2 * self.left.load(Ordering::Relaxed));
        if !release.can_go() && self.put_back([release]) >= sweep_at() {
            self.sweep();
        }
    }

    /// Adds objects to the list, and returns how many it has now.
    fn put_back(&self, releases: impl IntoIterator<Item = PendingRelease>) -> usize {
        let mut waiting = lock(&self.waiting);
        releases.into_iter().for_each(|release| waiting.add(release));
        self.any.store(waiting.len() > 0, Ordering::Relaxed);
        waiting.len()
    }

    fn take(&self) -> Vec<PendingRelease> {
        let Waiting { for_commands, for_fences, postponed, .. } = &mut *lock(&self.waiting);
        self.any.store(false, Ordering::Relaxed);
        let for_commands = mem::take(for_commands).into_values();
        postponed.drain(..).chain(for_commands).chain(for_fences.drain(..)).collect()
    }

    /// Drops the objects whose uses have finished.
    #[inline]
    pub fn sweep(&self) {
        if self.any.load(Ordering::Relaxed) {
            let mut candidates = self.take_candidates();
            candidates.iter_mut().for_each(PendingRelease::update);
            let (finished, running): (Vec<_>, _) =
                candidates.into_iter().partition(PendingRelease::can_go);
            self.left.store(self.put_back(running), Ordering::Relaxed);
            drop(finished);
        }
    }

    /// Takes the objects that may be free to go. Each timeline is asked only as far as its first
    /// unfinished command.
    fn take_candidates(&self) -> Vec<PendingRelease> {
        let mut waiting = lock(&self.waiting);
        let count = waiting.for_fences.len().min(FENCES_PER_SWEEP);
        let mut candidates = Vec::from_iter(waiting.for_fences.drain(..count));
        if !ARE_CALLBACKS_POSTPONED.get() {
            candidates.append(&mut waiting.postponed);
        }
        let mut address = 0;
        while let Some((key, SyncPoint { timeline, serial })) = waiting.first_from(address) {
            drop(waiting);
            let is_over = has_finished(&timeline, serial);
            drop(timeline);
            waiting = lock(&self.waiting);
            match is_over {
                true => candidates.extend(waiting.for_commands.remove(&key)),
                false => address = key.timeline + 1,
            }
        }
        candidates
    }

    /// Waits for the objects' uses and drops them, and returns whether there were any. It leaves
    /// those that are postponed, and those whose commands may be behind a host task.
    pub fn make_room(&self) -> bool {
        let is_held_up = |SyncPoint { timeline, serial }: &SyncPoint| {
            timeline.is_deferring() && !timeline.has_completed(*serial)
        };
        let is_held = |it: &PendingRelease| it.is_postponed() || it.uses.iter().any(is_held_up);
        let (held, others): (Vec<_>, _) = self.take().into_iter().partition(is_held);
        self.put_back(held);
        Self::drain(others)
    }

    fn drain(pending: Vec<PendingRelease>) -> bool {
        for point in pending.iter().flat_map(|release| &release.uses) {
            point.timeline.wait_ignoring_errors(point.serial);
        }
        for fence in pending.iter().flat_map(|release| &release.fence) {
            let _ = fence.wait();
        }
        !pending.is_empty()
    }
}

impl Drop for Releases {
    fn drop(&mut self) {
        // Only this context's timelines are waited for. They are those whose `context()` is `None`, since
        // the context is being dropped. Each of its queues has left its last command in this list. Other
        // contexts' queues need no wait, since they keep this context alive while they use its objects.
        let mut pending = self.take();
        for release in &mut pending {
            release.uses.retain(|point| point.timeline.context().is_none());
        }
        Self::drain(pending);
    }
}
