//! The methods of iterators. Each kind has its own `next`, and perhaps `next_back`, `len` and `nth`.

use std::cmp::Ordering;
use std::iter;

#[sycl_macros::library]
mod iterator {
    #[kind(Iterator)]
    impl<I: Iterator> I {
        pub fn next(&mut self) -> Option<I::Item> {
            next_by_impl(self)
        }

        pub fn nth(&mut self, skipped: usize) -> Option<I::Item> {
            for _ in 0..skipped {
                self.next()?;
            }
            self.next()
        }

        pub fn by_ref(&mut self) -> &mut I {
            self
        }

        pub fn map<B, F: FnMut(I::Item) -> B>(self, change: F) -> iter::Map<I, F> {
            Map { inner: self, change }
        }

        pub fn copied<'a, T: Copy + 'a>(self) -> iter::Copied<I>
        where
            I: Iterator<Item = &'a T>,
        {
            self.map(|item| *item)
        }

        pub fn cloned<'a, T: Clone + 'a>(self) -> iter::Cloned<I>
        where
            I: Iterator<Item = &'a T>,
        {
            self.map(|item| clone_of(item))
        }

        pub fn filter<P: FnMut(&I::Item) -> bool>(self, mut test: P) -> iter::Filter<I, P> {
            self.filter_map(move |item| test(&item).then_some(item))
        }

        pub fn filter_map<B, F: FnMut(I::Item) -> Option<B>>(
            self,
            change: F,
        ) -> iter::FilterMap<I, F> {
            FilterMap { inner: self, change }
        }

        pub fn flat_map<U: IntoIterator, F: FnMut(I::Item) -> U>(
            self,
            change: F,
        ) -> iter::FlatMap<I, U, F> {
            self.map(change).flatten()
        }

        pub fn flatten(self) -> iter::Flatten<I>
        where
            I::Item: IntoIterator,
        {
            Flatten { inner: self, current: None }
        }

        pub fn enumerate(self) -> iter::Enumerate<I> {
            Enumerate { inner: self, count: 0_usize }
        }

        pub fn zip<U: IntoIterator>(self, other: U) -> iter::Zip<I, U::IntoIter> {
            Zip { a: self, b: into_iter(other) }
        }

        pub fn chain<U: IntoIterator<Item = I::Item>>(
            self,
            other: U,
        ) -> iter::Chain<I, U::IntoIter> {
            Chain { a: self, b: into_iter(other), is_in_first: true }
        }

        pub fn rev(self) -> iter::Rev<I> {
            Rev { inner: self }
        }

        pub fn step_by(self, step: usize) -> iter::StepBy<I> {
            assert!(step != 0);
            StepBy { inner: self, step, skipped: 0_usize }
        }

        pub fn take(self, left: usize) -> iter::Take<I> {
            Take { inner: self, left }
        }

        pub fn skip(self, skipped: usize) -> iter::Skip<I> {
            Skip { inner: self, skipped }
        }

        pub fn take_while<P: FnMut(&I::Item) -> bool>(self, test: P) -> iter::TakeWhile<I, P> {
            TakeWhile { inner: self, test, is_done: false }
        }

        pub fn skip_while<P: FnMut(&I::Item) -> bool>(self, mut test: P) -> iter::SkipWhile<I, P> {
            let mut is_skipping = true;
            self.filter(move |item| {
                is_skipping = is_skipping && test(item);
                !is_skipping
            })
        }

        pub fn fold<B, F: FnMut(B, I::Item) -> B>(self, mut total: B, mut combine: F) -> B {
            for item in self {
                total = combine(total, item);
            }
            total
        }

        pub fn reduce<F: FnMut(I::Item, I::Item) -> I::Item>(
            mut self,
            combine: F,
        ) -> Option<I::Item> {
            let first = self.next()?;
            Some(self.fold(first, combine))
        }

        pub fn for_each<F: FnMut(I::Item)>(self, mut action: F) {
            for item in self {
                action(item);
            }
        }

        /// Floats start at -0.0, which changes nothing that is added to it.
        pub fn sum<S: iter::Sum<I::Item>>(self) -> S {
            let start = accumulator(0_u8);
            convert(
                self.fold(-start, |sum, item| user_add(sum, convert(plain(item), start))),
                result(),
            )
        }

        pub fn product<S: iter::Product<I::Item>>(self) -> S {
            let start = accumulator(1_u8);
            convert(
                self.fold(start, |product, item| user_mul(product, convert(plain(item), start))),
                result(),
            )
        }

        pub fn count(self) -> usize {
            self.fold(0_usize, |count, _| count + 1)
        }

        pub fn last(self) -> Option<I::Item> {
            self.reduce(|_, item| item)
        }

        pub fn find_map<B, F: FnMut(I::Item) -> Option<B>>(&mut self, mut change: F) -> Option<B> {
            loop {
                if let Some(found) = change(self.next()?) {
                    return Some(found);
                }
            }
        }

        pub fn find<P: FnMut(&I::Item) -> bool>(&mut self, mut test: P) -> Option<I::Item> {
            self.find_map(|item| test(&item).then_some(item))
        }

        pub fn position<P: FnMut(I::Item) -> bool>(&mut self, mut test: P) -> Option<usize> {
            self.enumerate().find_map(|(position, item)| test(item).then_some(position))
        }

        pub fn any<F: FnMut(I::Item) -> bool>(&mut self, test: F) -> bool {
            self.position(test).is_some()
        }

        pub fn all<F: FnMut(I::Item) -> bool>(&mut self, mut test: F) -> bool {
            !self.any(|item| !test(item))
        }

        pub fn min(self) -> Option<I::Item>
        where
            I::Item: Ord,
        {
            self.reduce(min)
        }

        pub fn max(self) -> Option<I::Item>
        where
            I::Item: Ord,
        {
            self.reduce(max)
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

        fn nth_back(&mut self, skipped: _) {
            for _ in 0..skipped {
                self.next_back()?;
            }
            self.next_back()
        }
    }

    #[kind(Iterator)]
    impl<I: DoubleEndedIterator> I {
        pub fn next_back(&mut self) -> Option<I::Item> {
            unavailable("next_back")
        }
    }

    #[kind(Iterator)]
    impl<I: ExactSizeIterator> I {
        pub fn len(&self) -> usize {
            unavailable("len")
        }
    }

    #[kind(Free)]
    impl Free {
        fn into_iter(over: _) {
            if is_a(over, "Slice") && is_reference(over) {
                over.iter()
            } else if is_a(over, "Slice") {
                Owned { array: over, indices: 0_usize..length(over) }
            } else if is_a(over, "Option") {
                Once { item: if is_reference(over) { over.as_ref() } else { over } }
            } else {
                over
            }
        }

        fn zip(a: _, b: _) {
            into_iter(a).zip(b)
        }

        /// `start`, in the type that a sum or a product is kept in.
        fn accumulator(start: _) {
            if is_half(result()) { start as f32 } else { like(start, result()) }
        }
    }
}
