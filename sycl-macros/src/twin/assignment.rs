//! Translates assignments. A destructuring assignment such as `(a, b) = ..` becomes a `let`, followed by an
//! assignment to each place, as it does in rustc.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, ExprAssign, Result};

use super::coercion::{coerce, has_parts};
use super::constant::NO_MUTABLE_STATIC;
use super::hint::Hint;
use super::{Translator, none, optional, unit};
use crate::hidden;
use crate::syntax::refuse;

fn is_pattern(assignee: &Expr) -> bool {
    match assignee {
        Expr::Paren(paren) => is_pattern(&paren.expr),
        Expr::Tuple(_) | Expr::Array(_) | Expr::Infer(_) => true,
        _ => matches!(assignee, Expr::Range(_) | Expr::Struct(_) | Expr::Call(_)),
    }
}

impl Translator {
    pub(super) fn assignment(&mut self, assignment: &mut ExprAssign) -> Result<TokenStream> {
        let ExprAssign { left, right, .. } = assignment;
        let may_be_coerced = self.may_be_coerced(right);
        if !is_pattern(left) {
            // The place's type is seldom needed as a fact, since the compiler coerces an assigned reference
            // to the type of the place's old value. These are the cases in which that is not enough.
            let needs_type = may_be_coerced
                && (has_parts(right)
                    || matches!(**right, Expr::Reference(_))
                    || self.is_deferred(left)
                    || self.may_call_index(right));
            let (to, fact) = self.assignee(left, needs_type)?;
            let value = coerce(self.expr(right)?, fact);
            return Ok(quote!(Expr::Assign(&#to, &#value)));
        }
        let (value, mark, mut statements) = (self.expr(right)?, self.names.mark(), Vec::new());
        let pattern = self.assignees(left, may_be_coerced, &mut statements)?;
        self.names.restore(mark);
        let (value, otherwise, unit) = (optional(Some(quote!(&#value))), none(), unit());
        let declaration = quote!(Expr::Declare(&#pattern, #value, #otherwise));
        Ok(quote!(Expr::Block(&[#declaration, #(#statements),*], &#unit)))
    }

    fn is_deferred(&self, place: &Expr) -> bool {
        match place {
            Expr::Paren(paren) => self.is_deferred(&paren.expr),
            Expr::Path(path) => (path.path.get_ident())
                .is_some_and(|name| self.names.may_be(name, |_, known| known.is_deferred)),
            _ => false,
        }
    }

    /// The tree of a place that is assigned to. With `needs_type`, also the fact of its type, unless that is plainly
    /// a number.
    fn assignee(
        &mut self,
        place: &mut Expr,
        needs_type: bool,
    ) -> Result<(TokenStream, Option<usize>)> {
        if let Expr::Path(path) = place
            && !path.path.is_ident("self")
            && path.path.get_ident().and_then(|name| self.names.variable(name)).is_none()
            && self.is_unsafe
        {
            return refuse(place, NO_MUTABLE_STATIC);
        }
        let needs_type = needs_type && self.hint(place) != Hint::NUMBER;
        Ok((self.uncaptured(place)?, needs_type.then(|| self.own_type(place))))
    }

    /// Turns the left side of `(a, b) = ..` into a pattern that binds a new variable for each place, and adds to
    /// `statements` the assignment of each variable to its place.
    fn assignees(
        &mut self,
        assignee: &mut Expr,
        may_be_coerced: bool,
        statements: &mut Vec<TokenStream>,
    ) -> Result<TokenStream> {
        let is_tuple = matches!(assignee, Expr::Tuple(_));
        match assignee {
            Expr::Paren(paren) => self.assignees(&mut paren.expr, may_be_coerced, statements),
            Expr::Infer(_) => Ok(quote!(Pattern::Any)),
            Expr::Tuple(syn::ExprTuple { elems, .. })
            | Expr::Array(syn::ExprArray { elems, .. }) => {
                let part = |part| self.assignees(part, may_be_coerced, statements);
                let parts = elems.iter_mut().map(part).collect::<Result<Vec<_>>>()?;
                let (names, rest) = ((0..parts.len()).map(|it| it.to_string()), none());
                Ok(match is_tuple {
                    true => quote!(Pattern::Fields(TUPLE, &[#((Member::Named(#names), #parts)),*])),
                    false => quote!(Pattern::Slice(&[#(#parts),*], #rest, &[])),
                })
            }
            _ if is_pattern(assignee) => refuse(
                assignee,
                "a kernel assigns only to places and `_`: use `let` for this pattern",
            ),
            _ => {
                let (to, fact) =
                    self.assignee(assignee, may_be_coerced && self.is_deferred(assignee))?;
                let local = self.names.declare(&hidden("assigned"));
                let value = coerce(quote!(Expr::Local(#local)), fact);
                statements.push(quote!(Expr::Assign(&#to, &#value)));
                Ok(quote!(Pattern::Bind(#local, Binding::Value, &Pattern::Any)))
            }
        }
    }
}
