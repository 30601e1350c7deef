//! The data and the launch of each kernel. `dpcpp.cpp` has the same shapes.

use sycl::local;
use sycl::prelude::*;

use super::kernels::*;
use super::race::{Race, Work};
use crate::Result;
use crate::kernels::{BINS, TILE, histogram, matmul};
use crate::measure::Medians;
use crate::workloads::pattern;

/// The size of each group that has one dimension.
const GROUP: usize = 256;
const HISTOGRAM_GROUPS: usize = 64;

pub type Workload = fn(&Race<'_>) -> Result<Medians>;

/// Each name is also that of the baselines' kernels.
pub const WORKLOADS: [(&str, Workload); 7] = [
    ("matmul", |race| {
        let (n, tile) = (512, local(TILE * TILE));
        let (range, inputs) = (square(n), [1, 2].map(|seed| pattern(n * n, seed, f32::from)));
        race.run(Work::exact(n, range, &inputs, n * n), |queue, [a, b], c| {
            queue.parallel_for(range, matmul::bind(n, a, b, c, tile, tile))
        })
    }),
    ("histogram", |race| {
        let (n, range) = (1 << 21, NdRange::new(HISTOGRAM_GROUPS * BINS, BINS));
        let inputs = [Vec::from_iter((0..n as u32).map(|at| at.wrapping_mul(0x9E37_79B9) >> 11))];
        let work = Work { accumulates: true, ..Work::exact(n, range, &inputs, BINS) };
        race.run(work, |queue, [values], bins| {
            queue.parallel_for(range, histogram::bind(values, bins, local(BINS)))
        })
    }),
    ("tree_reduction", |race| {
        let n = 1 << 20;
        let (range, inputs) = (NdRange::new(n, GROUP), [pattern(n, 1, f32::from)]);
        race.run(Work::exact(n, range, &inputs, n / GROUP), |queue, [values], sums| {
            queue.parallel_for(range, tree_reduction::bind(values, sums, local(GROUP)))
        })
    }),
    ("barrier_scan", |race| {
        let n = 1 << 20;
        let (range, inputs) = (NdRange::new(n, GROUP), [pattern(n, 1, u32::from)]);
        race.run(Work::exact(n, range, &inputs, n), |queue, [values], prefixes| {
            queue.parallel_for(range, barrier_scan::bind(values, prefixes, local(GROUP)))
        })
    }),
    ("library_scan", |race| {
        let n = 1 << 20;
        let (range, inputs) = (NdRange::new(n, GROUP), [pattern(n, 1, u32::from)]);
        race.run(Work::exact(n, range, &inputs, n), |queue, [values], prefixes| {
            queue.parallel_for(range, library_scan::bind(values, prefixes))
        })
    }),
    ("softmax", |race| {
        let n = 1024;
        let inputs = [Vec::from_iter((0..n * n).map(|at| 4.0 * (at as f32).sin()))];
        let range = NdRange::new(n * GROUP, GROUP);
        let work = Work { tolerance: Some(1e-5), ..Work::exact(n, range, &inputs, n * n) };
        race.run(work, |queue, [x], y| queue.parallel_for(range, softmax::bind(n, x, y)))
    }),
    ("tiled_stencil", |race| {
        let (n, tile) = (2048, local(PADDED * PADDED));
        let (range, inputs) = (square(n), [pattern(n * n, 1, f32::from)]);
        race.run(Work::exact(n, range, &inputs, n * n), |queue, [plate], next| {
            queue.parallel_for(range, tiled_stencil::bind(n, plate, next, tile))
        })
    }),
];

fn square(side: usize) -> NdRange<2> {
    NdRange::new([side, side], [TILE, TILE])
}
