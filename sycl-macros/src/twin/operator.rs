//! Operators. Their facts are the operands' types, by which a `#[device]` impl is found.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{BinOp, Error, Expr, ExprBinary, Ident, Result, UnOp};

use super::expression::{boolean, signed_number};
use super::{Translator, optional};
use crate::hidden;

/// The tree's constructor, its operator, and the trait's method.
fn describe(op: &BinOp) -> Option<(&'static str, &'static str, String)> {
    let (kind, name) = match op {
        BinOp::Add(_) => ("Binary", "Add"),
        BinOp::Sub(_) => ("Binary", "Sub"),
        BinOp::Mul(_) => ("Binary", "Mul"),
        BinOp::Div(_) => ("Binary", "Div"),
        BinOp::Rem(_) => ("Binary", "Rem"),
        BinOp::BitAnd(_) => ("Binary", "And"),
        BinOp::BitOr(_) => ("Binary", "Or"),
        BinOp::BitXor(_) => ("Binary", "Xor"),
        BinOp::Shl(_) => ("Binary", "Shl"),
        BinOp::Shr(_) => ("Binary", "Shr"),
        BinOp::AddAssign(_) => ("Update", "Add"),
        BinOp::SubAssign(_) => ("Update", "Sub"),
        BinOp::MulAssign(_) => ("Update", "Mul"),
        BinOp::DivAssign(_) => ("Update", "Div"),
        BinOp::RemAssign(_) => ("Update", "Rem"),
        BinOp::BitAndAssign(_) => ("Update", "And"),
        BinOp::BitOrAssign(_) => ("Update", "Or"),
        BinOp::BitXorAssign(_) => ("Update", "Xor"),
        BinOp::ShlAssign(_) => ("Update", "Shl"),
        BinOp::ShrAssign(_) => ("Update", "Shr"),
        BinOp::Eq(_) => return Some(("Compare", "Eq", "eq".into())),
        BinOp::Ne(_) => return Some(("Compare", "Ne", "eq".into())),
        BinOp::Lt(_) => return Some(("Compare", "Lt", "partial_cmp".into())),
        BinOp::Le(_) => return Some(("Compare", "Le", "partial_cmp".into())),
        BinOp::Gt(_) => return Some(("Compare", "Gt", "partial_cmp".into())),
        BinOp::Ge(_) => return Some(("Compare", "Ge", "partial_cmp".into())),
        _ => return None,
    };
    let prefix = if matches!(name, "And" | "Or" | "Xor") { "bit" } else { "" };
    let suffix = if kind == "Update" { "_assign" } else { "" };
    Some((kind, name, format!("{prefix}{}{suffix}", name.to_lowercase())))
}

fn is_place(expression: &Expr) -> bool {
    match expression {
        Expr::Paren(paren) => is_place(&paren.expr),
        Expr::Unary(unary) => matches!(unary.op, UnOp::Deref(_)),
        _ => matches!(expression, Expr::Path(_) | Expr::Field(_) | Expr::Index(_)),
    }
}

fn is_number(expression: &Expr) -> bool {
    match expression {
        Expr::Paren(paren) => is_number(&paren.expr),
        _ => signed_number(expression).is_some() || matches!(expression, Expr::Cast(_)),
    }
}

impl Translator<'_> {
    /// The operand's tree, and the slot of its type. A place stays one, and may be unsized.
    fn operand(&mut self, operand: &mut Expr, at: Span) -> Result<(TokenStream, Ident)> {
        let is_place = is_place(operand);
        let tree = self.expr(operand)?;
        if !is_place {
            return Ok((tree, self.wrap(operand)));
        }
        let slot = self.slot(at);
        *operand = Expr::Verbatim(quote_spanned!(at=> (*#slot.place(&#operand))));
        Ok((tree, slot))
    }

    fn operands(&mut self, methods: &[&str], a: &Ident, b: &TokenStream) -> TokenStream {
        let (methods, registry) =
            (methods.iter().map(|it| format_ident!("{it}")), hidden("registry"));
        self.optional_fact(quote!({
            #((&#a.operates::<__sycl::op::#methods, _>(#b)).__register(#registry);)*
            #a.operands(#b)
        }))
    }

    pub(super) fn operator(&mut self, expression: &mut Expr, at: Span) -> Result<TokenStream> {
        match expression {
            Expr::Binary(binary) => self.binary(binary, at),
            Expr::Index(element) => {
                let ((base, a), (index, b)) =
                    (self.operand(&mut element.expr, at)?, self.operand(&mut element.index, at)?);
                let operands = self.operands(&["index", "index_mut"], &a, &quote!(#b));
                Ok(quote!(Expr::Index(&#base, &#index, #operands)))
            }
            Expr::Unary(unary) => {
                let (op, method) = match unary.op {
                    UnOp::Neg(_) => (quote!(Neg), "neg"),
                    UnOp::Not(_) => (quote!(Not), "not"),
                    _ => return self.expr(&mut unary.expr).map(|tree| quote!(Expr::Deref(&#tree))),
                };
                let (tree, a) = self.operand(&mut unary.expr, at)?;
                let operands = self.operands(&[method], &a, &quote!(__sycl::Slot::<()>::new()));
                Ok(quote!(Expr::Unary(UnaryOp::#op, &#tree, #operands)))
            }
            _ => unreachable!("the caller has looked"),
        }
    }

    fn binary(&mut self, binary: &mut ExprBinary, at: Span) -> Result<TokenStream> {
        let ExprBinary { left, op, right, .. } = binary;
        if let BinOp::And(_) | BinOp::Or(_) = op {
            let (left, right) = (self.expr(left)?, self.expr(right)?);
            let (then, otherwise) = match op {
                BinOp::And(_) => (right, boolean(false)),
                _ => (boolean(true), right),
            };
            return Ok(quote!(Expr::If(&#left, &#then, &#otherwise)));
        }
        let Some((kind, name, method)) = describe(op) else {
            return Err(Error::new_spanned(op, "a kernel cannot contain this operator"));
        };
        let (left, right, operands) = if is_number(left) && is_number(right) {
            (self.expr(left)?, self.expr(right)?, optional(None::<bool>))
        } else {
            let ((left, a), (right, b)) = (self.operand(left, at)?, self.operand(right, at)?);
            (left, right, self.operands(&[&method], &a, &quote!(#b)))
        };
        let family = if kind == "Compare" { quote!(Comparison) } else { quote!(BinaryOp) };
        let (kind, name) = (format_ident!("{kind}"), format_ident!("{name}"));
        Ok(quote!(Expr::#kind(#family::#name, &#left, &#right, #operands)))
    }
}
