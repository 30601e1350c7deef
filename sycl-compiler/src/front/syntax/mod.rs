//! The front end's input: what a twin hands to the compiler. Unstable.
//!
//! A function comes in two parts. Its [`Body`] is syntax, which the macro wrote. Its [`Fact`]s
//! are what only rustc knows about one instance of it: types, constants and callees.
//!
//! These invariants hold:
//!
//! - A tree comes from code that rustc has accepted, so the elaborator checks neither types nor borrows.
//! - The tree refers to a fact by its index, and the macro ensures that the fact there is of the expected kind.
//! - A library function has a tree and no facts. Every other function has at least the type of its result.

mod data;
mod encoding;
mod facts;
mod foreign;
mod objects;
pub mod primitive;
pub mod standard;
mod tree;
mod types;

pub use crate::ir::ForeignCode;
pub use data::{Constant, Declaration, Layout, Nominal, Parts, RestrictedField, Variant};
pub use encoding::EncodedBody;
pub(crate) use facts::LARGE_VALUE_BYTES;
pub use facts::{
    Callee, Fact, Function, Hiding, IteratorImpl, Library, LibraryFunction, Module, Registry, Twin,
};
pub use foreign::{Foreign, ForeignKind, ForeignType};
pub use objects::{Identity, Implementation, Method, Sketch, set_name, trait_name};
pub use sycl_abi::names::without_modules;
pub use sycl_abi::target::Dialect;
pub use tree::*;
pub use types::{Type, has_closure};
