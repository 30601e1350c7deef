//! Images from the builder, on real drivers.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::{env, fs};

use sycl::backend::opencl::OpenCl;
use sycl::prelude::*;
use sycl::{BundleBuilder, BundleFile, CodeOrigin, KernelId, ObjectBuffer, ObjectVec, Target};
use sycl_core::__image::Writer;
use sycl_tests::stand_in::Installed;
use tempfile::NamedTempFile;

use super::{install, target};
use crate::cache::{files_in, is_cached};
use crate::harness::{Outcome, expect_error, in_child, is_child, missing_testbed, need, testbed};
use crate::kernels::divide;
use crate::stand_in::{first_queue, keeping_books};
use crate::virtual_calls::made::{Flat, Score, Table};

tests! {
    once: a_bundle_for_nvidias_gpus_is_built_with_no_gpu;
    on_each_device(|it| matches!(it.backend(), Backend::OpenCl | Backend::ExtOneapiLevelZero)):
        spirv_serves_where_the_driver_takes_it_and_is_cached;
    on_each_device(|device| device.backend() == Backend::OpenCl && device.has(Aspect::Cpu)):
        machine_code_for_x86_serves_on_intels_runtime_alone;
    on_each_device(|device| device.backend() == Backend::ExtOneapiCuda):
        a_cubin_runs_with_no_nvrtc,
        ptx_runs_with_no_nvrtc;
}

/// A file for the CUDA tests to use in place of one that they build.
const READY_MADE: &str = "SYCL_TEST_BUNDLE";
/// Where to save such a file.
const SAVE_AS: &str = "SYCL_TEST_SAVE_BUNDLE";
/// How a child gets its file.
const GIVEN: &str = "SYCL_TEST_GIVEN_BUNDLE";

#[kernel]
fn scale<T: Float>(by: T, item: Item<2>, x: &mut T) {
    *x = *x * by + by / T::from_f32(item.linear_id() as f32 + 3.0);
}

#[kernel]
fn total(x: &u32, sum: &mut Reducer<u32, Plus>) {
    sum.combine(*x);
}

#[kernel]
fn is_offloaded(answer: &mut u32) {
    *answer = sycl::this_device_has(Aspect::Offload) as u32;
}

#[kernel(assume_indirect_calls)]
fn scores(objects: &[&dyn Score], out: Scatter<i32>) {
    out.set(0, objects.iter().map(|object| object.score(1)).sum());
}

const KERNELS: [KernelId; 5] =
    [scale::<f32>::ID, total::ID, is_offloaded::ID, divide::ID, scores::ID];

fn build(targets: impl IntoIterator<Item = Target>) -> sycl::Result<BundleFile> {
    BundleBuilder::new().kernels(KERNELS).targets(targets).build()
}

/// Whole buffers, a view, a reduction, a question about the device, virtual calls, and a fault.
fn expect_right_results(queue: &Queue, origin: CodeOrigin) -> Outcome {
    let scaled = |x: f32, id: usize| x * 1.7 + 1.7 / (id as f32 + 3.0);
    let mut grid = Buffer::filled(queue, 12, 0.3_f32)?;
    queue.parallel_for([3, 4], scale::bind(1.7, &mut grid))?;
    queue.parallel_for([2, 2], scale::bind(1.7, grid.view_mut(4, 1.., 2..)?))?;
    let mut expected = Vec::from_iter((0..12).map(|id| scaled(0.3, id)));
    for (id, position) in [6, 7, 10, 11].into_iter().enumerate() {
        expected[position] = scaled(expected[position], id);
    }
    assert_eq!(grid.to_vec()?, expected);

    let mut numbers = Buffer::from_slice(queue, &Vec::from_iter(1..=1000))?;
    let mut sum = Buffer::zeroed(queue, 1)?;
    queue.parallel_for(1, is_offloaded::bind(&mut sum))?;
    queue.parallel_for(1000, total::bind(&numbers, &mut sum))?;
    assert_eq!(sum.to_vec()?, [1 + 500_500]);
    let (mut objects, mut score) = (ObjectVec::new(), Buffer::zeroed(queue, 1)?);
    objects.push(Table([0, 30, 0]));
    objects.push(Flat(4));
    queue.single_task(scores::bind(&ObjectBuffer::new(queue, &objects)?, &mut score))?;
    assert_eq!(score.to_vec()?, [35]);
    queue.parallel_for(1000, divide::bind(0, &mut numbers))?;
    expect_error(queue.wait(), Errc::Kernel, &["`divide`", "kernels.rs"]);
    for kernel in KERNELS {
        assert_eq!(queue.kernel_device_info(kernel)?.origin(), origin, "{kernel:?}");
    }
    Ok(())
}

/// The number of each entry's file, which changes if it is written again.
fn cache_entries() -> Outcome<BTreeSet<u64>> {
    let files = files_in(Path::new(&env::var("SYCL_CACHE_DIR")?));
    Ok(files.iter().map(|file| fs::metadata(file).unwrap().ino()).collect())
}

