//! Calls of functions, methods and values.
//!
//! Each function that a kernel can call has a hidden *sibling* with the same parameters, whose result's type leads
//! to its twin. Rustc finds a sibling just as it finds the function.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, ExprPath, Ident, ItemUse, Lit, PathArguments, PathSegment, Result};

use super::coercion::coerce;
use super::expression::{is_lower_case, last_name, scalar_named};
use super::hint::Hint;
use super::{Sibling, Translator, optional};
use crate::library_names::{is_commonly_standard, stand_in, takes_references};
use crate::numbers::{NOT_OF_FLOAT, OF_BYTES, OF_HALVES, is_among};
use crate::syntax::may_have_token;
use crate::{dispatcher_name, hidden, numbers, sibling_name};

/// The standard functions that are in the prelude, and so need no import.
const IN_PRELUDE: [&str; 3] = ["drop", "size_of", "align_of"];

/// The standard traits' methods whose siblings, for a call by path, are in a trait of the same name in `by_path`.
const BY_PATH: &str = "TryFrom::try_from TryInto::try_into Default::default From::from Into::into \
    Add::add Sub::sub Mul::mul Div::div Rem::rem Neg::neg Not::not BitAnd::bitand \
    BitOr::bitor BitXor::bitxor";

/// The standard traits' methods that need no sibling when called by path, because the library finds them by name.
/// All of `Iterator`'s are treated so too.
const BY_NAME: &str = "Clone::clone Ord::cmp Ord::min Ord::max Ord::clamp PartialOrd::partial_cmp \
    IntoIterator::into_iter";

/// The most arguments that `SiblingOf` has an impl for.
const MAX_LINKED_ARGUMENTS: usize = 20;

/// Methods that the library has for any type, so that a call of one is never virtual, even on a `dyn` object.
const OF_ANY_TYPE: [&str; 6] = ["clone", "cmp", "partial_cmp", "into_iter", "into", "try_into"];

const HEAP_METHODS: [&str; 4] = ["collect", "to_vec", "to_string", "to_owned"];

const HEAP_TYPES: [&str; 8] =
    ["Vec", "Box", "String", "Rc", "Arc", "VecDeque", "HashMap", "BTreeMap"];

pub const NO_HEAP: &str = "a kernel has no heap: use an array, or pass a buffer as a parameter";

/// The segment before the last, if it names a type or a trait and not a module.
fn owner(path: &ExprPath) -> Option<String> {
    if let Some(qself) = &path.qself {
        return Some(qself.ty.to_token_stream().to_string());
    }
    let segment = path.path.segments.iter().nth_back(1)?;
    let name = segment.ident.to_string();
    let is_type = !is_lower_case(&name)
        || scalar_named(&name).is_some()
        || matches!(&*name, "bool" | "char" | "f16" | "bf16" | "i128" | "u128")
        || !segment.arguments.is_none();
    is_type.then_some(name)
}

