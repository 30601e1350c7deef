//! Lists the drivers and their devices.

use std::ptr::{null_mut, with_exposed_provenance_mut as native};
use std::sync::OnceLock;

use sycl_core::hal::{
    BackendDevice, ContextImpl, DeviceImpl, DeviceInfo, Dialect, Handle, ImageFormat, PlatformInfo,
    Property, Scalar, TargetInfo, atomic_features, float_features,
};
use sycl_core::{
    Architecture, Aspect, Device, DeviceType, Errc, Error, Placement, Platform, Result,
};
use sycl_driver::raw::{exposed, text_in};
use sycl_driver::status::{Status, check};
use sycl_driver::{call, fetch, identity};

use crate::BACKEND;
use crate::context::ZeContext;
use crate::driver::{Explain, Loader, NO_DEVICE, list, loader};
use crate::structure::blank;
use crate::sys::usable_memory::*;
use crate::sys::ze::*;
use crate::timestamp::Timer;

const INTEL: u32 = 0x8086;

/// A platform for each driver that has a device. If there is none, the error says why.
pub fn platforms() -> Result<Vec<Platform>> {
    static PLATFORMS: OnceLock<Result<Vec<Platform>>> = OnceLock::new();
    let as_absence = |error: Error| Error::new(Errc::Platform, error.to_string());
    PLATFORMS.get_or_init(|| sycl_core::hal::keep_signals(discover).map_err(as_absence)).clone()
}

fn discover() -> Result<Vec<Platform>> {
    let loader = loader()?;
    // One broken driver must not hide the others.
    let (mut platforms, mut first_error) = (Vec::new(), None);
    for driver in loader.start_drivers().or_cannot("start the driver")? {
        // SAFETY: the loader has just listed the driver.
        match unsafe { describe_driver(loader, driver) }.or_cannot("describe a driver") {
            Ok(platform) => platforms.extend(platform),
            Err(error) => first_error = first_error.or(Some(error)),
        }
    }
    if platforms.is_empty() {
        return Err(first_error.unwrap_or_else(|| Error::of(BACKEND, Errc::Platform, NO_DEVICE)));
    }
    Ok(platforms)
}

/// What a device needs to know of its driver.
#[derive(Clone, Copy)]
pub struct Driver {
    pub loader: &'static Loader,
    pub handle: Handle,
    pub api_version: ze_api_version_t,
    relaxes_allocation_limits: bool,
}

impl Driver {
    /// Whether the driver can make command lists that keep their commands in order.
    pub fn keeps_order(&self) -> bool {
        self.api_version >= ZE_API_VERSION_1_7
    }
}

/// What the backend needs to know of a device.
pub struct Gpu {
    pub driver: Driver,
    pub handle: Handle,
    pub queue_groups: Vec<QueueGroup>,
    /// The first queue group that runs kernels.
    pub compute_ordinal: u32,
    /// The first queue group that only copies. `None` on an integrated GPU, where a copy engine
    /// gains nothing.
    pub copy_ordinal: Option<u32>,
    /// Whether the driver copies a 2D region correctly on an immediate list. See `is_dg2`.
    pub copies_regions: bool,
    /// The largest allocation, in bytes, that works without the extension for relaxed allocation limits.
    pub plain_allocation_limit: u64,
    pub max_group_counts: [u32; 3],
    /// Whether the device's compiler takes the option for correctly rounded `/` and `sqrt`.
    pub rounds_correctly: bool,
    /// Whether kernels have atomics in pinned host memory, and in shared memory.
    has_host_atomics: bool,
    has_shared_atomics: bool,
    pub timer: Timer,
    takes_spirv: bool,
}

pub struct QueueGroup {
    pub computes: bool,
    pub max_fill_pattern: usize,
}

impl Gpu {
    pub fn of(device: &BackendDevice) -> Result<&'static Self> {
        device.downcast(BACKEND)
    }
}

/// Calls the properties query `$function` on a handle, and returns the structure that it filled in. The
/// structure starts blank, or as `$start` if that is given.
macro_rules! properties {
    ($loader:expr, $function:ident($handle:expr)) => {
        properties!($loader, $function($handle), blank())
    };
    ($loader:expr, $function:ident($handle:expr), $start:expr) => {{
        let mut properties = $start;
        call!($loader, $function($handle, &raw mut properties)).map(|()| properties)
    }};
}

