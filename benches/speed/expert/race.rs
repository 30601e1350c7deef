//! Times one kernel and its baseline on the same queue and inputs, and compares their results.

use std::time::Duration;

use sycl::prelude::*;
use sycl::{Kernel, KernelArguments, KernelBundle, KernelSource};

use super::data::{Element, expect_alike};
use super::workloads::Workload;
use crate::Result;
use crate::measure::{Medians, compare_within, seconds};

/// A sample has enough launches to take this long, which hides the first one's latency.
const SAMPLE_SECONDS: f64 = 3e-3;
const PATIENCE: Duration = Duration::from_millis(300);

pub struct Times {
    /// The seconds of one launch.
    pub run: Medians,
    /// The seconds from source to a loaded kernel.
    pub compile: Medians,
}

pub struct Race<'a> {
    pub queue: &'a Queue,
    pub baseline: Kernel,
    /// The seconds that it took to compile and load the baseline.
    build_seconds: f64,
}

impl<'a> Race<'a> {
    pub fn new(queue: &'a Queue, workload: &Workload) -> Result<Self> {
        let start = std::time::Instant::now();
        let option = if workload.has_fast_math { "--use_fast_math" } else { "" };
        let source = KernelSource::cuda(workload.source).option(option);
        // SAFETY: the source has only a kernel.
        let baseline =
            unsafe { KernelBundle::from_source(queue, &source)? }.kernel(workload.name)?;
        Ok(Self { queue, baseline, build_seconds: start.elapsed().as_secs_f64() })
    }

    /// Each side writes a result of `len` elements. `ours` launches our kernel. The baseline runs over
    /// `range`, and takes what `inputs` binds and then its result.
    pub fn run<'b, T: Element, const D: usize>(
        &self,
        len: usize,
        mut ours: impl FnMut(&mut Buffer<T>) -> sycl::Result<Event>,
        range: NdRange<D>,
        inputs: impl Fn() -> KernelArguments<'b>,
    ) -> Result<Times> {
        let queue = self.queue;
        let (mut result, mut expected) = (Buffer::zeroed(queue, len)?, Buffer::zeroed(queue, len)?);
        queue.wait()?;
        let mut ours = |launches: usize| -> Result {
            (0..launches).try_for_each(|_| ours(&mut result).map(drop))?;
            Ok(queue.wait()?)
        };
        let mut theirs = |launches: usize| -> Result {
            for _ in 0..launches {
                // SAFETY: each workload gives its baseline's arguments and range, for which it stays
                // within the buffers.
                unsafe { queue.launch(range, inputs().memory(&mut expected))? };
            }
            Ok(queue.wait()?)
        };
        let first = [seconds(|| ours(1))?, self.build_seconds + seconds(|| theirs(1))?];
        let warm = [seconds(|| ours(1))?, seconds(|| theirs(1))?];
        let compile = Medians { ours: first[0] - warm[0], baseline: first[1] - warm[1] };
        let launches = (SAMPLE_SECONDS / warm[1]).ceil();
        let sample =
            compare_within(PATIENCE, || ours(launches as usize), || theirs(launches as usize))?;
        expect_alike(&result, &expected)?;
        let run = Medians { ours: sample.ours / launches, baseline: sample.baseline / launches };
        Ok(Times { run, compile })
    }
}
