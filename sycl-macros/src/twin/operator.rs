//! Operators. Their facts are the operands' types, by which a `#[device]` impl is found.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{BinOp, Error, Expr, ExprBinary, Ident, Lit, Result, UnOp};

use super::expression::{boolean, number, signed_number};
use super::hint::Hint;
use super::{Translator, optional};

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

impl Translator<'_> {
    /// The operand's tree. The copy passes it through one `side` of the slot, where a place stays a
    /// place, and may be unsized.
    fn operand(&mut self, operand: &mut Expr, slot: &Ident, side: &str) -> Result<TokenStream> {
        let (is_place, at) = (is_place(operand), slot.span());
        let tree = self.expr(operand)?;
        let side = format_ident!("{side}{}", if is_place { "_place" } else { "" }, span = at);
        *operand = Expr::Verbatim(match is_place {
            true => quote_spanned!(at=> (*#slot.#side(&#operand))),
            false => quote_spanned!(at=> #slot.#side(#operand)),
        });
        Ok(tree)
    }

    /// The fact for the operands in `slot`, which registers their impl of each method.
    fn operands(&mut self, methods: &[&str], slot: &Ident) -> TokenStream {
        let mut fact = TokenStream::new();
        for method in methods.iter().map(|method| format_ident!("{method}")) {
            fact = self.optional_fact(quote!((&(#slot, __sycl::op::#method)).__operands()));
        }
        fact
    }

    /// A literal beside a number needs no slot, since it takes that number's type.
    fn beside_number(&mut self, operand: &mut Expr) -> Result<TokenStream> {
        match signed_number(operand) {
            Some((literal, is_negated)) if literal.suffix().is_empty() => {
                number(literal, is_negated)
                    .map(|number| quote!(Expr::Literal(#number, TypeOf::Context)))
            }
            _ => self.expr(operand),
        }
    }

    pub(super) fn operator(&mut self, expression: &mut Expr, at: Span) -> Result<TokenStream> {
        let none = optional(None::<bool>);
        match expression {
            Expr::Binary(binary) => self.binary(binary, at),
            Expr::Index(element) if matches!(self.hint(&element.expr), Hint::Sequence { .. }) => {
                let (base, index) =
                    (self.uncaptured(&mut element.expr)?, self.beside_number(&mut element.index)?);
                Ok(quote!(Expr::Index(&#base, &#index, #none)))
            }
            Expr::Index(element) => {
                let slot = self.slot(at);
                let (base, index) = (
                    self.operand(&mut element.expr, &slot, "left")?,
                    self.operand(&mut element.index, &slot, "right")?,
                );
                let operands = self.operands(&["index", "index_mut"], &slot);
                Ok(quote!(Expr::Index(&#base, &#index, #operands)))
            }
            Expr::Unary(unary) => {
                let (op, method) = match unary.op {
                    UnOp::Neg(_) => (quote!(Neg), "neg"),
                    UnOp::Not(_) => (quote!(Not), "not"),
                    _ => {
                        return self
                            .uncaptured(&mut unary.expr)
                            .map(|tree| quote!(Expr::Deref(&#tree)));
                    }
                };
                let (tree, operands) = if self.is_number(&unary.expr) {
                    (self.expr(&mut unary.expr)?, none)
                } else {
                    let slot = self.slot(at);
                    let (tree, operand) =
                        (self.operand(&mut unary.expr, &slot, "only")?, &unary.expr);
                    // Rustc expects the result's type of the operand, and a slot would insist on it.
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
            return Err(Error::new_spanned(op, "a kernel cannot contain this operator"));
        };
        // `+= &x` is a call, whose operands are evaluated in another order.
        let is_plain = self.is_number(left)
            && if kind == "Update" {
                self.hint(right) == Hint::NUMBER
            } else {
                self.is_number(right)
            };
        let (left, right, operands) = if is_plain {
            let keeps_own_type = signed_number(right).is_some() || name.starts_with("Sh");
            let left = if keeps_own_type { self.expr(left)? } else { self.beside_number(left)? };
            // A shift's count has a type of its own, which may hold more than the other can.
            let may_not_fit = name.starts_with("Sh")
                && signed_number(right).is_some_and(|(count, is_negated)| {
                    is_negated || matches!(count, Lit::Int(it) if it.base10_parse::<i8>().is_err())
                });
            let right = if may_not_fit { self.expr(right)? } else { self.beside_number(right)? };
            (left, right, optional(None::<bool>))
        } else {
            let slot = self.slot(at);
            (
                self.operand(left, &slot, "left")?,
                self.operand(right, &slot, "right")?,
                self.operands(&[&method], &slot),
            )
        };
        let family = if kind == "Compare" { quote!(Comparison) } else { quote!(BinaryOp) };
        let (kind, name) = (format_ident!("{kind}"), format_ident!("{name}"));
        Ok(quote!(Expr::#kind(#family::#name, &#left, &#right, #operands)))
    }
}
