//! Runs kernels that `build.rs` compiled, so the machine needs a driver and no compiler.

use embedded_kernels::{saxpy, square};
use sycl::BundleFile;
use sycl::prelude::*;

const KERNELS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/kernels.sycl"));

fn main() -> sycl::Result<()> {
    let bundle = BundleFile::from_bytes(KERNELS)?;
    // SAFETY: our own build script wrote the file.
    unsafe { bundle.install() };

    let queue = Queue::new(&sycl::default_device_for(saxpy::ID)?)?;
    let mut x = Buffer::from_slice(&queue, &[1.0, 2.0, 3.0])?;
    let mut y = Buffer::from_slice(&queue, &[10.0, 20.0, 30.0])?;
    queue.parallel_for(x.len(), square::<f32>::bind(&mut x))?;
    queue.parallel_for(x.len(), saxpy::bind(2.0, &x, &mut y))?;
    assert_eq!(y.to_vec()?, [12.0, 28.0, 48.0]);

    let origin = queue.kernel_device_info(saxpy::ID)?.origin();
    println!("{} ran code from {origin:?}", queue.device().name());
    Ok(())
}
