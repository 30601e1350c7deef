//! The functions that the library is built on.

use std::any::TypeId;

use super::compare::By;
use super::place::Outline;
use super::value::{Place, Val};
use super::{Elaborator, Outcome};
use crate::front::lower::Lowering;
use crate::front::syntax::{Layout, Nominal, Parts, Type, standard};
use crate::ir::{
    Address, AtomicOp, BinaryOp, CollectiveCall, FAULT_FLAG_BYTES, Feature, Intrinsic, Op,
    Position, Region, Scalar, Source, Statement, Value,
};

/// What makes two calls of a group's or a sub-group's function the same, as on the native CPU: their place in
/// the source, and the types of the algorithm. The instance of a generic function around them does not count.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct CallIdentity {
    /// The file, line and name of the user's function, and the call's fact in it.
    function: (&'static str, u32, &'static str),
    fact: Option<usize>,
    callee: &'static str,
    result: TypeId,
    /// The type of the callee's parameter `operation`, such as `Plus`.
    operation: Option<&'static str>,
}

impl Elaborator {
    pub(super) fn primitive(&mut self, name: &'static str, arguments: Vec<Val>) -> Outcome {
        let groups = [
            Self::about_values,
            Self::about_clones,
            Self::about_iterators,
            Self::about_sequences,
            Self::about_work_items,
            Self::about_the_device,
            Self::about_numbers,
        ];
        for group in groups {
            if let Some(value) = group(self, name, &arguments)? {
                return self.if_reachable(value);
            }
        }
        unreachable!("the library calls `{name}`, which does not exist")
    }

    /// A zero of `ty`, if it is a number.
    pub(super) fn zero_of(&mut self, ty: Type) -> Option<Val> {
        let half = [("::f16", &standard::F16), ("::bf16", &standard::BF16)]
            .into_iter()
            .find(|(name, _)| ty.name.starts_with("half::") && ty.name.ends_with(name));
        match half {
            Some((_, half)) => {
                Some(Val::standard(half, vec![self.builder.constant(Scalar::U16, 0).into()]))
            }
            None => ty.scalar().map(|scalar| self.builder.constant(scalar, 0).into()),
        }
    }

    /// The type that the user's code expects of the library function that it called.
    pub(super) fn expected(&self) -> Type {
        let called = self.frames.iter().rev().find_map(|frame| frame.result);
        called.expect("only functions that the user calls ask for their result's type")
    }

    fn text(&mut self, value: &Val) -> Outcome<String> {
        match self.plain(value.clone())? {
            Val::Text(text) => Ok(text.to_string()),
            other => self.unsuited(&other, "take a message from"),
        }
    }

    fn about_values(&mut self, name: &str, arguments: &[Val]) -> Outcome<Option<Val>> {
        let truth = match (name, arguments) {
            ("is_reference", [value]) => matches!(value, Val::Ref(_)),
            ("is_half", [value]) => value.as_half().is_some(),
            ("is_a", [value, kind]) => {
                let place = self.behind_references(value.clone().into())?;
                let kind = self.text(kind)?;
                match self.outline(&place) {
                    Outline::Declared(it) => {
                        it.declaration.is_standard && it.declaration.name == kind
                    }
                    Outline::Sequence => kind == "Slice",
                    Outline::Scalar(scalar) => {
                        kind == "Scalar" || scalar.is_float() && kind == "Float"
                    }
                    _ => false,
                }
            }
            ("is_users", [value]) => {
                let place = self.behind_references(value.clone().into())?;
                self.users_type(&place).is_some()
            }
            ("is_result_a_number", []) => self.zero_of(self.expected()).is_some(),
            ("is_result_an_array", []) => self.expected().array_len().is_some(),
            ("overflow_checks", []) => self.frame().overflow_checks,
            _ => return self.value_operation(name, arguments),
        };
        Ok(Some(self.builder.boolean(truth).into()))
    }

