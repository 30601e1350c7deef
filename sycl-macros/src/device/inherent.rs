//! Asks rustc whether a type has an inherent method with the name of a trait's.
//! `staging::inherent` in `sycl-kernel` says why, and keeps the answers.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{
    Generics, Ident, ItemImpl, ItemTrait, Lifetime, Path, PathArguments, Result, Signature, Token,
    TraitItem, Type, Visibility, parse_quote,
};

use crate::twin::has_impl_trait;
use crate::{hidden, quiet};

/// A trait's method that has a receiver.
pub struct Method {
    name: Ident,
    /// Whether a path to it needs arguments.
    is_generic: bool,
}

impl Method {
    /// From names, of which a generic method's ends in `<>`.
    pub fn all(names: &str) -> Vec<Self> {
        let new = |name: &str| Self {
            name: format_ident!("{}", name.trim_end_matches("<>")),
            is_generic: name.ends_with("<>"),
        };
        names.split_whitespace().map(new).collect()
    }

    fn text(&self) -> String {
        self.name.unraw().to_string()
    }
}

impl Parse for Method {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        Ok(Self { name: input.parse()?, is_generic: input.parse::<syn::LitBool>()?.value })
    }
}

/// The standard types' methods that a path cannot name without more arguments or bounds.
const NEVER_ASKED: [(&str, &str); 8] = [
    (
        "[]",
        "align_to align_to_mut array_windows as_array as_chunks as_chunks_mut as_chunks_unchecked \
         as_chunks_unchecked_mut as_flattened as_flattened_mut as_mut_array as_rchunks as_rchunks_mut \
         binary_search_by binary_search_by_key chunk_by chunk_by_mut concat connect copy_within fill_with \
         first_chunk first_chunk_mut get get_disjoint_mut get_disjoint_unchecked_mut get_mut get_unchecked \
         get_unchecked_mut into_vec is_sorted_by is_sorted_by_key join last_chunk last_chunk_mut \
         partition_point rsplit rsplit_mut rsplitn rsplitn_mut select_nth_unstable_by \
         select_nth_unstable_by_key sort_by sort_by_cached_key sort_by_key sort_unstable_by \
         sort_unstable_by_key split split_first_chunk split_first_chunk_mut split_inclusive \
         split_inclusive_mut split_last_chunk split_last_chunk_mut split_mut split_off split_off_mut \
         splitn splitn_mut strip_prefix strip_suffix",
    ),
    ("[;]", "map"),
    (
        "Option",
        "and and_then as_deref as_deref_mut cloned copied filter get_or_insert_default get_or_insert_with \
         inspect is_none_or is_some_and map map_or map_or_else ok_or ok_or_else or_else take_if \
         unwrap_or_default unwrap_or_else zip",
    ),
    (
        "Result",
        "and and_then as_deref as_deref_mut cloned copied expect expect_err inspect inspect_err is_err_and \
         is_ok_and map map_err map_or map_or_else or or_else unwrap unwrap_err unwrap_or_default \
         unwrap_or_else",
    ),
    ("Range RangeInclusive RangeFrom RangeTo", "contains is_empty"),
    ("bool", "then then_some"),
    ("Ordering", "then_with"),
    ("f32 f64", "to_int_unchecked"),
];

/// Those whose inherent methods a blanket impl's may share a name with.
const NUMBERS: &str = "i8 i16 i32 i64 isize u8 u16 u32 u64 usize f32 f64";

/// What a generic type's parameters are tried as: its types, and its constants.
const SAMPLES: [(&str, u8); 8] = [
    ("f32", 3),
    ("i32", 2),
    ("u32", 4),
    ("f64", 1),
    ("i64", 3),
    ("u64", 2),
    ("usize", 2),
    ("u8", 4),
];

fn marker_name(method: &Ident) -> Ident {
    format_ident!("__is_marked_{}", method.unraw())
}

