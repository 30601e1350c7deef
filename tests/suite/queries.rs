//! What a device tells of its architecture, and of a kernel.

use sycl::prelude::*;
use sycl::{ArchCategory, Architecture, CodeOrigin};

use crate::harness::{Outcome, expect_error};
use crate::kernels::increment;

tests! {
    once:
        the_drivers_numbers_for_a_kernel_are_passed_on,
        a_kernel_that_no_device_runs_gets_each_ones_reason;
    on_each_device:
        a_device_knows_its_architecture,
        a_kernel_tells_its_limits_and_where_its_code_came_from,
        the_largest_work_group_launches_and_a_larger_one_does_not,
        a_required_size_is_the_work_group_size,
        local_memory_counts_what_the_runtime_takes_and_no_argument,
        a_large_array_counts_as_private_memory,
        a_device_is_checked_against_what_a_kernel_requires;
}

#[kernel]
fn group_size(item: NdItem<1>, out: &mut usize) {
    *out = item.group().size();
}

#[kernel(reqd_work_group_size(2, 8))]
fn tiled(item: NdItem<2>, out: &mut usize) {
    *out = item.local_linear_id();
}

#[kernel]
fn reverse(item: NdItem<1>, shared: Local<usize>, out: &mut usize) {
    shared.set(item.local_linear_id(), item.global_linear_id());
    item.group().barrier();
    *out = shared.get(shared.len() - 1 - item.local_linear_id());
}

#[kernel]
fn sum(x: &u32, total: &mut Reducer<u32, Plus>) {
    total.combine(*x);
}

#[kernel]
fn histogram(digits: &[u8], out: &mut u32) {
    let mut counts = [0_u32; 256];
    for digit in digits {
        counts[*digit as usize] += 1;
    }
    *out = counts[*out as usize];
}

#[kernel(device_has(Gpu))]
fn only_on_a_gpu(x: &mut u32) {
    *x = 1;
}

#[kernel(device_has(Gpu, Native))]
fn on_no_device(x: &mut u32) {
    *x = 1;
}

fn a_device_knows_its_architecture(queue: &Queue) -> Outcome {
    let (device, architecture) = (queue.device(), queue.device().architecture());
    match (device.backend(), device.device_type()) {
        (_, DeviceType::Cpu) => assert_eq!(architecture, Architecture::of_host()),
        (Backend::ExtOneapiCuda, _) => {
            let name = format!("nvidia_gpu_sm_{}", device.version().replace('.', ""));
            assert_eq!(architecture.to_string(), name);
        }
        (Backend::ExtOneapiHip, _) => {
            let name = format!("amd_gpu_{}", device.version().split(':').next().unwrap());
            assert_eq!(architecture.to_string(), name);
        }
        // Older drivers do not tell.
        (Backend::ExtOneapiLevelZero, _) if device.version() == "1.3" => {
            assert!(matches!(architecture.category(), None | Some(ArchCategory::IntelGpu)));
        }
        (Backend::ExtOneapiLevelZero, _) if device.name().contains("stand-in") => {
            assert_eq!(architecture, Architecture::INTEL_GPU_PVC);
        }
        _ => {
            for twin in sycl::devices()?.iter().filter(|other| other.name() == device.name()) {
                assert_eq!(twin.architecture(), architecture, "{twin:?}");
            }
        }
    }
    Ok(())
}

fn a_kernel_tells_its_limits_and_where_its_code_came_from(queue: &Queue) -> Outcome {
    let (device, info) = (queue.device(), queue.kernel_device_info(increment::ID)?);
    assert!((1..=device.max_work_group_size()).contains(&info.work_group_size()), "{info:?}");
    assert!((1..=info.work_group_size()).contains(&info.preferred_work_group_size_multiple()));
    match queue.backend() {
        Backend::ExtOneapiCuda | Backend::ExtOneapiHip => {
            assert!(matches!(info.registers(), Some(1..=512)), "{info:?}");
        }
        _ => assert_eq!(info.registers(), None),
    }
    match info.origin() {
        CodeOrigin::HostCompiler => assert!(device.has(Aspect::Native)),
        CodeOrigin::OnlineCompiler | CodeOrigin::Cache => assert!(device.has(Aspect::Offload)),
        other => panic!("{other:?}"),
    }
    assert_eq!(queue.kernel_device_info(increment::ID)?, info);
    Ok(())
}

