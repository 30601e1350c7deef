//! The time to compile kernels that are short as source, and huge once everything is inlined and unrolled.
//!
//! It needs NVRTC, and no GPU.

#[allow(clippy::needless_range_loop)]
mod curve;
#[allow(clippy::needless_range_loop)]
mod products;

use std::ffi::{CStr, CString};

use sycl::prelude::*;
use sycl::{BundleBuilder, KernelId};

use crate::child::{Child, ON_CUDA};
use crate::measure::Medians;
use crate::report::{Report, Unit};
use crate::{Result, unless_missing};

const CHILD: Child = Child("SYCL_BENCH_GROWTH");

struct Case {
    title: &'static str,
    kernel: KernelId,
    baseline: &'static str,
    compile_baseline: fn() -> Result,
}

const CASES: [Case; 2] = [
    Case {
        title: "growth with nested from_fn",
        kernel: products::by_from_fn::<16>::ID,
        baseline: "the same as loops",
        compile_baseline: || build(products::by_loops::<16>::ID),
    },
    Case {
        title: "growth with 96 Montgomery products",
        kernel: curve::multiple::ID,
        baseline: "the same in C",
        compile_baseline: || nvrtc(&CString::new(include_str!("../baselines/curve.cu"))?),
    },
];

fn build(kernel: KernelId) -> Result {
    BundleBuilder::new().kernel(kernel).target("nvidia_gpu_sm_90".parse()?).build()?;
    Ok(())
}

/// Compiles for the same GPU as `build`, with the newest NVRTC up to version 13.
fn nvrtc(source: &CStr) -> Result {
    sycl::ext::oneapi::backend::cuda::compile(&"a baseline", source, &[], 90, 13)?;
    Ok(())
}

/// The processor time that `work` takes in this process, to which a busy machine adds little.
fn cpu_seconds(work: impl FnOnce() -> Result) -> Result<f64> {
    let now = || {
        let mut time = libc::timespec::default();
        // SAFETY: the pointer is to a live value.
        unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &raw mut time) };
        time.tv_sec as f64 + time.tv_nsec as f64 * 1e-9
    };
    let start = now();
    work().map(|()| now() - start)
}

pub fn as_a_child() -> Option<Result> {
    let jobs = CHILD.jobs()?;
    let measure = || {
        // The first compile of a process also loads NVRTC, which neither side should pay for.
        build(products::by_loops::<2>::ID)?;
        for case in CASES.iter().filter(|it| jobs.iter().any(|job| job == it.title)) {
            let (ours, baseline) =
                (cpu_seconds(|| build(case.kernel))?, cpu_seconds(case.compile_baseline)?);
            Child::send(&[Medians { ours, baseline }])?;
        }
        Ok(())
    };
    Some(measure())
}

/// The rows are listed under `host`, the processor that compiles.
pub fn run(host: &Device, report: &mut Report) {
    let wanted = CASES.iter().filter(|it| report.wants(host, it.title, it.baseline));
    let jobs = Vec::from_iter(wanted.map(|it| it.title));
    if jobs.is_empty() || unless_missing("The growth of compile times", nvrtc(c"")).is_none() {
        return;
    }
    CHILD.run(&jobs, ON_CUDA, report, |report, title, times| {
        for case in CASES.iter().filter(|it| it.title == title) {
            report.add(host, title, case.baseline, Unit::Milliseconds, times[0]);
        }
    });
}
