//! What a kernel's body is made of.

use std::collections::HashMap;

use super::{Intrinsic, Label, Scalar, Source, Value, Variable};
use crate::Aspect;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// Wraps on integers.
    Neg,
    Not,
}

/// Both operands and the result have one type. Integers wrap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    /// On integers, undefined for a zero divisor and for `MIN / -1`.
    Div,
    /// Integers only, and undefined where `Div` is.
    Rem,
    And,
    Or,
    Xor,
    /// Undefined for an amount outside the type's width.
    Shl,
    /// As `Shl`. Signed integers keep their sign.
    Shr,
}

/// With a NaN operand only `Ne` holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

/// The first three are `u64`s, and the rest `u32`s.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// The work-group's number. A grid may have more groups than the launch needs.
    Group,
    /// The work-item's number in the whole grid, and how many that has. SPIR-V has neither.
    InGrid,
    GridSize,
    GroupSize,
    InGroup,
    /// These three need [`Feature::SubGroups`].
    SubGroup,
    SubGroupSize,
    InSubGroup,
}

impl Position {
    pub(crate) fn scalar(self) -> Scalar {
        match self {
            Self::Group | Self::InGrid | Self::GridSize => Scalar::U64,
            _ => Scalar::U32,
        }
    }
}

/// What only some devices' compilers have. The library builds a substitute for the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    SubGroups,
    FloatAtomicAdd,
    HalfConversion,
}

/// What a kernel asks about its device. [`crate::passes::Requirements`] answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    Has(Aspect),
    /// These two are the `u32` parts of the architecture.
    Family,
    Number,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Region {
    /// An index into the kernel's buffers.
    Global(usize),
    Local,
}

/// The index is a `u64`, and counts scalars of the type that is accessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub region: Region,
    pub index: Value,
}

/// Each is relaxed, and gives the old value. On 64 bits there are only the first three.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicOp {
    /// On floats it needs [`Feature::FloatAtomicAdd`].
    Add,
    Exchange,
    /// The operands are the expected value and the new one.
    CompareExchange,
    And,
    Or,
    Xor,
    Min,
    Max,
}

/// A computation with a result.
#[derive(Clone, Debug)]
pub enum Op {
    Position(Position),
    Has(Feature),
    Ask(Question),
    /// The element at a `u64` index.
    Read(Variable, Value),
    Load(Address),
    Unary(UnaryOp, Value),
    Binary(BinaryOp, Value, Value),
    Compare(Comparison, Value, Value),
    /// A condition, the value if it holds, and the value if not.
    Select(Value, Value, Value),
    /// To the result's type, never `bool`. Undefined for a float that the integer cannot hold.
    Convert(Value),
    /// Between a float and the unsigned integer of its size.
    Bitcast(Value),
    /// Between `f32` and the bits of an `f16`, rounding to the nearest. A NaN becomes any NaN. It needs
    /// [`Feature::HalfConversion`].
    ConvertHalf(Value),
    /// Where a buffer starts, as a `u64`. SPIR-V lacks it.
    AddressOf(usize),
    /// Operands and result have one type.
    Call(Intrinsic, Vec<Value>),
    Atomic(AtomicOp, Address, Vec<Value>),
    /// The `u32` that another item of the sub-group has. The whole sub-group must reach it.
    Shuffle {
        value: Value,
        from: Value,
    },
    /// Whether the condition holds anywhere in the sub-group, all of which must reach it.
    Any(Value),
    /// A barrier that work-items may reach at different places, and whether the condition holds for any.
    /// Only CUDA has it, and only with [`Op::ThreadsAreIndependent`].
    Vote(Value),
    /// Whether each work-item of a warp makes progress by itself, as on NVIDIA's GPUs from sm_70. Then a
    /// barrier waits for what one does before it returns, and no longer.
    ThreadsAreIndependent,
}

impl Op {
    pub(crate) fn operands(&self) -> Vec<Value> {
        self.clone().operands_mut().into_iter().map(|operand| *operand).collect()
    }

    fn operands_mut(&mut self) -> Vec<&mut Value> {
        match self {
            Op::Position(_)
            | Op::Has(_)
            | Op::Ask(_)
            | Op::AddressOf(_)
            | Op::ThreadsAreIndependent => Vec::new(),
            Op::Read(_, a)
            | Op::Load(Address { index: a, .. })
            | Op::Unary(_, a)
            | Op::Convert(a)
            | Op::Bitcast(a)
            | Op::ConvertHalf(a)
            | Op::Vote(a)
            | Op::Any(a) => vec![a],
            Op::Binary(_, a, b) | Op::Compare(_, a, b) | Op::Shuffle { value: a, from: b } => {
                vec![a, b]
            }
            Op::Select(a, b, c) => vec![a, b, c],
            Op::Call(_, operands) => operands.iter_mut().collect(),
            Op::Atomic(_, address, operands) => {
                [&mut address.index].into_iter().chain(operands).collect()
            }
        }
    }

    pub(super) fn map_operands(&self, change: impl Fn(Value) -> Value) -> Self {
        let mut changed = self.clone();
        changed.operands_mut().into_iter().for_each(|operand| *operand = change(*operand));
        changed
    }
}

