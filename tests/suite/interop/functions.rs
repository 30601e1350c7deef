//! The driver's function for a Rust kernel.

use opencl3::kernel::{CL_KERNEL_FUNCTION_NAME, get_kernel_info};
use sycl::backend::opencl::OpenCl;
use sycl::ext::oneapi::backend::cuda::Cuda;
use sycl::ext::oneapi::backend::hip::Hip;
use sycl::ext::oneapi::backend::level_zero::LevelZero;
use sycl::prelude::*;
use sycl::{KernelId, local};

use super::foreign::{Handle, ok};
use super::graphs::export;
use super::raw_level_zero::{call, loader};
use super::raw_streams::{either, has_streams, on_the_stand_ins};
use crate::harness::{Outcome, expect_error};
use crate::kernels::increment;
use crate::stand_in::{self, first_queue};

tests! {
    once: the_stand_ins_give_the_occupancy, attributes_hold_on_the_stand_in;
    on_each_device(has_streams): the_driver_gives_the_occupancy;
    on_each_device(|device| device.backend() == Backend::ExtOneapiCuda):
        an_attribute_holds_for_every_form,
        a_lowered_limit_on_shared_memory_is_raised_again;
    on_each_device(|device| device.backend() == Backend::OpenCl): opencl_knows_the_kernel;
    on_each_device(|device| device.backend() == Backend::ExtOneapiLevelZero):
        a_group_size_that_the_application_sets_changes_no_launch;
}

const REGISTERS: u32 = 4;
const MAX_DYNAMIC_SHARED_BYTES: u32 = 8;
const CARVE_OUT: u32 = 9;

fn function(queue: &Queue, kernel: KernelId) -> sycl::Result<Handle> {
    match queue.backend() {
        Backend::ExtOneapiCuda => queue.native_kernel::<Cuda>(kernel).map(|it| it as _),
        _ => queue.native_kernel::<Hip>(kernel).map(|it| it as _),
    }
}

fn attribute(queue: &Queue, function: Handle, name: u32) -> u32 {
    let mut value = 0_u32;
    either!(queue, cuFuncGetAttribute | hipFuncGetAttribute(&raw mut value, name, function));
    value
}

fn the_driver_gives_the_occupancy(queue: &Queue) -> Outcome {
    let (own, mut blocks) = (function(queue, increment::ID)?, 0_u32);
    assert_eq!(function(&Queue::new(queue.device())?, increment::ID)?, own);
    let registers = queue.kernel_device_info(increment::ID)?.registers();
    assert_eq!(Some(attribute(queue, own, REGISTERS)), registers);
    either!(
        queue,
        cuOccupancyMaxActiveBlocksPerMultiprocessor
            | hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(
                &raw mut blocks,
                own,
                256_u32,
                0_u8
            )
    );
    assert!(blocks >= 4, "{blocks}");
    expect_error(queue.native_kernel::<OpenCl>(increment::ID), Errc::BackendMismatch, &["queue"]);
    Ok(())
}

fn the_stand_ins_give_the_occupancy() -> Outcome {
    on_the_stand_ins(the_driver_gives_the_occupancy)
}

#[kernel]
fn tuned(item: Item<2>, table: &[u32], out: &mut u32) {
    *out = table[item.id()[1]];
}

/// The function that the graph's one launch runs.
fn launched(queue: &Queue, graph: Handle) -> Handle {
    let (mut node, mut count, mut parameters) = (0_usize, 1_usize, [0_usize; 16]);
    either!(queue, cuGraphGetRootNodes(graph, &raw mut node, &raw mut count));
    either!(queue, cuGraphKernelNodeGetParams(node, &raw mut parameters));
    parameters[0]
}

fn an_attribute_holds_for_every_form(queue: &Queue) -> Outcome {
    let (table, mut out) = (Buffer::filled(queue, 256, 5)?, Buffer::zeroed(queue, 256 * 256)?);
    let general = function(queue, tuned::ID)?;
    for (percent, is_a_view) in [(25, false), (50, false), (75, true)] {
        either!(queue, cuFuncSetAttribute(general, CARVE_OUT, percent));
        let mut graph = queue.record(|queue| match is_a_view {
            true => queue
                .parallel_for([2, 2], tuned::bind(&table, out.view_mut(256, ..2, ..2)?))
                .map(drop),
            false => queue.parallel_for([256, 256], tuned::bind(&table, &mut out)).map(drop),
        })?;
        let form = launched(queue, export(&mut graph, queue, (&table, &mut out))?);
        assert!(form != general || std::env::var_os("SYCL_SPECIALIZE").is_some());
        assert_eq!(attribute(queue, form, CARVE_OUT), percent);
    }
    Ok(())
}

#[kernel]
fn through_local(item: NdItem<1>, x: &mut u32, tile: Local<u32>) {
    tile.set(item.local_linear_id(), *x + 1);
    *x = tile.get(item.local_linear_id());
}

fn a_lowered_limit_on_shared_memory_is_raised_again(queue: &Queue) -> Outcome {
    let (mut x, general) = (Buffer::zeroed(queue, 32)?, function(queue, through_local::ID)?);
    queue.parallel_for(NdRange::new(32, 32), through_local::bind(&mut x, local(1024)))?.wait()?;
    either!(queue, cuFuncSetAttribute(general, MAX_DYNAMIC_SHARED_BYTES, 16_u8));
    Ok(queue
        .parallel_for(NdRange::new(32, 32), through_local::bind(&mut x, local(1024)))?
        .wait()?)
}

fn attributes_hold_on_the_stand_in() -> Outcome {
    stand_in::run(|_| {
        an_attribute_holds_for_every_form(&first_queue()?)?;
        a_lowered_limit_on_shared_memory_is_raised_again(&first_queue()?)
    })
}

fn opencl_knows_the_kernel(queue: &Queue) -> Outcome {
    let name =
        get_kernel_info(queue.native_kernel::<OpenCl>(increment::ID)?, CL_KERNEL_FUNCTION_NAME);
    assert_eq!(String::from(name.unwrap()), increment::ID.info().symbol());
    Ok(())
}

fn a_group_size_that_the_application_sets_changes_no_launch(queue: &Queue) -> Outcome {
    let mut x = Buffer::zeroed(queue, 32)?;
    for _ in 0..3 {
        queue.parallel_for(NdRange::new(32, 16), through_local::bind(&mut x, local(16)))?.wait()?;
        let kernel = queue.native_kernel::<LevelZero>(through_local::ID)?;
        call!(zeKernelSetGroupSize(kernel, 1, 1, 1));
    }
    assert_eq!(x.to_vec()?, [3; 32]);
    Ok(())
}
