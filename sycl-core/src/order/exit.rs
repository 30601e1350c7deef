//! The wait for all queues as the process exits. `backend/exit.rs` decides when it runs.

use std::time::Instant;

use crate::backend::exit;
use crate::context::Context;

/// Waits until the commands that are deferred now have reached their drivers, or until the `deadline`.
/// Where the driver needs it, it also waits for all that is in the queues to finish.
///
/// It polls, since a thread that is blocked in a driver would crash as the driver shuts down.
pub(crate) fn wait_for_all_queues(deadline: Instant) {
    for context in Context::all() {
        for last in context.last_commands() {
            if context.native().must_finish_before_exit() {
                let last = last.timeline.after_foreign_work().unwrap_or(last);
                exit::poll_until(deadline, || last.timeline.poll(last.serial).unwrap_or(true));
            } else {
                let end = last.timeline.end_of_deferred_steps();
                exit::poll_until(deadline, || end.is_reached());
            }
        }
    }
}
