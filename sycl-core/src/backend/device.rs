//! What a backend tells about its platforms and devices.

use std::any::Any;

use sycl_abi::{Architecture, Aspect};

use super::{
    Backend, ContextImpl, DeviceType, Handle, ImageFormat, Placement, Property, Result, TargetInfo,
    TextProperty, fork,
};

pub struct PlatformInfo {
    pub backend: Backend,
    pub handle: Handle,
    pub name: String,
    pub vendor: String,
    pub version: String,
}

pub struct DeviceInfo {
    pub handle: Handle,
    pub device_type: DeviceType,
    pub architecture: Architecture,
    pub name: String,
    pub vendor: String,
    pub version: String,
    pub driver_version: String,
    pub uuid: Option<[u8; 16]>,
    pub pci_address: Option<String>,
    pub max_compute_units: u32,
    pub max_work_group_size: usize,
    pub sub_group_sizes: Vec<usize>,
    pub global_mem_size: u64,
    pub local_mem_size: u64,
    pub max_mem_alloc_size: u64,
    /// The device's aspects. The core adds the one for its type, and `OnlineCompiler`.
    pub aspects: Vec<Aspect>,
}

/// A device as its backend described it, with the backend's own object for it. It lives until exit.
pub struct BackendDevice {
    pub platform: &'static PlatformInfo,
    pub info: DeviceInfo,
    pub native: &'static dyn DeviceImpl,
}

impl BackendDevice {
    /// The device's object as `backend`'s own type. It fails for a device of another backend.
    pub fn downcast<T: DeviceImpl>(&self, backend: Backend) -> Result<&'static T> {
        fork::expect_parent()?;
        backend.downcast(self.platform.backend, self.native, "device")
    }
}

pub trait DeviceImpl: Any + Send + Sync {
    /// The context that queues use unless given another. The core keeps the first context that this
    /// returns, and does not ask again.
    fn default_context(&self) -> Result<Box<dyn ContextImpl>> {
        self.create_context()
    }

    fn create_context(&self) -> Result<Box<dyn ContextImpl>>;

    /// The bytes of memory that are free, if the driver tells. Asking leaves no context behind, and
    /// the caller's current one as it was.
    fn free_memory(&self) -> Option<u64>;

    /// The property's value, if the driver tells or its vendor documents it. Nothing is guessed.
    fn property(&self, property: Property) -> Option<u64>;

    /// As `property`, for a text.
    fn text_property(&self, _: TextProperty) -> Option<String> {
        None
    }

    /// The dialect, abilities and known bugs of the device's driver. The core adds the architecture and
    /// the aspects.
    fn target(&self) -> TargetInfo;

    /// Why kernels cannot be compiled for the device, if they cannot.
    fn check_compiler(&self) -> Result<()> {
        Ok(())
    }

    /// How the device runs work-groups, if it has more than one way. Finding that out may run a compiler.
    fn work_groups(&self) -> Option<String> {
        None
    }

    /// Whether the driver loads images of this format. A driver may crash or hang on a format that it
    /// does not take.
    fn takes(&self, _: ImageFormat) -> bool {
        false
    }

    /// Whether [`ContextImpl::allocate_pointer`] takes this placement.
    fn has_pointers_to(&self, _: Placement) -> bool {
        true
    }

    /// On a CPU, the bytes of stack that the driver's threads have, if the system decides that.
    fn worker_stack_size(&self) -> Option<usize> {
        None
    }

    /// Whether an integer division by zero in a kernel raises `SIGFPE` in this process.
    fn traps_division(&self) -> bool {
        false
    }

    /// Whether every atomic operation of a kernel is sound on memory of this placement.
    fn has_atomics_in(&self, _: Placement) -> bool {
        true
    }
}
