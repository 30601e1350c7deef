//! The iterators that change or choose the items of another. `protocol` describes their methods.

#[sycl_macros::library]
mod adapters {
    /// The iterator of `map`, `cloned` and `inspect`. As in `core`, it calls its closure even for an item that is
    /// skipped, unless making an item has no effect that a program could observe.
    impl Map {
        fn pull(&mut self, end: _) {
            Some((self.change)(self.inner.pull(end)?))
        }

        fn pull_nth(&mut self, n: _, end: _) {
            if self.is_inert() {
                Some((self.change)(self.inner.pull_nth(n, end)?))
            } else {
                self.walk_and_pull(n, end)
            }
        }

        fn advance(&mut self, n: _, end: _) {
            if self.is_inert() { self.inner.advance(n, end) } else { self.walk(n, end) }
        }

        fn drive(&mut self, end: _, by: _, visit: _) {
            self.inner.drive(end, by, |item| visit((self.change)(item)))
        }

        fn at(&mut self, index: _) {
            (self.change)(self.inner.at(index))
        }

        fn remaining(&self) {
            self.inner.remaining()
        }

        fn traits(&self) {
            let inner = self.inner.traits();
            if is_a(self.made_by, "Inspect") { of_unknown_len(inner) } else { inner }
        }

        fn is_inert(&mut self) {
            self.inner.is_inert()
                && !has_effects(|| self.inner.pull(Front), |item| Some((self.change)(item?)))
        }
    }

    /// An iterator that takes keys from `inner`, and has `source.item(key)` make each item. No item is made
    /// for a key that is skipped. For a slice or an array the keys are indices, and for `copied` they are
    /// references.
    impl Projected {
        fn pull(&mut self, end: _) {
            Some(self.source.item(self.inner.pull(end)?))
        }

        fn pull_nth(&mut self, n: _, end: _) {
            if is_back(end) {
                self.advance_and_pull(n, end)
            } else {
                Some(self.source.item(self.inner.pull_nth(n, end)?))
            }
        }

        fn advance(&mut self, n: _, end: _) {
            self.inner.advance(n, end)
        }

        fn drive(&mut self, end: _, by: _, visit: _) {
            self.inner.drive(end, by, |key| visit(self.source.item(key)))
        }

        fn count_items(&mut self) {
            self.inner.count_items()
        }

        fn last_item(&mut self) {
            Some(self.source.item(self.inner.last_item()?))
        }

        fn at(&mut self, index: _) {
            self.source.item(self.inner.at(index))
        }

        fn remaining(&self) {
            self.inner.remaining()
        }

        fn traits(&self) {
            if is_a(&self.source, "Owned") {
                Traits { folds_by_index: is_copy(&self.source.array), ..source_traits() }
            } else {
                self.inner.traits()
            }
        }

        fn is_inert(&mut self) {
            self.inner.is_inert()
        }

        /// An array's iterator clones only the elements that it has yet to give.
        fn clone_parts(&self) {
            let mut copy = Projected { inner: clone_of(&self.inner), source: self.source };
            if is_a(&self.source, "Owned") {
                for index in self.inner {
                    *element(&mut copy.source.array, index) =
                        clone_of(element(&self.source.array, index));
                }
            }
            copy
        }
    }

    /// The `source` of `copied`.
    impl Copies {
        fn item(&self, reference: _) {
            *reference
        }
    }

    /// The iterator of `filter` and `filter_map`.
    impl FilterMap {
        fn pull(&mut self, end: _) {
            self.inner.search(end, &mut self.change)
        }

        fn drive(&mut self, end: _, by: _, visit: _) {
            self.inner.drive(end, by, |item| (self.change)(item).is_some_and(visit))
        }

        /// Counts the items. In `core`, `count` after `filter` calls the inner iterator's `size_hint`. A
        /// kernel cannot call that on a user's iterator, so such a `count` is refused.
        fn count_items(&mut self) {
            if is_a(self.made_by, "Filter") {
                expect_no_size_hint(&self.inner);
            }
            self.count_each()
        }

        fn traits(&self) {
            of_unknown_len(self.inner.traits())
        }
    }

    impl TakeWhile {
        fn passes(&mut self, item: _) {
            let passes = (self.test)(item);
            self.is_done = !passes;
            passes
        }

