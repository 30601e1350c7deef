//! The statements that a kernel's body is made of, and the functions that search and rewrite lists of them.

use std::collections::HashMap;

use super::{Address, BinaryOp, Intrinsic, Label, Op, Source, Value, Variable};

/// Runs its body once for each work-item of a range without groups, in any order.
#[derive(Clone, Debug)]
pub struct Items {
    /// The work-item's linear id, a `u64` below `count`. This statement defines it, for the body.
    pub id: Value,
    pub count: Value,
    /// The range's last extent, which is never zero. The id divided by it is the work-item's row.
    pub columns: Value,
    /// The number of work-groups that are launched, if the kernel has reducers. Each group leaves a partial
    /// result, so the launch has only a few, and each runs many work-items.
    pub groups: Option<Value>,
    pub body: Vec<Statement>,
}

impl Items {
    /// `Div` if the statement computes the work-item's row from its id, and `Rem` if it computes the column.
    pub(crate) fn coordinate_in(&self, statement: &Statement) -> Option<BinaryOp> {
        let Op::Binary { op, left, right } = *statement.op()? else { return None };
        let divides = matches!(op, BinaryOp::Div | BinaryOp::Rem);
        (divides && left == self.id && right == self.columns).then_some(op)
    }
}

/// The call in the user's code that leads to a collective. Work-items meet if they wait at the same call.
#[derive(Clone, Copy, Debug)]
pub struct CollectiveCall {
    /// Identifies the call by its place in the source and the types that its group algorithm is used with.
    /// All inlined copies of the call have the same id, and so do all the collectives inside one algorithm.
    /// The latter need no ids of their own, since their order depends only on those types and on the size of
    /// the group or sub-group.
    pub id: usize,
    pub source: Source,
}

/// How a loop should be unrolled. It changes no result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unroll {
    /// As the passes and the driver's compiler see fit.
    #[default]
    Auto,
    /// Completely, if the number of iterations is a constant. The user asks for it with `#[unroll]`.
    Fully,
    /// Into this many copies of the body. One copy keeps the loop as it is.
    By(u32),
}

/// What a [`Statement::Map`] applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mapping {
    Function(Intrinsic),
    /// The two directions of [`Op::ConvertHalf`]. An `f16` is in the low bits of its `f32` element.
    WidenHalf,
    NarrowHalf,
}

#[derive(Clone, Debug)]
pub enum Statement {
    /// Computes `op`, and names the result. The value is visible in the rest of this list, nested lists
    /// included, and nothing else defines it.
    Define { value: Value, op: Op },
    /// Sets the variable's element at a `u64` index to a value of the variable's type. The variable is not a
    /// table, and no other work-item sees it. An index outside the variable is undefined.
    Write { variable: Variable, index: Value, value: Value },
    /// Stores the value to memory, with no bounds check. Other work-items are sure to see it only after a
    /// barrier. The `source` is for the message that says which line needs an aspect.
    Store { address: Address, value: Value, source: Option<Source> },
    /// Loads or stores all elements of the variable `vector` in one access. The address is that of the first
    /// element, and is aligned to the vector's size, which is a power of two.
    VectorAccess { vector: Variable, address: Address, is_store: bool },
    /// Replaces the first `count` elements of an array of floats, a `u64` of them, by a function of each. A driver
    /// or a library can then work on vectors. Only `passes/group_loops` makes it, and the SPIR-V emitter lacks it.
    Map { array: Variable, count: Value, function: Mapping },
    /// The work-items of a range. No emitter sees it: work mapping turns it into the driver's ids and loops.
    Items(Items),
    /// Runs one of two lists, by a `bool` condition.
    If { condition: Value, then: Vec<Statement>, otherwise: Vec<Statement> },
    /// Runs its body once, unless an `Exit` with its label leaves it early. No other block has that label.
    Block { label: Label, body: Vec<Statement> },
    /// Repeats its body until a jump leaves it, so control never reaches the next statement. Rust's `break`
    /// exits a block around the loop, and `continue` exits a block around its body.
    Loop { body: Vec<Statement>, unroll: Unroll },
    /// Jumps to the end of the enclosing block that has this label.
    Exit { label: Label },
    /// Ends the work-item.
    Return,
    /// Tells the host of a fault, by storing `site + 1` in the launch's fault slot. The site is an index into
    /// [`Kernel::faults`](super::Kernel::faults). Control goes on, usually to an `Abandon`.
    Report { site: usize },
    /// Ends the work-item after a fault, even if others would wait for it at a collective. No emitter sees
    /// it: `passes/converge.rs` turns it into code that ends them all.
    Abandon,
    /// Waits for the whole work-group, and makes each work-item's earlier stores to any memory visible to
    /// the group. It is a collective. A barrier of a reducer, or one that a pass adds, has no `call`.
    Barrier { call: Option<CollectiveCall> },
    /// Makes the whole device see this work-item's earlier accesses to memory before its later ones.
    Fence,
}

