//! Packs what a GPU host needs to test the project without a Rust toolchain.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::tools::{programs_of, run_tool};
use crate::{Result, workspace};

const MAX_MEBIBYTES: u64 = 50;

/// The library of test kernels, which the suite's C programs link.
const TEST_KERNELS: &str = "libsycl_ffi_tests.so";

/// A folder in the bundle, and the cargo command whose programs go there.
type Part = (&'static str, &'static str);

const PARTS: [Part; 6] = [
    // Integer overflow is a fault in a debug build only, so the suite goes in both profiles.
    ("debug", "test --no-run --package=sycl-tests --test=suite"),
    ("release", "test --no-run --release --package=sycl-tests --test=suite"),
    ("random", "test --no-run --package=sycl-random-kernels --test=random_kernels"),
    ("bin", "build --release --package=sycl-cli --package=sycl-tests --bins"),
    ("examples", "build --release --package=sycl --features=opencl3-0_12 --examples"),
    ("benches", "bench --no-run --package=sycl-benches --bench=*"),
];

/// The adapters build only with the vendors' SDKs, which these variables point to.
const ADAPTER_VARIABLES: [&str; 2] = ["CUDA_LIBRARY_PATH", "HIP_PATH"];
const ADAPTER_PARTS: [Part; 2] = [
    (
        "adapters",
        "build --release --manifest-path=adapters/Cargo.toml --target-dir=target --examples",
    ),
    (
        "adapters",
        "test --release --manifest-path=adapters/Cargo.toml --target-dir=target --no-run --test=*",
    ),
];

pub fn run() -> Result {
    let bundle = workspace().join("dist");
    if bundle.exists() {
        fs::remove_dir_all(&bundle)?;
    }
    let programs = bundle.join("programs");
    let has_sdks = ADAPTER_VARIABLES.iter().all(|variable| env::var_os(variable).is_some());
    if !has_sdks {
        println!("The adapters are left out. `.ci/testbeds` installs what they need.");
    }
    for (folder, command) in PARTS.into_iter().chain(ADAPTER_PARTS.into_iter().filter(|_| has_sdks))
    {
        let folder = programs.join(folder);
        fs::create_dir_all(&folder)?;
        for (name, program) in programs_of(command)? {
            if name == "suite" {
                strip(&program.with_file_name(TEST_KERNELS), &folder.join(TEST_KERNELS))?;
            }
            strip(&program, &folder.join(name))?;
        }
    }
    add_cpp_example(&programs.join("cpp"), has_sdks)?;
    // Copying keeps the script executable.
    fs::copy(workspace().join("xtask/run"), bundle.join("run"))?;

    let archive = bundle.join("programs.tar.xz");
    let mut tar = Command::new("tar");
    run_tool(tar.args(["-I", "xz -2 -T0", "-cf"]).arg(&archive).arg(".").current_dir(&programs))?;
    fs::remove_dir_all(programs)?;

    let mebibytes = fs::metadata(archive)?.len().div_ceil(1 << 20);
    if mebibytes >= MAX_MEBIBYTES {
        return Err(
            format!("the bundle has {mebibytes} MiB, and must stay under {MAX_MEBIBYTES}").into()
        );
    }
    println!("dist/ holds {mebibytes} MiB. Copy it to the host, and run dist/run there.");
    Ok(())
}

fn strip(program: &Path, copy: &Path) -> Result {
    run_tool(Command::new("strip").arg("-o").args([copy, program]))
}

/// The library that CMake makes of the C++ example's kernels.
const EXAMPLE_KERNELS: &str = "libapplication_kernels.so";

/// Adds the C++ example's sources, with its crate of kernels already built. The HIP program is
/// built here too, since the host is unlikely to have AMD's headers.
fn add_cpp_example(folder: &Path, has_hip: bool) -> Result {
    let (source, target) = (workspace().join("examples/cpp"), workspace().join("target"));
    let (build, kernels) = (target.join("cpp-example"), folder.join("kernels"));
    let mut configure = Command::new("cmake");
    configure.arg("-S").arg(&source).arg("-B").arg(&build);
    run_tool(configure.arg(format!("-DCARGO_TARGET_DIR={}", target.display())))?;
    run_tool(Command::new("cmake").arg("--build").arg(&build).args(["--target", "kernels"]))?;

    let built = build.join("sycl-kernels/application_kernels");
    run_tool(Command::new("cp").arg("-r").arg(source).arg(folder))?;
    run_tool(Command::new("cp").arg("-r").arg(built.join("include")).arg(&kernels))?;
    strip(&built.join(EXAMPLE_KERNELS), &kernels.join(EXAMPLE_KERNELS))?;
    let imported = format!(
        r#"add_library(kernels SHARED IMPORTED GLOBAL)
set_target_properties(kernels PROPERTIES
  IMPORTED_LOCATION "${{CMAKE_CURRENT_SOURCE_DIR}}/{EXAMPLE_KERNELS}"
  INTERFACE_INCLUDE_DIRECTORIES "${{CMAKE_CURRENT_SOURCE_DIR}}/include")
"#
    );
    fs::write(kernels.join("CMakeLists.txt"), imported)?;
    if has_hip {
        let options = format!(
            "-std=c++17 -D__HIP_PLATFORM_AMD__ -Ikernels/include hip_app.cpp kernels/{EXAMPLE_KERNELS} \
             -lamdhip64 -Wl,-rpath,$ORIGIN/kernels -o hip_app"
        );
        run_tool(Command::new("c++").args(options.split(' ')).current_dir(folder))?;
    }
    Ok(())
}
