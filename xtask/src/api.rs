//! Lists the public Rust and C API, a line for each item.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::promises::{UserDocs, c_name, rust_name, update};
use crate::tools::run_tool;
use crate::{Result, workspace};

/// The arguments for `cargo doc` in each workspace, and its crates with public items. Those of
/// `sycl-abi` and `sycl-kernel` are promised only as `sycl` and `sycl-core` re-export them.
const WORKSPACES: [(&str, &str); 2] = [
    (
        "--all-features",
        "sycl sycl-abi sycl-core sycl-ext-oneapi-cuda sycl-ext-oneapi-hip \
         sycl-ext-oneapi-level-zero sycl-ffi sycl-kernel sycl-macros sycl-native-cpu sycl-opencl",
    ),
    (
        "--manifest-path=adapters/Cargo.toml --features=cudarc/cuda-13000,cudarc/dynamic-loading",
        "sycl-cudarc sycl-cust sycl-hip-runtime-sys",
    ),
];

/// Text that marks an item as not promised: impls of unstable traits, `Drop`, which nobody can
/// call, and what only the macros name.
const UNPROMISED: [&str; 6] = [
    "Freeze for",
    "UnsafeUnpin for",
    "StructuralPartialEq for",
    "Drop for",
    "::drop(",
    "NoArgument",
];

/// The types that `sycl-core` re-exports from other crates, whose members are not ours to list.
const FOREIGN: [&str; 2] = ["Ordering", "Pod"];

pub fn run(check: bool) -> Result {
    let header = fs::read_to_string(workspace().join("sycl-ffi/include/sycl/sycl.h"))?;
    // The header is the C interface's manual, so it shows every item.
    update("tests/promises/c-api.txt", &c_items(&header), |_| true, c_name, check)?;
    let items = rust_items()?;
    let shown = UserDocs::read()?.shown(&items);
    update("tests/promises/rust-api.txt", &items, |item| shown.contains(item), rust_name, check)
}

/// The public Rust items, from rustdoc's JSON. Running rustdoc also refuses broken links in the
/// reference.
fn rust_items() -> Result<BTreeSet<String>> {
    let target = workspace().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()));
    let mut items = BTreeSet::new();
    for (arguments, crates) in WORKSPACES {
        let mut doc = Command::new(env!("CARGO"));
        doc.args(["doc", "--quiet", "--locked", "--no-deps", "--lib", "--target-dir"]).arg(&target);
        doc.args(arguments.split(' ')).args(crates.split(' ').map(|name| format!("-p{name}")));
        // Rustdoc's JSON is unstable, so it needs `RUSTC_BOOTSTRAP`. Naming only our crates there
        // keeps the dependencies from being built again.
        doc.env("RUSTC_BOOTSTRAP", crates.replace(' ', ",").replace('-', "_"));
        doc.env("RUSTDOCFLAGS", "-Dwarnings -Zunstable-options --output-format=json");
        run_tool(doc.current_dir(workspace()))?;
        for name in crates.split(' ') {
            items.extend(items_in(&target.join(format!("doc/{}.json", name.replace('-', "_"))))?);
        }
    }
    match undefined_types(&items).join(", ") {
        types if types.is_empty() => Ok(items),
        types => {
            Err(format!("rustdoc leaves out {types}. Move them out of hidden modules.").into())
        }
    }
}

/// Our types that are listed only as re-exports, so that their members could go unnoticed.
fn undefined_types(items: &BTreeSet<String>) -> Vec<&str> {
    let names = items.iter().filter_map(|item| item.strip_prefix("pub use sycl_core::"));
    let is_defined = |name: &&str| {
        let kinds = ["struct", "enum", "trait"];
        let mut words = items.iter().flat_map(|item| item.split(' ').zip(item.split(' ').skip(1)));
        words.any(|(kind, path)| {
            let last = path.split(['<', '(']).next().and_then(|it| it.rsplit("::").next());
            kinds.contains(&kind) && last.map(|it| it.trim_end_matches(':')) == Some(name)
        })
    };
    let is_ours = |name: &&str| name.starts_with(char::is_uppercase) && !FOREIGN.contains(name);
    names.filter(is_ours).filter(|name| !is_defined(name)).collect()
}

