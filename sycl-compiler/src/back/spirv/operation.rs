//! One operation as instructions.

use spirv::{
    BuiltIn, Capability, FPRoundingMode, MemorySemantics, Op as Code, OpenclStd100Op, Scope,
    StorageClass, Word,
};

use super::Emitter;
use super::module::{LIBRARY, text};
use crate::ir::{BinaryOp, Comparison, Exchange, Op, Position, Scalar, UnaryOp, Value, float_bits};

impl Emitter<'_> {
    /// The id of `op`'s result, which is a `scalar`.
    pub(super) fn operation(&mut self, scalar: Scalar, op: &Op) -> Word {
        let mut operands = Vec::from_iter(op.operands().into_iter().map(|a| self.id(a)));
        let code = match *op {
            Op::Position(position) => return self.position(position),
            Op::Has(_) | Op::Ask(_) | Op::FixNan { .. } | Op::ExactDiv { .. } => {
                unreachable!("passes answer these")
            }
            Op::Exchange { exchange: Exchange::Barrier, .. } => return self.sub_group_barrier(),
            Op::Exchange { .. }
            | Op::RoundToBf16(_)
            | Op::DotBytes { .. }
            | Op::AddressOf { .. }
            | Op::CallForeign(_)
            | Op::Vote(_)
            | Op::ThreadsAreIndependent => {
                unreachable!("passes leave none")
            }
            Op::Read { variable, index } => return self.read(variable, index),
            Op::Argument(position) => return self.argument(position),
            Op::CallFunction { function, .. } => return self.call(function, &operands),
            Op::CallResult { number, .. } => return self.result(operands[0], number),
            Op::Load(address) => return self.load(address, scalar),
            Op::Atomic { op, address, ref operands } => {
                return self.atomic(op, address, operands, scalar);
            }
            Op::Shuffle { .. } => {
                if self.module.require(Capability::SubgroupShuffleINTEL) {
                    self.module.extensions.add(Code::Extension, &[&text("SPV_INTEL_subgroups")]);
                }
                Code::SubgroupShuffleINTEL
            }
            Op::Any(_) => {
                self.module.require(Capability::Groups);
                operands.insert(0, self.scope(Scope::Subgroup));
                Code::GroupAny
            }
            Op::Compare { comparison, left: a, right: b } => return self.compare(comparison, a, b),
            Op::ConvertHalf(_) => return self.convert_half(operands[0], scalar),
            Op::Convert(a) => return self.convert(a, scalar),
            Op::Call { intrinsic, .. } => {
                operands.splice(..0, [LIBRARY, intrinsic.spirv()]);
                Code::ExtInst
            }
            // `OpLogicalNot` crashes Intel's GPU compiler of 2022.
            Op::Unary { op: UnaryOp::Not, .. } if scalar == Scalar::Bool => {
                operands.push(self.constant(scalar, 1));
                Code::LogicalNotEqual
            }
            Op::Unary { op: UnaryOp::Not, .. } => Code::Not,
            Op::Unary { op: UnaryOp::Neg, .. } if scalar.is_float() => Code::FNegate,
            // Some drivers assume that `OpSNegate` never overflows, so subtract from zero.
            Op::Unary { op: UnaryOp::Neg, .. } => {
                operands.insert(0, self.constant(scalar, 0));
                Code::ISub
            }
            Op::Binary { op, .. } => binary(op, scalar),
            Op::Select { .. } => Code::Select,
            Op::Bitcast(_) => Code::Bitcast,
        };
        self.instruction(code, scalar, &operands)
    }

    pub(super) fn instruction(&mut self, code: Code, gives: Scalar, ids: &[Word]) -> Word {
        let ty = self.scalar(gives);
        self.module.value(code, ty, ids)
    }

    /// Emits the barrier, and returns the `bool` that stands for its result.
    fn sub_group_barrier(&mut self) -> Word {
        let order = MemorySemantics::SEQUENTIALLY_CONSISTENT
            | MemorySemantics::WORKGROUP_MEMORY
            | MemorySemantics::CROSS_WORKGROUP_MEMORY;
        let (scope, order) =
            (self.scope(Scope::Subgroup), self.constant(Scalar::U32, order.bits().into()));
        self.module.effect(Code::ControlBarrier, &[scope, scope, order]);
        self.constant(Scalar::Bool, 0)
    }

    /// Emits an id or a size. It never uses the global id, which Intel's GPU compiler may assume fits 32
    /// bits.
    fn position(&mut self, position: Position) -> Word {
        let wide = match position {
            Position::Group => {
                let row =
                    [self.axis(BuiltIn::WorkgroupId, 1), self.axis(BuiltIn::NumWorkgroups, 0)];
                let first = self.instruction(Code::IMul, Scalar::U64, &row);
                let column = self.axis(BuiltIn::WorkgroupId, 0);
                return self.instruction(Code::IAdd, Scalar::U64, &[first, column]);
            }
            Position::HiddenZero
            | Position::InGrid
            | Position::GridSize
            | Position::GridRow
            | Position::GridColumn => {
                unreachable!("passes leave none")
            }
            Position::GroupSize => self.axis(BuiltIn::WorkgroupSize, 0),
            Position::InGroup => self.axis(BuiltIn::LocalInvocationId, 0),
            Position::SubGroup => return self.number(BuiltIn::SubgroupId),
            Position::SubGroupSize => return self.number(BuiltIn::SubgroupSize),
            Position::SubGroupWidth => return self.number(BuiltIn::SubgroupMaxSize),
            Position::InSubGroup => return self.number(BuiltIn::SubgroupLocalInvocationId),
        };
        self.instruction(Code::UConvert, Scalar::U32, &[wide])
    }

    fn compare(&mut self, comparison: Comparison, a: Value, b: Value) -> Word {
        let scalar = self.kernel.scalar_of(a);
        let operands = match scalar {
            Scalar::Bool => [self.convert(a, Scalar::U32), self.convert(b, Scalar::U32)],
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
        self.instruction(by_kind(scalar, codes), Scalar::Bool, &operands)
    }

    /// Converts between an `f32` and the bits of an `f16`. It goes through a variable, since every device can load
    /// and store `f16`s, but not all can compute with them.
    fn convert_half(&mut self, operand: Word, to: Scalar) -> Word {
        self.module.require(Capability::Float16Buffer);
        let (bits, half) =
            (self.scalar(Scalar::U16), self.module.declare(Code::TypeFloat, None, &[16]));
        let [to_bits, to_half] =
            [bits, half].map(|it| self.pointer_type(StorageClass::Function, it));
        let declared = self.function.as_ref().and_then(|it| it.half_bits);
        let variable = declared.unwrap_or_else(|| self.module.variable(to_bits));
        let pointer = self.module.value(Code::Bitcast, to_half, &[variable]);
        let offset = self.constant(Scalar::U64, 0);
        if to.is_float() {
            self.module.effect(Code::Store, &[variable, operand]);
            let load = OpenclStd100Op::vload_half as Word;
            return self.instruction(Code::ExtInst, to, &[LIBRARY, load, offset, pointer]);
        }
        let (store, rounding) =
            (OpenclStd100Op::vstore_half_r as Word, FPRoundingMode::RTE as Word);
        let void = self.module.declare(Code::TypeVoid, None, &[]);
        self.module.value(
            Code::ExtInst,
            void,
            &[LIBRARY, store, operand, offset, pointer, rounding],
        );
        self.instruction(Code::Load, to, &[variable])
    }

    fn convert(&mut self, a: Value, to: Scalar) -> Word {
        let (from, a) = (self.kernel.scalar_of(a), self.id(a));
        let code = if from == Scalar::Bool {
            let one = if to.is_float() { float_bits(to, 1.0) } else { 1 };
            let [one, zero] = [one, 0].map(|bits| self.constant(to, bits));
            return self.instruction(Code::Select, to, &[a, one, zero]);
        } else if from.is_float() {
            by_kind(to, [Code::FConvert, Code::ConvertFToS, Code::ConvertFToU])
        } else if to.is_float() {
            by_kind(from, [Code::FConvert, Code::ConvertSToF, Code::ConvertUToF])
        } else if from.bits() == to.bits() {
            return a;
        } else {
            by_kind(from, [Code::FConvert, Code::SConvert, Code::UConvert])
        };
        self.instruction(code, to, &[a])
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
