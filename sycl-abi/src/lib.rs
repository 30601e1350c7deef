//! The plain data that the `sycl` runtime and its kernel compiler share: what is known of a kernel and of a
//! target, the layout of a kernel's arguments, and the plan that a launch follows.
//!
//! Nothing here knows the compiler's IR or a driver, so neither side needs the other's insides.
//!
//! Use it through `sycl` or `sycl-core`. Its own paths change in any release.

#![forbid(unsafe_code)]

#[cfg(not(all(target_pointer_width = "64", target_endian = "little")))]
compile_error!("sycl needs a 64-bit little-endian host, so that host and device agree on numbers");

mod architecture;
mod aspect;
mod info;
mod named;

#[doc(hidden)]
pub mod arguments;
#[doc(hidden)]
pub mod host;
#[doc(hidden)]
pub mod layout;
#[doc(hidden)]
pub mod names;
#[doc(hidden)]
pub mod overlap;
#[doc(hidden)]
pub mod plan;
#[doc(hidden)]
pub mod print;
#[doc(hidden)]
pub mod scalar;
#[doc(hidden)]
pub mod target;

#[doc(hidden)]
pub use architecture::ImageFormat;
pub use architecture::{ArchCategory, Architecture, ParseNameError, Target};
pub use aspect::Aspect;
pub use info::{KernelInfo, ParamInfo, ParamKind, Properties};
