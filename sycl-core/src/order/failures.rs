//! The errors of commands that failed after they were submitted.

use std::sync::Arc;

use crate::Error;

pub(crate) type ErrorHandler = Arc<dyn Fn(Error) + Send + Sync>;

struct Failure {
    serial: u64,
    error: Error,
    /// Whether a wait on the event, or a read of a buffer, has returned it.
    seen: bool,
}

/// One queue's failures, in the order of their commands.
#[derive(Default)]
pub(super) struct Failures {
    all: Vec<Failure>,
    /// How many the queue itself has reported.
    reported: usize,
}

impl Failures {
    pub fn push(&mut self, serial: u64, error: Error) {
        let place = self.all.partition_point(|earlier| earlier.serial <= serial).max(self.reported);
        self.all.insert(place, Failure { serial, error, seen: false });
    }

    /// The error of command `serial`, each time it is asked for.
    pub fn of(&mut self, serial: u64) -> Option<Error> {
        let index = self.all.binary_search_by_key(&serial, |failure| failure.serial).ok()?;
        self.all[index].seen = true;
        Some(self.all[index].error.clone())
    }

    /// The oldest error that the queue has not reported.
    pub fn report_next(&mut self) -> Option<Error> {
        let error = self.all.get(self.reported)?.error.clone();
        self.reported += 1;
        Some(error)
    }

    /// The errors that no call has returned.
    pub fn take_uncollected(&mut self) -> Vec<Error> {
        let unreported = &self.all[std::mem::replace(&mut self.reported, self.all.len())..];
        unreported
            .iter()
            .filter(|failure| !failure.seen)
            .map(|failure| failure.error.clone())
            .collect()
    }
}
