//! The kernel compiler of the `sycl` runtime: a typed IR, passes and emitters. It knows no driver.
//!
//! Use it through `sycl` or `sycl-core`. Its own paths and features change in any release.

#![forbid(unsafe_code)]

mod analysis;
mod back;
#[doc(hidden)]
mod front;
#[doc(hidden)]
mod pipeline;

#[doc(hidden)]
pub mod diagnostics;
#[doc(hidden)]
pub mod dump;
#[doc(hidden)]
pub mod environment;
#[cfg(feature = "interpreter")]
#[doc(hidden)]
pub mod interpreter;
#[doc(hidden)]
pub mod ir;
#[doc(hidden)]
pub mod passes;

#[doc(hidden)]
pub use front::{elaborate, syntax};
#[doc(hidden)]
pub use pipeline::{CompileError, Draft, Elaborated, Launches, RustKernel, compile};
