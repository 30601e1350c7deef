//! A device's UUID, PCI address and free memory.

use sycl::ext::oneapi::backend::cuda;
use sycl::prelude::*;
use sycl_tests::stand_in::{Books, Installed};

use crate::harness::{Outcome, in_child, need};
use crate::interop::foreign::{fetch, ok};
use crate::interop::{raw_cuda, raw_hip};
use crate::stand_in::{self, hip, keeping_books, level_zero};

tests! {
    once:
        cuda_tells_all_three_and_no_context_is_left,
        cuda_is_asked_in_the_callers_context_which_stays_current,
        a_query_that_fails_gives_none_and_leaves_nothing,
        on_a_real_gpu_asking_for_free_memory_leaves_no_context,
        hip_tells_all_three_and_the_callers_device_stays_current,
        level_zero_tells_all_three,
        an_old_level_zero_tells_only_the_uuid;
    on_each_device:
        what_a_driver_tells_is_plausible;
    on_each_device(|device| device.backend() == Backend::ExtOneapiCuda):
        cuda_and_nvidias_opencl_agree_on_the_uuid_and_the_pci_address;
}

const MIB: u64 = 1 << 20;

fn current_context() -> usize {
    // SAFETY: the call takes no handle.
    fetch(|context| ok(unsafe { raw_cuda::driver().cuCtxGetCurrent(context) }))
}

fn expect_the_stand_ins_answers() -> Outcome {
    let devices = sycl::devices()?;
    assert_eq!(devices[0].uuid(), Some(std::array::from_fn(|index| index as u8)));
    assert_eq!(devices[1].uuid(), Some(std::array::from_fn(|index| 0xa0 + index as u8)));
    assert_eq!(devices[0].pci_address(), Some("0000:3a:00.0"));
    assert_eq!(devices[1].pci_address(), Some("0000:3b:00.0"));
    assert_eq!([0, 1].map(|index| devices[index].free_memory()), [Some(1024 * MIB); 2]);
    Ok(())
}

/// The stand-ins' devices have nothing else in their memory.
fn expect_an_allocation_to_count(device: &Device) -> Outcome {
    let _taken = Buffer::<u8>::zeroed(&Queue::new(device)?, MIB as usize)?;
    assert!(device.free_memory().unwrap() <= device.global_mem_size() - MIB);
    Ok(())
}

fn cuda_tells_all_three_and_no_context_is_left() -> Outcome {
    stand_in::run(|books| {
        expect_the_stand_ins_answers()?;
        assert_eq!([0, 1].map(|device| books.primary_references(device)), [0, 0]);
        assert_eq!((books.objects(), current_context()), (0, 0));
        expect_an_allocation_to_count(&sycl::devices()?[1])
    })
}

fn cuda_is_asked_in_the_callers_context_which_stays_current() -> Outcome {
    stand_in::run(|books| {
        let devices = sycl::devices()?;
        // SAFETY: the stand-in has this device.
        let own = fetch(|context| ok(unsafe { raw_cuda::driver().cuCtxCreate_v2(context, 0, 1) }));
        assert!(devices[1].free_memory().is_some());
        assert_eq!((books.calls("cuDevicePrimaryCtxRetain"), current_context()), (0, own));
        assert!(devices[0].free_memory().is_some());
        assert_eq!((books.primary_references(0), current_context()), (0, own));
        Ok(())
    })
}

fn a_query_that_fails_gives_none_and_leaves_nothing() -> Outcome {
    stand_in::run(|books| {
        books.fail("cuDeviceGetUuid", 0, 999);
        let devices = sycl::devices()?;
        assert!(devices[0].uuid().is_none() && devices[1].uuid().is_some());
        for call in ["cuDevicePrimaryCtxRetain", "cuCtxPushCurrent", "cuMemGetInfo"] {
            books.fail(call, 0, 999);
            assert_eq!(devices[0].free_memory(), None, "{call}");
            assert_eq!((books.primary_references(0), current_context()), (0, 0), "{call}");
        }
        Ok(())
    })
}

