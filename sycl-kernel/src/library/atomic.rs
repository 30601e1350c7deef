//! Atomics. What a dialect lacks is built from compare-and-exchange.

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
            ordered(order, || atomic_exchange(self, value))
        }

        pub fn compare_exchange(
            &self,
            current: T,
            new: T,
            success: Ordering,
            failure: Ordering,
        ) -> Result<T, T> {
            let order = if let Relaxed = success { failure } else { success };
            let seen = ordered(order, || atomic_compare_exchange(self, current, new));
            if to_word(seen) == to_word(current) { Ok(seen) } else { Err(seen) }
        }

        pub fn fetch_add(&self, value: T, order: Ordering) -> T {
            ordered(order, || {
                if is_a(value, "Float") { self.add_float(value) } else { atomic_add(self, value) }
            })
        }

        pub fn fetch_sub(&self, value: T, order: Ordering) -> T {
            self.fetch_add(-value, order)
        }

        pub fn fetch_min(&self, value: T, order: Ordering) -> T {
            ordered(order, || {
                if is_small_integer(value) {
                    atomic_min(self, value)
                } else {
                    self.update(|old| old.min(value))
                }
            })
        }

        pub fn fetch_max(&self, value: T, order: Ordering) -> T {
            ordered(order, || {
                if is_small_integer(value) {
                    atomic_max(self, value)
                } else {
                    self.update(|old| old.max(value))
                }
            })
        }

        fn peek(&self) {
            atomic_compare_exchange(self, atomic_zero(self), atomic_zero(self))
        }

        fn update(&self, change: _) {
            let mut old = self.peek();
            loop {
                let seen = atomic_compare_exchange(self, old, change(old));
                if to_word(seen) == to_word(old) {
                    return old;
                }
                old = seen;
            }
        }

        /// CUDA's own flushes subnormal `f32`s. Beside a term above 2^-100 none could count or result.
        fn add_float(&self, value: _) {
            if has_float_atomic_add() {
                if bits_of(value) == 64 || fabs(value) > 1e-30 {
                    return atomic_add(self, value);
                }
            }
            self.update(|old| old + value)
        }
    }

    #[kind(Atomic, inherent)]
    impl<T: AtomicNumber + Integer> Atomic<T> {
        pub fn fetch_and(&self, value: T, order: Ordering) -> T {
            ordered(order, || {
                if is_small_integer(value) {
                    atomic_and(self, value)
                } else {
                    self.update(|old| old & value)
                }
            })
        }

        pub fn fetch_or(&self, value: T, order: Ordering) -> T {
            ordered(order, || {
                if is_small_integer(value) {
                    atomic_or(self, value)
                } else {
                    self.update(|old| old | value)
                }
            })
        }

        pub fn fetch_xor(&self, value: T, order: Ordering) -> T {
            ordered(order, || {
                if is_small_integer(value) {
                    atomic_xor(self, value)
                } else {
                    self.update(|old| old ^ value)
                }
            })
        }
    }

    #[kind(Free)]
    impl Free {
        fn is_small_integer(value: _) {
            !is_a(value, "Float") & (bits_of(value) == 32)
        }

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
}
