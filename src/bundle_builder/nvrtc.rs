//! Compiles PTX and cubins for NVIDIA's targets, with NVRTC.

use std::ffi::{CStr, CString};

use sycl_abi::plan::LaunchPlan;
use sycl_ext_oneapi_cuda::{compile, kernel_options};

use crate::{Result, Target};

/// The newest major version of NVRTC to look for. A launch goes by the driver's version, but here
/// there may be no driver.
const CUDA_MAJOR: i32 = 13;

/// What NVRTC is to write.
pub struct Output {
    /// The compute capability to compile for, as 90 for 9.0.
    capability: u32,
    is_ptx: bool,
}

impl Output {
    /// A cubin if the target names a GPU. Otherwise PTX for the oldest GPU that NVRTC knows, which
    /// runs on all later ones.
    pub fn of(target: Target) -> Result<Self> {
        if let Some(architecture) = target.architecture() {
            return Ok(Self { capability: architecture.parts()[1], is_ptx: false });
        }
        let mut capabilities =
            Vec::from_iter(target.architectures().iter().map(|it| it.parts()[1]));
        capabilities.sort_unstable();
        let probe = |capability| {
            let what = format_args!("for {target}");
            compile(&what, c"", &[], capability, CUDA_MAJOR)
                .map(|_| Self { capability, is_ptx: true })
        };
        let (oldest, later) = capabilities.split_first().expect("the table has NVIDIA's GPUs");
        later.iter().fold(probe(*oldest), |found, &capability| found.or_else(|_| probe(capability)))
    }

    /// Compiles one kernel. The architecture is passed as an explicit option, because the backend
    /// would fall back to PTX for a GPU that NVRTC does not know.
    pub fn compile(&self, what: &str, source: &CStr, plan: &LaunchPlan) -> Result<Vec<u8>> {
        let kind = if self.is_ptx { "compute" } else { "sm" };
        let mut options = kernel_options(plan);
        options.extend(CString::new(format!("--gpu-architecture={kind}_{}", self.capability)));
        compile(&what, source, &options, self.capability, CUDA_MAJOR)
    }
}
