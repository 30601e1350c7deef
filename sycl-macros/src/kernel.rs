//! Writes the items that stand beside a kernel's function.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{GenericParam, Generics, Ident, Item, ItemFn, Result, parse_quote};

use crate::device::Bounds;
use crate::options::{ItemKind, Options};
use crate::signature::{self, Parameter};
use crate::syntax::{attributes_named, has_attribute, refuse};
use crate::twin::{self, Surroundings};
use crate::{hidden, nested, quiet};

pub fn expand(options: &Options, item: Item) -> Result<TokenStream> {
    let Item::Fn(function) = item else {
        return refuse(item, "`#[kernel]` goes on a function: other items take `#[device]`");
    };
    options.expect_only(ItemKind::Kernel)?;
    let parameters = signature::parameters(&function)?;
    let kernel = Kernel::new(&function, &parameters);
    let (name, visibility, support) = (kernel.name, &function.vis, &options.support);
    let (info, bind, implementation) =
        (kernel.info(options), kernel.bind(), kernel.implementation(options)?);
    let ((generics, arguments, bounds), quiet) = (kernel.generics.split_for_impl(), quiet());
    let (declared, phantom) = kernel.struct_parts();
    let doc = format!("Binds arguments to the kernel `{}`, and describes it.", name.unraw());
    // On the host, the loop that calls the kernel is compiled for wider vector instructions than the rest of
    // the crate. The kernel's function gets those instructions only if it is inlined into the loop.
    let inline = (!has_attribute(&function.attrs, "inline"))
        .then(|| quote!(#[cfg_attr(not(debug_assertions), inline(always))]));
    let allowances = attributes_named(&function.attrs, "allow");
    // The struct gets the function's `#[deprecated]` and `#[doc(hidden)]`, since a launch names the struct and not
    // the function.
    let notices = function.attrs.iter().filter(|attribute| {
        attribute.path().is_ident("deprecated")
            || attribute.path().is_ident("doc") && attribute.meta.require_list().is_ok()
    });

    // A braced struct is in the type namespace only, so it can share the function's name.
    Ok(quote! {
        #inline
        #function

        #[doc = #doc]
        #(#notices)*
        #quiet
        #visibility struct #name<#declared> { #phantom }

        #quiet
        #(#allowances)*
        const _: () = {
            use #support as __sycl;
            impl #generics #name #arguments #bounds {
                #info
                #bind
                #[doc(hidden)]
                pub const __kernel: __sycl::NotDevice = __sycl::NotDevice;
            }
            #implementation
        };
    })
}

struct Kernel<'a> {
    function: &'a ItemFn,
    name: &'a Ident,
    generics: Generics,
    /// Each parameter, and its type with `'static` lifetimes.
    parameters: Vec<(&'a Parameter<'a>, TokenStream)>,
}

