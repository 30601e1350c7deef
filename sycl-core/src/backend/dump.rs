//! The part of `SYCL_DUMP` that only a backend knows: what its driver was given, and what that made. Unstable.

use std::ffi::CString;
use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;

use sycl_compiler::dump;

use super::BuildRequest;

/// The files of one build. They are named by the kernel's symbol, which is what a profiler shows, and by a hash
/// that tells the builds of one kernel apart.
pub struct Dump<'a> {
    request: BuildRequest<'a>,
    folder: PathBuf,
    stem: String,
}

impl<'a> Dump<'a> {
    /// If `SYCL_DUMP` is set, writes the code and the options that a driver's compiler is about to get.
    pub fn of(
        request: BuildRequest<'a>,
        extension: &str,
        code: &[u8],
        options: &[CString],
    ) -> Option<Self> {
        let folder = dump::folder()?;
        let build = (code, options, &request.device.info.name);
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(build);
        let this = Self { request, folder, stem: format!("{}-{hash:016x}", request.info.symbol()) };
        this.write(extension, code);
        let options = options.iter().flat_map(|option| [option.to_bytes(), b"\n"]);
        this.write("options", &Vec::from_iter(options).concat());
        Some(this)
    }

    /// Adds a file. A failure is only a warning.
    pub fn write(&self, extension: &str, contents: &[u8]) {
        let path = self.folder.join(format!("{}.{extension}", self.stem));
        if let Err(why) = fs::create_dir_all(&self.folder).and_then(|()| fs::write(path, contents))
        {
            dump::warn_of(self.request.info, &self.folder, &why);
        }
    }
}
