//! The cube of a small matrix, written in two ways.

use sycl::prelude::*;

#[device]
fn product<const N: usize>(a: [[f32; N]; N], b: [[f32; N]; N]) -> [[f32; N]; N] {
    core::array::from_fn(|i| core::array::from_fn(|j| (0..N).map(|k| a[i][k] * b[k][j]).sum()))
}

#[kernel]
pub fn by_from_fn<const N: usize>(x: &[u32], out: &mut u64) {
    let a: [[f32; N]; N] =
        core::array::from_fn(|i| core::array::from_fn(|j| x[(i + j) % 16] as f32));
    *out = product(product(a, a), a)[x[1] as usize][2] as u64;
}

#[device]
fn looped<const N: usize>(a: &[[f32; N]; N], b: &[[f32; N]; N]) -> [[f32; N]; N] {
    let mut c = [[0.0; N]; N];
    for i in 0..N {
        for j in 0..N {
            for k in 0..N {
                c[i][j] += a[i][k] * b[k][j]
            }
        }
    }
    c
}

#[kernel]
pub fn by_loops<const N: usize>(x: &[u32], out: &mut u64) {
    let mut a = [[0.0; N]; N];
    for i in 0..N {
        for j in 0..N {
            a[i][j] = x[(i + j) % 16] as f32
        }
    }
    *out = looped(&looped(&a, &a), &a)[x[1] as usize][2] as u64;
}
