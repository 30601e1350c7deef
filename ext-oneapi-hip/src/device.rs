//! Lists the devices, and makes their contexts.

use std::ffi::c_int;
use std::sync::OnceLock;

use sycl_core::hal::{
    ContextImpl, DeviceImpl, DeviceInfo, Dialect, Handle, ImageFormat, PlatformInfo, Property,
    Scalar, TargetInfo, atomic_features, float_features,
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
const VENDOR_ID: u64 = 0x1002;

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

/// Evaluates `$body` with `$properties` as the device's `hipDeviceProp_t`, whose layout changed in HIP 6.
/// Asking for single attributes would not avoid that, since their numbers differ between versions too.
macro_rules! with_properties {
    ($driver:expr, $ordinal:expr, |$properties:ident| $body:expr) => {
        match ($driver.properties_6, $driver.properties_5) {
            (Some(get), _) => {
                // SAFETY: each function comes with its own layout, which is plain numbers and pointers.
                unsafe { properties($driver, get, $ordinal) }.map(|$properties| $body)
            }
            (_, Some(get)) => {
                // SAFETY: as above.
                unsafe { properties($driver, get, $ordinal) }.map(|$properties| $body)
            }
            _ => Err(Failure { call: "hipGetDeviceProperties", status: hipErrorNotSupported }),
        }
    };
}

pub fn describe(driver: &Driver, ordinal: i32, driver_version: &str) -> Status<DeviceInfo> {
    with_properties!(driver, ordinal, |properties| {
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
    })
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

    /// What `hipDeviceProp_t` lacks is as HIP's documentation states it.
    fn property(&self, property: Property) -> Option<u64> {
        let told = |number: c_int| u64::from(number.unsigned_abs());
        let value = with_properties!(self.driver, self.ordinal, |it| {
            Some(match property {
                Property::VendorId => VENDOR_ID,
                Property::MaxWorkItems(axis) => told(*it.maxThreadsDim.get(axis)?),
                Property::MaxMegahertz => told(it.clockRate) / 1000,
                Property::AddressBits => usize::BITS.into(),
                // A thread computes on single numbers, and on pairs of 16-bit floats.
                Property::PreferredVectorWidth(of) | Property::NativeVectorWidth(of) => {
                    1 + u64::from(of == Scalar::F16)
                }
                Property::BaseAlignmentBits => 256 * 8,
                Property::FloatFeatures(Scalar::F16) => float_features::IEEE_TO_NEAREST,
                Property::FloatFeatures(_) => {
                    float_features::IEEE_TO_NEAREST | float_features::ROUNDED_DIVIDE_SQRT
                }
                Property::CacheType => 2,
                Property::CacheSize => Some(told(it.l2CacheSize)).filter(|&size| size > 0)?,
                Property::MaxConstantBufferSize => it.totalConstMem as u64,
                Property::LocalMemoryType => 1,
                Property::HasErrorCorrection => told(it.ECCEnabled),
                Property::SharesHostMemory => told(it.integrated),
                Property::AtomicFeatures => atomic_features::WITHIN_THE_DEVICE,
                Property::FenceFeatures => {
                    atomic_features::WITHIN_THE_DEVICE | atomic_features::SYSTEM
                }
                // The resolution that `hipEventElapsedTime` documents.
                Property::TimerNanoseconds => 1000,
                _ => return None,
            })
        });
        value.ok().flatten()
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
