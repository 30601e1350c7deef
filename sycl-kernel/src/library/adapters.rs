//! The iterators that the methods of other iterators make.

#[sycl_macros::library]
mod adapters {
    #[kind(Once)]
    impl Once {
        fn len(&self) {
            self.item.is_some() as usize
        }

        fn next(&mut self) {
            self.item.take()
        }

        fn next_back(&mut self) {
            self.item.take()
        }
    }

    #[kind(Map)]
    impl Map {
        fn len(&self) {
            self.inner.len()
        }

        fn next(&mut self) {
            Some((self.change)(self.inner.next()?))
        }

        fn next_back(&mut self) {
            Some((self.change)(self.inner.next_back()?))
        }
    }

    #[kind(FilterMap)]
    impl FilterMap {
        fn next(&mut self) {
            self.inner.find_map(&mut self.change)
        }

        fn next_back(&mut self) {
            (&mut self.inner).rev().find_map(&mut self.change)
        }
    }

    #[kind(Flatten)]
    impl Flatten {
        fn next(&mut self) {
            loop {
                if let Some(current) = &mut self.current
                    && let Some(item) = current.next()
                {
                    return Some(item);
                }
                self.current = None;
                self.current = Some(into_iter(self.inner.next()?));
            }
        }
    }

    #[kind(Enumerate)]
    impl Enumerate {
        fn len(&self) {
            self.inner.len()
        }

        fn next(&mut self) {
            let item = self.inner.next()?;
            self.count += 1;
            Some((self.count - 1, item))
        }

        fn next_back(&mut self) {
            let item = self.inner.next_back()?;
            Some((self.count + self.inner.len(), item))
        }
    }

    #[kind(Zip)]
    impl Zip {
        fn len(&self) {
            self.a.len().min(self.b.len())
        }

        fn next(&mut self) {
            Some((self.a.next()?, self.b.next()?))
        }

        fn next_back(&mut self) {
            let len = self.len();
            let (a, b) = (self.a.nth_back(self.a.len() - len), self.b.nth_back(self.b.len() - len));
            a.zip(b)
        }
    }

    #[kind(Chain)]
    impl Chain {
        fn next(&mut self) {
            if self.is_in_first
                && let Some(item) = self.a.next()
            {
                return Some(item);
            }
            self.is_in_first = false;
            self.b.next()
        }

        fn next_back(&mut self) {
            self.b.next_back().or_else(|| self.a.next_back())
        }
    }

    #[kind(Rev)]
    impl Rev {
        fn len(&self) {
            self.inner.len()
        }

        fn next(&mut self) {
            self.inner.next_back()
        }

        fn next_back(&mut self) {
            self.inner.next()
        }
    }

    #[kind(StepBy)]
    impl StepBy {
        fn len(&self) {
            self.inner.len().saturating_sub(self.skipped).div_ceil(self.step)
        }

        fn next(&mut self) {
            // A range can skip ahead of time, which makes a plain counted loop. It skips all that
            // is left once its start has wrapped.
            if is_a(self.inner, "Range") && !is_reference(self.inner) {
                if (self.skipped != 0) | self.inner.is_empty() {
                    return None;
                }
                let item = self.inner.start;
                let stride = like(self.step, item);
                self.inner.start = item + stride;
                let wraps = (self.inner.start < item) | (to_word(stride) != self.step);
                self.skipped = select(wraps, !0_usize, 0_usize);
                return Some(item);
            }
            self.inner.nth(replace(&mut self.skipped, self.step - 1))
        }

        fn next_back(&mut self) {
            let last = self.inner.len().checked_sub(self.skipped)?.checked_sub(1_usize)?;
            self.inner.nth_back(remainder(last, self.step))
        }
    }

    #[kind(Take)]
    impl Take {
        fn len(&self) {
            self.inner.len().min(self.left)
        }

        fn next(&mut self) {
            self.left = self.left.checked_sub(1_usize)?;
            self.inner.next()
        }

        fn next_back(&mut self) {
            let beyond = self.inner.len().saturating_sub(self.left);
            self.left = self.left.checked_sub(1_usize)?;
            self.inner.nth_back(beyond)
        }
    }

    #[kind(Skip)]
    impl Skip {
        fn len(&self) {
            self.inner.len().saturating_sub(self.skipped)
        }

        fn next(&mut self) {
            self.inner.nth(replace(&mut self.skipped, 0_usize))
        }

        fn next_back(&mut self) {
            if self.len() > 0 { self.inner.next_back() } else { None }
        }
    }

    #[kind(TakeWhile)]
    impl TakeWhile {
        fn next(&mut self) {
            if self.is_done {
                return None;
            }
            let item = self.inner.next()?;
            self.is_done = !(self.test)(&item);
            (!self.is_done).then_some(item)
        }
    }
}
