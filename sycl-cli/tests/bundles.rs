//! `sycl inspect` and `sycl header`.

#![cfg(any(feature = "opencl", feature = "level-zero"))]

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use sycl::__image::Writer;
use sycl::prelude::*;
use sycl::{BundleBuilder, KernelDescription, KernelId, KernelInfo, ParamInfo, ParamKind, Target};
use sycl_abi::Properties;
use sycl_tests::process::{Finished, finish};
use tempfile::TempDir;

#[kernel]
fn saxpy(a: f32, x: &f32, y: &mut f32) {
    *y += a * x;
}

#[kernel]
fn square<T: Float>(_item: Item<1>, größe: &mut T) {
    *größe = *größe * *größe;
}

#[kernel(device_has(Fp64, Atomic64), reqd_work_group_size(4, 8), reqd_sub_group_size(16))]
#[allow(clippy::too_many_arguments)]
fn everything(
    _item: NdItem<2>,
    _small: u8,
    _wide: [f64; 3],
    _slice: &[u16],
    _row: &mut [u32],
    _scatter: Scatter<f32>,
    _atomics: &[Atomic<u64>],
    _local: Local<i32>,
    _sum: &mut Reducer<f32, Plus>,
) {
}

#[kernel]
fn nothing() {}

mod other {
    #[sycl::kernel]
    pub fn nothing() {}
}

const NO_PROPERTIES: Properties =
    Properties { device_has: None, work_group_size: None, sub_group_size: None };

/// No source file is likely to have such names.
const AWKWARD: KernelInfo = KernelInfo::new(
    ("odd::名前", || "odd::名前<'\"'>"),
    ("a \"b\"\\c??/\n#error */\u{1b}[2J é1.rs", 1, 2),
    (None, false),
    &[ParamInfo::new("\\", ParamKind::Value, std::alloc::Layout::new::<u32>())],
    NO_PROPERTIES,
);

fn sycl(folder: &TempDir, arguments: &str) -> Finished {
    finish(Command::new(env!("CARGO_BIN_EXE_sycl")).args(arguments.split(' ')).current_dir(folder))
}

fn build(path: &Path, kernels: &[KernelId]) {
    let builder = BundleBuilder::new().kernels(kernels.iter().copied()).target(Target::SPIR64);
    builder.build().unwrap().write(path).unwrap();
}

/// Its images hold no real code, so it needs no vendor's compiler.
fn pretend(path: &Path, info: &KernelInfo, targets: &[&str]) {
    let mut file = Writer::default();
    file.kernel(&KernelDescription::of(info));
    for target in targets {
        file.image(&info.symbol(), target.parse().unwrap(), 0, b"code");
    }
    file.finish().unwrap().write(path).unwrap();
}

#[test]
fn inspect_lists_kernels_and_images() {
    let (folder, info) = (TempDir::new().unwrap(), saxpy::INFO);
    pretend(&folder.path().join("k"), &info, &["pvc", "nvptx64"]);
    let expected = format!(
        "bundles::saxpy
    symbol     {}
    source     {}:{}:4
    parameter  a: value, 4 bytes at offset 0
    parameter  x: element, 8 bytes at offset 8
    parameter  y: element_mut, 8 bytes at offset 16
    image      intel_gpu_pvc, 4 bytes
    image      nvptx64, 4 bytes
",
        info.symbol(),
        file!(),
        info.line()
    );
    assert_eq!(sycl(&folder, "inspect k").expect_success().stdout, expected);

    pretend(&folder.path().join("k"), &AWKWARD, &[]);
    let listing = sycl(&folder, "inspect k").expect_success().stdout;
    assert!(listing.contains(r"\n#error */\u{1b}[2J é1.rs:1:2"), "{listing}");
    assert!(listing.contains("image      none"), "{listing}");
}

#[test]
fn inspect_prints_the_target_for_an_architecture_or_those_on_offer() {
    let folder = TempDir::new().unwrap();
    let targets = ["spir64", "spir64_x86_64", "intel_cpu_spr", "nvidia_gpu_sm_80"];
    pretend(&folder.path().join("k"), &saxpy::INFO, &targets);
    for (architecture, target) in [
        ("intel_cpu_spr", "intel_cpu_spr\n"),
        ("intel_cpu_gnr", "spir64_x86_64\n"),
        ("Intel-GPU-PVC", "spir64\n"),
        ("sm_89", "nvidia_gpu_sm_80\n"),
    ] {
        let chosen = sycl(&folder, &format!("inspect k --for {architecture}")).expect_success();
        assert_eq!(chosen.stdout, target);
    }
    let Finished { status, stdout, stderr } = sycl(&folder, "inspect k --for sm_90");
    assert_eq!((status.code(), &*stdout), (Some(1), ""));
    assert!(
        stderr.contains("for nvidia_gpu_sm_90") && stderr.contains(&targets.join(", ")),
        "{stderr}"
    );
    let Finished { status, stderr, .. } = sycl(&folder, "inspect k --for intel_cpu_sp");
    assert!(status.code() == Some(2) && stderr.contains("mean `intel_cpu_spr`?"), "{stderr}");
}

