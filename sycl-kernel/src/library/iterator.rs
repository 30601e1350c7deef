//! The methods that users call on iterators, in terms of those that `protocol` describes.
//!
//! Users can also call the methods here that lack `pub`. Their siblings are written out in `items.rs`.

use std::cmp::Ordering;
use std::iter;

#[sycl_macros::library]
mod iterator {
    #[kind(Iterator)]
    impl<I: Iterator> I {
        pub fn next(&mut self) -> Option<I::Item> {
            expect_iterator(self).pull(Front)
        }

        pub fn nth(&mut self, skipped: usize) -> Option<I::Item> {
            expect_iterator(self).pull_nth(skipped, Front)
        }

        pub fn by_ref(&mut self) -> &mut I {
            self
        }

        pub fn map<B, F: FnMut(I::Item) -> B>(self, change: F) -> iter::Map<I, F> {
            Map { inner: iterator(self), change }
        }

        pub fn copied<'a, T: Copy + 'a>(self) -> iter::Copied<I>
        where
            I: Iterator<Item = &'a T>,
        {
            Projected { inner: iterator(self), source: Copies {} }
        }

        pub fn cloned<'a, T: Clone + 'a>(self) -> iter::Cloned<I>
        where
            I: Iterator<Item = &'a T>,
        {
            self.map(|item| clone_of(item))
        }

        pub fn filter<P: FnMut(&I::Item) -> bool>(self, mut test: P) -> iter::Filter<I, P> {
            let change = move |item| test(&item).then_some(item);
            FilterMap { inner: iterator(self), change, made_by: Filter {} }
        }

        pub fn filter_map<B, F: FnMut(I::Item) -> Option<B>>(
            self,
            change: F,
        ) -> iter::FilterMap<I, F> {
            FilterMap { inner: iterator(self), change, made_by: () }
        }

        fn flat_map(self, change: _) {
            self.map(change).flatten()
        }

        fn flatten(self) {
            Flatten {
                rows: closable(iterator(self)),
                front: None,
                back: None,
                row_len: row_len(),
                has_one_shot_rows: has_one_shot_rows(),
            }
        }

        pub fn enumerate(self) -> iter::Enumerate<I> {
            Enumerate { inner: iterator(self), count: 0_usize }
        }

        pub fn zip<U: IntoIterator>(self, other: U) -> iter::Zip<I, U::IntoIter> {
            zip(self, other)
        }

        pub fn chain<U: IntoIterator<Item = I::Item>>(
            self,
            other: U,
        ) -> iter::Chain<I, U::IntoIter> {
            Chain { a: closable(iterator(self)), b: closable(iterator(other)) }
        }

        pub fn rev(self) -> iter::Rev<I> {
            Rev { inner: iterator(self) }
        }

        pub fn step_by(self, step: usize) -> iter::StepBy<I> {
            assert!(step != 0);
            stepping(iterator(self), step)
        }

        pub fn take(self, left: usize) -> iter::Take<I> {
            Take { inner: iterator(self), left }
        }

        pub fn skip(self, skipped: usize) -> iter::Skip<I> {
            skipping(iterator(self), skipped)
        }

        pub fn take_while<P: FnMut(&I::Item) -> bool>(self, test: P) -> iter::TakeWhile<I, P> {
            TakeWhile { inner: iterator(self), test, is_done: false }
        }

        pub fn skip_while<P: FnMut(&I::Item) -> bool>(self, test: P) -> iter::SkipWhile<I, P> {
            SkipWhile { inner: iterator(self), test, is_skipping: true }
        }

        pub fn fold<B, F: FnMut(B, I::Item) -> B>(self, mut total: B, mut combine: F) -> B {
            iterator(self).each(|item| total = combine(total, item));
            total
        }

        pub fn reduce<F: FnMut(I::Item, I::Item) -> I::Item>(
            self,
            mut combine: F,
        ) -> Option<I::Item> {
            let mut items = iterator(self);
            let mut total = items.pull(Front)?;
            items.each(|item| total = combine(total, item));
            Some(total)
        }

        pub fn for_each<F: FnMut(I::Item)>(self, mut action: F) {
            iterator(self).each(&mut action);
        }

        /// A sum of floats starts at -0.0, as in `core`, because `-0.0 + x` is `x` for every `x`.
        fn sum(self) {
            let refusal = "a kernel's `sum` takes and gives only numbers, and cannot call another \
                impl of `Sum`: `map` the items to numbers first, or use `fold`";
            total(self, refusal, |zero| -zero, |sum, item| user_add(sum, item))
        }

