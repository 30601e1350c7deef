//! Lists the devices, and makes their contexts.

use std::sync::OnceLock;

use sycl_core::hal::{
    BackendDevice, ContextImpl, DeviceImpl, DeviceInfo, Dialect, Handle, ImageFormat, PlatformInfo,
    Property, TargetInfo,
};
use sycl_core::{Architecture, Aspect, DeviceType, Errc, Error, Platform, Result};
use sycl_driver::raw::text_in;
use sycl_driver::status::{Calls, Status, check};
use sycl_driver::stream::{SharedLimits, StreamApi, StreamContext};
use sycl_driver::{call, fetch, identity};

use crate::driver::{Driver, driver};
use crate::sys::cuda::*;
use crate::{BACKEND, compile};

const VENDOR: &str = "NVIDIA Corporation";

/// The one platform, with every visible NVIDIA GPU. If there is none, the error says why.
pub fn platforms() -> Result<Vec<Platform>> {
    static PLATFORM: OnceLock<Result<Platform>> = OnceLock::new();
    Ok(vec![PLATFORM.get_or_init(|| sycl_core::hal::keep_signals(discover)).clone()?])
}

fn discover() -> Result<Platform> {
    let driver = driver()?;
    let version = format!("CUDA {}.{}", driver.version.0, driver.version.1);
    // SAFETY: the calls take no handle.
    let devices = unsafe { fetch!(driver, cuDeviceGetCount(_)) }
        .and_then(|count| (0..count).map(|ordinal| describe(driver, ordinal, &version)).collect());
    let devices: Vec<_> = devices.map_err(|failure| driver.error(&"list the devices", failure))?;
    if devices.is_empty() {
        let message = "the driver has no device. Check `nvidia-smi` and CUDA_VISIBLE_DEVICES.";
        return Err(Error::of(BACKEND, Errc::Platform, message));
    }
    let (name, vendor) = ("NVIDIA CUDA".into(), VENDOR.into());
    let info = PlatformInfo { backend: BACKEND, handle: 0, name, vendor, version };
    // SAFETY: the objects are this backend's own.
    Ok(unsafe { Platform::from_hal(info, devices) })
}

pub fn attribute(driver: &Driver, device: CUdevice, attribute: CUdevice_attribute) -> Status<u32> {
    // SAFETY: the driver checks the ordinal.
    unsafe { fetch!(driver, cuDeviceGetAttribute(_, attribute, device)) }.map(i32::unsigned_abs)
}

/// From sm_70 on, a kernel can opt in to more shared memory than the usual 48 KiB.
pub fn shared_limits(driver: &Driver, device: CUdevice) -> Status<SharedLimits> {
    let usual = attribute(driver, device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)?;
    let opt_in = attribute(driver, device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?;
    Ok(SharedLimits { usual, most: opt_in.max(usual) })
}

fn describe(
    driver: &'static Driver,
    ordinal: i32,
    driver_version: &str,
) -> Status<(DeviceInfo, Box<dyn DeviceImpl>)> {
    let mut name = [0_u8; 256];
    // SAFETY: the name's buffer is longer than the length given, so it ends in a zero.
    let (device, memory) = unsafe {
        let device = fetch!(driver, cuDeviceGet(_, ordinal))?;
        call!(driver, cuDeviceGetName(name.as_mut_ptr().cast(), 255, device))?;
        (device, fetch!(driver, cuDeviceTotalMem_v2(_, device))? as u64)
    };
    let attribute = |name| attribute(driver, device, name);
    let major = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
    let minor = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
    let info = DeviceInfo {
        handle: device as Handle,
        device_type: DeviceType::Gpu,
        architecture: Architecture::from_compute_capability(major, minor),
        name: text_in(&name),
        vendor: VENDOR.into(),
        version: format!("{major}.{minor}"),
        driver_version: driver_version.into(),
        uuid: uuid(driver, device),
        pci_address: pci_address(driver, device),
        max_compute_units: attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
        max_work_group_size: attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)? as usize,
        sub_group_sizes: vec![attribute(CU_DEVICE_ATTRIBUTE_WARP_SIZE)? as usize],
        global_mem_size: memory,
        local_mem_size: shared_limits(driver, device)?.most.into(),
        max_mem_alloc_size: memory,
        aspects: [Aspect::Offload, Aspect::Fp64, Aspect::Atomic64]
            .into_iter()
            .chain(((major, minor) >= (5, 3)).then_some(Aspect::Fp16))
            .collect(),
    };
    Ok((info, Box::new(Gpu { driver, device, architecture: 10 * major + minor })))
}

