//! Generates the code that lets a generic `#[device]` function use operators on its type parameters.
//!
//! The compiler looks up an operator's impl by type, in a registry. Generated code can add an impl to the
//! registry only where rustc can prove that the impl has a twin, which it cannot for a bare `T`. So for a
//! bound such as `T: Add`, the caller registers the impl. If `Add` is instead a supertrait of a `#[device]`
//! trait, the type's impl of that trait registers it.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{
    Generics, Ident, PathSegment, TraitBound, Type, TypeParamBound, WherePredicate, parse_quote,
};

use super::standard::operator_of;
use crate::syntax::last_segment;
use crate::{hidden, nested};

/// The operators that every `#[device]` type tries to register: these with `Self` as the second operand, and those
/// of `ALONE` with none. Generic code may reach them through a supertrait, which no caller sees as a bound.
const WITH_ITSELF: &str = "add sub mul div rem bitand bitor bitxor add_assign sub_assign mul_assign \
    div_assign rem_assign eq partial_cmp";
const ALONE: &str = "neg not cmp clone next";

/// Statements that register each operator in [`WITH_ITSELF`] and [`ALONE`] for which `Self` provably has a twin.
pub fn own_operators() -> TokenStream {
    let (registry, operands) = (hidden("registry"), hidden("operands"));
    let register = |other: TokenStream, methods: &str| {
        let methods = methods.split_whitespace().map(|method| format_ident!("{method}"));
        quote! {
            let #operands = __sycl::Slot::<__sycl::Operands<Self, #other>>::NEW;
            #((&(#operands, __sycl::op::#methods)).__register(#registry);)*
        }
    };
    TokenStream::from_iter([register(quote!(Self), WITH_ITSELF), register(quote!(()), ALONE)])
}

/// The name of a hidden function of the `#[device]` trait `of_trait`. Generic code calls that function to
/// have the implementing type register its operators, with [`own_operators`].
pub fn registering_function(of_trait: &Ident) -> Ident {
    format_ident!("__kernel_operators_of_{}", of_trait.unraw())
}

/// The type parameters of some generics, and their trait bounds, whether written inline or in a `where` clause.
pub struct Bounds<'a> {
    parameters: Vec<&'a Ident>,
    all: Vec<(Type, &'a TraitBound)>,
}

fn is_one_of(bound: &TraitBound, traits: &[&str]) -> bool {
    traits.iter().any(|name| last_segment(&bound.path).ident == name)
}

impl<'a> Bounds<'a> {
    pub fn of(lists: impl IntoIterator<Item = &'a Generics>) -> Self {
        let (mut parameters, mut bounded) = (Vec::new(), Vec::<(Type, _)>::new());
        for generics in lists {
            for parameter in generics.type_params() {
                let name = &parameter.ident;
                parameters.push(name);
                bounded.push((parse_quote!(#name), &parameter.bounds));
            }
            for predicate in generics.where_clause.iter().flat_map(|clause| &clause.predicates) {
                if let WherePredicate::Type(predicate) = predicate
                    && predicate.lifetimes.is_none()
                {
                    bounded.push((predicate.bounded_ty.clone(), &predicate.bounds));
                }
            }
        }
        let pairs = bounded.iter().flat_map(|(ty, all)| all.iter().map(move |bound| (ty, bound)));
        let all = pairs.filter_map(|(ty, bound)| match bound {
            TypeParamBound::Trait(bound) if bound.lifetimes.is_none() => Some((ty.clone(), bound)),
            _ => None,
        });
        Self { parameters, all: all.collect() }
    }

    fn on(&self, parameter: &Ident) -> impl Iterator<Item = &'a TraitBound> {
        let own = self.all.iter().filter(|it| *parameter == it.0.to_token_stream().to_string());
        own.map(|it| it.1)
    }

    pub fn is_sized(&self, parameter: &Ident) -> bool {
        self.on(parameter).all(|bound| bound.maybe.is_none())
    }

    /// The `Wanted` list in a sibling's result type, which says what a caller should register for the generic
    /// callee: how to read constants of each type parameter, and the impl for each bound such as `T: Add`.
    pub fn wanted(&self, support: &TokenStream) -> TokenStream {
        let is_code =
            |bound| is_one_of(bound, &["Fn", "FnMut", "FnOnce", "Iterator", "IntoIterator"]);
        let data = self.parameters.iter().filter(|name| !self.on(name).any(is_code));
        let operators = self.all.iter().filter_map(|(ty, bound)| {
            let PathSegment { ident, arguments } = last_segment(&bound.path);
            let operator = operator_of(ident).filter(|operator| operator.is_symbol)?;
            let (method, other) =
                (format_ident!("{}", operator.method), operator.other(arguments, ty));
            Some(quote!(#support::Operates<#support::op::#method, #ty, #other>))
        });
        nested(data.map(|name| quote!(#support::Known<#name>)).chain(operators))
    }

    /// Statements that register the operators of each type parameter. For a bound `T: Trait`, they call a
    /// hidden function that `#[device]` adds to `Trait`.
    pub fn registrations(&self) -> TokenStream {
        let may_be_marked = |bound: &&TraitBound| {
            last_segment(&bound.path).arguments.is_none()
                && !is_one_of(bound, &["Copy", "Clone", "Sized", "Default"])
        };
        let (registry, mut functions, mut calls) = (hidden("registry"), BTreeSet::new(), quote!());
        for parameter in self.parameters.iter().filter(|name| self.is_sized(name)) {
            for bound in self.on(parameter).filter(may_be_marked) {
                let function = registering_function(&last_segment(&bound.path).ident);
                calls.extend(quote!(#parameter::#function(#registry);));
                functions.insert(function);
            }
        }
        if functions.is_empty() {
            return calls;
        }
        // For `T::name`, rustc prefers a bound on `T` to a trait that is merely in scope. So this fallback is
        // chosen only where the bound's trait is not `#[device]`.
        let functions = functions.iter();
        quote! {
            trait __SyclNoOperators { #(fn #functions(_: &mut __sycl::Registry) {})* }
            impl<T> __SyclNoOperators for T {}
            #calls
        }
    }
}
