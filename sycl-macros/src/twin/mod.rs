//! Translates a function into its twin.
//!
//! The twin has three parts. The *tree* is the function's syntax, as a constant. The *copy* is the
//! function's body again, with *slots* wrapped around some expressions; it never runs, and rustc
//! infers each slot's type exactly as it infers the function's. The *facts* are what those types
//! tell: which number a literal is, what a call calls, and so on.
//!
//! Each method here changes a piece of the copy in place, and returns that piece's tree.

mod assignment;
mod call;
mod closure;
mod coercion;
mod constant;
mod control;
mod expression;
mod format;
mod guard;
mod hint;
mod items;
mod macros;
mod names;
mod opaque;
mod operator;
mod pattern;
mod variant;

use std::collections::BTreeMap;

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{
    Attribute, Block, Error, FnArg, Ident, Pat, ReceiverKind, Result, ReturnType, Safety,
    Signature, Type, parse_quote,
};

use crate::{hidden, numbers, profile, sibling_name};
use closure::{Assignments, OpenClosure};
pub use constant::fixed_constants;
pub use expression::member_name;
use hint::Hint;
use names::Names;

/// What the function is inside, which decides what some paths mean.
#[derive(Default)]
pub struct Surroundings {
    /// How the enclosing impl spells `Self`.
    pub self_type: String,
    /// Whether it is in no impl or trait.
    pub is_free: bool,
    /// Whether it is known to be inside nothing that has a type parameter.
    pub is_concrete: bool,
    pub type_parameters: Vec<Ident>,
    /// Those types of its bounds on which a constant may depend without naming them.
    pub inferable_types: Vec<TokenStream>,
    /// The constants of `Self` that are known to depend on no type.
    pub fixed_constants: Vec<Ident>,
}

impl Surroundings {
    pub const FREE: Self = Self {
        self_type: String::new(),
        is_free: true,
        is_concrete: true,
        type_parameters: Vec::new(),
        inferable_types: Vec::new(),
        fixed_constants: Vec::new(),
    };

    /// An impl of which only the generics are known.
    pub fn with(generics: &syn::Generics) -> Self {
        Self {
            type_parameters: constant::type_parameters(generics),
            inferable_types: constant::inferable_types(generics),
            ..Self::default()
        }
    }

