//! Kernels that were compiled ahead of time, and the file that holds them. Unstable, but for the
//! types that the crate's root re-exports.

mod description;
mod file;
mod format;
mod input;

pub use description::{KernelDescription, ParamDescription};
pub use file::{BundleFile, BundleImage};
pub use format::Writer;
pub use input::{CompilerInput, fingerprint};
pub use sycl_compiler::ImageFormat;
