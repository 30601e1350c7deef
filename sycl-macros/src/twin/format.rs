//! `println!` and its relatives. The host formats, with the user's own format string.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{Expr, ExprLit, Lit, LitStr, Macro, Result, parse_quote};

use super::Translator;
use super::macros::arguments;
use crate::syntax::refuse;

/// For each `{..}` in the format string, the argument and the style: the text before and after the colon.
fn placeholders(format: &str) -> Vec<(&str, &str)> {
    let (mut found, mut rest) = (Vec::new(), format);
    while let Some((_, after)) = rest.split_once('{') {
        rest = match (after.strip_prefix('{'), after.split_once('}')) {
            (Some(escaped), _) => escaped,
            (None, Some((inside, after))) => {
                let (argument, style) = inside.split_once(':').unwrap_or((inside, ""));
                found.push((argument.trim(), style.trim()));
                after
            }
            (None, None) => "",
        };
    }
    found
}

impl Translator {
    pub(super) fn print(
        &mut self,
        expression: &mut Expr,
        call: &Macro,
        name: &str,
    ) -> Result<TokenStream> {
        let mut given = arguments(call)?.into_iter();
        let format = match given.next() {
            Some(Expr::Lit(ExprLit { lit: Lit::Str(format), .. })) => format,
            Some(other) => return refuse(other, "in a kernel the format is a string literal"),
            None => parse_quote!(""),
        };
        let named = |argument| match argument {
            Expr::Assign(named) => {
                (syn::parse2::<syn::Ident>(named.left.to_token_stream()).ok(), *named.right)
            }
            positional => (None, positional),
        };
        let mut arguments = Vec::from_iter(given.map(named));
        let (text, mut debug_only, mut next) = (format.value(), vec![true; arguments.len()], 0..);
        for (argument, style) in placeholders(&text) {
            // A `$` in first place can be a fill character, as in `{:$>8}`.
            let names_a_count = style.chars().skip(1).any(|it| it == '$') || style.contains(".*");
            if names_a_count || style.ends_with(['$', '*']) {
                let message = "in a kernel a width or a precision is a number, as in `{:8.3}`";
                return refuse(format, message);
            }
            let known =
                arguments.iter().position(|it| it.0.as_ref().is_some_and(|name| name == argument));
            let position = match (argument, known.or(argument.parse().ok())) {
                ("", _) => next.next().unwrap_or_default(),
                (_, Some(position)) => position,
                (_, None) => {
                    if syn::parse_str::<Expr>(argument).is_err() {
                        return refuse(format, "this format string is not valid");
                    }
                    let name = format_ident!("{argument}", span = format.span());
                    let label = if name == "self" { format_ident!("__self") } else { name.clone() };
                    arguments.push((Some(label), parse_quote!(#name)));
                    debug_only.push(true);
                    arguments.len() - 1
                }
            };
            if let Some(debug_only) = debug_only.get_mut(position) {
                *debug_only &= style.ends_with('?');
            }
        }

        let trees = self.all(arguments.iter_mut().map(|argument| &mut argument.1))?;
        let values = arguments.iter().map(|argument| &argument.1);
        *expression = Expr::Verbatim(quote!({ #(let _ = &(#values);)* }));
        let shown = arguments.iter().enumerate().map(|(position, (name, _))| {
            let name = name.iter();
            quote!(#(#name =)* shown[#position])
        });
        let text = text.replace("{self", "{__self") + if name.ends_with("ln") { "\n" } else { "" };
        let (format, to_stderr) = (LitStr::new(&text, format.span()), name.starts_with('e'));
        let render = quote!(|shown| ::std::format!(#format, #(#shown),*));
        let format = quote!(__sycl::tree::Format { render: #render, to_stderr: #to_stderr, debug_only: &[#(#debug_only),*] });
        Ok(quote!(Expr::Print(&{ #format }, &[#(#trees),*])))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn placeholders_are_found_between_escaped_braces() {
        assert_eq!(
            super::placeholders("{{{}}} {x:>5.1?} {{y}} {0 }"),
            [("", ""), ("x", ">5.1?"), ("0", "")]
        );
    }
}
