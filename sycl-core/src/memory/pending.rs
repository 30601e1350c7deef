//! What remains to do about a command's buffers as it is enqueued, and afterwards.

use std::sync::{Arc, OnceLock};

use super::{Allocation, Region, Segment, Segments};
use crate::backend::{Error, Result};
use crate::order::{Event, OrderedQueue, Submission, SyncPoint, TrackedUse};

/// The error of a transfer or of a blank buffer's fill, which is also that of each command that needed
/// the data.
pub(super) type Outcome = Arc<OnceLock<Error>>;

pub(super) fn first_error(outcomes: &[Outcome]) -> Result<()> {
    outcomes.iter().find_map(|outcome| outcome.get().cloned()).map_or(Ok(()), Err)
}

/// Empty, unless one of the buffers is blank or has been used in another context.
#[derive(Default)]
pub(crate) struct PendingTransfers<'a>(Option<Box<Transfers<'a>>>);

#[derive(Default)]
pub(super) struct Transfers<'a> {
    pub(super) needed: Vec<Outcome>,
    /// For a command that another needs.
    pub(super) own: Option<Outcome>,
    /// Each with the copy that is written. `None` stands for those that had the last write.
    pub(super) written: Vec<(&'a Region, Option<usize>)>,
    pub(super) replaced: Vec<&'a Region>,
    /// Each with where to write it back.
    pub(super) temporary: Vec<(Allocation, Segment, Option<Segments>)>,
}

impl<'a> PendingTransfers<'a> {
    pub(super) fn transfers(&mut self) -> &mut Transfers<'a> {
        self.0.get_or_insert_default()
    }

    /// As [`OrderedQueue::submit`]. The command fails if a transfer that it needs does, and it includes
    /// the copies back from temporary memory.
    #[inline]
    pub fn submit<'b>(
        self,
        queue: &OrderedQueue,
        name: &str,
        uses: impl Iterator<Item = TrackedUse<'b>> + Clone,
        enqueue: impl FnOnce(&mut Submission<'_>) -> Result<()>,
    ) -> Result<Event> {
        let event = queue.submit(name, uses, |submission| {
            let transfers = self.0.as_deref();
            let writes_back = transfers.map_or(Ok(false), |it| it.begin(submission))?;
            enqueue(submission)?;
            transfers.map_or(Ok(()), |it| it.end(submission, writes_back))
        })?;
        if let Some(transfers) = self.0 {
            transfers.settle(event.command().expect("a submitted command has a serial"));
        }
        Ok(event)
    }

    /// Submits a command that runs on the host, once the queue's earlier commands have finished. `task`
    /// runs even if the wait for those fails, and gets the wait's result.
    pub fn submit_on_host(
        self,
        queue: &OrderedQueue,
        name: &str,
        uses: &[TrackedUse<'_>],
        task: impl FnOnce(Result<()>) -> Result<()> + Send + 'static,
    ) -> Result<Event> {
        // If the command is refused, the task must not be dropped under the queue's lock.
        let mut task = Some(task);
        self.submit(queue, name, uses.iter().copied(), |submission| {
            submission.fence_earlier_commands()?;
            task.take().map_or(Ok(()), |task| submission.deferred.run_on_host(task))
        })
    }
}

impl Transfers<'_> {
    /// Returns whether anything must be written back.
    #[cold]
    fn begin(&self, submission: &mut Submission<'_>) -> Result<bool> {
        if self.needed.is_empty() && self.temporary.is_empty() {
            return Ok(false);
        }
        let needed = self.needed.clone();
        submission.deferred.check(move || first_error(&needed))?;
        if self.temporary.iter().all(|(.., to)| to.is_none()) {
            return Ok(false);
        }
        submission.fence_earlier_commands().map(|()| true)
    }

    #[cold]
    fn end(&self, submission: &Submission<'_>, writes_back: bool) -> Result<()> {
        let ended = if writes_back { self.write_back(submission) } else { Ok(()) };
        let ended = ended.and_then(|()| {
            self.own.clone().map_or(Ok(()), |own| submission.deferred.share_error(own))
        });
        // After an error nothing may be in flight, since nothing would keep its buffers.
        ended.inspect_err(|_| drop(submission.deferred.finish()))
    }

    fn write_back(&self, submission: &Submission<'_>) -> Result<()> {
        let back =
            self.temporary.iter().filter_map(|(_, from, to)| Some((from.clone(), to.clone()?)));
        let back = Vec::from_iter(back);
        let needed = self.needed.clone();
        let write_back = move |drained: Result<()>| {
            drained.and(first_error(&needed))?;
            back.iter().try_for_each(|(from, segments)| {
                // SAFETY: the command writes the bytes, so nothing else uses them until it has finished.
                segments.spread().try_for_each(|(to, part)| unsafe { from.part(part).copy_to(to) })
            })
        };
        submission.deferred.run_on_host(write_back)
    }

    #[cold]
    fn settle(mut self, command: &SyncPoint) {
        for (region, copy) in self.written.drain(..) {
            copy.map_or_else(|| region.outdate_copies(), |copy| region.note_write(copy));
        }
        self.replaced.drain(..).for_each(Region::note_written);
        for (allocation, Segment { context, memory, .. }, _) in self.temporary.drain(..) {
            drop(memory);
            allocation.retire(&context, vec![command.clone()]);
        }
    }
}
