//! Implements the library's primitives. [`Primitive`] says what each one means.

use super::clone::{is_cloned_by_copying, is_surely_copy};
use super::compare::By;
use super::place::TypeKind;
use super::value::{Place, Val};
use super::{Elaborator, Outcome};
use crate::front::lower::Lowering;
use crate::front::syntax::primitive::{Numeric, Primitive};
use crate::front::syntax::{Literal, Type, standard};
use crate::ir::{BinaryOp, Builder, Intrinsic, Op, Scalar, Statement, Value};

impl Elaborator {
    pub(super) fn primitive(&mut self, primitive: Primitive, arguments: &[Val]) -> Outcome {
        let (first, second) = (|| &arguments[0], || &arguments[1]);
        Ok(match primitive {
            Primitive::Function(name) => self.call_library(name, arguments.to_vec())?,
            Primitive::Fail => self.text(first()).and_then(|message| self.fault(message))?,
            Primitive::Refuse => self.text(first()).and_then(|message| self.refuse(message))?,
            Primitive::IsA => self.is_a(first(), second()).map(|it| self.boolean(it))?,
            Primitive::IsReference => self.boolean(matches!(first(), Val::Ref(_))),
            Primitive::IsHalf => self.boolean(first().is_half()),
            Primitive::IsConstant => {
                let number = self.scalar(first())?;
                self.boolean(self.builder.known_bits(number).is_some())
            }
            Primitive::IsUsers => {
                let is_users = self.referent(first()).map(|it| self.users_type(&it))?.is_some();
                self.boolean(is_users)
            }
            Primitive::OverflowChecks => self.boolean(self.has_overflow_checks()),
            Primitive::IsFastMath => self.boolean(self.builder.kernel.fast_math),
            Primitive::Dereferenced => self.dereferenced(first())?,

            Primitive::IsResultANumber => {
                let is_number = self.zero_of(self.result_type()).is_some();
                self.boolean(is_number)
            }
            Primitive::IsResultAnArray => self.boolean(self.result_type().array_len().is_some()),
            Primitive::IsResultA => {
                let name = self.text(first())?;
                self.boolean(standard::of(self.result_type()).is_some_and(|it| it.name == name))
            }
            Primitive::IsResultAReference => self.boolean(self.result_type().depth() > 0),
            Primitive::ResultZero => self.expect_zero(self.result_type())?,
            Primitive::ResultPartZero => self.expect_zero(self.result_type().arguments()[0])?,
            Primitive::ResultDefault => self.result_default()?,
            Primitive::ResultLen => {
                self.result_type().array_len().map_or(Val::UNIT, |it| self.builder.index(it).into())
            }
            Primitive::ResultArray => self.result_array(first())?,

            Primitive::CloneOf => self.deref(first()).and_then(|place| self.clone_of(&place))?,
            Primitive::IsCopy => self.ask_about_pointee(first(), is_surely_copy)?,
            Primitive::IsClonedByCopying => {
                self.ask_about_pointee(first(), is_cloned_by_copying)?
            }
            Primitive::PartialOrder => {
                self.order(By::PartialOrd, first().into(), second().into())?.into()
            }
            Primitive::TotalOrder => self.order(By::Ord, first().into(), second().into())?.into(),
            Primitive::ExpectVisibleOrd => self.expect_visible_ord(first()).map(|()| Val::UNIT)?,

            Primitive::Repeated => {
                let len = self.scalar(second()).map(|len| self.builder.known_bits(len))?;
                self.repeated(first().clone(), len.expect("it is a literal") as usize)?
            }
            Primitive::Length => {
                self.referent(first()).and_then(|it| self.slice_parts(&it))?.1.into()
            }
            Primitive::Element => {
                let (sequence, index) = (self.referent(first())?, self.scalar(second())?);
                self.element(&sequence, index).and_then(|element| self.borrow(element))?
            }
            Primitive::Subslice => {
                let (sequence, start) = (self.referent(first())?, self.scalar(second())?);
                let (elements, _) = self.slice_parts(&sequence)?;
                Val::slice(self.offset(&elements, start), self.scalar(&arguments[2])?)
            }
            Primitive::Chunked => {
                let (sequence, size) = (self.referent(first())?, self.scalar(second())?);
                Val::slice(self.first_chunk(&sequence, size)?, self.scalar(&arguments[2])?)
            }
            Primitive::Flattened => {
                let (mut start, _) = self.referent(first()).and_then(|it| self.slice_parts(&it))?;
                // An element of an empty array has no known type, and so no elements of its own.
                if let TypeKind::Sequence = self.type_kind(&start) {
                    (start, _) = self.slice_parts(&start)?;
                }
                Val::slice(start, self.scalar(second())?)
            }

            Primitive::NextByImpl => self.next_by_impl(first())?,
            Primitive::ExpectIterator => self.expect_iterator(first()).map(|()| first().clone())?,
            Primitive::ExpectNoSizeHint => {
                self.expect_no_size_hint(first().into()).map(|()| Val::UNIT)?
            }
            Primitive::ExpectKnownFusion => {
                self.expect_known_fusion(first().into()).map(|()| Val::UNIT)?
            }
            Primitive::IsMarkedFused => self.is_marked_fused(first()).map(|it| self.boolean(it))?,
            Primitive::HasEffects => {
                self.has_effects(first(), second()).map(|it| self.boolean(it))?
            }
            Primitive::HasOneShotRows => self.boolean(self.result_type().is_one_shot()),

            Primitive::Select if arguments.iter().any(Val::is_wide) => {
                let operands = vec![second().clone(), arguments[2].clone(), first().clone()];
                self.call_wide("select", operands, 2)?
            }
            Primitive::Select => {
                let (condition, (a, b)) =
                    (self.scalar(first())?, self.scalars(second(), &arguments[2])?);
                self.builder.select(condition, a, b).into()
            }
            Primitive::Like if let Some(to) = second().nominal().filter(|it| it.is_wide()) => self
                .dereferenced(first())
                .and_then(|it| self.cast_to_struct(&it, to.declaration))?,
            Primitive::Like => {
                let (number, other) = (self.dereferenced(first())?, self.scalar(second())?);
                self.cast(&number, self.builder.scalar_of(other))?.into()
            }
            Primitive::FromWord => self.number_from_word(first(), second())?,
            Primitive::Numeric(operation) if self.has_compound(arguments)? => {
                self.compound_numeric(operation, arguments)?
            }
            Primitive::Numeric(operation) => {
                let (operands, overflow_checks) =
                    (self.operands(arguments)?, self.has_overflow_checks());
                numeric(Lowering { overflow_checks, ..self.lower() }, operation, &operands).into()
            }
            Primitive::Intrinsic(intrinsic) => {
                self.operands(arguments).map(|it| self.builder.call(intrinsic, &it))?.into()
            }
            Primitive::WidenBits => self.convert_half(first(), Scalar::F32)?,
            Primitive::NarrowToBits => self.convert_half(first(), Scalar::U16)?,
            Primitive::RoundToBf16 => self
                .scalar(first())
                .map(|it| self.builder.define(Scalar::U16, Op::RoundToBf16(it)))?
                .into(),
            Primitive::FixNan => self.fix_nan(first(), second(), &arguments[2])?,
            Primitive::DotBytes => self.dot_bytes(arguments)?,

            Primitive::AtomicOp(op) => self.atomic(op, first(), &arguments[1..])?,
            Primitive::AsAtomic => self.as_atomic(first())?,
            Primitive::AtomicZero => self.atomic_zero(first())?,
            Primitive::Fence => {
                self.builder.push(Statement::Fence);
                Val::UNIT
            }

            Primitive::Position(it) => self.builder.define(Scalar::U32, Op::Position(it)).into(),
            Primitive::Barrier => self.barrier(),
            Primitive::Scratch => Val::reference(Place::words(self.scratch(first())?)),
            Primitive::LoadScratch => self.load_scratch(first())?,
            Primitive::NextScratchHalf => self.next_scratch_half().into(),
            Primitive::StoreShared => self.store_shared(first(), second())?,
            Primitive::LoadShared => self.load_shared(first())?,
            Primitive::MapWords => self.map_words(first(), second())?,
            Primitive::Exchange(exchange) => self.sub_group_exchange(exchange, arguments)?,
            Primitive::ShuffleU32 => {
                let op = Op::Shuffle { value: self.scalar(first())?, from: self.scalar(second())? };
                self.exchange(Scalar::U32, op).into()
            }
            Primitive::AnyInSubGroup => {
                self.scalar(first()).map(|it| self.exchange(Scalar::Bool, Op::Any(it)))?.into()
            }

            Primitive::Feature(it) => self.builder.define(Scalar::Bool, Op::Has(it)).into(),
            Primitive::DeviceHas => self.device_has(first())?,
            Primitive::Question(it) => self.builder.define(Scalar::U32, Op::Ask(it)).into(),
        })
    }

