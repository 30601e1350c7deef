//! What the library does under `ONEAPI_DEVICE_SELECTOR`.

use std::{env, fs};

use sycl::ext::oneapi::backend::cuda::{self, Cuda};
use sycl::prelude::*;
use sycl_tests::process::SELECTOR;
use sycl_tests::stand_in::{Books, Installed};

use crate::harness::{Outcome, expect_error, in_child};
use crate::kernels::increment;
use crate::stand_in::keeping_books;

tests! {
    once:
        every_way_to_a_device_gives_the_selected_one,
        a_bad_selector_fails_every_way_to_a_device,
        imports_and_a_backends_own_list_ignore_the_selector,
        a_backend_that_is_left_out_is_never_loaded,
        a_selected_device_with_no_compiler_is_not_replaced,
        the_selector_is_read_once;
}

const CUDA: Backend = Backend::ExtOneapiCuda;

/// Runs `body` with the CUDA stand-in's two devices and the native CPU.
fn under(selector: &str, body: impl FnOnce(&Books) -> Outcome) -> Outcome {
    let driver = Installed::cuda();
    let variables = ["SYCL_CUDA_LIBRARY", "SYCL_NVRTC_LIBRARY"].map(|name| (name, driver.path()));
    keeping_books(&driver, |child| child.envs(variables).env(SELECTOR, selector), body)
}

fn every_way_to_a_device() -> [sycl::Result<Device>; 7] {
    let first = |platforms: Vec<Platform>| platforms[0].devices()[0].clone();
    [
        sycl::default_device(),
        sycl::default_device_for(increment::ID),
        sycl::default_device_with(&[Aspect::Fp64], &[]),
        sycl::default_device_by(|_| Some(1)),
        sycl::devices().map(|devices| devices[0].clone()),
        sycl::platforms().map(first),
        sycl::platforms_of(CUDA).map(first),
    ]
}

fn every_way_to_a_device_gives_the_selected_one() -> Outcome {
    under("cuda:1", |_| {
        for device in every_way_to_a_device() {
            assert_eq!(device?.name(), "Stand-in 1");
        }
        let [device] = &sycl::devices()?[..] else { panic!("{:?}", sycl::devices()) };
        assert_eq!(sycl::platforms()?, [device.platform().clone()]);
        assert_eq!(sycl::platforms()?[0].get_native::<Cuda>()?, [1]);
        let words = ["ONEAPI_DEVICE_SELECTOR=`cuda:1` leaves it out"];
        expect_error(sycl::platforms_of(Backend::ExtOneapiNativeCpu), Errc::Platform, &words);
        let words = ["`cuda:1` selects", "[cuda:1] Stand-in 1: lacks cpu"];
        expect_error(sycl::default_device_with(&[Aspect::Cpu], &[]), Errc::Runtime, &words);
        Ok(())
    })
}

fn a_bad_selector_fails_every_way_to_a_device() -> Outcome {
    let cases = [
        ("cdua:0", Errc::Invalid, "`cdua`"),
        ("cuda:gpu:0", Errc::Invalid, "extra colon"),
        ("cuda:2;native_cpu:*", Errc::Invalid, "`cuda:2` is out of range"),
        ("cuda:0.1", Errc::FeatureNotSupported, "sub-devices"),
    ];
    cases.iter().try_for_each(|(selector, ..)| {
        under(selector, |_| {
            let selector = env::var(SELECTOR)?;
            let (_, code, part) = cases.into_iter().find(|case| case.0 == selector).unwrap();
            for device in every_way_to_a_device() {
                expect_error(device, code, &[SELECTOR, part]);
            }
            expect_error(sycl::platforms_of(Backend::ExtOneapiNativeCpu), code, &[part]);
            Ok(())
        })
    })
}

fn imports_and_a_backends_own_list_ignore_the_selector() -> Outcome {
    ["cuda:1", "native_cpu", "a typo"].into_iter().try_for_each(|selector| {
        under(selector, |_| {
            let selected = sycl::devices().unwrap_or_default();
            let device = cuda::make_device(0)?;
            assert!(!selected.contains(&device));
            assert_eq!(cuda::platforms()?[0].devices().len(), 2);
            assert_eq!(device.platform().devices()[0], device);
            assert_eq!(Buffer::from_slice(&Queue::new(&device)?, &[7_u8])?.to_vec()?, [7]);
            assert_eq!(sycl::devices().unwrap_or_default(), selected);
            Ok(())
        })
    })
}

/// The machine's own drivers stay in reach, so none of those may be loaded either.
fn a_backend_that_is_left_out_is_never_loaded() -> Outcome {
    let driver = Installed::cuda();
    let loaded = || -> Outcome<Vec<&str>> {
        let maps = fs::read_to_string("/proc/self/maps")?;
        let libraries = ["libcuda.so", "libamdhip64", "libze_loader", "libOpenCL"];
        Ok(libraries.into_iter().filter(|library| maps.contains(library)).collect())
    };
    let selectors = [
        "native_cpu:0",
        "!cuda:*;!hip:gpu;!level_zero;!opencl",
        "cpu;!opencl",
        "cuda:7;native_cpu;!cuda",
        "cuda:cpu;native_cpu;!hip:0",
    ];
    for selector in selectors {
        in_child(
            |child| child.env("SYCL_CUDA_LIBRARY", driver.path()).env(SELECTOR, selector),
            || {
                assert_eq!(sycl::default_device()?.backend(), Backend::ExtOneapiNativeCpu);
                expect_error(sycl::platforms_of(CUDA), Errc::Platform, &["leaves it out"]);
                assert_eq!(loaded()?, [""; 0]);
                cuda::platforms()?;
                assert_eq!(loaded()?, ["libcuda.so"]);
                Ok(())
            },
        )?;
    }
    Ok(())
}

fn a_selected_device_with_no_compiler_is_not_replaced() -> Outcome {
    let driver = Installed::cuda();
    let variables = [("SYCL_NVRTC_LIBRARY", "/absent/libnvrtc.so"), (SELECTOR, "cuda:0")];
    keeping_books(
        &driver,
        |child| child.env("SYCL_CUDA_LIBRARY", driver.path()).envs(variables),
        |_| {
            let words = ["`cuda:0` selects", "[cuda:0] Stand-in 0", "/absent/libnvrtc.so"];
            expect_error(sycl::default_device(), Errc::Runtime, &words);
            expect_error(sycl::default_device_by(|_| Some(1)), Errc::Runtime, &words);
            Ok(())
        },
    )
}

fn the_selector_is_read_once() -> Outcome {
    under("cuda:1", |_| {
        let devices = sycl::devices()?;
        // SAFETY: the child has no other thread.
        unsafe { env::set_var(SELECTOR, "native_cpu") };
        assert_eq!(sycl::devices()?, devices);
        Ok(())
    })
}
