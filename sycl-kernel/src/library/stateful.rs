//! The iterators that remember something of the one inside them: its next item, its end or its start.
//! `protocol` describes their methods.

use std::iter::Peekable;

#[sycl_macros::library]
mod stateful {
    impl<I: Iterator> Peekable<I> {
        pub fn peek(&mut self) -> Option<&I::Item> {
            if self.peeked.is_none() {
                self.peeked = Some(self.inner.pull(Front));
            }
            self.peeked.as_ref()?.as_ref()
        }

        pub fn peek_mut(&mut self) -> Option<&mut I::Item> {
            self.peek()
        }

        pub fn next_if(&mut self, test: impl FnOnce(&I::Item) -> bool) -> Option<I::Item> {
            if self.peek().is_some_and(test) { self.peeked.take()? } else { None }
        }

        pub fn next_if_eq<U: ?Sized>(&mut self, expected: &U) -> Option<I::Item>
        where
            I::Item: PartialEq<U>,
        {
            self.next_if(|item| item == expected)
        }

        fn pull(&mut self, end: _) {
            if !is_back(end) {
                return self.peeked.take().unwrap_or_else(|| self.inner.pull(end));
            } else if self.has_peeked_at_the_end() {
                return None;
            }
            self.inner.pull(end).or_else(|| self.peeked.as_mut()?.take())
        }

        fn has_peeked_at_the_end(&self) {
            matches!(self.peeked, Some(None))
        }

        fn pull_nth(&mut self, mut n: _, end: _) {
            if is_back(end) {
                return self.advance_and_pull(n, end);
            }
            if let Some(item) = self.peeked.take() {
                if item.is_none() | (n == 0) {
                    return item;
                }
                n -= 1;
            }
            self.inner.pull_nth(n, end)
        }

        fn drive(&mut self, end: _, by: _, visit: _) {
            let peeked = self.peeked.take();
            if matches!(peeked, Some(None)) {
                false
            } else if !is_back(end) {
                peeked.flatten().is_some_and(visit) || self.inner.drive(end, by, visit)
            } else if self.inner.drive(end, by, visit) {
                self.peeked = peeked;
                true
            } else {
                peeked.flatten().is_some_and(visit)
            }
        }

        fn count_items(&mut self) {
            if self.has_peeked_at_the_end() {
                0_usize
            } else {
                user_add(self.peeked.is_some() as usize, self.inner.count_items())
            }
        }

        fn last_item(&mut self) {
            if self.has_peeked_at_the_end() {
                None
            } else {
                self.inner.last_item().or(self.peeked.flatten())
            }
        }

        fn remaining(&self) {
            let len = self.inner.remaining().saturating_add(self.peeked.is_some() as usize);
            select(self.has_peeked_at_the_end(), 0, len)
        }

        fn traits(&self) {
            Traits { is_plain: false, ..not_indexed(self.inner.traits()) }
        }
    }

    /// The iterator of `fuse`. As in `core`, it never closes `items` if that is fused already.
    impl Fuse {
        fn close_if(&mut self, has_ended: _) {
            expect_known_fusion(&self.items);
            if !self.items.traits().is_fused {
                self.items.is_closed |= has_ended;
            }
        }

        fn pull(&mut self, end: _) {
            let item = self.items.pull(end);
            self.close_if(item.is_none());
            item
        }

        fn pull_nth(&mut self, n: _, end: _) {
            let item = self.items.pull_nth(n, end);
            self.close_if(item.is_none());
            item
        }

        fn drive(&mut self, end: _, by: _, visit: _) {
            let is_stopped = self.items.drive(end, by, visit);
            self.close_if(!is_stopped);
            is_stopped
        }

        fn count_items(&mut self) {
            self.items.count_items()
        }

        fn last_item(&mut self) {
            self.items.last_item()
        }

        fn at(&mut self, index: _) {
            self.items.inner.at(index)
        }

        fn remaining(&self) {
            self.items.remaining()
        }

        fn traits(&self) {
            Traits { is_fused: true, is_plain: false, ..self.items.inner.traits() }
        }
    }

    /// The iterator of `cycle`. Each round after the one that `inner` began with is a clone of `first`.
    impl Cycle {
        fn restart(&mut self) {
            self.inner = clone_of(&self.first);
        }

        fn pull(&mut self, end: _) {
            self.inner.pull(end).or_else(|| {
                self.restart();
                self.inner.pull(end)
            })
        }

        fn advance(&mut self, mut missing: _, end: _) {
            let mut is_whole_round = false;
            loop {
                let asked = replace(&mut missing, self.inner.advance(missing, end));
                if (missing == 0) | is_whole_round & (missing == asked) {
                    return missing;
                }
                self.restart();
                is_whole_round = true;
            }
        }

        /// As in `core`, only the first whole round can show that there are no items.
        fn drive(&mut self, end: _, by: _, visit: _) {
            if is_a(by, "Fold") {
                return drive_by(|| self.pull(end), visit);
            }
            let mut round = 0_u32;
            loop {
                let mut is_empty = true;
                let is_stopped = self.inner.drive(end, by, |item| {
                    is_empty = false;
                    visit(item)
                });
                if is_stopped | is_empty & (round == 1) {
                    return is_stopped;
                }
                self.restart();
                round = min(round + 1, 2_u32);
            }
        }

        fn traits(&self) {
            Traits { is_plain: false, ..fused_traits() }
        }
    }
}
