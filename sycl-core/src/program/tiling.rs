//! Chooses the number and the size of work-groups for a range in which the user gave none.

use sycl_abi::Aspect;

use super::private_memory;
use crate::backend::{Dialect, KernelImpl, LaunchPlan, Program};
use crate::device::Device;

/// The usual size of a group. It fills a compute unit on every current GPU, whether its sub-groups have 32
/// or 64 work-items. The runtime uses few sizes, since some drivers compile again for each.
const GROUP_SIZE: usize = 256;

/// A CPU's driver pays for each group that it starts. So a range gets groups of this size, if it has
/// enough of them to keep all cores busy.
const LONG_GROUP_SIZE: usize = 4096;
const LONG_GROUPS_PER_CORE: usize = 16;

/// The most operations of a *light* work-item. A core runs a whole group of them in about the time that it takes to
/// wake another. A work-item with a loop may take any time, so it counts as *heavy*.
const LIGHT_ITEM: usize = 512;

/// On a CPU, heavy work-items get the largest groups of which each core has this many.
const HEAVY_GROUPS_PER_CORE: usize = 4;

/// The sizes that they can have, apart from the usual one.
const SMALL_GROUP_SIZES: [usize; 4] = [64, 16, 8, 1];

/// A grid-stride loop takes several steps only if enough groups remain to fill each compute unit this often.
const STEPPING_GROUPS_PER_UNIT: usize = 64;
const MAX_STEPS: usize = 16;

/// On a CPU's driver a reduction's group is a few SIMD vectors wide, so that it walks through memory in order.
const REDUCING_GROUP_SIZE_ON_CORES: usize = 16;

/// A reduction runs in enough groups to fill the device, and no more, so that there are few partial
/// results.
const REDUCING_GROUPS_PER_UNIT: usize = 8;

/// The native CPU splits a reduction more finely, since all its threads wait for the slowest piece.
const REDUCING_PIECES_PER_THREAD: usize = 64;

/// But a piece of light work-items has at least this many groups' worth, which pays for its partial result.
const LIGHT_GROUPS_PER_PIECE: usize = 32;

/// The size of group for a range without groups of the user's, if the kernel allows `most`.
#[inline]
pub(crate) fn free_group_size(most: usize) -> usize {
    most.min(GROUP_SIZE)
}

/// The work-items in one SIMD vector of a CPU's driver.
fn vector_width() -> usize {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx512f") {
        return 16;
    }
    8
}

/// What a launch needs to know of a built kernel, so that it need not ask the backend.
#[derive(Clone, Copy)]
pub(crate) struct Tiling {
    pub max_group_size: usize,
    pub runs_on_host: bool,
    pub group_size: usize,
    /// The range's work-items that a group of `group_size` covers, with coarsening.
    items_per_group: usize,
    max_groups: usize,
    /// A range takes small groups if it would have fewer than this many of the usual size.
    enough_groups: usize,
    least_group_size: usize,
    /// The least range that takes long groups.
    long_range: usize,
    /// A grid-stride loop never brings the number of groups below this.
    stepping_groups: usize,
}

impl Tiling {
    pub fn new(
        device: &Device,
        program: &Program,
        plan: &LaunchPlan,
        kernel: &dyn KernelImpl,
    ) -> Self {
        let runs_on_host = device.native().target().dialect == Dialect::Host;
        let (units, reduces) = (device.max_compute_units().max(1) as usize, program.reducers > 0);
        let is_on_cores = device.has(Aspect::Cpu) && !runs_on_host;
        let max_group_size = match is_on_cores {
            true => kernel.max_group_size().min(private_memory::max_group_size(device, plan)),
            false => kernel.max_group_size(),
        };
        let group_size = plan.range_group_size.unwrap_or(match is_on_cores && reduces {
            true => max_group_size.min(REDUCING_GROUP_SIZE_ON_CORES),
            false => free_group_size(max_group_size),
        });
        let is_free = plan.range_group_size.is_none();
        let has_long_groups =
            is_free && is_on_cores && !reduces && max_group_size >= LONG_GROUP_SIZE;
        let long_range = units * LONG_GROUPS_PER_CORE * LONG_GROUP_SIZE;
        let stepping_groups = STEPPING_GROUPS_PER_UNIT * units;
        let reducing =
            if runs_on_host { REDUCING_PIECES_PER_THREAD } else { REDUCING_GROUPS_PER_UNIT };
        let operations = program.linked().and_then(|it| it.host.operations_per_item);
        let is_heavy = device.has(Aspect::Cpu) && operations.is_none_or(|it| it > LIGHT_ITEM);
        // A CPU's driver that has sub-groups runs even loops as vectors, but only in a group that fills one.
        let runs_vectors = is_on_cores && device.native().target().has_sub_groups;
        let coarsening = match runs_on_host && reduces && is_free && !is_heavy {
            true => LIGHT_GROUPS_PER_PIECE,
            false => plan.coarsening_factor.max(1),
        };
        Self {
            max_group_size,
            runs_on_host,
            group_size,
            items_per_group: group_size.saturating_mul(coarsening),
            max_groups: if reduces { reducing * units } else { usize::MAX },
            enough_groups: if is_free && is_heavy { units * HEAVY_GROUPS_PER_CORE } else { 0 },
            least_group_size: if runs_vectors { vector_width().min(group_size) } else { 1 },
            long_range: if has_long_groups { long_range } else { usize::MAX },
            stepping_groups: if plan.has_grid_stride_loop { stepping_groups } else { usize::MAX },
        }
    }

    /// The number of groups, and their size.
    #[inline]
    pub fn cover(&self, items: usize) -> (usize, usize) {
        if items >= self.long_range {
            return (items.div_ceil(LONG_GROUP_SIZE), LONG_GROUP_SIZE);
        }
        if items < self.enough_groups * self.group_size {
            return self.spread(items);
        }
        let groups = items.div_ceil(self.items_per_group).min(self.max_groups);
        if groups <= self.stepping_groups {
            return (groups, self.group_size);
        }
        (groups.div_ceil(MAX_STEPS.min(groups / self.stepping_groups)), self.group_size)
    }

    /// Covers a few heavy work-items with groups that are small enough to keep all cores busy.
    fn spread(&self, items: usize) -> (usize, usize) {
        let suits = |&size: &usize| items >= self.enough_groups * size;
        let size =
            SMALL_GROUP_SIZES.into_iter().find(suits).unwrap_or(1).max(self.least_group_size);
        (items.div_ceil(size).min(self.max_groups), size)
    }
}
