//! The typed IR. Unstable.
//!
//! It has scalars, pointers to global memory and structured control flow, and nothing else: staging
//! flattens larger values, and [`crate::lower`] spells out Rust's checks. Emitters stay small.

mod builder;
mod intrinsic;
mod types;

use std::panic::Location;

pub use builder::Builder;
pub use intrinsic::Intrinsic;
pub use types::{Scalar, Type};

/// A result that is defined once, and visible until the end of the statement list that defines it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value(pub(crate) usize);

/// Private storage for one scalar or pointer, visible in the whole kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variable(pub(crate) usize);

/// Names a [`Statement::Block`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(pub(crate) usize);

/// The type of a value or variable, and the user's name for it.
#[derive(Clone, Copy, Debug)]
pub struct Declaration {
    pub ty: Type,
    pub name: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    /// Wraps on integers.
    Neg,
    Not,
}

/// Both operands and the result have one type. Integers wrap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

/// A computation without side effects.
#[derive(Clone, Debug)]
pub enum Op {
    /// The bits of a scalar, zero-extended.
    Constant(u64),
    /// The work-item's index in the launch, a `u64`. A launch may have more items than the range.
    WorkItem,
    Read(Variable),
    Load(Value),
    /// A pointer, moved on by a `u64` count of elements.
    Offset(Value, Value),
    Unary(UnaryOp, Value),
    Binary(BinaryOp, Value, Value),
    Compare(Comparison, Value, Value),
    /// A condition, the value if it holds, and the value if not.
    Select(Value, Value, Value),
    /// To the result's type, never `bool`. Undefined for a float that the integer cannot hold.
    Convert(Value),
    /// Between a float and the unsigned integer of its size.
    Bitcast(Value),
    /// Operands and result have one type.
    Call(Intrinsic, Vec<Value>),
}

impl Op {
    pub(crate) fn operands(&self) -> Vec<Value> {
        match *self {
            Op::Constant(_) | Op::WorkItem | Op::Read(_) => Vec::new(),
            Op::Load(a) | Op::Unary(_, a) | Op::Convert(a) | Op::Bitcast(a) => vec![a],
            Op::Offset(a, b) | Op::Binary(_, a, b) | Op::Compare(_, a, b) => vec![a, b],
            Op::Select(a, b, c) => vec![a, b, c],
            Op::Call(_, ref operands) => operands.clone(),
        }
    }
}

#[derive(Clone, Debug)]
pub enum Statement {
    Define(Value, Op),
    Write(Variable, Value),
    Store {
        pointer: Value,
        value: Value,
    },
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
    /// Reports entry `n` of [`Kernel::faults`] as the code `n + 1`, and returns.
    Fault(usize),
}

/// Calls `visit` on every statement, nested ones included, in source order.
pub(crate) fn walk<'a>(body: &'a [Statement], visit: &mut impl FnMut(&'a Statement)) {
    for statement in body {
        visit(statement);
        match statement {
            Statement::If { then, otherwise, .. } => {
                walk(then, visit);
                walk(otherwise, visit);
            }
            Statement::Block(_, body) | Statement::Loop(body) => walk(body, visit),
            _ => {}
        }
    }
}

/// A place in the user's source.
pub type Source = &'static Location<'static>;

/// Where a kernel would panic on the host, and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FaultSite {
    pub message: &'static str,
    pub source: Source,
}

/// One kernel, ready for an emitter.
#[derive(Clone, Debug)]
pub struct Kernel {
    /// The entry point's name in generated code.
    pub symbol: String,
    /// With any fault site, two more follow these: a pointer to `u32` codes, and a `u32` index.
    pub parameters: Vec<Value>,
    pub body: Vec<Statement>,
    pub faults: Vec<FaultSite>,
    pub(crate) values: Vec<Declaration>,
    pub(crate) variables: Vec<Declaration>,
}
