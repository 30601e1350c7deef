//! `Complex` of the `num-complex` crate. Each formula takes the same steps as that crate's, so that it rounds alike,
//! and gives zeros the same signs.

use std::ops::Neg;

use num_complex::Complex;
use num_traits::float::{FloatConst, FloatCore};
use num_traits::{Float as Real, Num, Signed};
use sycl_compiler::syntax::{Constant, Nominal, Registry, standard};

use crate::param::{ByValue, Param};
use crate::staging::{Data, Declared, Named, SharedLayout, Theirs, struct_layout};

impl<T> Declared for Complex<T> {
    fn nominal(_: &mut Registry) -> Nominal {
        Nominal::standard(&standard::COMPLEX)
    }
}

impl<T: Data> Data for Complex<T> {
    fn __constant(&self, registry: &mut Registry) -> Constant {
        let parts = [&self.re, &self.im].map(|part| part.__constant(registry));
        Constant::Made(Self::nominal(registry), 0, parts.into())
    }

    fn __data_layout(registry: &mut Registry) -> SharedLayout {
        let offsets = [std::mem::offset_of!(Self, re), std::mem::offset_of!(Self, im)];
        struct_layout::<Self>(offsets.map(|at| (at, T::__data_layout(registry))).into(), registry)
    }
}

impl<T> Named for Complex<T> {
    type Owner = Theirs;
}

impl<T> Param for Complex<T> {
    type Passing = ByValue<Self>;
}

#[sycl_macros::library]
mod complex {
    /// The operators. Either operand may be a real number.
    impl Complex {
        fn add(self, other: _) {
            if !is_a(self, "Complex") {
                complex(self.add(other.re), other.im)
            } else if is_a(other, "Complex") {
                complex(self.re.add(other.re), self.im.add(other.im))
            } else {
                complex(self.re.add(other), self.im)
            }
        }

        fn sub(self, other: _) {
            if !is_a(self, "Complex") {
                complex(self.sub(other.re), convert(0_u8, self).sub(other.im))
            } else if is_a(other, "Complex") {
                complex(self.re.sub(other.re), self.im.sub(other.im))
            } else {
                complex(self.re.sub(other), self.im)
            }
        }

        fn mul(self, other: _) {
            if !is_a(self, "Complex") {
                other.scale(self)
            } else if is_a(other, "Complex") {
                let re = self.re.mul(other.re).sub(self.im.mul(other.im));
                complex(re, self.re.mul(other.im).add(self.im.mul(other.re)))
            } else {
                self.scale(other)
            }
        }

        fn div(self, other: _) {
            if !is_a(self, "Complex") {
                let quotient = other.scale(self).unscale(other.norm_sqr());
                complex(quotient.re, convert(0_u8, self).sub(quotient.im))
            } else if is_a(other, "Complex") {
                let re = self.re.mul(other.re).add(self.im.mul(other.im));
                complex(re, self.im.mul(other.re).sub(self.re.mul(other.im)))
                    .unscale(other.norm_sqr())
            } else {
                self.unscale(other)
            }
        }

        fn rem(self, other: _) {
            if !is_a(other, "Complex") {
                return complex(self.re % other, self.im % other);
            }
            let dividend = if is_a(self, "Complex") { self } else { real(self) };
            let (quotient, one) = (dividend / other, convert(1_u8, other.re));
            dividend - other * (quotient - complex(quotient.re % one, quotient.im % one))
        }

        fn neg(self) {
            complex(self.re.neg(), self.im.neg())
        }

        fn from(re: _) {
            real(re)
        }

        /// The real `number` in the type of `self`.
        fn whole(self, number: _) {
            real(convert(number, self.re))
        }

        /// The imaginary unit in the type of `self`.
        fn unit(self) {
            complex(convert(0_u8, self.re), convert(1_u8, self.re))
        }
    }

    impl<T: Clone + Num> Complex<T> {
        pub fn new(re: T, im: T) -> Complex<T> {
            Complex { re, im }
        }

        pub fn i() -> Complex<T> {
            real(result_part_zero()).unit()
        }

        pub fn norm_sqr(&self) -> T {
            expect_number(self.re);
            self.re.mul(self.re).add(self.im.mul(self.im))
        }

