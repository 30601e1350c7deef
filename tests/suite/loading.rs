//! Finding drivers and compilers, and doing without them.

use std::fs;
use std::process::Command;

use sycl::ext::oneapi::backend::cuda;
use sycl::prelude::*;
use sycl_tests::stand_in::{Books, Installed, NO_DRIVERS};
use tempfile::{NamedTempFile, TempDir};

use crate::harness::{Outcome, expect_error, in_child, is_child, need, testbed};
use crate::kernels::increment;

tests! {
    once:
        a_missing_driver_is_named_and_the_cpu_takes_over,
        a_file_that_is_not_the_driver_is_refused,
        nvidias_stub_is_recognised,
        the_real_hip_5_with_no_device_says_so,
        the_real_hip_6_with_no_device_says_so,
        the_real_level_zero_loader_with_no_device_says_so,
        a_driver_that_fails_to_start_says_why,
        an_opencl_loader_with_no_driver_says_so,
        an_opencl_driver_that_cannot_be_loaded_is_named,
        an_opencl_driver_that_is_dropped_beside_another_is_logged,
        the_versioned_opencl_loader_alone_is_found,
        the_versioned_library_alone_is_found,
        spaces_around_a_path_do_not_matter,
        nvrtc_is_found_in_a_toolkit_a_conda_environment_or_a_wheel,
        a_gpu_without_a_compiler_still_copies_and_is_not_the_default;
    on_each_device(|device| device.platform().name() == "Portable Computing Language"):
        a_failed_opencl_compile_carries_the_drivers_log;
}

const CUDA: Backend = Backend::ExtOneapiCuda;

/// Hides every real driver.
pub fn without_drivers(child: &mut Command) -> &mut Command {
    child.envs(NO_DRIVERS)
}

pub fn expect_the_cpu_to_take_over() -> Outcome {
    let queue = Queue::new(&sycl::default_device()?)?;
    assert_eq!(queue.backend(), Backend::ExtOneapiNativeCpu);
    let mut numbers = Buffer::zeroed(&queue, 2)?;
    queue.parallel_for(2, increment::bind(&mut numbers))?;
    assert_eq!(numbers.to_vec()?, [1, 1]);
    Ok(())
}

/// Runs `body` with no driver but what `prepare` adds, and expects no output.
pub fn quietly(
    prepare: impl FnOnce(&mut Command) -> &mut Command,
    body: impl FnOnce() -> Outcome,
) -> Outcome {
    let finished = in_child(|child| prepare(without_drivers(child)), body)?;
    assert_eq!((&*finished.stdout, &*finished.stderr), ("", ""));
    Ok(())
}

fn a_missing_driver_is_named_and_the_cpu_takes_over() -> Outcome {
    quietly(
        |child| child,
        || {
            let words = ["CUDA driver", "SYCL_CUDA_LIBRARY", "/absent/libcuda.so", "No such file"];
            expect_error(sycl::platforms_of(CUDA), Errc::Platform, &words);
            expect_error(cuda::make_device(0), Errc::Platform, &words);
            let words = ["OpenCL loader", "OPENCL_DYLIB_PATH", "/absent/libOpenCL.so"];
            expect_error(sycl::platforms_of(Backend::OpenCl), Errc::Platform, &words);
            let words = ["HIP runtime", "SYCL_HIP_LIBRARY", "/absent/libamdhip64.so"];
            expect_error(sycl::platforms_of(Backend::ExtOneapiHip), Errc::Platform, &words);
            let words = ["Level Zero loader", "SYCL_LEVEL_ZERO_LIBRARY", "/absent/libze_loader.so"];
            expect_error(sycl::platforms_of(Backend::ExtOneapiLevelZero), Errc::Platform, &words);
            expect_the_cpu_to_take_over()
        },
    )
}

fn a_file_that_is_not_the_driver_is_refused() -> Outcome {
    let text = NamedTempFile::new()?;
    fs::write(&text, "not a library ".repeat(100))?;
    quietly(
        |child| child.env("SYCL_CUDA_LIBRARY", "libm.so.6").env("OPENCL_DYLIB_PATH", text.path()),
        || {
            expect_error(
                sycl::platforms_of(CUDA),
                Errc::Platform,
                &["not the right library", "cu"],
            );
            expect_error(sycl::platforms_of(Backend::OpenCl), Errc::Platform, &["invalid ELF"]);
            expect_the_cpu_to_take_over()
        },
    )
}

fn nvidias_stub_is_recognised() -> Outcome {
    let stub = testbed("SYCL_TEST_CUDA_STUB")?;
    quietly(
        |child| child.env("SYCL_CUDA_LIBRARY", stub),
        || {
            expect_error(sycl::platforms_of(CUDA), Errc::Platform, &["(34)", "toolkit's stub"]);
            expect_the_cpu_to_take_over()
        },
    )
}

