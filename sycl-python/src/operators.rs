//! A kernel as a PyTorch operator.

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use sycl::__image::{ElementType, TypeShape};
use sycl::ParamKind;

use crate::frameworks::embedded;
use crate::function::{Function, Keyword};
use crate::types::is_integer;

/// The type in a schema for a by-value parameter, or `None` if it is nested more deeply than a schema can be.
fn value_type(ty: &ElementType) -> Option<&'static str> {
    let is_number = |ty: &ElementType| ty.shape == TypeShape::Number;
    match &ty.shape {
        TypeShape::Number => Some(if is_integer(ty) { "SymInt" } else { "float" }),
        TypeShape::Array(element, _) if is_number(element) => {
            Some(if is_integer(element) { "SymInt[]" } else { "float[]" })
        }
        TypeShape::Struct(fields) if fields.iter().all(|it| is_number(&it.ty)) => Some("Scalar[]"),
        _ => None,
    }
}

impl Function {
    fn schema_type(&self, position: usize) -> PyResult<String> {
        let ty = match self.info.params()[position].kind() {
            ParamKind::Local => "SymInt",
            ParamKind::Value => {
                let types = self.instances.iter().map(|it| value_type(&it.types[position].rust));
                let types = types.collect::<Option<Vec<_>>>().ok_or_else(|| {
                    let why = "is nested, which an operator's argument cannot be. Split it up.";
                    self.blame(position).type_error(why)
                })?;
                match types[0] {
                    first if types.iter().all(|&it| it == first) => first,
                    first if first.ends_with("[]") => "Scalar[]",
                    _ => "Scalar",
                }
            }
            kind if kind.writes() => return Ok(format!("Tensor(a{position}!)")),
            _ => "Tensor",
        };
        Ok(ty.into())
    }

    /// The schema after the operator's name. Exactly the parameters that the kernel may write are mutable.
    fn schema(&self) -> PyResult<String> {
        let params = self.names.iter().enumerate();
        let params = params.map(|(at, name)| Ok(format!("{} {name}", self.schema_type(at)?)));
        // A schema has no type for an int or a list.
        let axes = self.info.dimensions().unwrap_or(1);
        let keywords = self.keywords.iter().map(|&keyword| match keyword {
            Keyword::Overwrite => format!("bool {}=False", keyword.name()),
            _ if axes == 1 => format!("SymInt? {}=None", keyword.name()),
            _ => format!("SymInt[]? {}=None", keyword.name()),
        });
        let all = params.chain([Ok("*".into())]).chain(keywords.map(Ok));
        Ok(format!("({}) -> ()", all.collect::<PyResult<Vec<_>>>()?.join(", ")))
    }
}

/// Registers `kernel`, the Python function for `function`, unless it has been. Returns the operator.
pub fn define(kernel: &Bound<'_, PyAny>, function: &Function, module: &str) -> PyResult<Py<PyAny>> {
    static DEFINE: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let py = kernel.py();
    let load = || embedded(py, include_str!("operators.py"), "define").map(Bound::unbind);
    DEFINE.get_or_try_init(py, load)?.call1(py, (kernel, module, function.schema()?))
}