        pub fn scale(&self, factor: T) -> Complex<T> {
            complex(self.re.mul(factor), self.im.mul(factor))
        }

        pub fn unscale(&self, divisor: T) -> Complex<T> {
            complex(self.re / divisor, self.im / divisor)
        }

        pub fn conj(&self) -> Complex<T>
        where
            T: Neg<Output = T>,
        {
            complex(self.re, self.im.neg())
        }

        pub fn inv(&self) -> Complex<T>
        where
            T: Neg<Output = T>,
        {
            self.conj().unscale(self.norm_sqr())
        }

        pub fn l1_norm(&self) -> T
        where
            T: Signed,
        {
            self.re.abs().add(self.im.abs())
        }

        /// No factor is multiplied by one, which would make a NaN of an infinity.
        pub fn powu(&self, mut exponent: u32) -> Complex<T> {
            let (mut product, mut square) = (None, *self);
            while exponent != 0 {
                if exponent & 1 == 1 {
                    product = Some(product.map_or(square, |product| product * square));
                }
                exponent >>= 1;
                if exponent != 0 {
                    square = square * square;
                }
            }
            product.unwrap_or(self.whole(1_u8))
        }

        pub fn powi(&self, exponent: i32) -> Complex<T>
        where
            T: Neg<Output = T>,
        {
            (if exponent < 0 { self.inv() } else { *self }).powu(exponent.unsigned_abs())
        }
    }

    impl<T: FloatCore> Complex<T> {
        pub fn is_nan(self) -> bool {
            self.re.is_nan() | self.im.is_nan()
        }

        pub fn is_infinite(self) -> bool {
            !self.is_nan() & !self.is_finite()
        }

        pub fn is_finite(self) -> bool {
            self.re.is_finite() & self.im.is_finite()
        }

        pub fn is_normal(self) -> bool {
            self.re.is_normal() & self.im.is_normal()
        }
    }

    impl<T: Real> Complex<T> {
        pub fn cis(angle: T) -> Complex<T> {
            complex(angle.cos(), angle.sin())
        }

        pub fn from_polar(radius: T, angle: T) -> Complex<T> {
            polar(radius, angle)
        }

        pub fn norm(self) -> T {
            self.re.hypot(self.im)
        }

        pub fn arg(self) -> T {
            self.im.atan2(self.re)
        }

        pub fn to_polar(self) -> (T, T) {
            (self.norm(), self.arg())
        }

        pub fn finv(self) -> Complex<T> {
            self.conj() / self.norm() / self.norm()
        }

        pub fn fdiv(self, other: Complex<T>) -> Complex<T> {
            self * other.finv()
        }

        /// The special cases are those where the formula would multiply an infinity or a NaN by zero.
        pub fn exp(self) -> Complex<T> {
            let (re, im) = (self.re, self.im);
            if re.is_infinite() & !im.is_finite() {
                if re < 0.0 { self.whole(0_u8) } else { complex(re, im - im) }
            } else if !re.is_finite() & !(re < 0.0) & (im == 0.0) {
                self
            } else {
                polar(re.exp(), im)
            }
        }

        pub fn exp2(self) -> Complex<T>
        where
            T: FloatConst,
        {
            polar(self.re.exp2(), self.im * ln_2(self.re))
        }

        pub fn expf(self, base: T) -> Complex<T> {
            polar(base.powf(self.re), self.im * base.ln())
        }

        pub fn ln(self) -> Complex<T> {
            complex(self.norm().ln(), self.arg())
        }

        pub fn log2(self) -> Complex<T>
        where
            T: FloatConst,
        {
            self.ln() / ln_2(self.re)
        }

        pub fn log10(self) -> Complex<T>
        where
            T: FloatConst,
        {
            self.ln() / convert(2.302_585_092_994_045_684, self.re)
        }

        pub fn log(self, base: T) -> Complex<T> {
            self.ln() / base.ln()
        }

        pub fn powf(self, exponent: T) -> Complex<T> {
            if exponent == 0.0 {
                self.whole(1_u8)
            } else {
                polar(self.norm().powf(exponent), self.arg() * exponent)
            }
        }

        pub fn powc(self, exponent: Complex<T>) -> Complex<T> {
            if exponent == self.whole(0_u8) {
                self.whole(1_u8)
            } else {
                (exponent * self.ln()).exp()
            }
        }

