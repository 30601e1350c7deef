//! Translates a function's body into its twin, which builds IR when run.
//!
//! Each expression becomes one of type `Val<T>`, evaluated in the order of the original.

mod control;
mod expression;
mod statement;
mod unsupported;

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
pub use statement::{bind, block};
pub use unsupported::refuse_cfg;

use crate::hidden;

/// `stage.method(arguments)`. The method is `#[track_caller]`, so `at` is where its faults point.
fn stage(at: Span, method: &str, arguments: TokenStream) -> TokenStream {
    let mut stage = hidden("stage");
    stage.set_span(stage.span().located_at(at));
    let method = syn::Ident::new(method, at);
    quote_spanned!(at=> #stage.#method(#arguments))
}

/// A `None` of any `Option<T>`, where an unconstrained `T` falls back as for a diverging
/// expression.
fn any_type() -> TokenStream {
    quote! {
        if true { ::core::option::Option::None } else { ::core::option::Option::Some(__sycl::never()) }
    }
}

/// The value of an expression that is `()` or diverges. The macro need not know which.
fn nothing() -> TokenStream {
    stage(Span::call_site(), "nothing", any_type())
}
