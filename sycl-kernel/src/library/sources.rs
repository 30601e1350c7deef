//! The iterators that `core::iter`'s free functions make. `protocol` describes their methods.

#[sycl_macros::library]
mod sources {
    /// The iterator of an `Option`, a `Result`, `once` or `empty`.
    impl Once {
        fn pull(&mut self, _: _) {
            self.item.take()
        }

        fn remaining(&self) {
            self.item.is_some() as usize
        }

        fn traits(&self) {
            source_traits()
        }
    }

    impl Repeat {
        fn pull(&mut self, _: _) {
            Some(clone_of(&self.item))
        }

        fn advance(&mut self, _: _, _: _) {
            0_usize
        }

        fn count_items(&mut self) {
            fail("iterator is infinite")
        }

        fn last_item(&mut self) {
            fail("iterator is infinite")
        }

        fn remaining(&self) {
            !0_usize
        }

        fn traits(&self) {
            Traits { is_plain: false, ..source_traits() }
        }
    }

    /// The iterator of `repeat_n`. Its last item is `item` itself, which is `None` once `left` is zero.
    impl RepeatN {
        fn pull(&mut self, _: _) {
            let item = if self.left > 1 { clone_of(&self.item) } else { self.item.take() };
            self.left = self.left.saturating_sub(1_usize);
            item
        }

        fn advance(&mut self, n: _, _: _) {
            let passed = self.left.min(n);
            self.left -= passed;
            self.item = self.item.filter(|_| self.left != 0);
            n - passed
        }

        fn count_items(&mut self) {
            self.left
        }

        fn last_item(&mut self) {
            self.item
        }

        fn remaining(&self) {
            self.left
        }

        fn traits(&self) {
            Traits { is_plain: false, ..source_traits() }
        }
    }

    /// The iterator of `from_fn` and `successors`.
    impl FromFn {
        fn pull(&mut self, _: _) {
            (self.make)()
        }

        fn traits(&self) {
            Traits { is_fused: is_a(self.made_by, "Successors"), ..fused_traits() }
        }
    }

    fn empty() {
        Once { item: None }
    }

    fn once(item: _) {
        Once { item: Some(item) }
    }

    fn once_with(make: _) {
        once(make).map(|mut make| make())
    }

    /// Both `iter::repeat` and `array::repeat`.
    fn repeat(item: _) {
        if is_result_an_array() {
            let mut items = repeat_n(item, result_len());
            result_array(|_| items.pull(Front).unwrap())
        } else {
            Repeat { item }
        }
    }

    fn repeat_n(item: _, left: _) {
        RepeatN { item: (left != 0).then_some(item), left }
    }

    fn repeat_with(mut make: _) {
        Repeat { item: () }.map(move |_| make())
    }

    /// Both `iter::from_fn` and `array::from_fn`.
    fn from_fn(make: _) {
        if is_result_an_array() { result_array(make) } else { FromFn { make, made_by: () } }
    }

    fn successors(mut next: _, mut step: _) {
        let make = move || {
            let item = next.take()?;
            next = step(&item);
            Some(item)
        };
        FromFn { make, made_by: Successors {} }
    }
}
