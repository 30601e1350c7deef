//! `#[device]` traits and impl blocks.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{ImplItem, ImplItemFn, ItemImpl, ItemTrait, Path, Result, TraitItem, parse_quote};

use super::bounds::{Bounds, own_operators, registering_function};
use super::function::{Sibling, inherited};
use super::standard::{self, Operator, Treatment};
use super::{inherent, object};
use crate::options::Options;
use crate::syntax::{has_attribute, last_segment, parameter_names, refuse};
use crate::twin::{self, Surroundings};
use crate::{hidden, quiet, sibling_name};

fn functions(block: &ItemImpl) -> impl Iterator<Item = &ImplItemFn> {
    block.items.iter().filter_map(|item| if let ImplItem::Fn(it) = item { Some(it) } else { None })
}

/// The `Wanted` list of a trait method's sibling, which says what a caller should register. The list is
/// fixed, and not built from the method's bounds: the trait and an impl may spell the bounds differently, but
/// their siblings' signatures must agree.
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
            Treatment::Refused(advice) => refuse(last, advice),
            _ if !in_set.is_empty() => refuse(
                last,
                "a virtual call needs a `#[device]` trait: declare one with this method",
            ),
            Treatment::Operator(operator) => standard_impl(support, &block, path, &operator),
            Treatment::NoTwin => Ok(block.into_token_stream()),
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
        let sibling = Sibling {
            support,
            signature: &function.sig,
            name: sibling_name(&function.sig.ident),
            owner: implemented.as_ref().map_or(quote!(Self::), |path| quote!(<Self as #path>::)),
            namesake: quote!(()),
            wanted: match implemented {
                Some(_) => wanted_by_trait(support),
                None => Bounds::of([&block.generics, &function.sig.generics]).wanted(support),
            },
        };
        let twin = twin::statements(&function.sig, &function.block, &surroundings)?;
        let registering = implemented.iter();
        let sibling =
            sibling.with(&quote!(#(<Self as #registering>::__kernel_is_marked(#registry);)* #twin));
        let (visibility, inherited) = (&function.vis, inherited(&function.attrs));
        let attributes = quote!(#[doc(hidden)] #quiet #(#inherited)*);
        siblings.push(quote!(#attributes #visibility #sibling));
        if implemented.is_none() {
            let marker = inherent::marker(&function.sig, visibility);
            siblings.extend(marker.map(|it| quote!(#attributes #it)));
            siblings.extend(object::direct_dispatcher(support, &block, &function.sig.ident));
        }
    }
    if let Some(path) = &implemented {
        // Only a generic type needs its operators registered here. Any other type registers them in its own
        // impl of `Declared`.
        let is_generic = surroundings.self_type.contains('<');
        let operators =
            is_generic.then(|| [Bounds::of([&block.generics]).registrations(), own_operators()]);
        let operators = operators.iter().flatten();
        let namesakes = inherent::of_marked_impl(&block, path);
        // A macro call among the items may override a default method, and `#[device]` cannot see that. So
        // such an impl is treated as if it had no `#[device]`.
        let is_seen = !block.items.iter().any(|item| matches!(item, ImplItem::Macro(_)));
        siblings.push(quote! {
            #quiet
            fn __kernel_is_marked(#registry: &mut #support::Registry) -> bool {
                use #support::{self as __sycl, probes::*};
                #(#operators)*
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
        return refuse(&extra.sig.ident, message);
    }
    let is_unseen = |item: &&ImplItem| match item {
        ImplItem::Type(ty) => has_attribute(&ty.attrs, "cfg"),
        other => matches!(other, ImplItem::Macro(_)),
    };
    if let Some(item) = block.items.iter().find(is_unseen) {
        let message = "`#[device]` cannot see what this comes to: write the item out, and put any \
                       `#[cfg]` on the whole impl";
        return refuse(item, message);
    }
    // The method may be written several times, under different `#[cfg]`s.
    let versions = functions(block).filter(|function| function.sig.ident == operator.method);
    let impls = versions.map(|function| operator_twin(support, block, path, operator, function));
    let impls = impls.collect::<Result<TokenStream>>()?;
    Ok(quote!(#block #impls))
}

/// The impl of `OperatorTwin` that holds the twin of `function`, a method in the user's impl of a standard trait.
fn operator_twin(
    support: &TokenStream,
    block: &ItemImpl,
    path: &Path,
    operator: &Operator,
    function: &ImplItemFn,
) -> Result<TokenStream> {
    let last = last_segment(path);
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
    let slots = twin::parameter_slots(&function.sig);
    let twin =
        twin::statements(&function.sig, &function.block, &Surroundings::with(&block.generics))?;
    // Only `sum` and `product` have a type parameter, their iterator. It becomes one of the impl and of its `op`.
    let (mut all, own) = (block.generics.clone(), &function.sig.generics);
    all.params.extend(own.params.iter().cloned());
    all.make_where_clause()
        .predicates
        .extend(own.where_clause.iter().flat_map(|it| it.predicates.clone()));
    let (own_arguments, (generics, _, bounds)) = (own.split_for_impl().1, all.split_for_impl());
    let (turbofish, registry, quiet) = (own_arguments.as_turbofish(), hidden("registry"), quiet());
    let inherited = Vec::from_iter(inherited(&block.attrs).chain(inherited(&function.attrs)));
    if let Some(lifetime) = function.sig.generics.lifetimes().next() {
        return refuse(lifetime, "in a `#[device]` operator, leave the method's lifetimes elided");
    }
    let has_size_hint = functions(block).any(|function| function.sig.ident == "size_hint");
    let (is_concrete, open) = (parameter_names(&all).is_empty(), open_type(block));
    let iterator = (method == "next").then(|| {
        quote! {
            fn iterator() -> ::core::option::Option<#support::tree::IteratorImpl> {
                use #support::{self as __sycl, probes::*};
                let shared = __sycl::Slot::<&#open>::NEW;
                let is_iterable_when_shared = (&shared).a_references_into_iterator_needs_the_bounds_of_the_iterator();
                let _: __sycl::Slot<&Self> = shared;
                ::core::option::Option::Some(__sycl::tree::IteratorImpl {
                    has_size_hint: #has_size_hint,
                    is_fused: __sycl::answer((&__sycl::Slot::<Self>::NEW).__is_fused(), !#is_concrete),
                    is_iterable_when_shared,
                })
            }
        }
    });
    let is_mixed =
        !["()", "Self", &this.to_token_stream().to_string()].contains(&&*other.to_string());
    // A `#[device]` type registers only operators whose operands are all `Self`, and that all its instances
    // have. An impl with another operand type, or for one instance, goes in a list that the linker gathers.
    let has_arguments = this.to_token_stream().to_string().contains('<');
    let registration = (is_concrete && (is_mixed || has_arguments)).then(|| {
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
        let references = [quote!(&), quote!(&mut)];
        quote!({
            use __sycl::probes::*;
            #(
                let operands = __sycl::Slot::<__sycl::Operands<#references #open, #other>>::NEW;
                (&operands).__expect_no_index()?;
                let _: __sycl::Slot<__sycl::Operands<#references Self, #other>> = operands;
            )*
        })
    });
    let import = inherent::import_of(path);
    Ok(quote! {
        #registration

        #quiet
        #(#inherited)*
        impl #generics #support::OperatorTwin<#support::op::#method #own_arguments, #other> for #this #bounds {
            type Output = #output;
            type Item = #item;
            #iterator

            fn twin(#registry: &mut #support::Registry) -> #support::TwinResult {
                use #support as __sycl;
                #import
                __sycl::expect_standard(&<Self as #path>::#method #turbofish)?;
                #no_other_index
                #slots
                #twin
            }

            fn note_inherent_methods(#registry: &mut #support::Registry) {
                use #support::{self as __sycl, probes::*};
                #namesakes
            }
        }
    })
}

/// Expands a `#[device]` trait. Each method gets a sibling, which a `#[device]` impl overrides if it overrides the
/// method.
pub fn declaration(support: &TokenStream, mut declaration: ItemTrait) -> Result<TokenStream> {
    if standard::looks_standard(&declaration) {
        let message = "this trait has the name and the items of a standard one, so `#[device]` could not \
                       tell their impls apart: rename it, or use the standard trait";
        return refuse(&declaration.ident, message);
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
        // A sibling's result depends on `Self`. With this bound the trait can still be a `dyn` object.
        let mut signature = function.sig.clone();
        signature
            .generics
            .make_where_clause()
            .predicates
            .push(parse_quote!(Self: ::core::marker::Sized));
        let sibling = Sibling {
            support,
            signature: &signature,
            name: sibling_name(&function.sig.ident),
            owner: path.clone(),
            namesake: quote!(()),
            wanted: wanted_by_trait(support),
        };
        let name = name.to_string();
        let refusal = quote!(__sycl::unmarked_impl::<Self>(#name));
        // The twin of a default body is used only if the impl is `#[device]`. Any other impl may have
        // overridden the method without overriding the sibling.
        let twin = match &function.default {
            Some(body) => {
                let twin = twin::statements(
                    &function.sig,
                    body,
                    &Surroundings::of_trait(&declaration.generics),
                )?;
                quote!(if #path __kernel_is_marked(#registry) { #twin } else { #refusal })
            }
            None => refusal,
        };
        let (sibling, inherited) = (sibling.with(&twin), inherited(&function.attrs));
        siblings.push(quote!(#[doc(hidden)] #quiet #(#inherited)* #sibling));
    }
    let (for_objects, beside) = object::of_trait(support, &declaration);
    declaration.items.extend(siblings.into_iter().chain(for_objects).map(TraitItem::Verbatim));
    Ok(quote!(#declaration #beside #method_list))
}

/// The impl's type, with `_` for each of its generic parameters, for probing whether the type has some other
/// impl. If that other impl has stricter bounds than `block`, a probe of `Self` would miss it. A probe of
/// this type finds it, and rustc then reports the unmet bounds as an error.
fn open_type(block: &ItemImpl) -> syn::Type {
    struct Opener<'a>(&'a syn::Generics);
    impl VisitMut for Opener<'_> {
        fn visit_type_mut(&mut self, ty: &mut syn::Type) {
            let syn::Type::Path(path) = ty else { return visit_mut::visit_type_mut(self, ty) };
            if parameter_names(self.0).iter().any(|name| path.path.is_ident(&name.to_string())) {
                *ty = parse_quote!(_);
            } else if path.qself.is_none() {
                self.visit_path_mut(&mut path.path);
            }
        }
    }
    let mut ty = (*block.self_ty).clone();
    Opener(&block.generics).visit_type_mut(&mut ty);
    ty
}
