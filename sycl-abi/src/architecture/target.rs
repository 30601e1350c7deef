//! What an image is compiled for, and the rule that chooses among images.

use std::fmt;
use std::str::FromStr;

use super::name::{ParseNameError, normalise};
use super::{ArchCategory, Architecture, family};

/// What a kernel is compiled for ahead of time: one architecture, or a whole kind of device.
///
/// It prints and parses as `spir64`, `spir64_x86_64`, `nvptx64`, or an [`Architecture`]'s name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Target(Reach);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Reach {
    /// Exactly this architecture, which is neither `X86_64` nor `UNKNOWN`.
    Exact(Architecture),
    X86_64,
    Spirv,
    Ptx,
}

/// What a target's images are. Unstable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageFormat {
    /// From our own emitter.
    Spirv,
    /// From `opencl-aot`, for Intel's OpenCL runtime.
    IntelCpu,
    /// From `ocloc`.
    IntelGpu,
    /// From NVRTC, as text that ends in a zero.
    Ptx,
    /// From NVRTC.
    Cubin,
    /// From hipRTC.
    Hsaco,
}

/// The ranks of `spir64_x86_64` and of the portable targets. A cubin's rank is the number of minor versions
/// by which it is behind the device, so it is always lower, and therefore better.
const GENERIC_RANK: u32 = 10;
const PORTABLE_RANK: u32 = 11;

impl Target {
    /// Portable SPIR-V, which a Level Zero or OpenCL driver finishes compiling.
    pub const SPIR64: Self = Self(Reach::Spirv);
    /// Machine code for every x86-64 CPU, under Intel's OpenCL runtime.
    pub const SPIR64_X86_64: Self = Self(Reach::X86_64);
    /// Portable PTX, which NVIDIA's driver finishes compiling.
    pub const NVPTX64: Self = Self(Reach::Ptx);

    /// The best of `targets` for a device of this architecture, if any runs there.
    ///
    /// The target for that very architecture comes first. Then come cubins for earlier minor versions, the
    /// latest first, then `spir64_x86_64`, and last the portable targets.
    pub fn choose(
        targets: impl IntoIterator<Item = Self>,
        architecture: Architecture,
    ) -> Option<Self> {
        let ranked = targets.into_iter().filter_map(|it| Some((it.rank(architecture)?, it)));
        ranked.min_by_key(|&(rank, _)| rank).map(|(_, target)| target)
    }

    /// How well its images suit `device`, where lower is better. `None` if they do not run there.
    #[doc(hidden)]
    pub fn rank(self, device: Architecture) -> Option<u32> {
        use family::*;
        match (self.0, device.family) {
            (Reach::Exact(own), _) if own == device => Some(0),
            (Reach::Exact(own), NVIDIA_GPU) if device.is_at_least(own) => {
                (own.number / 10 == device.number / 10).then(|| device.number - own.number)
            }
            (Reach::X86_64, INTEL_CPU | X86_64) => Some(GENERIC_RANK),
            (Reach::Spirv, INTEL_CPU | INTEL_GPU | X86_64 | UNKNOWN) | (Reach::Ptx, NVIDIA_GPU) => {
                Some(PORTABLE_RANK)
            }
            _ => None,
        }
    }

    /// The one architecture that it is named for.
    #[doc(hidden)]
    pub const fn architecture(self) -> Option<Architecture> {
        match self.0 {
            Reach::Exact(architecture) => Some(architecture),
            _ => None,
        }
    }

    /// The target's name in a bundle file. An Intel GPU is named by its IP version, so that a release whose
    /// table of architectures lacks that GPU can still read the name.
    #[doc(hidden)]
    pub fn stored_name(self) -> String {
        match self.0 {
            Reach::Exact(gpu) if gpu.family == family::INTEL_GPU => {
                format!("{}_{}", ArchCategory::IntelGpu, gpu.ip_version())
            }
            _ => self.to_string(),
        }
    }

