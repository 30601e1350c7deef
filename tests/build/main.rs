//! Builds the stand-in drivers as shared libraries, which the crate embeds, and lists the facts
//! that the bindings state.

mod facts;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    println!("cargo::rerun-if-changed=stand-in");
    let hip_headers = ["SYCL_HIP_INCLUDE", "SYCL_CUDA_INCLUDE"];
    shared_library(&out.join("cuda"), "cuda", &[], &["-ldl"]);
    // A driver from before CUDA 11.4 has none of these.
    let newer = [
        "cuGraphInstantiateWithFlags",
        "cuDeviceGetUuid_v2",
        "cuFuncGetName",
        "cuFuncGetParamInfo",
    ];
    let renamed = newer.map(|name| format!("-D{name}=absent_{name}"));
    let arguments = Vec::from_iter(renamed.iter().map(String::as_str).chain(["-ldl"]));
    shared_library(&out.join("old-cuda"), "cuda", &[], &arguments);
    shared_library(&out.join("hip5"), "hip", &hip_headers, &["-DHIP_MAJOR=5", "-ldl"]);
    shared_library(&out.join("hip6"), "hip", &hip_headers, &["-DHIP_MAJOR=6", "-ldl"]);
    let (headers, opencl) = (["SYCL_LEVEL_ZERO_INCLUDE"], ["-l:libOpenCL.so.1"]);
    shared_library(&out.join("level-zero"), "level-zero", &headers, &opencl);
    shared_library(&out.join("opencl"), "opencl", &[], &["-ldl"]);
    // `cargo package` builds a copy without its neighbours, and without the suite that needs them.
    if Path::new("../ext-oneapi-cuda").exists() {
        fs::write(out.join("facts.rs"), facts::of_all_bindings()).expect("cannot write to OUT_DIR");
    }
}

/// Writes an empty file unless each of the `headers` variables is set, and then the tests say so.
fn shared_library(output: &Path, folder: &str, headers: &[&str], arguments: &[&str]) {
    headers.iter().for_each(|variable| println!("cargo::rerun-if-env-changed={variable}"));
    let Some(headers) = headers.iter().map(env::var_os).collect::<Option<Vec<OsString>>>() else {
        return fs::write(output, []).expect("cannot write to OUT_DIR");
    };
    let mut compiler = cc::Build::new().std("c11").warnings(true).get_compiler().to_command();
    // A stand-in's own calls must stay inside it, even beside the library that it plays.
    compiler
        .args(["-shared", "-pthread", "-Wl,-Bsymbolic", "-Wno-unused-parameter", "-o"])
        .arg(output);
    for folder in headers {
        compiler.arg("-idirafter").arg(folder);
    }
    let files = fs::read_dir(Path::new("stand-in").join(folder)).expect("the sources are missing");
    let files = files.flatten().map(|file| file.path());
    compiler.args(files.filter(|file| file.extension().is_some_and(|extension| extension == "c")));
    let status = compiler.args(arguments).status().expect("the tests need a C compiler");
    assert!(status.success(), "cannot build the {folder} stand-in");
}
