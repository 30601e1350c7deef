//! Objects that were dropped while the device still used them.

use std::cell::Cell;
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use super::Stamp;
use crate::hal::{Fence, lock, panic_text};

const PENDING_BEFORE_SWEEPING: usize = 64;

thread_local! {
    static ARE_CALLBACKS_POSTPONED: Cell<bool> = const { Cell::new(false) };
}

/// While it lives, this thread releases nothing that could run the user's code. It goes with a lock that is
/// held across an allocation or a submission: both sweep, and that code may want the same lock.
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

struct Pending {
    uses: Vec<Stamp>,
    /// An imported event that must be reached too.
    fence: Option<Fence>,
    object: Box<dyn Send>,
    /// Whether dropping it may run the user's code: an error handler, or a guard's destructor.
    may_call_back: bool,
}

impl Pending {
    fn is_postponed(&self) -> bool {
        self.may_call_back && ARE_CALLBACKS_POSTPONED.get()
    }

    /// Blocks only if the driver fails to tell.
    fn can_go(&self) -> bool {
        let is_reached = |fence: &Fence| fence.is_complete().unwrap_or(true);
        !self.is_postponed()
            && self.fence.iter().all(is_reached)
            && self.uses.iter().all(|Stamp { timeline, serial }| {
                // What is held back needs its objects, whatever has become of the driver.
                timeline.poll(*serial).unwrap_or_else(|_| {
                    let is_free = !timeline.is_holding();
                    is_free.then(|| timeline.outlast(*serial)).is_some()
                })
            })
    }
}

/// Any call may sweep, and unwinding out of it could free memory that is in use.
impl Drop for Pending {
    fn drop(&mut self) {
        let object = mem::replace(&mut self.object, Box::new(()));
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| drop(object))) {
            log::error!(target: "sycl", "an error handler or a guard panicked: {}", panic_text(&*panic).unwrap_or("no message"));
        }
    }
}

/// One context's deferred releases. No thread watches them: calls that wait, poll or allocate sweep
/// them, and so does a drop that finds many.
#[derive(Default)]
pub(crate) struct Releases {
    pending: Mutex<Vec<Pending>>,
    any: AtomicBool,
    /// How many the last sweep left.
    left: AtomicUsize,
}

impl Releases {
    /// Drops `object` once all `uses` have finished, which may be now.
    pub fn after(&self, uses: Vec<Stamp>, object: Box<dyn Send>) {
        self.defer(Pending { uses, fence: None, object, may_call_back: true });
    }

    /// As `after`, for an object whose drop runs none of the user's code, and so is never postponed.
    pub fn inert_after(&self, uses: Vec<Stamp>, object: Box<dyn Send>) {
        self.defer(Pending { uses, fence: None, object, may_call_back: false });
    }

    /// Drops `fence` once it has been reached, which may be now.
    pub fn after_fence(&self, fence: Fence) {
        let (uses, object) = (Vec::new(), Box::new(()));
        self.defer(Pending { uses, fence: Some(fence), object, may_call_back: true });
    }

    fn defer(&self, release: Pending) {
        // A program that never waits must not pile them up.
        let sweep_at = || PENDING_BEFORE_SWEEPING.max(2 * self.left.load(Ordering::Relaxed));
        if !release.can_go() && self.put_back(vec![release]) >= sweep_at() {
            self.sweep();
        }
    }

    /// Returns how many are pending now.
    fn put_back(&self, releases: Vec<Pending>) -> usize {
        let mut pending = lock(&self.pending);
        pending.extend(releases);
        self.any.store(!pending.is_empty(), Ordering::Relaxed);
        pending.len()
    }

    fn take(&self) -> Vec<Pending> {
        let mut pending = lock(&self.pending);
        self.any.store(false, Ordering::Relaxed);
        mem::take(&mut pending)
    }

    /// Drops the objects whose uses have finished.
    #[inline]
    pub fn sweep(&self) {
        if self.any.load(Ordering::Relaxed) {
            let (finished, running): (Vec<_>, _) =
                self.take().into_iter().partition(Pending::can_go);
            self.left.store(self.put_back(running), Ordering::Relaxed);
            drop(finished);
        }
    }

    /// Waits for the objects' uses and drops them, but for those that are postponed or that a host task
    /// may be holding up. Returns whether there were any.
    pub fn make_room(&self) -> bool {
        let is_held = |it: &Pending| {
            it.is_postponed() || it.uses.iter().any(|stamp| stamp.timeline.is_holding())
        };
        let (held, others) = self.take().into_iter().partition(is_held);
        self.put_back(held);
        Self::drain(others)
    }

    fn drain(pending: Vec<Pending>) -> bool {
        for stamp in pending.iter().flat_map(|release| &release.uses) {
            stamp.timeline.outlast(stamp.serial);
        }
        for fence in pending.iter().flat_map(|release| &release.fence) {
            let _ = fence.wait();
        }
        !pending.is_empty()
    }
}

impl Drop for Releases {
    fn drop(&mut self) {
        // Each of this context's queues has left its last command here, and another's never touch
        // this one's objects without keeping it alive.
        let mut pending = self.take();
        for release in &mut pending {
            release.uses.retain(|stamp| stamp.timeline.context().is_none());
        }
        Self::drain(pending);
    }
}
