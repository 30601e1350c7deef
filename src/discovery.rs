//! Finds the devices of the enabled backends, and chooses among them.

use crate::{Aspect, Backend, Device, DeviceType, Errc, Error, KernelId, Platform, Result};

type Discover = fn() -> Result<Vec<Platform>>;

/// In order of preference: a vendor's own driver comes before its OpenCL.
const ENABLED: &[(Backend, Discover)] = &[
    #[cfg(feature = "cuda")]
    (Backend::ExtOneapiCuda, sycl_ext_oneapi_cuda::platforms),
    #[cfg(feature = "hip")]
    (Backend::ExtOneapiHip, sycl_ext_oneapi_hip::platforms),
    #[cfg(feature = "level-zero")]
    (Backend::ExtOneapiLevelZero, sycl_ext_oneapi_level_zero::platforms),
    #[cfg(feature = "opencl")]
    (Backend::OpenCl, sycl_opencl::platforms),
    (Backend::ExtOneapiNativeCpu, sycl_native_cpu::platforms),
];

/// The backends that this build has, whether or not their drivers are installed.
pub fn backends() -> Vec<Backend> {
    ENABLED.iter().map(|&(backend, _)| backend).collect()
}

/// One backend's platforms. If it has none, the error says why and what to do.
pub fn platforms_of(backend: Backend) -> Result<Vec<Platform>> {
    match ENABLED.iter().find(|enabled| enabled.0 == backend) {
        Some((_, discover)) => discover(),
        None => {
            let message = "this build does not have the backend. `sycl::backends()` lists those \
                           that it has, and the cargo features of `sycl` choose them.";
            Err(Error::of(backend, Errc::Platform, message))
        }
    }
}

/// The platforms of every backend whose driver works. [`platforms_of`] says why one does not.
pub fn platforms() -> Result<Vec<Platform>> {
    Ok(ENABLED.iter().flat_map(|(_, discover)| discover().unwrap_or_default()).collect())
}

/// The devices of all [`platforms`]. The native CPU is always among them, and comes last.
pub fn devices() -> Result<Vec<Device>> {
    Ok(platforms()?.iter().flat_map(Platform::devices).cloned().collect())
}

/// A GPU if one can run kernels, or else an OpenCL CPU, or else the native CPU.
///
/// A device can if it has a compiler, or if images for it are installed.
pub fn default_device() -> Result<Device> {
    let runs_kernels = |device: &Device| device.has_images() || device.check_kernels().is_ok();
    by_preference()?.into_iter().find(runs_kernels).ok_or_else(|| {
        Error::new(Errc::Runtime, "no device can run kernels. `sycl ls --verbose` says why.")
    })
}

/// As [`default_device`], among the devices that pass [`Device::check_kernel`]. If none does, the
/// error gives each one's reason.
pub fn default_device_for(kernel: KernelId) -> Result<Device> {
    let mut message = format!("no device can run kernel `{}`.", kernel.info().instance());
    let mut code = Errc::KernelNotSupported;
    for device in by_preference()? {
        let Err(why) = device.check_kernel(kernel) else { return Ok(device) };
        message += &format!("\n{why}");
        code = if why.code() == Errc::Build { Errc::Build } else { code };
    }
    Err(Error::new(code, message))
}

fn by_preference() -> Result<Vec<Device>> {
    let mut devices = devices()?;
    devices.sort_by_key(|device| match device.device_type() {
        DeviceType::Gpu => 0,
        DeviceType::Cpu if device.has(Aspect::Offload) => 1,
        DeviceType::Cpu => 2,
        _ => 3,
    });
    Ok(devices)
}
