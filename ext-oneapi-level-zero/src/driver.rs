//! Loads and starts the loader, and turns its status codes into errors.

use std::fmt::Display;
use std::ptr::null_mut;
use std::sync::OnceLock;

use sycl_core::hal::Handle;
use sycl_core::{Errc, Error, Result};
use sycl_driver::call;
use sycl_driver::library::{Library, Search, folders_in, optional};
use sycl_driver::raw::exposed;
use sycl_driver::status::{Calls, Failure, Status, check};

use crate::BACKEND;
use crate::structure::blank;
use crate::sys::ze::*;

pub const NO_DEVICE: &str = "There is no device. Install Intel's GPU driver (Debian: \
                             libze-intel-gpu1), and check ZE_AFFINITY_MASK and that you can open \
                             /dev/dri.";

pub struct Loader {
    pub library: ZeLibrary,
    /// Loaders before API 1.10 lack this function.
    init_drivers: zeInitDrivers_t,
    /// Loaders before API 1.3 lack this function.
    pub pci_properties: zeDevicePciGetPropertiesExt_t,
    /// Loaders before API 1.6 lack this function.
    pub synchronize_list: zeCommandListHostSynchronize_t,
    /// Loaders before API 1.9 lack this function, `list_ordinal` and `list_is_immediate`.
    pub queue_ordinal: zeCommandQueueGetOrdinal_t,
    pub list_ordinal: zeCommandListGetOrdinal_t,
    pub list_is_immediate: zeCommandListIsImmediate_t,
}

pub fn loader() -> Result<&'static Loader> {
    static LOADER: OnceLock<Result<Loader>> = OnceLock::new();
    LOADER.get_or_init(Loader::load).as_ref().map_err(Clone::clone)
}

/// Asks `query` for a count, and then for that many elements, which start as `blank`.
pub fn list<T: Clone>(blank: T, query: impl Fn(*mut u32, *mut T) -> Status) -> Status<Vec<T>> {
    let mut count = 0;
    query(&raw mut count, null_mut())?;
    let mut elements = vec![blank; count as usize];
    if count > 0 {
        query(&raw mut count, elements.as_mut_ptr())?;
    }
    elements.truncate(count as usize);
    Ok(elements)
}

/// Asks `query` for the size of a text, and then for the text, which ends in a zero.
pub fn text(query: impl Fn(*mut usize, *mut std::ffi::c_char) -> Status) -> Status<Vec<u8>> {
    let mut size = 0;
    query(&raw mut size, null_mut())?;
    let mut bytes = vec![0_u8; size + 1];
    query(&raw mut size, bytes.as_mut_ptr().cast()).map(|()| bytes)
}

impl Calls for Loader {
    fn error(&self, action: &dyn Display, failure: Failure) -> Error {
        error(action, failure)
    }

    fn is_sticky(&self, status: ze_result_t) -> bool {
        matches!(status, ZE_RESULT_ERROR_DEVICE_LOST | ZE_RESULT_ERROR_DEVICE_REQUIRES_RESET)
    }
}

impl Loader {
    fn load() -> Result<Self> {
        let names: &[String] = match cfg!(windows) {
            true => &["ze_loader.dll".into()],
            false => &["libze_loader.so.1".into(), "libze_loader.so".into()],
        };
        let folders = folders_in(&["CONDA_PREFIX"]).into_iter().map(|prefix| prefix.join("lib"));
        let search = Search {
            title: "the Level Zero loader",
            variable: "SYCL_LEVEL_ZERO_LIBRARY",
            names,
            folders: &folders.collect::<Vec<_>>(),
            install: "Install it (Debian: libze1) with Intel's GPU driver",
        };
        let loaded = search.load(Self::bind);
        loaded.map(|(loader, _)| loader).map_err(|why| Error::of(BACKEND, Errc::Platform, why))
    }