fn hip_tells_all_three_and_the_callers_device_stays_current() -> Outcome {
    let body = |_: &Books| {
        expect_the_stand_ins_answers()?;
        let mut current = -1;
        // SAFETY: the call takes no handle.
        ok(unsafe { raw_hip::driver().hipGetDevice(&raw mut current) });
        assert_eq!(current, 0);
        expect_an_allocation_to_count(&sycl::devices()?[1])
    };
    let hip = hip::library(6, "")?;
    keeping_books(&Installed::cuda(), |child| child.env("SYCL_HIP_LIBRARY", hip.path()), body)
}

fn level_zero_tells_all_three() -> Outcome {
    let stand_in = level_zero::StandIn::install()?;
    let body = || {
        let device = sycl::default_device()?;
        assert_eq!(device.uuid().as_ref(), Some(b"stand-in device\0"));
        assert_eq!(device.pci_address(), Some("0001:4d:02.3"));
        assert_eq!(device.free_memory(), Some(device.global_mem_size()));
        expect_an_allocation_to_count(&device)
    };
    in_child(|child| stand_in.prepare(child), body).map(drop)
}

fn an_old_level_zero_tells_only_the_uuid() -> Outcome {
    let stand_in = level_zero::StandIn::install()?;
    let body = || {
        let device = sycl::default_device()?;
        assert!(device.uuid().is_some());
        assert_eq!((device.pci_address(), device.free_memory()), (None, None));
        Ok(())
    };
    in_child(|child| stand_in.prepare(child).env("STAND_IN_ZE_API", "1.3"), body).map(drop)
}

fn what_a_driver_tells_is_plausible(queue: &Queue) -> Outcome {
    let device = queue.device();
    let free = device.free_memory();
    assert!(free.is_none_or(|free| free > 0 && free <= device.global_mem_size()), "{free:?}");
    match device.backend() {
        Backend::ExtOneapiCuda | Backend::ExtOneapiHip => {
            assert!(free.is_some() && device.uuid().is_some() && device.pci_address().is_some());
        }
        Backend::ExtOneapiNativeCpu => assert_eq!(free.is_some(), cfg!(target_os = "linux")),
        _ => (),
    }
    if let Ok(handle) = device.get_native::<sycl::backend::opencl::OpenCl>() {
        let theirs = opencl3::device::Device::new(handle);
        let has_uuid = theirs.extensions()?.contains("cl_khr_device_uuid");
        let uuid = has_uuid.then(|| theirs.uuid_khr()).transpose()?;
        assert_eq!(device.uuid(), uuid.filter(|&uuid| uuid != [0; 16]));
    }
    Ok(())
}

fn cuda_and_nvidias_opencl_agree_on_the_uuid_and_the_pci_address(queue: &Queue) -> Outcome {
    let mut twins = sycl::devices()?;
    twins.retain(|it| it.backend() == Backend::OpenCl && it.vendor().starts_with("NVIDIA"));
    need(!twins.is_empty(), "NVIDIA's OpenCL")?;
    let identity = |it: &Device| (it.uuid().unwrap(), it.pci_address().unwrap().to_owned());
    let (ours, theirs) = (identity(queue.device()), Vec::from_iter(twins.iter().map(identity)));
    assert!(theirs.contains(&ours), "{ours:x?} is not among {theirs:x?}");
    Ok(())
}

fn on_a_real_gpu_asking_for_free_memory_leaves_no_context() -> Outcome {
    let body = || {
        let Ok(platforms) = cuda::platforms() else { return need(false, "a CUDA device") };
        assert!(platforms[0].devices()[0].free_memory().is_some());
        let mut is_active = -1;
        // SAFETY: the driver has this device.
        ok(unsafe { raw_cuda::driver().cuDevicePrimaryCtxGetState(0, &mut 0, &raw mut is_active) });
        assert_eq!((is_active, current_context()), (0, 0));
        Ok(())
    };
    in_child(|child| child, body).map(drop)
}
