//! Questions about `syn`'s trees that several of the macros ask. All go by spelling alone.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{
    Attribute, Error, Expr, FnArg, Generics, Ident, Lifetime, Path, PathSegment, ReceiverKind,
    Result, ReturnType, Signature, Type, parse_quote,
};

/// Fails with an error that points at the user's code.
pub fn refuse<T>(at: impl ToTokens, message: impl std::fmt::Display) -> Result<T> {
    Err(Error::new_spanned(at, message))
}

pub fn attributes_named<'a>(
    all: &'a [Attribute],
    name: &str,
) -> impl Iterator<Item = &'a Attribute> {
    all.iter().filter(move |attribute| attribute.path().is_ident(name))
}

pub fn has_attribute(all: &[Attribute], name: &str) -> bool {
    attributes_named(all, name).next().is_some()
}

pub fn last_segment(path: &Path) -> &PathSegment {
    path.segments.last().expect("a path has a segment")
}

/// The names of the type and const parameters, in order. Lifetimes are left out, as they make no new instance.
pub fn parameter_names(generics: &Generics) -> Vec<&Ident> {
    Vec::from_iter(generics.params.iter().filter_map(|parameter| match parameter {
        syn::GenericParam::Type(parameter) => Some(&parameter.ident),
        syn::GenericParam::Const(parameter) => Some(&parameter.ident),
        syn::GenericParam::Lifetime(_) => None,
    }))
}

/// The type of a function's input, with a receiver such as `&self` spelled out as `&Self`.
pub fn input_type(input: &FnArg) -> Type {
    match input {
        FnArg::Typed(typed) => (*typed.ty).clone(),
        FnArg::Receiver(this) => match &this.kind {
            ReceiverKind::Reference(_, _, mutability) => parse_quote!(&#mutability Self),
            ReceiverKind::Typed(_, ty) => (**ty).clone(),
            _ => parse_quote!(Self),
        },
    }
}

pub fn result_type(signature: &Signature) -> Type {
    if let ReturnType::Type(_, ty) = &signature.output { (**ty).clone() } else { parse_quote!(()) }
}

/// The result's type in a form that can be a generic argument, which stable Rust does not let `!` be.
pub fn nameable_result(signature: &Signature, support: &TokenStream) -> TokenStream {
    match result_type(signature) {
        Type::Never(_) => quote!(<fn() -> ! as #support::Diverges>::Never),
        ty => quote!(#ty),
    }
}

/// The type without any brackets around it, including the invisible ones of a `macro_rules!` argument.
pub fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => bare(&group.elem),
        Type::Paren(paren) => bare(&paren.elem),
        _ => ty,
    }
}

pub fn has_impl_trait(ty: &Type) -> bool {
    struct Finder(bool);
    impl Visit<'_> for Finder {
        fn visit_type_impl_trait(&mut self, _: &syn::TypeImplTrait) {
            self.0 = true;
        }
    }
    let mut finder = Finder(false);
    finder.visit_type(ty);
    finder.0
}

/// Whether the function has a type or const parameter. An `impl Trait` input counts as a type parameter.
pub fn has_own_parameters(signature: &Signature) -> bool {
    !parameter_names(&signature.generics).is_empty()
        || signature.inputs.iter().any(|input| has_impl_trait(&input_type(input)))
}

/// Whether any token passes `test`. A macro call counts too, since it may expand to such a token.
pub fn may_have_token(tokens: TokenStream, test: &dyn Fn(&TokenTree) -> bool) -> bool {
    let tokens = Vec::from_iter(tokens);
    (0..tokens.len()).any(|start| match &tokens[start..] {
        [TokenTree::Ident(_), TokenTree::Punct(mark), TokenTree::Group(_), ..]
            if mark.as_char() == '!' =>
        {
            true
        }
        [TokenTree::Group(group), ..] => may_have_token(group.stream(), test),
        rest => test(&rest[0]),
    })
}

/// Calls `enter` for the expression, and goes on to its parts if that returns true.
pub fn walk<'a>(expression: &'a Expr, enter: impl FnMut(&'a Expr) -> bool) {
    struct Walker<F>(F);
    impl<'a, F: FnMut(&'a Expr) -> bool> Visit<'a> for Walker<F> {
        fn visit_expr(&mut self, expression: &'a Expr) {
            if self.0(expression) {
                visit::visit_expr(self, expression);
            }
        }
    }
    Walker(enter).visit_expr(expression);
}

/// A visitor that calls `F` on each type, and replaces the type if `F` returns `Some`.
pub struct ReplaceTypes<F>(pub F);

impl<F: Fn(&Type) -> Option<Type>> VisitMut for ReplaceTypes<F> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        match self.0(ty) {
            Some(replacement) => *ty = replacement,
            None => visit_mut::visit_type_mut(self, ty),
        }
    }
}

/// A copy of `ty` in which every lifetime is `lifetime`, including the elided lifetimes of references.
pub fn with_lifetimes(ty: &Type, lifetime: Lifetime) -> Type {
    struct Replacer(Lifetime);
    impl VisitMut for Replacer {
        fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
            *lifetime = self.0.clone();
        }

        fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
            reference.lifetime = Some(self.0.clone());
            self.visit_type_mut(&mut reference.elem);
        }

        // `for<'a>` declares a lifetime, and `for<'static>` would be an error.
        fn visit_bound_lifetimes_mut(&mut self, _: &mut syn::BoundLifetimes) {}
    }
    let mut ty = ty.clone();
    Replacer(lifetime).visit_type_mut(&mut ty);
    ty
}
