//! Processor architectures, and the targets that kernels are compiled for ahead of time.

mod host;
mod name;
mod table;
mod target;

use std::fmt;

pub use name::ParseNameError;
use table::{ROWS, Row};
pub use target::{ImageFormat, Target};

use crate::Aspect;

/// The values of [`Architecture::family`]. The first four are in the order of [`ArchCategory`].
mod family {
    pub const INTEL_CPU: u32 = 0;
    pub const INTEL_GPU: u32 = 1;
    pub const NVIDIA_GPU: u32 = 2;
    pub const AMD_GPU: u32 = 3;
    pub const X86_64: u32 = 4;
    pub const UNKNOWN: u32 = 5;
}

/// A processor's design. It prints and parses as its constant's name in lower case, such as
/// `nvidia_gpu_sm_90`.
///
/// A GPU that is newer than the constants still has a value and a name of its own. An x86-64 CPU
/// with no constant is [`X86_64`](Self::X86_64), and any other device is
/// [`UNKNOWN`](Self::UNKNOWN).
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Architecture {
    family: u32,
    number: u32,
}

crate::named_enum! {
    /// One vendor's line of processors.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    #[non_exhaustive]
    pub enum ArchCategory {
        /// Intel's server CPUs, from Sapphire Rapids on.
        IntelCpu = "intel_cpu",
        /// Intel's GPUs.
        IntelGpu = "intel_gpu",
        /// NVIDIA's GPUs.
        NvidiaGpu = "nvidia_gpu",
        /// AMD's GPUs.
        AmdGpu = "amd_gpu",
    }
}

impl fmt::Display for ArchCategory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Architecture {
    /// Every architecture that has a constant, oldest first within each category.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        ROWS.iter().map(|row| row.architecture)
    }

    /// The line that it belongs to. `X86_64` and `UNKNOWN` have none.
    pub const fn category(self) -> Option<ArchCategory> {
        match self.family as usize {
            family if family < ArchCategory::ALL.len() => Some(ArchCategory::ALL[family]),
            _ => None,
        }
    }

    /// Whether it is `other`, or a later one of the same category.
    pub const fn is_at_least(self, other: Self) -> bool {
        self.family == other.family && self.number >= other.number
    }

    /// The family, and a number that is greater for later hardware.
    #[doc(hidden)]
    pub const fn parts(self) -> [u32; 2] {
        [self.family, self.number]
    }

    #[doc(hidden)]
    pub const fn from_compute_capability(major: u32, minor: u32) -> Self {
        Self { family: family::NVIDIA_GPU, number: major.saturating_mul(10).saturating_add(minor) }
    }

    /// From a name such as `gfx90a:sramecc+:xnack-`. Any other text gives `UNKNOWN`.
    #[doc(hidden)]
    pub fn from_gfx_name(name: &str) -> Self {
        name::parse_gfx(name).unwrap_or(Self::UNKNOWN)
    }

    /// From a GPU's IP version, whose low 14 bits hold the stepping.
    #[doc(hidden)]
    pub const fn from_intel_ip_version(version: u32) -> Self {
        match version >> 14 {
            0 => Self::UNKNOWN,
            number => Self { family: family::INTEL_GPU, number },
        }
    }

    /// What its vendor's compiler calls it.
    #[doc(hidden)]
    pub fn compiler_name(self) -> String {
        match (self.family, self.row()) {
            (_, Some(Row { compiled_as: Some(name), .. })) => (*name).into(),
            (family::INTEL_GPU, Some(_)) => self.short_name().replace('_', "-"),
            (family::INTEL_GPU, None) => self.short_name().replace('_', "."),
            _ => self.short_name(),
        }
    }

    /// Whether no device of this architecture has the optional feature.
    #[doc(hidden)]
    pub fn lacks(self, aspect: Aspect) -> bool {
        self.row().is_some_and(|row| row.lacks.contains(&aspect))
    }

    fn row(self) -> Option<&'static Row> {
        ROWS.iter().find(|row| row.architecture == self)
    }
}
