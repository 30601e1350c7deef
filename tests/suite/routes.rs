//! The whole suite again, by each route that a machine does not take of its own accord.

use std::process::Command;

use sycl::ext::oneapi::backend::cuda;
use sycl::prelude::*;
use sycl_tests::process::finish;

use crate::harness::{
    Outcome, count_in, expect_error, in_child, need, shared_folder, suite, testbed,
};
use crate::kernels::increment;
use crate::loading::without_drivers;
use crate::stand_in::level_zero::{StandIn, leak_table};

tests! {
    once:
        the_suite_passes_on_the_native_cpus_other_path,
        the_suite_passes_through_spirv_on_opencl,
        the_suite_passes_on_the_level_zero_stand_in,
        the_suite_passes_on_the_level_zero_stand_in_with_lifetimes_checked,
        the_suite_passes_on_the_level_zero_stand_in_with_an_old_api,
        the_suite_passes_on_the_hip_stand_in_over_a_real_cuda_device;
    on_each_device(|device| device.backend() == Backend::OpenCl):
        asking_for_spirv_gets_it_or_an_error;
}

const LANGUAGE: &str = "SYCL_OPENCL_LANGUAGE";

/// For a route that differs from another only in how the driver is called.
const WITHOUT_LANGUAGE: [&str; 7] = [
    "--skip=over_4_gib",
    "--skip=past_32_bits",
    "--skip=language::",
    "--skip=parallel::",
    "--skip=tuning::packs",
    "--skip=tuning::ranges",
    "--skip=virtual_calls::",
];

/// Runs the tests of one device, prints their summary, and returns what went to standard error.
fn run_tests_of(device: &str, suite: &mut Command) -> String {
    // Routes that have one device compile each kernel once.
    suite.env("SYCL_TEST_CACHE", shared_folder().join("routes"));
    let suite = suite.args([device, "--skip", "routes::", "--format", "terse"]);
    let finished = finish(suite).expect_success();
    let summary = finished.stdout.split("test result: ok. ").nth(1).unwrap().trim();
    let passed: usize = summary.split(' ').next().unwrap().parse().unwrap();
    assert!(!finished.stderr.contains("stand-in: violation"), "{}", finished.stderr);
    assert!(passed > 80, "{}", finished.stdout);
    println!("\n  {device}: {}", summary.replace("\n\n", "\n").replace('\n', "\n  "));
    finished.stderr
}

/// A debug build runs work-groups on fibers, and a release build compiles them. Every launch is specialised, so that
/// the small ones with 16-bit floats are compiled too.
fn the_suite_passes_on_the_native_cpus_other_path() -> Outcome {
    let mut suite = suite();
    // These tests have no work-groups, or choose their path themselves.
    suite.args([
        "--skip=past_32_bits",
        "--skip=native_paths::",
        "--skip=runtime::",
        "--skip=ffi::",
    ]);
    let compiler = if cfg!(debug_assertions) { "cc" } else { "none" };
    run_tests_of(
        "::native_cpu:0",
        suite.env("SYCL_NATIVE_CC", compiler).env("SYCL_SPECIALIZE", "always"),
    );
    Ok(())
}

fn the_suite_passes_through_spirv_on_opencl() -> Outcome {
    let (driver, mut suite) = (testbed("SYCL_TEST_INTEL_OPENCL")?, suite());
    // The Level Zero stand-in gives the same SPIR-V to the same compiler.
    suite.args(["--skip=language::", "--skip=past_32_bits"]);
    run_tests_of("::opencl:0", suite.env("OCL_ICD_VENDORS", driver).env(LANGUAGE, "spirv"));
    Ok(())
}

fn the_suite_passes_on_the_level_zero_stand_in() -> Outcome {
    let (stand_in, mut suite) = (StandIn::install()?, suite());
    if count_in("SYCL_TEST_STRIDE", 2) > 1 {
        println!(
            "\n  skipped groups_past_32_bits: it takes minutes, so it needs SYCL_TEST_STRIDE=1"
        );
        suite.arg("--skip=groups_past_32_bits");
    }
    leak_table(&run_tests_of("::level_zero:0", stand_in.prepare(&mut suite)));
    Ok(())
}

/// The loader's check has no locks, so no test that needs `takes_threads` runs.
fn the_suite_passes_on_the_level_zero_stand_in_with_lifetimes_checked() -> Outcome {
    let (stand_in, mut suite) = (StandIn::install()?, suite());
    stand_in.prepare(&mut suite).env("ZE_ENABLE_HANDLE_LIFETIME", "1").args(WITHOUT_LANGUAGE);
    leak_table(&run_tests_of("::level_zero:0", &mut suite));
    Ok(())
}

/// It has no `zeInitDrivers`, and no lists that keep their own order.
fn the_suite_passes_on_the_level_zero_stand_in_with_an_old_api() -> Outcome {
    let (stand_in, mut suite) = (StandIn::install()?, suite());
    suite.args(WITHOUT_LANGUAGE);
    leak_table(&run_tests_of(
        "::level_zero:0",
        stand_in.prepare(&mut suite).env("STAND_IN_ZE_API", "1.3"),
    ));
    Ok(())
}

fn the_suite_passes_on_the_hip_stand_in_over_a_real_cuda_device() -> Outcome {
    need(cuda::platforms().is_ok(), "a CUDA device")?;
    for major in [5, 6] {
        let (hip, mut suite) = (crate::stand_in::hip::library(major, "")?, suite());
        run_tests_of("::hip:0", without_drivers(&mut suite).env("SYCL_HIP_LIBRARY", hip.path()));
    }
    Ok(())
}

fn asking_for_spirv_gets_it_or_an_error(queue: &Queue) -> Outcome {
    let body = || {
        let device = queue.device().get_native::<sycl::backend::opencl::OpenCl>()?;
        let languages = opencl3::device::Device::new(device).il_version().unwrap_or_default();
        let mut numbers = Buffer::zeroed(queue, 2)?;
        let launched = queue.parallel_for(2, increment::bind(&mut numbers));
        if std::env::var(LANGUAGE)? == "spir" {
            expect_error(launched, Errc::Invalid, &[LANGUAGE, "\"spir\"", "`spirv`"]);
        } else if languages.contains("SPIR-V") {
            assert_eq!(launched.and(numbers.to_vec())?, [1, 1]);
        } else {
            expect_error(launched, Errc::FeatureNotSupported, &["takes no SPIR-V", LANGUAGE]);
        }
        Ok(())
    };
    in_child(|child| child.env(LANGUAGE, " SPIR-V "), body)?;
    in_child(|child| child.env(LANGUAGE, "spir"), body).map(drop)
}
