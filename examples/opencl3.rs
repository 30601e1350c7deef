//! A Rust kernel on a queue and a buffer of the `opencl3` crate's. Run it with
//! `--features opencl3-0_12`.

use std::ptr::null_mut;

use opencl3::command_queue::CommandQueue;
use opencl3::memory::{Buffer as ClBuffer, CL_MEM_READ_WRITE};
use opencl3::types::CL_BLOCKING;
use sycl::backend::opencl::{self, opencl3_0_12 as adapter};
use sycl::prelude::*;

#[kernel]
fn square(x: &mut f32) {
    *x *= *x;
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let device = adapter::to_device(&opencl::platforms()?[0].devices()[0])?;
    let context = opencl3::context::Context::from_device(&device)?;
    let native = CommandQueue::create_default(&context, 0)?;
    let mut numbers = [1.0_f32, 2.0, 3.0];
    // SAFETY: there is no host pointer, and the write blocks.
    let memory = unsafe {
        let mut memory = ClBuffer::create(&context, CL_MEM_READ_WRITE, numbers.len(), null_mut())?;
        native.enqueue_write_buffer(&mut memory, CL_BLOCKING, 0, &numbers, &[])?;
        memory
    };

    let queue = adapter::queue(&native)?;
    let mut buffer = adapter::buffer(memory, &queue)?;
    queue.parallel_for(buffer.len(), square::bind(&mut buffer))?;
    let memory = adapter::into_buffer(buffer, &queue)?;

    // SAFETY: the read blocks.
    unsafe { native.enqueue_read_buffer(&memory, CL_BLOCKING, 0, &mut numbers, &[])? };
    assert_eq!(numbers, [1.0, 4.0, 9.0]);
    println!(
        "opencl3 and a Rust kernel shared a queue on {}",
        queue.device().name()
    );
    Ok(())
}
