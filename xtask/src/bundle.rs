//! Packs what a GPU host needs to test the project without a Rust toolchain.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::{Result, workspace};

const MAX_MEBIBYTES: u64 = 50;

/// A folder in the bundle, and the cargo command whose programs go there.
const PARTS: [(&str, &[&str]); 5] = [
    // Integer overflow is a fault in a debug build only, so the suite goes in both profiles.
    ("debug", &["test", "--no-run", "--package=sycl-tests", "--test=suite"]),
    ("release", &["test", "--no-run", "--release", "--package=sycl-tests", "--test=suite"]),
    ("bin", &["build", "--release", "--package=sycl-cli"]),
    ("examples", &["build", "--release", "--package=sycl", "--examples"]),
    ("benches", &["bench", "--no-run", "--package=sycl", "--bench=*"]),
];

pub fn run() -> Result {
    let bundle = workspace().join("dist");
    if bundle.exists() {
        fs::remove_dir_all(&bundle)?;
    }
    let mut bytes = 0;
    for (folder, command) in PARTS {
        fs::create_dir_all(bundle.join(folder))?;
        for (name, program) in build(command)? {
            bytes += strip(&program, &bundle.join(folder).join(name))?;
        }
    }
    // Copying keeps the script executable.
    fs::copy(workspace().join("xtask/run"), bundle.join("run"))?;

    let mebibytes = bytes.div_ceil(1 << 20);
    if mebibytes >= MAX_MEBIBYTES {
        return Err(
            format!("the bundle has {mebibytes} MiB, and must stay under {MAX_MEBIBYTES}").into()
        );
    }
    println!("dist/ holds {mebibytes} MiB. Copy it to the host, and run dist/run there.");
    Ok(())
}

/// The names and paths of the programs that a cargo command builds.
fn build(arguments: &[&str]) -> Result<Vec<(String, PathBuf)>> {
    let output = Command::new(env!("CARGO"))
        .args(arguments)
        .arg("--message-format=json-render-diagnostics")
        .current_dir(workspace())
        .stderr(Stdio::inherit())
        .output()?;
    if !output.status.success() {
        return Err(format!("`cargo {}` failed", arguments.join(" ")).into());
    }
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
    let program = |message: Value| {
        Some((message["target"]["name"].as_str()?.into(), message["executable"].as_str()?.into()))
    };
    Ok(messages.flatten().filter_map(program).collect())
}

/// Returns the size of the stripped copy.
fn strip(program: &Path, copy: &Path) -> Result<u64> {
    let status = Command::new("strip").arg("-o").args([copy, program]).status();
    if !status.map_err(|error| format!("cannot run `strip`: {error}. Install binutils."))?.success()
    {
        return Err(format!("cannot strip {}", program.display()).into());
    }
    Ok(fs::metadata(copy)?.len())
}
