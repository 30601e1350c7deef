//! The operations that compute a value. `validate.rs` enforces the types that are described here.

use super::{ForeignCall, Intrinsic, Scalar, Value, Variable};
use sycl_abi::Aspect;
use sycl_abi::target::{Dialect, TargetInfo};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// Negates a float, or an integer with wrapping.
    Neg,
    /// Inverts a `bool`, or each bit of an integer.
    Not,
}

/// `Add`, `Sub`, `Mul` and `Div` take numbers, `And`, `Or` and `Xor` take integers or `bool`s, and the
/// rest take only integers. Integer arithmetic wraps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    /// On integers it is undefined for a zero divisor, and for `MIN / -1`.
    Div,
    /// The remainder. Like `Div`, it is undefined for a zero divisor, and for `MIN % -1`.
    Rem,
    And,
    Or,
    Xor,
    /// It is undefined for an amount that is negative, or not less than the type's width.
    Shl,
    /// It is undefined where `Shl` is. A signed integer keeps its sign.
    Shr,
}

/// If an operand is a NaN, only `Ne` holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

/// An id or a size in the driver's grid. Those that concern sub-groups need [`Feature::SubGroups`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// The work-group's id. A grid may have more groups than the launch needs.
    Group,
    /// The work-group's place in the grid. The SPIR-V emitter lacks these two.
    GridRow,
    GridColumn,
    /// The work-item's id in the whole grid. The SPIR-V emitter lacks it.
    InGrid,
    /// The number of work-items in the whole grid. The SPIR-V emitter lacks it.
    GridSize,
    GroupSize,
    /// The work-item's id in its group.
    InGroup,
    /// The sub-group's id in its group.
    SubGroup,
    SubGroupSize,
    /// The number of work-items in every sub-group but a group's last, which may have fewer.
    SubGroupWidth,
    /// The work-item's id in its sub-group.
    InSubGroup,
    /// A zero that a GPU's compiler cannot see. The SPIR-V emitter lacks it.
    HiddenZero,
}

impl Position {
    pub(crate) fn scalar(self) -> Scalar {
        match self {
            Self::Group | Self::InGrid | Self::GridSize => Scalar::U64,
            _ => Scalar::U32,
        }
    }
}

/// An operation that only some drivers' compilers have. The kernel library tests for it with [`Op::Has`],
/// and emulates it on the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    SubGroups,
    /// Group algorithms that are built on sub-groups. A CPU gains nothing by them, and Intel's driver would then
    /// have to vectorise every kernel with a reducer.
    SubGroupAlgorithms,
    /// A scan in which one work-item goes through all the values, which is quickest if one thread runs the group.
    SerialScan,
    /// [`Exchange::Ballot`].
    Ballot,
    /// The reductions among the [`Exchange`]s.
    SubGroupReductions,
    FloatAtomicAdd,
    /// [`Op::ConvertHalf`].
    HalfConversion,
    /// [`Op::RoundToBf16`].
    Bf16Rounding,
    /// Approximate division and functions of `f32`s, for a kernel with `fast_math`.
    Approximations,
    /// [`Intrinsic::FastTanh`], as more than another name for the exact function.
    FastTanh,
    /// [`Op::DotBytes`].
    DotBytes,
    /// Foreign bodies in this language.
    Dialect(Dialect),
}

impl Feature {
    /// Whether code for `target` may use the feature.
    pub fn is_in(self, target: &TargetInfo) -> bool {
        match self {
            Self::Dialect(dialect) => target.dialect == dialect,
            Self::SubGroups => target.has_sub_groups,
            Self::SubGroupAlgorithms => target.has_sub_groups && !target.is_cpu,
            Self::SerialScan => target.group_loops.is_some(),
            Self::Approximations => !target.is_cpu,
            Self::SubGroupReductions | Self::FastTanh => target.dialect == Dialect::Cuda,
            Self::Ballot | Self::FloatAtomicAdd | Self::Bf16Rounding | Self::DotBytes => {
                matches!(target.dialect, Dialect::Cuda | Dialect::Hip)
            }
            // SPIR-V converts through memory, which keeps a CPU's driver from vectorising.
            Self::HalfConversion if target.dialect == Dialect::Spirv => !target.is_cpu,
            Self::HalfConversion if target.dialect == Dialect::HostC => {
                target.group_loops.is_some_and(|it| it.has_f16c)
            }
            Self::HalfConversion => true,
        }
    }
}

/// What the user's code asks about its device. [`crate::passes::Requirements`] gives the answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    /// Whether the device has the aspect, as a `bool`.
    Has(Aspect),
    /// The family of the device's architecture, as a `u32`.
    Family,
    /// The architecture's number within its family, as a `u32`.
    Number,
}

