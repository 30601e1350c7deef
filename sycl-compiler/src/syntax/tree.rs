//! A function's syntax, with names resolved and sugar removed.

use super::Declaration;
pub use crate::ir::{BinaryOp, Comparison, Scalar, Source, UnaryOp};
pub use crate::print::{Format, Shown};

/// An index into the function's facts. The library's functions have none, and go by name.
pub type FactId = Option<usize>;
/// An index into [`Body::locals`].
pub type LocalId = usize;
/// Numbers a function's loops and labelled blocks.
pub type LabelId = usize;

type Operand = &'static Expr;
type List<T> = &'static [T];

pub struct Body {
    pub name: &'static str,
    pub source: Source,
    pub overflow_checks: bool,
    pub locals: List<&'static str>,
    pub receiver: Receiver,
    /// A receiver is the first.
    pub parameters: List<Pattern>,
    pub expr: Expr,
    /// Each call, whether or not it can run.
    pub calls: List<CallSite>,
}

pub struct CallSite {
    /// A callee, or the type of a value that is called.
    pub fact: usize,
    pub name: &'static str,
    pub line: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Receiver {
    None,
    Value,
    Shared,
    Mutable,
}

#[derive(Clone, Copy)]
pub enum Literal {
    Integer(i128),
    /// The digits, rounded once to each type.
    Float(f32, f64),
}

#[derive(Clone, Copy)]
pub enum TypeOf {
    Scalar(Scalar),
    Fact(usize),
    /// In the library, a literal takes the type of what it meets.
    Context,
}

/// Which struct or enum an expression makes.
#[derive(Clone, Copy)]
pub enum Made {
    Fact(usize),
    Library(&'static Declaration),
    /// `Option`, `Result`, `Ordering` or a range, by the variant's name.
    Standard,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CallForm {
    Free,
    Associated,
    Method,
}

#[derive(Clone, Copy)]
pub struct Target {
    pub form: CallForm,
    pub name: &'static str,
    pub callee: FactId,
}

pub struct Closure {
    pub by_move: bool,
    /// Each with whether the closure assigns it, or borrows it mutably, as a whole.
    pub captures: List<(LocalId, bool)>,
    pub parameters: List<Pattern>,
    pub expr: Expr,
}

pub struct Arm {
    /// Alternatives, for each of which the guard is tried again.
    pub patterns: List<Pattern>,
    pub guard: Option<Expr>,
    pub expr: Expr,
}

pub enum Expr {
    /// The line where an expression's faults and refusals are reported.
    At(u32, Operand),
    Literal(Literal, TypeOf),
    Text(&'static str),
    Local(LocalId),
    /// The name is the path's last segment.
    Constant(&'static str, usize),
    Function(Target),
    Closure(&'static Closure),
    Tuple(List<Expr>),
    Array(List<Expr>),
    /// The fact is the array's type.
    Repeat(Operand, usize),
    /// The name is the path's last segment. A tuple's fields are "0", "1" and so on.
    Make {
        made: Made,
        name: &'static str,
        fields: List<(&'static str, Expr)>,
        rest: Option<Operand>,
    },
    /// A place where Rust dereferences a reference until it has the fact's type.
    Coerce(Operand, usize),
    Field(Operand, &'static str),
    Index(Operand, Operand, FactId),
    Deref(Operand),
    Borrow {
        mutable: bool,
        place: Operand,
    },
    Unary(UnaryOp, Operand, FactId),
    Binary(BinaryOp, Operand, Operand, FactId),
    Compare(Comparison, Operand, Operand, FactId),
    Cast(Operand, TypeOf),
    /// The left side may be a tuple or an array of places.
    Assign(Operand, Operand),
    /// `_` on the left of an assignment.
    Discard,
    Update(BinaryOp, Operand, Operand, FactId),
    /// A method's receiver is the first argument.
    Call(Target, List<Expr>),
    /// Calls a closure, or a function that was passed as a value.
    Apply(Operand, List<Expr>),
    /// The statements, then the value.
    Block(List<Expr>, Operand),
    /// A `let` statement, with its value and its `else`.
    Declare(&'static Pattern, Option<Operand>, Option<Operand>),
    Labelled(LabelId, Operand),
    /// `let` in a condition.
    Matches(&'static Pattern, Operand),
    /// Conditions of which one or more is a [`Expr::Matches`].
    Chain(List<Expr>),
    If(Operand, Operand, Operand),
    Match(Operand, List<Arm>),
    Loop(LabelId, Operand),
    For(LabelId, &'static Pattern, Operand, Operand),
    Break(LabelId, Operand),
    Continue(LabelId),
    Return(Operand),
    Try(Operand),
    Panic(&'static str),
    Print(&'static Format, List<Expr>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Binding {
    Value,
    Variable,
    Shared,
    Mutable,
}

pub enum Pattern {
    Any,
    Bind(LocalId, Binding, &'static Pattern),
    /// A literal or a constant.
    Equal(Expr),
    Range {
        start: Option<Expr>,
        end: Option<Expr>,
        inclusive: bool,
    },
    Reference(&'static Pattern),
    /// A tuple, a struct or a variant. The name is the path's last segment.
    Fields(&'static str, List<(Member, Pattern)>),
    /// The elements before `..`, what that binds, and those after it.
    Slice(List<Pattern>, Option<&'static Pattern>, List<Pattern>),
    Or(List<Pattern>),
}

#[derive(Clone, Copy)]
pub enum Member {
    Named(&'static str),
    /// After `..` in a tuple. The last field is 1.
    FromEnd(usize),
}
