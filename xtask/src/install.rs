//! Installs the C and C++ interface and the `sycl` command under a prefix, which can be moved afterwards.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::tools::{cargo, file_named, run_tool};
use crate::{Result, workspace};

const BACKENDS: [&str; 4] = ["cuda", "hip", "level-zero", "opencl"];
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The shared library's name. It never changes, since every release serves the programs that were
/// linked with an earlier one.
const SONAME: &str = "libsycl_ffi.so.1";

/// The system libraries that Rust's standard library needs.
const SYSTEM_LIBRARIES: [&str; 3] = ["-lpthread", "-ldl", "-lm"];

/// Each file, and its template with `@VERSION@`, `@BACKENDS@` and the like to fill in.
const TEMPLATES: [(&str, &str); 3] = [
    ("pkgconfig/sycl-ffi.pc", "sycl-ffi.pc"),
    ("cmake/sycl-ffi/sycl-ffi-config.cmake", "config.cmake"),
    ("cmake/sycl-ffi/sycl-ffi-config-version.cmake", "version.cmake"),
];

#[derive(clap::Args)]
pub struct Options {
    /// The folder that gets bin/, include/ and lib/.
    #[arg(long, value_name = "DIR")]
    prefix: PathBuf,
    /// The backends besides the native CPU, or `none`.
    #[arg(long, value_name = "LIST", default_value = "cuda,hip,level-zero,opencl", value_parser = backends)]
    features: std::vec::Vec<&'static str>,
    /// The cargo profile.
    #[arg(long, default_value = "release", value_parser = ["release", "dev"])]
    profile: String,
}

fn backends(list: &str) -> std::result::Result<Vec<&'static str>, String> {
    let list = list.to_lowercase().replace('_', "-");
    let names =
        list.split([',', ';', ' ']).map(|name| name.trim().trim_start_matches("ext-oneapi-"));
    let names = Vec::from_iter(names.filter(|name| !["", "none", "native-cpu"].contains(name)));
    match names.iter().find(|name| !BACKENDS.contains(name)) {
        Some(name) => {
            Err(format!("there is no backend `{name}`. Choose from {}.", BACKENDS.join(", ")))
        }
        None => Ok(BACKENDS.into_iter().filter(|backend| names.contains(backend)).collect()),
    }
}

pub fn run(Options { prefix, features, profile }: &Options) -> Result {
    let lib = std::path::absolute(prefix)?.join("lib");
    let cannot = |why| {
        format!(
            "cannot install into `{}`: {why}. Name a folder that you can write to.",
            prefix.display()
        )
    };
    fs::create_dir_all(&lib).map_err(cannot)?;
    let staging = tempfile::tempdir_in(&lib).map_err(cannot)?;
    let built = cargo(&format!(
        "build --package=sycl-ffi --package=sycl-cli --profile={profile} --no-default-features --features={}",
        features.join(",")
    ))?;
    link(&file_named(&built, "libsycl_ffi.a")?, staging.path())?;
    // The files are renamed into place, so that running programs keep the old library.
    for name in ["libsycl_ffi.a", SONAME, "libsycl_ffi.so"] {
        fs::rename(staging.path().join(name), lib.join(name))?;
    }
    let bin = lib.with_file_name("bin");
    fs::create_dir_all(&bin).map_err(cannot)?;
    let command = tempfile::NamedTempFile::new_in(&bin).map_err(cannot)?;
    fs::copy(file_named(&built, "sycl")?, &command)?;
    command.persist(bin.join("sycl"))?;
    let module = lib.join("cmake/sycl-ffi/kernels");
    fs::create_dir_all(&module)?;
    for file in fs::read_dir(workspace().join("sycl-ffi/cmake"))? {
        let file = file?;
        fs::copy(file.path(), module.join(file.file_name()))?;
    }
    run_tool(
        Command::new(file_named(&built, "sycl-ffi-headers")?).arg(lib.with_file_name("include")),
    )?;
    let listed =
        Vec::from_iter(features.iter().map(|it| it.replace('-', "_")).chain(["native_cpu".into()]))
            .join(" ");
    for (path, template) in TEMPLATES {
        let template = fs::read_to_string(workspace().join("sycl-ffi/package").join(template))?;
        let text = template.replace("@VERSION@", VERSION).replace("@BACKENDS@", &listed);
        let text =
            text.replace("@SONAME@", SONAME).replace("@LIBRARIES@", &SYSTEM_LIBRARIES.join(" "));
        fs::create_dir_all(lib.join(path).with_file_name(""))?;
        fs::write(lib.join(path), text)?;
    }
    println!("Installed sycl-ffi {VERSION} in {}, for: {listed}", prefix.display());
    Ok(())
}

/// Makes both libraries of one object in which only `sycl_*` is global. Cargo's archive shows all of Rust's
/// symbols, and those would clash with another Rust library's.
fn link(archive: &Path, folder: &Path) -> Result {
    let tool = |variable: &str, default: &str, arguments: &str| {
        let mut command = Command::new(env::var_os(variable).unwrap_or(default.into()));
        command.args(arguments.split(' ')).current_dir(folder);
        command
    };
    let header = fs::read_to_string(workspace().join("sycl-ffi/include/sycl/sycl.h"))?;
    let declarations = header.lines().filter(|line| !line.trim_start().starts_with("//"));
    let functions =
        declarations.filter_map(|line| line.split_once('(')?.0.rsplit([' ', '*']).next());
    let functions = Vec::from_iter(functions.filter(|name| name.starts_with("sycl_")));
    // The embedded LLVM bitcode is removed. Nothing uses it, and the system's tools fail on bitcode
    // that is newer than they are.
    run_tool(tool("OBJCOPY", "objcopy", "-R .llvmbc -R .llvmcmd").arg(archive).arg("rust.a"))?;
    // This step has no `--gc-sections`, which in a partial link would make weak references strong.
    let mut merge = tool("LD", "ld", "-r --force-group-allocation -o sycl_ffi.o");
    run_tool(
        merge.args(functions.iter().map(|name| format!("--require-defined={name}"))).arg("rust.a"),
    )?;
    let kept = functions.iter().map(|name| format!("--keep-global-symbol={name}"));
    run_tool(tool("OBJCOPY", "objcopy", "--strip-debug").args(kept).arg("sycl_ffi.o"))?;
    run_tool(&mut tool("AR", "ar", "rcsD libsycl_ffi.a sycl_ffi.o"))?;
    fs::write(folder.join("exports"), "{ global: sycl_*; local: *; };")?;
    let shared = format!(
        "-shared -Wl,-soname,{SONAME},-z,defs,-z,noexecstack,--as-needed,--gc-sections,--version-script=exports -o {SONAME} sycl_ffi.o"
    );
    run_tool(tool("CC", "cc", &shared).args(SYSTEM_LIBRARIES))?;
    run_tool(Command::new("ln").args(["-s", SONAME, "libsycl_ffi.so"]).current_dir(folder))
}

#[cfg(test)]
mod tests {
    use super::backends;

    #[test]
    fn backends_are_read_as_people_type_them_and_a_typo_is_not() {
        assert_eq!(
            backends(" OpenCL, ext_oneapi_cuda;Level_Zero,").unwrap(),
            ["cuda", "level-zero", "opencl"]
        );
        assert_eq!(backends("None").unwrap(), [""; 0]);
        assert!(backends("cuda,hpi").unwrap_err().contains("`hpi`"));
    }
}