    pub(super) fn boolean(&mut self, truth: bool) -> Val {
        self.builder.boolean(truth).into()
    }

    /// A zero of the type `ty`, if that is a number.
    pub(super) fn zero_of(&mut self, ty: Type) -> Option<Val> {
        match self.library.half_declaration(ty) {
            Some(half) => {
                Some(Val::standard(half, vec![self.builder.constant(Scalar::U16, 0).into()]))
            }
            None if let Some(wide) = standard::of(ty).filter(|_| ty.is_primitive()) => {
                Some(self.wide_literal(Literal::Integer(0), wide))
            }
            None => ty.scalar().map(|scalar| self.builder.constant(scalar, 0).into()),
        }
    }

    /// The type that the user's code expects from the library function that it called.
    fn result_type(&self) -> Type {
        let called = self.frames.iter().rev().find_map(|frame| frame.result);
        called.expect("only functions that the user calls ask for their result's type")
    }

    fn result_default(&mut self) -> Outcome {
        match self.registry.defaults.get(&self.result_type().id).cloned() {
            Some(default) => self.constant(&default),
            None => self.refuse("a kernel can call `mem::take` only under that name"),
        }
    }

    fn expect_zero(&mut self, ty: Type) -> Outcome {
        let refusal = || format!("a kernel cannot make a `{}` this way: use `fold`", ty.name);
        self.zero_of(ty).map_or_else(|| self.refuse(refusal()), Ok)
    }

