//! The internal methods that every kind of iterator has, with the defaults that apply where a kind does not
//! define its own.
//!
//! The methods of `core`'s adapters do not all come down to `next`. Which closures run, and what is
//! left of an iterator, depends on which method each adapter passes on to the one inside it. So each
//! kind here passes on the same calls as its namesake in `core`, under these names:
//!
//! | Here | In `core` |
//! |---|---|
//! | `pull(end)` | `next` and `next_back` |
//! | `pull_nth(n, end)` | `nth` and `nth_back` |
//! | `advance(n, end)` | `advance_by` and `advance_back_by`. It returns how many items were missing |
//! | `drive(end, by, visit)` | `fold`, `try_fold` and their reverses. It returns whether `visit` stopped it, by giving `true` |
//! | `count_items()`, `last_item()` | `count` and `last`, after which the iterator is not used again |
//! | `remaining()` | `len`, or the size hint of a `TrustedLen` iterator, which saturates |
//! | `at(index)` | Unchecked random access, which does not move the iterator |
//! | `traits()` | The marker traits by which `core` chooses a specialisation |
//!
//! `end` is `Front` or `Back`, and `by` is `Fold` or `TryFold`. They are types, so a test of one leaves
//! no code. The fields of `Traits` are constants too, as long as no `return` carries them:
//!
//! | Field | Trait |
//! |---|---|
//! | `is_fused` | `FusedIterator` |
//! | `has_trusted_len` | `TrustedLen` |
//! | `folds_by_index` | `TrustedRandomAccessNoCoerce` |
//! | `steps_by_index` | `TrustedRandomAccess` |
//!
//! `is_plain` is no trait of `core`'s. It says that `nth` and `try_fold` have the same effects as calls of
//! `next`. A plain loop over `pull` can then replace them. Such a loop is less code, which matters because
//! each call is inlined.
//!
//! An iterator `is_inert` if it knows its length and making an item has no effect, not even a check. A
//! program cannot then observe which items were made. So the iterator skips items in one step, where `core`
//! would make each of them and rely on the optimiser to remove the loop.

#[sycl_macros::library]
mod protocol {
    impl Iterator {
        /// The `pull` of a user's iterator. Each of the library's iterators has its own.
        fn pull(&mut self, end: _) {
            if is_back(end) {
                refuse(
                    "a kernel cannot call `next_back` on an iterator of yours, as `rev` does: add \
                     a method that gives a second iterator, which goes backwards",
                )
            } else {
                next_by_impl(self)
            }
        }

        fn remaining(&self) {
            refuse("a kernel cannot call `len` on an iterator of yours: add a method, or `count`")
        }

        fn traits(&self) {
            Traits { is_fused: is_marked_fused(self), ..no_traits() }
        }

        fn is_inert(&mut self) {
            false
        }

        fn pull_nth(&mut self, n: _, end: _) {
            self.walk_and_pull(n, end)
        }

        /// `pull_nth` as `core` provides it by default, which makes each of the skipped items.
        fn walk_and_pull(&mut self, mut n: _, end: _) {
            if is_back(end) || !self.traits().is_plain {
                return self.advance_and_pull(n, end);
            }
            loop {
                let item = self.pull(end)?;
                if n == 0 {
                    return Some(item);
                }
                n -= 1;
            }
        }

        fn advance_and_pull(&mut self, n: _, end: _) {
            if self.advance(n, end) != 0 {
                return None;
            }
            self.pull(end)
        }

        fn advance(&mut self, n: _, end: _) {
            self.walk(n, end)
        }

        /// `advance` as `core` provides it by default, which makes each of the skipped items.
        fn walk(&mut self, mut missing: _, end: _) {
            if is_back(end) {
                while missing != 0 && self.pull(end).is_some() {
                    missing -= 1;
                }
            } else if missing != 0 {
                self.drive(end, TryFold, |_| {
                    missing -= 1;
                    missing == 0
                });
            }
            missing
        }

        fn drive(&mut self, end: _, _: _, visit: _) {
            drive_by(|| self.pull(end), visit)
        }

        /// As `drive`, but it visits at most `*left` items, and subtracts those from `*left`.
        fn drive_at_most(&mut self, left: _, end: _, visit: _) {
            let mut is_stopped = false;
            if *left != 0 {
                self.drive(end, TryFold, |item| {
                    *left -= 1;
                    is_stopped = visit(item);
                    is_stopped | (*left == 0)
                });
            }
            is_stopped
        }

        fn each(&mut self, action: _) {
            self.drive(Front, Fold, |item| {
                action(item);
                false
            });
        }

        /// `find_map`, from either `end`.
        fn search(&mut self, end: _, change: _) {
            let mut found = None;
            let is_found = self.drive(end, TryFold, |item| {
                found = change(item);
                found.is_some()
            });
            if is_found { found } else { None }
        }

        fn count_items(&mut self) {
            if self.is_inert() { self.remaining() } else { self.count_each() }
        }

