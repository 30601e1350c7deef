//! Programs: how a Rust kernel becomes code that a device has loaded.
//!
//! | Module | Its job |
//! |---|---|
//! | `requirements` | Makes the one call to the compiler, and checks the result against the device |
//! | `build` | Gets the driver's binary of that code: from an installed image, the cache, or its compiler |
//! | `specialized` | Chooses, and builds, the form of a kernel that suits a large launch's arguments |
//! | `installed` | Keeps the bundle files that the program has installed, and chooses among their images |
//! | `bundle_file` | Reads and writes those files. It knows nothing of what is installed |
//! | `cache` | Keeps binaries on the disk |
//! | `table` | Keeps the built kernels of one device in one context |
//! | `tiling`, `private_memory` | Choose the work-groups for a built kernel |
//!
//! Nothing here submits a command. A form of a kernel is built at most once for each device of a context,
//! and lives as long as the context.

mod build;
mod bundle_file;
#[cfg_attr(not(unix), path = "cache/elsewhere.rs")]
mod cache;
mod installed;
mod private_memory;
mod requirements;
mod specialized;
mod table;
mod tiling;

pub use build::CodeOrigin;
pub(crate) use build::{Built, check};
pub use bundle_file::{
    BundleFile, BundleImage, Case, ElementType, Field, KernelDescription, ParamDescription,
    StoredPlan, TypeShape, Writer,
};
pub use installed::StoredKernel;
pub(crate) use specialized::{FormId, Forms, LEAST_ITEMS, Request};
use sycl_abi::plan::Variant;
use sycl_kernel::entry::Entry;
pub(crate) use table::KernelTable;
pub(crate) use tiling::free_group_size;

use crate::backend::{Backend, Errc, Error, Program, Result, fork};

/// One variant of a kernel, or why no device runs it.
#[inline]
pub(crate) fn program_of(
    backend: Backend,
    entry: &'static Entry,
    variant: Variant,
) -> Result<&'static Program> {
    fork::expect_parent()?;
    entry.program(variant).map_err(|refusal| {
        Error::cannot_launch(backend, entry.info().short_name(), Errc::Build, refusal)
    })
}
