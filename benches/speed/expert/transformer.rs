//! Kernels of a transformer, in safe Rust as a CUDA programmer first writes them. Do not tune them: they
//! measure the compiler.

use bytemuck::{Pod, Zeroable};
use sycl::prelude::*;
use sycl::{bf16, f16};

/// Four floats that load as one.
#[device]
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct F4(pub [f32; 4]);

/// Eight `bf16` that load as one.
#[device]
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct B8(pub [bf16; 8]);

/// As one writes it first: a group for each row, scalars.
#[kernel(fast_math)]
pub fn rmsnorm_naive(item: NdItem<1>, cols: usize, x: &[f32], w: &[f32], y: Scatter<f32>) {
    let base = item.group_linear_id() * cols;
    let row = &x[base..base + cols];
    let (t, n) = (item.local_linear_id(), item.local_range()[0]);
    let ss: f32 = (t..cols).step_by(n).map(|i| row[i] * row[i]).sum();
    let scale = (item.group().reduce(ss, Plus) / cols as f32 + 1e-5).sqrt().recip();
    for i in (t..cols).step_by(n) {
        y.set(base + i, row[i] * scale * w[i]);
    }
}

#[kernel(fast_math, reqd_work_group_size(256))]
pub fn layernorm(item: NdItem<1>, c8: usize, x: &[B8], w: &[B8], b: &[B8], y: Scatter<B8>) {
    let base = item.group_linear_id() * c8;
    let t = item.local_linear_id();
    let (mut s, mut ss) = (0.0f32, 0.0f32);
    for i in (t..c8).step_by(256) {
        for v in x[base + i].0 {
            s += v.to_f32();
            ss += v.to_f32() * v.to_f32();
        }
    }
    let n = (c8 * 8) as f32;
    let mean = item.group().reduce(s, Plus) / n;
    let scale = (item.group().reduce(ss, Plus) / n - mean * mean + 1e-5).sqrt().recip();
    for i in (t..c8).step_by(256) {
        let (v, g, h) = (x[base + i].0, w[i].0, b[i].0);
        let out = std::array::from_fn(|j| {
            bf16::from_f32((v[j].to_f32() - mean) * scale * g[j].to_f32() + h[j].to_f32())
        });
        y.set(base + i, B8(out));
    }
}

#[device]
pub fn gelu_f32(v: f32) -> f32 {
    0.5 * v * (1.0 + (0.797_884_6 * (v + 0.044_715 * v * v * v)).tanh())
}

#[kernel(fast_math)]
pub fn gelu(x: &bf16, y: &mut bf16) {
    *y = bf16::from_f32(gelu_f32(x.to_f32()));
}

/// [tokens, heads, 64 pairs], with a table of (cos, sin).
#[kernel(fast_math)]
pub fn rope(item: Item<3>, table: &[[f32; 2]], x: &[bf16; 2], y: &mut [bf16; 2]) {
    let [token, _, pair] = item.id();
    let [c, s] = table[token * 64 + pair];
    let [a, b] = x.map(|v| v.to_f32());
    *y = [a * c - b * s, a * s + b * c].map(bf16::from_f32);
}

/// A block of quantised weights, 34 bytes.
#[device]
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Q8 {
    pub d: f16,
    pub qs: [i8; 32],
}

/// A block of quantised activations, 36 bytes.
#[device]
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(4))]
pub struct Q81 {
    pub d: f16,
    pub s: f16,
    pub qs: [i8; 32],
}

/// A warp for each row, four lanes for each block, bytes as bytes.
#[kernel(fast_math, reqd_work_group_size(128), reqd_sub_group_size(32))]
pub fn q8_naive(item: NdItem<1>, nb: usize, w: &[Q8], x: &[Q81], y: Scatter<f32>) {
    let (row, lane) = (item.global_linear_id() / 32, item.local_linear_id() % 32);
    let part = lane % 4 * 8;
    let mut acc = 0.0f32;
    for b in (lane / 4..nb).step_by(8) {
        let (wb, xb) = (&w[row * nb + b], &x[b]);
        let dot: i32 = (0..8).map(|j| wb.qs[part + j] as i32 * xb.qs[part + j] as i32).sum();
        acc += wb.d.to_f32() * xb.d.to_f32() * dot as f32;
    }
    let acc = item.sub_group().reduce(acc, Plus);
    if lane == 0 {
        y.set(row, acc);
    }
}

/// A sub-group for each row.
#[kernel(fast_math, reqd_work_group_size(128), reqd_sub_group_size(32))]
pub fn gemv_array(item: NdItem<1>, k8: usize, w: &[[bf16; 8]], x: &[[bf16; 8]], y: Scatter<f32>) {
    let (row, lane) = (item.global_linear_id() / 32, item.local_linear_id() % 32);
    let mut acc = 0.0f32;
    for i in (lane..k8).step_by(32) {
        let (a, b) = (w[row * k8 + i], x[i]);
        for j in 0..8 {
            acc += a[j].to_f32() * b[j].to_f32();
        }
    }
    let acc = item.sub_group().reduce(acc, Plus);
    if lane == 0 {
        y.set(row, acc);
    }
}

/// n x n, 128 x 128 x BK tiles, 8 x 8 for each thread. A is transposed into local memory by scalar stores, and
/// read back by vectors; with no cast of a `Local`, that tile is `Local<f32>`.
#[kernel(fast_math, reqd_work_group_size(1, 256))]
pub fn sgemm<const BK: usize>(
    item: NdItem<2>,
    n: usize,
    a: &[F4],
    b: &[F4],
    c: Scatter<F4>,
    at: Local<f32>,
    bt: Local<F4>,
) {
    let [by, bx] = item.group_id();
    let t = item.local_linear_id();
    let (ty, tx, n4) = (t / 16, t % 16, n / 4);
    let mut acc = [[0.0f32; 8]; 8];
    for k0 in (0..n).step_by(BK) {
        for p in 0..BK / 8 {
            let v = a[(by * 128 + t / 2) * n4 + k0 / 4 + p * 2 + t % 2].0;
            for j in 0..4 {
                at.set((p * 8 + t % 2 * 4 + j) * 128 + t / 2, v[j]);
            }
            bt.set(p * 256 + t, b[(k0 + p * 8 + t / 32) * n4 + bx * 32 + t % 32]);
        }
        item.barrier();
        for k in 0..BK {
            let ra: [f32; 8] =
                std::array::from_fn(|i| at.get(k * 128 + i / 4 * 64 + ty * 4 + i % 4));
            let rb = [bt.get(k * 32 + tx).0, bt.get(k * 32 + 16 + tx).0];
            for i in 0..8 {
                for j in 0..8 {
                    acc[i][j] += ra[i] * rb[j / 4][j % 4];
                }
            }
        }
        item.barrier();
    }
    for i in 0..8 {
        for h in 0..2 {
            let v = F4(std::array::from_fn(|j| acc[i][h * 4 + j]));
            c.set((by * 128 + i / 4 * 64 + ty * 4 + i % 4) * n4 + bx * 32 + h * 16 + tx, v);
        }
    }
}
