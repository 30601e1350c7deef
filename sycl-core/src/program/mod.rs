//! Programs: how a Rust kernel becomes code that a device has loaded.
//!
//! `requirements` tells whether a device can run a kernel, `build` finds or compiles the code, `image` is
//! the bundle file, and `tiling` chooses the work-groups for the built kernel. Nothing here submits a
//! command. A kernel is built at most once for each device of a context, and lives as long as the context.

mod build;
mod image;
mod private_memory;
mod requirements;
mod tiling;

pub(crate) use build::{Built, KernelTable};
pub use build::{CodeOrigin, Offer, StoredKernel};
pub use image::{
    BundleFile, BundleImage, Case, CompilerInput, ElementType, Field, Form, KernelDescription,
    ParamDescription, TypeShape, Writer,
};
pub(crate) use requirements::accept;
use sycl_kernel::entry::Entry;
pub(crate) use tiling::{Tiling, free_group_size};

use crate::backend::{Backend, Errc, Error, Program, Result, fork};

/// A kernel's plain or pitched form, or why no device runs it.
#[inline]
pub(crate) fn program_of(
    backend: Backend,
    entry: &'static Entry,
    is_pitched: bool,
) -> Result<&'static Program> {
    fork::expect_parent()?;
    entry.program(is_pitched).map_err(|refusal| {
        let why = format_args!("at {}, {}.", refusal.source, refusal.message);
        Error::cannot_launch(backend, entry.info().short_name(), Errc::Build, why)
    })
}
