//! Operators. Their facts are the operands' types, by which a `#[device]` impl is found.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{BinOp, Expr, ExprBinary, Ident, Lit, Result, UnOp};

use super::coercion::has_parts;
use super::expression::{boolean, number, signed_number};
use super::hint::Hint;
use super::{Translator, none};
use crate::syntax::refuse;

/// The tree's name for an arithmetic operator, which `+` and `+=` share.
fn arithmetic(op: &BinOp) -> Option<&'static str> {
    Some(match op {
        BinOp::Add(_) | BinOp::AddAssign(_) => "Add",
        BinOp::Sub(_) | BinOp::SubAssign(_) => "Sub",
        BinOp::Mul(_) | BinOp::MulAssign(_) => "Mul",
        BinOp::Div(_) | BinOp::DivAssign(_) => "Div",
        BinOp::Rem(_) | BinOp::RemAssign(_) => "Rem",
        BinOp::BitAnd(_) | BinOp::BitAndAssign(_) => "And",
        BinOp::BitOr(_) | BinOp::BitOrAssign(_) => "Or",
        BinOp::BitXor(_) | BinOp::BitXorAssign(_) => "Xor",
        BinOp::Shl(_) | BinOp::ShlAssign(_) => "Shl",
        BinOp::Shr(_) | BinOp::ShrAssign(_) => "Shr",
        _ => return None,
    })
}

/// For a binary operator: the variant of the tree's `Expr`, the operator's name in the tree, and the trait
/// method that implements it.
fn describe(op: &BinOp) -> Option<(&'static str, &'static str, String)> {
    let (kind, name) = match op {
        BinOp::Eq(_) => return Some(("Compare", "Eq", "eq".into())),
        BinOp::Ne(_) => return Some(("Compare", "Ne", "eq".into())),
        BinOp::Lt(_) => return Some(("Compare", "Lt", "partial_cmp".into())),
        BinOp::Le(_) => return Some(("Compare", "Le", "partial_cmp".into())),
        BinOp::Gt(_) => return Some(("Compare", "Gt", "partial_cmp".into())),
        BinOp::Ge(_) => return Some(("Compare", "Ge", "partial_cmp".into())),
        _ if quote!(#op).to_string().ends_with('=') => ("Update", arithmetic(op)?),
        _ => ("Binary", arithmetic(op)?),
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

impl Translator {
    /// Translates an operand. The copy passes it through the slot's method for its `side`, such as `left`. A place
    /// goes through by reference, so that it is not moved and may be unsized.
    fn operand(&mut self, operand: &mut Expr, slot: &Ident, side: &str) -> Result<TokenStream> {
        let (is_place, at) = (is_place(operand), slot.span());
        // A trait's only impl gives the right operand an expected type, as in `(p, 1) == (&&v, 2)`.
        let is_coerced = side == "right" && has_parts(operand);
        let tree = if is_coerced { self.coerced(operand) } else { self.expr(operand) }?;
        let side = format_ident!("{side}{}", if is_place { "_place" } else { "" }, span = at);
        *operand = Expr::Verbatim(match is_place {
            true => quote_spanned!(at=> (*#slot.#side(&#operand))),
            false => quote_spanned!(at=> #slot.#side(#operand)),
        });
        Ok(tree)
    }

    /// Adds a fact about the operands in `slot` for each of `methods`, and returns the last one's `FactId`.
    /// Evaluating such a fact registers the operands' impl of the method.
    fn operands(&mut self, methods: &[&str], slot: &Ident) -> TokenStream {
        let mut fact = TokenStream::new();
        for method in methods.iter().map(|method| format_ident!("{method}")) {
            fact = self.optional_fact(quote!((&(#slot, __sycl::op::#method)).__operands()));
        }
        fact
    }

    /// Translates an operand whose other operand is a number. A literal without a suffix takes that number's
    /// type, so it needs no slot.
    fn beside_number(&mut self, operand: &mut Expr) -> Result<TokenStream> {
        match signed_number(operand) {
            Some((literal, is_negated)) if literal.suffix().is_empty() => {
                number(literal, is_negated)
                    .map(|number| quote!(Expr::Literal(#number, TypeOf::Context)))
            }
            _ => self.counted(operand),
        }
    }

    pub(super) fn operator(&mut self, expression: &mut Expr, at: Span) -> Result<TokenStream> {
        let none = none();
        match expression {
            Expr::Binary(binary) => self.binary(binary, at),
            Expr::Index(element) if matches!(self.hint(&element.expr), Hint::Sequence { .. }) => {
                let (base, index) =
                    (self.uncaptured(&mut element.expr)?, self.beside_number(&mut element.index)?);
                Ok(quote!(Expr::Index(&#base, &#index, #none)))
            }
            Expr::Index(element) => {
                let slot = self.slot(at);
                let base = self.operand(&mut element.expr, &slot, "left")?;
                let index = self.operand(&mut element.index, &slot, "right")?;
                let operands = self.operands(&["index", "index_mut"], &slot);
                Ok(quote!(Expr::Index(&#base, &#index, #operands)))
            }
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                self.uncaptured(&mut unary.expr).map(|tree| quote!(Expr::Deref(&#tree)))
            }
            Expr::Unary(unary) => {
                let (op, method) = match unary.op {
                    UnOp::Neg(_) => (quote!(Neg), "neg"),
                    _ => (quote!(Not), "not"),
                };
                let (tree, operands) = if self.is_number(&unary.expr) {
                    (self.expr(&mut unary.expr)?, none)
                } else {
                    let slot = self.slot(at);
                    let (tree, operand) =
                        (self.operand(&mut unary.expr, &slot, "only")?, &unary.expr);
                    // In `-x` rustc hints that `x` has the result's type, and the slot's method would turn that hint
                    // into a demand. Going through `Slot::of(..).get()` hides the hint.
                    *unary.expr =
                        Expr::Verbatim(quote_spanned!(at=> __sycl::Slot::of(&#operand).get()));
                    (tree, self.operands(&[method], &slot))
                };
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
            return refuse(op, "a kernel cannot contain this operator");
        };
        // `a += &x` calls `add_assign`, and so evaluates its operands in a different order from the built-in
        // `a += x`.
        let calls_impl = kind == "Update" && self.hint(right) != Hint::NUMBER;
        let is_plain = self.is_number(left) && self.is_number(right) && !calls_impl;
        let (left, right, operands) = if is_plain {
            let keeps_own_type = signed_number(right).is_some() || name.starts_with("Sh");
            let left = if keeps_own_type { self.expr(left)? } else { self.beside_number(left)? };
            // A shift's count has a type of its own, so a literal count may not fit in the left operand's
            // type.
            let may_not_fit = name.starts_with("Sh")
                && signed_number(right).is_some_and(|(count, is_negated)| {
                    is_negated || matches!(count, Lit::Int(it) if it.base10_parse::<i8>().is_err())
                });
            let right = if may_not_fit { self.expr(right)? } else { self.beside_number(right)? };
            (left, right, none())
        } else {
            let slot = self.slot(at);
            let left = self.operand(left, &slot, "left")?;
            (left, self.operand(right, &slot, "right")?, self.operands(&[&method], &slot))
        };
        let family = if kind == "Compare" { quote!(Comparison) } else { quote!(BinaryOp) };
        let (kind, name) = (format_ident!("{kind}"), format_ident!("{name}"));
        Ok(quote!(Expr::#kind(#family::#name, &#left, &#right, #operands)))
    }
}
