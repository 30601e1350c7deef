//! Translates a function into its twin.
//!
//! The twin has three parts. The *tree* is the function's syntax, as data. The *copy* is the function's body
//! again, with *slots* wrapped around some expressions; it never runs, and rustc infers each slot's type exactly as
//! it infers the function's. The *facts* are what those types tell: which number a literal is, what a call calls,
//! and so on. The tree refers to a fact by its index.
//!
//! Each method of [`Translator`] changes a piece of the copy in place, and returns that piece's tree. So any
//! question about an expression's syntax must be asked before it is translated. A slot must never change what rustc
//! infers, and slots are most of a twin's cost to compile, so none is added where syntax gives the answer.

mod assignment;
mod call;
mod closure;
mod coercion;
mod constant;
mod control;
mod encoding;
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
mod slots;
mod variant;

use std::collections::BTreeMap;

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{
    Attribute, Block, Error, FnArg, Ident, Pat, ReceiverKind, Result, Safety, Signature, Type,
    parse_quote,
};

use crate::device::Bounds;
use crate::syntax::{has_impl_trait, has_own_parameters, input_type, refuse, result_type};
use crate::{dispatcher_name, hidden, numbers, profile, sibling_name};
use closure::{Assignments, OpenClosure};
pub use constant::fixed_constants;
pub use expression::{last_name, member_name};
use hint::Hint;
use names::Names;
use slots::Slots;

/// What the function is inside, which decides what some paths mean.
#[derive(Clone, Default)]
pub struct Surroundings {
    /// The generics of the enclosing impl, whose bounds may lead to operators that need registering.
    pub generics: syn::Generics,
    /// How the enclosing impl spells `Self`.
    pub self_type: String,
    /// Whether the function is in no impl or trait.
    pub is_free: bool,
    /// Whether the enclosing impl, if there is one, is known to have no type parameter.
    pub is_concrete: bool,
    pub type_parameters: Vec<Ident>,
    /// The types in the enclosing bounds on which a constant may depend without naming them. See
    /// `constant::inferable_types`.
    pub inferable_types: Vec<TokenStream>,
    /// The constants of `Self` that are known to depend on no type.
    pub fixed_constants: Vec<Ident>,
}

impl Surroundings {
    /// For a function that is in no impl or trait.
    pub fn free() -> Self {
        Self { is_free: true, is_concrete: true, ..Self::default() }
    }

    /// For a function in an impl with these generics, of which nothing else is known.
    pub fn with(generics: &syn::Generics) -> Self {
        Self {
            generics: generics.clone(),
            type_parameters: constant::type_parameters(generics),
            inferable_types: constant::inferable_types(generics),
            ..Self::default()
        }
    }

