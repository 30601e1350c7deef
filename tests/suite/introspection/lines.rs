//! What a driver is given and what it makes, as `SYCL_DUMP` shows them, and the Rust lines in both.

use std::path::{Path, PathBuf};
use std::{env, fs};

use sycl::CodeOrigin;
use sycl::prelude::*;
use sycl_tests::stand_in::Installed;
use tempfile::TempDir;

use crate::compilers::{DUMP, need_nvrtc};
use crate::harness::{Outcome, expect_error, in_child, missing_testbed};
use crate::stand_in::{first_queue, keeping_books};

tests! {
    once:
        nvrtc_records_the_rust_line,
        a_failed_compile_dumps_the_code_that_its_log_counts_lines_in;
    on_each_device(|device| device.has(Aspect::Offload)):
        each_build_is_dumped_even_if_it_was_cached;
}

#[kernel]
fn marked(x: &mut u32) {
    *x ^= 0x5eed; // The marked line.
}

/// The dumped files of `marked` that a backend wrote, with this extension.
fn built(extension: &str) -> Outcome<Vec<PathBuf>> {
    let paths = fs::read_dir(env::var_os(DUMP).unwrap())?.map(|entry| entry.unwrap().path());
    let is_wanted = |path: &PathBuf| {
        let name = path.file_name().unwrap().to_string_lossy();
        name.starts_with(&marked::INFO.symbol()) && path.extension().unwrap() == extension
    };
    Ok(paths.filter(is_wanted).collect())
}

/// Expects one PTX file, in which the kernel's `xor` has the marked line and a path that leads to this file.
fn expect_the_line_in_the_ptx() -> Outcome {
    let [path] = &built("ptx")?[..] else { panic!("{:?}", built("ptx")) };
    let ptx = fs::read_to_string(path)?;
    let files = ptx.lines().filter_map(|line| line.trim().strip_prefix(".file"));
    let (number, file) = files.filter_map(|it| it.trim().split_once(' ')).next().expect(&ptx);
    let before = ptx.split_once("24301").expect(&ptx).0;
    let location = Vec::from_iter(before.rsplit_once(".loc").unwrap().1.split_whitespace());
    let file = Path::new(file.split('"').nth(1).unwrap());
    assert!(file.is_absolute() && file.ends_with(file!()), "{ptx}");
    // A GPU host may have only the test's binary.
    assert_eq!(file.exists(), Path::new(env!("CARGO_MANIFEST_DIR")).exists(), "{ptx}");
    assert_eq!(location[0], number, "{ptx}");
    let source = include_str!("lines.rs");
    let line = source.lines().nth(location[1].parse::<usize>()? - 1).unwrap();
    assert!(line.ends_with("// The marked line."), "{line}");
    Ok(())
}

fn each_build_is_dumped_even_if_it_was_cached(queue: &Queue) -> Outcome {
    let (cache, folder) = (TempDir::new()?, TempDir::new()?);
    let body = || {
        let origin = queue.kernel_device_info(marked::ID)?.origin();
        if env::var_os(DUMP).is_none() {
            return Ok(());
        }
        assert_eq!(origin, CodeOrigin::OnlineCompiler);
        if queue.backend() == Backend::ExtOneapiCuda {
            expect_the_line_in_the_ptx()?;
        }
        // A launch with a view has code of its own.
        let mut numbers = Buffer::<u32>::zeroed(queue, 8)?;
        queue.parallel_for([2, 2], marked::bind(numbers.view_mut(4, .., 1..3)?))?.wait()?;
        let code =
            ["cu", "hip", "cl", "spv"].into_iter().map(built).collect::<Outcome<Vec<_>>>()?;
        assert_eq!((code.concat().len(), built("options")?.len()), (2, 2), "{code:?}");
        Ok(())
    };
    in_child(|child| child.env("SYCL_CACHE_DIR", cache.path()).env_remove(DUMP), body)?;
    in_child(|child| child.env("SYCL_CACHE_DIR", cache.path()).env(DUMP, folder.path()), body)
        .map(drop)
}

/// With the real NVRTC, and from a folder outside the project.
fn nvrtc_records_the_rust_line() -> Outcome {
    need_nvrtc()?;
    let nvrtc = env::var_os("SYCL_NVRTC_LIBRARY").ok_or_else(|| missing_testbed("NVRTC"))?;
    let (driver, folder) = (Installed::cuda(), TempDir::new()?);
    let variables = [
        ("SYCL_CUDA_LIBRARY", driver.path()),
        ("SYCL_NVRTC_LIBRARY", nvrtc.as_ref()),
        (DUMP, folder.path()),
    ];
    keeping_books(
        &driver,
        |child| child.envs(variables).current_dir(&folder),
        |_| {
            // The stand-in cannot load the cubin that NVRTC makes.
            expect_error(first_queue()?.prepare(marked::ID), Errc::Build, &["load kernel"]);
            expect_the_line_in_the_ptx()
        },
    )
}

fn a_failed_compile_dumps_the_code_that_its_log_counts_lines_in() -> Outcome {
    let (driver, folder) = (Installed::cuda(), TempDir::new()?);
    let variables = ["SYCL_CUDA_LIBRARY", "SYCL_NVRTC_LIBRARY"].map(|name| (name, driver.path()));
    keeping_books(
        &driver,
        |child| child.envs(variables).env(DUMP, folder.path()),
        |books| {
            books.keep_failing("nvrtcCompileProgram", 6);
            expect_error(first_queue()?.prepare(marked::ID), Errc::Build, &["kernel.cu(1)", DUMP]);
            let mut forms = Vec::new();
            for path in built("cu")? {
                let options = fs::read_to_string(path.with_extension("options"))?;
                forms.push((
                    fs::read_to_string(path)?.contains("#line"),
                    options.contains("line-info"),
                ));
            }
            forms.sort();
            assert_eq!(forms, [(false, false), (true, true)]);
            // A compiler that fails only with line information still gives a kernel.
            books.fail("nvrtcCompileProgram", 0, 6);
            Ok(first_queue()?.prepare(marked::ID)?)
        },
    )
}