impl Statement {
    /// An `If` with no `else`.
    pub(crate) fn when(condition: Value, then: Vec<Self>) -> Self {
        Self::If { condition, then, otherwise: Vec::new() }
    }

    /// The value that a `Define` defines.
    pub(crate) fn result(&self) -> Option<Value> {
        if let Self::Define { value, .. } = self { Some(*value) } else { None }
    }

    /// The operation that a `Define` computes.
    pub(crate) fn op(&self) -> Option<&Op> {
        if let Self::Define { op, .. } = self { Some(op) } else { None }
    }

    /// The variable that the statement itself reads or writes.
    pub(crate) fn variable(&self) -> Option<Variable> {
        match *self {
            Self::Define { op: Op::Read { variable, .. }, .. } => Some(variable),
            Self::Write { variable, .. } => Some(variable),
            Self::VectorAccess { vector, .. } | Self::Map { array: vector, .. } => Some(vector),
            _ => None,
        }
    }

    /// The address and the value of a load or a store of one scalar.
    pub(crate) fn access(&self) -> Option<(Address, Value)> {
        match *self {
            Self::Define { value, op: Op::Load(address) } | Self::Store { address, value, .. } => {
                Some((address, value))
            }
            _ => None,
        }
    }

    /// The variable that the statement itself writes.
    pub(crate) fn written_variable(&self) -> Option<Variable> {
        match *self {
            Self::Write { variable, .. } | Self::Map { array: variable, .. } => Some(variable),
            Self::VectorAccess { vector, is_store: false, .. } => Some(vector),
            _ => None,
        }
    }

    /// Whether all work-items of a group or of a sub-group must reach the statement together.
    pub(crate) fn is_collective(&self) -> bool {
        matches!(self, Self::Barrier { .. }) || self.op().is_some_and(Op::is_collective)
    }

    /// Whether the statement is of a kind from which control never goes on to the next one.
    pub(crate) fn is_terminator(&self) -> bool {
        matches!(self, Self::Loop { .. } | Self::Exit { .. } | Self::Return | Self::Abandon)
    }

    /// The values that the statement uses, apart from those in nested statements.
    pub(crate) fn operands(&self) -> Vec<Value> {
        self.without_nested().operands_mut().into_iter().map(|operand| *operand).collect()
    }

