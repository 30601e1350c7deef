//! Kernels that were compiled ahead of time, and the file that holds them.

mod description;
mod file;
#[doc(hidden)]
mod form;
mod format;
#[doc(hidden)]
mod input;
mod stored;
#[doc(hidden)]
mod types;
#[doc(hidden)]
mod writer;

pub use description::{KernelDescription, ParamDescription};
pub use file::{BundleFile, BundleImage};
pub use form::{Case, Form};
pub use input::{CompilerInput, fingerprint};
pub use types::{ElementType, Field, TypeShape};
pub use writer::Writer;