/// The constant that a marked inherent impl has beside each method.
pub fn marker(method: &Signature, visibility: &Visibility) -> Option<TokenStream> {
    let name = marker_name(&method.ident);
    method.receiver().map(|_| quote!(#visibility const #name: ::core::primitive::bool = true;))
}

/// A trait that answers for every type which has no inherent item of the name.
fn fallback(items: impl Iterator<Item = TokenStream>) -> TokenStream {
    quote! {
        trait __SyclFallback { #(#items)* }
        impl<T: ?::core::marker::Sized> __SyclFallback for T {}
    }
}

fn marker_fallback(method: &Method) -> TokenStream {
    let marker = marker_name(&method.name);
    quote!(const #marker: ::core::primitive::bool = false;)
}

/// Asks about a type without parameters, and notes the answers for `noted`.
///
/// That happens in a module with no trait in scope, where a path can only mean an inherent method.
/// The type may be private to a function, so it gets there as an associated type.
fn ask_apart(ty: &Type, noted: &TokenStream, methods: &[&Method]) -> TokenStream {
    let fallback = fallback(methods.iter().map(|method| {
        let (name, marker) = (&method.name, marker_fallback(method));
        quote!(#marker const #name: <Key as Given>::Absent = <Key as Given>::ABSENT;)
    }));
    let (registry, count) = (hidden("registry"), methods.len());
    let found = methods.iter().map(|Method { name, .. }| {
        // A marked method is not named, since it may have parameters that nothing here infers.
        let marker = marker_name(name);
        quote!(::core::any::type_name_of_val(&<<Unless<{ <Asked>::#marker }> as Pick>::Type>::#name))
    });
    let (names, positions) = (methods.iter().map(|method| method.text()), 0..count);
    quote!({
        #[no_implicit_prelude]
        mod __sycl_apart {
            pub(super) struct Key;
            pub(super) trait Given { type Type: ?::core::marker::Sized; type Absent; const ABSENT: Self::Absent; }
            type Asked = <Key as Given>::Type;
            struct Unless<const IS_MARKED: ::core::primitive::bool>;
            trait Pick { type Type: ?::core::marker::Sized; }
            impl Pick for Unless<false> { type Type = Asked; }
            impl Pick for Unless<true> { type Type = Key; }
            #fallback
            // An impl's trait is in scope even in its modules, until another impl begins.
            impl Key {
                pub(super) fn found() -> [&'static ::core::primitive::str; #count] { [#(#found),*] }
            }
        }
        impl __sycl_apart::Given for __sycl_apart::Key {
            type Type = #ty;
            type Absent = __sycl::Absent;
            const ABSENT: __sycl::Absent = __sycl::Absent;
        }
        #(__sycl::note_method::<#noted>(#names, __sycl_apart::Key::found()[#positions], #registry);)*
    })
}

/// Asks about a generic `Self`, whose bounds only its impl has.
fn ask_in_place(implemented: &Path, methods: &[&Method]) -> TokenStream {
    let methods = methods.iter().filter(|method| !method.is_generic);
    let (fallback, registry) =
        (fallback(methods.clone().map(|it| marker_fallback(it))), hidden("registry"));
    let questions = methods.map(|method| {
        let (name, marker, text) = (&method.name, marker_name(&method.name), method.text());
        quote!(if !<Self>::#marker {
            let both = __sycl::Alike(<Self>::#name, <Self as #implemented>::#name);
            (&both).__unify();
            __sycl::note_method::<Self>(#text, both.other_than_the_traits(), #registry);
        })
    });
    let import = import_of(implemented);
    quote!({ #import #fallback #(#questions)* })
}

/// Brings a trait into scope, as it is inside an impl that names it by a longer path.
pub fn import_of(implemented: &Path) -> Option<TokenStream> {
    let path = without_arguments(implemented);
    (path.segments.len() > 1).then(|| quote!(use #path as _;))
}

fn without_arguments(path: &Path) -> Path {
    let mut path = path.clone();
    path.segments.iter_mut().for_each(|segment| segment.arguments = PathArguments::None);
    path
}

/// Whether the type has a type or a constant of these among its arguments, or is one.
fn has_parameters(ty: &Type, generics: &Generics) -> bool {
    struct Finder<'a>(&'a Generics, bool);
    impl Visit<'_> for Finder<'_> {
        fn visit_ident(&mut self, name: &Ident) {
            let types = self.0.type_params().map(|it| &it.ident);
            self.1 |= types.chain(self.0.const_params().map(|it| &it.ident)).any(|it| it == name);
            self.1 |= name == "Self";
        }

        fn visit_lifetime(&mut self, _: &Lifetime) {}
    }
    let mut finder = Finder(generics, false);
    visit::visit_type(&mut finder, ty);
    finder.1
}

fn with_static_lifetimes(ty: &Type) -> Type {
    struct Replacer;
    impl VisitMut for Replacer {
        fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
            *lifetime = parse_quote!('static);
        }

        fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
            reference.lifetime = Some(parse_quote!('static));
            self.visit_type_mut(&mut reference.elem);
        }
    }
    let mut ty = ty.clone();
    Replacer.visit_type_mut(&mut ty);
    ty
}

fn behind_references(ty: &Type) -> &Type {
    match ty {
        Type::Group(syn::TypeGroup { elem, .. })
        | Type::Paren(syn::TypeParen { elem, .. })
        | Type::Reference(syn::TypeReference { elem, .. }) => behind_references(elem),
        _ => ty,
    }
}

/// Statements that ask about the type of a trait's impl, of which only the header counts.
pub fn of_impl(block: &ItemImpl, methods: &[Method]) -> TokenStream {
    let Some((implemented, _)) = &block.trait_ else { return quote!() };
    let (ty, generics, registry) =
        (behind_references(&block.self_ty), &block.generics, hidden("registry"));
    let (kind, sample) = match ty {
        Type::Slice(_) => ("[]".into(), parse_quote!([::core::primitive::u8])),
        Type::Array(_) => ("[;]".into(), parse_quote!([::core::primitive::u8; 1])),
        Type::Path(path) => (
            path.path.segments.last().map_or(String::new(), |it| it.ident.to_string()),
            with_static_lifetimes(ty),
        ),
        _ => return quote!(),
    };
    let lists = NEVER_ASKED.iter().filter(|(kinds, _)| kinds.split(' ').any(|known| known == kind));
    let listed = Vec::from_iter(lists.flat_map(|(_, names)| names.split_whitespace()));
    let (known, asked): (Vec<_>, Vec<_>) =
        methods.iter().partition(|it| listed.contains(&&*it.text()));
    let known = known.iter().map(|method| method.text());
    let mut statements = TokenStream::from_iter(
        known.map(|name| quote!(__sycl::note_method::<Self>(#name, #name, #registry);)),
    );
    if asked.is_empty() {
        return statements;
    } else if !has_parameters(&sample, generics) {
        statements.extend(ask_apart(&sample, &quote!(Self), &asked));
        return statements;
    } else if !matches!(*block.self_ty, Type::Reference(_)) {
        statements.extend(ask_in_place(implemented, &asked));
    }
    if generics.type_params().all(|parameter| parameter.ident != kind) {
        statements.extend(ask_samples(&sample, generics, &quote!(Self), &asked));
    } else if !matches!(*block.self_ty, Type::Reference(_)) {
        let asked = Vec::from_iter(asked.into_iter().filter(|it| it.name != "to_int_unchecked"));
        for name in NUMBERS.split(' ') {
            let number = format_ident!("{name}");
            let questions =
                ask_apart(&parse_quote!(::core::primitive::#number), &quote!(Self), &asked);
            statements.extend(quote!(if ::core::any::type_name::<Self>() == #name #questions));
        }
    }
    statements
}

/// Statements that ask about a struct or an enum.
pub fn of_type(name: &Ident, generics: &Generics, methods: &[Method]) -> TokenStream {
    let (_, arguments, _) = generics.split_for_impl();
    let ty = with_static_lifetimes(&parse_quote!(#name #arguments));
    let of_every_type = Method::all("into");
    ask_samples(&ty, generics, &quote!(Self), &Vec::from_iter(methods.iter().chain(&of_every_type)))
}

/// Asks about a type that may be generic. An inherent impl can be for one instance, so it is asked with
/// each of several numbers for its parameters, which it can take if they have no bounds.
fn ask_samples(
    ty: &Type,
    generics: &Generics,
    noted: &TokenStream,
    methods: &[&Method],
) -> TokenStream {
    struct Sampler<'a>(&'a Generics, Ident, u8);
    impl VisitMut for Sampler<'_> {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            let Self(generics, number, size) = self;
            let name = ty.to_token_stream().to_string();
            if generics.type_params().any(|it| it.ident == name) {
                *ty = parse_quote!(::core::primitive::#number);
            } else if let Some(constant) = generics.const_params().find(|it| it.ident == name) {
                let of = &constant.ty;
                *ty = Type::Verbatim(quote!({ #size as #of }));
            } else {
                visit_mut::visit_type_mut(self, ty);
            }
        }
    }
    let is_free = generics.where_clause.is_none()
        && generics.type_params().all(|it| it.bounds.is_empty())
        && generics.const_params().all(|it| it.ty.to_token_stream().to_string() != "bool");
    let count = match methods {
        [] => 0,
        _ if !has_parameters(ty, generics) => 1,
        _ if !is_free => 0,
        // Every type is asked about these, and few have them for one instance.
        _ if methods.iter().all(|it| it.name == "clone" || it.name == "into") => 1,
        _ if generics.type_params().next().is_none() => 4,
        _ => SAMPLES.len(),
    };
    let ask = |&(number, size): &(&str, u8)| {
        let mut sample = ty.clone();
        Sampler(generics, format_ident!("{number}"), size).visit_type_mut(&mut sample);
        (!has_parameters(&sample, generics)).then(|| ask_apart(&sample, noted, methods))
    };
    SAMPLES[..count].iter().filter_map(ask).collect()
}

/// A macro with the trait's name, which `use` brings with the trait. It tells an impl the names of
/// the trait's methods, of which that may not write all.
pub fn method_list(declaration: &ItemTrait) -> TokenStream {
    let methods = declaration.items.iter().filter_map(|item| {
        let TraitItem::Fn(syn::TraitItemFn { sig, attrs, .. }) = item else { return None };
        let is_generic = sig.generics.lifetimes().count() < sig.generics.params.len()
            || sig.generics.where_clause.is_some() && !is_only_sized(sig)
            || attrs.iter().any(|attribute| attribute.path().is_ident("cfg"))
            || sig
                .inputs
                .iter()
                .any(|input| matches!(input, syn::FnArg::Typed(it) if has_impl_trait(&it.ty)));
        let name = &sig.ident;
        sig.receiver().map(|_| quote!(#name #is_generic))
    });
    // An exported macro needs a name that is unique in its crate.
    let place =
        BuildHasherDefault::<DefaultHasher>::new().hash_one(format!("{:?}", Span::call_site()));
    let (name, visibility, quiet) = (&declaration.ident, &declaration.vis, quiet());
    let unique = format_ident!("__sycl_methods_of_{}_{place:x}", name.unraw());
    let export = matches!(visibility, Visibility::Public(_)).then(|| quote!(#[macro_export]));
    quote! {
        #[doc(hidden)] #quiet #export
        macro_rules! #unique {
            ($then:path, $($header:tt)*) => { $then! { [#(#methods),*] $($header)* } };
        }
        #[doc(hidden)] #quiet
        #visibility use #unique as #name;
    }
}

fn is_only_sized(signature: &Signature) -> bool {
    let clause = &signature.generics.where_clause;
    quote!(#clause).to_string().replace([' ', ','], "") == "whereSelf:Sized"
}

/// A statement that has a marked trait's macro call [`with_method_list`].
pub fn of_marked_impl(block: &ItemImpl, implemented: &Path) -> TokenStream {
    let name = without_arguments(implemented);
    let (header, registry) =
        (ItemImpl { attrs: Vec::new(), items: Vec::new(), ..block.clone() }, hidden("registry"));
    quote!(#name!(__sycl::put_device_on_the_impl_that_has_this_method, #registry #header);)
}

/// Takes the list of methods, the registry's name and the impl's header.
pub fn with_method_list(input: ParseStream<'_>) -> Result<TokenStream> {
    let list;
    syn::bracketed!(list in input);
    let mut methods = Vec::from_iter(Punctuated::<Method, Token![,]>::parse_terminated(&list)?);
    // Under `#[cfg]`s a name may be there twice.
    methods.sort_by_key(Method::text);
    methods.dedup_by_key(|method| method.text());
    let (given, registry) = (input.parse::<Ident>()?, hidden("registry"));
    let statements = of_impl(&input.parse()?, &methods);
    Ok(quote!({ let #registry = &mut *#given; #statements }))
}