    fn value_operation(&mut self, name: &str, arguments: &[Val]) -> Outcome<Option<Val>> {
        Ok(Some(match (name, arguments) {
            ("fail", [message]) => {
                let message = self.text(message)?;
                return self.fault(message);
            }
            ("refuse", [message]) => {
                let message = self.text(message)?;
                return self.refuse(message);
            }
            ("result", []) => match self.zero_of(self.expected()) {
                Some(zero) => zero,
                None => {
                    let name = self.expected().name;
                    return self
                        .refuse(format!("a kernel cannot make a `{name}` this way: use `fold`"));
                }
            },
            ("plain", [value]) => self.plain(value.clone())?,
            // An unmarked `Ord` may have its own `min`, `max` and `clamp`.
            ("expect_visible_ord", [value]) => {
                let place = self.behind_references(value.clone().into())?;
                match self.users_type(&place) {
                    Some(it)
                        if !it.declaration.derives("Ord")
                            && self.own_impl("cmp", &place).is_none() =>
                    {
                        return self.underived(it, "Ord");
                    }
                    _ => Val::UNIT,
                }
            }
            ("partial_order" | "total_order", [a, b]) => {
                let by = if name == "total_order" { By::Ord } else { By::PartialOrd };
                self.order(by, a.clone().into(), b.clone().into())?.into()
            }
            _ => return Ok(None),
        }))
    }

    /// The type of what `place` holds, if it is a struct or an enum that the user declared.
    pub(super) fn users_type(&mut self, place: &Place) -> Option<Nominal> {
        match self.outline(place) {
            Outline::Declared(nominal) if !nominal.declaration.is_standard => Some(nominal),
            _ => None,
        }
    }

    fn about_sequences(&mut self, name: &str, arguments: &[Val]) -> Outcome<Option<Val>> {
        Ok(Some(match (name, arguments) {
            ("length", [sequence]) => {
                let sequence = self.behind_references(sequence.clone().into())?;
                self.run(&sequence)?.1.into()
            }
            // These two check nothing.
            ("element", [sequence, index]) => {
                let (sequence, index) =
                    (self.behind_references(sequence.clone().into())?, self.scalar(index)?);
                let element = self.element(&sequence, index)?;
                self.borrow(element)?
            }
            ("part_of", [sequence, start, len]) => {
                let (sequence, start) =
                    (self.behind_references(sequence.clone().into())?, self.scalar(start)?);
                let (first, _) = self.run(&sequence)?;
                Val::reference(Place::Run(self.step(&first, start).into(), self.scalar(len)?))
            }
            // The array that the user's code expects, from a function of the index.
            ("result_array", [function]) => {
                let Some(len) = self.expected().array_len() else {
                    return self
                        .refuse("a kernel has only an array's `from_fn`: use a range and `map`");
                };
                let function = self.writable(function.clone().into())?;
                self.array_from(len, &mut |this, index| {
                    this.apply(function.clone(), vec![index.into()])
                })?
            }
            _ => return Ok(None),
        }))
    }

    /// The `u64` in local memory that belongs to a work-item.
    fn scratch(&mut self, item: &Val) -> Outcome<Address> {
        self.builder.kernel.has_scratch = true;
        let item = self.cast(item, Scalar::U64)?;
        let index = self.builder.binary_with(BinaryOp::Add, item, FAULT_FLAG_BYTES / 8);
        Ok(Address { region: Region::Local, index })
    }

    /// The call that the innermost of the user's functions is making. A reducer's barriers have none.
    fn collective_call(&mut self) -> Option<CollectiveCall> {
        let caller = self.frames.iter().rfind(|frame| !frame.is_library())?;
        let (Source { file, line }, fact) = (caller.function.body.source, caller.calling);
        let function = (file, line, caller.function.body.name);
        let called = self.frames.iter().rfind(|frame| frame.result.is_some())?;
        let (body, result) = (called.function.body, called.result?.id);
        let operation = body.locals.iter().position(|&name| name == "operation");
        let operation = operation.map(|local| called.locals[&local].clone());
        let operation = operation.and_then(|place| match self.outline(&place) {
            Outline::Declared(it) => Some(it.declaration.name),
            _ => None,
        });
        let identity = CallIdentity { function, fact, callee: body.name, result, operation };
        let next = self.collective_calls.len();
        let id = *self.collective_calls.entry(identity).or_insert(next);
        Some(CollectiveCall { id, source: self.source() })
    }

    /// The result of `op`, which comes from other work-items.
    fn exchanged(&mut self, scalar: Scalar, op: Op) -> Value {
        let value = self.builder.define(scalar, op);
        self.builder.kernel.values[value.0].call = self.collective_call();
        value
    }

