//! Every test kernel passes the vendors' own compilers, which need no GPU.

use std::fs;
use std::path::{Path, PathBuf};

use sycl::ext::oneapi::backend::cuda;
use sycl_tests::process::finish;
use tempfile::TempDir;

use crate::harness::{Outcome, missing_testbed, suite};

tests! {
    once: nvrtc_compiles_every_kernel, nvrtc_reports_an_error_with_its_log;
}

/// The newest CUDA whose NVRTC to look for.
const CUDA_MAJOR: i32 = 13;

/// Runs the tests on the native CPU, which launch every kernel, and keeps what they generate.
fn dump() -> Outcome<TempDir> {
    let folder = TempDir::new()?;
    finish(suite().arg("::native_cpu:0").env("SYCL_DUMP", folder.path())).expect_success();
    Ok(folder)
}

fn files(folder: &Path, extension: &str) -> Outcome<Vec<PathBuf>> {
    let paths = fs::read_dir(folder)?.map(|entry| entry.unwrap().path());
    let paths: Vec<_> = paths.filter(|path| path.extension().unwrap() == extension).collect();
    assert!(paths.len() > 40, "only {} kernels were dumped", paths.len());
    Ok(paths)
}

fn need_nvrtc() -> Outcome {
    let compiled = cuda::compile("nothing", "", 90, CUDA_MAJOR);
    compiled.map(drop).map_err(|why| missing_testbed(&format!("NVRTC ({why})")))
}

fn nvrtc_compiles_every_kernel() -> Outcome {
    need_nvrtc()?;
    for path in files(dump()?.path(), "cu")? {
        let (name, source) = (path.display().to_string(), fs::read_to_string(&path)?);
        assert!(cuda::compile(&name, &source, 90, CUDA_MAJOR)?.starts_with(b"\x7fELF"), "{name}");
    }
    // An architecture that is newer than NVRTC gets PTX, which its driver can finish.
    let ptx = cuda::compile("empty", "__global__ void empty() {}", 990, CUDA_MAJOR)?;
    assert!(String::from_utf8(ptx)?.contains(".entry"));
    Ok(())
}

fn nvrtc_reports_an_error_with_its_log() -> Outcome {
    need_nvrtc()?;
    let compiled = cuda::compile("broken", "__global__ void k() { missing(); }", 90, CUDA_MAJOR);
    let words = ["kernel `broken`", "NVRTC_ERROR_COMPILATION", "\"missing\" is undefined"];
    crate::harness::expect_error(compiled, sycl::Errc::Build, &words);
    Ok(())
}
