//! The kernel compiler of the `sycl` runtime: a typed IR, passes and emitters. It knows no driver.
//!
//! Use it through `sycl` or `sycl-core`. Its own paths and features change in any release.

#![forbid(unsafe_code)]

#[cfg(not(all(target_pointer_width = "64", target_endian = "little")))]
compile_error!("sycl needs a 64-bit little-endian host, so that host and device agree on numbers");

mod analysis;
mod architecture;
mod aspect;
mod info;
mod lower;

#[doc(hidden)]
pub mod diagnostics;
#[doc(hidden)]
pub mod dump;
#[doc(hidden)]
pub mod elaborate;
#[doc(hidden)]
pub mod emit;
#[doc(hidden)]
pub mod environment;
#[doc(hidden)]
pub mod ir;
#[doc(hidden)]
pub mod passes;
#[doc(hidden)]
pub mod print;
#[doc(hidden)]
pub mod syntax;

#[doc(hidden)]
pub use architecture::ImageFormat;
pub use architecture::{ArchCategory, Architecture, ParseNameError, Target};
pub use aspect::Aspect;
pub use info::{KernelInfo, ParamInfo, ParamKind, Properties};
