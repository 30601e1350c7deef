//! `#[device]`, on each kind of item.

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
use syn::{Error, Item, Result};

use crate::options::{ItemKind, Options};

pub fn expand(options: &Options, item: Item) -> Result<TokenStream> {
    let is_trait_impl = matches!(&item, Item::Impl(block) if block.trait_.is_some());
    options.expect_only(if is_trait_impl { ItemKind::TraitImpl } else { ItemKind::Any })?;
    let support = &options.support;
    match item {
        Item::Fn(function) if function.sig.receiver().is_some() => Err(Error::new_spanned(
            function.sig,
            "put `#[device]` on the whole impl block, not on a method",
        )),
        Item::Fn(function) => function::free(support, &function),
        Item::Struct(record) => data::record(support, &record),
        Item::Enum(choice) => data::choice(support, &choice),
        Item::Impl(block) => implementation::block(options, block),
        Item::Trait(declaration) => implementation::declaration(support, declaration),
        // Kernels can use these as they are.
        Item::Const(_) | Item::Static(_) | Item::Type(_) => Ok(quote::quote!(#item)),
        other => Err(Error::new_spanned(
            other,
            "`#[device]` goes on a function, a struct, an enum, a trait or an impl block",
        )),
    }
}
