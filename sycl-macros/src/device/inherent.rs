//! Generates code that asks rustc whether a type has an inherent method with the same name as a trait's
//! method. `staging::inherent` in `sycl-kernel` says why that matters, and keeps the answers.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::visit::Visit;
use syn::visit_mut::VisitMut;
use syn::{
    Generics, Ident, ItemImpl, ItemTrait, Path, PathArguments, Result, Signature, Token, TraitItem,
    Type, Visibility, parse_quote,
};

use crate::syntax::{
    ReplaceTypes, bare, has_attribute, has_own_parameters, parameter_names, with_lifetimes,
};
use crate::twin::last_name;
use crate::{hidden, quiet};

/// A trait's method that has a receiver.
pub struct Method {
    name: Ident,
    /// Whether the method has generic parameters, bounds or a `#[cfg]`, so that a bare path to it may not compile.
    is_generic: bool,
}

impl Method {
    /// Parses a list of names that are separated by spaces. The name of a generic method ends in `<>`.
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

/// The standard types' inherent methods that a path cannot name without more arguments or bounds. Asking rustc about
/// one would not compile, so these are noted as inherent without asking.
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

/// For a blanket `impl<T> Trait for T`, the types that are checked for inherent methods which hide the
/// trait's.
const NUMBERS: &str = "i8 i16 i32 i64 isize u8 u16 u32 u64 usize f32 f64";

/// The instances of a generic type that are checked for inherent methods. Each entry has the number type to
/// use for every type parameter, and the value to use for every const parameter.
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

/// The constant `__is_marked_name`, which is `true`, and which a `#[device]` inherent impl has beside each
/// method. Being inherent, it hides the `false` constant of that name that [`fallback`] gives every type.
pub fn marker(method: &Signature, visibility: &Visibility) -> Option<TokenStream> {
    let name = marker_name(&method.ident);
    method.receiver().map(|_| quote!(#visibility const #name: ::core::primitive::bool = true;))
}

/// A trait that gives `items` to every type. `Type::name` resolves to the trait's item only if the type has
/// no inherent item of that name.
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

/// Statements that ask rustc which of `methods` are inherent methods of `ty`, and register the answers for
/// `Self`. `ty` must not mention a generic parameter.
///
/// Each path `Type::method` is resolved in a module with only the fallback trait in scope, so any other
/// method that it finds is inherent. The type may be private to a function, so it is passed into the module
/// as an associated type.
fn ask_apart(ty: &Type, methods: &[&Method]) -> TokenStream {
    let fallback = fallback(methods.iter().map(|method| {
        let (name, marker) = (&method.name, marker_fallback(method));
        quote!(#marker fn #name() {})
    }));
    let (registry, count) = (hidden("registry"), methods.len());
    let found = methods.iter().map(|Method { name, .. }| {
        // If the method is `#[device]`, the path leads to the fallback on `Key` instead. The real method may
        // have generic parameters that nothing here could infer.
        let marker = marker_name(name);
        quote!(::core::any::type_name_of_val(&<<Unless<{ <Asked>::#marker }> as Pick>::Type>::#name))
    });
    let (names, positions) = (methods.iter().map(|method| method.text()), 0..count);
    quote!({
        #[no_implicit_prelude]
        mod __sycl_apart {
            pub(super) struct Key;
            pub(super) trait Given { type Type: ?::core::marker::Sized; }
            type Asked = <Key as Given>::Type;
            struct Unless<const IS_MARKED: ::core::primitive::bool>;
            trait Pick { type Type: ?::core::marker::Sized; }
            impl Pick for Unless<false> { type Type = Asked; }
            impl Pick for Unless<true> { type Type = Key; }
            #fallback
            // Inside `impl Trait for ..`, rustc has `Trait` in scope even in nested modules. Within this
            // inner impl, `Trait` is out of scope again.
            impl Key {
                pub(super) fn __found() -> [&'static ::core::primitive::str; #count] { [#(#found),*] }
            }
        }
        impl __sycl_apart::Given for __sycl_apart::Key { type Type = #ty; }
        #(__sycl::note_method::<Self>(#names, __sycl_apart::Key::__found()[#positions], #registry);)*
    })
}

/// Statements that ask rustc which of `methods` are inherent methods of a generic `Self`. A module of their
/// own would lack the impl's bounds, so they stay in the impl, and test whether `Self::name` differs from the
/// trait's method.
fn ask_in_place(implemented: &Path, methods: &[&Method]) -> TokenStream {
    let methods = methods.iter().filter(|method| !method.is_generic);
    let (fallback, registry) =
        (fallback(methods.clone().map(|it| marker_fallback(it))), hidden("registry"));
    let questions = methods.map(|method| {
        let (name, marker, text) = (&method.name, marker_name(&method.name), method.text());
        quote!(if !<Self>::#marker {
            let both = __sycl::FunctionPair(<Self>::#name, <Self as #implemented>::#name);
            if (&both).__are_different() {
                __sycl::note_method::<Self>(#text, ::core::any::type_name_of_val(&both.0), #registry);
            }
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

/// Whether the type mentions `Self`, or a type or const parameter of `generics`.
fn has_parameters(ty: &Type, generics: &Generics) -> bool {
    struct Finder<'a>(Vec<&'a Ident>, bool);
    impl Visit<'_> for Finder<'_> {
        fn visit_ident(&mut self, name: &Ident) {
            self.1 |= self.0.contains(&name) || name == "Self";
        }
    }
    let mut finder = Finder(parameter_names(generics), false);
    finder.visit_type(ty);
    finder.1
}

fn behind_references(ty: &Type) -> &Type {
    if let Type::Reference(it) = bare(ty) { behind_references(&it.elem) } else { bare(ty) }
}

/// Statements that ask whether the impl's type has inherent methods named as `methods`. Only the impl's header is
/// read.
pub fn of_impl(block: &ItemImpl, methods: &[Method]) -> TokenStream {
    let Some((implemented, _)) = &block.trait_ else { return quote!() };
    let (ty, generics, registry) =
        (behind_references(&block.self_ty), &block.generics, hidden("registry"));
    let (kind, sample) = match ty {
        Type::Slice(_) => ("[]".into(), parse_quote!([::core::primitive::u8])),
        Type::Array(_) => ("[;]".into(), parse_quote!([::core::primitive::u8; 1])),
        Type::Path(path) => (last_name(&path.path), with_lifetimes(ty, parse_quote!('static))),
        _ => return quote!(),
    };
    let lists = NEVER_ASKED.iter().filter(|(kinds, _)| kinds.split(' ').any(|known| known == kind));
    let listed = Vec::from_iter(lists.flat_map(|(_, names)| names.split_whitespace()));
    let (known, asked): (Vec<_>, Vec<_>) =
        methods.iter().partition(|it| listed.contains(&&*it.text()));
    // The methods in `known` are all inherent. `note_method` is given each bare name as the function that was
    // found, and takes a name with no trait in it for an inherent method.
    let known = known.iter().map(|method| method.text());
    let mut statements = quote!(#(__sycl::note_method::<Self>(#known, #known, #registry);)*);
    if asked.is_empty() {
        return statements;
    } else if !has_parameters(&sample, generics) {
        statements.extend(ask_apart(&sample, &asked));
        return statements;
    } else if !matches!(*block.self_ty, Type::Reference(_)) {
        statements.extend(ask_in_place(implemented, &asked));
    }
    if generics.type_params().all(|parameter| parameter.ident != kind) {
        statements.extend(ask_samples(&sample, generics, &asked));
    } else if !matches!(*block.self_ty, Type::Reference(_)) {
        let asked = Vec::from_iter(asked.into_iter().filter(|it| it.name != "to_int_unchecked"));
        for name in NUMBERS.split(' ') {
            let (name, of) = (format_ident!("{name}"), quote!(__sycl::type_of));
            let number = parse_quote!(::core::primitive::#name);
            let questions = ask_apart(&number, &asked);
            statements.extend(quote!(if #of::<Self>().id == #of::<#number>().id #questions));
        }
    }
    statements
}

/// Statements that ask rustc whether a struct or an enum has inherent methods named `into`, or named as any
/// of `methods`.
pub fn of_type(name: &Ident, generics: &Generics, methods: &[Method]) -> TokenStream {
    let (_, arguments, _) = generics.split_for_impl();
    let ty = with_lifetimes(&parse_quote!(#name #arguments), parse_quote!('static));
    let of_every_type = Method::all("into");
    ask_samples(&ty, generics, &Vec::from_iter(methods.iter().chain(&of_every_type)))
}

/// Statements that ask rustc which of `methods` are inherent methods of `ty`, which may be generic. An
/// inherent impl can be for one instance, as in `impl Vector<f32>`, so several of the [`SAMPLES`] are tried,
/// unless the type has bounds that they might not meet.
fn ask_samples(ty: &Type, generics: &Generics, methods: &[&Method]) -> TokenStream {
    let is_free = generics.where_clause.is_none()
        && generics.type_params().all(|it| it.bounds.is_empty())
        && generics.const_params().all(|it| it.ty.to_token_stream().to_string() != "bool");
    let count = match methods {
        [] => 0,
        _ if !has_parameters(ty, generics) => 1,
        _ if !is_free => 0,
        // Nearly every type is asked about `clone` and `into`, and few define them for one instance, so one sample
        // keeps compilation quick.
        _ if methods.iter().all(|it| it.name == "clone" || it.name == "into") => 1,
        _ if generics.type_params().next().is_none() => 4,
        _ => SAMPLES.len(),
    };
    let ask = |&(number, size): &(&str, u8)| {
        let (number, mut sample) = (format_ident!("{number}"), ty.clone());
        // `syn` parses a const argument such as `N` as a type.
        let argument = |ty: &Type| {
            let name = ty.to_token_stream().to_string();
            if generics.type_params().any(|it| it.ident == name) {
                return Some(parse_quote!(::core::primitive::#number));
            }
            let of = &generics.const_params().find(|it| it.ident == name)?.ty;
            Some(Type::Verbatim(quote!({ #size as #of })))
        };
        ReplaceTypes(argument).visit_type_mut(&mut sample);
        (!has_parameters(&sample, generics)).then(|| ask_apart(&sample, methods))
    };
    SAMPLES[..count].iter().filter_map(ask).collect()
}

/// Declares a macro with the trait's name, which a `use` of the trait imports too. It tells an impl the names of all
/// the trait's methods, since the impl does not show those that it leaves to their defaults.
pub fn method_list(declaration: &ItemTrait) -> TokenStream {
    let methods = declaration.items.iter().filter_map(|item| {
        let TraitItem::Fn(syn::TraitItemFn { sig, attrs, .. }) = item else { return None };
        let is_generic = has_own_parameters(sig)
            || sig.generics.where_clause.is_some() && !is_only_sized(sig)
            || has_attribute(attrs, "cfg");
        let name = &sig.ident;
        sig.receiver().map(|_| quote!(#name #is_generic))
    });
    // An exported macro needs a name that is unique in its crate.
    let hash =
        BuildHasherDefault::<DefaultHasher>::new().hash_one(format!("{:?}", Span::call_site()));
    let (name, visibility, quiet) = (&declaration.ident, &declaration.vis, quiet());
    let unique = format_ident!("__sycl_methods_of_{}_{hash:x}", name.unraw());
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

/// Expands the call that a trait's [`method_list`] macro makes. The input is the list of methods, the name of the
/// registry's variable, and the impl's header.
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
