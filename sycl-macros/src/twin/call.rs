//! Calls and closures.
//!
//! Each function that a kernel can call has a hidden *sibling* with the same parameters, whose
//! result's type leads to its twin. Rustc finds a sibling just as it finds the function.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Error, Expr, ExprPath, Ident, ItemUse, PathArguments, Result};

use super::expression::{is_lower_case, last_name, scalar_named};
use super::hint::Hint;
use super::{Translator, optional};
use crate::{sibling_name, way_name};

/// The standard library's free functions that kernels have.
const STANDARD_FUNCTIONS: [&str; 8] =
    ["from_fn", "swap", "replace", "min", "max", "zip", "drop", "identity"];

/// These take no argument, so the host can call them.
const CONSTANT_FUNCTIONS: [&str; 2] = ["size_of", "align_of"];

/// A path through one of these has its sibling in a trait of ours.
const CONVERSION_TRAITS: [&str; 5] = ["TryFrom", "TryInto", "Default", "From", "Into"];

/// A path through one of these is the library's by its name.
const STANDARD_TRAITS: [&str; 11] = [
    "Add",
    "Sub",
    "Mul",
    "Div",
    "Rem",
    "Neg",
    "Clone",
    "Ord",
    "PartialOrd",
    "Iterator",
    "IntoIterator",
];

/// An unsized receiver has these methods from the library, and not as an object.
const OF_ANY_TYPE: [&str; 4] = ["clone", "cmp", "partial_cmp", "into_iter"];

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
        || matches!(&*name, "bool" | "f16" | "bf16")
        || !segment.arguments.is_none();
    is_type.then_some(name)
}

/// Whether the number type has this method, among those that numeric traits tend to repeat.
fn is_inherent(number: &str, method: &str) -> bool {
    const OF_FLOATS: &str = "abs signum copysign min max clamp mul_add recip floor ceil round trunc fract sqrt cbrt \
        hypot powf powi exp exp2 exp_m1 ln ln_1p log log2 log10 sin cos tan sin_cos asin acos atan atan2 sinh cosh \
        tanh is_nan is_finite is_infinite to_bits from_bits rem_euclid div_euclid";
    const OF_INTEGERS: &str = "pow isqrt abs_diff rem_euclid div_euclid count_ones leading_zeros trailing_zeros \
        rotate_left rotate_right wrapping_add wrapping_sub wrapping_mul checked_add checked_sub checked_mul \
        checked_div saturating_add saturating_sub saturating_mul";
    let lists = match number.chars().next().filter(|_| scalar_named(number).is_some()) {
        Some('f') => [OF_FLOATS, ""],
        Some('i') => [OF_INTEGERS, "abs signum"],
        Some(_) => [OF_INTEGERS, "div_ceil"],
        None => return false,
    };
    lists.iter().flat_map(|list| list.split_whitespace()).any(|name| name == method)
}

/// The segment before the last, which may name a trait.
fn named_trait(path: &ExprPath) -> Option<String> {
    path.path.segments.iter().nth_back(1).map(|segment| segment.ident.to_string())
}

