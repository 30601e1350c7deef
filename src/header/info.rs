//! `sycl::KernelInfo`, which needs no other header and only C++11.

use std::collections::BTreeMap;
use std::fmt::{Result, Write};

use super::text::{hash_of, literal};
use crate::{KernelDescription, ParamDescription};

const OPEN: &str = "namespace sycl {\ninline namespace rust_v1 {";
const CLOSE: &str = "} // namespace rust_v1\n} // namespace sycl";

/// The values of `kernel_param_kind`, from 1. Only append: headers of two releases may be included together.
const KINDS: [&str; 12] = [
    "value",
    "element",
    "element_mut",
    "slice",
    "row",
    "scatter",
    "atomics",
    "local",
    "reducer",
    "objects",
    "nd_slice",
    "nd_scatter",
];

pub fn write(out: &mut impl Write, kernels: &[&KernelDescription], namespace: &[&str]) -> Result {
    let kinds = (1..).zip(KINDS).map(|(value, kind)| format!("  {kind} = {value},\n"));
    let kinds = String::from_iter(kinds);
    write!(
        out,
        "\
#ifndef SYCL_KERNEL_INFO_DECLARED
#define SYCL_KERNEL_INFO_DECLARED
#include <cstddef>

{OPEN}
enum class kernel_param_kind : int {{
  invalid = 0,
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
    kernels.iter().try_for_each(|kernel| write_kernel(out, kernel))?;
    namespace.iter().try_for_each(|part| write!(out, "\nnamespace {part} {{"))?;
    write_aliases(out, kernels)?;
    writeln!(out, "{}", "}".repeat(namespace.len()))
}

/// Writes a kernel's `KernelInfo`. Its include guard holds a hash of the members, so two headers
/// may describe one kernel only if they agree.
fn write_kernel(out: &mut impl Write, kernel: &KernelDescription) -> Result {
    let (symbol, members) = (kernel.symbol(), members(kernel));
    let hash = hash_of(&members);
    write!(
        out,
        "
#ifndef SYCL_KERNEL_INFO_{symbol}
#define SYCL_KERNEL_INFO_{symbol} 0x{hash}u
struct {symbol};

{OPEN}
template <> struct KernelInfo<::{symbol}> {{
{members}}};
{CLOSE}
#elif SYCL_KERNEL_INFO_{symbol} != 0x{hash}u
#error \"Two headers disagree about {symbol}. Write both again.\"
#endif
"
    )
}

/// Writes a short alias for each kernel's type. Each is in an inline namespace of its own, so if
/// two headers give one alias to different kernels, that is an error only where it is used.
fn write_aliases(out: &mut impl Write, kernels: &[&KernelDescription]) -> Result {
    let mut owners: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for kernel in kernels {
        if let Some(alias) = kernel.alias() {
            owners.entry(format!("{alias}_kernel")).or_default().push(kernel.symbol());
        }
    }
    writeln!(out)?;
    owners.iter_mut().try_for_each(|(alias, symbols)| {
        symbols.dedup();
        match symbols[..] {
            [symbol] => {
                writeln!(out, "inline namespace {symbol}_alias {{ using {alias} = ::{symbol}; }}")
            }
            _ => writeln!(out, "// There is no {alias}. Use {}.", symbols.join(" or ")),
        }
    })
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
    // The kind is written as a number, since the enum in scope may be that of an earlier release's
    // header, which lacks the name.
    let kind = KINDS.iter().position(|&kind| kind == param.kind_name()).map_or(0, |at| at + 1);
    let numbers = [param.size(), param.offset(), param.element_size()].map(number).join(", ");
    format!("kernel_param_desc{{{}, kernel_param_kind({kind}), {numbers}}}", literal(param.name()))
}

fn constant(declaration: &str, value: String) -> String {
    format!("  static constexpr {declaration}() {{ return {value}; }}\n")
}

/// A function that looks a value up by its index. It is a chain of `?:`, because a `constexpr`
/// function in C++11 is a single expression.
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

#[cfg(test)]
mod tests {
    use crate::ParamKind;

    #[test]
    fn every_kind_has_a_value() {
        for &kind in ParamKind::ALL {
            assert!(super::KINDS.contains(&kind.name()), "{kind:?}");
        }
    }
}
