//! What code can ask about the device that runs it.

use sycl_abi::{Architecture, Aspect};

use crate::built_in::siblings;

/// The aspects of the native CPU. They are also the answers of [`this_device_has`] outside a kernel.
pub const HOST_ASPECTS: [Aspect; 5] =
    [Aspect::Cpu, Aspect::Native, Aspect::HostDebuggable, Aspect::Fp64, Aspect::Atomic64];

/// Whether the device that runs this code has `aspect`. Outside a kernel that is the native CPU.
///
/// An offload device's answer is known when the kernel is compiled, and the branch that is not taken
/// is removed. So that branch may use what the device lacks.
#[inline(always)]
pub fn this_device_has(aspect: Aspect) -> bool {
    HOST_ASPECTS.contains(&aspect)
}

/// The architecture of the device that runs this code, which an offload device knows when the kernel is
/// compiled, as for [`this_device_has`].
#[inline]
pub fn this_architecture() -> Architecture {
    Architecture::of_host()
}

siblings! {
    this_device_has(Aspect) -> bool;
    this_architecture() -> Architecture;
}
