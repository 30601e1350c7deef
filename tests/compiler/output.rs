//! Compares what a kernel compiles to with the files `expected/KERNEL.TARGET`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use expect_test::expect_file;
use rspirv::binary::Disassemble;
use sycl_compiler::emit::{Dialect, SpirvDialect, c_source, spirv};
use sycl_compiler::passes::Profile;
use sycl_compiler::{Aspect, ir};
use sycl_core::__private::Kernel;

/// Makes a test for each name, which is that of a kernel unless `= KERNEL, FORM` follows it.
macro_rules! expect_output {
    ($($name:ident $(= $kernel:ty, $form:ident)?;)*) => {
        mod output {
            $(expect_output!(@test $name $($kernel, $form)?);)*
        }
    };
    (@test $name:ident) => { expect_output!(@test $name $name, Plain); };
    (@test $name:ident $kernel:ty, $form:ident) => {
        #[test]
        fn $name() {
            use super::*;
            crate::output::check::<$kernel>(stringify!($name), crate::output::Form::$form);
        }
    };
}

/// A launch with a view needs the pitched form of its kernel.
#[derive(PartialEq)]
pub enum Form {
    Plain,
    Pitched,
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

/// The only call of the emitters in this crate.
fn compile(kernel: &ir::Kernel, target: Target) -> String {
    let opencl = |sub_groups, is_cpu| c_source(kernel, Dialect::OpenCl { sub_groups, is_cpu });
    match target {
        Target::Cuda | Target::Hip => c_source(kernel, Dialect::Cuda),
        Target::OpenCl => opencl(false, false),
        Target::Pocl => opencl(false, true),
        Target::IntelCpu => opencl(true, true),
        Target::SpirV => disassemble(&spirv(kernel, SpirvDialect::INTEL_GPU)),
    }
}

fn disassemble(module: &[u8]) -> String {
    rspirv::dr::load_bytes(module).expect("the module is well formed").disassemble() + "\n"
}

pub fn check<K: Kernel>(name: &str, form: Form) {
    let program = K::entry().program(form == Form::Pitched).expect("the kernel is accepted");
    let file = |extension: &str| {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("expected");
        folder.join(format!("{name}.{}", extension.to_lowercase()))
    };
    // The symbol has a hash of the kernel's path.
    let tidy = |text: String| renumbered(&text.replace(&program.ir.symbol, name));
    expect_file![file("ir")].assert_eq(&tidy(without_sources(&program.ir.to_string())));

    let has = |aspect| [Aspect::Gpu, Aspect::Fp64, Aspect::Atomic64].contains(&aspect);
    let device = Profile { architecture: "nvidia_gpu_sm_90".parse().unwrap(), has: &has };
    let kernel = program.for_device(&device).expect("the device has what the kernel needs");
    for family in FAMILIES {
        let mut previous = String::new();
        for &target in family {
            let (code, file) = (tidy(compile(&kernel, target)), file(&format!("{target:?}")));
            match code == previous {
                true => expect_no_file(file),
                false => expect_file![file].assert_eq(&code),
            }
            previous = code;
        }
    }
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
fn renumbered(text: &str) -> String {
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
