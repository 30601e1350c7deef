//! A function's syntax, with names resolved and sugar removed.

use super::Declaration;
use super::primitive::Primitive;
pub use crate::ir::{BinaryOp, Comparison, Scalar, Source, UnaryOp, Unroll};
pub use sycl_abi::print::{Format, Shown};

/// An index into the function's facts. It is `None` if there is no such fact, as in any library function.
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
    /// The path of the function's module, which decides what fields it can see.
    pub module: &'static str,
    pub overflow_checks: bool,
    pub locals: List<&'static str>,
    pub receiver: Receiver,
    /// The parameters' patterns. A method's `self` is the first.
    pub parameters: List<Pattern>,
    pub expr: Expr,
    /// Every call in the source, even one in dead code, for the call graph.
    pub calls: List<CallSite>,
}

pub struct CallSite {
    /// The index of the fact with the callee, or with the type of the closure or pointer that is called.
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
    /// A float's digits, rounded to each type. Rounding the `f64` to an `f32` later would round twice.
    Float(f32, f64),
}

impl Literal {
    /// A float literal, from its bits as an `f32` and as an `f64`.
    pub const fn float(single: u32, double: u64) -> Self {
        Self::Float(f32::from_bits(single), f64::from_bits(double))
    }
}

/// Where the type of a literal or of a cast comes from.
#[derive(Clone, Copy)]
pub enum TypeOf {
    Scalar(Scalar),
    Fact(usize),
    /// The type comes from how the value is used. Only a library literal without a suffix has this.
    Context,
}

/// Which struct or enum an expression makes.
#[derive(Clone, Copy)]
pub enum Made {
    Path(VariantPath),
    /// A struct literal or a constructor in the library. The macro makes this declaration from the fields
    /// that are written. The compiler uses it unless `standard.rs` has a variant of the same name.
    Library(&'static Declaration),
    /// A struct or a variant in `standard.rs`, by its name. Range expressions use this too.
    Standard(&'static str),
}

/// A path to a struct or a variant, which an import may have renamed.
#[derive(Clone, Copy)]
pub struct VariantPath {
    /// The last segment of the path.
    pub name: &'static str,
    /// The segment before the last, or `""`. If this is the enum's name, then `name` is the variant's real
    /// name, and not an alias from an import.
    pub owner: &'static str,
    /// What rustc tells about the path: [`Fact::Variants`](super::Fact::Variants), or its value.
    pub fact: FactId,
}

/// The empty path that stands in for a tuple pattern's, since a tuple has no path in the source.
pub const TUPLE: VariantPath = VariantPath { name: "", owner: "", fact: None };

/// How a call is written: as `f(..)`, as `Type::f(..)` or as `value.f(..)`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CallForm {
    Free,
    Associated,
    Method {
        /// Whether the caller knows the receiver's type by name, so that it sees inherent methods. A
        /// function without generics has no such fact, and always does.
        is_named: FactId,
        /// Whether the standard trait with a method of this name is in scope at the call. This fact exists
        /// only for the names of the methods of `Float` and of the operator traits.
        is_in_scope: FactId,
    },
}

/// The function that a call or a path names. The fact `callee` says what rustc resolved it to.
#[derive(Clone, Copy)]
pub struct Target {
    pub form: CallForm,
    pub name: &'static str,
    pub callee: FactId,
}

pub struct Closure {
    pub by_move: bool,
    /// The first variable that the closure declares. Those with a lower number are outside it, and may be
    /// captured.
    pub first_local: LocalId,
    pub line: u32,
    pub parameters: List<Pattern>,
    pub expr: Expr,
}

/// Whether a call works on the closure itself or on a copy. If a bound says only that the callee is `FnOnce`,
/// Rust calls it by value, and so calls a copy of a closure that is `Copy`.
#[derive(Clone, Copy)]
pub enum CalleeKind {
    /// No bound applies, so the call works on the closure itself.
    Inferred,
    /// The fact with this index holds if the call works on the closure itself.
    Asked(usize),
    /// The twin has no way to ask rustc.
    Unknown,
}

/// What a loop's `#[unroll]` attribute asks for.
#[derive(Clone, Copy)]
pub enum UnrollHint {
    Given(Unroll),
    /// The fact with this index is the number of copies, as a `u32` constant.
    Constant(usize),
}

pub struct Arm {
    /// The arm's alternatives. The guard is tried again for each one that matches.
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
    /// A place in a closure's body that is outside the closure. The fact `is_copy` says whether its type is
    /// `Copy`.
    Captured {
        place: Operand,
        is_copy: FactId,
        /// Whether the place's variable may be assigned a new value outside the closure.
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
    /// `[value; N]`, with the index of the fact that has the array's type.
    Repeat(Operand, usize),
    /// A struct literal or a constructor's call. The fields of a tuple struct are named "0", "1" and so on.
    Make {
        made: Made,
        fields: List<(&'static str, Expr)>,
        rest: Option<Operand>,
    },
    /// A coercion site, with the index of the fact that has the expected type.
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
    /// A compound assignment, such as `+=`.
    Update(BinaryOp, Operand, Operand, FactId),
    /// A call of a function or a method. A method's receiver is the first argument.
    Call(Target, List<Expr>),
    /// A call without a receiver in the library, of a primitive or of another of its functions.
    Primitive(Primitive, List<Expr>),
    /// Calls a closure, or a function that was passed as a value.
    Apply {
        callee: Operand,
        arguments: List<Expr>,
        kind: CalleeKind,
        /// For a callee such as `all[i]`, whether rustc borrows it mutably in the twin's copy of the call.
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
    /// Conditions joined by `&&`, of which one or more is an [`Expr::Matches`].
    Chain(List<Expr>),
    If(Operand, Operand, Operand),
    Match(Operand, List<Arm>),
    Loop(LabelId, UnrollHint, Operand),
    For(LabelId, UnrollHint, &'static Pattern, Operand, Operand),
    Break(LabelId, Operand),
    Continue(LabelId),
    Return(Operand),
    /// `?`, with the fact of the callee that converts an error.
    Try(Operand, FactId),
    Panic(&'static str),
    Print(&'static Format, List<Expr>),
}

/// How a pattern binds a name: as `x`, `mut x`, `ref x` or `ref mut x`.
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
    /// A tuple, a struct or a variant. A path without fields may turn out to name a constant.
    Fields(VariantPath, List<(Member, Pattern)>),
    /// A slice pattern: the elements before `..`, the pattern for the `..` itself, and the elements after it.
    Slice(List<Pattern>, Option<&'static Pattern>, List<Pattern>),
    Or(List<Pattern>),
}

/// The field that a part of a pattern matches.
#[derive(Clone, Copy)]
pub enum Member {
    /// A field by its name, which in a tuple is its number.
    Named(&'static str),
    /// A field after `..` in a tuple's pattern, counted from the end. The last field is 1.
    FromEnd(usize),
}

impl Member {
    /// The field's position in a record that has `count` fields with these `names`. For a tuple, `names` is
    /// empty.
    pub(crate) fn position(self, names: &[&str], count: usize) -> Option<usize> {
        match self {
            Self::FromEnd(back) => count.checked_sub(back),
            Self::Named(name) if names.is_empty() => name.parse().ok().filter(|&it| it < count),
            Self::Named(name) => names.iter().position(|it| *it == name),
        }
    }
}
