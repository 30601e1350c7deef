//! Rust's coercions of references, including references inside tuple and array expressions.

use super::place::{Mutable, Shared, TypeKind};
use super::value::{Place, RecordKind, Val};
use super::{Elaborator, Outcome};
use crate::front::syntax::{Callee, Expr, Target, Type};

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

    /// Evaluates `expr`, and coerces it to the type `ty`.
    pub(super) fn eval_coerced(&mut self, expr: &'static Expr, ty: Type) -> Outcome {
        self.eval_as(expr, ty).and_then(|value| self.coerce_to(value, ty))
    }

    /// Refuses a user's struct or enum where a different type `ty` is expected. Rust has then called the
    /// user's `Deref` impl, which has no twin.
    pub(super) fn expect_no_deref(&mut self, value: &Val, ty: Type) -> Outcome<()> {
        let place = self.referent(value)?;
        let Some(nominal) = self.users_type(&place).filter(|_| !ty.is_object()) else {
            return Ok(());
        };
        let (own, wanted) = (nominal.name, ty.behind_references());
        // A type that has a closure in it, or is declared in one, has a different name in the twin that made
        // it. Behind an `impl Trait`, two names that differ may then still be the same type.
        let is_comparable = !own.contains("{{closure}}") || own.contains(wanted);
        let is_other = own != wanted && nominal.has_deref.unwrap_or(is_comparable);
        if ty.short_name() == nominal.declaration.name && !is_other {
            return Ok(());
        }
        self.refuse(format!(
            "a kernel cannot coerce a `{}` to `{}`: name the field in place of `Deref`",
            nominal.declaration.name, ty.name
        ))
    }

    /// Refuses to assign `value` to `place` if they refer to different types, and the type behind `value` may
    /// have `Deref`. No fact gives the place's type, so the coercion could be by `Deref` or to a `dyn`
    /// object.
    pub(super) fn expect_same_referent(&mut self, place: &Place, value: &Val) -> Outcome<()> {
        let new = self.referent(value)?;
        let Some(new) = self.users_type(&new).filter(|it| it.has_deref != Some(false)) else {
            return Ok(());
        };
        let old = self.behind_references(place.clone())?;
        match self.type_kind(&old) {
            TypeKind::Unset => Ok(()),
            TypeKind::Declared(old) if old.is_like(new) => Ok(()),
            _ => self.refuse(format!(
                "a kernel cannot tell what this reference to a `{}` is coerced to: name the field in \
                 place of `Deref`, or write `&*` before it to make a `&dyn`",
                new.declaration.name
            )),
        }
    }

    /// Whether the place, or a part of it, starts with more references than `ty` has at that position. This
    /// also refuses any reference in it that Rust has coerced through a user's `Deref`.
    fn is_too_deep(&mut self, place: &Place, ty: Type) -> Outcome<bool> {
        let types = ty.parts();
        let parts = match self.type_kind(place) {
            TypeKind::Reference if self.depth(place)? > ty.depth() => return Ok(ty.depth() > 0),
            TypeKind::Reference => {
                if ty.depth() > 0 {
                    self.read(place).and_then(|value| self.expect_no_deref(&value, ty))?;
                }
                Vec::from_iter(self.pointee(place)?)
            }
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
    /// expression mutably, which selects `IndexMut` on the way to it. The parts of a tuple or an array are
    /// coerced one by one.
    fn eval_as(&mut self, expr: &'static Expr, ty: Type) -> Outcome {
        match *expr {
            _ if !ty.name.contains('&') => self.eval(expr),
            Expr::At(line, expr) => self.at(line, |this| this.eval_as(expr, ty)),
            Expr::Block(statements, value) => {
                statements.iter().try_for_each(|statement| self.eval(statement).map(drop))?;
                self.eval_as(value, ty)
            }
            Expr::Tuple(fields) if fields.len() == ty.parts().len() => {
                let fields =
                    fields.iter().zip(ty.parts()).map(|(it, ty)| self.eval_coerced(it, ty));
                Ok(Val::Record(RecordKind::Tuple, fields.collect::<Outcome<_>>()?))
            }
            Expr::Array(elements) if let [ty] = ty.parts()[..] => {
                let elements = elements.iter().map(|it| self.eval_coerced(it, ty));
                elements.collect::<Outcome<_>>().and_then(|all| self.array_of(all))
            }
            Expr::Index(..) | Expr::Field(..) | Expr::Deref(_) if ty.is_mutable_reference() => {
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
        self.eval_coerced(expr, ty)
    }

    /// Coerces the first argument of a library function that is called by its path, as in `Option::is_some(&&x)`.
    pub(super) fn coerce_receiver(&mut self, callee: &Callee, value: Val) -> Outcome {
        match *callee {
            Callee::Standard { this, .. }
            | Callee::Operator { this, .. }
            | Callee::Convert { from: this, .. } => self.coerce_to(value, this),
            _ => Ok(value),
        }
    }

    /// Coerces the result of a library function to the type that rustc inferred. The library's trees have no
    /// types, so a function may return an argument or a closure's result with too many references.
    pub(super) fn coerce_library_result(&mut self, value: Val, target: Target) -> Outcome {
        match self.frame().function.callee(target) {
            Some(&(Callee::Standard { result, .. } | Callee::Library { result, .. })) => {
                self.coerce_to(value, result)
            }
            _ => Ok(value),
        }
    }
}
