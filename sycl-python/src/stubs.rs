//! Docstrings and type stubs, from the kernels' signatures and doc comments.

use sycl::__image::{ElementType, TypeShape};
use sycl::ParamKind;

use crate::errors::FAULT_DOC;
use crate::function::{Function, Keyword};
use crate::module::Helper;
use crate::types::is_integer;

/// The text of a doc comment, without the indentation that all its lines share.
pub fn doc_text(parts: &[&str]) -> String {
    let text = parts.join("\n").replace('\0', "\\0");
    let filled = text.lines().filter(|line| !line.trim().is_empty());
    let indent = filled.map(|line| line.len() - line.trim_start_matches(' ').len()).min();
    let lines = text.lines().map(|line| line.get(indent.unwrap_or(0)..).unwrap_or("").trim_end());
    Vec::from_iter(lines).join("\n").trim().into()
}

/// The alternatives, each once and in their order.
fn either(all: impl Iterator<Item = String>, separator: &str) -> String {
    let mut distinct = Vec::new();
    for it in all {
        if !distinct.contains(&it) {
            distinct.push(it);
        }
    }
    distinct.join(separator)
}

fn annotation(ty: &ElementType) -> String {
    match &ty.shape {
        TypeShape::Number => if is_integer(ty) { "int" } else { "float" }.into(),
        TypeShape::Array(element, _) => format!("_Sequence[{}]", annotation(element)),
        TypeShape::Struct(_) => "_Struct".into(),
    }
}

impl Keyword {
    fn default(self) -> &'static str {
        if self == Self::Overwrite { "False" } else { "None" }
    }

    fn doc(self) -> &'static str {
        match self {
            Self::GlobalRange => "The work-items along each axis, if no array tells.",
            Self::GroupRange => "The work-groups along each axis, in place of global_range.",
            Self::LocalRange => "The work-items of one group, unless the kernel requires a size.",
            Self::Overwrite => "Whether a reduction replaces its element, or combines with it.",
        }
    }
}

impl Function {
    /// The signature in the form that CPython reads from the start of a built-in function's docstring.
    pub fn text_signature(&self) -> String {
        let keywords = self.keywords.iter().map(|it| format!("{}={}", it.name(), it.default()));
        let all = self.names.iter().cloned().chain(["*".into()]).chain(keywords);
        format!("({})", Vec::from_iter(all).join(", "))
    }

    /// The doc comment, and a line for each parameter.
    pub fn docstring(&self) -> String {
        let params = self.names.iter().enumerate().map(|(at, name)| (&**name, self.describe(at)));
        let keywords = self.keywords.iter().map(|it| (it.name(), it.doc().into()));
        let lines = params.chain(keywords).map(|(name, text)| format!("\n    {name}: {text}"));
        let doc = Some(doc_text(self.doc)).filter(|it| !it.is_empty());
        let doc = doc.unwrap_or_else(|| format!("Launches the kernel `{}`.", self.info.name()));
        format!("{doc}\n\nArgs:{}", String::from_iter(lines))
    }

    fn describe(&self, position: usize) -> String {
        let types = || self.instances.iter().map(|it| &it.types[position]);
        let rust = either(types().map(|it| format!("`{}`", it.rust)), " or ");
        let array = either(types().map(|it| it.array.to_string()), " or ");
        let param = &self.info.params()[position];
        let access = if param.kind().writes() { "written" } else { "read" };
        match param.kind() {
            ParamKind::Value => format!("A value, as {rust}."),
            ParamKind::Local => format!("The length of each group's local memory of {rust}."),
            ParamKind::Element | ParamKind::ElementMut => {
                format!("An array of {array}, {access}. Each work-item has one element.")
            }
            ParamKind::Row => format!("An array of {array}, {access}. Each work-item has one row."),
            ParamKind::Reducer => format!("An array of one {array}, which takes a reduction."),
            kind if kind.is_nd() => {
                format!("A {}-dimensional array of {array}, {access}.", param.dimensions())
            }
            _ => format!("A contiguous array of {array}, {access}."),
        }
    }

    fn annotated_signature(&self) -> String {
        let params = self.info.params().iter().zip(&self.names).enumerate();
        let params = params.map(|(position, (param, name))| match param.kind() {
            ParamKind::Value => {
                let types = self.instances.iter().map(|it| annotation(&it.types[position].rust));
                format!("{name}: {}", either(types, " | "))
            }
            ParamKind::Local => format!("{name}: int"),
            _ => format!("{name}: _Array"),
        });
        let keywords = self.keywords.iter().map(|&it| {
            let ty = if it == Keyword::Overwrite { "bool" } else { "_Range" };
            format!("{}: {ty} = {}", it.name(), it.default())
        });
        let all = params.chain(["*".into()]).chain(keywords);
        format!("({}) -> None", Vec::from_iter(all).join(", "))
    }
}

/// A string literal for `text`, whose lines after the first are indented.
fn literal(text: &str, indent: &str) -> String {
    let escaped = text.replace('\\', "\\\\").replace('"', "\\\"").replace('\r', "\\r");
    let lines = escaped.lines().map(|line| format!("{indent}{line}").trim_end().to_owned());
    let body = Vec::from_iter(lines).join("\n");
    let end = if body.contains('\n') { format!("\n{indent}") } else { String::new() };
    format!("{indent}\"\"\"{}{end}\"\"\"\n", body.trim_start())
}

/// The built-in names that the stubs use, which a kernel's name must not hide.
pub const BUILT_INS: [&str; 7] = ["RuntimeError", "bool", "dict", "float", "int", "object", "str"];

/// The names are private so that no kernel's name can hide one.
const PRELUDE: &str = "
import typing as _typing
from collections.abc import Callable as _Callable
from collections.abc import Sequence as _Sequence

class _Array(_typing.Protocol):
    def __dlpack__(self, *args: _typing.Any, **kwargs: _typing.Any) -> object: ...

_Range: _typing.TypeAlias = int | _Sequence[int] | None
_Struct: _typing.TypeAlias = _Sequence[object] | dict[str, _typing.Any]
_P = _typing.ParamSpec(\"_P\")
";

/// The module's `.pyi` file.
pub fn stubs(doc: &str, functions: &[Function], helpers: &[Helper]) -> String {
    let define = |name: &str, signature: &str, doc: &str| {
        format!("\ndef {name}{signature}:\n{}", literal(doc, "    "))
    };
    let fault = format!("\nclass Fault(RuntimeError):\n{}", literal(FAULT_DOC, "    "));
    let kernels =
        functions.iter().map(|it| define(&it.name, &it.annotated_signature(), &it.docstring()));
    let helpers = helpers.iter().map(|it| define(it.name, it.annotated_signature, it.doc));
    [literal(doc, ""), PRELUDE.into(), fault].into_iter().chain(kernels).chain(helpers).collect()
}
