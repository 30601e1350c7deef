//! The bounds that generic kernel code is written with.

use std::convert::identity;
use std::fmt::{Debug, Display};
use std::ops;

use bytemuck::Pod;
use half::{bf16, f16};

use crate::param::{ByValue, Param};
use crate::staging::Data;

/// What a kernel can receive, by value or in a buffer: a number, an array of elements, or a
/// `#[device]` struct that is [`Pod`].
#[diagnostic::on_unimplemented(
    message = "a kernel cannot receive `{Self}`",
    note = "values and elements are numbers, arrays, and structs that are `#[device]` and `bytemuck::Pod`"
)]
pub trait Element: Pod + Data + Param<Passing = ByValue<Self>> {}

#[diagnostic::do_not_recommend]
impl<T: Pod + Data + Param<Passing = ByValue<T>>> Element for T {}

pub(crate) mod sealed {
    /// What reductions need of a number. A `T: Number` bound brings these items into a user's scope, so their names
    /// start with `__` to avoid clashing with the user's own traits.
    pub trait Number: Sized {
        const __LEAST: Self;
        const __GREATEST: Self;
        const __IS_FLOAT: bool;
        /// The true identity of addition: `x + -0.0` is always `x`, whereas `-0.0 + 0.0` is `0.0`. So the optimiser
        /// can drop an addition of it.
        const __NEGATIVE_ZERO: Self;

        /// The type that values are combined in: `f32` for a 16-bit float, and else this one.
        type __Wide: super::Number;

        fn __widen(self) -> Self::__Wide;
        fn __narrow(wide: Self::__Wide) -> Self;
        fn __wrapping_add(self, other: Self) -> Self;
        fn __wrapping_mul(self, other: Self) -> Self;
        fn __min(self, other: Self) -> Self;
        fn __max(self, other: Self) -> Self;
    }
}

/// An integer of up to 64 bits, or a [`Float`](crate::Float).
pub trait Number:
    Element
    + sealed::Number
    + Default
    + Debug
    + Display
    + Send
    + Sync
    + PartialOrd
    + ops::Add<Output = Self>
    + ops::Sub<Output = Self>
    + ops::Mul<Output = Self>
    + ops::Div<Output = Self>
    + ops::Rem<Output = Self>
    + ops::AddAssign
    + ops::SubAssign
    + ops::MulAssign
    + ops::DivAssign
    + ops::RemAssign
    + std::iter::Sum
    + std::iter::Product
    + for<'a> std::iter::Sum<&'a Self>
    + for<'a> std::iter::Product<&'a Self>
{
    /// 0.
    const ZERO: Self;
    /// 1.
    const ONE: Self;
}

/// An integer of up to 64 bits.
pub trait Integer:
    Number
    + Ord
    + ops::Not<Output = Self>
    + ops::BitAnd<Output = Self>
    + ops::BitOr<Output = Self>
    + ops::BitXor<Output = Self>
{
}

macro_rules! number {
    (
        $ty:ident in $wide:ident, $narrow:path, is_float: $is_float:literal,
        [$zero:expr, $negative_zero:expr, $one:expr, $least:expr, $greatest:expr], $add:path, $mul:path
    ) => {
        impl Number for $ty {
            const ZERO: Self = $zero;
            const ONE: Self = $one;
        }

        impl sealed::Number for $ty {
            const __LEAST: Self = $least;
            const __GREATEST: Self = $greatest;
            const __IS_FLOAT: bool = $is_float;
            const __NEGATIVE_ZERO: Self = $negative_zero;

            type __Wide = $wide;

            #[inline]
            fn __widen(self) -> $wide {
                self.into()
            }

            #[inline]
            fn __narrow(wide: $wide) -> Self {
                $narrow(wide)
            }

            #[inline]
            fn __wrapping_add(self, other: Self) -> Self {
                $add(self, other)
            }

            #[inline]
            fn __wrapping_mul(self, other: Self) -> Self {
                $mul(self, other)
            }

            #[inline]
            fn __min(self, other: Self) -> Self {
                self.min(other)
            }

            #[inline]
            fn __max(self, other: Self) -> Self {
                self.max(other)
            }
        }
    };
    (integers $($ty:ident)*) => {$(
        number!(
            $ty in $ty, identity, is_float: false,
            [0, 0, 1, $ty::MIN, $ty::MAX], $ty::wrapping_add, $ty::wrapping_mul
        );
        impl Integer for $ty {}
    )*};
    (floats $($ty:ident in $wide:ident, $narrow:path, [$($constant:expr),*];)*) => {$(
        number!(
            $ty in $wide, $narrow, is_float: true,
            [$($constant,)* $ty::NEG_INFINITY, $ty::INFINITY], ops::Add::add, ops::Mul::mul
        );
    )*};
}
number!(integers i8 i16 i32 i64 isize u8 u16 u32 u64 usize);
number! {
    floats
    f32 in f32, identity, [0.0, -0.0, 1.0];
    f64 in f64, identity, [0.0, -0.0, 1.0];
    f16 in f32, f16::from_f32, [f16::ZERO, f16::NEG_ZERO, f16::ONE];
    bf16 in f32, bf16::from_f32, [bf16::ZERO, bf16::NEG_ZERO, bf16::ONE];
}

/// The number's bits, zero-extended.
#[inline]
pub(crate) fn to_word<T: Number>(number: T) -> u64 {
    let mut word = [0; 8];
    word[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(&number));
    u64::from_le_bytes(word)
}

#[inline]
pub(crate) fn from_word<T: Number>(word: u64) -> T {
    bytemuck::pod_read_unaligned(&word.to_le_bytes()[..size_of::<T>()])
}
