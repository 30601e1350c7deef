use std::cell::UnsafeCell;
use std::fmt;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

use crate::number::{from_word, to_word};
use crate::{Integer, Number};

/// A [`Number`] of 32 or 64 bits.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be atomic",
    note = "atomics have 32 or 64 bits"
)]
pub trait AtomicNumber: Number {}

macro_rules! atomic_numbers {
    ($($ty:ident)*) => { $(impl AtomicNumber for $ty {})* };
}
atomic_numbers!(i32 u32 i64 u64 isize usize f32 f64);

/// A number that work-items can change at the same time.
///
/// Integers wrap, and each method that changes the number returns the previous value. Any ordering but
/// `Relaxed` is taken as `SeqCst`. A 64-bit one needs `Aspect::Atomic64`.
#[repr(transparent)]
pub struct Atomic<T>(UnsafeCell<T>);

// SAFETY: every access through `&self` is atomic.
unsafe impl<T: AtomicNumber> Sync for Atomic<T> {}

/// Evaluates `$body` with `$bits` as the standard atomic of `T`'s size, and with `$order` strengthened to `SeqCst`
/// unless it is `Relaxed`. The result is converted back to a `T`.
macro_rules! with_bits {
    ($this:ident, $order:ident, |$bits:ident| $body:expr) => {{
        let $order = if $order == Ordering::Relaxed { $order } else { Ordering::SeqCst };
        if size_of::<T>() == 4 {
            // SAFETY: the cell has this size, a number's alignment is its size on a 64-bit host, and every
            // shared access is an atomic one of the same size.
            let $bits = unsafe { AtomicU32::from_ptr($this.0.get().cast()) };
            from_word::<T>(u64::from($body))
        } else {
            // SAFETY: as above.
            let $bits = unsafe { AtomicU64::from_ptr($this.0.get().cast()) };
            from_word::<T>($body)
        }
    }};
}

impl<T: AtomicNumber> Atomic<T> {
    /// An atomic number, for calling a kernel as the plain function that it also is.
    pub const fn new(value: T) -> Self {
        Self(UnsafeCell::new(value))
    }

    /// The number.
    #[inline]
    pub fn load(&self, order: Ordering) -> T {
        with_bits!(self, order, |bits| bits.load(order))
    }

    /// Replaces the number.
    #[inline]
    pub fn store(&self, value: T, order: Ordering) {
        self.swap(value, order);
    }

    /// Replaces the number, and returns the old one.
    #[inline]
    pub fn swap(&self, value: T, order: Ordering) -> T {
        with_bits!(self, order, |bits| bits.swap(to_word(value) as _, order))
    }

    /// Replaces the number if it has the bits of `current`.
    ///
    /// # Errors
    /// The number, unchanged, if its bits differ from those of `current`.
    #[inline]
    pub fn compare_exchange(
        &self,
        current: T,
        new: T,
        success: Ordering,
        failure: Ordering,
    ) -> Result<T, T> {
        let order = if success == Ordering::Relaxed { failure } else { success };
        let seen = with_bits!(self, order, |bits| {
            let (Ok(seen) | Err(seen)) =
                bits.compare_exchange(to_word(current) as _, to_word(new) as _, order, order);
            seen
        });
        if to_word(seen) == to_word(current) { Ok(seen) } else { Err(seen) }
    }

    #[inline]
    fn update(&self, order: Ordering, change: impl Fn(T) -> T) -> T {
        let mut old = self.load(Ordering::Relaxed);
        while let Err(seen) = self.compare_exchange(old, change(old), order, order) {
            old = seen;
        }
        old
    }

    /// Adds `value`.
    #[inline]
    pub fn fetch_add(&self, value: T, order: Ordering) -> T {
        match T::__IS_FLOAT {
            true => self.update(order, |old| old + value),
            false => with_bits!(self, order, |bits| bits.fetch_add(to_word(value) as _, order)),
        }
    }

    /// Subtracts `value`.
    #[inline]
    pub fn fetch_sub(&self, value: T, order: Ordering) -> T {
        match T::__IS_FLOAT {
            true => self.update(order, |old| old - value),
            false => with_bits!(self, order, |bits| bits.fetch_sub(to_word(value) as _, order)),
        }
    }

    /// Lowers the number to `value`, if that is less.
    #[inline]
    pub fn fetch_min(&self, value: T, order: Ordering) -> T {
        self.update(order, |old| old.__min(value))
    }

    /// Raises the number to `value`, if that is greater.
    #[inline]
    pub fn fetch_max(&self, value: T, order: Ordering) -> T {
        self.update(order, |old| old.__max(value))
    }
}

impl<T: AtomicNumber + Integer> Atomic<T> {
    /// Applies `&`.
    #[inline]
    pub fn fetch_and(&self, value: T, order: Ordering) -> T {
        with_bits!(self, order, |bits| bits.fetch_and(to_word(value) as _, order))
    }

    /// Applies `|`.
    #[inline]
    pub fn fetch_or(&self, value: T, order: Ordering) -> T {
        with_bits!(self, order, |bits| bits.fetch_or(to_word(value) as _, order))
    }

    /// Applies `^`.
    #[inline]
    pub fn fetch_xor(&self, value: T, order: Ordering) -> T {
        with_bits!(self, order, |bits| bits.fetch_xor(to_word(value) as _, order))
    }
}

impl<T: AtomicNumber> fmt::Debug for Atomic<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.load(Ordering::Relaxed), f)
    }
}
