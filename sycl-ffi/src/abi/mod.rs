//! The C functions, from which cbindgen writes `sycl/sycl.h`. They are not for Rust programs.

mod arguments;
mod callback;
mod vendor;

pub mod buffer;
pub mod device;
pub mod handle;
pub mod info;
pub mod kernel;
pub mod launch;
pub mod memory;
pub mod native;
pub mod queue;
pub mod status;
pub mod task;
