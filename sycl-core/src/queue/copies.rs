//! Fills and copies.

use super::{Queue, Use, fill};
use crate::buffer::Window;
use crate::hal::{Address, Command, Rows};
use crate::order::{Access, Submission};
use crate::storage::{Intent, Region, Settlement};
use crate::{Errc, Error, Event, Placement, Pod, Result, Slice, View, ViewMut};

impl Queue {
    /// As [`Submission::enqueue_all`], for commands that use these `regions`.
    ///
    /// # Safety
    /// As for that.
    unsafe fn enqueue_all<'a>(
        &self,
        submission: &Submission<'_>,
        regions: [&Region; 2],
        commands: impl IntoIterator<Item = Command<'a>>,
    ) -> Result<()> {
        let is_pinned = regions.iter().all(|region| region.placement() == Placement::Host);
        // SAFETY: the caller's promise.
        unsafe { submission.enqueue_all(is_pinned, commands) }
    }

    /// The longest pattern that one command can repeat from `start`.
    pub(crate) fn longest_pattern_at(&self, start: Address) -> usize {
        let position = if self.backend().has_pointers() { start.pointer() } else { start.offset };
        1 << (position | self.0.gate.native().max_fill_pattern()).trailing_zeros()
    }

    /// Sets every element of `buffer` to `value`.
    pub fn fill<T: Pod>(&self, buffer: &mut Slice<T>, value: T) -> Result<Event> {
        let (region, mut settlement) = (buffer.region(), Settlement::default());
        let start = region.address_on(self, Intent::Replace, &mut settlement)?;
        self.fill_at(region, start, settlement, bytemuck::bytes_of(&value))
    }

    /// `start` is where this queue finds the region.
    pub(crate) fn fill_at(
        &self,
        region: &Region,
        start: Address,
        settlement: Settlement<'_>,
        element: &[u8],
    ) -> Result<Event> {
        let longest = self.longest_pattern_at(start);
        self.submit("fill", &[Use::Buffer(region, Access::Write)], settlement, |submission| {
            let commands = fill::commands(start, region.bytes.len(), element, longest);
            // SAFETY: each stays inside the region, which is ordered and retained.
            unsafe { self.enqueue_all(submission, [region; 2], commands) }
        })
    }

    /// Copies `from` into `to`, which must be as long.
    ///
    /// Between the device and a buffer of [`Placement::Host`], this is the
    /// fastest way, and overlaps with other queues' kernels.
    pub fn copy<T: Pod>(&self, from: &Slice<T>, to: &mut Slice<T>) -> Result<Event> {
        if from.len() != to.len() {
            let message = format!(
                "cannot copy a buffer of {} elements into one of {}. Make their lengths equal.",
                from.len(),
                to.len()
            );
            return Err(Error::of(self.backend(), Errc::Invalid, message));
        }
        let row = Window { start: 0, pitch: to.len(), extents: [1, to.len()] };
        self.copy_windows((from.region(), row), (to.region(), row), size_of::<T>())
    }

    /// Copies a rectangle of one buffer into one of another, which must have the same extents.
    ///
    /// ```
    /// # use sycl_core::prelude::*;
    /// # fn run(queue: &Queue, grid: &Buffer<f32>, edge: &mut Buffer<f32>) -> sycl_core::Result<Event> {
    /// // The last column of a grid whose rows have 100 elements.
    /// queue.copy_2d(grid.view(100, .., 99..)?, edge.view_mut(1, .., ..)?)
    /// # }
    /// ```
    pub fn copy_2d<T: Pod>(&self, from: View<'_, T>, to: ViewMut<'_, T>) -> Result<Event> {
        if from.extents() != to.extents() {
            let message = format!(
                "cannot copy a view of {:?} into one of {:?}. Make their extents equal.",
                from.extents(),
                to.extents()
            );
            return Err(Error::of(self.backend(), Errc::Invalid, message));
        }
        self.copy_windows(from.parts(), to.0.parts(), size_of::<T>())
    }

    /// The windows have the same extents, and count elements of this `size`.
    fn copy_windows(
        &self,
        (from, source): (&Region, Window),
        (to, target): (&Region, Window),
        size: usize,
    ) -> Result<Event> {
        let ([count, columns], mut settlement) = (target.extents, Settlement::default());
        let intent = if count * columns == to.len { Intent::Replace } else { Intent::Update };
        let uses = [Use::Buffer(from, Access::Read), Use::Buffer(to, Access::Write)];
        let regions = [from, to];
        let from = from.address_on(self, Intent::Read, &mut settlement)?;
        let to = to.address_on(self, intent, &mut settlement)?;
        self.submit("copy", &uses, settlement, |submission| {
            if count * columns * size == 0 {
                return Ok(());
            }
            let (from, to) = (from.skip(source.start * size), to.skip(target.start * size));
            let [from_pitch, to_pitch, bytes] =
                [source.pitch, target.pitch, columns].map(|it| it * size);
            let (rows, gate) =
                (Rows { from, to, from_pitch, to_pitch, bytes, count }, submission.gate);
            let row = |number| Command::Copy {
                from: from.skip(number * from_pitch),
                to: to.skip(number * to_pitch),
                bytes,
            };
            // SAFETY: the rows are inside two disjoint regions, which are ordered and retained.
            unsafe {
                if count == 1 || [from_pitch, to_pitch] == [bytes; 2] {
                    self.enqueue_all(
                        submission,
                        regions,
                        [Command::Copy { from, to, bytes: count * bytes }],
                    )
                } else if gate.native().takes_rows(&rows) {
                    self.enqueue_all(submission, regions, [Command::Rows(rows)])
                } else {
                    self.enqueue_all(submission, regions, (0..count).map(row))
                }
            }
        })
    }
}
