//! Plain, safe kernels against an expert's CUDA C++: the time to run them, and the time to compile them.
//!
//! The races run in a child process. There nothing has been compiled yet and every cache is off, and
//! after a failure, which may ruin a CUDA context, a new child runs the remaining races.

#[allow(clippy::needless_range_loop, clippy::manual_memcpy, clippy::too_many_arguments)]
mod assorted;
mod data;
mod race;
#[allow(clippy::needless_range_loop)]
mod transformer;
mod workloads;

use std::env;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use sycl::prelude::*;

use self::race::{Race, Times};
use self::workloads::{WORKLOADS, Workload};
use crate::Result;
use crate::measure::Medians;
use crate::report::{Report, Unit};

/// Set in the child, to the names of its workloads with commas between them.
const CHILD: &str = "SYCL_BENCH_EXPERT";
const RUN_BASELINE: &str = "an expert's CUDA C++";
const COMPILE_BASELINE: &str = "NVRTC";

/// Prints a line of seconds for each workload, and stops at the first that fails.
pub fn as_a_child() -> Option<Result> {
    let names = env::var(CHILD).ok()?;
    let measure = || {
        let queue = Queue::new(&sycl::default_device()?)?;
        // The first compile of a process also loads NVRTC, which neither side should pay for.
        crate::Arrays::new(&queue)?.launch(&queue)?;
        queue.wait()?;
        for workload in WORKLOADS.iter().filter(|it| names.split(',').any(|name| name == it.name)) {
            let Times { run, compile } = (workload.race)(&Race::new(&queue, workload)?)?;
            let seconds = [run.ours, run.baseline, compile.ours, compile.baseline];
            println!("{CHILD} {}", serde_json::to_string(&seconds)?);
        }
        Ok(())
    };
    Some(measure())
}

/// Runs the workloads in one child, and gives each one's times to `done` as they come. If the child
/// fails, it has printed why.
fn in_a_child(workloads: &[&Workload], mut done: impl FnMut(Times)) -> Result {
    let mut child = Command::new(env::current_exe()?)
        .env(CHILD, Vec::from_iter(workloads.iter().map(|it| it.name)).join(","))
        .env("ONEAPI_DEVICE_SELECTOR", "cuda:0")
        .env("SYCL_CACHE_PERSISTENT", "0")
        .env("CUDA_CACHE_DISABLE", "1")
        .stdout(Stdio::piped())
        .spawn()?;
    for line in BufReader::new(child.stdout.take().ok_or("the child has no output")?).lines() {
        if let Some(seconds) = line?.strip_prefix(CHILD) {
            let seconds: [[f64; 2]; 2] = bytemuck::cast(serde_json::from_str::<[f64; 4]>(seconds)?);
            let [run, compile] = seconds.map(|[ours, baseline]| Medians { ours, baseline });
            done(Times { run, compile });
        }
    }
    let status = child.wait()?;
    if status.success() { Ok(()) } else { Err(format!("its process ended with {status}").into()) }
}

fn compile_title(name: &str) -> String {
    format!("compile {name}")
}

/// The ratio of the two means is the geometric mean of the ratios.
fn geometric_means(rows: &[Medians]) -> Medians {
    let mean = |side: fn(&Medians) -> f64| {
        (rows.iter().map(|it| side(it).ln()).sum::<f64>() / rows.len() as f64).exp()
    };
    Medians { ours: mean(|it| it.ours), baseline: mean(|it| it.baseline) }
}

pub fn run(device: &Device, report: &mut Report) {
    let wants = |report: &Report, name: &str| {
        [(name, RUN_BASELINE), (&compile_title(name), COMPILE_BASELINE)]
            .map(|(title, baseline)| report.wants(device, title, baseline))
    };
    let wanted =
        Vec::from_iter(WORKLOADS.iter().filter(|it| wants(report, it.name).contains(&true)));
    let (mut runs, mut compiles, mut next) = (Vec::new(), Vec::new(), 0);
    while next < wanted.len() {
        let outcome = in_a_child(&wanted[next..], |times| {
            let name = wanted[next].name;
            let [wants_run, wants_compile] = wants(report, name);
            if wants_run {
                report.add(device, name, RUN_BASELINE, Unit::Microseconds(1), times.run);
                runs.push(times.run);
            }
            compiles.extend(wants_compile.then(|| (compile_title(name), times.compile)));
            next += 1;
        });
        if let Err(why) = outcome {
            report.fail(wanted.get(next).map_or("the end of the races", |it| it.name), &why);
            next += 1;
        }
    }
    if runs.len() > 1 {
        let title = format!("geometric mean of these {}", runs.len());
        report.add(device, &title, RUN_BASELINE, Unit::Microseconds(1), geometric_means(&runs));
    }
    for (title, seconds) in compiles {
        report.add(device, &title, COMPILE_BASELINE, Unit::Milliseconds, seconds);
    }
}
