//! How generic code comes to know the impls behind its bounds.
//!
//! A twin can register an operator's impl only where that is provable. For a bound such as `T: Add`
//! that is at the caller. For one that is a supertrait of a `#[device]` trait, it is in the impl of
//! that trait.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{Generics, Ident, TraitBound, Type, TypeParamBound, WherePredicate, parse_quote};

use super::standard::operator_of;
use crate::{hidden, nested};

/// Generic code may apply these to a type with no bound of its own that leads to their impls.
const WITH_ITSELF: &str = "add sub mul div rem bitand bitor bitxor add_assign sub_assign mul_assign \
    div_assign rem_assign eq partial_cmp";
const ALONE: &str = "neg not cmp clone next";

/// Statements that register each of those impls of `Self` that can be proved.
pub fn own_operators() -> TokenStream {
    let pairs = [(WITH_ITSELF, hidden("binary")), (ALONE, hidden("unary"))];
    let (registry, [(_, binary), (_, unary)]) = (hidden("registry"), &pairs);
    let register = |(methods, operands): &(&str, Ident)| {
        let methods = methods.split_whitespace().map(|method| format_ident!("{method}"));
        quote!(#((&(#operands, __sycl::op::#methods)).__register(#registry);)*)
    };
    let statements = pairs.iter().map(register);
    quote! {
        let #binary = __sycl::Slot::<__sycl::Operands<Self, Self>>::NEW;
        let #unary = __sycl::Slot::<__sycl::Operands<Self, ()>>::NEW;
        #(#statements)*
    }
}

/// The function of a `#[device]` trait that runs [`own_operators`] in its impl.
pub fn registering_function(of_trait: &Ident) -> Ident {
    format_ident!("__kernel_operators_of_{}", of_trait.unraw())
}

pub struct Bounds<'a> {
    parameters: Vec<&'a Ident>,
    all: Vec<(Type, &'a TraitBound)>,
}

fn last(bound: &TraitBound) -> &syn::PathSegment {
    bound.path.segments.last().expect("a path has a segment")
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
        self.all
            .iter()
            .filter(move |bound| *parameter == bound.0.to_token_stream().to_string())
            .map(|bound| bound.1)
    }

    /// The type of what a caller should register: the parameters' constants, and their operators.
    pub fn wanted(&self, support: &TokenStream) -> TokenStream {
        let is_code = |bound: &TraitBound| {
            ["Fn", "FnMut", "FnOnce", "Iterator", "IntoIterator"]
                .iter()
                .any(|name| last(bound).ident == name)
        };
        let data = self.parameters.iter().filter(|name| !self.on(name).any(is_code));
        let operators = self.all.iter().filter_map(|(ty, bound)| {
            let operator = operator_of(&last(bound).ident).filter(|operator| operator.is_symbol)?;
            let (method, other) =
                (format_ident!("{}", operator.method), operator.other(&last(bound).arguments, ty));
            Some(quote!(#support::Operates<#support::op::#method, #ty, #other>))
        });
        nested(
            Vec::from_iter(data.map(|name| quote!(#support::Known<#name>)).chain(operators))
                .into_iter(),
        )
    }

    /// `statements`, after those that ask each bound's impl for its operators.
    pub fn before(&self, statements: TokenStream) -> TokenStream {
        let is_plain = |bound: &&TraitBound| {
            let is_standard =
                ["Copy", "Clone", "Sized", "Default"].iter().any(|name| last(bound).ident == name);
            last(bound).arguments.is_none() && !is_standard
        };
        let (registry, mut functions, mut calls) =
            (hidden("registry"), BTreeSet::new(), TokenStream::new());
        for parameter in
            self.parameters.iter().filter(|name| self.on(name).all(|bound| bound.maybe.is_none()))
        {
            for function in self
                .on(parameter)
                .filter(is_plain)
                .map(|bound| registering_function(&last(bound).ident))
            {
                calls.extend(quote!(#parameter::#function(#registry);));
                functions.insert(function);
            }
        }
        if functions.is_empty() {
            return statements;
        }
        // A bound's own function comes before this fallback, which serves traits that are not ours.
        let functions = functions.iter();
        quote! {
            trait __SyclNoOperators { #(fn #functions(_: &mut __sycl::Registry) {})* }
            impl<T> __SyclNoOperators for T {}
            #calls
            #statements
        }
    }
}
