//! Accesses to memory, and their order.

use spirv::{Capability, MemoryAccess, MemorySemantics, Op as Code, Scope, StorageClass, Word};

use super::Emitter;
use crate::back::TABLE_ROW;
use crate::ir::{Address, AtomicOp, Region, Scalar, Value, Variable, VariableInfo};

const ORDER_EVERYTHING: MemorySemantics = MemorySemantics::SEQUENTIALLY_CONSISTENT
    .union(MemorySemantics::WORKGROUP_MEMORY)
    .union(MemorySemantics::CROSS_WORKGROUP_MEMORY);

fn alignment(scalar: Scalar) -> [Word; 2] {
    [MemoryAccess::ALIGNED.bits(), scalar.bits() / 8]
}

impl Emitter<'_> {
    pub(super) fn read(&mut self, variable: Variable, index: Value) -> Word {
        let operands = [self.element(variable, index)].into_iter().chain(self.access(variable));
        let scalar = self.kernel.variables[variable.0].scalar;
        self.instruction(Code::Load, scalar, &Vec::from_iter(operands))
    }

    pub(super) fn write(&mut self, variable: Variable, index: Value, value: Value) {
        let operands = [self.element(variable, index), self.id(value)];
        let operands = Vec::from_iter(operands.into_iter().chain(self.access(variable)));
        self.module.effect(Code::Store, &operands);
    }

    /// The memory operand of an access to the variable, if it needs one.
    fn access(&self, variable: Variable) -> Option<Word> {
        self.kernel.variables[variable.0].is_volatile.then_some(MemoryAccess::VOLATILE.bits())
    }

    /// A pointer to the variable's element.
    fn element(&mut self, variable: Variable, index: Value) -> Word {
        let (info, base) = (&self.kernel.variables[variable.0], self.variables[&variable.0]);
        let class = match info.table {
            Some(_) => StorageClass::UniformConstant,
            None if info.len == 1 => return base,
            None => StorageClass::Function,
        };
        let scalar = self.scalar(info.scalar);
        let pointer = self.pointer_type(class, scalar);
        let (mut path, index) = (vec![base, self.constant(Scalar::U64, 0)], self.id(index));
        if info.table.is_some() && info.len > TABLE_ROW {
            let row = self.constant(Scalar::U64, TABLE_ROW as u64);
            path.extend(
                [Code::UDiv, Code::UMod].map(|it| self.instruction(it, Scalar::U64, &[index, row])),
            );
        } else {
            path.push(index);
        }
        self.module.value(Code::InBoundsPtrAccessChain, pointer, &path)
    }

    fn address(&mut self, Address { region, index }: Address, scalar: Scalar) -> Word {
        let (mut base, declared) = match region {
            Region::Global(buffer) => (self.buffers[buffer], self.kernel.buffers[buffer].scalar),
            Region::Local => (self.local_memory, Scalar::U64),
        };
        let pointer = self.pointer(region, scalar);
        if pointer != self.pointer(region, declared) {
            base = self.module.value(Code::Bitcast, pointer, &[base]);
        }
        let index = self.id(index);
        self.module.value(Code::InBoundsPtrAccessChain, pointer, &[base, index])
    }

    pub(super) fn load(&mut self, address: Address, scalar: Scalar) -> Word {
        let (pointer, [is_aligned, bytes]) = (self.address(address, scalar), alignment(scalar));
        self.instruction(Code::Load, scalar, &[pointer, is_aligned, bytes])
    }

    pub(super) fn store(&mut self, address: Address, value: Word, scalar: Scalar) {
        let (pointer, [is_aligned, bytes]) = (self.address(address, scalar), alignment(scalar));
        self.module.effect(Code::Store, &[pointer, value, is_aligned, bytes]);
    }

    /// Moves all elements of a private array from or to memory, as one vector.
    pub(super) fn vector_access(&mut self, vector: Variable, address: Address, is_store: bool) {
        let VariableInfo { scalar, len, .. } = self.kernel.variables[vector.0];
        if len > 4 {
            self.module.require(Capability::Vector16);
        }
        let operands = [self.scalar(scalar), len as Word];
        let ty = self.module.declare(Code::TypeVector, None, &operands);
        let class = if address.region == Region::Local {
            StorageClass::Workgroup
        } else {
            StorageClass::CrossWorkgroup
        };
        let (first, pointer) = (self.address(address, scalar), self.pointer_type(class, ty));
        let pointer = self.module.value(Code::Bitcast, pointer, &[first]);
        let (is_aligned, bytes) = (MemoryAccess::ALIGNED.bits(), (len * scalar.bytes()) as Word);
        let elements = Vec::from_iter((0..len as u64).map(|lane| {
            let path = [
                self.variables[&vector.0],
                self.constant(Scalar::U64, 0),
                self.constant(Scalar::U64, lane),
            ];
            let pointer = self.pointer_type(StorageClass::Function, operands[0]);
            self.module.value(Code::InBoundsPtrAccessChain, pointer, &path)
        }));
        if is_store {
            let lanes = Vec::from_iter(
                elements.into_iter().map(|it| self.instruction(Code::Load, scalar, &[it])),
            );
            let whole = self.module.value(Code::CompositeConstruct, ty, &lanes);
            self.module.effect(Code::Store, &[pointer, whole, is_aligned, bytes]);
        } else {
            let whole = self.module.value(Code::Load, ty, &[pointer, is_aligned, bytes]);
            for (lane, element) in (0..).zip(elements) {
                let value = self.instruction(Code::CompositeExtract, scalar, &[whole, lane]);
                self.module.effect(Code::Store, &[element, value]);
            }
        }
    }

    pub(super) fn scope(&mut self, scope: Scope) -> Word {
        self.constant(Scalar::U32, scope as u64)
    }

    pub(super) fn atomic(
        &mut self,
        op: AtomicOp,
        address: Address,
        operands: &[Value],
        scalar: Scalar,
    ) -> Word {
        if scalar.bits() == 64 {
            self.module.require(Capability::Int64Atomics);
        }
        let scope = if address.region == Region::Local { Scope::Workgroup } else { Scope::Device };
        let relaxed = self.constant(Scalar::U32, 0);
        let mut ids = vec![self.address(address, scalar), self.scope(scope), relaxed];
        ids.extend((op == AtomicOp::CompareExchange).then_some(relaxed));
        // A compare-and-exchange takes its new value before the expected one, unlike the IR's.
        ids.extend(operands.iter().rev().map(|&operand| self.id(operand)));
        let code = match op {
            AtomicOp::Add => Code::AtomicIAdd,
            AtomicOp::Exchange => Code::AtomicExchange,
            AtomicOp::CompareExchange => Code::AtomicCompareExchange,
            AtomicOp::And => Code::AtomicAnd,
            AtomicOp::Or => Code::AtomicOr,
            AtomicOp::Xor => Code::AtomicXor,
            AtomicOp::Min if scalar.is_signed() => Code::AtomicSMin,
            AtomicOp::Min => Code::AtomicUMin,
            AtomicOp::Max if scalar.is_signed() => Code::AtomicSMax,
            AtomicOp::Max => Code::AtomicUMax,
        };
        self.instruction(code, scalar, &ids)
    }

    pub(super) fn barrier(&mut self) {
        let group = self.scope(Scope::Workgroup);
        let semantics = self.constant(Scalar::U32, ORDER_EVERYTHING.bits().into());
        self.module.effect(Code::ControlBarrier, &[group, group, semantics]);
    }

    pub(super) fn fence(&mut self) {
        let device = self.scope(Scope::Device);
        let semantics = self.constant(Scalar::U32, ORDER_EVERYTHING.bits().into());
        self.module.effect(Code::MemoryBarrier, &[device, semantics]);
    }
}
