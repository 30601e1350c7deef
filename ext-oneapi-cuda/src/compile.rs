//! Finds NVRTC and compiles with it. It needs no driver and no device.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString};
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use sycl_core::Result;
use sycl_core::hal::{Dump, LaunchPlan, lock};
use sycl_driver::library::{
    Library, Search, entries_starting_with, file_identity, folders_in, python_package_folders,
};
use sycl_driver::rtc::{Output, Rtc, cannot_compile};

use crate::BACKEND;
use crate::headers::{LIBCUDACXX, toolkit_include_folders};
use crate::sys::nvrtc::*;

/// The first major version whose library is named by that number alone. Version 11 is
/// `libnvrtc.so.11.2`.
const OLDEST_PLAIN_MAJOR: i32 = 12;

/// The newest major version of NVRTC that suits a GPU and its driver. A driver cannot load what a later
/// version compiles. NVRTC 12 starts at sm_50, and 13 at sm_75.
fn newest_major(architecture: u32, driver_major: i32) -> i32 {
    match architecture {
        ..50 => driver_major.min(11),
        50..75 => driver_major.min(12),
        _ => driver_major,
    }
}

struct Nvrtc {
    library: NvrtcLibrary,
    path: PathBuf,
    rtc: Rtc<_nvrtcProgram>,
    /// The compute capabilities that this NVRTC can compile for, as 90 for 9.0.
    architectures: Vec<i32>,
}

/// A text that tells the NVRTC for this GPU and driver from other versions, for the kernel cache's keys. It
/// fails if no NVRTC is installed, and the error says that `what` cannot be compiled.
pub fn identity(what: &dyn Display, architecture: u32, driver_major: i32) -> Result<String> {
    let nvrtc = Installation::for_gpu(architecture, driver_major);
    let ask = || nvrtc.load().map(|loaded| loaded.rtc.identity());
    nvrtc
        .file_identity
        .clone()
        .map_or_else(ask, Ok)
        .map_err(|why| cannot_compile(BACKEND, what, why))
}

/// The folders in which the NVRTC for this GPU and driver is told to look for the toolkit's headers.
pub fn include_folders(architecture: u32, driver_major: i32) -> Vec<PathBuf> {
    Installation::for_gpu(architecture, driver_major).include_folders()
}

/// NVRTC's options for a Rust kernel. Fusing a multiplication with an addition is turned off unless
/// the kernel asks for fast math, because the host never does it and results would differ.
pub fn kernel_options(plan: &LaunchPlan) -> Vec<CString> {
    let exact = (!plan.fast_math).then_some(c"--fmad=false");
    // NVRTC refuses a header for any function without `__device__`, even one that nothing calls.
    let for_headers = plan.has_foreign_code.then_some(c"--device-as-default-execution-space");
    exact.into_iter().chain(for_headers).map(Into::into).collect()
}

/// Compiles CUDA C++ to a cubin for `architecture` (90 for 9.0), or to PTX if NVRTC is too old to know that
/// architecture. `what` names the source in errors.
pub fn compile(
    what: &dyn Display,
    source: &CStr,
    options: &[CString],
    architecture: u32,
    driver_major: i32,
) -> Result<Vec<u8>> {
    compile_and_dump(what, source, options, architecture, driver_major, None)
}

/// As [`compile`], and adds the PTX to the `dump`.
pub fn compile_and_dump(
    what: &dyn Display,
    source: &CStr,
    options: &[CString],
    architecture: u32,
    driver_major: i32,
    dump: Option<&Dump<'_>>,
) -> Result<Vec<u8>> {
    let installation = Installation::for_gpu(architecture, driver_major);
    let toolkit = || installation.include_folders();
    (installation.load())
        .and_then(|nvrtc| nvrtc.compile(source, options, toolkit, architecture.cast_signed(), dump))
        .map_err(|why| cannot_compile(BACKEND, what, why))
}

