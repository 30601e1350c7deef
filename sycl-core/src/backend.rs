use std::fmt;

/// A driver API. It prints under its SYCL name, such as `ext_oneapi_cuda`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// OpenCL 1.2 to 3.0.
    OpenCl,
    /// NVIDIA's CUDA driver.
    ExtOneapiCuda,
    /// AMD's HIP.
    ExtOneapiHip,
    /// Intel's Level Zero.
    ExtOneapiLevelZero,
    /// The host's own processor, with no driver.
    ExtOneapiNativeCpu,
}

impl Backend {
    fn name(self) -> &'static str {
        match self {
            Self::OpenCl => "opencl",
            Self::ExtOneapiCuda => "ext_oneapi_cuda",
            Self::ExtOneapiHip => "ext_oneapi_hip",
            Self::ExtOneapiLevelZero => "ext_oneapi_level_zero",
            Self::ExtOneapiNativeCpu => "ext_oneapi_native_cpu",
        }
    }

    /// The name without its extension prefix, as device listings show it: `cuda`, `native_cpu`.
    pub fn short_name(self) -> &'static str {
        self.name().trim_start_matches("ext_oneapi_")
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Backend {
    /// Whether its memory handles are addresses, which can be advanced.
    #[inline]
    pub(crate) fn has_pointers(self) -> bool {
        self != Self::OpenCl
    }

    /// Whether its driver captures queues into graphs.
    pub(crate) fn has_graphs(self) -> bool {
        matches!(self, Self::ExtOneapiCuda | Self::ExtOneapiHip)
    }
}
