//! Ranges, as indices and as iterators, whose methods `protocol` describes.

use std::ops::{Range, RangeFrom, RangeInclusive, RangeTo, RangeToInclusive};

/// A range of `T`s that has only one end.
pub trait OneSided<T> {}

impl<T> OneSided<T> for RangeFrom<T> {}
impl<T> OneSided<T> for RangeTo<T> {}
impl<T> OneSided<T> for RangeToInclusive<T> {}

#[sycl_macros::library]
mod range {
    impl<T: PartialOrd> Range<T> {
        pub fn contains(&self, value: &T) -> bool {
            self.start <= *value && *value < self.end
        }

        pub fn is_empty(&self) -> bool {
            !(self.start < self.end)
        }

        fn pull(&mut self, end: _) {
            if self.is_empty() {
                return None;
            }
            Some(self.pull_unchecked(end))
        }

        fn pull_unchecked(&mut self, end: _) {
            if is_back(end) {
                self.end -= 1;
                self.end
            } else {
                let item = self.start;
                self.start = item + 1;
                item
            }
        }

        /// As in `core`, asking for too many items makes the two ends equal, even in a range whose start is
        /// past its end.
        fn pull_nth(&mut self, n: _, end: _) {
            if n >= self.remaining() {
                if is_back(end) {
                    self.end = self.start
                } else {
                    self.start = self.end
                }
                return None;
            }
            move_inwards(self, n, end);
            Some(self.pull_unchecked(end))
        }

        fn advance(&mut self, n: _, end: _) {
            let passed = self.remaining().min(n);
            move_inwards(self, passed, end);
            n - passed
        }

        fn drive(&mut self, end: _, _: _, visit: _) {
            loop {
                if self.start >= self.end {
                    return false;
                }
                if visit(self.pull_unchecked(end)) {
                    return true;
                }
            }
        }

        fn at(&mut self, index: _) {
            self.start + like(index, self.start)
        }

        fn remaining(&self) {
            select(self.is_empty(), 0, to_word(self.end - self.start))
        }

        fn traits(&self) {
            Traits { folds_by_index: true, steps_by_index: true, ..source_traits() }
        }

        fn is_inert(&mut self) {
            true
        }

        /// The start and the end of the part that this range selects, in a slice whose length is the argument.
        fn bounds(self, _: _) {
            (self.start, self.end)
        }
    }

    impl<T: PartialOrd> RangeInclusive<T> {
        pub fn contains(&self, value: &T) -> bool {
            !self.exhausted && self.start <= *value && *value <= self.end
        }

        pub fn is_empty(&self) -> bool {
            self.exhausted | !(self.start <= self.end)
        }

        pub fn start(&self) -> &T {
            &self.start
        }

        pub fn end(&self) -> &T {
            &self.end
        }

        fn pull(&mut self, end: _) {
            if self.is_empty() {
                return None;
            }
            let item = if is_back(end) { self.end } else { self.start };
            self.exhausted = self.start == self.end;
            move_inwards(self, !self.exhausted, end);
            Some(item)
        }

        fn pull_nth(&mut self, n: _, end: _) {
            self.advance_and_pull(n, end)
        }

        fn advance(&mut self, n: _, end: _) {
            if self.is_empty() {
                return n;
            }
            let last = to_word(self.end - self.start);
            self.exhausted = n > last;
            move_inwards(self, n.min(last), end);
            select(self.exhausted, n - last - 1, 0)
        }

        fn count_items(&mut self) {
            let is_full = !self.is_empty() & (to_word(self.end - self.start) == !0_usize);
            assert!(!is_full, "count overflowed usize");
            self.remaining()
        }

        fn last_item(&mut self) {
            self.pull(Back)
        }

        fn remaining(&self) {
            select(self.is_empty(), 0, to_word(self.end - self.start).saturating_add(1_usize))
        }

        fn traits(&self) {
            source_traits()
        }

        /// A range of 64-bit integers is not inert, because its length may not fit in a `usize`.
        fn is_inert(&mut self) {
            bits_of(self.start) < 64
        }

        fn bounds(self, _: _) {
            let end = self.end.saturating_add(1_usize);
            (select(self.exhausted, end, self.start), end)
        }
    }

    #[kind(Any)]
    impl<T, R: OneSided<T>> R {
        pub fn contains(&self, value: &T) -> bool {
            if is_a(self, "RangeFrom") {
                self.start <= *value
            } else if is_a(self, "RangeTo") {
                *value < self.end
            } else {
                *value <= self.end
            }
        }
    }

    impl RangeFrom {
        fn pull(&mut self, _: _) {
            Some(replace(&mut self.start, user_add(self.start, 1)))
        }

        fn pull_nth(&mut self, n: _, end: _) {
            self.advance_and_pull(n, end)
        }

        fn advance(&mut self, n: _, _: _) {
            let overflows = n > to_word(greatest(self.start) - self.start);
            assert!(!(overflow_checks() & overflows), "attempt to add with overflow");
            self.start += like(n, self.start);
            0_usize
        }

        fn remaining(&self) {
            !0_usize
        }

        fn traits(&self) {
            source_traits()
        }

        fn bounds(self, len: _) {
            (self.start, len)
        }
    }

    impl RangeTo {
        fn bounds(self, _: _) {
            (0_usize, self.end)
        }
    }

    impl RangeToInclusive {
        fn bounds(self, _: _) {
            (0_usize, self.end.saturating_add(1_usize))
        }
    }

    impl RangeFull {
        fn bounds(self, len: _) {
            (0_usize, len)
        }
    }

    /// Shrinks `range` by `distance` at the given `end`.
    fn move_inwards(range: _, distance: _, end: _) {
        let distance = like(distance, range.start);
        if is_back(end) { range.end -= distance } else { range.start += distance }
    }
}
