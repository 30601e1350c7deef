//! The application's kernels.

use sycl::prelude::*;
use sycl::{bf16, f16};

#[kernel]
fn saxpy(a: f32, x: &f32, y: &mut f32) {
    *y += a * x;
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
    softmax_f16 = softmax::<f16>,
    softmax_bf16 = softmax::<bf16>,
}