    fn bind(library: Library) -> Result<Self, libloading::Error> {
        // SAFETY: a library with these symbols is the loader, whose types the bindings have.
        unsafe {
            Ok(Self {
                init_drivers: optional(&library, "zeInitDrivers"),
                pci_properties: optional(&library, "zeDevicePciGetPropertiesExt"),
                synchronize_list: optional(&library, "zeCommandListHostSynchronize"),
                queue_ordinal: optional(&library, "zeCommandQueueGetOrdinal"),
                list_ordinal: optional(&library, "zeCommandListGetOrdinal"),
                list_is_immediate: optional(&library, "zeCommandListIsImmediate"),
                library: ZeLibrary::from_library(library)?,
            })
        }
    }

    /// Starts the GPU drivers, and returns their handles. It falls back from `zeInitDrivers` to
    /// `zeInit`, which is all that older loaders and drivers know.
    pub fn start_drivers(&self) -> Status<Vec<Handle>> {
        let gpus = ze_init_driver_type_desc_t { flags: ZE_INIT_DRIVER_TYPE_FLAG_GPU, ..blank() };
        // SAFETY: `list` gives each call room for what it writes.
        let drivers = unsafe {
            let newer = self.init_drivers.map(|init| {
                list(null_mut(), |count, to| check("zeInitDrivers", init(count, to, &mut { gpus })))
            });
            match newer {
                Some(Ok(drivers)) if !drivers.is_empty() => drivers,
                _ => {
                    call!(self, zeInit(ZE_INIT_FLAG_GPU_ONLY))?;
                    list(null_mut(), |count, to| call!(self, zeDriverGet(count, to)))?
                }
            }
        };
        Ok(drivers.into_iter().map(exposed).collect())
    }
}

pub trait Explain<T> {
    /// Turns a failure into "cannot `action`", the driver's reason, and the cure.
    fn or_cannot(self, action: impl Display) -> Result<T>;
}

impl<T> Explain<T> for Status<T> {
    #[inline]
    fn or_cannot(self, action: impl Display) -> Result<T> {
        self.map_err(|failure| error(&action, failure))
    }
}

#[cold]
fn error(action: &dyn Display, failure: Failure) -> Error {
    // Level Zero has no function that names a status, so the macro takes the names from the
    // constants.
    macro_rules! diagnose {
        ($($($status:ident)|+ => $code:ident, $cure:expr;)*) => {
            match failure.status {
                $($($status => (stringify!($status), Errc::$code, $cure),)+)*
                _ => ("an error", Errc::Runtime, "The Level Zero specification explains the code."),
            }
        };
    }
    let (name, code, cure) = diagnose! {
        ZE_RESULT_ERROR_UNINITIALIZED => Platform, NO_DEVICE;
        ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY
        | ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY
        | ZE_RESULT_ERROR_UNSUPPORTED_SIZE
            => MemoryAllocation, "Drop buffers, or use smaller ones.";
        ZE_RESULT_ERROR_MODULE_BUILD_FAILURE
        | ZE_RESULT_ERROR_MODULE_LINK_FAILURE
        | ZE_RESULT_ERROR_INVALID_MODULE_UNLINKED
        | ZE_RESULT_ERROR_INVALID_NATIVE_BINARY
            => Build, "The code must be linked SPIR-V for OpenCL, or a binary for this GPU.";
        ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE
        | ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX
            => KernelArgument, "Check each argument against the kernel's parameters.";
        ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION
            => NdRange, "Use smaller work-groups, or the size that the kernel requires.";
        ZE_RESULT_ERROR_INVALID_ARGUMENT
        | ZE_RESULT_ERROR_INVALID_NULL_HANDLE
        | ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT
        | ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE
            => Invalid, "Check that every imported handle is alive and of this context.";
        ZE_RESULT_ERROR_UNSUPPORTED_FEATURE
        | ZE_RESULT_ERROR_UNSUPPORTED_VERSION
            => FeatureNotSupported, "Use a newer loader and driver.";
        ZE_RESULT_ERROR_DEVICE_LOST
        | ZE_RESULT_ERROR_DEVICE_REQUIRES_RESET
            => Runtime, "Earlier work hung or crashed the device. Check `dmesg`, and start again.";
    };
    let reason = format_args!("{name} ({:#x})", failure.status);
    failure.explain(BACKEND, action, &reason, (code, cure))
}
