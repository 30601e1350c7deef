//! Atomics. An operation that a device's language lacks is built from compare-and-exchange.

use std::sync::atomic::Ordering;

use crate::{Atomic, AtomicNumber, Integer};

#[sycl_macros::library]
mod atomic {
    #[kind(Atomic, inherent)]
    impl<T: AtomicNumber> Atomic<T> {
        pub fn load(&self, order: Ordering) -> T {
            ordered(order, || self.peek())
        }

        pub fn store(&self, value: T, order: Ordering) {
            self.swap(value, order);
        }

        pub fn swap(&self, value: T, order: Ordering) -> T {
            ordered(order, || atomic_op::exchange(self, value))
        }

        pub fn compare_exchange(
            &self,
            current: T,
            new: T,
            success: Ordering,
            failure: Ordering,
        ) -> Result<T, T> {
            let order = if let Relaxed = success { failure } else { success };
            let seen = ordered(order, || atomic_op::compare_exchange(self, current, new));
            if to_word(seen) == to_word(current) { Ok(seen) } else { Err(seen) }
        }

        pub fn fetch_add(&self, value: T, order: Ordering) -> T {
            ordered(order, || {
                if is_a(value, "Float") {
                    self.add_float(value)
                } else {
                    atomic_op::add(self, value)
                }
            })
        }

        pub fn fetch_sub(&self, value: T, order: Ordering) -> T {
            self.fetch_add(-value, order)
        }

        pub fn fetch_min(&self, value: T, order: Ordering) -> T {
            self.fetch(value, order, || atomic_op::min(self, value), |old| old.min(value))
        }

        pub fn fetch_max(&self, value: T, order: Ordering) -> T {
            self.fetch(value, order, || atomic_op::max(self, value), |old| old.max(value))
        }

        /// Runs the `native` operation, which every dialect has for 32-bit integers. For a `value` of any other type
        /// it applies `change` in a loop.
        fn fetch(&self, value: _, order: _, native: _, change: _) {
            let is_native = !is_a(value, "Float") & (bits_of(value) == 32);
            ordered(order, || if is_native { native() } else { self.update(change) })
        }

        /// A load, as an exchange that changes nothing. Not every dialect has an atomic load.
        fn peek(&self) {
            atomic_op::compare_exchange(self, atomic_zero(self), atomic_zero(self))
        }

        /// Replaces the value by `change(value)` in a compare-and-exchange loop, and returns the old one.
        fn update(&self, change: _) {
            let mut old = self.peek();
            loop {
                let seen = atomic_op::compare_exchange(self, old, change(old));
                if to_word(seen) == to_word(old) {
                    return old;
                }
                old = seen;
            }
        }

        /// Adds to a float. CUDA's atomic add flushes subnormal `f32`s to zero, so it is used only for a term
        /// above 2^-100, which absorbs a subnormal operand and cannot give a subnormal sum.
        fn add_float(&self, value: _) {
            if feature::float_atomic_add() {
                if bits_of(value) == 64 || intrinsic::abs(value) > 1e-30 {
                    return atomic_op::add(self, value);
                }
            }
            self.update(|old| old + value)
        }
    }

    #[kind(Atomic, inherent)]
    impl<T: AtomicNumber + Integer> Atomic<T> {
        pub fn fetch_and(&self, value: T, order: Ordering) -> T {
            self.fetch(value, order, || atomic_op::and(self, value), |old| old & value)
        }

        pub fn fetch_or(&self, value: T, order: Ordering) -> T {
            self.fetch(value, order, || atomic_op::or(self, value), |old| old | value)
        }

        pub fn fetch_xor(&self, value: T, order: Ordering) -> T {
            self.fetch(value, order, || atomic_op::xor(self, value), |old| old ^ value)
        }
    }

    /// Runs an atomic `access` with the memory `order`. Any order but `Relaxed` gets a fence on both sides.
    fn ordered(order: _, access: _) {
        let is_relaxed = matches!(order, Relaxed);
        if !is_relaxed {
            fence();
        }
        let value = access();
        if !is_relaxed {
            fence();
        }
        value
    }
}
