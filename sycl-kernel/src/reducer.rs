use std::fmt;
use std::marker::PhantomData;

use crate::{Integer, Number};

pub(crate) mod sealed {
    pub trait Operation {
        fn declaration() -> &'static sycl_compiler::syntax::Declaration;
    }
}

/// How a reduction or a scan combines two values of type `T`.
pub trait Operation<T: Number>: Copy + Default + sealed::Operation + 'static {
    /// What changes nothing when it is combined with a value.
    fn identity() -> T;
    /// The two values, combined.
    fn apply(a: T, b: T) -> T;
}

macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident($declaration:ident): $bound:ident, $identity:expr, $apply:path;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct $name;

        impl<T: $bound> Operation<T> for $name {
            #[inline]
            fn identity() -> T {
                $identity
            }

            #[inline]
            fn apply(a: T, b: T) -> T {
                $apply(a, b)
            }
        }

        impl sealed::Operation for $name {
            fn declaration() -> &'static sycl_compiler::syntax::Declaration {
                &sycl_compiler::syntax::standard::$declaration
            }
        }
    )*};
}

operations! {
    /// The sum. Integers wrap in every build, since whether they overflow could depend on the order.
    Plus(PLUS): Number, T::ZERO, T::__wrapping_add;
    /// The product. Integers wrap.
    Multiplies(MULTIPLIES): Number, T::ONE, T::__wrapping_mul;
    /// The least value. As `f32::min` does, it passes over a NaN.
    Minimum(MINIMUM): Number, T::__GREATEST, T::__min;
    /// The greatest value. As `f32::max` does, it passes over a NaN.
    Maximum(MAXIMUM): Number, T::__LEAST, T::__max;
    /// `&`.
    BitAnd(BIT_AND): Integer, !T::ZERO, T::bitand;
    /// `|`.
    BitOr(BIT_OR): Integer, T::ZERO, T::bitor;
    /// `^`.
    BitXor(BIT_XOR): Integer, T::ZERO, T::bitxor;
}

/// Combines values from all work-items into the one element of a buffer.
///
/// The order is fixed for a given device, range and alignment of the buffers, so a float result repeats exactly there.
pub struct Reducer<T, Op> {
    value: T,
    operation: PhantomData<Op>,
}

impl<T: Number, Op: Operation<T>> Reducer<T, Op> {
    /// An empty reducer, for calling a kernel as the plain function that it also is.
    pub fn new() -> Self {
        Self { value: Op::identity(), operation: PhantomData }
    }

    /// Adds `value` to the reduction.
    #[inline]
    pub fn combine(&mut self, value: T) {
        self.value = Op::apply(self.value, value);
    }

    /// All that was combined. A kernel cannot call it.
    pub fn into_inner(self) -> T {
        self.value
    }

    #[inline]
    pub(crate) fn so_far(&self) -> T {
        self.value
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
