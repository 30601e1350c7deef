//! Every test kernel passes the vendors' own compilers, which need no GPU.

use std::ffi::CString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs, thread};

use sycl::ext::oneapi::backend::{cuda, hip};
use sycl_tests::process::{Finished, finish};
use tempfile::TempDir;
use xxhash_rust::xxh3::xxh3_64;

use crate::harness::{
    Outcome, count_in, expect_error, in_child, is_child, missing_testbed, shared_folder, suite,
    testbed,
};
use crate::loading::without_drivers;

tests! {
    once:
        nvrtc_compiles_the_kernels,
        nvrtc_reports_an_error_with_its_log,
        hiprtc_5_compiles_the_kernels_for_gfx90a,
        hiprtc_6_compiles_the_kernels_for_gfx90a_gfx942_and_gfx1100,
        spirv_val_accepts_every_kernel,
        ocloc_compiles_the_kernels_for_pvc_and_dg2;
}

/// The newest CUDA whose NVRTC to look for.
pub const CUDA_MAJOR: i32 = 13;

/// Their arrays are there to try the limits of a stack.
const FOR_CPUS_ONLY: &[&str] = &[
    "larger_than_a_stack",
    "count_in_an_array",
    "hand_an_array_on",
    "wait_with_an_array",
    "reduce_an_array",
];

pub const DUMP: &str = "SYCL_DUMP";

/// Runs the tests on the native CPU, which launch every kernel, and keeps what they generate.
pub fn dump() -> &'static Path {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        let (folder, mut suite) = (shared_folder().join("dump"), suite());
        without_drivers(&mut suite).args([
            "::native_cpu:0",
            "--skip=ffi::programs",
            "--skip=long_runs",
            "--skip=runtime::scale",
            "--skip=runtime::temporaries",
        ]);
        finish(suite.env(DUMP, &folder)).expect_success();
        folder
    });
    &FOLDER
}

/// Calls `check` on each dumped file with this extension, on every core.
pub fn for_each(
    folder: &Path,
    extension: &str,
    check: impl Fn(&Path) -> Outcome + Sync,
) -> Outcome {
    let paths = fs::read_dir(folder)?.map(|entry| entry.unwrap().path());
    let is_wanted =
        |path: &PathBuf| path.extension().unwrap() == extension && !is_among(path, FOR_CPUS_ONLY);
    let paths = Vec::from_iter(paths.filter(is_wanted));
    assert!(paths.len() > 40, "only {} kernels were dumped", paths.len());
    let cores = thread::available_parallelism()?.get();
    let share = |core| paths.iter().skip(core).step_by(cores).try_for_each(|path| check(path));
    thread::scope(|scope| {
        let threads = Vec::from_iter((0..cores).map(|core| scope.spawn(move || share(core))));
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })
}

/// The slow compilers get one kernel in so many, and each `turn` gets others. `SYCL_TEST_STRIDE=1` gives all.
pub fn is_sampled(path: &Path, turn: &str) -> bool {
    // The line after the name moves with each edit.
    let name = path.file_name().unwrap().to_string_lossy();
    let hash = xxh3_64(format!("{} {turn}", name.split('-').next().unwrap()).as_bytes());
    hash.is_multiple_of(count_in("SYCL_TEST_STRIDE", 8).max(1) as u64)
}

/// Whether the dumped file is that of one of these kernels.
fn is_among(path: &Path, kernels: &[&str]) -> bool {
    kernels.iter().any(|kernel| path.to_string_lossy().contains(&format!(".{kernel}-")))
}

/// Runs a program that `.ci/testbeds` installs, and expects it to succeed.
pub fn run_tool(command: &mut Command) -> Outcome<Finished> {
    let name = command.get_program().to_string_lossy().into_owned();
    let path = env::var_os("PATH").unwrap_or_default();
    if !env::split_paths(&path).any(|folder| folder.join(&name).exists()) {
        return Err(missing_testbed(&name));
    }
    let finished = finish(command);
    assert!(finished.status.success(), "{command:?}\n{}{}", finished.stdout, finished.stderr);
    Ok(finished)
}