    /// Inside a trait, `Self` has that trait as a bound, with all of its parameters.
    pub fn of_trait(generics: &syn::Generics) -> Self {
        let (mut this, names) = (Self::with(generics), generics.type_params().map(|it| &it.ident));
        this.inferable_types.push(quote!(#(#names,)*));
        this
    }
}

pub struct Translator<'a> {
    /// The library's functions have only a tree.
    is_library: bool,
    surroundings: &'a Surroundings,
    names: Names,
    slots: usize,
    facts: Vec<TokenStream>,
    /// Statements for the start of the innermost block's copy.
    hoisted: TokenStream,
    /// The methods and associated functions that the copy calls the siblings of, each with whether it
    /// seems to be one that needs the heap.
    called: BTreeMap<String, (Ident, bool)>,
    /// The methods among them.
    methods: BTreeMap<String, Ident>,
    /// Those methods whose receiver may be a `dyn` object.
    ways: BTreeMap<String, Ident>,
    /// For `Slot::twin`, the slot of one call of each name that is likely a `#[device]` function's.
    callees: BTreeMap<String, Ident>,
    /// The fact of each probe that asks whether a trait is in the function's scope.
    scopes: BTreeMap<String, usize>,
    /// Those of the function and of what it is in, and the fact of each that a constant names.
    type_parameters: Vec<Ident>,
    parameter_facts: BTreeMap<Ident, usize>,
    inferable_types: Vec<TokenStream>,
    /// The tree's `CallSite`s.
    sites: Vec<TokenStream>,
    /// Statements that ask rustc about the variants in the latest pattern.
    variant_probes: TokenStream,
    /// Those of the whole function.
    assignments: Assignments,
    has_closure: bool,
    may_have_open_float: bool,
    closure: Option<OpenClosure>,
    /// Counts each `break` with a value that may be coerced.
    coerced_breaks: usize,
    line: usize,
    is_generic: bool,
    is_unsafe: bool,
}

/// The variable that holds the slot for a parameter's type.
pub fn parameter_slot(index: usize) -> Ident {
    hidden(&format!("parameter{index}"))
}

/// The variable that holds the slot for the type behind a returned `impl Trait`.
pub fn opaque_slot() -> Ident {
    hidden("opaque")
}

/// The variable from which the other slots are made.
fn first_slot() -> Ident {
    hidden("slot")
}

/// Statements that end in the `Result<Function, String>`. They need `__sycl`, the registry under
/// its hidden name, each [`parameter_slot`], and for an `impl Trait` the [`opaque_slot`].
pub fn statements(
    signature: &Signature,
    body: &Block,
    surroundings: &Surroundings,
) -> Result<TokenStream> {
    let body = &items::without_outer_impls(body);
    let mut translator = Translator::new(signature, false, surroundings);
    let parameters = Vec::from_iter((0..signature.inputs.len()).map(parameter_slot));
    translator.facts.extend(parameters.iter().map(|slot| quote!(#slot.ty())));
    let written = match &signature.output {
        ReturnType::Type(_, ty) => (**ty).clone(),
        ReturnType::Default => parse_quote!(()),
    };
    let opaque = has_impl_trait(&written).then(|| translator.slot(Span::call_site()));
    translator.facts.push(match (&opaque, &written) {
        (Some(slot), _) => quote!(#slot.ty()),
        (_, Type::Never(_)) => quote!(__sycl::Slot::<()>::NEW.ty()),
        _ => quote!(__sycl::Slot::<#written>::NEW.ty()),
    });

    let (tree, patterns, copy) = translator.function(signature, body)?;
    let copy = quote!({ __sycl::never(); #(let #patterns = #parameters.get();)* #copy });
    let copy = match opaque {
        Some(slot) => {
            let (call, lacks_a_bound) = opaque::with_bounds(&written, &quote!(move || #copy));
            let real = opaque_slot();
            let check = lacks_a_bound.then(|| quote!(__sycl::expect_no_fallback(#real, #slot)?;));
            quote!(let _ = move || { __sycl::never(); #slot.value(#call); }; #check)
        }
        None => quote!(let _ = move || -> #written #copy;),
    };
    let (slots, registry) = ((0..translator.slots).map(Translator::slot_name), hidden("registry"));
    let (facts, missing) = (&translator.facts, translator.missing_siblings());
    let (gate, ways) = (gate(signature, body, surroundings), translator.direct_ways());
    let (every_type, first) = (translator.methods_of_every_type(), first_slot());
    let callees = translator.callees.values();
    let direct_calls = (callees.len() > 0)
        .then(|| quote!(if __sycl::is_false() { #(let _ = #callees.twin()(#registry);)* }));
    // The macro's own span lets this `unsafe` pass `#![forbid(unsafe_code)]`.
    Ok(quote! {
        use __sycl::siblings::*;
        #missing
        #ways
        #every_type
        static __SYCL_BODY: __sycl::tree::Body = { use __sycl::tree::*; #tree };
        #gate
        let #first = __SyclSlot::<()>::NEW;
        #(let #slots = #first.another();)*
        #(let #parameters: __SyclSlot<_> = #parameters;)*
        #copy
        #direct_calls
        unsafe { __sycl::function(&__SYCL_BODY, &[#(#facts),*], #registry) }
    })
}

fn may_be_generic(signature: &Signature, surroundings: &Surroundings) -> bool {
    let types = signature
        .inputs
        .iter()
        .filter_map(|input| if let FnArg::Typed(typed) = input { Some(&*typed.ty) } else { None });
    let result = if let ReturnType::Type(_, ty) = &signature.output { Some(&**ty) } else { None };
    !surroundings.is_concrete
        || !signature.generics.params.is_empty()
        || types.chain(result).any(has_impl_trait)
}

/// Declares the type of slots, so that a type error in the function is not reported again in its
/// twin. That takes a third copy, whose errors rustc sees to be the same, and an item that cannot
/// depend on generics.
fn gate(signature: &Signature, body: &Block, surroundings: &Surroundings) -> TokenStream {
    if !surroundings.is_free || may_be_generic(signature, surroundings) {
        return quote!(
            use __sycl::Slot as __SyclSlot;
        );
    }
    let result =
        if let ReturnType::Type(_, ty) = &signature.output { quote!(#ty) } else { quote!(()) };
    let inputs = &signature.inputs;
    let safety = matches!(signature.safety, Safety::Unsafe(_)).then(|| quote!(unsafe));
    quote! {
        fn __sycl_typed() -> impl ::core::marker::Sized {
            let _ = |#inputs| -> #result { __sycl::never(); #safety #body };
        }
        type __SyclSlot<T> = <__sycl::Gate<{ __sycl::size_of_result(__sycl_typed) }> as __sycl::Open>::Slot<T>;
    }
}

/// The `Body` of one of the library's functions.
pub fn library_tree(signature: &Signature, body: &Block) -> Result<TokenStream> {
    Translator::new(signature, true, &Surroundings::default())
        .function(signature, body)
        .map(|parts| parts.0)
}

pub fn has_impl_trait(ty: &Type) -> bool {
    struct Finder(bool);
    impl Visit<'_> for Finder {
        fn visit_type_impl_trait(&mut self, _: &syn::TypeImplTrait) {
            self.0 = true;
        }
    }
    let mut finder = Finder(false);
    finder.visit_type(ty);
    finder.0
}

/// An attribute macro sees code before `cfg` has removed any, and the tree cannot follow.
fn refuse_cfg(signature: &Signature, body: &Block) -> Result<()> {
    struct Finder(Option<Error>);
    impl Finder {
        fn check(&mut self, name: &Ident, at: impl ToTokens) {
            if name == "cfg" || name == "cfg_attr" {
                let message = "kernel code cannot contain `#[cfg]`: use `if cfg!(..)`, or put it on a whole function";
                self.0.get_or_insert(Error::new_spanned(at, message));
            }
        }

        fn visit_tokens(&mut self, tokens: TokenStream) {
            let mut follows_hash = false;
            for token in tokens {
                if let TokenTree::Group(group) = &token {
                    match group.stream().into_iter().next() {
                        Some(TokenTree::Ident(name)) if follows_hash => self.check(&name, group),
                        _ => self.visit_tokens(group.stream()),
                    }
                }
                follows_hash = matches!(token, TokenTree::Punct(it) if it.as_char() == '#');
            }
        }
    }
    impl Visit<'_> for Finder {
        fn visit_attribute(&mut self, attribute: &Attribute) {
            attribute.path().get_ident().into_iter().for_each(|name| self.check(name, attribute));
        }

        fn visit_macro(&mut self, call: &syn::Macro) {
            self.visit_tokens(call.tokens.clone());
        }

        fn visit_item(&mut self, _: &syn::Item) {}
    }
    let mut finder = Finder(None);
    visit::visit_signature(&mut finder, signature);
    finder.visit_block(body);
    finder.0.map_or(Ok(()), Err)
}

impl<'a> Translator<'a> {
    fn new(signature: &Signature, is_library: bool, surroundings: &'a Surroundings) -> Self {
        Self {
            is_library,
            surroundings,
            names: Names::default(),
            slots: 0,
            facts: Vec::new(),
            hoisted: TokenStream::new(),
            called: BTreeMap::new(),
            methods: BTreeMap::new(),
            ways: BTreeMap::new(),
            callees: BTreeMap::new(),
            scopes: BTreeMap::new(),
            type_parameters: (signature.generics.type_params().map(|it| &it.ident))
                .chain(&surroundings.type_parameters)
                .cloned()
                .collect(),
            parameter_facts: BTreeMap::new(),
            inferable_types: [
                constant::inferable_types(&signature.generics),
                surroundings.inferable_types.clone(),
            ]
            .concat(),
            sites: Vec::new(),
            variant_probes: TokenStream::new(),
            assignments: Assignments::default(),
            has_closure: false,
            may_have_open_float: false,
            closure: None,
            coerced_breaks: 0,
            is_generic: !is_library && may_be_generic(signature, surroundings),
            line: signature.ident.span().unwrap().line(),
            is_unsafe: matches!(signature.safety, Safety::Unsafe(_)),
        }
    }

    /// The tree, and the copy's parameters and body.
    fn function(
        &mut self,
        signature: &Signature,
        body: &Block,
    ) -> Result<(TokenStream, Vec<Pat>, TokenStream)> {
        if let Some(token) = &signature.asyncness {
            return Err(Error::new_spanned(token, "kernel code cannot be `async`"));
        }
        refuse_cfg(signature, body)?;
        self.assignments.visit_block(body);
        let mut bindings = TokenStream::new();
        let (mut receiver, mut patterns, mut trees) = (quote!(None), Vec::new(), Vec::new());
        for input in &signature.inputs {
            let mut pattern = match input {
                FnArg::Typed(typed) => (*typed.pat).clone(),
                FnArg::Receiver(this) => {
                    receiver = match this.kind {
                        ReceiverKind::Reference(_, _, None) => quote!(Shared),
                        ReceiverKind::Reference(..) => quote!(Mutable),
                        _ => quote!(Value),
                    };
                    let (mutability, name) =
                        (this.mutability, names::renamed_self(this.self_token.span));
                    parse_quote!(#mutability #name)
                }
            };
            let hint = if let FnArg::Typed(typed) = input {
                Hint::of_type(&typed.ty)
            } else {
                Hint::Unknown
            };
            trees.push(self.parameter(&mut pattern, hint, &mut bindings)?);
            patterns.push(pattern);
        }
        self.note_origin(0, true);
        self.has_closure = closure::has_closure(body);
        self.may_have_open_float = call::may_have_open_float(body.to_token_stream());
        let mut body = body.clone();
        let expr = self.block(&mut body)?;
        let (name, at) = (signature.ident.unraw().to_string(), signature.ident.span());
        let source = quote_spanned!(at=> file: ::core::file!(), line: ::core::line!());
        let (locals, hoisted, sites) = (self.names.all(), &self.hoisted, &self.sites);
        let overflow_checks = profile::overflow_checks();
        let tree = quote! {
            Body {
                name: #name,
                source: Source { #source },
                overflow_checks: #overflow_checks,
                locals: &[#(#locals),*],
                receiver: Receiver::#receiver,
                parameters: &[#(#trees),*],
                expr: #expr,
                calls: &[#(#sites),*],
            }
        };
        Ok((tree, patterns, quote!(#hoisted #bindings #body)))
    }

    fn slot_name(index: usize) -> Ident {
        hidden(&format!("slot{index}"))
    }

    /// A new slot. Errors about its type point `at` the user's code.
    fn slot(&mut self, at: Span) -> Ident {
        self.slots += 1;
        let mut slot = Self::slot_name(self.slots - 1);
        slot.set_span(slot.span().located_at(at));
        slot
    }

    fn fact(&mut self, fact: TokenStream) -> usize {
        self.facts.push(fact);
        self.facts.len() - 1
    }

    /// As `fact`, for the tree's `FactId`, which the library leaves empty.
    fn optional_fact(&mut self, fact: TokenStream) -> TokenStream {
        optional((!self.is_library).then(|| self.fact(fact)))
    }

    /// Makes the tree with `translate`, and has its faults reported at the line of `at`.
    fn located(
        &mut self,
        at: Span,
        translate: impl FnOnce(&mut Self) -> Result<TokenStream>,
    ) -> Result<TokenStream> {
        let outer = std::mem::replace(&mut self.line, at.unwrap().line());
        let tree = translate(self)?;
        if std::mem::replace(&mut self.line, outer) == outer || self.is_library {
            return Ok(tree);
        }
        let line = quote_spanned!(at=> ::core::line!());
        Ok(quote!(Expr::At(#line, &#tree)))
    }

    /// The type on which methods' ways are called. It dereferences to an object, which has its own.
    fn direct_ways(&self) -> TokenStream {
        let ways = self.ways.values();
        let receivers = self.ways.keys().map(|name| match numbers::is_of_any_number(name) {
            true => quote!(__sycl::FloatReceiver<__T>),
            false => quote!(__T),
        });
        let (any, both) = (quote!(?::core::marker::Sized), quote!(<__T, __Core>));
        if self.ways.is_empty() {
            return quote!();
        }
        quote! {
            struct __SyclWays<__T: #any, __Core: #any>(__sycl::Peeled #both);
            impl<__T: #any, __Core: #any + __sycl::SizedOrDeviceTrait> __SyclWays #both {
                #(fn #ways(&self) -> &#receivers { __sycl::never() })*
            }
            impl<__T: #any, __Core: #any> ::core::ops::Deref for __SyclWays #both {
                type Target = __Core;
                fn deref(&self) -> &__Core { __sycl::never() }
            }
        }
    }

    /// The trait with which `staging::lookup` finds methods that have no sibling. Rustc shows its name,
    /// or the argument's, beside such a method's.
    fn methods_of_every_type(&self) -> Option<TokenStream> {
        let methods = Vec::from_iter(self.methods.values());
        let (blanket, cure) = (
            quote!(put_device_on_the_other_trait_and_its_impl),
            quote!(put_device_on_the_impl_that_has_this_method),
        );
        (!self.methods.is_empty()).then(|| quote! {
            mod __sycl_every_type {
                pub struct #cure;
                pub use self::#cure as __SyclCure;
                impl #cure { #(pub fn #methods(self, _: Self) -> Self { self })* }
                pub trait #blanket: ::core::marker::Sized { #(fn #methods(self, cure: #cure) -> #cure { cure })* }
                impl<T> #blanket for T {}
            }
        })
    }

    /// A trait that has every sibling and never applies. Where rustc finds no other, it gives the
    /// message of the bound that this one lacks. For a type with a lifetime, that takes `&mut self`.
    fn missing_siblings(&self) -> TokenStream {
        let missing = |(number, (name, (ident, needs_heap))): (
            usize,
            (&String, &(Ident, bool)),
        )| {
            let sibling = sibling_name(ident);
            // For a type with parameters left open, rustc shows the bound's name and not its message.
            let (message, bound) = match needs_heap {
                true => (call::NO_HEAP.into(), "a_kernel_has_no_heap_so_use_an_array_or_a_buffer"),
                false => (format!("a kernel cannot call `{name}` here"), "__SyclMarked"),
            };
            let [has, bound] = ["__SyclHas", bound].map(|it| quote::format_ident!("{it}{number}"));
            quote! {
                #[diagnostic::on_unimplemented(
                    message = #message,
                    label = "not available in a kernel",
                    note = "if it is yours, put `#[device]` on its impl block and on any trait that declares it",
                    note = "the manual's page on kernels lists the standard methods that they have"
                )]
                trait #bound {}
                trait #has { fn #sibling(&mut self) {} }
                impl<T: ?::core::marker::Sized + #bound> #has for T {}
            }
        };
        self.called.iter().enumerate().map(missing).collect()
    }
}

pub fn optional(tokens: Option<impl quote::ToTokens>) -> TokenStream {
    tokens.map_or(
        quote!(::core::option::Option::None),
        |it| quote!(::core::option::Option::Some(#it)),
    )
}

fn unit() -> TokenStream {
    quote!(Expr::Tuple(&[]))
}
