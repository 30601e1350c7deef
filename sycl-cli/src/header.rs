//! `sycl header`: a bundle's kernels, described to a C++ compiler.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{Result, Write};

use sycl::{BundleFile, KernelDescription, ParamDescription, ParamKind};

const OPEN: &str = "namespace sycl {\ninline namespace _V1 {";
const CLOSE: &str = "} // namespace _V1\n} // namespace sycl";

pub fn write(out: &mut impl Write, bundle: &BundleFile) -> Result<()> {
    let kinds = ParamKind::ALL.iter().map(|&kind| ParamDescription::name_of(kind));
    let kinds = String::from_iter(kinds.map(|kind| format!("  {kind},\n")));
    write!(
        out,
        "\
// Written by `sycl header`. Do not edit.

#ifndef SYCL_KERNEL_INFO_DECLARED
#define SYCL_KERNEL_INFO_DECLARED
#include <cstddef>

{OPEN}
enum class kernel_param_kind {{
  invalid,
{kinds}}};

struct kernel_param_desc {{
  const char *name;
  kernel_param_kind kind;
  std::size_t size;
  std::size_t offset;
  std::size_t element_size;
}};

template <class Name> struct KernelInfo;
{CLOSE}
#endif
"
    )?;
    bundle.kernels().iter().try_for_each(|kernel| write_kernel(out, kernel))?;
    write_aliases(out, bundle)
}

/// Two headers may describe one kernel if they agree.
fn write_kernel(out: &mut impl Write, kernel: &KernelDescription) -> Result<()> {
    let (symbol, members) = (kernel.symbol(), members(kernel));
    let mut hasher = DefaultHasher::new();
    members.hash(&mut hasher);
    let hash = hasher.finish();
    write!(
        out,
        "
#ifndef SYCL_KERNEL_INFO_{symbol}
#define SYCL_KERNEL_INFO_{symbol} {hash:#x}u
struct {symbol};

{OPEN}
template <> struct KernelInfo<::{symbol}> {{
{members}}};
{CLOSE}
#elif SYCL_KERNEL_INFO_{symbol} != {hash:#x}u
#error \"Two headers disagree about {symbol}. Write both again with `sycl header`.\"
#endif
"
    )
}

/// Two headers may give one alias to two kernels, which is an error only where it is used, since each
/// is in a namespace of its own.
fn write_aliases(out: &mut impl Write, bundle: &BundleFile) -> Result<()> {
    let mut owners: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for symbol in bundle.kernels().iter().map(KernelDescription::symbol) {
        if let Some(alias) = alias(symbol) {
            owners.entry(alias).or_default().push(symbol);
        }
    }
    writeln!(out)?;
    owners.iter().try_for_each(|(alias, symbols)| match symbols[..] {
        [symbol] => {
            writeln!(out, "inline namespace {symbol}_alias {{ using {alias} = {symbol}; }}")
        }
        _ => writeln!(out, "// There is no {alias}. Use {}.", symbols.join(" or ")),
    })
}

/// `softmax_f32_kernel` for `sycl_softmax_f32_` and a hash.
fn alias(symbol: &str) -> Option<String> {
    let (words, _hash) = symbol.strip_prefix("sycl_")?.rsplit_once('_')?;
    words.starts_with(|c: char| c.is_ascii_alphabetic()).then(|| format!("{words}_kernel"))
}

fn members(kernel: &KernelDescription) -> String {
    let params = Vec::from_iter(kernel.params().iter().map(param));
    let no_param = "kernel_param_desc{nullptr, kernel_param_kind::invalid, 0, 0, 0}";
    let aspects = Vec::from_iter(kernel.device_has().map(literal));
    let extents = kernel.reqd_work_group_size().unwrap_or_default();
    let extents = Vec::from_iter(extents.iter().map(|&extent| number(extent)));
    [
        constant("const char *getName", literal(kernel.symbol())),
        constant("const char *getFunctionName", literal(kernel.name())),
        constant("const char *getInstanceName", literal(kernel.instance())),
        constant("const char *getFileName", literal(kernel.file())),
        constant("unsigned getLineNumber", number(kernel.line() as usize)),
        constant("unsigned getColumnNumber", number(kernel.column() as usize)),
        constant("std::size_t getDimensions", number(kernel.dimensions().unwrap_or(0))),
        constant("bool hasGroups", kernel.has_groups().to_string()),
        constant("unsigned getNumParams", number(params.len())),
        table("kernel_param_desc getParamDesc", &params, no_param),
        constant("unsigned getNumAspects", number(aspects.len())),
        table("const char *getAspectName", &aspects, "nullptr"),
        table("std::size_t getReqdWorkGroupSize", &extents, "0u"),
        constant(
            "std::size_t getReqdSubGroupSize",
            number(kernel.reqd_sub_group_size().unwrap_or(0)),
        ),
    ]
    .concat()
}

fn param(param: &ParamDescription) -> String {
    let kind = if param.kind().is_some() { param.kind_name() } else { "invalid" };
    let numbers = [param.size(), param.offset(), param.element_size()].map(number).join(", ");
    format!("kernel_param_desc{{{}, kernel_param_kind::{kind}, {numbers}}}", literal(param.name()))
}

fn constant(declaration: &str, value: String) -> String {
    format!("  static constexpr {declaration}() {{ return {value}; }}\n")
}

/// One expression, as C++11 needs.
fn table(declaration: &str, values: &[String], past_the_end: &str) -> String {
    let cases = values.iter().enumerate();
    let cases =
        String::from_iter(cases.map(|(at, value)| format!("i == {at} ? {value}\n         : ")));
    let parameter = if values.is_empty() { "unsigned" } else { "unsigned i" };
    format!(
        "  static constexpr {declaration}({parameter}) {{\n    return {cases}{past_the_end};\n  }}\n"
    )
}

fn number(number: usize) -> String {
    format!("{number}u")
}

/// Plain ASCII, whatever the text. An octal escape ends after three digits, and `?` could start a
/// trigraph.
fn literal(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b' '..=b'~' if !br#""\?"#.contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", String::from_iter(text.bytes().map(escape)))
}
