//! `#[device]` items for kernels of another crate to use.

use std::ops::{Add, AddAssign};

use sycl_core::device;

/// Its field is private to this crate.
#[device]
#[derive(Clone, Copy)]
pub struct Vector<const N: usize>([i32; N]);

#[device]
impl<const N: usize> Vector<N> {
    /// One in each dimension.
    pub const ONES: Self = Self([1; N]);

    /// The vector with these coordinates.
    pub fn new(coordinates: [i32; N]) -> Self {
        Self(coordinates)
    }
}

#[device]
impl<const N: usize> Add for Vector<N> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|i| self.0[i] + other.0[i]))
    }
}

const SHORT: i32 = 10;

/// What has a length.
#[device]
pub trait Norm {
    /// The length's square.
    fn squared(&self) -> i32;

    /// Whether the length is at most 3.
    fn is_short(&self) -> bool {
        self.squared() < SHORT
    }
}

#[device]
impl<const N: usize> Norm for Vector<N> {
    fn squared(&self) -> i32 {
        self.0.iter().map(|x| x * x).sum()
    }
}

/// Which way one vector is from another.
#[device]
#[non_exhaustive]
pub enum Turn {
    /// With the area between them.
    Left(i32),
    /// To the right, or straight on.
    Other,
}

#[device]
fn cross(Vector([x, y]): Vector<2>, Vector([u, v]): Vector<2>) -> i32 {
    x * v - y * u
}

/// Which way `to` is from `from`.
#[device]
pub fn turn(from: Vector<2>, to: Vector<2>) -> Turn {
    match cross(from, to) {
        area @ 1.. => Turn::Left(area),
        _ => Turn::Other,
    }
}

/// Adds each of the values to `sum`.
#[device]
pub fn accumulate<S: AddAssign<T>, T: Copy>(mut sum: S, values: &[T]) -> S {
    for &value in values {
        sum += value;
    }
    sum
}
