//! The application's kernels.

use sycl::prelude::*;
use sycl::{bf16, f16};

#[kernel]
fn saxpy(a: f32, x: &f32, y: &mut f32) {
    *y += a * x;
}

/// CUDA and HIP call the application's own `__device__` function. Any other device runs the Rust body.
// SAFETY: that function only computes a number from its argument.
#[device(unsafe(
    preamble = "#include <material.h>",
    include_dirs("include"),
    cuda = "return conductivity(temperature);",
    hip = "return conductivity(temperature);",
    pure,
))]
fn conductivity(temperature: f32) -> f32 {
    0.25 / (1.0 + temperature / 100.0)
}

/// One step of heat diffusion. `next` is an element of the interior, and `old` is the whole plate.
#[kernel]
fn diffuse(item: Item<2>, old: NdSlice<f32, 2>, next: &mut f32) {
    let [i, j] = item.id();
    let centre = old[[i + 1, j + 1]];
    let around = old[[i, j + 1]] + old[[i + 2, j + 1]] + old[[i + 1, j]] + old[[i + 1, j + 2]];
    *next = centre + conductivity(centre) * (around - 4.0 * centre);
}

/// One work-group takes each row of `columns` elements.
#[kernel]
fn softmax<T: Float>(item: NdItem<1>, columns: usize, x: &[T], y: Scatter<T>) {
    let start = item.group_linear_id() * columns;
    let own = || (start + item.local_linear_id()..start + columns).step_by(item.local_range()[0]);
    let largest = own().fold(f32::NEG_INFINITY, |most, at| most.max(x[at].to_f32()));
    let largest = item.group().reduce(largest, Maximum);
    let weight = |at: usize| (x[at].to_f32() - largest).exp();
    let total = item.group().reduce(own().map(weight).sum::<f32>(), Plus);
    for at in own() {
        y.set(at, T::from_f32(weight(at) / total));
    }
}

sycl_ffi::export_kernels! {
    saxpy,
    diffuse,
    softmax_f16 = softmax::<f16>,
    softmax_bf16 = softmax::<bf16>,
}