impl Translator<'_> {
    /// The tree's `Target`, for the call whose result is in `slot`.
    fn target(&mut self, form: TokenStream, name: &str, slot: &Ident, at: Span) -> TokenStream {
        let callee = self.call_site(quote!((&#slot).__callee()), name, at);
        quote!(Target { form: CallForm::#form, name: #name, callee: #callee })
    }

    /// Adds a call, which `fact` tells about, to the function's list. Returns the tree's `FactId`.
    fn call_site(&mut self, fact: TokenStream, name: &str, at: Span) -> TokenStream {
        let fact = (!self.is_library).then(|| self.fact(fact));
        let line = quote_spanned!(at=> ::core::line!());
        self.sites
            .extend(fact.map(|fact| quote!(CallSite { fact: #fact, name: #name, line: #line })));
        optional(fact)
    }

    fn sibling(&mut self, name: &Ident) -> Ident {
        self.called.insert(name.unraw().to_string(), name.clone());
        sibling_name(name)
    }

    /// Whether the path is a standard trait's, or a number's inherent method. The second matters where
    /// a trait of the user's has that name too, since siblings have no such priority.
    fn is_standard_path(&self, path: &ExprPath) -> bool {
        if named_trait(path).is_some_and(|name| STANDARD_TRAITS.contains(&&*name)) {
            return true;
        }
        let owner =
            owner(path).filter(|_| path.qself.as_ref().is_none_or(|qself| qself.position == 0));
        let owner = owner
            .map(|name| if name == "Self" { self.surroundings.self_type.clone() } else { name });
        owner.is_some_and(|owner| is_inherent(&owner, &last_name(&path.path)))
    }

    /// The expression that names the sibling of the function at `path`.
    fn sibling_path(&mut self, path: &ExprPath) -> Result<TokenStream> {
        let (mut path, at) = (path.clone(), path.span());
        let owner = owner(&path);
        if owner.as_deref().is_some_and(|owner| HEAP_TYPES.contains(&owner)) {
            return Err(Error::new_spanned(path, NO_HEAP));
        }
        let standard = named_trait(&path).filter(|name| CONVERSION_TRAITS.contains(&&**name));
        let last = path.path.segments.last_mut().expect("a path has a segment");
        if let Some(name) = standard {
            let (sibling, name) =
                (sibling_name(&last.ident), format_ident!("__Sycl{name}", span = at));
            let arguments = &path.path.segments[path.path.segments.len() - 2].arguments;
            let this = path.qself.as_ref().map_or(quote!(_), |qself| qself.ty.to_token_stream());
            let open = if name == "__SyclDefault" || !arguments.is_none() {
                quote!(#arguments)
            } else {
                quote!(<_>)
            };
            return Ok(quote_spanned!(at=> <#this as #name #open>::#sibling));
        } else if owner.is_some() {
            last.ident = self.sibling(&last.ident);
            return Ok(path.into_token_stream());
        }
        let mut arguments = std::mem::replace(&mut last.arguments, PathArguments::None);
        let mut fallback = quote!(NotDevice);
        if STANDARD_FUNCTIONS.iter().any(|name| last.ident == name) {
            (fallback, arguments) = (quote!(StandardFunction), PathArguments::None);
        }
        // `use` imports only the namespaces that exist, so without a sibling the alias remains.
        let sibling = quote_spanned!(at=> __SyclCallee::__kernel #arguments);
        Ok(
            quote_spanned!(at=> { type __SyclCallee = __sycl::#fallback; { use #path as __SyclCallee; #sibling } }),
        )
    }

    /// The `Target` of a path to a function, which stays the real function in the copy.
    pub(super) fn function_value(&mut self, expression: &mut Expr) -> Result<TokenStream> {
        let Expr::Path(path) = &*expression else { unreachable!("the caller has looked") };
        let (name, at) = (last_name(&path.path), path.span());
        let form = if owner(path).is_some() { quote!(Associated) } else { quote!(Free) };
        let sibling = match self.is_standard_path(path) {
            true => quote!(__sycl::StandardFunction::__kernel),
            false => self.sibling_path(path)?,
        };
        let slot = self.slot(at);
        *expression = Expr::Verbatim(quote_spanned!(at=> #slot.link(#path, #sibling).get()));
        Ok(self.target(form, &name, &slot, at))
    }

    /// For a variable's name that the imports may give to a function: that function's `Target`, and
    /// an expression for the slot of whatever the name means.
    pub(super) fn imported_function(&mut self, name: &Ident, imports: &[ItemUse]) -> (TokenStream, TokenStream) {
        let (at, slot) = (name.span(), self.slot(name.span()));
        let sibling = imports.iter().rfold(quote!(#name::__kernel), |inner, import| quote!({ #import #inner }));
        let link = quote_spanned!(at=> #slot.link(#name, { type #name = __sycl::MaybeFunction; #sibling }));
        (self.target(quote!(Free), &name.unraw().to_string(), &slot, at), link)
    }

    pub(super) fn call(&mut self, expression: &mut Expr, at: Span) -> Result<TokenStream> {
        let Expr::Call(call) = expression else { unreachable!("the caller has looked") };
        let name = call.func.to_token_stream().to_string();
        let local = self.local(&mut call.func);
        let (None, Expr::Path(path)) = (&local, &*call.func) else {
            let function = local.map_or_else(|| self.expr(&mut call.func), Ok)?;
            let (slot, called) = (self.slot(at), &call.func);
            *call.func = Expr::Verbatim(quote_spanned!(at=> (*#slot.lend(&(#called)))));
            self.call_site(quote!(#slot.ty()), if name.contains(' ') { "(..)" } else { &name }, at);
            let arguments = self.all(&mut call.args)?;
            return Ok(quote!(Expr::Apply(&#function, &[#(#arguments),*])));
        };
        let (path, name) = (path.clone(), last_name(&path.path));
        if !is_lower_case(&name) {
            let tree;
            (*expression, tree) = self.construct(call, &path)?;
            return Ok(tree);
        }
        if CONSTANT_FUNCTIONS.contains(&&*name) && call.args.is_empty() {
            return Ok(self.constant(expression));
        }
        let arguments = self.all(&mut call.args)?;
        // An unsafe function cannot be linked with its sibling, since it is no `Fn`.
        let is_linked = match owner(&path) {
            Some(_) => self.is_standard_path(&path),
            None => !self.is_unsafe || STANDARD_FUNCTIONS.contains(&&*name),
        };
        let target = if is_linked {
            self.function_value(&mut call.func)?
        } else {
            let form = if owner(&path).is_some() { quote!(Associated) } else { quote!(Free) };
            let (sibling, slot, arguments) = (self.sibling_path(&path)?, self.slot(at), &call.args);
            *expression =
                Expr::Verbatim(quote_spanned!(at=> #slot.call((#sibling)(#arguments)).get()));
            self.target(form, &name, &slot, at)
        };
        Ok(quote!(Expr::Call(#target, &[#(#arguments),*])))
    }

    pub(super) fn method_call(&mut self, expression: &mut Expr, at: Span) -> Result<TokenStream> {
        let Expr::MethodCall(call) = expression else { unreachable!("the caller has looked") };
        let name = call.method.unraw().to_string();
        if matches!(&*name, "collect" | "to_vec" | "to_string" | "to_owned") {
            return Err(Error::new(at, NO_HEAP));
        }
        let may_be_object =
            self.hint(&call.receiver) == Hint::Unknown && !OF_ANY_TYPE.contains(&&*name);
        let arguments = self.all([&mut *call.receiver].into_iter().chain(&mut call.args))?;
        let (sibling, slot) = (self.sibling(&call.method), self.slot(at));
        let (receiver, turbofish, rest) = (&call.receiver, &call.turbofish, &call.args);
        // Every type has `into`, the wrapper too.
        let receiver = match &*name {
            "into" | "try_into" => quote_spanned!(at=> (#receiver)),
            _ if may_be_object => {
                let way =
                    &*self.ways.entry(name.clone()).insert_entry(way_name(&call.method)).into_mut();
                quote_spanned!(at=> __SyclWays(__sycl::peeler(&(#receiver)).__peel()).#way())
            }
            _ => quote_spanned!(at=> __sycl::receiver(&(#receiver))),
        };
        *expression = Expr::Verbatim(
            quote_spanned!(at=> #slot.call(#receiver.#sibling #turbofish (#rest)).get()),
        );
        let target = self.target(quote!(Method), &name, &slot, at);
        Ok(quote!(Expr::Call(#target, &[#(#arguments),*])))
    }
}
