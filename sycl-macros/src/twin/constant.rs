//! Constants and statics, which the host evaluates.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, ExprPath, Ident, Stmt};

use super::Translator;
use super::expression::{is_lower_case, last_name, scalar_named};
use crate::hidden;

pub const NO_MUTABLE_STATIC: &str =
    "a kernel cannot use a `static mut`: pass a buffer, or drop the `mut`";

/// Whether the tokens have the name, or call a macro that may.
fn may_mention(tokens: TokenStream, name: &Ident) -> bool {
    let tokens = Vec::from_iter(tokens);
    tokens.iter().enumerate().any(|(position, token)| match (token, &tokens[position + 1..]) {
        (TokenTree::Ident(_), [TokenTree::Punct(mark), TokenTree::Group(_), ..])
            if mark.as_char() == '!' =>
        {
            true
        }
        (TokenTree::Ident(found), _) => found.unraw() == name.unraw(),
        (TokenTree::Group(group), _) => may_mention(group.stream(), name),
        _ => false,
    })
}

/// The path that the constant is, alone or in a `const` block.
fn path_of(constant: &Expr) -> Option<&ExprPath> {
    match constant {
        Expr::Path(path) => Some(path),
        Expr::Const(block) if let [Stmt::Expr(only, None)] = &block.block.stmts[..] => {
            path_of(only)
        }
        _ => None,
    }
}

impl Translator<'_> {
    /// The fact for the value of an expression that the host evaluates.
    pub(super) fn constant_fact(&mut self, expression: &mut Expr) -> usize {
        let (at, visit) = (expression.span(), hidden("visit"));
        let slot = self.slot(at);
        let mut value = quote_spanned!(at=> &(#expression));
        // Only unsafe code can name a `static mut`. The lint gives the better message, but Cargo turns
        // it off in a dependency.
        if self.is_unsafe && self.may_be_static(expression) {
            value = quote_spanned! {at=>
                const { __sycl::pass_a_buffer_in_place_of_a_static_mut(const { #value }) }
            };
        }
        let mut lend = quote_spanned!(at=> #visit(#value));
        if self.is_unsafe {
            lend = quote_spanned!(at=> { #[deny(static_mut_refs, reason = #NO_MUTABLE_STATIC)] #lend; });
        }
        *expression = Expr::Verbatim(quote_spanned!(at=> #slot.constant(|#visit| #lend)));
        self.fact(quote!((&&&&#slot).__constant()))
    }

    fn may_be_static(&self, expression: &Expr) -> bool {
        matches!(expression, Expr::Path(ExprPath { path, qself: None, .. })
            if path.get_ident().is_none_or(|name| self.names.variable(name).is_none())
                && self.type_parameters_in(expression).is_empty())
    }

    /// Whether `[element; N]` may repeat a constant, whose type need not be `Copy`.
    pub(super) fn may_be_constant(&self, element: &Expr) -> bool {
        match element {
            Expr::Paren(paren) => self.may_be_constant(&paren.expr),
            Expr::Path(path) => !is_lower_case(&last_name(&path.path)),
            _ => matches!(element, Expr::Const(_)),
        }
    }

    fn type_parameters_in(&self, constant: &Expr) -> Vec<Ident> {
        let all = self.type_parameters.iter();
        all.filter(|name| may_mention(constant.to_token_stream(), name)).cloned().collect()
    }

    /// An expression that names no variable.
    pub(super) fn constant(&mut self, expression: &mut Expr) -> TokenStream {
        let fact = self.constant_fact(expression);
        quote!(Expr::Constant(#fact))
    }

    /// A path or a `const` block, which may measure a closure through a type that it names or infers.
    pub(super) fn generic_constant(&mut self, expression: &mut Expr) -> TokenStream {
        let path = path_of(expression);
        let is_independent = path.is_some_and(|ExprPath { path, qself, .. }| {
            let names = Vec::from_iter(path.segments.iter().map(|it| &it.ident));
            match names[..] {
                _ if qself.is_some() => false,
                [_] => path.get_ident().is_some(),
                [owner, name] if owner == "Self" => {
                    self.surroundings.fixed_constants.contains(name)
                }
                [owner, _] => scalar_named(&owner.to_string()).is_some(),
                _ => false,
            }
        });
        if is_independent || !self.is_generic && !self.has_closure {
            return self.constant(expression);
        }
        let name = path.map(|it| last_name(&it.path)).unwrap_or_default();
        let parameters =
            Vec::from_iter(self.type_parameters_in(expression).into_iter().map(|name| {
                let fact = self.parameter_facts.get(&name).copied();
                let fact =
                    fact.unwrap_or_else(|| self.fact(quote!(__sycl::Slot::<#name>::NEW.ty())));
                *self.parameter_facts.entry(name).or_insert(fact)
            }));
        let fact = self.constant_fact(expression);
        quote!(Expr::GenericConstant { fact: #fact, name: #name, parameters: &[#(#parameters),*] })
    }
}

/// The constants of an inherent impl whose values depend on none of its types.
pub fn fixed_constants(block: &syn::ItemImpl) -> Vec<Ident> {
    let types = type_parameters(&block.generics);
    let fixed = block.items.iter().filter_map(|item| {
        let syn::ImplItem::Const(syn::ImplItemConst { ident, attrs, ty, expr, .. }) = item else {
            return None;
        };
        let is_conditional =
            attrs.iter().any(|it| it.path().is_ident("cfg") || it.path().is_ident("cfg_attr"));
        let is_dependent = types.iter().any(|name| may_mention(quote!(#ty #expr), name));
        (block.trait_.is_none() && !is_conditional && !is_dependent).then(|| ident.clone())
    });
    fixed.collect()
}

/// Those of an impl or a trait, with `Self`.
pub fn type_parameters(generics: &syn::Generics) -> Vec<Ident> {
    let this = Ident::new("Self", proc_macro2::Span::call_site());
    generics.type_params().map(|it| it.ident.clone()).chain([this]).collect()
}
