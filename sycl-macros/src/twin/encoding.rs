//! Writes a function's tree as text, in the form that `syntax/encoding.rs` of `sycl-compiler` reads.
//!
//! The translator writes a tree as a Rust expression. For rustc that would be a third of a twin's cost, since it
//! checks, promotes, evaluates and validates each node, while a string costs it nothing.
//!
//! What only rustc can evaluate must be a block in the tree. `&{ .. }` is a `Format`, `@{ .. }` is a `Primitive`,
//! and any other block is a number or a `bool`.

use std::fmt::Write;

use proc_macro2::{Delimiter, Group, Spacing, TokenStream, TokenTree};
use quote::quote;
use syn::Lit;

#[derive(Default)]
struct Encoder {
    text: String,
    numbers: Vec<Group>,
    formats: Vec<Group>,
    primitives: Vec<Group>,
}

/// The `EncodedBody` of a function, given the fields of its `Body`. Those in `origin` are not encoded.
pub fn encoded(origin: &TokenStream, fields: TokenStream) -> TokenStream {
    let mut encoder = Encoder::default();
    encoder.write(fields);
    let Encoder { text, numbers, formats, primitives } = encoder;
    quote!(__sycl::tree::EncodedBody {
        #origin,
        text: #text,
        numbers: &[#(#numbers as _),*],
        formats: &[#(#formats),*],
        primitives: &[#(#primitives),*],
        decoded: ::std::sync::OnceLock::new(),
    })
}

impl Encoder {
    fn word(&mut self, word: impl std::fmt::Display) {
        write!(self.text, "{word} ").expect("a string takes any text");
    }

    fn write(&mut self, tokens: TokenStream) {
        let tokens = Vec::from_iter(tokens);
        for (position, token) in tokens.iter().enumerate() {
            match token {
                TokenTree::Ident(name) => match tokens.get(position + 1) {
                    Some(TokenTree::Punct(it))
                        if it.as_char() == ':' && it.spacing() == Spacing::Joint => {}
                    _ => self.word(name),
                },
                TokenTree::Punct(sign) if sign.as_char() == '-' => self.text.push('-'),
                TokenTree::Punct(_) => {}
                TokenTree::Literal(literal) => self.literal(literal),
                TokenTree::Group(group) => self.group(group, tokens[..position].last()),
            }
        }
    }

    /// A literal is an integer that `quote!` wrote, such as `5usize`, or else a string.
    fn literal(&mut self, literal: &proc_macro2::Literal) {
        let written = literal.to_string();
        if !written.starts_with(['"', 'r']) {
            return self.word(written.split(['i', 'u']).next().unwrap_or_default());
        }
        let Lit::Str(text) = Lit::new(literal.clone()) else { unreachable!("it has quotes") };
        let text = text.value();
        self.word(text.len());
        self.word(text);
    }

    fn group(&mut self, group: &Group, previous: Option<&TokenTree>) {
        match (group.delimiter(), previous) {
            (Delimiter::Bracket, _) => {
                self.word('[');
                self.write(group.stream());
                self.word(']');
            }
            (Delimiter::Parenthesis | Delimiter::None, _) | (_, Some(TokenTree::Ident(_))) => {
                self.write(group.stream());
            }
            (_, Some(TokenTree::Punct(it))) if it.as_char() == '&' => {
                self.formats.push(group.clone());
            }
            (_, Some(TokenTree::Punct(it))) if it.as_char() == '@' => {
                self.primitives.push(group.clone());
            }
            _ => {
                self.word('#');
                self.numbers.push(group.clone());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use quote::quote;

    #[test]
    fn a_tree_becomes_words_and_what_rustc_evaluates_is_set_aside() {
        let (mut encoder, negative) = (super::Encoder::default(), -5_i128);
        encoder.write(quote! {
            Expr::At({ line!() }, &Expr::Print(&{ format }, &[
                Expr::Literal(Literal::Integer(#negative)),
                Arm { guard: ::core::option::Option::None, text: r"é ] \" }
            ]))
        });
        assert_eq!(encoder.text, "At # Print [ Literal Integer -5 Arm guard None text 6 é ] \\ ] ");
        assert_eq!((encoder.numbers.len(), encoder.formats.len()), (1, 1));
    }
}
