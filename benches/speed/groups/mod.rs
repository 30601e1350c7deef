//! Kernels with work-groups on each CPU device, against the same algorithms in DPC++ and in OpenCL C.

mod kernels;
mod race;
mod workloads;

use sycl::prelude::*;

use self::race::{Race, Rival};
use self::workloads::WORKLOADS;
use crate::baselines::Baseline;
use crate::child::Child;
use crate::measure::geometric_means;
use crate::report::{Report, Unit};
use crate::{Result, unless_missing};

/// Its job is a workload's name, a space, and the device's backend and name.
const CHILD: Child = Child("SYCL_BENCH_GROUPS");
const BUDGET: &str = "a budget of 1 s";

/// Commas would separate jobs.
fn label_of(device: &Device) -> String {
    format!("{} {}", device.backend(), device.name()).replace(',', "")
}

pub fn as_a_child() -> Option<Result> {
    let jobs = CHILD.jobs()?;
    Some(jobs.iter().try_for_each(|job| {
        let (name, label) = job.split_once(' ').ok_or("a job names no device")?;
        let (_, workload) = WORKLOADS.iter().find(|it| it.0 == name).ok_or("a job is unknown")?;
        let devices = sycl::devices()?;
        let device = devices.iter().find(|it| label_of(it) == label);
        let queue = &Queue::new(device.ok_or("a new process does not find the device")?)?;
        Child::send(&[workload(&Race { name, queue, rival: &Rival::Budget })?])
    }))
}

pub fn run(report: &mut Report) -> Result {
    let devices = sycl::devices()?;
    let cpus = || devices.iter().filter(|it| it.has(Aspect::Cpu));
    for device in cpus() {
        race(device, "DPC++", || Baseline::dpcpp().map(Rival::Dpcpp), report)?;
        // The native CPU races each driver, and a driver races only itself.
        for driver in cpus().filter(|it| it.backend() == Backend::OpenCl) {
            if driver == device || device.backend() == Backend::ExtOneapiNativeCpu {
                let baseline = format!("OpenCL C on {}", driver.platform().name());
                race(device, &baseline, || Rival::opencl_c(driver), report)?;
            }
        }
        first_launches(device, report)?;
    }
    Ok(())
}

fn race(
    device: &Device,
    baseline: &str,
    rival: impl FnOnce() -> Result<Rival>,
    report: &mut Report,
) -> Result {
    let title = |name: &str| format!("groups, {name}");
    let wanted =
        Vec::from_iter(WORKLOADS.iter().filter(|it| report.wants(device, &title(it.0), baseline)));
    if wanted.is_empty() {
        return Ok(());
    }
    let Some(rival) = &unless_missing(baseline, rival()) else { return Ok(()) };
    let (queue, mut rows) = (&Queue::new(device)?, Vec::new());
    for (name, workload) in wanted {
        match workload(&Race { name, queue, rival }) {
            Ok(medians) => {
                report.add(device, &title(name), baseline, Unit::Microseconds(1), medians);
                rows.push(medians);
            }
            Err(why) => report.fail(&title(name), &why),
        }
    }
    if rows.len() > 1 {
        let title = title(&format!("geometric mean of these {}", rows.len()));
        report.add(device, &title, baseline, Unit::Microseconds(1), geometric_means(&rows));
    }
    Ok(())
}

/// Times each kernel's first launch and its wait, in a process of its own with empty caches.
fn first_launches(device: &Device, report: &mut Report) -> Result {
    for (name, _) in WORKLOADS {
        let title = format!("groups, cold {name}");
        if report.wants(device, &title, BUDGET) {
            let folder = tempfile::tempdir()?;
            let path = folder.path().to_str().ok_or("the temporary folder's name is not UTF-8")?;
            let caches = [("SYCL_CACHE_DIR", path), ("POCL_CACHE_DIR", path)];
            CHILD.run(
                &[&format!("{name} {}", label_of(device))],
                &caches,
                report,
                |report, _, times| {
                    report.add(device, &title, BUDGET, Unit::Milliseconds, times[0]);
                },
            );
        }
    }
    Ok(())
}
