//! The iterators that are made of several others. `protocol` describes their methods.

#[sycl_macros::library]
mod joining {
    /// The iterator of `zip`. If both sides have random access, they are never advanced, and the items left are
    /// those from `index` to `len`. The longer side is then never asked for an item that has no partner.
    impl Zip {
        fn pull(&mut self, end: _) {
            if self.traits().steps_by_index {
                self.pull_by_index(end)
            } else if is_back(end) {
                self.trim(self.remaining());
                self.a.pull(end).zip(self.b.pull(end))
            } else {
                Some((self.a.pull(end)?, self.b.pull(end)?))
            }
        }

        fn pull_by_index(&mut self, end: _) {
            if self.index >= self.len {
                return None;
            }
            let index = if is_back(end) {
                // Once an item has been taken from the back, `len` is less than both lengths.
                if self.len == self.a.remaining().min(self.b.remaining()) {
                    self.trim(self.len);
                }
                self.len -= 1;
                self.len
            } else {
                replace(&mut self.index, self.index + 1)
            };
            Some((self.a.at(index), self.b.at(index)))
        }

        /// Drops items from the back of each side, until that side has `len` items left.
        fn trim(&mut self, len: _) {
            let trim = |side| {
                let surplus = side.remaining() - len;
                if side.is_inert() { side.advance(surplus, Back) } else { side.walk(surplus, Back) }
            };
            trim(&mut self.a);
            trim(&mut self.b);
        }

        /// Skips `n` pairs and returns the next. With random access this compares `n` with the length and
        /// does not call `advance`, whose clamping would slow a loop over `step_by`.
        fn pull_nth(&mut self, n: _, end: _) {
            if !self.is_inert() {
                self.walk_and_pull(n, end)
            } else if is_back(end) || !self.traits().steps_by_index {
                self.advance_and_pull(n, end)
            } else if n >= self.remaining() {
                self.index = self.len;
                None
            } else {
                self.index += n + 1;
                Some((self.a.at(self.index - 1), self.b.at(self.index - 1)))
            }
        }

        fn advance(&mut self, n: _, end: _) {
            if !self.is_inert() {
                return self.walk(n, end);
            }
            let passed = self.remaining().min(n);
            if !self.traits().steps_by_index {
                if is_back(end) {
                    self.trim(self.remaining());
                }
                self.a.advance(passed, end);
                self.b.advance(passed, end);
            } else if is_back(end) {
                self.len -= passed;
            } else {
                self.index += passed;
            }
            n - passed
        }

        fn drive(&mut self, end: _, by: _, visit: _) {
            let (traits, is_fold) = (self.traits(), is_a(by, "Fold") && !is_back(end));
            if is_fold && traits.folds_by_index {
                self.fold_by_index(self.remaining(), visit)
            } else if is_fold && traits.has_trusted_len && !self.is_inert() {
                for _ in 0..self.remaining() {
                    self.pull(end).map(visit);
                }
                false
            } else {
                drive_by(|| self.pull(end), visit)
            }
        }

        fn at(&mut self, index: _) {
            (self.a.at(self.index + index), self.b.at(self.index + index))
        }

        fn remaining(&self) {
            if self.traits().steps_by_index {
                self.len - self.index
            } else {
                self.a.remaining().min(self.b.remaining())
            }
        }

        fn traits(&self) {
            common_traits(self.a.traits(), self.b.traits())
        }

        fn is_inert(&mut self) {
            self.a.is_inert() && self.b.is_inert()
        }
    }

    /// A side of a `chain`, the rows of a `flatten`, or what is fused. Once the owner sets `is_closed`, `inner` is never
    /// used again. `core` does the same by setting an `Option` to `None`.
    impl Closable {
        fn pull(&mut self, end: _) {
            if self.is_closed { None } else { self.inner.pull(end) }
        }

        fn pull_nth(&mut self, n: _, end: _) {
            if self.is_closed { None } else { self.inner.pull_nth(n, end) }
        }

        fn advance(&mut self, n: _, end: _) {
            if self.is_closed { n } else { self.inner.advance(n, end) }
        }

        fn drive(&mut self, end: _, by: _, visit: _) {
            !self.is_closed && self.inner.drive(end, by, visit)
        }

        fn count_items(&mut self) {
            if self.is_closed { 0_usize } else { self.inner.count_items() }
        }

        fn last_item(&mut self) {
            if self.is_closed { None } else { self.inner.last_item() }
        }

        fn remaining(&self) {
            select(self.is_closed, 0, self.inner.remaining())
        }

        fn traits(&self) {
            Traits { is_plain: false, ..not_indexed(self.inner.traits()) }
        }

        fn clone_parts(&self) {
            if self.is_closed { *self } else { closable(clone_of(&self.inner)) }
        }
    }

    /// The iterator of `chain`. As in `core`, it closes a side when it moves on to the other, but does not
    /// close the side on which it runs out.
    impl Chain {
        fn pull(&mut self, end: _) {
            let (near, far) = in_order(&mut self.a, &mut self.b, end);
            if let Some(item) = near.pull(end) {
                return Some(item);
            }
            near.is_closed = true;
            far.pull(end)
        }

