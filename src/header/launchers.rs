//! Writes a typed C++ function that launches each kernel, and the structs that those functions take.

use std::collections::HashMap;
use std::fmt::{Result, Write};

use sycl_core::__image::{ElementType, Field, TypeShape};
use sycl_core::untyped::TypeCode;

use super::Listed;
use super::text::{Names, hash_of, literal};
use crate::{KernelDescription, ParamKind};

const RUST: &str = "::sycl::ext::rust";

/// The attribute that hides each launcher from other shared libraries. Two plug-ins whose launchers have
/// the same name would otherwise share the launcher's static variable, and so launch the same kernel.
const HIDDEN: &str = r#"[[gnu::visibility("hidden")]]"#;

pub fn write(out: &mut impl Write, kernels: &[Listed<'_>], namespace: &str) -> Result {
    let mut writer = NamespaceWriter {
        namespace,
        names: Names::default(),
        structs: HashMap::new(),
        text: String::new(),
    };
    // The kernels' names are reserved first, so that a struct of the same name is the one that gets
    // a suffix.
    let names = Vec::from_iter(kernels.iter().map(|kernel| writer.names.add(kernel.name)));
    kernels.iter().zip(names).try_for_each(|(kernel, name)| writer.launcher(kernel, &name))?;
    write!(
        out,
        "
#if __cplusplus >= 201703L
#if __has_include(<sycl/ext/rust/kernels.hpp>)
#include <sycl/ext/rust/kernels.hpp>

namespace {namespace} {{
{}
}} // namespace {namespace}
#endif
#endif
",
        writer.text
    )
}

struct NamespaceWriter<'a> {
    namespace: &'a str,
    names: Names,
    /// The structs that have been defined so far, each with its qualified C++ name.
    structs: HashMap<&'a ElementType, String>,
    text: String,
}

impl<'a> NamespaceWriter<'a> {
    /// Adds a definition in an inline namespace that is named by its hash, and returns that
    /// namespace. Other headers may then have the same definition, or a different one of the same
    /// name.
    fn define(&mut self, definition: &str) -> String {
        let own = format!("v{}", hash_of(&format!("{}\n{definition}", self.namespace)));
        self.text += &format!(
            "\n#ifndef SYCL_DEFINED_{own}\n#define SYCL_DEFINED_{own}\n\
             inline namespace {own} {{\n{definition}}}\n#endif\n"
        );
        format!("::{}::{own}", self.namespace)
    }

    /// The C++ name of a type. A struct is defined when it is first needed.
    fn spell(&mut self, ty: &'a ElementType) -> String {
        let fields = match (&ty.shape, number(&ty.name)) {
            (TypeShape::Number, Some(number)) => return number,
            (TypeShape::Array(element, len), _) => {
                return format!("::std::array<{}, {len}>", self.spell(element));
            }
            (TypeShape::Struct(fields), _) => &fields[..],
            _ => &[],
        };
        if !self.structs.contains_key(ty) {
            let name = self.define_struct(ty, fields);
            self.structs.insert(ty, name);
        }
        self.structs[ty].clone()
    }

    fn define_struct(&mut self, ty: &ElementType, fields: &'a [Field]) -> String {
        let (name, size, align) = (self.names.add(&ty.name), ty.layout.size(), ty.layout.align());
        let mut checks = format!("sizeof({name}) == {size} && alignof({name}) == {align}");
        let (mut members, mut names) = (String::new(), Names::default());
        for field in fields {
            let member = names.add(&field.name);
            members += &format!("  {} {member};\n", self.spell(&field.ty));
            checks += &format!(" &&\n              offsetof({name}, {member}) == {}", field.offset);
        }
        if fields.is_empty() {
            members = format!("  unsigned char bytes[{}];\n", size.max(1));
        }
        let scope = self.define(&format!(
            "struct alignas({align}) {name} {{\n{members}}};\n\
             static_assert({checks},\n              \"this compiler lays the struct out unlike Rust\");\n"
        ));
        // A launch finds `sycl_type_code` by argument-dependent lookup, and checks the code against
        // the kernel's parameter.
        self.define(&format!(
            "constexpr ::std::uint32_t sycl_type_code(const {scope}::{name} *) {{ return {:#x}; }}\n",
            TypeCode::of(ty).bits()
        ));
        format!("{scope}::{name}")
    }

    fn launcher(&mut self, kernel: &Listed<'a>, name: &str) -> Result {
        let Some(types) = types_of(kernel.description) else {
            return write!(
                self.text,
                "\n// There is no {name}: C++ cannot give all of its arguments.\n"
            );
        };
        let mut names = Names::default();
        let params = kernel.description.params().iter().zip(types);
        let params = Vec::from_iter(params.map(|(param, (kind, element))| {
            let is_integer =
                element.shape == TypeShape::Number && element.name.starts_with(['i', 'u']);
            let (element, constant) =
                (self.spell(element), if kind.writes() { "" } else { "const " });
            let ty = match kind {
                ParamKind::Value if is_integer => format!("{RUST}::integer<{element}> "),
                ParamKind::Value => format!("const {element} &"),
                ParamKind::Local => format!("{RUST}::local<{element}> "),
                ParamKind::Reducer => format!("{RUST}::result<{element}> "),
                _ if kind.is_nd() => {
                    format!("{RUST}::view<{constant}{element}, {}> ", param.dimensions())
                }
                _ => format!("{RUST}::span<{constant}{element}> "),
            };
            (ty, names.add(param.name()))
        }));
        let [on, range, found] = ["on", "range", "kernel"].map(|it| names.add(it));
        let range_type = match (kernel.description.dimensions(), kernel.description.has_groups()) {
            (None, _) => format!("{RUST}::any_range"),
            (Some(dimensions), true) => format!("::sycl::nd_range<{dimensions}>"),
            (Some(dimensions), false) => format!("::sycl::range<{dimensions}>"),
        };
        let declared =
            String::from_iter(params.iter().map(|(ty, name)| format!(",\n    {ty}{name}")));
        let passed = String::from_iter(params.iter().map(|(_, name)| format!(", {name}")));
        let (key, signature) = (literal(kernel.key), literal(&kernel.description.signature()));
        self.define(&format!(
            "{HIDDEN} inline ::sycl::event {name}(\n    {RUST}::target {on},\n    const {range_type} &{range}{declared}) {{
  static const auto &{found} = {RUST}::keep_kernel({key}, {signature});
  return {on}.launch({found}, {range}{passed});
}}\n"
        ));
        Ok(())
    }
}

/// The kind and the element type of each parameter. `None` if C++ cannot give one of the arguments: objects
/// for virtual calls, or a type with no bytes.
fn types_of(kernel: &KernelDescription) -> Option<Vec<(ParamKind, &ElementType)>> {
    let types = kernel.params().iter().map(|param| {
        Some((param.kind()?, param.element().filter(|element| element.layout.size() > 0)?))
    });
    types.collect()
}

fn number(name: &str) -> Option<String> {
    Some(match (name, name.split_at_checked(1)?) {
        ("f16", _) => "::sycl::half".into(),
        ("bf16", _) => "::sycl::ext::oneapi::bfloat16".into(),
        ("f32", _) => "float".into(),
        ("f64", _) => "double".into(),
        (_, ("i", bits @ ("8" | "16" | "32" | "64"))) => format!("::std::int{bits}_t"),
        (_, ("u", bits @ ("8" | "16" | "32" | "64"))) => format!("::std::uint{bits}_t"),
        _ => return None,
    })
}
