//! A new process's first launch, from a warm cache and from a bundle.

use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use sycl::prelude::*;
use sycl::{BundleBuilder, BundleFile, CodeOrigin};

use crate::measure::{Medians, median};
use crate::report::{Report, Unit};
use crate::{Arrays, Result, tiny};

/// Set in the child, to a bundle's path or to nothing.
const CHILD: &str = "SYCL_BENCH_FIRST_LAUNCH";
const PROCESSES: usize = 5;
const BUDGET_SECONDS: f64 = 3e-3;

/// Prints the seconds of all that a launch adds to a program that has a context, and whether NVRTC was loaded.
pub fn as_a_child() -> Option<Result> {
    let bundle = env::var_os(CHILD)?;
    let measure = || {
        let start = Instant::now();
        if !bundle.is_empty() {
            // SAFETY: the parent has just built it.
            unsafe { BundleFile::read(&bundle)?.install() };
        }
        let installing = start.elapsed();
        let queue = Queue::new(&sycl::default_device()?)?;
        let (mut arrays, start) = (Arrays::new(&queue)?, Instant::now());
        arrays.launch(&queue).and_then(|()| Ok(queue.wait()?))?;
        let seconds = (installing + start.elapsed()).as_secs_f64();
        println!("{seconds} {}", fs::read_to_string("/proc/self/maps")?.contains("libnvrtc"));
        if bundle.is_empty()
            == matches!(queue.kernel_device_info(tiny::ID)?.origin(), CodeOrigin::Image(_))
        {
            return Err("the launch did not take its code from the bundle".into());
        }
        Arrays::check(&arrays.a.to_vec()?)
    };
    Some(measure())
}

pub fn run(device: &Device, report: &mut Report) -> Result {
    let (folder, baseline) = (tempfile::tempdir()?, "a budget of 3 ms");
    let file = folder.path().join("tiny.sycl");
    for (title, bundle) in
        [("first launch, warm cache", "".as_ref()), ("first launch, bundle", file.as_os_str())]
    {
        if !report.wants(device, title, baseline) {
            continue;
        }
        BundleBuilder::new()
            .kernel(tiny::ID)
            .target(device.architecture().into())
            .build()?
            .write(&file)?;
        let child = |_| {
            let mut command = Command::new(env::current_exe()?);
            command
                .env(CHILD, bundle)
                .env("SYCL_CACHE_DIR", folder.path())
                .env("ONEAPI_DEVICE_SELECTOR", "cuda:0");
            let output = command.output()?;
            let printed = String::from_utf8(output.stdout)?;
            let printed = printed.split_once(' ').filter(|_| output.status.success());
            let (seconds, loaded) =
                printed.ok_or_else(|| String::from_utf8_lossy(&output.stderr).into_owned())?;
            Ok((seconds.parse()?, loaded.trim() == "true"))
        };
        // The first fills the cache.
        let samples: Vec<(f64, bool)> = (0..=PROCESSES).map(child).collect::<Result<_>>()?;
        let ours = median(samples[1..].iter().map(|sample| sample.0).collect());
        let title = if samples[1..].iter().any(|sample| sample.1) {
            &format!("{title}, NVRTC loaded")
        } else {
            title
        };
        report.add(
            device,
            title,
            baseline,
            Unit::Microseconds(1),
            Medians { ours, baseline: BUDGET_SECONDS },
        );
    }
    Ok(())
}
