//! Finds and loads a vendor's library at run time.

use std::error::Error as _;
use std::ffi::c_void;
use std::path::{Path, PathBuf};
use std::{env, fs};

pub use libloading::Library;
use sycl_core::hal::keep_signals;

/// Where to look for one library.
pub struct Search<'a> {
    /// What messages call it, such as "the CUDA driver".
    pub title: &'a str,
    /// The environment variable that overrides the search. It holds a path, or several that `;`
    /// separates.
    pub variable: &'a str,
    /// File names or paths, best first. A library that the process has loaded already is tried before the
    /// rest.
    pub names: &'a [String],
    /// Where to look for a name that the system's loader does not find.
    pub folders: &'a [PathBuf],
    /// How to get the library: the start of a sentence, such as "Install the NVIDIA driver".
    pub install: &'a str,
}

impl Search<'_> {
    /// Loads the first candidate that `bind` accepts, and returns its path too. Keep the result
    /// until exit. The error says what was tried and what to do.
    pub fn load<T>(
        &self,
        bind: impl Fn(Library) -> Result<T, libloading::Error>,
    ) -> Result<(T, PathBuf), String> {
        let Self { title, variable, install, .. } = self;
        let overrides = self.overrides();
        let mut unusable = None;
        for path in if overrides.is_empty() { self.candidates() } else { overrides.clone() } {
            // SAFETY: loading runs the library's initialisers, and the user trusts their own
            // driver.
            match keep_signals(|| unsafe { open(&path) }).map(&bind) {
                Ok(Ok(bound)) => return Ok((bound, path)),
                Ok(Err(error)) => {
                    let why = format!("is too old or not the right library ({})", reason(&error));
                    unusable.get_or_insert(why);
                }
                Err(error) if overrides.is_empty() && is_absence(&reason(&error), &path) => {}
                Err(error) => {
                    unusable.get_or_insert(format!("cannot be loaded ({})", reason(&error)));
                }
            }
        }
        let why =
            unusable.unwrap_or_else(|| format!("was not found (tried {})", self.names.join(", ")));
        Err(if overrides.is_empty() {
            format!("{title} {why}. {install}, or set {variable} to its path.")
        } else {
            format!("{title} that {variable} names {why}. Correct the variable, or unset it.")
        })
    }

    /// The file to try first, found without loading it. `None` if the process has the library already, or
    /// if only the system's loader could find it.
    pub fn locate(&self) -> Option<PathBuf> {
        if let Some(chosen) = self.overrides().into_iter().next() {
            return Some(chosen).filter(|path| path.is_absolute() && path.is_file());
        } else if self.names.iter().any(|name| if_loaded(name).is_some()) {
            return None;
        }
        let system =
            [&format!("/usr/lib/{}-linux-gnu", env::consts::ARCH), "/usr/lib64", "/usr/lib"];
        let mut folders = folders_in(&["LD_LIBRARY_PATH"]);
        folders.extend(system.map(PathBuf::from).into_iter().chain(self.folders.iter().cloned()));
        let mut paths =
            self.names.iter().flat_map(|name| folders.iter().map(move |it| it.join(name)));
        paths.find(|path| path.is_file())
    }

    /// The paths in the environment variable, which are the only candidates if there are any.
    fn overrides(&self) -> Vec<PathBuf> {
        let value = env::var_os(self.variable).unwrap_or_default();
        let Some(text) = value.to_str() else { return vec![value.into()] };
        text.split(';').map(str::trim).filter(|path| !path.is_empty()).map(Into::into).collect()
    }

    /// The names and paths to give the system's loader, best first.
    fn candidates(&self) -> Vec<PathBuf> {
        let places = |name: &String| {
            let in_folders = self.folders.iter().map(|folder| folder.join(name));
            Vec::from_iter([name.into()].into_iter().chain(in_folders.filter(|path| path.exists())))
        };
        // A version that the program has loaded goes first, because the program's handles are valid
        // only in that one.
        let (loaded, others): (Vec<_>, Vec<_>) =
            self.names.iter().partition(|name| if_loaded(name).is_some());
        loaded.into_iter().chain(others).flat_map(places).collect()
    }
}

/// # Safety
/// As for [`Library::new`].
unsafe fn open(path: &Path) -> Result<Library, libloading::Error> {
    // Without this flag, Windows does not look for a library's dependencies in the library's own
    // folder.
    #[cfg(windows)]
    if path.is_absolute() {
        use libloading::os::windows::{LOAD_WITH_ALTERED_SEARCH_PATH, Library};
        let path = PathBuf::from_iter(path.components());
        // SAFETY: the caller's promise.
        return unsafe { Library::load_with_flags(&path, LOAD_WITH_ALTERED_SEARCH_PATH) }
            .map(Into::into);
    }
    // SAFETY: the caller's promise.
    unsafe { Library::new(path) }
}

