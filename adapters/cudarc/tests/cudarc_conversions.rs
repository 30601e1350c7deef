//! These need an NVIDIA GPU.

use cudarc::driver::{CudaContext, DevicePtr};
use sycl::ext::oneapi::backend::cuda::{self, Cuda};
use sycl::prelude::*;

include!("../../slow_kernel.rs");

type Outcome = Result<(), Box<dyn std::error::Error>>;

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn memory_moves_both_ways_in_order_and_in_place() -> Outcome {
    let context = CudaContext::new(0)?;
    let (first, second) = (context.new_stream()?, context.new_stream()?);
    let (held, own) = (sycl_cudarc::queue(&first)?, Queue::new(&sycl_cudarc::device(&context)?)?);
    let mut slice = first.alloc_zeros::<u32>(4)?;
    let (source, address) = (first.clone_htod(&[5_u32; 4])?, slice.device_ptr(&first).0);
    let mut delay = Buffer::zeroed(&held, 1)?;
    own.parallel_for(1, slow_increment::bind(&mut delay))?.wait()?;

    held.parallel_for(1, slow_increment::bind(&mut delay))?;
    held.parallel_for(1, slow_increment::bind(&mut delay))?;
    first.memcpy_dtod(&source, &mut slice)?;
    let mut buffer = sycl_cudarc::buffer(slice, &own)?;
    own.parallel_for(4, slow_increment::bind(&mut buffer))?;
    let slice = sycl_cudarc::into_slice(buffer, &second)?;
    assert_eq!((first.clone_dtoh(&slice)?, slice.device_ptr(&first).0), (vec![6; 4], address));
    drop(slice);

    drop(sycl_cudarc::buffer(source, &own)?);
    let ours = sycl_cudarc::into_slice(Buffer::filled(&own, 2, 7_u8)?, &context.default_stream())?;
    assert_eq!(second.clone_dtoh(&ours)?, [7, 7]);
    drop(ours);
    let empty = sycl_cudarc::into_slice(Buffer::<u8>::zeroed(&own, 0)?, &first)?;
    assert!(sycl_cudarc::buffer(empty, &own)?.is_empty());
    context.synchronize()?;
    Ok(context.check_err()?)
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn a_lent_stream_follows_earlier_work_and_outlives_its_queue() -> Outcome {
    let queue = Queue::new(&cuda::make_device(0)?)?;
    let context = sycl_cudarc::to_context(queue.context())?;
    let (default, mut delay) = (context.default_stream(), Buffer::zeroed(&queue, 1)?);
    let (source, mut slice) = (default.clone_htod(&[3, 4])?, default.alloc_zeros::<i32>(2)?);
    let held = sycl_cudarc::queue(&default)?;
    let slow = held.parallel_for(1, slow_increment::bind(&mut delay))?;
    default.memcpy_dtod(&source, &mut slice)?;
    let stream = sycl_cudarc::to_stream(&queue, &context)?;
    assert!(!slow.poll()?);
    assert_eq!(stream.clone_dtoh(&slice)?, [3, 4]);
    assert_eq!(stream.cu_stream().cast(), queue.get_native::<Cuda>()?);
    assert_eq!(sycl_cudarc::context(stream.context())?, *queue.context());
    drop(queue);
    sycl_cudarc::to_stream(&Queue::new(&cuda::make_device(0)?)?, &context)?;
    assert_eq!(stream.clone_dtoh(&stream.clone_htod(&[1, 2])?)?, [1, 2]);
    Ok(())
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn a_context_of_its_own_is_kept_alive_and_a_refusal_loses_nothing() -> Outcome {
    let stream = CudaContext::new_non_primary(0, 0)?.default_stream();
    let (queue, elsewhere) = (sycl_cudarc::queue(&stream)?, Queue::new(&cuda::make_device(0)?)?);
    assert!(sycl_cudarc::to_context(queue.context()).is_err());
    let refused = sycl_cudarc::buffer(stream.clone_htod(&[1_u32, 2])?, &elsewhere).unwrap_err();
    assert!(refused.to_string().contains("another context"));
    let buffer = sycl_cudarc::buffer(refused.into_inner(), &queue)?;

    // SAFETY: `buffer` outlives the view, and nothing writes either.
    let view = unsafe {
        cuda::make_buffer::<u32>(buffer.get_native::<Cuda>(&queue)?, 2, &queue, Ownership::Keep)?
    };
    let refused = sycl_cudarc::into_slice(view, &stream).unwrap_err();
    assert!(refused.to_string().contains("another owner"));
    drop((refused, stream, queue));
    assert_eq!(buffer.to_vec()?, [1, 2]);
    Ok(())
}
