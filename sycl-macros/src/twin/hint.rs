//! What syntax alone tells about a type.
//!
//! An operator on two numbers needs no slot, and slots are most of what a twin costs to compile. A
//! wrong hint would only hide an impl from the compiler, which then refuses the kernel.

use quote::ToTokens;
use syn::{BinOp, Expr, Pat, Type, UnOp};

use super::Translator;
use super::expression::{scalar_named, signed_number};

/// It holds through any references.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Hint {
    #[default]
    Unknown,
    /// A primitive number, or a `bool`.
    Number,
    /// An array or a slice.
    Sequence { of_numbers: bool },
}

impl Hint {
    fn sequence_of(self) -> Self {
        Self::Sequence { of_numbers: self == Self::Number }
    }

    pub fn of_type(ty: &Type) -> Self {
        match ty {
            Type::Group(syn::TypeGroup { elem, .. })
            | Type::Reference(syn::TypeReference { elem, .. }) => Self::of_type(elem),
            Type::Array(syn::TypeArray { elem, .. }) | Type::Slice(syn::TypeSlice { elem, .. }) => {
                Self::of_type(elem).sequence_of()
            }
            _ => {
                let name = ty.to_token_stream().to_string();
                if name == "bool" || scalar_named(&name).is_some() {
                    Self::Number
                } else {
                    Self::Unknown
                }
            }
        }
    }
}

impl Translator<'_> {
    /// The expression must not have been translated yet.
    pub(super) fn hint(&self, expression: &Expr) -> Hint {
        let number_if = |is_number| if is_number { Hint::Number } else { Hint::Unknown };
        match expression {
            Expr::Paren(syn::ExprParen { expr, .. })
            | Expr::Reference(syn::ExprReference { expr, .. }) => self.hint(expr),
            Expr::Path(path) => {
                path.path.get_ident().map_or(Hint::Unknown, |name| self.names.hint(name))
            }
            Expr::Cast(cast) if matches!(*cast.ty, Type::Reference(_)) => Hint::of_type(&cast.ty),
            Expr::Cast(_) => Hint::Number,
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => self.hint(&unary.expr),
            Expr::Unary(unary) => number_if(self.is_number(&unary.expr)),
            Expr::Binary(binary) => number_if(
                matches!(binary.op, BinOp::And(_) | BinOp::Or(_) | BinOp::Eq(_) | BinOp::Ne(_))
                    || self.is_number(&binary.right) && self.is_number(&binary.left),
            ),
            Expr::Index(element) => number_if(
                self.hint(&element.expr) == Hint::Number.sequence_of()
                    && self.is_number(&element.index),
            ),
            Expr::Repeat(repeat) => self.hint(&repeat.expr).sequence_of(),
            Expr::Array(array) => {
                array.elems.first().map_or(Hint::Unknown, |first| self.hint(first)).sequence_of()
            }
            _ => number_if(signed_number(expression).is_some()),
        }
    }

    pub(super) fn is_number(&self, expression: &Expr) -> bool {
        self.hint(expression) == Hint::Number
    }

    /// Notes what is known of the variable that `pattern` has just declared, if it is a plain name.
    pub(super) fn note(&mut self, pattern: &Pat, hint: Hint) {
        match pattern {
            Pat::Type(typed) => self.note(&typed.pat, Hint::of_type(&typed.ty)),
            Pat::Ident(binding) if binding.subpat.is_none() => self.names.note_last(hint),
            _ => {}
        }
    }
}
