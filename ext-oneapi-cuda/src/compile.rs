//! Finds NVRTC and compiles with it. It needs no driver and no device.

use std::ffi::{CStr, CString, c_char};
use std::path::{Path, PathBuf};
use std::ptr;
use std::sync::OnceLock;

use sycl_core::{Errc, Error, Result};
use sycl_driver::library::{
    Library, Search, entries_starting_with, folders_in, python_package_folders,
};

use crate::BACKEND;
use crate::sys::nvrtc::*;

/// The first NVRTC whose name has only its major version.
const OLDEST_PLAIN_MAJOR: i32 = 12;

struct Nvrtc {
    library: NvrtcLibrary,
    /// Compute capabilities, as 90 for 9.0.
    architectures: Vec<i32>,
    version: (i32, i32),
}

/// Succeeds if an NVRTC is installed whose output suits a driver for CUDA `driver_major`.
pub fn check_available(driver_major: i32) -> Result<()> {
    let unavailable =
        |why| Error::of(BACKEND, Errc::Build, format!("cannot compile kernels: {why}"));
    nvrtc(driver_major).map(drop).map_err(unavailable)
}

/// Compiles CUDA C++ to a cubin for `architecture` (90 for 9.0), or to PTX if NVRTC is too old to
/// know it.
pub fn compile(name: &str, source: &str, architecture: u32, driver_major: i32) -> Result<Vec<u8>> {
    nvrtc(driver_major).and_then(|nvrtc| nvrtc.compile(source, architecture.cast_signed())).map_err(
        |why| Error::of(BACKEND, Errc::Build, format!("cannot compile kernel `{name}`: {why}")),
    )
}

fn nvrtc(driver_major: i32) -> Result<&'static Nvrtc, String> {
    static NVRTC: OnceLock<Result<Nvrtc, String>> = OnceLock::new();
    NVRTC.get_or_init(|| Nvrtc::load(driver_major)).as_ref().map_err(Clone::clone)
}

/// Newest first. A driver cannot load what a later major version compiles.
fn file_names(driver_major: i32) -> Vec<String> {
    let plain = (OLDEST_PLAIN_MAJOR..=driver_major).rev();
    if cfg!(windows) {
        plain
            .map(|major| format!("nvrtc64_{major}0_0.dll"))
            .chain(["nvrtc64_112_0.dll".into()])
            .collect()
    } else {
        plain
            .map(|major| format!("libnvrtc.so.{major}"))
            .chain(["libnvrtc.so.11.2".into()])
            .collect()
    }
}

/// The library folders of toolkits, conda environments and pip wheels.
fn folders() -> Vec<PathBuf> {
    let mut roots = folders_in(&["CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"]);
    roots.extend(entries_starting_with(Path::new("/usr/local"), "cuda"));
    roots.push("/opt/cuda".into());
    for packages in python_package_folders() {
        // `nvidia/cu13`, and before that `nvidia/cuda_nvrtc`.
        roots.extend(entries_starting_with(&packages.join("nvidia"), "cu"));
    }
    roots.iter().flat_map(|root| ["lib64", "lib", "bin"].map(|folder| root.join(folder))).collect()
}

impl Nvrtc {
    fn load(driver_major: i32) -> Result<Self, String> {
        let search = Search {
            title: "NVRTC",
            variable: "SYCL_NVRTC_LIBRARY",
            names: &file_names(driver_major),
            folders: &folders(),
            install: "Install the CUDA toolkit or the nvidia-cuda-nvrtc wheel",
        };
        // SAFETY: a library with these symbols is NVRTC, whose types the bindings have.
        let (library, path) =
            search.load(|library| unsafe { NvrtcLibrary::from_library(library) })?;
        let mut nvrtc = Self { library, architectures: Vec::new(), version: (0, 0) };
        let mut count = 0;
        // SAFETY: each call gets room for what it writes.
        unsafe {
            let (major, minor) = &mut nvrtc.version;
            nvrtc.library.nvrtcVersion(major, minor);
            nvrtc.check(nvrtc.library.nvrtcGetNumSupportedArchs(&raw mut count))?;
            let mut architectures = vec![0; count.unsigned_abs() as usize];
            nvrtc.check(nvrtc.library.nvrtcGetSupportedArchs(architectures.as_mut_ptr()))?;
            nvrtc.architectures = architectures;
        }
        nvrtc.load_builtins_beside(&path);
        Ok(nvrtc)
    }

