//! Makes large inputs quickly, and compares large results.

use bytemuck::Pod;
use sycl::bf16;
use sycl::prelude::*;

use super::transformer::B8;
use super::transformer::F4;
use crate::Result;

/// An input repeats after so many elements. It is a prime, so no row or tile equals its neighbours.
pub const PERIOD: usize = 65_521;
/// Results come to the host in parts of so many bytes.
const PART: usize = 16 << 20;

/// Bits that look random, and differ for each seed.
pub fn bits(seed: u32, at: usize) -> u32 {
    let mixed = (at as u64 ^ u64::from(seed) << 40).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    ((mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 32) as u32
}

/// A number between -2 and 2.
pub fn noise(seed: u32, at: usize) -> f32 {
    bits(seed, at) as f32 / (1 << 30) as f32 - 2.0
}

/// Noise whose mean and spread drift, so that each row has statistics of its own.
pub fn drift(seed: u32, at: usize) -> f32 {
    let phase = (at as f32 / 3000.0).sin();
    noise(seed, at) * (1.0 + 0.5 * phase) + phase
}

/// A buffer that repeats the first `period` values of `element`. The device makes the copies.
pub fn repeated<T: Pod>(
    queue: &Queue,
    len: usize,
    period: usize,
    element: impl Fn(usize) -> T,
) -> Result<Buffer<T>> {
    let one = Buffer::from_slice(queue, &Vec::from_iter((0..period.min(len)).map(element)))?;
    let mut all = Buffer::for_output(queue, len)?;
    for start in (0..len).step_by(period) {
        let count = period.min(len - start);
        queue.copy(&*one.slice(..count)?, &mut *all.slice_mut(start..start + count)?)?;
    }
    Ok(all)
}

/// A number in a result.
pub trait Scalar: Pod + Into<f64> {
    /// How far two results may differ, as a part of the expected number's magnitude plus the mean magnitude
    /// of the numbers around it.
    const TOLERANCE: f64;
}

impl Scalar for u32 {
    const TOLERANCE: f64 = 0.0;
}

impl Scalar for f32 {
    const TOLERANCE: f64 = 1e-4;
}

/// The two sides may round to neighbouring values.
impl Scalar for bf16 {
    const TOLERANCE: f64 = 1.0 / 128.0;
}

/// An element of a result, which consists of scalars of one type.
pub trait Element: Pod {
    type Scalar: Scalar;
}

impl<T: Scalar> Element for T {
    type Scalar = T;
}

impl<T: Scalar, const N: usize> Element for [T; N]
where
    Self: Pod,
{
    type Scalar = T;
}

impl Element for F4 {
    type Scalar = f32;
}

impl Element for B8 {
    type Scalar = bf16;
}

/// Compares every number. A NaN is a difference, and so is a part of the result that is all zero.
pub fn expect_alike<T: Element>(result: &Slice<T>, expected: &Slice<T>) -> Result {
    let part = (PART / size_of::<T>()).min(result.len());
    let mut host = [vec![T::zeroed(); part], vec![T::zeroed(); part]];
    for start in (0..result.len()).step_by(part) {
        let count = part.min(result.len() - start);
        for (from, to) in [result, expected].into_iter().zip(&mut host) {
            from.slice(start..start + count)?.copy_to_slice(&mut to[..count])?;
        }
        let [ours, theirs] = host.each_ref().map(|it| {
            bytemuck::cast_slice::<T, T::Scalar>(&it[..count]).iter().map(|&it| it.into())
        });
        let some = theirs.clone().step_by(61).map(f64::abs);
        let mean = some.clone().sum::<f64>() / some.len() as f64;
        if mean == 0.0 || !mean.is_finite() {
            return Err(
                format!("from element {start}, the baseline's mean magnitude is {mean}").into()
            );
        }
        let is_near = |ours: f64, theirs: f64| {
            (ours - theirs).abs() <= T::Scalar::TOLERANCE * (theirs.abs() + mean)
        };
        if let Some((at, (ours, theirs))) =
            ours.zip(theirs).enumerate().find(|&(_, (ours, theirs))| !is_near(ours, theirs))
        {
            let at = start * (size_of::<T>() / size_of::<T::Scalar>()) + at;
            return Err(format!(
                "number {at} of the result is {ours}, and the baseline's is {theirs}"
            )
            .into());
        }
    }
    Ok(())
}
