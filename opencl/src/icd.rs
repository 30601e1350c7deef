//! Finds the installed drivers that the ICD loader could not load, so that an error or a warning
//! can name them. The loader itself skips them silently.

use std::path::{Path, PathBuf};
use std::{env, fs};

use sycl_driver::library::{entries_starting_with, why_unloadable};

const VENDORS: &str = "/etc/OpenCL/vendors";

/// A message for each installed driver that cannot be loaded: which it is, why it failed, and what to do.
pub fn unloadable_drivers() -> Vec<String> {
    let explain = |(source, library): (String, String)| {
        let reason = why_unloadable(&library)?;
        let cure = match reason.contains("GLIBCXX_") || reason.contains("CXXABI_") {
            true => {
                "The process has loaded an older C++ library than it needs. Put the folder of the \
                 newer libstdc++.so.6 in LD_LIBRARY_PATH."
            }
            false => "Repair that driver's installation, or remove it.",
        };
        Some(format!(
            "The driver {library}, which {source} names, cannot be loaded ({reason}). {cure}"
        ))
    };
    installed_drivers().into_iter().filter_map(explain).collect()
}

/// The drivers that an ICD loader looks for. Each pair is the `.icd` file or variable that names a driver,
/// and the driver's library. The loaders of Windows and macOS keep no such files.
fn installed_drivers() -> Vec<(String, String)> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
    let listed = variable("OCL_ICD_FILENAMES").unwrap_or_default();
    let mut drivers = Vec::from_iter(
        env::split_paths(&listed)
            .filter(|library| !library.as_os_str().is_empty())
            .map(|library| ("OCL_ICD_FILENAMES".to_owned(), library.display().to_string())),
    );
    let folder = variable("OPENCL_VENDOR_PATH").map_or(VENDORS.into(), PathBuf::from);
    let files = match variable("OCL_ICD_VENDORS").map(PathBuf::from) {
        None => entries_starting_with(&folder, ""),
        Some(other) if other.is_dir() => entries_starting_with(&other, ""),
        Some(file) if is_icd(&file) => vec![if file.exists() { file } else { folder.join(file) }],
        Some(library) => {
            let library = library.display().to_string();
            drivers.extend(library.contains(".so").then(|| ("OCL_ICD_VENDORS".into(), library)));
            Vec::new()
        }
    };
    drivers.extend(files.iter().filter(|file| is_icd(file)).filter_map(|file| {
        let library = fs::read_to_string(file).ok()?.lines().next()?.trim().to_owned();
        (!library.is_empty()).then(|| (file.display().to_string(), library))
    }));
    drivers
}

fn is_icd(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "icd")
}
