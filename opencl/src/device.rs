//! Lists the platforms and their devices.

use std::ffi::c_void;
use std::sync::OnceLock;

use opencl3::device::*;
use opencl3::error_codes::CL_PLATFORM_NOT_FOUND_KHR;
use opencl3::platform::platform::{
    self, CL_PLATFORM_NAME, CL_PLATFORM_VENDOR, CL_PLATFORM_VERSION,
};
use sycl_core::hal::{ContextImpl, DeviceImpl, DeviceInfo, Handle, PlatformInfo};
use sycl_core::{Aspect, DeviceType, Errc, Error, Platform, Result};

use crate::BACKEND;
use crate::compile::{Language, has_sub_groups};
use crate::context::ClContext;
use crate::driver::{Explain, Status, number, numbers, open_loader, text};

const CL_DEVICE_SUB_GROUP_SIZES_INTEL: u32 = 0x4108;

const OLDEST_VERSION: (u32, u32) = (1, 2);

/// The platforms that have a device with OpenCL 1.2 or later. If there is none, the error says why.
pub fn platforms() -> Result<Vec<Platform>> {
    static PLATFORMS: OnceLock<Result<Vec<Platform>>> = OnceLock::new();
    PLATFORMS.get_or_init(discover).clone()
}

fn discover() -> Result<Vec<Platform>> {
    open_loader()?;
    let handles = match platform::get_platform_ids() {
        Err(CL_PLATFORM_NOT_FOUND_KHR) => Vec::new(),
        other => other.or_cannot("list the platforms")?,
    };
    // One broken driver must not hide the others.
    let (mut platforms, mut first_error) = (Vec::new(), None);
    for &handle in &handles {
        match describe_platform(handle).or_cannot("describe a platform") {
            Ok(platform) => platforms.extend(platform),
            Err(error) => first_error = first_error.or(Some(error)),
        }
    }
    let why = match (platforms.is_empty(), first_error) {
        (false, _) => return Ok(platforms),
        (true, Some(error)) => return Err(Error::new(Errc::Platform, error.to_string())),
        (true, None) if handles.is_empty() => "the loader found no driver",
        (true, None) => "no driver has a device with OpenCL 1.2 or later",
    };
    let cure = "Install one for your device (for a CPU on Debian: pocl-opencl-icd), and check \
                OCL_ICD_VENDORS if it is set.";
    Err(Error::of(BACKEND, Errc::Platform, format!("{why}. {cure}")))
}

fn describe_platform(handle: *mut c_void) -> Status<Option<Platform>> {
    let ask = |name| text(platform::get_platform_data(handle, name));
    let info = PlatformInfo {
        backend: BACKEND,
        handle: handle.expose_provenance(),
        name: ask(CL_PLATFORM_NAME)?,
        vendor: ask(CL_PLATFORM_VENDOR)?,
        version: ask(CL_PLATFORM_VERSION)?,
    };
    let is_simulator = info.name == "Oclgrind" || info.name.contains("Emulation");
    let mut devices = Vec::new();
    for device in get_device_ids(handle, CL_DEVICE_TYPE_ALL)? {
        let mut described = describe_device(device, &info.name)?;
        described.aspects.extend(is_simulator.then_some(Aspect::Emulated));
        if parse_version(&described.version).is_some_and(|version| version >= OLDEST_VERSION) {
            let native = ClDevice {
                platform: info.handle,
                handle: described.handle,
                has_compiler: number::<u32>(get_device_data(device, CL_DEVICE_COMPILER_AVAILABLE))?
                    != 0,
            };
            devices.push((described, Box::new(native) as _));
        }
    }
    Ok((!devices.is_empty()).then(|| Platform::from_hal(info, devices)))
}

/// The numbers in "OpenCL 3.0 and anything else".
fn parse_version(version: &str) -> Option<(u32, u32)> {
    let (major, minor) = version.split_whitespace().nth(1)?.split_once('.')?;
    Some((major.parse().ok()?, minor.parse().ok()?))
}

fn describe_device(device: *mut c_void, platform: &str) -> Status<DeviceInfo> {
    let ask = |name| get_device_data(device, name);
    let type_bits: u64 = number(ask(CL_DEVICE_TYPE))?;
    let types = [
        (CL_DEVICE_TYPE_CPU, DeviceType::Cpu),
        (CL_DEVICE_TYPE_GPU, DeviceType::Gpu),
        (CL_DEVICE_TYPE_ACCELERATOR, DeviceType::Accelerator),
    ];
    let extensions = text(ask(CL_DEVICE_EXTENSIONS))?;
    let aspects = extensions.split_whitespace().filter_map(|extension| match extension {
        "cl_khr_fp16" => Some(Aspect::Fp16),
        "cl_khr_fp64" => Some(Aspect::Fp64),
        "cl_khr_int64_base_atomics" => Some(Aspect::Atomic64),
        _ => None,
    });
    Ok(DeviceInfo {
        handle: device.expose_provenance(),
        device_type: types
            .iter()
            .find(|ty| type_bits & ty.0 != 0)
            .map_or(DeviceType::Custom, |ty| ty.1),
        name: text(ask(CL_DEVICE_NAME))?,
        vendor: text(ask(CL_DEVICE_VENDOR))?,
        version: text(ask(CL_DEVICE_VERSION))?,
        driver_version: text(ask(CL_DRIVER_VERSION))?,
        max_compute_units: number(ask(CL_DEVICE_MAX_COMPUTE_UNITS))?,
        max_work_group_size: number(ask(CL_DEVICE_MAX_WORK_GROUP_SIZE))?,
        sub_group_sizes: match extensions.contains("cl_intel_required_subgroup_size") {
            _ if !has_sub_groups(platform, &extensions) => vec![1],
            true => numbers(ask(CL_DEVICE_SUB_GROUP_SIZES_INTEL))?,
            false => Vec::new(),
        },
        global_mem_size: number(ask(CL_DEVICE_GLOBAL_MEM_SIZE))?,
        local_mem_size: number(ask(CL_DEVICE_LOCAL_MEM_SIZE))?,
        max_mem_alloc_size: number(ask(CL_DEVICE_MAX_MEM_ALLOC_SIZE))?,
        aspects: aspects.chain([Aspect::Offload]).collect(),
    })
}

struct ClDevice {
    platform: Handle,
    handle: Handle,
    has_compiler: bool,
}

impl DeviceImpl for ClDevice {
    fn create_context(&self) -> Result<Box<dyn ContextImpl>> {
        Ok(Box::new(ClContext::create(self.platform, self.handle).or_cannot("create a context")?))
    }

    fn check_compiler(&self) -> Result<()> {
        if self.has_compiler {
            return Language::for_device(self.handle).map(drop);
        }
        let message =
            "cannot compile kernels: the device's driver has no compiler. Use another device.";
        Err(Error::of(BACKEND, Errc::Build, message))
    }
}
