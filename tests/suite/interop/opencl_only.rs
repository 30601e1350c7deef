//! What only OpenCL has: reference counts, flags and out-of-order queues.

use std::ptr::{null, null_mut};

use opencl3::command_queue::{
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CL_QUEUE_REFERENCE_COUNT, get_command_queue_info,
};
use opencl3::context::context::{self, CL_CONTEXT_REFERENCE_COUNT, get_context_info};
use opencl3::memory::{CL_MEM_READ_ONLY, CL_MEM_REFERENCE_COUNT, get_mem_object_info};
use opencl3::program::Program;
use sycl::backend::opencl::{self, OpenCl, opencl3_0_12 as adapter};
use sycl::prelude::*;

use super::foreign::Foreign;
use super::raw_opencl::RawOpenCl;
use crate::bundles::{advance, sources};
use crate::harness::{Outcome, expect_error, in_child, is_child, need};
use crate::kernels::{add, delay, increment, slow_copy};

tests! {
    once:
        importing_an_opencl_queue_works_as_the_first_call,
        in_a_context_of_two_devices_parts_are_written_one_at_a_time;
    on_each_device(|device| device.backend() == Backend::OpenCl):
        reference_counts_end_where_they_began,
        a_transfer_takes_exactly_one_reference,
        opencl3s_types_convert_both_ways_and_leave_no_reference,
        an_out_of_order_queue_is_kept_in_order,
        read_only_memory_can_be_borrowed_but_not_imported,
        a_wait_for_an_event_that_has_failed_is_an_error,
        handles_of_another_context_or_of_nothing_are_refused;
    // PoCL aborts if an event fails while a queue waits for it.
    on_each_device(|device| device.platform().name() == "Intel(R) OpenCL"):
        awaited_events_that_fail_together_refuse_one_later_wait;
}

fn importing_an_opencl_queue_works_as_the_first_call() -> Outcome {
    need(is_child() || opencl::platforms().is_ok(), "an OpenCL device")?;
    let body = || {
        let platforms = opencl3::platform::get_platforms().unwrap_or_default();
        let all = opencl3::device::CL_DEVICE_TYPE_ALL;
        let device = platforms.iter().find_map(|platform| platform.get_devices(all).ok()?.pop());
        let device = device.unwrap();
        let context = context::create_context(&[device], null(), None, null_mut()).unwrap();
        // SAFETY: the new objects' references are given up.
        let queue = unsafe {
            let queue = opencl3::command_queue::create_command_queue(context, device, 0).unwrap();
            let context = opencl::make_context(context, Ownership::Transfer)?;
            opencl::make_queue(queue, &context.devices()[0], Ownership::Transfer)?
        };
        assert_eq!(queue.context().get_native::<OpenCl>()?, context);
        let mut numbers = Buffer::zeroed(&queue, 2)?;
        queue.parallel_for(2, increment::bind(&mut numbers))?;
        assert_eq!(numbers.to_vec()?, [1, 1]);
        Ok(())
    };
    in_child(|child| child, body).map(drop)
}

/// The references to a context, a queue and a buffer.
fn references([context, queue, memory]: [usize; 3]) -> [u32; 3] {
    [
        get_context_info(context as _, CL_CONTEXT_REFERENCE_COUNT),
        get_command_queue_info(queue as _, CL_QUEUE_REFERENCE_COUNT),
        get_mem_object_info(memory as _, CL_MEM_REFERENCE_COUNT),
    ]
    .map(|count| count.unwrap().to_uint())
}

/// A context that the runtime does not know, with a queue and a buffer.
fn foreign_objects(device: &Device) -> sycl::Result<[usize; 3]> {
    let device = device.get_native::<OpenCl>()?;
    let context = context::create_context(&[device], null(), None, null_mut()).unwrap();
    // SAFETY: the context is alive and has the device.
    unsafe {
        let queue = opencl3::command_queue::create_command_queue(context, device, 0).unwrap();
        let memory = opencl3::memory::create_buffer(context, 0, 16, null_mut()).unwrap();
        Ok([context, queue, memory].map(|handle| handle as usize))
    }
}

