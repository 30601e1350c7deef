//! `NdSlice` and `NdScatter`. Their `elements` start at the first element, and a negative stride wraps.
//!
//! The four axes are written out, since a kernel with a loop would not be coarsened.

use crate::{Element, NdScatter, NdSlice};

#[sycl_macros::library]
mod nd {
    #[kind(NdSlice, inherent)]
    impl<'a, T: Element, const D: usize> NdSlice<'a, T, D> {
        pub fn extents(&self) -> [usize; D] {
            self.extents
        }

        pub fn get(&self, index: [usize; D]) -> Option<&'a T> {
            nd_has(self, index).then(|| nd_element(self, index))
        }

        pub unsafe fn get_unchecked(&self, index: [usize; D]) -> &'a T {
            nd_element(self, index)
        }
    }

    #[kind(NdScatter, inherent)]
    impl<'a, T: Element, const D: usize> NdScatter<'a, T, D> {
        pub fn extents(&self) -> [usize; D] {
            self.extents
        }

        pub fn get(&self, index: [usize; D]) -> T {
            *nd_at(self, index)
        }

        pub fn set(&self, index: [usize; D], value: T) {
            *nd_at(self, index) = value;
        }

        pub unsafe fn get_unchecked(&self, index: [usize; D]) -> T {
            *nd_element(self, index)
        }

        pub unsafe fn set_unchecked(&self, index: [usize; D], value: T) {
            *nd_element(self, index) = value;
        }
    }

    /// Each axis has a check of its own, so that each can be proved or moved out of a loop by itself.
    fn nd_at(array: _, index: _) {
        nd_check(array, index, 0);
        nd_check(array, index, 1);
        nd_check(array, index, 2);
        nd_check(array, index, 3);
        nd_element(array, index)
    }

    fn nd_check(array: _, index: _, axis: _) {
        if axis < length(index) {
            if index[axis] >= array.extents[axis] {
                fail("index out of bounds");
            }
        }
    }

    fn nd_has(array: _, index: _) {
        nd_axis_has(array, index, 0)
            & nd_axis_has(array, index, 1)
            & nd_axis_has(array, index, 2)
            & nd_axis_has(array, index, 3)
    }

    fn nd_axis_has(array: _, index: _, axis: _) {
        if axis < length(index) { index[axis] < array.extents[axis] } else { true }
    }

    fn nd_element(array: _, index: _) {
        let outer = nd_offset(array, index, 0) + nd_offset(array, index, 1);
        element(array.elements, outer + nd_offset(array, index, 2) + nd_offset(array, index, 3))
    }

    fn nd_offset(array: _, index: _, axis: _) {
        if axis < length(index) { index[axis] * array.strides[axis] } else { 0_usize }
    }
}
