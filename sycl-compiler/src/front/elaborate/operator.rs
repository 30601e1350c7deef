//! Operators and casts: Rust's own on numbers, and the user's impls on anything else.

use std::any::TypeId;

use super::place::Outline;
use super::value::{Place, Val};
use super::{Elaborator, Outcome};
use crate::front::syntax::{Declaration, Expr, Fact, FactId, Twin};
use crate::ir::{BinaryOp, Scalar, UnaryOp, Value};

/// The trait's method, and that of the compound assignment.
fn methods_of(op: BinaryOp) -> [&'static str; 2] {
    match op {
        BinaryOp::Add => ["add", "add_assign"],
        BinaryOp::Sub => ["sub", "sub_assign"],
        BinaryOp::Mul => ["mul", "mul_assign"],
        BinaryOp::Div => ["div", "div_assign"],
        BinaryOp::Rem => ["rem", "rem_assign"],
        BinaryOp::And => ["bitand", "bitand_assign"],
        BinaryOp::Or => ["bitor", "bitor_assign"],
        BinaryOp::Xor => ["bitxor", "bitxor_assign"],
        BinaryOp::Shl => ["shl", "shl_assign"],
        BinaryOp::Shr => ["shr", "shr_assign"],
    }
}

impl Elaborator {
    /// A literal with no type is an index.
    pub(super) fn scalar(&mut self, value: &Val) -> Outcome<Value> {
        self.scalar_like(value, Scalar::U64)
    }

    /// A literal with no type gets this one.
    pub(super) fn scalar_like(&mut self, value: &Val, scalar: Scalar) -> Outcome<Value> {
        match value {
            Val::Scalar(value) => Ok(*value),
            Val::Literal(literal) => Ok(self.typed_literal(*literal, scalar)),
            Val::Ref(_) => {
                let value = self.plain(value.clone())?;
                self.scalar_like(&value, scalar)
            }
            other => self.unsuited(other, "compute with"),
        }
    }

    /// A literal with no type gets that of the other operand.
    pub(super) fn scalars(&mut self, a: &Val, b: &Val) -> Outcome<(Value, Value)> {
        if let (Val::Literal(_), false) = (a, matches!(b, Val::Literal(_))) {
            return self.scalars(b, a).map(|(b, a)| (a, b));
        }
        let a = self.scalar(a)?;
        Ok((a, self.scalar_like(b, self.builder.scalar_of(a))?))
    }

    fn operand_types(&mut self, operands: FactId) -> Option<(TypeId, TypeId)> {
        match self.frame().function.facts[operands?] {
            Fact::Operands(a, b, _) => Some((a, b)),
            _ => unreachable!("the macro numbers facts as it uses them"),
        }
    }

    /// The `#[device]` impl for the operand types that rustc found.
    pub(super) fn impl_for(&mut self, method: &'static str, operands: FactId) -> Option<Twin> {
        let (a, b) = self.operand_types(operands)?;
        self.registry.operators.get(&(method, a, b)).copied()
    }

    /// The impl of a type with itself, or alone, for where rustc's types are not at hand.
    pub(super) fn own_impl(&mut self, method: &'static str, of: &Place) -> Option<Twin> {
        let Outline::Declared(nominal) = self.outline(of) else { return None };
        let id = nominal.id?;
        let mut keys = [id, TypeId::of::<()>()].into_iter().map(|other| (method, id, other));
        keys.find_map(|key| self.registry.operators.get(&key).copied())
    }

    pub(super) fn missing_impl<T>(&mut self, method: &str, operand: &Val) -> Outcome<T> {
        if let Val::Unset = operand {
            return self.unsuited(operand, method);
        }
        self.refuse(format!(
            "`{method}` on {} needs `#[device]` on its impl. A generic function must also name the \
             trait among its own bounds",
            operand.describe()
        ))
    }

    /// The number that `value` is or refers to, with a 16-bit float widened by that function of the
    /// library's, and then its type.
    fn number(
        &mut self,
        value: Val,
        method: &str,
        widen: &'static str,
    ) -> Outcome<(Val, Option<&'static Declaration>)> {
        let value = self.plain(value)?;
        match (value.as_half(), &value) {
            (Some((half, _)), _) => Ok((self.call_library(widen, vec![value])?, Some(half))),
            (_, Val::Scalar(_) | Val::Literal(_)) => Ok((value, None)),
            _ => self.missing_impl(method, &value),
        }
    }