/// # Safety
/// `handle` is a driver of this loader.
unsafe fn describe_driver(loader: &'static Loader, handle: Handle) -> Status<Option<Platform>> {
    let raw = native(handle);
    // SAFETY: the caller's promise, and each call gets room for what it writes.
    let (api_version, build, extensions, devices) = unsafe {
        (
            fetch!(loader, zeDriverGetApiVersion(raw; _))?,
            properties!(loader, zeDriverGetProperties(raw))?.driverVersion,
            list(Default::default(), |count, to| {
                call!(loader, zeDriverGetExtensionProperties(raw, count, to))
            })?,
            list(null_mut(), |count, to| call!(loader, zeDeviceGet(raw, count, to)))?,
        )
    };
    let relaxed_limits = text_in(ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME);
    let relaxes_allocation_limits =
        extensions.iter().any(|extension| text_in(&extension.name) == relaxed_limits);
    let driver = Driver { loader, handle, api_version, relaxes_allocation_limits };
    let version = format!("{}.{}", api_version >> 16, api_version & 0xffff);
    let build = format!("{}.{}.{}", build >> 24, build >> 16 & 0xff, build & 0xffff);

    let mut described = Vec::new();
    for device in devices {
        // SAFETY: the driver has just listed the device.
        described.extend(unsafe { describe_device(driver, device, &version, &build)? });
    }
    let Some(vendor) = described.first().map(|(info, _)| info.vendor.clone()) else {
        return Ok(None);
    };
    let info =
        PlatformInfo { backend: BACKEND, handle, name: "Level Zero".into(), vendor, version };
    // SAFETY: the objects are this backend's own.
    Ok(Some(unsafe { Platform::from_hal(info, described) }))
}

/// Makes the core know the sub-devices of `device` that run kernels, at every depth.
pub fn import_sub_devices(device: &Device) -> Result<()> {
    let (driver, parent) = (Gpu::of(device.hal())?.driver, native(device.handle()));
    // SAFETY: a device lives until exit, and `list` gives the call room for what it writes.
    let listed = unsafe {
        list(null_mut(), |count, to| call!(driver.loader, zeDeviceGetSubDevices(parent, count, to)))
    };
    for handle in listed.or_cannot("list the sub-devices")? {
        // SAFETY: the driver has just listed the sub-device, which lives until exit.
        unsafe {
            let described =
                describe_device(driver, handle, device.version(), device.driver_version());
            if let Some(described) = described.or_cannot("describe a sub-device")? {
                import_sub_devices(&device.part_from_hal(exposed(handle), || Ok(described))?)?;
            }
        }
    }
    Ok(())
}

