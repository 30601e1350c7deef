//! The transfers and fills that bring a command's buffers to its queue, from when they are
//! submitted until the command itself is.

use std::sync::{Arc, OnceLock};

use super::{Allocation, Region, Segment, Segments};
use crate::backend::{Error, Result};
use crate::order::{Event, OrderedQueue, Submission, SyncPoint, TrackedUse};

/// Where a transfer, or a blank buffer's fill, leaves its error. Each command that needed the data
/// fails with that error too.
pub(super) type TransferError = Arc<OnceLock<Error>>;

pub(super) fn first_error(outcomes: &[TransferError]) -> Result<()> {
    outcomes.iter().find_map(|outcome| outcome.get().cloned()).map_or(Ok(()), Err)
}

/// What remains to do for a command's buffers. Finding their addresses fills it in, and
/// [`submit`](Self::submit) acts on it. It is empty and costs nothing, unless one of the buffers is
/// blank or has been used in another context.
#[derive(Default)]
pub(crate) struct PendingTransfers<'a>(Option<Box<Transfers<'a>>>);

#[derive(Default)]
pub(super) struct Transfers<'a> {
    /// The errors of the transfers and fills whose data the command needs.
    pub needed: Vec<TransferError>,
    /// Where to leave this command's own error, if it is a fill that another command needs.
    pub own: Option<TransferError>,
    /// The regions that the command writes, each with the number of the copy that it writes. `None`
    /// stands for each byte's primary copy.
    pub written: Vec<(&'a Region, Option<usize>)>,
    /// The blank buffers that the command overwrites whole, and that therefore get no zeros.
    pub replaced: Vec<&'a Region>,
    pub temporary: Vec<TemporaryCopy>,
}

/// A copy of some bytes that only one command uses.
pub(super) struct TemporaryCopy {
    pub allocation: Allocation,
    pub segment: Segment,
    /// Where the bytes go afterwards, if the command writes them.
    pub write_back_to: Option<Segments>,
}

impl<'a> PendingTransfers<'a> {
    pub(super) fn transfers(&mut self) -> &mut Transfers<'a> {
        self.0.get_or_insert_default()
    }

    /// As [`OrderedQueue::submit`]. The command fails if a transfer that it needs does, and it includes
    /// the copies back from temporary memory.
    #[inline(always)]
    pub fn submit<'b>(
        self,
        queue: &OrderedQueue,
        name: &str,
        uses: impl Iterator<Item = TrackedUse<'b>> + Clone,
        enqueue: impl FnOnce(&mut Submission<'_>) -> Result<()>,
    ) -> Result<Event> {
        let event = queue.submit(name, uses, |submission| {
            let transfers = self.0.as_deref();
            transfers.map_or(Ok(()), |it| it.begin(submission))?;
            enqueue(submission)?;
            transfers.map_or(Ok(()), |it| it.end(submission))
        })?;
        if let Some(transfers) = self.0 {
            transfers.record_writes(event.command().expect("a submitted command has a serial"));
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
    fn writes_back(&self) -> bool {
        self.temporary.iter().any(|it| it.write_back_to.is_some())
    }

    /// Makes the command fail if a transfer that it needs has failed.
    #[cold]
    fn begin(&self, submission: &mut Submission<'_>) -> Result<()> {
        if !self.needed.is_empty() || !self.temporary.is_empty() {
            let needed = self.needed.clone();
            submission.deferred.check(move || first_error(&needed))?;
        }
        if self.writes_back() { submission.fence_earlier_commands() } else { Ok(()) }
    }

    /// Adds to the command the copies back, and the sharing of its error.
    #[cold]
    fn end(&self, submission: &Submission<'_>) -> Result<()> {
        let ended = if self.writes_back() { self.write_back(submission) } else { Ok(()) };
        let ended = ended.and_then(|()| {
            self.own.clone().map_or(Ok(()), |own| submission.deferred.share_error(own))
        });
        // After an error nothing may be in flight, since nothing would keep its buffers.
        ended.inspect_err(|_| drop(submission.deferred.finish()))
    }

    fn write_back(&self, submission: &Submission<'_>) -> Result<()> {
        let ends = |it: &TemporaryCopy| Some((it.segment.clone(), it.write_back_to.clone()?));
        let back = Vec::from_iter(self.temporary.iter().filter_map(ends));
        let needed = self.needed.clone();
        let write_back = move |drained: Result<()>| {
            drained.and(first_error(&needed))?;
            back.iter().try_for_each(|(from, segments)| {
                // SAFETY: the command writes the bytes, so nothing else uses them until it has finished.
                segments
                    .with_ranges()
                    .try_for_each(|(to, part)| unsafe { from.part(part).copy_to(to) })
            })
        };
        submission.deferred.run_on_host(write_back)
    }

    /// Notes what the submitted `command` writes, and releases its temporary copies after it.
    #[cold]
    fn record_writes(mut self, command: &SyncPoint) {
        for (region, copy) in self.written.drain(..) {
            copy.map_or_else(|| region.outdate_copies(), |copy| region.note_write(copy));
        }
        self.replaced.drain(..).for_each(Region::note_written);
        for TemporaryCopy { allocation, segment, .. } in self.temporary.drain(..) {
            let Segment { context, memory, .. } = segment;
            // The pool takes an allocation only if nothing else refers to its memory.
            drop(memory);
            allocation.retire(&context, vec![command.clone()]);
        }
    }
}