        /// On the axes a root needs no trigonometry, and so is exact.
        pub fn sqrt(self) -> Complex<T> {
            if (self.im == 0.0) & self.re.is_sign_positive() {
                complex(self.re.sqrt(), self.im)
            } else if self.im == 0.0 {
                complex(self.im.abs(), (-self.re).sqrt().copysign(self.im))
            } else if self.re == 0.0 {
                let part = (self.im.abs() / 2.0).sqrt();
                complex(part, part.copysign(self.im))
            } else {
                polar(self.norm().sqrt(), self.arg() / 2.0)
            }
        }

        pub fn cbrt(self) -> Complex<T> {
            let root_of_3 = convert(3_u8, self.re).sqrt();
            if (self.im == 0.0) & self.re.is_sign_positive() {
                complex(self.re.cbrt(), self.im)
            } else if self.im == 0.0 {
                let re = (-self.re).cbrt() / 2.0;
                complex(re, (root_of_3 * re).copysign(self.im))
            } else if self.re == 0.0 {
                let im = self.im.abs().cbrt() / 2.0;
                complex(root_of_3 * im, im.copysign(self.im))
            } else {
                polar(self.norm().cbrt(), self.arg() / 3.0)
            }
        }

        pub fn sin(self) -> Complex<T> {
            complex(self.re.sin() * self.im.cosh(), self.re.cos() * self.im.sinh())
        }

        pub fn cos(self) -> Complex<T> {
            complex(self.re.cos() * self.im.cosh(), -self.re.sin() * self.im.sinh())
        }

        pub fn tan(self) -> Complex<T> {
            let twice = self + self;
            complex(twice.re.sin(), twice.im.sinh()) / (twice.re.cos() + twice.im.cosh())
        }

        pub fn sinh(self) -> Complex<T> {
            exchanged(exchanged(self).sin())
        }

        pub fn cosh(self) -> Complex<T> {
            complex(self.re.cosh() * self.im.cos(), self.re.sinh() * self.im.sin())
        }

        pub fn tanh(self) -> Complex<T> {
            exchanged(exchanged(self).tan())
        }

        pub fn asin(self) -> Complex<T> {
            -self.unit() * ((self.whole(1_u8) - self * self).sqrt() + self.unit() * self).ln()
        }

        pub fn acos(self) -> Complex<T> {
            -self.unit() * (self.unit() * (self.whole(1_u8) - self * self).sqrt() + self).ln()
        }

        pub fn atan(self) -> Complex<T> {
            let (one, turned) = (self.whole(1_u8), self.unit() * self);
            if (self.re == 0.0) & (self.im.abs() == 1.0) {
                complex(self.re.abs(), self.im / 0.0)
            } else {
                ((one + turned).ln() - (one - turned).ln()) / (self.whole(2_u8) * self.unit())
            }
        }

        pub fn asinh(self) -> Complex<T> {
            (self + (self.whole(1_u8) + self * self).sqrt()).ln()
        }

        pub fn acosh(self) -> Complex<T> {
            let (one, two) = (self.whole(1_u8), self.whole(2_u8));
            two * (((self + one) / two).sqrt() + ((self - one) / two).sqrt()).ln()
        }

        pub fn atanh(self) -> Complex<T> {
            let one = self.whole(1_u8);
            if (self.im == 0.0) & (self.re.abs() == 1.0) {
                complex(self.re / 0.0, self.im.abs())
            } else {
                ((one + self).ln() - (one - self).ln()) / self.whole(2_u8)
            }
        }
    }

    /// Refuses a part of any other type, on which the host would call the user's `Clone` and `Num`.
    fn expect_number(part: _) {
        if !is_primitive(part) && !is_half(part) {
            refuse(
                "a kernel computes only with a `Complex` of plain numbers: declare a `#[device]` struct",
            );
        }
    }

    fn complex(re: _, im: _) {
        expect_number(re);
        Complex { re, im }
    }

    fn real(re: _) {
        complex(re, convert(0_u8, re))
    }

    fn polar(radius: _, angle: _) {
        complex(radius * angle.cos(), radius * angle.sin())
    }

    fn exchanged(parts: _) {
        complex(parts.im, parts.re)
    }

    fn ln_2(to: _) {
        convert(0.693_147_180_559_945_309, to)
    }
}
