//! Views: strided arrays within a buffer or borrowed memory.

mod window;

use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::RangeBounds;
use std::{array, fmt};

pub(crate) use window::Window;

use super::{Borrowed, Slice};
use crate::backend::Result;

/// An array of `D` dimensions within a buffer or [borrowed memory](Borrowed), to read. `D` is from 1 to 4.
///
/// A kernel takes it for a `&T` or an [`NdSlice`](crate::NdSlice). It comes from [`Slice::view`], [`Slice::view_nd`] or
/// [`Slice::view_strided`]. Its methods only choose other elements of the same memory, and copy nothing.
///
/// ```
/// # use sycl_core::prelude::*;
/// # fn run(image: &Buffer<u8>) -> sycl_core::Result<()> {
/// let green = image.view_nd([480, 640, 3])?.index_axis(2, 1)?;
/// let thumbnail = green.step_by(0, 8)?.step_by(1, 8)?.reverse(0)?;
/// assert_eq!((thumbnail.extents(), thumbnail.strides()), ([60, 80], [-15360, 24]));
/// # Ok(())
/// # }
/// ```
pub struct View<'a, T, const D: usize = 2>(pub(crate) Window<'a>, PhantomData<&'a Slice<T>>);

/// As a [`View`], to write. No two of its indices lead to one element.
///
/// A kernel takes it for a `&mut T`, a `&mut [T]` or an [`NdScatter`](crate::NdScatter). The elements around it keep
/// their values.
pub struct ViewMut<'a, T, const D: usize = 2>(pub(crate) Window<'a>, PhantomData<&'a Slice<T>>);

/// As a [`ViewMut`], but it can be copied, so that one launch can take several parts of one array. The launch fails
/// if a part that it writes shares an element with another.
///
/// ```
/// # use sycl_core::prelude::*;
/// #[kernel]
/// fn copy(from: &f32, to: &mut f32) {
///     *to = *from;
/// }
/// # fn run(queue: &Queue, buffer: &mut Buffer<f32>) -> sycl_core::Result<Event> {
/// let grid = buffer.view_nd_mut([100, 102])?.into_cell();
/// queue.parallel_for(100, copy::bind(grid.index_axis(1, 100)?, grid.index_axis(1, 0)?))
/// # }
/// ```
///
/// It stays on one thread, since the runtime orders commands by the whole of the buffer that is viewed:
///
/// ```compile_fail,E0277
/// # fn run(grid: sycl_core::ViewCell<'_, f32>) {
/// std::thread::scope(|scope| drop(scope.spawn(move || grid.extents())));
/// # }
/// ```
pub struct ViewCell<'a, T, const D: usize = 2>(
    pub(crate) Window<'a>,
    PhantomData<&'a Cell<Slice<T>>>,
);

macro_rules! constructors {
    ($($memory:ident)*) => {$(
        impl<T> $memory<T> {
            /// Takes the memory as rows of `pitch` elements, and picks some rows and columns.
            ///
            /// The work-item at `[0, 0]` owns the first element that is picked.
            pub fn view(
                &self,
                pitch: usize,
                rows: impl RangeBounds<usize>,
                columns: impl RangeBounds<usize>,
            ) -> Result<View<'_, T>> {
                self.whole().rectangle(pitch, &rows, &columns).map(View::of)
            }

            /// As [`view`](Self::view), to write.
            pub fn view_mut(
                &mut self,
                pitch: usize,
                rows: impl RangeBounds<usize>,
                columns: impl RangeBounds<usize>,
            ) -> Result<ViewMut<'_, T>> {
                self.whole().rectangle(pitch, &rows, &columns).map(ViewMut::of)
            }

            /// All the elements, in row-major order. Their number must be the product of the `extents`.
            pub fn view_nd<const D: usize>(&self, extents: [usize; D]) -> Result<View<'_, T, D>> {
                self.whole().shaped(&extents).map(View::of)
            }

            /// As [`view_nd`](Self::view_nd), to write.
            pub fn view_nd_mut<const D: usize>(&mut self, extents: [usize; D]) -> Result<ViewMut<'_, T, D>> {
                self.whole().shaped(&extents).map(ViewMut::of)
            }

            /// The array whose element `[i, j]` is at `first + i * strides[0] + j * strides[1]`, and likewise for
            /// other dimensions. A stride may be negative or zero. Every element must be inside the memory.
            pub fn view_strided<const D: usize>(
                &self,
                first: usize,
                extents: [usize; D],
                strides: [isize; D],
            ) -> Result<View<'_, T, D>> {
                self.whole().strided(first, &extents, &strides).map(View::of)
            }

            /// As [`view_strided`](Self::view_strided), to write. It fails if two indices lead to one element.
            pub fn view_strided_mut<const D: usize>(
                &mut self,
                first: usize,
                extents: [usize; D],
                strides: [isize; D],
            ) -> Result<ViewMut<'_, T, D>> {
                self.whole().strided(first, &extents, &strides)?.writable().map(ViewMut::of)
            }

            fn whole(&self) -> Window<'_> {
                Window::of(self.as_memory(), size_of::<T>())
            }
        }
    )*};
}
constructors!(Slice Borrowed);

