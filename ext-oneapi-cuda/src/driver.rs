//! Loads and starts the driver, and turns its status codes into errors.

use std::ffi::c_char;
use std::fmt::Display;
use std::ptr;
use std::sync::OnceLock;

use sycl_core::{Errc, Error, Result};
use sycl_driver::library::{Library, Search, optional};
use sycl_driver::raw::text_at;
use sycl_driver::status::{Calls, Failure};
use sycl_driver::stream::CAPTURE_CURE;
use sycl_driver::{call, fetch};

use crate::BACKEND;
use crate::sys::cuda::*;

pub struct Driver {
    pub library: CudaLibrary,
    /// Instantiates a graph. Drivers before CUDA 11.4 lack it.
    pub instantiate: cuGraphInstantiateWithFlags_t,
    /// Drivers before CUDA 11.8 lack this function.
    pub launch_ex: cuLaunchKernelEx_t,
    /// Drivers before CUDA 11.4 lack this function.
    pub device_uuid: cuDeviceGetUuid_v2_t,
    /// Drivers before CUDA 12.3 lack this function.
    pub function_name: cuFuncGetName_t,
    /// Drivers before CUDA 12.4 lack this function.
    pub parameter_info: cuFuncGetParamInfo_t,
    /// The newest CUDA that the driver supports, as major and minor.
    pub version: (i32, i32),
}

pub fn driver() -> Result<&'static Driver> {
    static DRIVER: OnceLock<Result<Driver>> = OnceLock::new();
    DRIVER.get_or_init(Driver::start).as_ref().map_err(Clone::clone)
}

impl Driver {
    fn start() -> Result<Self> {
        let names: &[&str] =
            if cfg!(windows) { &["nvcuda.dll"] } else { &["libcuda.so.1", "libcuda.so"] };
        let search = Search {
            title: "the CUDA driver",
            variable: "SYCL_CUDA_LIBRARY",
            names: &names.iter().map(ToString::to_string).collect::<Vec<_>>(),
            // The folders in which containers and WSL mount the driver.
            folders: &["/usr/local/nvidia/lib64".into(), "/usr/lib/wsl/lib".into()],
            install: "Install NVIDIA's driver",
        };
        let (mut driver, _) =
            search.load(Self::bind).map_err(|why| Error::of(BACKEND, Errc::Platform, why))?;
        // SAFETY: neither call takes a handle.
        match unsafe {
            call!(driver, cuInit(0)).and_then(|()| fetch!(driver, cuDriverGetVersion(_)))
        } {
            Ok(version) => {
                driver.version = (version / 1000, version % 1000 / 10);
                Ok(driver)
            }
            Err(failure) => {
                let message = driver.error(&"start the driver", failure).to_string();
                // A driver that failed to start may still have started threads, so it must stay
                // loaded.
                std::mem::forget(driver);
                Err(Error::new(Errc::Platform, message))
            }
        }
    }

    fn bind(library: Library) -> Result<Self, libloading::Error> {
        // SAFETY: a library with these symbols is the CUDA driver, whose types the bindings have.
        unsafe {
            Ok(Self {
                instantiate: optional(&library, "cuGraphInstantiateWithFlags"),
                launch_ex: optional(&library, "cuLaunchKernelEx"),
                device_uuid: optional(&library, "cuDeviceGetUuid_v2"),
                function_name: optional(&library, "cuFuncGetName"),
                parameter_info: optional(&library, "cuFuncGetParamInfo"),
                library: CudaLibrary::from_library(library)?,
                version: (0, 0),
            })
        }
    }
}

