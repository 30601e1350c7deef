//! The iterators that cut a slice where a closure says. `protocol` describes their methods.

use std::slice;

#[sycl_macros::library]
mod splitting {
    #[kind(Slice)]
    impl<T> [T] {
        pub fn split<F: FnMut(&T) -> bool>(&self, is_separator: F) -> slice::Split<'_, T, F> {
            Split { rest: self, is_separator, is_done: false }
        }

        pub fn split_mut<F: FnMut(&T) -> bool>(
            &mut self,
            is_separator: F,
        ) -> slice::SplitMut<'_, T, F> {
            self.split(is_separator)
        }

        pub fn rsplit<F: FnMut(&T) -> bool>(&self, is_separator: F) -> slice::RSplit<'_, T, F> {
            self.split(is_separator).rev()
        }

        pub fn rsplit_mut<F: FnMut(&T) -> bool>(
            &mut self,
            is_separator: F,
        ) -> slice::RSplitMut<'_, T, F> {
            self.rsplit(is_separator)
        }

        pub fn splitn<F: FnMut(&T) -> bool>(
            &self,
            left: usize,
            is_separator: F,
        ) -> slice::SplitN<'_, T, F> {
            SplitN { parts: self.split(is_separator), end: Front, left }
        }

        pub fn splitn_mut<F: FnMut(&T) -> bool>(
            &mut self,
            left: usize,
            is_separator: F,
        ) -> slice::SplitNMut<'_, T, F> {
            self.splitn(left, is_separator)
        }

        pub fn rsplitn<F: FnMut(&T) -> bool>(
            &self,
            left: usize,
            is_separator: F,
        ) -> slice::RSplitN<'_, T, F> {
            SplitN { parts: self.split(is_separator), end: Back, left }
        }

        pub fn rsplitn_mut<F: FnMut(&T) -> bool>(
            &mut self,
            left: usize,
            is_separator: F,
        ) -> slice::RSplitNMut<'_, T, F> {
            self.rsplitn(left, is_separator)
        }

        pub fn split_inclusive<F: FnMut(&T) -> bool>(
            &self,
            is_separator: F,
        ) -> slice::SplitInclusive<'_, T, F> {
            SplitInclusive { rest: self, is_separator }
        }

        pub fn split_inclusive_mut<F: FnMut(&T) -> bool>(
            &mut self,
            is_separator: F,
        ) -> slice::SplitInclusiveMut<'_, T, F> {
            self.split_inclusive(is_separator)
        }

        pub fn chunk_by<F: FnMut(&T, &T) -> bool>(
            &self,
            is_same_run: F,
        ) -> slice::ChunkBy<'_, T, F> {
            ChunkBy { rest: self, is_same_run }
        }

        pub fn chunk_by_mut<F: FnMut(&T, &T) -> bool>(
            &mut self,
            is_same_run: F,
        ) -> slice::ChunkByMut<'_, T, F> {
            self.chunk_by(is_same_run)
        }
    }

    impl Split {
        fn pull(&mut self, end: _) {
            if self.is_done {
                return None;
            }
            let Some(at) = index_where(0..length(self.rest), end, |at| {
                (self.is_separator)(element(self.rest, at))
            }) else {
                return self.finish();
            };
            Some(cut(&mut self.rest, at, at + 1, end))
        }

        fn finish(&mut self) {
            (!replace(&mut self.is_done, true)).then_some(self.rest)
        }

        fn traits(&self) {
            fused_traits()
        }
    }

    /// The iterator of `splitn` and `rsplitn`, which takes `parts` from this `end`.
    impl SplitN {
        fn pull(&mut self, _: _) {
            self.left = self.left.checked_sub(1_usize)?;
            if self.left == 0 { self.parts.finish() } else { self.parts.pull(self.end) }
        }

        fn traits(&self) {
            fused_traits()
        }
    }

    impl SplitInclusive {
        /// From the back, the last element belongs to the last part whatever it is, so it is not tested.
        fn pull(&mut self, end: _) {
            let tested = length(self.rest) - is_back(end) as usize;
            take_run(&mut self.rest, tested, end, |rest, at| (self.is_separator)(element(rest, at)))
        }

        fn traits(&self) {
            fused_traits()
        }
    }

    impl ChunkBy {
        fn pull(&mut self, end: _) {
            let ends_run = |rest, at| !(self.is_same_run)(element(rest, at), element(rest, at + 1));
            take_run(&mut self.rest, length(self.rest) - 1, end, ends_run)
        }

        fn last_item(&mut self) {
            self.pull(Back)
        }

        fn traits(&self) {
            fused_traits()
        }
    }

    fn index_where(mut indices: _, end: _, test: _) {
        indices.search(end, |index| test(index).then_some(index))
    }

    /// Removes from `*rest` the run at this `end`. `ends_run(slice, index)` tells whether a run ends with that
    /// element, and is asked only of indices below `tested`.
    fn take_run(rest: _, tested: _, end: _, ends_run: _) {
        let slice = *rest;
        if slice.is_empty() {
            return None;
        }
        let whole = if is_back(end) { 0_usize } else { length(slice) };
        let at = index_where(0..tested, end, |at| ends_run(slice, at)).map_or(whole, |at| at + 1);
        Some(cut(rest, at, at, end))
    }

    /// Of the parts of `*rest` below `before` and from `after` on, returns the one at this `end` and keeps the other.
    fn cut(rest: _, before: _, after: _, end: _) {
        let (near, far) = in_order(subslice(*rest, 0, before), rest.get_unchecked(after..), end);
        *rest = far;
        near
    }
}
