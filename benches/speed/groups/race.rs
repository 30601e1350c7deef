//! Times one kernel and a rival's on the same inputs, and compares their results.

use std::time::Duration;

use bytemuck::cast_slice;
use sycl::prelude::*;
use sycl::{KernelBundle, KernelSource, Number};

use crate::Result;
use crate::baselines::Baseline;
use crate::measure::{Medians, compare_within, seconds};
use crate::workloads::expect_alike;

/// The slower side's sample has enough launches to take this long.
const SAMPLE_SECONDS: f64 = 3e-3;
const PATIENCE: Duration = Duration::from_millis(500);
const FIRST_LAUNCH_BUDGET_SECONDS: f64 = 1.0;

pub enum Rival {
    Dpcpp(Baseline),
    /// The kernels of `groups.cl`, as a driver built them.
    OpenClC(Queue, KernelBundle),
    /// The time that our first launch may take.
    Budget,
}

impl Rival {
    pub fn opencl_c(device: &Device) -> Result<Self> {
        let source = KernelSource::opencl(include_str!("../baselines/groups.cl"));
        let queue = Queue::new(device)?;
        // SAFETY: the source has only kernels and their functions.
        let bundle = unsafe { KernelBundle::from_source(&queue, &source)? };
        Ok(Self::OpenClC(queue, bundle))
    }
}

pub struct Race<'a> {
    pub name: &'a str,
    pub queue: &'a Queue,
    pub rival: &'a Rival,
}

/// What both sides launch. A rival's kernel takes the result, the inputs and the size, in that order.
pub struct Work<'a, T, const D: usize, const N: usize> {
    pub size: usize,
    pub range: NdRange<D>,
    pub inputs: &'a [Vec<T>; N],
    pub result_len: usize,
    /// Whether the kernel adds to its result, which is then zeroed before each launch.
    pub accumulates: bool,
    /// As for [`expect_alike`].
    pub tolerance: Option<f32>,
}

impl<'a, T, const D: usize, const N: usize> Work<'a, T, D, N> {
    /// Work that overwrites its result, with the same bits on both sides.
    pub fn exact(size: usize, range: NdRange<D>, inputs: &'a [Vec<T>; N], len: usize) -> Self {
        Self { size, range, inputs, result_len: len, accumulates: false, tolerance: None }
    }
}

impl<T: Number, const D: usize, const N: usize> Work<'_, T, D, N> {
    fn side<'a>(&self, queue: &'a Queue) -> Result<Side<'a, T>> {
        let inputs = self.inputs.iter().map(|it| Buffer::from_slice(queue, it));
        let inputs = inputs.collect::<sycl::Result<_>>()?;
        let result = Buffer::zeroed(queue, self.result_len)?;
        queue.wait()?;
        Ok(Side { queue, inputs, result, accumulates: self.accumulates })
    }
}

/// The buffers of a side that runs on one of our queues.
struct Side<'a, T: Number> {
    queue: &'a Queue,
    inputs: Vec<Buffer<T>>,
    result: Buffer<T>,
    accumulates: bool,
}

impl<T: Number> Side<'_, T> {
    fn sample(
        &mut self,
        launches: usize,
        launch: impl Fn(&[Buffer<T>], &mut Buffer<T>) -> sycl::Result<Event>,
    ) -> Result {
        for _ in 0..launches {
            if self.accumulates {
                self.queue.fill(&mut self.result, T::ZERO)?;
            }
            launch(&self.inputs, &mut self.result)?;
        }
        Ok(self.queue.wait()?)
    }

    fn result_bytes(&self) -> Result<Vec<u8>> {
        Ok(cast_slice(&self.result.to_vec()?).to_vec())
    }
}

impl Race<'_> {
    /// The seconds of one launch on each side. `launch` starts our kernel on the inputs and the result.
    pub fn run<T: Number, const D: usize, const N: usize>(
        &self,
        work: Work<'_, T, D, N>,
        launch: impl Fn(&Queue, &[Buffer<T>; N], &mut Buffer<T>) -> sycl::Result<Event>,
    ) -> Result<Medians> {
        let mut side = work.side(self.queue)?;
        let mut ours = |launches| {
            side.sample(launches, |inputs, result| {
                launch(self.queue, inputs.try_into().expect("each input has a buffer"), result)
            })
        };
        let (medians, expected) = match self.rival {
            Rival::Budget => {
                let ours = seconds(|| ours(1))?;
                return Ok(Medians { ours, baseline: FIRST_LAUNCH_BUDGET_SECONDS });
            }
            Rival::Dpcpp(baseline) => {
                let zeros = vec![T::ZERO; work.result_len];
                let hosts = [&zeros].into_iter().chain(work.inputs);
                let arrays = Vec::from_iter(hosts.map(|it| baseline.array(cast_slice(it))));
                // SAFETY: each workload gives the arrays that `dpcpp.cpp` expects at its size.
                let start = unsafe { baseline.starter(self.name, &arrays, work.size) };
                let wait = baseline.waiter();
                let theirs = |launches| {
                    (0..launches).for_each(|_| start(0));
                    wait()
                };
                (time_a_launch(ours, theirs)?, arrays[0].to_bytes())
            }
            Rival::OpenClC(queue, bundle) => {
                let (kernel, mut side) = (bundle.kernel(self.name)?, work.side(queue)?);
                let theirs = |launches| {
                    side.sample(launches, |inputs, result| {
                        let bound = kernel.bind().memory(result);
                        let bound = inputs.iter().fold(bound, |bound, it| bound.memory(it));
                        // SAFETY: each workload gives the arrays and the range that `groups.cl` expects
                        // at its size.
                        unsafe { queue.launch(work.range, bound.value(work.size as u64)) }
                    })
                };
                (time_a_launch(ours, theirs)?, side.result_bytes()?)
            }
        };
        expect_alike(self.name, &side.result_bytes()?, &expected, work.tolerance)?;
        Ok(medians)
    }
}

/// Each side makes the given number of launches, and waits for them.
fn time_a_launch(
    mut ours: impl FnMut(usize) -> Result,
    mut theirs: impl FnMut(usize) -> Result,
) -> Result<Medians> {
    ours(1).and_then(|()| theirs(1))?;
    let slower = seconds(|| ours(1))?.max(seconds(|| theirs(1))?);
    let launches = (SAMPLE_SECONDS / slower).ceil();
    let sample =
        compare_within(PATIENCE, || ours(launches as usize), || theirs(launches as usize))?;
    Ok(Medians { ours: sample.ours / launches, baseline: sample.baseline / launches })
}
