//! Gives the copy the bounds of a returned `impl Trait`, from which rustc infers types in the body.
//!
//! The copy is a closure, and a closure cannot return an `impl Trait`. So the copy is passed to an inner
//! function that has a type parameter, with the same bounds, for each `impl Trait`. The inner function cannot
//! name the generics around it, so every other type in the bounds becomes a type parameter too, which rustc
//! infers from a slot that is passed as an argument.

use crate::syntax::{bare, has_impl_trait, with_lifetimes};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::punctuated::Punctuated;
use syn::{
    Expr, GenericArgument, Ident, Path, PathArguments, ReturnType, Token, Type, TypeParamBound,
    parse_quote,
};

/// The generics, the bounds and the parameters of the inner function, as they are collected.
#[derive(Default)]
struct Bounded {
    generics: Vec<TokenStream>,
    predicates: Vec<TokenStream>,
    /// The type of each slot that the inner function takes: as that function spells it, and as its caller does.
    slots: Vec<(TokenStream, TokenStream)>,
    lacks_a_bound: bool,
}

/// Returns a call that makes rustc check the closure `copy` as if it returned the `written` type, and that
/// evaluates to the closure's result. The flag is true if a bound of `written` had to be left out.
pub fn with_bounds(written: &Type, copy: &TokenStream) -> (TokenStream, bool) {
    let mut bounded = Bounded::default();
    let result = bounded.ty(written, true);
    let Bounded { generics, predicates, slots, lacks_a_bound } = bounded;
    let (inner, outer): (Vec<_>, Vec<_>) = slots.into_iter().unzip();
    let call = quote!({
        fn __sycl_returned<#(#generics),*>(
            #(_: __sycl::Slot<#inner>,)*
            _: impl ::core::ops::FnOnce() -> #result,
        ) -> #result where #(#predicates),* {
            __sycl::never()
        }
        __sycl_returned(#(__sycl::Slot::<#outer>::NEW,)* #copy)
    });
    (call, lacks_a_bound)
}

/// Whether a generic argument may be a constant such as `N`, which `syn` parses as a type.
fn may_be_constant(ty: &Type) -> bool {
    let Type::Path(ty) = bare(ty) else { return false };
    ty.path.get_ident().is_some_and(|name| !name.to_string().contains(char::is_lowercase))
}