    pub(crate) fn operands_mut(&mut self) -> Vec<&mut Value> {
        match self {
            Self::Define { op, .. } => op.operands_mut(),
            Self::Write { index, value, .. } => vec![index, value],
            Self::Store { address, value, .. } => vec![&mut address.index, value],
            Self::VectorAccess { address, .. } => vec![&mut address.index],
            Self::Map { count, .. } => vec![count],
            Self::If { condition, .. } => vec![condition],
            Self::Items(Items { count, columns, groups, .. }) => {
                [count, columns].into_iter().chain(groups).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The lists directly inside the statement, in source order. If it has fewer than two, the rest are empty.
    pub(crate) fn nested(&self) -> [&[Self]; 2] {
        match self {
            Self::If { then, otherwise, .. } => [then, otherwise],
            Self::Block { body, .. } | Self::Loop { body, .. } => [body, &[]],
            Self::Items(items) => [&items.body, &[]],
            _ => [&[], &[]],
        }
    }

    /// A copy of the statement that has `first` and `second` for its [`Self::nested`] lists.
    pub(crate) fn with_nested(&self, first: Vec<Self>, second: Vec<Self>) -> Self {
        match *self {
            Self::If { condition, .. } => Self::If { condition, then: first, otherwise: second },
            Self::Block { label, .. } => Self::Block { label, body: first },
            Self::Loop { unroll, .. } => Self::Loop { body: first, unroll },
            Self::Items(ref items) => Self::Items(Items { body: first, ..*items }),
            ref plain => plain.clone(),
        }
    }

    /// A copy of the statement whose nested lists are empty.
    pub(crate) fn without_nested(&self) -> Self {
        self.with_nested(Vec::new(), Vec::new())
    }

    /// The same statement, with each list directly inside it passed through `change`.
    pub(crate) fn map_nested(self, mut change: impl FnMut(Vec<Self>) -> Vec<Self>) -> Self {
        match self {
            Self::If { condition, then, otherwise } => {
                Self::If { condition, then: change(then), otherwise: change(otherwise) }
            }
            Self::Block { label, body } => Self::Block { label, body: change(body) },
            Self::Loop { body, unroll } => Self::Loop { body: change(body), unroll },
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

/// As [`walk`], for a `visit` that changes statements but not their nested lists.
pub(crate) fn walk_mut(body: &mut [Statement], visit: &mut impl FnMut(&mut Statement)) {
    for statement in body {
        visit(statement);
        match statement {
            Statement::If { then, otherwise, .. } => {
                [then, otherwise].into_iter().for_each(|it| walk_mut(it, visit))
            }
            Statement::Block { body, .. }
            | Statement::Loop { body, .. }
            | Statement::Items(Items { body, .. }) => walk_mut(body, visit),
            _ => {}
        }
    }
}

/// Whether `test` holds for any statement, nested ones included.
pub(crate) fn contains(body: &[Statement], test: impl Fn(&Statement) -> bool + Copy) -> bool {
    // A plain loop takes less stack for each level than iterators do in a debug build.
    for statement in body {
        let [first, second] = statement.nested();
        if test(statement) || contains(first, test) || contains(second, test) {
            return true;
        }
    }
    false
}

/// Whether `test` holds for the operation of any statement, nested ones included.
pub(crate) fn has_op(body: &[Statement], test: impl Fn(&Op) -> bool + Copy) -> bool {
    contains(body, |statement| statement.op().is_some_and(test))
}

pub(crate) fn has_loop(body: &[Statement]) -> bool {
    contains(body, |statement| matches!(statement, Statement::Loop { .. }))
}

/// The number of statements for which `test` holds, nested ones included.
pub(crate) fn count(body: &[Statement], test: impl Fn(&Statement) -> bool) -> usize {
    let mut count = 0;
    walk(body, &mut |statement| count += usize::from(test(statement)));
    count
}

/// The number of statements, nested ones included.
pub(crate) fn length(body: &[Statement]) -> usize {
    count(body, |_| true)
}

/// How often each value is an operand, in nested statements too.
pub(crate) fn count_uses(body: &[Statement]) -> HashMap<Value, usize> {
    let mut uses = HashMap::new();
    walk(body, &mut |statement| {
        statement.operands().into_iter().for_each(|value| *uses.entry(value).or_default() += 1);
    });
    uses
}

/// Replaces each statement by the list that `change` returns for it. Nested statements are replaced before
/// the one around them, and a replacement is not visited again.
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
