//! Sub-devices that the application has made.

use std::ptr::{null, null_mut};

use opencl3::command_queue::create_command_queue;
use opencl3::context::context::create_context;
use opencl3::device::{CL_DEVICE_PARTITION_EQUALLY, create_sub_devices, release_device};
use sycl::backend::opencl::{self, OpenCl};
use sycl::ext::oneapi::backend::level_zero::{self, LevelZero};
use sycl::prelude::*;

use super::foreign::{beside, ok};
use super::raw_level_zero::{call, loader};
use crate::harness::{Outcome, expect_error, need};
use crate::kernels::{divide, increment};

tests! {
    on_each_device(|device| device.backend() == Backend::OpenCl):
        an_opencl_sub_device_is_imported,
        a_queue_on_a_sub_device_is_imported;
    on_each_device(|device| device.backend() == Backend::ExtOneapiLevelZero): a_tile_is_imported;
}

/// Checks that the queue runs kernels on a part of `whole`'s device, and shares buffers with that.
fn expect_a_part(queue: &Queue, whole: &Queue) -> Outcome {
    let (part, root) = (queue.device(), whole.device());
    assert_eq!((part.parent(), root.parent()), (Some(root), None));
    assert_eq!(part.platform(), root.platform());
    assert!(!root.platform().devices().contains(part));
    let mut x = Buffer::filled(queue, 300, 1)?;
    queue.parallel_for(300, increment::bind(&mut x))?;
    whole.parallel_for(300, increment::bind(&mut x))?;
    assert_eq!(x.to_vec()?, [3; 300]);
    queue.parallel_for(300, divide::bind(0, &mut x))?;
    expect_error(queue.wait(), Errc::Kernel, &["`divide`"]);
    Ok(())
}

/// New sub-devices with one compute unit each.
fn partition(device: &Device) -> Outcome<Vec<opencl::cl_device_id>> {
    let properties = [CL_DEVICE_PARTITION_EQUALLY, 1, 0];
    let parts = create_sub_devices(device.get_native::<OpenCl>()?, &properties).unwrap_or_default();
    need(parts.len() > 1, "a device that can be partitioned").map(|()| parts)
}

fn an_opencl_sub_device_is_imported(queue: &Queue) -> Outcome {
    let handle = partition(queue.device())?[1];
    expect_error(opencl::make_device(handle), Errc::Invalid, &["`make_sub_device`"]);
    // SAFETY: the sub-device is alive, and the test's reference is given up after the import. The import
    // refuses a small number without using it.
    let part = unsafe {
        expect_error(opencl::make_sub_device(1 as _), Errc::Invalid, &["0x1", "sub-device"]);
        let part = opencl::make_sub_device(handle)?;
        release_device(handle).unwrap();
        part
    };
    assert_eq!((part.get_native::<OpenCl>()?, part.max_compute_units()), (handle, 1));
    assert_eq!(opencl::make_device(handle)?, part);
    let own = Queue::new(&part)?;
    expect_error(Queue::with_context(own.context(), queue.device()), Errc::Invalid, &["not in"]);
    expect_a_part(&own, queue)
}

/// PoCL 3 lists the root as the device of a context that was made for sub-devices.
fn a_queue_on_a_sub_device_is_imported(queue: &Queue) -> Outcome {
    let parts = partition(queue.device())?;
    let context = create_context(&parts[..2], null(), None, null_mut()).unwrap();
    // SAFETY: the new objects' references are given up.
    let own = unsafe {
        let native = create_command_queue(context, parts[1], 0).unwrap();
        let _context = opencl::make_context(context, Ownership::Transfer)?;
        let sibling = opencl::make_sub_device(parts[0])?;
        let refused = opencl::make_queue(native, &sibling, Ownership::Transfer);
        expect_error(refused, Errc::Invalid, &["its own device"]);
        opencl::make_queue(native, queue.device(), Ownership::Transfer)?
    };
    assert_eq!(own.device().get_native::<OpenCl>()?, parts[1]);
    expect_a_part(&own, queue)
}

fn a_tile_is_imported(queue: &Queue) -> Outcome {
    let (root, mut tiles, mut count) =
        (queue.device().get_native::<LevelZero>()?, [null_mut(); 2], 2);
    call!(zeDeviceGetSubDevices(root, &raw mut count, tiles.as_mut_ptr()));
    need(count == 2, "a device with tiles")?;
    let tile = level_zero::make_device(tiles[1])?;
    assert_eq!(tile.get_native::<LevelZero>()?, tiles[1]);
    assert_ne!(level_zero::make_device(tiles[0])?, tile);
    // The root's context serves its tiles too.
    let shared = Queue::with_context(queue.context(), &tile)?;
    let buffer = Buffer::<u32>::zeroed(&shared, 1)?;
    let memory = beside(&shared).native_memory(&buffer, &shared)?;
    assert_eq!(queue.context().pointer_device(memory as *const u32)?.as_ref(), Some(&tile));
    expect_a_part(&shared, queue)?;
    expect_a_part(&Queue::with_context(&Context::new(&tile)?, &tile)?, queue)
}
