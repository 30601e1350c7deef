//! The kernels under test, written as a user would: safe, and with bounds checks on.

use bytemuck::{Pod, Zeroable};
use sycl::Number;
use sycl::prelude::*;

pub const TILE: usize = 16;
pub const BINS: usize = 256;
pub const SOFTENING: f32 = 0.01;
pub const RATE: f32 = 0.125;

#[kernel]
pub fn copy<T: Number>(b: &T, a: &mut T) {
    *a = *b;
}

#[kernel]
pub fn mul<T: Number>(scale: T, b: &T, a: &mut T) {
    *a = scale * *b;
}

#[kernel]
pub fn add<T: Number>(b: &T, c: &T, a: &mut T) {
    *a = *b + *c;
}

#[kernel]
pub fn triad<T: Number>(scale: T, b: &T, c: &T, a: &mut T) {
    *a = *b + scale * *c;
}

#[kernel]
pub fn sum(b: &f32, total: &mut Reducer<f32, Plus>) {
    total.combine(*b);
}

#[kernel]
pub fn dot(b: &f32, c: &f32, total: &mut Reducer<f32, Plus>) {
    total.combine(b * c);
}

/// `fast_math` allows the fused multiply-adds that the baselines' compilers make unasked.
#[kernel(fast_math)]
pub fn matmul(
    item: NdItem<2>,
    n: usize,
    a: &[f32],
    b: &[f32],
    c: &mut f32,
    a_tile: Local<f32>,
    b_tile: Local<f32>,
) {
    let ([row, column], [y, x]) = (item.global_id(), item.local_id());
    let mut sum = 0.0;
    for start in (0..n).step_by(TILE) {
        a_tile.set(y * TILE + x, a[row * n + start + x]);
        b_tile.set(y * TILE + x, b[(start + y) * n + column]);
        item.barrier();
        for i in 0..TILE {
            sum += a_tile.get(y * TILE + i) * b_tile.get(i * TILE + x);
        }
        item.barrier();
    }
    *c = sum;
}

#[device]
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Body {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub mass: f32,
}

#[kernel(fast_math)]
pub fn nbody(bodies: &[Body], own: &Body, pull: &mut [f32; 3]) {
    let mut total = [0.0; 3];
    for other in bodies {
        let (x, y, z) = (other.x - own.x, other.y - own.y, other.z - own.z);
        let squared = x * x + y * y + z * z + SOFTENING;
        let strength = other.mass / (squared * squared.sqrt());
        total = [total[0] + x * strength, total[1] + y * strength, total[2] + z * strength];
    }
    *pull = total;
}

#[kernel]
pub fn stencil(item: Item<2>, n: usize, plate: &[f32], next: &mut f32) {
    let [row, column] = item.id();
    let at = (row + 1) * n + column + 1;
    let around = plate[at - n] + plate[at + n] + plate[at - 1] + plate[at + 1];
    *next = plate[at] + RATE * (around - 4.0 * plate[at]);
}

/// Each group has as many work-items as there are bins.
#[kernel]
pub fn histogram(item: NdItem<1>, values: &[u32], bins: &[Atomic<u32>], own_bins: Local<u32>) {
    for at in (item.global_linear_id()..values.len()).step_by(item.global_range()[0]) {
        own_bins.atomic(values[at] as usize % BINS).fetch_add(1, Ordering::Relaxed);
    }
    item.barrier();
    let bin = item.local_linear_id();
    bins[bin].fetch_add(own_bins.get(bin), Ordering::Relaxed);
}

/// The four kernels of conjugate gradients, on a matrix in compressed sparse rows.
#[kernel]
pub fn apply(
    item: Item<1>,
    starts: &[u32],
    columns: &[u32],
    values: &[f32],
    p: &[f32],
    q: &mut f32,
    p_dot_q: &mut Reducer<f32, Plus>,
) {
    let row = item.linear_id();
    let entries = starts[row] as usize..starts[row + 1] as usize;
    *q = entries.map(|i| values[i] * p[columns[i] as usize]).sum();
    p_dot_q.combine(p[row] * *q);
}

#[kernel]
pub fn divide(above: &f32, below: &f32, ratio: &mut f32) {
    *ratio = above / below;
}

#[kernel]
pub fn descend(
    alpha: &[f32],
    p: &f32,
    q: &f32,
    x: &mut f32,
    r: &mut f32,
    r_dot_r: &mut Reducer<f32, Plus>,
) {
    *x += alpha[0] * p;
    *r -= alpha[0] * q;
    r_dot_r.combine(*r * *r);
}

#[kernel]
pub fn turn(beta: &[f32], r: &f32, p: &mut f32) {
    *p = r + beta[0] * *p;
}
