//! Lists the platforms and their devices.

use std::ffi::c_void;
use std::sync::OnceLock;

use cl3::device::*;
use cl3::error_codes::{CL_INVALID_VALUE, CL_PLATFORM_NOT_FOUND_KHR};
use cl3::platform::{self, CL_PLATFORM_NAME, CL_PLATFORM_VENDOR, CL_PLATFORM_VERSION};
use sycl_core::hal::exit::ExitHook;
use sycl_core::hal::{
    BackendDevice, ContextImpl, DeviceImpl, DeviceInfo, Dialect, DriverFaults, GroupLoops, Handle,
    ImageFormat, PlatformInfo, Property, TargetInfo, TextProperty, keep_signals,
};
use sycl_core::{Architecture, Aspect, DeviceType, Errc, Error, Placement, Platform, Result};
use sycl_driver::identity;

use crate::compile::{OCLGRIND, chosen_dialect, has_sub_groups, takes_spirv};
use crate::context::ClContext;
use crate::driver::{Explain, Status, number, numbers, open_loader, text};
use crate::exit::{self, Call};
use crate::icd::unloadable_drivers;
use crate::object::raw;
use crate::pocl::{POCL, PoclFaults};
use crate::{BACKEND, properties, stack};

const CL_DEVICE_UUID_KHR: u32 = 0x106a;
const CL_DEVICE_GLOBAL_FREE_MEMORY_AMD: u32 = 0x4039;
const CL_DEVICE_PCI_BUS_INFO_KHR: u32 = 0x410f;
const CL_DEVICE_SUB_GROUP_SIZES_INTEL: u32 = 0x4108;
const CL_DEVICE_IP_VERSION_INTEL: u32 = 0x4250;

/// The prefix of the platform names of Intel's CPU runtime and of its GPU driver.
const INTEL: &str = "Intel(R) OpenCL";

const OLDEST_VERSION: (u32, u32) = (1, 2);

/// The platforms that have a device with OpenCL 1.2 or later. If there is none, the error says why.
pub fn platforms() -> Result<Vec<Platform>> {
    static PLATFORMS: OnceLock<Result<Vec<Platform>>> = OnceLock::new();
    PLATFORMS.get_or_init(|| keep_signals(|| stack::with_large_stack(discover))).clone()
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
    if !platforms.is_empty() {
        // The search for unloadable drivers may load libraries, so it is made only if the program logs warnings.
        if log::log_enabled!(target: "sycl", log::Level::Warn) {
            unloadable_drivers().iter().for_each(|it| log::warn!(target: "sycl", "opencl: {it}"));
        }
        exit::register_handlers();
        return Ok(platforms);
    }
    let why = match first_error {
        Some(error) => return Err(Error::new(Errc::Platform, error.to_string())),
        None if handles.is_empty() => "the loader found no driver",
        None => "no driver has a device with OpenCL 1.2 or later",
    };
    let mut cure = unloadable_drivers().join(" ");
    if cure.is_empty() {
        cure += "Install one for your device (for a CPU on Debian: pocl-opencl-icd), and check \
                 OCL_ICD_VENDORS if it is set.";
    }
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
    let mut devices = Vec::new();
    for device in get_device_ids(handle, CL_DEVICE_TYPE_ALL)? {
        let described = describe_device(device, &info.name)?;
        if parse_version(&described.version).is_some_and(|version| version >= OLDEST_VERSION) {
            let native = ClDevice::new(&info, &described)?;
            devices.push((described, Box::new(native) as _));
        }
    }
    // SAFETY: the objects are this backend's own.
    Ok((!devices.is_empty()).then(|| unsafe { Platform::from_hal(info, devices) }))
}

/// Describes a sub-device of `parent`, and keeps a reference to it until exit.
///
/// # Safety
/// `device` is a live sub-device of `parent`, and the caller is inside a [`Call`].
pub unsafe fn adopt_sub_device(
    device: *mut c_void,
    parent: &BackendDevice,
) -> Status<(DeviceInfo, Box<dyn DeviceImpl>)> {
    let described = describe_device(device, &parent.platform.name)?;
    let native = ClDevice::new(parent.platform, &described)?;
    // SAFETY: the caller's promise.
    unsafe { retain_device(device)? };
    Ok((described, Box::new(native)))
}

