//! What the runtime costs over the hand-written code that it replaces.
//!
//! Each figure is a median of samples that alternate with its baseline's, in this one process.

mod cpu;
mod cuda;
mod ffi;
mod measure;
mod scale;

use sycl::prelude::*;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const SCALE: f64 = 0.4;
const TINY: usize = 256;
const LAUNCHES: usize = 2000;

#[kernel]
fn triad(scale: f64, b: &f64, c: &f64, a: &mut f64) {
    *a = b + scale * c;
}

sycl_ffi::export_kernels!(triad);

/// The three arrays of a triad.
struct Arrays {
    a: Buffer<f64>,
    b: Buffer<f64>,
    c: Buffer<f64>,
}

impl Arrays {
    const B: f64 = 1.5;
    const C: f64 = 2.25;

    fn new(queue: &Queue, len: usize) -> Result<Self> {
        let (b, c) = (Buffer::filled(queue, len, Self::B)?, Buffer::filled(queue, len, Self::C)?);
        Ok(Self { a: Buffer::zeroed(queue, len)?, b, c })
    }

    fn launch(&mut self, queue: &Queue) -> Result {
        queue.parallel_for(self.a.len(), triad::bind(SCALE, &self.b, &self.c, &mut self.a))?;
        Ok(())
    }

    fn check(result: &[f64]) -> Result {
        let is_right = result.iter().all(|&a| a == Self::B + SCALE * Self::C);
        if is_right { Ok(()) } else { Err("a triad's result is wrong".into()) }
    }
}

fn main() -> Result {
    match sycl::platforms_of(Backend::ExtOneapiCuda) {
        Ok(platforms) => {
            let gpu = &platforms[0].devices()[0];
            cuda::run(gpu)?;
            ffi::run(gpu)?;
            scale::run(gpu)?;
        }
        Err(why) => println!("CUDA benchmarks skipped: {why}\n"),
    }
    let cpu = sycl::platforms_of(Backend::ExtOneapiNativeCpu)?[0].devices()[0].clone();
    ffi::run(&cpu)?;
    scale::run(&cpu)?;
    cpu::run(&cpu)
}
