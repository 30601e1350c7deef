//! Checks for the ICD loader, and turns status codes into errors.

use std::fmt::Display;

use bytemuck::Pod;
use cl3::error_codes::*;
use sycl_core::{Errc, Error, Result};
use sycl_driver::library::Search;
use sycl_driver::raw::text_in;

use crate::BACKEND;
use crate::exit::SHUT_DOWN;

/// What `cl3`'s functions return.
pub type Status<T = ()> = Result<T, i32>;

/// Opens the ICD loader before `cl3` does, in order to explain a failure. `cl3` gives no reason.
pub fn open_loader() -> Result<()> {
    let name = if cfg!(windows) {
        "OpenCL.dll"
    } else if cfg!(target_os = "macos") {
        "/System/Library/Frameworks/OpenCL.framework/OpenCL"
    } else {
        "libOpenCL.so.1"
    };
    let search = Search {
        title: "the OpenCL loader",
        variable: "OPENCL_DYLIB_PATH",
        names: &[name.into()],
        folders: &[],
        install: "Install it (Debian: ocl-icd-libopencl1) with a driver for your device",
    };
    let loader = search.load(|library| {
        // SAFETY: the symbol is only looked up. It is one that OpenCL 1.2 added.
        unsafe { library.get::<*const ()>("clEnqueueFillBuffer")? };
        Ok(library)
    });
    loader
        .map(|(library, _path)| std::mem::forget(library))
        .map_err(|why| Error::of(BACKEND, Errc::Platform, why))
}

pub trait Explain<T> {
    /// Turns a status into "cannot `action`", the driver's reason, and the cure.
    fn or_cannot(self, action: impl Display) -> Result<T>;
}

impl<T> Explain<T> for Status<T> {
    #[inline]
    fn or_cannot(self, action: impl Display) -> Result<T> {
        self.map_err(|status| error(&action, status))
    }
}

#[cold]
fn error(action: &dyn Display, status: i32) -> Error {
    let (code, cure) = match status {
        SHUT_DOWN => {
            let (code, cure) = Error::DRIVERS_EXIT;
            let message = format!("cannot {action}: the driver has shut down. {cure}");
            return Error::of(BACKEND, code, message).with_drivers_exit(true);
        }
        CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_OUT_OF_HOST_MEMORY | CL_INVALID_BUFFER_SIZE => {
            (Errc::MemoryAllocation, "Memory ran out. Drop buffers, or use smaller ones.")
        }
        CL_OUT_OF_RESOURCES => (
            Errc::Runtime,
            "The device ran out of memory, or earlier work crashed it. Check imported memory's \
             length.",
        ),
        CL_BUILD_PROGRAM_FAILURE | CL_COMPILER_NOT_AVAILABLE => {
            (Errc::Build, "Correct what the compiler names.")
        }
        CL_INVALID_BUILD_OPTIONS => (Errc::Build, "Check the options."),
        CL_INVALID_BINARY => (Errc::Build, "Use SPIR-V, or a binary from this driver and device."),
        CL_INVALID_ARG_SIZE | CL_INVALID_ARG_VALUE | CL_INVALID_KERNEL_ARGS => (
            Errc::KernelArgument,
            "Check it against the kernel's parameter. Give a literal its type, as in `2.0_f32`.",
        ),
        CL_INVALID_WORK_GROUP_SIZE | CL_INVALID_WORK_ITEM_SIZE => {
            (Errc::NdRange, "Use smaller work-groups, or the size that the kernel requires.")
        }
        CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST => (
            Errc::Event,
            "A command that it depends on failed. Check the events that were imported.",
        ),
        CL_INVALID_GLOBAL_WORK_SIZE => (Errc::NdRange, "Split the launch into smaller ranges."),
        CL_INVALID_CONTEXT
        | CL_INVALID_COMMAND_QUEUE
        | CL_INVALID_EVENT
        | CL_INVALID_MEM_OBJECT => {
            (Errc::Invalid, "Check that every imported handle is alive and of this context.")
        }
        CL_MISALIGNED_SUB_BUFFER_OFFSET => (
            Errc::Invalid,
            "Start it at a multiple of CL_DEVICE_MEM_BASE_ADDR_ALIGN, or pass the whole buffer with an \
             offset.",
        ),
        CL_PROFILING_INFO_NOT_AVAILABLE => (Errc::Profiling, "Use a queue that has profiling on."),
        DLOPEN_FUNCTION_NOT_AVAILABLE => {
            (Errc::FeatureNotSupported, "Install a newer OpenCL loader.")
        }
        _ => (Errc::Runtime, "The OpenCL specification explains the code."),
    };
    let message =
        format!("cannot {action}: the driver returned {} ({status}). {cure}", error_text(status));
    Error::of(BACKEND, code, message)
}

/// The answer to an information query, as a number or a handle's bits.
pub fn number<T: Pod>(answer: Status<Vec<u8>>) -> Status<T> {
    bytemuck::try_pod_read_unaligned(&answer?).map_err(|_| CL_INVALID_VALUE)
}

/// The answer to an information query, as a list of sizes or of handles' bits.
pub fn numbers(answer: Status<Vec<u8>>) -> Status<Vec<usize>> {
    Ok(answer?.as_chunks().0.iter().map(|bytes| usize::from_ne_bytes(*bytes)).collect())
}

/// The answer to an information query, as text.
pub fn text(answer: Status<Vec<u8>>) -> Status<String> {
    Ok(text_in(&answer?))
}
