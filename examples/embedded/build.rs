//! Compiles the kernels for `spir64`, which needs no tool, and for the targets in a variable:
//!
//! `EMBEDDED_TARGETS=nvptx64,nvidia_gpu_sm_90 cargo run`

use std::env;
use std::path::PathBuf;

use embedded_kernels::{saxpy, square};
use sycl::{BundleBuilder, Target};

fn main() -> sycl::Result<()> {
    println!("cargo::rerun-if-env-changed=EMBEDDED_TARGETS");
    let mut builder = BundleBuilder::new()
        .kernels([saxpy::ID, square::<f32>::ID])
        .target(Target::SPIR64);
    let names = env::var("EMBEDDED_TARGETS").unwrap_or_default();
    for name in names.split([',', ' ']).filter(|name| !name.is_empty()) {
        builder = builder.target(name.parse()?);
    }
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    builder.build()?.write(folder.join("kernels.sycl"))
}