fn expect_no_device(backend: Backend, variable: &str, library: &str) -> Outcome {
    let library = testbed(library)?;
    quietly(
        |child| child.env(variable, library).env_remove("ZE_ENABLE_ALT_DRIVERS"),
        || {
            let found = sycl::platforms_of(backend);
            need(found.is_err(), "a machine without that vendor's GPU")?;
            expect_error(found, Errc::Platform, &["no device"]);
            expect_the_cpu_to_take_over()
        },
    )
}

fn the_real_hip_5_with_no_device_says_so() -> Outcome {
    expect_no_device(Backend::ExtOneapiHip, "SYCL_HIP_LIBRARY", "SYCL_TEST_HIP5")
}

fn the_real_hip_6_with_no_device_says_so() -> Outcome {
    expect_no_device(Backend::ExtOneapiHip, "SYCL_HIP_LIBRARY", "SYCL_TEST_HIP6")
}

fn the_real_level_zero_loader_with_no_device_says_so() -> Outcome {
    let backend = Backend::ExtOneapiLevelZero;
    expect_no_device(backend, "SYCL_LEVEL_ZERO_LIBRARY", "SYCL_TEST_LEVEL_ZERO_LOADER")
}

fn a_driver_that_fails_to_start_says_why() -> Outcome {
    crate::stand_in::run(|books: &Books| {
        books.fail("cuInit", 0, 803);
        let words = ["cannot start the driver", "cuInit", "(803)", "kernel module"];
        expect_error(sycl::platforms_of(CUDA), Errc::Platform, &words);
        expect_the_cpu_to_take_over()
    })
}

fn an_opencl_loader_with_no_driver_says_so() -> Outcome {
    quietly(
        |child| {
            child
                .env_remove("OPENCL_DYLIB_PATH")
                .env("OCL_ICD_VENDORS", "/absent")
                .env_remove("OCL_ICD_FILENAMES")
        },
        || {
            let found = sycl::platforms_of(Backend::OpenCl);
            let has_loader =
                found.as_ref().is_err_and(|why| !why.to_string().contains("not found"));
            need(has_loader, "an OpenCL loader that only OCL_ICD_VENDORS feeds")?;
            expect_error(found, Errc::Platform, &["found no driver", "Install one"]);
            expect_the_cpu_to_take_over()
        },
    )
}

fn an_opencl_driver_that_cannot_be_loaded_is_named() -> Outcome {
    let vendors = TempDir::new()?;
    let damaged = vendors.path().join("damaged.so");
    fs::write(&damaged, "not a library ".repeat(100))?;
    fs::write(vendors.path().join("first.icd"), format!("{}\n", damaged.display()))?;
    fs::write(vendors.path().join("second.icd"), "libabsent_driver.so.1")?;
    quietly(
        |child| {
            let child = child.env_remove("OPENCL_DYLIB_PATH").env_remove("OCL_ICD_FILENAMES");
            child.env("OCL_ICD_VENDORS", vendors.path())
        },
        || {
            let found = sycl::platforms_of(Backend::OpenCl);
            let why = found.as_ref().err().map(ToString::to_string).unwrap_or_default();
            need(
                why.contains("found no driver"),
                "an OpenCL loader that only OCL_ICD_VENDORS feeds",
            )?;
            let words = ["damaged.so", "first.icd", "invalid ELF", "second.icd", "No such file"];
            expect_error(found, Errc::Platform, &words);
            assert!(!why.contains("Install one"), "{why}");
            Ok(())
        },
    )
}

fn an_opencl_driver_that_is_dropped_beside_another_is_logged() -> Outcome {
    struct Printer;
    impl log::Log for Printer {
        fn enabled(&self, _: &log::Metadata<'_>) -> bool {
            true
        }

        fn log(&self, record: &log::Record<'_>) {
            println!("{}", record.args());
        }

        fn flush(&self) {}
    }
    let vendors = TempDir::new()?;
    fs::copy(testbed("SYCL_TEST_INTEL_OPENCL")?, vendors.path().join("working.icd"))?;
    fs::write(vendors.path().join("broken.icd"), "libabsent_driver.so.1")?;
    let body = || {
        log::set_logger(&Printer).unwrap();
        log::set_max_level(log::LevelFilter::Warn);
        Ok(sycl::platforms_of(Backend::OpenCl).map(drop)?)
    };
    let log = in_child(|child| child.env("OCL_ICD_VENDORS", vendors.path()), body)?.stdout;
    assert!(log.contains("libabsent_driver.so.1") && !log.contains("working.icd"), "{log}");
    Ok(())
}

