//! `#[device]` traits and impl blocks.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{
    Error, FnArg, GenericArgument, Ident, ImplItem, ImplItemFn, ItemImpl, ItemTrait, PathArguments,
    Result, TraitItem, Type,
};

use super::bounds::{Bounds, own_operators, registering_function};
use super::function::{Sibling, inherited};
use super::object;
use crate::options::Options;
use crate::twin::{self, Surroundings, parameter_slot};
use crate::{hidden, quiet, sibling_name};

/// Standard traits that need no twin. A kernel gets `default` by having the host call it.
const PASSED_OVER: [&str; 12] = [
    "Copy",
    "Eq",
    "Default",
    "Debug",
    "Display",
    "Hash",
    "Pod",
    "Zeroable",
    "Send",
    "Sync",
    "ExactSizeIterator",
    "FusedIterator",
];

/// A standard trait, to which no sibling can be added.
pub struct Operator {
    pub method: String,
    /// Whether Rust has a symbol for it.
    pub is_symbol: bool,
    has_other: bool,
}

pub fn operator_of(name: &Ident) -> Option<Operator> {
    const BINARY: [&str; 10] =
        ["Add", "Sub", "Mul", "Div", "Rem", "BitAnd", "BitOr", "BitXor", "Shl", "Shr"];
    let name = name.to_string();
    let (method, is_symbol, has_other) = match &*name {
        _ if BINARY.contains(&name.trim_end_matches("Assign")) => {
            (name.replace("Assign", "_assign").to_lowercase(), true, true)
        }
        "Neg" | "Not" => (name.to_lowercase(), true, false),
        "PartialEq" => ("eq".into(), false, true),
        "PartialOrd" => ("partial_cmp".into(), false, true),
        "Index" | "From" => (name.to_lowercase(), false, true),
        "IndexMut" => ("index_mut".into(), false, true),
        "Ord" => ("cmp".into(), false, false),
        "Clone" => ("clone".into(), false, false),
        "Iterator" => ("next".into(), false, false),
        _ => return None,
    };
    Some(Operator { method, is_symbol, has_other })
}

impl Operator {
    /// The second operand's type, given the trait's arguments and the first's.
    pub fn other(&self, arguments: &PathArguments, first: &Type) -> TokenStream {
        let other = match arguments {
            PathArguments::AngleBracketed(list)
                if let Some(GenericArgument::Type(other)) = list.args.first() =>
            {
                other
            }
            _ => first,
        };
        if self.has_other { quote!(#other) } else { quote!(()) }
    }
}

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
    if let Some(last) = implemented.as_ref().and_then(|path| path.segments.last()) {
        let (operator, is_passed_over) =
            (operator_of(&last.ident), PASSED_OVER.iter().any(|name| last.ident == name));
        if !in_set.is_empty() && (operator.is_some() || is_passed_over) {
            let message = "a virtual call needs a `#[device]` trait: declare one with this method";
            return Err(Error::new_spanned(last, message));
        } else if let Some(operator) = operator {
            return mirror(support, &block, &operator, &last.arguments);
        } else if is_passed_over {
            return Ok(block.into_token_stream());
        }
        let cure = match &*last.ident.to_string() {
            "Drop" => {
                "a kernel runs no destructor: release nothing there, or call a method in its place"
            }
            "Deref" | "DerefMut" | "AsRef" | "AsMut" => {
                "a kernel cannot follow this trait: name the field, or add a method"
            }
            "Into" => "implement `From`, which gives `Into` too",
            "Sum" | "Product" => "a kernel sums only numbers: use `fold`",
            "IntoIterator" | "DoubleEndedIterator" => {
                "a kernel has only `Iterator` for your types: add a method"
            }
            _ => "",
        };
        if !cure.is_empty() {
            return Err(Error::new_spanned(last, cure));
        }
    }
    let surroundings =
        Surroundings { self_type: block.self_ty.to_token_stream().to_string(), is_free: false };
    let mut siblings = Vec::new();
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
        let sibling = sibling.with(
            &bounds.before(twin::statements(&function.sig, &function.block, &surroundings)?),
            false,
        );
        let (visibility, quiet, inherited) = (&function.vis, quiet(), inherited(&function.attrs));
        siblings.push(quote!(#[doc(hidden)] #quiet #(#inherited)* #visibility #sibling));
        if implemented.is_none() {
            siblings.extend(object::direct_way(support, &block, &function.sig.ident));
        }
    }
    if implemented.is_some() {
        // A type without parameters registers its operators itself.
        let is_generic = surroundings.self_type.contains('<');
        let operators = is_generic.then(|| Bounds::of([&block.generics]).before(own_operators()));
        let (registry, quiet) = (hidden("registry"), quiet());
        siblings.push(quote! {
            #quiet
            fn __kernel_is_marked(#registry: &mut #support::Registry) -> bool {
                use #support::{self as __sycl, probes::*};
                #operators
                true
            }
        });
    }
    block.items.extend(siblings.into_iter().map(ImplItem::Verbatim));
    Ok(quote!(#block #in_set))
}

/// An impl of our own trait, beside the user's impl of a standard one.
fn mirror(
    support: &TokenStream,
    block: &ItemImpl,
    operator: &Operator,
    arguments: &PathArguments,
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
    let Some(function) = functions(block).find(|function| function.sig.ident == operator.method)
    else {
        return Ok(block.into_token_stream());
    };
    let (this, method) = (&block.self_ty, format_ident!("{}", operator.method));
    let other = operator.other(arguments, this);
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
        &Surroundings::default(),
    )?);
    let ((generics, _, bounds), lifetimes) =
        (block.generics.split_for_impl(), function.sig.generics.lifetimes());
    let (registry, quiet, inherited) = (hidden("registry"), quiet(), inherited(&block.attrs));
    if let Some(lifetime) = lifetimes.into_iter().next() {
        return Err(Error::new_spanned(
            lifetime,
            "in a `#[device]` operator, leave the method's lifetimes elided",
        ));
    }
    Ok(quote! {
        #block

        #quiet
        #(#inherited)*
        impl #generics #support::OperatorTwin<#support::op::#method, #other> for #this #bounds {
            type Output = #output;
            type Item = #item;

            fn twin(#registry: &mut #support::Registry) -> #support::TwinResult {
                use #support as __sycl;
                #(#slots)*
                #twin
            }
        }
    })
}

/// Each method gets a sibling, which a `#[device]` impl overrides wherever it overrides the method.
pub fn declaration(support: &TokenStream, mut declaration: ItemTrait) -> Result<TokenStream> {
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
                    &Surroundings::default(),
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
    Ok(quote!(#declaration #beside))
}
