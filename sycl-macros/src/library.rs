//! The runtime's own `#[library]`, on a module of impl blocks. `sycl-kernel` describes their form.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::punctuated::Punctuated;
use syn::{
    Error, FnArg, Ident, ImplItem, ImplItemFn, Item, ItemImpl, ReceiverKind, Result, ReturnType,
    Token, Visibility, parse_quote,
};

use crate::options::Options;
use crate::{numbers, quiet, sibling_name, twin};

pub fn expand(_: &Options, module: Item) -> Result<TokenStream> {
    let Item::Mod(syn::ItemMod { ident, content: Some((_, items)), .. }) = module else {
        return Err(Error::new_spanned(module, "expected a module"));
    };
    let (mut modules, mut siblings) = (Vec::new(), TokenStream::new());
    for (number, item) in items.iter().enumerate() {
        let Item::Impl(block) = item else {
            return Err(Error::new_spanned(item, "expected an impl block"));
        };
        let attribute = block.attrs.iter().find(|it| it.path().is_ident("kind"));
        let attribute = attribute
            .ok_or_else(|| Error::new_spanned(&block.self_ty, "expected `#[kind(..)]`"))?;
        let words = Vec::from_iter(
            attribute.parse_args_with(Punctuated::<Ident, Token![,]>::parse_terminated)?,
        );
        let functions = block
            .items
            .iter()
            .filter_map(|item| if let ImplItem::Fn(it) = item { Some(it) } else { None });
        let trees = functions
            .clone()
            .map(|it| twin::library_tree(&it.sig, &it.block))
            .collect::<Result<Vec<_>>>()?;
        let kind = words[0].to_string();
        modules.push(quote!(Module { kind: #kind, functions: &[#(#trees),*] }));
        let public = Vec::from_iter(functions.filter(|it| matches!(it.vis, Visibility::Public(_))));
        let is_wrapped = words.get(1).is_some_and(|option| option != "inherent");
        let mut names = public.iter().map(|function| &function.sig.ident).filter(|_| is_wrapped);
        if let Some(name) = names.find(|name| !numbers::is_of_any_number(&name.to_string())) {
            return Err(Error::new_spanned(name, "add this method to the macros' `numbers.rs`"));
        }
        if !public.is_empty() {
            siblings.extend(self::siblings(
                block,
                &public,
                &words[1..],
                &format_ident!("__Sycl_{ident}_{number}"),
            ));
        }
    }
    let quiet = quiet();
    Ok(quote! {
        #quiet
        pub(super) static MODULES: &[crate::__private::tree::Module] = { use crate::__private::tree::*; &[#(#modules),*] };
        #siblings
    })
}

/// `this` is the type that a `self` by value stands for.
fn sibling(function: &ImplItemFn, this: &TokenStream, needs_sized: bool) -> TokenStream {
    let mut signature = function.sig.clone();
    signature.ident = sibling_name(&signature.ident);
    let mut receiver = quote!(());
    for input in &mut signature.inputs {
        match input {
            FnArg::Typed(typed) => *typed.pat = parse_quote!(_),
            FnArg::Receiver(own) => {
                receiver = match own.kind {
                    ReceiverKind::Reference(_, _, mutability) => quote!(&#mutability #this),
                    _ => this.clone(),
                };
                own.mutability = None;
            }
        }
    }
    if needs_sized && receiver.to_string() == this.to_string() {
        signature.generics.make_where_clause().predicates.push(parse_quote!(Self: Sized));
    }
    let result =
        if let ReturnType::Type(_, ty) = &signature.output { quote!(#ty) } else { quote!(()) };
    signature.output = parse_quote!(-> crate::__private::StandardCall<#result, #receiver>);
    quote!(#signature { crate::__private::never() })
}

/// Siblings that only an integer of open type finds. `staging::receiver` says why they are an error.
fn for_open_integers(functions: &[&ImplItemFn]) -> TokenStream {
    let siblings = functions.iter().map(|ImplItemFn { sig, .. }| {
        let (name, others) = (sibling_name(&sig.ident), (1..sig.inputs.len()).map(|_| quote!(_)));
        quote!(pub fn #name<R>(self #(, #others: impl Sized)*) -> crate::staging::StandardCall<R, i128>
            where for<'a> &'a Self: crate::staging::HasType { crate::staging::never() })
    });
    quote!(impl crate::staging::FloatReceiver<i128> { #(#siblings)* })
}

fn siblings(
    block: &ItemImpl,
    functions: &[&ImplItemFn],
    options: &[Ident],
    name: &Ident,
) -> TokenStream {
    let ((generics, arguments, bounds), this, quiet) =
        (block.generics.split_for_impl(), &block.self_ty, quiet());
    let all = |needs_sized| {
        functions.iter().map(move |function| sibling(function, &quote!(#this), needs_sized))
    };
    let (provided, inherent) = (all(true), all(false));
    let mut items = match options {
        [option] if option == "inherent" => {
            return quote!(#[doc(hidden)] #quiet impl #generics #this #bounds { #(pub #inherent)* });
        }
        _ => quote! {
            #quiet
            pub trait #name #generics #bounds { #(#provided)* }
            #quiet
            impl #generics #name #arguments for #this #bounds {}
        },
    };
    if let [wrapper] = options {
        let methods = functions.iter().filter(|function| function.sig.receiver().is_some());
        let methods = methods.map(|function| sibling(function, &quote!(#this), false));
        // On a reference, Rust looks at `&mut self` last, and the number's own methods come next.
        let is_by_value = |function: &&&ImplItemFn| matches!(function.sig.receiver(), Some(own) if matches!(own.kind, ReceiverKind::Value));
        let on_references = functions.iter().filter(is_by_value).map(|function| {
            let mut sibling: ImplItemFn =
                syn::parse2(sibling(function, &quote!(#this), false)).expect("it is a method");
            sibling.sig.inputs[0] = parse_quote!(&mut self);
            sibling
        });
        let by_reference = format_ident!("{name}_by_reference");
        if wrapper == "IntegerReceiver" {
            items.extend(for_open_integers(functions));
        }
        items.extend(quote! {
            #quiet
            impl #generics crate::staging::#wrapper<#this> where #this: crate::staging::Inherent { #(pub #methods)* }
            #quiet
            pub trait #by_reference #generics { #(#on_references)* }
            impl #generics #by_reference #arguments for &#this where #this: crate::staging::Inherent {}
            impl #generics #by_reference #arguments for &mut #this where #this: crate::staging::Inherent {}
        });
    }
    items
}
