//! Operators and casts: Rust's own on numbers, and the user's impls on anything else.

use std::any::TypeId;

use super::compound::operator_kind;
use super::place::{Mutability, Mutable};
use super::value::{Place, Val};
use super::{Elaborator, Outcome};
use crate::front::syntax::{Expr, Fact, FactId, Nominal, Twin, without_modules};
use crate::ir::{BinaryOp, Scalar, UnaryOp, Value};

/// The name of the method behind the operator's compound assignment, such as `add_assign` for `+=`.
fn assign_method(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Add => "add_assign",
        BinaryOp::Sub => "sub_assign",
        BinaryOp::Mul => "mul_assign",
        BinaryOp::Div => "div_assign",
        BinaryOp::Rem => "rem_assign",
        BinaryOp::And => "bitand_assign",
        BinaryOp::Or => "bitor_assign",
        BinaryOp::Xor => "bitxor_assign",
        BinaryOp::Shl => "shl_assign",
        BinaryOp::Shr => "shr_assign",
    }
}

impl Elaborator {
    /// The scalar that `value` is or refers to. A library literal without a type becomes a `usize`.
    pub(super) fn scalar(&mut self, value: &Val) -> Outcome<Value> {
        self.scalar_like(value, Scalar::U64)
    }

    /// The scalar that `value` is or refers to. A library literal without a type gets the type `scalar`.
    pub(super) fn scalar_like(&mut self, value: &Val, scalar: Scalar) -> Outcome<Value> {
        match value {
            Val::Scalar(value) => Ok(*value),
            Val::Literal(literal) => Ok(self.typed_literal(*literal, scalar)),
            Val::Ref(_) => {
                self.dereferenced(value).and_then(|value| self.scalar_like(&value, scalar))
            }
            other => self.unsupported(other, "compute with"),
        }
    }

    /// The scalars of two operands. A library literal without a type gets that of the other operand.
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

    /// The `#[device]` impl of `method` for the type in `of`, with that same type or nothing as the other
    /// operand. This serves the library and derived traits, where rustc has not given the operands' types.
    pub(super) fn own_impl(&mut self, method: &'static str, of: &Place) -> Option<Twin> {
        let id = self.nominal(of)?.id?;
        let mut keys = [id, TypeId::of::<()>()].into_iter().map(|other| (method, id, other));
        keys.find_map(|key| self.registry.operators.get(&key).copied())
    }

    /// Refuses the kernel if `of`, for which no impl of `name` was found, is a generic type. This case has
    /// its own message because the impl may well have `#[device]`: generic code registers only the impls that
    /// its bounds prove.
    pub(super) fn expect_not_generic(&self, of: Nominal, name: &str) -> Outcome<()> {
        if !of.name.ends_with('>') {
            return Ok(());
        }
        self.refuse(format!(
            "a kernel cannot find `{name}` for `{}`. If a generic impl has it and is reached only from \
             generic code, bound the type parameter there by a `#[device]` trait that has the operator as \
             a supertrait, or apply the operator to this very type once in the kernel. An impl or a derive \
             is also not found unless `#[device]` is above it",
            without_modules(of.name)
        ))
    }

    /// Refuses a reference as the second operand of `method`, if the first one's type has a `#[device]` impl of
    /// that for some other operand. Rust may have coerced the reference to suit that impl, and no fact says so.
    fn expect_uncoerced(&self, method: &str, first: Option<TypeId>, second: &Val) -> Outcome<()> {
        let mut impls = self.registry.operators.keys();
        if !matches!(second, Val::Ref(_)) || !impls.any(|it| (it.0, Some(it.1)) == (method, first))
        {
            return Ok(());
        }
        self.refuse(format!(
            "no `#[device]` impl of `{method}` takes exactly this reference. A kernel does not coerce an \
             operand, so give it the type that the impl names, as in `&**x`. If another impl takes it as it \
             is, that one needs `#[device]`"
        ))
    }

    pub(super) fn missing_impl<T>(&mut self, method: &str, operand: &Val) -> Outcome<T> {
        if let Val::Unset = operand {
            return self.unsupported(operand, method);
        }
        operand.nominal().map_or(Ok(()), |it| self.expect_not_generic(it, method))?;
        self.refuse(format!(
            "`{method}` on {} needs `#[device]` on its impl. A generic function must also name the \
             trait among its own bounds",
            operand.describe()
        ))
    }

    /// The number that `value` is or refers to. Anything else is refused, as lacking a `#[device]` impl of
    /// `method`.
    pub(super) fn number(&mut self, value: &Val, method: &str) -> Outcome {
        match self.dereferenced(value)? {
            number @ (Val::Scalar(_) | Val::Literal(_)) => Ok(number),
            number if number.is_half() || operator_kind(&number).is_some() => Ok(number),
            other => self.missing_impl(method, &other),
        }
    }

    /// The `f32` that arithmetic uses in place of a 16-bit float. Any other number stays as it is.
    pub(super) fn widened(&mut self, number: Val) -> Outcome {
        if number.is_half() { self.call_library("widen_operand", vec![number]) } else { Ok(number) }
    }

