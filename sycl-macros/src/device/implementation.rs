//! `#[device]` traits and impl blocks.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{
    Error, FnArg, ImplItem, ImplItemFn, ItemImpl, ItemTrait, Path, Result, TraitItem, parse_quote,
};

use super::bounds::{Bounds, own_operators, registering_function};
use super::function::{Sibling, inherited};
use super::standard::{self, Operator, Treatment};
use super::{inherent, object};
use crate::options::Options;
use crate::twin::{self, Surroundings, parameter_slot};
use crate::{hidden, quiet, sibling_name};

fn functions(block: &ItemImpl) -> impl Iterator<Item = &ImplItemFn> {
    block
        .items
        .iter()
        .filter_map(|item| if let ImplItem::Fn(function) = item { Some(function) } else { None })
}

/// In a trait and its impls a sibling's signature must agree, however their bounds are spelled.
fn wanted_by_trait(support: &TokenStream) -> TokenStream {
    quote!((#support::Known<Self>, ()))
}

pub fn block(options: &Options, mut block: ItemImpl) -> Result<TokenStream> {
    let (support, in_set) = (&options.support, object::of_impl(options, &block)?);
    let implemented = block.trait_.as_ref().map(|(path, _)| path.clone());
    if let Some(path) = &implemented
        && let Some(last) = path.segments.last()
        && let Some(treatment) = standard::treatment_of(&last.ident, &block)
    {
        return match treatment {
            Treatment::Refused(cure) => Err(Error::new_spanned(last, cure)),
            _ if !in_set.is_empty() => {
                let message =
                    "a virtual call needs a `#[device]` trait: declare one with this method";
                Err(Error::new_spanned(last, message))
            }
            Treatment::Operator(operator) => standard_impl(support, &block, path, &operator),
            Treatment::PassedOver => Ok(block.into_token_stream()),
        };
    }
    let surroundings = Surroundings {
        self_type: block.self_ty.to_token_stream().to_string(),
        is_concrete: block.generics.type_params().next().is_none(),
        fixed_constants: twin::fixed_constants(&block),
        ..Surroundings::with(&block.generics)
    };
    let (mut siblings, registry, quiet) = (Vec::new(), hidden("registry"), quiet());
    for function in functions(&block) {
        let bounds = Bounds::of([&block.generics, &function.sig.generics]);
        let sibling = Sibling {
            support,
            signature: &function.sig,
            name: sibling_name(&function.sig.ident),
            owner: implemented.as_ref().map_or(quote!(Self::), |path| quote!(<Self as #path>::)),
            namesake: quote!(()),
            wanted: match implemented {
                Some(_) => wanted_by_trait(support),
                None => bounds.wanted(support),
            },
        };
        let twin = bounds.before(twin::statements(&function.sig, &function.block, &surroundings)?);
        let registering = implemented
            .as_ref()
            .map(|path| quote!(<Self as #path>::__kernel_is_marked(#registry);));
        let sibling = sibling.with(&quote!(#registering #twin), false);
        let (visibility, inherited) = (&function.vis, inherited(&function.attrs));
        let attributes = quote!(#[doc(hidden)] #quiet #(#inherited)*);
        siblings.push(quote!(#attributes #visibility #sibling));
        if implemented.is_none() {
            siblings.extend(
                inherent::marker(&function.sig, visibility).map(|it| quote!(#attributes #it)),
            );
            siblings.extend(object::direct_way(support, &block, &function.sig.ident));
        }
    }
    if let Some(path) = &implemented {
        // A type without parameters registers its operators itself.
        let is_generic = surroundings.self_type.contains('<');
        let operators = is_generic.then(|| Bounds::of([&block.generics]).before(own_operators()));
        let namesakes = inherent::of_marked_impl(&block, path);
        // A macro may override a default method.
        let is_seen = !block.items.iter().any(|item| matches!(item, ImplItem::Macro(_)));
        siblings.push(quote! {
            #quiet
            fn __kernel_is_marked(#registry: &mut #support::Registry) -> bool {
                use #support::{self as __sycl, probes::*};
                #operators
                #namesakes
                #is_seen
            }
        });
    }
    block.items.extend(siblings.into_iter().map(ImplItem::Verbatim));
    Ok(quote!(#block #in_set))
}

/// The user's impl of a standard trait, and what goes beside it.
fn standard_impl(
    support: &TokenStream,
    block: &ItemImpl,
    path: &Path,
    operator: &Operator,
) -> Result<TokenStream> {
    let is_extra = |function: &&ImplItemFn| {
        function.sig.ident != operator.method && function.sig.ident != "size_hint"
    };
    if let Some(extra) = functions(block).find(is_extra) {
        let message = format!(
            "a kernel uses only `{}` of this trait: leave the other methods to their defaults",
            operator.method
        );
        return Err(Error::new_spanned(&extra.sig.ident, message));
    }
    let is_unseen = |item: &&ImplItem| match item {
        ImplItem::Type(ty) => inherited(&ty.attrs).any(|it| it.path().is_ident("cfg")),
        other => matches!(other, ImplItem::Macro(_)),
    };
    if let Some(item) = block.items.iter().find(is_unseen) {
        let message = "`#[device]` cannot see what this comes to: write the item out, and put any \
                       `#[cfg]` on the whole impl";
        return Err(Error::new_spanned(item, message));
    }
    // Under `#[cfg]`s there may be several.
    let versions = functions(block).filter(|function| function.sig.ident == operator.method);
    let mirrors = versions.map(|function| mirror(support, block, path, operator, function));
    let mirrors = mirrors.collect::<Result<TokenStream>>()?;
    Ok(quote!(#block #mirrors))
}

/// An impl of our own trait, beside the user's impl of a standard one.
fn mirror(
    support: &TokenStream,
    block: &ItemImpl,
    path: &Path,
    operator: &Operator,
    function: &ImplItemFn,
) -> Result<TokenStream> {
    let last = path.segments.last().expect("a path has a segment");
    let (this, method) = (&block.self_ty, format_ident!("{}", operator.method));
    let other = operator.other(&last.arguments, this);
    let namesakes = inherent::of_impl(block, &standard::methods_of(&last.ident.to_string()));
    let associated = |name: &str| {
        let given = block.items.iter().find_map(|item| match item {
            ImplItem::Type(ty) if ty.ident == name => Some(ty.ty.to_token_stream()),
            _ => None,
        });
        given.unwrap_or(match method == "index_mut" && name == "Output" {
            true => quote!(<Self as ::core::ops::Index<#other>>::Output),
            false => quote!(()),
        })
    };
    let (output, item) = (associated("Output"), associated("Item"));
    let slots = (0..).map(parameter_slot).zip(&function.sig.inputs).map(|(slot, input)| {
        let ty = match input {
            FnArg::Typed(typed) => typed.ty.to_token_stream(),
            FnArg::Receiver(this) => match &this.kind {
                syn::ReceiverKind::Reference(_, _, mutability) => quote!(&#mutability Self),
                syn::ReceiverKind::Typed(_, ty) => quote!(#ty),
                _ => quote!(Self),
            },
        };
        quote!(let #slot = __sycl::Slot::<#ty>::NEW;)
    });
    let twin = Bounds::of([&block.generics]).before(twin::statements(
        &function.sig,
        &function.block,
        &Surroundings::with(&block.generics),
    )?);
    let ((generics, _, bounds), lifetimes) =
        (block.generics.split_for_impl(), function.sig.generics.lifetimes());
    let (registry, quiet) = (hidden("registry"), quiet());
    let inherited = Vec::from_iter(inherited(&block.attrs).chain(inherited(&function.attrs)));
    if let Some(lifetime) = lifetimes.into_iter().next() {
        return Err(Error::new_spanned(
            lifetime,
            "in a `#[device]` operator, leave the method's lifetimes elided",
        ));
    }
    let has_size_hint = functions(block).any(|function| function.sig.ident == "size_hint");
    let iterator = (method == "next").then(|| {
        quote! {
            fn iterator() -> ::core::option::Option<#support::tree::IteratorImpl> {
                use #support::{self as __sycl, probes::*};
                ::core::option::Option::Some(__sycl::tree::IteratorImpl {
                    has_size_hint: #has_size_hint,
                    is_fused: (&__sycl::Slot::<Self>::NEW).__is_fused(),
                    is_iterable_when_shared: (&__sycl::Slot::<&Self>::NEW).__is_iterable(),
                })
            }
        }
    });
    let is_concrete = block.generics.lifetimes().count() == block.generics.params.len();
    let is_mixed =
        !["()", "Self", &this.to_token_stream().to_string()].contains(&&*other.to_string());
    let registration = (is_concrete && is_mixed).then(|| {
        let [this, other] = [parse_quote!(#this), parse_quote!(#other)]
            .map(|ty| object::outside_its_impl(&ty, block, path));
        quote! {
            #quiet
            #(#inherited)*
            const _: () = {
                #[#support::linkme::distributed_slice(#support::SYCL_OPERATORS)]
                #[linkme(crate = #support::linkme)]
                static OPERATOR: fn(&mut #support::Registry) =
                    <#this as #support::OperatorTwin<#support::op::#method, #other>>::register;
            };
        }
    });
    let no_other_index = (method == "index").then(|| {
        let references = [quote!(&Self), quote!(&mut Self)];
        quote!({
            use __sycl::probes::*;
            #((&__sycl::Slot::<__sycl::Operands<#references, #other>>::NEW).__expect_no_index()?;)*
        })
    });
    let import = inherent::import_of(path);
    Ok(quote! {
        #registration

        #quiet
        #(#inherited)*
        impl #generics #support::OperatorTwin<#support::op::#method, #other> for #this #bounds {
            type Output = #output;
            type Item = #item;
            #iterator

            fn twin(#registry: &mut #support::Registry) -> #support::TwinResult {
                use #support as __sycl;
                #import
                __sycl::expect_standard(&<Self as #path>::#method)?;
                #no_other_index
                #(#slots)*
                #twin
            }

            fn note_inherent_methods(#registry: &mut #support::Registry) {
                use #support::{self as __sycl, probes::*};
                #namesakes
            }
        }
    })
}

/// Each method gets a sibling, which a `#[device]` impl overrides wherever it overrides the method.
pub fn declaration(support: &TokenStream, mut declaration: ItemTrait) -> Result<TokenStream> {
    if standard::looks_standard(&declaration) {
        let message = "this trait has the name and the items of a standard one, so `#[device]` could not \
                       tell their impls apart: rename it, or use the standard trait";
        return Err(Error::new_spanned(&declaration.ident, message));
    }
    let method_list = inherent::method_list(&declaration);
    let (name, (_, generics, _)) = (&declaration.ident, declaration.generics.split_for_impl());
    let (path, quiet) = (quote!(<Self as #name #generics>::), quiet());
    let (registering, registry) = (registering_function(name), hidden("registry"));
    let mut siblings = vec![quote! {
        #[doc(hidden)]
        #quiet
        fn __kernel_is_marked(_: &mut #support::Registry) -> bool where Self: ::core::marker::Sized { false }

        #[doc(hidden)]
        #quiet
        fn #registering(#registry: &mut #support::Registry) where Self: ::core::marker::Sized {
            #path __kernel_is_marked(#registry);
        }
    }];
    for item in &declaration.items {
        let TraitItem::Fn(function) = item else { continue };
        let sibling = Sibling {
            support,
            signature: &function.sig,
            name: sibling_name(&function.sig.ident),
            owner: path.clone(),
            namesake: quote!(()),
            wanted: wanted_by_trait(support),
        };
        let name = name.to_string();
        let refusal = quote!(__sycl::unmarked_impl::<Self>(#name));
        // An impl that is not marked may have overridden the default.
        let twin = match &function.default {
            Some(body) => {
                let twin = Bounds::of([&function.sig.generics]).before(twin::statements(
                    &function.sig,
                    body,
                    &Surroundings::of_trait(&declaration.generics),
                )?);
                quote!(if #path __kernel_is_marked(#registry) { #twin } else { #refusal })
            }
            None => refusal,
        };
        let (sibling, inherited) = (sibling.with(&twin, true), inherited(&function.attrs));
        siblings.push(quote!(#[doc(hidden)] #quiet #(#inherited)* #sibling));
    }
    let (for_objects, beside) = object::of_trait(support, &declaration);
    declaration.items.extend(siblings.into_iter().chain(for_objects).map(TraitItem::Verbatim));
    Ok(quote!(#declaration #beside #method_list))
}
