//! The types of a kernel's parameters, for a language that cannot ask rustc.

use std::alloc;
use std::fmt;

use sycl_compiler::syntax::{Layout, Parts, without_modules};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ElementType {
    /// Without modules: `f32`, `bf16`, `Pair<f32>`. Empty for an array.
    pub name: String,
    pub layout: alloc::Layout,
    pub shape: TypeShape,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeShape {
    Number,
    Array(Box<ElementType>, usize),
    /// The list is empty if the fields are not known.
    Struct(Vec<Field>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub name: String,
    pub offset: usize,
    pub ty: ElementType,
}

impl ElementType {
    pub(super) fn of(layout: &Layout) -> Self {
        let own_name = || without_modules(layout.name);
        let (name, shape) = match &layout.parts {
            Parts::Scalar(scalar) | Parts::Atomic(scalar) => {
                (scalar.to_string(), TypeShape::Number)
            }
            Parts::Struct(nominal, _) if nominal.is_half() => (own_name(), TypeShape::Number),
            Parts::Array(element, len) => {
                (String::new(), TypeShape::Array(Self::of(element).into(), *len))
            }
            Parts::Struct(nominal, fields) => {
                let names = nominal.declaration.variants.iter().flat_map(|it| it.fields);
                let fields = names.zip(fields).filter(|(_, (_, field))| field.size > 0);
                let mut fields = Vec::from_iter(fields.map(|(&name, (offset, field))| Field {
                    name: name.into(),
                    offset: *offset,
                    ty: Self::of(field),
                }));
                fields.sort_by_key(|field| field.offset);
                (own_name(), TypeShape::Struct(fields))
            }
            Parts::Object(_) | Parts::Opaque(_) => (own_name(), TypeShape::Struct(Vec::new())),
        };
        let layout = alloc::Layout::from_size_align(layout.size, layout.align);
        Self { name, layout: layout.expect("it is a type's"), shape }
    }
}

/// As in a [signature](super::KernelDescription::signature).
impl fmt::Display for ElementType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.shape {
            TypeShape::Number => f.write_str(&self.name),
            TypeShape::Array(element, len) => write!(f, "[{element}; {len}]"),
            TypeShape::Struct(fields) if fields.is_empty() => {
                write!(f, "{{{} bytes}}", self.layout.size())
            }
            TypeShape::Struct(fields) => {
                let fields = fields.iter().map(|field| format!("{}: {}", field.name, field.ty));
                write!(f, "{{{}}}", Vec::from_iter(fields).join(", "))
            }
        }
    }
}
