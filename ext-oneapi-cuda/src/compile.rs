//! Finds NVRTC and compiles with it. It needs no driver and no device.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString};
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use sycl_core::Result;
use sycl_core::hal::{BuildRequest, CompilerSettings, LaunchPlan, lock};
use sycl_driver::library::{
    Library, Search, entries_starting_with, folders_in, python_package_folders, stamp,
};
use sycl_driver::rtc::{Output, Rtc, cannot_compile};

use crate::BACKEND;
use crate::sys::nvrtc::*;

/// The first NVRTC whose name has only its major version.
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
    rtc: Rtc<_nvrtcProgram>,
    /// Compute capabilities, as 90 for 9.0.
    architectures: Vec<i32>,
}

/// Succeeds if an NVRTC is installed that suits `architecture` and a driver for CUDA `driver_major`.
pub fn check_available(architecture: u32, driver_major: i32) -> Result<()> {
    Installation::suiting(architecture, driver_major)
        .identity()
        .map(drop)
        .map_err(|why| cannot_compile(BACKEND, &"kernels", why))
}

/// The options for a Rust kernel. Rust never fuses a multiplication with an addition by itself.
pub fn kernel_options(plan: &LaunchPlan) -> Vec<CString> {
    Vec::from_iter((!plan.fast_math).then(|| c"--fmad=false".into()))
}

pub fn settings(
    request: BuildRequest<'_>,
    architecture: u32,
    driver_major: i32,
) -> Result<CompilerSettings> {
    let identity = Installation::suiting(architecture, driver_major).identity().map_err(|why| {
        cannot_compile(BACKEND, &format_args!("kernel `{}`", request.name()), why)
    })?;
    Ok(CompilerSettings { options: kernel_options(request.plan), identity: Some(identity) })
}

/// Compiles CUDA C++ to a cubin for `architecture` (90 for 9.0), or to PTX if NVRTC is too old to
/// know it. `what` names the source in errors.
pub fn compile(
    what: &dyn Display,
    source: &CStr,
    options: &[CString],
    architecture: u32,
    driver_major: i32,
) -> Result<Vec<u8>> {
    Installation::suiting(architecture, driver_major)
        .load()
        .and_then(|nvrtc| nvrtc.compile(source, options, architecture.cast_signed()))
        .map_err(|why| cannot_compile(BACKEND, what, why))
}

/// Loading NVRTC takes longer than all the rest of a launch from the cache, so that waits for a compile.
struct Installation {
    /// That of the file which was found without loading it comes first.
    names: Vec<String>,
    folders: Vec<PathBuf>,
    /// How to get a version that suits.
    install: String,
    stamp: Option<String>,
    loaded: OnceLock<Result<Nvrtc, String>>,
}

impl Installation {
    /// Each version has its own search, since a bundle may be built for a later driver than this one.
    fn suiting(architecture: u32, driver_major: i32) -> &'static Self {
        let major = newest_major(architecture, driver_major);
        static FOUND: Mutex<BTreeMap<i32, &Installation>> = Mutex::new(BTreeMap::new());
        lock(&FOUND).entry(major).or_insert_with(|| Box::leak(Box::new(Self::find(major))))
    }

    fn find(major: i32) -> Self {
        let (names, folders, install) = (file_names(major), folders(), how_to_install(major));
        let mut this = Self { names, folders, install, stamp: None, loaded: OnceLock::new() };
        // A file of another name has to show what it is.
        let is_nvrtc = |path: &PathBuf| {
            path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("libnvrtc.so"))
        };
        if let Some(path) = this.search().locate().filter(is_nvrtc) {
            this.stamp = stamp(&path);
            this.names.insert(0, path.to_string_lossy().into());
        }
        this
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

    fn identity(&self) -> Result<String, String> {
        self.stamp.clone().map_or_else(|| self.load().map(|nvrtc| nvrtc.rtc.identity()), Ok)
    }
}

/// The wheel with the plain name starts at version 13.
fn how_to_install(major: i32) -> String {
    match major {
        13.. => format!("Install the CUDA {major} toolkit or the nvidia-cuda-nvrtc wheel"),
        _ => format!(
            "This GPU or its driver takes none newer than {major}. Install the CUDA {major} toolkit \
             or the nvidia-cuda-nvrtc-cu{major} wheel"
        ),
    }
}

/// Newest first.
fn file_names(newest_major: i32) -> Vec<String> {
    let plain = (OLDEST_PLAIN_MAJOR..=newest_major).rev();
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
    let inner: &[_] = match cfg!(windows) {
        true => &["bin/x64", "bin/x86_64", "bin", "Library/bin"],
        false => &["lib64", "lib"],
    };
    roots.iter().flat_map(|root| inner.iter().map(|folder| root.join(folder))).collect()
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
            log: Output(library.nvrtcGetProgramLogSize, library.nvrtcGetProgramLog),
        };
        // SAFETY: each call gets room for what it writes.
        let architectures = unsafe {
            rtc.check(library.nvrtcGetNumSupportedArchs(&raw mut count))?;
            let mut architectures = vec![0; count.unsigned_abs() as usize];
            rtc.check(library.nvrtcGetSupportedArchs(architectures.as_mut_ptr()))?;
            architectures
        };
        // NVRTC opens this companion by its bare name, which fails outside the loader's own folders
        // unless it is loaded already.
        let builtins = path.with_file_name(match cfg!(windows) {
            true => format!("nvrtc-builtins64_{major}{minor}.dll"),
            false => format!("libnvrtc-builtins.so.{major}.{minor}"),
        });
        // SAFETY: it is part of the NVRTC that is loaded already. If it is missing, compiling says
        // so.
        std::mem::forget(unsafe { Library::new(&builtins) });
        Ok(Self { library, rtc, architectures })
    }

    fn compile(
        &self,
        source: &CStr,
        options: &[CString],
        architecture: i32,
    ) -> Result<Vec<u8>, String> {
        let Self { library, rtc, architectures } = self;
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
        let code = match target.to_string_lossy().contains("compute_") {
            true => Output(library.nvrtcGetPTXSize, library.nvrtcGetPTX),
            false => Output(library.nvrtcGetCUBINSize, library.nvrtcGetCUBIN),
        };
        let options = options.iter().filter(|option| !names_a_target(option)).chain([&target]);
        // SAFETY: the functions are NVRTC's.
        unsafe { rtc.compile(source, options, &code) }
    }
}

/// A user may need a target of their own, such as `sm_90a`.
fn names_a_target(option: &CStr) -> bool {
    ["-arch", "--gpu-architecture"]
        .iter()
        .any(|name| option.to_bytes().starts_with(name.as_bytes()))
}
