//! Borrows of some of a buffer's elements, or of all as another type.

use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Bound, Deref, DerefMut, Range, RangeBounds};

use bytemuck::Pod;

use super::Slice;
use crate::backend::{Errc, Error, Result};
use crate::memory::Region;

/// A borrowed [`Slice`], to read. Commands take a `&` of it.
pub struct SliceRef<'a, T>(Region, PhantomData<&'a Slice<T>>);

/// A borrowed [`Slice`], to read and write. Commands take a `&` or a `&mut` of it.
pub struct SliceMut<'a, T>(Region, PhantomData<&'a mut Slice<T>>);

/// `bounds` as a range, if that lies within `0..len`.
pub(crate) fn within(bounds: &impl RangeBounds<usize>, len: usize) -> Option<Range<usize>> {
    let start = match bounds.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(&before) => before.checked_add(1)?,
        Bound::Unbounded => 0,
    };
    let end = match bounds.end_bound() {
        Bound::Included(&last) => last.checked_add(1)?,
        Bound::Excluded(&end) => end,
        Bound::Unbounded => len,
    };
    (start <= end && end <= len).then_some(start..end)
}

impl<'a, T> SliceRef<'a, T> {
    /// Turns the part into a mutable one. The caller has these elements borrowed mutably, and lends
    /// no other part that overlaps them.
    fn exclusive(self) -> SliceMut<'a, T> {
        SliceMut(self.0, PhantomData)
    }
}

impl<T> Slice<T> {
    fn refusal(&self, message: fmt::Arguments<'_>) -> Error {
        Error::of(self.backend(), Errc::Invalid, message)
    }

    /// The elements in `range`, which the caller has checked to be inside the slice.
    fn part(&self, range: Range<usize>) -> SliceRef<'_, T> {
        let byte = |index| self.region().bytes.start + index * size_of::<T>();
        SliceRef(self.region().at(byte(range.start)..byte(range.end), range.len()), PhantomData)
    }

    /// The elements in `range`, to read.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<SliceRef<'_, T>> {
        within(&range, self.len()).map(|range| self.part(range)).ok_or_else(|| {
            let start = match range.start_bound() {
                Bound::Included(start) | Bound::Excluded(start) => start.to_string(),
                Bound::Unbounded => String::new(),
            };
            let end = match range.end_bound() {
                Bound::Included(last) => format!("={last}"),
                Bound::Excluded(end) => end.to_string(),
                Bound::Unbounded => String::new(),
            };
            self.refusal(format_args!(
                "cannot take the slice {start}..{end} of {} elements. Give a rising range inside them.",
                self.len()
            ))
        })
    }

    /// The elements in `range`, to write.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<SliceMut<'_, T>> {
        self.slice(range).map(SliceRef::exclusive)
    }

    /// The elements before `middle`, and the rest.
    pub fn split_at(&self, middle: usize) -> Result<(SliceRef<'_, T>, SliceRef<'_, T>)> {
        Ok((self.slice(..middle)?, self.part(middle..self.len())))
    }

    /// As [`Slice::split_at`], to write. Commands on the two halves may run side by side, on any
    /// queues and devices.
    ///
    /// ```
    /// # use sycl_core::prelude::*;
    /// # fn run(first: &Queue, second: &Queue, x: &mut Buffer<f32>) -> sycl_core::Result<Vec<f32>> {
    /// let (mut low, mut high) = x.split_at_mut(100)?;
    /// first.fill(&mut low, 0.0)?;
    /// second.fill(&mut high, 1.0)?;
    /// x.to_vec() // waits for both
    /// # }
    /// ```
    pub fn split_at_mut(&mut self, middle: usize) -> Result<(SliceMut<'_, T>, SliceMut<'_, T>)> {
        self.expect_divisible()?;
        self.split_at(middle).map(|(low, high)| (low.exclusive(), high.exclusive()))
    }

    /// Slices of `len` elements each, but for the last, which has what is left.
    pub fn chunks(&self, len: usize) -> Result<impl ExactSizeIterator<Item = SliceRef<'_, T>>> {
        if len == 0 {
            return Err(self
                .refusal(format_args!("cannot make empty chunks. Give a length of at least 1.")));
        }
        let starts = (0..self.len()).step_by(len);
        Ok(starts.map(move |start| self.part(start..self.len().min(start.saturating_add(len)))))
    }

    /// As [`Slice::chunks`], to write.
    pub fn chunks_mut(
        &mut self,
        len: usize,
    ) -> Result<impl ExactSizeIterator<Item = SliceMut<'_, T>>> {
        self.expect_divisible()?;
        Ok(self.chunks(len)?.map(SliceRef::exclusive))
    }

    /// Refuses to split the slice for writing if the driver moves a buffer between devices whole,
    /// since one of two writes to its parts could then be lost.
    fn expect_divisible(&self) -> Result<()> {
        if !self.region().context().native().moves_whole_allocations() {
            return Ok(());
        }
        let message = "cannot write several parts of a buffer at once, in a context of several devices. \
                       Take one at a time with `slice_mut`, or give each device a buffer.";
        Err(Error::of(self.backend(), Errc::FeatureNotSupported, message))
    }
}

impl<T: Pod> Slice<T> {
    pub(super) fn cast_region<U: Pod>(&self) -> Result<Region> {
        let (region, size, align) = (self.region(), size_of::<U>(), align_of::<U>());
        let bytes = region.bytes.len();
        let why = match bytes.checked_rem(size) {
            Some(0) if region.alignment_bits().is_multiple_of(align) => {
                return Ok(region.at(region.bytes.clone(), bytes / size));
            }
            Some(0) => {
                format!("they do not start at a multiple of {align} bytes. Start the slice at one")
            }
            _ => format!(
                "their {bytes} bytes do not split into elements of {size}. Take a slice that does"
            ),
        };
        let (from, to) = (type_name::<T>(), type_name::<U>());
        Err(self.refusal(format_args!(
            "cannot cast {} elements of `{from}` to `{to}`: {why}.",
            self.len()
        )))
    }

    /// The same bytes as elements of another type, to read. The bytes must be a whole number of `U`s, and
    /// start at `U`'s alignment.
    pub fn cast<U: Pod>(&self) -> Result<SliceRef<'_, U>> {
        Ok(SliceRef(self.cast_region::<U>()?, PhantomData))
    }

    /// As [`Slice::cast`], to write.
    pub fn cast_mut<U: Pod>(&mut self) -> Result<SliceMut<'_, U>> {
        self.cast().map(SliceRef::exclusive)
    }
}

macro_rules! borrows {
    ($($borrow:ident)*) => {$(
        impl<T> Deref for $borrow<'_, T> {
            type Target = Slice<T>;

            #[inline]
            fn deref(&self) -> &Slice<T> {
                Slice::of(&self.0)
            }
        }

        impl<T> fmt::Debug for $borrow<'_, T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                (**self).fmt(f)
            }
        }
    )*};
}

borrows!(SliceRef SliceMut);

impl<T> DerefMut for SliceMut<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Slice<T> {
        Slice::of_mut(&mut self.0)
    }
}

impl<T> Clone for SliceRef<'_, T> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}
