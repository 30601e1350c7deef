//! Operators, implemented for the user's types.

use std::ops::{Add, AddAssign, BitOr, Index, IndexMut, Mul, MulAssign, Neg, Not, Shl, Sub};

use sycl::prelude::*;

use super::data::{digest, pairs, wrap};
use super::oracle::{equal, operations, subject};
use crate::harness::Outcome;

tests! {
    on_each_device: operators_call_their_impls;
}

#[device]
#[derive(Clone, Copy, Default, PartialEq)]
struct Complex<T> {
    re: T,
    im: T,
}

macro_rules! by_parts {
    ($($name:ident $method:ident $op:tt),*) => {$(
        #[device]
        impl<T: $name<Output = T>> $name for Complex<T> {
            type Output = Self;

            fn $method(self, other: Self) -> Self::Output {
                Self { re: self.re $op other.re, im: self.im $op other.im }
            }
        }
    )*};
}
by_parts!(Add add +, Sub sub -);

#[device]
impl<T> Mul for Complex<T>
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<Output = T>,
{
    type Output = Complex<T>;

    fn mul(self, Complex { re, im }: Self) -> Self {
        Complex { re: self.re * re - self.im * im, im: self.re * im + self.im * re }
    }
}

#[device]
impl Mul<Complex<i32>> for i32 {
    type Output = Complex<i32>;

    fn mul(self, z: Complex<i32>) -> Complex<i32> {
        Complex { re: self * z.re, im: self * z.im }
    }
}

/// Unlike the impl for values, so that a mix-up shows.
#[device]
impl<'a> Add<&'a Complex<i32>> for &Complex<i32> {
    type Output = i32;

    fn add(self, other: &'a Complex<i32>) -> i32 {
        self.re * 100 + other.im
    }
}

#[device]
impl<T: AddAssign> AddAssign for Complex<T> {
    fn add_assign(&mut self, other: Self) {
        self.re += other.re;
        self.im += other.im;
    }
}

#[device]
impl MulAssign<i32> for Complex<i32> {
    fn mul_assign(&mut self, by: i32) {
        *self = by * *self;
    }
}

#[device]
impl<T: Neg<Output = T>> Neg for Complex<T> {
    type Output = Self;

    fn neg(self) -> Self {
        Self { re: -self.re, im: -self.im }
    }
}

#[device]
impl<T: Default> From<T> for Complex<T> {
    fn from(re: T) -> Self {
        Self { re, im: T::default() }
    }
}

#[device]
#[derive(Clone, Copy)]
struct Mask(u8);

#[device]
impl Not for Mask {
    type Output = bool;

    fn not(self) -> bool {
        self.0 == 0
    }
}

#[device]
#[allow(clippy::suspicious_arithmetic_impl, reason = "so that a mix-up shows")]
impl BitOr<Mask> for Mask {
    type Output = Mask;

    fn bitor(self, other: Mask) -> Mask {
        Mask(self.0 ^ other.0)
    }
}

#[device]
impl Shl<usize> for Mask {
    type Output = Mask;

    fn shl(self, by: usize) -> Mask {
        Mask(self.0.rotate_left(by as u32))
    }
}

#[device]
struct Grid<const R: usize, const C: usize>([[i32; C]; R]);

#[device]
impl<const R: usize, const C: usize> Index<(usize, usize)> for Grid<R, C> {
    type Output = i32;

    fn index(&self, (row, column): (usize, usize)) -> &i32 {
        &self.0[row][column]
    }
}

#[device]
impl<const R: usize, const C: usize> IndexMut<(usize, usize)> for Grid<R, C> {
    fn index_mut(&mut self, at: (usize, usize)) -> &mut Self::Output {
        // Only a write gets here.
        self.0[0][0] += 1000;
        &mut self.0[at.0][at.1]
    }
}

#[device]
impl<const R: usize, const C: usize> Index<usize> for Grid<R, C> {
    type Output = [i32];

    fn index(&self, row: usize) -> &[i32] {
        &self.0[row]
    }
}

#[device]
fn power<T: Copy + Mul<Output = T>>(x: T, exponent: usize) -> T {
    (1..exponent).fold(x, |product, _| product * x)
}

/// Its operators are reached only as supertraits.
#[device]
trait Ring: Copy + Add<Output = Self> + Mul<Output = Self> {
    fn doubled(self) -> Self {
        self + self
    }
}

#[device]
impl Ring for i32 {}

#[device]
#[derive(Clone, Copy)]
struct Dual<T>(T, T);

#[device]
impl<T: Ring> Add for Dual<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

#[device]
impl<T: Ring> Mul for Dual<T> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self(self.0 * other.0, self.0 * other.1 + self.1 * other.0)
    }
}

#[device]
impl<T: Ring> Ring for Dual<T> {}

#[device]
fn quadratic<T: Ring>(x: T) -> T {
    (x * x + x).doubled()
}

fn operators_call_their_impls(queue: &Queue) -> Outcome {
    operations!(fn operators, TEXTS(a, b: i32) -> i32 {
        { let z = Complex { re: a, im: b }; let w = -(z * z - z) + 3 * z; w.re * 7 + w.im };
        { let c = Complex { re: a as f32 / 8.0, im: b as f32 / 8.0 }; let mut z = Complex::default(); let mut n = 0;
          while n < 9 && z.re * z.re + z.im * z.im < 4.0 { z = z * z + c; n += 1; } z.re.to_bits() as i32 ^ n };
        power(Complex { re: a, im: b }, 3).im + power(a, 2);
        { let (z, w) = (Complex { re: a, im: 1 }, Complex { re: 2, im: b }); &z + &w + (z + w).re };
        { let mut all = [Complex::from(1); 2]; all[wrap(a, 2)] += b.into(); all[1] *= a; all[0].re * 50 + all[1].re };
        { let z = Complex { re: a, im: b }; z.add(z).neg().re + Mul::mul(z, z).im };
        [a, b, 2].map(Complex::from).into_iter().fold(Complex::from(1), Complex::mul).re;
        { let m = Mask(a as u8) << wrap(b, 9) | Mask(2); !m as i32 * 1000 + m.0 as i32 };
        { let mut g = Grid([[1, 2, 3], [4, 5, 6]]); g[(wrap(a, 2), wrap(b, 3))] += g[(1, 1)]; digest(&g[0]) + g[1][wrap(a, 3)] };
        { let mut g = Grid([[a, b]]); let r = &mut g; let x = r[(0, 1)].abs(); let y = &r[(0, 0)]; x + *y + r[(0, b as usize)] };
        quadratic(Dual(Dual(a, 1), Dual(b, 0))).1.1 + quadratic(a);
        { let mut g = Grid([[a, b]]); let ref mut x = g[(0, 1)]; *x += 1; match g[(0, 1)] { ref y => *y + g[(0, 0)] } };
    });
    subject!(operators).compare(queue, TEXTS, &pairs(queue), equal)
}
