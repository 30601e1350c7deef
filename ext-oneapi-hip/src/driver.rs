//! Loads and starts the HIP runtime, and turns its status codes into errors.

#![allow(non_upper_case_globals, reason = "HIP names its constants so")]

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use sycl_core::{Errc, Error, Result};
use sycl_driver::library::{
    Library, Search, entries_starting_with, folders_in, optional, python_package_folders,
};
use sycl_driver::raw::text_at;
use sycl_driver::status::{Calls, Failure};
use sycl_driver::stream::CAPTURE_CURE;
use sycl_driver::{call, fetch};

use crate::BACKEND;
use crate::sys::hip::*;
use crate::sys::r0600::hipGetDevicePropertiesR0600_t;

/// The major versions of HIP that the backend accepts, newest first. An unknown one is refused,
/// since it may change a layout that the bindings rely on.
pub const MAJOR_VERSIONS: [i32; 3] = [7, 6, 5];

pub const NO_DEVICE: &str = "There is no device. Check `rocminfo`, HIP_VISIBLE_DEVICES, and that \
                             you can open /dev/kfd.";

pub struct Driver {
    pub library: HipLibrary,
    /// `hipGetDeviceProperties` with the layout of HIP 5, and with that of HIP 6 and later.
    pub properties_5: hipGetDeviceProperties_t,
    pub properties_6: hipGetDevicePropertiesR0600_t,
    pub device_uuid: hipDeviceGetUuid_t,
    pub function_name: hipKernelNameRef_t,
    /// HIP's major and minor version.
    pub version: (i32, i32),
    pub path: PathBuf,
}

/// The HIP library, loaded but not started. That is enough to compile on a machine with no GPU.
pub fn loaded() -> Result<&'static Driver> {
    static DRIVER: OnceLock<Result<Driver>> = OnceLock::new();
    DRIVER.get_or_init(Driver::load).as_ref().map_err(Clone::clone)
}

/// The HIP library, started. It fails if there is no device.
pub fn driver() -> Result<&'static Driver> {
    static STARTED: OnceLock<Result<()>> = OnceLock::new();
    let driver = loaded()?;
    STARTED.get_or_init(|| driver.start()).clone().map(|()| driver)
}

/// The library folders of ROCm installations, conda environments and pip wheels.
pub fn folders() -> Vec<PathBuf> {
    let mut roots = folders_in(&["ROCM_PATH", "HIP_PATH", "CONDA_PREFIX"]);
    roots.push("/opt/rocm".into());
    roots.extend(entries_starting_with(Path::new("/opt"), "rocm-"));
    roots.extend(python_package_folders().iter().map(|packages| packages.join("_rocm_sdk_core")));
    roots.iter().flat_map(|root| ["lib", "lib64", "bin"].map(|folder| root.join(folder))).collect()
}

impl Driver {
    fn load() -> Result<Self> {
        let versioned = MAJOR_VERSIONS.map(|major| match cfg!(windows) {
            true => format!("amdhip64_{major}.dll"),
            false => format!("libamdhip64.so.{major}"),
        });
        let plain = if cfg!(windows) { "amdhip64.dll" } else { "libamdhip64.so" };
        let search = Search {
            title: "the HIP runtime",
            variable: "SYCL_HIP_LIBRARY",
            names: &[&versioned[..], &[plain.into()]].concat(),
            folders: &folders(),
            install: "Install ROCm",
        };
        let (mut driver, path) =
            search.load(Self::bind).map_err(|why| Error::of(BACKEND, Errc::Platform, why))?;
        // SAFETY: the call takes no handle.
        let version = unsafe { fetch!(driver, hipRuntimeGetVersion(_)) }.unwrap_or(0);
        (driver.version, driver.path) = ((version / 10_000_000, version / 100_000 % 100), path);
        Ok(driver)
    }

    fn bind(library: Library) -> Result<Self, libloading::Error> {
        // SAFETY: a library with these symbols is HIP, whose types the bindings have.
        unsafe {
            Ok(Self {
                properties_5: optional(&library, "hipGetDeviceProperties"),
                properties_6: optional(&library, "hipGetDevicePropertiesR0600"),
                device_uuid: optional(&library, "hipDeviceGetUuid"),
                function_name: optional(&library, "hipKernelNameRef"),
                library: HipLibrary::from_library(library)?,
                version: (0, 0),
                path: PathBuf::new(),
            })
        }
    }

