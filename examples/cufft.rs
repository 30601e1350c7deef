//! cuFFT and a Rust kernel in one CUDA graph.
//!
//! Each replay is a step of the heat equation on a ring: a transform, a decay of each wave, and the
//! transform back. It needs an NVIDIA GPU and the CUDA toolkit's libraries.

mod toolkit;

use std::error::Error;
use std::f32::consts::TAU;

use sycl::ext::oneapi::backend::cuda::{self, CUdeviceptr, CUstream, Cuda};
use sycl::prelude::*;
use toolkit::{call, open};

type Complex = [f32; 2];

const N: usize = 4096;
const STEPS: usize = 200;
const RATE: f32 = 1e-4;

/// It also divides by `N`, which cuFFT leaves to its caller.
#[kernel]
fn decay(item: Item<1>, wave: &mut Complex) {
    let number = item.linear_id().min(N - item.linear_id()) as f32;
    let factor = (-RATE * number * number).exp() / N as f32;
    *wave = [wave[0] * factor, wave[1] * factor];
}

/// Two waves, after so many steps.
fn exact(steps: usize) -> Vec<Complex> {
    let wave = |number: f32, i: usize| {
        let height = (-RATE * number * number * steps as f32).exp();
        height * (TAU * number * i as f32 / N as f32).cos()
    };
    (0..N).map(|i| [wave(2.0, i) + wave(9.0, i), 0.0]).collect()
}

/// # Safety
/// The plan is alive and for `N` elements, which `x` has.
unsafe fn execute(
    plan: i32,
    stream: CUstream,
    x: CUdeviceptr,
    direction: i32,
) -> Result<(), Box<dyn Error>> {
    let fft = open("cufft")?;
    // SAFETY: the caller's promise, and the signatures are those of cufft.h.
    unsafe {
        call!(fft, cufftSetStream(plan => i32, stream => CUstream));
        call!(fft, cufftExecC2C(plan => i32, x => CUdeviceptr, x => CUdeviceptr, direction => i32));
    }
    Ok(())
}

fn transform(
    queue: &Queue,
    plan: i32,
    x: &mut Slice<Complex>,
    direction: i32,
) -> sycl::Result<Event> {
    // SAFETY: the work goes on that stream and stays in `x`, and the plan outlives the graph.
    unsafe {
        queue.native_command::<Cuda, _>(x, move |stream, x| {
            execute(plan, stream, x, direction)
                .map_err(|why| sycl::Error::new(Errc::Runtime, why.to_string()))
        })
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    const COMPLEX_TO_COMPLEX: i32 = 0x29;
    let (queue, fft, mut plan) = (Queue::new(&cuda::make_device(0)?)?, open("cufft")?, 0);
    // SAFETY: the signature is that of cufft.h. The plan is in the primary context, as the queue is.
    unsafe {
        call!(fft, cufftPlan1d(&raw mut plan => *mut i32, N as i32 => i32, COMPLEX_TO_COMPLEX => i32, 1 => i32));
    }

    let mut x = Buffer::from_slice(&queue, &exact(0))?;
    let mut step = queue.record(|queue| {
        transform(queue, plan, &mut x, -1)?;
        queue.parallel_for(N, decay::bind(&mut x))?;
        transform(queue, plan, &mut x, 1)?;
        Ok(())
    })?;
    for _ in 0..STEPS {
        queue.replay(&mut step, &mut x)?;
    }
    let (result, is_native) = (x.to_vec()?, step.is_native());
    drop(step);
    // SAFETY: the graph and its replays are over.
    unsafe { call!(fft, cufftDestroy(plan => i32)) };

    let errors = result
        .iter()
        .zip(exact(STEPS))
        .map(|(a, b)| (a[0] - b[0]).abs());
    let error = errors.max_by(f32::total_cmp).ok_or("there is no result")?;
    println!("{STEPS} replays (a CUDA graph: {is_native}): the largest error is {error:e}");
    if error < 1e-3 {
        Ok(())
    } else {
        Err("the result is wrong".into())
    }
}