pub fn need_nvrtc() -> Outcome {
    let compiled = cuda::compile(&"nothing", c"", &[], 90, CUDA_MAJOR);
    compiled.map(drop).map_err(|why| missing_testbed(&format!("NVRTC ({why})")))
}

fn nvrtc_compiles_the_kernels() -> Outcome {
    need_nvrtc()?;
    for_each(dump(), "cu", |path| {
        if !["first", "second"].iter().any(|turn| is_sampled(path, turn)) {
            return Ok(());
        }
        let (source, options) = (CString::new(fs::read(path)?)?, [c"--fmad=false".into()]);
        let cubin = cuda::compile(&path.display(), &source, &options, 90, CUDA_MAJOR)?;
        assert!(cubin.starts_with(b"\x7fELF"), "{path:?}");
        Ok(())
    })?;
    // An architecture that is newer than NVRTC gets PTX, which its driver can finish.
    let ptx = cuda::compile(&"empty", c"__global__ void empty() {}", &[], 990, CUDA_MAJOR)?;
    assert!(String::from_utf8(ptx)?.contains(".entry"));
    Ok(())
}

fn nvrtc_reports_an_error_with_its_log() -> Outcome {
    need_nvrtc()?;
    let source = c"__global__ void k() { missing(); }";
    let words = ["compile it:", "NVRTC_ERROR_COMPILATION", "\"missing\" is undefined"];
    expect_error(cuda::compile(&"it", source, &[], 90, CUDA_MAJOR), sycl::Errc::Build, &words);
    Ok(())
}

/// No hardware is at hand to run it, so this reads the instructions: the approximation must be
/// refined.
fn expect_an_exact_square_root(architecture: &str) -> Outcome {
    let source = format!("{}__global__ void k(float *x) {{ *x = sqrtf(*x); }}", hip::preamble());
    let code = tempfile::NamedTempFile::new()?;
    fs::write(&code, hip::compile(&"it", &CString::new(source)?, &[], architecture)?)?;
    let listing = run_tool(Command::new("llvm-objdump-15").arg("-d").arg(code.path()))?.stdout;
    assert!(listing.contains("v_fma_f32") || listing.contains("v_fma_f64"), "{listing}");
    Ok(())
}

/// In a child, since a process has one HIP.
fn hiprtc_compiles_the_kernels(
    library: PathBuf,
    architectures: &[&str],
    crashes_on: &[&str],
) -> Outcome {
    let body = || {
        // This comes first, so that the main thread loads HIP, as version 6.3 needs.
        let broken =
            hip::compile(&"it", c"__global__ void k() { missing(); }", &[], architectures[0]);
        expect_error(broken, sycl::Errc::Build, &["HIPRTC_ERROR_COMPILATION", "'missing'"]);
        expect_an_exact_square_root(architectures[0])?;
        let folder = PathBuf::from(env::var_os(DUMP).unwrap());
        fs::write(folder.join("bundle.hip"), crate::bundles::sources::TEXT)?;
        for architecture in architectures {
            for_each(&folder, "hip", |path| {
                let is_chosen = path.ends_with("bundle.hip") || is_sampled(path, architecture);
                if is_among(path, crashes_on) || !is_chosen {
                    return Ok(());
                }
                let (source, options) = (
                    CString::new(hip::preamble().to_owned() + &fs::read_to_string(path)?)?,
                    [c"-ffp-contract=off".into()],
                );
                let code = hip::compile(&path.display(), &source, &options, architecture)?;
                assert_eq!((&code[..4], code[18]), (&b"\x7fELF"[..], 224), "{path:?} is no hsaco");
                Ok(())
            })?;
        }
        Ok(())
    };
    crashes_on.iter().for_each(|kernel| println!("\n  skipped {kernel}: hipRTC crashes on it"));
    let folder = if is_child() { Path::new("") } else { dump() };
    let variables = [("SYCL_HIP_LIBRARY", &*library), (DUMP, folder)];
    in_child(|child| without_drivers(child).envs(variables), body).map(drop)
}

