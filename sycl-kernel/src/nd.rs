//! Strided arrays, which a kernel indexes on each axis.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Index;

use sycl_abi::layout::Layout;

use crate::{Element, Scatter};

/// The elements of a view, as a kernel receives them.
pub struct Strided<T, const D: usize> {
    pub(crate) first: *mut T,
    pub(crate) extents: [usize; D],
    pub(crate) strides: [isize; D],
}

/// An array of `D` dimensions that every work-item can read, as in `grid[[row, column]]`. `bind` takes a view for it.
///
/// Each index is checked against its own axis, and one that is out of bounds is a fault.
pub struct NdSlice<'a, T, const D: usize>(Strided<T, D>, PhantomData<&'a [T]>);

/// An array of `D` dimensions that any work-item can read and write anywhere. `bind` takes a mutable view for it.
///
/// Indices are checked as in an [`NdSlice`], and racing writes behave as in a [`Scatter`].
pub struct NdScatter<'a, T, const D: usize>(Strided<T, D>, PhantomData<Scatter<'a, T>>);

#[cold]
#[track_caller]
fn out_of_bounds(axis: usize, extent: usize, index: usize) -> ! {
    panic!("index out of bounds: the extent of axis {axis} is {extent} but the index is {index}")
}

impl<T, const D: usize> Strided<T, D> {
    /// `None` unless the array has exactly `len` elements.
    fn row_major(first: *mut T, len: usize, extents: [usize; D]) -> Option<Self> {
        let layout = Layout::row_major(&extents);
        let fits = layout.span(size_of::<T>()).is_ok_and(|span| span.len == len);
        fits.then(|| Self { first, extents, strides: std::array::from_fn(|it| layout.strides[it]) })
    }

    #[inline(always)]
    #[track_caller]
    fn check(&self, index: [usize; D]) {
        for (axis, &index) in index.iter().enumerate() {
            if index >= self.extents[axis] {
                out_of_bounds(axis, self.extents[axis], index);
            }
        }
    }

    /// # Safety
    /// Each index is less than its extent.
    #[inline(always)]
    unsafe fn element(&self, index: [usize; D]) -> *mut T {
        let mut offset = 0;
        for (axis, &index) in index.iter().enumerate() {
            offset += index as isize * self.strides[axis];
        }
        // SAFETY: the caller's promise, and all the array's elements are in one allocation.
        unsafe { self.first.offset(offset) }
    }
}

impl<'a, T: Element, const D: usize> NdSlice<'a, T, D> {
    /// The `elements` in row-major order, for calling a kernel as the plain function that it also is.
    ///
    /// Returns `None` unless there are one to four extents, whose product is the number of elements.
    pub fn new(elements: &'a [T], extents: [usize; D]) -> Option<Self> {
        let array = Strided::row_major(elements.as_ptr().cast_mut(), elements.len(), extents)?;
        Some(Self(array, PhantomData))
    }

    /// # Safety
    /// For `'a` the elements are live and aligned, and nothing writes them.
    #[inline(always)]
    pub(crate) unsafe fn from_raw(array: Strided<T, D>) -> Self {
        Self(array, PhantomData)
    }

    /// The number of indices on each axis.
    #[inline]
    pub fn extents(&self) -> [usize; D] {
        self.0.extents
    }

    /// The element at `index`, or `None` if that is out of bounds.
    #[inline]
    pub fn get(&self, index: [usize; D]) -> Option<&'a T> {
        let is_inside = (0..D).all(|axis| index[axis] < self.0.extents[axis]);
        // SAFETY: checked above.
        is_inside.then(|| unsafe { self.get_unchecked(index) })
    }

    /// The element at `index`, with no check.
    ///
    /// # Safety
    /// Each index is less than its extent.
    #[inline]
    pub unsafe fn get_unchecked(&self, index: [usize; D]) -> &'a T {
        // SAFETY: the caller's promise, and nothing writes the elements for `'a`.
        unsafe { &*self.0.element(index) }
    }
}

impl<T: Element, const D: usize> Index<[usize; D]> for NdSlice<'_, T, D> {
    type Output = T;

    #[inline]
    #[track_caller]
    fn index(&self, index: [usize; D]) -> &T {
        self.0.check(index);
        // SAFETY: checked above.
        unsafe { self.get_unchecked(index) }
    }
}

impl<'a, T: Element, const D: usize> NdScatter<'a, T, D> {
    /// As [`NdSlice::new`].
    pub fn new(elements: &'a mut [T], extents: [usize; D]) -> Option<Self> {
        Some(Self(Strided::row_major(elements.as_mut_ptr(), elements.len(), extents)?, PhantomData))
    }

    /// # Safety
    /// For `'a` the elements are live and aligned, and only used through `NdScatter`s.
    #[inline(always)]
    pub(crate) unsafe fn from_raw(array: Strided<T, D>) -> Self {
        Self(array, PhantomData)
    }

    /// The number of indices on each axis.
    #[inline]
    pub fn extents(&self) -> [usize; D] {
        self.0.extents
    }

    /// The element at `index`. An index that is out of bounds is a fault.
    #[inline]
    #[track_caller]
    pub fn get(&self, index: [usize; D]) -> T {
        self.0.check(index);
        // SAFETY: checked above.
        unsafe { self.get_unchecked(index) }
    }

    /// Replaces the element at `index`. An index that is out of bounds is a fault.
    #[inline]
    #[track_caller]
    pub fn set(&self, index: [usize; D], value: T) {
        self.0.check(index);
        // SAFETY: checked above.
        unsafe { self.set_unchecked(index, value) }
    }

    /// As [`Self::get`], with no check.
    ///
    /// # Safety
    /// Each index is less than its extent.
    #[inline]
    pub unsafe fn get_unchecked(&self, index: [usize; D]) -> T {
        // SAFETY: the caller's promise, and every access to the element goes through a `Scatter`.
        unsafe { Scatter::from_raw(self.0.element(index), 1).get_unchecked(0) }
    }

    /// As [`Self::set`], with no check.
    ///
    /// # Safety
    /// Each index is less than its extent.
    #[inline]
    pub unsafe fn set_unchecked(&self, index: [usize; D], value: T) {
        // SAFETY: as in `get_unchecked`.
        unsafe { Scatter::from_raw(self.0.element(index), 1).set_unchecked(0, value) }
    }
}

impl<T, const D: usize> Clone for Strided<T, D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const D: usize> Copy for Strided<T, D> {}

macro_rules! handle {
    ($($name:ident)*) => {$(
        impl<T, const D: usize> Clone for $name<'_, T, D> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T, const D: usize> Copy for $name<'_, T, D> {}

        impl<T, const D: usize> fmt::Debug for $name<'_, T, D> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($name)).field("extents", &self.0.extents).finish_non_exhaustive()
            }
        }
    )*};
}
handle!(NdSlice NdScatter);
