//! Fills and copies of buffers.

use bytemuck::Pod;

use super::{Slice, View, ViewMut};
use crate::backend::{Errc, Error, Result};
use crate::command::{Queue, Window};
use crate::order::Event;

impl Queue {
    /// Sets every element of `buffer` to `value`.
    pub fn fill<T: Pod>(&self, buffer: &mut Slice<T>, value: T) -> Result<Event> {
        self.fill_region(buffer.region(), bytemuck::bytes_of(&value))
    }

    /// Copies `from` into `to`, which must be as long.
    ///
    /// Between the device and a buffer of [`Placement::Host`](crate::Placement::Host), this is the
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
}
