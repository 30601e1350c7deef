//! The iterators that leave out items by their positions. `protocol` describes their methods.

#[sycl_macros::library]
mod skipping {
    impl Take {
        /// How many items the inner iterator has beyond those that `take` will give.
        fn surplus(&self) {
            self.inner.remaining().saturating_sub(self.left)
        }

        /// The end from which to take an item that is asked for at `end`. `repeat` has no back.
        fn real_end(&self, end: _) {
            if is_a(&self.inner, "Repeat") { Front } else { end }
        }

        fn pull(&mut self, end: _) {
            let end = self.real_end(end);
            if self.left == 0 {
                return None;
            }
            let surplus = if is_back(end) { self.surplus() } else { 0_usize };
            self.left -= 1;
            if is_back(end) { self.inner.pull_nth(surplus, end) } else { self.inner.pull(end) }
        }

        /// As in `core`, asking for too many items from the back uses up the inner iterator, even if `left` is
        /// zero.
        fn pull_nth(&mut self, n: _, end: _) {
            let (end, is_inside) = (self.real_end(end), n < self.left);
            let available = if is_back(end) { self.inner.remaining() } else { self.left };
            if !is_inside & (available == 0) {
                return None;
            }
            let surplus = if is_back(end) { self.surplus() } else { 0_usize };
            self.left = select(is_inside, self.left - n - 1, select(is_back(end), self.left, 0));
            let item = self.inner.pull_nth(select(is_inside, surplus + n, available - 1), end);
            if is_inside { item } else { None }
        }

        fn advance(&mut self, n: _, end: _) {
            let end = self.real_end(end);
            let surplus = if is_back(end) { self.surplus() } else { 0_usize };
            let asked = if is_back(end) { surplus.saturating_add(n) } else { n.min(self.left) };
            let passed = asked - self.inner.advance(asked, end) - surplus;
            self.left -= passed;
            n - passed
        }

        fn drive(&mut self, end: _, by: _, visit: _) {
            let end = self.real_end(end);
            if is_back(end) {
                self.left != 0
                    && self.inner.pass_over(self.surplus(), end)
                    && self.inner.drive(end, by, visit)
            } else if is_a(by, "Fold") && self.inner.traits().steps_by_index {
                self.inner.fold_by_index(self.remaining(), visit)
            } else {
                self.inner.drive_at_most(&mut self.left, end, visit)
            }
        }

        fn remaining(&self) {
            self.inner.remaining().min(self.left)
        }

        fn traits(&self) {
            not_indexed(self.inner.traits())
        }

        fn is_inert(&mut self) {
            self.inner.is_inert()
        }
    }

    impl Skip {
        /// Does the skipping that is still due, and returns whether there were enough items.
        fn catch_up(&mut self) {
            self.inner.pass_over(replace(&mut self.due, 0_usize), Front)
        }

        fn pull(&mut self, end: _) {
            if is_back(end) {
                if self.remaining() != 0 { self.inner.pull(end) } else { None }
            } else if self.inner.is_inert() {
                self.catch_up();
                self.inner.pull(end)
            } else if self.traits().is_plain || self.due != 0 {
                self.inner.pull_nth(replace(&mut self.due, 0_usize), end)
            } else {
                self.inner.pull(end)
            }
        }

        fn pull_nth(&mut self, n: _, end: _) {
            if is_back(end) {
                let last = self.remaining().checked_sub(1_usize)?;
                let item = self.inner.pull_nth(n.min(last), end);
                return if n <= last { item } else { None };
            }
            if self.inner.is_inert() {
                self.catch_up();
                return self.inner.pull_nth(n, end);
            }
            // If the sum overflows, a second round takes `n` alone.
            loop {
                let due = replace(&mut self.due, 0_usize);
                let (sum, overflows) = due.overflowing_add(n);
                let item = self.inner.pull_nth(select(overflows, due - 1, sum), end);
                if !overflows | item.is_none() {
                    return item;
                }
            }
        }

