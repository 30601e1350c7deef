//! Kernels with work-groups, as a GPU programmer first writes them: safe, and not tuned.

use sycl::prelude::*;

use crate::kernels::{RATE, TILE};

/// The side of a stencil's tile with its halo.
pub const PADDED: usize = TILE + 2;

/// Each group sums its values. Its size is a power of two.
#[kernel]
pub fn tree_reduction(item: NdItem<1>, value: &f32, sums: Scatter<f32>, partial: Local<f32>) {
    let at = item.local_linear_id();
    partial.set(at, *value);
    item.barrier();
    let mut stride = item.local_range()[0] / 2;
    while stride > 0 {
        if at < stride {
            partial.set(at, partial.get(at) + partial.get(at + stride));
        }
        item.barrier();
        stride /= 2;
    }
    if at == 0 {
        sums.set(item.group_linear_id(), partial.get(0));
    }
}

/// Each group's inclusive scan, by Hillis and Steele's algorithm.
#[kernel]
pub fn barrier_scan(item: NdItem<1>, value: &u32, prefix: &mut u32, sums: Local<u32>) {
    let at = item.local_linear_id();
    sums.set(at, *value);
    item.barrier();
    let mut distance = 1;
    while distance < item.local_range()[0] {
        let earlier = if at >= distance { sums.get(at - distance) } else { 0 };
        item.barrier();
        sums.set(at, sums.get(at) + earlier);
        item.barrier();
        distance *= 2;
    }
    *prefix = sums.get(at);
}

#[kernel]
pub fn library_scan(item: NdItem<1>, value: &u32, prefix: &mut u32) {
    *prefix = item.group().inclusive_scan(*value, Plus);
}

/// Each group has one row of `n` values.
#[kernel]
pub fn softmax(item: NdItem<1>, n: usize, x: &[f32], y: Scatter<f32>) {
    let (row, group) = (item.group_linear_id() * n, item.group());
    let (first, step) = (item.local_linear_id(), item.local_range()[0]);
    let mut most = f32::NEG_INFINITY;
    for column in (first..n).step_by(step) {
        most = most.max(x[row + column]);
    }
    let most = group.reduce(most, Maximum);
    let mut sum = 0.0;
    for column in (first..n).step_by(step) {
        sum += (x[row + column] - most).exp();
    }
    let sum = group.reduce(sum, Plus);
    for column in (first..n).step_by(step) {
        y.set(row + column, (x[row + column] - most).exp() / sum);
    }
}

/// A five-point stencil. Beyond its edges, the plate repeats the edge's values.
#[kernel]
pub fn tiled_stencil(item: NdItem<2>, n: usize, plate: &[f32], next: &mut f32, tile: Local<f32>) {
    let ([row, column], [y, x]) = (item.global_id(), item.local_id());
    let at = (y + 1) * PADDED + x + 1;
    tile.set(at, plate[row * n + column]);
    if y == 0 {
        tile.set(at - PADDED, plate[row.saturating_sub(1) * n + column]);
    }
    if y == TILE - 1 {
        tile.set(at + PADDED, plate[(row + 1).min(n - 1) * n + column]);
    }
    if x == 0 {
        tile.set(at - 1, plate[row * n + column.saturating_sub(1)]);
    }
    if x == TILE - 1 {
        tile.set(at + 1, plate[row * n + (column + 1).min(n - 1)]);
    }
    item.barrier();
    let around =
        tile.get(at - PADDED) + tile.get(at + PADDED) + tile.get(at - 1) + tile.get(at + 1);
    *next = tile.get(at) + RATE * (around - 4.0 * tile.get(at));
}
