//! Which image and which device are chosen, on stand-ins whose compilers can be taken away.

use sycl::prelude::*;
use sycl::{BundleFile, CodeOrigin, KernelDescription, KernelId};
use sycl_core::__image::Writer;
use sycl_core::hal::TargetInfo;
use sycl_tests::stand_in::{Books, Installed};

use super::{image_for, install, target};
use crate::harness::{Outcome, expect_error, in_child};
use crate::kernels::{add, divide, editions, increment, iota};
use crate::stand_in::level_zero::{StandIn, leak_table};
use crate::stand_in::{self, first_queue, keeping_books};

tests! {
    once:
        the_best_image_serves_and_the_compiler_is_never_called,
        a_rejected_image_gives_way_to_the_next_and_then_to_the_compiler,
        level_zero_falls_back_from_a_rejected_binary_to_spirv,
        a_stale_image_never_reaches_the_driver,
        a_damaged_bundle_never_reaches_the_driver,
        with_no_compiler_the_error_says_why_each_target_did_not_serve,
        a_gpu_with_images_and_no_compiler_is_the_default,
        the_only_device_with_an_image_is_chosen_though_it_ranks_lower;
}

/// Marks a target whose image the stand-ins refuse.
const BAD: char = '!';

/// The CUDA stand-in takes a kernel's source as its binary.
fn bundle(kernel: KernelId, targets: &[&str]) -> Outcome<BundleFile> {
    let (mut file, description) = (Writer::default(), KernelDescription::of(kernel.info()));
    file.kernel(&description);
    for name in targets {
        let target = target(name.trim_start_matches(BAD));
        let input = super::compiled(kernel, TargetInfo::new(target.format().dialect()));
        let code = if name.starts_with(BAD) { b"\x7fELF of another GPU" } else { &input.code[..] };
        file.image(description.symbol(), target, input.fingerprint(), code);
    }
    Ok(file.finish()?)
}

fn without_nvrtc(body: impl FnOnce(&Books) -> Outcome) -> Outcome {
    let driver = Installed::cuda();
    keeping_books(
        &driver,
        |child| child.env("SYCL_CUDA_LIBRARY", driver.path()).env("SYCL_NVRTC_LIBRARY", "/absent"),
        body,
    )
}

fn the_best_image_serves_and_the_compiler_is_never_called() -> Outcome {
    stand_in::run(|books| {
        install(bundle(increment::ID, &["spir64", "nvptx64", "nvidia_gpu_sm_80"])?);
        install(bundle(increment::ID, &["nvidia_gpu_sm_90"])?);
        install(bundle(iota::ID, &["nvidia_gpu_sm_100", "nvptx64"])?);
        assert_eq!(sycl::default_device_for(iota::ID)?, sycl::default_device()?);
        let queue = first_queue()?;
        queue.parallel_for(2, increment::bind(&mut Buffer::zeroed(&queue, 2)?))?.wait()?;
        assert_eq!(
            queue.kernel_device_info(increment::ID)?.origin(),
            image_for("nvidia_gpu_sm_90")
        );
        assert_eq!(queue.kernel_device_info(iota::ID)?.origin(), image_for("nvptx64"));
        assert_eq!((books.calls("cuModuleLoadData"), books.calls("nvrtc")), (2, 0));
        Ok(())
    })
}

fn a_rejected_image_gives_way_to_the_next_and_then_to_the_compiler() -> Outcome {
    stand_in::run(|books| {
        install(bundle(increment::ID, &["nvptx64", "!nvidia_gpu_sm_90"])?);
        install(bundle(iota::ID, &["!nvptx64", "!nvidia_gpu_sm_90"])?);
        let queue = first_queue()?;
        assert_eq!(queue.kernel_device_info(increment::ID)?.origin(), image_for("nvptx64"));
        assert_eq!(queue.kernel_device_info(iota::ID)?.origin(), CodeOrigin::OnlineCompiler);
        assert_eq!(books.calls("cuModuleLoadData"), 2 + 3);
        Ok(())
    })
}

fn level_zero_falls_back_from_a_rejected_binary_to_spirv() -> Outcome {
    let stand_in = StandIn::install()?;
    let body = || {
        install(bundle(increment::ID, &["spir64", "!intel_gpu_pvc"])?);
        let queue = first_queue()?;
        let mut numbers = Buffer::filled(&queue, 2, 7)?;
        queue.parallel_for(2, increment::bind(&mut numbers))?;
        assert_eq!(numbers.to_vec()?, [8, 8]);
        assert_eq!(queue.kernel_device_info(increment::ID)?.origin(), image_for("spir64"));
        Ok(())
    };
    leak_table(&in_child(|child| stand_in.prepare(child), body)?.stderr);
    Ok(())
}