        fn advance(&mut self, mut n: _, end: _) {
            if is_back(end) {
                let passed = self.remaining().min(n);
                self.inner.advance(passed, end);
                return n - passed;
            }
            // If the sum saturates, a second round takes the rest of `n`.
            loop {
                let asked = self.due.saturating_add(n);
                let passed = asked - self.inner.advance(asked, end);
                n -= passed.saturating_sub(self.due);
                self.due = self.due.saturating_sub(passed);
                if (passed != asked) | (n == 0) {
                    return n;
                }
            }
        }

        fn drive(&mut self, end: _, by: _, visit: _) {
            if is_back(end) {
                self.inner.drive_at_most(&mut self.remaining(), end, visit)
            } else {
                self.catch_up() && self.inner.drive(end, by, visit)
            }
        }

        fn count_items(&mut self) {
            if self.catch_up() { self.inner.count_items() } else { 0_usize }
        }

        fn last_item(&mut self) {
            if self.catch_up() { self.inner.last_item() } else { None }
        }

        /// As in `core`, random access makes the skipped items when it is asked for the first one, and
        /// otherwise never.
        fn at(&mut self, index: _) {
            if !self.inner.is_inert() && index == 0 {
                self.inner.fold_by_index(self.due, |_| false);
            }
            self.inner.at(self.due + index)
        }

        fn remaining(&self) {
            self.inner.remaining().saturating_sub(self.due)
        }

        fn traits(&self) {
            let inner = self.inner.traits();
            Traits { has_trusted_len: inner.steps_by_index, ..inner }
        }

        fn is_inert(&mut self) {
            self.inner.is_inert()
        }
    }

    impl StepBy {
        /// How many inner items lie between `end` and the nearest item that `step_by` gives. `is_fresh` means
        /// that none has been taken from the front yet.
        fn gap(&self, end: _) {
            if is_back(end) {
                let rest = remainder(self.inner.remaining(), self.step);
                select(self.is_fresh, select(rest == 0, self.step, rest) - 1, rest)
            } else {
                select(self.is_fresh, 0, self.step - 1)
            }
        }

        /// The gap at `end`, for a caller that goes on to take an item there.
        fn cross_gap(&mut self, end: _) {
            let gap = self.gap(end);
            self.is_fresh &= is_back(end);
            gap
        }

        fn pull(&mut self, end: _) {
            self.inner.pull_nth(self.cross_gap(end), end)
        }

        fn pull_nth(&mut self, mut n: _, end: _) {
            if self.is_inert() {
                return self.advance_and_pull(n, end);
            }
            if is_back(end) {
                let skipped = n.saturating_mul(self.step).saturating_add(self.gap(end));
                return self.inner.pull_nth(skipped, end);
            }
            if replace(&mut self.is_fresh, false) {
                let first = self.inner.pull(end);
                if n == 0 {
                    return first;
                }
                n -= 1;
            }
            self.pull_steps_ahead(n)
        }

        /// Takes `(n + 1) * step` inner items, and returns the last. That product may not fit in a `usize`. So
        /// it is treated as the area of a rectangle, from which each round cuts the largest strip that does
        /// fit.
        fn pull_steps_ahead(&mut self, n: _) {
            let (mut rows, mut has_spare_row) = (n.saturating_add(1_usize), n == !0_usize);
            let mut columns = self.step;
            loop {
                let (mut strip, overflows) = rows.overflowing_mul(columns);
                let is_last = !has_spare_row & !overflows;
                if replace(&mut has_spare_row, false) {
                    strip = columns;
                } else if overflows {
                    let (width, height) = (quotient(!0_usize, rows), quotient(!0_usize, columns));
                    if width * rows > height * columns {
                        (strip, columns) = (width * rows, columns - width);
                    } else {
                        (strip, rows) = (height * columns, rows - height);
                    }
                }
                let item = self.inner.pull_nth(strip - 1, Front);
                if is_last {
                    return item;
                }
            }
        }

        fn advance(&mut self, n: _, end: _) {
            if !self.is_inert() {
                return self.walk(n, end);
            }
            let passed = self.remaining().min(n);
            if passed != 0 {
                self.inner.advance(self.cross_gap(end) + (passed - 1) * self.step + 1, end);
            }
            n - passed
        }

