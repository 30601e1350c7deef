//! The arithmetic of views, without their types.

use std::fmt::Display;
use std::ops::RangeBounds;

use sycl_abi::layout::Layout;

use crate::api::buffer::within;
use crate::backend::{Errc, Error, Result};
use crate::command::{Erased, MemoryArgument, Source};

/// An array whose elements are all inside its memory.
#[derive(Clone, Copy)]
pub(crate) struct Window<'a> {
    source: Source<'a>,
    element_size: usize,
    /// The index of the first element in the memory. It is zero if there is none.
    pub first: usize,
    pub layout: Layout,
}

impl<'a> Window<'a> {
    /// All of the memory, along one axis.
    pub fn of(memory: MemoryArgument<'a>, element_size: usize) -> Self {
        let layout = Layout::new(&[memory.len], &[1]);
        Self { source: memory.source(), element_size, first: 0, layout }
    }

    #[inline]
    pub fn memory(&self) -> MemoryArgument<'a> {
        self.source.argument()
    }

    #[inline]
    pub fn erased(&self) -> Erased<'_> {
        Erased::View(self.memory(), self.first, &self.layout)
    }

    #[cold]
    fn refuse<T>(&self, why: impl Display) -> Result<T> {
        Err(Error::of(self.source.backend(), Errc::Invalid, format!("cannot make the view: {why}")))
    }

    /// The array with this layout, whose first element is at `first` in the memory.
    fn at(self, first: usize, layout: Layout) -> Result<Self> {
        let span =
            layout.span(self.element_size).or_else(|why| self.refuse(format!("it {why}")))?;
        let room = self.memory().len;
        if span.within(first, room).is_none() {
            return self.refuse(format!(
                "with {layout:?} from element {first}, it reaches outside its memory of {room} \
                 elements. Check all three."
            ));
        }
        Ok(Self { first: if layout.is_empty() { 0 } else { first }, layout, ..self })
    }

    pub fn strided(self, first: usize, extents: &[usize], strides: &[isize]) -> Result<Self> {
        self.at(first, Layout::new(extents, strides))
    }

    pub fn shaped(self, extents: &[usize]) -> Result<Self> {
        let (layout, len) = (Layout::row_major(extents), self.layout.len());
        if layout.len() != len {
            return self.refuse(format!(
                "its memory has {len} elements, which is not the product of {extents:?}. Change the \
                 extents, or view a slice."
            ));
        }
        self.at(0, layout)
    }

    pub fn rectangle(
        self,
        pitch: usize,
        rows: &impl RangeBounds<usize>,
        columns: &impl RangeBounds<usize>,
    ) -> Result<Self> {
        let len = self.layout.len();
        let height = len.checked_div(pitch).unwrap_or(0);
        let Some((rows, columns)) = within(rows, height).zip(within(columns, pitch)) else {
            return self.refuse(format!(
                "a buffer of {len} elements has {height} whole rows of {pitch}. Pick rows and \
                 columns inside those, each in rising order."
            ));
        };
        let first = (rows.start * pitch).wrapping_add(columns.start);
        self.strided(first, &[rows.len(), columns.len()], &[pitch as isize, 1])
    }

    pub fn writable(self) -> Result<Self> {
        match self.layout.overlaps_itself() {
            Some(false) => Ok(self),
            answer => self.refuse(format!(
                "with {:?} it {} itself, so it cannot be written. Give each index an element of its own.",
                self.layout,
                if answer.is_some() { "overlaps" } else { "may overlap" },
            )),
        }
    }

    /// The extent and the stride of an axis.
    fn axis(&self, axis: usize) -> Result<(usize, isize)> {
        let Layout { dimensions, extents, strides } = self.layout;
        match axis < dimensions {
            true => Ok((extents[axis], strides[axis])),
            false => self.refuse(format!("it has no axis {axis}. Use one below {dimensions}.")),
        }
    }

    /// Keeps `extent` indices of an axis, which start at `start` and go in steps of `step`. The arithmetic wraps
    /// only for a stride that is never used: that of an empty view, or of an axis with one index.
    fn picked(self, axis: usize, start: usize, extent: usize, step: isize) -> Result<Self> {
        let (mut layout, stride) = (self.layout, self.layout.strides[axis]);
        (layout.extents[axis], layout.strides[axis]) = (extent, stride.wrapping_mul(step));
        self.at(self.first.wrapping_add_signed(stride.wrapping_mul(start as isize)), layout)
    }

    pub fn slice(self, axis: usize, indices: &impl RangeBounds<usize>) -> Result<Self> {
        let (extent, _) = self.axis(axis)?;
        match within(indices, extent) {
            Some(kept) => self.picked(axis, kept.start, kept.len(), 1),
            None => self.refuse(format!(
                "axis {axis} has {extent} indices. Pick some of those, in rising order."
            )),
        }
    }

    pub fn step_by(self, axis: usize, step: usize) -> Result<Self> {
        match (self.axis(axis)?.0, step) {
            (_, 0) => self.refuse("the step is 0. Use at least 1."),
            (extent, _) => self.picked(axis, 0, extent.div_ceil(step), step as isize),
        }
    }

    pub fn reverse(self, axis: usize) -> Result<Self> {
        let (extent, _) = self.axis(axis)?;
        self.picked(axis, extent.saturating_sub(1), extent, -1)
    }

    pub fn index_axis(self, axis: usize, index: usize) -> Result<Self> {
        let (extent, _) = self.axis(axis)?;
        if index >= extent {
            return self.refuse(format!(
                "axis {axis} has {extent} indices, so none is {index}. Pick one of those."
            ));
        }
        let others = (0..self.layout.dimensions).filter(|&it| it != axis);
        Ok(self.picked(axis, index, 1, 1)?.with_axes(others))
    }

    /// Keeps these axes, in this order. Each of the others has one index.
    pub fn with_axes(self, axes: impl Iterator<Item = usize>) -> Self {
        let (mut layout, old) = (Layout::new(&[], &[]), self.layout);
        for (new, axis) in axes.enumerate() {
            (layout.extents[new], layout.strides[new]) = (old.extents[axis], old.strides[axis]);
            layout.dimensions += 1;
        }
        Self { layout, ..self }
    }

    pub fn permute(self, axes: &[usize]) -> Result<Self> {
        match (0..axes.len()).all(|axis| axes.contains(&axis)) {
            true => Ok(self.with_axes(axes.iter().copied())),
            false => self.refuse(format!("{axes:?} is no order of its axes. List each once.")),
        }
    }

    pub fn broadcast(self, extents: &[usize]) -> Result<Self> {
        let (mut layout, old) = (Layout::new(extents, &[]), self.layout);
        let mut pairs = old.extents().iter().rev().zip(extents.iter().rev());
        if extents.len() < old.dimensions || !pairs.all(|(old, new)| old == new || *old == 1) {
            return self.refuse(format!(
                "{:?} cannot be broadcast to {extents:?}. Its extents must be the last of those, or 1.",
                old.extents()
            ));
        }
        for axis in (0..old.dimensions).filter(|&it| old.extents[it] > 1) {
            layout.strides[extents.len() - old.dimensions + axis] = old.strides[axis];
        }
        self.at(self.first, layout)
    }
}
