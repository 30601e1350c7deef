//! What remains to do about a command's buffers as it is enqueued, and afterwards.

use std::sync::{Arc, OnceLock};

use super::{Allocation, Place, Places, Region};
use crate::order::{Stamp, Submission};
use crate::{Error, Result};

/// The error of a transfer or of a blank buffer's fill, which is also that of each command that needed
/// the data.
pub(super) type Outcome = Arc<OnceLock<Error>>;

pub(super) fn first_error(outcomes: &[Outcome]) -> Result<()> {
    outcomes.iter().find_map(|outcome| outcome.get().cloned()).map_or(Ok(()), Err)
}

/// Empty, unless one of the buffers is blank or has been used in another context.
#[derive(Default)]
pub(crate) struct Settlement<'a>(Option<Box<Duties<'a>>>);

#[derive(Default)]
pub(super) struct Duties<'a> {
    pub(super) needed: Vec<Outcome>,
    /// For a command that another needs.
    pub(super) own: Option<Outcome>,
    /// Each with the copy that is written. `None` stands for those that had the last write.
    pub(super) written: Vec<(&'a Region, Option<usize>)>,
    pub(super) replaced: Vec<&'a Region>,
    /// Each with where to write it back.
    pub(super) temporary: Vec<(Allocation, Place, Option<Places>)>,
}

impl<'a> Settlement<'a> {
    pub(super) fn duties(&mut self) -> &mut Duties<'a> {
        self.0.get_or_insert_default()
    }

    /// Enqueues the command, and as part of it whatever must be written back.
    #[inline]
    pub fn around(
        &self,
        submission: &mut Submission<'_>,
        enqueue: impl FnOnce(&mut Submission<'_>) -> Result<()>,
    ) -> Result<()> {
        let duties = self.0.as_deref();
        let writes_back = duties.map_or(Ok(false), |it| it.begin(submission))?;
        enqueue(submission)?;
        duties.map_or(Ok(()), |it| it.end(submission, writes_back))
    }

    #[inline]
    pub fn settle(self, command: impl FnOnce() -> Stamp) {
        if let Some(duties) = self.0 {
            duties.settle(&command());
        }
    }
}

impl Duties<'_> {
    /// Returns whether anything must be written back.
    #[cold]
    fn begin(&self, submission: &mut Submission<'_>) -> Result<bool> {
        if self.needed.is_empty() && self.temporary.is_empty() {
            return Ok(false);
        }
        let needed = self.needed.clone();
        submission.gate.check(move || first_error(&needed))?;
        if self.temporary.iter().all(|(.., to)| to.is_none()) {
            return Ok(false);
        }
        submission.fence_earlier_commands().map(|()| true)
    }

    #[cold]
    fn end(&self, submission: &Submission<'_>, writes_back: bool) -> Result<()> {
        let ended = if writes_back { self.write_back(submission) } else { Ok(()) };
        let ended = ended
            .and_then(|()| self.own.clone().map_or(Ok(()), |own| submission.gate.share_error(own)));
        // After an error nothing may be in flight, since nothing would keep its buffers.
        ended.inspect_err(|_| drop(submission.gate.finish()))
    }

    fn write_back(&self, submission: &Submission<'_>) -> Result<()> {
        let back =
            self.temporary.iter().filter_map(|(_, from, to)| Some((from.clone(), to.clone()?)));
        let back = Vec::from_iter(back);
        let needed = self.needed.clone();
        let write_back = move |drained: Result<()>| {
            drained.and(first_error(&needed))?;
            back.iter().try_for_each(|(from, places)| {
                // SAFETY: the command writes the bytes, so nothing else uses them until it has finished.
                places.spread().try_for_each(|(to, part)| unsafe { from.part(part).copy_to(to) })
            })
        };
        submission.gate.run_on_host(write_back)
    }

    #[cold]
    fn settle(mut self, command: &Stamp) {
        for (region, copy) in self.written.drain(..) {
            copy.map_or_else(|| region.outdate_copies(), |copy| region.note_write(copy));
        }
        self.replaced.drain(..).for_each(Region::note_written);
        for (allocation, Place { context, memory, .. }, _) in self.temporary.drain(..) {
            drop(memory);
            allocation.retire(&context, vec![command.clone()]);
        }
    }
}