    fn about_work_items(&mut self, name: &str, arguments: &[Val]) -> Outcome<Option<Val>> {
        let (scalar, op) = match (name, arguments) {
            ("barrier", []) => {
                let call = self.collective_call();
                self.builder.kernel.has_barrier = true;
                self.builder.push(Statement::Barrier { call });
                return Ok(Some(Val::UNIT));
            }
            ("fence", []) => {
                self.builder.push(Statement::Fence);
                return Ok(Some(Val::UNIT));
            }
            ("scratch", [item]) => {
                let layout = Layout::number(Scalar::U64, Parts::Scalar);
                return Ok(Some(Val::reference(Place::Memory(self.scratch(item)?, layout))));
            }
            // The library promises that nothing writes it between the barriers before and after.
            ("load_scratch", [item]) => {
                let address = self.scratch(item)?;
                let word = self.exchanged(Scalar::U64, Op::Load(address));
                self.builder.kernel.values[word.0].is_race_free = true;
                return Ok(Some(word.into()));
            }
            ("as_atomic", [reference]) => {
                let place = self.deref(reference)?;
                let atomic = self.project(&place, &mut |_, place| {
                    let Place::Memory(address, layout) = place else { return Ok(None) };
                    let Parts::Scalar(scalar) = layout.parts else { return Ok(None) };
                    Ok(Some(Place::Memory(*address, Layout::number(scalar, Parts::Atomic))))
                })?;
                return Ok(atomic.map(Val::reference));
            }
            ("atomic_zero", [atomic]) => {
                let place = self.behind_references(atomic.clone().into())?;
                let Outline::Atomic(scalar) = self.outline(&place) else { return Ok(None) };
                return Ok(Some(self.builder.constant(scalar, 0).into()));
            }
            (_, [atomic, operands @ ..]) if let Some(op) = atomic_op(name) => {
                return self.atomic(op, atomic, operands).map(Some);
            }
            ("group_size", []) => (Scalar::U32, Op::Position(Position::GroupSize)),
            ("in_group", []) => (Scalar::U32, Op::Position(Position::InGroup)),
            ("sub_group_number", []) => (Scalar::U32, Op::Position(Position::SubGroup)),
            ("sub_group_size", []) => (Scalar::U32, Op::Position(Position::SubGroupSize)),
            ("in_sub_group", []) => (Scalar::U32, Op::Position(Position::InSubGroup)),
            ("has_sub_groups", []) => (Scalar::Bool, Op::Has(Feature::SubGroups)),
            ("has_float_atomic_add", []) => (Scalar::Bool, Op::Has(Feature::FloatAtomicAdd)),
            ("has_half_conversion", []) => (Scalar::Bool, Op::Has(Feature::HalfConversion)),
            ("widen_bits", [bits]) => (Scalar::F32, Op::ConvertHalf(self.scalar(bits)?)),
            ("narrow_to_bits", [wide]) => (Scalar::U16, Op::ConvertHalf(self.scalar(wide)?)),
            ("shuffle_u32", [value, from]) => {
                let op = Op::Shuffle { value: self.scalar(value)?, from: self.scalar(from)? };
                return Ok(Some(self.exchanged(Scalar::U32, op).into()));
            }
            ("any_in_sub_group", [condition]) => {
                let op = Op::Any(self.scalar(condition)?);
                return Ok(Some(self.exchanged(Scalar::Bool, op).into()));
            }
            _ => return Ok(None),
        };
        Ok(Some(self.builder.define(scalar, op).into()))
    }

    /// Where the sign or the float's meaning does not matter, it works on unsigned bits, which is all
    /// that some dialects have.
    fn atomic(&mut self, op: AtomicOp, atomic: &Val, operands: &[Val]) -> Outcome {
        let operands =
            operands.iter().map(|operand| self.scalar(operand)).collect::<Outcome<Vec<_>>>()?;
        let scalar = self.builder.scalar_of(operands[0]);
        let is_typed =
            matches!(op, AtomicOp::Min | AtomicOp::Max) || op == AtomicOp::Add && scalar.is_float();
        let worked = if is_typed { scalar } else { scalar.unsigned() };
        let as_worked =
            |operand| if is_typed { operand } else { self.builder.to_bits(operand, worked) };
        let operands = Vec::from_iter(operands.into_iter().map(as_worked));
        let place = self.behind_references(atomic.clone().into())?;
        self.for_each_choice(&place, &mut |this, place| {
            let Place::Memory(address, _) = place else { return Ok(Val::Unset) };
            let old = this
                .builder
                .define(worked, Op::Atomic { op, address: *address, operands: operands.clone() });
            Ok(if is_typed { old } else { this.builder.reinterpret(old, scalar) }.into())
        })
    }

