//! A parallel kernel as a tree. Every value is a `u32`, and all arithmetic wraps.

/// How many variables `v0`, `v1`, … a kernel has. The last is *uniform*: the same in a whole group.
pub const VARIABLES: usize = 4;
pub const UNIFORM: usize = VARIABLES - 1;

/// The length of the argument `input`, in which each element of the first half is its own index.
pub const INPUT_LEN: u32 = 128;

pub struct Program {
    pub range: Range,
    pub arrays: Vec<Array>,
    pub body: Vec<Statement>,
    /// Whether each work-item that reaches the end also adds its result to a reducer.
    pub reduces: bool,
    pub has_sub_groups: bool,
}

#[derive(Clone, Copy)]
pub enum Range {
    Flat(u32),
    Rows { rows: u32, columns: u32 },
    Groups { count: u32, size: u32 },
}

#[derive(Clone, Copy)]
pub struct Array {
    pub element: &'static str,
    /// The bits of a `u32` that an element keeps.
    pub mask: u32,
    pub len: u32,
}

#[derive(Clone)]
pub enum Expression {
    Constant(u32),
    Variable(usize),
    /// That of the loop with so many loops around it.
    Counter(usize),
    Id,
    /// The position in a row or in a group, and the number of that row or group.
    Column,
    Row,
    Lane,
    /// An element of `input`.
    Input(Box<Expression>),
    Element(usize, Box<Expression>),
    Binary(Operator, Box<[Expression; 2]>),
}

#[derive(Clone, Copy)]
pub enum Operator {
    Add,
    Multiply,
    And,
    Or,
    Xor,
    Min,
    Max,
    Remainder,
    ShiftRight,
}

/// Whether the first is less than the second.
pub type Condition = [Expression; 2];

pub enum Statement {
    Assign(usize, Expression),
    Write {
        array: usize,
        index: Expression,
        value: Expression,
    },
    Swap(usize, [Expression; 2]),
    If {
        condition: Condition,
        then: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
    Loop {
        count: Expression,
        body: Vec<Statement>,
    },
    Jump(Condition, Jump),
    /// Faults in the work-item that the argument `victim` names.
    Assert,
    Barrier,
    /// Combines what a function gives for the value with a variable, by `^`.
    Collective {
        variable: usize,
        function: Collective,
        value: Expression,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Jump {
    Break,
    Continue,
    Return,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Group,
    SubGroup,
}

pub enum Collective {
    /// Passes values on by so many places, through local memory.
    Rotate(u32),
    Reduce(Scope, Operator),
    InclusiveScan(Scope, Operator),
    /// A sum.
    ExclusiveScan(Scope),
    /// Whether any value is a multiple of eight.
    Any(Scope),
    /// From this position, modulo the size.
    Broadcast(Scope, u32),
    ShuffleXor(u32),
    ShuffleDown(u32),
}
