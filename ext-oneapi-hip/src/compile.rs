//! Finds hipRTC and compiles with it. It needs no device.

use std::ffi::{CStr, CString};
use std::fmt::Display;
use std::mem::transmute;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use sycl_core::Result;
use sycl_core::hal::{LaunchPlan, lock};
use sycl_driver::headers::Header;
use sycl_driver::library::{Search, folders_in};
use sycl_driver::options::settings_in_environment;
use sycl_driver::rtc::{Output, Rtc, cannot_compile};

use crate::driver::{Driver, folders, loaded};
use crate::sys::hiprtc::*;
use crate::{BACKEND, isa};

/// hipRTC declares all that is in these by itself. HIP 5 does not know that, and would declare it twice.
const BUILT_IN: &[Header] = &[Header { name: c"hip/hip_fp16.h", text: c"\n" }];

/// The folders that clang searches by itself.
const SYSTEM_FOLDERS: [&str; 2] = ["/usr/local/include", "/usr/include"];

struct Hiprtc {
    library: HiprtcLibrary,
    rtc: Rtc<_hiprtcProgram>,
    /// The GPUs that this hipRTC can compile for, if it can be asked. See [`isa`].
    known_gpus: OnceLock<Option<Vec<String>>>,
}

/// A text that tells this hipRTC and its settings from others, for the kernel cache's keys. It fails if
/// hipRTC is not installed, and the error says that `what` cannot be compiled.
pub fn identity(what: &dyn Display) -> Result<String> {
    let hiprtc = hiprtc(loaded()?).map_err(|why| cannot_compile(BACKEND, what, why))?;
    Ok(hiprtc.rtc.identity() + &settings_in_environment(&["HIPRTC_"]))
}

/// All folders in which hipRTC looks for headers.
pub fn include_folders() -> Vec<PathBuf> {
    let own = loaded().ok().and_then(|driver| hiprtc(driver).ok()).map(|it| rocm_folders(&it.rtc));
    let mut folders = own.unwrap_or_default();
    folders.extend(folders_in(&["CPATH", "CPLUS_INCLUDE_PATH"]));
    folders.extend(SYSTEM_FOLDERS.map(PathBuf::from));
    folders
}

/// The include folder of the ROCm, conda environment or pip wheel that has this hipRTC, unless it is the system's.
fn rocm_folders(rtc: &Rtc<_hiprtcProgram>) -> Vec<PathBuf> {
    let library = rtc.library().or_else(|| Some(loaded().ok()?.path.clone())).unwrap_or_default();
    let library = library.canonicalize().unwrap_or(library);
    let mut folders = library.ancestors().skip(2).take(2).map(|root| root.join("include"));
    let is_ours = |folder: &PathBuf| !SYSTEM_FOLDERS.iter().any(|it| Path::new(it) == folder);
    Vec::from_iter(folders.find(|folder| folder.join("hip").is_dir()).filter(is_ours))
}

/// Source code that is put before each Rust kernel's.
///
/// In HIP 5, `sqrtf` is the hardware's approximation. Computing it as a `double` rounds it
/// correctly, as the host does.
pub fn preamble() -> &'static str {
    match loaded() {
        Ok(Driver { version: (5, _), .. }) => "#define sqrtf(x) ((float)sqrt((double)(x)))\n",
        _ => "",
    }
}

/// hipRTC's options for a Rust kernel. Fusing a multiplication with an addition is turned off
/// unless the kernel asks for fast math, because the host never does it and results would differ.
pub fn kernel_options(plan: &LaunchPlan) -> Vec<CString> {
    Vec::from_iter((!plan.fast_math).then(|| c"-ffp-contract=off".into()))
}

/// Compiles HIP C++ to a code object for an `architecture` such as `gfx90a:xnack-`. `what` names
/// the source in errors.
pub fn compile(
    what: &dyn Display,
    source: &CStr,
    options: &[CString],
    architecture: &str,
) -> Result<Vec<u8>> {
    let compiled = hiprtc(loaded()?).and_then(|Hiprtc { library, rtc, known_gpus }| {
        let target = CString::new(format!("--offload-arch={architecture}")).unwrap_or_default();
        let code = Output { get_size: library.hiprtcGetCodeSize, get: library.hiprtcGetCode };
        // hipRTC 5.2 crashes when two threads compile at once.
        static COMPILING: Mutex<()> = Mutex::new(());
        let _one_at_a_time = lock(&COMPILING);
        let gpu = architecture.split(':').next().unwrap_or_default();
        // SAFETY: the functions are hipRTC's.
        let known_gpus = known_gpus.get_or_init(|| unsafe { isa::known(rtc) });
        if known_gpus.as_ref().is_some_and(|known| !known.iter().any(|known| known == gpu)) {
            return Err(format!(
                "{} does not know {gpu}. Set SYCL_HIP_LIBRARY to the HIP of a ROCm that does.",
                rtc.title
            ));
        }
        let options = [&target].into_iter().chain(options);
        // SAFETY: the functions are hipRTC's.
        unsafe { rtc.compile(source, options, || rocm_folders(rtc), (&code, None)) }
    });
    compiled.map_err(|why| cannot_compile(BACKEND, what, why))
}

fn hiprtc(driver: &Driver) -> Result<&'static Hiprtc, String> {
    static HIPRTC: OnceLock<Result<Hiprtc, String>> = OnceLock::new();
    HIPRTC.get_or_init(|| Hiprtc::load(driver)).as_ref().map_err(Clone::clone)
}

impl Hiprtc {
    fn load(driver: &Driver) -> Result<Self, String> {
        let (major, minor) = driver.version;
        let files = match cfg!(windows) {
            // The second name is for HIP 7.10 and later, where some releases keep a zero before the
            // minor version.
            true => {
                vec![format!("hiprtc0{major}{minor:02}.dll"), format!("hiprtc0{major}0{minor}.dll")]
            }
            false => vec![format!("libhiprtc.so.{major}")],
        };
        // The HIP runtime itself is the last candidate. Before HIP 7 it exports hipRTC's functions
        // too, and before 5.3 there is no separate library.
        let paths =
            files.into_iter().flat_map(|file| [driver.path.with_file_name(&file), file.into()]);
        let paths = paths.chain([driver.path.clone()]);
        let mut names = Vec::from_iter(paths.map(|path| path.to_string_lossy().into_owned()));
        names.dedup();
        let search = Search {
            title: "hipRTC",
            variable: "SYCL_HIPRTC_LIBRARY",
            names: &names,
            folders: &folders(),
            install: "Install ROCm's hip-runtime-amd",
        };
        // SAFETY: a library with these symbols is hipRTC, whose types the bindings have.
        let (library, _) =
            search.load(|library| unsafe { HiprtcLibrary::from_library(library) })?;
        #[allow(clippy::missing_transmute_annotations, reason = "the fields have the types")]
        // SAFETY: the types differ only in a `const` on lists that hipRTC does not write.
        let (create, compile) = unsafe {
            (transmute(library.hiprtcCreateProgram), transmute(library.hiprtcCompileProgram))
        };
        let rtc = Rtc {
            title: format!("hipRTC {major}.{minor}"),
            file_name: c"kernel.hip",
            create,
            compile,
            destroy: library.hiprtcDestroyProgram,
            status_name: library.hiprtcGetErrorString,
            log: Output {
                get_size: library.hiprtcGetProgramLogSize,
                get: library.hiprtcGetProgramLog,
            },
            headers: BUILT_IN,
        };
        Ok(Self { library, rtc, known_gpus: OnceLock::new() })
    }
}
