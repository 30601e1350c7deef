//! What a twin hands to the compiler. Unstable.
//!
//! A function comes in two parts. Its [`Body`] is syntax, which the macro wrote as a constant. Its
//! [`Fact`]s are what only rustc knows about one instance of it: types, constants and callees.

mod data;
mod facts;
mod objects;
pub mod standard;
mod tree;

pub use data::{Constant, Declaration, Layout, Nominal, Parts, Variant};
pub(crate) use facts::LARGE_VALUE_BYTES;
pub use facts::{
    Callee, Fact, Function, Hiding, IteratorImpl, Module, Registry, Twin, Type, has_closure,
    without_modules,
};
pub use objects::{Identity, Implementation, Method, Sketch, set_name, trait_name};
pub use tree::*;
