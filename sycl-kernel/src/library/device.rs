//! The methods of a device's architecture.

use sycl_abi::{ArchCategory, Architecture};

#[sycl_macros::library]
mod device {
    impl Architecture {
        pub fn category(self) -> Option<ArchCategory> {
            match self.family {
                0 => Some(IntelCpu),
                1 => Some(IntelGpu),
                2 => Some(NvidiaGpu),
                3 => Some(AmdGpu),
                _ => None,
            }
        }

        pub fn is_at_least(self, other: Architecture) -> bool {
            (self.family == other.family) & (self.number >= other.number)
        }
    }

    fn this_device_has(aspect: _) {
        device_has(aspect)
    }

    fn this_architecture() {
        Architecture { family: question::family(), number: question::number() }
    }
}
