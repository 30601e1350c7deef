//! Compares what a kernel compiles to with the files `expected/KERNEL.TARGET`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use expect_test::expect_file;
use rspirv::binary::Disassemble;
use sycl_abi::Aspect;
use sycl_abi::plan::Variant;
use sycl_abi::target::{Dialect, GroupLoops, TargetInfo};
use sycl_core::__private::Kernel;

/// Makes a test for each name, which is that of a kernel unless `= KERNEL, VARIANT` follows it.
macro_rules! expect_output {
    ($($name:ident $(= $kernel:ty, $variant:ident)?;)*) => {
        mod output {
            $(expect_output!(@test $name $($kernel, $variant)?);)*
        }
    };
    (@test $name:ident) => { expect_output!(@test $name $name, PLAIN); };
    (@test $name:ident $kernel:ty, $variant:ident) => {
        #[test]
        fn $name() {
            use super::*;
            crate::output::check::<$kernel>(stringify!($name), sycl_abi::plan::Variant::$variant);
        }
    };
}

/// Its name in lower case is the extension of its files.
#[derive(Clone, Copy, Debug)]
enum Target {
    Cuda,
    Hip,
    OpenCl,
    Pocl,
    IntelCpu,
    SpirV,
}

/// A target has no file if its code is that of the one before it in its family.
const FAMILIES: [&[Target]; 3] = [
    &[Target::Cuda, Target::Hip],
    &[Target::OpenCl, Target::Pocl, Target::IntelCpu],
    &[Target::SpirV],
];

fn compile(kernel: &'static sycl_compiler::RustKernel, target: Target, variant: Variant) -> String {
    let opencl = |has_sub_groups, is_cpu| TargetInfo {
        has_sub_groups,
        is_cpu,
        ..TargetInfo::new(Dialect::OpenClC)
    };
    let driver = match target {
        Target::Cuda => TargetInfo::new(Dialect::Cuda),
        Target::Hip => TargetInfo::new(Dialect::Hip),
        Target::OpenCl => opencl(false, false),
        Target::Pocl => opencl(false, true),
        Target::IntelCpu => opencl(true, true),
        Target::SpirV => TargetInfo::new(Dialect::Spirv),
    };
    let target = TargetInfo {
        architecture: "nvidia_gpu_sm_90".parse().unwrap(),
        aspects: vec![Aspect::Gpu, Aspect::Fp64, Aspect::Atomic64],
        ..driver.with_usual_faults()
    };
    let code = sycl_compiler::compile(kernel, &target, variant)
        .expect("the device has what it needs")
        .code;
    if target.dialect == Dialect::Spirv {
        disassemble(&code)
    } else {
        // The directives would change with each edit above the kernel.
        sycl_abi::plan::without_lines(str::from_utf8(&code).unwrap())
    }
}

fn disassemble(module: &[u8]) -> String {
    rspirv::dr::load_bytes(module).expect("the module is well formed").disassemble() + "\n"
}

pub fn check<K: Kernel>(name: &str, variant: Variant) {
    let program = K::entry().program(variant).expect("the kernel is accepted");
    let linked = program.linked().unwrap();
    // The symbol has a hash of the kernel's path.
    let tidy = |text: String| renumbered(&text.replace(&program.info.symbol(), name));
    expect_file![file(name, "ir")]
        .assert_eq(&tidy(without_sources(&linked.elaborated.ir.to_string())));

    for family in FAMILIES {
        let mut previous = String::new();
        for &target in family {
            let (code, file) =
                (tidy(compile(linked.kernel, target, variant)), file(name, &format!("{target:?}")));
            match code == previous {
                true => expect_no_file(file),
                false => expect_file![file].assert_eq(&code),
            }
            previous = code;
        }
    }
}

/// A CPU on which one thread runs each group.
pub fn looping_target(dialect: Dialect) -> TargetInfo {
    let limits = GroupLoops { max_group_size: 64, max_stack_bytes: 1 << 16, has_f16c: false };
    TargetInfo {
        is_cpu: true,
        has_sub_groups: false,
        group_loops: Some(limits),
        ..TargetInfo::new(dialect)
    }
}

/// Only a few kernels have a file of C for the host, since each starts with the same preamble.
pub fn check_host<K: Kernel>(name: &str) {
    let program = K::entry().program(Variant::PITCHED).expect("the kernel is accepted");
    let (kernel, target) = (program.linked().unwrap().kernel, looping_target(Dialect::HostC));
    let code = sycl_compiler::compile(kernel, &target, Variant::PITCHED).expect("it loops").code;
    let code = sycl_abi::plan::without_lines(str::from_utf8(&code).unwrap());
    expect_file![file(name, "host")]
        .assert_eq(&renumbered(&code.replace(&program.info.symbol(), name)));
}

fn file(name: &str, extension: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("expected");
    folder.join(format!("{name}.{}", extension.to_lowercase()))
}

fn expect_no_file(file: PathBuf) {
    if file.exists() && env::var_os("UPDATE_EXPECT").is_some() {
        fs::remove_file(&file).unwrap();
    }
    assert!(!file.exists(), "{} is stale: the target no longer differs", file.display());
}

/// The IR without the ` at FILE:LINE` that ends its calls and faults.
fn without_sources(ir: &str) -> String {
    let lines = ir.lines().map(|line| match line.rsplit_once(" at ") {
        Some((before, source)) if source.contains(".rs:") => before,
        _ => line,
    });
    lines.map(|line| format!("{line}\n")).collect()
}

/// Numbers values, variables and labels in the order in which they appear. Their own numbers count
/// discarded code too, so a small change in the compiler would otherwise touch every line of every file.
pub fn renumbered(text: &str) -> String {
    let mut numbers = HashMap::<&str, HashMap<&str, usize>>::new();
    let (mut done, mut rest) = (String::new(), text);
    while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
        let (before, digits) = rest.split_at(start);
        let end = digits.find(|c: char| !c.is_ascii_digit()).unwrap_or(digits.len());
        done += before;
        match numbered_kind(&done) {
            Some(kind) => {
                let known = numbers.entry(kind).or_default();
                let next = known.len();
                done += &known.entry(&digits[..end]).or_insert(next).to_string();
            }
            None => done += &digits[..end],
        }
        rest = &digits[end..];
    }
    done + rest
}

/// What the number that follows `text` stands for, if it names something in the IR or in C.
fn numbered_kind(text: &str) -> Option<&'static str> {
    let word = text.trim_end_matches(' ');
    let word = word.rsplit(|c: char| !c.is_alphanumeric() && !"_%$.".contains(c)).next()?;
    match word {
        "v" => Some("value"),
        "m" => Some("variable"),
        "exit" | "block" => Some("label"),
        _ if word.starts_with('%') && word.ends_with('.') => Some("value"),
        _ if word.starts_with('$') && word.ends_with('.') => Some("variable"),
        _ => None,
    }
}
