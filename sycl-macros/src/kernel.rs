//! Writes the items that stand beside a kernel's function.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Ident, ItemFn, Path, Result};

use crate::signature::{self, Parameter};
use crate::{hidden, nested, twin};

pub fn expand(runtime: Path, options: TokenStream, input: TokenStream) -> TokenStream {
    try_expand(runtime, options, input.clone()).unwrap_or_else(|error| {
        // Keeping the function lets rustc and editors go on checking it.
        let error = error.into_compile_error();
        quote!(#error #input)
    })
}

fn try_expand(mut runtime: Path, options: TokenStream, input: TokenStream) -> Result<TokenStream> {
    syn::meta::parser(|option| {
        if !option.path.is_ident("crate") {
            return Err(option.error("unknown option: `#[kernel]` takes only `crate = path`"));
        }
        runtime = option.value()?.parse()?;
        Ok(())
    })
    .parse2(options)?;
    let mut function: ItemFn = syn::parse2(input)?;
    Ungroup.visit_item_fn_mut(&mut function);
    twin::refuse_cfg(&function)?;
    let parameters = signature::parameters(&function)?;
    let kernel = Kernel::new(&function, &parameters);

    let (name, visibility) = (kernel.name, &function.vis);
    let aliases = kernel.aliases();
    let (info, bind) = (kernel.info(), kernel.bind());
    let implementation = kernel.implementation()?;
    let doc = format!("Binds arguments to the kernel `{}`, and describes it.", name.unraw());
    // The host loop is compiled for wider vectors than the crate, and only inlined code gains them.
    let inline = (!function.attrs.iter().any(|attribute| attribute.path().is_ident("inline")))
        .then(|| quote!(#[cfg_attr(not(debug_assertions), inline(always))]));

    Ok(quote! {
        #inline
        #function

        #[doc = #doc]
        #[allow(non_camel_case_types)]
        #visibility struct #name {}

        const _: () = {
            use #runtime::__private as __sycl;
            #aliases
            #[allow(dead_code)]
            impl #name {
                #info
                #bind
            }
            #implementation
        };
    })
}

/// Removes the invisible brackets around a `macro_rules!` argument. Rustc ignores them in a macro's
/// output, which would turn `x * $sum` into `x * a + b`. Without them `syn` prints real ones.
struct Ungroup;

impl VisitMut for Ungroup {
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        while let Expr::Group(group) = expression {
            *expression = (*group.expr).clone();
        }
        visit_mut::visit_expr_mut(self, expression);
    }
}

struct Kernel<'a> {
    function: &'a ItemFn,
    name: &'a Ident,
    /// Each parameter, and the alias for its type with `'static` lifetimes.
    parameters: Vec<(&'a Parameter<'a>, Ident)>,
}

impl<'a> Kernel<'a> {
    fn new(function: &'a ItemFn, parameters: &'a [Parameter<'a>]) -> Self {
        let alias = |index: usize, parameter: &Parameter<'_>| {
            let span = Span::call_site().located_at(parameter.ty.span());
            format_ident!("__SyclParam{index}", span = span)
        };
        let parameters = parameters.iter().enumerate().map(|(i, p)| (p, alias(i, p))).collect();
        Self { function, name: &function.sig.ident, parameters }
    }

