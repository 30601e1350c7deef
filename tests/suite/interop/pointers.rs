//! Memory that the application got from the driver, as plain pointers.

use std::ffi::c_void;

use opencl3::device::{CL_DEVICE_SVM_COARSE_GRAIN_BUFFER, CL_DEVICE_SVM_FINE_GRAIN_BUFFER};
use opencl3::memory::{CL_MEM_READ_WRITE, CL_MEM_SVM_FINE_GRAIN_BUFFER, svm_alloc, svm_free};
use sycl::backend::opencl::OpenCl;
use sycl::ext::oneapi::backend::level_zero::LevelZero;
use sycl::ext::oneapi::backend::level_zero::sys::ze::*;
use sycl::prelude::*;

use super::foreign::{Handle, beside, fetch, ok};
use super::raw_level_zero::{call, loader, typed};
use super::raw_streams::{either, has_streams, on_the_stand_ins};
use crate::harness::{Outcome, expect_error, need};

tests! {
    once: the_stand_ins_memory_is_recognised, another_devices_memory_is_not_the_contexts;
    on_each_device: the_hosts_ordinary_memory_is_unknown_and_can_be_copied;
    on_each_device(has_streams): every_kind_of_cuda_and_hip_memory_is_recognised;
    on_each_device(|device| matches!(device.backend(), Backend::ExtOneapiCuda | Backend::OpenCl)):
        a_fill_of_the_hosts_ordinary_memory_is_refused;
    on_each_device(|device| device.backend() == Backend::OpenCl):
        shared_virtual_memory_is_recognised;
    on_each_device(|device| device.backend() == Backend::ExtOneapiLevelZero):
        every_kind_of_level_zero_memory_is_recognised;
}

/// The elements of each allocation.
const LEN: usize = 16;

fn expect_known(queue: &Queue, pointer: Handle, placement: Placement) -> Outcome {
    assert_eq!(queue.context().pointer_type(pointer as *const u8)?, Some(placement));
    assert_eq!(
        queue.context().pointer_device(pointer as *const u8)?.as_ref(),
        Some(queue.device())
    );
    Ok(())
}

/// Fills and copies inside the allocation, with an element that no driver can repeat, and checks what
/// `read` then gives.
fn expect_usable(queue: &Queue, start: Handle, read: impl FnOnce() -> Vec<u32>) -> Outcome {
    let start = start as *mut u32;
    // SAFETY: all stays inside the allocation, which only this queue uses.
    unsafe {
        queue.fill_raw(start, LEN, 0)?;
        queue.fill_raw(start.wrapping_add(1).cast(), 3, [1_u32, 2, 3])?;
        queue.copy_raw(start.wrapping_add(2), start.wrapping_add(11), 4)?;
    }
    assert_eq!(read(), [0, 1, 2, 3, 1, 2, 3, 1, 2, 3, 0, 2, 3, 1, 2, 0]);
    Ok(())
}

fn expect_recognised(queue: &Queue, start: Handle, placement: Placement) -> Outcome {
    let foreign = beside(queue);
    let stream = foreign.native_queue(queue)?;
    for offset in [0, 5, 4 * LEN - 1] {
        expect_known(queue, start + offset, placement)?;
    }
    expect_usable(queue, start, || foreign.read(stream, start, LEN))?;
    assert_eq!(foreign.make_buffer(start + 4, 3, queue, Ownership::Keep)?.to_vec()?, [1, 2, 3]);
    Ok(())
}

fn every_kind_of_cuda_and_hip_memory_is_recognised(queue: &Queue) -> Outcome {
    const MAPPED: u32 = 2;
    const ATTACH_GLOBAL: u32 = 1;
    let (stream, bytes) = (beside(queue).native_queue(queue)?, 4 * LEN);
    let [mut plain, mut pinned, mut managed, mut pitched, mut pitch, mut ordered] = [0_usize; 6];
    either!(queue, cuMemAlloc_v2 | hipMalloc(&raw mut plain, bytes));
    either!(queue, cuMemHostAlloc | hipHostMalloc(&raw mut pinned, bytes, MAPPED));
    either!(queue, cuMemAllocManaged | hipMallocManaged(&raw mut managed, bytes, ATTACH_GLOBAL));
    // HIP's function has no fifth parameter, and so ignores that register.
    either!(
        queue,
        cuMemAllocPitch_v2 | hipMallocPitch(&raw mut pitched, &raw mut pitch, bytes, 3_u8, 4_u8)
    );
    either!(queue, cuMemAllocAsync | hipMallocAsync(&raw mut ordered, bytes, stream));
    expect_recognised(queue, plain, Placement::Device)?;
    expect_recognised(queue, pinned, Placement::Host)?;
    expect_recognised(queue, managed, Placement::Shared)?;
    expect_recognised(queue, pitched + 2 * pitch, Placement::Device)?;
    expect_recognised(queue, ordered, Placement::Device)?;
    assert_eq!(queue.context().pointer_type(&raw const bytes)?, None);
    either!(queue, cuMemFreeAsync | hipFreeAsync(ordered, stream));
    either!(queue, cuMemFreeHost | hipHostFree(pinned));
    for memory in [plain, managed, pitched] {
        beside(queue).free(memory);
    }
    Ok(queue.wait()?)
}