/// If `method` has the name of an operator's, an expression whose type tells whether its trait is in scope.
fn operator_probe(method: &Ident) -> Option<TokenStream> {
    let at = method.span();
    match &*method.unraw().to_string() {
        "add" | "sub" | "mul" | "div" | "rem" => {
            Some(quote_spanned!(at=> __sycl::OperatorProbe.#method(())))
        }
        "neg" => Some(quote_spanned!(at=> __sycl::OperatorProbe.neg())),
        _ => None,
    }
}

/// If the library's version of `method` belongs to a trait that needs importing, such as `Add` or `Float`, an
/// expression whose type tells whether that trait is in scope.
fn scope_probe(method: &Ident, receiver: Hint) -> Option<TokenStream> {
    let name = method.unraw().to_string();
    let is_of_floats = receiver == Hint::Unknown
        && numbers::is_inherent("f32", &name)
        && !is_among(&[OF_HALVES], &name);
    match is_of_floats || matches!(&*name, "to_f32" | "to_f64") {
        true => Some(quote!(0_f32.__is_float_in_scope())),
        false => operator_probe(method),
    }
}

/// Whether the tokens have a float literal without a suffix, or a macro that may expand to such a literal.
/// Only then can a float's type be *open*, meaning that rustc has not yet chosen `f32` or `f64`.
pub fn may_have_open_float(tokens: TokenStream) -> bool {
    may_have_token(tokens, &|token| {
        let TokenTree::Literal(literal) = token else { return false };
        matches!(Lit::new(literal.clone()), Lit::Float(it) if it.suffix().is_empty())
    })
}

/// A statement that refuses a library method on a number whose type rustc has not settled yet. `called` is the
/// variable with the sibling's result. `staging::receiver` says why.
fn open_number_check(
    name: &str,
    may_have_open_float: bool,
    called: &Ident,
    at: Span,
) -> Option<TokenStream> {
    let without_float = quote!(__sycl::InScope::<false>);
    let (scope, number) = match name {
        "to_le_bytes" | "to_be_bytes" | "to_ne_bytes" => (without_float, quote!(__number)),
        _ if !may_have_open_float => return None,
        _ if is_among(&[NOT_OF_FLOAT], name) => (without_float, quote!(__float)),
        _ if numbers::is_inherent("f32", name) => {
            (quote!(0_f32.__is_float_in_scope()), quote!(__float))
        }
        _ => return None,
    };
    Some(quote_spanned!(at=> {
        use __sycl::OpenNumber as _;
        #scope.expect_type(#called.#number().to_ne_bytes());
    }))
}

/// Whether the last two segments are one of the list's `Trait::method`s.
fn ends_in(list: &str, path: &ExprPath) -> bool {
    let Some(before) = path.path.segments.iter().nth_back(1) else { return false };
    is_among(&[list], &format!("{}::{}", before.ident, last_name(&path.path)))
}

/// Wraps `expression` in nested blocks, each of which starts with one of `imports`. The first import is in
/// the outermost block.
fn with_imports<'a>(
    imports: impl IntoIterator<Item = &'a ItemUse, IntoIter: DoubleEndedIterator>,
    expression: TokenStream,
) -> TokenStream {
    imports.into_iter().rfold(expression, |inner, import| quote!({ #import #inner }))
}

/// A tuple type with `count` inferred fields, such as `(_, _)`, or just `_` if the count is unknown.
pub fn unknown_types(count: Option<usize>) -> TokenStream {
    count.map(|count| vec![quote!(_); count]).map_or(quote!(_), |each| quote!((#(#each,)*)))
}

impl Translator {
    /// The tree's `Target`, for the call whose result is in `slot`.
    fn target(&mut self, form: TokenStream, name: &str, slot: &Ident, at: Span) -> TokenStream {
        let callee = self.call_site(quote!((&#slot).__callee()), name, at);
        quote!(Target { form: CallForm::#form, name: #name, callee: #callee })
    }

    /// Adds a call to the function's list of call sites. `fact` is the expression for the fact that
    /// identifies the callee. Returns the tree's `FactId` for that fact.
    fn call_site(&mut self, fact: TokenStream, name: &str, at: Span) -> TokenStream {
        let fact = (!self.is_library).then(|| self.fact(fact));
        let line = super::line(at);
        self.sites
            .extend(fact.map(|fact| quote!(CallSite { fact: #fact, name: #name, line: #line })));
        optional(fact)
    }

    /// Notes that the copy calls the sibling of `name`.
    fn sibling(&mut self, name: &Ident) -> &mut Sibling {
        let new = Sibling {
            name: name.clone(),
            needs_heap: false,
            is_method: false,
            may_be_virtual: false,
        };
        self.siblings.entry(name.unraw().to_string()).or_insert(new)
    }

    /// Whether the path names a standard trait's method, or a number's inherent one. `f32::abs` must be recognised
    /// here, because `f32::__kernel_abs` could find the sibling of a user's trait, which the real path passes over.
    fn is_standard_path(&self, path: &ExprPath) -> bool {
        if ends_in(BY_NAME, path)
            || path.path.segments.iter().nth_back(1).is_some_and(|it| it.ident == "Iterator")
        {
            return true;
        }
        let owner =
            owner(path).filter(|_| path.qself.as_ref().is_none_or(|qself| qself.position == 0));
        let owner = owner
            .map(|name| if name == "Self" { self.surroundings.self_type.clone() } else { name });
        let number = owner.filter(|name| scalar_named(name).is_some());
        let name = last_name(&path.path);
        number.is_some_and(|number| {
            numbers::is_inherent(&number, &name) || is_among(&[OF_BYTES], &name)
        })
    }

    /// The expression that names the sibling of the function at `path`.
    fn sibling_path(&mut self, path: &ExprPath) -> TokenStream {
        if self.is_standard_path(path) {
            return quote!(__sycl::StandardFunction::__kernel);
        }
        let stand_in = stand_in(&path.path, self.is_unsafe);
        let (owner, is_by_path, mut path, at) =
            (owner(path), ends_in(BY_PATH, path), path.clone(), path.span());
        let last = path.path.segments.last_mut().expect("a path has a segment");
        if is_by_path {
            let sibling = sibling_name(&last.ident);
            let PathSegment { ident, arguments } =
                &path.path.segments[path.path.segments.len() - 2];
            let this = path.qself.as_ref().map_or(quote!(_), |qself| qself.ty.to_token_stream());
            let has_own =
                ident == "Default" || ident == "Neg" || ident == "Not" || !arguments.is_none();
            let arguments = if has_own { quote!(#arguments) } else { quote!(<_>) };
            return quote_spanned!(at=> <#this as __sycl::by_path::#ident #arguments>::#sibling);
        } else if let Some(owner) = owner {
            self.sibling(&last.ident).needs_heap |= HEAP_TYPES.contains(&&*owner);
            last.ident = sibling_name(&last.ident);
            return path.into_token_stream();
        }
        let mut arguments = std::mem::replace(&mut last.arguments, PathArguments::None);
        let (name, mut fallback) = (last.ident.clone(), quote!(NotDevice));
        let is_standard = stand_in.is_some();
        if let Some(stand_in) = stand_in {
            (fallback, arguments) = (stand_in, PathArguments::None);
        }
        // The general form below has `use name`, which rustc calls ambiguous if a block's item hides an outer one.
        // So a name that a block may declare or import, or that is in the prelude, is resolved without a `use`.
        if path.path.is_ident(&name) {
            let (imports, is_marked) = (self.names.imports(&name), self.names.is_marked(&name));
            if is_marked == Some(false) {
                return quote_spanned!(at=> __sycl::#fallback::__kernel);
            } else if is_marked == Some(true) || !is_standard && !imports.is_empty() {
                return quote_spanned!(at=> #name::__kernel #arguments);
            } else if !imports.is_empty() || IN_PRELUDE.iter().any(|known| name == known) {
                // An import that spells the name hides the module's function, and so must hide its struct.
                let outer = (!self.names.is_imported_by_name(&name))
                    .then(|| quote_spanned!(at=> use self::*;));
                let sibling = with_imports(imports, quote_spanned!(at=> #name::__kernel));
                return quote_spanned!(at=> { type #name = __sycl::#fallback; { #outer #sibling } });
            }
        }
        // `use path as X` imports only the namespaces in which `path` exists. A marked function has a struct of its
        // name, which then hides the outer alias `X`. For any other function `X::__kernel` means the fallback.
        let sibling = quote_spanned!(at=> __SyclCallee::__kernel #arguments);
        quote_spanned!(at=> { type __SyclCallee = __sycl::#fallback; { use #path as __SyclCallee; #sibling } })
    }

    /// Translates a path to a function, and returns the tree's `Target`. The copy still evaluates to the real
    /// function, and links it to its sibling. `count` is the number of arguments, if the path is being called.
    pub(super) fn function_value(
        &mut self,
        expression: &mut Expr,
        count: Option<usize>,
    ) -> TokenStream {
        let Expr::Path(path) = &*expression else { unreachable!("the caller has looked") };
        let (name, at) = (last_name(&path.path), path.span());
        let form = if owner(path).is_some() { quote!(Associated) } else { quote!(Free) };
        let is_standard = self.is_standard_path(path)
            || owner(path).is_none() && stand_in(&path.path, self.is_unsafe).is_some();
        let (sibling, slot) = (self.sibling_path(path), self.slot(at));
        if !is_standard {
            self.callees.insert(path.to_token_stream().to_string(), slot.clone());
        }
        *expression = Expr::Verbatim(match count {
            Some(count) if !is_standard && (self.is_unsafe || count > MAX_LINKED_ARGUMENTS) => {
                let (real, beside) = (hidden("real"), hidden("sibling"));
                let types = Vec::from_iter((0..count).map(|_| self.slot(at)));
                let arguments = quote!(#(#types.get()),*);
                quote_spanned!(at=> ({
                    let (#real, #beside) = (#path, #sibling);
                    #slot.link_calls((#real, #real(#arguments)), (#beside, #beside(#arguments)))
                }))
            }
            _ => {
                let arguments = unknown_types(count);
                quote_spanned!(at=> #slot.link::<#arguments, _, _>(#path, #sibling).get())
            }
        });
        self.target(form, &name, &slot, at)
    }

    /// Handles a variable's name that may instead mean a function which one of `imports` brings in. Returns
    /// the tree's `Target` for that function, and an expression for the slot of whatever the name means.
    pub(super) fn imported_function(
        &mut self,
        name: &Ident,
        imports: &[ItemUse],
    ) -> (TokenStream, TokenStream) {
        let (at, slot) = (name.span(), self.slot(name.span()));
        let sibling = with_imports(imports, quote!(#name::__kernel));
        let link = quote_spanned!(at=> #slot.link::<_, _, _>(#name, { type #name = __sycl::MaybeFunction; #sibling }));
        (self.target(quote!(Free), &name.unraw().to_string(), &slot, at), link)
    }

    pub(super) fn call(&mut self, expression: &mut Expr, at: Span) -> Result<TokenStream> {
        let Expr::Call(call) = expression else { unreachable!("the caller has looked") };
        let name = call.func.to_token_stream().to_string();
        let is_own_closure = matches!(&*call.func, Expr::Path(path)
            if path.path.get_ident().is_some_and(|name| self.names.is_closure(name)));
        let (written, count) = ((*call.func).clone(), call.args.len());
        let local = self.local(&mut call.func);
        let (None, Expr::Path(path)) = (&local, &*call.func) else {
            let function = local.map_or_else(|| self.expr(&mut call.func), Ok)?;
            let (slot, called) = (self.slot(at), &call.func);
            *call.func = Expr::Verbatim(quote_spanned!(at=> (*#slot.lend(&(#called)))));
            self.call_site(quote!(#slot.ty()), if name.contains(' ') { "(..)" } else { &name }, at);
            let arguments = call.args.iter_mut().map(|argument| self.coerced(argument));
            let arguments = arguments.collect::<Result<Vec<_>>>()?;
            let result = (!is_own_closure && !self.is_library).then(|| self.own_type(expression));
            let kind = self.callee_kind(&written, count, &slot);
            let is_mutable = self.is_called_mutably(&written, count, &slot);
            let tree = quote!(Expr::Apply {
                callee: &#function, arguments: &[#(#arguments),*], kind: CalleeKind::#kind, is_mutable: #is_mutable
            });
            return Ok(coerce(tree, result));
        };
        let (path, name) = (path.clone(), last_name(&path.path));
        if !is_lower_case(&name) {
            let tree;
            (*expression, tree) = self.construct(call, &path)?;
            return Ok(tree);
        }
        let has_types = path.path.segments.iter().any(|segment| !segment.arguments.is_none());
        // The sibling of a standard path does not tell the type of its first argument.
        let need_types = takes_references(&name) || has_types || self.is_standard_path(&path);
        let arguments = self.arguments(&name, &mut call.args, need_types)?;
        if self.is_library {
            return Ok(crate::library::call(&path.path, &arguments));
        }
        let target = self.function_value(&mut call.func, Some(arguments.len()));
        Ok(quote!(Expr::Call(#target, &[#(#arguments),*])))
    }

    /// Asks whether a trait is in scope, with a `probe` from `scope_probe`. Returns any statement that the
    /// copy needs, and the fact of the answer. Unless an enclosing block has imports, one answer serves the
    /// whole function.
    fn ask_scope(&mut self, probe: TokenStream, at: Span) -> (TokenStream, Option<usize>) {
        if self.names.has_imports() {
            let slot = self.slot(at);
            return (quote!(#slot.value(#probe);), Some(self.fact(quote!(#slot.answer()))));
        }
        let known = self.scopes.get(&probe.to_string()).copied();
        let fact = known.unwrap_or_else(|| self.fact(quote!(__sycl::Slot::of(&#probe).answer())));
        self.scopes.insert(probe.to_string(), fact);
        (quote!(), Some(fact))
    }

    pub(super) fn method_call(&mut self, expression: &mut Expr, at: Span) -> Result<TokenStream> {
        let Expr::MethodCall(call) = expression else { unreachable!("the caller has looked") };
        let name = call.method.unraw().to_string();
        let hint = self.hint(&call.receiver);
        let may_be_object = hint == Hint::Unknown && !OF_ANY_TYPE.contains(&&*name);
        let need_types =
            call.turbofish.is_some() || hint != Hint::NUMBER && takes_references(&name);
        let receiver = self.expr(&mut call.receiver)?;
        let arguments =
            [vec![receiver], self.arguments(&name, &mut call.args, need_types)?].concat();
        let (noted, sibling) = (self.sibling(&call.method), sibling_name(&call.method));
        noted.is_method = true;
        noted.needs_heap |= HEAP_METHODS.contains(&&*name);
        noted.may_be_virtual |= may_be_object;
        // Only generic code needs a fact about the receiver, and so a slot that is declared outside the copy.
        // In other code the slot is declared inside the copy, where it compiles faster, since rustc checks no
        // borrows there.
        let (slot, first) = (self.slot(at), super::slots::first_slot());
        let of_receiver = if self.is_generic { self.slot(at) } else { hidden("receiver") };
        let declaration = (!self.is_generic).then(|| quote!(let #of_receiver = #first.another();));
        let (receiver, turbofish, rest) = (&call.receiver, &call.turbofish, &call.args);
        let receiver = if may_be_object {
            let dispatcher = dispatcher_name(&call.method);
            quote_spanned!(at=> (*__SyclDispatch(__sycl::peeler(&(#receiver)).__peel(#of_receiver)).#dispatcher()))
        } else if numbers::is_of_any_number(&name) {
            quote_spanned!(at=> #of_receiver.wrapped(&(#receiver)))
        } else {
            quote_spanned!(at=> (*#of_receiver.unwrapped(&(#receiver))))
        };
        let receiver = match operator_probe(&call.method) {
            Some(probe) => quote_spanned!(at=> (*#probe.operand(&#receiver))),
            None => receiver,
        };
        let (asking, is_in_scope) = match scope_probe(&call.method, hint) {
            Some(probe) if !self.is_library => self.ask_scope(probe, at),
            _ => (quote!(), None),
        };
        if !is_commonly_standard(&name) {
            self.callees.insert(format!(".{name}"), slot.clone());
        }
        let (method, [called, step]) = (&call.method, ["called", "step"].map(hidden));
        let check = open_number_check(&name, self.may_have_open_float, &called, at);
        *expression = Expr::Verbatim(quote_spanned!(at=> ({
            #declaration
            #asking
            let #called = #receiver.#sibling #turbofish (#rest);
            let #step = #called.lookup(#slot, #of_receiver);
            __sycl::a_kernel_cannot_call_a_method_without_device!(#method #step);
            #check
            #called.result()
        })));
        let is_named =
            self.is_generic.then(|| self.fact(quote!(__sycl::holds((&#of_receiver).__is_named()))));
        let [is_named, is_in_scope] = [is_named, is_in_scope].map(optional);
        let form = quote!(Method { is_named: #is_named, is_in_scope: #is_in_scope });
        let target = self.target(form, &name, &slot, at);
        Ok(quote!(Expr::Call(#target, &[#(#arguments),*])))
    }
}
