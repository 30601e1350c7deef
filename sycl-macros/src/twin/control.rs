//! Branches, loops and jumps. The twin runs straight through them, once.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::spanned::Spanned;
use syn::{
    BinOp, Block, Error, Expr, ExprBinary, ExprBlock, ExprBreak, ExprContinue, ExprForLoop, ExprIf,
    ExprLoop, ExprRange, ExprReturn, ExprWhile, Ident, Label, Lifetime, RangeLimits, Result,
};

use super::expression::value;
use super::{any_type, bind, block, nothing, stage};
use crate::hidden;

fn branches(condition: &Expr, then: TokenStream, otherwise: TokenStream) -> Result<TokenStream> {
    let (at, result) = (condition.span(), hidden("result"));
    let begin = stage(at, "begin_if", value(condition)?);
    let middle = stage(at, "begin_else", quote!(#result, #then));
    let end = stage(at, "end_if", quote!(#result, #otherwise));
    Ok(quote!({ let #result = #begin; #middle; #end }))
}

pub fn if_else(branch: &ExprIf) -> Result<TokenStream> {
    let otherwise = match &branch.else_branch {
        Some((_, otherwise)) => value(otherwise)?,
        None => nothing(),
    };
    branches(&branch.cond, block(&branch.then_branch)?, otherwise)
}

pub fn short_circuit(binary: &ExprBinary) -> Result<TokenStream> {
    let is_or = matches!(binary.op, BinOp::Or(_));
    let (right, decided) =
        (value(&binary.right)?, stage(binary.span(), "constant", quote!(#is_or)));
    if is_or {
        branches(&binary.left, decided, right)
    } else {
        branches(&binary.left, right, decided)
    }
}

/// The variable that holds a jump's target. Shadowing and hygiene resolve it as they do the label.
fn scope(label: Option<&Lifetime>) -> Ident {
    match label {
        Some(label) => format_ident!("__label_{}", label.ident, span = label.ident.span()),
        None => hidden("innermost_loop"),
    }
}

pub fn labelled_block(labelled: &ExprBlock) -> Result<TokenStream> {
    let body = block(&labelled.block)?;
    let Some(label) = &labelled.label else { return Ok(body) };
    let (at, scope) = (label.span(), scope(Some(&label.name)));
    let (begin, end) =
        (stage(at, "begin_block", quote!()), stage(at, "end_block", quote!(#scope, #body)));
    Ok(quote!({ let #scope = #begin; #end }))
}

/// `begin` defines the innermost scope, and `head` runs at the top of each iteration.
fn any_loop(
    label: Option<&Label>,
    begin: TokenStream,
    head: TokenStream,
    body: &Block,
) -> Result<TokenStream> {
    let innermost = scope(None);
    let label = label.map(|label| scope(Some(&label.name))).into_iter();
    let end = stage(body.span(), "end_loop", quote!(#innermost));
    let body = block(body)?;
    Ok(quote!({ #begin #(let #label = #innermost;)* #head #body; #end }))
}

fn begin_loop(body: &Block) -> TokenStream {
    let (innermost, begin) = (scope(None), stage(body.span(), "begin_loop", any_type()));
    quote!(let #innermost = #begin;)
}

pub fn endless_loop(looped: &ExprLoop) -> Result<TokenStream> {
    any_loop(looped.label.as_ref(), begin_loop(&looped.body), quote!(), &looped.body)
}

pub fn while_loop(looped: &ExprWhile) -> Result<TokenStream> {
    let (innermost, condition) = (scope(None), value(&looped.cond)?);
    let test = stage(looped.cond.span(), "break_unless", quote!(#innermost, #condition));
    any_loop(looped.label.as_ref(), begin_loop(&looped.body), quote!(#test;), &looped.body)
}

pub fn for_loop(looped: &ExprForLoop) -> Result<TokenStream> {
    let mut range = &*looped.expr;
    while let Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) =
        range
    {
        range = expr;
    }
    let Expr::Range(ExprRange { start: Some(start), end: Some(end), limits, .. }) = range else {
        let message = "in a kernel, `for` runs over `start..end` or `start..=end`: \
                       index a slice with the counter, or use `while`";
        return Err(Error::new_spanned(range, message));
    };
    let inclusive = matches!(limits, RangeLimits::Closed(_));
    let (start, end) = (value(start)?, value(end)?);
    let begin = stage(range.span(), "begin_for", quote!(#start, #end, #inclusive));
    let (innermost, counter) = (scope(None), hidden("counter"));
    any_loop(
        looped.label.as_ref(),
        quote!(let (#innermost, #counter) = #begin;),
        bind(&looped.pat, quote!(#counter))?,
        &looped.body,
    )
}

fn value_or_nothing(expression: Option<&Expr>) -> Result<TokenStream> {
    expression.map_or_else(|| Ok(nothing()), value)
}

fn diverging(jump: TokenStream) -> TokenStream {
    let nothing = nothing();
    quote!({ #jump; #nothing })
}

pub fn break_out(jump: &ExprBreak) -> Result<TokenStream> {
    let (scope, value) = (scope(jump.label.as_ref()), value_or_nothing(jump.expr.as_deref())?);
    Ok(diverging(stage(jump.span(), "break_from", quote!(#scope, #value))))
}

pub fn continue_in(jump: &ExprContinue) -> TokenStream {
    let scope = scope(jump.label.as_ref());
    diverging(stage(jump.span(), "continue_in", quote!(#scope)))
}

pub fn return_early(jump: &ExprReturn) -> Result<TokenStream> {
    let value = value_or_nothing(jump.expr.as_deref())?;
    let leave = stage(jump.span(), "return_from_kernel", quote!());
    Ok(diverging(quote!(#value; #leave)))
}
