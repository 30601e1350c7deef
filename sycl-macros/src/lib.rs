//! The `#[kernel]` and `#[device]` attributes of the `sycl` runtime. Use them through `sycl` or `sycl-core`, since
//! the names here change in any release.
//!
//! The attributes handle syntax only. Rustc resolves every name and type in the generated code, and where a
//! macro must guess from spelling, a wrong guess leads to an error and never to a wrong result. The user's
//! item keeps its meaning, and everything added is hidden. The modules `kernel` and `device` write the items
//! that go beside the user's, `twin` translates a function's body, and `sycl-kernel/src/staging` has what the
//! generated code calls.

#![forbid(unsafe_code)]

mod device;
mod foreign;
mod kernel;
mod library;
mod library_names;
mod numbers;
mod options;
mod profile;
mod signature;
mod syntax;
mod twin;
mod unroll;

use proc_macro::TokenStream;
use proc_macro2::TokenStream as Tokens;
use syn::parse_quote;

/// Makes a function a kernel, which any device can run.
///
/// The function stays as written. Beside it, under the same name, come `bind(..)`, which takes the
/// arguments for `Queue::parallel_for`, `INFO`, a `KernelInfo`, and `ID`, a `KernelId`.
///
/// | Parameter | In the kernel | Given to `bind` |
/// |---|---|---|
/// | `Item<D>`, `NdItem<D>` | where this work-item is | nothing |
/// | `T` | a copy | the value |
/// | `&T`, `&mut T` | this work-item's own element | a buffer or a view, exactly as large as the range |
/// | `&mut [T]` | this work-item's own row | `&mut buffer`, split evenly over the range, or a view with one more axis |
/// | `&[T]` | read anywhere | `&buffer` |
/// | `Scatter<T>` | `get` and `set` anywhere | `&mut buffer` |
/// | `NdSlice<T, D>` | read anywhere, by `[[i, j]]` | a view of `D` dimensions |
/// | `NdScatter<T, D>` | `get` and `set` anywhere, by `[i, j]` | a mutable view of `D` dimensions |
/// | `&[Atomic<T>]` | atomic operations | `&mut buffer` |
/// | `Local<T>` | memory that the work-group shares | `sycl::local(len)` |
/// | `&mut Reducer<T, Op>` | `combine` | `&mut buffer` of one element, or `sycl::overwrite` of that |
/// | `&[&dyn Trait]` | objects of mixed types | `&` of an `ObjectBuffer` |
///
/// | Option | Effect |
/// |---|---|
/// | `fast_math` | A device may fuse a multiplication with an addition, and a GPU approximates division and common functions of `f32` |
/// | `device_has(Fp64, ..)` | Only a device with these aspects runs it, and its code needs no other |
/// | `reqd_work_group_size(8, 32)` | Its work-groups have these extents |
/// | `reqd_sub_group_size(32)` | Its sub-groups have this size |
/// | `assume_indirect_calls` | It may make virtual calls to impls in the default set |
/// | `assume_indirect_calls_to(Set, ..)` | The same, for these sets |
/// | `crate = my_sycl` | The dependency's path, if it is renamed or re-exported |
///
/// In a kernel or a `#[device]` function, `#[unroll]` before a loop asks a device to unroll it fully, and
/// `#[unroll(n)]` asks for `n` copies of its body, where `n` is a constant. `#[unroll(1)]` keeps it rolled.
#[proc_macro_attribute]
pub fn kernel(options: TokenStream, function: TokenStream) -> TokenStream {
    options::expand(parse_quote!(::sycl), options, function, kernel::expand)
}