fn uuid(driver: &Driver, device: CUdevice) -> Option<[u8; 16]> {
    let mut uuid = CUuuid::default();
    // SAFETY: the driver checks the ordinal.
    check("cuDeviceGetUuid_v2", unsafe { driver.device_uuid?(&raw mut uuid, device) }).ok()?;
    identity::uuid(uuid.bytes)
}

fn pci_address(driver: &Driver, device: CUdevice) -> Option<String> {
    let mut text = [0_u8; 32];
    // SAFETY: the buffer is longer than the length given.
    unsafe { call!(driver, cuDeviceGetPCIBusId(text.as_mut_ptr().cast(), 31, device)) }.ok()?;
    identity::parse_pci_address(&text_in(&text))
}

/// The device's free memory in bytes. The query needs a current context: the thread's own if that
/// is on the device, and otherwise the primary one.
fn free_memory(driver: &Driver, device: CUdevice) -> Status<usize> {
    // SAFETY: a context is current for the query. The primary one is retained while it is entered.
    unsafe {
        let ask = || fetch!(driver, cuMemGetInfo_v2(_, &mut 0));
        let current: CUcontext = fetch!(driver, cuCtxGetCurrent(_))?;
        if !current.is_null() && fetch!(driver, cuCtxGetDevice(_)).is_ok_and(|it| it == device) {
            return ask();
        }
        let primary: CUcontext = fetch!(driver, cuDevicePrimaryCtxRetain(_, device))?;
        let free = driver.enter(primary.expose_provenance()).and_then(|previous| {
            let free = ask();
            previous.map_or(Ok(()), |previous| driver.leave(previous)).and(free)
        });
        call!(driver, cuDevicePrimaryCtxRelease_v2(device)).and(free)
    }
}

pub struct Gpu {
    driver: &'static Driver,
    device: CUdevice,
    /// The compute capability, as 90 for 9.0.
    pub architecture: u32,
}

impl Gpu {
    pub fn of(device: &BackendDevice) -> Result<&'static Self> {
        device.downcast(BACKEND)
    }
}

impl DeviceImpl for Gpu {
    fn default_context(&self) -> Result<Box<dyn ContextImpl>> {
        let Self { driver, device, .. } = *self;
        // SAFETY: the reference is never released, so the context lives until exit.
        unsafe {
            let context = fetch!(driver, cuDevicePrimaryCtxRetain(_, device))
                .map_err(|failure| driver.error(&"open the device's primary context", failure))?;
            Ok(Box::new(StreamContext::new(driver, context.expose_provenance())))
        }
    }

    fn create_context(&self) -> Result<Box<dyn ContextImpl>> {
        let Self { driver, device, .. } = *self;
        let error = |failure| driver.error(&"create a context", failure);
        // SAFETY: the new context is ours alone. Creating it pushed it on this thread's stack.
        unsafe {
            let handle = fetch!(driver, cuCtxCreate_v2(_, 0, device)).map_err(error)?;
            let context = StreamContext::new(driver, handle.expose_provenance());
            context.take_ownership();
            fetch!(driver, cuCtxPopCurrent_v2(_)).map_err(error)?;
            Ok(Box::new(context))
        }
    }

    fn free_memory(&self) -> Option<u64> {
        free_memory(self.driver, self.device).ok().map(|bytes| bytes as u64)
    }

    fn property(&self, property: Property) -> Option<u64> {
        crate::properties::property(self.driver, self.device, self.architecture, property)
    }

    fn target(&self) -> TargetInfo {
        TargetInfo::new(Dialect::Cuda)
    }

    fn check_compiler(&self) -> Result<()> {
        compile::identity(&"kernels", self.architecture, self.driver.version.0).map(drop)
    }

    fn takes(&self, format: ImageFormat) -> bool {
        matches!(format, ImageFormat::Cubin | ImageFormat::Ptx)
    }
}
