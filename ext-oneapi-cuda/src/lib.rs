//! The CUDA backend of the `sycl` runtime, and conversions between its types and CUDA's handles.
//!
//! It loads the driver and NVRTC at run time, so building needs no toolkit. `SYCL_CUDA_LIBRARY` and
//! `SYCL_NVRTC_LIBRARY` override where they are found.
//!
//! The runtime API's `cudaStream_t`, `cudaEvent_t` and device pointers are the same handles: cast
//! them. Any thread may call, and its current context is the same afterwards.
//!
//! Queues, events, memory and kernels are those of the stream backend in `sycl-driver`, which HIP
//! shares. This crate adds CUDA's name for each call, its devices, its compiler and its errors. A
//! device's default context is its primary context, which is retained until the process ends.

mod compile;
mod device;
mod driver;
mod headers;
mod interop;
mod launch;
mod properties;
mod stream_api;

#[doc(hidden)]
pub mod sys;

#[doc(hidden)]
pub use compile::{compile, include_folders, kernel_options};
pub use device::platforms;
pub use interop::{
    CUdevice, CUdeviceptr, Cuda, borrow, make_buffer, make_context, make_device, make_event,
    make_graph, make_graph_over, make_kernel, make_kernel_bundle, make_platform, make_queue,
};
#[doc(inline)]
pub use sys::cuda::{CUcontext, CUevent, CUfunction, CUgraph, CUgraphExec, CUmodule, CUstream};

const BACKEND: sycl_core::Backend = sycl_core::Backend::ExtOneapiCuda;