    fn result_array(&mut self, function: &Val) -> Outcome {
        let len = self.result_type().array_len().expect("the library knows it for an array");
        let function = self.writable(function.into())?;
        self.array_from(len, &mut |this, index| this.apply(function.clone(), vec![index.into()]))
    }

    fn text(&mut self, value: &Val) -> Outcome<String> {
        match self.dereferenced(value)? {
            Val::Text(text) => Ok(text.to_string()),
            other => self.unsupported(&other, "take a message from"),
        }
    }

    fn is_a(&mut self, value: &Val, kind: &Val) -> Outcome<bool> {
        let (place, kind) = (self.referent(value)?, self.text(kind)?);
        Ok(match self.type_kind(&place) {
            TypeKind::Declared(it) if kind == "Wide" => it.is_wide(),
            TypeKind::Declared(it) => it.declaration.is_standard && it.declaration.name == kind,
            TypeKind::Sequence => kind == "Slice",
            TypeKind::Scalar(scalar) => kind == "Scalar" || scalar.is_float() && kind == "Float",
            _ => false,
        })
    }

    fn expect_visible_ord(&mut self, value: &Val) -> Outcome<()> {
        let place = self.referent(value)?;
        match self.users_type(&place).filter(|it| !it.declaration.derives("Ord")) {
            Some(it) if self.own_impl("cmp", &place).is_none() => self.underived(it, "Ord"),
            _ => Ok(()),
        }
    }

    fn convert_half(&mut self, from: &Val, to: Scalar) -> Outcome {
        self.scalar(from).map(|from| self.builder.define(to, Op::ConvertHalf(from)).into())
    }

    fn fix_nan(&mut self, wide: &Val, converted: &Val, nan: &Val) -> Outcome {
        let (wide, (converted, nan)) = (self.scalar(wide)?, self.scalars(converted, nan)?);
        Ok(Val::from(match self.builder.known_bits(wide) {
            Some(bits) if f32::from_bits(bits as u32).is_nan() => nan,
            Some(_) => converted,
            None => self
                .builder
                .define(self.builder.scalar_of(nan), Op::FixNan { wide, converted, nan }),
        }))
    }

