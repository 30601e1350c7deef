//! What a module declares outside its function: types, constants and built-in inputs.

use spirv::{BuiltIn, Capability, Decoration, Op, StorageClass, Word};

use super::Emitter;
use super::module::text;
use crate::back::TABLE_ROW;
use crate::ir::{Region, Scalar};

impl Emitter<'_> {
    /// The id of a scalar's type. SPIR-V's integer types for kernels have no sign: each operation has its own.
    pub(super) fn scalar(&mut self, scalar: Scalar) -> Word {
        self.module.require(match scalar {
            Scalar::I8 | Scalar::U8 => Capability::Int8,
            Scalar::I16 | Scalar::U16 => Capability::Int16,
            Scalar::I64 | Scalar::U64 => Capability::Int64,
            Scalar::F64 => Capability::Float64,
            Scalar::Bool | Scalar::I32 | Scalar::U32 | Scalar::F32 => Capability::Kernel,
        });
        match scalar {
            Scalar::Bool => self.module.declare(Op::TypeBool, None, &[]),
            Scalar::F32 | Scalar::F64 => self.module.declare(Op::TypeFloat, None, &[scalar.bits()]),
            _ => self.module.declare(Op::TypeInt, None, &[scalar.bits(), 0]),
        }
    }

    pub(super) fn pointer(&mut self, region: Region, to: Scalar) -> Word {
        let class = match region {
            Region::Global(_) => StorageClass::CrossWorkgroup,
            Region::Local => StorageClass::Workgroup,
        };
        let scalar = self.scalar(to);
        self.pointer_type(class, scalar)
    }

    pub(super) fn pointer_type(&mut self, class: StorageClass, to: Word) -> Word {
        self.module.declare(Op::TypePointer, None, &[class as Word, to])
    }

    pub(super) fn array(&mut self, of: Word, len: usize) -> Word {
        let len = self.constant(Scalar::U64, len as u64);
        self.module.declare(Op::TypeArray, None, &[of, len])
    }

    pub(super) fn constant(&mut self, scalar: Scalar, bits: u64) -> Word {
        let (ty, halves) = (self.scalar(scalar), [bits as Word, (bits >> 32) as Word]);
        let (code, words) = match scalar.bits() {
            1 => (if bits == 0 { Op::ConstantFalse } else { Op::ConstantTrue }, 0),
            width => (Op::Constant, width.div_ceil(32)),
        };
        self.module.declare(code, Some(ty), &halves[..words as usize])
    }

    pub(super) fn table(&mut self, of: Scalar, contents: &[u64]) -> Word {
        let mut ty = self.scalar(of);
        let mut elements = Vec::from_iter(contents.iter().map(|&bits| self.constant(of, bits)));
        if elements.len() > TABLE_ROW {
            elements.resize(elements.len().next_multiple_of(TABLE_ROW), elements[0]);
            ty = self.array(ty, TABLE_ROW);
            let row = |row| self.module.declare(Op::ConstantComposite, Some(ty), row);
            elements = elements.chunks(TABLE_ROW).map(row).collect();
        }
        let ty = self.array(ty, elements.len());
        let contents = self.module.declare(Op::ConstantComposite, Some(ty), &elements);
        self.global(StorageClass::UniformConstant, ty, Some(contents))
    }

    fn global(&mut self, class: StorageClass, ty: Word, contents: Option<Word>) -> Word {
        let (pointer, id) = (self.pointer_type(class, ty), self.module.id());
        self.module
            .globals
            .add(Op::Variable, &[&[pointer, id, class as Word], contents.as_slice()]);
        self.decorate(id, Decoration::Constant, &[]);
        id
    }

    pub(super) fn decorate(&mut self, id: Word, decoration: Decoration, operands: &[Word]) {
        self.module.decorations.add(Op::Decorate, &[&[id, decoration as Word], operands]);
    }

    /// Loads one dimension of a three-dimensional built-in input, such as the group's id, as a `u64`.
    pub(super) fn axis(&mut self, name: BuiltIn, axis: u32) -> Word {
        let number = self.scalar(Scalar::U64);
        let vector = self.module.declare(Op::TypeVector, None, &[number, 3]);
        let dimensions = self.built_in(name, vector);
        self.module.value(Op::CompositeExtract, number, &[dimensions, axis])
    }

    /// Loads a built-in input that is a single `u32`, such as the sub-group's id.
    pub(super) fn number(&mut self, name: BuiltIn) -> Word {
        let number = self.scalar(Scalar::U32);
        self.built_in(name, number)
    }

    fn built_in(&mut self, name: BuiltIn, ty: Word) -> Word {
        let known = self.built_ins.iter().find(|known| known.0 == name).map(|known| known.1);
        let variable = known.unwrap_or_else(|| {
            let id = self.global(StorageClass::Input, ty, None);
            self.decorate(id, Decoration::BuiltIn, &[name as Word]);
            // Drivers that translate to LLVM recognise a built-in by its name, and not by its decoration.
            self.module.names.add(Op::Name, &[&[id], &text(&format!("__spirv_BuiltIn{name:?}"))]);
            self.built_ins.push((name, id));
            id
        });
        self.module.value(Op::Load, ty, &[variable])
    }
}
