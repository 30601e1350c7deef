//! The OpenCL backend of the `sycl` runtime, and conversions between its types and OpenCL's
//! handles.
//!
//! It works with drivers for OpenCL 1.2 to 3.0, through the ICD loader, which it opens at run time.
//! `OPENCL_DYLIB_PATH` overrides where the loader is found, as it does for the `opencl3` crate.
//!
//! The backend keeps these rules:
//!
//! - Each wrapper holds one counted reference to its OpenCL object (`object.rs`).
//! - After discovery, each call of the driver is made under a guard that refuses it once the
//!   process is exiting (`exit.rs`).
//! - A call that may compile or run a kernel on the calling thread gets a large stack (`stack.rs`).
//! - Commands run in order, also on an imported out-of-order queue, and each is flushed at once
//!   (`queue.rs`).

mod compile;
mod context;
mod device;
mod driver;
mod enqueue;
mod exit;
mod faults;
mod icd;
mod interop;
mod kernel;
mod memory;
mod object;
mod pocl;
mod properties;
mod queue;
mod stack;

#[cfg(feature = "opencl3-0_12")]
pub mod opencl3_0_12;

pub use device::platforms;
pub use interop::{
    OpenCl, borrow, cl_command_queue, cl_context, cl_device_id, cl_event, cl_kernel, cl_mem,
    cl_platform_id, cl_program, make_buffer, make_context, make_device, make_event, make_kernel,
    make_kernel_bundle, make_platform, make_queue, make_sub_device,
};

const BACKEND: sycl_core::Backend = sycl_core::Backend::OpenCl;
