//! Ranges, as iterators and as indices.

use std::ops::{Range, RangeInclusive};

#[sycl_macros::library]
mod range {
    #[kind(Range)]
    impl<T: PartialOrd> Range<T> {
        pub fn contains(&self, value: &T) -> bool {
            self.start <= *value && *value < self.end
        }

        pub fn is_empty(&self) -> bool {
            !(self.start < self.end)
        }

        fn len(&self) {
            select(self.is_empty(), 0, to_word(self.end - self.start))
        }

        fn next(&mut self) {
            if self.is_empty() {
                return None;
            }
            self.start += 1;
            Some(self.start - 1)
        }

        fn next_back(&mut self) {
            if self.is_empty() {
                return None;
            }
            self.end -= 1;
            Some(self.end)
        }

        fn nth(&mut self, skipped: _) {
            if skipped >= self.len() {
                self.start = self.end;
                return None;
            }
            self.start += like(skipped, self.start);
            self.next()
        }

        fn bounds(self, _: _) {
            (self.start, self.end)
        }
    }

    #[kind(RangeInclusive)]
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

        fn len(&self) {
            select(self.is_empty(), 0, to_word(self.end - self.start) + 1)
        }

        fn next(&mut self) {
            if self.is_empty() {
                return None;
            }
            let item = self.start;
            self.exhausted = item == self.end;
            self.start += like(!self.exhausted, item);
            Some(item)
        }

        fn next_back(&mut self) {
            if self.is_empty() {
                return None;
            }
            let item = self.end;
            self.exhausted = item == self.start;
            self.end -= like(!self.exhausted, item);
            Some(item)
        }

        fn nth(&mut self, skipped: _) {
            if self.is_empty() || skipped > to_word(self.end - self.start) {
                self.exhausted = true;
                return None;
            }
            self.start += like(skipped, self.start);
            self.next()
        }

        fn bounds(self, _: _) {
            (self.start, self.end.saturating_add(1_usize))
        }
    }

    #[kind(RangeFrom)]
    impl RangeFrom {
        fn next(&mut self) {
            let item = self.start;
            self.start = user_add(item, 1);
            Some(item)
        }

        fn bounds(self, len: _) {
            (self.start, len)
        }
    }

    #[kind(RangeTo)]
    impl RangeTo {
        fn bounds(self, _: _) {
            (0_usize, self.end)
        }
    }

    #[kind(RangeToInclusive)]
    impl RangeToInclusive {
        fn bounds(self, _: _) {
            (0_usize, self.end.saturating_add(1_usize))
        }
    }

    #[kind(RangeFull)]
    impl RangeFull {
        fn bounds(self, len: _) {
            (0_usize, len)
        }
    }
}
