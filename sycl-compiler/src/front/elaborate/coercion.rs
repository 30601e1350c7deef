//! Rust's coercions of references, in a value and in the tuples and arrays that it is written with.

use super::place::Outline;
use super::value::{Head, Place, Val};
use super::{Elaborator, Outcome};
use crate::front::syntax::{Callee, Expr, Nominal, Target, Type};

impl Elaborator {
    /// Rust's coercion of a reference to a reference, to a type that is `depth` references deep.
    pub(super) fn coerce(&mut self, value: Val, depth: usize) -> Outcome {
        match value {
            Val::Ref(_) if depth > 0 => self.with_depth(value.into(), depth, false),
            other => Ok(other),
        }
    }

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

    /// Refuses a struct or an enum of the user's where Rust has turned it into another type.
    pub(super) fn expect_no_deref(&mut self, value: &Val, ty: Type) -> Outcome<()> {
        let place = self.behind_references(value.clone().into())?;
        match self.outline(&place) {
            Outline::Declared(Nominal { declaration, with_deref, .. })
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
        let parts = match self.outline(place) {
            Outline::Reference if self.depth(place)? > ty.depth() => return Ok(ty.depth() > 0),
            Outline::Reference => Vec::from_iter(self.pointee(place)?),
            Outline::Tuple(_) | Outline::Sequence if !types.is_empty() => self.parts_of(place)?,
            _ => Vec::new(),
        };
        for (part, ty) in parts.iter().zip(types) {
            if self.is_too_deep(part, ty)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The place's value, made anew with its parts coerced. Only a temporary can need that.
    fn coerce_parts(&mut self, place: Place, ty: Type) -> Outcome {
        if !self.is_too_deep(&place, ty)? {
            return self.read(&place);
        }
        let types = ty.parts();
        match self.outline(&place) {
            Outline::Reference if self.depth(&place)? > ty.depth() => {
                self.read(&place).and_then(|value| self.coerce_to(value, ty))
            }
            Outline::Reference => {
                let pointee = self.read(&place).and_then(|reference| self.deref(&reference))?;
                let pointee = self.coerce_parts(pointee, types[0])?.into();
                let pointee =
                    if ty.is_mutable_reference() { self.writable(pointee)? } else { pointee };
                self.borrow(pointee)
            }
            Outline::Tuple(_) => {
                let fields = self.parts_of(&place)?.into_iter().zip(types);
                let fields = fields.map(|(field, ty)| self.coerce_parts(field, ty));
                Ok(Val::Record(Head::Tuple, fields.collect::<Outcome<_>>()?))
            }
            _ => {
                let (_, len) = self.run(&place)?;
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

    /// A value that is coerced to the type. To make a `&mut` of a place, Rust borrows that mutably.
    pub(super) fn eval_as(&mut self, expr: &'static Expr, ty: Type) -> Outcome {
        match *expr {
            _ if !ty.is_mutable_reference() => self.eval(expr),
            Expr::At(line, expr) => self.at(line, |this| this.eval_as(expr, ty)),
            Expr::Block(statements, value) => {
                statements.iter().try_for_each(|statement| self.eval(statement).map(drop))?;
                self.eval_as(value, ty)
            }
            Expr::Index(..) | Expr::Field(..) | Expr::Deref(_) => {
                let place = self.place(expr, true)?;
                self.read(&place).and_then(|value| self.if_reachable(value))
            }
            _ => self.eval(expr),
        }
    }

    /// What the function in hand returns.
    pub(super) fn eval_result(&mut self, expr: &'static Expr) -> Outcome {
        if self.frame().instance.is_none() {
            return self.eval(expr);
        }
        let fact = self.frame().function.body.parameters.len();
        let ty = self.type_fact(fact);
        let value = self.eval_as(expr, ty)?;
        self.coerce_to(value, ty)
    }

    /// An array's elements have one type, so each is coerced to that of the shallowest.
    pub(super) fn with_one_depth(&mut self, elements: Vec<Val>) -> Outcome<Vec<Val>> {
        let mut least = usize::MAX;
        for element in elements.iter().filter(|element| matches!(element, Val::Ref(_))) {
            least = least.min(self.depth(&element.clone().into())?);
        }
        elements.into_iter().map(|element| self.coerce(element, least)).collect()
    }

    /// The library has no types, so it passes on an argument or a closure's result as that was written.
    pub(super) fn coerce_library_result(&mut self, value: Val, target: Target) -> Outcome {
        match self.frame().function.callee(target) {
            Some(&(Callee::Standard { result, .. } | Callee::Library { result, .. })) => {
                self.coerce(value, result.depth())
            }
            _ => Ok(value),
        }
    }
}
