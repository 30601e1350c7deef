//! The kinds of driver, device and memory that users choose among.

use std::fmt;

use sycl_abi::Aspect;

sycl_abi::named_enum! {
    /// A driver API. It prints under its SYCL name, such as `ext_oneapi_cuda`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    #[non_exhaustive]
    pub enum Backend {
        /// OpenCL 1.2 to 3.0.
        OpenCl = "opencl",
        /// NVIDIA's CUDA driver.
        ExtOneapiCuda = "ext_oneapi_cuda",
        /// AMD's HIP.
        ExtOneapiHip = "ext_oneapi_hip",
        /// Intel's Level Zero.
        ExtOneapiLevelZero = "ext_oneapi_level_zero",
        /// The host's own processor, with no driver.
        ExtOneapiNativeCpu = "ext_oneapi_native_cpu",
    }
}

impl Backend {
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

/// What kind of hardware a device is. It prints in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeviceType {
    /// A processor that could run the host program.
    Cpu,
    /// A graphics processor.
    Gpu,
    /// A dedicated accelerator.
    Accelerator,
    /// A device with fixed functions only.
    Custom,
}

impl DeviceType {
    pub(crate) fn aspect(self) -> Aspect {
        match self {
            Self::Cpu => Aspect::Cpu,
            Self::Gpu => Aspect::Gpu,
            Self::Accelerator => Aspect::Accelerator,
            Self::Custom => Aspect::Custom,
        }
    }
}

impl fmt::Display for DeviceType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.aspect().fmt(f)
    }
}

/// Where a buffer's own memory is. Kernels and the host can use any, and it changes only the speed.
///
/// On a device that has no atomics in such memory, a launch copies its `&[Atomic<T>]` arguments to the
/// device's memory and back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Placement {
    /// On the device, where kernels are fastest.
    #[default]
    Device,
    /// In the host's memory, pinned. Copies to and from the device are fastest, and a kernel reaches
    /// across the bus.
    Host,
    /// Wherever it was last used: the driver moves it.
    Shared,
}
