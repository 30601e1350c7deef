//! Searches the runtime's messages for Rust that a C or C++ program could be shown.

use std::fs;
use std::path::{Path, PathBuf};

use sycl_ffi::abi::wording::PHRASES;

use crate::harness::Outcome;

tests! {
    once: no_message_names_rust_to_c;
}

const CRATES: [&str; 8] = [
    "ext-oneapi-cuda/src",
    "ext-oneapi-hip/src",
    "ext-oneapi-level-zero/src",
    "native-cpu/src",
    "opencl/src",
    "src",
    "sycl-core/src",
    "sycl-driver/src",
];

/// The files whose messages only a Rust program can get, or that write source code.
const ONLY_FOR_RUST: [&str; 11] = [
    "/sys/",
    "src/bundle_builder/",
    "src/header/",
    "api/argument.rs",
    "api/buffer/parts.rs",
    "api/future.rs",
    "api/graph",
    "api/kernel_bundle/arguments.rs",
    "api/objects.rs",
    "api/queue_builder.rs",
    "api/task/",
];

/// The names of Rust's API that have neither `::` nor `()` to give them away.
const NAMES: [&str; 9] = [
    "`Buffer`",
    "`borrow`",
    "`from_binary`",
    "`get_native`",
    "`make_",
    "`malloc_",
    "`record`",
    "`replay`",
    "Drop ",
];

fn files_in(folder: &Path, into: &mut Vec<PathBuf>) -> Outcome {
    for entry in fs::read_dir(folder)? {
        match entry?.path() {
            path if path.is_dir() => files_in(&path, into)?,
            path => into.extend(path.extension().is_some_and(|it| it == "rs").then_some(path)),
        }
    }
    Ok(())
}

/// The string literals of a file, outside its comments and its tests.
fn literals(source: &str) -> Vec<String> {
    let lines = source.split("#[cfg(test)]").next().unwrap_or_default().lines().map(str::trim);
    let code = Vec::from_iter(lines.filter(|line| !line.starts_with("//"))).join("\n");
    let code = code.replace("\\\n", "").replace("\\\"", "").replace("'\"'", "");
    code.split('"').skip(1).step_by(2).map(str::to_owned).collect()
}

fn names_rust(message: &str) -> bool {
    let mut quoted = message.split('`').skip(1).step_by(2);
    quoted.any(|code| code.contains("::") || code.contains("()") || code.ends_with("_f32"))
        || NAMES.iter().any(|name| message.contains(name))
}

fn no_message_names_rust_to_c() -> Outcome {
    let (project, mut files) = (Path::new(env!("CARGO_MANIFEST_DIR")).join(".."), Vec::new());
    crate::harness::need(project.join("sycl-core").exists(), "the project's sources")?;
    CRATES.iter().try_for_each(|folder| files_in(&project.join(folder), &mut files))?;
    files.retain(|file| !ONLY_FOR_RUST.iter().any(|it| file.to_string_lossy().contains(it)));
    let mut messages = Vec::new();
    for file in files {
        messages.extend(literals(&fs::read_to_string(file)?));
    }
    let phrases = Vec::from_iter(PHRASES.iter().filter_map(|it| it.rust));
    let unused = phrases.iter().filter(|phrase| !messages.iter().any(|it| it.contains(*phrase)));
    assert_eq!(Vec::from_iter(unused), [&""; 0], "no message has these phrases");
    let rest = |message: &String| phrases.iter().fold(message.clone(), |it, p| it.replace(p, ""));
    messages.retain(|message| names_rust(&rest(message)));
    assert_eq!(messages, [""; 0], "these need a phrase in sycl-ffi/src/abi/wording.rs");
    Ok(())
}
