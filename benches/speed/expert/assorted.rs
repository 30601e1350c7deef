//! Kernels of other kinds, in safe Rust as a user first writes them. Do not tune them: they measure the
//! compiler.

use sycl::f16;
use sycl::prelude::*;

/// A group for each row.
#[kernel(fast_math)]
pub fn softmax(item: NdItem<1>, cols: usize, x: &[f32], y: Scatter<f32>) {
    let base = item.group_linear_id() * cols;
    let row = &x[base..base + cols];
    let (t, n) = (item.local_linear_id(), item.local_range()[0]);
    let mut max = f32::NEG_INFINITY;
    for i in (t..cols).step_by(n) {
        max = max.max(row[i]);
    }
    let max = item.group().reduce(max, Maximum);
    let sum: f32 = (t..cols).step_by(n).map(|i| (row[i] - max).exp()).sum();
    let sum = item.group().reduce(sum, Plus);
    for i in (t..cols).step_by(n) {
        y.set(base + i, (row[i] - max).exp() / sum);
    }
}

/// The floats in one query, key or value.
pub const HEAD: usize = 64;
/// The keys in one tile.
pub const KEYS: usize = 16;

/// Attention with a running softmax, over [heads, len]. Each work-item has one query.
#[kernel(fast_math)]
pub fn attention(
    item: NdItem<2>,
    len: usize,
    q: &[f32; HEAD],
    k: &[f32],
    v: &[f32],
    out: &mut [f32; HEAD],
    k_tile: Local<f32>,
    v_tile: Local<f32>,
) {
    let [head, _] = item.global_id();
    let (t, n) = (item.local_linear_id(), item.local_range()[1]);
    let q = q.map(|it| it / (HEAD as f32).sqrt());
    let (mut max, mut sum, mut acc) = (f32::NEG_INFINITY, 0.0f32, [0.0f32; HEAD]);
    for start in (0..len).step_by(KEYS) {
        let base = (head * len + start) * HEAD;
        for i in (t..KEYS * HEAD).step_by(n) {
            k_tile.set(i, k[base + i]);
            v_tile.set(i, v[base + i]);
        }
        item.barrier();
        let mut scores = [0.0f32; KEYS];
        let mut new_max = max;
        for j in 0..KEYS {
            for d in 0..HEAD {
                scores[j] += q[d] * k_tile.get(j * HEAD + d);
            }
            new_max = new_max.max(scores[j]);
        }
        let shrink = (max - new_max).exp();
        max = new_max;
        sum *= shrink;
        for d in 0..HEAD {
            acc[d] *= shrink;
        }
        for j in 0..KEYS {
            let p = (scores[j] - max).exp();
            sum += p;
            for d in 0..HEAD {
                acc[d] += p * v_tile.get(j * HEAD + d);
            }
        }
        item.barrier();
    }
    *out = acc.map(|it| it / sum);
}

/// A sub-group for each row. A word holds eight weights of four bits, and 16 words share a scale.
#[kernel(fast_math, reqd_sub_group_size(32))]
pub fn gemv_q4(
    item: NdItem<1>,
    words: usize,
    w: &[u32],
    scales: &[f16],
    x: &[f16],
    y: Scatter<f32>,
) {
    let sub_group = item.sub_group();
    let (row, lane) = (item.global_linear_id() / sub_group.size(), sub_group.local_id());
    let mut acc = 0.0f32;
    for i in (lane..words).step_by(sub_group.size()) {
        let at = row * words + i;
        let mut dot = 0.0f32;
        for j in 0..8 {
            let weight = ((w[at] >> (4 * j)) & 15) as i32 - 8;
            dot += weight as f32 * x[i * 8 + j].to_f32();
        }
        acc += scales[at / 16].to_f32() * dot;
    }
    let acc = sub_group.reduce(acc, Plus);
    if lane == 0 {
        y.set(row, acc);
    }
}

/// One step of diffusion in a box, whose faces keep their values.
#[kernel]
pub fn stencil_3d(item: Item<3>, u: &[f32], next: &mut f32) {
    let ([z, y, x], [nz, ny, nx]) = (item.id(), item.range());
    let at = (z * ny + y) * nx + x;
    if x == 0 || y == 0 || z == 0 || x == nx - 1 || y == ny - 1 || z == nz - 1 {
        *next = u[at];
        return;
    }
    let around =
        u[at - 1] + u[at + 1] + u[at - nx] + u[at + nx] + u[at - nx * ny] + u[at + nx * ny];
    *next = 0.4 * u[at] + 0.1 * around;
}

