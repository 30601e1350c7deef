//! The standard macros that kernels have. An attribute sees them before they are expanded.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{
    Expr, ExprLit, Lit, LitStr, Macro, Pat, Path, Result, Token, parse_quote, parse_quote_spanned,
};

use super::Translator;
use super::call::NO_HEAP;
use super::coercion::jumps;
use super::expression::{boolean, evaluated_boolean, last_name};
use super::names::renamed_self;
use crate::options::Ungroup;
use crate::syntax::{refuse, walk};

pub fn arguments(call: &Macro) -> Result<Vec<Expr>> {
    let mut arguments =
        Vec::from_iter(call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)?);
    arguments.iter_mut().for_each(|argument| Ungroup.visit_expr_mut(argument));
    Ok(arguments)
}

/// A panic's format string, which becomes the fault's message. A device does not evaluate the other arguments, so
/// one that could jump past the panic is refused.
fn message(arguments: &[Expr]) -> Result<Option<String>> {
    let mut jump = None;
    for argument in arguments {
        walk(argument, |part| {
            let jumps = jumps(part) || matches!(part, Expr::Try(_));
            jump = jumps.then_some(part).or(jump);
            !jumps && !matches!(part, Expr::Closure(_))
        });
    }
    if let Some(jump) = jump {
        let message = "a kernel does not evaluate a panic's arguments: move this before the macro";
        return refuse(jump, message);
    }
    Ok(arguments.first().map(|first| match first {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => {
            text.value().replace("{{", "{").replace("}}", "}")
        }
        other => other.to_token_stream().to_string(),
    }))
}

