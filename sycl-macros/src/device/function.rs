//! The sibling of a `#[device]` function.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{
    Attribute, FnArg, GenericArgument, GenericParam, Generics, ItemFn, PathArguments, Result,
    ReturnType, Safety, Signature, Type, TypeParamBound, WherePredicate, parse_quote,
};

use super::implementation::operator_of;
use crate::twin::{self, Surroundings, has_impl_trait, parameter_slot};
use crate::{hidden, nested, quiet};

pub struct Sibling<'a> {
    pub support: &'a TokenStream,
    pub signature: &'a Signature,
    pub name: syn::Ident,
    /// What goes before the real function's name in a call.
    pub owner: TokenStream,
    /// The type that has a free function's name, or else `()`.
    pub namesake: TokenStream,
    /// The list of what the caller should tell the registry, if it can.
    pub wanted: TokenStream,
}

/// The attributes that decide whether an item exists, or what it may do.
pub fn inherited(attributes: &[Attribute]) -> impl Iterator<Item = &Attribute> {
    attributes.iter().filter(|it| it.path().is_ident("cfg") || it.path().is_ident("allow"))
}

/// What a generic body may need of its type parameters, and cannot prove: what their constants look
/// like, and the impls behind their operator bounds.
pub fn wanted<'a>(
    support: &TokenStream,
    all: impl IntoIterator<Item = &'a Generics>,
) -> TokenStream {
    let (mut parameters, mut bounds) = (Vec::new(), Vec::<(Type, &syn::PathSegment)>::new());
    for generics in all {
        let mut bounded = Vec::new();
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
        for (ty, bound) in
            bounded.iter().flat_map(|(ty, all)| all.iter().map(move |bound| (ty, bound)))
        {
            if let TypeParamBound::Trait(bound) = bound
                && bound.lifetimes.is_none()
            {
                bounds.extend(bound.path.segments.last().map(|last| (Type::clone(ty), last)));
            }
        }
    }
    let is_code = |name: &&syn::Ident| {
        let names = ["Fn", "FnMut", "FnOnce", "Iterator", "IntoIterator"];
        let mut own = bounds.iter().filter(|bound| **name == bound.0.to_token_stream().to_string());
        own.any(|bound| names.iter().any(|name| bound.1.ident == name))
    };
    let known =
        parameters.iter().filter(|name| !is_code(name)).map(|name| quote!(#support::Known<#name>));
    let operators = bounds.iter().filter_map(|(ty, bound)| {
        let operator = operator_of(&bound.ident).filter(|operator| operator.is_symbol)?;
        let (method, other) =
            (format_ident!("{}", operator.method), operator.other(&bound.arguments, ty));
        Some(quote!(#support::Operates<#support::op::#method, #ty, #other>))
    });
    nested(Vec::from_iter(known.chain(operators)).into_iter())
}

pub fn first_type_argument(arguments: &PathArguments) -> Option<&Type> {
    let PathArguments::AngleBracketed(arguments) = arguments else { return None };
    arguments
        .args
        .iter()
        .find_map(|it| if let GenericArgument::Type(ty) = it { Some(ty) } else { None })
}

impl Sibling<'_> {
    /// The function, whose twin is these statements.
    pub fn with(&self, twin: &TokenStream, needs_sized: bool) -> TokenStream {
        let Self { support, signature: real, name, owner, namesake, wanted } = self;
        let mut signature =
            Signature { ident: name.clone(), safety: Safety::Default, ..(*real).clone() };
        (signature.constness, signature.abi) = (None, None);
        let mut arguments = Vec::new();
        for (index, input) in signature.inputs.iter_mut().enumerate() {
            arguments.push(match input {
                FnArg::Receiver(this) => this.self_token.to_token_stream(),
                FnArg::Typed(typed) => {
                    let argument = hidden(&format!("argument{index}"));
                    *typed.pat = parse_quote!(#argument);
                    argument.into_token_stream()
                }
            });
        }
        if needs_sized {
            signature
                .generics
                .make_where_clause()
                .predicates
                .push(parse_quote!(Self: ::core::marker::Sized));
        }
        let (result, value, link) = match &real.output {
            ReturnType::Type(_, ty) if has_impl_trait(ty) => {
                let named = real.generics.params.iter().filter_map(|parameter| match parameter {
                    GenericParam::Type(parameter) => Some(&parameter.ident),
                    GenericParam::Const(parameter) => Some(&parameter.ident),
                    GenericParam::Lifetime(_) => None,
                });
                let name = &real.ident;
                let call = quote!(#support::Slot::of(&unsafe { #owner #name::<#(#named),*>(#(#arguments),*) }));
                (quote!(#ty), call, quote!(Unnamed))
            }
            ReturnType::Type(_, ty) if matches!(**ty, Type::Never(_)) => (
                quote!(<fn() -> ! as #support::Diverges>::Never),
                quote!(#support::Slot::NEW),
                quote!(Same),
            ),
            ReturnType::Type(_, ty) => (quote!(#ty), quote!(#support::Slot::NEW), quote!(Same)),
            ReturnType::Default => (quote!(()), quote!(#support::Slot::NEW), quote!(Same)),
        };
        signature.output = parse_quote! {
            -> #support::Called<#result, impl #support::Target, #wanted, #support::#link<#namesake>>
        };
        let (slots, registry) = ((0..arguments.len()).map(parameter_slot), hidden("registry"));
        quote! {
            #signature {
                use #support as __sycl;
                #(let #slots = __sycl::Slot::of(&#arguments);)*
                __sycl::Called::new(#value, move |#registry| { #twin })
            }
        }
    }
}

pub fn free(support: &TokenStream, function: &ItemFn) -> Result<TokenStream> {
    let (signature, visibility, name) = (&function.sig, &function.vis, &function.sig.ident);
    let sibling = Sibling {
        support,
        signature,
        name: syn::Ident::new("__kernel", name.span()),
        owner: quote!(),
        namesake: quote!(#name),
        wanted: wanted(support, [&signature.generics]),
    };
    let twin = twin::statements(signature, &function.block, &Surroundings::FREE)?;
    let (sibling, quiet, inherited) =
        (sibling.with(&twin, false), quiet(), inherited(&function.attrs));
    // A braced struct is in the type namespace only, so it can share the function's name, and `use`
    // brings both.
    Ok(quote! {
        #function

        #[doc(hidden)]
        #quiet
        #visibility struct #name {}

        #quiet
        #(#inherited)*
        impl #name {
            #[doc(hidden)]
            pub #sibling
        }
    })
}
