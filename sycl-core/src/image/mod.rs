//! Kernels that were compiled ahead of time, and the file that holds them. Unstable, but for the
//! types that the crate's root re-exports.

mod description;
mod file;
mod form;
mod format;
mod input;
mod stored;
mod types;
mod writer;

pub use description::{KernelDescription, ParamDescription};
pub use file::{BundleFile, BundleImage};
pub use form::{Case, Form};
pub use input::{CompilerInput, fingerprint};
pub use sycl_compiler::ImageFormat;
pub use types::{ElementType, Field, TypeShape};
pub use writer::Writer;
