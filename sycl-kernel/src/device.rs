//! What code can ask about the device that runs it.

use sycl_abi::{Architecture, Aspect};
use sycl_compiler::syntax::{Callee, Registry, Type};

use crate::staging::{Called, NoTwin, Same, Target, never};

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

/// Writes the struct and the sibling that `#[device]` would put beside each function. The sibling leads to the
/// library's function of that name, and not to a twin, since the bodies above are true only of the host.
macro_rules! siblings {
    ($($name:ident($($parameter:ty)?) -> $result:ty;)*) => {$(
        #[doc(hidden)]
        #[allow(non_camel_case_types, reason = "`use` must bring it with the function")]
        pub struct $name {}

        impl $name {
            pub fn __kernel($(_: $parameter)?) -> Called<$result, Self, (), Same<Self>> {
                never()
            }
        }

        impl Target for $name {
            type Twin = NoTwin;

            unsafe fn callee(result: Type, _: &mut Registry) -> Callee {
                Callee::Library { name: stringify!($name), result }
            }
        }
    )*};
}

siblings! {
    this_device_has(Aspect) -> bool;
    this_architecture() -> Architecture;
}