fn spirv_serves_where_the_driver_takes_it_and_is_cached(queue: &Queue) -> Outcome {
    let body = || {
        install(build([Target::SPIR64])?);
        let takes_spirv = queue.device().get_native::<OpenCl>().map_or(true, |device| {
            opencl3::device::Device::new(device).il_version().is_ok_and(|it| it.contains("SPIR-V"))
        });
        if !takes_spirv || Target::choose([Target::SPIR64], queue.device().architecture()).is_none()
        {
            return expect_right_results(queue, CodeOrigin::OnlineCompiler);
        }
        expect_right_results(queue, CodeOrigin::Image(Target::SPIR64))?;
        let entries = cache_entries()?;
        assert_eq!(entries.len(), if is_cached(queue.device()) { KERNELS.len() + 1 } else { 0 });
        let warm = Queue::with_context(&Context::new(queue.device())?, queue.device())?;
        expect_right_results(&warm, CodeOrigin::Image(Target::SPIR64))?;
        assert_eq!(cache_entries()?, entries);
        Ok(())
    };
    in_child(|child| child, body).map(drop)
}

/// Runs `body` in a process that has installed what `make` returns here.
fn with_installed(
    make: impl FnOnce() -> Outcome<BundleFile>,
    body: impl FnOnce() -> Outcome,
) -> Outcome {
    let file = NamedTempFile::new()?;
    if !is_child() {
        fs::write(&file, make()?.to_bytes())?;
    }
    let child = in_child(
        |child| child.env(GIVEN, file.path()).env("SYCL_NVRTC_LIBRARY", "/absent"),
        || {
            install(BundleFile::read(env::var(GIVEN)?)?);
            body()
        },
    );
    child.map(drop)
}

fn machine_code_for_x86_serves_on_intels_runtime_alone(queue: &Queue) -> Outcome {
    const INTEL: &str = "Intel(R) OpenCL";
    testbed("SYCL_OPENCL_AOT")?;
    let has_intel = sycl::platforms()?.iter().any(|platform| platform.name() == INTEL);
    need(has_intel, "Intel's CPU runtime, which opencl-aot calls")?;
    with_installed(
        || Ok(build([Target::SPIR64_X86_64])?),
        || {
            if queue.device().platform().name() != INTEL {
                return expect_right_results(queue, CodeOrigin::OnlineCompiler);
            }
            install(build([Target::SPIR64])?);
            expect_right_results(queue, CodeOrigin::Image(Target::SPIR64_X86_64))?;
            // A launch that found no image, such as the view's, would have left one.
            assert_eq!(cache_entries()?.len(), 0);
            Ok(())
        },
    )
}

/// The stand-in refuses a real cubin, and loads PTX. So both must be offered to it.
fn a_bundle_for_nvidias_gpus_is_built_with_no_gpu() -> Outcome {
    let (file, driver) = (NamedTempFile::new()?, Installed::cuda());
    if !is_child() {
        let targets = ["nvidia_gpu_sm_80", "nvidia_gpu_sm_90", "nvptx64"].map(target);
        let bundle =
            build(targets).map_err(|why| match why.to_string().contains("SYCL_NVRTC") {
                true => missing_testbed("NVRTC"),
                false => why.into(),
            })?;
        bundle.write(&file)?;
        env::var_os(SAVE_AS).map_or(Ok(()), |path| bundle.write(path))?;
    }
    keeping_books(
        &driver,
        |child| child.env("SYCL_CUDA_LIBRARY", driver.path()).env(GIVEN, file.path()),
        |books| {
            install(BundleFile::read(env::var(GIVEN)?)?);
            let queue = first_queue()?;
            for kernel in KERNELS {
                assert_eq!(
                    queue.kernel_device_info(kernel)?.origin(),
                    CodeOrigin::Image(Target::NVPTX64)
                );
            }
            assert_eq!(books.calls("cuModuleLoadData"), 2 * KERNELS.len());
            Ok(())
        },
    )
}

/// The images for one target alone.
fn built_or_ready_made(target: Target) -> Outcome<BundleFile> {
    let Some(path) = env::var_os(READY_MADE) else { return Ok(build([target])?) };
    let (whole, mut part) = (BundleFile::read(path)?, Writer::default());
    whole.kernels().iter().for_each(|kernel| part.kernel(kernel));
    for image in whole.images().filter(|image| image.target() == Some(target)) {
        part.image(image.kernel().symbol(), target, image.fingerprint(), image.bytes());
    }
    Ok(part.finish()?)
}

fn expect_to_run_with_no_nvrtc(queue: &Queue, target: Target) -> Outcome {
    with_installed(
        || built_or_ready_made(target),
        || {
            expect_right_results(queue, CodeOrigin::Image(target))?;
            assert_eq!(sycl::default_device()?.backend(), Backend::ExtOneapiCuda);
            assert!(!queue.device().has(Aspect::OnlineCompiler));
            assert!(!fs::read_to_string("/proc/self/maps")?.contains("libnvrtc"));
            Ok(())
        },
    )
}

fn a_cubin_runs_with_no_nvrtc(queue: &Queue) -> Outcome {
    expect_to_run_with_no_nvrtc(queue, target(&queue.device().architecture().to_string()))
}

fn ptx_runs_with_no_nvrtc(queue: &Queue) -> Outcome {
    expect_to_run_with_no_nvrtc(queue, Target::NVPTX64)
}
