//! The methods that cut a slice into parts of a given length, and that join a slice of arrays.

use std::slice;

/// An iterator that has `remainder`, which is a `Slice`.
pub trait Remainder<Slice> {}

impl<'a, T> Remainder<&'a [T]> for slice::ChunksExact<'a, T> {}
impl<'a, T> Remainder<&'a [T]> for slice::RChunksExact<'a, T> {}

/// An iterator that has `into_remainder`, which is a `Slice`.
pub trait IntoRemainder<Slice> {}

impl<'a, T> IntoRemainder<&'a mut [T]> for slice::ChunksExactMut<'a, T> {}
impl<'a, T> IntoRemainder<&'a mut [T]> for slice::RChunksExactMut<'a, T> {}

#[sycl_macros::library]
mod chunks {
    #[kind(Slice)]
    impl<T> [T] {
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

        pub fn rchunks(&self, size: usize) -> slice::RChunks<'_, T> {
            from_the_back(self.chunks(size))
        }

        pub fn rchunks_mut(&mut self, size: usize) -> slice::RChunksMut<'_, T> {
            self.rchunks(size)
        }

        pub fn rchunks_exact(&self, size: usize) -> slice::RChunksExact<'_, T> {
            from_the_back(self.chunks_exact(size))
        }

        pub fn rchunks_exact_mut(&mut self, size: usize) -> slice::RChunksExactMut<'_, T> {
            self.rchunks_exact(size)
        }

        #[result([(); N])]
        pub fn array_windows<const N: usize>(&self) -> slice::ArrayWindows<'_, T, N> {
            let inner = self.windows(result_len()).inner;
            Projected { inner, source: ArrayWindows { first: subslice(self, 0, result_len()) } }
        }

        #[result([(); N])]
        pub fn as_array<const N: usize>(&self) -> Option<&[T; N]> {
            (length(self) == result_len()).then(|| subslice(self, 0, result_len()))
        }

        #[result([(); N])]
        pub fn as_mut_array<const N: usize>(&mut self) -> Option<&mut [T; N]> {
            self.as_array()
        }

        #[result([(); N])]
        pub fn first_chunk<const N: usize>(&self) -> Option<&[T; N]> {
            Some(self.split_first_chunk()?.0)
        }

        #[result([(); N])]
        pub fn first_chunk_mut<const N: usize>(&mut self) -> Option<&mut [T; N]> {
            self.first_chunk()
        }

        #[result([(); N])]
        pub fn last_chunk<const N: usize>(&self) -> Option<&[T; N]> {
            Some(self.split_last_chunk()?.1)
        }

        #[result([(); N])]
        pub fn last_chunk_mut<const N: usize>(&mut self) -> Option<&mut [T; N]> {
            self.last_chunk()
        }

        #[result([(); N])]
        pub fn split_first_chunk<const N: usize>(&self) -> Option<(&[T; N], &[T])> {
            self.split_at_checked(result_len())
        }

        #[result([(); N])]
        pub fn split_first_chunk_mut<const N: usize>(&mut self) -> Option<(&mut [T; N], &mut [T])> {
            self.split_first_chunk()
        }

        #[result([(); N])]
        pub fn split_last_chunk<const N: usize>(&self) -> Option<(&[T], &[T; N])> {
            let (rest, last) = self.split_at_checked(length(self) - result_len())?;
            Some((rest, subslice(last, 0, result_len())))
        }

        #[result([(); N])]
        pub fn split_last_chunk_mut<const N: usize>(&mut self) -> Option<(&mut [T], &mut [T; N])> {
            self.split_last_chunk()
        }

        #[result([(); N])]
        pub fn as_chunks<const N: usize>(&self) -> (&[[T; N]], &[T]) {
            let chunks = self.chunks_exact(result_len());
            (chunked(self, result_len(), chunks.remaining()), chunks.remainder())
        }

        #[result([(); N])]
        pub fn as_chunks_mut<const N: usize>(&mut self) -> (&mut [[T; N]], &mut [T]) {
            self.as_chunks()
        }

        #[result([(); N])]
        pub fn as_rchunks<const N: usize>(&self) -> (&[T], &[[T; N]]) {
            let rest = self.rchunks_exact(result_len()).remainder();
            (rest, self.get_unchecked(length(rest)..).as_chunks().0)
        }

        #[result([(); N])]
        pub fn as_rchunks_mut<const N: usize>(&mut self) -> (&mut [T], &mut [[T; N]]) {
            self.as_rchunks()
        }
    }

    #[kind(Slice)]
    impl<T, const N: usize> [[T; N]] {
        #[result([(); N])]
        pub fn as_flattened(&self) -> &[T] {
            flattened(self, length(self) * result_len())
        }

        #[result([(); N])]
        pub fn as_flattened_mut(&mut self) -> &mut [T] {
            self.as_flattened()
        }
    }

    #[kind(Projected)]
    impl<S, C: Remainder<S>> C {
        pub fn remainder(&self) -> S {
            let (slice, size) = (self.source.slice, self.source.size);
            let whole = length(slice) / size * size;
            let start = if is_a(&self.source, "Chunks") { whole } else { 0_usize };
            subslice(slice, start, length(slice) - whole)
        }
    }

    #[kind(Projected)]
    impl<S, C: IntoRemainder<S>> C {
        pub fn into_remainder(self) -> S {
            self.remainder()
        }
    }

    fn from_the_back(chunks: _) {
        let (slice, size) = (chunks.source.slice, chunks.source.size);
        let source = RChunks { slice, size, is_exact: chunks.source.is_exact };
        Projected { inner: chunks.inner, source }
    }

    /// The `source` of `chunks`, `chunks_exact` and `windows`.
    impl Chunks {
        fn item(&self, index: _) {
            let start = index * self.step;
            let len = select(self.is_exact, self.size, self.size.min(length(self.slice) - start));
            subslice(self.slice, start, len)
        }
    }

    /// The `source` of `rchunks` and `rchunks_exact`.
    impl RChunks {
        fn item(&self, index: _) {
            let end = length(self.slice) - index * self.size;
            let len = select(self.is_exact, self.size, self.size.min(end));
            subslice(self.slice, end - len, len)
        }
    }

    /// The `source` of `array_windows`. The windows' length must stay a constant, as that of a stored reference
    /// to an array does, and a stored number does not. So it holds the `first` window, which it never reads.
    impl ArrayWindows {
        fn item(&self, index: _) {
            subslice(self.first, index, length(self.first))
        }
    }
}
