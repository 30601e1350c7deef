//! The methods that users call on iterators, in terms of those that `protocol` describes.
//!
//! Users can also call the methods here that lack `pub`. Their siblings are written out in `items.rs`.

use std::cmp::Ordering;
use std::iter;
use std::ops::ControlFlow;

/// Stands in for the standard trait behind `?`, which is unstable.
pub trait Try {
    type Output;
}

impl<T> Try for Option<T> {
    type Output = T;
}

impl<T, E> Try for Result<T, E> {
    type Output = T;
}

impl<B, C> Try for ControlFlow<B, C> {
    type Output = C;
}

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
            Map { inner: iterator(self), change, made_by: () }
        }

        pub fn inspect<F: FnMut(&I::Item)>(self, mut look: F) -> iter::Inspect<I, F> {
            let change = move |item| {
                look(&item);
                item
            };
            Map { inner: iterator(self), change, made_by: Inspect {} }
        }

        pub fn map_while<B, P: FnMut(I::Item) -> Option<B>>(
            self,
            change: P,
        ) -> iter::MapWhile<I, P> {
            MapWhile { inner: iterator(self), change }
        }

        pub fn scan<S, B, F: FnMut(&mut S, I::Item) -> Option<B>>(
            self,
            mut state: S,
            mut step: F,
        ) -> iter::Scan<I, S, F> {
            self.map_while(move |item| step(&mut state, item))
        }

        pub fn peekable(self) -> iter::Peekable<I> {
            Peekable { inner: iterator(self), peeked: None }
        }

        pub fn fuse(self) -> iter::Fuse<I> {
            Fuse { items: closable(iterator(self)) }
        }

        pub fn cycle(self) -> iter::Cycle<I> {
            Cycle { first: clone_of(&self), inner: iterator(self) }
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

        #[result(U)]
        pub fn flat_map<U: IntoIterator, F: FnMut(I::Item) -> U>(
            self,
            change: F,
        ) -> iter::FlatMap<I, U, F> {
            self.map(change).flatten()
        }

        /// The result type is that of a *row*, one of the collections being flattened.
        #[result(I::Item)]
        pub fn flatten(self) -> iter::Flatten<I>
        where
            I::Item: IntoIterator,
        {
            Flatten {
                rows: closable(iterator(self)),
                front: None,
                back: None,
                row_len: result_len(),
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
            chain(self, other)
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

        pub fn try_fold<B, F: FnMut(B, I::Item) -> R, R: Try<Output = B>>(
            &mut self,
            start: B,
            mut combine: F,
        ) -> R {
            let mut last = from_output(start);
            expect_iterator(self).drive(Front, TryFold, |item| {
                last = combine(output_of(last).unwrap(), item);
                output_of(last).is_none()
            });
            last
        }

        pub fn try_for_each<F: FnMut(I::Item) -> R, R: Try<Output = ()>>(
            &mut self,
            mut action: F,
        ) -> R {
            self.try_fold((), |_, item| action(item))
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
            let refusal = "a kernel cannot call this `sum`. If the impl of `Sum` is yours, mark it \
                `#[device]`, and call it where the types are known. Otherwise use `fold`";
            total(self, refusal, |zero| -zero, |sum, item| user_add(sum, item))
        }

        fn product(self) {
            let refusal = "a kernel cannot call this `product`. If the impl of `Product` is yours, mark \
                it `#[device]`, and call it where the types are known. Otherwise use `fold`";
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

        pub fn rposition<P: FnMut(I::Item) -> bool>(&mut self, test: P) -> Option<usize> {
            let len = self.remaining();
            Some(len - 1 - self.rev().position(test)?)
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
            self.reduce(|a, b| min_by(a, b, &mut order))
        }

        pub fn max_by<F: FnMut(&I::Item, &I::Item) -> Ordering>(
            self,
            mut order: F,
        ) -> Option<I::Item> {
            self.reduce(|a, b| max_by(a, b, &mut order))
        }

        pub fn min_by_key<B: Ord, F: FnMut(&I::Item) -> B>(self, mut key: F) -> Option<I::Item> {
            Some(self.map(|item| (key(&item), item)).min_by(|a, b| a.0.cmp(&b.0))?.1)
        }

        pub fn max_by_key<B: Ord, F: FnMut(&I::Item) -> B>(self, mut key: F) -> Option<I::Item> {
            Some(self.map(|item| (key(&item), item)).max_by(|a, b| a.0.cmp(&b.0))?.1)
        }

        pub fn cmp<U: IntoIterator<Item = I::Item>>(self, other: U) -> Ordering {
            ordering(order_items(self, other, |a, b| total_order(&a, &b)))
        }

        pub fn partial_cmp<U: IntoIterator>(self, other: U) -> Option<Ordering>
        where
            I::Item: PartialOrd<U::Item>,
        {
            partial_ordering(partially_order_items(self, other))
        }

        /// As in `core`, two iterators that are trusted to differ in length make no item.
        pub fn eq<U: IntoIterator>(self, other: U) -> bool
        where
            I::Item: PartialEq<U::Item>,
        {
            let (a, b) = (iterator(self), iterator(other));
            let is_trusted = a.traits().has_trusted_len & b.traits().has_trusted_len;
            !(is_trusted && upper_bound(&a) != upper_bound(&b))
                && order_items(a, b, |a, b| order_from(a == b)) == 0
        }

        pub fn ne<U: IntoIterator>(self, other: U) -> bool
        where
            I::Item: PartialEq<U::Item>,
        {
            !self.eq(other)
        }

        pub fn lt<U: IntoIterator>(self, other: U) -> bool
        where
            I::Item: PartialOrd<U::Item>,
        {
            partially_order_items(self, other) < 0
        }

        pub fn le<U: IntoIterator>(self, other: U) -> bool
        where
            I::Item: PartialOrd<U::Item>,
        {
            partially_order_items(self, other) <= 0
        }

        pub fn gt<U: IntoIterator>(self, other: U) -> bool
        where
            I::Item: PartialOrd<U::Item>,
        {
            partially_order_items(self, other) == 1
        }

        pub fn ge<U: IntoIterator>(self, other: U) -> bool
        where
            I::Item: PartialOrd<U::Item>,
        {
            matches!(partially_order_items(self, other), 0..=1)
        }

        pub fn is_sorted(self) -> bool {
            self.is_sorted_by(|a, b| a <= b)
        }

        pub fn is_sorted_by<F: FnMut(&I::Item, &I::Item) -> bool>(
            self,
            mut is_in_order: F,
        ) -> bool {
            let mut items = iterator(self);
            let Some(mut last) = items.pull(Front) else { return true };
            items.all(|item| is_in_order(&replace(&mut last, item), &item))
        }

        pub fn is_sorted_by_key<F: FnMut(I::Item) -> K, K: PartialOrd>(self, key: F) -> bool {
            self.map(key).is_sorted()
        }
    }

    #[kind(Iterator)]
    impl<I: DoubleEndedIterator> I {
        pub fn next_back(&mut self) -> Option<I::Item> {
            expect_iterator(self).pull(Back)
        }

        pub fn nth_back(&mut self, skipped: usize) -> Option<I::Item> {
            expect_iterator(self).pull_nth(skipped, Back)
        }

        pub fn rfind<P: FnMut(&I::Item) -> bool>(&mut self, test: P) -> Option<I::Item> {
            self.rev().find(test)
        }

        pub fn rfold<B, F: FnMut(B, I::Item) -> B>(self, start: B, combine: F) -> B {
            self.rev().fold(start, combine)
        }

        pub fn try_rfold<B, F: FnMut(B, I::Item) -> R, R: Try<Output = B>>(
            &mut self,
            start: B,
            combine: F,
        ) -> R {
            self.rev().try_fold(start, combine)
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

    /// Compares two iterators' items with `order`, up to the first difference. An order is -1, 0, 1, or 2 for none.
    fn order_items(a: _, b: _, order: _) {
        let (mut a, mut b, mut last) = (iterator(a), iterator(b), 0_i8);
        let differs = a.drive(Front, TryFold, |item| {
            last = if let Some(other) = b.pull(Front) { order(item, other) } else { 1_i8 };
            last != 0
        });
        if differs { last } else { -(b.pull(Front).is_some() as i8) }
    }

    fn partially_order_items(a: _, b: _) {
        order_items(a, b, |a, b| partial_order(&a, &b))
    }

    /// A sum or a product of `items`. `start` makes the first value from a zero of the result's type. A
    /// 16-bit float is accumulated in an `f32`, and the result is rounded once at the end.
    fn total(items: _, refusal: _, start: _, combine: _) {
        if is_result_a("Complex") || is_result_a("Wrapping") || is_result_a("Saturating") {
            // These start from a positive zero, which adding zero makes of a negative one.
            let first = start(result_part_zero()) + result_part_zero();
            let first = if is_result_a("Complex") {
                Complex { re: first, im: result_part_zero() }
            } else if is_result_a("Wrapping") {
                Wrapping(first)
            } else {
                Saturating(first)
            };
            return items.fold(first, combine);
        } else if !is_result_a_number() {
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
