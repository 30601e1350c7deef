//! Indexing, and the order in which its operands are evaluated.
//!
//! An index may assign to a reference that leads to what it indexes. A call of `Index` has borrowed
//! its operand by then, and Rust's own indexing of an array follows the references only afterwards.

use std::rc::Rc;

use super::place::Outline;
use super::value::{Head, Place, Val};
use super::{Elaborator, Outcome};
use crate::front::syntax::{Expr, FactId};
use crate::ir::Value;

/// A place, and how to reach it again from the `root` without evaluating anything.
pub(super) struct Route {
    pub place: Place,
    root: Place,
    turns: Vec<Turn>,
}

#[derive(Clone, Copy)]
enum Turn {
    Field(&'static str),
    Deref,
    /// Its index has been checked.
    Element(Value),
}

impl From<Place> for Route {
    fn from(place: Place) -> Self {
        Self { root: place.clone(), place, turns: Vec::new() }
    }
}

/// Whether the index surely assigns to nothing.
pub(super) fn is_inert(index: &Expr) -> bool {
    match *index {
        Expr::Literal(..) | Expr::Local(_) | Expr::Constant(_) | Expr::GenericConstant { .. } => {
            true
        }
        Expr::At(_, only) | Expr::Field(only, _) | Expr::Deref(only) | Expr::Cast(only, _) => {
            is_inert(only)
        }
        Expr::Binary(_, a, b, _) | Expr::Index(a, b, _) => is_inert(a) && is_inert(b),
        _ => false,
    }
}

impl Elaborator {
    pub(super) fn index(
        &mut self,
        base: Place,
        index: Val,
        operands: FactId,
        mutable: bool,
    ) -> Outcome<Place> {
        let base = self.behind_references(base)?;
        let reference = match (self.outline(&base), &index) {
            (Outline::Unset, _) => return self.unsuited_place(&base, "index"),
            (Outline::Sequence, Val::Scalar(_) | Val::Literal(_)) => {
                let index = self.scalar(&index)?;
                return self.checked_element(&base, index);
            }
            (Outline::Sequence, _)
                if index.nominal().is_some_and(|it| it.declaration.is_standard) =>
            {
                let sequence = self.borrow(base)?;
                self.call_library("slice_at", vec![sequence, index])?
            }
            _ => {
                self.index_calls += 1;
                self.index_by_impl(base, index, operands, mutable)?
            }
        };
        self.deref(&reference)
    }

    pub(super) fn route(&mut self, expr: &'static Expr, mutable: bool) -> Outcome<Route> {
        let (mut route, turn) = match *expr {
            Expr::At(line, expr) => return self.at(line, |this| this.route(expr, mutable)),
            Expr::Captured { place, .. } => return self.route(place, mutable),
            Expr::Field(base, name) => (self.route(base, mutable)?, Turn::Field(name)),
            Expr::Deref(base) => (self.route(base, mutable)?, Turn::Deref),
            Expr::Index(base, index, operands) => {
                let mut route = self.route(base, mutable)?;
                let (base, index) = (self.behind_references(route.place)?, self.eval(index)?);
                let (Outline::Sequence, Val::Scalar(_) | Val::Literal(_)) =
                    (self.outline(&base), &index)
                else {
                    return self.index(base, index, operands, mutable).map(Route::from);
                };
                let base =
                    route.turns.iter().try_fold(route.root.clone(), |at, &it| self.turn(at, it))?;
                route.turns.push(Turn::Element(self.scalar(&index)?));
                return Ok(Route { place: self.index(base, index, operands, mutable)?, ..route });
            }
            _ => return self.place(expr, mutable).map(Route::from),
        };
        route.turns.push(turn);
        Ok(Route { place: self.turn(route.place, turn)?, ..route })
    }

    fn turn(&mut self, from: Place, turn: Turn) -> Outcome<Place> {
        match turn {
            Turn::Field(name) => self.field(from, name),
            Turn::Deref => self.read(&from).and_then(|reference| self.deref(&reference)),
            Turn::Element(index) => {
                self.behind_references(from).and_then(|sequence| self.element(&sequence, index))
            }
        }
    }

    /// The closure or function that a call borrows, before it evaluates the arguments.
    pub(super) fn callee_place(
        &mut self,
        callee: &'static Expr,
        is_mutable: FactId,
    ) -> Outcome<Place> {
        let (function, index_calls) = (self.frame().function.clone(), self.index_calls);
        let is_mutable = is_mutable.map(|fact| function.holds(fact));
        let place = self.place(callee, is_mutable == Some(true))?;
        let place = self.behind_references(place)?;
        // Rust calls `index_mut` for an `FnMut`. The copy of a closure only borrows some of what that
        // changes, which shows in its own function, where no bound gives its kind.
        match self.head(&place) {
            Some(Head::Closure(code))
                if is_mutable == Some(false)
                    && self.index_calls > index_calls
                    && code.may_mutate
                    && Rc::ptr_eq(&code.function, &function) =>
            {
                self.refuse(
                    "a kernel cannot tell whether this closure is called through `Index` or \
                     `IndexMut`: borrow it first, as in `(&all[i])()` or `(&mut all[i])()`",
                )
            }
            _ => Ok(place),
        }
    }
}
