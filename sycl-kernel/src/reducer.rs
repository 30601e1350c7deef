use std::fmt;

use crate::number::{from_word, to_word};
use crate::running::Running;
use crate::{Integer, Number};

pub(crate) mod sealed {
    use crate::Number;

    /// An operation that applies to any number, since values may be combined in a wider type than their own. The
    /// names start with `__` to avoid clashing with a user's own traits.
    pub trait Operation: Copy {
        const __IS_SUM: bool;

        fn __identity<T: Number>() -> T;
        fn __apply<T: Number>(a: T, b: T) -> T;
        fn declaration() -> &'static sycl_compiler::syntax::Declaration;
    }
}

/// How a reduction or a scan combines two values of type `T`.
pub trait Operation<T: Number>: Copy + Default + sealed::Operation + 'static {
    /// What changes nothing when it is combined with a value.
    #[inline]
    fn identity() -> T {
        Self::__identity()
    }

    /// The two values, combined.
    #[inline]
    fn apply(a: T, b: T) -> T {
        Self::__apply(a, b)
    }
}

macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident($declaration:ident): $bound:ident, $identity:expr, |$a:ident, $b:ident| $apply:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct $name;

        impl<T: $bound> Operation<T> for $name {}

        impl sealed::Operation for $name {
            const __IS_SUM: bool = matches!(stringify!($name).as_bytes(), b"Plus");

            #[inline]
            fn __identity<T: Number>() -> T {
                $identity
            }

            #[inline]
            fn __apply<T: Number>($a: T, $b: T) -> T {
                $apply
            }

            fn declaration() -> &'static sycl_compiler::syntax::Declaration {
                &sycl_compiler::syntax::standard::$declaration
            }
        }
    )*};
}

operations! {
    /// The sum. Integers wrap in every build, since whether they overflow could depend on the order.
    Plus(PLUS): Number, T::ZERO, |a, b| a.__wrapping_add(b);
    /// The product. Integers wrap.
    Multiplies(MULTIPLIES): Number, T::ONE, |a, b| a.__wrapping_mul(b);
    /// The least value. As `f32::min` does, it passes over a NaN.
    Minimum(MINIMUM): Number, T::__GREATEST, |a, b| a.__min(b);
    /// The greatest value. As `f32::max` does, it passes over a NaN.
    Maximum(MAXIMUM): Number, T::__LEAST, |a, b| a.__max(b);
    /// `&`.
    BitAnd(BIT_AND): Integer, from_word(!0), |a, b| from_word(to_word(a) & to_word(b));
    /// `|`.
    BitOr(BIT_OR): Integer, T::ZERO, |a, b| from_word(to_word(a) | to_word(b));
    /// `^`.
    BitXor(BIT_XOR): Integer, T::ZERO, |a, b| from_word(to_word(a) ^ to_word(b));
}

/// Combines values from all work-items into the one element of a buffer.
///
/// The order is fixed for a given device, range and alignment of the buffers, so a float result repeats exactly there.
/// A sum of floats is compensated, so its error does not grow with the number of values. 16-bit floats are combined
/// in `f32`, and rounded once.
pub struct Reducer<T, Op> {
    /// The running total is in `widened` if `T` is a 16-bit float, and otherwise in `own`, so it is always a
    /// `T::__Wide`. A single field of that type would need a bound on the struct's `T`, which users would
    /// have to repeat.
    own: Running<T, Op>,
    widened: Running<f32, Op>,
}

impl<T: Number, Op: Operation<T>> Reducer<T, Op> {
    /// An empty reducer, for calling a kernel as the plain function that it also is.
    #[inline]
    pub fn new() -> Self {
        Self { own: Running::new(), widened: Running::new() }
    }

    /// Adds `value` to the reduction.
    #[inline]
    pub fn combine(&mut self, value: T) {
        self.running().combine(value.__widen());
    }

    /// All that was combined. A kernel cannot call it.
    pub fn into_inner(mut self) -> T {
        T::__narrow(self.running().value())
    }

    #[inline(always)]
    pub(crate) fn running(&mut self) -> &mut Running<T::__Wide, Op> {
        let is_widened = const { size_of::<T>() < size_of::<T::__Wide>() };
        let used =
            if is_widened { (&raw mut self.widened).cast() } else { (&raw mut self.own).cast() };
        // SAFETY: `__Wide` is `f32` if it is larger than `T`, and else it is `T`, so the cast changes no type.
        unsafe { &mut *used }
    }
}

impl<T: Number, Op: Operation<T>> Default for Reducer<T, Op> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T, Op> fmt::Debug for Reducer<T, Op> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reducer").finish_non_exhaustive()
    }
}
