use std::fmt;
use std::sync::{Arc, OnceLock};

use crate::backend::{
    Backend, BackendDevice, DeviceImpl, DeviceInfo, FromHandle, Interop, PlatformInfo, Result, fork,
};
use crate::device::Device;

/// The devices of one driver.
#[derive(Clone)]
pub struct Platform(&'static Inner, Selected);

/// The devices that `ONEAPI_DEVICE_SELECTOR` has selected. With `None`, the platform lists all that
/// it has.
type Selected = Option<Arc<[Device]>>;

struct Inner {
    info: PlatformInfo,
    devices: OnceLock<Vec<Device>>,
}

compare_by_identity!(Platform);

impl Platform {
    /// A platform that lives until exit, as its driver does. A backend makes each one once.
    ///
    /// # Safety
    /// The backend's objects do what their traits say, and suit the other arguments.
    #[doc(hidden)]
    pub unsafe fn from_hal(
        info: PlatformInfo,
        devices: Vec<(DeviceInfo, Box<dyn DeviceImpl>)>,
    ) -> Self {
        fork::watch();
        let platform = Self(Box::leak(Box::new(Inner { info, devices: OnceLock::new() })), None);
        let adopt = |(info, native)| {
            let hal = BackendDevice { platform: &platform.0.info, info, native: Box::leak(native) };
            Device::new(platform.clone(), None, hal)
        };
        platform.0.devices.get_or_init(|| devices.into_iter().map(adopt).collect());
        platform
    }

    /// The same platform, listing only the devices that `selects` accepts. `None` if it accepts
    /// none.
    #[doc(hidden)]
    pub fn listing(&self, selects: impl Fn(&Device) -> bool) -> Option<Self> {
        let selected =
            Arc::<[_]>::from_iter(self.devices().iter().filter(|it| selects(it)).cloned());
        (!selected.is_empty()).then_some(Self(self.0, Some(selected)))
    }

    /// The driver API.
    pub fn backend(&self) -> Backend {
        self.0.info.backend
    }

    /// The driver's name for the platform.
    pub fn name(&self) -> &str {
        &self.0.info.name
    }

    /// Who makes the driver.
    pub fn vendor(&self) -> &str {
        &self.0.info.vendor
    }

    /// The version of the API that the driver offers.
    pub fn version(&self) -> &str {
        &self.0.info.version
    }

    /// The platform's devices, in the driver's order.
    ///
    /// One from `sycl::platforms` or `sycl::platforms_of` lists only those that
    /// `ONEAPI_DEVICE_SELECTOR` selects. One from anywhere else lists all.
    pub fn devices(&self) -> &[Device] {
        self.1.as_deref().unwrap_or_else(|| self.0.devices.get().map_or(&[], Vec::as_slice))
    }

    /// The driver's handle, which stays valid until exit.
    pub fn get_native<B: Interop>(&self) -> Result<B::Platform> {
        B::BACKEND.expect(self.backend(), "platform")?;
        let devices = self.devices().iter().map(|device| FromHandle::from_handle(device.handle()));
        Ok(B::platform(self.0.info.handle, devices.collect()))
    }
}

impl fmt::Debug for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Platform({}: {})", self.backend(), self.name())
    }
}
