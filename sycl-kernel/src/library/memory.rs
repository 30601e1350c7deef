//! `Scatter`, `Local` and `Reducer`.

use crate::{Atomic, AtomicNumber, Element, Local, Number, Operation, Reducer, Scatter};

#[sycl_macros::library]
mod memory {
    #[kind(Scatter, inherent)]
    impl<'a, T: Element> Scatter<'a, T> {
        pub fn len(&self) -> usize {
            length(self.elements)
        }

        pub fn is_empty(&self) -> bool {
            self.elements.is_empty()
        }

        pub fn get(&self, index: usize) -> T {
            self.elements[index]
        }

        pub fn set(&self, index: usize, value: T) {
            self.elements[index] = value;
        }

        pub unsafe fn get_unchecked(&self, index: usize) -> T {
            *element(self.elements, index)
        }

        pub unsafe fn set_unchecked(&self, index: usize, value: T) {
            *element(self.elements, index) = value;
        }
    }

    #[kind(Local, inherent)]
    impl<'a, T: Element> Local<'a, T> {
        pub fn len(&self) -> usize {
            length(self.elements)
        }

        pub fn is_empty(&self) -> bool {
            self.elements.is_empty()
        }

        pub fn get(&self, index: usize) -> T {
            self.elements[index]
        }

        pub fn set(&self, index: usize, value: T) {
            self.elements[index] = value;
        }

        pub unsafe fn get_unchecked(&self, index: usize) -> T {
            *element(self.elements, index)
        }

        pub unsafe fn set_unchecked(&self, index: usize, value: T) {
            *element(self.elements, index) = value;
        }

        pub fn atomic(&self, index: usize) -> &'a Atomic<T>
        where
            T: AtomicNumber,
        {
            as_atomic(&self.elements[index])
        }
    }

    #[kind(Reducer, inherent)]
    impl<T: Number, Op: Operation<T>> Reducer<T, Op> {
        pub fn combine(&mut self, value: T) {
            self.value = self.operation.apply(self.value, widened(value));
        }
    }

    impl Plus {
        fn apply(self, a: _, b: _) {
            a + b
        }

        fn identity(self, like: _) {
            convert(0_u8, like)
        }
    }

    impl Multiplies {
        fn apply(self, a: _, b: _) {
            a * b
        }

        fn identity(self, like: _) {
            convert(1_u8, like)
        }
    }

    impl Minimum {
        fn apply(self, a: _, b: _) {
            a.min(b)
        }

        fn identity(self, like: _) {
            if is_half(like) { narrow(greatest(0_f32), like) } else { greatest(like) }
        }
    }

    impl Maximum {
        fn apply(self, a: _, b: _) {
            a.max(b)
        }

        fn identity(self, like: _) {
            if is_half(like) { narrow(least(0_f32), like) } else { least(like) }
        }
    }

    impl BitAnd {
        fn apply(self, a: _, b: _) {
            a & b
        }

        fn identity(self, like: _) {
            !convert(0_u8, like)
        }
    }

    impl BitOr {
        fn apply(self, a: _, b: _) {
            a | b
        }

        fn identity(self, like: _) {
            convert(0_u8, like)
        }
    }

    impl BitXor {
        fn apply(self, a: _, b: _) {
            a ^ b
        }

        fn identity(self, like: _) {
            convert(0_u8, like)
        }
    }

    /// The value in the type that reductions and scans work in, which is `f32` for a 16-bit float.
    fn widened(value: _) {
        if is_half(value) { widen_operand(value) } else { value }
    }

    /// Rounds the result of a reduction or a scan to the type of `to`, which undoes `widened`.
    fn rounded(wide: _, to: _) {
        if is_half(to) { narrow_result(wide, to) } else { wide }
    }

    fn new_reducer(operation: _, like: _) {
        Reducer { value: operation.identity(widened(like)), operation }
    }

    /// Ends a kernel's first launch: combines the work-items' `own` values, and stores the group's result in
    /// `partials`.
    fn publish_reduction(reducer: _, own: _, partials: _, group: _) {
        let total = group_reduce(own, reducer.operation);
        if position::in_group() == 0 {
            *element(partials, group) = to_word(total);
        }
    }

    /// Starts the second launch, whose one group combines the `partials` of all groups of the first. The order
    /// is always the same, so a sum of floats is reproducible.
    fn combine_partials(reducer: _, partials: _) {
        let mut index = position::in_group() as usize;
        while index < length(partials) {
            reducer.combine(from_word(*element(partials, index), reducer.value));
            index += position::group_size() as usize;
        }
    }

    /// Ends the second launch: combines the work-items' `own` values, and writes the `result`.
    fn finish_reduction(reducer: _, own: _, result: _, overwrites: _) {
        let mut total = group_reduce(own, reducer.operation);
        if position::in_group() == 0 {
            if overwrites == 0 {
                total = reducer.operation.apply(widened(*result), total);
            }
            *result = rounded(total, *result);
        }
    }
}