#[test]
fn a_bad_file_gets_an_error_and_no_output() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("cut");
    build(&path, &[saxpy::ID]);
    fs::write(&path, &fs::read(&path).unwrap()[..100]).unwrap();
    fs::write(folder.path().join("text"), "hello").unwrap();
    for (file, why) in [("cut", "truncated"), ("text", "not a bundle"), ("absent", "No such file")]
    {
        for command in ["inspect", "header", "inspect --for x86_64"] {
            let Finished { status, stdout, stderr } = sycl(&folder, &format!("{command} {file}"));
            assert_eq!((status.code(), &*stdout), (Some(1), ""));
            assert!(stderr.contains(&format!("`{file}`")) && stderr.contains(why), "{stderr}");
        }
    }
}

/// Prints each field of a `KernelInfo`, as `fields` does.
const PRINTER: &str = r#"
#include <iostream>
#include <type_traits>

using namespace kernels;

template <class T> void put(T field) { std::cout << field << '|'; }

const char *kind_name(sycl::kernel_param_kind kind) {
  switch (kind) {
  case sycl::kernel_param_kind::value: return "Value";
  case sycl::kernel_param_kind::element: return "Element";
  case sycl::kernel_param_kind::element_mut: return "ElementMut";
  case sycl::kernel_param_kind::slice: return "Slice";
  case sycl::kernel_param_kind::row: return "Row";
  case sycl::kernel_param_kind::scatter: return "Scatter";
  case sycl::kernel_param_kind::atomics: return "Atomics";
  case sycl::kernel_param_kind::local: return "Local";
  case sycl::kernel_param_kind::reducer: return "Reducer";
  default: return "?";
  }
}

template <class Name> void print() {
  using Info = sycl::KernelInfo<Name>;
  static_assert(Info::getParamDesc(Info::getNumParams()).kind == sycl::kernel_param_kind::invalid, "");
  put(Info::getName()), put(Info::getFunctionName()), put(Info::getInstanceName());
  put(Info::getFileName()), put(Info::getLineNumber()), put(Info::getColumnNumber());
  put(Info::getDimensions()), put(Info::hasGroups()), put(Info::getReqdSubGroupSize());
  for (unsigned i = 0; Info::getReqdWorkGroupSize(i) != 0; i++) put(Info::getReqdWorkGroupSize(i));
  for (unsigned i = 0; i != Info::getNumAspects(); i++) put(Info::getAspectName(i));
  for (unsigned i = 0; i != Info::getNumParams(); i++) {
    sycl::kernel_param_desc param = Info::getParamDesc(i);
    put(param.name), put(kind_name(param.kind));
    put(param.size), put(param.offset), put(param.element_size);
  }
  std::cout << '\n';
}

static_assert(sycl::KernelInfo<kernels::saxpy_kernel>::getNumParams() == 3, "");
static_assert(!std::is_same<square_f32_kernel, square_f64_kernel>::value, "");
"#;

fn fields(info: &KernelInfo) -> String {
    let (symbol, name, instance) = (info.symbol(), info.name(), info.instance());
    let (file, line, column) = (info.file(), info.line(), info.column());
    let (dimensions, groups) = (info.dimensions().unwrap_or(0), u8::from(info.has_groups()));
    let mut text =
        format!("{symbol}|{name}|{instance}|{file}|{line}|{column}|{dimensions}|{groups}|");
    let extents = info.reqd_work_group_size().unwrap_or_default();
    for size in [&[info.reqd_sub_group_size().unwrap_or(0)], extents].concat() {
        write!(text, "{size}|").unwrap();
    }
    info.device_has().iter().for_each(|aspect| write!(text, "{aspect}|").unwrap());
    for param in info.params() {
        let (size, offset, element_size) = (param.size(), param.offset(), param.element_size());
        write!(text, "{}|{:?}|{size}|{offset}|{element_size}|", param.name(), param.kind())
            .unwrap();
    }
    text + "\n"
}

/// Includes the header of each bundle before `program`.
fn compile(folder: &TempDir, bundles: &[&str], program: &str, standard: &str) -> Finished {
    let mut source = String::new();
    for bundle in bundles {
        let header = sycl(folder, &format!("header {bundle}")).expect_success().stdout;
        assert!(header.is_ascii(), "{header}");
        fs::write(folder.path().join(bundle).with_extension("hpp"), header).unwrap();
        writeln!(source, "#include \"{bundle}.hpp\"").unwrap();
    }
    fs::write(folder.path().join("main.cpp"), source + program).unwrap();
    let options = [standard, "-Wall", "-Wextra", "-Wpedantic", "-Werror", "main.cpp", "-o", "main"];
    finish(Command::new("g++").args(options).current_dir(folder))
}

