//! The HIP backend of the `sycl` runtime, and conversions between its types and HIP's handles.
//!
//! It loads HIP 5, 6 or 7 and hipRTC at run time, so building needs no ROCm. `SYCL_HIP_LIBRARY` and
//! `SYCL_HIPRTC_LIBRARY` override where they are found.
//!
//! Any thread may call, and its current device is the same afterwards. HIP has no context handle,
//! so imported streams are in their device's default context.
//!
//! Queues, events, memory and kernels are those of the stream backend in `sycl-driver`, which CUDA
//! shares. This crate adds HIP's name for each call, its devices, its compiler and its errors. A
//! call of the runtime's that fails does not show in the application's `hipGetLastError`.

mod compile;
mod device;
mod driver;
mod interop;
mod isa;
mod stream_api;

#[doc(hidden)]
pub mod sys;

#[doc(hidden)]
pub use compile::{compile, kernel_options, preamble};
pub use device::platforms;
pub use interop::{
    Hip, borrow, hipDevice_t, make_buffer, make_device, make_event, make_graph, make_graph_over,
    make_kernel, make_kernel_bundle, make_platform, make_queue,
};
#[doc(inline)]
pub use sys::hip::{
    hipDeviceptr_t, hipEvent_t, hipFunction_t, hipGraph_t, hipGraphExec_t, hipModule_t, hipStream_t,
};

const BACKEND: sycl_core::Backend = sycl_core::Backend::ExtOneapiHip;
