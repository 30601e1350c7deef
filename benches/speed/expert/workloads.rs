//! Each kernel's inputs, its launch and its baseline's launch.

use std::array::from_fn;

use bytemuck::Pod;
use sycl::prelude::*;
use sycl::{bf16, f16, local};

use super::assorted::{self, BLOCK, HEAD, KEYS, SPAN, TAPS};
use super::data::{PERIOD, bits, drift, noise, repeated};
use super::race::{Race, Times};
use super::transformer::{self, B8, F4, Q8, Q81};
use crate::Result;

/// A batch of activations.
const TOKENS: usize = 16384;
const COLUMNS: usize = 4096;
/// A matrix of weights.
const OUTPUTS: usize = 28672;
const INPUTS: usize = 8192;
const SGEMM_SIDE: usize = 4096;
const HEADS: usize = 32;
const SEQUENCE: usize = 2048;
const BOX: [usize; 3] = [256, 512, 512];
const SPARSE_ROWS: usize = 1 << 19;
const MESSAGES: usize = 1 << 22;
/// Its sides differ, so that a kernel that mixes them up is wrong.
const IMAGE: [usize; 2] = [4096, 16384];

pub struct Workload {
    /// Also the name of the baseline's file and kernel.
    pub name: &'static str,
    pub source: &'static str,
    pub has_fast_math: bool,
    pub race: fn(&Race<'_>) -> Result<Times>,
}

macro_rules! workloads {
    ($($name:ident: $has_fast_math:literal,)*) => {
        &[$(Workload {
            name: stringify!($name),
            source: include_str!(concat!("../baselines/expert/", stringify!($name), ".cu")),
            has_fast_math: $has_fast_math,
            race: $name,
        }),*]
    };
}

/// Each name is followed by whether its kernel has `fast_math`, and so its baseline too.
pub const WORKLOADS: &[Workload] = workloads! {
    rmsnorm_naive: true,
    layernorm: true,
    gelu: true,
    rope: true,
    q8_naive: true,
    gemv_array: true,
    sgemm: true,
    softmax: true,
    attention: true,
    gemv_q4: true,
    stencil_3d: false,
    spmv: false,
    sha256: false,
    transpose: false,
    convolution: true,
};

impl Race<'_> {
    fn input<T: Pod>(&self, len: usize, element: impl Fn(usize) -> T) -> Result<Buffer<T>> {
        repeated(self.queue, len, PERIOD, element)
    }

    fn noise(&self, len: usize, seed: u32) -> Result<Buffer<f32>> {
        self.input(len, |at| noise(seed, at))
    }
}

/// Element `at` of an input whose elements are `N` numbers each.
fn halves<const N: usize>(number: fn(u32, usize) -> f32, seed: u32, at: usize) -> [bf16; N] {
    from_fn(|j| bf16::from_f32(number(seed, at * N + j)))
}

fn rmsnorm_naive(race: &Race<'_>) -> Result<Times> {
    let (x, w) = (race.input(TOKENS * COLUMNS, |at| drift(1, at))?, race.noise(COLUMNS, 2)?);
    let range = NdRange::new(TOKENS * 256, 256);
    race.run(
        x.len(),
        |y| race.queue.parallel_for(range, transformer::rmsnorm_naive::bind(COLUMNS, &x, &w, y)),
        range,
        || race.baseline.bind().value(COLUMNS as i32).memory(&x).memory(&w),
    )
}

fn layernorm(race: &Race<'_>) -> Result<Times> {
    let c8 = COLUMNS / 8;
    let x = race.input(TOKENS * c8, |at| B8(halves(drift, 1, at)))?;
    let w = race.input(c8, |at| B8(halves(noise, 2, at)))?;
    let b = race.input(c8, |at| B8(halves(noise, 3, at)))?;
    let range = NdRange::new(TOKENS * 256, 256);
    race.run(
        x.len(),
        |y| race.queue.parallel_for(range, transformer::layernorm::bind(c8, &x, &w, &b, y)),
        range,
        || race.baseline.bind().value(c8 as i32).memory(&x).memory(&w).memory(&b),
    )
}

