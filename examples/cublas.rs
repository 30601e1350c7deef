//! A Rust kernel between two cuBLAS calls, on a stream and memory that the CUDA runtime created.
//!
//! It computes `gelu(W x) V` as a two-layer network would. Nothing is copied and nothing waits
//! until the result is read. It needs an NVIDIA GPU and the CUDA toolkit's libraries.

mod toolkit;

use std::error::Error;
use std::ffi::c_void;
use std::ptr::null_mut;

use sycl::ext::oneapi::backend::cuda;
use sycl::prelude::*;
use toolkit::{call, open};

const N: usize = 256;

#[kernel]
fn gelu(x: &mut f32) {
    let inner = 0.797_884_6 * (*x + 0.044_715 * x.powi(3));
    *x *= 0.5 * (1.0 + inner.tanh());
}

fn main() -> Result<(), Box<dyn Error>> {
    let matrix = |seed: usize| {
        (0..N * N)
            .map(|i| ((i * seed) % 17) as f32 / 40.0 - 0.2)
            .collect()
    };
    let inputs: [Vec<f32>; 3] = [3, 5, 7].map(matrix);
    // SAFETY: the signatures are those of the CUDA headers, and every length is that of its matrix.
    let result = unsafe { on_the_gpu(&inputs)? };

    let mut hidden = product(&inputs[0], &inputs[1]);
    hidden.iter_mut().for_each(gelu);
    let expected = product(&hidden, &inputs[2]);
    let error = result
        .iter()
        .zip(&expected)
        .map(|(a, b)| (a - b).abs())
        .max_by(f32::total_cmp);
    let error = error.ok_or("there is no result")?;
    println!("cuBLAS, a Rust kernel, cuBLAS: the largest difference from the host is {error:e}");
    if error < 1e-3 {
        Ok(())
    } else {
        Err("the result is wrong".into())
    }
}

/// # Safety
/// Each input has `N * N` elements.
unsafe fn on_the_gpu(inputs: &[Vec<f32>; 3]) -> Result<Vec<f32>, Box<dyn Error>> {
    type Pointer = *mut c_void;
    const HOST_TO_DEVICE: i32 = 1;
    const DEVICE_TO_HOST: i32 = 2;
    let bytes = N * N * size_of::<f32>();
    let mut result = vec![0.0; N * N];

    // SAFETY: the stream and the memory outlive the queue, and all work on them is in that stream.
    unsafe {
        // The application: a stream, five matrices, and a cuBLAS handle.
        let (runtime, blas) = (open("cudart")?, open("cublas")?);
        let (mut stream, mut handle, mut memory) = (null_mut(), null_mut(), [null_mut(); 5]);
        call!(runtime, cudaStreamCreate(&raw mut stream => *mut Pointer));
        for pointer in &mut memory {
            call!(runtime, cudaMalloc(pointer => *mut Pointer, bytes => usize));
        }
        for (&to, from) in memory.iter().zip(inputs) {
            call!(runtime, cudaMemcpy(to => Pointer, from.as_ptr() => *const f32, bytes => usize, HOST_TO_DEVICE => i32));
        }
        call!(blas, cublasCreate_v2(&raw mut handle => *mut Pointer));
        call!(blas, cublasSetStream_v2(handle => Pointer, stream => Pointer));
        let [w, x, v, hidden, out] = memory;
        let multiply = |a, b, c| -> Result<(), Box<dyn Error>> {
            let n = N as i32;
            call!(blas, cublasSgemm_v2(
                handle => Pointer, 0 => i32, 0 => i32, n => i32, n => i32, n => i32,
                &1.0 => *const f32, a => Pointer, n => i32, b => Pointer, n => i32,
                &0.0 => *const f32, c => Pointer, n => i32
            ));
            Ok(())
        };

        // Rust joins in. The kernel is compiled ahead of the work.
        let queue = cuda::make_queue(stream.cast(), &cuda::make_device(0)?, Ownership::Keep)?;
        queue.prepare(gelu::ID)?;

        multiply(w, x, hidden)?;
        queue.parallel_for(N * N, gelu::bind(&mut cuda::borrow(hidden as u64, N * N)?))?;
        multiply(hidden, v, out)?;

        call!(runtime, cudaStreamSynchronize(stream => Pointer));
        queue.poll()?;
        call!(runtime, cudaMemcpy(result.as_mut_ptr() => *mut f32, out => Pointer, bytes => usize, DEVICE_TO_HOST => i32));

        drop(queue);
        call!(blas, cublasDestroy_v2(handle => Pointer));
        for pointer in memory {
            call!(runtime, cudaFree(pointer => Pointer));
        }
        call!(runtime, cudaStreamDestroy(stream => Pointer));
    }
    Ok(result)
}

/// `a b` for column-major matrices, as cuBLAS has them.
fn product(a: &[f32], b: &[f32]) -> Vec<f32> {
    (0..N * N)
        .map(|i| (0..N).map(|k| a[k * N + i % N] * b[i / N * N + k]).sum())
        .collect()
}
