//! Values, places, operators and method calls.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{BinOp, Expr, ExprBinary, ExprCast, ExprMethodCall, Result, Stmt, UnOp, parse_quote};

use super::{control, nothing, stage, unsupported};
use crate::{hidden, nested};

/// An expression of type `Val<T>`.
pub fn value(expression: &Expr) -> Result<TokenStream> {
    let at = expression.span();
    let a = hidden("a");
    Ok(match expression {
        _ if is_literal(expression) => stage(at, "constant", quote!(#expression)),
        Expr::Paren(paren) => value(&paren.expr)?,
        Expr::Tuple(tuple) if tuple.elems.is_empty() => nothing(),
        Expr::Path(_) | Expr::Index(_) => stage(at, "read", place(expression)?),
        Expr::Unary(unary) => {
            let method = match unary.op {
                UnOp::Neg(_) => "neg",
                UnOp::Not(_) => "not",
                _ => return Ok(stage(at, "read", place(expression)?)),
            };
            let (op, operand) = (&unary.op, value(&unary.expr)?);
            stage(at, method, quote!(#operand, |#a| #op #a))
        }
        Expr::Binary(binary) => self::binary(binary)?,
        Expr::Assign(assign) => {
            let (value, place) = (value(&assign.right)?, place(&assign.left)?);
            stage(at, "assign", quote!(#value, #place))
        }
        Expr::Cast(cast) => self::cast(cast)?,
        Expr::MethodCall(call) => method_call(call)?,
        Expr::Block(block) => control::labelled_block(block)?,
        Expr::If(branch) => control::if_else(branch)?,
        Expr::Loop(looped) => control::endless_loop(looped)?,
        Expr::While(looped) => control::while_loop(looped)?,
        Expr::ForLoop(looped) => control::for_loop(looped)?,
        Expr::Break(jump) => control::break_out(jump)?,
        Expr::Continue(jump) => control::continue_in(jump),
        Expr::Return(jump) => control::return_early(jump)?,
        other => return Err(unsupported::expression(other)),
    })
}

/// An expression of type `Place<T>`.
fn place(expression: &Expr) -> Result<TokenStream> {
    let at = expression.span();
    Ok(match expression {
        Expr::Paren(paren) => place(&paren.expr)?,
        Expr::Path(path) => stage(at, "named", quote!(#path)),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
            stage(at, "deref", value(&unary.expr)?)
        }
        Expr::Index(element) => {
            let (base, index) = (value(&element.expr)?, value(&element.index)?);
            let (a, b) = (hidden("a"), hidden("b"));
            stage(at, "index", quote!(#base, #index, |#a, #b| &#a[#b]))
        }
        other => stage(at, "temporary", value(other)?),
    })
}

/// A literal under any signs and brackets. It is staged whole: `-128` fits an `i8`, and `128` not.
fn is_literal(expression: &Expr) -> bool {
    match expression {
        Expr::Lit(_) => true,
        Expr::Paren(paren) => is_literal(&paren.expr),
        Expr::Unary(unary) => !matches!(unary.op, UnOp::Deref(_)) && is_literal(&unary.expr),
        _ => false,
    }
}

fn cast(cast: &ExprCast) -> Result<TokenStream> {
    let (at, ty, a) = (cast.span(), &cast.ty, hidden("a"));
    // Rustc gives a literal the type that it is cast to, so the twin must too.
    if is_literal(&cast.expr) {
        return Ok(stage(at, "constant", quote!(#cast)));
    }
    let operand = value(&with_literal_cast(cast))?;
    Ok(stage(at, "cast", quote!(#operand, |#a| #a as #ty)))
}

/// The operand, with the cast applied at once to a literal that ends a block inside it, as in
/// `{ ..; 3_000_000_000 } as u64`.
fn with_literal_cast(cast: &ExprCast) -> Expr {
    let mut operand = (*cast.expr).clone();
    let mut inner = &mut operand;
    loop {
        if is_literal(inner) {
            let ty = &cast.ty;
            *inner = parse_quote!((#inner) as #ty);
            return operand;
        }
        inner = match inner {
            Expr::Paren(paren) => &mut paren.expr,
            Expr::Unary(unary) => &mut unary.expr,
            Expr::Block(block) if block.label.is_none() => match block.block.stmts.last_mut() {
                Some(Stmt::Expr(tail, None)) => tail,
                _ => return operand,
            },
            _ => return operand,
        };
    }
}

fn binary(binary: &ExprBinary) -> Result<TokenStream> {
    enum Kind {
        Binary,
        Update,
        Compare,
    }
    let (at, op) = (binary.span(), &binary.op);
    let (kind, name) = match op {
        BinOp::And(_) | BinOp::Or(_) => return control::short_circuit(binary),
        BinOp::Add(_) => (Kind::Binary, "Add"),
        BinOp::Sub(_) => (Kind::Binary, "Sub"),
        BinOp::Mul(_) => (Kind::Binary, "Mul"),
        BinOp::Div(_) => (Kind::Binary, "Div"),
        BinOp::Rem(_) => (Kind::Binary, "Rem"),
        BinOp::BitAnd(_) => (Kind::Binary, "And"),
        BinOp::BitOr(_) => (Kind::Binary, "Or"),
        BinOp::BitXor(_) => (Kind::Binary, "Xor"),
        BinOp::Shl(_) => (Kind::Binary, "Shl"),
        BinOp::Shr(_) => (Kind::Binary, "Shr"),
        BinOp::AddAssign(_) => (Kind::Update, "Add"),
        BinOp::SubAssign(_) => (Kind::Update, "Sub"),
        BinOp::MulAssign(_) => (Kind::Update, "Mul"),
        BinOp::DivAssign(_) => (Kind::Update, "Div"),
        BinOp::RemAssign(_) => (Kind::Update, "Rem"),
        BinOp::BitAndAssign(_) => (Kind::Update, "And"),
        BinOp::BitOrAssign(_) => (Kind::Update, "Or"),
        BinOp::BitXorAssign(_) => (Kind::Update, "Xor"),
        BinOp::ShlAssign(_) => (Kind::Update, "Shl"),
        BinOp::ShrAssign(_) => (Kind::Update, "Shr"),
        BinOp::Eq(_) => (Kind::Compare, "Eq"),
        BinOp::Ne(_) => (Kind::Compare, "Ne"),
        BinOp::Lt(_) => (Kind::Compare, "Lt"),
        BinOp::Le(_) => (Kind::Compare, "Le"),
        BinOp::Gt(_) => (Kind::Compare, "Gt"),
        BinOp::Ge(_) => (Kind::Compare, "Ge"),
        _ => return Err(syn::Error::new_spanned(op, "a kernel cannot contain this operator")),
    };
    let name = syn::Ident::new(name, Span::call_site());
    let (a, b) = (hidden("a"), hidden("b"));
    let witness = quote!(|mut #a, #b| #a #op #b);
    let right = value(&binary.right)?;
    Ok(match kind {
        Kind::Binary => {
            let left = value(&binary.left)?;
            stage(at, "binary", quote!(__sycl::BinaryOp::#name, #left, #right, #witness))
        }
        Kind::Update => {
            let left = place(&binary.left)?;
            stage(at, "update", quote!(__sycl::BinaryOp::#name, #right, #left, #witness))
        }
        Kind::Compare => {
            let left = value(&binary.left)?;
            stage(at, "compare", quote!(__sycl::Comparison::#name, #left, #right, #witness))
        }
    })
}

fn method_call(call: &ExprMethodCall) -> Result<TokenStream> {
    let at = call.method.span();
    let receiver = stage(at, "receiver", value(&call.receiver)?);
    let arguments = call.args.iter().map(value).collect::<Result<Vec<_>>>()?;
    let names: Vec<_> = (0..arguments.len()).map(|index| hidden(&format!("b{index}"))).collect();
    let (arguments, pattern) = (nested(arguments.iter()), nested(names.iter()));
    let sibling = format_ident!("{}_in_kernel", call.method.unraw(), span = at);
    let (a, turbofish) = (hidden("a"), &call.turbofish);
    let witness = quote_spanned!(at=> |#a, #pattern| (*#a).#sibling #turbofish (#(#names),*));
    Ok(stage(at, "method", quote!(#receiver, #arguments, #witness)))
}
