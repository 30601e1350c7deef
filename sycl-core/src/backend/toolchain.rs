//! What a backend does towards building a Rust kernel. Unstable.

use std::ffi::CString;
use std::path::PathBuf;

use sycl_abi::KernelInfo;

use super::{BackendDevice, HostFunction, KernelImpl, LaunchPlan, Program, Result};

/// Compiler options that kernels get both at run time and ahead of time.
pub mod options {
    use std::ffi::CStr;

    /// Without these two, `/` and `sqrt` of `f32` may be approximations.
    pub const OPENCL_EXACT_DIVISION: &CStr = c"-cl-fp32-correctly-rounded-divide-sqrt";
    pub const ZE_EXACT_DIVISION: &CStr = c"-ze-fp32-correctly-rounded-divide-sqrt";
    /// Without it, Intel's GPU compiler addresses a buffer with 32-bit offsets.
    pub const ZE_LARGE_BUFFERS: &CStr = c"-ze-opt-greater-than-4GB-buffer-required";

    /// Whether Intel's CPU driver says in this build log that it could not vectorise a kernel that uses
    /// sub-groups. Each sub-group then has one work-item, whatever the kernel requires and the driver
    /// reports.
    pub fn has_lost_sub_groups(plan: &super::LaunchPlan, log: &str) -> bool {
        log.contains("\" was not vectorized") && plan.uses_sub_groups
    }
}

/// Where a context's Rust kernels come from.
pub enum Toolchain<'a> {
    /// The function itself runs, unless the `compiler` builds C for the host. It does so where rustc cannot
    /// vectorise the function: for a kernel with groups, and for one with 16-bit floats.
    Host {
        wrap: WrapFunction,
        compiler: Option<&'a dyn KernelBuilder>,
    },
    Driver(&'a dyn KernelBuilder),
}

/// Makes a kernel of its function, and of what the compiler built for its groups.
pub type WrapFunction =
    fn(&'static Program, HostFunction, Option<&dyn KernelImpl>) -> Box<dyn KernelImpl>;

impl<'a> Toolchain<'a> {
    /// What compiles the code that is generated for this kernel, if any is.
    pub(crate) fn compiler_for(&self, program: &Program) -> Option<&'a dyn KernelBuilder> {
        match *self {
            Self::Host { compiler, .. } => compiler.filter(|_| {
                program.info.has_groups()
                    || program.linked().is_some_and(|it| it.host.converts_halves)
            }),
            Self::Driver(builder) => Some(builder),
        }
    }
}

/// A kernel that is to be built for a device of the context.
#[derive(Clone, Copy)]
pub struct BuildRequest<'a> {
    pub device: &'a BackendDevice,
    pub info: &'a KernelInfo,
    pub plan: &'a LaunchPlan,
}

impl BuildRequest<'_> {
    /// What messages call the kernel.
    pub fn name(&self) -> &'static str {
        self.info.short_name()
    }

    pub fn symbol(&self) -> CString {
        CString::new(self.info.symbol()).expect("a symbol is a C identifier")
    }
}

/// All that decides what a driver's compiler makes, besides the code, the device and its driver's version.
pub struct CompilerSettings {
    pub options: Vec<CString>,
    /// What tells this compiler from others. `None` if its binaries are not worth caching.
    pub identity: Option<String>,
    /// Where the compiler looks for the headers that a foreign body includes. If that is not known, code that
    /// includes any is not cached.
    pub include_folders: Vec<PathBuf>,
}

impl CompilerSettings {
    /// With `SYCL_DUMP` set nothing is cached, since a backend dumps only what it compiles.
    pub fn new(options: Vec<CString>, identity: Option<String>) -> Self {
        let identity = identity.filter(|_| sycl_compiler::dump::folder().is_none());
        Self { options, identity, include_folders: Vec::new() }
    }

    /// Sets the include folders, which are searched for only if the kernel has foreign bodies.
    #[must_use]
    pub fn including(
        self,
        request: BuildRequest<'_>,
        folders: impl FnOnce() -> Vec<PathBuf>,
    ) -> Self {
        let include_folders = request.plan.has_foreign_code.then(folders).unwrap_or_default();
        Self { include_folders, ..self }
    }
}

/// The steps of a build, which only compile and load bytes. The core generates the code, and chooses among
/// images, the cache and the compiler.
pub trait KernelBuilder {
    /// Fails if there is no compiler.
    fn settings(&self, request: BuildRequest<'_>) -> Result<CompilerSettings>;

    /// # Safety
    /// The code is as our compiler wrote it for this request: in the dialect of the device's target, or SPIR-V
    /// if the device takes that. The options are those of `settings`.
    unsafe fn compile(
        &self,
        request: BuildRequest<'_>,
        code: &[u8],
        options: &[CString],
    ) -> Result<Box<dyn KernelImpl>>;

    /// Loads a kernel from a compiled binary. This works without a run-time compiler such as NVRTC.
    ///
    /// # Safety
    /// The binary is as a compiler wrote it for this request, in a format that the device takes.
    unsafe fn load_binary(
        &self,
        request: BuildRequest<'_>,
        binary: &[u8],
    ) -> Result<Box<dyn KernelImpl>>;
}