fn the_largest_work_group_launches_and_a_larger_one_does_not(queue: &Queue) -> Outcome {
    let most = queue.kernel_device_info(group_size::ID)?.work_group_size();
    let launch = |size| {
        let mut out = Buffer::zeroed(queue, size)?;
        queue.parallel_for(NdRange::new([size], [size]), group_size::bind(&mut out))?;
        out.to_vec()
    };
    assert_eq!(launch(most)?, vec![most; most]);
    expect_error(launch(most + 1), Errc::NdRange, &[&format!("at most {most}")]);
    Ok(())
}

fn a_required_size_is_the_work_group_size(queue: &Queue) -> Outcome {
    assert_eq!(queue.kernel_device_info(tiled::ID)?.work_group_size(), 16);
    Ok(())
}

fn local_memory_counts_what_the_runtime_takes_and_no_argument(queue: &Queue) -> Outcome {
    let local = |kernel| queue.kernel_device_info(kernel).map(|info| info.local_mem_size());
    let mut out = Buffer::zeroed(queue, 64)?;
    queue.parallel_for(NdRange::new([64], [64]), reverse::bind(sycl::local(64), &mut out))?;
    assert_eq!(out.to_vec()?, Vec::from_iter((0..64).rev()));
    // NVIDIA's OpenCL adds a few bytes of its own.
    assert!(local(increment::ID)? < 8 && (8..64).contains(&local(reverse::ID)?));
    assert!(local(sum::ID)? > 64);
    Ok(())
}

fn a_large_array_counts_as_private_memory(queue: &Queue) -> Outcome {
    let private = |kernel| queue.kernel_device_info(kernel).map(|info| info.private_mem_size());
    let (large, small) = (private(histogram::ID)?, private(increment::ID)?);
    match queue.backend() {
        Backend::ExtOneapiNativeCpu => assert_eq!((large, small), (0, 0)),
        Backend::ExtOneapiCuda => assert!(large >= 1024 && small == 0, "{large} {small}"),
        // Some drivers give one number for every kernel.
        _ => assert!(large >= small, "{large} {small}"),
    }
    Ok(())
}

fn a_device_is_checked_against_what_a_kernel_requires(queue: &Queue) -> Outcome {
    let device = queue.device();
    device.check_kernel(increment::ID)?;
    if device.has(Aspect::Gpu) {
        device.check_kernel(only_on_a_gpu::ID)?;
        assert!(sycl::default_device_for(only_on_a_gpu::ID)?.has(Aspect::Gpu));
    } else {
        let words = ["`only_on_a_gpu`", "`gpu`", device.name()];
        expect_error(device.check_kernel(only_on_a_gpu::ID), Errc::KernelNotSupported, &words);
        expect_error(queue.kernel_device_info(only_on_a_gpu::ID), Errc::KernelNotSupported, &words);
    }
    Ok(())
}

fn a_kernel_that_no_device_runs_gets_each_ones_reason() -> Outcome {
    let devices = sycl::devices()?;
    let words = Vec::from_iter(devices.iter().map(Device::name).chain(["on_no_device"]));
    expect_error(sycl::default_device_for(on_no_device::ID), Errc::KernelNotSupported, &words);
    assert_eq!(sycl::default_device_for(increment::ID)?, sycl::default_device()?);
    Ok(())
}

/// The stand-in gives 16 bytes of local memory, 40 of private memory and 24 registers for every kernel.
pub fn expect_the_stand_ins_numbers(warp: usize) -> Outcome {
    let queue = Queue::new(&sycl::default_device()?)?;
    let info = queue.kernel_device_info(increment::ID)?;
    assert_eq!((info.work_group_size(), info.preferred_work_group_size_multiple()), (1024, warp));
    assert_eq!((info.local_mem_size(), info.private_mem_size()), (16, 40));
    assert_eq!(info.registers(), Some(24));
    assert_eq!(queue.kernel_device_info(sum::ID)?.local_mem_size(), 16 + 16 + 8 * 256);
    Ok(())
}

fn the_drivers_numbers_for_a_kernel_are_passed_on() -> Outcome {
    crate::stand_in::run(|_| {
        assert_eq!(sycl::default_device()?.architecture(), Architecture::NVIDIA_GPU_SM_90);
        expect_the_stand_ins_numbers(32)
    })
}
