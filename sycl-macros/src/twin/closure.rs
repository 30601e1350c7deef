//! Closures. The compiler works out what each captures.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Block, Error, Expr, ExprAssign, ExprClosure, Ident, Result};

use super::Translator;
use super::hint::Hint;

/// The variable, if the expression is one or a field of one.
fn root(expression: &Expr) -> Option<&Ident> {
    match expression {
        Expr::Paren(paren) => root(&paren.expr),
        Expr::Field(field) => root(&field.base),
        Expr::Path(path) => path.path.get_ident(),
        _ => None,
    }
}

/// The names of the variables that `=` gives a new value, in whole or in part.
pub fn reassigned_in(body: &Block) -> BTreeSet<Ident> {
    struct Finder(BTreeSet<Ident>);
    impl Finder {
        fn add(&mut self, assignee: &Expr) {
            match assignee {
                Expr::Tuple(syn::ExprTuple { elems, .. })
                | Expr::Array(syn::ExprArray { elems, .. }) => {
                    elems.iter().for_each(|part| self.add(part));
                }
                _ => self.0.extend(root(assignee).cloned()),
            }
        }
    }
    impl Visit<'_> for Finder {
        fn visit_expr_assign(&mut self, assignment: &ExprAssign) {
            self.add(&assignment.left);
            visit::visit_expr_assign(self, assignment);
        }
    }
    let mut finder = Finder(BTreeSet::new());
    finder.visit_block(body);
    finder.0
}

impl Translator<'_> {
    pub(super) fn closure(&mut self, closure: &mut ExprClosure) -> Result<TokenStream> {
        if let Some(token) = closure.asyncness {
            return Err(Error::new_spanned(token, "kernel code cannot be `async`"));
        }
        let (mark, first_local) = (self.names.mark(), self.names.all().len());
        let (at, mut parameters, mut bindings) = (closure.span(), Vec::new(), TokenStream::new());
        for input in &mut closure.inputs {
            parameters.push(self.parameter(input, Hint::Unknown, &mut bindings)?);
        }
        let was_in_closure = std::mem::replace(&mut self.is_in_closure, true);
        let expr = self.expr(&mut closure.body)?;
        self.is_in_closure = was_in_closure;
        self.names.restore(mark);
        // Rustc checks no borrow in code that cannot be reached, and slots would upset some.
        let (body, by_move) = (&closure.body, closure.capture.is_some());
        *closure.body = Expr::Verbatim(quote!({ __sycl::never(); #bindings #body }));
        let line = quote_spanned!(at=> ::core::line!());
        Ok(quote!(Expr::Closure(&Closure {
            by_move: #by_move, first_local: #first_local, line: #line, parameters: &[#(#parameters),*], expr: #expr
        })))
    }

    /// Whether rustc must say if using this place moves it.
    ///
    /// A closure moves a value of a generic type that lacks the bound `Copy`, even if that is a number
    /// in the end. It shows only when the variable is reassigned while the closure lives.
    pub(super) fn may_move(&self, place: &Expr) -> bool {
        self.is_in_closure
            && self.is_generic
            && root(place).is_some_and(|name| {
                self.reassigned.contains(name) && self.names.hint(name) == Hint::Unknown
            })
    }

    /// Wraps the tree of such a place in the answer.
    pub(super) fn captured(&mut self, place: &mut Expr, tree: &TokenStream) -> TokenStream {
        let slot = self.slot(place.span());
        *place = Expr::Verbatim(quote_spanned!(slot.span()=> (*#slot.lend(&#place))));
        let fact = self.fact(quote!(__sycl::holds((&#slot).__is_copy())));
        quote!(Expr::Captured { place: &#tree, is_copy: #fact })
    }
}
