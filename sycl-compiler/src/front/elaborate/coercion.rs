//! Rust's coercions of references, in a value and in the tuples and arrays that it is written with.

use super::place::{Mutable, Shared, TypeKind};
use super::value::{Place, RecordKind, Val};
use super::{Elaborator, Outcome};
use crate::front::syntax::{Callee, Expr, Nominal, Target, Type};

impl Elaborator {
    /// Deref coercion: strips outer references from `value` until it starts with `depth` of them.
    pub(super) fn coerce(&mut self, value: Val, depth: usize) -> Outcome {
        match value {
            Val::Ref(_) if depth > 0 => self.with_depth(value.into(), depth, Shared),
            other => Ok(other),
        }
    }

    /// Coerces `value` to the type `ty`, including the references inside its tuples and arrays.
    pub(super) fn coerce_to(&mut self, value: Val, ty: Type) -> Outcome {
        if ty.depth() > 0 {
            self.expect_no_deref(&value, ty)?;
        }
        let value = self.coerce(value, ty.depth())?;
        match ty.behind_references().contains('&') && self.is_too_deep(&value.clone().into(), ty)? {
            true => self.coerce_parts(value.into(), ty),
            false => Ok(value),
        }
    }

    /// Refuses a user's struct or enum where the type `ty` is expected instead. Rust has then called its
    /// `Deref`, which has no twin.
    pub(super) fn expect_no_deref(&mut self, value: &Val, ty: Type) -> Outcome<()> {
        let place = self.referent(value)?;
        match self.type_kind(&place) {
            TypeKind::Declared(Nominal { declaration, with_deref, .. })
                if !declaration.is_standard
                    && !ty.is_object()
                    && (ty.short_name() != declaration.name
                        || with_deref.is_some_and(|name| name != ty.behind_references())) =>
            {
                self.refuse(format!(
                    "a kernel cannot coerce a `{}` to `{}`: name the field in place of `Deref`",
                    declaration.name, ty.name
                ))
            }
            _ => Ok(()),
        }
    }

    /// Whether the place, or a part of it, has more references than the type says.
    fn is_too_deep(&mut self, place: &Place, ty: Type) -> Outcome<bool> {
        let types = ty.parts();
        let parts = match self.type_kind(place) {
            TypeKind::Reference if self.depth(place)? > ty.depth() => return Ok(ty.depth() > 0),
            TypeKind::Reference => Vec::from_iter(self.pointee(place)?),
            TypeKind::Tuple(_) | TypeKind::Sequence if !types.is_empty() => self.parts_of(place)?,
            _ => Vec::new(),
        };
        for (part, ty) in parts.iter().zip(types) {
            if self.is_too_deep(part, ty)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Rebuilds the value in `place` with each part coerced to its part of `ty`. Rust coerces parts only in a
    /// tuple or an array expression, so the place is a temporary and nothing can see the copy.
    fn coerce_parts(&mut self, place: Place, ty: Type) -> Outcome {
        if !self.is_too_deep(&place, ty)? {
            return self.read(&place);
        }
        let types = ty.parts();
        match self.type_kind(&place) {
            TypeKind::Reference if self.depth(&place)? > ty.depth() => {
                self.read(&place).and_then(|value| self.coerce_to(value, ty))
            }
            TypeKind::Reference => {
                let pointee = self.follow(&place).and_then(|it| self.coerce_parts(it, types[0]))?;
                self.borrow_as(pointee.into(), ty.is_mutable_reference().into())
            }
            TypeKind::Tuple(_) => {
                let fields = self.parts_of(&place)?.into_iter().zip(types);
                let fields = fields.map(|(field, ty)| self.coerce_parts(field, ty));
                Ok(Val::Record(RecordKind::Tuple, fields.collect::<Outcome<_>>()?))
            }
            _ => {
                let (_, len) = self.slice_parts(&place)?;
                let Some(len) = self.builder.known_bits(len) else {
                    return self.mixed_references();
                };
                self.array_from(len as usize, &mut |this, index| {
                    let element = this.element(&place, index)?;
                    this.coerce_parts(element, types[0])
                })
            }
        }
    }

    /// Evaluates an expression that will be coerced to `ty`. If that is a `&mut`, Rust reborrows a place
    /// expression mutably, which selects `IndexMut` on the way to it.
    pub(super) fn eval_as(&mut self, expr: &'static Expr, ty: Type) -> Outcome {
        match *expr {
            _ if !ty.is_mutable_reference() => self.eval(expr),
            Expr::At(line, expr) => self.at(line, |this| this.eval_as(expr, ty)),
            Expr::Block(statements, value) => {
                statements.iter().try_for_each(|statement| self.eval(statement).map(drop))?;
                self.eval_as(value, ty)
            }
            Expr::Index(..) | Expr::Field(..) | Expr::Deref(_) => {
                let place = self.place(expr, Mutable)?;
                self.read(&place).and_then(|value| self.if_reachable(value))
            }
            _ => self.eval(expr),
        }
    }

    /// Evaluates an expression that the current function returns, and coerces it to the declared return type.
    pub(super) fn eval_result(&mut self, expr: &'static Expr) -> Outcome {
        if self.frame().instance.is_none() {
            return self.eval(expr);
        }
        let fact = self.frame().function.body.parameters.len();
        let ty = self.type_fact(fact);
        let value = self.eval_as(expr, ty)?;
        self.coerce_to(value, ty)
    }

    /// Coerces an array expression's elements to one type, that of the element which starts with the fewest
    /// references.
    pub(super) fn with_one_depth(&mut self, elements: Vec<Val>) -> Outcome<Vec<Val>> {
        let mut least = usize::MAX;
        for element in elements.iter().filter(|element| matches!(element, Val::Ref(_))) {
            least = least.min(self.depth(&element.clone().into())?);
        }
        elements.into_iter().map(|element| self.coerce(element, least)).collect()
    }

    /// Coerces the result of a library function to the type that rustc inferred. The library has no types, so
    /// it may return an argument or a closure's result with more references than that.
    pub(super) fn coerce_library_result(&mut self, value: Val, target: Target) -> Outcome {
        match self.frame().function.callee(target) {
            Some(&(Callee::Standard { result, .. } | Callee::Library { result, .. })) => {
                self.coerce(value, result.depth())
            }
            _ => Ok(value),
        }
    }
}
