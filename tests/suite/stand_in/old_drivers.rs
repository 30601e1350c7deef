//! Drivers that lack a function, and GPUs that the newest compiler has dropped. What is missing turns
//! off only the feature that needs it.

use std::alloc::Layout;
use std::env;

use sycl::ext::oneapi::backend::cuda;
use sycl::prelude::*;
use sycl_tests::stand_in::Installed;

use super::workload::{Setting, workload};
use super::{first_queue, keeping_books, level_zero, opencl};
use crate::harness::{Outcome, expect_error, in_child, testbed};
use crate::interop::foreign::Foreign;
use crate::interop::raw_level_zero::RawLevelZero;
use crate::kernels::{increment, warm_up};
use crate::loading::{quietly, without_drivers};

tests! {
    once:
        cuda_without_the_newer_functions_does_all_else,
        level_zero_refuses_only_a_command_queue,
        an_old_opencl_loader_refuses_only_pointers_and_spirv,
        an_old_gpu_gets_the_newest_nvrtc_that_knows_it,
        the_advice_names_the_wheel_that_suits_the_gpu_and_the_driver;
}

fn cuda_without_the_newer_functions_does_all_else() -> Outcome {
    let driver = Installed::old_cuda();
    let variables = ["SYCL_CUDA_LIBRARY", "SYCL_NVRTC_LIBRARY"].map(|name| (name, driver.path()));
    keeping_books(
        &driver,
        |child| child.envs(variables),
        |books| {
            let device = cuda::make_device(0)?;
            let setting = Setting::new(&device)?;
            assert_eq!(workload(&setting)?, setting.expected(false));
            assert_eq!((device.uuid(), books.calls("cuGraph")), (None, 0));
            Ok(())
        },
    )
}

fn level_zero_refuses_only_a_command_queue() -> Outcome {
    let stand_in = level_zero::StandIn::install()?;
    let body = || {
        let foreign = RawLevelZero::new(&first_queue()?);
        let import = |is_immediate| {
            let native = foreign.create_queue_of(foreign.ordinal(true).unwrap(), is_immediate);
            foreign.make_queue(native, Ownership::Transfer)
        };
        let words = ["lacks zeCommandQueueGetOrdinal", "Update"];
        expect_error(import(false), Errc::FeatureNotSupported, &words);
        Ok(warm_up(&import(true)?)?)
    };
    in_child(|child| stand_in.prepare(child).env("STAND_IN_ZE_API", "1.3"), body).map(drop)
}

/// The stand-in has only the functions of OpenCL 1.2, before a driver that offers more.
fn an_old_opencl_loader_refuses_only_pointers_and_spirv() -> Outcome {
    let (stand_in, driver) = (opencl::StandIn::install()?, testbed("SYCL_TEST_INTEL_OPENCL")?);
    let body = || {
        let (queue, words) = (first_queue()?, ["newer OpenCL loader"]);
        let pointer =
            queue.context().malloc(queue.device(), Layout::new::<u32>(), Placement::Device);
        expect_error(pointer, Errc::FeatureNotSupported, &words);
        let mut numbers = Buffer::filled(&queue, 2, 7)?;
        let launched = queue.parallel_for(2, increment::bind(&mut numbers));
        expect_error(launched, Errc::FeatureNotSupported, &words);
        assert_eq!(numbers.to_vec()?, [7, 7]);
        Ok(())
    };
    let ran = in_child(
        |child| {
            let child = stand_in.prepare(without_drivers(child)).env("OCL_ICD_VENDORS", driver);
            child.env("SYCL_OPENCL_LANGUAGE", "spirv")
        },
        body,
    );
    ran.map(drop)
}

/// Runs `body` on a GPU of this major compute capability, under a driver for this CUDA, with these
/// versions of NVRTC installed.
fn with_nvrtcs(capability: u32, cuda: u32, majors: &[u32], body: fn() -> Outcome) -> Outcome {
    let driver = Installed::cuda();
    let nvrtcs =
        Vec::from_iter(majors.iter().map(|it| Installed::cuda_as(&format!("libnvrtc.so.{it}"))));
    let folders = env::join_paths(nvrtcs.iter().map(Installed::folder))?;
    quietly(
        |child| {
            child.env("SYCL_CUDA_LIBRARY", driver.path()).env_remove("SYCL_NVRTC_LIBRARY");
            child.env("STAND_IN_CUDA_CAPABILITY", capability.to_string());
            child.env("STAND_IN_CUDA_VERSION", cuda.to_string()).env("LD_LIBRARY_PATH", folders)
        },
        body,
    )
}

fn an_old_gpu_gets_the_newest_nvrtc_that_knows_it() -> Outcome {
    with_nvrtcs(7, 13, &[13, 12], || {
        let queue = first_queue()?;
        Ok(queue.parallel_for(2, increment::bind(&mut Buffer::zeroed(&queue, 2)?))?.wait()?)
    })
}

fn the_advice_names_the_wheel_that_suits_the_gpu_and_the_driver() -> Outcome {
    for (capability, cuda) in [(7, 13), (9, 12)] {
        with_nvrtcs(capability, cuda, &[13], || {
            let checked = cuda::make_device(0)?.check_compiler();
            crate::harness::need(checked.is_err(), "a machine without NVRTC 11 or 12")?;
            expect_error(checked, Errc::Build, &["none newer than 12", "nvidia-cuda-nvrtc-cu12"]);
            Ok(())
        })?;
    }
    Ok(())
}
