//! What syntax alone tells about a type.
//!
//! An operator on two numbers needs no slot, and slots are most of what a twin costs to compile. A
//! wrong hint would only hide an impl from the compiler, which then refuses the kernel.

use quote::ToTokens;
use syn::{BinOp, Expr, Pat, Type, UnOp};

use super::Translator;
use super::expression::{scalar_named, signed_number};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Hint {
    #[default]
    Unknown,
    /// A primitive number or a `bool`, behind at most this many references.
    Number { depth: usize },
    /// An array or a slice, behind any references. If its elements are numbers, `numbers` is how many references
    /// each is behind.
    Sequence { numbers: Option<usize> },
}

impl Hint {
    pub const NUMBER: Self = Self::Number { depth: 0 };

    fn sequence_of(self) -> Self {
        let numbers = if let Self::Number { depth } = self { Some(depth) } else { None };
        Self::Sequence { numbers }
    }

    fn with_depth(self, change: isize) -> Self {
        match self {
            Self::Number { depth } => Self::Number { depth: depth.saturating_add_signed(change) },
            other => other,
        }
    }

    pub fn of_type(ty: &Type) -> Self {
        match ty {
            Type::Group(group) => Self::of_type(&group.elem),
            Type::Reference(reference) => Self::of_type(&reference.elem).with_depth(1),
            Type::Array(syn::TypeArray { elem, .. }) | Type::Slice(syn::TypeSlice { elem, .. }) => {
                Self::of_type(elem).sequence_of()
            }
            _ => match &*ty.to_token_stream().to_string() {
                name if name == "bool" || scalar_named(name).is_some() => Self::NUMBER,
                _ => Self::Unknown,
            },
        }
    }
}

impl Translator {
    /// What the expression's syntax tells about its type. The expression must not have been translated yet,
    /// since slots would hide its form.
    pub(super) fn hint(&self, expression: &Expr) -> Hint {
        let number_if = |is_number| if is_number { Hint::NUMBER } else { Hint::Unknown };
        match expression {
            Expr::Paren(paren) => self.hint(&paren.expr),
            Expr::Reference(reference) => self.hint(&reference.expr).with_depth(1),
            Expr::Path(path) => {
                path.path.get_ident().map_or(Hint::Unknown, |name| self.names.hint(name))
            }
            Expr::Cast(cast) => Hint::of_type(&cast.ty),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                self.hint(&unary.expr).with_depth(-1)
            }
            Expr::Unary(unary) => number_if(self.is_number(&unary.expr)),
            Expr::Binary(binary) => number_if(
                matches!(binary.op, BinOp::And(_) | BinOp::Or(_) | BinOp::Eq(_) | BinOp::Ne(_))
                    || self.is_number(&binary.right) && self.is_number(&binary.left),
            ),
            Expr::Index(element) => match self.hint(&element.expr) {
                Hint::Sequence { numbers: Some(depth) } if self.is_number(&element.index) => {
                    Hint::Number { depth }
                }
                _ => Hint::Unknown,
            },
            Expr::Repeat(repeat) => self.hint(&repeat.expr).sequence_of(),
            Expr::Array(array) => {
                array.elems.first().map_or(Hint::Unknown, |first| self.hint(first)).sequence_of()
            }
            _ => number_if(signed_number(expression).is_some()),
        }
    }

    /// Whether syntax shows that the expression is a number, or a reference to a number.
    pub(super) fn is_number(&self, expression: &Expr) -> bool {
        matches!(self.hint(expression), Hint::Number { .. })
    }

    /// Notes what is known of the variable that `pattern` has just declared, if it is a plain name.
    pub(super) fn note(&mut self, pattern: &Pat, hint: Hint) {
        match pattern {
            Pat::Type(typed) => self.note(&typed.pat, Hint::of_type(&typed.ty)),
            Pat::Ident(binding) if binding.subpat.is_none() => {
                self.names.last().hint = hint.with_depth(binding.by_ref.is_some().into());
            }
            _ => {}
        }
    }
}