    fn about_numbers(&mut self, name: &str, arguments: &[Val]) -> Outcome<Option<Val>> {
        let [first, rest @ ..] = arguments else { return Ok(None) };
        let number = self.plain(first.clone())?;
        match (name, rest) {
            // The bits, zero-extended, and the number of the second argument's type that they stand for.
            ("to_word", []) => {
                let bits =
                    number.as_half().map_or_else(|| self.scalar(&number), |half| Ok(half.1))?;
                return Ok(Some(self.builder.to_bits(bits, Scalar::U64).into()));
            }
            ("from_word", [like]) => {
                let (word, like) = (self.scalar(&number)?, self.plain(like.clone())?);
                let Some((half, _)) = like.as_half() else {
                    let like = self.scalar(&like)?;
                    return Ok(Some(
                        self.builder.reinterpret(word, self.builder.scalar_of(like)).into(),
                    ));
                };
                let bits = self.builder.convert(word, Scalar::U16).into();
                return Ok(Some(Val::standard(half, vec![bits])));
            }
            // `as`, to the second argument's type.
            ("like", [like]) => {
                let like = self.scalar(like)?;
                return Ok(Some(self.cast(&number, self.builder.scalar_of(like))?.into()));
            }
            ("select", [a, b]) => {
                let (condition, (a, b)) = (self.scalar(&number)?, self.scalars(a, b)?);
                return Ok(Some(self.builder.select(condition, a, b).into()));
            }
            _ => {}
        }
        let a = number.as_half().map_or_else(|| self.scalar(&number), |half| Ok(half.1))?;
        let scalar = self.builder.scalar_of(a);
        let mut operands = vec![a];
        for operand in rest {
            operands.push(self.scalar_like(operand, scalar)?);
        }
        let overflow_checks = self.frame().overflow_checks;
        let mut lower = Lowering { overflow_checks, ..self.lower() };
        Ok(numeric(&mut lower, name, &operands).map(Val::from))
    }
}

fn atomic_op(name: &str) -> Option<AtomicOp> {
    Some(match name.strip_prefix("atomic_")? {
        "add" => AtomicOp::Add,
        "exchange" => AtomicOp::Exchange,
        "compare_exchange" => AtomicOp::CompareExchange,
        "and" => AtomicOp::And,
        "or" => AtomicOp::Or,
        "xor" => AtomicOp::Xor,
        "min" => AtomicOp::Min,
        "max" => AtomicOp::Max,
        _ => return None,
    })
}

/// `lower` checks for overflow as the user's code does.
fn numeric(lower: &mut Lowering<'_>, name: &str, operands: &[Value]) -> Option<Value> {
    let (a, builder) = (operands[0], &mut *lower.builder);
    let scalar = builder.scalar_of(a);
    let op = match name.rsplit('_').next() {
        Some("add") => BinaryOp::Add,
        Some("sub") => BinaryOp::Sub,
        _ => BinaryOp::Mul,
    };
    let is_wide = scalar.bits() == 64;
    Some(match (name, operands) {
        ("bits_of", _) => builder.constant(Scalar::U32, scalar.bits().into()),
        ("is_signed", _) => builder.boolean(scalar.is_signed()),
        ("least", _) if scalar.is_float() => builder.float(scalar, f64::NEG_INFINITY),
        ("greatest", _) if scalar.is_float() => builder.float(scalar, f64::INFINITY),
        ("least", _) => builder.integer(scalar, scalar.min()),
        ("greatest", _) => builder.integer(scalar, scalar.max()),
        ("unsigned", _) => builder.to_bits(a, scalar.unsigned()),
        ("signed", _) => builder.convert(a, scalar.signed()),
        ("user_neg", _) => lower.neg(a),
        ("user_add" | "user_sub" | "user_mul", &[a, b]) => lower.binary(op, a, b),
        ("overflows_add" | "overflows_sub" | "overflows_mul", &[a, b]) => {
            let result = builder.binary(op, a, b);
            lower.overflowed(op, a, b, result)
        }
        // For a divisor that is known to be neither zero nor -1.
        ("quotient", &[a, b]) => builder.binary(BinaryOp::Div, a, b),
        ("remainder", &[a, b]) => builder.binary(BinaryOp::Rem, a, b),
        ("clz" | "popcount", _) => {
            let bits = builder.to_bits(a, if is_wide { Scalar::U64 } else { Scalar::U32 });
            let intrinsic = match (name, is_wide) {
                ("clz", false) => Intrinsic::LeadingZeros32,
                ("clz", true) => Intrinsic::LeadingZeros64,
                (_, false) => Intrinsic::CountOnes32,
                (_, true) => Intrinsic::CountOnes64,
            };
            let count = builder.call(intrinsic, &[bits]);
            builder.convert(count, Scalar::U32)
        }
        _ => builder.call(Intrinsic::named(name)?, operands),
    })
}
