//! The primitives that only a device has: collectives, atomics, and questions about its aspects.

mod words;

use std::any::TypeId;

use sycl_abi::Aspect;

use super::place::TypeKind;
use super::value::{Place, Val};
use super::{Elaborator, Outcome};
use crate::front::syntax::{Layout, Parts};
use crate::ir::{
    Address, AtomicOp, BinaryOp, CollectiveCall, Comparison, Exchange, FAULT_FLAG_BYTES, Op,
    Position, Question, Region, Scalar, Source, Statement, Value, Variable,
};

/// The name of the variable that holds the start of the scratch memory's next half. No variable of the user's can
/// have it.
const NEXT_HALF: &str = "next half";

/// Identifies a user's call of a group or sub-group function. Work-items have reached the same collective if
/// their identities are equal. To match the native CPU's rule, the identity has the call's position in the
/// source and the algorithm's types, but not the generic arguments of the calling function.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct CallIdentity {
    /// The file, line and name of the user's function.
    caller: (&'static str, u32, &'static str),
    /// The number of the call's fact, which tells apart the calls in that function.
    fact: Option<usize>,
    callee: &'static str,
    result: TypeId,
    /// The type of the callee's parameter `operation`, such as `Plus`.
    operation: Option<&'static str>,
    /// As [`Elaborator::foreign_copy`].
    foreign_copy: Option<usize>,
}

impl Elaborator {
    /// The user's call that has led to the collective being elaborated. It is `None` for the barriers that
    /// finish a reduction, which are outside the user's function.
    fn collective_call(&mut self) -> Option<CollectiveCall> {
        let caller = self.frames.iter().rfind(|frame| !frame.is_library())?;
        let (Source { file, line }, fact) = (caller.function.body.source, caller.calling);
        let caller = (file, line, caller.function.body.name);
        let called = self.frames.iter().rfind(|frame| frame.result.is_some())?;
        let (body, result) = (called.function.body, called.result?.id);
        let operation = body.locals.iter().position(|&name| name == "operation");
        let operation = operation.map(|local| called.locals[&local].clone());
        let operation = operation.and_then(|it| Some(self.nominal(&it)?.declaration.name));
        let (callee, foreign_copy) = (body.name, self.foreign_copy);
        let identity = CallIdentity { caller, fact, callee, result, operation, foreign_copy };
        let next = self.collective_calls.len();
        let id = *self.collective_calls.entry(identity).or_insert(next);
        Some(CollectiveCall { id, source: self.source() })
    }

    pub(super) fn barrier(&mut self) -> Val {
        let call = self.collective_call();
        self.builder.kernel.has_barrier = true;
        self.builder.push(Statement::Barrier { call });
        Val::UNIT
    }

    /// Defines a value that comes from other work-items, and notes which of the user's calls asked for it.
    pub(super) fn exchange(&mut self, scalar: Scalar, op: Op) -> Value {
        let value = self.builder.define(scalar, op);
        self.builder.kernel.values[value.0].call = self.collective_call();
        value
    }

    pub(super) fn sub_group_exchange(&mut self, exchange: Exchange, operands: &[Val]) -> Outcome {
        let operands = operands.iter().map(|it| self.scalar(it)).collect::<Outcome<Vec<_>>>()?;
        let result = match exchange {
            Exchange::Ballot => Scalar::U64,
            Exchange::Barrier => Scalar::Bool,
            _ => self.builder.scalar_of(operands[0]),
        };
        Ok(self.exchange(result, Op::Exchange { exchange, operands }).into())
    }

    /// The address of an element of the scratch memory, seen as an array of `scalar`s. That is the part of local
    /// memory through which work-items share values with their group.
    fn scratch_element(&mut self, scalar: Scalar, index: &Val) -> Outcome<Address> {
        self.builder.kernel.has_scratch = true;
        let index = self.cast(index, Scalar::U64)?;
        let index =
            self.builder.binary_with(BinaryOp::Add, index, FAULT_FLAG_BYTES / scalar.bytes());
        Ok(Address { region: Region::Local, index })
    }

    fn load_scratch_element(&mut self, scalar: Scalar, index: &Val) -> Outcome {
        let word =
            self.scratch_element(scalar, index).map(|at| self.exchange(scalar, Op::Load(at)))?;
        self.builder.kernel.values[word.0].is_race_free = true;
        Ok(word.into())
    }

