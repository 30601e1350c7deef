//! The saxpy example, with no dependency but `sycl-core` and `sycl-opencl`.

#![forbid(unsafe_code)]

use sycl_core::prelude::*;

#[kernel]
fn saxpy(a: f32, x: &f32, y: &mut f32) {
    *y += a * x;
}

fn main() -> sycl_core::Result<()> {
    let queue = Queue::new(&sycl_opencl::platforms()?[0].devices()[0])?;
    let x = Buffer::from_slice(&queue, &[1.0, 2.0, 3.0])?;
    let mut y = Buffer::from_slice(&queue, &[10.0, 20.0, 30.0])?;

    queue.parallel_for(x.len(), saxpy::bind(2.0, &x, &mut y))?;

    assert_eq!(y.to_vec()?, [12.0, 24.0, 36.0]);
    println!("ran on {} ({})", queue.device().name(), queue.device().backend());
    Ok(())
}
