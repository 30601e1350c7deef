//! These need an NVIDIA GPU.

use std::sync::Arc;

use cust::memory::{CopyDestination, DeviceBuffer};
use cust::stream::{Stream, StreamFlags};
use sycl::ext::oneapi::backend::cuda;
use sycl::prelude::*;

include!("../../slow_kernel.rs");

type Outcome = Result<(), Box<dyn std::error::Error>>;

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn memory_moves_both_ways_in_order_and_in_place() -> Outcome {
    let own = Queue::new(&cuda::make_device(0)?)?;
    let context = sycl_cust::to_context(own.context())?;
    assert_eq!(sycl_cust::context(&context)?, *own.context());
    assert_eq!(sycl_cust::device(sycl_cust::to_device(own.device())?)?, *own.device());
    let held = sycl_cust::queue(&Arc::new(Stream::new(StreamFlags::DEFAULT, None)?), &context)?;
    let (source, mut memory) = (DeviceBuffer::from_slice(&[5_u32; 4])?, DeviceBuffer::zeroed(4)?);
    let (address, mut delay) = (memory.as_device_ptr(), Buffer::zeroed(&held, 1)?);

    held.parallel_for(1, slow_increment::bind(&mut delay))?;
    held.parallel_for(1, slow_increment::bind(&mut delay))?;
    memory.copy_from(&source)?;
    let mut buffer = sycl_cust::buffer(memory, &own)?;
    own.parallel_for(4, slow_increment::bind(&mut buffer))?;
    let memory = sycl_cust::into_buffer(buffer)?;
    assert_eq!((memory.as_host_vec()?, memory.as_device_ptr()), (vec![6; 4], address));
    DeviceBuffer::drop(memory).map_err(|(error, _)| error)?;

    let empty = sycl_cust::into_buffer(Buffer::<u8>::zeroed(&own, 0)?)?;
    assert!(sycl_cust::buffer(empty, &own)?.is_empty());
    Ok(())
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn another_context_is_refused_and_nothing_is_lost() -> Outcome {
    let (_context, device) = (cust::quick_init()?, cuda::make_device(0)?);
    let elsewhere = Queue::with_context(&Context::new(&device)?, &device)?;
    let refused =
        sycl_cust::buffer(DeviceBuffer::from_slice(&[1_u32, 2])?, &elsewhere).unwrap_err();
    assert!(refused.to_string().contains("not a primary one"));
    assert_eq!(refused.into_inner().as_host_vec()?, [1, 2]);
    let refused = sycl_cust::into_buffer(Buffer::filled(&elsewhere, 2, 3_u32)?).unwrap_err();
    assert_eq!(refused.into_inner().to_vec()?, [3, 3]);
    Ok(())
}