    /// NVRTC opens this companion by its bare name, which fails outside the loader's own folders
    /// unless it is loaded already.
    fn load_builtins_beside(&self, nvrtc: &Path) {
        let (major, minor) = self.version;
        let builtins = nvrtc.with_file_name(format!("libnvrtc-builtins.so.{major}.{minor}"));
        // SAFETY: it is part of the NVRTC that is loaded already. If it is missing, compiling says so.
        std::mem::forget(unsafe { Library::new(&builtins) });
    }

    fn check(&self, status: nvrtcResult) -> Result<(), String> {
        if status == NVRTC_SUCCESS {
            return Ok(());
        }
        // SAFETY: NVRTC returns a static C string for any status.
        let name = unsafe { CStr::from_ptr(self.library.nvrtcGetErrorString(status)) };
        Err(format!(
            "NVRTC {}.{} returned {}.",
            self.version.0,
            self.version.1,
            name.to_string_lossy()
        ))
    }

    fn compile(&self, source: &str, architecture: i32) -> Result<Vec<u8>, String> {
        let Some(&known) = self.architectures.iter().filter(|&&known| known <= architecture).max()
        else {
            return Err(format!(
                "NVRTC {}.{} no longer supports sm_{architecture}. Set SYCL_NVRTC_LIBRARY to an older one.",
                self.version.0, self.version.1
            ));
        };
        let is_exact = known == architecture;
        let target =
            format!("--gpu-architecture={}_{known}\0", if is_exact { "sm" } else { "compute" });
        // Rust never fuses a multiplication with an addition.
        let options = [target.as_ptr().cast(), c"--fmad=false".as_ptr()];
        let source = CString::new(source).map_err(|_| "the source contains a zero byte.")?;

        let library = &self.library;
        let mut program = Program { nvrtc: self, handle: ptr::null_mut() };
        // SAFETY: every string ends in a zero, and the counts are the arrays' lengths.
        let status = unsafe {
            let (handle, name, none) =
                (&raw mut program.handle, c"kernel.cu".as_ptr(), ptr::null());
            self.check(library.nvrtcCreateProgram(handle, source.as_ptr(), name, 0, none, none))?;
            library.nvrtcCompileProgram(program.handle, options.len() as i32, options.as_ptr())
        };
        if let Err(why) = self.check(status) {
            let log = program.output(library.nvrtcGetProgramLogSize, library.nvrtcGetProgramLog)?;
            let log = String::from_utf8_lossy(&log);
            let log = log.trim_end_matches(['\0', '\n']);
            return Err(format!(
                "{why} Set SYCL_DUMP to a folder to see the source. Its log:\n{log}"
            ));
        }
        if is_exact {
            program.output(library.nvrtcGetCUBINSize, library.nvrtcGetCUBIN)
        } else {
            program.output(library.nvrtcGetPTXSize, library.nvrtcGetPTX)
        }
    }
}

struct Program<'a> {
    nvrtc: &'a Nvrtc,
    handle: nvrtcProgram,
}

impl Program<'_> {
    /// One of the program's outputs, through its pair of functions.
    fn output(
        &self,
        size_of: unsafe extern "C" fn(nvrtcProgram, *mut usize) -> nvrtcResult,
        copy_to: unsafe extern "C" fn(nvrtcProgram, *mut c_char) -> nvrtcResult,
    ) -> Result<Vec<u8>, String> {
        let mut size = 0;
        // SAFETY: the program is alive, and the buffer has the size that NVRTC asked for.
        unsafe {
            self.nvrtc.check(size_of(self.handle, &raw mut size))?;
            let mut bytes = vec![0_u8; size.max(1)];
            self.nvrtc.check(copy_to(self.handle, bytes.as_mut_ptr().cast()))?;
            Ok(bytes)
        }
    }
}

impl Drop for Program<'_> {
    fn drop(&mut self) {
        if !self.handle.is_null() {
            // SAFETY: the program is ours.
            unsafe { self.nvrtc.library.nvrtcDestroyProgram(&raw mut self.handle) };
        }
    }
}
