//! Times two ways of doing the same work.

use std::time::Instant;

use crate::Result;

const WARM_UPS: usize = 3;
const SAMPLES: usize = 41;

/// The median seconds of our way and of the baseline.
pub struct Medians {
    ours: f64,
    baseline: f64,
}

pub fn compare(
    mut ours: impl FnMut() -> Result,
    mut baseline: impl FnMut() -> Result,
) -> Result<Medians> {
    let mut samples = [Vec::new(), Vec::new()];
    for round in 0..WARM_UPS + SAMPLES {
        // Whichever goes second may find warmer caches, so they take turns.
        for side in [round % 2, 1 - round % 2] {
            let start = Instant::now();
            if side == 0 {
                ours()?
            } else {
                baseline()?
            }
            samples[side].push(start.elapsed().as_secs_f64());
        }
    }
    let [ours, baseline] = samples.map(|mut seconds| {
        seconds[WARM_UPS..].sort_by(f64::total_cmp);
        seconds[WARM_UPS + SAMPLES / 2]
    });
    Ok(Medians { ours, baseline })
}

impl Medians {
    /// Prints the time of each of a sample's `count` operations. A ratio under 1 is in our favour.
    pub fn print_time(&self, title: &str, count: usize) {
        let [ours, baseline] =
            [self.ours, self.baseline].map(|seconds| seconds * 1e6 / count as f64);
        println!(
            "  {title:<58}{ours:>9.2} µs   {baseline:>9.2} µs   {:>6.3}× the time",
            ours / baseline
        );
    }

    /// Prints the speed at which a sample moved `bytes`. A ratio over 1 is in our favour.
    pub fn print_speed(&self, title: &str, bytes: usize) {
        let [ours, baseline] =
            [self.ours, self.baseline].map(|seconds| bytes as f64 / seconds / 1e9);
        println!(
            "  {title:<58}{ours:>9.1} GB/s {baseline:>9.1} GB/s {:>6.3}× the speed",
            ours / baseline
        );
    }
}

pub fn print_heading(device: &sycl::Device, baseline: &str) {
    let (name, backend, units) = (device.name(), device.backend(), device.max_compute_units());
    println!("{name} ({backend}, {units} compute units)\n{:>69}{baseline:>20}", "sycl");
}
