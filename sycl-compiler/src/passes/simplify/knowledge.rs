//! What the simplifier knows at one point in the code. Each change is logged, so that leaving a branch takes
//! time in proportion to the branch, and not to all that is known.

use std::collections::HashMap;

use crate::ir::{BinaryOp, Comparison, Op, Scalar, UnaryOp, Value, Variable};

/// Something that may be known to equal a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Key {
    /// An element of a variable: its generation, which no other variable shares, and the element's index.
    Element(usize, u64),
    /// A load from the buffer with this number, which nothing writes.
    Load(usize, Scalar, Value),
    /// The constant that a `bool` must be, since a branch has tested it.
    Truth(Value),
    /// Likewise for a comparison of integers. It is `Lt` or `Eq`, and stands for its opposite too.
    Relation(Comparison, Value, Value),
    /// That a check with this condition has passed, where that may decide only other checks.
    Passed(Value),
    Position(usize),
    Unary(UnaryOp, Value),
    Binary(BinaryOp, Value, Value),
    Compare(Comparison, Value, Value),
    Select(Value, Value, Value),
    Convert(Scalar, Value),
    Bitcast(Value),
}

impl Key {
    /// The key of an operation that is cheap, and whose result depends only on its operands.
    pub fn of(scalar: Scalar, op: &Op) -> Option<Self> {
        use BinaryOp::{Add, And, Mul, Or, Xor};
        Some(match *op {
            Op::Position(position) => Self::Position(position as usize),
            Op::Unary { op, operand } => Self::Unary(op, operand),
            Op::Binary { op: op @ (Add | Mul | And | Or | Xor), left, right }
                if !scalar.is_float() =>
            {
                Self::Binary(op, left.min(right), left.max(right))
            }
            Op::Binary { op, left, right } => Self::Binary(op, left, right),
            Op::Compare { comparison, left, right } => Self::Compare(comparison, left, right),
            Op::Select { condition, if_true, if_false } => {
                Self::Select(condition, if_true, if_false)
            }
            Op::Convert(from) => Self::Convert(scalar, from),
            Op::Bitcast(from) => Self::Bitcast(from),
            _ => return None,
        })
    }

    /// The relation that a comparison of integers tests, and whether it holds when the comparison does.
    pub fn relation(comparison: Comparison, a: Value, b: Value) -> (Self, bool) {
        use Comparison::{Eq, Ge, Gt, Le, Lt, Ne};
        match comparison {
            Eq | Ne => (Self::Relation(Eq, a.min(b), a.max(b)), comparison == Eq),
            Lt | Ge => (Self::Relation(Lt, a, b), comparison == Lt),
            Gt | Le => (Self::Relation(Lt, b, a), comparison == Gt),
        }
    }
}

/// One entry of the log, with what it replaced.
pub(super) enum Change {
    Value(Key, Option<Value>),
    Generation(Variable, usize),
}

/// A point to which knowledge can be taken back.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    changes: usize,
    written: usize,
}

pub(super) struct Knowledge {
    values: HashMap<Key, Value>,
    /// Each variable's current generation. Starting a new one forgets all its elements at once.
    generations: Vec<usize>,
    next_generation: usize,
    log: Vec<Change>,
    /// The variable of each write so far, on any path. This is never undone.
    written: Vec<Variable>,
}

impl Knowledge {
    pub fn new(variables: usize) -> Self {
        let (values, log, written) = Default::default();
        Self {
            values,
            generations: (0..variables).collect(),
            next_generation: variables,
            log,
            written,
        }
    }

    pub fn get(&self, key: Key) -> Option<Value> {
        self.values.get(&key).copied()
    }

    pub fn set(&mut self, key: Key, value: Value) {
        let undoing = self.apply(Change::Value(key, Some(value)));
        self.log.push(undoing);
    }

    pub fn element(&self, variable: Variable, index: u64) -> Key {
        Key::Element(self.generations[variable.0], index)
    }

    /// Notes a write of the variable's element that has this `key`.
    pub fn write(&mut self, variable: Variable, key: Key, value: Value) {
        self.written.push(variable);
        self.set(key, value);
    }

    /// Notes a write that may have changed any element of the variable.
    pub fn overwrite(&mut self, variable: Variable) {
        self.written.push(variable);
        self.forget(variable);
    }

    pub fn forget(&mut self, variable: Variable) {
        let undoing = self.apply(Change::Generation(variable, self.next_generation));
        self.next_generation += 1;
        self.log.push(undoing);
    }

    /// Makes a change, and returns the one that undoes it.
    fn apply(&mut self, change: Change) -> Change {
        match change {
            Change::Value(key, Some(value)) => Change::Value(key, self.values.insert(key, value)),
            Change::Value(key, None) => Change::Value(key, self.values.remove(&key)),
            Change::Generation(variable, new) => Change::Generation(
                variable,
                std::mem::replace(&mut self.generations[variable.0], new),
            ),
        }
    }

    pub fn mark(&self) -> Mark {
        Mark { changes: self.log.len(), written: self.written.len() }
    }

    /// Goes back to the `mark`, and returns what [`Self::redo`] needs to come here again.
    pub fn undo(&mut self, mark: Mark) -> Vec<Change> {
        let changes = self.log.split_off(mark.changes);
        changes.into_iter().rev().map(|change| self.apply(change)).collect()
    }

    pub fn redo(&mut self, undone: Vec<Change>) {
        for change in undone.into_iter().rev() {
            let undoing = self.apply(change);
            self.log.push(undoing);
        }
    }

    /// Goes to a point where the paths from the `mark` join. What was known at the mark still holds there,
    /// except of the variables that any of them wrote.
    pub fn join(&mut self, mark: Mark) {
        self.undo(mark);
        let mut written = self.written.split_off(mark.written);
        written.sort();
        written.dedup();
        written.into_iter().for_each(|variable| self.overwrite(variable));
    }
}