/// An NVRTC that has been searched for, and is loaded only to compile. Loading it takes longer than
/// all the rest of a first launch whose kernel is in the cache.
struct Installation {
    /// The names to try. If the file was located without loading it, its path comes first.
    names: Vec<String>,
    folders: Vec<PathBuf>,
    /// The advice on how to install a version that suits the GPU, for the error.
    install: String,
    /// The identity of the file, if it was located without loading it.
    file_identity: Option<String>,
    loaded: OnceLock<Result<Nvrtc, String>>,
}

impl Installation {
    /// The NVRTC for this GPU and driver. There is one search for each major version, since a
    /// bundle may be built for a later driver than the installed one.
    fn for_gpu(architecture: u32, driver_major: i32) -> &'static Self {
        let major = newest_major(architecture, driver_major);
        static FOUND: Mutex<BTreeMap<i32, &Installation>> = Mutex::new(BTreeMap::new());
        lock(&FOUND).entry(major).or_insert_with(|| Box::leak(Box::new(Self::find(major))))
    }

    fn find(major: i32) -> Self {
        let (names, folders, install) = (file_names(major), folders(), how_to_install(major));
        let mut this =
            Self { names, folders, install, file_identity: None, loaded: OnceLock::new() };
        // `SYCL_NVRTC_LIBRARY` may name any file. A file that is not named like NVRTC gets no
        // `file_identity`, so `identity` loads it, which checks that it really is NVRTC.
        let is_nvrtc = |path: &PathBuf| {
            path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("libnvrtc.so"))
        };
        if let Some(path) = this.search().locate().filter(is_nvrtc) {
            this.file_identity = file_identity(&path);
            this.names.insert(0, path.to_string_lossy().into());
        }
        this
    }

    fn include_folders(&self) -> Vec<PathBuf> {
        let located = self.file_identity.as_ref().map(|_| PathBuf::from(&self.names[0]));
        let library = located.or_else(|| self.load().ok().map(|nvrtc| nvrtc.path.clone()));
        library.map_or_else(Vec::new, |library| toolkit_include_folders(&library, &roots()))
    }

    fn search(&self) -> Search<'_> {
        Search {
            title: "NVRTC",
            variable: "SYCL_NVRTC_LIBRARY",
            names: &self.names,
            folders: &self.folders,
            install: &self.install,
        }
    }

    fn load(&self) -> Result<&Nvrtc, String> {
        self.loaded.get_or_init(|| Nvrtc::load(&self.search())).as_ref().map_err(Clone::clone)
    }
}

/// The advice for a missing NVRTC. Before CUDA 13, the name of the pip wheel ends in the version, such as
/// `-cu12`.
fn how_to_install(major: i32) -> String {
    match major {
        13.. => format!("Install the CUDA {major} toolkit or the nvidia-cuda-nvrtc wheel"),
        _ => format!(
            "This GPU or its driver takes none newer than {major}. Install the CUDA {major} toolkit \
             or the nvidia-cuda-nvrtc-cu{major} wheel"
        ),
    }
}

/// The file names of NVRTC up to this major version, newest first.
fn file_names(newest_major: i32) -> Vec<String> {
    let name = |major| match cfg!(windows) {
        true => format!("nvrtc64_{major}0_0.dll"),
        false => format!("libnvrtc.so.{major}"),
    };
    let version_11 = if cfg!(windows) { "nvrtc64_112_0.dll" } else { "libnvrtc.so.11.2" };
    (OLDEST_PLAIN_MAJOR..=newest_major).rev().map(name).chain([version_11.into()]).collect()
}

/// The folders of toolkits, conda environments and pip wheels.
fn roots() -> Vec<PathBuf> {
    let mut roots = folders_in(&["CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"]);
    roots.extend(entries_starting_with(Path::new("/usr/local"), "cuda"));
    roots.push("/opt/cuda".into());
    for packages in python_package_folders() {
        // The wheels install into `nvidia/cu13`, and before version 13 into `nvidia/cuda_nvrtc`.
        roots.extend(entries_starting_with(&packages.join("nvidia"), "cu"));
    }
    roots
}

/// The library folders of all [`roots`].
fn folders() -> Vec<PathBuf> {
    let inner: &[_] = match cfg!(windows) {
        true => &["bin/x64", "bin/x86_64", "bin", "Library/bin"],
        false => &["lib64", "lib"],
    };
    roots().iter().flat_map(|root| inner.iter().map(|folder| root.join(folder))).collect()
}

