//! The errors of commands that failed after they were submitted.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::backend::Error;

pub(crate) type ErrorHandler = Arc<dyn Fn(Error) + Send + Sync>;

struct Failure {
    error: Error,
    /// Whether a wait on the event, or a read of a buffer, has returned the error.
    seen: bool,
}

/// One queue's failures, by their commands' serials.
#[derive(Default)]
pub(crate) struct Failures {
    all: BTreeMap<u64, Failure>,
    /// The serials of the failures that `Queue::wait` or `Queue::poll` has not reported.
    unreported: BTreeSet<u64>,
}

impl Failures {
    /// Records the error of command `serial`, unless it has one already.
    pub fn push(&mut self, serial: u64, error: Error) {
        if !self.has(serial) {
            self.all.insert(serial, Failure { error, seen: false });
            self.unreported.insert(serial);
        }
    }

    pub fn has(&self, serial: u64) -> bool {
        self.all.contains_key(&serial)
    }

    /// The error of command `serial`, each time it is asked for.
    pub fn of(&mut self, serial: u64) -> Option<Error> {
        let failure = self.all.get_mut(&serial)?;
        failure.seen = true;
        Some(failure.error.clone())
    }

    /// The oldest error that the queue has not reported.
    pub fn report_next(&mut self) -> Option<Error> {
        self.unreported.pop_first().map(|serial| self.all[&serial].error.clone())
    }

    /// The errors that no call has returned.
    pub fn take_uncollected(&mut self) -> Vec<Error> {
        let unreported = std::mem::take(&mut self.unreported).into_iter().map(|it| &self.all[&it]);
        unreported.filter(|failure| !failure.seen).map(|failure| failure.error.clone()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::Failures;
    use crate::{Errc, Error};

    #[test]
    fn an_earlier_commands_error_may_come_after_a_later_ones_report() {
        let mut failures = Failures::default();
        for serial in [2, 1] {
            failures.push(serial, Error::new(Errc::Runtime, serial.to_string()));
            assert_eq!(failures.report_next().unwrap().to_string(), serial.to_string());
        }
        assert!(failures.of(1).is_some() && failures.of(2).is_some());
    }
}
