//! A Rust kernel on a stream and memory of `cust`'s, with no `unsafe` and no copy.

#![forbid(unsafe_code)]

use std::sync::Arc;

use cust::memory::DeviceBuffer;
use cust::stream::{Stream, StreamFlags};
use sycl::prelude::*;

#[kernel]
fn square(x: &mut f32) {
    *x *= *x;
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let context = cust::quick_init()?;
    let stream = Arc::new(Stream::new(StreamFlags::DEFAULT, None)?);
    let memory = DeviceBuffer::from_slice(&[1.0_f32, 2.0, 3.0])?;

    let queue = sycl_cust::queue(&stream, &context)?;
    let mut numbers = sycl_cust::buffer(memory, &queue)?;
    queue.parallel_for(numbers.len(), square::bind(&mut numbers))?;
    let memory = sycl_cust::into_buffer(numbers)?;

    assert_eq!(memory.as_host_vec()?, [1.0, 4.0, 9.0]);
    println!("cust and a Rust kernel shared a stream on {}", queue.device().name());
    Ok(())
}
