//! What the compiler is told about a device and its driver.

use crate::{Architecture, Aspect, ImageFormat};

/// The language in which a driver takes a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// The kernel's own function runs, so there is no code to generate.
    Host,
    /// GNU C for the host's own compiler, in which one call runs a work-group, as [`crate::host`] describes.
    HostC,
    /// CUDA C++. Unless the kernel has `fast_math`, compile it with fused multiply-adds off.
    Cuda,
    /// HIP C++. Unless the kernel has `fast_math`, compile it with fused multiply-adds off.
    Hip,
    /// OpenCL C 1.2.
    OpenClC,
    /// SPIR-V for OpenCL's environment, which is also Level Zero's.
    Spirv,
}

impl ImageFormat {
    /// What images of this format are compiled from.
    pub fn dialect(self) -> Dialect {
        match self {
            Self::Ptx | Self::Cubin => Dialect::Cuda,
            Self::Hsaco => Dialect::Hip,
            Self::Spirv | Self::IntelCpu | Self::IntelGpu => Dialect::Spirv,
        }
    }
}

/// A device, as far as it decides a kernel's code.
#[derive(Clone, Debug)]
pub struct TargetInfo {
    pub dialect: Dialect,
    pub architecture: Architecture,
    /// The device's aspects. Those that the kernel does not ask about may be left out.
    pub aspects: Vec<Aspect>,
    /// Whether kernels use the driver's sub-groups, which in OpenCL C and SPIR-V are those of Intel's
    /// extension. If not, each work-item is a sub-group.
    pub has_sub_groups: bool,
    /// Whether the driver runs a work-group as a loop on one core.
    pub is_cpu: bool,
    /// Whether one of the driver's threads should run each whole group, as loops over its work-items.
    pub group_loops: Option<GroupLoops>,
    pub faults: DriverFaults,
}

/// The limits of a group that runs as loops. Its code has a copy of each variable for each work-item.
#[derive(Clone, Copy, Debug)]
pub struct GroupLoops {
    pub max_group_size: usize,
    pub max_stack_bytes: usize,
    /// In C for the host, whether the processor has x86's instructions that convert `f16`s.
    pub has_f16c: bool,
}

/// The ways in which a driver mishandles correct code. The compiler emits other code, or refuses the kernel.
#[derive(Clone, Copy, Debug, Default)]
pub struct DriverFaults {
    /// Its vectoriser strays outside private arrays, and gives up on some loops. Intel's CPU driver does.
    pub has_a_fragile_vectoriser: bool,
    /// It miscompiles barriers in branches and loops, as PoCL does.
    pub misplaces_barriers: bool,
    /// It treats a math function's result as undefined if the argument is a constant NaN or a huge constant,
    /// as PoCL does.
    pub misfolds_math: bool,
    /// It loads from an address that is the same for all work-items even if none of them reaches the load,
    /// as Mesa's software rasteriser does.
    pub loads_without_a_mask: bool,
    /// It drops the rounding from `x as f32 as f64`, as Mesa does.
    pub drops_narrowing: bool,
    /// The deepest nesting of branches that it compiles correctly.
    pub max_depth: Option<usize>,
}

impl TargetInfo {
    /// A GPU with sub-groups and a faultless driver, of which nothing else is known.
    pub fn new(dialect: Dialect) -> Self {
        let (architecture, aspects, faults) =
            (Architecture::UNKNOWN, Vec::new(), DriverFaults::default());
        Self {
            dialect,
            architecture,
            aspects,
            has_sub_groups: true,
            is_cpu: false,
            group_loops: None,
            faults,
        }
    }

    /// Sets the faults to expect if the device is a CPU. Among CPU drivers only Intel's has sub-groups that
    /// kernels use, and any other is assumed to be like PoCL. Images are built by this rule, so a backend
    /// must follow the rule to use them.
    pub fn with_usual_faults(mut self) -> Self {
        self.faults.has_a_fragile_vectoriser = self.is_cpu && self.has_sub_groups;
        self.faults.misplaces_barriers = self.is_cpu && !self.has_sub_groups;
        self.faults.misfolds_math = self.is_cpu && !self.has_sub_groups;
        self
    }

    pub fn has(&self, aspect: Aspect) -> bool {
        self.aspects.contains(&aspect)
    }
}
