//! `#[device]` structs and enums.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{
    Attribute, Error, Fields, Generics, Ident, ItemEnum, ItemStruct, Path, Result, Token, Type,
    parse_quote,
};

use super::bounds::own_operators;
use super::{inherent, standard};
use crate::{hidden, quiet};

struct Variant<'a> {
    name: &'a Ident,
    /// Its path in a pattern.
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
    /// Those of [`KNOWN_DERIVES`] that the type has. Another crate's of the same name is none.
    paths: Vec<Path>,
    /// Whether the derived `Clone` only copies. Rustc's does if it has seen `Copy` by then, and no
    /// field's type can vary.
    has_trivial_clone: bool,
}

fn derives(attributes: &[Attribute], generics: &Generics) -> Derives {
    let is_known = |path: &Path| {
        let is_standard = path.segments.len() == 1
            || ["core", "std"].iter().any(|root| path.segments[0].ident == root);
        is_standard && KNOWN_DERIVES.contains(&&*derive_name(path))
    };
    let has = |paths: &[Path], name: &str| paths.iter().any(|path| derive_name(path) == name);
    let mut derives = Derives::default();
    let lists = attributes.iter().filter(|attribute| attribute.path().is_ident("derive"));
    for list in
        lists.flat_map(|list| list.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated))
    {
        let start = derives.paths.len();
        derives.paths.extend(list.into_iter().filter(is_known));
        derives.has_trivial_clone |= has(&derives.paths[start..], "Clone")
            && has(&derives.paths, "Copy")
            && generics.type_params().count() == 0;
    }
    derives
}

fn derive_name(path: &Path) -> String {
    path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default()
}

/// Whether rustc's derived `PartialEq` takes the type for a scalar. It too goes by spelling.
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
    found.next().map_or(Ok(()), |attribute| Err(Error::new_spanned(attribute, message)))
}

pub fn record(support: &TokenStream, record: &ItemStruct) -> Result<TokenStream> {
    refuse_cfg(record.fields.iter().flat_map(|field| &field.attrs))?;
    let (name, generics) = (&record.ident, &record.generics);
    let variants =
        vec![Variant { name, path: quote!(Self), fields: &record.fields, discriminant: quote!(0) }];
    let data = Data {
        name,
        generics,
        derives: derives(&record.attrs, generics),
        is_enum: false,
        variants,
    };
    let is_packed = record.attrs.iter().any(|it| {
        it.path().is_ident("repr") && it.to_token_stream().to_string().contains("packed")
    });
    if is_packed {
        return Err(Error::new_spanned(
            name,
            "a device cannot reach a packed struct's fields: use `#[repr(C)]` alone",
        ));
    }
    let impls = data.impls(support);
    Ok(quote!(#record #impls))
}

/// The integer type in an enum's `#[repr]`.
fn discriminant_type(attributes: &[Attribute]) -> Ident {
    let lists = attributes.iter().filter(|attribute| attribute.path().is_ident("repr"));
    let text = String::from_iter(lists.map(|list| list.to_token_stream().to_string()));
    let mut words = text.split(|character: char| !character.is_alphanumeric());
    format_ident!("{}", words.find(|word| word.starts_with(['i', 'u'])).unwrap_or("isize"))
}

pub fn choice(support: &TokenStream, choice: &ItemEnum) -> Result<TokenStream> {
    let attributes = choice
        .variants
        .iter()
        .flat_map(|it| it.attrs.iter().chain(it.fields.iter().flat_map(|field| &field.attrs)));
    refuse_cfg(attributes)?;
    let (name, generics) = (&choice.ident, &choice.generics);
    let repr = discriminant_type(&choice.attrs);
    let flip = if repr == "u128" { i128::MIN } else { 0 };
    let (mut last_given, mut since) = (quote!(0), -1_i128);
    let variants = choice.variants.iter().map(|variant| {
        since += 1;
        if let Some((_, given)) = &variant.discriminant {
            (last_given, since) = (given.to_token_stream(), 0);
        }
        let given = quote!(::core::convert::identity::<::core::primitive::#repr>(#last_given));
        let (name, discriminant) = (
            &variant.ident,
            quote!((#given as ::core::primitive::i128).wrapping_add(#since) ^ #flip),
        );
        Variant { name, path: quote!(Self::#name), fields: &variant.fields, discriminant }
    });
    let (derives, variants) = (derives(&choice.attrs, generics), variants.collect());
    let impls = Data { name, generics, derives, is_enum: true, variants }.impls(support);
    Ok(quote!(#choice #impls))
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
        let derives = self.derives.paths.iter().map(derive_name).chain(trivial_clone);
        quote!(__sycl::Declaration {
            name: #name, is_enum: #is_enum, is_standard: false, derives: &[#(#derives),*], variants: &[#(#variants),*]
        })
    }

    fn capture(&self, registry: &Ident) -> TokenStream {
        let arms = self.variants.iter().enumerate().map(|(index, Variant { path, fields, .. })| {
            let (members, names) = (
                fields.members(),
                Vec::from_iter((0..fields.len()).map(|it| hidden(&format!("field{it}")))),
            );
            let captures = names
                .iter()
                .map(|name| quote!((&__sycl::Slot::of(#name)).__capturer()(#name, #registry)));
            quote!(#path { #(#members: ref #names),* } => (#index, ::std::vec![#(#captures),*]),)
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

    /// An enum's own items of `Declared`.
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

    fn impls(&self, support: &TokenStream) -> TokenStream {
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
            self.derives.paths.iter().flat_map(|path| standard::methods_of(&derive_name(path)));
        let namesakes = inherent::of_type(name, self.generics, &Vec::from_iter(methods));
        let imported = self.derives.paths.iter().filter_map(Path::get_ident);
        let message = format!(
            "`{name}` cannot be `#[device]`: it needs `Drop`, and a kernel runs no destructor. Use arrays and references in place of what owns memory"
        );
        let this = if self.generics.params.is_empty() { quote!(#name) } else { quote!(Self) };
        let no_drop = quote_spanned!(name.span()=> ::core::assert!(!::core::mem::needs_drop::<#this>(), #message));
        let is_generic = self.generics.params.len() > self.generics.lifetimes().count();
        // The first is checked by `cargo check` too.
        let (now, on_use) = match self.generics.params.is_empty() {
            true => (no_drop, quote!()),
            false => (quote!(), quote!(const { #no_drop };)),
        };
        quote! {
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
                        __sycl::nominal::<Self>(const { &#declaration }, (&this).__is_copy(), #is_generic, (&this).__has_deref())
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
        }
    }
}
