//! Runs the program, which checks its own result.

use std::env;
use std::process::Command;

use sycl_tests::stand_in::NO_DRIVERS;
use sycl_tests::{process::finish, require::is_required};

fn main() {
    let program = || Command::new(env!("CARGO_BIN_EXE_embedded"));
    finish(&mut program()).expect_success();
    println!("on the default device ... ok");

    let Some(driver) = env::var_os("SYCL_TEST_INTEL_OPENCL") else {
        let why = "needs Intel's OpenCL runtime, which .ci/testbeds installs";
        assert!(!is_required("testbeds"), "{why}");
        return println!("skipped: {why}");
    };
    let others = NO_DRIVERS.into_iter().filter(|it| it.0.starts_with("SYCL"));
    let finished = finish(program().envs(others).env("OCL_ICD_VENDORS", driver));
    let said = finished.expect_success().stdout;
    assert!(said.contains("ran code from Image("), "{said}");
    println!("from the build script's image ... ok");
}
