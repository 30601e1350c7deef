//! A wait that the program has not asked for, and that therefore must never hang it.
//!
//! A host task or foreign work may be waiting for the very thread that wants to wait for it, and such a
//! deadlock looks just like slow work. So a wait behind either gives up when the queue *stalls*: it makes
//! no progress for a while.

use std::sync::atomic::Ordering;
use std::thread;
use std::time::{Duration, Instant};

use super::Timeline;
use crate::order::progress::{is_any_task_running, is_in_a_step};

/// How long a queue may stand still before it is taken to wait for the program.
const STALL_TIMEOUT: Duration = Duration::from_secs(1);

/// The pause between polls starts at this, and doubles while nothing changes.
const FIRST_PAUSE: Duration = Duration::from_micros(20);
const LONGEST_PAUSE: Duration = Duration::from_millis(1);

impl Timeline {
    /// Notes that the queue's later commands may depend on foreign work. Call it before enqueueing
    /// that work, or a wait for it.
    pub fn note_foreign_work(&self) {
        self.follows_foreign_work.store(true, Ordering::Release);
    }

    pub fn follows_foreign_work(&self) -> bool {
        self.follows_foreign_work.load(Ordering::Acquire)
    }

    /// Whether the queue's commands may be waiting for the program.
    pub fn may_stall(&self) -> bool {
        self.is_deferring() || self.follows_foreign_work()
    }

    /// Whether the queue's commands may be behind the task that this thread is running.
    pub fn may_follow_this_thread(&self) -> bool {
        self.is_deferring() && is_in_a_step()
    }

    /// Blocks until command `serial` has finished, and returns whether it has. It gives up if the queue
    /// seems to wait for the program, or the driver fails.
    pub fn wait_unless_stalled(&self, serial: u64) -> bool {
        let end = self.end_of_deferred_steps();
        let progress = || (self.completed.load(Ordering::Relaxed), end.steps_left());
        let (mut seen, mut since, mut pause) = (progress(), Instant::now(), FIRST_PAUSE);
        // Polling records a fence, so the wait below does not include commands that are submitted later.
        while let Ok(false) = self.poll(serial) {
            if !self.may_stall() {
                let _ = self.wait(serial);
                break;
            }
            let is_only_slow = !self.follows_foreign_work() && !is_any_task_running();
            if is_only_slow || progress() != seen {
                (seen, since) = (progress(), Instant::now());
            }
            if self.may_follow_this_thread() || since.elapsed() > STALL_TIMEOUT {
                break;
            }
            thread::sleep(pause);
            pause = LONGEST_PAUSE.min(2 * pause);
        }
        self.has_completed(serial)
    }
}
