//! Constants and statics, which the host evaluates.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, ExprPath, GenericArgument, Generics, Ident, Stmt, Type};

use super::Translator;
use super::expression::{is_lower_case, last_name, scalar_named};
use crate::hidden;
use crate::syntax::{has_attribute, may_have_token};

pub const NO_MUTABLE_STATIC: &str =
    "a kernel cannot use a `static mut`: pass a buffer, or drop the `mut`";

/// Whether the tokens have the name, or call a macro that may.
fn may_mention(tokens: TokenStream, name: &Ident) -> bool {
    may_have_token(
        tokens,
        &|token| matches!(token, TokenTree::Ident(it) if it.unraw() == name.unraw()),
    )
}

/// The constant's path, if the constant is just a path, alone or in a `const` block.
fn path_of(constant: &Expr) -> Option<&ExprPath> {
    match constant {
        Expr::Path(path) => Some(path),
        Expr::Const(block) if let [Stmt::Expr(only, None)] = &block.block.stmts[..] => {
            path_of(only)
        }
        _ => None,
    }
}

impl Translator {
    /// The fact for the value of an expression that the host evaluates.
    pub(super) fn constant_fact(&mut self, expression: &mut Expr) -> usize {
        let (at, visit) = (expression.span(), hidden("visit"));
        let slot = self.slot(at);
        let mut value = quote_spanned!(at=> &(#expression));
        // Only unsafe code can name a `static mut`, and two checks refuse it. The lint `static_mut_refs`,
        // below, gives the better message. But Cargo turns lints off in a dependency, so this `const` block
        // checks too.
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

    fn type_parameters_in(&self, tokens: impl ToTokens) -> Vec<Ident> {
        let all = self.surroundings.type_parameters.iter();
        all.filter(|name| may_mention(tokens.to_token_stream(), name)).cloned().collect()
    }

    /// The tree of an expression that names no variable, and which the host therefore evaluates.
    pub(super) fn constant(&mut self, expression: &mut Expr) -> TokenStream {
        let fact = self.constant_fact(expression);
        quote!(Expr::Constant(#fact))
    }

    /// The tree of a path or a `const` block, with the facts of the type parameters that its value may depend
    /// on. The compiler refuses the constant if one of those types holds a closure. The constant could take
    /// the closure's size, and a closure in a twin may differ in size from the real one.
    pub(super) fn generic_constant(&mut self, expression: &mut Expr) -> TokenStream {
        let (path, inferable) = (path_of(expression), &self.surroundings.inferable_types);
        let can_infer = !self.type_parameters_in(quote!(#(#inferable)*)).is_empty();
        let is_independent = path.is_some_and(|ExprPath { path, qself, .. }| {
            let names = Vec::from_iter(path.segments.iter().map(|it| &it.ident));
            match names[..] {
                _ if qself.is_some() => false,
                [_] => path.get_ident().is_some(),
                _ if can_infer => false,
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
        let parameters = self.type_parameters_in(quote!(#(#inferable)* #expression));
        let parameters = Vec::from_iter(parameters.into_iter().map(|name| {
            let fact = self.parameter_facts.get(&name).copied();
            let fact = fact.unwrap_or_else(|| self.fact(quote!(__sycl::Slot::<#name>::NEW.ty())));
            *self.parameter_facts.entry(name).or_insert(fact)
        }));
        let fact = self.constant_fact(expression);
        quote!(Expr::GenericConstant { fact: #fact, name: #name, parameters: &[#(#parameters),*] })
    }
}

/// The constants of an inherent impl whose values depend neither on `Self` nor on the impl's type parameters.
pub fn fixed_constants(block: &syn::ItemImpl) -> Vec<Ident> {
    let types = type_parameters(&block.generics);
    let fixed = block.items.iter().filter_map(|item| {
        let syn::ImplItem::Const(syn::ImplItemConst { ident, attrs, ty, expr, .. }) = item else {
            return None;
        };
        let is_conditional = has_attribute(attrs, "cfg") || has_attribute(attrs, "cfg_attr");
        let is_dependent = types.iter().any(|name| may_mention(quote!(#ty #expr), name));
        (block.trait_.is_none() && !is_conditional && !is_dependent).then(|| ident.clone())
    });
    fixed.collect()
}

/// The types in the bounds of `generics` on which a constant may depend without naming them. For example,
/// `T::NAME` depends on `F` given `T: Trait<F>`, and so does `Holder::NAME` given `Holder<F>: Trait`.
pub fn inferable_types(generics: &Generics) -> Vec<TokenStream> {
    struct Finder(Vec<TokenStream>);
    impl Visit<'_> for Finder {
        fn visit_generic_argument(&mut self, argument: &GenericArgument) {
            match argument {
                GenericArgument::Type(ty) => self.0.push(quote!(#ty,)),
                GenericArgument::AssocType(_) => {}
                _ => visit::visit_generic_argument(self, argument),
            }
        }

        fn visit_parenthesized_generic_arguments(
            &mut self,
            _: &syn::ParenthesizedGenericArguments,
        ) {
        }

        fn visit_predicate_type(&mut self, predicate: &syn::PredicateType) {
            match &predicate.bounded_ty {
                // Rustc infers no type from a bound on a bare parameter or on its associated type.
                Type::Path(ty) if ty.path.segments.iter().all(|it| it.arguments.is_none()) => {}
                ty => self.0.push(quote!(#ty,)),
            }
            predicate.bounds.iter().for_each(|bound| self.visit_type_param_bound(bound));
        }
    }
    let mut finder = Finder(Vec::new());
    finder.visit_generics(generics);
    finder.0
}

/// The type parameters of an impl or a trait, followed by `Self`.
pub fn type_parameters(generics: &Generics) -> Vec<Ident> {
    let this = Ident::new("Self", proc_macro2::Span::call_site());
    generics.type_params().map(|it| it.ident.clone()).chain([this]).collect()
}
