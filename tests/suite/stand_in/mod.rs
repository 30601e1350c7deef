//! Tests on the CUDA stand-in, which sees every call. They say nothing about hardware.

pub mod costs;
pub mod failures;
pub mod ownership;

use sycl::ext::oneapi::backend::cuda;
use sycl::prelude::*;
use sycl_tests::stand_in::{Books, Installed};

use crate::harness::{Outcome, in_child};
use crate::loading::without_drivers;

/// Runs `body` in a process whose only driver is the stand-in. It must break none of the driver's
/// rules, and print nothing.
pub fn run(body: impl FnOnce(&Books) -> Outcome) -> Outcome {
    let driver = Installed::cuda();
    let variables = ["SYCL_CUDA_LIBRARY", "SYCL_NVRTC_LIBRARY"].map(|name| (name, driver.path()));
    let finished = in_child(
        |child| without_drivers(child).envs(variables),
        || {
            let books = Books::open();
            body(&books)?;
            assert_eq!(books.take_violation(), None);
            Ok(())
        },
    )?;
    assert_eq!(finished.stderr, "");
    Ok(())
}

fn first_queue() -> sycl::Result<Queue> {
    Queue::new(&cuda::make_device(0)?)
}
