//! What this machine has, as both subcommands show it.

use sycl::{Backend, Device, Error, Platform};

#[derive(Default)]
pub struct Inventory {
    /// Each device, with its position among those of its backend.
    pub devices: Vec<(usize, Device)>,
    pub absent: Vec<(Backend, Error)>,
}

impl Inventory {
    pub fn take() -> Self {
        let mut inventory = Self::default();
        for backend in sycl::backends() {
            match sycl::platforms_of(backend) {
                Ok(platforms) => {
                    inventory
                        .devices
                        .extend(platforms.iter().flat_map(Platform::devices).cloned().enumerate());
                }
                Err(error) => inventory.absent.push((backend, error)),
            }
        }
        inventory
    }
}

/// Such as `cuda:0`.
pub fn label(index: usize, device: &Device) -> String {
    format!("{}:{index}", device.backend().short_name())
}
