//! Fills and copies of buffers.

use bytemuck::Pod;

use super::view::Window;
use super::{Slice, View, ViewMut};
use crate::backend::{Errc, Error, Result};
use crate::command::{Pitched, Queue};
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
        let sides = [from, to].map(|it| Pitched { memory: it.as_memory(), start: 0, pitch: 0 });
        self.copy_rows(sides, 1, from.len() * size_of::<T>())
    }

    /// Copies a rectangle of one buffer into one of another, which must have the same extents.
    ///
    /// In both the rows must be contiguous and in rising order, or else in both the columns. A kernel copies any
    /// other views.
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
        let in_order = |axes: [usize; 2]| {
            let [source, target] =
                [from.0, to.0].map(|it| rows_of(it.with_axes(axes.into_iter()), size_of::<T>()));
            Some(([source?, target?], from.extents()[axes[0]]))
        };
        let (sides, count) = in_order([0, 1]).or_else(|| in_order([1, 0])).ok_or_else(|| {
            let message = format!(
                "cannot copy a view with strides {:?} into one with {:?}, since a driver copies only \
                 contiguous rows in rising order. Copy with a kernel.",
                from.strides(),
                to.strides()
            );
            Error::of(self.backend(), Errc::Invalid, message)
        })?;
        self.copy_rows(sides, count, from.len().checked_div(count).unwrap_or(0) * size_of::<T>())
    }
}

/// The view as rows of elements of `size` bytes, if a driver can copy those.
fn rows_of(view: Window<'_>, size: usize) -> Option<Pitched<'_>> {
    let Window { first, layout, .. } = view;
    let ([rows, columns, ..], [pitch, ..]) = (layout.extents, layout.simple_strides());
    let pitch = usize::try_from(pitch)
        .ok()
        .filter(|&it| it >= columns || rows == 1 || layout.is_empty())?;
    layout.has_contiguous_rows().then(|| Pitched {
        memory: view.memory(),
        start: first * size,
        pitch: pitch * size,
    })
}