/// The major and minor version in a text such as "OpenCL 3.0 CUDA".
pub fn parse_version(version: &str) -> Option<(u32, u32)> {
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
    let device_type =
        types.iter().find(|ty| type_bits & ty.0 != 0).map_or(DeviceType::Custom, |ty| ty.1);
    let name = text(ask(CL_DEVICE_NAME))?;
    let is_simulator = platform == OCLGRIND || platform.contains("Emulation");
    let uuid = ask_extension(device, "cl_khr_device_uuid", CL_DEVICE_UUID_KHR);
    let pci_address = ask_extension(device, "cl_khr_pci_bus_info", CL_DEVICE_PCI_BUS_INFO_KHR);
    Ok(DeviceInfo {
        handle: device.expose_provenance(),
        device_type,
        architecture: match device_type {
            DeviceType::Cpu => Architecture::of_host(),
            DeviceType::Gpu => {
                gpu_architecture(device, &name, &extensions).unwrap_or(Architecture::UNKNOWN)
            }
            _ => Architecture::UNKNOWN,
        },
        name,
        vendor: text(ask(CL_DEVICE_VENDOR))?,
        version: text(ask(CL_DEVICE_VERSION))?,
        driver_version: text(ask(CL_DRIVER_VERSION))?,
        uuid: number(uuid).ok().and_then(identity::uuid::<u8>),
        pci_address: number(pci_address).ok().map(identity::pci_address),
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
        aspects: aspects
            .chain([Aspect::Offload])
            .chain(is_simulator.then_some(Aspect::Emulated))
            .collect(),
    })
}

/// Queries a property that an extension defines. A device without the extension is not asked, since
/// its vendor may use the number `name` for something else.
fn ask_extension(device: *mut c_void, extension: &str, name: u32) -> Status<Vec<u8>> {
    match text(get_device_data(device, CL_DEVICE_EXTENSIONS))?.contains(extension) {
        true => get_device_data(device, name),
        false => Err(CL_INVALID_VALUE),
    }
}

/// A GPU's architecture. NVIDIA and Intel each have an extension for it, and AMD uses it as the
/// device's name.
fn gpu_architecture(device: *mut c_void, name: &str, extensions: &str) -> Status<Architecture> {
    let ask = |name| number(get_device_data(device, name));
    Ok(if extensions.contains("cl_nv_device_attribute_query") {
        Architecture::from_compute_capability(
            ask(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV)?,
            ask(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV)?,
        )
    } else if extensions.contains("cl_intel_device_attribute_query") {
        Architecture::from_intel_ip_version(ask(CL_DEVICE_IP_VERSION_INTEL)?)
    } else {
        Architecture::from_gfx_name(name)
    })
}

/// The deepest nesting of branches that a kernel may have on llvmpipe, Mesa's software device. llvmpipe has
/// room for 80 levels, and uses a few itself.
const LLVMPIPE_MAX_DEPTH: usize = 76;

/// The most SIMD lanes that llvmpipe uses. It keeps a work-item's arrays on the thread's stack once for
/// each lane, however small the group is, so a work-item gets only this fraction of the stack.
const LLVMPIPE_MAX_LANES: usize = 16;

const RUSTICL: &str = "rusticl";

fn is_llvmpipe(platform: &PlatformInfo, device: &DeviceInfo) -> bool {
    platform.name == RUSTICL && device.name.starts_with("llvmpipe")
}

/// The most stack that a group may take as loops. Intel's driver gives its threads several times as much.
const MAX_LOOP_STACK: usize = 1 << 20;

fn target_of(platform: &PlatformInfo, device: &DeviceInfo, extensions: &str) -> TargetInfo {
    let is_llvmpipe = is_llvmpipe(platform, device);
    let has_sub_groups = has_sub_groups(&platform.name, extensions);
    // Among drivers for a CPU, PoCL and Intel's vectorise loops.
    let vectorises_loops =
        device.device_type == DeviceType::Cpu && (platform.name == POCL || has_sub_groups);
    let target = TargetInfo {
        has_sub_groups,
        is_cpu: device.device_type == DeviceType::Cpu,
        group_loops: vectorises_loops.then(|| GroupLoops {
            max_group_size: device.max_work_group_size,
            max_stack_bytes: stack::default_size().map_or(0, |size| size / 2).min(MAX_LOOP_STACK),
            has_f16c: false,
        }),
        faults: DriverFaults {
            drops_narrowing: platform.name == RUSTICL,
            loads_without_a_mask: is_llvmpipe,
            max_depth: is_llvmpipe.then_some(LLVMPIPE_MAX_DEPTH),
            ..DriverFaults::default()
        },
        ..TargetInfo::new(Dialect::OpenClC)
    };
    target.with_usual_faults()
}

pub struct ClDevice {
    platform: Handle,
    handle: Handle,
    has_compiler: bool,
    target: TargetInfo,
    traps_division: bool,
    is_llvmpipe: bool,
    /// Whether the device's compiler takes the option for correctly rounded `/` and `sqrt`.
    pub rounds_correctly: bool,
    /// Whether the device reaches the host's memory across a bus.
    is_discrete: bool,
    svm_capabilities: u64,
    /// The format of the ahead-of-time machine code that the driver loads. NVIDIA's and AMD's
    /// drivers take none, since our images for those GPUs follow CUDA's and HIP's conventions.
    native_format: Option<ImageFormat>,
    pub takes_spirv: bool,
    pub pocl: PoclFaults,
    /// An exit hook that is renewed after each build, so that the wait at exit runs before the destructors
    /// of statics that the build created. PoCL's threads still use those statics as launches start.
    pub builds: ExitHook,
}