/// Describes a device, or gives `None` if it has no queue group that runs kernels.
///
/// # Safety
/// `device` is one of the driver's.
unsafe fn describe_device(
    driver: Driver,
    device: ze_device_handle_t,
    version: &str,
    driver_version: &str,
) -> Status<Option<(DeviceInfo, Box<dyn DeviceImpl>)>> {
    let loader = driver.loader;
    // The IP version is an extension. A driver that does not know it leaves it zero.
    let mut ip: ze_device_ip_version_ext_t = blank();
    let with_ip = ze_device_properties_t { pNext: (&raw mut ip).cast(), ..blank() };
    // SAFETY: the caller's promise, and each call gets room for what it writes.
    let (general, compute, modules, access, memories, groups) = unsafe {
        (
            properties!(loader, zeDeviceGetProperties(device), with_ip)?,
            properties!(loader, zeDeviceGetComputeProperties(device))?,
            properties!(loader, zeDeviceGetModuleProperties(device))?,
            properties!(loader, zeDeviceGetMemoryAccessProperties(device))?,
            list(blank(), |count, to| {
                call!(loader, zeDeviceGetMemoryProperties(device, count, to))
            })?,
            list(blank(), |count, to| {
                call!(loader, zeDeviceGetCommandQueueGroupProperties(device, count, to))
            })?,
        )
    };
    let queue_groups = Vec::from_iter(groups.iter().map(|group| QueueGroup {
        computes: group.flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE != 0,
        // Intel's GPUs report an unlimited pattern size. No element is longer than 128 bytes.
        max_fill_pattern: 1 << group.maxMemoryFillPatternSize.clamp(1, 128).ilog2(),
    }));
    let Some(compute_ordinal) = queue_groups.iter().position(|group| group.computes) else {
        return Ok(None);
    };
    let global_mem_size = memories.iter().map(|memory| memory.totalSize).sum();
    let aspects = [
        (ZE_DEVICE_MODULE_FLAG_FP16, Aspect::Fp16),
        (ZE_DEVICE_MODULE_FLAG_FP64, Aspect::Fp64),
        (ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS, Aspect::Atomic64),
    ];
    let aspects = aspects.into_iter().filter(|(flag, _)| modules.flags & flag != 0);
    let sub_group_sizes = compute.subGroupSizes.iter().take(compute.numSubGroupSizes as usize);
    let info = DeviceInfo {
        handle: exposed(device),
        device_type: match general.type_ {
            ZE_DEVICE_TYPE_GPU => DeviceType::Gpu,
            ZE_DEVICE_TYPE_CPU => DeviceType::Cpu,
            _ => DeviceType::Accelerator,
        },
        architecture: match (general.vendorId, general.type_) {
            (INTEL, ZE_DEVICE_TYPE_GPU) => Architecture::from_intel_ip_version(ip.ipVersion),
            _ => Architecture::UNKNOWN,
        },
        name: text_in(&general.name),
        vendor: match general.vendorId {
            INTEL => "Intel(R) Corporation".into(),
            other => format!("PCI vendor {other:#06x}"),
        },
        version: version.into(),
        driver_version: driver_version.into(),
        uuid: identity::uuid(general.uuid.id),
        // SAFETY: the caller's promise.
        pci_address: unsafe { pci_address(loader, device) },
        max_compute_units: general.numSlices
            * general.numSubslicesPerSlice
            * general.numEUsPerSubslice,
        max_work_group_size: compute.maxTotalGroupSize as usize,
        sub_group_sizes: sub_group_sizes.map(|&size| size as usize).collect(),
        global_mem_size,
        local_mem_size: compute.maxSharedLocalMemory.into(),
        max_mem_alloc_size: match driver.relaxes_allocation_limits {
            true => general.maxMemAllocSize.max(global_mem_size),
            false => general.maxMemAllocSize,
        },
        aspects: aspects.map(|(_, aspect)| aspect).chain([Aspect::Offload]).collect(),
    };
    let is_discrete = general.flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED == 0;
    let only_copies = |group: &ze_command_queue_group_properties_t| {
        let copy = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
        group.flags & (copy | ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE) == copy
    };
    let copy_ordinal = groups.iter().position(only_copies).filter(|_| is_discrete);
    let has_atomics = |capabilities| capabilities & ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC != 0;
    let gpu = Gpu {
        driver,
        handle: info.handle,
        queue_groups,
        compute_ordinal: compute_ordinal as u32,
        copy_ordinal: copy_ordinal.map(|ordinal| ordinal as u32),
        copies_regions: driver.api_version >= ZE_API_VERSION_1_6 || !is_dg2(&general),
        plain_allocation_limit: general.maxMemAllocSize,
        max_group_counts: [compute.maxGroupCountX, compute.maxGroupCountY, compute.maxGroupCountZ],
        // Intel's driver reports correct rounding only for GPUs with f64, though its compiler can
        // do it for all.
        rounds_correctly: modules.fp32flags & ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT != 0
            || (general.vendorId, general.type_) == (INTEL, ZE_DEVICE_TYPE_GPU),
        has_host_atomics: has_atomics(access.hostAllocCapabilities),
        has_shared_atomics: has_atomics(access.sharedSingleDeviceAllocCapabilities),
        // SAFETY: the caller's promise.
        timer: unsafe { timer(driver, device, &general)? },
        takes_spirv: modules.spirvVersionSupported != 0,
    };
    Ok(Some((info, Box::new(gpu))))
}

/// Whether the GPU is a DG2, which is sold as Arc A and Flex. On a DG2, drivers before API 1.6 have a fault
/// in an immediate list's copy of a region. The oldest such drivers report no IP version, so this goes by
/// the PCI id.
fn is_dg2(general: &ze_device_properties_t) -> bool {
    general.vendorId == INTEL && matches!(general.deviceId, 0x4f80..=0x4f88 | 0x5690..=0x56cf)
}

/// The rate and the width of the device's timestamp counter.
///
/// # Safety
/// `device` is one of the driver's.
unsafe fn timer(
    driver: Driver,
    device: ze_device_handle_t,
    general: &ze_device_properties_t,
) -> Status<Timer> {
    // Before API 1.2, `timerResolution` is a tick's length in whole nanoseconds. The newer
    // structure type makes it the exact ticks per second.
    let mut ticks_per_second = 1e9 / general.timerResolution as f64;
    if driver.api_version >= ZE_API_VERSION_1_2 {
        let start =
            ze_device_properties_t { stype: ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2, ..blank() };
        // SAFETY: the caller's promise, and the call gets room for what it writes.
        let newer = unsafe { properties!(driver.loader, zeDeviceGetProperties(device), start)? };
        ticks_per_second = newer.timerResolution as f64;
    }
    Ok(Timer { ticks_per_second, valid_bits: general.timestampValidBits })
}

/// # Safety
/// `device` is one of the loader's.
unsafe fn pci_address(loader: &Loader, device: ze_device_handle_t) -> Option<String> {
    let mut pci: ze_pci_ext_properties_t = blank();
    // SAFETY: the caller's promise.
    let status = unsafe { loader.pci_properties?(device, &raw mut pci) };
    check("zeDevicePciGetPropertiesExt", status).ok()?;
    let ze_pci_address_ext_t { domain, bus, device, function } = pci.address;
    Some(identity::pci_address([domain, bus, device, function]))
}