fn hiprtc_5_compiles_the_kernels_for_gfx90a() -> Outcome {
    hiprtc_compiles_the_kernels(testbed("SYCL_TEST_HIP5")?, &["gfx90a:sramecc+:xnack-"], &[])
}

fn hiprtc_6_compiles_the_kernels_for_gfx90a_gfx942_and_gfx1100() -> Outcome {
    let architectures = ["gfx90a:sramecc+:xnack-", "gfx942", "gfx1100"];
    hiprtc_compiles_the_kernels(testbed("SYCL_TEST_HIP6")?, &architectures, &["closures.higher"])
}

pub const FLOAT64: u32 = 10;
const INT64_ATOMICS: u32 = 12;
const GROUPS: u32 = 18;
pub const SUB_GROUP_DISPATCH: u32 = 58;
const SUB_GROUP_SHUFFLE: u32 = 5568;

/// Whether the SPIR-V module declares the capability.
pub fn needs(module: &Path, capability: u32) -> Outcome<bool> {
    let declaration = [0x0002_0011, capability].map(u32::to_le_bytes).concat();
    Ok(fs::read(module)?.windows(8).any(|words| words == declaration))
}

fn spirv_val_accepts_every_kernel() -> Outcome {
    run_tool(Command::new("spirv-val").arg("--version"))?;
    for_each(dump(), "spv", |path| {
        // Its OpenCL 1.2 knows nothing of the extensions that add these.
        let is_extended =
            needs(path, INT64_ATOMICS)? || needs(path, GROUPS)? || needs(path, SUB_GROUP_SHUFFLE)?;
        let environment = match (needs(path, SUB_GROUP_DISPATCH)?, is_extended) {
            (true, _) => "spv1.1",
            (false, true) => "spv1.0",
            (false, false) => "opencl1.2",
        };
        run_tool(Command::new("spirv-val").args(["--target-env", environment]).arg(path)).map(drop)
    })
}

/// Debian 12's Intel compiler, of 2022, dies of a segmentation fault on these valid modules.
const CRASH_OCLOC: [&str; 5] = [
    "constants.constants",
    "data.arrays",
    "iterators.adapters",
    "iterators.consumers",
    "references.slicing",
];

fn ocloc_compiles_the_kernels_for_pvc_and_dg2() -> Outcome {
    run_tool(Command::new("ocloc").arg("--help"))?;
    for_each(dump(), "spv", |path| {
        if is_among(path, &CRASH_OCLOC) {
            println!("\n  skipped {path:?}: ocloc crashes on it");
            return Ok(());
        }
        // The runtime refuses a required sub-group size that the GPU lacks.
        let has_size = ["-16.spv", "-32.spv"].iter().any(|it| path.to_string_lossy().ends_with(it));
        if needs(path, SUB_GROUP_DISPATCH)? && !has_size {
            return Ok(());
        }
        // The runtime refuses such a kernel on DG2, which has no f64.
        for device in if needs(path, FLOAT64)? { &["pvc"][..] } else { &["pvc", "dg2"] } {
            if !is_sampled(path, device) {
                continue;
            }
            let (mut ocloc, folder) = (Command::new("ocloc"), TempDir::new()?);
            let options =
                "-ze-fp32-correctly-rounded-divide-sqrt -ze-opt-greater-than-4GB-buffer-required";
            ocloc.args([
                "compile",
                "-spirv_input",
                "-device",
                device,
                "-options",
                options,
                "-file",
            ]);
            let log = run_tool(ocloc.arg(path).current_dir(&folder))?.stdout;
            assert!(log.contains("Build succeeded"), "{path:?} for {device}: {log}");
        }
        Ok(())
    })
}
