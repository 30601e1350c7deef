//! The implementations that virtual calls can reach.

use std::any::TypeId;
use std::rc::Rc;

use super::{Layout, Nominal, Scalar, Twin, Type, without_modules};
use crate::ir::ImplSet;

/// Which `impl Trait for Type` is in which set.
#[derive(Clone, Copy)]
pub struct Identity {
    /// `dyn Trait`.
    pub object: Type,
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

pub struct Implementation {
    pub identity: Identity,
    /// Stands for the type in a buffer of objects.
    pub number: usize,
    /// As in [`Callee::Virtual`](super::Callee::Virtual).
    pub interface: Type,
    /// `None` for a type that no buffer can hold.
    pub layout: Option<Rc<Layout>>,
    pub sketch: Sketch,
    pub methods: Vec<Method>,
}

pub struct Method {
    pub name: &'static str,
    pub twin: Twin,
    pub is_mutable: bool,
    /// Those after `self`.
    pub parameters: Vec<Sketch>,
}

/// Enough of a type to make up a value of it.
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
    /// The fields of each variant.
    Made(Nominal, Vec<Vec<Sketch>>),
    Unknown,
}

/// The name of the trait that an interface stands for.
pub fn trait_name(interface: Type) -> &'static str {
    interface.short_name().trim_start_matches("__SyclDyn")
}

/// What messages call a set.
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
