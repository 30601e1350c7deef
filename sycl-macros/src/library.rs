//! `#[library]`, which only `sycl-kernel` uses. `sycl-kernel/src/library/mod.rs` describes its input.
//!
//! From a module it writes three things: `MODULES`, with each function's syntax tree; `functions`, with a
//! constant for each free function; and a sibling for each `pub` method, through which rustc types a user's call.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::punctuated::Punctuated;
use syn::{
    Error, FnArg, ForeignItemFn, Ident, ImplItem, ImplItemFn, Item, ItemImpl, Path, ReceiverKind,
    Result, ReturnType, Token, Type, Visibility, parse_quote,
};

use crate::options::Options;
use crate::syntax::attributes_named;
use crate::{numbers, quiet, sibling_name, twin};

pub fn expand(_: &Options, module: Item) -> Result<TokenStream> {
    let Item::Mod(syn::ItemMod { ident, content: Some((_, items)), .. }) = module else {
        return Err(Error::new_spanned(module, "expected a module"));
    };
    let blocks = items.into_iter().map(as_block).collect::<Result<Vec<_>>>()?;
    let (mut modules, mut free, mut siblings) = (Vec::new(), Vec::new(), TokenStream::new());
    for (number, block) in blocks.iter().enumerate() {
        let (kind, form) = kind_and_form(block)?;
        let functions = functions(block)?;
        let (entries, count) =
            (functions.iter().map(entry).collect::<Result<Vec<_>>>()?, functions.len());
        modules.push(quote!(Module {
            kind: stringify!(#kind),
            functions: { static ALL: [LibraryFunction; #count] = [#(#entries),*]; &ALL },
        }));
        free.extend(functions.iter().filter(|_| kind == "Free").map(|it| it.sig.ident.clone()));

        let public =
            Vec::from_iter(functions.iter().filter(|it| matches!(it.vis, Visibility::Public(_))));
        let is_of_numbers = form.as_ref().is_some_and(|form| form != "inherent");
        let mut names = public.iter().map(|function| &function.sig.ident).filter(|_| is_of_numbers);
        if let Some(name) = names.find(|name| !numbers::is_of_any_number(&name.to_string())) {
            return Err(Error::new_spanned(name, "add this method to the macros' `numbers.rs`"));
        }
        if !public.is_empty() {
            let name = format_ident!("__Sycl_{ident}_{number}");
            siblings.extend(self::siblings(block, &public, form.as_ref(), &name));
        }
    }
    let (constants, quiet) = (free.iter().map(camel_case), quiet());
    Ok(quote! {
        #quiet
        pub(super) static MODULES: &[crate::__private::tree::Module] = { use crate::__private::{self as __sycl, tree::*}; &[#(#modules),*] };
        #quiet
        pub(super) mod functions {
            use crate::__private::tree::primitive::Primitive;
            #(pub const #constants: Primitive = Primitive::Function(stringify!(#free));)*
        }
        #siblings
    })
}

/// The `LibraryFunction` for `function`.
fn entry(ImplItemFn { sig, block, .. }: &ImplItemFn) -> Result<TokenStream> {
    let (name, arity, tree) =
        (sig.ident.to_string(), sig.inputs.len(), twin::library_tree(sig, block)?);
    Ok(quote!(LibraryFunction { name: #name, arity: #arity, tree: #tree }))
}

/// An item of the module as an impl block. A free function becomes a block of the kind `Free`.
fn as_block(item: Item) -> Result<ItemImpl> {
    match item {
        Item::Impl(block) => Ok(block),
        Item::Fn(function) => Ok(parse_quote!(impl Free { #function })),
        other => Err(Error::new_spanned(other, "expected an impl block or a function")),
    }
}

/// The two words of the block's `#[kind(Kind, form)]`. Without the attribute, the kind is the name of its type.
fn kind_and_form(block: &ItemImpl) -> Result<(Ident, Option<Ident>)> {
    match (block.attrs.iter().find(|it| it.path().is_ident("kind")), &*block.self_ty) {
        (Some(kind), _) => {
            let words =
                kind.parse_args_with(Punctuated::<Ident, Token![,]>::parse_separated_nonempty)?;
            Ok((words[0].clone(), words.get(1).cloned()))
        }
        (None, Type::Path(ty)) => Ok((ty.path.segments[0].ident.clone(), None)),
        (None, other) => Err(Error::new_spanned(other, "expected `#[kind(..)]` above this")),
    }
}

/// The block's functions. One that has no body gets a call of the intrinsic with its name.
pub fn functions(block: &ItemImpl) -> Result<Vec<ImplItemFn>> {
    let function = |item: &ImplItem| {
        let ImplItem::Verbatim(declaration) = item else { return syn::parse2(quote!(#item)) };
        let ForeignItemFn { vis, sig, .. } = syn::parse2(declaration.clone())?;
        let (name, others) = (
            &sig.ident,
            sig.inputs.iter().filter_map(|input| match input {
                FnArg::Typed(parameter) => Some(&parameter.pat),
                FnArg::Receiver(_) => None,
            }),
        );
        Ok(parse_quote!(#vis #sig { intrinsic::#name(self #(, #others)*) }))
    };
    block.items.iter().map(function).collect()
}

/// The tree of a call by `path` in the library's own code. The path becomes that of a variant of `Primitive`, or of
/// a constant in some module's `functions`, so rustc rejects a name that is neither.
pub fn call(path: &Path, arguments: &[TokenStream]) -> TokenStream {
    let callee = match &Vec::from_iter(path.segments.iter().map(|it| camel_case(&it.ident)))[..] {
        [family, name] => quote!(primitive::Primitive::#family(primitive::#family::#name)),
        names => quote!(crate::library::callable #(::#names)*.primitive()),
    };
    quote!(Expr::Primitive(@{ #callee }, &[#(#arguments),*]))
}

/// `IsHalf` for `is_half`, with the same span, so that an error points at the call.
fn camel_case(name: &Ident) -> Ident {
    let capitalised = |word: &str| word[..1].to_uppercase() + &word[1..];
    Ident::new(&String::from_iter(name.to_string().split('_').map(capitalised)), name.span())
}

/// The sibling of one of the library's functions. With `needs_sized`, a
/// method that takes `self` by value gets the bound `Self: Sized`, as it must in a trait.
fn sibling(function: &ImplItemFn, block: &ItemImpl, needs_sized: bool) -> TokenStream {
    let this = block.self_ty.to_token_stream();
    let is_free = kind_and_form(block).is_ok_and(|(kind, _)| kind == "Free");
    let mut signature = function.sig.clone();
    signature.ident = sibling_name(&signature.ident);
    let mut receiver = if is_free { quote!(()) } else { this.clone() };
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
    let given =
        |name| attributes_named(&function.attrs, name).find_map(|it| it.parse_args::<Type>().ok());
    let call = match (given("result"), given("default")) {
        (Some(ty), _) => quote!(AttemptCall<#result, #receiver, #ty>),
        (_, Some(ty)) => quote!(DefaultedCall<#result, #receiver, #ty>),
        _ => quote!(StandardCall<#result, #receiver>),
    };
    signature.output = parse_quote!(-> crate::__private::#call);
    quote!(#signature { crate::__private::never() })
}

/// Siblings that rustc finds only for an integer whose type it has not inferred yet. Their
/// bound never holds, so such a call is a compile error. `staging::receiver` says why.
fn for_open_integers(functions: &[&ImplItemFn], name: &Ident) -> TokenStream {
    let siblings = functions.iter().map(|ImplItemFn { sig, .. }| {
        let (name, others) = (sibling_name(&sig.ident), (1..sig.inputs.len()).map(|_| quote!(_)));
        quote!(fn #name<R>(self #(, #others: impl Sized)*) -> crate::staging::StandardCall<R, T>
            where for<'a> &'a T: crate::staging::HasType { crate::staging::never() })
    });
    let (name, quiet) = (format_ident!("{name}_of_open_type"), quiet());
    quote! {
        #quiet
        pub trait #name<T>: Sized { #(#siblings)* }
        impl<T: crate::library::Signed + crate::library::Unsigned> #name<T> for crate::staging::FloatReceiver<T> {}
    }
}

fn siblings(
    block: &ItemImpl,
    functions: &[&ImplItemFn],
    form: Option<&Ident>,
    name: &Ident,
) -> TokenStream {
    let ((generics, arguments, bounds), this, quiet) =
        (block.generics.split_for_impl(), &block.self_ty, quiet());
    let all =
        |needs_sized| functions.iter().map(move |function| sibling(function, block, needs_sized));
    let (provided, inherent) = (all(true), all(false));
    if form.is_some_and(|form| form == "inherent") {
        return quote!(#[doc(hidden)] #quiet impl #generics #this #bounds { #(pub #inherent)* });
    }
    let mut items = quote! {
        #quiet
        pub trait #name #generics #bounds { #(#provided)* }
        #quiet
        impl #generics #name #arguments for #this #bounds {}
    };
    if let Some(wrapper) = form {
        let methods = functions.iter().filter(|function| function.sig.receiver().is_some());
        let methods = methods.map(|function| sibling(function, block, false));
        // When the receiver is a reference to a number, rustc tries the reference's `&mut self` methods last,
        // just before the number's own. So siblings for references take `&mut self`, which gives them nearly
        // the priority of the real methods.
        let is_by_value = |function: &&&ImplItemFn| matches!(function.sig.receiver(), Some(own) if matches!(own.kind, ReceiverKind::Value));
        let on_references = functions.iter().filter(is_by_value).map(|function| {
            let mut sibling: ImplItemFn =
                syn::parse2(sibling(function, block, false)).expect("it is a method");
            sibling.sig.inputs[0] = parse_quote!(&mut self);
            sibling
        });
        let on_references = Vec::from_iter(on_references);
        let by_reference = format_ident!("{name}_by_reference");
        if wrapper == "IntegerReceiver" {
            items.extend(for_open_integers(functions, name));
        }
        items.extend(quote! {
            #quiet
            impl #generics crate::staging::#wrapper<#this> where #this: crate::staging::Inherent { #(pub #methods)* }
        });
        items.extend((!on_references.is_empty()).then(|| quote! {
            #quiet
            pub trait #by_reference #generics { #(#on_references)* }
            impl #generics #by_reference #arguments for &#this where #this: crate::staging::Inherent {}
            impl #generics #by_reference #arguments for &mut #this where #this: crate::staging::Inherent {}
        }));
    }
    items
}
