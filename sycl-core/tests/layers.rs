//! Keeps the crate's modules in the layers of docs/architecture.md, by reading their source.
//!
//! A module may use its own layer and those below. It could reach upward in three ways, and each is
//! refused: a path to a higher module, a path through a re-export of `lib.rs`, and a call to a method
//! that a higher layer adds to a lower layer's type.

use std::fs;
use std::path::Path;

/// The top-level modules, from the lowest layer to the highest.
const LAYERS: [&[&str]; 7] = [
    &["backend"],
    &["device", "extensions", "fault", "platform", "profile", "trace"],
    &["context", "order", "release"],
    &["memory"],
    &["program"],
    &["command"],
    &["api", "untyped"],
];

fn layer_of(module: &str) -> Option<usize> {
    LAYERS.iter().position(|modules| modules.contains(&module))
}

struct File {
    /// Inside `src`.
    path: String,
    layer: usize,
    /// The lines, without comments and the module of tests.
    code: String,
}

impl File {
    fn new(path: &str, text: &str) -> Self {
        let module = path.split(['/', '.']).next().unwrap();
        let layer = layer_of(module).unwrap_or_else(|| panic!("add `{module}` to a layer"));
        let lines = text.split("#[cfg(test)]\nmod tests").next().unwrap().lines();
        let code = lines.filter(|line| !line.trim_start().starts_with("//"));
        Self { path: path.into(), layer, code: Vec::from_iter(code).join("\n") }
    }

    /// The word after each `prefix`. It is empty if something else follows, such as a brace.
    fn words_after<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = &'a str> {
        self.code.split(prefix).skip(1).map(first_word)
    }

    /// The type and the name of each method in an `impl` of no trait.
    fn methods(&self) -> Vec<(&str, &str)> {
        let (mut methods, mut owner) = (Vec::new(), None);
        for line in self.code.lines() {
            if line.starts_with("impl") && !line.contains(" for ") {
                let ty = line.split_once("> ").map_or(line[4..].trim_start(), |it| it.1);
                let generic = line.starts_with("impl<");
                owner = Some(first_word(if generic { ty } else { line[4..].trim_start() }));
            } else if line == "}" {
                owner = None;
            } else if let Some((_, rest)) = line.split_once(" fn ") {
                methods.extend(owner.map(|owner| (owner, first_word(rest))));
            }
        }
        methods
    }
}

fn first_word(text: &str) -> &str {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap()
}

fn violations(files: &[File]) -> Vec<String> {
    let mut found = Vec::new();
    for file in files {
        let mut report = |what: String| found.push(format!("{}: {what}", file.path));
        for name in file.words_after("crate::") {
            match layer_of(name) {
                Some(layer) if layer <= file.layer => {}
                Some(_) => report(format!("`crate::{name}` is in a higher layer")),
                None => report(format!("`crate::{name}` is no layer's module")),
            }
        }
        // So many `super`s lead to the crate's root, or one more from a module inside the file.
        let depth = file.path.trim_end_matches("/mod.rs").split('/').count();
        let mut inline = false;
        for line in file.code.lines() {
            inline = line != "}" && (inline || line.contains("mod ") && line.ends_with('{'));
            if line.contains(&"super::".repeat(depth + usize::from(inline))) {
                report("`super::` leads to the crate's root".into());
            }
        }
        // Types are not known here, so a call counts as upward only if no lower function has the name.
        let below = || files.iter().filter(|other| other.layer <= file.layer);
        let defines = |prefix, name| below().any(|it| it.words_after(prefix).any(|it| it == name));
        for higher in files.iter().filter(|other| other.layer > file.layer) {
            for (ty, name) in higher.methods() {
                let calls = [format!(".{name}("), format!("{ty}::{name}")];
                if calls.iter().any(|call| file.code.contains(call))
                    && defines("pub struct ", ty) | defines("pub(crate) struct ", ty)
                    && !defines("fn ", name)
                {
                    report(format!("`{ty}::{name}` is defined above, in {}", higher.path));
                }
            }
        }
    }
    found
}

fn read_all(root: &Path, folder: &Path, into: &mut Vec<File>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let inside = path.strip_prefix(root).unwrap().to_str().unwrap().replace('\\', "/");
        if path.is_dir() {
            read_all(root, &path, into);
        } else if inside != "lib.rs" {
            into.push(File::new(&inside, &fs::read_to_string(&path).unwrap()));
        }
    }
}

#[test]
fn no_module_uses_a_higher_layer() {
    let (root, mut files) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), Vec::new());
    read_all(&root, &root, &mut files);
    for module in LAYERS.concat() {
        assert!(files.iter().any(|file| file.path.starts_with(module)), "`{module}` has gone");
    }
    let found = violations(&files);
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn each_way_upward_is_noticed() {
    let count = |path, text| {
        violations(&[
            File::new("context.rs", "pub struct Context;"),
            File::new("api/context.rs", "impl Context {\n    pub fn trim(&self) {}\n}"),
            File::new(path, text),
        ])
        .len()
    };
    for (path, text) in [
        ("memory/pool.rs", "use crate::command::Queue;"),
        ("memory/pool.rs", "fn f() { crate::api::g() }"),
        ("memory/pool.rs", "use crate::Queue;"),
        ("memory/pool.rs", "use crate::{command::Queue, order::Event};"),
        ("memory/pool.rs", "use super::super::Queue;"),
        ("memory/mod.rs", "use super::command::Queue;"),
        ("trace.rs", "use super::*;"),
        ("memory/pool.rs", "fn f(context: &Context) { context.trim() }"),
    ] {
        assert_eq!(count(path, text), 1, "{path}: {text}");
    }
    for (path, text) in [
        ("memory/pool.rs", "use crate::order::Event;\nuse super::Region;\n/// [`crate::Queue`]"),
        ("untyped/mod.rs", "fn f(context: &crate::context::Context) { context.trim() }"),
    ] {
        assert_eq!(count(path, text), 0, "{path}: {text}");
    }
}