/// Lets kernels use a function, struct, enum, trait or impl block, which stays as written.
///
/// Put it above any `#[derive]`, so that kernels can use what is derived.
///
/// | Option | Effect |
/// |---|---|
/// | `indirectly_callable` | Puts a trait's impl in the default set, so that virtual calls can reach it |
/// | `indirectly_callable_in(Set)` | The same, for the set that any type of yours names |
/// | `instances(Circle<f32>, ..)` | The types for which a generic impl is in its set |
/// | `unsafe(cuda = "..", ..)` | Gives a function bodies in other languages, as below |
/// | `crate = my_sycl` | The dependency's path, if it is renamed or re-exported |
///
/// | Inside `unsafe(..)` | Effect |
/// |---|---|
/// | `cuda = ".."`, `hip = ".."`, `opencl = ".."` | The body for that backend, which uses the parameters by their names. Other devices run the Rust body |
/// | `preamble = ".."` | Includes and helper code, which come before each body |
/// | `cuda_preamble`, `hip_preamble`, `opencl_preamble` | The same for one language |
/// | `include_dirs("..", ..)` | The folders of the application's headers, which are built into the program |
/// | `pure` | The bodies depend only on their arguments, and have no effect but on those |
///
/// # Safety
/// With `unsafe(..)` you promise that each body is free of undefined behaviour for all arguments, stays inside what
/// its pointers refer to, writes nothing through a `const` one, and keeps no pointer. It uses barriers, shuffles or
/// a thread's ids only if the function takes a `Group` or a `SubGroup`.
#[proc_macro_attribute]
pub fn device(options: TokenStream, item: TokenStream) -> TokenStream {
    options::expand(parse_quote!(::sycl), options, item, device::expand)
}

/// Makes a function a kernel in a crate that depends on `sycl-core`, as `sycl::kernel` describes.
#[proc_macro_attribute]
pub fn core_kernel(options: TokenStream, function: TokenStream) -> TokenStream {
    options::expand(parse_quote!(::sycl_core), options, function, kernel::expand)
}

/// Lets kernels use an item in a crate that depends on `sycl-core`, as `sycl::device` describes.
#[proc_macro_attribute]
pub fn core_device(options: TokenStream, item: TokenStream) -> TokenStream {
    options::expand(parse_quote!(::sycl_core), options, item, device::expand)
}

#[doc(hidden)]
#[proc_macro_attribute]
pub fn library(options: TokenStream, module: TokenStream) -> TokenStream {
    options::expand(parse_quote!(crate), options, module, library::expand)
}

/// Expands to statements that ask rustc whether a type's inherent methods hide the methods of a `#[device]`
/// trait; see `device/inherent.rs`. The statements do not compile if such an inherent method is generic.
/// Rustc then prints this macro's name under the error, so the name is worded as advice.
#[doc(hidden)]
#[proc_macro]
pub fn put_device_on_the_impl_that_has_this_method(input: TokenStream) -> TokenStream {
    let expanded = syn::parse::Parser::parse(device::with_method_list, input);
    expanded.unwrap_or_else(syn::Error::into_compile_error).into()
}

/// `(first, (second, ()))`, the form of list that the support traits recurse over.
fn nested(items: impl DoubleEndedIterator<Item = impl quote::ToTokens>) -> Tokens {
    items.rfold(quote::quote!(()), |rest, item| quote::quote!((#item, #rest)))
}

/// A local name that the user's code can neither see nor shadow.
fn hidden(name: &str) -> syn::Ident {
    syn::Ident::new(&format!("__{name}"), proc_macro2::Span::mixed_site())
}

/// The name of the sibling of a method or an associated function.
fn sibling_name(name: &syn::Ident) -> syn::Ident {
    quote::format_ident!("__kernel_{}", syn::ext::IdentExt::unraw(name), span = name.span())
}

/// The name of a method's dispatcher, which leads from a receiver that may be a `dyn` object to the method's
/// sibling.
fn dispatcher_name(name: &syn::Ident) -> syn::Ident {
    quote::format_ident!("__dispatch_{}", syn::ext::IdentExt::unraw(name), span = name.span())
}

/// An attribute that turns lints off in generated code. The user's own item already gets every warning that is due.
fn quiet() -> Tokens {
    quote::quote! {
        #[allow(
            unused, deprecated, nonstandard_style, rust_2018_idioms, unused_qualifications,
            private_bounds, private_interfaces, unreachable_pub, overflowing_literals,
            unfulfilled_lint_expectations, mismatched_lifetime_syntaxes, irrefutable_let_patterns,
            missing_debug_implementations, missing_copy_implementations, non_local_definitions,
            unconditional_recursion, unstable_name_collisions, unused_macro_rules, non_shorthand_field_patterns, trivial_casts, trivial_numeric_casts, unused_results,
            clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction
        )]
    }
}
