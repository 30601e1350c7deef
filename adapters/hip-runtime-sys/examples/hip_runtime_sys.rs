//! A Rust kernel between two HIP calls, on the application's stream and memory.

use std::ptr::null_mut;

use hip_runtime_sys::*;
use sycl::prelude::*;

#[kernel]
fn add_index(item: Item<1>, x: &mut u32) {
    *x += item.linear_id() as u32;
}

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn check(status: hipError_t) -> Result {
    if status == hipError_t::hipSuccess { Ok(()) } else { Err(format!("{status:?}").into()) }
}

fn main() -> Result {
    let device = sycl_hip_runtime_sys::device(0)?;
    let (mut stream, mut memory, mut numbers) = (null_mut(), null_mut(), [0_u32; 4]);
    // SAFETY: the stream and the memory are given up, and all work on the memory is on that stream.
    unsafe {
        check(hipStreamCreateWithFlags(&raw mut stream, hipStreamNonBlocking))?;
        check(hipMalloc(&raw mut memory, size_of_val(&numbers)))?;
        let queue = sycl_hip_runtime_sys::queue(stream, &device, Ownership::Transfer)?;
        let mut buffer = sycl_hip_runtime_sys::buffer(memory, 4, &queue, Ownership::Transfer)?;

        check(hipMemsetD32Async(memory, 10, 4, stream))?;
        queue.parallel_for(4, add_index::bind(&mut buffer))?;
        let (to, bytes) = (numbers.as_mut_ptr().cast(), size_of_val(&numbers));
        let from = sycl_hip_runtime_sys::to_pointer(&buffer, &queue)?;
        check(hipMemcpyDtoHAsync(to, from, bytes, sycl_hip_runtime_sys::to_stream(&queue)?))?;
        queue.wait()?;
    }
    assert_eq!(numbers, [10, 11, 12, 13]);
    println!("hip-runtime-sys and a Rust kernel shared a stream on {}", device.name());
    Ok(())
}
