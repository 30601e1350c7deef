//! Runs the program, if there is an OpenCL device.

use std::process::Command;

use sycl_tests::{process::finish, require::is_required};

fn main() {
    match sycl_opencl::platforms() {
        Err(why) if !is_required("opencl") => println!("skipped: {why}"),
        _ => {
            let finished = finish(&mut Command::new(env!("CARGO_BIN_EXE_sycl-core-only")));
            assert!(finished.expect_success().stdout.ends_with("(opencl)\n"));
            println!("saxpy on sycl-core and sycl-opencl ... ok");
        }
    }
}
