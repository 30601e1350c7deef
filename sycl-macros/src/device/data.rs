//! `#[device]` structs and enums.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{
    Attribute, Fields, Generics, Ident, ItemEnum, ItemStruct, Path, Result, Token, Type,
    Visibility, parse_quote,
};

use super::bounds::{Bounds, own_operators};
use super::{inherent, standard};
use crate::syntax::{attributes_named, bare, parameter_names, refuse};
use crate::twin::last_name;
use crate::{hidden, quiet};

struct Variant<'a> {
    name: &'a Ident,
    /// The path that a pattern uses: `Self` for a struct, and `Self::Name` for an enum's variant.
    path: TokenStream,
    fields: &'a Fields,
    discriminant: TokenStream,
}

struct Data<'a> {
    name: &'a Ident,
    generics: &'a Generics,
    derives: Derives,
    is_enum: bool,
    variants: Vec<Variant<'a>>,
}

/// The derives whose code the compiler knows.
const KNOWN_DERIVES: [&str; 6] = ["Clone", "Copy", "Debug", "Ord", "PartialEq", "PartialOrd"];

#[derive(Default)]
struct Derives {
    /// The type's derives that are in [`KNOWN_DERIVES`]. One with a path into another crate does not count.
    paths: Vec<Path>,
    /// Whether the derived `Clone` only copies, and calls no field's `clone`. Rustc derives it so if `Copy` is in
    /// the same `#[derive]` or an earlier one, and the type has no type parameter.
    has_trivial_clone: bool,
}

fn derives(attributes: &[Attribute], generics: &Generics) -> Derives {
    let is_known = |path: &Path| {
        let is_standard = path.segments.len() == 1
            || ["core", "std"].iter().any(|root| path.segments[0].ident == root);
        is_standard && KNOWN_DERIVES.contains(&&*last_name(path))
    };
    let has = |paths: &[Path], name: &str| paths.iter().any(|path| last_name(path) == name);
    let mut derives = Derives::default();
    let parser = Punctuated::<Path, Token![,]>::parse_terminated;
    for list in attributes_named(attributes, "derive").flat_map(|it| it.parse_args_with(parser)) {
        let start = derives.paths.len();
        derives.paths.extend(list.into_iter().filter(is_known));
        derives.has_trivial_clone |= has(&derives.paths[start..], "Clone")
            && has(&derives.paths, "Copy")
            && generics.type_params().count() == 0;
    }
    derives
}

/// Whether a derived `PartialEq` compares a field of this type before the other fields. Rustc's derive
/// compares scalars first, and recognises them by spelling alone, as this function does.
fn is_compared_first(ty: &Type) -> bool {
    const SCALARS: &str = "i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f16 f32 f64 f128 char bool ()";
    match ty {
        Type::Group(syn::TypeGroup { elem, .. })
        | Type::Reference(syn::TypeReference { elem, .. }) => is_compared_first(elem),
        _ => SCALARS.split(' ').any(|name| name == ty.to_token_stream().to_string()),
    }
}

fn refuse_cfg<'a>(attributes: impl Iterator<Item = &'a Attribute>) -> Result<()> {
    let message = "a `#[device]` type cannot contain `#[cfg]`: put it on the whole type";
    let mut found = attributes.filter(|attribute| attribute.path().is_ident("cfg"));
    found.next().map_or(Ok(()), |attribute| refuse(attribute, message))
}

