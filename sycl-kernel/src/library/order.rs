//! Searching, sorting and selection in slices.
//!
//! `core`'s sorts recurse, and the stable ones allocate, so long slices are sorted here by other algorithms. Short
//! ones are sorted by insertion, as `core` does it, and so with the same comparisons. Each call of `is_less` is
//! inlined, so the algorithms are written with few.

use std::cmp::Ordering;

#[sycl_macros::library]
mod order {
    #[kind(Slice)]
    impl<T> [T] {
        pub fn binary_search(&self, wanted: &T) -> Result<usize, usize> {
            self.binary_search_by(|it| ordering(total_order(it, wanted)))
        }

        /// Like `core`'s, this does not stop at a match, so it finds the last of several.
        pub fn binary_search_by<'a, F: FnMut(&'a T) -> Ordering>(
            &'a self,
            mut order: F,
        ) -> Result<usize, usize>
        where
            T: 'a,
        {
            if self.is_empty() {
                return Err(0_usize);
            }
            let (mut start, mut len) = (0_usize, length(self));
            while len > 1 {
                let middle = start + len / 2;
                start = select(order(element(self, middle)).is_gt(), start, middle);
                len -= len / 2;
            }
            let last = order(element(self, start));
            if last.is_eq() { Ok(start) } else { Err(start + last.is_lt() as usize) }
        }

