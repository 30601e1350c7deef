//! The native CPU backend of the `sycl` runtime. It needs nothing installed.
//!
//! It runs a kernel's own Rust function on a private thread pool, so debuggers and profilers see it
//! as ordinary code. `RAYON_NUM_THREADS` sets the number of threads.

mod device;
mod fault;
mod group;
mod kernel;
#[cfg(unix)]
mod last_words;
#[cfg_attr(target_os = "linux", path = "machine/linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "machine/others.rs")]
mod machine;
mod memory;
mod queue;
mod stacks;
mod strand;

pub use device::platforms;

const BACKEND: sycl_core::Backend = sycl_core::Backend::ExtOneapiNativeCpu;
