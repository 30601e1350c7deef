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
    /// Whether its methods are the library's. Such a type has every trait that it could derive.
    pub is_standard: bool,
    pub derives: &'static [&'static str],
    pub variants: &'static [Variant],
}

#[derive(Debug)]
pub struct Variant {
    pub name: &'static str,
    pub fields: &'static [&'static str],
    /// For a `#[repr(u128)]` the top bit is flipped, which keeps both the order and every cast.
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

/// One instance of a declaration.
#[derive(Clone, Copy, Debug)]
pub struct Nominal {
    pub declaration: &'static Declaration,
    /// What its operators are registered under. The library's types have none.
    pub id: Option<TypeId>,
    /// `None` if that may depend on the type's arguments.
    pub is_copy: Option<bool>,
    /// Its full name, if it has `Deref`, which may lead to a type with the same short name.
    pub with_deref: Option<&'static str>,
}

impl Nominal {
    pub const fn standard(declaration: &'static Declaration) -> Self {
        Self { declaration, id: None, is_copy: None, with_deref: None }
    }

    /// Whether they are one type, but for the arguments of the library's.
    pub(crate) fn is_like(self, other: Self) -> bool {
        (self.id, self.declaration.name) == (other.id, other.declaration.name)
    }

    /// Whether it is `f16` or `bf16`.
    pub fn is_half(self) -> bool {
        [&standard::F16, &standard::BF16]
            .into_iter()
            .any(|half| std::ptr::eq(half, self.declaration))
    }
}

#[derive(Clone, Debug)]
pub enum Constant {
    Scalar(Scalar, u64),
    Text(Rc<str>),
    Tuple(Vec<Constant>),
    Array(Vec<Constant>),
    Reference(Box<Constant>),
    /// A variant's index, and its fields.
    Made(Nominal, usize, Vec<Constant>),
    /// Of the type with this name, about which nothing is known.
    Opaque(&'static str),
}

/// How a `Pod` type lies in memory.
#[derive(Debug)]
pub struct Layout {
    /// With its modules. Empty for a number that the compiler made up.
    pub name: &'static str,
    pub size: usize,
    pub align: usize,
    pub parts: Parts,
}

#[derive(Debug)]
pub enum Parts {
    Scalar(Scalar),
    Atomic(Scalar),
    Array(Rc<Layout>, usize),
    /// Each field, after its offset.
    Struct(Nominal, Vec<(usize, Rc<Layout>)>),
    /// A `&dyn` as two `u64`s: the number of one of these types, and the object's offset in the buffer.
    Object(Vec<(usize, Rc<Layout>)>),
    /// Of the type with this name, about which nothing is known.
    Opaque(&'static str),
}

impl Layout {
    pub fn of<T>(parts: Parts) -> Rc<Self> {
        let name = std::any::type_name::<T>();
        Rc::new(Self { name, size: size_of::<T>(), align: align_of::<T>(), parts })
    }

    /// Whether they are of one type.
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
        Rc::new(Self {
            name: "",
            size: scalar.bytes(),
            align: scalar.bytes(),
            parts: parts(scalar),
        })
    }
}
