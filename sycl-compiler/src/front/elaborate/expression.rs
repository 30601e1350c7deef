//! Expressions, as values and as places.

use super::control::BODY;
use super::copies::Site;
use super::indexing::has_no_effects;
use super::place::{Mutability, Mutable, Shared, TypeKind};
use super::value::{Place, RecordKind, Val};
use super::{Elaborator, Outcome};
use crate::front::syntax::{
    Constant, Expr, Fact, Literal, LocalId, Made, Member, Nominal, Target, TypeOf, has_closure,
    standard,
};
use crate::ir::{Scalar, Value};

/// The most values and cells in a kernel. Inlining can double its size with each level of calls, and this limit
/// refuses it before the host runs out of memory.
const MAX_VALUES: usize = 4_000_000;

impl Elaborator {
    /// Elaborates `body` with `line` as the line of its faults and refusals.
    pub(super) fn at<T>(
        &mut self,
        line: u32,
        body: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<T> {
        let outer = std::mem::replace(&mut self.frame().source.line, line);
        self.note_source();
        let outcome = body(self);
        if let Err(super::Stop::Refused(_)) = outcome {
            return outcome;
        }
        self.frame().source.line = outer;
        self.note_source();
        outcome
    }

    pub(super) fn eval_all(&mut self, exprs: &'static [Expr]) -> Outcome<Vec<Val>> {
        exprs.iter().map(|expr| self.eval(expr)).collect()
    }

    pub(super) fn eval(&mut self, expr: &'static Expr) -> Outcome {
        if self.builder.kernel.values.len() + self.cells.len() > MAX_VALUES {
            return self.refuse(format!(
                "with its calls inlined, the kernel has over {MAX_VALUES} operations: split it, or \
                 turn repeated calls into a loop"
            ));
        }
        let value = match *expr {
            Expr::At(line, expr) => self.at(line, |this| this.eval(expr)),
            Expr::Literal(literal, TypeOf::Context) => Ok(Val::Literal(literal)),
            Expr::Literal(literal, ty) => self.cast_as(&Val::Literal(literal), ty),
            Expr::Text(text) => Ok(Val::reference(Val::Text(text.into()).into())),
            Expr::Local(_)
            | Expr::LocalOrItem { .. }
            | Expr::Captured { .. }
            | Expr::Field(..)
            | Expr::Index(..)
            | Expr::Deref(_) => {
                let place = self.place(expr, Shared)?;
                self.read(&place)
            }
            Expr::Constant(fact) => self.constant_fact(fact),
            Expr::GenericConstant { fact, name, parameters } => {
                self.expect_no_measured_closure(fact, name, parameters)?;
                self.constant_fact(fact)
            }
            Expr::Function(target) => Ok(self.function_value(target)),
            Expr::Closure(closure) => self.closure(closure),
            Expr::Tuple(fields) => Ok(Val::Record(RecordKind::Tuple, self.eval_all(fields)?)),
            Expr::Array(elements) => self.eval_all(elements).and_then(|all| self.array_of(all)),
            Expr::Repeat(element, ty) => {
                let (element, len) = (self.eval(element)?, self.type_fact(ty).array_len());
                self.repeated(element, len.expect("the type is an array"))
            }
            Expr::Make { made, fields, rest } => self.make(made, fields, rest),
            Expr::Coerce(expr, ty) => {
                let ty = self.type_fact(ty);
                self.eval_coerced(expr, ty)
            }
            Expr::Borrow { mutable, place } => self.borrow_expr(place, mutable.into()),
            Expr::Unary(op, a, operands) => self.eval(a).and_then(|a| self.unary(op, a, operands)),
            Expr::Binary(op, a, b, operands) => {
                let (a, b) = (self.eval(a)?, self.eval(b)?);
                self.binary(op, a, b, operands)
            }
            Expr::Compare(comparison, a, b, operands) => {
                let (a, b) = (self.compared(a)?, self.compared(b)?);
                self.compare(comparison, a, b, operands).map(Val::from)
            }
            // A cast to a reference type, as in `&a as &[T]` or `as _`, is a coercion.
            Expr::Cast(a, TypeOf::Fact(ty))
                if let ty = self.type_fact(ty)
                    && (ty.depth() > 0 || ty.is_nominal()) =>
            {
                self.eval_coerced(a, ty)
            }
            Expr::Cast(a, ty) => self.eval(a).and_then(|a| self.cast_as(&a, ty)),
            Expr::Assign(to, value) => {
                let (is_coerced, value) = (matches!(value, Expr::Coerce(..)), self.eval(value)?);
                self.assign(to, value, is_coerced).map(|()| Val::UNIT)
            }
            Expr::Update(op, to, value, operands) => self.update(op, to, value, operands),
            Expr::Call(target, arguments) => {
                let value = self.call(target, arguments)?;
                self.coerce_library_result(value, target)
            }
            Expr::Primitive(primitive, arguments) => {
                self.eval_all(arguments).and_then(|it| self.primitive(primitive, &it))
            }
            Expr::Apply { callee, arguments, kind, is_mutable } => {
                let place = self.callee_place(callee, is_mutable)?;
                let function = self.called_closure(place, kind)?;
                let arguments = self.eval_all(arguments)?;
                self.apply(function, arguments)
            }
            Expr::Block(statements, value) => {
                statements.iter().try_for_each(|statement| self.eval(statement).map(drop))?;
                self.eval(value)
            }
            Expr::Declare(pattern, value, otherwise) => {
                self.declare(pattern, value, otherwise).map(|()| Val::UNIT)
            }
            Expr::Labelled(label, body) => self.labelled(|this, scope| {
                this.frame().scopes.insert(label, scope);
                this.eval(body)
            }),
            Expr::If(condition, then, otherwise) => self.if_else(condition, then, otherwise),
            Expr::Match(scrutinee, arms) => self.match_arms(scrutinee, arms),
            Expr::Loop(label, hint, body) => self.endless_loop(label, hint, body),
            Expr::For(label, hint, pattern, over, body) => {
                self.for_loop(label, hint, pattern, over, body)
            }
            Expr::Break(label, value) => {
                let (value, scope) = (self.eval(value)?, self.frame().scopes[&label]);
                self.leave(scope, &value)
            }
            Expr::Continue(label) => self.continue_in(label),
            Expr::Return(value) => {
                let (value, returns) = (self.eval_result(value)?, self.frame().scopes[&BODY]);
                self.leave(returns, &value)
            }
            Expr::Try(value, from) => self.eval(value).and_then(|it| self.try_value(it, from)),
            Expr::Unevaluated(_) => Ok(Val::UNIT),
            Expr::Panic(message) => self.fault(message),
            Expr::Print(format, arguments) => self.print(format, arguments),
            Expr::Matches(..) | Expr::Chain(_) => {
                unreachable!("rustc allows these only in a condition")
            }
        }?;
        self.note_copy(Site::of(expr), &value);
        self.if_reachable(value)
    }

    /// Evaluates `expr` as a place. An expression that is not a place becomes a temporary, which can be
    /// written if `mutability` is `Mutable`.
    pub(super) fn place(&mut self, expr: &'static Expr, mutability: Mutability) -> Outcome<Place> {
        match *expr {
            Expr::At(line, expr) => self.at(line, |this| this.place(expr, mutability)),
            Expr::Local(local) => Ok(self.local(local)),
            Expr::LocalOrItem { local, constant, function } => {
                match self.frame().function.facts[constant] {
                    Fact::Variable => self.place(local, mutability),
                    Fact::Constant(Constant::Opaque(_), _) => {
                        Ok(self.function_value(function).into())
                    }
                    _ => self.constant_fact(constant).and_then(|it| self.temporary(it, mutability)),
                }
            }
            Expr::Captured { place, .. } => self.place(place, mutability),
            Expr::Field(base, name) => {
                self.place(base, mutability).and_then(|it| self.field(it, name))
            }
            Expr::Index(base, index, operands) if has_no_effects(index) => {
                let (base, index) = (self.place(base, mutability)?, self.eval(index)?);
                self.index(base, index, operands, mutability)
            }
            Expr::Index(..) => self.trace(expr, mutability).map(|traced| traced.place),
            Expr::Deref(base) => self.place(base, mutability).and_then(|it| self.follow(&it)),
            _ => self.eval(expr).and_then(|value| self.temporary(value, mutability)),
        }
    }

    /// The place of a variable. A variable that the frame has not bound is unset, since only dead code can
    /// name it.
    pub(super) fn local(&mut self, local: LocalId) -> Place {
        self.frame().locals.get(&local).cloned().unwrap_or(Val::Unset.into())
    }

    /// The place of a temporary. It needs storage only if it has parts that may be written.
    fn temporary(&mut self, value: Val, mutability: Mutability) -> Outcome<Place> {
        match value {
            Val::Record(..) | Val::Enum(..) | Val::Array(_) if mutability == Mutable => {
                self.variable(None, &value)
            }
            _ => Ok(value.into()),
        }
    }

    fn borrow_expr(&mut self, place: &'static Expr, mutability: Mutability) -> Outcome {
        let place = self.place(place, mutability)?;
        let place = match self.type_kind(&place) {
            _ if mutability == Mutable => self.writable(place)?,
            // If the place holds a reference, borrow a copy of it. A coercion may strip the outer reference,
            // and the inner reference may then be used after the variable that held it has gone.
            TypeKind::Reference => self.read(&place)?.into(),
            _ => place,
        };
        self.borrow(place)
    }

    /// Evaluates an operand of a comparison. It stays a place if it is an array or a slice, which cannot be
    /// copied cheaply.
    fn compared(&mut self, expr: &'static Expr) -> Outcome<Place> {
        let place = self.place(expr, Shared)?;
        match self.type_kind(&place) {
            TypeKind::Sequence => Ok(place),
            _ => self.read(&place).map(Place::from),
        }
    }

    /// Assigns `value` to the place `to`. Unless `is_coerced` says that the value has the place's type
    /// already, a reference is first coerced to the depth of the reference that it replaces.
    fn assign(&mut self, to: &'static Expr, mut value: Val, is_coerced: bool) -> Outcome<()> {
        if let Expr::At(line, to) = *to {
            return self.at(line, |this| this.assign(to, value, is_coerced));
        }
        let to = self.place(to, Mutable)?;
        if !is_coerced && matches!(value, Val::Ref(_)) {
            self.expect_same_referent(&to, &value)?;
            value = self.depth(&to).and_then(|depth| self.coerce(value, depth))?;
        }
        self.write(&to, &value)
    }

    fn function_value(&mut self, target: Target) -> Val {
        Val::Record(RecordKind::Function(target, self.frame().function.clone()), Vec::new())
    }

    /// A struct literal or a variant's constructor, with the `given` fields and the others from `..rest`.
    fn make(
        &mut self,
        made: Made,
        given: &'static [(&str, Expr)],
        rest: Option<&'static Expr>,
    ) -> Outcome {
        let by_name = |name, own| {
            let declaration = standard::with_variant(name).or(own).expect("a standard variant");
            (Nominal::standard(declaration), declaration.variant(name).expect("it has the variant"))
        };
        let (nominal, variant) = match made {
            Made::Library(own) => by_name(own.name, Some(own)),
            Made::Standard(name) => by_name(name, None),
            Made::Path(path) => {
                let fact = path.fact.map(|fact| &self.frame().function.facts[fact]);
                let Some(&Fact::Variants(nominal, _)) = fact else {
                    unreachable!("the macro numbers facts as it uses them")
                };
                let members = Vec::from_iter(given.iter().map(|field| Member::Named(field.0)));
                (nominal, self.variant_at(&path, nominal.declaration, &members)?)
            }
        };
        let names = nominal.declaration.variants[variant].fields;
        let mut fields = vec![None; names.len()];
        for (field, expr) in given {
            let position = names.iter().position(|name| name == field).expect("it has the field");
            fields[position] = Some(self.eval(expr)?);
        }
        let rest =
            rest.map(|rest| self.place(rest, Shared)).transpose()?.unwrap_or(Val::Unset.into());
        let complete = |(name, field): (&&str, Option<Val>)| match field {
            Some(value) => Ok(value),
            None => self.field(rest.clone(), name).and_then(|field| self.read(&field)),
        };
        let fields = names.iter().zip(fields).map(complete).collect::<Outcome<_>>()?;
        Ok(self.construct(nominal, variant, fields))
    }

    fn constant_fact(&mut self, fact: usize) -> Outcome {
        let function = self.frame().function.clone();
        match &function.facts[fact] {
            Fact::Constant(constant, _) => self.constant(constant),
            Fact::Variants(nominal, possible) if let [variant] = possible[..] => {
                Ok(Val::Record(RecordKind::Constructor(*nominal, variant), Vec::new()))
            }
            _ => self.refuse(
                "this name is in upper case, which a kernel takes for a constant: name a function or \
                 a variable in lower case",
            ),
        }
    }

    /// Refuses a generic constant that depends on a type with a closure in it. The constant might be that
    /// type's size, which would be wrong, since a twin's closures differ in size from the original
    /// function's.
    fn expect_no_measured_closure(
        &mut self,
        fact: usize,
        name: &str,
        parameters: &[usize],
    ) -> Outcome<()> {
        let function = self.frame().function.clone();
        let Fact::Constant(constant, ty) = &function.facts[fact] else { return Ok(()) };
        let is_fixed = match constant {
            Constant::Tuple(fields) => fields.is_empty(),
            Constant::Made(Nominal { declaration, .. }, variant, fields) => {
                fields.is_empty()
                    && (!declaration.is_enum || declaration.variants[*variant].name == name)
            }
            _ => false,
        };
        let mut types = parameters.iter().map(|&it| function.type_fact(it).name).chain([*ty]);
        if is_fixed || !types.any(has_closure) {
            return Ok(());
        }
        self.refuse(
            "a kernel cannot measure a closure, and this constant may, since it depends on a type \
             with one in it: make it a `#[device]` function, or a constant outside the impl",
        )
    }

    pub(super) fn constant(&mut self, constant: &Constant) -> Outcome {
        let mut all = |parts: &[Constant]| parts.iter().map(|part| self.constant(part)).collect();
        match constant {
            Constant::Scalar(scalar, bits) => Ok(self.builder.constant(*scalar, *bits).into()),
            Constant::Text(text) => Ok(Val::Text(text.clone())),
            Constant::Tuple(fields) => {
                Outcome::map(all(fields), |fields| Val::Record(RecordKind::Tuple, fields))
            }
            Constant::Array(elements) => Outcome::and_then(all(elements), |all| self.array_of(all)),
            Constant::Made(nominal, variant, fields) => {
                Outcome::map(all(fields), |fields| self.construct(*nominal, *variant, fields))
            }
            Constant::Reference(to) => self.constant(to).and_then(|to| self.borrow(to.into())),
            Constant::Opaque(name) => self.unknown_type(name),
        }
    }

    /// `value as T`, where `ty` tells what `T` is.
    fn cast_as(&mut self, value: &Val, ty: TypeOf) -> Outcome {
        let scalar = match ty {
            TypeOf::Scalar(scalar) => scalar,
            TypeOf::Context => Scalar::U64,
            TypeOf::Fact(fact) => {
                let ty = self.type_fact(fact);
                match ty.scalar() {
                    Some(scalar) => scalar,
                    None if let Some(to) = standard::of(ty).filter(|_| !ty.name.contains(':')) => {
                        return self.cast_to_struct(value, to);
                    }
                    None => return self.refuse(unsupported_number(ty.name)),
                }
            }
        };
        self.cast(value, scalar).map(Val::from)
    }

    pub(super) fn typed_literal(&mut self, literal: Literal, scalar: Scalar) -> Value {
        match (literal, scalar) {
            (Literal::Float(single, _), Scalar::F32) => self.builder.float(scalar, single.into()),
            (Literal::Float(_, double), _) => self.builder.float(scalar, double),
            (Literal::Integer(number), _) if scalar.is_float() => {
                self.builder.float(scalar, number as f64)
            }
            (Literal::Integer(number), _) => self.builder.integer(scalar, number),
        }
    }
}

fn unsupported_number(name: &str) -> String {
    format!("a kernel cannot compute with `{name}`: use a number, a `bool` or a `char`")
}
