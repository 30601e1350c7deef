//! The mathematical functions of SYCL that Rust's numbers lack, as the host computes them.

use crate::built_in::siblings;
use crate::{Float, Integer};

// SAFETY: these are C's functions, with their types, and any argument is valid. The standard library links the
// platform's math library, which has them.
unsafe extern "C" {
    #[link_name = "erf"]
    safe fn erf_of_f64(x: f64) -> f64;
    #[link_name = "erff"]
    safe fn erf_of_f32(x: f32) -> f32;
}

/// Calls the function for the type that `T` computes in, and rounds the result.
#[inline]
fn compute<T: Float>(x: T, of_f32: impl Fn(f32) -> f32, of_f64: impl Fn(f64) -> f64) -> T {
    match size_of::<T>() == size_of::<f64>() {
        true => T::constant(of_f64(x.to_f64())),
        false => T::from_f32(of_f32(x.to_f32())),
    }
}

/// `1 / sqrt(x)`. On a GPU it is one instruction if the kernel has `fast_math`, unless `x` is an `f64`.
#[inline]
pub fn rsqrt<T: Float>(x: T) -> T {
    compute(x, |x| x.sqrt().recip(), |x| x.sqrt().recip())
}

/// The error function. It is not a method, since the standard library has reserved the name `f32::erf`.
#[inline]
pub fn erf<T: Float>(x: T) -> T {
    compute(x, |x| erf_of_f32(x), |x| erf_of_f64(x))
}

/// `i8` or `u8`.
pub trait Byte: Integer + Into<i32> {}

impl Byte for i8 {}
impl Byte for u8 {}

/// The dot product of `a` and `b`, plus `accumulator`. The sum wraps in every build.
///
/// It is one instruction on NVIDIA's GPUs from sm_61, and on most of AMD's.
#[inline]
pub fn dot_acc<A: Byte, B: Byte>(a: [A; 4], b: [B; 4], accumulator: i32) -> i32 {
    a.into_iter().zip(b).fold(accumulator, |sum, (a, b)| sum.wrapping_add(a.into() * b.into()))
}

siblings! {
    rsqrt<T: Float>(T) -> T;
    erf<T: Float>(T) -> T;
    dot_acc<A: Byte, B: Byte>([A; 4], [B; 4], i32) -> i32;
}
