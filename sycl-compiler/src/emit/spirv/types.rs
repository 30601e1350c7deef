//! What a module declares outside its function: types, constants and built-in inputs.

use rspirv::dr::{InsertPoint, Instruction, Operand};
use rspirv::spirv::{BuiltIn, Capability, Decoration, Op, StorageClass, Word};

use super::{Emitter, Result};
use crate::ir::{Region, Scalar};

impl Emitter<'_> {
    /// A device refuses a module with a capability that it lacks, so each is declared on first use.
    /// Returns whether this is that use.
    pub(super) fn require(&mut self, capability: Capability) -> bool {
        let declared = &self.builder.module_ref().capabilities;
        let is_new = !declared.iter().any(|known| known.operands == [capability.into()]);
        if is_new {
            self.builder.capability(capability);
        }
        is_new
    }

    /// Integers have no sign in a kernel: the operations do.
    pub(super) fn scalar(&mut self, scalar: Scalar) -> Word {
        self.require(match scalar {
            Scalar::I8 | Scalar::U8 => Capability::Int8,
            Scalar::I16 | Scalar::U16 => Capability::Int16,
            Scalar::I64 | Scalar::U64 => Capability::Int64,
            Scalar::F64 => Capability::Float64,
            Scalar::Bool | Scalar::I32 | Scalar::U32 | Scalar::F32 => Capability::Kernel,
        });
        match scalar {
            Scalar::Bool => self.builder.type_bool(),
            Scalar::F32 | Scalar::F64 => self.builder.type_float(scalar.bits(), None),
            _ => self.builder.type_int(scalar.bits(), 0),
        }
    }

    pub(super) fn pointer(&mut self, region: Region, to: Scalar) -> Word {
        let class = match region {
            Region::Global(_) => StorageClass::CrossWorkgroup,
            Region::Local => StorageClass::Workgroup,
        };
        let scalar = self.scalar(to);
        self.builder.type_pointer(None, class, scalar)
    }

    pub(super) fn array(&mut self, of: Scalar, len: usize) -> Word {
        let (element, len) = (self.scalar(of), self.constant(Scalar::U64, len as u64));
        self.builder.type_array(element, len)
    }

    pub(super) fn constant(&mut self, scalar: Scalar, bits: u64) -> Word {
        let ty = self.scalar(scalar);
        *self.constants.entry((ty, bits)).or_insert_with(|| match scalar.bits() {
            1 if bits == 0 => self.builder.constant_false(ty),
            1 => self.builder.constant_true(ty),
            64 => self.builder.constant_bit64(ty, bits),
            _ => self.builder.constant_bit32(ty, bits as u32),
        })
    }

    pub(super) fn table(&mut self, of: Scalar, contents: &[u64]) -> Word {
        let ty = self.array(of, contents.len());
        let elements = Vec::from_iter(contents.iter().map(|&bits| self.constant(of, bits)));
        let contents = self.builder.constant_composite(ty, elements);
        self.global(StorageClass::UniformConstant, ty, Some(contents))
    }

    fn global(&mut self, class: StorageClass, ty: Word, contents: Option<Word>) -> Word {
        let pointer = self.builder.type_pointer(None, class, ty);
        let id = self.builder.id();
        let operands =
            [Operand::StorageClass(class)].into_iter().chain(contents.map(Operand::IdRef));
        let variable = Instruction::new(Op::Variable, Some(pointer), Some(id), operands.collect());
        self.builder.insert_types_global_values(InsertPoint::End, variable);
        self.builder.decorate(id, Decoration::Constant, []);
        id
    }

    /// One dimension of a work-item's input, as a `u64`.
    pub(super) fn axis(&mut self, name: BuiltIn, axis: u32) -> Result<Word> {
        let number = self.scalar(Scalar::U64);
        let vector = self.builder.type_vector(number, 3);
        let dimensions = self.built_in(name, vector)?;
        self.builder.composite_extract(number, None, dimensions, [axis])
    }

    /// An input that is a `u32`.
    pub(super) fn number(&mut self, name: BuiltIn) -> Result<Word> {
        let number = self.scalar(Scalar::U32);
        self.built_in(name, number)
    }

    fn built_in(&mut self, name: BuiltIn, ty: Word) -> Result<Word> {
        let known = self.built_ins.iter().find(|known| known.0 == name).map(|known| known.1);
        let variable = known.unwrap_or_else(|| {
            let id = self.global(StorageClass::Input, ty, None);
            self.builder.decorate(id, Decoration::BuiltIn, [name.into()]);
            // Readers that go through LLVM know a built-in by this name.
            self.builder.name(id, format!("__spirv_BuiltIn{name:?}"));
            self.built_ins.push((name, id));
            id
        });
        self.builder.load(ty, None, variable, None, [])
    }
}
