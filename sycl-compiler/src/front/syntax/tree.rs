//! A function's syntax, with names resolved and sugar removed.

use super::Declaration;
pub use crate::ir::{BinaryOp, Comparison, Scalar, Source, UnaryOp};
pub use sycl_abi::print::{Format, Shown};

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

impl Literal {
    /// From the bits of both roundings.
    pub const fn float(single: u32, double: u64) -> Self {
        Self::Float(f32::from_bits(single), f64::from_bits(double))
    }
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
    Path(VariantPath),
    /// A struct of the library's own, unless a standard variant has its name.
    Library(&'static Declaration),
    /// `Option`, `Result`, `Ordering` or a range, by the variant's name.
    Standard(&'static str),
}

/// A path to a struct or a variant, which an import may have renamed.
#[derive(Clone, Copy)]
pub struct VariantPath {
    /// The last segment.
    pub name: &'static str,
    /// The segment before that, or nothing. After its enum a variant has its own name.
    pub owner: &'static str,
    /// What rustc tells about the path: [`Fact::Variants`](super::Fact::Variants), or its value.
    pub fact: FactId,
}

/// What a tuple's pattern has in place of a path.
pub const TUPLE: VariantPath = VariantPath { name: "", owner: "", fact: None };

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CallForm {
    Free,
    Associated,
    Method {
        /// Whether the caller knows the receiver's type by name, so that it sees inherent methods. A
        /// function without generics has no such fact, and always does.
        is_named: FactId,
        /// For a name of `Float`'s or of an operator's, whether that trait is in scope.
        is_in_scope: FactId,
    },
}

#[derive(Clone, Copy)]
pub struct Target {
    pub form: CallForm,
    pub name: &'static str,
    pub callee: FactId,
}

pub struct Closure {
    pub by_move: bool,
    /// Variables with a lower number are declared outside it.
    pub first_local: LocalId,
    pub line: u32,
    pub parameters: List<Pattern>,
    pub expr: Expr,
}

/// Whether a call changes the closure itself, or a copy, as it does if a bound made that only `FnOnce`.
#[derive(Clone, Copy)]
pub enum CalleeKind {
    /// No bound has a say.
    Inferred,
    /// The fact is whether the call changes the closure itself.
    Asked(usize),
    Unknown,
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
    /// The name of a variable, which an item or an import of an inner block may hide.
    LocalOrItem {
        local: Operand,
        /// [`Fact::Variable`](super::Fact::Variable), or else the item's value.
        constant: usize,
        /// What to call if the item is a function.
        function: Target,
    },
    /// A place that a closure captures, with any fact of whether its type is `Copy`.
    Captured {
        place: Operand,
        is_copy: FactId,
        /// Whether `=` may give its variable a new value outside the closure.
        is_reassigned: bool,
    },
    Constant(usize),
    /// A constant that may depend on its own type, and on the types of the facts in `parameters`.
    GenericConstant {
        fact: usize,
        /// The last segment of its path.
        name: &'static str,
        parameters: List<usize>,
    },
    Function(Target),
    Closure(&'static Closure),
    Tuple(List<Expr>),
    Array(List<Expr>),
    /// The fact is the array's type.
    Repeat(Operand, usize),
    /// A tuple struct's fields are "0", "1" and so on.
    Make {
        made: Made,
        fields: List<(&'static str, Expr)>,
        rest: Option<Operand>,
    },
    /// A place where Rust dereferences references until the value has the fact's type.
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
    Assign(Operand, Operand),
    Update(BinaryOp, Operand, Operand, FactId),
    /// A method's receiver is the first argument.
    Call(Target, List<Expr>),
    /// Calls a closure, or a function that was passed as a value.
    Apply {
        callee: Operand,
        arguments: List<Expr>,
        kind: CalleeKind,
        /// For a callee that is indexed, whether the copy's call borrows it mutably.
        is_mutable: FactId,
    },
    /// Places that a panic's arguments may move. A device does not evaluate those.
    Unevaluated(List<Expr>),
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
    /// A tuple, a struct or a variant. A path alone may turn out to be a constant's.
    Fields(VariantPath, List<(Member, Pattern)>),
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

impl Member {
    /// Its position among `count` fields with these names, of which a tuple has none.
    pub(crate) fn position(self, names: &[&str], count: usize) -> Option<usize> {
        match self {
            Self::FromEnd(back) => count.checked_sub(back),
            Self::Named(name) if names.is_empty() => name.parse().ok().filter(|&it| it < count),
            Self::Named(name) => names.iter().position(|it| *it == name),
        }
    }
}
