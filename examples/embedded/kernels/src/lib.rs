//! The kernels have a crate of their own, because a build script cannot use its own package.

use sycl::prelude::*;

/// Adds `a * x` to `y`.
#[kernel]
pub fn saxpy(a: f32, x: &f32, y: &mut f32) {
    *y += a * x;
}

/// Multiplies `x` by itself.
#[kernel]
pub fn square<T: Float>(x: &mut T) {
    *x = *x * *x;
}