    pub(super) fn narrow(&mut self, value: Val, to: Option<&'static Declaration>) -> Outcome {
        self.narrow_by("narrow", value, to)
    }

    fn narrow_by(
        &mut self,
        function: &'static str,
        value: Val,
        to: Option<&'static Declaration>,
    ) -> Outcome {
        match (to, &value) {
            (Some(half), Val::Scalar(wide)) if self.builder.scalar_of(*wide) == Scalar::F32 => {
                let like = Val::standard(half, vec![self.builder.constant(Scalar::U16, 0).into()]);
                self.call_library(function, vec![value, like])
            }
            _ => Ok(value),
        }
    }

    pub(super) fn unary(&mut self, op: UnaryOp, a: Val, operands: FactId) -> Outcome {
        let method = if op == UnaryOp::Neg { "neg" } else { "not" };
        if let Some(twin) = self.impl_for(method, operands) {
            return self.call_twin(twin, vec![a]);
        }
        let (a, half) = self.number(a, method, "widen")?;
        let a = self.scalar(&a)?;
        let result = if op == UnaryOp::Neg { self.lower().neg(a) } else { self.builder.not(a) };
        self.narrow(result.into(), half)
    }

    pub(super) fn binary(&mut self, op: BinaryOp, a: Val, b: Val, operands: FactId) -> Outcome {
        let [method, _] = methods_of(op);
        let twin = match operands {
            Some(_) => self.impl_for(method, operands),
            None if a.nominal().map(|a| a.id) == b.nominal().map(|b| b.id) => {
                self.own_impl(method, &a.clone().into())
            }
            None => None,
        };
        match twin {
            Some(twin) => self.call_twin(twin, vec![a, b]),
            None => self.arithmetic(op, a, b, method),
        }
    }

    fn arithmetic(&mut self, op: BinaryOp, a: Val, b: Val, method: &str) -> Outcome {
        let (a, half) = self.number(a, method, "widen_operand")?;
        let (b, _) = self.number(b, method, "widen_operand")?;
        let (a, b) = self.scalars(&a, &b)?;
        let result = self.lower().binary(op, a, b);
        self.if_reachable(())?;
        self.narrow_by("narrow_result", result.into(), half)
    }

    /// `to op= value`. Rust evaluates the value first only for its own numbers.
    pub(super) fn update(
        &mut self,
        op: BinaryOp,
        to: &'static Expr,
        value: &'static Expr,
        operands: FactId,
    ) -> Outcome {
        let [_, method] = methods_of(op);
        if let Some(twin) = self.impl_for(method, operands) {
            let to = self.place(to, true)?;
            let arguments = vec![self.borrow(to)?, self.eval(value)?];
            return self.call_twin(twin, arguments);
        }
        let is_call = operands.is_some_and(|fact| {
            matches!(self.frame().function.facts[fact], Fact::Operands(.., false))
        });
        let early = if is_call { Some(self.place(to, true)?) } else { None };
        let (value, to) = (self.eval(value)?, early.map_or_else(|| self.place(to, true), Ok)?);
        let old = self.read(&to)?;
        let new = self.arithmetic(op, old, value, method)?;
        self.write(&to, &new).map(|()| Val::UNIT)
    }

    /// The reference that the user's `Index` or `IndexMut` gives.
    pub(super) fn index_by_impl(
        &mut self,
        base: Place,
        index: Val,
        operands: FactId,
        mutable: bool,
    ) -> Outcome {
        let (Outline::Declared(nominal), Some((_, by))) =
            (self.outline(&base), self.operand_types(operands))
        else {
            return self.refuse("a kernel indexes a slice only by a number or a range: call a method in place of this `Index`");
        };
        let find = |method| self.registry.operators.get(&(method, nominal.id?, by)).copied();
        let (method, twin) = match mutable {
            true => ("index_mut", find("index_mut")),
            false => ("index", find("index")),
        };
        let Some(twin) = twin else {
            let base = self.read(&base)?;
            return self.missing_impl(method, &base);
        };
        let base = self.borrow(base)?;
        self.call_twin(twin, vec![base, index])
    }

    pub(super) fn cast(&mut self, value: &Val, to: Scalar) -> Outcome<Value> {
        let Val::Enum(nominal, tag, _) = value else {
            let value = self.scalar_like(value, to)?;
            return Ok(self.lower().cast(value, to));
        };
        Ok(self.discriminant(nominal.declaration, *tag, to))
    }
}