/// Drivers let go of a finished command's objects on threads of their own.
fn expect_references_soon(handles: [usize; 3], expected: [u32; 3]) {
    for _ in 0..2000 {
        if references(handles) == expected {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    assert_eq!(references(handles), expected);
}

fn reference_counts_end_where_they_began(queue: &Queue) -> Outcome {
    let handles = foreign_objects(queue.device())?;
    let before = references(handles);
    // SAFETY: the handles are alive, and are never released.
    unsafe {
        let queue = opencl::make_queue(handles[1] as _, queue.device(), Ownership::Keep)?;
        let buffer = opencl::make_buffer::<u32>(handles[2] as _, 4, &queue, Ownership::Keep)?;
        for _ in 0..1000 {
            let context = queue.context().get_native::<OpenCl>()?;
            let exported =
                [context, queue.get_native::<OpenCl>()?, buffer.get_native::<OpenCl>(&queue)?];
            assert_eq!(exported.map(|handle| handle as usize), handles);
        }
    }
    opencl3::command_queue::finish(handles[1] as _).unwrap();
    expect_references_soon(handles, before);
    Ok(())
}

fn a_transfer_takes_exactly_one_reference(queue: &Queue) -> Outcome {
    let handles = foreign_objects(queue.device())?;
    let before = references(handles);
    // SAFETY: each transfer gives up the reference that is added just before it.
    unsafe {
        context::retain_context(handles[0] as _).unwrap();
        let _context = opencl::make_context(handles[0] as _, Ownership::Transfer)?;
        opencl3::command_queue::retain_command_queue(handles[1] as _).unwrap();
        let queue = opencl::make_queue(handles[1] as _, queue.device(), Ownership::Transfer)?;
        opencl3::memory::retain_mem_object(handles[2] as _).unwrap();
        opencl::make_buffer::<u32>(handles[2] as _, 4, &queue, Ownership::Transfer)?;
    }
    opencl3::command_queue::finish(handles[1] as _).unwrap();
    expect_references_soon(handles, before);
    Ok(())
}

fn opencl3s_types_convert_both_ways_and_leave_no_reference(queue: &Queue) -> Outcome {
    let (device, handles) = (queue.device(), foreign_objects(queue.device())?);
    assert_eq!(adapter::device(&adapter::to_device(device)?)?, *device);
    assert_eq!(adapter::platform(&adapter::to_platform(device.platform())?)?, *device.platform());
    let before = references(handles);
    {
        // SAFETY: the queue is alive, and is never released.
        let original = unsafe { opencl::make_queue(handles[1] as _, device, Ownership::Keep)? };
        let context = adapter::to_context(original.context())?;
        assert_eq!(adapter::context(&context)?, *original.context());
        let imported = adapter::queue(&adapter::to_queue(&original)?)?;

        let refused = adapter::buffer(opencl3::memory::Buffer::<u32>::new(handles[2] as _), queue);
        let mut numbers = adapter::buffer(refused.unwrap_err().into_inner(), &imported)?;
        let filled = adapter::to_event(&imported.fill(&mut numbers, 5)?)?;
        adapter::event(&filled, imported.context())?.wait()?;

        let program = Program::create_and_build_from_source(&context, sources::TEXT, "").unwrap();
        let kernel = adapter::kernel_bundle(&program, imported.context())?.kernel("advance")?;
        let kernel = adapter::kernel(&adapter::to_kernel(&kernel)?, imported.context())?;
        advance(&imported, &kernel, &mut numbers)?;
        let numbers = adapter::into_buffer(numbers, &imported)?;
        assert_eq!(RawOpenCl::new(&imported).read(handles[1], handles[2], 4), [6; 4]);
        // It stands for the reference that `foreign_objects` made.
        std::mem::forget(numbers);
    }
    opencl3::command_queue::finish(handles[1] as _).unwrap();
    // PoCL's memory keeps its last command, and with that the queue.
    let queue_is_held = queue.device().platform().name() == "Portable Computing Language";
    expect_references_soon(handles, [before[0], before[1] + u32::from(queue_is_held), before[2]]);
    Ok(())
}

fn an_out_of_order_queue_is_kept_in_order(queue: &Queue) -> Outcome {
    let foreign = RawOpenCl::new(queue);
    let native = foreign.create_queue_with(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    need(native.is_ok(), "out-of-order queues")?;
    let queue = foreign.make_queue(native.unwrap(), Ownership::Transfer)?;
    let (mut a, mut b) = (Buffer::filled(&queue, 1, 1)?, Buffer::zeroed(&queue, 1)?);
    for _ in 0..5 {
        queue.parallel_for(1, slow_copy::bind(delay(&queue), &a, &mut b))?;
        queue.parallel_for(1, increment::bind(&mut b))?;
        queue.copy(&b, &mut a)?;
    }
    assert_eq!(a.to_vec()?, [6]);
    Ok(())
}

fn read_only_memory_can_be_borrowed_but_not_imported(queue: &Queue) -> Outcome {
    let foreign = RawOpenCl::new(queue);
    let memory = foreign.allocate_with(CL_MEM_READ_ONLY, 2);
    let imported = foreign.make_buffer(memory, 2, queue, Ownership::Keep);
    expect_error(imported, Errc::Invalid, &["CL_MEM_READ_WRITE", "borrow"]);
    foreign.fill(foreign.native_queue(queue)?, memory, 2, 4);
    let (input, mut sum) = (foreign.borrow(memory, 2)?, Buffer::zeroed(queue, 2)?);
    queue.parallel_for(2, add::bind(&input, &input, &mut sum))?;
    assert_eq!(sum.to_vec()?, [8, 8]);
    foreign.free(memory);
    Ok(())
}

fn handles_of_another_context_or_of_nothing_are_refused(queue: &Queue) -> Outcome {
    let (foreign, [_, stream, memory]) = (RawOpenCl::new(queue), foreign_objects(queue.device())?);
    let words = ["another context"];
    expect_error(foreign.make_buffer(memory, 4, queue, Ownership::Keep), Errc::Invalid, &words);
    expect_error(
        foreign.make_event(foreign.record(stream), Ownership::Keep),
        Errc::Invalid,
        &words,
    );
    expect_error(foreign.make_queue(0, Ownership::Keep), Errc::Invalid, &["null"]);
    expect_error(opencl::make_device(8 as _), Errc::Invalid, &["0x8"]);
    expect_error(opencl::make_platform(null_mut()), Errc::Invalid, &["0x0"]);
    Ok(())
}

/// A user event, and what ends it with a status.
fn user_event(queue: &Queue) -> Outcome<(Event, impl Fn(i32) + use<>)> {
    let handle =
        opencl3::event::create_user_event(queue.context().get_native::<OpenCl>()?).unwrap();
    // SAFETY: the new event's reference is given up.
    let event = unsafe { opencl::make_event(handle, queue.context(), Ownership::Transfer)? };
    Ok((event, move |status| opencl3::event::set_user_event_status(handle, status).unwrap()))
}

fn a_wait_for_an_event_that_has_failed_is_an_error(queue: &Queue) -> Outcome {
    let (event, end) = user_event(queue)?;
    end(-5);
    assert!(queue.wait_for(&event).is_err());
    Ok(queue.wait()?)
}

fn awaited_events_that_fail_together_refuse_one_later_wait(queue: &Queue) -> Outcome {
    let (awaited, (complete, end)) = ([user_event(queue)?, user_event(queue)?], user_event(queue)?);
    end(0);
    awaited.iter().try_for_each(|(event, _)| queue.wait_for(event).map(drop))?;
    awaited.iter().rev().for_each(|(_, end)| end(-5));
    assert_eq!([(); 2].map(|()| queue.wait_for(&complete).is_ok()), [false, true]);
    Ok(queue.wait()?)
}

fn in_a_context_of_two_devices_parts_are_written_one_at_a_time() -> Outcome {
    let body = || {
        let platforms = opencl::platforms().unwrap_or_default();
        let platform = platforms.iter().find(|it| it.devices().len() > 1);
        need(platform.is_some(), "PoCL")?;
        let devices = &platform.unwrap().devices()[..2];
        let handles = [devices[0].get_native::<OpenCl>()?, devices[1].get_native::<OpenCl>()?];
        let context = context::create_context(&handles, null(), None, null_mut()).unwrap();
        // SAFETY: the new context's reference is given up.
        let context = unsafe { opencl::make_context(context, Ownership::Transfer)? };
        let [a, b] = [0, 1].map(|it| Queue::with_context(&context, &devices[it]).unwrap());
        let mut near = Buffer::zeroed(&a, 4)?;
        expect_error(near.split_at_mut(2), Errc::FeatureNotSupported, &["`slice_mut`"]);
        assert!(near.chunks_mut(2).is_err());
        a.fill(&mut near.slice_mut(..2)?, 1).and(b.fill(&mut near.slice_mut(2..)?, 2))?;
        let mut far = Buffer::zeroed(&crate::runtime::native_queue()?, 4)?;
        let (mut low, mut high) = far.split_at_mut(2)?;
        a.fill(&mut low, 1).and(b.fill(&mut high, 2))?;
        assert_eq!([near.to_vec()?, far.to_vec()?], [[1, 1, 2, 2]; 2]);
        Ok(())
    };
    in_child(|child| child.env("POCL_DEVICES", "pthread pthread"), body).map(drop)
}
