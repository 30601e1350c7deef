//! The file that holds kernels which were compiled ahead of time.
//!
//! For each kernel it has a description, a plan for each variant, and images. `format` reads the bytes and
//! `writer` writes them. `stored` makes a kernel that can be launched from those records alone.
//!
//! Every release reads the files of all earlier ones. A file is checked whole when it is opened, so nothing
//! later has to distrust it, and nothing here calls a driver.

mod description;
mod file;
mod format;
#[doc(hidden)]
mod plan;
mod stored;
#[doc(hidden)]
mod types;
#[doc(hidden)]
mod writer;

pub use description::{KernelDescription, ParamDescription};
pub use file::{BundleFile, BundleImage};
pub use plan::{Case, StoredPlan};
pub use types::{ElementType, Field, TypeShape};
pub use writer::Writer;
