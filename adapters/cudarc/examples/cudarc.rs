//! A Rust kernel on a stream and memory of `cudarc`'s, with no `unsafe` and no copy.

#![forbid(unsafe_code)]

use cudarc::driver::CudaContext;
use sycl::prelude::*;

#[kernel]
fn square(x: &mut f32) {
    *x *= *x;
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // `cudarc` panics if there is no driver, where this gives an error.
    sycl::platforms_of(Backend::ExtOneapiCuda)?;
    let stream = CudaContext::new(0)?.new_stream()?;
    let slice = stream.clone_htod(&[1.0_f32, 2.0, 3.0])?;

    let queue = sycl_cudarc::queue(&stream)?;
    let mut numbers = sycl_cudarc::buffer(slice, &queue)?;
    queue.parallel_for(numbers.len(), square::bind(&mut numbers))?;
    let slice = sycl_cudarc::into_slice(numbers, &stream)?;

    assert_eq!(stream.clone_dtoh(&slice)?, [1.0, 4.0, 9.0]);
    println!("cudarc and a Rust kernel shared a stream on {}", queue.device().name());
    Ok(())
}
