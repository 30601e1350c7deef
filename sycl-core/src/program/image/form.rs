//! What it takes to launch an image in a process that lacks the kernel's function.

use sycl_compiler::Aspect;
use sycl_compiler::ir::{self, FaultSite, Source};

use crate::backend::Program;
use crate::device::Device;

/// The list of words that `sycl_compiler::elaborate` lays out, and the way in which groups cover a range.
/// Stored images keep theirs, so a change to either needs a new number, and the old one must still launch.
pub(super) const CONVENTION: u32 = 1;

/// What all images of a kernel's plain or pitched form have in common.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Form {
    pub(super) convention: u32,
    pub(super) flags: u32,
    pub(super) group_size: Option<usize>,
    pub(super) sub_group_size: Option<usize>,
    pub(super) lanes: usize,
    pub(super) array_bytes: usize,
    /// A bit for each parameter.
    pub(super) pure_outputs: usize,
    /// Each with its message, file and line.
    pub(super) faults: Vec<(String, String, u32)>,
}

const IS_PITCHED: u32 = 1;
const FAST_MATH: u32 = 2;
const HAS_BARRIER: u32 = 4;
const HAS_SCRATCH: u32 = 8;
const TAKES_FAULT_SLOT: u32 = 16;
const PRINTS: u32 = 32;
const HAS_STEPS: u32 = 64;

impl Form {
    pub fn of(program: &Program, is_pitched: bool) -> Self {
        let ir = &program.ir;
        let flags = [
            (IS_PITCHED, is_pitched),
            (FAST_MATH, ir.fast_math),
            (HAS_BARRIER, ir.has_barrier),
            (HAS_SCRATCH, ir.has_scratch),
            (TAKES_FAULT_SLOT, ir.takes_fault_slot()),
            (HAS_STEPS, ir.has_grid_stride_loop),
            (PRINTS, !ir.prints.is_empty()),
        ];
        let site = |it: &FaultSite| (it.message.to_string(), it.source.file.into(), it.source.line);
        Self {
            convention: CONVENTION,
            flags: flags.into_iter().filter(|flag| flag.1).map(|flag| flag.0).sum(),
            group_size: ir.group_size,
            sub_group_size: ir.sub_group_size,
            lanes: ir.coarsening_factor,
            array_bytes: ir.array_bytes,
            pure_outputs: program
                .pure_outputs
                .iter()
                .rfold(0, |bits, &it| bits << 1 | usize::from(it)),
            faults: ir.faults.iter().map(site).collect(),
        }
    }

    pub(super) fn is_pitched(&self) -> bool {
        self.flags & IS_PITCHED != 0
    }

    pub(super) fn prints(&self) -> bool {
        self.flags & PRINTS != 0
    }

    pub(super) fn declaration(&'static self, symbol: &str) -> ir::Kernel {
        let has = |flag| self.flags & flag != 0;
        let mut ir = ir::Kernel::declaration(has(TAKES_FAULT_SLOT));
        (ir.symbol, ir.fast_math) = (symbol.into(), has(FAST_MATH));
        (ir.coarsening_factor, ir.array_bytes) = (self.lanes, self.array_bytes);
        [ir.has_barrier, ir.has_scratch, ir.has_grid_stride_loop] =
            [HAS_BARRIER, HAS_SCRATCH, HAS_STEPS].map(has);
        (ir.group_size, ir.sub_group_size) = (self.group_size, self.sub_group_size);
        ir.faults = Vec::from_iter(self.faults.iter().map(|(message, file, line)| FaultSite {
            message: message.into(),
            source: Source { file, line: *line },
        }));
        ir
    }
}

/// Some of the launches for which an image is the right code.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Case {
    pub is_pitched: bool,
    /// Whether the device's kernels use the driver's sub-groups. `None` here and below if any will do.
    pub sub_groups: Option<bool>,
    /// As [`Architecture::parts`](crate::Architecture::parts) gives it.
    pub architecture: Option<[u32; 2]>,
    /// The names of the aspects that the device has, and of those that it lacks.
    pub has: Vec<String>,
    pub lacks: Vec<String>,
}

impl Case {
    /// How `device` differs from those of the case, if it does.
    pub(crate) fn objection(&self, device: &Device) -> Option<String> {
        let is_there = |name: &&String| {
            Aspect::ALL.iter().any(|&it| it.to_string() == **name && device.has(it))
        };
        if let Some(aspect) = self.has.iter().find(|it| !is_there(it)) {
            Some(format!("needs the aspect `{aspect}`"))
        } else if let Some(aspect) = self.lacks.iter().find(is_there) {
            Some(format!("is for devices without the aspect `{aspect}`"))
        } else if self.architecture.is_some_and(|it| it != device.architecture().parts()) {
            Some("asks for its architecture, and was not built for this one".into())
        } else {
            let differs = self.sub_groups.is_some_and(|it| it != device.native().has_sub_groups());
            differs.then(|| "needs other sub-groups than this driver has".into())
        }
    }
}
