//! The `#[kernel]` attribute of the `sycl` runtime. Use it through `sycl` or `sycl-core`.
//!
//! It handles syntax only. Rustc resolves every name and type in what it writes.

#![forbid(unsafe_code)]

mod kernel;
mod signature;
mod twin;

use proc_macro::TokenStream;
use syn::parse_quote;

/// Makes a function a kernel, which any device can run.
///
/// The function stays as written. Beside it, under the same name, come `bind(..)`, which takes the
/// arguments for `Queue::parallel_for`, and `INFO`, a `KernelInfo`.
///
/// | Parameter | In the kernel | Given to `bind` |
/// |---|---|---|
/// | `Item<D>` | where this work-item is | nothing |
/// | `T` | a copy | the value |
/// | `&T`, `&mut T` | this work-item's own element | `&buffer` or `&mut buffer`, exactly as long as the range |
/// | `&[T]` | read anywhere | `&buffer` |
///
/// If the dependency is renamed or re-exported, give its path: `#[kernel(crate = my_sycl)]`.
#[proc_macro_attribute]
pub fn kernel(options: TokenStream, function: TokenStream) -> TokenStream {
    kernel::expand(parse_quote!(::sycl), options.into(), function.into()).into()
}

/// Makes a function a kernel in a crate that depends on `sycl-core`, as `sycl::kernel` describes.
#[proc_macro_attribute]
pub fn core_kernel(options: TokenStream, function: TokenStream) -> TokenStream {
    kernel::expand(parse_quote!(::sycl_core), options.into(), function.into()).into()
}

/// `(first, (second, ()))`, the form of list that the support traits recurse over.
fn nested(
    items: impl DoubleEndedIterator<Item = impl quote::ToTokens>,
) -> proc_macro2::TokenStream {
    items.rfold(quote::quote!(()), |rest, item| quote::quote!((#item, #rest)))
}

/// A local name that the user's code can neither see nor shadow.
fn hidden(name: &str) -> syn::Ident {
    syn::Ident::new(&format!("__{name}"), proc_macro2::Span::mixed_site())
}