/// The work-items of a range without groups. No emitter sees it: `specialise` shares them out among
/// the driver's.
#[derive(Clone, Debug)]
pub struct Items {
    /// It counts up to `count`, and is visible in the body.
    pub id: Value,
    pub count: Value,
    /// The last extent, by which the body may divide the id. It is not zero.
    pub columns: Value,
    /// How many groups run, if the kernel has reducers. Then there are few.
    pub groups: Option<Value>,
    pub body: Vec<Statement>,
}

/// The call in the user's code that leads to a barrier.
#[derive(Clone, Copy, Debug)]
pub struct BarrierCall {
    /// It is the same wherever that call's function is inlined, and for no other call.
    pub id: usize,
    pub source: Source,
}

#[derive(Clone, Debug)]
pub enum Statement {
    Define(Value, Op),
    /// The variable, an index, and the value.
    Write(Variable, Value, Value),
    Store(Address, Value, Option<Source>),
    /// Moves a whole variable from or to memory that is aligned to its size. The index counts such
    /// packs. SPIR-V lacks it.
    Transfer {
        pack: Variable,
        address: Address,
        is_store: bool,
    },
    Items(Items),
    If {
        condition: Value,
        then: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
    /// Runs once. [`Statement::Exit`] leaves it early.
    Block(Label, Vec<Statement>),
    /// Repeats until something leaves it.
    Loop(Vec<Statement>),
    Exit(Label),
    Return,
    /// Reports entry `n` of the kernel's fault sites as the code `n + 1`.
    Report(usize),
    /// Ends the work-item after a fault. No emitter sees it: `specialise` spells it out.
    Abandon,
    /// Waits for the work-group, whose accesses to all memory it orders. One that a pass adds has no call.
    Barrier(Option<BarrierCall>),
    /// Orders this item's accesses, as the whole device sees them.
    Fence,
}

impl Statement {
    /// The values that it uses, apart from those in nested statements.
    pub(crate) fn operands(&self) -> Vec<Value> {
        match *self {
            Self::Define(_, ref op) => op.operands(),
            Self::Write(_, index, value) | Self::Store(Address { index, .. }, value, _) => {
                vec![index, value]
            }
            Self::If { condition, .. } => vec![condition],
            Self::Transfer { address, .. } => vec![address.index],
            Self::Items(Items { count, columns, groups, .. }) => {
                [count, columns].into_iter().chain(groups).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The lists directly inside it, in source order. Those that it lacks are empty.
    pub(crate) fn nested(&self) -> [&[Self]; 2] {
        match self {
            Self::If { then, otherwise, .. } => [then, otherwise],
            Self::Block(_, body) | Self::Loop(body) | Self::Items(Items { body, .. }) => {
                [body, &[]]
            }
            _ => [&[], &[]],
        }
    }

    /// A copy that has these for its [`Self::nested`] lists.
    pub(crate) fn with_nested(&self, first: Vec<Self>, second: Vec<Self>) -> Self {
        match *self {
            Self::If { condition, .. } => Self::If { condition, then: first, otherwise: second },
            Self::Block(label, _) => Self::Block(label, first),
            Self::Loop(_) => Self::Loop(first),
            Self::Items(Items { id, count, columns, groups, .. }) => {
                Self::Items(Items { id, count, columns, groups, body: first })
            }
            ref plain => plain.clone(),
        }
    }

    /// The same statement, with each list directly inside it passed through `change`.
    pub(crate) fn map_nested(self, mut change: impl FnMut(Vec<Self>) -> Vec<Self>) -> Self {
        match self {
            Self::If { condition, then, otherwise } => {
                Self::If { condition, then: change(then), otherwise: change(otherwise) }
            }
            Self::Block(label, body) => Self::Block(label, change(body)),
            Self::Loop(body) => Self::Loop(change(body)),
            Self::Items(items) => Self::Items(Items { body: change(items.body), ..items }),
            plain => plain,
        }
    }
}

/// Calls `visit` on every statement, nested ones included, in source order.
pub(crate) fn walk<'a>(body: &'a [Statement], visit: &mut impl FnMut(&'a Statement)) {
    for statement in body {
        visit(statement);
        let [first, second] = statement.nested();
        walk(first, visit);
        walk(second, visit);
    }
}

/// Whether `test` holds for any statement, nested ones included.
pub(crate) fn contains(body: &[Statement], test: impl Fn(&Statement) -> bool + Copy) -> bool {
    for statement in body {
        let [first, second] = statement.nested();
        if test(statement) || contains(first, test) || contains(second, test) {
            return true;
        }
    }
    false
}

/// How many statements there are, nested ones included.
pub(crate) fn length(body: &[Statement]) -> usize {
    let mut size = 0;
    walk(body, &mut |_| size += 1);
    size
}

/// How often each value is an operand, in nested statements too.
pub(crate) fn count_uses(body: &[Statement]) -> HashMap<Value, usize> {
    let mut uses = HashMap::new();
    walk(body, &mut |statement| {
        statement.operands().into_iter().for_each(|value| *uses.entry(value).or_default() += 1);
    });
    uses
}

/// Replaces each statement, innermost first.
pub(crate) fn rewrite(
    body: Vec<Statement>,
    change: &mut dyn FnMut(Statement) -> Vec<Statement>,
) -> Vec<Statement> {
    let mut changed = Vec::new();
    for statement in body {
        let statement = statement.map_nested(|nested| rewrite(nested, change));
        changed.extend(change(statement));
    }
    changed
}