    pub(super) fn scratch(&mut self, item: &Val) -> Outcome<Address> {
        self.scratch_element(Scalar::U64, item)
    }

    pub(super) fn load_scratch(&mut self, item: &Val) -> Outcome {
        self.load_scratch_element(Scalar::U64, item)
    }

    pub(super) fn store_shared(&mut self, index: &Val, word: &Val) -> Outcome {
        let (address, word) = (self.scratch_element(Scalar::U32, index)?, self.scalar(word)?);
        self.builder.store(address, word);
        Ok(Val::UNIT)
    }

    pub(super) fn load_shared(&mut self, index: &Val) -> Outcome {
        self.load_scratch_element(Scalar::U32, index)
    }

    pub(super) fn next_scratch_half(&mut self) -> Value {
        let builder = &mut self.builder;
        let known = builder.kernel.variables.iter().position(|it| it.name == Some(NEXT_HALF));
        let next = known
            .map_or_else(|| builder.kernel.new_variable(Scalar::U32, Some(NEXT_HALF), 1), Variable);
        let (start, size) = (builder.get(next), builder.position(Position::GroupSize));
        // A lone work-item races with nobody, and needs both of its words for a 64-bit value.
        let (is_alone, zero) =
            (builder.compare_to(Comparison::Eq, size, 1), builder.constant(Scalar::U32, 0));
        let step = builder.select(is_alone, zero, size);
        let other = builder.binary(BinaryOp::Xor, start, step);
        builder.set(next, other);
        start
    }

    pub(super) fn as_atomic(&mut self, reference: &Val) -> Outcome {
        let place = self.deref(reference)?;
        let atomic = self.project(&place, &mut |_, place| {
            let Place::Memory(address, layout) = place else { return Ok(None) };
            let Parts::Scalar(scalar) = layout.parts else { return Ok(None) };
            Ok(Some(Place::Memory(*address, Layout::number(scalar, Parts::Atomic))))
        })?;
        atomic.map(Val::reference).map_or_else(|| self.unsupported_place(&place, "share"), Ok)
    }

    pub(super) fn atomic_zero(&mut self, atomic: &Val) -> Outcome {
        let place = self.referent(atomic)?;
        match self.type_kind(&place) {
            TypeKind::Atomic(scalar) => Ok(self.builder.constant(scalar, 0).into()),
            _ => self.unsupported_place(&place, "load"),
        }
    }

    /// Emits an atomic operation. It works on unsigned bits unless its result depends on the type, because
    /// some dialects of C have only the unsigned form.
    pub(super) fn atomic(&mut self, op: AtomicOp, atomic: &Val, operands: &[Val]) -> Outcome {
        let mut operands =
            operands.iter().map(|it| self.scalar(it)).collect::<Outcome<Vec<_>>>()?;
        let scalar = self.builder.scalar_of(operands[0]);
        let is_typed =
            matches!(op, AtomicOp::Min | AtomicOp::Max) || op == AtomicOp::Add && scalar.is_float();
        let worked = if is_typed { scalar } else { scalar.unsigned() };
        if !is_typed {
            operands.iter_mut().for_each(|it| *it = self.builder.to_bits(*it, worked));
        }
        let place = self.referent(atomic)?;
        self.for_each_choice(&place, &mut |this, place| {
            let Place::Memory(address, _) = *place else { return Ok(Val::Unset) };
            let op = Op::Atomic { op, address, operands: operands.clone() };
            let old = this.builder.define(worked, op);
            Ok(if is_typed { old } else { this.builder.reinterpret(old, scalar) }.into())
        })
    }

    /// Implements `this_device_has(aspect)`. The aspect may be chosen at run time, so this asks the device
    /// about every variant that `aspect` may hold.
    pub(super) fn device_has(&mut self, aspect: &Val) -> Outcome {
        let Val::Enum(_, tag, variants) = aspect else {
            return self.unsupported(aspect, "ask its device for");
        };
        let mut has = self.builder.boolean(false);
        for (index, &aspect) in Aspect::ALL.iter().enumerate().filter(|it| variants[it.0].is_some())
        {
            let is_asked = self.is_variant(*tag, index);
            let answer = self.builder.define(Scalar::Bool, Op::Ask(Question::Has(aspect)));
            let counts = self.builder.binary(BinaryOp::And, is_asked, answer);
            has = self.builder.binary(BinaryOp::Or, has, counts);
        }
        Ok(has.into())
    }
}
