//! Objects that were dropped while the device still used them.

use std::mem;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Stamp;
use crate::hal::lock;

struct Pending {
    uses: Vec<Stamp>,
    /// Dropping it may run the user's code, so it is never dropped under a lock.
    _object: Box<dyn Send>,
}

impl Pending {
    /// Blocks only if the driver fails to tell.
    fn is_finished(&self) -> bool {
        self.uses.iter().all(|Stamp { timeline, serial }| {
            timeline.poll(*serial).inspect_err(|_| timeline.outlast(*serial)).unwrap_or(true)
        })
    }
}

/// One context's deferred releases. No thread watches them: calls that wait or allocate sweep them.
#[derive(Default)]
pub(crate) struct Releases {
    pending: Mutex<Vec<Pending>>,
    any: AtomicBool,
}

impl Releases {
    /// Drops `object` once all `uses` have finished, which may be now.
    pub fn after(&self, uses: Vec<Stamp>, object: Box<dyn Send>) {
        let release = Pending { uses, _object: object };
        if !release.is_finished() {
            self.put_back(vec![release]);
        }
    }

    fn put_back(&self, releases: Vec<Pending>) {
        let mut pending = lock(&self.pending);
        pending.extend(releases);
        self.any.store(!pending.is_empty(), Ordering::Relaxed);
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
                self.take().into_iter().partition(Pending::is_finished);
            self.put_back(running);
            drop(finished);
        }
    }

    /// Waits for every object's uses and drops it. Returns whether there were any.
    pub fn drain(&self) -> bool {
        let pending = self.take();
        for stamp in pending.iter().flat_map(|release| &release.uses) {
            stamp.timeline.outlast(stamp.serial);
        }
        !pending.is_empty()
    }
}

impl Drop for Releases {
    fn drop(&mut self) {
        self.drain();
    }
}
