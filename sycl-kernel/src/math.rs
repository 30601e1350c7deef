//! The mathematical functions of SYCL that Rust's numbers lack, as the host computes them.

use crate::Integer;
use crate::built_in::siblings;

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
    dot_acc<A: Byte, B: Byte>([A; 4], [B; 4], i32) -> i32;
}