fn a_stale_image_never_reaches_the_driver() -> Outcome {
    stand_in::run(|books| {
        let ([before, after], queue) = (editions(), first_queue()?);
        install(bundle(before.id, &["nvidia_gpu_sm_90"])?);
        assert_eq!(queue.kernel_device_info(after.id)?.origin(), CodeOrigin::OnlineCompiler);
        assert_eq!(books.calls("cuModuleLoadData"), 1);
        assert_eq!(queue.kernel_device_info(before.id)?.origin(), image_for("nvidia_gpu_sm_90"));
        Ok(())
    })
}

fn a_damaged_bundle_never_reaches_the_driver() -> Outcome {
    without_nvrtc(|books| {
        let whole = bundle(increment::ID, &["nvidia_gpu_sm_90"])?.to_bytes();
        for position in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[position] ^= 1 << (position % 8);
            for damaged in [&flipped, &whole[..position]] {
                expect_error(BundleFile::from_bytes(damaged).map(install), Errc::Invalid, &[]);
            }
        }
        expect_error(
            first_queue()?.kernel_device_info(increment::ID),
            Errc::Build,
            &["None is installed"],
        );
        assert_eq!(books.calls("cuModule"), 0);
        Ok(())
    })
}

fn with_no_compiler_the_error_says_why_each_target_did_not_serve() -> Outcome {
    without_nvrtc(|_| {
        let ([before, after], queue) = (editions(), first_queue()?);
        install(bundle(before.id, &["nvptx64", "nvidia_gpu_sm_80"])?);
        let mut words = vec![
            "kernel `edited`",
            "(nvidia_gpu_sm_90)",
            "nvptx64 is stale",
            "nvidia_gpu_sm_80 is for other hardware",
            "built for nvidia_gpu_sm_90",
            "SYCL_NVRTC_LIBRARY",
        ];
        expect_error(queue.device().check_kernel(after.id), Errc::Build, &words);
        install(bundle(after.id, &["!nvidia_gpu_sm_90"])?);
        words.extend(["nvidia_gpu_sm_90 was rejected", "(209)"]);
        expect_error(queue.kernel_device_info(after.id), Errc::Build, &words);
        expect_error(queue.kernel_device_info(add::ID), Errc::Build, &["of other kernels"]);
        // A failure is not remembered.
        install(bundle(after.id, &["nvptx64"])?);
        assert_eq!(queue.kernel_device_info(after.id)?.origin(), image_for("nvptx64"));
        Ok(())
    })
}

fn a_gpu_with_images_and_no_compiler_is_the_default() -> Outcome {
    without_nvrtc(|_| {
        install(bundle(increment::ID, &["nvidia_gpu_sm_80", "spir64"])?);
        assert_eq!(sycl::default_device()?.backend(), Backend::ExtOneapiNativeCpu);
        install(bundle(increment::ID, &["nvptx64"])?);
        assert_eq!(sycl::default_device()?.backend(), Backend::ExtOneapiCuda);
        assert_eq!(sycl::default_device_for(increment::ID)?.backend(), Backend::ExtOneapiCuda);
        assert_eq!(sycl::default_device_for(divide::ID)?.backend(), Backend::ExtOneapiNativeCpu);
        Ok(())
    })
}

/// The HIP stand-in's first device is a gfx90a, and its second a gfx1100.
fn the_only_device_with_an_image_is_chosen_though_it_ranks_lower() -> Outcome {
    let hip = stand_in::hip::library(6, "")?;
    keeping_books(
        &Installed::cuda(),
        |child| child.env("SYCL_HIP_LIBRARY", hip.path()).env("SYCL_HIPRTC_LIBRARY", "/absent"),
        |books| {
            install(bundle(increment::ID, &["amd_gpu_gfx1100"])?);
            let launch = |device| {
                let queue = Queue::new(device)?;
                queue.parallel_for(2, increment::bind(&mut Buffer::zeroed(&queue, 2)?))?.wait()
            };
            let (devices, chosen) = (sycl::devices()?, sycl::default_device_for(increment::ID)?);
            assert_eq!(chosen, devices[1]);
            launch(&chosen)?;
            let words = ["(amd_gpu_gfx90a)", "on offer", "amd_gpu_gfx1100", "SYCL_HIPRTC_LIBRARY"];
            expect_error(launch(&devices[0]), Errc::Build, &words);
            assert_eq!(books.calls("cuLaunchKernel"), 1);
            Ok(())
        },
    )
}