/// The methods that keep a view's indices apart, and so suit every kind of view.
macro_rules! operations {
    ($($view:ident)*) => {$(
        impl<'a, T, const D: usize> $view<'a, T, D> {
            fn of(window: Window<'a>) -> Self {
                const { assert!(matches!(D, 1..=4), "a view has one to four dimensions") };
                Self(window, PhantomData)
            }

            /// The number of indices on each axis.
            pub fn extents(&self) -> [usize; D] {
                array::from_fn(|axis| self.0.layout.extents[axis])
            }

            /// For each axis, the elements from one index to the next.
            pub fn strides(&self) -> [isize; D] {
                array::from_fn(|axis| self.0.layout.strides[axis])
            }

            /// The product of the extents.
            pub fn len(&self) -> usize {
                self.0.layout.len()
            }

            /// Whether an extent is zero.
            pub fn is_empty(&self) -> bool {
                self.0.layout.is_empty()
            }

            /// Keeps these indices of one axis.
            pub fn slice(self, axis: usize, indices: impl RangeBounds<usize>) -> Result<Self> {
                self.0.slice(axis, &indices).map(Self::of)
            }

            /// Keeps the indices of one axis that are multiples of `step`.
            pub fn step_by(self, axis: usize, step: usize) -> Result<Self> {
                self.0.step_by(axis, step).map(Self::of)
            }

            /// Makes one axis run backwards.
            pub fn reverse(self, axis: usize) -> Result<Self> {
                self.0.reverse(axis).map(Self::of)
            }

            /// Puts the axes in the opposite order.
            pub fn transpose(self) -> Self {
                Self::of(self.0.with_axes((0..D).rev()))
            }

            /// Puts the axes in this order: the new axis `i` is the old `axes[i]`.
            pub fn permute(self, axes: [usize; D]) -> Result<Self> {
                self.0.permute(&axes).map(Self::of)
            }
        }

        operations!(@lower $view 2 1, 3 2, 4 3);

        impl<T, const D: usize> fmt::Debug for $view<'_, T, D> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let (Window { first, layout, .. }, element) = (self.0, std::any::type_name::<T>());
                write!(f, "{}<{element}>({layout:?}, from element {first})", stringify!($view))
            }
        }
    )*};
    (@lower $view:ident $($from:literal $to:literal),*) => {$(
        impl<'a, T> $view<'a, T, $from> {
            /// Fixes the index of one axis, and so leaves that axis out.
            pub fn index_axis(self, axis: usize, index: usize) -> Result<$view<'a, T, $to>> {
                self.0.index_axis(axis, index).map($view::of)
            }
        }
    )*};
}
operations!(View ViewMut ViewCell);

impl<'a, T, const D: usize> View<'a, T, D> {
    /// Repeats the view to fill these extents. Its axes become the last ones, and each must have the new extent
    /// already, or the extent 1.
    pub fn broadcast<const E: usize>(self, extents: [usize; E]) -> Result<View<'a, T, E>> {
        self.0.broadcast(&extents).map(View::of)
    }
}

impl<'a, T, const D: usize> ViewMut<'a, T, D> {
    /// The same view for a shorter time, so that this one can be used again afterwards.
    pub fn reborrow(&mut self) -> ViewMut<'_, T, D> {
        ViewMut::of(self.0)
    }

    /// The same elements, to read.
    pub fn as_view(&self) -> View<'_, T, D> {
        View::of(self.0)
    }

    /// The same elements, as a view of which one launch can take several parts.
    pub fn into_cell(self) -> ViewCell<'a, T, D> {
        ViewCell::of(self.0)
    }
}

impl<T, const D: usize> Clone for View<'_, T, D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const D: usize> Copy for View<'_, T, D> {}

impl<T, const D: usize> Clone for ViewCell<'_, T, D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const D: usize> Copy for ViewCell<'_, T, D> {}
