//! The C and C++ headers, which the crate carries so that they always match it.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;
use std::{fs, io};

use sycl::{Backend, Errc, Error, Result};

macro_rules! header {
    ($path:literal) => {
        ($path, include_str!(concat!("../include/sycl/", $path)))
    };
}

type Header = (&'static str, &'static str);

const COMMON: &[Header] = &[
    header!("sycl.h"),
    header!("sycl.hpp"),
    header!("detail/accessor.hpp"),
    header!("detail/buffer.hpp"),
    header!("detail/context.hpp"),
    header!("detail/descriptors.hpp"),
    header!("detail/device.hpp"),
    header!("detail/element.hpp"),
    header!("detail/event.hpp"),
    header!("detail/exception.hpp"),
    header!("detail/graph.hpp"),
    header!("detail/half.hpp"),
    header!("detail/handle.hpp"),
    header!("detail/handler.hpp"),
    header!("detail/indexing.hpp"),
    header!("detail/interop.hpp"),
    header!("detail/kernel.hpp"),
    header!("detail/math.hpp"),
    header!("detail/multi_ptr.hpp"),
    header!("detail/property.hpp"),
    header!("detail/queue.hpp"),
    header!("detail/range.hpp"),
    header!("detail/storage.hpp"),
    header!("detail/task.hpp"),
    header!("detail/usm.hpp"),
    header!("ext/rust/buffer.hpp"),
    header!("ext/rust/kernels.hpp"),
    header!("ext/rust/view.hpp"),
];

/// The headers of each backend, with the macro that says that a build has it.
const VENDORS: [(Backend, &str, Header); 5] = [
    (
        Backend::ExtOneapiCuda,
        "SYCL_EXT_ONEAPI_BACKEND_CUDA",
        header!("ext/oneapi/backend/cuda.hpp"),
    ),
    (Backend::ExtOneapiHip, "SYCL_EXT_ONEAPI_BACKEND_HIP", header!("ext/oneapi/backend/hip.hpp")),
    (
        Backend::ExtOneapiLevelZero,
        "SYCL_EXT_ONEAPI_BACKEND_LEVEL_ZERO",
        header!("ext/oneapi/backend/level_zero.hpp"),
    ),
    (Backend::OpenCl, "SYCL_BACKEND_OPENCL", header!("backend/opencl.hpp")),
    (Backend::OpenCl, "SYCL_BACKEND_OPENCL", header!("backend/opencl_handles.hpp")),
];

/// Writes the C and C++ headers into `folder/sycl`, for the backends that this build has.
///
/// A file that is current is left alone, so that nothing is compiled again. The header of a backend
/// that the build lacks is removed.
pub fn write_headers(folder: impl AsRef<Path>) -> Result<()> {
    let folder = folder.as_ref().join("sycl");
    // A build system learns from this one file, which `sycl.hpp` includes, that any header has changed.
    let hash =
        BuildHasherDefault::<DefaultHasher>::new().hash_one((COMMON, VENDORS.map(|it| it.2)));
    let mut config = format!(
        "// The backends of this build, whose headers have the hash {hash:x}.\n#pragma once\n"
    );
    for (backend, feature, (path, text)) in VENDORS {
        let path = folder.join(path);
        if sycl::backends().contains(&backend) {
            if !config.contains(feature) {
                config += &format!("#define {feature} 1\n");
            }
            write_if_changed(&path, text)?;
        } else if path.exists() {
            fs::remove_file(&path).map_err(|why| cannot_write(&path, &why))?;
        }
    }
    let common = COMMON.iter().copied().chain([("config.h", &*config)]);
    common.into_iter().try_for_each(|(path, text)| write_if_changed(&folder.join(path), text))
}

pub fn write_if_changed(path: &Path, text: &str) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
        return Ok(());
    }
    let written =
        path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, text));
    written.map_err(|why| cannot_write(path, &why))
}

fn cannot_write(path: &Path, why: &io::Error) -> Error {
    let path = path.display();
    Error::new(
        Errc::Invalid,
        format!("cannot write `{path}`: {why}. Name a folder that you can write to."),
    )
}
