//! `#[unroll]` and `#[unroll(n)]` on loops.
//!
//! Stable Rust has no attributes of our own on expressions, so none may reach rustc. [`mark`] renames those
//! that belong to the item being expanded, the twin's translator reads them, and [`without_marks`] removes
//! them from the whole output. An item inside a function keeps its attributes, for its own `#[device]`.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{AttrStyle, Attribute, Error, Expr, Ident, Item, Lit, Meta, Result, Token, parse_quote};

use crate::options::Ungroup;
use crate::syntax::{attributes_named, refuse};

const NAME: &str = "unroll";
const MARK: &str = "__sycl_unroll";

/// The most copies that a loop can ask for. `staging::is_unroll_count` has the same limit.
const MAX_COPIES: u32 = 1 << 16;

/// What a loop's attribute asks for.
pub enum Request {
    Fully,
    Literal(u32),
    /// A number of copies that rustc must evaluate.
    Constant(Box<Expr>),
}

fn loop_attributes(expression: &mut Expr) -> Option<&mut Vec<Attribute>> {
    match expression {
        Expr::ForLoop(looped) => Some(&mut looped.attrs),
        Expr::While(looped) => Some(&mut looped.attrs),
        Expr::Loop(looped) => Some(&mut looped.attrs),
        _ => None,
    }
}

/// Renames the attribute on each of the item's loops, and returns whether there is any. It fails if one is on
/// something else.
pub fn mark(item: &mut Item) -> Result<bool> {
    let mut marker = Marker::default();
    visit_mut::visit_item_mut(&mut marker, item);
    marker.misplaced.map_or(Ok(marker.marks > 0), Err)
}

#[derive(Default)]
struct Marker {
    marks: usize,
    misplaced: Option<Error>,
}

impl VisitMut for Marker {
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        // In `#[unroll] $looped`, the attribute is on the invisible brackets of the macro's argument.
        if let Expr::Group(group) = expression
            && let Some(attributes) = loop_attributes(&mut group.expr)
        {
            attributes.append(&mut group.attrs);
        }
        for attribute in loop_attributes(expression).into_iter().flatten() {
            if attribute.path().is_ident(NAME) && matches!(attribute.style, AttrStyle::Outer) {
                let (Meta::Path(path)
                | Meta::List(syn::MetaList { path, .. })
                | Meta::NameValue(syn::MetaNameValue { path, .. })) = &mut attribute.meta;
                *path = Ident::new(MARK, path.span()).into();
                self.marks += 1;
            }
        }
        visit_mut::visit_expr_mut(self, expression);
        // The host's function must use the count too, or rustc would call a constant or an import unused.
        if let Ok(Some(Request::Constant(copies))) = request(expression) {
            *expression = parse_quote!({ let _ = const { #copies }; #expression });
        }
    }

    fn visit_attribute_mut(&mut self, attribute: &mut Attribute) {
        if attribute.path().is_ident(NAME) {
            let message = "`#[unroll]` goes just before a `for`, a `while` or a `loop`";
            self.misplaced.get_or_insert(Error::new_spanned(attribute, message));
        }
    }

    /// Marks the loops in the arguments of a macro such as `assert!`.
    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        let parsed = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        let (Ok(mut arguments), before) = (parsed, self.marks) else { return };
        arguments.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
        if self.marks > before {
            call.tokens = arguments.into_token_stream();
        }
    }

    fn visit_stmt_mut(&mut self, statement: &mut syn::Stmt) {
        if !matches!(statement, syn::Stmt::Item(_)) {
            visit_mut::visit_stmt_mut(self, statement);
        }
    }
}

/// What the expression asks for, if it is a loop that [`mark`] has marked.
pub fn request(expression: &mut Expr) -> Result<Option<Request>> {
    let Some(attributes) = loop_attributes(expression) else { return Ok(None) };
    let mut marked = attributes_named(attributes, MARK);
    let Some(attribute) = marked.next() else { return Ok(None) };
    if let Some(second) = marked.next() {
        return refuse(second, "this loop has `#[unroll]` already: keep one");
    }
    if let Meta::Path(_) = attribute.meta {
        return Ok(Some(Request::Fully));
    }
    let usage = format!(
        "write `#[unroll]` to unroll the loop fully, or `#[unroll(n)]` for a constant number of \
         copies from 1 to {MAX_COPIES}. `#[unroll(1)]` keeps the loop rolled"
    );
    match attribute.parse_args() {
        Ok(Expr::Lit(literal)) => match &literal.lit {
            Lit::Int(number) if let Ok(copies @ 1..=MAX_COPIES) = number.base10_parse() => {
                Ok(Some(Request::Literal(copies)))
            }
            _ => refuse(literal, usage),
        },
        Ok(Expr::Assign(_) | Expr::Range(_)) | Err(_) => refuse(attribute, usage),
        Ok(mut constant) => {
            Ungroup.visit_expr_mut(&mut constant);
            Ok(Some(Request::Constant(constant.into())))
        }
    }
}

/// The macro's output without the attributes that [`mark`] renamed.
pub fn without_marks(output: TokenStream) -> TokenStream {
    without(output.clone(), MARK).unwrap_or(output)
}

/// The user's item without its `#[unroll]`s, so that after an error rustc does not report those too.
pub fn without_attributes(item: TokenStream) -> TokenStream {
    without(item.clone(), NAME).unwrap_or(item)
}

/// The tokens without the attributes of this name, or `None` if they have none. A group with none is kept as it
/// is, because a rebuilt group loses the separate spans of its two brackets.
fn without(tokens: TokenStream, name: &str) -> Option<TokenStream> {
    let is =
        |token: &TokenTree, mark| matches!(token, TokenTree::Punct(it) if it.as_char() == mark);
    let (mut kept, mut has_changed) = (Vec::new(), false);
    for token in tokens {
        let TokenTree::Group(group) = &token else {
            kept.push(token);
            continue;
        };
        let opening = match &kept[..] {
            [.., hash, bang] if is(hash, '#') && is(bang, '!') => 2,
            [.., hash] if is(hash, '#') => 1,
            _ => 0,
        };
        if opening > 0
            && group.delimiter() == Delimiter::Bracket
            && matches!(group.stream().into_iter().next(), Some(TokenTree::Ident(it)) if it == name)
        {
            kept.truncate(kept.len() - opening);
            has_changed = true;
        } else if let Some(inside) = without(group.stream(), name) {
            let mut rebuilt = Group::new(group.delimiter(), inside);
            rebuilt.set_span(group.span());
            kept.push(rebuilt.into());
            has_changed = true;
        } else {
            kept.push(token);
        }
    }
    has_changed.then(|| kept.into_iter().collect())
}
