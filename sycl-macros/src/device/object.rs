//! Generates the items that virtual calls need, beside a trait and its impls. `staging::object` in
//! `sycl-kernel` has the code that those items use.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{
    Expr, GenericParam, Generics, Ident, ImplItem, ItemImpl, ItemTrait, Lifetime, Path,
    PathArguments, Result, TraitItem, TraitItemFn, Type, parse_quote,
};

use super::function::inherited;
use crate::options::Options;
use crate::syntax::{
    ReplaceTypes, has_impl_trait, has_own_parameters, input_type, nameable_result, parameter_names,
    refuse, result_type,
};
use crate::{dispatcher_name, hidden, quiet, sibling_name};

/// A trait's method that can be called on a `dyn` object: it takes `self` by reference, and is not generic.
struct Dispatched<'a> {
    function: &'a TraitItemFn,
    is_mutable: bool,
    /// The types of the parameters after `self`.
    parameters: Vec<Type>,
}

impl<'a> Dispatched<'a> {
    fn new(item: &'a TraitItem) -> Option<Self> {
        let TraitItem::Fn(function) = item else { return None };
        let signature = &function.sig;
        let mut parameters = signature.inputs.iter().map(input_type);
        let Type::Reference(this) = signature.receiver().and(parameters.next())? else {
            return None;
        };
        let (is_mutable, parameters) = (this.mutability.is_some(), parameters.collect());
        let is_generic = has_own_parameters(signature)
            || signature.generics.where_clause.is_some()
            || has_impl_trait(&result_type(signature));
        (!is_generic).then_some(Self { function, is_mutable, parameters })
    }
}

/// Rewrites a type for use where the given generics are not in scope. Each type or const parameter becomes
/// `_`, for rustc to infer, and each lifetime parameter becomes the given lifetime.
struct EraseGenerics<'a>(&'a Generics, Lifetime);

impl EraseGenerics<'_> {
    fn names(&self, path: &Path) -> bool {
        path.segments.first().is_some_and(|first| parameter_names(self.0).contains(&&first.ident))
    }

    fn in_type(mut self, ty: &Type) -> Type {
        let mut ty = ty.clone();
        self.visit_type_mut(&mut ty);
        ty
    }
}

impl VisitMut for EraseGenerics<'_> {
    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        if self.0.lifetimes().any(|it| it.lifetime == *lifetime) {
            *lifetime = self.1.clone();
        }
    }

    fn visit_type_mut(&mut self, ty: &mut Type) {
        match ty {
            Type::Path(path) if self.names(&path.path) => *ty = parse_quote!(_),
            _ => visit_mut::visit_type_mut(self, ty),
        }
    }

    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        match expression {
            Expr::Path(path) if self.names(&path.path) => *expression = parse_quote!(_),
            _ => visit_mut::visit_expr_mut(self, expression),
        }
    }
}

