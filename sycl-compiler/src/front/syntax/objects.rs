//! The implementations that virtual calls can reach.

use std::any::TypeId;
use std::rc::Rc;

use super::{Layout, Nominal, Scalar, Twin, Type, without_modules};
use crate::ir::ImplSet;

/// Identifies one `indirectly_callable` impl: its trait, its type and its set.
#[derive(Clone, Copy)]
pub struct Identity {
    /// The type `dyn Trait`.
    pub object: Type,
    /// The type that the impl is for.
    pub this: Type,
    pub set: Type,
    /// Whether a reference to the type or to the object implements the trait too.
    pub is_forwarded: bool,
}

impl Identity {
    pub fn is_in(&self, sets: &[Type]) -> bool {
        sets.iter().any(|set| set.id == self.set.id)
    }
}

/// An `indirectly_callable` impl, which a virtual call can reach.
pub struct Implementation {
    pub identity: Identity,
    /// The number that stands for the impl's type in a buffer of objects.
    pub number: usize,
    /// A type that stands for the trait and its arguments, as in [`Callee::Virtual`](super::Callee::Virtual).
    pub interface: Type,
    /// The layout of the impl's type, or `None` if no buffer can hold a value of that type.
    pub layout: Option<Rc<Layout>>,
    pub sketch: Sketch,
    pub methods: Vec<Method>,
}

pub struct Method {
    pub name: &'static str,
    pub twin: Twin,
    /// Whether the method takes `&mut self`.
    pub is_mutable: bool,
    /// The types of the parameters after `self`.
    pub parameters: Vec<Sketch>,
}

/// The structure of a type: its scalars, fields and pointees. It is enough for the elaborator to make an
/// arbitrary value of the type, when it elaborates a method that nothing calls. Unlike a [`Layout`], it has no
/// offsets, and can describe enums and references.
#[derive(Clone)]
pub enum Sketch {
    Scalar(Scalar),
    Tuple(Vec<Sketch>),
    Array(Box<Sketch>, usize),
    Slice(Box<Sketch>),
    Reference {
        to: Box<Sketch>,
        is_mutable: bool,
    },
    /// A struct or an enum, with the fields of each variant.
    Made(Nominal, Vec<Vec<Sketch>>),
    Unknown,
}

/// The name of the trait that an interface stands for.
pub fn trait_name(interface: Type) -> &'static str {
    interface.short_name().trim_start_matches("__SyclDyn")
}

/// The name by which messages refer to a set of `indirectly_callable` impls.
pub fn set_name(set: Type) -> String {
    match set.id == TypeId::of::<()>() {
        true => "the default set".into(),
        false => format!("the set `{}`", without_modules(set.name)),
    }
}

impl From<Type> for ImplSet {
    fn from(set: Type) -> Self {
        Self { id: set.id, name: set_name(set) }
    }
}
