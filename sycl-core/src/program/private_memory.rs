//! How much of a CPU's stacks a kernel's arrays may take. A driver does not check that they fit.

use sycl_abi::Aspect;

use crate::backend::LaunchPlan;
use crate::device::Device;

/// The most bytes of arrays for one work-item. With a CPU's driver the limit is for a whole work-group,
/// since PoCL keeps the arrays of a whole group on one thread's stack.
const MAX_ARRAYS: usize = 4 << 20;

/// The bytes that arrays may take on this device: [`MAX_ARRAYS`], unless the driver's threads have small stacks.
fn room(device: &Device) -> usize {
    device.native().worker_stack_size().map_or(MAX_ARRAYS, |size| MAX_ARRAYS.min(size / 4 * 3))
}

/// Why not even one work-item fits, if it does not.
pub(super) fn excess(device: &Device, plan: &LaunchPlan) -> Option<String> {
    let (bytes, room) = (plan.array_bytes, device.has(Aspect::Cpu).then(|| room(device))?);
    let other_cure =
        if bytes <= MAX_ARRAYS { ", or start the program after `ulimit -s 8192`" } else { "" };
    (bytes > room).then(|| {
        format!(
            "a work-item's arrays take {bytes} bytes, and its stack on `{}` has room for {room}. Keep \
             large arrays in buffers{other_cure}.",
            device.name()
        )
    })
}

/// The most work-items in a group on a CPU's driver.
pub(super) fn max_group_size(device: &Device, plan: &LaunchPlan) -> usize {
    room(device).checked_div(plan.array_bytes).map_or(usize::MAX, |fit| 1 << fit.max(1).ilog2())
}
