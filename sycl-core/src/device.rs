use std::fmt;
use std::sync::Mutex;

use sycl_abi::{Architecture, Aspect};

use crate::backend::{
    Backend, BackendDevice, DeviceImpl, DeviceInfo, DeviceType, FromHandle, Handle, Interop,
    Property, Result, TextProperty, exit, fork, keep_signals, lock,
};
use crate::extensions::Extensions;
use crate::platform::Platform;

/// A processor that runs kernels. One piece of hardware is a separate device on each backend.
#[derive(Clone)]
pub struct Device(&'static Inner);

struct Inner {
    platform: Platform,
    hal: BackendDevice,
    parent: Option<Device>,
    /// The sub-devices that have been imported.
    parts: Mutex<Vec<Device>>,
    /// Holds the default context.
    extensions: Extensions,
    exit_hook: exit::ExitHook,
}

compare_by_identity!(Device);

impl Device {
    pub(crate) fn new(platform: Platform, parent: Option<Self>, mut hal: BackendDevice) -> Self {
        hal.info.aspects.push(hal.info.device_type.aspect());
        let (parts, extensions, exit_hook) = Default::default();
        Self(Box::leak(Box::new(Inner { platform, hal, parent, parts, extensions, exit_hook })))
    }

    /// The sub-device with this handle, which is made from `describe`'s result the first time.
    ///
    /// # Safety
    /// The backend's objects do what their traits say, and the handle stays valid until exit.
    #[doc(hidden)]
    pub unsafe fn part_from_hal(
        &self,
        handle: Handle,
        describe: impl FnOnce() -> Result<(DeviceInfo, Box<dyn DeviceImpl>)>,
    ) -> Result<Self> {
        fork::expect_parent()?;
        let mut parts = lock(&self.0.parts);
        if let Some(known) = parts.iter().find(|it| it.handle() == handle) {
            return Ok(known.clone());
        }
        let ((info, native), platform) = (describe()?, self.0.hal.platform);
        let hal = BackendDevice { platform, info, native: Box::leak(native) };
        let part = Self::new(self.0.platform.clone(), Some(self.clone()), hal);
        parts.push(part.clone());
        Ok(part)
    }

    /// The device with this handle, among this one and the sub-devices that have been imported.
    #[doc(hidden)]
    pub fn find_part(&self, handle: Handle) -> Option<Self> {
        match self.handle() == handle {
            true => Some(self.clone()),
            false => lock(&self.0.parts).iter().find_map(|part| part.find_part(handle)),
        }
    }

    /// Whether this is `other`, or one of its sub-devices at any depth.
    #[doc(hidden)]
    pub fn is_part_of(&self, other: &Self) -> bool {
        self == other || self.parent().is_some_and(|parent| parent.is_part_of(other))
    }

    /// The device that this one is a part of, if it is a sub-device that was imported.
    pub fn parent(&self) -> Option<&Self> {
        self.0.parent.as_ref()
    }

    pub(crate) fn extensions(&self) -> &Extensions {
        &self.0.extensions
    }

    /// The device as the backend traits take it.
    #[doc(hidden)]
    pub fn hal(&self) -> &'static BackendDevice {
        &self.0.hal
    }

    /// Keeps the wait at exit ahead of the driver's own handlers. It is called for each thread that
    /// starts to run deferred steps, since that may still be running at exit.
    pub(crate) fn renew_exit_hook(&self) {
        self.0.exit_hook.renew();
    }

    /// As [`keep_signals`], which the native CPU can do without, since it has no driver.
    pub(crate) fn keep_signals<T>(&self, call: impl FnOnce() -> T) -> T {
        if self.has(Aspect::Native) { call() } else { keep_signals(call) }
    }

    pub(crate) fn native(&self) -> &dyn DeviceImpl {
        self.0.hal.native
    }

    #[doc(hidden)]
    pub fn handle(&self) -> Handle {
        self.0.hal.info.handle
    }

    /// The platform that lists this device, or the device that it is a part of.
    pub fn platform(&self) -> &Platform {
        &self.0.platform
    }

    /// The driver API.
    pub fn backend(&self) -> Backend {
        self.0.platform.backend()
    }

    /// The kind of hardware.
    pub fn device_type(&self) -> DeviceType {
        self.0.hal.info.device_type
    }

    /// The hardware's generation, or [`Architecture::UNKNOWN`] if the driver does not tell.
    pub fn architecture(&self) -> Architecture {
        self.0.hal.info.architecture
    }

    /// The product's name.
    pub fn name(&self) -> &str {
        &self.0.hal.info.name
    }

    /// Who makes the device.
    pub fn vendor(&self) -> &str {
        &self.0.hal.info.vendor
    }

    /// The backend's version for the device, such as a compute capability or an OpenCL version.
    pub fn version(&self) -> &str {
        &self.0.hal.info.version
    }

    /// The driver's version.
    pub fn driver_version(&self) -> &str {
        &self.0.hal.info.driver_version
    }

    /// The hardware's UUID, if the driver tells.
    pub fn uuid(&self) -> Option<[u8; 16]> {
        self.0.hal.info.uuid
    }

    /// Where the device is on the PCI bus, if the driver tells. The form is Linux's: domain, bus,
    /// device and function, as in `0000:3b:00.0`.
    pub fn pci_address(&self) -> Option<&str> {
        self.0.hal.info.pci_address.as_deref()
    }

    /// The number of multiprocessors or threads.
    pub fn max_compute_units(&self) -> u32 {
        self.0.hal.info.max_compute_units
    }

    /// The most work-items in one work-group.
    pub fn max_work_group_size(&self) -> usize {
        self.0.hal.info.max_work_group_size
    }

    /// The sizes of a warp, wavefront or sub-group. Empty if the driver does not tell.
    pub fn sub_group_sizes(&self) -> &[usize] {
        &self.0.hal.info.sub_group_sizes
    }

    /// The bytes of memory that the device has.
    pub fn global_mem_size(&self) -> u64 {
        self.0.hal.info.global_mem_size
    }

    /// The bytes of memory that no process is using now, if the driver tells.
    ///
    /// CUDA tells only inside a context. If the device has none, one is opened for the length of
    /// the call, which is slow, and the memory that it takes does not count as free.
    pub fn free_memory(&self) -> Option<u64> {
        fork::expect_parent().ok().and_then(|()| self.0.hal.native.free_memory())
    }

    /// The bytes of memory that one work-group can share.
    pub fn local_mem_size(&self) -> u64 {
        self.0.hal.info.local_mem_size
    }

    /// The most bytes in one buffer.
    pub fn max_mem_alloc_size(&self) -> u64 {
        self.0.hal.info.max_mem_alloc_size
    }

    /// As [`DeviceImpl::property`].
    #[doc(hidden)]
    pub fn property(&self, property: Property) -> Result<Option<u64>> {
        fork::expect_parent().map(|()| self.native().property(property))
    }

    /// As [`DeviceImpl::text_property`].
    #[doc(hidden)]
    pub fn text_property(&self, property: TextProperty) -> Result<Option<String>> {
        fork::expect_parent().map(|()| self.native().text_property(property))
    }

    /// Whether the device has `aspect`.
    pub fn has(&self, aspect: Aspect) -> bool {
        match aspect {
            Aspect::OnlineCompiler => self.has(Aspect::Offload) && self.check_compiler().is_ok(),
            _ => self.0.hal.info.aspects.contains(&aspect),
        }
    }

    /// All of the device's aspects.
    pub fn aspects(&self) -> Vec<Aspect> {
        let mut aspects = self.0.hal.info.aspects.clone();
        aspects.extend(self.has(Aspect::OnlineCompiler).then_some(Aspect::OnlineCompiler));
        aspects.sort();
        aspects
    }

    /// Succeeds if the device can run kernels that have no image. Otherwise the error says what to
    /// install.
    ///
    /// A device whose compiler is missing still offers memory, copies, interop and installed images.
    pub fn check_compiler(&self) -> Result<()> {
        fork::expect_parent().and_then(|()| self.0.hal.native.check_compiler())
    }

    /// How the device runs work-groups, if it has more than one way. Unstable.
    #[doc(hidden)]
    pub fn __work_groups(&self) -> Option<String> {
        self.0.hal.native.work_groups()
    }

    /// The driver's handle, which stays valid until exit.
    pub fn get_native<B: Interop>(&self) -> Result<B::Device> {
        B::BACKEND.expect(self.backend(), "device")?;
        Ok(FromHandle::from_handle(self.handle()))
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Device({}: {})", self.backend(), self.name())
    }
}