    /// Calls the user's impl of an operator, and refuses one that returns a reference. A reference may be
    /// coerced, and twins do not ask rustc about that for operators, since it would slow the build of all
    /// arithmetic.
    fn call_operator(&mut self, twin: Twin, operands: Vec<Val>) -> Outcome {
        match self.call_twin(twin, operands)? {
            Val::Ref(_) => self.refuse(
                "an operator in a kernel cannot return a reference: make it a `#[device]` method",
            ),
            value => Ok(value),
        }
    }

    pub(super) fn unary(&mut self, op: UnaryOp, a: Val, operands: FactId) -> Outcome {
        let method = if op == UnaryOp::Neg { "neg" } else { "not" };
        if let Some(twin) = self.impl_for(method, operands) {
            return self.call_operator(twin, vec![a]);
        }
        let a = self.number(&a, method)?;
        if a.is_half() {
            return self.call_library("negate_half", vec![a]);
        } else if operator_kind(&a).is_some() {
            return self.compound_operator(method, vec![a], self.checks_operators());
        }
        let a = self.scalar(&a)?;
        Ok(if op == UnaryOp::Neg { self.lower().neg(a) } else { self.builder.not(a) }.into())
    }

    pub(super) fn binary(&mut self, op: BinaryOp, a: Val, b: Val, operands: FactId) -> Outcome {
        let method = assign_method(op).trim_end_matches("_assign");
        let twin = match operands {
            Some(_) => self.impl_for(method, operands),
            None if a.nominal().map(|a| a.id) == b.nominal().map(|b| b.id) => {
                self.own_impl(method, &a.clone().into())
            }
            None => None,
        };
        match twin {
            Some(twin) => self.call_operator(twin, vec![a, b]),
            None => {
                let users = a.nominal().filter(|_| !a.is_half());
                self.expect_uncoerced(method, users.and_then(|it| it.id), &b)?;
                self.arithmetic(op, a, b, method)
            }
        }
    }

    fn arithmetic(&mut self, op: BinaryOp, a: Val, b: Val, method: &str) -> Outcome {
        let (like, b) = (self.number(&a, method)?, self.number(&b, method)?);
        let b = match op {
            BinaryOp::Shl | BinaryOp::Shr if b.is_wide() => {
                self.call_library("shift_count", vec![b])?
            }
            _ => b,
        };
        if operator_kind(&like).or(operator_kind(&b)).is_some() {
            return self.compound_operator(method, vec![like, b], self.checks_operators());
        }
        let (a, b) = (self.widened(like.clone())?, self.widened(b)?);
        let (a, b) = self.scalars(&a, &b)?;
        let result = self.lower().binary(op, a, b).into();
        self.if_reachable(())?;
        if like.is_half() {
            self.call_library("narrow_result", vec![result, like])
        } else {
            Ok(result)
        }
    }

    /// `to op= value`. For Rust's own numbers `value` is evaluated first. Otherwise the operator is a call of a
    /// trait's method, and `to` is evaluated first.
    pub(super) fn update(
        &mut self,
        op: BinaryOp,
        to: &'static Expr,
        value: &'static Expr,
        operands: FactId,
    ) -> Outcome {
        let method = assign_method(op);
        if let Some(twin) = self.impl_for(method, operands) {
            let to = self.place(to, Mutable)?;
            let arguments = vec![self.borrow(to)?, self.eval(value)?];
            return self.call_twin(twin, arguments);
        }
        let is_call = operands.is_some_and(|fact| {
            matches!(self.frame().function.facts[fact], Fact::Operands(.., false))
        });
        let early = if is_call { Some(self.place(to, Mutable)?) } else { None };
        let (value, to) = (self.eval(value)?, early.map_or_else(|| self.place(to, Mutable), Ok)?);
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
        mutability: Mutability,
    ) -> Outcome {
        let (Some(nominal), Some((_, by))) = (self.nominal(&base), self.operand_types(operands))
        else {
            return self.refuse("a kernel indexes a slice only by a number or a range: call a method in place of this `Index`");
        };
        let method = if mutability == Mutable { "index_mut" } else { "index" };
        let Some(&twin) = nominal.id.and_then(|id| self.registry.operators.get(&(method, id, by)))
        else {
            self.expect_uncoerced(method, nominal.id, &index)?;
            return self.read(&base).and_then(|base| self.missing_impl(method, &base));
        };
        let base = self.borrow(base)?;
        self.call_twin(twin, vec![base, index])
    }

    pub(super) fn cast(&mut self, value: &Val, to: Scalar) -> Outcome<Value> {
        match value {
            Val::Enum(nominal, tag, _) => Ok(self.discriminant(nominal.declaration, *tag, to)),
            Val::Record(..) => self.cast_from_struct(value, to),
            _ => self.scalar_like(value, to).map(|value| self.lower().cast(value, to)),
        }
    }
}
