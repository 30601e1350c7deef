//! The runtime against the hand-written code that it replaces.
//!
//! Each figure is a median of samples that alternate with its baseline's, in this one process.

mod baselines;
mod child;
mod cuda;
mod expert;
mod ffi;
mod first_launch;
mod groups;
mod growth;
mod kernels;
mod measure;
mod opencl;
mod overheads;
mod report;
mod scale;
mod workloads;

use std::path::PathBuf;

use clap::Parser;
use sycl::prelude::*;

use crate::baselines::Baseline;
use crate::measure::compare;
use crate::report::{Report, Unit};
use crate::workloads::Contest;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const SCALE: f64 = 0.4;
const TINY: usize = 256;
const LAUNCHES: usize = 1000;

/// Measures the runtime against hand-written code.
#[derive(Parser)]
#[command(bin_name = "cargo bench -p sycl-benches --")]
struct Options {
    /// Measure only what has all words of one of these, such as "cuda triad" or "rayon".
    filters: Vec<String>,
    /// Also write the figures to this file.
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Cargo passes it.
    #[arg(long, hide = true)]
    bench: bool,
}

/// The kernel of every launch that is timed for its own sake.
#[kernel]
fn tiny(scale: f64, b: &f64, c: &f64, a: &mut f64) {
    *a = b + scale * c;
}

sycl_ffi::export_kernels!(tiny);

/// Its three arrays.
struct Arrays {
    a: Buffer<f64>,
    b: Buffer<f64>,
    c: Buffer<f64>,
}

impl Arrays {
    const B: f64 = 1.5;
    const C: f64 = 2.25;

    fn new(queue: &Queue) -> Result<Self> {
        let filled = |value| Buffer::from_slice(queue, &[value; TINY]);
        Ok(Self { a: filled(0.0)?, b: filled(Self::B)?, c: filled(Self::C)? })
    }

    fn launch(&mut self, queue: &Queue) -> Result {
        queue.parallel_for(TINY, tiny::bind(SCALE, &self.b, &self.c, &mut self.a))?;
        Ok(())
    }

    fn check(result: &[f64]) -> Result {
        let is_right = result.iter().all(|&a| a == Self::B + SCALE * Self::C);
        if is_right { Ok(()) } else { Err("a triad's result is wrong".into()) }
    }
}

/// One side of a race between launches: it starts one, or with `true` waits for all.
trait Launcher: FnMut(bool) -> Result {}
impl<F: FnMut(bool) -> Result> Launcher for F {}

impl Report {
    /// Times launches back to back, or each with a wait. Returns whether it was asked to.
    fn race(
        &mut self,
        device: &Device,
        [title, baseline]: [&str; 2],
        ours: impl Launcher,
        theirs: impl Launcher,
    ) -> Result<bool> {
        fn sample(each_waits: bool, mut side: impl Launcher) -> impl FnMut() -> Result {
            move || {
                (0..LAUNCHES).try_for_each(|_| {
                    side(false).and_then(|()| if each_waits { side(true) } else { Ok(()) })
                })?;
                side(true)
            }
        }
        let (is_wanted, each_waits) =
            (self.wants(device, title, baseline), title.ends_with("and wait"));
        if is_wanted {
            let medians = compare(sample(each_waits, ours), sample(each_waits, theirs))?;
            self.add(device, title, baseline, Unit::Microseconds(LAUNCHES), medians);
        }
        Ok(is_wanted)
    }
}

fn launcher<'a>(queue: &'a Queue, arrays: &'a mut Arrays) -> impl Launcher {
    move |waits| if waits { Ok(queue.wait()?) } else { arrays.launch(queue) }
}

fn unless_missing<T>(what: &str, found: Result<T>) -> Option<T> {
    found.inspect_err(|why| println!("\n{what} is skipped: {why}")).ok()
}

fn first_device(backend: Backend, suits: impl Fn(&Device) -> bool) -> Result<Device> {
    let platforms = sycl::platforms_of(backend)?;
    Ok(platforms
        .iter()
        .flat_map(Platform::devices)
        .find(|it| suits(it))
        .ok_or("there is no such device")?
        .clone())
}

fn run(report: &mut Report) -> Result {
    let contest = |device: &Device, baseline, only, report: &mut Report| {
        Contest { queue: Queue::new(device)?, baseline, only, report }.run()
    };
    if let Some(gpu) = unless_missing("CUDA", first_device(Backend::ExtOneapiCuda, |_| true)) {
        // The children of these two would share the device's time with a context of this process.
        first_launch::run(&gpu, report)?;
        expert::run(&gpu, report);
        overheads::run(&gpu, report);
        cuda::run(&gpu, report)?;
        ffi::run(&gpu, report)?;
        scale::run(&gpu, report)?;
        if workloads::is_any_wanted(report, &["cuda"], "CUDA C++") {
            unless_missing("CUDA C++", Baseline::cuda())
                .map_or(Ok(()), |it| contest(&gpu, it, &[], report))?;
        }
    }
    for device in sycl::platforms_of(Backend::OpenCl).iter().flatten().flat_map(Platform::devices) {
        opencl::run(device, report)?;
    }
    let cpu = first_device(Backend::ExtOneapiNativeCpu, |_| true)?;
    if workloads::is_any_wanted(report, &["opencl", "native_cpu"], "DPC++")
        && let Some(baseline) = unless_missing("DPC++", Baseline::dpcpp())
    {
        let is_intels =
            |it: &Device| it.has(Aspect::Cpu) && it.platform().name().starts_with("Intel");
        let only = &["copy", "mul", "add", "triad", "sum", "dot", "nbody", "stencil", "conjugate"];
        contest(&first_device(Backend::OpenCl, is_intels)?, baseline, only, report)?;
        let mut native = Contest {
            queue: Queue::new(&cpu)?,
            baseline,
            only: &["triad_f32", "triad_f64", "sum"],
            report,
        };
        native.tiny_launch().and_then(|()| native.run())?;
    }
    contest(
        &cpu,
        Baseline::Rayon,
        &["copy", "mul", "add", "triad", "sum", "stencil", "nbody"],
        report,
    )?;
    groups::run(report)?;
    ffi::run(&cpu, report)?;
    scale::run(&cpu, report)?;
    growth::run(&cpu, report);
    Ok(())
}

fn main() -> Result {
    let children =
        [first_launch::as_a_child, expert::as_a_child, groups::as_a_child, growth::as_a_child];
    if let Some(outcome) = children.iter().find_map(|as_a_child| as_a_child()) {
        return outcome;
    }
    let (Options { filters, json, .. }, mut report) = (Options::parse(), Report::default());
    report.filters = filters
        .iter()
        .map(|it| it.to_lowercase().split_whitespace().map(String::from).collect())
        .collect();
    // What was measured before a failure is kept.
    let outcome = run(&mut report);
    if let Some(path) = json {
        std::fs::write(&path, report.to_json())
            .map_err(|why| format!("cannot write {}: {why}", path.display()))?;
    }
    outcome.and(report.outcome())
}