/// The flags as [`Property::FloatFeatures`] has them. Only the order of the last two differs.
fn float_features_of(flags: ze_device_fp_flags_t) -> u64 {
    let bit = |flag, bit| if flags & flag == 0 { 0 } else { bit };
    u64::from(flags & (ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT - 1))
        | bit(ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT, float_features::ROUNDED_DIVIDE_SQRT)
        | bit(ZE_DEVICE_FP_FLAG_SOFT_FLOAT, float_features::SOFT_FLOAT)
}

impl DeviceImpl for Gpu {
    fn create_context(&self) -> Result<Box<dyn ContextImpl>> {
        Ok(Box::new(ZeContext::create(self).or_cannot("create a context")?))
    }

    fn free_memory(&self) -> Option<u64> {
        // A driver that does not know the extension leaves `currUsableMemSize` alone. So the field starts
        // as `UNKNOWN`, and not as zero, which could mean a full device.
        const UNKNOWN: u64 = u64::MAX;
        let mut usable =
            ze_device_usablemem_size_ext_properties_t { currUsableMemSize: UNKNOWN, ..blank() };
        let start = ze_device_properties_t { pNext: (&raw mut usable).cast(), ..blank() };
        let (loader, device) = (self.driver.loader, native(self.handle));
        // SAFETY: the device lives until exit, and the call gets room for what it writes.
        let asked = unsafe { properties!(loader, zeDeviceGetProperties(device), start) };
        asked.ok().map(|_| usable.currUsableMemSize).filter(|&bytes| bytes != UNKNOWN)
    }

    fn property(&self, property: Property) -> Option<u64> {
        let (loader, device) = (self.driver.loader, native(self.handle));
        // SAFETY: the device lives until exit, and each call gets room for what it writes.
        let (general, compute, modules): (ze_device_properties_t, _, _) = unsafe {
            (
                properties!(loader, zeDeviceGetProperties(device)).ok()?,
                properties!(loader, zeDeviceGetComputeProperties(device)).ok()?,
                properties!(loader, zeDeviceGetModuleProperties(device)).ok()?,
            )
        };
        let has = |flag| u64::from(general.flags & flag != 0);
        Some(match property {
            Property::VendorId => general.vendorId.into(),
            Property::MaxWorkItems(0) => compute.maxGroupSizeX.into(),
            Property::MaxWorkItems(1) => compute.maxGroupSizeY.into(),
            Property::MaxWorkItems(_) => compute.maxGroupSizeZ.into(),
            Property::MaxMegahertz => general.coreClockRate.into(),
            Property::AddressBits => usize::BITS.into(),
            // A work-item is one lane of the hardware's vectors.
            Property::PreferredVectorWidth(_) | Property::NativeVectorWidth(_) => 1,
            Property::MaxParameterSize => modules.maxArgumentsSize.into(),
            Property::BaseAlignmentBits => sycl_core::hal::MAX_ALIGNMENT as u64 * 8,
            Property::FloatFeatures(Scalar::F16) => float_features_of(modules.fp16flags),
            Property::FloatFeatures(Scalar::F64) => float_features_of(modules.fp64flags),
            Property::FloatFeatures(_) => float_features_of(modules.fp32flags),
            Property::LocalMemoryType if general.type_ == ZE_DEVICE_TYPE_GPU => 1,
            Property::HasErrorCorrection => has(ZE_DEVICE_PROPERTY_FLAG_ECC),
            Property::SharesHostMemory => has(ZE_DEVICE_PROPERTY_FLAG_INTEGRATED),
            Property::AtomicFeatures | Property::FenceFeatures => {
                let system = if self.has_host_atomics { atomic_features::SYSTEM } else { 0 };
                atomic_features::WITHIN_THE_DEVICE | system
            }
            Property::TimerNanoseconds => (1e9 / self.timer.ticks_per_second).ceil() as u64,
            Property::PrintfBufferSize => modules.printfBufferSize.into(),
            _ => return None,
        })
    }

    fn target(&self) -> TargetInfo {
        TargetInfo::new(Dialect::Spirv)
    }

    fn check_compiler(&self) -> Result<()> {
        if self.takes_spirv {
            return Ok(());
        }
        let message = "cannot compile kernels: the driver takes no SPIR-V. Use another device.";
        Err(Error::of(BACKEND, Errc::Build, message))
    }

    fn has_atomics_in(&self, placement: Placement) -> bool {
        match placement {
            Placement::Host => self.has_host_atomics,
            Placement::Shared => self.has_shared_atomics,
            _ => true,
        }
    }

    fn takes(&self, format: ImageFormat) -> bool {
        format == ImageFormat::IntelGpu || format == ImageFormat::Spirv && self.takes_spirv
    }
}
