//! CLBlast between two Rust kernels, on one queue and one buffer, with no copy and no wait.

use std::ptr::null_mut;

use libloading::Library;
use sycl::backend::opencl::{self, OpenCl, cl_command_queue, cl_event, cl_mem};
use sycl::prelude::*;

/// `CLBlastSscal`: a count, a factor, a buffer with its offset and stride, a queue and an event.
type Scale = unsafe extern "C" fn(
    usize,
    f32,
    cl_mem,
    usize,
    usize,
    *mut cl_command_queue,
    *mut cl_event,
) -> i32;

const LEN: usize = 1000;

#[kernel]
fn ramp(item: Item<1>, x: &mut f32) {
    *x = item.linear_id() as f32 - 500.0;
}

#[kernel]
fn relu(x: &mut f32) {
    *x = x.max(0.0);
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // SAFETY: it is CLBlast, whose function has this type. It caches kernels, so it stays loaded.
    let scale = unsafe {
        let missing = |_| "libclblast.so.1 was not found. Install CLBlast (Debian: libclblast1).";
        let library = Library::new("libclblast.so.1").map_err(missing)?;
        *Box::leak(Box::new(library)).get::<Scale>("CLBlastSscal")?
    };
    let queue = Queue::new(&opencl::platforms()?[0].devices()[0])?;
    let mut x = Buffer::zeroed(&queue, LEN)?;

    queue.parallel_for(LEN, ramp::bind(&mut x))?;
    let (memory, mut native) = (
        x.get_native::<OpenCl>(&queue)?,
        queue.get_native::<OpenCl>()?,
    );
    // SAFETY: both handles are alive, and the buffer has that many elements.
    let status = unsafe { scale(LEN, -2.0, memory, 0, 1, &raw mut native, null_mut()) };
    if status != 0 {
        return Err(format!("CLBlastSscal returned {status}").into());
    }
    queue.parallel_for(LEN, relu::bind(&mut x))?;

    let expected = (0..LEN).map(|i| (1000.0 - 2.0 * i as f32).max(0.0));
    assert!(x.to_vec()?.into_iter().eq(expected));
    println!(
        "CLBlast and two Rust kernels shared a queue on {}",
        queue.device().name()
    );
    Ok(())
}
