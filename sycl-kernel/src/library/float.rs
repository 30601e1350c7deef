//! The methods of floats. A function such as `fabs` is the device's own, under its name in OpenCL.

use std::cmp::Ordering;
use std::num::FpCategory;

use super::Parts;
use crate::Float;

#[sycl_macros::library]
mod float {
    #[kind(Float, FloatReceiver)]
    impl<T: Float> T {
        pub fn abs(self) -> T {
            fabs(self)
        }

        pub fn floor(self) -> T {
            floor(self)
        }

        pub fn ceil(self) -> T {
            ceil(self)
        }

        pub fn round(self) -> T {
            round(self)
        }

        pub fn round_ties_even(self) -> T {
            rint(self)
        }

        pub fn trunc(self) -> T {
            trunc(self)
        }

        pub fn sqrt(self) -> T {
            sqrt(self)
        }

        pub fn cbrt(self) -> T {
            cbrt(self)
        }

        pub fn exp(self) -> T {
            exp(self)
        }

        pub fn exp2(self) -> T {
            exp2(self)
        }

        pub fn exp_m1(self) -> T {
            expm1(self)
        }

        pub fn ln(self) -> T {
            log(self)
        }

        pub fn ln_1p(self) -> T {
            log1p(self)
        }

        pub fn log2(self) -> T {
            log2(self)
        }

        pub fn log10(self) -> T {
            log10(self)
        }

        pub fn sin(self) -> T {
            sin(self)
        }

        pub fn cos(self) -> T {
            cos(self)
        }

        pub fn tan(self) -> T {
            tan(self)
        }

        pub fn asin(self) -> T {
            asin(self)
        }

        pub fn acos(self) -> T {
            acos(self)
        }

        pub fn atan(self) -> T {
            atan(self)
        }

        pub fn sinh(self) -> T {
            sinh(self)
        }

        pub fn cosh(self) -> T {
            cosh(self)
        }

        pub fn tanh(self) -> T {
            tanh(self)
        }

        pub fn asinh(self) -> T {
            asinh(self)
        }

        pub fn acosh(self) -> T {
            acosh(self)
        }

        pub fn atanh(self) -> T {
            atanh(self)
        }

        pub fn copysign(self, other: T) -> T {
            copysign(self, other)
        }

        pub fn min(self, other: T) -> T {
            fmin(self, other)
        }

        pub fn max(self, other: T) -> T {
            fmax(self, other)
        }

        pub fn hypot(self, other: T) -> T {
            hypot(self, other)
        }

        pub fn powf(self, other: T) -> T {
            pow(self, other)
        }

        pub fn atan2(self, other: T) -> T {
            atan2(self, other)
        }

        pub fn mul_add(self, factor: T, term: T) -> T {
            fma(self, factor, term)
        }

        pub fn sin_cos(self) -> (T, T) {
            (sin(self), cos(self))
        }

        pub fn log(self, base: T) -> T {
            log(self) / log(base)
        }

        pub fn recip(self) -> T {
            1.0 / self
        }

        pub fn fract(self) -> T {
            self - trunc(self)
        }

        pub fn signum(self) -> T {
            select(self.is_nan(), self, copysign(like(1.0, self), self))
        }

        pub fn clamp(self, low: T, high: T) -> T {
            assert!(low <= high, "`clamp` needs min <= max");
            select(self < low, low, select(self > high, high, self))
        }

        pub fn div_euclid(self, other: T) -> T {
            let truncated = trunc(self / other);
            select(
                self % other < 0.0,
                select(other > 0.0, truncated - 1.0, truncated + 1.0),
                truncated,
            )
        }

        pub fn rem_euclid(self, other: T) -> T {
            let rest = self % other;
            select(rest < 0.0, rest + fabs(other), rest)
        }

        /// Squares and multiplies in the order that the host's runtime library does.
        pub fn powi(self, exponent: i32) -> T {
            let (mut product, mut square, mut bits) =
                (like(1.0, self), self, exponent.unsigned_abs());
            while bits != 0 {
                product = select(bits & 1 == 1, product * square, product);
                square *= square;
                bits >>= 1;
            }
            select(exponent < 0, 1.0 / product, product)
        }

        pub fn to_degrees(self) -> T {
            self * 57.295_779_513_082_320_876_798
        }

        pub fn to_radians(self) -> T {
            self * (like(3.141_592_653_589_793_238_462, self) / 180.0)
        }

        pub fn is_nan(self) -> bool {
            self != self
        }

        pub fn is_finite(self) -> bool {
            fabs(self) < greatest(self)
        }

        pub fn is_infinite(self) -> bool {
            fabs(self) == greatest(self)
        }

        pub fn is_normal(self) -> bool {
            matches!(self.classify(), Normal)
        }

        pub fn is_sign_negative(self) -> bool {
            signed(unsigned(self)) < 0
        }

        pub fn is_sign_positive(self) -> bool {
            !self.is_sign_negative()
        }
    }

    #[kind(Float, FloatReceiver)]
    impl<T: Float + Parts> T {
        pub fn to_bits(self) -> T::Unsigned {
            unsigned(self)
        }

        pub fn classify(self) -> FpCategory {
            classify(unsigned(self), unsigned(greatest(self)))
        }

        pub fn is_subnormal(self) -> bool {
            matches!(self.classify(), Subnormal)
        }

        pub fn total_cmp(&self, other: &T) -> Ordering {
            total_key(self).cmp(&total_key(other))
        }
    }

    #[kind(Float)]
    impl<T: Float> T {
        pub fn to_f32(self) -> f32 {
            self as f32
        }

        pub fn to_f64(self) -> f64 {
            self as f64
        }
    }

    #[kind(Free)]
    impl<T: Float> T {
        pub fn constant(value: f64) -> T {
            convert(value, result())
        }

        pub fn from_f32(value: f32) -> T {
            convert(value, result())
        }
    }

    #[kind(Free)]
    impl<T: Float + Parts> T {
        pub fn from_bits(bits: T::Unsigned) -> T {
            from_word(bits, result())
        }

        /// By bits, since a device may flush subnormal numbers when it compares them.
        fn classify(bits: _, infinity: _) {
            let magnitude = bits << 1 >> 1;
            if magnitude > infinity {
                Nan
            } else if magnitude == infinity {
                Infinite
            } else if magnitude == 0 {
                Zero
            } else if magnitude & infinity == 0 {
                Subnormal
            } else {
                Normal
            }
        }

        /// An integer that is ordered as `total_cmp` orders the float.
        fn total_key(float: _) {
            let bits = signed(unsigned(float));
            select(bits < 0, bits ^ greatest(bits), bits)
        }
    }
}