        fn drive(&mut self, end: _, by: _, visit: _) {
            let is_fold = is_a(by, "Fold") && !is_back(end);
            if is_fold && self.inner.traits().folds_by_index && self.is_inert() {
                let mut indices = stepping(self.gap(end)..self.inner.remaining(), self.step);
                indices.drive(end, by, |index| visit(self.inner.at(index)))
            } else if is_back(end) || self.traits().is_plain {
                let mut gap = self.cross_gap(end);
                drive_by(|| self.inner.pull_nth(replace(&mut gap, self.step - 1), end), visit)
            } else {
                // Unlike `pull`, this asks for the first item with `next`.
                let pull = || match replace(&mut self.is_fresh, false) {
                    true => self.inner.pull(end),
                    false => self.inner.pull_nth(self.step - 1, end),
                };
                drive_by(pull, visit)
            }
        }

        fn remaining(&self) {
            steps_within(self.inner.remaining().saturating_sub(self.gap(Front)), self.step)
        }

        fn traits(&self) {
            let inner = self.inner.traits();
            Traits {
                has_trusted_len: inner.steps_by_index,
                is_plain: inner.is_plain,
                ..no_traits()
            }
        }

        fn is_inert(&mut self) {
            self.inner.is_inert()
        }
    }

    /// The iterator of `step_by` on a range. It steps as soon as it has given an item, so a loop over it is a
    /// plain counted loop.
    impl Stride {
        fn pull(&mut self, end: _) {
            // With a branch for each test, a GPU's compiler sees that the item is below the end, and drops a
            // bounds check against that.
            if self.has_wrapped {
                return None;
            }
            if self.range.is_empty() {
                return None;
            }
            if is_back(end) {
                self.range.end = self.item(self.remaining() - 1);
                Some(self.range.end)
            } else {
                let item = self.range.start;
                let stride = like(self.step, item);
                self.range.start = item + stride;
                self.has_wrapped = (item + stride < item) | (to_word(stride) != self.step);
                Some(item)
            }
        }

        fn item(&self, index: _) {
            self.range.start + like(index * self.step, self.range.start)
        }

        fn pull_nth(&mut self, n: _, end: _) {
            self.advance_and_pull(n, end)
        }

        fn advance(&mut self, n: _, end: _) {
            let remaining = self.remaining();
            if n >= remaining {
                self.range.end = self.range.start;
            } else if !is_back(end) {
                self.range.start = self.item(n);
            } else if n != 0 {
                self.range.end = self.item(remaining - n);
            }
            n.saturating_sub(remaining)
        }

        fn remaining(&self) {
            select(self.has_wrapped, 0, steps_within(self.range.remaining(), self.step))
        }

        fn traits(&self) {
            Traits { is_fused: false, ..source_traits() }
        }

        fn is_inert(&mut self) {
            true
        }
    }

    impl Iterator {
        /// Drops `n` items by asking for the last of them, and returns whether it was there.
        fn pass_over(&mut self, n: _, end: _) {
            n == 0 || self.pull_nth(n - 1, end).is_some()
        }

        /// `drive` by `Fold`, over the first `len` items of an iterator with random access.
        fn fold_by_index(&mut self, len: _, visit: _) {
            for index in 0..len {
                visit(self.at(index));
            }
            false
        }
    }

    fn steps_within(len: _, step: _) {
        select(len == 0, 0, quotient(len - 1, step) + 1)
    }

    /// Whether the iterator is a range, or a slice's, so that skipping needs no adapter.
    fn only_counts(items: _) {
        is_a(items, "Range")
            || is_a(items, "Projected") && !is_a(items.source, "Owned") && only_counts(items.inner)
    }

    fn skipping(inner: _, due: _) {
        if only_counts(inner) {
            let mut rest = inner;
            rest.advance(due, Front);
            rest
        } else {
            // Skipping now keeps that work out of the loop. It is done only if no clone could tell: the
            // iterator of an array would clone fewer elements.
            let mut skip = Skip { inner, due };
            if skip.is_inert() && is_cloned_by_copying(&skip) {
                skip.catch_up();
            }
            skip
        }
    }

    fn stepping(inner: _, step: _) {
        if is_a(inner, "Range") {
            Stride { range: inner, step, has_wrapped: false }
        } else if only_counts(inner) {
            Projected { inner: stepping(inner.inner, step), source: inner.source }
        } else {
            StepBy { inner, step, is_fresh: true }
        }
    }
}
