//! The native CPU backend of the `sycl` runtime. It needs nothing installed.
//!
//! It runs a kernel's own Rust function on a private thread pool, so debuggers and profilers see it
//! as ordinary code. `RAYON_NUM_THREADS` sets the number of threads.
//!
//! The backend keeps these rules:
//!
//! - A queue is a list of jobs that run one at a time, and no worker thread ever blocks for another
//!   queue (`strand.rs`).
//! - A work-group runs on one thread. A release build has the machine's C compiler build it as loops over
//!   its work-items (`compiler.rs`, `compiled.rs`). Otherwise, if it has barriers, each work-item is a fiber
//!   (`group.rs`).
//! - A panic in a kernel is caught and becomes the launch's fault (`fault.rs`).
//! - Each work-item has a stack that is ample for the kernel's largest values (`stacks.rs`).

#[cfg(unix)]
mod abort_message;
#[cfg_attr(not(unix), allow(dead_code))]
mod compiled;
#[cfg(unix)]
mod compiler;
mod device;
mod fault;
mod group;
mod kernel;
#[cfg_attr(target_os = "linux", path = "machine/linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "machine/others.rs")]
mod machine;
mod math;
mod memory;
mod properties;
mod queue;
mod stacks;
mod strand;

pub use device::platforms;

const BACKEND: sycl_core::Backend = sycl_core::Backend::ExtOneapiNativeCpu;
