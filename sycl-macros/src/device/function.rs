//! The sibling of a `#[device]` function.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{
    Attribute, FnArg, GenericParam, ItemFn, ReceiverKind, Result, ReturnType, Signature, Type,
    parse_quote,
};

use super::bounds::Bounds;
use crate::twin::{self, Surroundings, has_impl_trait, opaque_slot, parameter_slot};
use crate::{hidden, quiet};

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

impl Sibling<'_> {
    /// The function, whose twin is these statements.
    pub fn with(&self, twin: &TokenStream, needs_sized: bool) -> TokenStream {
        let Self { support, signature: real, name, owner, namesake, wanted } = self;
        // It stays unsafe, or a safe method that hides the real one would let a device call that.
        let mut signature = Signature { ident: name.clone(), ..(*real).clone() };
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
        let mut opaque = None;
        let (result, value, link) = match &real.output {
            ReturnType::Type(_, ty) if has_impl_trait(ty) => {
                let named = real.generics.params.iter().filter_map(|parameter| match parameter {
                    GenericParam::Type(parameter) => Some(&parameter.ident),
                    GenericParam::Const(parameter) => Some(&parameter.ident),
                    GenericParam::Lifetime(_) => None,
                });
                let name = &real.ident;
                let call = quote!(#support::Slot::of(&unsafe { #owner #name::<#(#named),*>(#(#arguments),*) }));
                let slot = opaque_slot();
                opaque = Some(quote!(let #slot = #call;));
                (quote!(#ty), quote!(#slot), quote!(Unnamed))
            }
            ReturnType::Type(_, ty) if matches!(**ty, Type::Never(_)) => (
                quote!(<fn() -> ! as #support::Diverges>::Never),
                quote!(#support::Slot::NEW),
                quote!(Same),
            ),
            ReturnType::Type(_, ty) => (quote!(#ty), quote!(#support::Slot::NEW), quote!(Same)),
            ReturnType::Default => (quote!(()), quote!(#support::Slot::NEW), quote!(Same)),
        };
        let this = real.receiver().map_or(quote!(()), |this| match &this.kind {
            ReceiverKind::Reference(_, _, mutability) => quote!(#support::Takes<&#mutability Self>),
            ReceiverKind::Typed(_, ty) => quote!(#support::Takes<#ty>),
            _ => quote!(#support::Takes<Self>),
        });
        signature.output = parse_quote! {
            -> #support::Called<#result, impl #support::Target, #wanted, #support::#link<#namesake>, #this>
        };
        let (slots, registry) = ((0..arguments.len()).map(parameter_slot), hidden("registry"));
        quote! {
            #signature {
                use #support as __sycl;
                #(let #slots = __sycl::Slot::of(&#arguments);)*
                #opaque
                __sycl::Called::new(#value, move |#registry| { #twin })
            }
        }
    }
}

pub fn free(support: &TokenStream, function: &ItemFn) -> Result<TokenStream> {
    let (signature, visibility, name) = (&function.sig, &function.vis, &function.sig.ident);
    let bounds = Bounds::of([&signature.generics]);
    let sibling = Sibling {
        support,
        signature,
        name: syn::Ident::new("__kernel", name.span()),
        owner: quote!(),
        namesake: quote!(#name),
        wanted: bounds.wanted(support),
    };
    let twin = bounds.before(twin::statements(signature, &function.block, &Surroundings::FREE)?);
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
