//! A rectangle of a buffer, whose elements work-items own.

use std::fmt;
use std::ops::RangeBounds;

use super::{Slice, within};
use crate::backend::{Errc, Error, Result};
use crate::command::{Erased, Window};
use crate::memory::Region;

/// A rectangle of a buffer, for a kernel's `&T` or a copy's source. It comes from [`Slice::view`].
pub struct View<'a, T> {
    buffer: &'a Slice<T>,
    window: Window,
}

/// A rectangle of a buffer, for a kernel's `&mut T` or a copy's target. It comes from [`Slice::view_mut`].
#[derive(Debug)]
pub struct ViewMut<'a, T>(pub(crate) View<'a, T>);

impl<T> Slice<T> {
    /// Takes the buffer as rows of `pitch` elements, and picks some rows and columns.
    ///
    /// The launch's range must be the view's [`extents`](View::extents). The work-item at `[0, 0]`
    /// owns the first element that is picked.
    pub fn view(
        &self,
        pitch: usize,
        rows: impl RangeBounds<usize>,
        columns: impl RangeBounds<usize>,
    ) -> Result<View<'_, T>> {
        let height = self.len().checked_div(pitch).unwrap_or(0);
        let Some((rows, columns)) = within(&rows, height).zip(within(&columns, pitch)) else {
            let message = format!(
                "cannot make the view: a buffer of {} elements has {height} whole rows of {pitch}. \
                 Pick rows and columns inside those, each in rising order.",
                self.len()
            );
            return Err(Error::of(self.backend(), Errc::Invalid, message));
        };
        let start = if rows.is_empty() { 0 } else { rows.start * pitch + columns.start };
        Ok(View {
            buffer: self,
            window: Window { start, pitch, extents: [rows.len(), columns.len()] },
        })
    }

    /// As [`Slice::view`], to write. The other elements keep their values.
    pub fn view_mut(
        &mut self,
        pitch: usize,
        rows: impl RangeBounds<usize>,
        columns: impl RangeBounds<usize>,
    ) -> Result<ViewMut<'_, T>> {
        self.view(pitch, rows, columns).map(ViewMut)
    }
}

impl<T> View<'_, T> {
    /// The number of rows, and of columns.
    pub fn extents(&self) -> [usize; 2] {
        self.window.extents
    }

    pub(crate) fn parts(&self) -> (&Region, Window) {
        (self.buffer.region(), self.window)
    }

    #[inline]
    pub(crate) fn erased(&self) -> Erased<'_> {
        Erased::View(self.buffer.as_memory(), self.window)
    }
}

impl<T> ViewMut<'_, T> {
    /// The number of rows, and of columns.
    pub fn extents(&self) -> [usize; 2] {
        self.0.extents()
    }
}

impl<T> Clone for View<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for View<'_, T> {}

impl<T> fmt::Debug for View<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "View({:?} of {:?})", self.window, self.buffer)
    }
}
