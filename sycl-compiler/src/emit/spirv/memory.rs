//! Accesses to memory, and their order.

use rspirv::dr::Operand;
use rspirv::spirv::{
    Capability, MemoryAccess, MemorySemantics, Op as Code, Scope, StorageClass, Word,
};

use super::{Emitter, Result};
use crate::ir::{Address, AtomicOp, Region, Scalar, Value, Variable};

const ORDER_EVERYTHING: MemorySemantics = MemorySemantics::SEQUENTIALLY_CONSISTENT
    .union(MemorySemantics::WORKGROUP_MEMORY)
    .union(MemorySemantics::CROSS_WORKGROUP_MEMORY);

fn alignment(scalar: Scalar) -> [Operand; 1] {
    [Operand::LiteralBit32(scalar.bits() / 8)]
}

impl Emitter<'_> {
    /// A pointer to the variable's element.
    pub(super) fn element(&mut self, variable: Variable, index: Value) -> Result<Word> {
        let (info, base) = (&self.kernel.variables[variable.0], self.variables[&variable.0]);
        let class = match info.table {
            Some(_) => StorageClass::UniformConstant,
            None if info.len == 1 => return Ok(base),
            None => StorageClass::Function,
        };
        let scalar = self.scalar(info.scalar);
        let pointer = self.builder.type_pointer(None, class, scalar);
        let (first, index) = (self.constant(Scalar::U64, 0), self.id(index));
        self.builder.in_bounds_ptr_access_chain(pointer, None, base, first, [index])
    }

    fn address(&mut self, Address { region, index }: Address, scalar: Scalar) -> Result<Word> {
        let (mut base, declared) = match region {
            Region::Global(buffer) => (self.buffers[buffer], self.kernel.buffers[buffer].scalar),
            Region::Local => (self.local_memory, Scalar::U64),
        };
        let pointer = self.pointer(region, scalar);
        if pointer != self.pointer(region, declared) {
            base = self.builder.bitcast(pointer, None, base)?;
        }
        let index = self.id(index);
        self.builder.in_bounds_ptr_access_chain(pointer, None, base, index, [])
    }

    pub(super) fn load(&mut self, address: Address, scalar: Scalar) -> Result<Word> {
        let (pointer, ty) = (self.address(address, scalar)?, self.scalar(scalar));
        self.builder.load(ty, None, pointer, Some(MemoryAccess::ALIGNED), alignment(scalar))
    }

    pub(super) fn store(&mut self, address: Address, value: Word, scalar: Scalar) -> Result {
        let pointer = self.address(address, scalar)?;
        self.builder.store(pointer, value, Some(MemoryAccess::ALIGNED), alignment(scalar))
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
    ) -> Result<Word> {
        if scalar.bits() == 64 {
            self.require(Capability::Int64Atomics);
        }
        let scope = if address.region == Region::Local { Scope::Workgroup } else { Scope::Device };
        let relaxed = self.constant(Scalar::U32, 0);
        let mut ids = vec![self.address(address, scalar)?, self.scope(scope), relaxed];
        ids.extend((op == AtomicOp::CompareExchange).then_some(relaxed));
        // The new value comes before the expected one.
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

    pub(super) fn barrier(&mut self) -> Result {
        let group = self.scope(Scope::Workgroup);
        let semantics = self.constant(Scalar::U32, ORDER_EVERYTHING.bits().into());
        self.builder.control_barrier(group, group, semantics)
    }

    pub(super) fn fence(&mut self) -> Result {
        let device = self.scope(Scope::Device);
        let semantics = self.constant(Scalar::U32, ORDER_EVERYTHING.bits().into());
        self.builder.memory_barrier(device, semantics)
    }
}