    fn dot_bytes(&mut self, arguments: &[Val]) -> Outcome {
        let values = arguments.iter().map(|it| self.scalar(it)).collect::<Outcome<Vec<_>>>()?;
        let are_signed = [3, 4].map(|at| self.builder.known_bits(values[at]) == Some(1));
        let (left, right, accumulator) = (values[0], values[1], values[2]);
        let op = Op::DotBytes { left, right, accumulator, are_signed };
        Ok(self.builder.define(self.builder.scalar_of(accumulator), op).into())
    }

    fn number_from_word(&mut self, word: &Val, like: &Val) -> Outcome {
        let (word, like) = (self.scalar(word)?, self.dereferenced(like)?);
        if let Some(half) = like.as_half() {
            let bits = self.builder.convert(word, Scalar::U16);
            return Ok(Val::standard(half.declaration, vec![bits.into()]));
        }
        let like = self.scalar(&like)?;
        Ok(self.builder.reinterpret(word, self.builder.scalar_of(like)).into())
    }

    /// The operands of a numeric primitive. The first gives its type to any literal among the others.
    fn operands(&mut self, arguments: &[Val]) -> Outcome<Vec<Value>> {
        let first = self.dereferenced(&arguments[0])?;
        let first = first.as_half().map_or_else(|| self.scalar(&first), |half| Ok(half.bits))?;
        let scalar = self.builder.scalar_of(first);
        let others = arguments[1..].iter().map(|operand| self.scalar_like(operand, scalar));
        [Ok(first)].into_iter().chain(others).collect()
    }
}

fn numeric(mut lower: Lowering<'_>, operation: Numeric, operands: &[Value]) -> Value {
    let (a, b, builder) = (operands[0], || operands[1], &mut *lower.builder);
    let scalar = builder.scalar_of(a);
    match operation {
        Numeric::BitsOf => builder.constant(Scalar::U32, scalar.bits().into()),
        Numeric::IsSigned => builder.boolean(scalar.is_signed()),
        Numeric::Least if scalar.is_float() => builder.float(scalar, f64::NEG_INFINITY),
        Numeric::Greatest if scalar.is_float() => builder.float(scalar, f64::INFINITY),
        Numeric::Least => builder.integer(scalar, scalar.min()),
        Numeric::Greatest => builder.integer(scalar, scalar.max()),
        Numeric::Unsigned => builder.to_bits(a, scalar.unsigned()),
        Numeric::Signed => builder.convert(a, scalar.signed()),
        Numeric::ToWord => builder.to_bits(a, Scalar::U64),
        Numeric::UserNeg => lower.neg(a),
        Numeric::UserAdd => lower.binary(BinaryOp::Add, a, b()),
        Numeric::UserSub => lower.binary(BinaryOp::Sub, a, b()),
        Numeric::UserMul => lower.binary(BinaryOp::Mul, a, b()),
        Numeric::OverflowsAdd => lower.overflows(BinaryOp::Add, a, b()),
        Numeric::OverflowsSub => lower.overflows(BinaryOp::Sub, a, b()),
        Numeric::OverflowsMul => lower.overflows(BinaryOp::Mul, a, b()),
        Numeric::ExactDiv if builder.kernel.fast_math => {
            builder.define(scalar, Op::ExactDiv { left: a, right: b() })
        }
        Numeric::Quotient | Numeric::ExactDiv => builder.binary(BinaryOp::Div, a, b()),
        Numeric::Remainder => builder.binary(BinaryOp::Rem, a, b()),
        Numeric::Clz => {
            count_bits(builder, a, Intrinsic::LeadingZeros32, Intrinsic::LeadingZeros64)
        }
        Numeric::Popcount => count_bits(builder, a, Intrinsic::CountOnes32, Intrinsic::CountOnes64),
    }
}

/// Calls the intrinsic that suits the width of `a`. Devices count bits only in 32-bit and 64-bit integers.
fn count_bits(builder: &mut Builder, a: Value, narrow: Intrinsic, wide: Intrinsic) -> Value {
    let is_wide = builder.scalar_of(a).bits() == 64;
    let (intrinsic, scalar) = if is_wide { (wide, Scalar::U64) } else { (narrow, Scalar::U32) };
    let bits = builder.to_bits(a, scalar);
    let count = builder.call(intrinsic, &[bits]);
    builder.convert(count, Scalar::U32)
}