fn items_in(json: &Path) -> Result<Vec<String>> {
    let api = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true).build()?;
    let is_promised = |item: &String| !UNPROMISED.iter().any(|it| item.contains(it));
    Ok(api.items().map(|item| without_modules(&item.to_string())).filter(is_promised).collect())
}

/// The item without the private modules in its paths. Rustdoc names a type by the crate and the
/// modules that define it, and moving it among those breaks no program.
fn without_modules(item: &str) -> String {
    let item = item.replace("sycl_abi::", "sycl_core::").replace("sycl_kernel::", "sycl_core::");
    let shorten = |word: &str| {
        let parts = Vec::from_iter(word.split("::"));
        let has_types = ["alloc", "core", "std", "sycl_core"];
        let is_private = |at: usize| {
            has_types.contains(&parts[0])
                && (1..parts.len() - 1).contains(&at)
                && parts[at].starts_with(char::is_lowercase)
                && parts[at] != "prelude"
        };
        Vec::from_iter((0..parts.len()).filter(|&at| !is_private(at)).map(|at| parts[at]))
            .join("::")
    };
    item.split_inclusive(|c: char| !c.is_alphanumeric() && !"_:".contains(c)).map(shorten).collect()
}

/// The constants, types, fields and functions of the C header. A field is listed with its struct
/// and its position, so that a struct can only grow at its end. The end is listed too, unless the
/// struct starts with its own size.
fn c_items(header: &str) -> BTreeSet<String> {
    let lines = header.lines().map(|line| line.split("//").next().unwrap_or_default().trim());
    let (directives, code): (Vec<_>, Vec<_>) = lines.partition(|line| line.starts_with('#'));
    let constants = directives.into_iter().filter(|line| line.starts_with("#define"));
    let mut items = BTreeSet::from_iter(
        constants.filter(|line| !line.contains("SYCL_FFI_VERSION")).map(String::from),
    );
    let code = code.join(" ").replace("extern \"C\" {", "");
    let mut inside = None;
    for statement in code.split(';') {
        let mut statement = Vec::from_iter(statement.split_whitespace()).join(" ");
        if let Some((head, first)) = statement.split_once('{') {
            (inside, statement) = (Some((head.trim().to_owned(), 0)), first.trim().into());
        }
        match &mut inside {
            Some((head, position)) if statement.starts_with('}') => {
                if !items.contains(&format!("{head} [00] size_t size")) {
                    items.insert(format!("{head} [{position:02}] the end"));
                }
                inside = None;
            }
            None if statement.starts_with('}') => {}
            Some((head, position)) => {
                items.insert(format!("{head} [{position:02}] {statement}"));
                *position += 1;
            }
            None => drop(items.insert(statement)),
        }
    }
    items
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_type_that_is_only_re_exported_is_noticed() {
        let items = [
            "pub use sycl_core::Hidden",
            "pub use sycl_core::Item",
            "pub use sycl_core::Number",
            "pub use sycl_core::Pod",
            "pub struct sycl_kernel::Item<const D: usize>",
            "pub trait sycl_kernel::Number: Copy",
        ];
        assert_eq!(super::undefined_types(&items.map(String::from).into()), ["Hidden"]);
    }

    #[test]
    fn each_constant_field_and_function_of_c_has_a_line() {
        let header = "#define A 1 // one\ntypedef struct s {\n  int a; // x; y\n  void (*f)(int);\n} s;\n\
                      #ifdef __cplusplus\nextern \"C\" {\n#endif\nint g(int a,\n      int b);\n}\n";
        assert_eq!(
            Vec::from_iter(super::c_items(header)),
            [
                "#define A 1",
                "int g(int a, int b)",
                "typedef struct s [00] int a",
                "typedef struct s [01] void (*f)(int)",
                "typedef struct s [02] the end"
            ]
        );
    }

    #[test]
    fn only_a_struct_that_starts_with_its_size_may_grow() {
        for (first, may_grow) in [("size_t size", true), ("size_t count", false)] {
            let items =
                |more| super::c_items(&format!("typedef struct s {{ {first}; {more} }} s;"));
            assert_eq!(items("").is_subset(&items("int added;")), may_grow);
        }
    }
}
