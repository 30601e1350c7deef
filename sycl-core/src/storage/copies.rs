//! A buffer's copies in other contexts than its own.
//!
//! One copy, the *primary*, has the last write. Another gets the data from it when a command first
//! needs that, and serves readers until the next write. Foreign code may write a buffer that is lent
//! at any time, so that has no copies: each command gets a temporary one.

use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};

use super::{Place, Storage, allocate};
use crate::hal::{Handle, lock};
use crate::order::{Access, Stamp, Submission};
use crate::{Error, Queue, Result};

/// Empty until another context uses the buffer. Then the first is the buffer's own memory.
#[derive(Default)]
pub(super) struct Copies {
    pub all: Vec<Copy>,
    pub primary: usize,
}

pub(super) struct Copy {
    pub place: Place,
    is_current: bool,
    /// The transfer that made it so.
    filled: Option<(Stamp, Outcome)>,
}

/// A transfer's error, which is also that of each command that needed the data.
type Outcome = Arc<OnceLock<Error>>;

fn first_error(outcomes: &[Outcome]) -> Result<()> {
    outcomes.iter().find_map(|outcome| outcome.get().cloned()).map_or(Ok(()), Err)
}

impl Copies {
    /// Notes a write that is ordered after every earlier use.
    pub fn note_write(&mut self, written: usize) {
        self.primary = written;
        for (index, copy) in self.all.iter_mut().enumerate() {
            (copy.is_current, copy.filled) = (index == written, None);
        }
    }
}

/// What a command does with the elements.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Intent {
    Read,
    Update,
    /// It writes all and reads none, so no data has to move.
    Replace,
}

impl Intent {
    #[inline]
    pub fn access(self) -> Access {
        if self == Self::Read { Access::Read } else { Access::Write }
    }
}

/// What remains to do about a command's buffers once it has been enqueued. Nothing, unless one of
/// them has been used in another context.
#[derive(Default)]
pub(crate) struct Placements<'a> {
    transfers: Vec<Outcome>,
    written: Vec<(&'a Storage, usize)>,
    /// Each with where to write it back.
    temporary: Vec<(Place, Option<Place>)>,
}

impl Placements<'_> {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.transfers.is_empty() && self.written.is_empty() && self.temporary.is_empty()
    }

    /// Enqueues the command, and as part of it whatever must be written back.
    #[inline]
    pub fn around(
        &self,
        submission: &mut Submission<'_>,
        enqueue: impl FnOnce(&mut Submission<'_>) -> Result<()>,
    ) -> Result<()> {
        if self.is_empty() {
            return enqueue(submission);
        }
        let transfers = self.transfers.clone();
        submission.gate.check(move || first_error(&transfers))?;
        let back = self.temporary.iter().filter_map(|(from, to)| Some((from.clone(), to.clone()?)));
        let back = Vec::from_iter(back);
        if back.is_empty() {
            return enqueue(submission);
        }
        submission.fence_earlier_commands()?;
        enqueue(submission)?;
        let transfers = self.transfers.clone();
        // SAFETY: the command writes the buffers, so nothing else uses them until it has finished.
        let write_back = move || unsafe {
            first_error(&transfers)?;
            back.iter().try_for_each(|(from, to)| from.copy_to(to))
        };
        // After an error nothing may be in flight, since nothing would keep its buffers.
        submission.gate.run_on_host(write_back).inspect_err(|_| drop(submission.gate.finish()))
    }

    pub fn settle(self, command: &Stamp) {
        for (storage, index) in self.written {
            lock(&storage.copies).note_write(index);
        }
        for (Place { memory, context, .. }, _) in self.temporary {
            if !command.timeline.try_hold(&memory) {
                context.releases().after(vec![command.clone()], Box::new(memory));
            }
        }
    }
}

