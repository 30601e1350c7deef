//! The methods of floats. Those without a body are intrinsics, which the device's own math library has.

use std::cmp::Ordering;
use std::num::FpCategory;

use super::Parts;
use crate::Float;
use crate::staging::Inherent;

#[sycl_macros::library]
mod float {
    #[kind(Float, FloatReceiver)]
    impl<T: Float> T {
        pub fn abs(self) -> T;
        pub fn floor(self) -> T;
        pub fn ceil(self) -> T;
        pub fn round(self) -> T;
        pub fn round_ties_even(self) -> T;
        pub fn trunc(self) -> T;
        pub fn sqrt(self) -> T;
        pub fn cbrt(self) -> T;
        pub fn exp(self) -> T;
        pub fn exp2(self) -> T;
        pub fn exp_m1(self) -> T;
        pub fn ln(self) -> T;
        pub fn ln_1p(self) -> T;
        pub fn log2(self) -> T;
        pub fn log10(self) -> T;
        pub fn sin(self) -> T;
        pub fn cos(self) -> T;
        pub fn tan(self) -> T;
        pub fn asin(self) -> T;
        pub fn acos(self) -> T;
        pub fn atan(self) -> T;
        pub fn sinh(self) -> T;
        pub fn cosh(self) -> T;
        pub fn asinh(self) -> T;
        pub fn acosh(self) -> T;
        pub fn atanh(self) -> T;
        pub fn min(self, other: T) -> T;
        pub fn max(self, other: T) -> T;
        pub fn hypot(self, other: T) -> T;
        pub fn atan2(self, other: T) -> T;
        pub fn mul_add(self, factor: T, term: T) -> T;

        pub fn copysign(self, other: T) -> T {
            intrinsic::copy_sign(self, other)
        }

        pub fn powf(self, other: T) -> T {
            if is_approximated(self) {
                approximate_pow(self, other)
            } else {
                intrinsic::pow(self, other)
            }
        }

        pub fn tanh(self) -> T {
            if is_approximated(self) && !feature::fast_tanh() {
                approximate_tanh(self)
            } else {
                intrinsic::tanh(self)
            }
        }

        pub fn sin_cos(self) -> (T, T) {
            (intrinsic::sin(self), intrinsic::cos(self))
        }

        pub fn log(self, base: T) -> T {
            intrinsic::ln(self) / intrinsic::ln(base)
        }

        pub fn recip(self) -> T {
            1.0 / self
        }

        pub fn fract(self) -> T {
            self - intrinsic::trunc(self)
        }

        pub fn signum(self) -> T {
            select(self.is_nan(), self, intrinsic::copy_sign(like(1.0, self), self))
        }

        pub fn clamp(self, low: T, high: T) -> T {
            assert!(low <= high, "`clamp` needs min <= max");
            select(self < low, low, select(self > high, high, self))
        }

        pub fn div_euclid(self, other: T) -> T {
            let truncated = intrinsic::trunc(exact_div(self, other));
            select(
                self % other < 0.0,
                select(other > 0.0, truncated - 1.0, truncated + 1.0),
                truncated,
            )
        }

        pub fn rem_euclid(self, other: T) -> T {
            let rest = self % other;
            select(rest < 0.0, rest + intrinsic::abs(other), rest)
        }

        /// This squares and multiplies in the same order as the host's `powi`, so that it rounds in the same
        /// way.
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
            intrinsic::abs(self) < greatest(self)
        }

        pub fn is_infinite(self) -> bool {
            intrinsic::abs(self) == greatest(self)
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

    #[kind(Float, FloatReceiver)]
    impl<T: Float + Inherent> T {
        /// Halving first would lose the last bit of a tiny number, and adding first could overflow.
        pub fn midpoint(self, other: T) -> T {
            select((self + other).is_finite(), (self + other) * 0.5, self * 0.5 + other * 0.5)
        }

        pub fn next_up(self) -> T {
            let bits = unsigned(self);
            let next =
                select(bits << 1 == 0, 1, select(self.is_sign_negative(), bits - 1, bits + 1));
            select(self.is_nan() | (self == greatest(self)), self, from_word(next, self))
        }

        pub fn next_down(self) -> T {
            -(-self).next_up()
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
            convert(value, result_zero())
        }

        pub fn from_f32(value: f32) -> T {
            convert(value, result_zero())
        }
    }

    #[kind(Free)]
    impl<T: Float + Parts> T {
        pub fn from_bits(bits: T::Unsigned) -> T {
            from_word(bits, result_zero())
        }

        /// The category of the float with these `bits`, given the bits of infinity in its type. It compares no
        /// floats, because a device may flush subnormal numbers when it does.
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
