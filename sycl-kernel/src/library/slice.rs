//! The methods of slices and arrays, and their iterators.

use std::ops::RangeBounds;
use std::slice::{self, GetDisjointMutError, SliceIndex};

#[sycl_macros::library]
mod slice {
    #[kind(Slice)]
    impl<T> [T] {
        pub fn len(&self) -> usize {
            length(self)
        }

        pub fn is_empty(&self) -> bool {
            length(self) == 0
        }

        pub fn get<I: SliceIndex<[T]>>(&self, index: I) -> Option<&I::Output> {
            let is_inside = if is_a(index, "Scalar") {
                index < length(self)
            } else {
                let (start, end) = index.bounds(length(self));
                (start <= end) & (end <= length(self))
            };
            is_inside.then(|| self.get_unchecked(index))
        }

        pub fn get_mut<I: SliceIndex<[T]>>(&mut self, index: I) -> Option<&mut I::Output> {
            self.get(index)
        }

        pub unsafe fn get_unchecked<I: SliceIndex<[T]>>(&self, index: I) -> &I::Output {
            if is_a(index, "Scalar") {
                return element(self, index);
            }
            let (start, end) = index.bounds(length(self));
            subslice(self, start, end - start)
        }

        pub unsafe fn get_unchecked_mut<I: SliceIndex<[T]>>(&mut self, index: I) -> &mut I::Output {
            self.get_unchecked(index)
        }

        pub fn first(&self) -> Option<&T> {
            self.get(0)
        }

        pub fn first_mut(&mut self) -> Option<&mut T> {
            self.first()
        }

        pub fn last(&self) -> Option<&T> {
            self.get(length(self) - 1)
        }

        pub fn last_mut(&mut self) -> Option<&mut T> {
            self.last()
        }

        #[result([(); N])]
        pub fn get_disjoint_mut<const N: usize>(
            &mut self,
            indices: [usize; N],
        ) -> Result<[&mut T; N], GetDisjointMutError> {
            for position in 0..length(&indices) {
                if indices[position] >= length(self) {
                    return Err(IndexOutOfBounds);
                } else if indices[..position].contains(&indices[position]) {
                    return Err(OverlappingIndices);
                }
            }
            Ok(result_array(|position| element(self, indices[position])))
        }

        pub fn split_first(&self) -> Option<(&T, &[T])> {
            Some((self.first()?, self.get_unchecked(1..)))
        }

        pub fn split_first_mut(&mut self) -> Option<(&mut T, &mut [T])> {
            self.split_first()
        }

        pub fn split_last(&self) -> Option<(&T, &[T])> {
            Some((self.last()?, subslice(self, 0, length(self) - 1)))
        }

        pub fn split_last_mut(&mut self) -> Option<(&mut T, &mut [T])> {
            self.split_last()
        }

        pub fn split_at(&self, middle: usize) -> (&[T], &[T]) {
            assert!(middle <= length(self), "mid > len");
            self.split_at_unchecked(middle)
        }

        pub fn split_at_mut(&mut self, middle: usize) -> (&mut [T], &mut [T]) {
            self.split_at(middle)
        }

        pub fn split_at_checked(&self, middle: usize) -> Option<(&[T], &[T])> {
            (middle <= length(self)).then(|| self.split_at_unchecked(middle))
        }

        pub fn split_at_mut_checked(&mut self, middle: usize) -> Option<(&mut [T], &mut [T])> {
            self.split_at_checked(middle)
        }

        pub unsafe fn split_at_unchecked(&self, middle: usize) -> (&[T], &[T]) {
            (subslice(self, 0, middle), self.get_unchecked(middle..))
        }

        pub unsafe fn split_at_mut_unchecked(&mut self, middle: usize) -> (&mut [T], &mut [T]) {
            self.split_at_unchecked(middle)
        }

        pub fn iter(&self) -> slice::Iter<'_, T> {
            by_index(Elements { slice: subslice(self, 0, length(self)) }, length(self))
        }

