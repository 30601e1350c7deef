//! `#[device]`, on each kind of item.
//!
//! A function or a method gets a sibling, whose body holds its twin. A struct or an enum gets impls that describe
//! it. An impl of a standard trait cannot have more methods, so its twin goes into an impl of `OperatorTwin` beside
//! it. A sibling always has its function's parameters, bounds, visibility and `#[cfg]`s, so that rustc's lookup
//! finds it exactly where it finds the function.

mod bounds;
mod data;
mod function;
mod implementation;
mod inherent;
mod object;
pub mod standard;

pub use bounds::Bounds;
pub use inherent::with_method_list;
use proc_macro2::TokenStream;
use syn::{Item, Result};

use crate::options::{ItemKind, Options};
use crate::syntax::refuse;

pub fn expand(options: &Options, item: Item) -> Result<TokenStream> {
    options.expect_only(match &item {
        Item::Impl(block) if block.trait_.is_some() => ItemKind::TraitImpl,
        Item::Fn(_) => ItemKind::Function,
        _ => ItemKind::Any,
    })?;
    let support = &options.support;
    match item {
        Item::Fn(function) if function.sig.receiver().is_some() => {
            refuse(function.sig, "put `#[device]` on the whole impl block, not on a method")
        }
        Item::Fn(function) => function::free(support, &function, options.foreign.as_ref()),
        Item::Struct(item) => data::of_struct(support, &item),
        Item::Enum(item) => data::of_enum(support, &item),
        Item::Impl(block) => implementation::block(options, block),
        Item::Trait(declaration) => implementation::declaration(support, declaration),
        // Constants, statics and aliases need nothing added, since the host evaluates them.
        Item::Const(_) | Item::Static(_) | Item::Type(_) => Ok(quote::quote!(#item)),
        other => refuse(
            other,
            "`#[device]` goes on a function, a struct, an enum, a trait or an impl block",
        ),
    }
}