        pub fn binary_search_by_key<'a, B: Ord, F: FnMut(&'a T) -> B>(
            &'a self,
            wanted: &B,
            mut key: F,
        ) -> Result<usize, usize>
        where
            T: 'a,
        {
            self.binary_search_by(|it| ordering(total_order(&key(it), wanted)))
        }

        pub fn partition_point<P: FnMut(&T) -> bool>(&self, mut is_before: P) -> usize {
            self.binary_search_by(|it| if is_before(it) { Less } else { Greater }).unwrap_err()
        }

        /// `core` stops only between blocks of 32 comparisons, but for the last block. A user's `PartialOrd` can
        /// see that.
        pub fn is_sorted(&self) -> bool {
            let (mut is_sorted, last_block) = (true, (length(self) - 2) / 32 * 32);
            for at in 0..length(self).saturating_sub(1_usize) {
                is_sorted &= element(self, at) <= element(self, at + 1);
                if !is_sorted & ((at % 32 == 31) | (at >= last_block)) {
                    break;
                }
            }
            is_sorted
        }

        pub fn is_sorted_by<'a, F: FnMut(&'a T, &'a T) -> bool>(
            &'a self,
            mut is_in_order: F,
        ) -> bool
        where
            T: 'a,
        {
            self.iter().is_sorted_by(|a, b| is_in_order(*a, *b))
        }

        pub fn is_sorted_by_key<'a, F: FnMut(&'a T) -> K, K: PartialOrd>(&'a self, key: F) -> bool
        where
            T: 'a,
        {
            self.iter().is_sorted_by_key(key)
        }

        pub fn sort(&mut self) {
            merge_sort(self, |a, b| a < b)
        }

        pub fn sort_by<F: FnMut(&T, &T) -> Ordering>(&mut self, mut order: F) {
            merge_sort(self, |a, b| order(a, b).is_lt())
        }

        pub fn sort_by_key<K: Ord, F: FnMut(&T) -> K>(&mut self, mut key: F) {
            merge_sort(self, |a, b| key(a) < key(b))
        }

        pub fn sort_unstable(&mut self) {
            unstable_sort(self, |a, b| a < b)
        }

        pub fn sort_unstable_by<F: FnMut(&T, &T) -> Ordering>(&mut self, mut order: F) {
            unstable_sort(self, |a, b| order(a, b).is_lt())
        }

        pub fn sort_unstable_by_key<K: Ord, F: FnMut(&T) -> K>(&mut self, mut key: F) {
            unstable_sort(self, |a, b| key(a) < key(b))
        }

        pub fn select_nth_unstable(&mut self, index: usize) -> (&mut [T], &mut T, &mut [T]) {
            select_nth(self, index, |a, b| a < b)
        }

        pub fn select_nth_unstable_by<F: FnMut(&T, &T) -> Ordering>(
            &mut self,
            index: usize,
            mut order: F,
        ) -> (&mut [T], &mut T, &mut [T]) {
            select_nth(self, index, |a, b| order(a, b).is_lt())
        }

        pub fn select_nth_unstable_by_key<K: Ord, F: FnMut(&T) -> K>(
            &mut self,
            index: usize,
            mut key: F,
        ) -> (&mut [T], &mut T, &mut [T]) {
            select_nth(self, index, |a, b| key(a) < key(b))
        }
    }

    /// Whether `core` sorts the slice by insertion.
    fn is_short(slice: _) {
        length(slice) <= 20
    }

    fn insertion_sort(slice: _, is_less: _) {
        for next in 1..length(slice) {
            let (held, mut at) = (*element(slice, next), next);
            while at != 0 && is_less(&held, element(slice, at - 1)) {
                *element(slice, at) = *element(slice, at - 1);
                at -= 1;
            }
            *element(slice, at) = held;
        }
    }

    fn unstable_sort(slice: _, is_less: _) {
        if is_short(slice) { insertion_sort(slice, is_less) } else { heap_sort(slice, is_less) }
    }

    fn heap_sort(slice: _, is_less: _) {
        let (mut unsifted, mut len) = (length(slice) / 2, length(slice));
        while len > 1 {
            // The first rounds build the heap. Each later one moves the heap's top behind it.
            if unsifted != 0 {
                unsifted -= 1;
            } else {
                len -= 1;
                swap(element(slice, 0), element(slice, len));
            }
            let (held, mut hole) = (*element(slice, unsifted), unsifted);
            while hole < len / 2 {
                let left = 2 * hole + 1;
                let is_right =
                    left + 1 < len && is_less(element(slice, left), element(slice, left + 1));
                let child = left + is_right as usize;
                if !is_less(&held, element(slice, child)) {
                    break;
                }
                *element(slice, hole) = *element(slice, child);
                hole = child;
            }
            *element(slice, hole) = held;
        }
    }

    /// A stable sort that needs no buffer. It sorts runs of 16 elements, and merges them in pairs.
    fn merge_sort(slice: _, is_less: _) {
        if is_short(slice) {
            return insertion_sort(slice, is_less);
        }
        for run in slice.chunks(16_usize) {
            insertion_sort(run, is_less);
        }
        let mut level = 4_u32;
        while 1_usize << level < length(slice) {
            level += 1;
            for pair in slice.chunks(1_usize << level) {
                merge(pair, level, is_less);
            }
        }
    }

    /// Merges the sorted halves of a block of `1 << level` elements, whose end `slice` may lack.
    ///
    /// One rotation brings the block's smallest elements into its first half. Each half is then a block with two
    /// sorted runs, which meet at some `middle`. The first half is merged at once, and the second's `middle` waits
    /// in `pending`, under its level.
    fn merge(slice: _, mut level: _, is_less: _) {
        let (mut start, mut middle, mut pending) =
            (0_usize, 1_usize << (level - 1), repeated(0_usize, 48));
        while start < length(slice) {
            let end = min(start + (1_usize << level), length(slice));
            if (middle <= start) | (middle >= end) {
                start = end;
                level = start.trailing_zeros();
                middle = *element(&pending, level as usize);
                continue;
            }
            level -= 1;
            // The first half gets the first run up to `low`, and the second run up to `sum - low`.
            let half = min(start + (1_usize << level), end);
            let sum = middle + half;
            let (mut low, mut high) = (max(start, sum.saturating_sub(end)), min(middle, half));
            while low < high {
                let at = (low + high) / 2;
                if is_less(element(slice, sum - at - 1), element(slice, at)) {
                    high = at;
                } else {
                    low = at + 1;
                }
            }
            rotate(subslice(slice, low, sum - 2 * low), middle - low);
            *element(&mut pending, level as usize) = sum - low;
            middle = low;
        }
    }

    fn select_nth(slice: _, index: _, is_less: _) {
        assert!(
            index < length(slice),
            "partition_at_index index is not less than the length of the slice"
        );
        if (index == 0) | (index == length(slice) - 1) {
            let mut best = 0_usize;
            for at in 1..length(slice) {
                let (a, b) = (select(index == 0, at, best), select(index == 0, best, at));
                best = select(is_less(element(slice, a), element(slice, b)), at, best);
            }
            swap(element(slice, best), element(slice, index));
        } else {
            quickselect(slice, index, is_less);
        }
        (subslice(slice, 0, index), element(slice, index), slice.get_unchecked(index + 1..))
    }

    /// Narrows the slice to the side of a pivot that has `index`, until at most 16 elements are left, and sorts
    /// those. If unlucky pivots leave more after twice the rounds that halving would take, it sorts by a heap.
    fn quickselect(slice: _, index: _, is_less: _) {
        let (mut start, mut end) = (0_usize, length(slice));
        let mut rounds = 2 * (64 - clz(end));
        while length(slice) > 16 && end - start > 16 {
            if rounds == 0 {
                return heap_sort(subslice(slice, start, end - start), is_less);
            }
            rounds -= 1;
            let pivot = start + partition(subslice(slice, start, end - start), is_less);
            if pivot == index {
                return;
            } else if pivot < index {
                start = pivot + 1;
            } else {
                end = pivot;
            }
        }
        insertion_sort(subslice(slice, start, end - start), is_less);
    }

    /// Moves the middle element to its sorted position, with none greater before it and none less after it, and
    /// returns that position. Both scans stop at equal elements, which so end up on both sides.
    fn partition(slice: _, is_less: _) {
        swap(element(slice, 0), element(slice, length(slice) / 2));
        let (pivot, mut low, mut high) = (*element(slice, 0), 1_usize, length(slice) - 1);
        loop {
            while low <= high && is_less(element(slice, low), &pivot) {
                low += 1;
            }
            while low <= high && is_less(&pivot, element(slice, high)) {
                high -= 1;
            }
            if low >= high {
                swap(element(slice, 0), element(slice, high));
                return high;
            }
            swap(element(slice, low), element(slice, high));
            (low, high) = (low + 1, high - 1);
        }
    }
}