        fn pull_nth(&mut self, n: _, end: _) {
            let (near, far) = in_order(&mut self.a, &mut self.b, end);
            let missing = near.advance(n, end);
            if missing == 0
                && let Some(item) = near.pull(end)
            {
                return Some(item);
            }
            near.is_closed = true;
            far.pull_nth(missing, end)
        }

        fn advance(&mut self, n: _, end: _) {
            let (near, far) = in_order(&mut self.a, &mut self.b, end);
            let missing = near.advance(n, end);
            near.is_closed |= missing != 0;
            if near.is_closed { far.advance(missing, end) } else { missing }
        }

        fn drive(&mut self, end: _, by: _, visit: _) {
            let (near, far) = in_order(&mut self.a, &mut self.b, end);
            near.drive(end, by, visit) || {
                near.is_closed = true;
                far.drive(end, by, visit)
            }
        }

        fn count_items(&mut self) {
            user_add(self.a.count_items(), self.b.count_items())
        }

        fn last_item(&mut self) {
            let last_of_first = self.a.last_item();
            self.b.last_item().or(last_of_first)
        }

        fn remaining(&self) {
            self.a.remaining().saturating_add(self.b.remaining())
        }

        fn traits(&self) {
            common_traits(self.a.traits(), self.b.traits())
        }
    }

    /// The iterator of `flatten` and `flat_map`. Each item of `rows` is iterated in turn, and `front` and
    /// `back` hold the rows that have been begun at each end.
    impl Flatten {
        /// Notes that `rows` has run out. As in `core`, a `FusedIterator` is left open, and will be asked
        /// again.
        fn note_last_row(&mut self) {
            expect_known_fusion(&self.rows);
            self.rows.is_closed = !self.rows.traits().is_fused;
        }

        fn pull(&mut self, end: _) {
            let (near, far) = in_order(&mut self.front, &mut self.back, end);
            loop {
                if let Some(item) = pull_from_row(near, end) {
                    return Some(item);
                }
                if let Some(row) = self.rows.pull(end) {
                    *near = Some(iterator(row));
                } else {
                    self.note_last_row();
                    return pull_from_row(far, end);
                }
            }
        }

        /// As `drive`, but `visit` gets each row's iterator and not each item. `visit` must exhaust the row,
        /// unless it returns `true` to stop.
        fn drive_rows(&mut self, end: _, by: _, visit: _) {
            let (near, far) = in_order(&mut self.front, &mut self.back, end);
            let visit_new = |row| {
                let mut row = iterator(row);
                let is_stopped = visit(&mut row);
                if is_a(by, "TryFold") && is_stopped {
                    *near = Some(row);
                }
                is_stopped
            };
            visit_begun_row(near, visit) || self.rows.drive(end, by, visit_new) || {
                self.note_last_row();
                visit_begun_row(far, visit)
            }
        }

        fn each_row(&mut self, action: _) {
            self.drive_rows(Front, Fold, |row| {
                action(row);
                false
            });
        }

        fn drive(&mut self, end: _, by: _, visit: _) {
            self.drive_rows(end, by, |row| row.drive(end, by, visit))
        }

        /// Skips `missing` items, and returns how many of them were not there. As in `core`, advancing by
        /// zero still begins a row, unless the rows' type shows that no row has more than one item.
        fn advance(&mut self, mut missing: _, end: _) {
            if (missing != 0) | !self.has_one_shot_rows {
                self.drive_rows(end, TryFold, |row| {
                    missing = row.advance(missing, end);
                    missing == 0
                });
            }
            missing
        }

        fn count_items(&mut self) {
            let mut count = 0_usize;
            self.each_row(|row| count = user_add(count, row.count_items()));
            count
        }

        fn last_item(&mut self) {
            let mut last = None;
            self.each_row(|row| last = row.last_item().or(last));
            last
        }

        fn remaining(&self) {
            self.rows.remaining().saturating_mul(self.row_len).saturating_add(self.begun_len())
        }

        /// How many items are left in the rows that have been begun.
        fn begun_len(&self) {
            let begun = |row| row.as_ref().map_or(0_usize, |row| row.remaining());
            begun(&self.front) + begun(&self.back)
        }

        /// The length is trusted only if the rows are arrays. Otherwise `row_len` is `()`.
        fn traits(&self) {
            let rows = self.rows.traits();
            Traits { has_trusted_len: rows.has_trusted_len & is_a(self.row_len, "Scalar"), ..rows }
        }
    }

    fn zip(a: _, b: _) {
        let (a, b) = (iterator(a), iterator(b));
        let is_indexed = common_traits(a.traits(), b.traits()).steps_by_index;
        let len = if is_indexed { a.remaining().min(b.remaining()) } else { 0_usize };
        Zip { a, b, index: 0_usize, len }
    }

    fn chain(a: _, b: _) {
        Chain { a: closable(iterator(a)), b: closable(iterator(b)) }
    }

    fn closable(inner: _) {
        Closable { inner, is_closed: false }
    }

    fn pull_from_row(row: _, end: _) {
        if let Some(items) = row
            && let Some(item) = items.pull(end)
        {
            return Some(item);
        }
        *row = None;
        None
    }

    fn visit_begun_row(row: _, visit: _) {
        if let Some(items) = row
            && visit(items)
        {
            return true;
        }
        *row = None;
        false
    }
}