/// A statement that keeps a panic's arguments in the copy, since they take part in type inference.
fn typed_only(arguments: &[Expr]) -> Option<TokenStream> {
    fn without_self(tokens: TokenStream) -> TokenStream {
        let tokens = Vec::from_iter(tokens);
        let starts_path = |position: usize| matches!(tokens.get(position + 1), Some(TokenTree::Punct(it)) if it.as_char() == ':');
        let renamed = |(position, token): (usize, &TokenTree)| match token {
            TokenTree::Ident(name) if name == "self" && !starts_path(position) => {
                renamed_self(name.span()).into()
            }
            TokenTree::Group(group) => {
                let mut renamed = Group::new(group.delimiter(), without_self(group.stream()));
                renamed.set_span(group.span());
                renamed.into()
            }
            TokenTree::Literal(literal) if let Lit::Str(text) = Lit::new(literal.clone()) => {
                let renamed =
                    text.value().replace("{self:", "{__self:").replace("{self}", "{__self}");
                LitStr::new(&renamed, text.span()).token().into()
            }
            other => other.clone(),
        };
        tokens.iter().enumerate().map(renamed).collect()
    }
    let matters = match arguments {
        // A width that names a variable, as in `{:width$}`, makes rustc infer `usize` for the variable.
        [Expr::Lit(ExprLit { lit: Lit::Str(text), .. })] => text.value().contains('$'),
        _ => arguments.len() > 1,
    };
    let arguments = matters.then(|| without_self(quote!(#(#arguments),*)))?;
    Some(quote!(let _ = ::core::format_args!(#arguments);))
}

/// A statement that compiles only if the path leads to the standard macro of this name.
fn expect_standard(path: &Path, name: &str) -> TokenStream {
    let at = path.span();
    let arguments = match name.trim_start_matches("debug_") {
        "panic" => return quote_spanned!(at=> let _ = || -> __sycl::Panicked { #path!("") };),
        "assert" | "cfg" => quote!(true),
        "assert_eq" | "assert_ne" => quote!((), ()),
        "matches" => quote!((), _),
        "print" | "eprint" => quote!(""),
        _ => quote!(),
    };
    let last = path.segments.last().map(|last| &last.ident);
    let import = path.get_ident().is_none().then(|| quote!(use #path;));
    quote_spanned!(at=> { #import __sycl::a_kernel_cannot_expand_your_macro_so_use_a_device_function_or_the_std_macro!(#last!(#arguments)); })
}

/// A macro's one argument, on one line.
fn as_written(call: &Macro) -> String {
    let written = call.delimiter.span().join().source_text();
    let written = written.filter(|text| text.starts_with('(') && text.ends_with(')'));
    let text =
        written.map_or_else(|| call.tokens.to_string(), |text| text[1..text.len() - 1].into());
    Vec::from_iter(text.split_whitespace()).join(" ").trim_end_matches(',').into()
}

/// The `match` that `matches!` stands for.
fn as_match(input: ParseStream<'_>) -> Result<Expr> {
    let value = input.parse::<Expr>()?;
    input.parse::<Token![,]>()?;
    let pattern = Pat::parse_multi_with_leading_vert(input)?;
    let keyword = input.parse::<Option<Token![if]>>()?;
    let guard = keyword.map(|_| input.parse::<Expr>()).transpose()?;
    input.parse::<Option<Token![,]>>()?;
    let mut expression =
        parse_quote!(match (#value) { #pattern #keyword #guard => true, _ => false });
    Ungroup.visit_expr_mut(&mut expression);
    Ok(expression)
}

impl Translator {
    pub(super) fn macro_call(&mut self, expression: &mut Expr) -> Result<TokenStream> {
        let Expr::Macro(call) = expression else { unreachable!("the caller has looked") };
        let (call, name) = (call.mac.clone(), last_name(&call.mac.path));
        let tree = self.standard_macro(expression, &call, &name)?;
        let check = expect_standard(&call.path, &name);
        *expression = Expr::Verbatim(quote!(({ #check #expression })));
        Ok(tree)
    }

    fn standard_macro(
        &mut self,
        expression: &mut Expr,
        call: &Macro,
        name: &str,
    ) -> Result<TokenStream> {
        let prefix = match name {
            "cfg" => return Ok(evaluated_boolean(call)),
            "line" | "column" | "file" | "stringify" | "concat" => {
                return Ok(self.constant(expression));
            }
            "matches" => {
                let choice = call.parse_body_with(as_match)?;
                *expression = parse_quote!((#choice));
                return self.expr(expression);
            }
            "print" | "println" | "eprint" | "eprintln" => {
                return self.print(expression, call, name);
            }
            "assert" | "assert_eq" | "assert_ne" | "debug_assert" | "debug_assert_eq"
            | "debug_assert_ne" => {
                return self.assertion(expression, call, name);
            }
            "panic" => "",
            "unreachable" => "internal error: entered unreachable code",
            "todo" => "not yet implemented",
            "unimplemented" => "not implemented",
            "vec" | "format" => return refuse(call, NO_HEAP),
            _ => {
                let message = format!(
                    "a kernel cannot see what `{name}!` expands to: use a `#[device]` function, or \
                     let the macro write the whole kernel"
                );
                return refuse(&call.path, message);
            }
        };
        let arguments = arguments(call)?;
        let message = match (prefix, message(&arguments)?) {
            ("", message) => message.unwrap_or("explicit panic".into()),
            (_, Some(message)) => format!("{prefix}: {message}"),
            (_, None) => prefix.into(),
        };
        let typed = typed_only(&arguments);
        *expression = Expr::Verbatim(quote!({ #typed __sycl::never() }));
        Ok(self.panic(&message, &arguments))
    }

    fn assertion(
        &mut self,
        expression: &mut Expr,
        call: &Macro,
        name: &str,
    ) -> Result<TokenStream> {
        let (arguments, at) = (arguments(call)?, call.path.span());
        let kind = name.trim_start_matches("debug_");
        let (mut condition, message, rest): (Expr, _, _) = match &arguments[..] {
            [condition, rest @ ..] if kind == "assert" => {
                let quoted = format!("assertion failed: {}", as_written(call));
                (condition.clone(), message(rest)?.unwrap_or(quoted), rest)
            }
            [left, right, rest @ ..] => {
                let op = if kind == "assert_eq" { quote!(==) } else { quote!(!=) };
                let detail = message(rest)?.map(|it| format!(": {it}")).unwrap_or_default();
                let message = format!("assertion `left {op} right` failed{detail}");
                (parse_quote_spanned!(at=> (#left) #op (#right)), message, rest)
            }
            _ => return refuse(call, "this assertion lacks an argument"),
        };
        let (tree, unit) = (self.expr(&mut condition)?, super::unit());
        let typed = typed_only(rest);
        *expression = Expr::Verbatim(quote_spanned!(at=> { if !(#condition) { #typed } }));
        let panic = self.panic(&message, rest);
        let check = quote!(Expr::If(&#tree, &#unit, &#panic));
        let is_on = if kind == name {
            boolean(true)
        } else {
            evaluated_boolean(quote!(::core::cfg!(debug_assertions)))
        };
        Ok(quote!(Expr::If(&#is_on, &#check, &#unit)))
    }
}