fn gelu(race: &Race<'_>) -> Result<Times> {
    let x = race.input(TOKENS * COLUMNS, |at| bf16::from_f32(drift(1, at)))?;
    race.run(
        x.len(),
        |y| race.queue.parallel_for(x.len(), transformer::gelu::bind(&x, y)),
        NdRange::new(x.len() / 8, 256),
        || race.baseline.bind().value(x.len() as i32 / 8).memory(&x),
    )
}

fn rope(race: &Race<'_>) -> Result<Times> {
    let table = race.input(TOKENS * 64, |at| <[f32; 2]>::from((2.0 * noise(1, at)).sin_cos()))?;
    let x = race.input(TOKENS * HEADS * 64, |at| halves::<2>(noise, 2, at))?;
    race.run(
        x.len(),
        |y| race.queue.parallel_for([TOKENS, HEADS, 64], transformer::rope::bind(&table, &x, y)),
        NdRange::new([TOKENS, HEADS * 16], [1, 256]),
        || race.baseline.bind().value(HEADS as i32).memory(&table).memory(&x),
    )
}

fn q8_naive(race: &Race<'_>) -> Result<Times> {
    let nb = INPUTS / 32;
    let scale = |seed, at| f16::from_f32(noise(seed, at) / 64.0);
    let bytes = |seed, at: usize| from_fn(|j| bits(seed, at * 32 + j) as i8);
    let w = race.input(OUTPUTS * nb, |at| Q8 { d: scale(1, at), qs: bytes(2, at) })?;
    let x = race.input(nb, |at| Q81 { d: scale(3, at), s: scale(4, at), qs: bytes(5, at) })?;
    let range = NdRange::new(OUTPUTS * 32, 128);
    race.run(
        OUTPUTS,
        |y| race.queue.parallel_for(range, transformer::q8_naive::bind(nb, &w, &x, y)),
        range,
        || race.baseline.bind().value(nb as i32).memory(&w).memory(&x),
    )
}

fn gemv_array(race: &Race<'_>) -> Result<Times> {
    let k8 = INPUTS / 8;
    let w = race.input(OUTPUTS * k8, |at| halves::<8>(noise, 1, at))?;
    let x = race.input(k8, |at| halves::<8>(noise, 2, at))?;
    let range = NdRange::new(OUTPUTS * 32, 128);
    race.run(
        OUTPUTS,
        |y| race.queue.parallel_for(range, transformer::gemv_array::bind(k8, &w, &x, y)),
        range,
        || race.baseline.bind().value(k8 as i32).memory(&w).memory(&x),
    )
}

fn sgemm(race: &Race<'_>) -> Result<Times> {
    let n = SGEMM_SIDE;
    let matrix = |seed| race.input(n * n / 4, |at| F4(from_fn(|j| noise(seed, at * 4 + j))));
    let (a, b) = (matrix(1)?, matrix(2)?);
    let range = NdRange::new([n / 128, n / 128 * 256], [1, 256]);
    race.run(
        a.len(),
        |c| {
            let kernel =
                transformer::sgemm::<16>::bind(n, &a, &b, c, local(16 * 128), local(16 * 32));
            race.queue.parallel_for(range, kernel)
        },
        range,
        || race.baseline.bind().value(n as i32).memory(&a).memory(&b),
    )
}

fn softmax(race: &Race<'_>) -> Result<Times> {
    let x = race.input(TOKENS * COLUMNS, |at| drift(1, at))?;
    let range = NdRange::new(TOKENS * 256, 256);
    race.run(
        x.len(),
        |y| race.queue.parallel_for(range, assorted::softmax::bind(COLUMNS, &x, y)),
        range,
        || race.baseline.bind().value(COLUMNS as i32).memory(&x),
    )
}

fn attention(race: &Race<'_>) -> Result<Times> {
    let queries = HEADS * SEQUENCE;
    let q = race.input(queries, |at| from_fn::<_, HEAD, _>(|d| noise(1, at * HEAD + d)))?;
    let (k, v) = (race.noise(queries * HEAD, 2)?, race.noise(queries * HEAD, 3)?);
    let (range, tile) = (NdRange::new([HEADS, SEQUENCE], [1, 128]), local(KEYS * HEAD));
    race.run(
        queries,
        |out| {
            let kernel = assorted::attention::bind(SEQUENCE, &q, &k, &v, out, tile, tile);
            race.queue.parallel_for(range, kernel)
        },
        range,
        || race.baseline.bind().value(SEQUENCE as i32).memory(&q).memory(&k).memory(&v),
    )
}

