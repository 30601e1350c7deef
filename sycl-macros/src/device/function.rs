//! The sibling of a `#[device]` function.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Attribute, FnArg, ItemFn, Result, Signature, parse_quote};

use super::bounds::Bounds;
use crate::foreign::Foreign;
use crate::syntax::{has_impl_trait, input_type, nameable_result, parameter_names, result_type};
use crate::twin::{self, Surroundings, opaque_slot, parameter_slot};
use crate::{hidden, quiet};

pub struct Sibling<'a> {
    pub support: &'a TokenStream,
    pub signature: &'a Signature,
    pub name: syn::Ident,
    /// The start of a path to the real function, such as `Self::`. It is empty for a free function.
    pub owner: TokenStream,
    /// The struct that shares a free function's name, or `()` for an associated function.
    pub namesake: TokenStream,
    /// A list of types that says what a caller should put in the registry for this function, such as the
    /// impls for its operator bounds. See `Bounds::wanted`.
    pub wanted: TokenStream,
}

/// The `#[cfg]`s and `#[allow]`s of a user's item, which the items generated for it must have too.
pub fn inherited(attributes: &[Attribute]) -> impl Iterator<Item = &Attribute> {
    attributes.iter().filter(|it| it.path().is_ident("cfg") || it.path().is_ident("allow"))
}

impl Sibling<'_> {
    /// Generates the sibling function. It returns a `Called` that holds the twin, a closure whose body is the
    /// statements in `twin`.
    pub fn with(&self, twin: &TokenStream) -> TokenStream {
        let Self { support, signature: real, name, owner, namesake, wanted } = self;
        // The sibling keeps the function's `unsafe`. Suppose that a safe method without `#[device]` hides an
        // unsafe `#[device]` method of the same name. If the sibling were safe, a call of the safe method
        // could be matched with that sibling, and a device would run the unsafe method from safe code.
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
        let (mut value, mut link, mut opaque) = (quote!(#support::Slot::NEW), quote!(Same), None);
        if has_impl_trait(&result_type(real)) {
            // The type behind a returned `impl Trait` has no name, so it is inferred from a call of the real
            // function.
            let (name, named, slot) = (&real.ident, parameter_names(&real.generics), opaque_slot());
            let call = quote!(unsafe { #owner #name::<#(#named),*>(#(#arguments),*) });
            opaque = Some(quote!(let #slot = #support::Slot::of(&#call);));
            (value, link) = (quote!(#slot), quote!(Unnamed));
        }
        let this = real.receiver().map(|_| input_type(&real.inputs[0]));
        let this = this.map_or(quote!(()), |this| quote!(#support::Takes<#this>));
        let result = nameable_result(real, support);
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

pub fn free(
    support: &TokenStream,
    function: &ItemFn,
    foreign: Option<&Foreign>,
) -> Result<TokenStream> {
    let (signature, visibility, name) = (&function.sig, &function.vis, &function.sig.ident);
    let sibling = Sibling {
        support,
        signature,
        name: syn::Ident::new("__kernel", name.span()),
        owner: quote!(),
        namesake: quote!(#name),
        wanted: Bounds::of([&signature.generics]).wanted(support),
    };
    let mut twin = twin::statements(signature, &function.block, &Surroundings::free())?;
    if let Some(foreign) = foreign {
        twin = foreign.added_to(&twin, signature)?;
    }
    let sibling = sibling.with(&twin);
    let (quiet, inherited) = (quiet(), inherited(&function.attrs));
    // A braced struct is in the type namespace only, so it can share the function's name. A `use` of that
    // name imports both the function and the struct.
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