    fn aliases(&self) -> TokenStream {
        let alias = |(parameter, alias): &(&Parameter<'_>, Ident)| {
            let ty = parameter.ty;
            quote!(type #alias = <fn(&'static ()) -> #ty as __sycl::Returns>::Type;)
        };
        self.parameters.iter().map(alias).collect()
    }

    fn info(&self) -> TokenStream {
        let name = self.name.unraw().to_string();
        let position = quote_spanned! {self.name.span()=>
            (::core::file!(), ::core::line!(), ::core::column!())
        };
        let mut dimensions = quote!(::core::option::Option::None);
        let mut params = Vec::new();
        for (parameter, alias) in &self.parameters {
            let name = parameter.name();
            if parameter.is_item {
                let count = quote!(<#alias as __sycl::ItemParam>::DIMENSIONS);
                dimensions = quote!(::core::option::Option::Some(#count));
            } else {
                params.push(quote!(__sycl::param_info::<#alias>(#name)));
            }
        }
        quote! {
            /// The kernel's name, position and parameters.
            pub const INFO: __sycl::KernelInfo = __sycl::KernelInfo::new(
                ::core::concat!(::core::module_path!(), "::", #name),
                #position,
                #dimensions,
                &[#(#params),*],
            );
        }
    }

    fn bind(&self) -> TokenStream {
        let name = self.name;
        let mut inputs = Vec::new();
        let mut arguments = Vec::new();
        for (index, (parameter, alias)) in self.parameters.iter().enumerate() {
            if parameter.is_item {
                arguments.push(quote!(__sycl::NoArgument));
                continue;
            }
            let ident = parameter.ident.cloned().unwrap_or_else(|| hidden(&index.to_string()));
            inputs.push(quote!(#ident: impl __sycl::Argument<#alias>));
            arguments.push(ident.into_token_stream());
        }
        let arguments = nested(arguments.iter());
        quote! {
            /// The kernel with these arguments, for `Queue::parallel_for`.
            #[allow(non_snake_case, clippy::too_many_arguments, clippy::used_underscore_binding)]
            pub fn bind(#(#inputs),*) -> impl __sycl::BoundKernel {
                __sycl::Bound::<#name, _>::new(#arguments)
            }
        }
    }

    fn implementation(&self) -> Result<TokenStream> {
        let name = self.name;
        let types = nested(self.parameters.iter().map(|(_, alias)| alias));
        // Placed at the types, where an error about a lifetime belongs.
        let arguments: Vec<_> = (self.parameters.iter().enumerate())
            .map(|(index, (parameter, _))| {
                let span = Span::mixed_site().located_at(parameter.ty.span());
                format_ident!("__argument{index}", span = span)
            })
            .collect();
        let pattern = nested(arguments.iter());

        let (signature, stage) = (hidden("signature"), hidden("stage"));
        let mut declarations = TokenStream::new();
        let mut bindings = TokenStream::new();
        for ((parameter, alias), argument) in self.parameters.iter().zip(&arguments) {
            let name = parameter.name();
            declarations.extend(quote!(let #argument = #signature.param::<#alias>(#name);));
            bindings.extend(twin::bind(parameter.pattern, argument.to_token_stream())?);
        }
        let body = twin::block(&self.function.block)?;
        let allowances = self.function.attrs.iter().filter(|attr| attr.path().is_ident("allow"));

        // The macro's own span lets this `unsafe` pass `#![forbid(unsafe_code)]`.
        Ok(quote! {
            unsafe impl __sycl::Kernel for #name {
                const INFO: __sycl::KernelInfo = #name::INFO;
                type Params = #types;

                #[inline(always)]
                #[allow(deprecated)]
                fn call(#pattern: <Self::Params as __sycl::ParamList>::At<'_>) {
                    #name(#(#arguments),*)
                }

                // The function itself reports whatever is worth a warning.
                #[allow(unused, deprecated, nonstandard_style)]
                #(#allowances)*
                #[allow(clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
                fn twin(mut #signature: __sycl::Signature) -> __sycl::TwinResult {
                    use __sycl::siblings::*;
                    #declarations
                    let #stage = #signature.begin(::core::cfg!(debug_assertions));
                    #bindings
                    #body;
                    #stage.finish()
                }

                fn entry() -> &'static __sycl::Entry {
                    static ENTRY: __sycl::Entry = __sycl::Entry::of::<#name>();
                    &ENTRY
                }
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::try_expand;

    #[test]
    fn what_a_kernel_cannot_contain_is_named_with_a_cure() {
        for (source, words) in [
            ("async fn k() {}", "cannot be `async`"),
            ("unsafe fn k() {}", "safe code launches it"),
            ("fn k<T>(x: T) {}", "use concrete types"),
            ("fn k() -> u32 { 1 }", "write the result to a `&mut` parameter"),
            ("fn k(&self) {}", "free function"),
            ("fn k(a: Item<1>, b: Item<1>) {}", "at most one `Item`"),
            ("fn k() { helper(); }", "a function call: use a method"),
            ("fn k() { println!(); }", "cannot call a macro"),
            ("fn k() { match 1 { _ => () } }", "pattern matching: use `if`"),
            ("fn k(x: &[u8]) { for _ in x {} }", "index a slice with the counter"),
            ("fn k() { #[cfg(test)] let x = 1; }", "cannot contain `#[cfg]`"),
        ] {
            let expanded =
                try_expand(syn::parse_quote!(sycl), quote::quote!(), source.parse().unwrap());
            let message = expanded.expect_err(source).to_string();
            assert!(message.contains(words), "{source}: {message}");
        }
    }
}
