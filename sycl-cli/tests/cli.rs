//! Runs the `sycl` command as a user would.

use std::process::Command;

use serde_json::Value;
use sycl_tests::process::{Finished, finish};
use sycl_tests::stand_in::NO_DRIVERS;

fn sycl(arguments: &[&str], variables: &[(&str, &str)]) -> Finished {
    finish(Command::new(env!("CARGO_BIN_EXE_sycl")).args(arguments).envs(variables.iter().copied()))
}

#[test]
fn ls_prints_one_line_for_each_device() {
    let listing = sycl(&["ls"], &[]).expect_success().stdout;
    let json = sycl(&["ls", "--json"], &[]).expect_success().stdout;
    let json: Value = serde_json::from_str(&json).unwrap();
    let devices = json["devices"].as_array().unwrap();
    assert_eq!(listing.lines().count(), devices.len());
    let cpu = devices.last().unwrap();
    let (name, architecture) = (cpu["name"].as_str().unwrap(), std::env::consts::ARCH);
    let version = env!("CARGO_PKG_VERSION");
    let line =
        format!("[native_cpu:cpu][native_cpu:0] Native CPU, {name} {architecture} [{version}]");
    assert_eq!(listing.lines().last(), Some(&*line));
}

#[test]
fn check_passes_on_every_device() {
    let table = sycl(&["check"], &[]).expect_success().stdout;
    assert!(
        table.contains("native_cpu:0  n/a      ok       ok       ok       ok       ok"),
        "{table}"
    );
    assert!(table.contains("checked, 0 failed checks"), "{table}");
}

#[test]
fn with_no_driver_the_cpu_is_the_default_and_each_absence_has_a_reason() {
    let finished = sycl(&["ls", "--json"], &NO_DRIVERS).expect_success();
    assert_eq!(finished.stderr, "");
    let listing: Value = serde_json::from_str(&finished.stdout).unwrap();
    let [cpu] = &listing["devices"].as_array().unwrap()[..] else { panic!("{listing}") };
    assert_eq!((&cpu["backend"], &cpu["default"]), (&"ext_oneapi_native_cpu".into(), &true.into()));

    let verbose = sycl(&["ls", "--verbose"], &NO_DRIVERS).expect_success().stdout;
    assert!(
        verbose.contains("aspects        cpu host_debuggable fp64 atomic64 native"),
        "{verbose}"
    );
    let architecture = sycl::Architecture::of_host().to_string();
    assert_eq!(cpu["architecture"], architecture);
    assert!(verbose.contains(&format!("architecture   {architecture}")), "{verbose}");
    let absent = listing["absent"].as_array().unwrap();
    assert_eq!(absent.len(), sycl::backends().len() - 1);
    for backend in absent {
        let reason = backend["reason"].as_str().unwrap();
        assert!(reason.contains("/absent/") && verbose.contains(reason), "{reason}");
    }
}

/// The stand-in runs no kernel, so its results are wrong.
#[test]
#[cfg(all(feature = "cuda", target_os = "linux"))]
fn check_fails_on_a_device_that_computes_wrongly() {
    let stand_in = sycl_tests::stand_in::Installed::cuda();
    let path = stand_in.path().to_str().unwrap();
    let finished = sycl(&["check"], &[("SYCL_CUDA_LIBRARY", path), ("SYCL_NVRTC_LIBRARY", path)]);
    assert_eq!(finished.status.code(), Some(1));
    let table = finished.stdout;
    assert!(
        table.contains("cuda:0        ok       ok       FAILED   FAILED   FAILED   FAILED"),
        "{table}"
    );
    assert!(table.contains("FAILED cuda:1 faults: a division by zero went unnoticed"), "{table}");
}