impl ClDevice {
    fn new(platform: &PlatformInfo, device: &DeviceInfo) -> Status<Self> {
        let ask = |name| get_device_data(raw(device.handle), name);
        let floats: u64 = number(ask(CL_DEVICE_SINGLE_FP_CONFIG))?;
        let native_format = match (platform.name.starts_with(INTEL), device.device_type) {
            (true, DeviceType::Cpu) => Some(ImageFormat::IntelCpu),
            (true, DeviceType::Gpu) => Some(ImageFormat::IntelGpu),
            _ => None,
        };
        Ok(Self {
            platform: platform.handle,
            handle: device.handle,
            has_compiler: number::<u32>(ask(CL_DEVICE_COMPILER_AVAILABLE))? != 0,
            target: target_of(platform, device, &text(ask(CL_DEVICE_EXTENSIONS))?),
            traps_division: platform.name == POCL && device.device_type == DeviceType::Cpu,
            // Intel's driver reports correct rounding only for GPUs with f64, though its compiler
            // can do it for all.
            rounds_correctly: floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT != 0
                || native_format == Some(ImageFormat::IntelGpu),
            is_discrete: device.device_type != DeviceType::Cpu
                && number::<u32>(ask(CL_DEVICE_HOST_UNIFIED_MEMORY)).unwrap_or(0) == 0,
            svm_capabilities: number(ask(CL_DEVICE_SVM_CAPABILITIES)).unwrap_or(0),
            native_format,
            is_llvmpipe: is_llvmpipe(platform, device),
            takes_spirv: takes_spirv(device.handle),
            pocl: PoclFaults::of(&platform.name, &device.driver_version),
            builds: ExitHook::default(),
        })
    }

    pub fn of(device: &BackendDevice) -> Result<&'static Self> {
        device.downcast(BACKEND)
    }
}

impl DeviceImpl for ClDevice {
    fn create_context(&self) -> Result<Box<dyn ContextImpl>> {
        Ok(Box::new(ClContext::create(self.platform, self.handle).or_cannot("create a context")?))
    }

    fn free_memory(&self) -> Option<u64> {
        let (extension, name) = ("cl_amd_device_attribute_query", CL_DEVICE_GLOBAL_FREE_MEMORY_AMD);
        // AMD's query gives the total free memory and then the largest free block, both in
        // kibibytes.
        let free = numbers(Call::FollowUp.run(|| ask_extension(raw(self.handle), extension, name)))
            .ok()?;
        Some(*free.first()? as u64 * 1024)
    }

    fn property(&self, property: Property) -> Option<u64> {
        properties::property(self.handle, property)
    }

    fn text_property(&self, property: TextProperty) -> Option<String> {
        properties::text_property(self.platform, self.handle, property)
    }

    fn check_compiler(&self) -> Result<()> {
        if self.has_compiler {
            return chosen_dialect(self).map(drop);
        }
        let message =
            "cannot compile kernels: the device's driver has no compiler. Use another device.";
        Err(Error::of(BACKEND, Errc::Build, message))
    }

    fn takes(&self, format: ImageFormat) -> bool {
        match format {
            ImageFormat::Spirv => self.has_compiler && self.takes_spirv,
            _ => self.native_format == Some(format),
        }
    }

    /// Pointers need shared virtual memory. Host and shared placements need the fine-grained kind,
    /// which is the only one that the host may touch without mapping it.
    fn has_pointers_to(&self, placement: Placement) -> bool {
        let grain = match placement {
            Placement::Device => CL_DEVICE_SVM_COARSE_GRAIN_BUFFER,
            _ => CL_DEVICE_SVM_FINE_GRAIN_BUFFER,
        };
        self.svm_capabilities & grain != 0
    }

    fn traps_division(&self) -> bool {
        self.traps_division
    }

    /// Atomics that cross a bus may be lost, so a discrete device has none in host memory. Shared
    /// memory stays on the host only if it is fine-grained virtual memory. Otherwise it is an
    /// ordinary buffer, which the driver moves to the device.
    fn has_atomics_in(&self, placement: Placement) -> bool {
        match placement {
            Placement::Host => !self.is_discrete,
            Placement::Shared => !self.is_discrete || !self.has_pointers_to(placement),
            _ => true,
        }
    }

    /// An invalid `SYCL_OPENCL_LANGUAGE` gives OpenCL C here. `check_compiler` reports the error before any
    /// code is compiled.
    fn target(&self) -> TargetInfo {
        TargetInfo {
            dialect: chosen_dialect(self).unwrap_or(Dialect::OpenClC),
            ..self.target.clone()
        }
    }

    fn worker_stack_size(&self) -> Option<usize> {
        // Intel's CPU runtime chooses the size of its threads' stacks itself.
        let size =
            stack::default_size().filter(|_| self.native_format != Some(ImageFormat::IntelCpu))?;
        Some(if self.is_llvmpipe { size / LLVMPIPE_MAX_LANES } else { size })
    }
}