/// Only a package for developers has `libOpenCL.so`. Here that name finds a file that is no library.
fn the_versioned_opencl_loader_alone_is_found() -> Outcome {
    need(is_child() || sycl::platforms_of(Backend::OpenCl).is_ok(), "an OpenCL device")?;
    let folder = TempDir::new()?;
    fs::write(folder.path().join("libOpenCL.so"), "not a library ".repeat(100))?;
    let others = std::env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    let folders = [folder.path().into()].into_iter().chain(std::env::split_paths(&others));
    let folders = std::env::join_paths(folders)?;
    let ran = in_child(
        |child| child.env_remove("OPENCL_DYLIB_PATH").env("LD_LIBRARY_PATH", folders),
        || {
            let queue = Queue::new(&sycl::platforms_of(Backend::OpenCl)?[0].devices()[0])?;
            assert_eq!(Buffer::filled(&queue, 2, 7)?.to_vec()?, [7, 7]);
            Ok(())
        },
    );
    ran.map(drop)
}

fn expect_the_stand_in() -> Outcome {
    assert_eq!(cuda::make_device(1)?.name(), "Stand-in 1");
    Ok(())
}

fn the_versioned_library_alone_is_found() -> Outcome {
    let driver = Installed::cuda();
    quietly(
        |child| child.env_remove("SYCL_CUDA_LIBRARY").env("LD_LIBRARY_PATH", driver.folder()),
        expect_the_stand_in,
    )
}

fn spaces_around_a_path_do_not_matter() -> Outcome {
    let driver = Installed::cuda_as("a folder/driver.so");
    let paths = format!(" /absent/libcuda.so ; {} \n", driver.path().display());
    quietly(|child| child.env("SYCL_CUDA_LIBRARY", paths), expect_the_stand_in)
}

fn nvrtc_is_found_in_a_toolkit_a_conda_environment_or_a_wheel() -> Outcome {
    let driver = Installed::cuda();
    for (variable, folder) in [
        ("CUDA_HOME", "lib64"),
        ("CUDA_PATH", "lib64"),
        ("CONDA_PREFIX", "lib"),
        ("VIRTUAL_ENV", "lib/python3.12/site-packages/nvidia/cu13/lib"),
        ("CONDA_PREFIX", "lib/python3.9/site-packages/nvidia/cuda_nvrtc/lib"),
        ("HOME", ".local/lib/python3.11/site-packages/nvidia/cu13/lib"),
        ("PYTHONPATH", "nvidia/cu13/lib"),
    ] {
        let nvrtc = Installed::cuda_as(&format!("{folder}/libnvrtc.so.99"));
        quietly(
            |child| {
                child.env("SYCL_CUDA_LIBRARY", driver.path()).env_remove("SYCL_NVRTC_LIBRARY");
                child.env(variable, nvrtc.folder())
            },
            || {
                // Only the stand-in gives the source back.
                assert_eq!(cuda::compile(&"probe", c"probe", &[], 90, 99)?, b"probe\0");
                Ok(cuda::make_device(0)?.check_compiler()?)
            },
        )?;
    }
    Ok(())
}

fn a_gpu_without_a_compiler_still_copies_and_is_not_the_default() -> Outcome {
    let driver = Installed::cuda();
    quietly(
        |child| child.env("SYCL_CUDA_LIBRARY", driver.path()).env("SYCL_NVRTC_LIBRARY", "/absent"),
        || {
            let queue = Queue::new(&cuda::make_device(0)?)?;
            let mut numbers = Buffer::filled(&queue, 2, 7)?;
            assert!(!queue.device().has(Aspect::OnlineCompiler));
            let words = ["kernel `increment`", "NVRTC", "SYCL_NVRTC_LIBRARY"];
            expect_error(queue.parallel_for(2, increment::bind(&mut numbers)), Errc::Build, &words);
            assert_eq!(numbers.to_vec()?, [7, 7]);
            expect_the_cpu_to_take_over()
        },
    )
}

fn a_failed_opencl_compile_carries_the_drivers_log(queue: &Queue) -> Outcome {
    let broken =
        [("POCL_EXTRA_BUILD_FLAGS", "-Dget_global_id=missing+"), ("POCL_KERNEL_CACHE", "0")];
    let child = in_child(
        |child| child.envs(broken),
        || {
            let mut numbers = Buffer::filled(queue, 2, 7)?;
            let words = ["kernel `increment`", "CL_BUILD_PROGRAM_FAILURE", "error"];
            expect_error(queue.parallel_for(2, increment::bind(&mut numbers)), Errc::Build, &words);
            assert_eq!(numbers.to_vec()?, [7, 7]);
            Ok(())
        },
    );
    child.map(drop)
}