        fn pull(&mut self, end: _) {
            if self.is_done {
                return None;
            }
            self.inner.pull(end).filter(|item| self.passes(item))
        }

        fn drive(&mut self, end: _, _: _, visit: _) {
            !self.is_done
                && self.inner.drive(end, TryFold, |item| !self.passes(&item) || visit(item))
                && !self.is_done
        }

        fn traits(&self) {
            of_unknown_len(self.inner.traits())
        }
    }

    /// The iterator of `map_while` and `scan`. Unlike `TakeWhile`, it does not remember that it has stopped.
    impl MapWhile {
        fn pull(&mut self, end: _) {
            (self.change)(self.inner.pull(end)?)
        }

        fn drive(&mut self, end: _, _: _, visit: _) {
            let mut is_stopped = false;
            self.inner.drive(end, TryFold, |item| {
                let Some(item) = (self.change)(item) else { return true };
                is_stopped = visit(item);
                is_stopped
            });
            is_stopped
        }
    }

    impl SkipWhile {
        fn pull(&mut self, end: _) {
            self.inner.search(end, |item| {
                self.is_skipping = self.is_skipping && (self.test)(&item);
                (!self.is_skipping).then_some(item)
            })
        }

        fn drive(&mut self, end: _, by: _, visit: _) {
            if self.is_skipping {
                let is_stopped = self.pull(end).is_some_and(visit);
                if is_stopped | self.is_skipping {
                    return is_stopped;
                }
            }
            self.inner.drive(end, by, visit)
        }

        fn traits(&self) {
            of_unknown_len(self.inner.traits())
        }
    }

    impl Enumerate {
        /// Adds `n` to the count. An iterator with random access is too short for that to overflow, so it needs
        /// no check.
        fn count_up(&mut self, n: _) {
            let is_short = self.inner.traits().folds_by_index;
            self.count = if is_short { self.count + n } else { user_add(self.count, n) };
        }

        /// Pairs the item that has just been taken with its index.
        fn numbered(&mut self, item: _, end: _) {
            if is_back(end) {
                (self.count + self.inner.remaining(), item)
            } else {
                let index = self.count;
                self.count_up(1_usize);
                (index, item)
            }
        }

        fn pull(&mut self, end: _) {
            Some(self.numbered(self.inner.pull(end)?, end))
        }

        fn pull_nth(&mut self, n: _, end: _) {
            let item = self.inner.pull_nth(n, end)?;
            if !is_back(end) {
                self.count_up(n);
            }
            Some(self.numbered(item, end))
        }

        fn advance(&mut self, n: _, end: _) {
            let missing = self.inner.advance(n, end);
            if !is_back(end) {
                self.count_up(n - missing);
            }
            missing
        }

        fn drive(&mut self, end: _, by: _, visit: _) {
            if is_back(end) {
                let mut index = self.count + self.inner.remaining();
                self.inner.drive(end, by, |item| {
                    index -= 1;
                    visit((index, item))
                })
            } else {
                self.inner.drive(end, by, |item| {
                    let is_stopped = visit((self.count, item));
                    self.count_up(1_usize);
                    is_stopped
                })
            }
        }

        fn count_items(&mut self) {
            self.inner.count_items()
        }

        fn at(&mut self, index: _) {
            (self.count + index, self.inner.at(index))
        }

        fn remaining(&self) {
            self.inner.remaining()
        }

        fn traits(&self) {
            self.inner.traits()
        }

        fn is_inert(&mut self) {
            self.inner.is_inert()
        }
    }

    impl Rev {
        fn pull(&mut self, end: _) {
            self.inner.pull(opposite(end))
        }

        fn pull_nth(&mut self, n: _, end: _) {
            self.inner.pull_nth(n, opposite(end))
        }

        fn advance(&mut self, n: _, end: _) {
            self.inner.advance(n, opposite(end))
        }

        fn drive(&mut self, end: _, by: _, visit: _) {
            self.inner.drive(opposite(end), by, visit)
        }

        fn remaining(&self) {
            self.inner.remaining()
        }

        fn traits(&self) {
            let inner = self.inner.traits();
            Traits { is_plain: inner.steps_by_index, ..not_indexed(inner) }
        }

        fn is_inert(&mut self) {
            self.inner.is_inert()
        }
    }

    fn opposite(end: _) {
        if is_back(end) { Front } else { Back }
    }
}
