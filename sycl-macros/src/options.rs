//! What the attributes do before they look at their item.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::Parser;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Item, Path, Result};

pub struct Options {
    /// The path of the runtime's support module.
    pub support: TokenStream,
    /// Where `fast_math` is written, if it is.
    pub fast_math: Option<Path>,
}

pub fn expand(
    runtime: Path,
    options: proc_macro::TokenStream,
    input: proc_macro::TokenStream,
    expand: fn(&Options, Item) -> Result<TokenStream>,
) -> proc_macro::TokenStream {
    let input = TokenStream::from(input);
    let expanded = parse(runtime, options.into()).and_then(|options| {
        let mut item = syn::parse2(input.clone())?;
        Ungroup.visit_item_mut(&mut item);
        expand(&options, item)
    });
    // Keeping the item lets rustc and editors go on checking it.
    let with_item =
        |error: syn::Error| error.into_compile_error().into_iter().chain(input).collect();
    expanded.unwrap_or_else(with_item).into()
}

fn parse(mut runtime: Path, options: TokenStream) -> Result<Options> {
    let mut fast_math = None;
    syn::meta::parser(|option| {
        if option.path.is_ident("crate") {
            runtime = option.value()?.parse()?;
        } else if option.path.is_ident("fast_math") {
            fast_math = Some(option.path);
        } else {
            return Err(
                option.error("unknown option: use `crate = path`, or on a kernel `fast_math`")
            );
        }
        Ok(())
    })
    .parse2(options)?;
    Ok(Options { support: quote!(#runtime::__private), fast_math })
}

/// Removes the invisible brackets around a `macro_rules!` argument. Rustc ignores them in a macro's
/// output, which would turn `x * $sum` into `x * a + b`. Without them `syn` prints real ones.
pub struct Ungroup;

impl VisitMut for Ungroup {
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        while let Expr::Group(group) = expression {
            *expression = (*group.expr).clone();
        }
        visit_mut::visit_expr_mut(self, expression);
    }
}
