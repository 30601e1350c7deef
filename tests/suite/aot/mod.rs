//! Bundle files, and the builder that makes them with no GPU.

pub mod building;
pub mod files;

use sycl::prelude::*;
use sycl::{BundleBuilder, BundleFile, KernelId};

#[kernel]
fn saxpy(a: f32, x: &f32, y: &mut f32) {
    *y += a * x;
}

/// It has no own element and asks nothing, so it has one image for each target.
#[kernel]
fn mark(out: Scatter<u32>) {
    out.set(0, 1);
}

/// Spaces separate the `targets`.
fn build(kernels: &[KernelId], targets: &str) -> sycl::Result<BundleFile> {
    let targets: Vec<_> = targets.split_whitespace().map(str::parse).collect::<Result<_, _>>()?;
    BundleBuilder::new().kernels(kernels.iter().copied()).targets(targets).build()
}
