//! Finds the headers that go with an NVRTC.
//!
//! | Installation | NVRTC | Headers |
//! |---|---|---|
//! | Toolkit, conda | `lib64`, `lib` or `targets/*/lib`, and on Windows `bin` or `bin/x64` | `include` or `targets/*/include` |
//! | Debian's packages | `/usr/lib/*` | `/usr/include` |
//! | Wheels of CUDA 13 | `nvidia/cu13/lib` | `nvidia/cu13/include` |
//! | Earlier wheels | `nvidia/cuda_nvrtc/lib` | `nvidia/cuda_*/include` |
//!
//! From CUDA 13, libcu++, CUB and Thrust are in `cccl` inside an include folder.

use std::fs;
use std::path::{Path, PathBuf};

use sycl_driver::headers::{Header, c_text};
use sycl_driver::library::entries_starting_with;

macro_rules! from_libcudacxx {
    ($($name:literal)*) => {
        &[$(Header {
            name: c_text(concat!($name, "\0")),
            text: c_text(concat!(
                "#include <cuda/std/", $name, ">\nnamespace std { using namespace ::cuda::std; }\n\0"
            )),
        }),*]
    };
}

/// The headers of C++ that libcu++ can stand in for.
pub const LIBCUDACXX: &[Header] =
    from_libcudacxx!("array" "complex" "limits" "tuple" "type_traits" "utility");

/// The include folders of the installation that has this NVRTC. A wheel often comes without the others, so those of
/// the `other_roots` follow, if they are of the same major version.
pub fn toolkit_include_folders(library: &Path, other_roots: &[PathBuf]) -> Vec<PathBuf> {
    let library = fs::canonicalize(library).unwrap_or(library.into());
    let own = library.ancestors().skip(2).take(2).map(folders_in).find(|it| !it.is_empty());
    let mut folders = own.unwrap_or_default();
    let name = library.file_name().unwrap_or_default().to_string_lossy();
    let version = name.strip_prefix("libnvrtc.so.").or(name.strip_prefix("nvrtc64_"));
    let major = version.and_then(|it| it.get(..2)?.parse().ok());
    for others in other_roots.iter().map(|root| folders_in(root)) {
        if major.is_some() && others.iter().any(|folder| major_version(folder) == major) {
            let new = Vec::from_iter(others.into_iter().filter(|it| !folders.contains(it)));
            folders.extend(new);
        }
    }
    folders
}

/// The folders under `root` that have CUDA's headers.
fn folders_in(root: &Path) -> Vec<PathBuf> {
    let mut parts = vec![root.to_owned()];
    parts.extend(entries_starting_with(&root.join("targets"), ""));
    if let Some(wheels) =
        root.parent().filter(|it| it.ends_with("nvidia") && root.ends_with("cuda_nvrtc"))
    {
        parts.extend(entries_starting_with(wheels, "cuda_"));
    }
    let mut folders = Vec::new();
    for folder in parts.iter().flat_map(|it| ["include", "include/cccl"].map(|name| it.join(name)))
    {
        let is_cudas =
            ["cuda_fp16.h", "cuda/std", "crt", "nv"].iter().any(|it| folder.join(it).exists());
        let folder = fs::canonicalize(&folder).unwrap_or(folder);
        folders.extend((is_cudas && !folders.contains(&folder)).then_some(folder));
    }
    folders
}

/// The major version of CUDA that an include folder belongs to.
fn major_version(folder: &Path) -> Option<u32> {
    let header = fs::read_to_string(folder.join("cuda.h")).ok()?;
    let number = header.split_once("#define CUDA_VERSION ")?.1.split_whitespace().next()?;
    Some(number.parse::<u32>().ok()? / 1000)
}

#[cfg(all(test, unix))]
mod tests {
    use std::{env, fs, process};

    #[test]
    fn each_kind_of_installation_gives_its_own_headers_first() {
        let top = env::temp_dir()
            .canonicalize()
            .unwrap()
            .join(format!("sycl-toolkits-{}", process::id()));
        let files = "cuda13/targets/x/lib/libnvrtc.so.13.0.88 cuda13/targets/x/include/cuda_fp16.h \
            cuda13/targets/x/include/cuda.h cuda13/targets/x/include/cccl/cuda/std/array \
            conda/lib/libnvrtc.so.12 conda/include/zlib.h conda/targets/x/include/cuda_fp16.h \
            usr/lib/x/libnvrtc.so.12 usr/include/cuda_fp16.h \
            nvidia/cu13/lib/libnvrtc.so.13 nvidia/cu13/include/cuda_fp16.h \
            nvidia/cuda_nvrtc/lib/libnvrtc.so.12 nvidia/cuda_nvrtc/include/nvrtc.h \
            nvidia/cuda_runtime/include/cuda_fp16.h nvidia/cuda_cccl/include/cuda/std/array";
        for file in files.split(' ').map(|file| top.join(file)) {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, "#define CUDA_VERSION 13000\n").unwrap();
        }
        let expect = |library: &str, folders: &[&str]| {
            let found = super::toolkit_include_folders(&top.join(library), &[top.join("cuda13")]);
            assert_eq!(found, Vec::from_iter(folders.iter().map(|it| top.join(it))), "{library}");
        };
        let [toolkit, cccl] = ["cuda13/targets/x/include", "cuda13/targets/x/include/cccl"];
        expect("cuda13/targets/x/lib/libnvrtc.so.13.0.88", &[toolkit, cccl]);
        expect("conda/lib/libnvrtc.so.12", &["conda/targets/x/include"]);
        expect("usr/lib/x/libnvrtc.so.12", &["usr/include"]);
        expect("nvidia/cu13/lib/libnvrtc.so.13", &["nvidia/cu13/include", toolkit, cccl]);
        let wheels = ["nvidia/cuda_runtime/include", "nvidia/cuda_cccl/include"];
        expect("nvidia/cuda_nvrtc/lib/libnvrtc.so.12", &wheels);
        fs::remove_dir_all(top).unwrap();
    }
}
