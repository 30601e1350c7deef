//! Tests on the stand-in drivers, which see every call. They say nothing about hardware.

pub mod costs;
pub mod discrete_gpus;
pub mod failures;
pub mod hip;
pub mod level_zero;
pub mod memory;
pub mod old_drivers;
pub mod opencl;
pub mod ownership;
pub mod sweep;
pub mod threads;
pub mod workload;

use std::process::Command;

use sycl::prelude::*;
use sycl_tests::stand_in::{Books, Installed};

use crate::harness::{Outcome, in_child};
use crate::loading::without_drivers;

/// Runs `body` in a process whose only driver is the CUDA stand-in. It must break none of the
/// driver's rules, and print nothing.
pub fn run(body: impl FnOnce(&Books) -> Outcome) -> Outcome {
    let driver = Installed::cuda();
    let variables = ["SYCL_CUDA_LIBRARY", "SYCL_NVRTC_LIBRARY"].map(|name| (name, driver.path()));
    keeping_books(&driver, |child| child.envs(variables), body)
}

pub fn keeping_books(
    driver: &Installed,
    prepare: impl FnOnce(&mut Command) -> &mut Command,
    body: impl FnOnce(&Books) -> Outcome,
) -> Outcome {
    let variables = ["STAND_IN_CUDA", "STAND_IN_NVRTC"].map(|name| (name, driver.path()));
    let finished = in_child(
        |child| prepare(without_drivers(child).envs(variables)),
        || {
            let books = Books::open("STAND_IN_CUDA");
            body(&books)?;
            assert_eq!(books.take_violation(), None);
            Ok(())
        },
    )?;
    assert_eq!(finished.stderr, "");
    Ok(())
}

/// On CUDA, or on HIP over it.
pub fn first_queue() -> sycl::Result<Queue> {
    Queue::new(&sycl::devices()?[0])
}