/// The memory that an [`Address`] lies in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Region {
    /// The kernel's buffer with this index.
    Global(usize),
    /// The work-group's local memory, which is one allocation.
    Local,
}

/// A scalar in global or local memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub region: Region,
    /// A `u64` that counts scalars of the accessed type, from the start of the region.
    pub index: Value,
}

/// An atomic update. All work on 32-bit integers, and `Add`, `Exchange` and `CompareExchange` also on 64-bit
/// ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicOp {
    /// With [`Feature::FloatAtomicAdd`] it works on floats too.
    Add,
    Exchange,
    /// The only one with two operands: the expected value, and then the new one.
    CompareExchange,
    And,
    Or,
    Xor,
    Min,
    Max,
}

/// A collective of a sub-group, other than [`Op::Shuffle`] and [`Op::Any`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exchange {
    /// Takes a `u32` value and a `u32` mask, and gives the value of the work-item at `id ^ mask`, or its own if
    /// there is none. Only CUDA C++ has the three relative shuffles, and only for a mask or a distance below 32.
    /// There a result from beyond the end of a partial warp is undefined. `passes/answer/shuffles.rs` makes up
    /// for those limits.
    ShuffleXor,
    /// The same for the work-item at `id - distance`.
    ShuffleUp,
    /// The same for the work-item at `id + distance`.
    ShuffleDown,
    /// Takes a `bool`, and gives a `u64` in which each work-item's is the bit at its id.
    Ballot,
    /// Makes each work-item's earlier stores to any memory visible to the sub-group. It has no operand, and its
    /// `bool` result means nothing.
    Barrier,
    /// The sum of an `i32`, a `u32` or an `f32` over a sub-group that is not partial. In this and the other
    /// reductions, all work-items get the same bits.
    ReduceAdd,
    ReduceMin,
    ReduceMax,
    /// This and the next two take no `f32`.
    ReduceAnd,
    ReduceOr,
    ReduceXor,
}

impl Exchange {
    pub(crate) fn is_shuffle(self) -> bool {
        matches!(self, Self::ShuffleXor | Self::ShuffleUp | Self::ShuffleDown)
    }
}

/// A computation, whose result has the type of the value that it defines. Unless its description names
/// an effect it has none, and may be removed if its result is unused.
#[derive(Clone, Debug)]
pub enum Op {
    /// An id or a size. It is a `u64` if it concerns the whole grid, and otherwise a `u32`.
    Position(Position),
    /// Whether the driver's compiler has the feature, as a `bool`. No emitter sees it.
    Has(Feature),
    /// The answer to a question about the device. No emitter sees it.
    Ask(Question),
    /// The variable's element at a `u64` index. It is undefined for an index outside the variable.
    Read { variable: Variable, index: Value },
    /// The scalar at the address. Nothing is checked: a bounds check is a branch before it.
    Load(Address),
    /// The operand and the result have one type.
    Unary { op: UnaryOp, operand: Value },
    /// Both operands and the result have one type, also in a shift.
    Binary { op: BinaryOp, left: Value, right: Value },
    /// A division of floats that stays exact under `fast_math`. No emitter sees it.
    ExactDiv { left: Value, right: Value },
    /// Both operands have one type, and the result is a `bool`.
    Compare { comparison: Comparison, left: Value, right: Value },
    /// Chooses between two values of the result's type, by a `bool` condition.
    Select { condition: Value, if_true: Value, if_false: Value },
    /// Converts as `as` does, to any type but `bool`. But it does not saturate: it is undefined for a float
    /// that the integer cannot hold.
    Convert(Value),
    /// Reinterprets a float as the unsigned integer of its size, or the reverse.
    Bitcast(Value),
    /// Converts an `f32` to the `u16` bits of the nearest `f16`, or the reverse. A NaN becomes any NaN. It
    /// needs [`Feature::HalfConversion`].
    ConvertHalf(Value),
    /// Converts an `f32` to the `u16` bits of the nearest `bf16`. A NaN becomes any NaN. It needs
    /// [`Feature::Bf16Rounding`].
    RoundToBf16(Value),
    /// Gives a conversion's result the bits that it has on the host. It is `nan` if the `f32` `wide` is a NaN, and
    /// otherwise `converted`. Either `wide` is the number that was narrowed to the `u16` `converted`, or both are
    /// the result of widening. No emitter sees it.
    FixNan { wide: Value, converted: Value, nan: Value },
    /// The `accumulator` plus the four products of the corresponding bytes of two `u32`s, with wrapping.
    /// `are_signed` tells whether the bytes of `left` are `i8`s, and whether those of `right` are. The accumulator
    /// has the result's type, which is `i32` or `u32`. It needs [`Feature::DotBytes`].
    DotBytes { left: Value, right: Value, accumulator: Value, are_signed: [bool; 2] },
    /// The address of a buffer's first byte, as a `u64`, to test its alignment. The SPIR-V emitter lacks it.
    AddressOf { buffer: usize },
    /// Calls a function of the device's library. The operands and the result have one type.
    Call { intrinsic: Intrinsic, operands: Vec<Value> },
    /// Calls the kernel's function with this index. Its `u32` stands for all the results, which depend only on
    /// the operands. Only a [`Op::CallResult`] may use that value, so it cannot pass through a variable.
    CallFunction { function: usize, operands: Vec<Value> },
    /// Calls a foreign body. It has an effect unless the call says otherwise. Only the C emitter has it.
    CallForeign(Box<ForeignCall>),
    /// The result with this number of a [`Op::CallFunction`] or a [`Op::CallForeign`].
    CallResult { call: Value, number: usize },
    /// In a function, its argument at this position.
    Argument(usize),
    /// Updates the scalar at the address atomically, and gives its old value. The operands have the result's
    /// type. The update is an effect, but it is relaxed: it orders no other access.
    Atomic { op: AtomicOp, address: Address, operands: Vec<Value> },
    /// Gives the `u32` `value` of another work-item of the sub-group: the one whose `u32` id there is `from`.
    /// It is a collective, so the whole sub-group must reach it together.
    Shuffle { value: Value, from: Value },
    /// Whether a `bool` is true in any work-item of the sub-group. It is a collective, as `Shuffle` is.
    Any(Value),
    /// Any other collective of a sub-group.
    Exchange { exchange: Exchange, operands: Vec<Value> },
    /// Whether a `bool` is true in any work-item of the group. Its effect is that of a barrier, but the
    /// work-items may wait at different votes. It may run only if [`Op::ThreadsAreIndependent`] is true.
    Vote(Value),
    /// Whether each work-item of a warp makes progress by itself, as on NVIDIA's GPUs from sm_70. There a
    /// barrier stops waiting for a work-item once that has returned. Only CUDA C++ has this `bool`.
    ThreadsAreIndependent,
}