        fn count_each(&mut self) {
            let mut count = 0_usize;
            self.each(|_| count += 1);
            count
        }

        fn last_item(&mut self) {
            if self.is_inert() {
                return self.pull_nth(self.remaining().checked_sub(1_usize)?, Front);
            }
            let mut last = None;
            self.each(|item| last = Some(item));
            last
        }
    }

    /// A `&mut` to an iterator. As in `core`, it does not pass on random access, `fold`, `count` or `last`.
    impl Borrowed {
        fn pull(&mut self, end: _) {
            self.inner.pull(end)
        }

        fn pull_nth(&mut self, n: _, end: _) {
            self.inner.pull_nth(n, end)
        }

        fn advance(&mut self, n: _, end: _) {
            self.inner.advance(n, end)
        }

        fn drive(&mut self, end: _, _: _, visit: _) {
            self.inner.drive(end, TryFold, visit)
        }

        fn remaining(&self) {
            self.inner.remaining()
        }

        fn traits(&self) {
            Traits { is_plain: false, ..not_indexed(self.inner.traits()) }
        }
    }

    fn into_iter(over: _) {
        if is_a(over, "Slice") && is_reference(over) {
            over.iter()
        } else if is_a(over, "Slice") {
            by_index(Owned { array: over }, length(over))
        } else if is_a(over, "Option") {
            Once { item: if is_reference(over) { over.as_ref() } else { over } }
        } else if is_a(over, "Result") {
            Once { item: if let Ok(value) = over { Some(value) } else { None } }
        } else {
            expect_iterator(&over);
            over
        }
    }

    /// The iterator of `over`, in the form that an adapter can hold and consume.
    fn iterator(over: _) {
        let inner = into_iter(over);
        if is_reference(inner) { Borrowed { inner } } else { inner }
    }

    /// `drive` for an iterator that has no better way than to call `pull` for each item.
    fn drive_by(pull: _, visit: _) {
        let run = || loop {
            if visit(pull()?) {
                return Some(());
            }
        };
        run().is_some()
    }

    /// The upper bound in the size hint of a `TrustedLen` iterator. `remaining` cannot tell a length of
    /// `usize::MAX` from a greater one, for which this is `None`.
    fn upper_bound(of: _) {
        let is = |kind| is_a(of, kind);
        if is("Repeat") || is("RangeFrom") {
            None
        } else if is("RangeInclusive") {
            if of.is_empty() {
                Some(0_usize)
            } else {
                to_word(of.end - of.start).checked_add(1_usize)
            }
        } else if is("Map") || is("Projected") || is("Enumerate") || is("Rev") || is("Borrowed") {
            upper_bound(&of.inner)
        } else if is("Closable") {
            if of.is_closed { Some(0_usize) } else { upper_bound(&of.inner) }
        } else if is("Fuse") {
            upper_bound(&of.items)
        } else if is("Peekable") {
            let all = || upper_bound(&of.inner)?.checked_add(of.peeked.is_some() as usize);
            if of.has_peeked_at_the_end() { Some(0_usize) } else { all() }
        } else if is("Chain") {
            upper_bound(&of.a)?.checked_add(upper_bound(&of.b)?)
        } else if is("Zip") {
            upper_bound(&of.a).or(upper_bound(&of.b)).map(|_| of.remaining())
        } else if is("Flatten") {
            let all =
                || upper_bound(&of.rows)?.checked_mul(of.row_len)?.checked_add(of.begun_len());
            if of.has_one_shot_rows & (of.row_len == 0) { Some(0_usize) } else { all() }
        } else {
            Some(of.remaining())
        }
    }

    fn is_back(end: _) {
        is_a(end, "Back")
    }

    /// The pair of `front` and `back`, with the one that is nearer to `end` first.
    fn in_order(front: _, back: _, end: _) {
        if is_back(end) { (back, front) } else { (front, back) }
    }

    fn no_traits() {
        Traits {
            is_fused: false,
            has_trusted_len: false,
            folds_by_index: false,
            steps_by_index: false,
            is_plain: false,
        }
    }

    fn of_unknown_len(traits: _) {
        Traits { has_trusted_len: false, ..not_indexed(traits) }
    }

    fn not_indexed(traits: _) {
        Traits { folds_by_index: false, steps_by_index: false, ..traits }
    }

    /// The traits of a fused iterator that has only `next`, and perhaps `next_back`.
    fn fused_traits() {
        Traits { is_fused: true, is_plain: true, ..no_traits() }
    }

    /// The traits that the iterators of ranges, arrays and options have in common.
    fn source_traits() {
        Traits { has_trusted_len: true, ..fused_traits() }
    }

    fn common_traits(a: _, b: _) {
        Traits {
            is_fused: a.is_fused & b.is_fused,
            has_trusted_len: a.has_trusted_len & b.has_trusted_len,
            folds_by_index: a.folds_by_index & b.folds_by_index,
            steps_by_index: a.steps_by_index & b.steps_by_index,
            is_plain: a.steps_by_index & b.steps_by_index,
        }
    }
}