impl Calls for Driver {
    #[cold]
    fn error(&self, action: &dyn Display, failure: Failure) -> Error {
        let status = failure.status;
        let ask = |describe: unsafe extern "C" fn(CUresult, *mut *const c_char) -> CUresult| {
            let mut text = ptr::null();
            // SAFETY: on success the driver stores a pointer to a static C string.
            unsafe { (describe(status, &raw mut text) == CUDA_SUCCESS).then(|| text_at(text))? }
        };
        // The toolkit's stub library names no status, and nor does a driver that has shut down.
        let name = ask(self.library.cuGetErrorName).unwrap_or("an error".into());
        let text = ask(self.library.cuGetErrorString).map_or(String::new(), |it| format!(": {it}"));
        let reason = format_args!("{name} ({status}){text}");
        let error = failure.explain(BACKEND, action, &reason, diagnose(self, status));
        error.with_drivers_exit(status == CUDA_ERROR_DEINITIALIZED)
    }

    fn is_sticky(&self, status: CUresult) -> bool {
        matches!(
            status,
            CUDA_ERROR_ECC_UNCORRECTABLE
                | CUDA_ERROR_ILLEGAL_ADDRESS
                | CUDA_ERROR_LAUNCH_TIMEOUT
                | CUDA_ERROR_ASSERT
                | CUDA_ERROR_CONTAINED
                | CUDA_ERROR_TENSOR_MEMORY_LEAK
                | CUDA_ERROR_MPS_CLIENT_TERMINATED
                | CUDA_ERROR_EXTERNAL_DEVICE
                | CUDA_ERROR_HARDWARE_STACK_ERROR..=CUDA_ERROR_LAUNCH_FAILED
        )
    }
}

/// The error code for a status, and what the user can do about it.
fn diagnose(driver: &Driver, status: CUresult) -> (Errc, &'static str) {
    match status {
        CUDA_ERROR_STUB_LIBRARY => (
            Errc::Platform,
            "The library is the toolkit's stub, which is only for linking. Install NVIDIA's \
             driver, and take the `stubs` folder off the library path.",
        ),
        CUDA_ERROR_NO_DEVICE => {
            (Errc::Platform, "There is no device. Check `nvidia-smi` and CUDA_VISIBLE_DEVICES.")
        }
        CUDA_ERROR_SYSTEM_DRIVER_MISMATCH | CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE => (
            Errc::Platform,
            "The library and the kernel module differ in version. Reboot, or reinstall the driver.",
        ),
        CUDA_ERROR_DEINITIALIZED => Error::DRIVERS_EXIT,
        CUDA_ERROR_OUT_OF_MEMORY => (
            Errc::MemoryAllocation,
            "Drop buffers, use smaller ones, or check `nvidia-smi` for other users of the device.",
        ),
        CUDA_ERROR_INVALID_IMAGE
        | CUDA_ERROR_INVALID_PTX
        | CUDA_ERROR_NO_BINARY_FOR_GPU
        | CUDA_ERROR_UNSUPPORTED_PTX_VERSION => (
            Errc::Build,
            "The code is not valid for this GPU, or its compiler is newer than the driver. Compile \
             it for this GPU, update the driver, or set SYCL_NVRTC_LIBRARY to an older NVRTC.",
        ),
        CUDA_ERROR_INVALID_VALUE
        | CUDA_ERROR_INVALID_DEVICE
        | CUDA_ERROR_INVALID_CONTEXT
        | CUDA_ERROR_INVALID_HANDLE
        | CUDA_ERROR_CONTEXT_IS_DESTROYED => {
            (Errc::Invalid, "Check that every imported handle is alive and of this context.")
        }
        CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES => {
            (Errc::Runtime, "Use smaller work-groups, and check the arguments' sizes.")
        }
        CUDA_ERROR_NOT_SUPPORTED => (Errc::FeatureNotSupported, "Use a newer driver or device."),
        CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED..=CUDA_ERROR_CAPTURED_EVENT => {
            (Errc::Invalid, CAPTURE_CURE)
        }
        _ if driver.is_sticky(status) => (
            Errc::Runtime,
            "Earlier work ruined the context, and only a new process can use it again. \
             `compute-sanitizer` finds the kernel.",
        ),
        _ => (Errc::Runtime, "NVIDIA's driver API manual explains the code."),
    }
}