impl Storage {
    /// The memory that the next command on `queue` must use. Orders the queue after any transfer
    /// into it.
    #[inline]
    pub(crate) fn place_on<'a>(
        &'a self,
        queue: &Queue,
        intent: Intent,
        placements: &mut Placements<'a>,
    ) -> Result<Handle> {
        match self.has_copies.load(Ordering::Relaxed) || *queue.context() != self.context {
            false => Ok(self.handle()),
            true => self.place_among_copies(queue, intent, placements),
        }
    }

    #[cold]
    fn place_among_copies<'a>(
        &'a self,
        queue: &Queue,
        intent: Intent,
        placements: &mut Placements<'a>,
    ) -> Result<Handle> {
        let Some(home) = self.home() else { return Ok(0) };
        let is_here = |place: &Place| place.context == *queue.context();
        let allocate = || allocate(queue, self.bytes).map(|it| self.place(it, queue.context()));
        // Commands may still be using a copy that failed to arrive, so it is not filled again.
        let has_failed = |copy: &Copy| copy.filled.as_ref().is_some_and(|it| it.1.get().is_some());
        let is_spoilt =
            lock(&self.copies).all.iter().any(|it| is_here(&it.place) && has_failed(it));
        if is_spoilt || self.usage().is_lent() && !is_here(&home) {
            let source = self.place_on_host(intent.access(), placements).unwrap_or(home);
            let temporary = allocate()?;
            if intent != Intent::Replace {
                placements
                    .transfers
                    .push(self.transfer(queue, source.clone(), temporary.clone())?.1);
            }
            let handle = temporary.memory.handle();
            placements.temporary.push((temporary, (intent != Intent::Read).then_some(source)));
            return Ok(handle);
        }
        // Allocating may drop values of the user's, so it comes before the lock.
        let has_one = is_here(&home) || lock(&self.copies).all.iter().any(|it| is_here(&it.place));
        let new = (!has_one).then(allocate).transpose()?;
        let copies = &mut *lock(&self.copies);
        if copies.all.is_empty() {
            copies.all.push(Copy { place: home, is_current: true, filled: None });
            self.has_copies.store(true, Ordering::Relaxed);
        }
        let index = copies.all.iter().position(|it| is_here(&it.place)).unwrap_or_else(|| {
            copies.all.extend(new.map(|place| Copy { place, is_current: false, filled: None }));
            copies.all.len() - 1
        });
        let primary = copies.all[copies.primary].place.clone();
        let copy = &mut copies.all[index];
        if !copy.is_current && intent != Intent::Replace {
            copy.filled = Some(self.transfer(queue, primary, copy.place.clone())?);
            copy.is_current = true;
        }
        if let Some((stamp, outcome)) = &copy.filled
            && (!stamp.timeline.has_completed(stamp.serial) || outcome.get().is_some())
        {
            queue.follow(vec![stamp.clone()])?;
            placements.transfers.extend((intent != Intent::Replace).then(|| outcome.clone()));
        }
        placements.written.extend((intent != Intent::Read).then_some((self, index)));
        Ok(copy.place.memory.handle())
    }

    /// It counts as a read. Whatever used the stale copy came before the last write.
    fn transfer(&self, queue: &Queue, from: Place, to: Place) -> Result<(Stamp, Outcome)> {
        let outcome = Outcome::default();
        let slot = outcome.clone();
        let copy = move || {
            // SAFETY: `from` has the last write, and nothing uses `to` until this has finished.
            let _ = unsafe { from.copy_to(&to) }.map_err(|error| slot.set(error));
            Ok(())
        };
        let event =
            queue.run_on_host(&[self.use_for(Access::Read)], Placements::default(), copy)?;
        Ok((event.command().expect("a submission has a stamp").clone(), outcome))
    }

    /// Makes the buffer's own memory the primary, and waits until it is.
    pub(super) fn bring_home(&self, queue: &Queue) -> Result<()> {
        let earlier = lock(&self.copies).all.first().and_then(|home| home.filled.clone());
        first_error(&Vec::from_iter(earlier.map(|filled| filled.1)))?;
        let mut placements = Placements::default();
        self.place_on(queue, Intent::Read, &mut placements)?;
        queue.flush()?;
        first_error(&placements.transfers)?;
        lock(&self.copies).primary = 0;
        Ok(())
    }

    /// Where the host finds the last write.
    pub(crate) fn primary(&self) -> Option<Place> {
        let copies = lock(&self.copies);
        copies.all.get(copies.primary).map(|copy| copy.place.clone()).or_else(|| self.home())
    }

    /// As `primary`, for a task.
    pub(crate) fn place_on_host<'a>(
        &'a self,
        access: Access,
        placements: &mut Placements<'a>,
    ) -> Option<Place> {
        if access == Access::Write && self.has_copies.load(Ordering::Relaxed) {
            placements.written.push((self, lock(&self.copies).primary));
        }
        self.primary()
    }
}
