//! Each driver call of a workload fails in turn, in a process of its own. The run ends in an error or in
//! the right result, with no panic, hang, leak or second destroy.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, thread};

use sycl::ext::oneapi::backend::level_zero::sys::ze::*;
use sycl::prelude::*;
use sycl_tests::stand_in::{Books, Installed};
use tempfile::TempDir;

use super::workload::{Setting, workload};
use super::{hip, level_zero, opencl};
use crate::harness::{Outcome, count_in, in_child};
use crate::loading::without_drivers;

tests! {
    once:
        each_call_of_cuda_can_fail,
        each_call_of_hip_can_fail,
        each_call_of_level_zero_can_fail,
        each_call_of_opencl_can_fail;
}

/// Only one case in so many runs. It is 1 for all.
const STRIDE: &str = "SYCL_TEST_STRIDE";
const CASE: &str = "SYCL_TEST_CASE";

/// Stands for a device that stays lost: every later call fails too.
const FOR_GOOD: u32 = 0;

/// Out of memory, an invalid value, and a lost device, as for each driver.
const CUDA_STATUSES: [u32; 4] = [2, 1, 719, FOR_GOOD];

struct Driver<'a> {
    backend: Backend,
    /// The variable that names the library with the books.
    books: &'a str,
    statuses: &'a [u32],
    /// It shares no factor with the number of statuses, so that each has its turn.
    quick_stride: usize,
    prepare: &'a dyn Fn(&mut Command) -> &mut Command,
}

impl Driver<'_> {
    fn is_on_cudas_books(&self) -> bool {
        self.books == "STAND_IN_CUDA"
    }

    /// Prints the function that failed, if the workload had so many calls.
    fn run_a_case(&self) -> Outcome {
        // SAFETY: it only sets a timer, which ends a process that hangs.
        unsafe { libc::alarm(120) };
        let (books, case) = (Books::open(self.books), env::var(CASE)?.parse::<usize>()?);
        let (skipped, status) =
            (case / self.statuses.len(), self.statuses[case % self.statuses.len()]);
        match status {
            FOR_GOOD => books.fail_for_good(skipped, self.statuses[2]),
            _ => books.fail("", skipped, status),
        }
        if self.is_on_cudas_books() {
            books.hold_work(true);
        }
        let result = sycl::platforms_of(self.backend).and_then(|platforms| {
            let Some(device) = platforms[0].devices().first() else { return Ok(None) };
            let setting = Setting::new(device)?;
            Ok(Some((workload(&setting)?, setting.expected(!self.is_on_cudas_books()))))
        });
        let failed = books.stop_failing().unwrap_or_default();
        let case = format!("{CASE}={case}: `{failed}` returned {status}, which gave {result:?}");
        match result {
            Ok(Some((numbers, expected))) => assert_eq!(numbers, expected, "{case}"),
            _ => assert!(!failed.is_empty(), "{case}"),
        }
        // What the driver refuses to destroy stays. HIP's stand-in pushes a context inside each such call.
        let is_a_refusal =
            ["Destroy", "Free", "Unload", "Release"].iter().any(|it| failed.contains(it))
                || self.backend == Backend::ExtOneapiHip && failed.contains("Push");
        // A lost device runs nothing, and its objects go with the process.
        let is_lost =
            [FOR_GOOD, self.statuses[2]].contains(&status) && self.backend != Backend::OpenCl;
        if !is_a_refusal && !is_lost {
            // The thread of a queue that was held back may still be letting go.
            let start = Instant::now();
            while books.objects() > 0 {
                assert!(
                    start.elapsed() < Duration::from_secs(5),
                    "{} leaked; {case}",
                    books.objects()
                );
                thread::sleep(Duration::from_millis(1));
            }
        }
        if self.is_on_cudas_books() {
            let is_excused = |breach: &String| {
                (is_lost || is_a_refusal) && breach.contains("still has objects")
                    || is_lost && (breach.contains("in use") || breach.contains("is running"))
            };
            assert_eq!(books.take_violation().filter(|it| !is_excused(it)), None, "{case}");
        }
        print!("{failed}");
        if is_lost && self.backend == Backend::ExtOneapiLevelZero {
            // The runtime behind the stand-in may still be at work, and would crash in its destructors.
            io::stdout().flush()?;
            // SAFETY: it only ends the process.
            unsafe { libc::_exit(0) };
        }
        Ok(())
    }

    fn sweep(&self) -> Outcome {
        let (mut functions, mut runs) = (BTreeSet::new(), 0);
        for case in (0..).step_by(count_in(STRIDE, self.quick_stride).max(1)) {
            let finished = in_child(
                |child| (self.prepare)(without_drivers(child)).env(CASE, format!("{case}")),
                || self.run_a_case(),
            )?;
            assert!(!finished.stderr.contains("panicked"), "{CASE}={case}: {}", finished.stderr);
            if finished.stdout.is_empty() {
                break;
            }
            functions.insert(finished.stdout);
            runs += 1;
        }
        assert!(functions.len() >= 5, "{functions:?}");
        print!("{runs} failures in {} functions ", functions.len());
        Ok(())
    }
}

fn on_cudas_books(backend: Backend, variables: &[(&str, &Installed)]) -> Outcome {
    let paths = || variables.iter().map(|(name, library)| (name, library.path()));
    let (books, statuses) = ("STAND_IN_CUDA", &CUDA_STATUSES);
    Driver {
        backend,
        books,
        statuses,
        quick_stride: 23,
        // Each poll of a wait on HIP would add cases.
        prepare: &|child| child.envs(paths()).env("STAND_IN_HIP_SHORT_WAITS", "1"),
    }
    .sweep()
}

fn each_call_of_cuda_can_fail() -> Outcome {
    let (driver, names) =
        (Installed::cuda(), ["STAND_IN_CUDA", "SYCL_CUDA_LIBRARY", "SYCL_NVRTC_LIBRARY"]);
    on_cudas_books(Backend::ExtOneapiCuda, &names.map(|name| (name, &driver)))
}

fn each_call_of_hip_can_fail() -> Outcome {
    let (cuda, hip) = (Installed::cuda(), hip::library(6, "")?);
    let variables =
        [("STAND_IN_CUDA", &cuda), ("STAND_IN_NVRTC", &cuda), ("SYCL_HIP_LIBRARY", &hip)];
    on_cudas_books(Backend::ExtOneapiHip, &variables)
}

fn each_call_of_level_zero_can_fail() -> Outcome {
    let (stand_in, cache) = (level_zero::StandIn::install()?, TempDir::new()?);
    Driver {
        backend: Backend::ExtOneapiLevelZero,
        books: level_zero::DRIVER,
        statuses: &[
            ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY,
            ZE_RESULT_ERROR_INVALID_ARGUMENT,
            ZE_RESULT_ERROR_DEVICE_LOST,
        ],
        quick_stride: 37,
        prepare: &|child| stand_in.prepare(child).env("SYCL_CACHE_DIR", cache.path()),
    }
    .sweep()
}

fn each_call_of_opencl_can_fail() -> Outcome {
    let (stand_in, cache) = (opencl::StandIn::install()?, TempDir::new()?);
    Driver {
        backend: Backend::OpenCl,
        books: opencl::LOADER,
        // CL_OUT_OF_HOST_MEMORY, CL_INVALID_VALUE and CL_OUT_OF_RESOURCES.
        statuses: &[-6, -30, -5].map(i32::cast_unsigned),
        quick_stride: 37,
        prepare: &|child| stand_in.prepare(child).env("POCL_CACHE_DIR", cache.path()),
    }
    .sweep()
}