        pub fn iter_mut(&mut self) -> slice::IterMut<'_, T> {
            self.iter()
        }

        pub fn contains(&self, value: &T) -> bool {
            self.iter().any(|element| *element == *value)
        }

        pub fn starts_with(&self, prefix: &[T]) -> bool {
            self.get(..length(prefix)).is_some_and(|start| prefix == start)
        }

        pub fn ends_with(&self, suffix: &[T]) -> bool {
            self.get(length(self) - length(suffix)..).is_some_and(|end| suffix == end)
        }

        pub fn strip_prefix<P: AsRef<[T]> + ?Sized>(&self, prefix: &P) -> Option<&[T]> {
            let (start, rest) = self.split_at_checked(length(prefix))?;
            (start == prefix).then_some(rest)
        }

        pub fn strip_suffix<P: AsRef<[T]> + ?Sized>(&self, suffix: &P) -> Option<&[T]> {
            let (rest, end) = self.split_at_checked(length(self) - length(suffix))?;
            (end == suffix).then_some(rest)
        }

        pub fn swap(&mut self, a: usize, b: usize) {
            swap(&mut self[a], &mut self[b]);
        }

        pub fn reverse(&mut self) {
            for index in 0..length(self) / 2 {
                swap(element(self, index), element(self, length(self) - 1 - index));
            }
        }

        pub fn rotate_left(&mut self, middle: usize) {
            assert!(middle <= length(self), "assertion failed: mid <= self.len()");
            rotate(self, middle);
        }

        pub fn rotate_right(&mut self, count: usize) {
            assert!(count <= length(self), "assertion failed: k <= self.len()");
            rotate(self, length(self) - count);
        }

        /// As in `core`, the last element gets `value` itself and the others get clones. The difference can
        /// be observed only if cloning runs the user's code.
        pub fn fill(&mut self, value: T) {
            for index in 0..length(self) {
                let is_moved = is_cloned_by_copying(&value) || index + 1 == length(self);
                *element(self, index) = if is_moved { value } else { clone_of(&value) };
            }
        }

        pub fn copy_from_slice(&mut self, from: &[T]) {
            assert!(length(self) == length(from), "copy_from_slice: the lengths differ");
            for index in 0..length(self) {
                *element(self, index) = *element(from, index);
            }
        }

        pub fn fill_with<F: FnMut() -> T>(&mut self, mut make: F) {
            for index in 0..length(self) {
                *element(self, index) = make();
            }
        }

        pub fn clone_from_slice(&mut self, from: &[T]) {
            if is_cloned_by_copying(from) {
                return self.copy_from_slice(from);
            }
            assert!(
                length(self) == length(from),
                "destination and source slices have different lengths"
            );
            for index in 0..length(self) {
                *element(self, index) = clone_of(element(from, index));
            }
        }

        pub fn swap_with_slice(&mut self, other: &mut [T]) {
            assert!(
                length(self) == length(other),
                "destination and source slices have different lengths"
            );
            for index in 0..length(self) {
                swap(element(self, index), element(other, index));
            }
        }

        pub fn copy_within<R: RangeBounds<usize>>(&mut self, from: R, to: usize) {
            // Unlike an index, this range loses its last position when it is exhausted.
            let (start, end) = if is_a(from, "RangeInclusive") && from.exhausted {
                (from.start, from.end)
            } else {
                from.bounds(length(self))
            };
            let count = length(&self[start..end]);
            assert!(to <= length(self) - count, "dest is out of bounds");
            for step in 0..count {
                let index = select(to <= start, step, count - 1 - step);
                *element(self, to + index) = *element(self, start + index);
            }
        }
    }

    #[kind(Slice)]
    impl<T, const N: usize> [T; N] {
        pub fn map<F: FnMut(T) -> U, U>(self, mut change: F) -> [U; N] {
            result_array(|index| change(self[index]))
        }

        pub fn each_ref(&self) -> [&T; N] {
            result_array(|index| element(self, index))
        }

        pub fn each_mut(&mut self) -> [&mut T; N] {
            self.each_ref()
        }

        pub fn as_slice(&self) -> &[T] {
            self
        }

        pub fn as_mut_slice(&mut self) -> &mut [T] {
            self
        }
    }

    /// Moves the elements from `middle` on to the front.
    fn rotate(slice: _, middle: _) {
        if (middle != 0) & (middle != length(slice)) {
            let (front, back) = slice.split_at_unchecked(middle);
            front.reverse();
            back.reverse();
            slice.reverse();
        }
    }

    /// `slice[range]`, which the elaborator calls for an index that is a range.
    fn slice_at(slice: _, range: _) {
        slice.get(range).expect("range out of bounds")
    }

    fn by_index(source: _, len: _) {
        Projected { inner: 0_usize..len, source }
    }

    #[kind(Projected)]
    impl<'a, T> slice::Iter<'a, T> {
        pub fn as_slice(&self) -> &'a [T] {
            subslice(self.source.slice, self.inner.start, self.remaining())
        }
    }

    /// The `source` of a slice's iterator. `Projected` in `adapters.rs` says what a source is.
    impl Elements {
        fn item(&self, index: _) {
            element(self.slice, index)
        }
    }

    /// The `source` of an array's iterator by value.
    impl Owned {
        fn item(&self, index: _) {
            *element(&self.array, index)
        }
    }
}