impl Nvrtc {
    fn load(search: &Search<'_>) -> Result<Self, String> {
        // SAFETY: a library with these symbols is NVRTC, whose types the bindings have.
        let (library, path) =
            search.load(|library| unsafe { NvrtcLibrary::from_library(library) })?;
        let (mut major, mut minor, mut count) = (0, 0, 0);
        // SAFETY: the call gets room for what it writes.
        unsafe { library.nvrtcVersion(&raw mut major, &raw mut minor) };
        let rtc = Rtc {
            title: format!("NVRTC {major}.{minor}"),
            file_name: c"kernel.cu",
            create: library.nvrtcCreateProgram,
            compile: library.nvrtcCompileProgram,
            destroy: library.nvrtcDestroyProgram,
            status_name: library.nvrtcGetErrorString,
            log: Output {
                get_size: library.nvrtcGetProgramLogSize,
                get: library.nvrtcGetProgramLog,
            },
            headers: LIBCUDACXX,
        };
        // SAFETY: each call gets room for what it writes.
        let architectures = unsafe {
            rtc.check(library.nvrtcGetNumSupportedArchs(&raw mut count))?;
            let mut architectures = vec![0; count.unsigned_abs() as usize];
            rtc.check(library.nvrtcGetSupportedArchs(architectures.as_mut_ptr()))?;
            architectures
        };
        // NVRTC opens its library of built-ins by file name alone. That fails if the library is outside the
        // system loader's folders and is not loaded already, so it is loaded here by its path.
        let builtins = path.with_file_name(match cfg!(windows) {
            true => format!("nvrtc-builtins64_{major}{minor}.dll"),
            false => format!("libnvrtc-builtins.so.{major}.{minor}"),
        });
        // SAFETY: the library of built-ins is part of the NVRTC that is loaded already. If it is missing,
        // NVRTC reports that when it compiles.
        std::mem::forget(unsafe { Library::new(&builtins) });
        Ok(Self { library, path: rtc.library().unwrap_or(path), rtc, architectures })
    }

    fn compile(
        &self,
        source: &CStr,
        options: &[CString],
        toolkit: impl FnOnce() -> Vec<PathBuf>,
        architecture: i32,
        dump: Option<&Dump<'_>>,
    ) -> Result<Vec<u8>, String> {
        let Self { library, rtc, architectures, .. } = self;
        let Some(&known) = architectures.iter().filter(|&&known| known <= architecture).max()
        else {
            return Err(format!(
                "{} no longer supports sm_{architecture}. Set SYCL_NVRTC_LIBRARY to an older one.",
                rtc.title
            ));
        };
        let target = CString::new(match known == architecture {
            true => format!("--gpu-architecture=sm_{known}"),
            false => format!("--gpu-architecture=compute_{known}"),
        });
        let own_target = options.iter().find(|option| names_a_target(option));
        let target = own_target.cloned().or(target.ok()).unwrap_or_default();
        let ptx = || Output { get_size: library.nvrtcGetPTXSize, get: library.nvrtcGetPTX };
        let code = match target.to_string_lossy().contains("compute_") {
            true => ptx(),
            false => Output { get_size: library.nvrtcGetCUBINSize, get: library.nvrtcGetCUBIN },
        };
        let options = options.iter().filter(|option| !names_a_target(option)).chain([&target]);
        let write =
            dump.map(|dump| |ptx: &[u8]| dump.write("ptx", ptx.strip_suffix(b"\0").unwrap_or(ptx)));
        let listing = write.as_ref().map(|write| (ptx(), write as _));
        // SAFETY: the functions are NVRTC's.
        unsafe { rtc.compile(source, options, toolkit, (&code, listing)) }
    }
}

/// Whether a user's option chooses the architecture, as `-arch=sm_90a` does. It then replaces our
/// own choice.
fn names_a_target(option: &CStr) -> bool {
    let option = option.to_bytes();
    option.starts_with(b"-arch") || option.starts_with(b"--gpu-architecture")
}