/// Why the system's loader cannot load the library `name`, or `None` if it can. This explains a
/// failure that OpenCL's ICD loader does not report.
pub fn why_unloadable(name: &str) -> Option<String> {
    if if_loaded(name).is_some() {
        return None;
    }
    // SAFETY: loading runs the library's initialisers, and the user trusts their own driver.
    let loaded = unsafe { open(Path::new(name)) };
    // A library that does load may have started threads, so it must stay.
    loaded.map(std::mem::forget).err().map(|error| reason(&error))
}

/// The library of this name, if the process has it already.
#[cfg(target_os = "linux")]
pub fn if_loaded(name: &str) -> Option<Library> {
    use libloading::os::unix::{Library, RTLD_LAZY};
    const RTLD_NOLOAD: i32 = 4;
    // SAFETY: nothing is loaded, so no initialiser runs.
    unsafe { Library::open(Some(name), RTLD_LAZY | RTLD_NOLOAD) }.ok().map(Into::into)
}

#[cfg(windows)]
pub fn if_loaded(name: &str) -> Option<Library> {
    libloading::os::windows::Library::open_already_loaded(name).ok().map(Into::into)
}

#[cfg(not(any(target_os = "linux", windows)))]
pub fn if_loaded(_: &str) -> Option<Library> {
    None
}

/// Looks up a function that older versions of the library lack.
///
/// # Safety
/// `F` is the function's pointer type, and the library stays loaded while the result is in use.
pub unsafe fn optional<F: Copy>(library: &Library, name: &str) -> Option<F> {
    // SAFETY: the caller's promise.
    unsafe { library.get::<F>(name) }.ok().map(|function| *function)
}

/// A text that changes when the library is replaced: its real path, its size and the time of its
/// last change.
pub fn file_identity(library: &Path) -> Option<String> {
    let (path, file) = (fs::canonicalize(library).ok()?, fs::metadata(library).ok()?);
    Some(format!("{path:?} {} {:?}", file.len(), file.modified().ok()))
}

/// The path of the loaded library that holds `function`.
#[cfg(unix)]
pub(crate) fn library_containing(function: *const c_void) -> Option<PathBuf> {
    // SAFETY: the call only looks the address up, and the name lives as long as the library.
    unsafe {
        let mut found = std::mem::zeroed();
        libc::dladdr(function, &raw mut found);
        crate::raw::text_at(found.dli_fname).map(PathBuf::from)
    }
}

#[cfg(not(unix))]
pub(crate) fn library_containing(_: *const c_void) -> Option<PathBuf> {
    None
}

/// The system loader's own words, which `libloading` keeps in the error's source.
fn reason(error: &libloading::Error) -> String {
    error.source().map_or_else(|| error.to_string(), ToString::to_string)
}

/// Whether the loader's `reason` says that the file at `path` is missing, as opposed to a library
/// that it needs.
fn is_absence(reason: &str, path: &Path) -> bool {
    if cfg!(target_os = "linux") {
        reason.starts_with(&format!("{}: cannot open shared object file", path.display()))
    } else {
        !path.exists()
    }
}

/// The entries of `folder` whose names start with `prefix`, in descending order.
pub fn entries_starting_with(folder: &Path, prefix: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries
        .filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix))
        .map(|entry| entry.path())
        .collect();
    paths.sort_by(|a, b| b.cmp(a));
    paths
}

/// The folders that these variables name, for those that are set.
pub fn folders_in(variables: &[&str]) -> Vec<PathBuf> {
    let values = variables.iter().filter_map(env::var_os);
    let folders = values.flat_map(|value| env::split_paths(&value).collect::<Vec<_>>());
    // A relative folder would load code from wherever the program happens to run.
    folders.filter(|folder| folder.is_absolute()).collect()
}

/// Where pip may have installed wheels, found without starting Python.
pub fn python_package_folders() -> Vec<PathBuf> {
    let mut prefixes = folders_in(&["VIRTUAL_ENV", "CONDA_PREFIX"]);
    let with_python = folders_in(&["PATH"]).into_iter().filter(|bin| bin.join("python3").exists());
    prefixes.extend(with_python.filter_map(|bin| bin.parent().map(Path::to_owned)));
    prefixes.extend(env::home_dir().map(|home| home.join(".local")));
    prefixes.push("/usr/local".into());

    let mut folders = folders_in(&["PYTHONPATH"]);
    for prefix in prefixes {
        folders.extend(cfg!(windows).then(|| prefix.join("Lib/site-packages")));
        for python in entries_starting_with(&prefix.join("lib"), "python3") {
            folders
                .extend(["site-packages", "dist-packages"].map(|packages| python.join(packages)));
        }
    }
    folders
}
