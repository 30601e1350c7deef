//! The C and C++ interface, with the machine's own `cc` and `c++`.

pub mod headers;
pub mod programs;
pub mod released;
pub mod stored;
pub mod wording;

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use sycl_ffi_tests::EXPORTS;
use sycl_tests::process::{Finished, finish};
use tempfile::TempDir;

use crate::harness::{Outcome, shared_folder};

/// A folder with the headers of the test kernels, in which programs are built.
struct Workshop(TempDir);

/// Cargo leaves it beside this program.
fn library() -> Outcome<PathBuf> {
    Ok(env::current_exe()?.with_file_name("libsycl_ffi_tests.so"))
}

impl Workshop {
    fn new() -> Outcome<Self> {
        let folder = TempDir::new()?;
        EXPORTS.write_headers(&folder)?;
        fs::write(folder.path().join("expect.h"), include_str!("../../ffi/programs/expect.h"))?;
        Ok(Self(folder))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The file's name tells its language.
    fn compile(&self, file: &str, source: &str, options: &[&str]) -> Outcome<Finished> {
        fs::write(self.path(file), source)?;
        let (compiler, standard) =
            if file.ends_with(".c") { ("cc", "-std=c11") } else { ("c++", "-std=c++17") };
        let mut command = Command::new(compiler);
        command
            .args([standard, "-Wall", "-Wextra", "-Werror", "-pthread", "-I.", file])
            .args(options);
        // The compiler is not to load the testbeds' C++ library.
        Ok(finish(command.current_dir(&self.0).env_remove("LD_LIBRARY_PATH")))
    }

    /// A program or a shared library, which is linked with the test kernels. It is built once in a run.
    fn build(file: &str, source: &str, options: &[&str]) -> Outcome<PathBuf> {
        let (library, output) = (library()?, shared_folder().join(file).with_extension(""));
        if !output.exists() {
            let linking = [&*library.to_string_lossy(), "-o", &output.to_string_lossy()];
            Self::new()?.compile(file, source, &[options, &linking].concat())?.expect_success();
        }
        Ok(output)
    }
}
