//! Indexing, and the order in which its operands are evaluated.
//!
//! In `a[i]`, evaluating `i` may assign to a reference on the way to `a`. A call of `Index` has already
//! borrowed `a` by then, whereas Rust's built-in indexing follows the references only after it has evaluated
//! `i`.

use std::ptr;
use std::rc::Rc;

use super::place::{Mutability, TypeKind};
use super::value::{Place, RecordKind, Val};
use super::{Elaborator, Outcome};
use crate::front::syntax::{Expr, FactId, standard};
use crate::ir::Value;

/// A place, with the projections that lead to it from `root`. They can be applied again after an index has
/// been evaluated, in case the index expression assigned to a reference on the way.
pub(super) struct TracedPlace {
    pub place: Place,
    root: Place,
    steps: Vec<Projection>,
}

/// One step from a place to a part of it or to its pointee.
#[derive(Clone, Copy)]
enum Projection {
    Field(&'static str),
    Deref,
    /// An element, whose index has been checked against the length already.
    Element(Value),
}

impl From<Place> for TracedPlace {
    fn from(place: Place) -> Self {
        Self { root: place.clone(), place, steps: Vec::new() }
    }
}

/// Whether evaluating `index` is certain to assign to nothing, so that the order of evaluation cannot matter.
pub(super) fn has_no_effects(index: &Expr) -> bool {
    match *index {
        Expr::Literal(..) | Expr::Local(_) | Expr::Constant(_) | Expr::GenericConstant { .. } => {
            true
        }
        Expr::At(_, only) | Expr::Field(only, _) | Expr::Deref(only) | Expr::Cast(only, _) => {
            has_no_effects(only)
        }
        Expr::Binary(_, a, b, _) | Expr::Index(a, b, _) => has_no_effects(a) && has_no_effects(b),
        _ => false,
    }
}

impl Elaborator {
    pub(super) fn index(
        &mut self,
        base: Place,
        index: Val,
        operands: FactId,
        mutability: Mutability,
    ) -> Outcome<Place> {
        let base = self.behind_references(base)?;
        let reference = match (self.type_kind(&base), &index) {
            (TypeKind::Unset, _) => return self.unsupported_place(&base, "index"),
            (TypeKind::Sequence, Val::Scalar(_) | Val::Literal(_)) => {
                let index = self.scalar(&index)?;
                return self.checked_element(&base, index);
            }
            (TypeKind::Sequence, _)
                if index.nominal().is_some_and(|it| it.declaration.is_standard) =>
            {
                let sequence = self.borrow(base)?;
                self.call_library("slice_at", vec![sequence, index])?
            }
            (TypeKind::Declared(array), Val::Array(_))
                if ptr::eq(array.declaration, &standard::ND_SLICE) =>
            {
                let array = self.borrow(base)?;
                self.call_library("nd_at", vec![array, index])?
            }
            _ => {
                self.index_calls += 1;
                self.index_by_impl(base, index, operands, mutability)?
            }
        };
        self.deref(&reference)
    }

    /// Evaluates a place expression that has an index with effects, and records how the place was reached.
    pub(super) fn trace(
        &mut self,
        expr: &'static Expr,
        mutability: Mutability,
    ) -> Outcome<TracedPlace> {
        let (mut traced, step) = match *expr {
            Expr::At(line, expr) => return self.at(line, |this| this.trace(expr, mutability)),
            Expr::Captured { place, .. } => return self.trace(place, mutability),
            Expr::Field(base, name) => (self.trace(base, mutability)?, Projection::Field(name)),
            Expr::Deref(base) => (self.trace(base, mutability)?, Projection::Deref),
            Expr::Index(base, index, operands) => {
                let mut traced = self.trace(base, mutability)?;
                let (base, index) = (self.behind_references(traced.place)?, self.eval(index)?);
                let (TypeKind::Sequence, Val::Scalar(_) | Val::Literal(_)) =
                    (self.type_kind(&base), &index)
                else {
                    return self.index(base, index, operands, mutability).map(TracedPlace::from);
                };
                let base = traced
                    .steps
                    .iter()
                    .try_fold(traced.root.clone(), |at, &it| self.apply_projection(at, it))?;
                traced.steps.push(Projection::Element(self.scalar(&index)?));
                return Ok(TracedPlace {
                    place: self.index(base, index, operands, mutability)?,
                    ..traced
                });
            }
            _ => return self.place(expr, mutability).map(TracedPlace::from),
        };
        traced.steps.push(step);
        Ok(TracedPlace { place: self.apply_projection(traced.place, step)?, ..traced })
    }

    fn apply_projection(&mut self, from: Place, step: Projection) -> Outcome<Place> {
        match step {
            Projection::Field(name) => self.field(from, name),
            Projection::Deref => self.follow(&from),
            Projection::Element(index) => {
                self.behind_references(from).and_then(|sequence| self.element(&sequence, index))
            }
        }
    }

    /// The place of the closure or function that a call expression calls. Rust borrows it before it evaluates
    /// the arguments.
    pub(super) fn callee_place(
        &mut self,
        callee: &'static Expr,
        is_mutable: FactId,
    ) -> Outcome<Place> {
        let (function, index_calls) = (self.frame().function.clone(), self.index_calls);
        let is_mutable = is_mutable.map(|fact| function.holds(fact));
        let place = self.place(callee, (is_mutable == Some(true)).into())?;
        let place = self.behind_references(place)?;
        // Rust uses `index_mut` to call an indexed `FnMut`, and `index` for an `Fn`. The twin asks rustc
        // which applies, but about the twin's copy of the closure, which may be `Fn` where the real one is
        // `FnMut`. So the answer `index` cannot be trusted in the function that declares the closure, where
        // no bound fixes its kind.
        match self.record_kind(&place) {
            Some(RecordKind::Closure(code))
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