fn gemv_q4(race: &Race<'_>) -> Result<Times> {
    let words = INPUTS / 8;
    let w = race.input(OUTPUTS * words, |at| bits(1, at))?;
    let scales = race.input(w.len() / 16, |at| f16::from_f32(noise(2, at) / 8.0))?;
    let x = race.input(INPUTS, |at| f16::from_f32(noise(3, at)))?;
    let range = NdRange::new(OUTPUTS * 32, 128);
    race.run(
        OUTPUTS,
        |y| race.queue.parallel_for(range, assorted::gemv_q4::bind(words, &w, &scales, &x, y)),
        range,
        || race.baseline.bind().value(words as i32).memory(&w).memory(&scales).memory(&x),
    )
}

fn stencil_3d(race: &Race<'_>) -> Result<Times> {
    let [nz, ny, nx] = BOX;
    let u = race.noise(nz * ny * nx, 1)?;
    race.run(
        u.len(),
        |next| race.queue.parallel_for(BOX, assorted::stencil_3d::bind(&u, next)),
        NdRange::new([nz, ny, nx / 4], [1, 8, 32]),
        || race.baseline.bind().value(nz as i32).value(ny as i32).value(nx as i32 / 4).memory(&u),
    )
}

/// A row has from 16 to 111 entries, in runs of eight neighbouring columns.
fn spmv(race: &Race<'_>) -> Result<Times> {
    let mut starts = vec![0];
    for row in 0..SPARSE_ROWS {
        starts.push(starts[row] + 16 + bits(1, row) % 96);
    }
    let entries = starts[SPARSE_ROWS] as usize;
    let starts = Buffer::from_slice(race.queue, &starts)?;
    let column = |at: usize| bits(2, at / 8) % (SPARSE_ROWS as u32 - 8) + at as u32 % 8;
    let (columns, values) = (race.input(entries, column)?, race.noise(entries, 3)?);
    let (x, range) = (race.noise(SPARSE_ROWS, 4)?, NdRange::new(SPARSE_ROWS * 32, 256));
    race.run(
        SPARSE_ROWS,
        |y| race.queue.parallel_for(range, assorted::spmv::bind(&starts, &columns, &values, &x, y)),
        range,
        || race.baseline.bind().memory(&starts).memory(&columns).memory(&values).memory(&x),
    )
}

fn sha256(race: &Race<'_>) -> Result<Times> {
    let blocks = race.input(MESSAGES, |at| from_fn::<_, 16, _>(|j| bits(1, at * 16 + j)))?;
    race.run(
        MESSAGES,
        |digests| race.queue.parallel_for(MESSAGES, assorted::sha256::bind(&blocks, digests)),
        NdRange::new(MESSAGES, 256),
        || race.baseline.bind().value(MESSAGES as i32).memory(&blocks),
    )
}

fn transpose(race: &Race<'_>) -> Result<Times> {
    let [rows, cols] = IMAGE;
    let (from, range) = (race.noise(rows * cols, 1)?, NdRange::new([rows / 4, cols], [8, 32]));
    race.run(
        from.len(),
        |to| {
            let kernel = assorted::transpose::bind(rows, cols, &from, to, local(32 * 33));
            race.queue.parallel_for(range, kernel)
        },
        range,
        || race.baseline.bind().value(rows as i32).value(cols as i32).memory(&from),
    )
}

fn convolution(race: &Race<'_>) -> Result<Times> {
    let [height, width] = IMAGE;
    let (image, weights) = (race.noise(height * width, 1)?, race.noise(TAPS * TAPS, 2)?);
    let range = NdRange::new(IMAGE, [BLOCK, BLOCK]);
    race.run(
        image.len(),
        |out| {
            let kernel = assorted::convolution::bind(&image, &weights, out, local(SPAN * SPAN));
            race.queue.parallel_for(range, kernel)
        },
        range,
        || {
            let sizes = race.baseline.bind().value(height as i32).value(width as i32);
            sizes.memory(&image).memory(&weights)
        },
    )
}
