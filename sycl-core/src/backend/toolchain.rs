//! What a backend does towards building a Rust kernel. Unstable.

use std::ffi::CString;

use sycl_compiler::ir;

use super::{BackendDevice, HostFn, KernelImpl, Program, Result};

/// Compiler options that kernels get both at run time and ahead of time.
pub mod options {
    use std::ffi::CStr;

    /// Without these two, `/` and `sqrt` of `f32` may be approximations.
    pub const OPENCL_EXACT_DIVISION: &CStr = c"-cl-fp32-correctly-rounded-divide-sqrt";
    pub const ZE_EXACT_DIVISION: &CStr = c"-ze-fp32-correctly-rounded-divide-sqrt";
    /// Without it, Intel's GPU compiler addresses a buffer with 32-bit offsets.
    pub const ZE_LARGE_BUFFERS: &CStr = c"-ze-opt-greater-than-4GB-buffer-required";

    /// Whether Intel's CPU driver says in this build log that it could not vectorise a kernel that uses
    /// sub-groups. Each then has one work-item, whatever the kernel requires and the driver reports.
    pub fn has_lost_sub_groups(kernel: &sycl_compiler::ir::Kernel, log: &str) -> bool {
        log.contains("\" was not vectorized") && kernel.uses_sub_groups()
    }
}

/// Where a context's Rust kernels come from.
pub enum Toolchain<'a> {
    /// The function itself runs.
    Host(fn(&'static Program, HostFn) -> Box<dyn KernelImpl>),
    Driver(&'a dyn KernelBuilder),
}

/// A kernel that is to be built for a device of the context.
#[derive(Clone, Copy)]
pub struct Order<'a> {
    pub device: &'a BackendDevice,
    /// What messages call it.
    pub name: &'a str,
    /// As specialised for the device.
    pub ir: &'a ir::Kernel,
}

impl Order<'_> {
    pub fn symbol(&self) -> CString {
        CString::new(&*self.ir.symbol).expect("a symbol is a C identifier")
    }
}

/// All that decides what a compiler makes, besides the device and its driver's version.
pub struct Recipe {
    /// C with no final zero, or SPIR-V.
    pub code: Vec<u8>,
    pub options: Vec<CString>,
    /// What tells this compiler from others. `None` if its binaries are not worth caching.
    pub compiler: Option<String>,
}

/// The steps of a build. The core chooses among images, the cache and the compiler.
pub trait KernelBuilder {
    /// Fails if there is no compiler. `spirv` is an image's code, to use in place of the emitter's.
    fn recipe(&self, order: Order<'_>, spirv: Option<&[u8]>) -> Result<Recipe>;

    /// # Safety
    /// The recipe is this order's, and its code is as an emitter wrote it.
    unsafe fn compile(&self, order: Order<'_>, recipe: &Recipe) -> Result<Box<dyn KernelImpl>>;

    /// Needs no compiler of ours.
    ///
    /// # Safety
    /// The binary is as a compiler wrote it for this order, in a format that the device takes.
    unsafe fn load_binary(&self, order: Order<'_>, binary: &[u8]) -> Result<Box<dyn KernelImpl>>;
}
