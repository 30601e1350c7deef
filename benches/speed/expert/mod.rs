//! Plain, safe kernels against an expert's CUDA C++: the time to run them, and the time to compile them.

#[allow(clippy::needless_range_loop, clippy::manual_memcpy, clippy::too_many_arguments)]
mod assorted;
mod data;
mod race;
#[allow(clippy::needless_range_loop)]
mod transformer;
mod workloads;

use sycl::prelude::*;

use self::race::{Race, Times};
use self::workloads::WORKLOADS;
use crate::child::{Child, ON_CUDA};
use crate::measure::geometric_means;
use crate::report::{Report, Unit};
use crate::{Arrays, Result};

const CHILD: Child = Child("SYCL_BENCH_EXPERT");
const RUN_BASELINE: &str = "an expert's CUDA C++";
const COMPILE_BASELINE: &str = "NVRTC";

pub fn as_a_child() -> Option<Result> {
    let jobs = CHILD.jobs()?;
    let measure = || {
        let queue = Queue::new(&sycl::default_device()?)?;
        // The first compile of a process also loads NVRTC, which neither side should pay for.
        Arrays::new(&queue)?.launch(&queue)?;
        queue.wait()?;
        for workload in WORKLOADS.iter().filter(|it| jobs.iter().any(|job| job == it.name)) {
            let Times { run, compile } = (workload.race)(&Race::new(&queue, workload)?)?;
            Child::send(&[run, compile])?;
        }
        Ok(())
    };
    Some(measure())
}

pub fn run(device: &Device, report: &mut Report) {
    let compile_title = |name: &str| format!("compile {name}");
    let wants = |report: &Report, name: &str| {
        [(name, RUN_BASELINE), (&compile_title(name), COMPILE_BASELINE)]
            .map(|(title, baseline)| report.wants(device, title, baseline))
    };
    let names = WORKLOADS.iter().map(|it| it.name);
    let jobs = Vec::from_iter(names.filter(|name| wants(report, name).contains(&true)));
    let (mut runs, mut compiles) = (Vec::new(), Vec::new());
    CHILD.run(&jobs, ON_CUDA, report, |report, name, times| {
        let [wants_run, wants_compile] = wants(report, name);
        if wants_run {
            report.add(device, name, RUN_BASELINE, Unit::Microseconds(1), times[0]);
            runs.push(times[0]);
        }
        compiles.extend(wants_compile.then(|| (compile_title(name), times[1])));
    });
    if runs.len() > 1 {
        let title = format!("geometric mean of these {}", runs.len());
        report.add(device, &title, RUN_BASELINE, Unit::Microseconds(1), geometric_means(&runs));
    }
    for (title, seconds) in compiles {
        report.add(device, &title, COMPILE_BASELINE, Unit::Milliseconds, seconds);
    }
}