/// Rewrites `ty`, which appears in the impl `block`, so that it is valid outside the impl: `Self` is spelled
/// out, and the impl's lifetimes become `'static`. The impl must have no type parameter.
pub fn outside_its_impl(ty: &Type, block: &ItemImpl, implemented: &Path) -> Type {
    let mut ty = ty.clone();
    spell_out_self(&block.self_ty, implemented).visit_type_mut(&mut ty);
    EraseGenerics(&block.generics, parse_quote!('static)).in_type(&ty)
}

/// A visitor that replaces `Self` with `this`, and `Self::Name` with `<this as implemented>::Name`.
fn spell_out_self(this: &Type, implemented: &Path) -> impl VisitMut {
    ReplaceTypes(move |ty: &Type| {
        let Type::Path(syn::TypePath { qself: None, path, .. }) = ty else { return None };
        let rest = path.segments.iter().skip(1);
        (path.segments[0].ident == "Self").then(|| match path.segments.len() {
            1 => this.clone(),
            _ => parse_quote!(<#this as #implemented>#(::#rest)*),
        })
    })
}

/// Generates what a trait needs for virtual calls. The first result is the items to add to the trait: a
/// dispatcher for each method, and `__kernel_methods`, which lists an impl's twins. The second goes beside
/// the trait: the stand-in type that dispatchers return, whose methods are the siblings for virtual calls.
pub fn of_trait(support: &TokenStream, declaration: &ItemTrait) -> (Vec<TokenStream>, TokenStream) {
    let (name, visibility, quiet) = (&declaration.ident, &declaration.vis, quiet());
    let (stand_in, registry) = (format_ident!("__SyclDyn{}", name.unraw()), hidden("registry"));
    let (mut declared, mut arguments, mut used) = (Vec::new(), Vec::new(), Vec::new());
    for parameter in &declaration.generics.params {
        let (declaration, argument) = match parameter {
            GenericParam::Lifetime(syn::LifetimeParam { lifetime, .. }) => {
                used.push(quote!(&#lifetime ()));
                (quote!(#lifetime), quote!(#lifetime))
            }
            GenericParam::Type(syn::TypeParam { ident, .. }) => {
                used.push(quote!(*const #ident));
                (quote!(#ident: ?::core::marker::Sized), quote!(#ident))
            }
            GenericParam::Const(syn::ConstParam { ident, ty, .. }) => {
                (quote!(const #ident: #ty), quote!(#ident))
            }
        };
        declared.push(declaration);
        arguments.push(argument);
    }
    let interface = quote!(#stand_in<#(#arguments,)* ()>);
    let (mut items, mut siblings, mut additions) = (Vec::new(), Vec::new(), Vec::new());
    let methods = declaration.items.iter().filter_map(Dispatched::new);
    for Dispatched { function, is_mutable, parameters } in methods {
        let (signature, inherited) = (&function.sig, Vec::from_iter(inherited(&function.attrs)));
        let (dispatcher, sibling) =
            (dispatcher_name(&signature.ident), sibling_name(&signature.ident));
        let result = nameable_result(signature, support);
        let lifetimes = &signature.generics;
        items.push(quote! {
            #[doc(hidden)] #quiet #(#inherited)*
            fn #dispatcher #lifetimes (&self)
                -> &#stand_in<#(#arguments,)* (#(#support::Slot<#parameters>,)* #support::Slot<#result>,)>
            {
                #support::never()
            }
        });
        let types = Vec::from_iter((0..parameters.len()).map(|it| format_ident!("__A{it}")));
        siblings.push(quote! {
            #[doc(hidden)] #quiet #(#inherited)*
            impl<#(#declared,)* #(#types,)* __R>
                #stand_in<#(#arguments,)* (#(#support::Slot<#types>,)* #support::Slot<__R>,)>
            {
                pub fn #sibling(&self, #(_: #types),*)
                    -> #support::VirtualCall<__R, #interface, #is_mutable>
                {
                    #support::never()
                }
            }
        });
        let parameters =
            parameters.iter().map(|ty| EraseGenerics(lifetimes, parse_quote!('_)).in_type(ty));
        let (text, nothing) =
            (signature.ident.unraw().to_string(), quote!(__sycl::Slot::NEW.get()));
        let nothings = signature.inputs.iter().map(|_| &nothing);
        additions.push(quote! {
            #(#inherited)*
            {
                let __call = __sycl::Slot::NEW;
                let _ = move || {
                    __sycl::never();
                    __call.call(unsafe { <Self as #name<#(#arguments),*>>::#sibling(#(#nothings),*) });
                };
                let __parameters = ::std::vec![#((&__sycl::Slot::<#parameters>::NEW).__sketch(#registry)),*];
                unsafe { __methods.add(#text, #is_mutable, (&__call).__callee(), __parameters, #registry) };
            }
        });
    }
    items.push(quote! {
        #[doc(hidden)] #quiet
        fn __kernel_methods(#registry: &mut #support::Registry) -> #support::Methods
        where
            Self: ::core::marker::Sized,
        {
            use #support::{self as __sycl, probes::*};
            let mut __methods = __sycl::Methods::of::<#interface>();
            #(#additions)*
            __methods
        }
    });
    let beside = quote! {
        #[doc(hidden)] #quiet
        #visibility struct #stand_in<#(#declared,)* __Signature>(
            ::core::marker::PhantomData<(#(#used,)* __Signature,)>,
        );
        #(#siblings)*
    };
    (items, beside)
}

/// If the options make the impl indirectly callable, the items that register it in its set.
pub fn of_impl(options: &Options, block: &ItemImpl) -> Result<TokenStream> {
    let (support, this, generics) = (&options.support, &*block.self_ty, &block.generics);
    let (Some(set), Some((written, _))) = (options.sets.first(), &block.trait_) else {
        let message =
            "`instances` needs `indirectly_callable` or `indirectly_callable_in` beside it";
        return options.named("instances").map_or(Ok(quote!()), |it| refuse(it, message));
    };
    let forget = |ty: &Type| EraseGenerics(generics, parse_quote!('static)).in_type(ty);
    let instances = match options.instances.is_empty() {
        false => options.instances.clone(),
        true if parameter_names(generics).is_empty() => vec![forget(this)],
        true => {
            let message =
                "a set needs each type of a generic impl: add `instances(First<f32>, ..)`";
            return refuse(generics, message);
        }
    };
    let (mut object, mut path) = (object_type(written, block), written.clone());
    spell_out_self(this, written).visit_path_mut(&mut path);
    let path = &path;
    spell_out_self(this, path).visit_type_mut(&mut object);
    let (open_object, open_trait) = (forget(&object), forget(&parse_quote!(#path)));
    let (registry, quiet, inherited) = (hidden("registry"), quiet(), inherited(&block.attrs));
    let registrations = instances.iter().map(|instance| {
        let at = Span::call_site().located_at(instance.span());
        let new = quote_spanned!(at=> __sycl::Registration::new::<#instance, #open_object, #set>);
        quote! {
            const _: () = {
                #[#support::linkme::distributed_slice(#support::SYCL_REGISTRATIONS)]
                #[linkme(crate = #support::linkme)]
                static REGISTRATION: __sycl::Registration = #new(|#registry| {
                    let __this = __sycl::Slot::<#instance>::NEW;
                    let __methods = <#instance as #open_trait>::__kernel_methods(#registry);
                    let __layout = (&__this).__is_element().then(|| (&__this).__layout(#registry));
                    (__methods, __layout, (&__this).__sketch(#registry))
                });
            };
        }
    });
    let is_forwarded = forwarding_test(block, path, &object);
    let mut generics = generics.clone();
    generics.make_where_clause().predicates.push(parse_quote!(Self: 'static));
    let (generics, _, bounds) = generics.split_for_impl();
    Ok(quote! {
        #quiet
        #(#inherited)*
        const _: () = {
            use #support::{self as __sycl, probes::*};

            unsafe impl #generics __sycl::IndirectlyCallable<#object> for #this #bounds {
                fn __unsize(__this: *const Self) -> *const (#object) {
                    __this
                }

                fn __is_forwarded() -> bool {
                    #is_forwarded
                }
            }

            #(#registrations)*
        };
    })
}

/// An expression that probes whether a reference to the impl's type, or to its `dyn` object, implements the
/// trait too. If so, rustc's method lookup may find the reference's impl before this one.
fn forwarding_test(block: &ItemImpl, path: &Path, object: &Type) -> TokenStream {
    let (this, mut generics) = (&*block.self_ty, block.generics.clone());
    generics.params.push(parse_quote!(__Reference: #path));
    spell_out_self(this, path).visit_generics_mut(&mut generics);
    let (generics, _, bounds) = generics.split_for_impl();
    let references = [quote!(&Self), quote!(&mut Self), quote!(&(#object)), quote!(&mut (#object))];
    quote! {
        trait __Holds { fn __holds(&self) -> bool { true } }
        impl #generics __Holds for __sycl::Slot<(__Reference, #this, *const (#object))> #bounds {}
        trait __Fails { fn __holds(&self) -> bool { false } }
        impl<T> __Fails for &__sycl::Slot<T> {}
        #((&__sycl::Slot::<(#references, Self, *const (#object))>::NEW).__holds())||*
    }
}

/// `dyn Trait`, with the associated types that the impl gives.
fn object_type(path: &Path, block: &ItemImpl) -> Type {
    let mut path = path.clone();
    let last = path.segments.last_mut().expect("a path has a segment");
    let mut arguments = match &last.arguments {
        PathArguments::AngleBracketed(list) => {
            list.args.iter().map(|it| it.to_token_stream()).collect()
        }
        _ => Vec::new(),
    };
    arguments.extend(block.items.iter().filter_map(|item| match item {
        ImplItem::Type(syn::ImplItemType { ident, ty, .. }) => Some(quote!(#ident = #ty)),
        _ => None,
    }));
    last.arguments = PathArguments::AngleBracketed(parse_quote!(<#(#arguments),*>));
    parse_quote!(dyn #path + 'static)
}

/// The dispatcher of a method in `impl dyn Trait`. Such a method is not virtual, so it leads to the ordinary
/// sibling.
pub fn direct_dispatcher(
    support: &TokenStream,
    block: &ItemImpl,
    method: &Ident,
) -> Option<TokenStream> {
    let (dispatcher, quiet) = (dispatcher_name(method), quiet());
    matches!(*block.self_ty, Type::TraitObject(_)).then(
        || quote!(#[doc(hidden)] #quiet pub fn #dispatcher(&self) -> &Self { #support::never() }),
    )
}
