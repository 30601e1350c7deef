use std::ops::Neg;

use half::{bf16, f16};

use crate::Number;
use crate::staging::InScope;

macro_rules! float {
    (
        constants: $($constant:ident)*;
        methods: $($method:ident($($argument:ident),*))*;
        tests: $($test:ident)*;
    ) => {
        /// `f32`, `f64`, [`f16`](struct@f16) or [`bf16`], for generic code. Its items mean what `f32`'s do.
        ///
        /// A 16-bit float computes in `f32`, and rounds the result.
        pub trait Float: Number + Neg<Output = Self> {
            $(
                #[doc = concat!("As [`f32::", stringify!($constant), "`].")]
                const $constant: Self;
            )*
            /// π.
            const PI: Self;

            /// A literal of this type, as in `T::constant(0.5)`. Although the argument is an `f64`, a literal
            /// one works on a device without `f64`.
            fn constant(value: f64) -> Self;
            /// The nearest value.
            fn from_f32(value: f32) -> Self;
            /// The nearest `f32`.
            fn to_f32(self) -> f32;
            /// The same value.
            fn to_f64(self) -> f64;
            #[doc(hidden)]
            fn __is_float_in_scope(self) -> InScope<true> {
                InScope
            }
            /// As [`f32::powi`].
            fn powi(self, exponent: i32) -> Self;
            /// As [`f32::sin_cos`].
            fn sin_cos(self) -> (Self, Self) {
                (self.sin(), self.cos())
            }
            $(
                #[doc = concat!("As [`f32::", stringify!($method), "`].")]
                fn $method(self $(, $argument: Self)*) -> Self;
            )*
            $(
                #[doc = concat!("As [`f32::", stringify!($test), "`].")]
                fn $test(self) -> bool;
            )*
        }

        /// Implements `Float` for `$ty`, which computes in the type `$wide` and rounds the result with `$narrow`.
        macro_rules! implement {
            ($ty:ident in $wide:ident, $narrow:expr, $pi:expr) => {
                #[allow(clippy::useless_conversion, clippy::unnecessary_cast, reason = "not for every type")]
                impl Float for $ty {
                    $(const $constant: Self = $ty::$constant;)*
                    const PI: Self = $pi;

                    #[inline]
                    fn constant(value: f64) -> Self {
                        $narrow(value as $wide)
                    }

                    #[inline]
                    fn from_f32(value: f32) -> Self {
                        $narrow(value.into())
                    }

                    #[inline]
                    fn to_f32(self) -> f32 {
                        $wide::from(self) as f32
                    }

                    #[inline]
                    fn to_f64(self) -> f64 {
                        self.into()
                    }

                    #[inline]
                    fn powi(self, exponent: i32) -> Self {
                        $narrow($wide::from(self).powi(exponent))
                    }

                    $(
                        #[inline]
                        fn $method(self $(, $argument: Self)*) -> Self {
                            $narrow($wide::from(self).$method($($argument.into()),*))
                        }
                    )*
                    $(
                        #[inline]
                        fn $test(self) -> bool {
                            $ty::$test(self)
                        }
                    )*
                }
            };
        }
    };
}

float! {
    constants: EPSILON INFINITY NEG_INFINITY NAN MAX MIN MIN_POSITIVE;
    methods:
        abs() signum() copysign(sign) min(other) max(other) clamp(min, max) mul_add(factor, term)
        recip() floor() ceil() round() round_ties_even() trunc() fract() div_euclid(divisor)
        rem_euclid(divisor) sqrt() cbrt() hypot(other) powf(exponent) exp() exp2() exp_m1() ln()
        ln_1p() log(base) log2() log10() sin() cos() tan() asin() acos() atan() atan2(other) sinh()
        cosh() tanh() asinh() acosh() atanh() to_degrees() to_radians();
    tests: is_nan is_finite is_infinite is_normal is_sign_positive is_sign_negative;
}

implement!(f32 in f32, std::convert::identity, std::f32::consts::PI);
implement!(f64 in f64, std::convert::identity, std::f64::consts::PI);
implement!(f16 in f32, f16::from_f32, f16::PI);
implement!(bf16 in f32, bf16::from_f32, bf16::PI);
