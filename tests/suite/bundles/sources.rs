//! One set of kernels in the vendors' languages, and as the binaries that their compilers make.

use std::ffi::CString;
use std::fs;
use std::process::Command;
use std::sync::OnceLock;

use sycl::backend::opencl::OpenCl;
use sycl::ext::oneapi::backend::{cuda, hip};
use sycl::prelude::*;
use sycl::{KernelBundle, KernelSource};
use tempfile::TempDir;

use crate::compilers::{CUDA_MAJOR, run_tool};
use crate::harness::Outcome;

/// Works as OpenCL C, and as CUDA and HIP C++.
pub const TEXT: &str = r#"
#ifdef __OPENCL_VERSION__
#define KERNEL __kernel void
#define GLOBAL __global
#define ID(axis, index) (unsigned)get_global_id(index)
#define LOCAL_ID (unsigned)get_local_id(0)
#define TILE_PARAMETER , __local unsigned *tile
#define TILE
#define __syncthreads() barrier(CLK_LOCAL_MEM_FENCE)
#else
#define KERNEL extern "C" __global__ void
#define GLOBAL
#define ID(axis, index) (blockIdx.axis * blockDim.axis + threadIdx.axis)
#define LOCAL_ID threadIdx.x
#define TILE_PARAMETER
#define TILE extern __shared__ unsigned tile[];
#endif
#ifndef STEP
#define STEP 1
#endif

KERNEL advance(GLOBAL unsigned *x) { x[ID(x, 0)] += STEP; }

KERNEL axpy(unsigned a, GLOBAL const unsigned *x, GLOBAL unsigned *y) {
  y[ID(x, 0)] += a * x[ID(x, 0)];
}

KERNEL place(GLOBAL unsigned *out, unsigned short rows, unsigned char columns) {
  out[(ID(z, 2) * rows + ID(y, 1)) * columns + ID(x, 0)] = ID(z, 2) * 100 + ID(y, 1) * 10 + ID(x, 0);
}

KERNEL reverse(GLOBAL unsigned *x TILE_PARAMETER, unsigned last) {
  TILE
  tile[LOCAL_ID] = x[ID(x, 0)];
  __syncthreads();
  x[ID(x, 0)] = tile[last - LOCAL_ID];
}

KERNEL swap(GLOBAL unsigned *x TILE_PARAMETER) {
  TILE
  tile[LOCAL_ID] = x[ID(x, 0)];
  __syncthreads();
  unsigned other = tile[LOCAL_ID ^ 1];
  __syncthreads();
  tile[LOCAL_ID] = other;
  __syncthreads();
  x[ID(x, 0)] = other;
}

typedef struct { unsigned scale, shift, mask; } Affine;

KERNEL affine(Affine map, GLOBAL unsigned *x) {
  x[ID(x, 0)] = (x[ID(x, 0)] * map.scale + map.shift) & map.mask;
}
"#;

/// `text` in the language of the queue's backend, if it has one.
pub fn source(queue: &Queue, text: &str) -> Option<KernelSource> {
    match queue.backend() {
        Backend::ExtOneapiCuda => Some(KernelSource::cuda(text)),
        Backend::ExtOneapiHip => Some(KernelSource::hip(text)),
        Backend::OpenCl => Some(KernelSource::opencl(text)),
        _ => None,
    }
}

pub fn compile(queue: &Queue, source: &KernelSource) -> sycl::Result<KernelBundle> {
    // SAFETY: no test's source runs anything when it is loaded.
    unsafe { KernelBundle::from_source(queue, source) }
}

pub fn bundle(queue: &Queue) -> Outcome<KernelBundle> {
    Ok(match source(queue, TEXT) {
        Some(source) => compile(queue, &source)?,
        // SAFETY: the binary is a compiler's.
        None => unsafe { KernelBundle::from_binary(queue, &binary(queue)?)? },
    })
}

/// [`TEXT`] as the backend's usual binary.
pub fn binary(queue: &Queue) -> Outcome<Vec<u8>> {
    let (text, version) = (CString::new(TEXT)?, queue.device().version());
    Ok(match queue.backend() {
        Backend::ExtOneapiCuda => for_cuda(queue, &[])?,
        Backend::ExtOneapiHip => hip::compile(&"the source", &text, &[], version)?,
        Backend::OpenCl => {
            let bundle = bundle(queue)?;
            let name = opencl3::program::CL_PROGRAM_BINARIES;
            let binaries = opencl3::program::get_program_info(bundle.get_native::<OpenCl>()?, name);
            binaries.unwrap().to_vec_vec_uchar().remove(0)
        }
        _ => spirv()?,
    })
}

pub fn for_cuda(queue: &Queue, options: &[CString]) -> Outcome<Vec<u8>> {
    let architecture = queue.device().version().replace('.', "").parse()?;
    Ok(cuda::compile(&"the source", &CString::new(TEXT)?, options, architecture, CUDA_MAJOR)?)
}

pub fn spirv() -> Outcome<Vec<u8>> {
    static SPIRV: OnceLock<Vec<u8>> = OnceLock::new();
    if let Some(spirv) = SPIRV.get() {
        return Ok(spirv.clone());
    }
    let spirv = to_spirv(TEXT)?;
    Ok(SPIRV.get_or_init(|| spirv).clone())
}

/// Compiles OpenCL C with Intel's compiler.
pub fn to_spirv(text: &str) -> Outcome<Vec<u8>> {
    let folder = TempDir::new()?;
    fs::write(folder.path().join("k.cl"), text)?;
    let arguments = "compile -file k.cl -device pvc -spv_only -output k -output_no_suffix";
    run_tool(Command::new("ocloc").args(arguments.split(' ')).current_dir(&folder))?;
    Ok(fs::read(folder.path().join("k.spv"))?)
}