    #[doc(hidden)]
    pub const fn format(self) -> ImageFormat {
        match self.0 {
            Reach::Spirv => ImageFormat::Spirv,
            Reach::X86_64 => ImageFormat::IntelCpu,
            Reach::Ptx => ImageFormat::Ptx,
            Reach::Exact(architecture) => match architecture.category() {
                Some(ArchCategory::IntelCpu) => ImageFormat::IntelCpu,
                Some(ArchCategory::IntelGpu) => ImageFormat::IntelGpu,
                Some(ArchCategory::NvidiaGpu) => ImageFormat::Cubin,
                Some(ArchCategory::AmdGpu) => ImageFormat::Hsaco,
                None => ImageFormat::Spirv,
            },
        }
    }

    /// Whether a `device` that takes its images could have sub-groups of this size.
    #[doc(hidden)]
    pub fn may_have_sub_groups_of(self, device: Architecture, size: usize) -> bool {
        let sizes = match self.format() {
            ImageFormat::IntelCpu => 4..=64,
            ImageFormat::Ptx | ImageFormat::Cubin => 32..=32,
            // HIP has one size for each GPU.
            ImageFormat::Hsaco if device.row().is_none() => 32..=64,
            ImageFormat::Hsaco if device.is_at_least(Architecture::AMD_GPU_GFX1010) => 32..=32,
            ImageFormat::Hsaco => 64..=64,
            _ if device.family == family::INTEL_GPU => 8..=32,
            _ => 1..=usize::MAX,
        };
        sizes.contains(&size) && device.row().is_none_or(|row| size >= row.least_sub_group_size)
    }

    /// The architectures that this target's images run on. The candidates are those in the table, and the
    /// number just after each GPU's. That number stands for all the GPUs that the table lacks between one row
    /// and the next.
    #[doc(hidden)]
    pub fn architectures(self) -> Vec<Architecture> {
        let known = Architecture::all().chain(self.architecture());
        // A CPU that the table lacks is `X86_64`.
        let is_gpu =
            |it: &Architecture| !matches!(it.category(), None | Some(ArchCategory::IntelCpu));
        let next =
            known.clone().filter(is_gpu).map(|it| Architecture { number: it.number + 1, ..it });
        let mut covered = Vec::new();
        for architecture in known.chain(next) {
            if self.rank(architecture).is_some() && !covered.contains(&architecture) {
                covered.push(architecture);
            }
        }
        covered
    }
}

/// The closest target: `spir64_x86_64` for `X86_64`, and `spir64` for `UNKNOWN`.
impl From<Architecture> for Target {
    fn from(architecture: Architecture) -> Self {
        match architecture {
            Architecture::X86_64 => Self::SPIR64_X86_64,
            Architecture::UNKNOWN => Self::SPIR64,
            _ => Self(Reach::Exact(architecture)),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Reach::Exact(architecture) => architecture.fmt(f),
            Reach::X86_64 => f.pad("spir64_x86_64"),
            Reach::Spirv => f.pad("spir64"),
            Reach::Ptx => f.pad("nvptx64"),
        }
    }
}

impl fmt::Debug for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Like [`Architecture`]'s parser, this ignores case and separators, and needs no prefix such as
/// `nvidia_gpu_`.
impl FromStr for Target {
    type Err = ParseNameError;

    fn from_str(text: &str) -> Result<Self, ParseNameError> {
        let found = match &*normalise(text) {
            "spir64" | "spirv" | "spir_v" => Some(Self::SPIR64),
            "spir64_x86_64" => Some(Self::SPIR64_X86_64),
            "nvptx64" | "nvptx64_nvidia_cuda" | "ptx" => Some(Self::NVPTX64),
            name => {
                Architecture::parse(name).filter(|&it| it != Architecture::UNKNOWN).map(Self::from)
            }
        };
        found.ok_or_else(|| {
            let examples = "spir64, spir64_x86_64, nvptx64, intel_cpu_spr, intel_gpu_pvc, \
                            nvidia_gpu_sm_90 or amd_gpu_gfx942";
            let targets = Architecture::all().map(Self::from).chain([Self::NVPTX64]);
            ParseNameError::new(text, "a target", targets.map(|it| it.to_string()), examples)
        })
    }
}