/// A matrix in compressed sparse rows times a vector, with a sub-group for each row.
#[kernel(reqd_sub_group_size(32))]
pub fn spmv(
    item: NdItem<1>,
    starts: &[u32],
    columns: &[u32],
    values: &[f32],
    x: &[f32],
    y: Scatter<f32>,
) {
    let sub_group = item.sub_group();
    let (row, lane) = (item.global_linear_id() / sub_group.size(), sub_group.local_id());
    let (start, end) = (starts[row] as usize, starts[row + 1] as usize);
    let mut sum = 0.0f32;
    for i in (start + lane..end).step_by(sub_group.size()) {
        sum += values[i] * x[columns[i] as usize];
    }
    let sum = sub_group.reduce(sum, Plus);
    if lane == 0 {
        y.set(row, sum);
    }
}

const SHA256_START: [u32; 8] = [
    0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
];
const SHA256_ROUNDS: [u32; 64] = [
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
];

/// The SHA-256 digest of a message that has been padded to one block.
#[kernel]
pub fn sha256(block: &[u32; 16], digest: &mut [u32; 8]) {
    let mut w = [0u32; 64];
    for i in 0..16 {
        w[i] = block[i];
    }
    for i in 16..64 {
        let s0 = w[i - 15].rotate_right(7) ^ w[i - 15].rotate_right(18) ^ (w[i - 15] >> 3);
        let s1 = w[i - 2].rotate_right(17) ^ w[i - 2].rotate_right(19) ^ (w[i - 2] >> 10);
        w[i] = w[i - 16].wrapping_add(s0).wrapping_add(w[i - 7]).wrapping_add(s1);
    }
    let mut state = SHA256_START;
    for i in 0..64 {
        let [a, b, c, d, e, f, g, h] = state;
        let s1 = e.rotate_right(6) ^ e.rotate_right(11) ^ e.rotate_right(25);
        let choice = (e & f) ^ (!e & g);
        let t1 = h
            .wrapping_add(s1)
            .wrapping_add(choice)
            .wrapping_add(SHA256_ROUNDS[i])
            .wrapping_add(w[i]);
        let s0 = a.rotate_right(2) ^ a.rotate_right(13) ^ a.rotate_right(22);
        let t2 = s0.wrapping_add((a & b) ^ (a & c) ^ (b & c));
        state = [t1.wrapping_add(t2), a, b, c, d.wrapping_add(t1), e, f, g];
    }
    for i in 0..8 {
        digest[i] = SHA256_START[i].wrapping_add(state[i]);
    }
}

/// A group of 8 by 32 moves a tile of 32 by 32. The tile's rows are padded to 33, against bank conflicts.
#[kernel]
pub fn transpose(
    item: NdItem<2>,
    rows: usize,
    cols: usize,
    from: &[f32],
    to: Scatter<f32>,
    tile: Local<f32>,
) {
    let ([by, bx], [ty, tx]) = (item.group_id(), item.local_id());
    for j in (0..32).step_by(8) {
        tile.set((ty + j) * 33 + tx, from[(by * 32 + ty + j) * cols + bx * 32 + tx]);
    }
    item.barrier();
    for j in (0..32).step_by(8) {
        to.set((bx * 32 + ty + j) * rows + by * 32 + tx, tile.get(tx * 33 + ty + j));
    }
}

/// The side of a convolution's group.
pub const BLOCK: usize = 16;
pub const RADIUS: usize = 2;
pub const TAPS: usize = 2 * RADIUS + 1;
/// The side of a group's tile, with its halo.
pub const SPAN: usize = BLOCK + 2 * RADIUS;

/// Filters an image, which is zero beyond its edges.
#[kernel(fast_math)]
pub fn convolution(
    item: NdItem<2>,
    image: &[f32],
    weights: &[f32],
    out: &mut f32,
    tile: Local<f32>,
) {
    let [height, width] = item.global_range();
    let ([by, bx], [ty, tx]) = (item.group_id(), item.local_id());
    for i in (item.local_linear_id()..SPAN * SPAN).step_by(BLOCK * BLOCK) {
        let y = (by * BLOCK + i / SPAN) as isize - RADIUS as isize;
        let x = (bx * BLOCK + i % SPAN) as isize - RADIUS as isize;
        let is_inside = y >= 0 && x >= 0 && y < height as isize && x < width as isize;
        tile.set(i, if is_inside { image[y as usize * width + x as usize] } else { 0.0 });
    }
    item.barrier();
    let mut sum = 0.0;
    for dy in 0..TAPS {
        for dx in 0..TAPS {
            sum += weights[dy * TAPS + dx] * tile.get((ty + dy) * SPAN + tx + dx);
        }
    }
    *out = sum;
}
