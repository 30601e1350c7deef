//! Blocks, `let` and patterns.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Block, Error, Item, Local, Pat, PatIdent, Result, Stmt};

use super::expression::value;
use super::{nothing, stage, unsupported};
use crate::hidden;

pub fn block(block: &Block) -> Result<TokenStream> {
    let (tail, statements) = match block.stmts.split_last() {
        Some((Stmt::Expr(tail, None), statements)) => (value(tail)?, statements),
        _ => (nothing(), &block.stmts[..]),
    };
    let statements = statements.iter().map(statement).collect::<Result<TokenStream>>()?;
    Ok(quote!({ #statements #tail }))
}

fn statement(statement: &Stmt) -> Result<TokenStream> {
    match statement {
        Stmt::Local(local) => declare(local),
        Stmt::Expr(expression, _) => value(expression).map(|value| quote!(#value;)),
        Stmt::Item(item @ (Item::Const(_) | Item::Use(_) | Item::Type(_))) => Ok(quote!(#item)),
        Stmt::Item(item) => Err(Error::new_spanned(
            item,
            "the only items inside a kernel are `const`, `use` and `type`: move this one out",
        )),
        Stmt::Macro(call) => Err(unsupported::macro_call(&call.mac)),
    }
}

fn declare(local: &Local) -> Result<TokenStream> {
    let Some(init) = &local.init else {
        return declare_unassigned(&local.pat, quote!(_));
    };
    if let Some((token, _)) = &init.diverge {
        return Err(Error::new_spanned(token, "a kernel cannot contain `let else`: use `if`"));
    }
    bind(&local.pat, value(&init.expr)?)
}

fn declare_unassigned(pattern: &Pat, ty: TokenStream) -> Result<TokenStream> {
    match pattern {
        Pat::Type(typed) => {
            let ty = &typed.ty;
            declare_unassigned(&typed.pat, quote!(#ty))
        }
        Pat::Ident(PatIdent { ident, by_ref: None, subpat: None, .. }) => {
            let name = ident.unraw().to_string();
            let variable =
                stage(ident.span(), "variable", quote!(::core::option::Option::Some(#name)));
            Ok(quote!(let #ident: __sycl::Place<#ty> = #variable;))
        }
        other => Err(unsupported::pattern(other)),
    }
}

/// Statements that bind `pattern`'s names to the parts of the staged `value`.
pub fn bind(pattern: &Pat, value: TokenStream) -> Result<TokenStream> {
    let at = pattern.span();
    match pattern {
        Pat::Wild(_) => Ok(quote!(#value;)),
        Pat::Paren(paren) => bind(&paren.pat, value),
        Pat::Type(typed) => {
            let (ty, from) = (&typed.ty, hidden("from"));
            bind(&typed.pat, stage(at, "coerce", quote!(#value, |#from| -> #ty { #from })))
        }
        Pat::Ident(PatIdent { ident, mutability, by_ref: None, subpat: None, .. }) => {
            let name = ident.unraw().to_string();
            let method = if mutability.is_some() { "bind_mut" } else { "bind" };
            let place = stage(at, method, quote!(#name, #value));
            Ok(quote!(let #ident = #place;))
        }
        Pat::Slice(slice) => {
            let parts: Vec<_> =
                (0..slice.elems.len()).map(|index| hidden(&format!("part{index}"))).collect();
            let elements = stage(at, "elements", value);
            let mut statements = quote!(let [#(#parts),*] = #elements;);
            for (pattern, part) in slice.elems.iter().zip(parts) {
                statements.extend(bind(pattern, quote!(#part))?);
            }
            Ok(statements)
        }
        other => Err(unsupported::pattern(other)),
    }
}
