//! The C functions, from which cbindgen writes `sycl/sycl.h`. They are not for Rust programs.
//!
//! The documentation of each public item here is copied into that header, so it is written for C
//! programmers. Every function keeps these rules:
//!
//! - Its body runs inside `status::guarded`, so no panic reaches C, and a failure leaves a message
//!   for `sycl_last_error`.
//! - It checks each handle for null and for its kind before it uses it.
//! - A struct that may gain fields starts with its size, and is read through
//!   `arguments::read_extensible`.

mod arguments;
mod callback;
mod vendor;

pub mod buffer;
pub mod descriptors;
pub mod device;
pub mod graph;
pub mod handle;
pub mod info;
pub mod kernel;
pub mod launch;
pub mod memory;
pub mod native;
pub mod queue;
pub mod recording;
pub mod status;
pub mod task;
pub mod view;
pub mod wording;