fn the_stand_ins_memory_is_recognised() -> Outcome {
    on_the_stand_ins(every_kind_of_cuda_and_hip_memory_is_recognised)
}

fn another_devices_memory_is_not_the_contexts() -> Outcome {
    on_the_stand_ins(|first| {
        let second = &Queue::new(&sycl::devices()?[1])?;
        let (memory, mut pinned) = (beside(second).allocate(1), 0_usize);
        either!(second, cuMemHostAlloc | hipHostMalloc(&raw mut pinned, 4_u8, 0_u8));
        expect_known(second, memory, Placement::Device)?;
        assert_eq!(first.context().pointer_type(memory as *const u8)?, None);
        assert_eq!(first.context().pointer_device(memory as *const u8)?, None);
        expect_known(first, pinned, Placement::Host)
    })
}

fn the_hosts_ordinary_memory_is_unknown_and_can_be_copied(queue: &Queue) -> Outcome {
    let (from, mut to) = ([1, 2, 3], [0; 3]);
    for pointer in [from.as_ptr(), std::ptr::null()] {
        assert_eq!(queue.context().pointer_type(pointer)?, None);
        assert_eq!(queue.context().pointer_device(pointer)?, None);
    }
    // SAFETY: the arrays outlive the wait.
    unsafe { queue.copy_raw(from.as_ptr(), to.as_mut_ptr(), 2)?.wait()? };
    assert_eq!(to, [1, 2, 0]);
    Ok(())
}

fn a_fill_of_the_hosts_ordinary_memory_is_refused(queue: &Queue) -> Outcome {
    let mut numbers = [0_u32; 4];
    // SAFETY: the array outlives the wait.
    match unsafe { queue.fill_raw(numbers.as_mut_ptr(), 4, 1) }.and_then(|it| it.wait()) {
        // Most drivers for a CPU can do it, and so can a GPU that shares the host's page tables.
        Ok(()) => assert_eq!(numbers, [1; 4]),
        refused => expect_error(refused, Errc::Invalid, &["cannot reach", "pinned"]),
    }
    Ok(())
}

fn shared_virtual_memory_is_recognised(queue: &Queue) -> Outcome {
    let (context, device) = (queue.context().get_native::<OpenCl>()?, queue.device());
    let has = opencl3::device::Device::new(device.get_native::<OpenCl>()?).svm_mem_capability();
    need(has & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER != 0, "shared virtual memory")?;
    let fine = (has & CL_DEVICE_SVM_FINE_GRAIN_BUFFER != 0).then_some(CL_MEM_SVM_FINE_GRAIN_BUFFER);
    for grain in [0].into_iter().chain(fine) {
        // SAFETY: the context is alive.
        let start = unsafe { svm_alloc(context, CL_MEM_READ_WRITE | grain, 4 * LEN, 0) }.unwrap();
        expect_known(queue, start as Handle, Placement::Device)?;
        if device.platform().name() == "Intel(R) OpenCL" {
            expect_known(queue, start as Handle + 5, Placement::Device)?;
        }
        expect_usable(queue, start as Handle, || {
            let mut numbers = vec![9; LEN];
            // SAFETY: the vector outlives the wait.
            unsafe { queue.copy_raw(start.cast(), numbers.as_mut_ptr(), LEN) }
                .unwrap()
                .wait()
                .unwrap();
            numbers
        })?;
        // SAFETY: the memory is ours, and its commands have finished.
        unsafe { svm_free(context, start) }.unwrap();
    }
    Ok(())
}

fn every_kind_of_level_zero_memory_is_recognised(queue: &Queue) -> Outcome {
    let (context, device) =
        (queue.context().get_native::<LevelZero>()?, queue.device().get_native::<LevelZero>()?);
    let on_device = typed!(ze_device_mem_alloc_desc_t, ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC);
    let on_host = typed!(ze_host_mem_alloc_desc_t, ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC);
    let host = fetch::<c_void>(|to| call!(zeMemAllocHost(context, on_host, 4 * LEN, 4, to)));
    let shared = fetch::<c_void>(|to| {
        call!(zeMemAllocShared(context, on_device, on_host, 4 * LEN, 4, device, to))
    });
    let own = beside(queue).allocate(LEN);
    for (start, placement) in
        [(own, Placement::Device), (host, Placement::Host), (shared, Placement::Shared)]
    {
        expect_recognised(queue, start, placement)?;
        beside(queue).free(start);
    }
    Ok(())
}
