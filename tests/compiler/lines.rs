//! The `#line` directives in generated code.

use sycl_abi::plan::Variant;
use sycl_abi::target::{Dialect, TargetInfo};
use sycl_core::__private::Kernel;
use sycl_core::prelude::*;

#[kernel]
fn located(x: &[u32], keys: &[u32], out: &mut u32) {
    let index = *out as usize ^ 1234;
    let value = x[index];
    let extra = match keys[index] {
        0 => value,
        other => other,
    };
    *out = elsewhere(value) ^ extra;
}

#[device]
fn elsewhere(value: u32) -> u32 {
    value ^ 5678
}

fn code(dialect: Dialect) -> String {
    let kernel = located::entry().program(Variant::PLAIN).unwrap().linked().unwrap().kernel;
    let compiled = sycl_compiler::compile(kernel, &TargetInfo::new(dialect), Variant::PLAIN);
    String::from_utf8(compiled.unwrap().code).unwrap()
}

/// The line of this file to which the first line of C with `text` is counted.
fn rust_of(code: &str, text: &str) -> &'static str {
    let lines = Vec::from_iter(code.lines());
    let directive = lines[lines.iter().position(|line| line.contains(text)).unwrap() - 1];
    let number = directive.strip_prefix("#line ").unwrap().split(' ').next().unwrap();
    include_str!("lines.rs").lines().nth(number.parse::<usize>().unwrap() - 1).unwrap().trim()
}

#[test]
fn each_statement_is_counted_to_its_rust_line() {
    for code in [Dialect::Cuda, Dialect::Hip].map(code) {
        assert_eq!(code.matches(&format!(" \"{}\"\n", file!().replace('\\', "/"))).count(), 1);
        assert_eq!(rust_of(&code, "^ 1234"), "let index = *out as usize ^ 1234;");
        assert_eq!(rust_of(&code, "_x["), "let value = x[index];");
        assert_eq!(rust_of(&code, "_keys["), "let extra = match keys[index] {");
        assert_eq!(rust_of(&code, "_fault_codes["), "let value = x[index];");
        assert_eq!(rust_of(&code, "^ 5678"), "value ^ 5678");
    }
}

#[test]
fn opencl_has_no_directives() {
    assert!(!code(Dialect::OpenClC).contains("#line"));
}
