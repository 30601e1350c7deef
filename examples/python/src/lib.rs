//! The kernels of the Python module `kernels`.

use sycl::prelude::*;
use sycl::{bf16, f16};

/// Adds `a * x` to `y`.
#[kernel]
fn saxpy(a: f32, x: &f32, y: &mut f32) {
    *y += a * x;
}

/// Visits this work-item's share of its group's row. It takes runs of eight neighbours, which a GPU
/// loads and stores at once, and then the few elements that are left.
#[device]
fn each(item: NdItem<1>, columns: usize, mut visit: impl FnMut(usize)) {
    let start = item.group_linear_id() * columns;
    let (id, size) = (item.local_linear_id(), item.local_range()[0]);
    for run in (id..columns / 8).step_by(size) {
        for offset in 0..8 {
            visit(start + 8 * run + offset);
        }
    }
    for left in (id..columns % 8).step_by(size) {
        visit(start + columns - 1 - left);
    }
}

/// Sets each row of `y` to the softmax of that row of `x`. Launch one group for each row.
#[kernel(fast_math)]
fn softmax<T: Float>(item: NdItem<1>, columns: usize, x: &[T], y: Scatter<T>) {
    let (mut largest, mut total) = (f32::NEG_INFINITY, 0.0);
    each(item, columns, |at| largest = largest.max(x[at].to_f32()));
    let largest = item.group().reduce(largest, Maximum);
    let weight = |at: usize| (x[at].to_f32() - largest).exp();
    each(item, columns, |at| total += weight(at));
    let scale = 1.0 / item.group().reduce(total, Plus);
    each(item, columns, |at| {
        y.set(at, T::from_f32(weight(at) * scale))
    });
}

/// Sets `dx` to the gradient of a softmax, from its result `y` and that result's gradient `dy`.
/// Launch one group for each row.
#[kernel(fast_math)]
fn softmax_backward<T: Float>(item: NdItem<1>, columns: usize, y: &[T], dy: &[T], dx: Scatter<T>) {
    let mut dot = 0.0;
    each(item, columns, |at| dot += y[at].to_f32() * dy[at].to_f32());
    let dot = item.group().reduce(dot, Plus);
    let gradient = |at: usize| y[at].to_f32() * (dy[at].to_f32() - dot);
    each(item, columns, |at| dx.set(at, T::from_f32(gradient(at))));
}

sycl_python::module! {
    /// Rust kernels for PyTorch, CuPy and NumPy arrays.
    mod kernels {
        saxpy,
        softmax = softmax::<bf16> | softmax::<f16> | softmax::<f32>,
        softmax_backward =
            softmax_backward::<bf16> | softmax_backward::<f16> | softmax_backward::<f32>,
    }
}