impl<'a> Kernel<'a> {
    fn new(function: &'a ItemFn, parameters: &'a [Parameter<'a>]) -> Self {
        let mut generics = function.sig.generics.clone();
        for parameter in function.sig.generics.type_params().map(|parameter| &parameter.ident) {
            generics.make_where_clause().predicates.push(parse_quote!(#parameter: 'static));
        }
        let with_type = |parameter: &'a Parameter<'a>| {
            let (ty, at) = (parameter.ty, Span::call_site().located_at(parameter.ty.span()));
            let ty = match parameter.object() {
                Some(object) => quote_spanned!(at=> __sycl::ObjectSlice<#object>),
                None => quote_spanned!(at=> <fn(&'static ()) -> #ty as __sycl::Returns>::Type),
            };
            (parameter, ty)
        };
        let parameters = parameters.iter().map(with_type).collect();
        Self { function, name: &function.sig.ident, generics, parameters }
    }

    /// For the struct that shares the kernel's name: its generic parameters, without trait bounds, and the
    /// `PhantomData` field that it needs if any parameter is a type.
    fn struct_parts(&self) -> (TokenStream, Option<TokenStream>) {
        let declared = self.generics.params.iter().map(|parameter| match parameter {
            GenericParam::Type(parameter) => parameter.ident.to_token_stream(),
            other => other.to_token_stream(),
        });
        let types = Vec::from_iter(self.generics.type_params().map(|parameter| &parameter.ident));
        let phantom = (!types.is_empty())
            .then(|| quote!(types: ::core::marker::PhantomData<fn() -> (#(#types,)*)>));
        (quote!(#(#declared),*), phantom)
    }

    fn info(&self, options: &Options) -> TokenStream {
        let name = self.name.unraw().to_string();
        let position = quote_spanned! {self.name.span()=>
            (::core::file!(), ::core::line!(), ::core::column!())
        };
        let (mut item, mut params) = (quote!((::core::option::Option::None, false)), Vec::new());
        for (parameter, ty) in &self.parameters {
            let name = parameter.name();
            match parameter.is_item {
                true => item = quote!(<#ty as __sycl::ItemParam>::SHAPE),
                false => params.push(quote!(__sycl::param_info::<#ty>(#name))),
            }
        }
        let properties = options.properties();
        let docs = attributes_named(&self.function.attrs, "doc")
            .filter_map(|attribute| Some(&attribute.meta.require_name_value().ok()?.value));
        quote! {
            /// The parts of the function's doc comment, for bindings to other languages.
            #[doc(hidden)]
            pub const __DOC: &'static [&'static ::core::primitive::str] = &[#(#docs),*];

            /// Names the kernel, to compile it ahead of time or to ask a device about it.
            pub const ID: __sycl::KernelId = __sycl::KernelId::of::<Self>();

            /// The kernel's name, position, parameters and properties.
            pub const INFO: __sycl::KernelInfo = __sycl::checked(__sycl::KernelInfo::new(
                (::core::concat!(::core::module_path!(), "::", #name), ::core::any::type_name::<Self>),
                #position,
                #item,
                &__sycl::ParamInfo::lay_out([#(#params),*]),
                #properties,
            ));
        }
    }

    fn bind(&self) -> TokenStream {
        let mut inputs = Vec::new();
        let mut arguments = Vec::new();
        for (index, (parameter, ty)) in self.parameters.iter().enumerate() {
            if parameter.is_item {
                arguments.push(quote!(__sycl::NoArgument));
                continue;
            }
            let ident = parameter.ident.cloned().unwrap_or_else(|| hidden(&index.to_string()));
            inputs.push(quote!(#ident: impl __sycl::Argument<#ty>));
            arguments.push(ident.into_token_stream());
        }
        let arguments = nested(arguments.iter());
        quote! {
            /// The kernel with these arguments, for `Queue::parallel_for`.
            pub fn bind(#(#inputs),*) -> impl __sycl::BoundKernel {
                __sycl::Bound::<Self, _>::new(#arguments)
            }
        }
    }

    fn implementation(&self, options: &Options) -> Result<TokenStream> {
        let (name, (generics, type_arguments, bounds)) =
            (self.name, self.generics.split_for_impl());
        let types = self.parameters.iter().rfold(quote!(()), |rest, (parameter, ty)| {
            quote_spanned!(Span::call_site().located_at(parameter.ty.span())=> (#ty, #rest))
        });
        // Each argument's span is that of its type, so that rustc reports an error about a lifetime there.
        let arguments: Vec<_> = (self.parameters.iter().enumerate())
            .map(|(index, (parameter, _))| {
                let span = Span::mixed_site().located_at(parameter.ty.span());
                format_ident!("__argument{index}", span = span)
            })
            .collect();
        let (pattern, turbofish, registry) =
            (nested(arguments.iter()), type_arguments.as_turbofish(), hidden("registry"));
        let ItemFn { sig, block, .. } = self.function;
        let slots = twin::parameter_slots(sig);
        let twin = twin::statements(sig, block, &Surroundings::free())?;
        let wanted = Bounds::of([&sig.generics]).wanted(&quote!(__sycl));
        let fast_math = options.has("fast_math");
        let (sets, is_optimised) = (&options.sets, crate::profile::is_optimised());
        let (entry, check) = match self.generics.params.is_empty() {
            true => (
                quote!(static ENTRY: __sycl::Entry = __sycl::Entry::of::<#name>(); &ENTRY),
                quote!(const _: __sycl::KernelInfo = #name::INFO;),
            ),
            false => (quote!(__sycl::Entry::of_instance::<Self>()), quote!()),
        };

        // The macro's own span lets this `unsafe` pass `#![forbid(unsafe_code)]`.
        Ok(quote! {
            #check

            unsafe impl #generics __sycl::Kernel for #name #type_arguments #bounds {
                const INFO: __sycl::KernelInfo = Self::INFO;
                const FAST_MATH: bool = #fast_math;
                const IS_OPTIMISED: bool = #is_optimised;
                type Params = #types;

                #[inline(always)]
                fn call(#pattern: <Self::Params as __sycl::ParamList>::At<'_>) {
                    #name #turbofish (#(#arguments),*)
                }

                fn twin(#registry: &mut __sycl::Registry) -> __sycl::TwinResult {
                    (&__sycl::Slot::<#wanted>::NEW).__register(#registry);
                    #slots
                    #twin
                }

                fn sets() -> ::std::vec::Vec<__sycl::Type> {
                    ::std::vec![#(__sycl::type_of::<#sets>()),*]
                }

                fn entry() -> &'static __sycl::Entry {
                    #entry
                }
            }
        })
    }
}
