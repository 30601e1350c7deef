//! What it takes to launch an image in a process that lacks the kernel's function.

use sycl_abi::arguments::Arguments;
use sycl_abi::plan::{FaultSite, LaunchPlan, Source, Variant};
use sycl_abi::{Aspect, KernelInfo};

use crate::device::Device;

/// The version of the calling convention: the layout of `sycl_abi::arguments`, and the way in which
/// groups cover a range. A stored image keeps the convention that it was built with. So a change needs a
/// new number, and images with the old number must still launch.
pub(super) const CONVENTION: u32 = 1;

/// A [`LaunchPlan`], as the file has it. All images of one variant of a kernel share it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredPlan {
    pub(super) convention: u32,
    pub(super) flags: u32,
    /// The sizes of group and sub-group that the kernel requires, which its description has too.
    pub(super) group_size: Option<usize>,
    pub(super) sub_group_size: Option<usize>,
    pub(super) coarsening_factor: usize,
    pub(super) array_bytes: usize,
    pub(super) pure_outputs: usize,
    /// The message, file and line of each fault site.
    pub(super) faults: Vec<(String, String, u32)>,
}

const IS_PITCHED: u32 = 1;
const FAST_MATH: u32 = 2;
const HAS_BARRIER: u32 = 4;
const HAS_SCRATCH: u32 = 8;
const TAKES_FAULT_SLOT: u32 = 16;
const PRINTS: u32 = 32;
const HAS_GRID_STRIDE_LOOP: u32 = 64;
const IS_STRIDED: u32 = 128;

impl StoredPlan {
    pub fn of(info: &KernelInfo, plan: &LaunchPlan) -> Self {
        let flags = [
            (IS_PITCHED, plan.variant == Variant::PITCHED),
            (IS_STRIDED, plan.variant.is_strided()),
            (FAST_MATH, plan.fast_math),
            (HAS_BARRIER, plan.has_barrier),
            (HAS_SCRATCH, plan.has_scratch),
            (TAKES_FAULT_SLOT, plan.takes_fault_slot()),
            (HAS_GRID_STRIDE_LOOP, plan.has_grid_stride_loop),
            (PRINTS, !plan.prints.is_empty()),
        ];
        let site = |it: &FaultSite| (it.message.to_string(), it.source.file.into(), it.source.line);
        Self {
            convention: CONVENTION,
            flags: flags.into_iter().filter_map(|(flag, is_set)| is_set.then_some(flag)).sum(),
            group_size: info.reqd_group_items(),
            sub_group_size: info.reqd_sub_group_size(),
            coarsening_factor: plan.coarsening_factor,
            array_bytes: plan.array_bytes,
            pure_outputs: plan.pure_outputs,
            faults: plan.faults.iter().map(site).collect(),
        }
    }

    pub(super) fn variant(&self) -> Variant {
        match self.flags & (IS_PITCHED | IS_STRIDED) {
            0 => Variant::PLAIN,
            IS_PITCHED => Variant::PITCHED,
            _ => Variant::STRIDED,
        }
    }

    pub(super) fn prints(&self) -> bool {
        self.flags & PRINTS != 0
    }

    /// The plan of a kernel that does not print. Its table of faults takes memory until exit.
    pub(super) fn read(&'static self, info: &KernelInfo) -> LaunchPlan {
        let (has, variant) = (|flag| self.flags & flag != 0, self.variant());
        let faults = self.faults.iter().map(|(message, file, line)| FaultSite {
            message: message.into(),
            source: Source { file, line: *line },
        });
        LaunchPlan {
            variant,
            arguments: Arguments::of_launch(info, variant)
                .with_reports(has(TAKES_FAULT_SLOT), false),
            fast_math: has(FAST_MATH),
            has_barrier: has(HAS_BARRIER),
            has_scratch: has(HAS_SCRATCH),
            uses_sub_groups: self.sub_group_size.is_some(),
            coarsening_factor: self.coarsening_factor,
            has_grid_stride_loop: has(HAS_GRID_STRIDE_LOOP),
            pure_outputs: self.pure_outputs,
            array_bytes: self.array_bytes,
            has_exact_grid: false,
            loops_over_groups: false,
            range_group_size: None,
            is_repeatable: false,
            has_foreign_code: false,
            staged_bytes: 0,
            frame_bytes: 0,
            faults: Vec::from_iter(faults).leak(),
            prints: &[],
        }
    }
}

/// Some of the launches for which an image is the right code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    pub variant: Variant,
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
        let is_there =
            |name: &&String| Aspect::ALL.iter().any(|&it| it.name() == *name && device.has(it));
        if let Some(aspect) = self.has.iter().find(|it| !is_there(it)) {
            Some(format!("needs the aspect `{aspect}`"))
        } else if let Some(aspect) = self.lacks.iter().find(is_there) {
            Some(format!("is for devices without the aspect `{aspect}`"))
        } else if self.architecture.is_some_and(|it| it != device.architecture().parts()) {
            Some("asks for its architecture, and was not built for this one".into())
        } else {
            let differs =
                self.sub_groups.is_some_and(|it| it != device.native().target().has_sub_groups);
            differs.then(|| "needs other sub-groups than this driver has".into())
        }
    }
}
