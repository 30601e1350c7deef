//! Fills and copies.

use arrayvec::ArrayVec;

use super::{MemoryArgument, Queue, Use, fill};
use crate::backend::{Address, Command, Placement, Result, Rows};
use crate::memory::{Intent, PendingTransfers, Region, Reuse, retry_if_out_of_memory};
use crate::order::{Access, Event, Submission};

/// Rows of some memory. Both numbers count bytes.
pub(crate) struct Pitched<'a> {
    pub memory: MemoryArgument<'a>,
    pub start: usize,
    pub pitch: usize,
}

impl Submission<'_> {
    /// Copies rows with as few commands as the driver allows.
    ///
    /// # Safety
    /// As for [`Submission::enqueue_all`], and the rows are as [`Rows`] describes.
    pub(crate) unsafe fn copy_rows(&self, rows: Rows, is_pinned: bool) -> Result<()> {
        let Rows { from, to, from_pitch, to_pitch, bytes, count } = rows;
        let row = |number| Command::Copy {
            from: from.skip(number * from_pitch),
            to: to.skip(number * to_pitch),
            bytes,
        };
        // SAFETY: the caller's promise.
        unsafe {
            if count == 1 || [from_pitch, to_pitch] == [bytes; 2] {
                self.enqueue_all(is_pinned, [Command::Copy { from, to, bytes: count * bytes }])
            } else if self.deferred.native().takes_rows(&rows) {
                self.enqueue_all(is_pinned, [Command::Rows(rows)])
            } else {
                self.enqueue_all(is_pinned, (0..count).map(row))
            }
        }
    }
}

impl Queue {
    /// The longest pattern that the driver can repeat from `start`, which must be aligned to it.
    pub(crate) fn longest_pattern_at(&self, start: Address) -> usize {
        let position = if self.context().has_pointers() { start.pointer() } else { start.offset };
        1 << (position | self.ordered().native().max_fill_pattern()).trailing_zeros()
    }

    /// A new buffer of `len` elements of `size` bytes, which this queue fills with zeros.
    pub(crate) fn zeroed_region(
        &self,
        len: usize,
        size: usize,
        placement: Placement,
    ) -> Result<Region> {
        let queue = self.creator()?;
        let region = Region::blank(queue.ordered(), len, size, placement, Reuse::InOrder)?;
        if region.is_blank() {
            // An OpenCL driver may allocate only for the first write, so memory can run out here.
            retry_if_out_of_memory(queue.device(), || queue.fill_region(&region, &[0]))?;
        }
        Ok(region)
    }

    /// Repeats `element` over the region, whose length it divides.
    pub(crate) fn fill_region(&self, region: &Region, element: &[u8]) -> Result<Event> {
        let mut pending = PendingTransfers::default();
        let start = region.address_on(self.ordered(), Intent::Replace, &mut pending)?;
        let longest = self.longest_pattern_at(start);
        self.submit("fill", &[Use::Buffer(region, Access::Write)], pending, |submission| {
            let commands = fill::commands(start, region.bytes.len(), element, longest);
            // SAFETY: each command stays inside the region, whose use `submit` orders and whose memory it
            // keeps alive.
            unsafe { submission.enqueue_all(region.placement() == Placement::Host, commands) }
        })
    }

    /// Copies `count` rows of `bytes` bytes. They are inside their memory, and none overlaps another.
    pub(crate) fn copy_rows<'a>(
        &self,
        [source, target]: [Pitched<'a>; 2],
        count: usize,
        bytes: usize,
    ) -> Result<Event> {
        let is_whole = target.memory.region().is_some_and(|it| it.bytes.len() == count * bytes);
        let intent = if is_whole { Intent::Replace } else { Intent::Update };
        let is_pinned = [&source, &target]
            .iter()
            .all(|it| it.memory.region().is_some_and(|it| it.placement() == Placement::Host));
        let (mut uses, mut pending) = (ArrayVec::<_, 2>::new(), PendingTransfers::default());
        for (side, intent) in [(&source, Intent::Read), (&target, intent)] {
            let find = |region: &'a Region| region.address_on(self.ordered(), intent, &mut pending);
            uses.extend(side.memory.use_on(self, intent, find)?);
        }
        let [from, to] = [&source, &target].map(|it| it.memory.address.get().skip(it.start));
        let rows =
            Rows { from, to, from_pitch: source.pitch, to_pitch: target.pitch, bytes, count };
        self.submit("copy", &uses, pending, |submission| match count * bytes {
            0 => Ok(()),
            // SAFETY: `submit` orders the uses of buffers and keeps their memory alive. Whoever borrowed other
            // memory promised as much.
            _ => unsafe { submission.copy_rows(rows, is_pinned) },
        })
    }
}