        fn product(self) {
            let refusal = "a kernel's `product` takes and gives only numbers, and cannot call \
                another impl of `Product`: `map` the items to numbers first, or use `fold`";
            total(self, refusal, |zero| zero + 1, |product, item| user_mul(product, item))
        }

        pub fn count(self) -> usize {
            iterator(self).count_items()
        }

        pub fn last(self) -> Option<I::Item> {
            iterator(self).last_item()
        }

        pub fn find_map<B, F: FnMut(I::Item) -> Option<B>>(&mut self, mut change: F) -> Option<B> {
            expect_iterator(self).search(Front, &mut change)
        }

        pub fn find<P: FnMut(&I::Item) -> bool>(&mut self, mut test: P) -> Option<I::Item> {
            expect_iterator(self).search(Front, |item| test(&item).then_some(item))
        }

        pub fn position<P: FnMut(I::Item) -> bool>(&mut self, mut test: P) -> Option<usize> {
            let mut visited = 0_usize;
            let is_found = expect_iterator(self).drive(Front, TryFold, |item| {
                visited += 1;
                test(item)
            });
            is_found.then_some(visited - 1)
        }

        pub fn any<F: FnMut(I::Item) -> bool>(&mut self, mut test: F) -> bool {
            expect_iterator(self).drive(Front, TryFold, &mut test)
        }

        pub fn all<F: FnMut(I::Item) -> bool>(&mut self, mut test: F) -> bool {
            !expect_iterator(self).drive(Front, TryFold, |item| !test(item))
        }

        pub fn min(self) -> Option<I::Item>
        where
            I::Item: Ord,
        {
            if is_own_range(self) {
                iterator(self).pull(Front)
            } else {
                self.reduce(|a, b| choose(is_greater(a, b), b, a))
            }
        }

        pub fn max(self) -> Option<I::Item>
        where
            I::Item: Ord,
        {
            if is_own_range(self) {
                iterator(self).pull(Back)
            } else {
                self.reduce(|a, b| choose(is_greater(a, b), a, b))
            }
        }

        pub fn min_by<F: FnMut(&I::Item, &I::Item) -> Ordering>(
            self,
            mut order: F,
        ) -> Option<I::Item> {
            self.reduce(|a, b| choose(order(&a, &b).is_gt(), b, a))
        }

        pub fn max_by<F: FnMut(&I::Item, &I::Item) -> Ordering>(
            self,
            mut order: F,
        ) -> Option<I::Item> {
            self.reduce(|a, b| choose(order(&a, &b).is_gt(), a, b))
        }

        pub fn min_by_key<B: Ord, F: FnMut(&I::Item) -> B>(self, mut key: F) -> Option<I::Item> {
            Some(self.map(|item| (key(&item), item)).min_by(|a, b| a.0.cmp(&b.0))?.1)
        }

        pub fn max_by_key<B: Ord, F: FnMut(&I::Item) -> B>(self, mut key: F) -> Option<I::Item> {
            Some(self.map(|item| (key(&item), item)).max_by(|a, b| a.0.cmp(&b.0))?.1)
        }
    }

    #[kind(Iterator)]
    impl<I: DoubleEndedIterator> I {
        pub fn next_back(&mut self) -> Option<I::Item> {
            expect_iterator(self).pull(Back)
        }
    }

    #[kind(Iterator)]
    impl<I: ExactSizeIterator> I {
        pub fn len(&self) -> usize {
            self.remaining()
        }
    }

    /// Whether `items` is a range that is passed by value. For such a range, `core` finds `min` and `max`
    /// without a loop.
    fn is_own_range(items: _) {
        !is_reference(items) && (is_a(items, "Range") || is_a(items, "RangeInclusive"))
    }

    /// Whether `a` is greater than `b` by `Ord`. A user's type may implement that differently from `>`.
    fn is_greater(a: _, b: _) {
        if is_a(a, "Scalar") { a > b } else { total_order(&a, &b) > 0 }
    }

    /// A sum or a product of `items`. `start` makes the first value from a zero of the result's type. A
    /// 16-bit float is accumulated in an `f32`, and the result is rounded once at the end.
    fn total(items: _, refusal: _, start: _, combine: _) {
        if !is_result_a_number() {
            refuse(refusal);
        }
        let zero = if is_half(result_zero()) { 0.0_f32 } else { result_zero() };
        let total = items.fold(start(zero), |total, item| {
            if is_users(item) {
                refuse(refusal);
            }
            combine(total, convert(dereferenced(item), zero))
        });
        convert(total, result_zero())
    }
}