    fn start(&self) -> Result<()> {
        // SAFETY: the call takes no handle.
        unsafe { call!(self, hipInit(0)) }.map_err(|failure| {
            let cure = match failure.status {
                // HIP 5 reports an invalid device when there is none at all.
                hipErrorInvalidDevice => NO_DEVICE,
                status => diagnose(self, status).1,
            };
            failure.explain(BACKEND, &"start HIP", &self.reason(failure), (Errc::Platform, cure))
        })?;
        let (major, minor) = self.version;
        if !MAJOR_VERSIONS.contains(&major) {
            let message = format!(
                "{} is HIP {major}.{minor}, and this backend knows 5, 6 and 7. Set \
                 SYCL_HIP_LIBRARY to one of those.",
                self.path.display()
            );
            return Err(Error::of(BACKEND, Errc::Platform, message));
        }
        Ok(())
    }

    fn reason(&self, Failure { status, .. }: Failure) -> String {
        // SAFETY: HIP returns a static C string for any status.
        let name = unsafe { text_at(self.library.hipGetErrorName(status)) };
        format!("{} ({status})", name.as_deref().unwrap_or("an error"))
    }
}

impl Calls for Driver {
    #[cold]
    fn error(&self, action: &dyn Display, failure: Failure) -> Error {
        failure
            .explain(BACKEND, action, &self.reason(failure), diagnose(self, failure.status))
            .with_drivers_exit(failure.status == hipErrorDeinitialized)
    }

    fn is_sticky(&self, status: hipError_t) -> bool {
        [hipErrorIllegalAddress, hipErrorLaunchTimeOut, hipErrorAssert, hipErrorLaunchFailure]
            .contains(&status)
    }

    /// Clears the thread's last error, or the application's `hipGetLastError` would report our failure as
    /// its own. HIP does not record `hipErrorNotReady` as the last error, so clearing after that status
    /// would only lose an earlier error of the application's.
    fn after_failure(&self, status: hipError_t) {
        if status != hipErrorNotReady {
            // SAFETY: the call takes no argument.
            unsafe { self.library.hipGetLastError() };
        }
    }
}

/// The error code for a status, and what the user can do about it.
fn diagnose(driver: &Driver, status: hipError_t) -> (Errc, &'static str) {
    match status {
        hipErrorNoDevice => (Errc::Platform, NO_DEVICE),
        hipErrorInsufficientDriver => {
            (Errc::Platform, "The amdgpu kernel module is older than ROCm. Update it.")
        }
        hipErrorDeinitialized => Error::DRIVERS_EXIT,
        hipErrorOutOfMemory => (
            Errc::MemoryAllocation,
            "Drop buffers, use smaller ones, or check `rocm-smi` for other users of the device.",
        ),
        hipErrorInvalidImage
        | hipErrorNoBinaryForGpu
        | hipErrorInvalidKernelFile
        | hipErrorSharedObjectInitFailed => (
            Errc::Build,
            "The code is not valid for this GPU. Compile it for the device's version, with this \
             ROCm.",
        ),
        hipErrorInvalidValue
        | hipErrorInvalidDevice
        | hipErrorInvalidDevicePointer
        | hipErrorInvalidHandle
        | hipErrorContextIsDestroyed => {
            (Errc::Invalid, "Check that every imported handle is alive and of this device.")
        }
        hipErrorInvalidConfiguration => (Errc::NdRange, "Use a smaller range or smaller groups."),
        hipErrorNotSupported => (Errc::FeatureNotSupported, "Use a newer ROCm or device."),
        hipErrorStreamCaptureUnsupported..=hipErrorCapturedEvent => (Errc::Invalid, CAPTURE_CURE),
        _ if driver.is_sticky(status) => (
            Errc::Runtime,
            "Earlier work crashed the device, and only a new process can use it again. \
             AMD_SERIALIZE_KERNEL=3 with AMD_LOG_LEVEL=3 finds the kernel.",
        ),
        _ => (Errc::Runtime, "AMD's HIP manual explains the code."),
    }
}
