//! Fills and copies.

use super::{Queue, Use, Window, fill};
use crate::backend::{Address, Command, Placement, Result, Rows};
use crate::memory::{Intent, PendingTransfers, Region, Reuse, retry_if_out_of_memory};
use crate::order::{Access, Event};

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

    /// Copies one rectangle to another with the same extents. Both count elements of `size` bytes.
    pub(crate) fn copy_windows(
        &self,
        (from, source): (&Region, Window),
        (to, target): (&Region, Window),
        size: usize,
    ) -> Result<Event> {
        let ([count, columns], mut pending) = (target.extents, PendingTransfers::default());
        let intent = if count * columns == to.len { Intent::Replace } else { Intent::Update };
        let uses = [Use::Buffer(from, Access::Read), Use::Buffer(to, Access::Write)];
        let is_pinned = [from, to].iter().all(|it| it.placement() == Placement::Host);
        let from = from.address_on(self.ordered(), Intent::Read, &mut pending)?;
        let to = to.address_on(self.ordered(), intent, &mut pending)?;
        self.submit("copy", &uses, pending, |submission| {
            if count * columns * size == 0 {
                return Ok(());
            }
            let (from, to) = (from.skip(source.start * size), to.skip(target.start * size));
            let [from_pitch, to_pitch, bytes] =
                [source.pitch, target.pitch, columns].map(|it| it * size);
            let (rows, deferred) =
                (Rows { from, to, from_pitch, to_pitch, bytes, count }, submission.deferred);
            let row = |number| Command::Copy {
                from: from.skip(number * from_pitch),
                to: to.skip(number * to_pitch),
                bytes,
            };
            // SAFETY: the rows are inside two disjoint regions, whose uses `submit` orders and whose
            // memory it keeps alive.
            unsafe {
                if count == 1 || [from_pitch, to_pitch] == [bytes; 2] {
                    submission
                        .enqueue_all(is_pinned, [Command::Copy { from, to, bytes: count * bytes }])
                } else if deferred.native().takes_rows(&rows) {
                    submission.enqueue_all(is_pinned, [Command::Rows(rows)])
                } else {
                    submission.enqueue_all(is_pinned, (0..count).map(row))
                }
            }
        })
    }
}