#[test]
fn the_header_agrees_with_the_built_in_information_in_every_field() {
    let folder = TempDir::new().unwrap();
    // One kernel is in both, and two have one alias.
    let first = [saxpy::ID, square::<f32>::ID, everything::ID, nothing::ID];
    let second = [saxpy::ID, square::<f64>::ID, other::nothing::ID];
    build(&folder.path().join("first"), &first);
    build(&folder.path().join("second"), &second);
    pretend(&folder.path().join("awkward"), &AWKWARD, &[]);
    let infos = Vec::from_iter(first.iter().chain(&second).map(|it| *it.info()).chain([AWKWARD]));
    let calls = String::from_iter(infos.iter().map(|info| format!("print<{}>();", info.symbol())));
    let program = format!("{PRINTER} int main() {{ {calls} }}");
    for standard in ["-std=c++11", "-std=c++20"] {
        compile(&folder, &["first", "second", "awkward", "first"], &program, standard)
            .expect_success();
        let printed = finish(&mut Command::new(folder.path().join("main"))).expect_success().stdout;
        assert_eq!(printed, String::from_iter(infos.iter().map(fields)));
    }
}

#[test]
fn an_alias_that_two_kernels_of_a_bundle_share_is_left_out() {
    let folder = TempDir::new().unwrap();
    build(&folder.path().join("both"), &[nothing::ID, other::nothing::ID]);
    build(&folder.path().join("one"), &[nothing::ID]);
    let program =
        "using namespace kernels; int nothing_kernel; int main() { return nothing_kernel; }";
    compile(&folder, &["both"], program, "-std=c++11").expect_success();
    // Another header still gives it, whichever comes first.
    let symbol = nothing::INFO.symbol();
    let program =
        format!("kernels::nothing_kernel *tag = static_cast<{symbol} *>(nullptr); int main() {{}}");
    for order in [["both", "one"], ["one", "both"]] {
        compile(&folder, &order, &program, "-std=c++11").expect_success();
    }
}

#[device]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Record {
    restrict: u32,
    size_t: [[u32; 2]; 3],
}

/// Its names are those that a C launcher has for its own parameters and types.
#[kernel]
fn saxpy_on_views(queue: Record, size_t: &u32, size_t_count: u8, view: NdSlice<[u8; 3], 4>) {
    let _ = (queue, size_t, size_t_count, view);
}

#[test]
fn the_c_header_is_c99_and_cpp11_whatever_the_names() {
    let folder = TempDir::new().unwrap();
    build(
        &folder.path().join("all"),
        &[saxpy::ID, saxpy_on_views::ID, everything::ID, nothing::ID],
    );
    pretend(&folder.path().join("odd"), &AWKWARD, &[]);
    for bundle in ["all", "odd"] {
        let arguments = format!("header {bundle} --language C --namespace my::{bundle}");
        let header = sycl(&folder, &arguments).expect_success().stdout;
        fs::write(folder.path().join(bundle).with_extension("h"), header).unwrap();
    }
    let source = "#include <all.h>\n#define SYCL_DEFINE_LAUNCHERS\n#include <all.h>\n#include <odd.h>
        int f(const my_all_Record *record) {
          return my_all_nothing(0, record->size_t_2[2][1], 0) + my_all_saxpy(0, 0, 0, 0, 0, 0, 0, 0);
        }\n";
    fs::write(folder.path().join("main.c"), source).unwrap();
    let include = concat!("-I", env!("CARGO_MANIFEST_DIR"), "/../sycl-ffi/include");
    for (compiler, standard) in [("gcc", "-std=c99"), ("g++", "-std=c++11")] {
        let options = [standard, "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-I.", include];
        finish(Command::new(compiler).args(options).args(["-c", "main.c"]).current_dir(&folder))
            .expect_success();
        let symbols = finish(Command::new("nm").arg("main.o").current_dir(&folder)).stdout;
        assert!(symbols.contains("T my_all_everything_on_views\n"), "{symbols}");
    }
}

#[test]
fn two_headers_that_disagree_about_a_kernel_do_not_compile() {
    let folder = TempDir::new().unwrap();
    for (bundle, line) in [("old", 1), ("new", 2)] {
        let (names, item) = (("a::k", (|| "a::k") as fn() -> _), (None, false));
        let info = KernelInfo::new(names, ("a.rs", line, 4), item, &[], NO_PROPERTIES);
        pretend(&folder.path().join(bundle), &info, &[]);
    }
    let compiled = compile(&folder, &["old", "new"], "int main() {}", "-std=c++17");
    assert!(!compiled.status.success() && compiled.stderr.contains("disagree"), "{compiled:?}");
}
