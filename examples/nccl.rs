//! An NCCL all-reduce between two Rust kernels, over every NVIDIA GPU of this machine.
//!
//! It is a native command, so it is ordered as a kernel is and the host does not wait. It needs
//! `libnccl.so.2`.

#[expect(dead_code)]
mod toolkit;

use std::error::Error;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::thread;

use libloading::Library;
use sycl::ext::oneapi::backend::cuda::{self, Cuda};
use sycl::prelude::*;
use toolkit::call;

type Result<T = ()> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const N: usize = 1 << 20;

#[kernel]
fn gradient(item: Item<1>, rank: u32, out: &mut f32) {
    *out = (item.linear_id() % 100 + rank as usize) as f32;
}

#[kernel]
fn average(ranks: u32, sum: &mut f32) {
    *sum /= ranks as f32;
}

/// One GPU's part. With MPI, each process would be one of these.
fn rank(
    nccl: &'static Library,
    communicator: usize,
    device: &Device,
    [rank, ranks]: [u32; 2],
) -> Result {
    const FLOAT: i32 = 7;
    const SUM: i32 = 0;
    let queue = Queue::new(device)?;
    let (mut own, mut sum) = (
        Buffer::for_output(&queue, N)?,
        Buffer::<f32>::zeroed(&queue, N)?,
    );
    queue.parallel_for(N, gradient::bind(rank, &mut own))?;
    // SAFETY: the signature is NCCL's. The work goes on that stream, reads `own`, and writes `sum`.
    unsafe {
        queue.native_command::<Cuda, _>((&own, &mut sum), move |stream, (own, sum)| {
            let reduce = || -> Result {
                call!(nccl, ncclAllReduce(
                    own => u64, sum => u64, N => usize, FLOAT => i32, SUM => i32,
                    communicator => usize, stream.cast() => *mut c_void
                ));
                Ok(())
            };
            reduce().map_err(|why| sycl::Error::new(Errc::Runtime, why.to_string()))
        })?;
    }
    queue.parallel_for(N, average::bind(ranks, &mut sum))?;

    let expected = (0..N).map(|i| (i % 100) as f32 + (ranks - 1) as f32 / 2.0);
    if expected.eq(sum.to_vec()?) {
        Ok(())
    } else {
        Err("the average is wrong".into())
    }
}

fn main() -> Result {
    let devices = cuda::platforms()?[0].devices().to_vec();
    // SAFETY: it is NVIDIA's library, which is safe to load.
    let nccl = unsafe { Library::new("libnccl.so.2") };
    let nccl = nccl
        .map_err(|_| "libnccl.so.2 was not found. Install NCCL, or add it to LD_LIBRARY_PATH.")?;
    let nccl: &Library = Box::leak(Box::new(nccl));
    let (mut communicators, ranks) = (vec![0; devices.len()], devices.len() as u32);
    // SAFETY: the signature is NCCL's, and there is room for each device's communicator.
    unsafe {
        call!(nccl, ncclCommInitAll(communicators.as_mut_ptr() => *mut usize, ranks => u32, null_mut() => *mut i32));
    }
    thread::scope(|threads| {
        let start = |(number, (&communicator, device))| {
            threads.spawn(move || rank(nccl, communicator, device, [number, ranks]))
        };
        let running = Vec::from_iter((0..).zip(communicators.iter().zip(&devices)).map(start));
        running
            .into_iter()
            .try_for_each(|it| it.join().expect("a rank does not panic"))
    })?;
    for communicator in communicators {
        // SAFETY: the signature is NCCL's, and the communicator's work has finished.
        unsafe { call!(nccl, ncclCommDestroy(communicator => usize)) };
    }
    println!("{ranks} GPUs agree on the average");
    Ok(())
}
