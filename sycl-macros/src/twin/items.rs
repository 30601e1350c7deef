//! Handles the items that are declared inside a function's body. Each copy of the body declares them again.

use syn::visit::Visit;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Item, Stmt};

use super::expression::last_name;
use super::names::INERT_ATTRIBUTES;

/// Whether some item is a type or a trait, or may expand to one.
struct Types(bool);

impl Visit<'_> for Types {
    fn visit_item(&mut self, item: &Item) {
        let attributes = match item {
            Item::Const(syn::ItemConst { attrs, .. })
            | Item::Fn(syn::ItemFn { attrs, .. })
            | Item::Impl(syn::ItemImpl { attrs, .. })
            | Item::Static(syn::ItemStatic { attrs, .. })
            | Item::Use(syn::ItemUse { attrs, .. }) => attrs,
            _ => return self.0 = true,
        };
        let mut names = attributes.iter().map(|it| last_name(it.path()));
        self.0 |= names.any(|name| name != "device" && !INERT_ATTRIBUTES.contains(&&*name));
    }
}

struct WithoutImpls;

impl VisitMut for WithoutImpls {
    fn visit_block_mut(&mut self, block: &mut Block) {
        block.stmts.retain(|statement| !matches!(statement, Stmt::Item(Item::Impl(_))));
        visit_mut::visit_block_mut(self, block);
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}

/// The function's body, without the impls that a copy must not repeat. If the function declares no type or
/// trait, its impls are for types and traits from outside. An impl applies everywhere, even from inside a
/// function, so the copy's impl would conflict with the original.
pub fn without_outer_impls(body: &Block) -> Block {
    let (mut body, mut types) = (body.clone(), Types(false));
    types.visit_block(&body);
    if !types.0 {
        WithoutImpls.visit_block_mut(&mut body);
    }
    body
}