impl Bounded {
    fn parameter(&mut self, is_sized: bool) -> Ident {
        let name = format_ident!("__Sycl{}", self.generics.len());
        let maybe = (!is_sized).then(|| quote!(+ ?::core::marker::Sized));
        self.generics.push(quote!(#name: 'static #maybe));
        name
    }

    /// The type, as the inner function spells it.
    fn ty(&mut self, written: &Type, is_sized: bool) -> Type {
        match written {
            Type::Never(_) => written.clone(),
            _ if !has_impl_trait(written) => {
                // Lifetimes decide no type, and rustc checks none in the copy.
                let (name, written) =
                    (self.parameter(is_sized), with_lifetimes(written, parse_quote!('_)));
                self.slots.push((quote!(#name), quote!(#written)));
                parse_quote!(#name)
            }
            Type::Group(_) | Type::Paren(_) => self.ty(bare(written), is_sized),
            Type::ImplTrait(opaque) => {
                let is_relaxed = |it: &TypeParamBound| matches!(it, TypeParamBound::Trait(it) if it.maybe.is_some());
                let name = self.parameter(!opaque.bounds.iter().any(is_relaxed));
                let bounds = self.bounds(&opaque.bounds);
                self.predicates.push(quote!(for<'__sycl> #name: #(#bounds)+*));
                parse_quote!(#name)
            }
            Type::Reference(reference) => {
                let (mutability, to) = (reference.mutability, self.ty(&reference.elem, false));
                parse_quote!(&'static #mutability #to)
            }
            Type::Tuple(tuple) => {
                let fields = Vec::from_iter(tuple.elems.iter().map(|field| self.ty(field, true)));
                parse_quote!((#(#fields,)*))
            }
            Type::Slice(slice) => {
                let element = self.ty(&slice.elem, true);
                parse_quote!([#element])
            }
            Type::Array(array) => {
                let (element, len) = (self.ty(&array.elem, true), &array.len);
                let name = format_ident!("__SYCL{}", self.generics.len());
                self.generics.push(quote!(const #name: ::core::primitive::usize));
                self.slots.push((quote!([(); #name]), quote!([(); #len])));
                parse_quote!([#element; #name])
            }
            _ => self.generic_type(written).unwrap_or_else(|| {
                self.lacks_a_bound = true;
                let name = self.parameter(is_sized);
                parse_quote!(#name)
            }),
        }
    }

    /// Spells a type such as `Option<impl Trait>` for the inner function. Returns `None` if the type also has
    /// an argument without `impl Trait`, unless it is `Result`. The type may require a bound on that
    /// argument, which the inner function could not know.
    fn generic_type(&mut self, written: &Type) -> Option<Type> {
        let Type::Path(ty @ syn::TypePath { qself: None, .. }) = written else { return None };
        let mut path = ty.path.clone();
        let last = path.segments.last_mut()?;
        let PathArguments::AngleBracketed(list) = &mut last.arguments else { return None };
        let is_known = |argument: &GenericArgument| match argument {
            GenericArgument::Type(ty) => has_impl_trait(ty) || last.ident == "Result",
            GenericArgument::Lifetime(_) | GenericArgument::Const(Expr::Lit(_)) => true,
            _ => false,
        };
        list.args.iter().all(is_known).then_some(())?;
        for argument in &mut list.args {
            match argument {
                GenericArgument::Type(ty) => *ty = self.ty(ty, true),
                GenericArgument::Lifetime(lifetime) => *lifetime = parse_quote!('static),
                _ => {}
            }
        }
        Some(parse_quote!(#path))
    }

    fn bounds(&mut self, written: &Punctuated<TypeParamBound, Token![+]>) -> Vec<Path> {
        let mut bounds = Vec::new();
        for bound in written {
            if let TypeParamBound::Trait(bound) = bound
                && bound.maybe.is_none()
            {
                let bound = self.bound(bound.path.clone());
                self.lacks_a_bound |= bound.is_none();
                bounds.extend(bound);
            }
        }
        bounds
    }

    /// Spells a trait bound for the inner function. Returns `None` if an argument may be a constant, whose type only
    /// rustc knows.
    fn bound(&mut self, mut path: Path) -> Option<Path> {
        match &mut path.segments.last_mut()?.arguments {
            PathArguments::None => {}
            PathArguments::Parenthesized(signature) => {
                for input in &mut signature.inputs {
                    input.ty = self.ty(&input.ty, true);
                }
                if let ReturnType::Type(_, output) = &mut signature.output {
                    **output = self.ty(output, true);
                }
            }
            PathArguments::AngleBracketed(list) => {
                let is_known = |argument: &GenericArgument| match argument {
                    GenericArgument::Type(ty) => !may_be_constant(ty),
                    GenericArgument::AssocType(it) => it.generics.is_none(),
                    GenericArgument::Constraint(it) => it.generics.is_none(),
                    GenericArgument::Lifetime(_) | GenericArgument::Const(Expr::Lit(_)) => true,
                    _ => false,
                };
                list.args.iter().all(is_known).then_some(())?;
                list.args.iter_mut().for_each(|argument| self.argument(argument));
            }
        }
        Some(path)
    }

    fn argument(&mut self, argument: &mut GenericArgument) {
        match argument {
            GenericArgument::Lifetime(lifetime) => *lifetime = parse_quote!('static),
            GenericArgument::Type(ty) => {
                let same = self.ty(ty, false);
                *ty = parse_quote!(<#same as __sycl::Unchecked<'__sycl>>::Same);
            }
            GenericArgument::AssocType(binding) => binding.ty = self.ty(&binding.ty, false),
            GenericArgument::Constraint(constraint) => {
                let bounds = self.bounds(&constraint.bounds);
                constraint.bounds =
                    bounds.iter().map(|it| -> TypeParamBound { parse_quote!(#it) }).collect();
            }
            _ => {}
        }
    }
}