    /// For a default method. In `trait Scale<F>`, `Self` has the bound `Scale<F>`, so `Self::NAME` may depend on
    /// `F`.
    pub fn of_trait(generics: &syn::Generics) -> Self {
        let (mut this, names) = (Self::with(generics), generics.type_params().map(|it| &it.ident));
        this.inferable_types.push(quote!(#(#names,)*));
        // A default method registers operators only for its own bounds, and not for the trait's.
        Self { generics: syn::Generics::default(), ..this }
    }
}

/// A method or an associated function whose sibling the copy calls.
struct Sibling {
    name: Ident,
    /// Whether the callee seems to allocate, as `Vec::new` does. If it has no sibling, the error then says
    /// that a kernel has no heap.
    needs_heap: bool,
    /// Whether the callee is called with a receiver, as `x.name()`.
    is_method: bool,
    /// Whether such a receiver may be a `dyn` object.
    may_be_virtual: bool,
}

/// The state of one function's translation.
#[derive(Default)]
pub struct Translator {
    /// Whether the function is the library's, which gets only a tree, with no copy and no facts.
    is_library: bool,
    surroundings: Surroundings,
    names: Names,
    slots: Slots,
    facts: Vec<TokenStream>,
    /// Statements for the start of the innermost block's copy.
    hoisted: TokenStream,
    siblings: BTreeMap<String, Sibling>,
    /// The slot of one call of each callee that is likely `#[device]`. The twin refers to those callees'
    /// twins directly, for the reason that `Slot::twin` gives.
    callees: BTreeMap<String, Ident>,
    /// The fact of each probe that asks whether a trait is in the function's scope.
    scopes: BTreeMap<String, usize>,
    /// The fact of each type parameter that a constant may depend on.
    parameter_facts: BTreeMap<Ident, usize>,
    /// The tree's `CallSite`s.
    sites: Vec<TokenStream>,
    /// Statements that ask rustc about the variants in the latest pattern.
    variant_probes: TokenStream,
    /// The assignments in the whole function, closures included.
    assignments: Assignments,
    has_closure: bool,
    may_have_open_float: bool,
    closure: Option<OpenClosure>,
    /// How many `break`s so far have a value that may be coerced. If this count grows during a loop's body,
    /// the loop needs a fact for its type.
    coerced_breaks: usize,
    line: usize,
    is_generic: bool,
    is_unsafe: bool,
}

/// The variable that holds the slot for a parameter's type.
pub fn parameter_slot(index: usize) -> Ident {
    hidden(&format!("parameter{index}"))
}

/// Statements that declare each [`parameter_slot`] from the type that the signature gives it.
pub fn parameter_slots(signature: &Signature) -> TokenStream {
    let (slots, types) = ((0..).map(parameter_slot), signature.inputs.iter().map(input_type));
    quote!(#(let #slots = __sycl::Slot::<#types>::NEW;)*)
}

/// The variable that holds the slot for the type behind a returned `impl Trait`.
pub fn opaque_slot() -> Ident {
    hidden("opaque")
}

/// The body of a twin, which evaluates to a `TwinResult`. It needs in scope `__sycl`, the registry under its hidden
/// name, each [`parameter_slot`], and for an `impl Trait` result the [`opaque_slot`].
pub fn statements(
    signature: &Signature,
    body: &Block,
    surroundings: &Surroundings,
) -> Result<TokenStream> {
    let body = &items::without_outer_impls(body);
    let mut translator = Translator::new(signature, surroundings);
    translator.is_generic = may_be_generic(signature, surroundings);
    let parameters = Vec::from_iter((0..signature.inputs.len()).map(parameter_slot));
    translator.facts.extend(parameters.iter().map(|slot| quote!(#slot.ty())));
    let written = result_type(signature);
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
    let (slots, unpacking) = (translator.slots.declarations(), translator.slots.unpacking());
    let tree = encoding::encoded(&origin(signature), tree);
    let (facts, missing) = (&translator.facts, translator.missing_siblings());
    let (slot_type, dispatchers) =
        (slot_type(signature, body, surroundings), translator.direct_dispatchers());
    let (every_type, registry) = (translator.methods_of_every_type(), hidden("registry"));
    let registrations = Bounds::of([&surroundings.generics, &signature.generics]).registrations();
    let callees = translator.callees.values();
    let direct_calls = (callees.len() > 0)
        .then(|| quote!(if __sycl::is_false() { #(let _ = #callees.twin()(#registry);)* }));
    // The macro's own span lets this `unsafe` pass `#![forbid(unsafe_code)]`.
    Ok(quote! {
        #registrations
        use __sycl::siblings::*;
        #missing
        #dispatchers
        #every_type
        static __SYCL_BODY: __sycl::tree::EncodedBody = #tree;
        #slot_type
        #slots
        #(let #parameters: __SyclSlot<_> = #parameters;)*
        #copy
        #unpacking
        #direct_calls
        unsafe { __sycl::function(&__SYCL_BODY, &[#(#facts),*], #registry) }
    })
}

fn may_be_generic(signature: &Signature, surroundings: &Surroundings) -> bool {
    !surroundings.is_concrete
        || !signature.generics.params.is_empty()
        || has_own_parameters(signature)
        || has_impl_trait(&result_type(signature))
}

/// Declares `__SyclSlot`, the type of the twin's slots. Where it can, it goes through `TypeChecked`, which
/// keeps rustc from reporting the function's type errors again in the twin. `TypeChecked` needs an unchanged
/// copy of the body, whose errors rustc merges with the function's. That copy is in an inner function, which
/// cannot use outer generics or `Self`, so generic functions and methods get a plain `Slot`.
fn slot_type(signature: &Signature, body: &Block, surroundings: &Surroundings) -> TokenStream {
    if !surroundings.is_free || may_be_generic(signature, surroundings) {
        return quote! { use __sycl::Slot as __SyclSlot; };
    }
    let (inputs, result) = (&signature.inputs, result_type(signature));
    let safety = matches!(signature.safety, Safety::Unsafe(_)).then(|| quote!(unsafe));
    quote! {
        fn __sycl_typed() -> impl ::core::marker::Sized {
            let _ = |#inputs| -> #result { __sycl::never(); #safety #body };
        }
        type __SyclSlot<T> = <__sycl::TypeChecked<{ __sycl::size_of_result(__sycl_typed) }> as __sycl::HasSlots>::Slot<T>;
    }
}

/// The `EncodedBody` of one of the library's functions.
pub fn library_tree(signature: &Signature, body: &Block) -> Result<TokenStream> {
    let translator = Translator::new(signature, &Surroundings::default());
    let (tree, ..) = Translator { is_library: true, ..translator }.function(signature, body)?;
    Ok(encoding::encoded(&origin(signature), tree))
}

/// The fields of a `Body` that say where the function is.
fn origin(signature: &Signature) -> TokenStream {
    let source =
        quote_spanned!(signature.ident.span()=> file: ::core::file!(), line: ::core::line!());
    quote!(source: __sycl::tree::Source { #source }, module: ::core::module_path!())
}

/// The line of `at`, for a tree. Inside a macro's expansion, that is the line of the macro's call.
fn line(at: Span) -> TokenStream {
    quote_spanned!(at=> { ::core::line!() })
}

/// Refuses `#[cfg]` inside the function. An attribute macro sees the body before rustc removes the disabled
/// code, so the tree would keep that code.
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

impl Translator {
    fn new(signature: &Signature, outer: &Surroundings) -> Self {
        let (mut surroundings, own) = (outer.clone(), &signature.generics);
        surroundings.type_parameters.splice(..0, own.type_params().map(|it| it.ident.clone()));
        surroundings.inferable_types.extend(constant::inferable_types(own));
        let line = signature.ident.span().unwrap().line();
        let is_unsafe = matches!(signature.safety, Safety::Unsafe(_));
        Self { surroundings, line, is_unsafe, ..Self::default() }
    }

    /// The fields of the `Body` other than its [`origin`], and the copy's parameters and body.
    fn function(
        &mut self,
        signature: &Signature,
        body: &Block,
    ) -> Result<(TokenStream, Vec<Pat>, TokenStream)> {
        if let Some(token) = &signature.asyncness {
            return refuse(token, "kernel code cannot be `async`");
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
            let hint = Hint::of_type(&input_type(input));
            trees.push(self.parameter(&mut pattern, hint, &mut bindings)?);
            patterns.push(pattern);
        }
        self.note_origin(0, true);
        self.has_closure = closure::has_closure(body);
        self.may_have_open_float = call::may_have_open_float(body.to_token_stream());
        let mut body = body.clone();
        let expr = self.block(&mut body)?;
        let name = signature.ident.unraw().to_string();
        let (locals, hoisted, sites) = (self.names.all(), &self.hoisted, &self.sites);
        let overflow_checks = profile::overflow_checks();
        let tree = quote! {
            name: #name,
            overflow_checks: { #overflow_checks },
            locals: &[#(#locals),*],
            receiver: Receiver::#receiver,
            parameters: &[#(#trees),*],
            expr: #expr,
            calls: &[#(#sites),*],
        };
        Ok((tree, patterns, quote!(#hoisted #bindings #body)))
    }

    fn slot(&mut self, at: Span) -> Ident {
        self.slots.add(at)
    }

    fn fact(&mut self, fact: TokenStream) -> usize {
        self.facts.push(fact);
        self.facts.len() - 1
    }

    /// Adds a fact as `fact` does, and returns the tree's `FactId` for it. The library's functions have no
    /// facts, so there the result is `None`.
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
        let line = line(at);
        Ok(quote!(Expr::At(#line, &#tree)))
    }

    /// Declares `__SyclDispatch`, the wrapper around a receiver on which the copy calls dispatchers. If the
    /// receiver is not a `dyn` object, the wrapper's own dispatchers apply, and return the receiver. For an
    /// object, rustc's lookup follows `Deref` to the dispatcher in the object's trait.
    fn direct_dispatchers(&self) -> TokenStream {
        let methods = Vec::from_iter(self.siblings.iter().filter(|it| it.1.may_be_virtual));
        let dispatchers = methods.iter().map(|it| dispatcher_name(&it.1.name));
        let receivers = methods.iter().map(|it| match numbers::is_of_any_number(it.0) {
            true => quote!(__sycl::FloatReceiver<__T>),
            false => quote!(__T),
        });
        let (any, both) = (quote!(?::core::marker::Sized), quote!(<__T, __Core>));
        if methods.is_empty() {
            return quote!();
        }
        quote! {
            struct __SyclDispatch<__T: #any, __Core: #any>(__sycl::Peeled #both);
            impl<__T: #any, __Core: #any + __sycl::SizedOrDeviceTrait> __SyclDispatch #both {
                #(fn #dispatchers(&self) -> &#receivers { __sycl::never() })*
            }
            impl<__T: #any, __Core: #any> ::core::ops::Deref for __SyclDispatch #both {
                type Target = __Core;
                fn deref(&self) -> &__Core { __sycl::never() }
            }
        }
    }

    /// Declares a trait that gives every type a method of each name that the function calls.
    /// `staging::lookup` uses the trait to detect methods that have no sibling. Rustc's error then shows the
    /// name of the trait, or of the methods' argument type, so both names are worded as advice.
    fn methods_of_every_type(&self) -> Option<TokenStream> {
        let methods = self.siblings.values().filter(|it| it.is_method);
        let methods = Vec::from_iter(methods.map(|it| &it.name));
        let blanket = quote!(put_device_on_the_other_trait_and_its_impl);
        let advice = quote!(put_device_on_the_impl_that_has_this_method);
        (!methods.is_empty()).then(|| quote! {
            mod __sycl_every_type {
                pub struct #advice;
                pub use self::#advice as __SyclHelp;
                impl #advice { #(pub fn #methods(self, _: Self) -> Self { self })* }
                pub trait #blanket: ::core::marker::Sized { #(fn #methods(self, advice: #advice) -> #advice { advice })* }
                impl<T> #blanket for T {}
            }
        })
    }

    /// Declares a trait for each sibling that the copy calls, under a bound that no type has. If rustc finds no real
    /// sibling, it reports that bound's message in place of "no method named `__kernel_..`". The method takes `&mut
    /// self`, since otherwise a type with a lifetime does not get the message.
    fn missing_siblings(&self) -> TokenStream {
        let missing = |(number, (name, called)): (usize, (&String, &Sibling))| {
            let sibling = sibling_name(&called.name);
            // If the type's parameters are not inferred yet, rustc shows the bound's name and not its
            // message. So the name carries the advice about the heap too.
            let (message, bound) = match called.needs_heap {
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
        self.siblings.iter().enumerate().map(missing).collect()
    }
}

pub fn optional(tokens: Option<impl quote::ToTokens>) -> TokenStream {
    tokens.map_or_else(none, |it| quote!(::core::option::Option::Some(#it)))
}

fn none() -> TokenStream {
    quote!(::core::option::Option::None)
}

fn unit() -> TokenStream {
    quote!(Expr::Tuple(&[]))
}
