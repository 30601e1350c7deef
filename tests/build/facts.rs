//! Reads the generated bindings, and writes for each constant, struct and field a C expression with
//! the value that Rust gives it.

use std::fs;

/// Each file of bindings, its module under `backend`, and the C that declares the same.
const BINDINGS: [(&str, &str, &str); 5] = [
    ("ext-oneapi-cuda/src/sys/cuda.rs", "cuda::sys::cuda", "cuda.h"),
    ("ext-oneapi-cuda/src/sys/nvrtc.rs", "cuda::sys::nvrtc", "nvrtc.h"),
    ("ext-oneapi-hip/src/sys/hip.rs", "hip::sys::hip", "hip/hip_runtime_api.h"),
    ("ext-oneapi-hip/src/sys/hiprtc.rs", "hip::sys::hiprtc", "hip/hiprtc.h"),
    ("ext-oneapi-level-zero/src/sys/ze.rs", "level_zero::sys::ze", "level_zero/ze_api.h"),
];

/// An expression of type `[(header, Vec<(C expression, value)>); _]`.
pub fn of_all_bindings() -> String {
    let lists = BINDINGS.map(|(file, module, header)| {
        println!("cargo::rerun-if-changed=../{file}");
        let facts =
            facts(&fs::read_to_string(format!("../{file}")).expect("the bindings are missing"));
        let facts = facts.iter().map(|(c, rust)| format!("({c:?}, {rust} as i128),\n"));
        let import = format!("use sycl::ext::oneapi::backend::{module}::*;");
        format!("({header:?}, {{ {import} vec![{}] }})", String::from_iter(facts))
    });
    format!("[{}]", lists.join(",\n"))
}

fn facts(bindings: &str) -> Vec<(String, String)> {
    let (mut facts, mut structure) = (Vec::new(), None);
    let mut lines = bindings.lines().peekable();
    while let Some(line) = lines.next() {
        let name_after = |start| line.strip_prefix(start)?.split([':', ' ']).next();
        if let Some(name) = name_after("pub const ") {
            facts.push(match line.contains("&[u8;") {
                true => (format!("sizeof {name}"), format!("{name}.len()")),
                false => (name.into(), name.into()),
            });
        } else if let Some(name) = name_after("pub struct ") {
            let is_ours = name.ends_with("Library") || name.starts_with("__");
            let is_opaque = lines.peek().is_some_and(|field| field.contains("_unused"));
            // Where a struct has no tag, bindgen takes the name of its typedef.
            let has_tag = name.starts_with('_') || bindings.contains(&format!(" = {name};"));
            let c = if has_tag { format!("struct {name}") } else { name.into() };
            if !is_ours && !is_opaque {
                facts.push((format!("sizeof({c})"), format!("size_of::<{name}>()")));
                facts.push((format!("_Alignof({c})"), format!("align_of::<{name}>()")));
                structure = Some((c, name));
            }
        } else if let (Some(field), Some((c, rust))) = (name_after("    pub "), &structure) {
            if !field.starts_with('_') {
                let in_c = format!("offsetof({c}, {})", field.trim_end_matches('_'));
                facts.push((in_c, format!("std::mem::offset_of!({rust}, {field})")));
            }
        } else if line == "}" {
            structure = None;
        }
    }
    facts
}
