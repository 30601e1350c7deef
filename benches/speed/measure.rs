//! Times two ways of doing the same work.

use std::time::{Duration, Instant};

use crate::Result;

const WARM_UPS: usize = 3;
const SAMPLES: std::ops::RangeInclusive<usize> = 11..=101;
const PATIENCE: Duration = Duration::from_millis(1500);

/// The median seconds of our way and of the baseline.
#[derive(Clone, Copy)]
pub struct Medians {
    pub ours: f64,
    pub baseline: f64,
}

pub fn seconds(work: impl FnOnce() -> Result) -> Result<f64> {
    let start = Instant::now();
    work().map(|()| start.elapsed().as_secs_f64())
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// The ratio of the two means is the geometric mean of the ratios.
pub fn geometric_means(rows: &[Medians]) -> Medians {
    let mean = |side: fn(&Medians) -> f64| {
        (rows.iter().map(|it| side(it).ln()).sum::<f64>() / rows.len() as f64).exp()
    };
    Medians { ours: mean(|it| it.ours), baseline: mean(|it| it.baseline) }
}

pub fn compare(ours: impl FnMut() -> Result, baseline: impl FnMut() -> Result) -> Result<Medians> {
    compare_within(PATIENCE, ours, baseline)
}

/// Once `patience` is over, it takes no more than the least number of samples.
pub fn compare_within(
    patience: Duration,
    mut ours: impl FnMut() -> Result,
    mut baseline: impl FnMut() -> Result,
) -> Result<Medians> {
    (0..WARM_UPS).try_for_each(|_| ours().and_then(|()| baseline()))?;
    let (mut samples, start) = ([Vec::new(), Vec::new()], Instant::now());
    for round in (0..*SAMPLES.end())
        .take_while(|round| round < SAMPLES.start() || start.elapsed() < patience)
    {
        // Whichever goes second may find warmer caches, so they take turns.
        for side in [round % 2, 1 - round % 2] {
            samples[side].push(if side == 0 {
                seconds(&mut ours)?
            } else {
                seconds(&mut baseline)?
            });
        }
    }
    let [ours, baseline] = samples.map(median);
    Ok(Medians { ours, baseline })
}

/// The quickest of `count` variants.
pub fn fastest(count: usize, run: impl Fn(usize) -> Result) -> Result<usize> {
    let mut best = (f64::INFINITY, 0);
    for variant in (0..count).filter(|_| count > 1) {
        let time =
            median((0..2 * WARM_UPS + 1).map(|_| seconds(|| run(variant))).collect::<Result<_>>()?);
        best = if time < best.0 { (time, variant) } else { best };
    }
    Ok(best.1)
}