pub fn of_struct(support: &TokenStream, item: &ItemStruct) -> Result<TokenStream> {
    refuse_cfg(item.fields.iter().flat_map(|field| &field.attrs))?;
    let (name, generics) = (&item.ident, &item.generics);
    let variants =
        vec![Variant { name, path: quote!(Self), fields: &item.fields, discriminant: quote!(0) }];
    if repr_words(&item.attrs).iter().any(|word| word == "packed") {
        return refuse(
            name,
            "a device cannot reach a packed struct's fields: use `#[repr(C)]` alone",
        );
    }
    let derives = derives(&item.attrs, generics);
    let impls = Data { name, generics, derives, is_enum: false, variants }.impls(support)?;
    Ok(quote!(#item #impls))
}

/// The words of the item's `#[repr]` attributes, such as `C` and `u8`.
fn repr_words(attributes: &[Attribute]) -> Vec<String> {
    let lists = attributes_named(attributes, "repr");
    let text = quote!(#(#lists)*).to_string();
    text.split(|character: char| !character.is_alphanumeric()).map(String::from).collect()
}

pub fn of_enum(support: &TokenStream, item: &ItemEnum) -> Result<TokenStream> {
    for variant in &item.variants {
        refuse_cfg(variant.attrs.iter().chain(variant.fields.iter().flat_map(|it| &it.attrs)))?;
    }
    let (name, generics) = (&item.ident, &item.generics);
    let repr = repr_words(&item.attrs).into_iter().find(|word| word.starts_with(['i', 'u']));
    let repr = format_ident!("{}", repr.unwrap_or("isize".into()));
    // Flipping the top bit maps `u128` to `i128` in the same order.
    let flip = if repr == "u128" { i128::MIN } else { 0 };
    let (mut last_given, mut since) = (quote!(0), -1_i128);
    let variants = item.variants.iter().map(|variant| {
        since += 1;
        if let Some((_, given)) = &variant.discriminant {
            (last_given, since) = (given.to_token_stream(), 0);
        }
        let given = quote!(::core::convert::identity::<::core::primitive::#repr>(#last_given));
        let discriminant = quote!((#given as ::core::primitive::i128).wrapping_add(#since) ^ #flip);
        let name = &variant.ident;
        Variant { name, path: quote!(Self::#name), fields: &variant.fields, discriminant }
    });
    let (derives, variants) = (derives(&item.attrs, generics), variants.collect());
    let impls = Data { name, generics, derives, is_enum: true, variants }.impls(support)?;
    Ok(quote!(#item #impls))
}

impl Data<'_> {
    fn declaration(&self) -> TokenStream {
        let variants = self.variants.iter().map(|Variant { name, fields, discriminant, .. }| {
            let name = name.unraw().to_string();
            let first = (0_usize..).zip(*fields).filter(|it| is_compared_first(&it.1.ty)).map(|it| it.0);
            let fields = fields.members().map(|member| crate::twin::member_name(&member));
            quote!(__sycl::Variant {
                name: #name, fields: &[#(#fields),*], discriminant: #discriminant, compared_first: &[#(#first),*]
            })
        });
        let (name, is_enum) = (self.name.unraw().to_string(), self.is_enum);
        let trivial_clone = self.derives.has_trivial_clone.then(|| "TrivialClone".to_owned());
        let derives = self.derives.paths.iter().map(last_name).chain(trivial_clone);
        let is_generic_struct = !is_enum && !parameter_names(self.generics).is_empty();
        let fields = self.variants.iter().filter(|_| is_generic_struct).map(|it| it.fields);
        let restricted = fields.flat_map(|it| it.members().zip(it)).filter_map(|(member, field)| {
            let visible_in = match &field.vis {
                Visibility::Public(_) => return None,
                Visibility::Restricted(to) => to.path.to_token_stream().to_string().replace([' ', '$'], ""),
                Visibility::Inherited => "self".into(),
            };
            let name = crate::twin::member_name(&member);
            Some(quote!(__sycl::tree::RestrictedField { name: #name, module: ::core::module_path!(), visible_in: #visible_in }))
        });
        quote!(__sycl::Declaration {
            name: #name, is_enum: #is_enum, is_standard: false, derives: &[#(#derives),*],
            restricted_fields: &[#(#restricted),*], variants: &[#(#variants),*]
        })
    }

    fn capture(&self, registry: &Ident) -> TokenStream {
        let arms = self.variants.iter().enumerate().map(|(index, Variant { path, fields, .. })| {
            let members = fields.members();
            let names = Vec::from_iter((0..fields.len()).map(|it| hidden(&format!("field{it}"))));
            let captures = quote!(#((&__sycl::Slot::of(#names)).__capturer()(#names, #registry)),*);
            quote!(#path { #(#members: ref #names),* } => (#index, ::std::vec![#captures]),)
        });
        quote! {
            let (variant, fields) = match *self { #(#arms)* };
            __sycl::Constant::Made(<Self as __sycl::Declared>::nominal(#registry), variant, fields)
        }
    }

    fn sketch(&self, registry: &Ident) -> TokenStream {
        let variants = self.variants.iter().map(|variant| {
            let types = variant.fields.iter().map(|field| &field.ty);
            quote!(::std::vec![#((&__sycl::Slot::<#types>::NEW).__sketch(#registry)),*])
        });
        quote!(__sycl::Sketch::Made(<Self as __sycl::Declared>::nominal(#registry), ::std::vec![#(#variants),*]))
    }

    fn layout(&self, registry: &Ident) -> Option<TokenStream> {
        let fields = self.variants.first().filter(|_| !self.is_enum)?.fields;
        let (members, types) = (fields.members(), fields.iter().map(|field| &field.ty));
        Some(quote! {
            fn __data_layout(#registry: &mut __sycl::Registry) -> __sycl::SharedLayout {
                let fields = ::std::vec![#((
                    ::core::mem::offset_of!(Self, #members),
                    (&__sycl::Slot::<#types>::NEW).__layout(#registry),
                )),*];
                __sycl::struct_layout::<Self>(fields, #registry)
            }
        })
    }

    /// The methods of `Declared` that only an enum overrides: `variant`, and `samples` if a variant has named
    /// fields.
    fn variants(&self, registry: &Ident) -> Option<TokenStream> {
        let (paths, indices) =
            (self.variants.iter().map(|variant| &variant.path), 0..self.variants.len());
        let named = self.variants.iter().filter(|it| !matches!(it.fields, Fields::Unnamed(_)));
        let samples = named.map(|Variant { path, fields, .. }| {
            let (members, types) = (fields.members(), fields.iter().map(|field| &field.ty));
            // The macro's own span lets this `unsafe` pass `#![forbid(unsafe_code)]`.
            quote!((|| ::core::option::Option::Some(#path {
                #(#members: {
                    let slot = __sycl::Slot::<#types>::NEW;
                    unsafe { (&slot).__sample(&(&slot).__sketch(#registry)) }?
                }),*
            }))())
        });
        let has_named_fields = self.variants.iter().any(|it| matches!(it.fields, Fields::Named(_)));
        let show = hidden("show");
        let samples = has_named_fields.then(|| quote! {
            fn samples(#registry: &mut __sycl::Registry, #show: &mut dyn ::core::ops::FnMut(::core::option::Option<Self>)) {
                #(#show(#samples);)*
            }
        });
        self.is_enum.then(|| {
            quote! {
                fn variant(&self) -> ::core::primitive::usize {
                    match *self { #(#paths { .. } => #indices,)* }
                }

                #samples
            }
        })
    }

    /// Refuses a last field whose type is a `?Sized` parameter, a slice, `str` or an object.
    fn refuse_unsized(&self) -> Result<()> {
        let bounds = Bounds::of([self.generics]);
        let is_unsized = |ty: &Type| match ty {
            Type::Path(ty) => {
                ty.path.get_ident().is_some_and(|it| it == "str" || !bounds.is_sized(it))
            }
            _ => matches!(ty, Type::Slice(_) | Type::TraitObject(_)),
        };
        let message = "a `#[device]` type must have a known size: put this field behind a reference, or remove its `?Sized`";
        let last = self.variants.iter().filter_map(|variant| variant.fields.iter().last());
        last.map(|field| &field.ty)
            .find(|ty| is_unsized(bare(ty)))
            .map_or(Ok(()), |ty| refuse(ty, message))
    }

    fn impls(&self, support: &TokenStream) -> Result<TokenStream> {
        self.refuse_unsized()?;
        let (name, registry, quiet) = (self.name, hidden("registry"), quiet());
        let (generics, arguments, bounds) = self.generics.split_for_impl();
        let mut with_data = self.generics.clone();
        for parameter in self.generics.type_params().map(|parameter| &parameter.ident) {
            with_data.make_where_clause().predicates.push(parse_quote!(#parameter: __sycl::Data));
        }
        let data_bounds = &with_data.where_clause;
        let (declaration, capture, layout) =
            (self.declaration(), self.capture(&registry), self.layout(&registry));
        let (operators, sketch, variants) =
            (own_operators(), self.sketch(&registry), self.variants(&registry));
        let methods =
            self.derives.paths.iter().flat_map(|path| standard::methods_of(&last_name(path)));
        let namesakes = inherent::of_type(name, self.generics, &Vec::from_iter(methods));
        let imported = self.derives.paths.iter().filter_map(Path::get_ident);
        let message = format!(
            "`{name}` cannot be `#[device]`: it needs `Drop`, and a kernel runs no destructor. Use arrays and references in place of what owns memory"
        );
        let this = if self.generics.params.is_empty() { quote!(#name) } else { quote!(Self) };
        let no_drop = quote_spanned!(name.span()=> ::core::assert!(!::core::mem::needs_drop::<#this>(), #message));
        let is_generic = !parameter_names(self.generics).is_empty();
        // A type without parameters is checked for `Drop` in a constant, which `cargo check` evaluates too. A
        // generic one can be checked only when an instance is compiled.
        let (now, on_use) = match self.generics.params.is_empty() {
            true => (no_drop, quote!()),
            false => (quote!(), quote!(const { #no_drop };)),
        };
        Ok(quote! {
            #quiet
            const _: () = {
                use #support as __sycl;
                use __sycl::probes::*;

                impl #generics __sycl::Declared for #name #arguments #bounds {
                    fn nominal(#registry: &mut __sycl::Registry) -> __sycl::Nominal {
                        #on_use
                        #operators
                        #namesakes
                        let this = __sycl::Slot::<Self>::NEW;
                        let (is_copy, has_deref) = ((&this).__is_copy(), (&this).__has_deref());
                        __sycl::nominal::<Self>(const { &#declaration }, __sycl::TypeFlags { is_copy, has_deref, is_generic: #is_generic })
                    }

                    #variants
                }

                impl #generics __sycl::Data for #name #arguments #data_bounds {
                    fn __constant(&self, #registry: &mut __sycl::Registry) -> __sycl::Constant {
                        #capture
                    }

                    fn __data_sketch(#registry: &mut __sycl::Registry) -> __sycl::Sketch {
                        #sketch
                    }

                    #layout
                }

                impl #generics __sycl::Named for #name #arguments #bounds {
                    type Owner = __sycl::Yours;
                }

                impl #generics __sycl::Param for #name #arguments #bounds {
                    type Passing = __sycl::ByValue<Self>;
                }
                __sycl::a_device_type_needs_the_full_path_of_another_crates_derive!(#(#imported)*);
                #now
            };
        })
    }
}