impl Op {
    /// Whether all work-items of a sub-group must reach the operation together.
    pub(crate) fn is_collective(&self) -> bool {
        matches!(self, Op::Shuffle { .. } | Op::Any(_) | Op::Exchange { .. })
    }

    /// Whether the operation does more than give a value. Then no pass may remove it, repeat it, or move it past
    /// an access to memory or another effect. Every collective has an effect.
    ///
    /// A call and its results count too, which keeps them together. Only dead code elimination removes them.
    pub(crate) fn has_effect(&self) -> bool {
        if let Op::CallForeign(call) = self {
            return !(call.depends_only_on_operands() && call.has_one_result);
        }
        let is_of_a_call = matches!(self, Op::CallFunction { .. } | Op::CallResult { .. });
        self.is_collective() || is_of_a_call || matches!(self, Op::Atomic { .. } | Op::Vote(_))
    }

    pub(crate) fn operands(&self) -> Vec<Value> {
        self.clone().operands_mut().into_iter().map(|operand| *operand).collect()
    }

    pub(super) fn operands_mut(&mut self) -> Vec<&mut Value> {
        match self {
            Op::Position(_) | Op::Has(_) | Op::Ask(_) => Vec::new(),
            Op::AddressOf { .. } | Op::ThreadsAreIndependent => Vec::new(),
            Op::Read { index, .. } | Op::Load(Address { index, .. }) => vec![index],
            Op::Unary { operand, .. } | Op::Vote(operand) | Op::Any(operand) => vec![operand],
            Op::Convert(operand) | Op::Bitcast(operand) | Op::ConvertHalf(operand) => vec![operand],
            Op::RoundToBf16(operand) | Op::CallResult { call: operand, .. } => vec![operand],
            Op::Argument(_) => Vec::new(),
            Op::CallForeign(call) => call.operands.iter_mut().collect(),
            Op::FixNan { wide, converted, nan } => vec![wide, converted, nan],
            Op::Binary { left, right, .. }
            | Op::ExactDiv { left, right }
            | Op::Compare { left, right, .. } => vec![left, right],
            Op::Shuffle { value, from } => vec![value, from],
            Op::Select { condition, if_true, if_false } => vec![condition, if_true, if_false],
            Op::DotBytes { left, right, accumulator, .. } => vec![left, right, accumulator],
            Op::Call { operands, .. }
            | Op::CallFunction { operands, .. }
            | Op::Exchange { operands, .. } => operands.iter_mut().collect(),
            Op::Atomic { address, operands, .. } => {
                [&mut address.index].into_iter().chain(operands).collect()
            }
        }
    }
}
