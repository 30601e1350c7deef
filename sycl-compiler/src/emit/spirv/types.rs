//! What a module declares outside its function: types, constants and built-in inputs.

use rspirv::dr::{InsertPoint, Instruction, Operand};
use rspirv::spirv::{BuiltIn, Capability, Decoration, Op, StorageClass, Word};

use super::{Emitter, Result};
use crate::ir::{Scalar, Type};

impl Emitter<'_> {
    /// A device refuses a module with a capability that it lacks, so each is declared on first use.
    fn require(&mut self, capability: Capability) {
        let declared = &self.builder.module_ref().capabilities;
        if !declared.iter().any(|known| known.operands == [capability.into()]) {
            self.builder.capability(capability);
        }
    }

    /// Integers have no sign in a kernel: the operations do.
    pub(super) fn scalar(&mut self, scalar: Scalar) -> Word {
        match scalar {
            Scalar::I8 | Scalar::U8 => self.require(Capability::Int8),
            Scalar::I16 | Scalar::U16 => self.require(Capability::Int16),
            Scalar::I64 | Scalar::U64 => self.require(Capability::Int64),
            Scalar::F64 => self.require(Capability::Float64),
            Scalar::Bool | Scalar::I32 | Scalar::U32 | Scalar::F32 => {}
        }
        match scalar {
            Scalar::Bool => self.builder.type_bool(),
            Scalar::F32 | Scalar::F64 => self.builder.type_float(scalar.bits(), None),
            _ => self.builder.type_int(scalar.bits(), 0),
        }
    }

    pub(super) fn ty(&mut self, ty: Type) -> Word {
        let scalar = self.scalar(ty.scalar());
        match ty {
            Type::Scalar(_) => scalar,
            Type::Pointer(_) => {
                self.builder.type_pointer(None, StorageClass::CrossWorkgroup, scalar)
            }
        }
    }

    pub(super) fn constant(&mut self, scalar: Scalar, bits: u64) -> Word {
        let ty = self.scalar(scalar);
        match scalar.bits() {
            1 if bits == 0 => self.builder.constant_false(ty),
            1 => self.builder.constant_true(ty),
            64 => self.builder.constant_bit64(ty, bits),
            _ => self.builder.constant_bit32(ty, bits as u32),
        }
    }

    /// The first dimension of a work-item's input, as a `u64`.
    pub(super) fn built_in(&mut self, name: BuiltIn) -> Result<Word> {
        let number = self.scalar(Scalar::U64);
        let vector = self.builder.type_vector(number, 3);
        let variable = match self.built_ins.iter().find(|known| known.0 == name) {
            Some(known) => known.1,
            None => self.declare_built_in(name, vector),
        };
        let dimensions = self.builder.load(vector, None, variable, None, [])?;
        self.builder.composite_extract(number, None, dimensions, [0])
    }

    fn declare_built_in(&mut self, name: BuiltIn, ty: Word) -> Word {
        let pointer = self.builder.type_pointer(None, StorageClass::Input, ty);
        let id = self.builder.id();
        let storage = vec![Operand::StorageClass(StorageClass::Input)];
        let variable = Instruction::new(Op::Variable, Some(pointer), Some(id), storage);
        self.builder.insert_types_global_values(InsertPoint::End, variable);
        self.builder.decorate(id, Decoration::BuiltIn, [name.into()]);
        self.builder.decorate(id, Decoration::Constant, []);
        // Readers that go through LLVM know a built-in by this name.
        self.builder.name(id, format!("__spirv_BuiltIn{name:?}"));
        self.built_ins.push((name, id));
        id
    }
}
