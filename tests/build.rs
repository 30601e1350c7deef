//! Builds the stand-in drivers as shared libraries, which the crate embeds.

use std::env;
use std::path::PathBuf;

fn main() {
    println!("cargo::rerun-if-changed=stand-in");
    shared_library("cuda", &["cuda/books.c", "cuda/driver.c", "cuda/nvrtc.c"]);
}

fn shared_library(name: &str, sources: &[&str]) {
    let output = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it")).join(name);
    let mut compiler = cc::Build::new().std("c11").warnings(true).get_compiler().to_command();
    compiler.args(["-shared", "-pthread", "-Wno-unused-parameter", "-o"]).arg(output);
    compiler.args(sources.iter().map(|source| format!("stand-in/{source}")));
    let status = compiler.status().expect("the tests need a C compiler");
    assert!(status.success(), "cannot build the {name} stand-in");
}
