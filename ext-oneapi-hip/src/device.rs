//! Lists the devices, and makes their contexts.

use std::ffi::c_int;
use std::sync::OnceLock;

use sycl_core::hal::{
    ContextImpl, DeviceImpl, DeviceInfo, Dialect, Handle, ImageFormat, PlatformInfo, TargetInfo,
};
use sycl_core::{Architecture, Aspect, DeviceType, Errc, Error, Placement, Platform, Result};
use sycl_driver::raw::text_in;
use sycl_driver::status::{Calls, Failure, Status};
use sycl_driver::stream::{StreamApi, StreamContext};
use sycl_driver::{call, fetch, identity};

use crate::driver::{Driver, NO_DEVICE, driver};
use crate::sys::hip::{hipError_t, hipErrorNotSupported, hipUUID};
use crate::{BACKEND, compile};

const VENDOR: &str = "Advanced Micro Devices, Inc.";

/// The one platform, with every visible AMD GPU. If there is none, the error says why.
pub fn platforms() -> Result<Vec<Platform>> {
    static PLATFORM: OnceLock<Result<Platform>> = OnceLock::new();
    Ok(vec![PLATFORM.get_or_init(|| sycl_core::hal::keep_signals(discover)).clone()?])
}

fn discover() -> Result<Platform> {
    let driver = driver()?;
    let version = format!("HIP {}.{}", driver.version.0, driver.version.1);
    let gpu = |ordinal| Box::new(Gpu { driver, ordinal }) as Box<dyn DeviceImpl>;
    let device = |ordinal| Ok((describe(driver, ordinal, &version)?, gpu(ordinal)));
    // SAFETY: the call takes no handle.
    let devices = unsafe { fetch!(driver, hipGetDeviceCount(_)) }
        .and_then(|count| (0..count).map(device).collect());
    let devices: Vec<_> = devices.map_err(|failure| driver.error(&"list the devices", failure))?;
    if devices.is_empty() {
        return Err(Error::of(BACKEND, Errc::Platform, NO_DEVICE));
    }
    let (name, vendor) = ("AMD HIP".into(), VENDOR.into());
    let info = PlatformInfo { backend: BACKEND, handle: 0, name, vendor, version };
    // SAFETY: the objects are this backend's own.
    Ok(unsafe { Platform::from_hal(info, devices) })
}

/// Asks `get`, a version of `hipGetDeviceProperties`, for the properties of the device `ordinal`.
///
/// # Safety
/// `get` fills in a `P`, for which zeros are valid.
unsafe fn properties<P>(
    driver: &Driver,
    get: unsafe extern "C" fn(*mut P, c_int) -> hipError_t,
    ordinal: i32,
) -> Status<P> {
    // There is room for two structs, because a later minor version may have added fields at the
    // end.
    // SAFETY: the caller's promise.
    unsafe {
        let mut room: [P; 2] = std::mem::zeroed();
        driver.check("hipGetDeviceProperties", get(room.as_mut_ptr(), ordinal))?;
        let [properties, _] = room;
        Ok(properties)
    }
}

/// Describes a device from `hipDeviceProp_t`, whose layout changed in HIP 6. Asking for single
/// attributes would not avoid that, since their numbers differ between versions too.
pub fn describe(driver: &Driver, ordinal: i32, driver_version: &str) -> Status<DeviceInfo> {
    macro_rules! from_either_layout {
        ($get:expr) => {{
            // SAFETY: each function comes with its own layout, which is plain numbers and pointers.
            let properties = unsafe { properties(driver, $get, ordinal)? };
            let version = text_in(&properties.gcnArchName);
            // ROCm gives an empty name if the system lacks its table of product names.
            let name = Some(text_in(&properties.name)).filter(|name| !name.is_empty());
            DeviceInfo {
                handle: ordinal as Handle,
                device_type: DeviceType::Gpu,
                architecture: Architecture::from_gfx_name(&version),
                name: name.unwrap_or_else(|| "AMD GPU".into()),
                vendor: VENDOR.into(),
                version,
                driver_version: driver_version.into(),
                uuid: uuid(driver, ordinal),
                pci_address: pci_address(driver, ordinal),
                max_compute_units: properties.multiProcessorCount.unsigned_abs(),
                max_work_group_size: properties.maxThreadsPerBlock.unsigned_abs() as usize,
                sub_group_sizes: vec![properties.warpSize.unsigned_abs() as usize],
                global_mem_size: properties.totalGlobalMem as u64,
                local_mem_size: properties.sharedMemPerBlock as u64,
                max_mem_alloc_size: properties.totalGlobalMem as u64,
                aspects: vec![Aspect::Offload, Aspect::Fp16, Aspect::Fp64, Aspect::Atomic64],
            }
        }};
    }
    match (driver.properties_6, driver.properties_5) {
        (Some(get), _) => Ok(from_either_layout!(get)),
        (None, Some(get)) => Ok(from_either_layout!(get)),
        (None, None) => {
            Err(Failure { call: "hipGetDeviceProperties", status: hipErrorNotSupported })
        }
    }
}

fn uuid(driver: &Driver, ordinal: i32) -> Option<[u8; 16]> {
    let mut uuid = hipUUID::default();
    // SAFETY: HIP checks the ordinal.
    let status = unsafe { driver.device_uuid?(&raw mut uuid, ordinal) };
    driver.check("hipDeviceGetUuid", status).ok()?;
    identity::uuid(uuid.bytes)
}

fn pci_address(driver: &Driver, ordinal: i32) -> Option<String> {
    let mut text = [0_u8; 32];
    // SAFETY: the buffer is longer than the length given.
    unsafe { call!(driver, hipDeviceGetPCIBusId(text.as_mut_ptr().cast(), 31, ordinal)) }.ok()?;
    identity::parse_pci_address(&text_in(&text))
}

struct Gpu {
    driver: &'static Driver,
    ordinal: i32,
}

impl DeviceImpl for Gpu {
    /// HIP has no contexts, so the device's ordinal serves as the context's handle.
    fn create_context(&self) -> Result<Box<dyn ContextImpl>> {
        // SAFETY: a device lives until exit.
        Ok(Box::new(unsafe { StreamContext::new(self.driver, self.ordinal as Handle) }))
    }

    fn free_memory(&self) -> Option<u64> {
        let Self { driver, ordinal } = *self;
        // SAFETY: the device lives until exit, and `leave` undoes the `enter`.
        let free: Status<usize> = unsafe {
            let previous = driver.enter(ordinal as Handle).ok()?;
            let free = fetch!(driver, hipMemGetInfo(_, &mut 0));
            previous.map_or(Ok(()), |previous| driver.leave(previous)).and(free)
        };
        free.ok().map(|bytes| bytes as u64)
    }

    fn target(&self) -> TargetInfo {
        TargetInfo::new(Dialect::Hip)
    }

    fn check_compiler(&self) -> Result<()> {
        compile::identity(&"kernels").map(drop)
    }

    /// Atomics are reliable only in the device's own memory. In host and managed memory they cross
    /// PCIe, which has no minimum, maximum or bit operation, and on some boards no atomics at all.
    /// The GPU then drops them silently.
    fn has_atomics_in(&self, placement: Placement) -> bool {
        placement == Placement::Device
    }

    fn takes(&self, format: ImageFormat) -> bool {
        format == ImageFormat::Hsaco
    }
}
