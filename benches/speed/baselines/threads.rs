//! The workloads as rayon loops over slices.

use std::hint::black_box;
use std::slice;

use rayon::prelude::*;
use sycl::{Number, f16};

use super::Memory;
use crate::kernels::{Body, RATE, SOFTENING};

const CHUNK: usize = 1 << 14;

/// A float sum needs several accumulators to be vectorised.
const LANES: usize = 32;

/// Runs `work` with the widest vectors of this processor, as the native CPU runs a kernel.
fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    macro_rules! if_there_is {
        ($($feature:tt)+) => {
            #[cfg(target_arch = "x86_64")]
            if $(is_x86_feature_detected!($feature))&&+ {
                /// # Safety
                /// The processor has the features.
                $(#[target_feature(enable = $feature)])+
                fn call<R>(work: impl FnOnce() -> R) -> R {
                    work()
                }
                // SAFETY: the processor has the features.
                return unsafe { call(work) };
            }
        };
    }
    if_there_is!("avx512f" "avx512bw" "avx512dq" "avx512vl" "f16c");
    if_there_is!("avx2" "f16c");
    work()
}

/// # Safety
/// The arrays suit the workload at this size.
pub unsafe fn run(name: &str, m: &[Memory], n: usize) {
    // SAFETY: the caller's promise.
    unsafe {
        let floats = |at: usize, len| slice::from_raw_parts_mut(m[at].cast::<f32>(), len);
        match name.split_once('_') {
            Some((operation, "u8")) => stream(operation, m, n, 3_u8),
            Some((operation, "f16")) => stream(operation, m, n, f16::from_f32(3.0)),
            Some((operation, "f32")) => stream(operation, m, n, 3_f32),
            Some((operation, "f64")) => stream(operation, m, n, 3_f64),
            _ if name == "sum" => {
                floats(0, 1)[0] = floats(1, n)
                    .par_chunks(CHUNK)
                    .map(|chunk| {
                        vectorised(
                            #[inline(always)]
                            || sum(chunk),
                        )
                    })
                    .sum()
            }
            _ if name == "stencil" => stencil(floats(0, n * n), floats(1, n * n), n),
            _ if name == "nbody" => {
                nbody(floats(0, 3 * n).as_chunks_mut().0, slice::from_raw_parts(m[1].cast(), n))
            }
            _ => unreachable!("rayon has no `{name}`"),
        }
    }
}

/// # Safety
/// The three arrays have `n` elements.
unsafe fn stream<T: Number + Send + Sync>(operation: &str, m: &[Memory], n: usize, scale: T) {
    fn each<T: Number + Send + Sync>(
        [a, b, c]: [&mut [T]; 3],
        operation: impl Fn(&T, &T) -> T + Sync,
    ) {
        (a.par_chunks_mut(CHUNK), b.par_chunks(CHUNK), c.par_chunks(CHUNK))
            .into_par_iter()
            .for_each(|(a, b, c)| {
                vectorised(
                    #[inline(always)]
                    || {
                        for ((a, b), c) in a.iter_mut().zip(b).zip(c) {
                            *a = operation(b, c);
                        }
                    },
                );
            });
    }
    // SAFETY: the caller's promise.
    let arrays = [0, 1, 2].map(|at| unsafe { slice::from_raw_parts_mut(m[at].cast(), n) });
    let scale = black_box(scale);
    match operation {
        "copy" => each(arrays, |&b, _| b),
        "mul" => each(arrays, move |&b, _| scale * b),
        "add" => each(arrays, |&b, &c| b + c),
        _ => each(arrays, move |&b, &c| b + scale * c),
    }
}

#[inline(always)]
fn sum(values: &[f32]) -> f32 {
    let (mut lanes, (whole, rest)) = ([0.0; LANES], values.as_chunks::<LANES>());
    whole
        .iter()
        .for_each(|chunk| lanes.iter_mut().zip(chunk).for_each(|(lane, value)| *lane += value));
    lanes.iter().chain(rest).sum()
}

fn stencil(next: &mut [f32], plate: &[f32], n: usize) {
    next[n..n * (n - 1)].par_chunks_mut(n).enumerate().for_each(|(above, next)| {
        let [up, row, down] = [0, 1, 2].map(|it| &plate[(above + it) * n..][..n]);
        vectorised(
            #[inline(always)]
            || {
                for (((next, row), up), down) in
                    next[1..].iter_mut().zip(row.windows(3)).zip(&up[1..]).zip(&down[1..])
                {
                    *next = row[1] + RATE * (up + down + row[0] + row[2] - 4.0 * row[1]);
                }
            },
        );
    });
}

fn nbody(pulls: &mut [[f32; 3]], bodies: &[Body]) {
    pulls.par_iter_mut().zip(bodies).for_each(|(pull, own)| {
        *pull = vectorised(
            #[inline(always)]
            || {
                bodies.iter().fold([0.0; 3], |total, other| {
                    let (x, y, z) = (other.x - own.x, other.y - own.y, other.z - own.z);
                    let squared = x * x + y * y + z * z + SOFTENING;
                    let strength = other.mass / (squared * squared.sqrt());
                    [total[0] + x * strength, total[1] + y * strength, total[2] + z * strength]
                })
            },
        );
    });
}
