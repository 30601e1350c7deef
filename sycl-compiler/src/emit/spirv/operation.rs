//! One operation as instructions.

use rspirv::dr::{InsertPoint, Instruction, Operand};
use rspirv::spirv::{BuiltIn, MemoryAccess, Op as Code, Word};

use super::{Emitter, Result, alignment};
use crate::ir::{BinaryOp, Comparison, Op, Scalar, Type, UnaryOp, Value};

impl Emitter<'_> {
    /// The id of `op`'s result, which has type `ty`.
    pub(super) fn operation(&mut self, ty: Type, op: &Op) -> Result<Word> {
        let scalar = ty.scalar();
        let code = match *op {
            Op::Constant(bits) => return Ok(self.constant(scalar, bits)),
            Op::WorkItem => return self.work_item(),
            Op::Read(variable) => {
                return self.instruction(Code::Load, ty, &[self.variables[&variable.0]]);
            }
            Op::Load(pointer) => {
                let (ty, access) = (self.ty(ty), Some(MemoryAccess::ALIGNED));
                return self.builder.load(ty, None, self.id(pointer), access, [alignment(scalar)]);
            }
            Op::Compare(comparison, a, b) => return self.compare(comparison, a, b),
            Op::Convert(a) => return self.convert(a, scalar),
            Op::Call(intrinsic, ref operands) => {
                let operands: Vec<_> =
                    operands.iter().map(|&a| Operand::IdRef(self.id(a))).collect();
                let ty = self.ty(ty);
                return self.builder.ext_inst(ty, None, self.library, intrinsic.spirv(), operands);
            }
            Op::Offset(..) => Code::InBoundsPtrAccessChain,
            // `OpLogicalNot` crashes Intel's GPU compiler of 2022.
            Op::Unary(UnaryOp::Not, a) if scalar == Scalar::Bool => {
                let truth = self.constant(scalar, 1);
                return self.instruction(Code::LogicalNotEqual, ty, &[self.id(a), truth]);
            }
            Op::Unary(UnaryOp::Not, _) => Code::Not,
            Op::Unary(UnaryOp::Neg, _) if scalar.is_float() => Code::FNegate,
            // Some readers take `OpSNegate` never to overflow.
            Op::Unary(UnaryOp::Neg, a) => {
                let zero = self.constant(scalar, 0);
                return self.instruction(Code::ISub, ty, &[zero, self.id(a)]);
            }
            Op::Binary(op, ..) => binary(op, scalar),
            Op::Select(..) => Code::Select,
            Op::Bitcast(_) => Code::Bitcast,
        };
        let operands: Vec<_> = op.operands().into_iter().map(|a| self.id(a)).collect();
        self.instruction(code, ty, &operands)
    }

    fn instruction(&mut self, code: Code, ty: Type, operands: &[Word]) -> Result<Word> {
        let (ty, id) = (self.ty(ty), self.builder.id());
        let operands = operands.iter().copied().map(Operand::IdRef).collect();
        let instruction = Instruction::new(code, Some(ty), Some(id), operands);
        self.builder.insert_into_block(InsertPoint::End, instruction).map(|()| id)
    }

    /// Not the global id, which Intel's GPU compiler may take to fit in 32 bits.
    fn work_item(&mut self) -> Result<Word> {
        const INDEX: Type = Type::Scalar(Scalar::U64);
        let group = self.built_in(BuiltIn::WorkgroupId)?;
        let size = self.built_in(BuiltIn::WorkgroupSize)?;
        let local = self.built_in(BuiltIn::LocalInvocationId)?;
        let first = self.instruction(Code::IMul, INDEX, &[group, size])?;
        self.instruction(Code::IAdd, INDEX, &[first, local])
    }

    fn compare(&mut self, comparison: Comparison, a: Value, b: Value) -> Result<Word> {
        let scalar = self.scalar_of(a);
        let operands = match scalar {
            Scalar::Bool => [self.convert(a, Scalar::U32)?, self.convert(b, Scalar::U32)?],
            _ => [self.id(a), self.id(b)],
        };
        let codes = match comparison {
            Comparison::Eq => [Code::FOrdEqual, Code::IEqual, Code::IEqual],
            Comparison::Ne => [Code::FUnordNotEqual, Code::INotEqual, Code::INotEqual],
            Comparison::Lt => [Code::FOrdLessThan, Code::SLessThan, Code::ULessThan],
            Comparison::Le => [Code::FOrdLessThanEqual, Code::SLessThanEqual, Code::ULessThanEqual],
            Comparison::Gt => [Code::FOrdGreaterThan, Code::SGreaterThan, Code::UGreaterThan],
            Comparison::Ge => {
                [Code::FOrdGreaterThanEqual, Code::SGreaterThanEqual, Code::UGreaterThanEqual]
            }
        };
        self.instruction(by_kind(scalar, codes), Type::Scalar(Scalar::Bool), &operands)
    }

    fn convert(&mut self, a: Value, to: Scalar) -> Result<Word> {
        let (from, a, ty) = (self.scalar_of(a), self.id(a), Type::Scalar(to));
        let code = if from == Scalar::Bool {
            let [one, zero] = [1, 0].map(|bits| self.constant(to, bits));
            return self.instruction(Code::Select, ty, &[a, one, zero]);
        } else if from.is_float() {
            by_kind(to, [Code::FConvert, Code::ConvertFToS, Code::ConvertFToU])
        } else if to.is_float() {
            by_kind(from, [Code::FConvert, Code::ConvertSToF, Code::ConvertUToF])
        } else if from.bits() == to.bits() {
            return Ok(a);
        } else {
            by_kind(from, [Code::FConvert, Code::SConvert, Code::UConvert])
        };
        self.instruction(code, ty, &[a])
    }
}

fn by_kind(scalar: Scalar, [float, signed, unsigned]: [Code; 3]) -> Code {
    match scalar {
        _ if scalar.is_float() => float,
        _ if scalar.is_signed() => signed,
        _ => unsigned,
    }
}

fn binary(op: BinaryOp, scalar: Scalar) -> Code {
    let bitwise = |logical, integer| if scalar == Scalar::Bool { logical } else { integer };
    match op {
        BinaryOp::Add => by_kind(scalar, [Code::FAdd, Code::IAdd, Code::IAdd]),
        BinaryOp::Sub => by_kind(scalar, [Code::FSub, Code::ISub, Code::ISub]),
        BinaryOp::Mul => by_kind(scalar, [Code::FMul, Code::IMul, Code::IMul]),
        BinaryOp::Div => by_kind(scalar, [Code::FDiv, Code::SDiv, Code::UDiv]),
        BinaryOp::Rem => by_kind(scalar, [Code::FRem, Code::SRem, Code::UMod]),
        BinaryOp::And => bitwise(Code::LogicalAnd, Code::BitwiseAnd),
        BinaryOp::Or => bitwise(Code::LogicalOr, Code::BitwiseOr),
        BinaryOp::Xor => bitwise(Code::LogicalNotEqual, Code::BitwiseXor),
        BinaryOp::Shl => Code::ShiftLeftLogical,
        BinaryOp::Shr if scalar.is_signed() => Code::ShiftRightArithmetic,
        BinaryOp::Shr => Code::ShiftRightLogical,
    }
}
