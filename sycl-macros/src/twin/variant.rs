//! Translates paths to structs and variants. An import can rename a variant, so rustc is asked which variant
//! a path means.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, ExprCall, ExprStruct, Ident, Path, Result};

use super::call::unknown_types;
use super::expression::{is_lower_case, last_name, member_name};
use super::{Translator, optional};
use crate::hidden;

/// What follows the path in a pattern.
#[derive(Clone, Copy)]
pub enum Form {
    Unit,
    /// With the number of fields, unless the pattern has `..`.
    Tuple(Option<usize>),
    Named,
}

/// Whether the segment before the last is spelled like a type, as `Shape` is in `Shape::Circle`.
pub fn is_qualified(path: &Path) -> bool {
    path.segments.iter().nth_back(1).is_some_and(|it| !is_lower_case(&it.ident.to_string()))
}

/// The tree's `VariantPath`, given its `FactId`.
pub fn variant_path(path: &Path, fact: &TokenStream) -> TokenStream {
    let owner = path.segments.iter().nth_back(1).map(|it| it.ident.unraw().to_string());
    let (name, owner) = (last_name(path), owner.unwrap_or_default());
    quote!(VariantPath { name: #name, owner: #owner, fact: #fact })
}

/// An expression that passes `slot` a closure which tests whether a value is the variant at `path`. The
/// expression evaluates to another slot, for the type of the tested value.
fn tested(slot: &Ident, path: &Path, at: Span) -> TokenStream {
    let value = hidden("value");
    quote_spanned!(at=> #slot.tested(|#value| match *#value { #path { .. } => true, _ => false }))
}

impl Translator {
    /// Asks rustc which variant a path in a pattern names. Returns an expression for a slot whose type is the
    /// path's struct or enum, and the fact that identifies the variant.
    pub(super) fn ask_variant(&mut self, path: &Path, form: Form) -> (TokenStream, usize) {
        let at = path.span();
        if let Form::Unit = form {
            let mut value = Expr::Verbatim(quote!(#path));
            let fact = self.constant_fact(&mut value);
            return (quote!(__sycl::Slot::of(&#value)), fact);
        }
        let slot = self.slot(at);
        let Form::Tuple(count) = form else {
            return (tested(&slot, path, at), self.fact(quote!((&#slot).__variants())));
        };
        let arguments = unknown_types(count);
        let fact = self.fact(quote_spanned!(at=> #slot.variants()));
        (quote_spanned!(at=> #slot.made_by::<#arguments>(#path)), fact)
    }

    /// Translates a call that constructs a tuple struct or a tuple variant. Returns the copy and the tree.
    pub(super) fn construct(
        &mut self,
        call: &mut ExprCall,
        path: &syn::ExprPath,
    ) -> Result<(Expr, TokenStream)> {
        let field =
            |(position, argument): (usize, _)| Ok((position.to_string(), self.coerced(argument)?));
        let fields = call.args.iter_mut().enumerate().map(field).collect::<Result<Vec<_>>>()?;
        let (at, arguments) = (call.span(), &call.args);
        let slot = self.slot(at);
        let copy = quote_spanned!(at=> #slot.made(#slot.function(#path)(#arguments)));
        Ok((Expr::Verbatim(copy), self.make(&path.path, &slot, &fields, None)))
    }

    /// Translates a literal of a struct or a variant with named fields. Returns the copy and the tree.
    pub(super) fn struct_literal(
        &mut self,
        literal: &mut ExprStruct,
    ) -> Result<(Expr, TokenStream)> {
        let at = literal.span();
        let field = |field: &mut syn::FieldValue| {
            field.colon_token.get_or_insert_default();
            Ok((member_name(&field.member), self.coerced(&mut field.expr)?))
        };
        let fields = literal.fields.iter_mut().map(field).collect::<Result<Vec<_>>>()?;
        let rest = literal.rest.as_mut().map(|rest| self.expr(rest)).transpose()?;
        let slot = self.slot(at);
        let of_type = tested(&slot, &literal.path, at);
        let copy = Expr::Verbatim(quote_spanned!(at=> #of_type.value(#literal)));
        Ok((copy, self.make(&literal.path, &slot, &fields, rest)))
    }

    fn make(
        &mut self,
        path: &Path,
        slot: &Ident,
        fields: &[(String, TokenStream)],
        rest: Option<TokenStream>,
    ) -> TokenStream {
        let (names, trees): (Vec<_>, Vec<_>) = fields.iter().cloned().unzip();
        let made = if self.is_library {
            let name = last_name(path);
            quote!(Made::Library(#name, &[#(#names),*]))
        } else {
            let fact = self.optional_fact(quote_spanned!(slot.span()=> #slot.variants()));
            let path = variant_path(path, &fact);
            quote!(Made::Path(#path))
        };
        let rest = optional(rest.map(|rest| quote!(&#rest)));
        quote!(Expr::Make { made: #made, fields: &[#((#names, #trees)),*], rest: #rest })
    }
}
