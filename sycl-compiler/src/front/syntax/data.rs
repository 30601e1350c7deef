//! Types and constants, as the compiler needs them.

use std::any::TypeId;
use std::rc::Rc;

use super::standard;
use crate::ir::Scalar;

/// A struct or an enum. A struct has one variant, under its own name.
#[derive(Debug)]
pub struct Declaration {
    pub name: &'static str,
    pub is_enum: bool,
    /// Whether this is a standard or built-in type, whose methods are in the library. Such a type is taken to
    /// have every trait that can be derived, since rustc has checked each use.
    pub is_standard: bool,
    pub derives: &'static [&'static str],
    pub variants: &'static [Variant],
    /// The fields of a generic struct that are not `pub`.
    pub restricted_fields: &'static [RestrictedField],
}

/// A field that only some modules can see. Elsewhere its name means a field of the struct's `Deref` target.
#[derive(Debug)]
pub struct RestrictedField {
    pub name: &'static str,
    /// The module that declares the struct.
    pub module: &'static str,
    /// The path in the field's `pub(..)`, which is `self` for a private field.
    pub visible_in: &'static str,
}

impl RestrictedField {
    pub(crate) fn is_visible_in(&self, module: &str) -> bool {
        let mut scope = Vec::from_iter(self.module.split("::"));
        for segment in self.visible_in.split("::") {
            match segment {
                "crate" => scope.truncate(1),
                "super" => scope.truncate(scope.len() - 1),
                "self" => {}
                name => scope.push(name),
            }
        }
        Vec::from_iter(module.split("::")).starts_with(&scope)
    }
}

#[derive(Debug)]
pub struct Variant {
    pub name: &'static str,
    pub fields: &'static [&'static str],
    /// The variant's discriminant. For a `#[repr(u128)]` enum its top bit is flipped, so that it fits and keeps
    /// its order. No cast that a kernel can make sees that bit.
    pub discriminant: i128,
    /// The positions of the fields that a derived `PartialEq` compares before the others.
    pub compared_first: &'static [usize],
}

impl Declaration {
    pub(crate) fn derives(&self, name: &str) -> bool {
        self.is_standard || self.derives.contains(&name)
    }

    pub fn variant(&self, name: &str) -> Option<usize> {
        self.variants.iter().position(|known| known.name == name)
    }
}

/// A struct or an enum type: a declaration with one choice of its generic arguments.
#[derive(Clone, Copy, Debug)]
pub struct Nominal {
    pub declaration: &'static Declaration,
    /// The type's id, under which the registry has its impls. A standard type has none.
    pub id: Option<TypeId>,
    /// Whether the type is `Copy`, or `None` if that may depend on its arguments.
    pub is_copy: Option<bool>,
    /// Whether the type implements `Deref`, or `None` if that may depend on its arguments.
    pub has_deref: Option<bool>,
    /// The type's full name. It is empty for a standard type.
    pub name: &'static str,
}

impl Nominal {
    pub const fn standard(declaration: &'static Declaration) -> Self {
        Self { declaration, id: None, is_copy: None, has_deref: Some(false), name: "" }
    }

    /// Whether the two are the same type. The generic arguments of a standard type are not known, and do not
    /// count.
    pub(crate) fn is_like(self, other: Self) -> bool {
        (self.id, self.declaration.name) == (other.id, other.declaration.name)
    }

    /// Whether the type is `f16` or `bf16`.
    pub fn is_half(self) -> bool {
        self.is(&standard::F16) || self.is(&standard::BF16)
    }

    /// Whether the type is `u128` or `i128`.
    pub(crate) fn is_wide(self) -> bool {
        self.is(&standard::U128) || self.is(&standard::I128)
    }

    pub(crate) fn is(self, declaration: &Declaration) -> bool {
        std::ptr::eq(self.declaration, declaration)
    }
}

/// A value that the host has computed, such as that of a `const`.
#[derive(Clone, Debug)]
pub enum Constant {
    Scalar(Scalar, u64),
    Text(Rc<str>),
    Tuple(Vec<Constant>),
    Array(Vec<Constant>),
    Reference(Box<Constant>),
    /// A struct or an enum, with the index of its variant and that variant's fields.
    Made(Nominal, usize, Vec<Constant>),
    /// A value of a type that the compiler cannot see into, with the type's name for the refusal.
    Opaque(&'static str),
}

/// How a `Pod` type lies in memory.
#[derive(Debug)]
pub struct Layout {
    /// The type's name, with its modules. It is empty in a layout that the compiler made for a number.
    pub name: &'static str,
    pub size: usize,
    pub align: usize,
    pub parts: Parts,
}

/// What a type in memory consists of.
#[derive(Debug)]
pub enum Parts {
    Scalar(Scalar),
    Atomic(Scalar),
    Array(Rc<Layout>, usize),
    /// A struct, with the offset and the layout of each field.
    Struct(Nominal, Vec<(usize, Rc<Layout>)>),
    /// A `&dyn` as two `u64`s: the number of the object's type, and the object's offset in the buffer. The
    /// list has the number and the layout of each type that the object may have.
    Object(Vec<(usize, Rc<Layout>)>),
    /// A type that the compiler cannot see into, with its name for the refusal.
    Opaque(&'static str),
}

impl Layout {
    pub fn of<T>(parts: Parts) -> Rc<Self> {
        let name = std::any::type_name::<T>();
        Rc::new(Self { name, size: size_of::<T>(), align: align_of::<T>(), parts })
    }

    /// Whether the two layouts describe the same type.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        match (&self.parts, &other.parts) {
            (Parts::Scalar(a), Parts::Scalar(b)) | (Parts::Atomic(a), Parts::Atomic(b)) => a == b,
            (Parts::Array(a, len), Parts::Array(b, other_len)) => len == other_len && a.is_like(b),
            (Parts::Struct(a, _), Parts::Struct(b, _)) => a.is_like(*b),
            (Parts::Opaque(a), Parts::Opaque(b)) => a == b,
            pair => matches!(pair, (Parts::Object(_), Parts::Object(_))),
        }
    }

    pub(crate) fn number(scalar: Scalar, parts: fn(Scalar) -> Parts) -> Rc<Self> {
        let size = scalar.bytes();
        Rc::new(Self { name: "", size, align: size, parts: parts(scalar) })
    }
}
