//! Checks of the manual against the code.

mod snippets;

use std::fs;
use std::path::{Path, PathBuf};

/// Files that the tests or the GPU host's run compile, and that the manual may quote.
const SOURCES: &[&str] = &[
    "adapters/cudarc/examples/cudarc.rs",
    "examples/cpp/CMakeLists.txt",
    "examples/cpp/cuda_app.cu",
    "examples/cpp/kernels/src/lib.rs",
    "examples/python/src/lib.rs",
    "examples/python/torch_softmax.py",
    "examples/saxpy.rs",
    "examples/tutorial.rs",
    "sycl-cli/tests/bundles.rs",
    "tests/cmake/CMakeLists.txt",
    "tests/cmake/scale.f90",
    "tests/compiler/expected/share.ir",
    "tests/compiler/expected/share.opencl",
    "tests/compiler/language.rs",
    "tests/ffi/CMakeLists.txt",
    "tests/ffi/programs/host_code.cpp",
    "tests/ffi/programs/graphs.cpp",
    "tests/ffi/programs/launchers.c",
    "tests/ffi/programs/snippets.c",
    "tests/manual/snippets.rs",
    "tests/suite/device_code/building.rs",
];

fn root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
}

fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|it| it == "md"));
    let read = |path: PathBuf| (path.clone(), fs::read_to_string(path).unwrap());
    pages.chain([root().join("README.md")]).map(read).collect()
}

/// What is left of code without comments, spaces and the commas that a formatter adds.
fn essence(code: &str) -> String {
    let lines = code.lines().flat_map(|line| line.split("//").next()?.split("# ").next());
    let text = String::from_iter(lines.flat_map(str::split_whitespace));
    text.replace(",)", ")").replace(",}", "}")
}

/// A blank line in a snippet may stand for lines that are left out.
#[test]
fn every_snippet_is_quoted_from_code_that_is_compiled() {
    let read = |path| essence(&fs::read_to_string(root().join(path)).unwrap());
    let sources = Vec::from_iter(SOURCES.iter().map(read));
    let (mut count, mut strays) = (0, String::new());
    for (path, page) in pages() {
        for block in page.split("```").skip(1).step_by(2) {
            let (language, code) = block.split_once('\n').unwrap();
            for part in code.split("\n\n").filter(|_| !["sh", "text"].contains(&language)) {
                count += 1;
                if !sources.iter().any(|source| source.contains(&essence(part))) {
                    strays += &format!("\n{}:\n{part}", path.display());
                }
            }
        }
    }
    assert!(count > 20 && strays.is_empty(), "of {count}, these are in no source:{strays}");
}

#[test]
fn one_page_lists_every_variable_that_the_runtime_reads() {
    let page = fs::read_to_string(root().join("docs/environment.md")).unwrap();
    let crates = "src native-cpu opencl ext-oneapi-cuda ext-oneapi-hip ext-oneapi-level-zero \
                  sycl-abi sycl-cli/src sycl-compiler sycl-core sycl-driver";
    let (mut paths, mut count) = (Vec::from_iter(crates.split(' ').map(|it| root().join(it))), 0);
    while let Some(path) = paths.pop() {
        paths.extend(fs::read_dir(&path).into_iter().flatten().map(|entry| entry.unwrap().path()));
        let source = fs::read_to_string(&path).unwrap_or_default();
        let reads = |line: &&str| {
            ["variable", "env::var", "folders_in", "in_environment"]
                .iter()
                .any(|it| line.to_lowercase().contains(it))
        };
        for text in source.lines().filter(reads).flat_map(|line| line.split('"').skip(1).step_by(2))
        {
            if text.len() > 3 && text.bytes().all(|it| it.is_ascii_uppercase() || it == b'_') {
                assert!(page.contains(&format!("`{text}")), "{}: {text}", path.display());
                count += 1;
            }
        }
    }
    assert!(count > 10, "only {count} were found");
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        let is_kept = |c: &char| c.is_alphanumeric() || " -_".contains(*c);
        String::from_iter(heading.trim().to_lowercase().chars().filter(is_kept)).replace(' ', "-")
    };
    for (path, page) in pages() {
        let prose = String::from_iter(page.split('`').step_by(2));
        for link in prose.split("](").skip(1).filter_map(|rest| rest.split(')').next()) {
            if link.starts_with("https://") {
                continue;
            }
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(target.exists(), "{}: {link}", path.display());
            if !heading.is_empty() {
                let text = fs::read_to_string(target).unwrap();
                let mut headings = text.lines().filter(|line| line.starts_with('#'));
                let is_named = |line: &str| anchor(line.trim_start_matches('#')) == heading;
                assert!(headings.any(is_named), "{}: {link}", path.display());
            }
        }
    }
}

/// The tutorial shows a fault's message and a breakpoint, and each has a line number.
#[test]
fn the_tutorial_names_the_right_lines_of_its_example() {
    let read = |path| fs::read_to_string(root().join(path)).unwrap();
    let (page, example) = (read("docs/tutorial.md"), read("examples/tutorial.rs"));
    for statement in ["*average = mean(", "*sample = gain"] {
        let line = example.lines().position(|it| it.contains(statement)).unwrap() + 1;
        assert!(page.contains(&format!("tutorial.rs:{line}")), "`{statement}` is on line {line}");
    }
}
