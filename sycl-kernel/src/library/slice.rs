//! The methods of slices and arrays, and their iterators.

use std::slice::{self, SliceIndex};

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

        pub fn split_first(&self) -> Option<(&T, &[T])> {
            Some((self.first()?, self.get_unchecked(1..)))
        }

        pub fn split_last(&self) -> Option<(&T, &[T])> {
            Some((self.last()?, subslice(self, 0, length(self) - 1)))
        }

        pub fn split_at(&self, middle: usize) -> (&[T], &[T]) {
            assert!(middle <= length(self), "mid > len");
            (subslice(self, 0, middle), self.get_unchecked(middle..))
        }

        pub fn split_at_mut(&mut self, middle: usize) -> (&mut [T], &mut [T]) {
            self.split_at(middle)
        }

        pub fn iter(&self) -> slice::Iter<'_, T> {
            by_index(Elements { slice: subslice(self, 0, length(self)) }, length(self))
        }

        pub fn iter_mut(&mut self) -> slice::IterMut<'_, T> {
            self.iter()
        }

        pub fn chunks(&self, size: usize) -> slice::Chunks<'_, T> {
            assert!(size != 0, "chunk size must be non-zero");
            let chunks = Chunks { slice: self, size, step: size, is_exact: false };
            by_index(chunks, length(self).div_ceil(size))
        }

        pub fn chunks_mut(&mut self, size: usize) -> slice::ChunksMut<'_, T> {
            self.chunks(size)
        }

        pub fn chunks_exact(&self, size: usize) -> slice::ChunksExact<'_, T> {
            assert!(size != 0, "chunk size must be non-zero");
            by_index(Chunks { slice: self, size, step: size, is_exact: true }, length(self) / size)
        }

        pub fn chunks_exact_mut(&mut self, size: usize) -> slice::ChunksExactMut<'_, T> {
            self.chunks_exact(size)
        }

        pub fn windows(&self, size: usize) -> slice::Windows<'_, T> {
            assert!(size != 0, "window size must be non-zero");
            let chunks = Chunks { slice: self, size, step: 1_usize, is_exact: true };
            by_index(chunks, length(self).saturating_sub(size - 1))
        }

        pub fn contains(&self, value: &T) -> bool {
            self.iter().any(|element| *element == *value)
        }

        pub fn swap(&mut self, a: usize, b: usize) {
            swap(&mut self[a], &mut self[b]);
        }

        pub fn reverse(&mut self) {
            for index in 0..length(self) / 2 {
                swap(element(self, index), element(self, length(self) - 1 - index));
            }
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
    }

    #[kind(Slice)]
    impl<T, const N: usize> [T; N] {
        pub fn map<F: FnMut(T) -> U, U>(self, mut change: F) -> [U; N] {
            result_array(|index| change(self[index]))
        }

        pub fn as_slice(&self) -> &[T] {
            self
        }

        pub fn as_mut_slice(&mut self) -> &mut [T] {
            self
        }
    }

    fn from_fn(make: _) {
        result_array(make)
    }

    /// `slice[range]`, which the elaborator calls for an index that is a range.
    fn slice_at(slice: _, range: _) {
        slice.get(range).expect("range out of bounds")
    }

    fn by_index(source: _, len: _) {
        Projected { inner: 0_usize..len, source }
    }

    #[kind(Projected)]
    impl<'a, T> slice::ChunksExact<'a, T> {
        pub fn remainder(&self) -> &'a [T] {
            let (slice, size) = (self.source.slice, self.source.size);
            slice.get_unchecked(length(slice) / size * size..)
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

    /// The `source` of `chunks`, `chunks_exact` and `windows`.
    impl Chunks {
        fn item(&self, index: _) {
            let start = index * self.step;
            let len = select(self.is_exact, self.size, self.size.min(length(self.slice) - start));
            subslice(self.slice, start, len)
        }
    }
}
