//! Compound numbers: 128-bit integers, `Wrapping`, `Saturating` and `Complex`. The IR has no such types, so
//! each is a struct of scalars, and its operators are methods of the library. A `char` is such a struct too.

use super::value::Val;
use super::{Elaborator, Outcome};
use crate::front::syntax::primitive::Numeric;
use crate::front::syntax::{Declaration, Literal, Nominal, standard};
use crate::ir::{Scalar, Value};

/// The library's kind for `u128` and `i128`.
const WIDE: &str = "Wide";

/// The library's kind that has the operators of `number`, if that is a compound number.
pub(super) fn operator_kind(number: &Val) -> Option<&'static str> {
    number.nominal().and_then(kind_of)
}

fn kind_of(ty: Nominal) -> Option<&'static str> {
    let others = [&standard::WRAPPING, &standard::SATURATING, &standard::COMPLEX];
    let other = others.into_iter().find(|it| ty.is(it)).map(|it| it.name);
    other.or(ty.is_wide().then_some(WIDE))
}

impl Elaborator {
    /// Whether one of the `values` is or refers to a compound number.
    pub(super) fn has_compound(&mut self, values: &[Val]) -> Outcome<bool> {
        for value in values {
            if self.referent(value).map(|it| self.nominal(&it))?.and_then(kind_of).is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Applies the operator `method` to numbers, of which one is compound. Only a 128-bit integer's operators
    /// are told whether they `check` for overflow: the others' impls decide that for themselves.
    pub(super) fn compound_operator(
        &mut self,
        method: &str,
        mut operands: Vec<Val>,
        check: bool,
    ) -> Outcome {
        let name = method.trim_end_matches("_assign");
        if let Some(kind) = operands.iter().filter_map(operator_kind).find(|kind| *kind != WIDE) {
            return match self.library.find(kind, name, operands.len()) {
                Some(body) => self.call_body(body, operands, None),
                None => self.refuse(format!("a kernel has no `{name}` for a `{kind}`")),
            };
        }
        let wide = if matches!(name, "shl" | "shr") { 1 } else { operands.len() };
        operands.push(self.boolean(check));
        self.call_wide(name, operands, wide)
    }

    pub(super) fn compound_numeric(&mut self, operation: Numeric, operands: &[Val]) -> Outcome {
        let (name, is_operator) = match operation {
            Numeric::UserNeg => ("neg", true),
            Numeric::UserAdd => ("add", true),
            Numeric::UserSub => ("sub", true),
            Numeric::UserMul => ("mul", true),
            Numeric::BitsOf => ("bits_of", false),
            Numeric::IsSigned => ("is_signed", false),
            Numeric::Least => ("least", false),
            Numeric::Greatest => ("greatest", false),
            Numeric::Unsigned => ("unsigned", false),
            Numeric::Signed => ("signed", false),
            Numeric::ToWord => ("to_word", false),
            Numeric::OverflowsAdd => ("overflows_add", false),
            Numeric::OverflowsSub => ("overflows_sub", false),
            Numeric::OverflowsMul => ("overflows_mul", false),
            Numeric::Quotient | Numeric::ExactDiv => ("quotient", false),
            Numeric::Remainder => ("remainder", false),
            Numeric::Clz => ("clz", false),
            Numeric::Popcount => ("popcount", false),
        };
        let count = operands.len();
        let operands = operands.iter().map(|it| self.number(it, name)).collect::<Outcome<_>>()?;
        match is_operator {
            true => self.compound_operator(name, operands, self.has_overflow_checks()),
            false => self.call_wide(name, operands, count),
        }
    }

    /// Calls a method of 128-bit integers. The first `count` arguments have one type, which a literal among
    /// them is given.
    pub(super) fn call_wide(
        &mut self,
        name: &str,
        mut arguments: Vec<Val>,
        count: usize,
    ) -> Outcome {
        let ty = arguments.iter().find_map(Val::nominal).expect("one is a 128-bit integer");
        for argument in &mut arguments[..count] {
            if let Val::Literal(literal) = *argument {
                *argument = self.wide_literal(literal, ty.declaration);
            }
        }
        let body = self.library.find(WIDE, name, arguments.len());
        self.call_body(body.expect("the library has this method"), arguments, None)
    }

    pub(super) fn wide_literal(&mut self, literal: Literal, ty: &'static Declaration) -> Val {
        let Literal::Integer(number) = literal else { unreachable!("rustc has checked its type") };
        let words = [number, number >> 64].map(|word| self.builder.integer(Scalar::U64, word));
        Val::standard(ty, words.map(Val::from).into())
    }

    /// Two scalars that compare as the `pair` of 128-bit integers or of `char`s does.
    pub(super) fn comparable_words(&mut self, mut pair: Vec<Val>) -> Outcome<(Value, Value)> {
        if pair.iter().any(Val::is_wide) {
            let Val::Record(_, words) = self.call_wide("deciding_words", pair, 2)? else {
                unreachable!("it gives a pair")
            };
            pair = words;
        }
        let word = |this: &mut Self, value: &Val| match value {
            Val::Record(_, code) => this.scalar(&code[0]),
            word => this.scalar(word),
        };
        Ok((word(self, &pair[0])?, word(self, &pair[1])?))
    }

    /// `value as T`, for a `value` that is a 128-bit integer or a `char`, and a scalar `T`.
    pub(super) fn cast_from_struct(&mut self, value: &Val, to: Scalar) -> Outcome<Value> {
        match value {
            _ if value.is_wide() => {
                let zero = self.builder.constant(to, 0).into();
                self.call_wide("cast", vec![value.clone(), zero], 1).and_then(|it| self.scalar(&it))
            }
            Val::Record(_, code) if value.nominal().is_some_and(|it| it.is(&standard::CHAR)) => {
                self.cast(&code[0], to)
            }
            _ => self.unsupported(value, "compute with"),
        }
    }

    /// `value as T`, where `T` is a 128-bit integer or `char`.
    pub(super) fn cast_to_struct(&mut self, value: &Val, to: &'static Declaration) -> Outcome {
        if std::ptr::eq(to, &standard::CHAR) {
            return self.cast(value, Scalar::U32).map(|code| Val::standard(to, vec![code.into()]));
        }
        let scalar = match value {
            Val::Literal(literal) => return Ok(self.wide_literal(*literal, to)),
            Val::Record(_, words) if value.is_wide() => {
                return Ok(Val::standard(to, words.clone()));
            }
            Val::Record(..) => self.cast(value, Scalar::U32)?,
            Val::Enum(Nominal { declaration, .. }, ..) => {
                let range = Scalar::I64.min()..=Scalar::I64.max();
                if !declaration.variants.iter().all(|it| range.contains(&it.discriminant)) {
                    return self
                        .refuse("a kernel casts this enum to at most 64 bits: use a `match`");
                }
                self.cast(value, Scalar::I64)?
            }
            _ => self.scalar(value)?,
        };
        let zero = self.wide_literal(Literal::Integer(0), to);
        self.call_library("cast_to_wide", vec![scalar.into(), zero])
    }
}
