//! The shapes of statements that the splitting treats specially.

use std::slice;

use crate::analysis::{Escapes, Jump};
use crate::ir::{Comparison, Kernel, Op, Statement, Value, contains};

/// The two sides of the condition, if the statement has the form of `if id == 0 { .. }`, and control goes on after it.
pub fn is_for_one<'a>(
    statement: &Statement,
    definition: impl Fn(Value) -> Option<&'a Op>,
) -> Option<(Value, Value)> {
    let Statement::If { condition, otherwise, .. } = statement else { return None };
    let Op::Compare { comparison: Comparison::Eq, left, right } = *definition(*condition)? else {
        return None;
    };
    (otherwise.is_empty() && !is_check(statement) && !can_jump_away(statement))
        .then_some((left, right))
}

/// Whether a jump other than a fault leaves the statement.
pub fn can_jump_away(statement: &Statement) -> bool {
    let body = slice::from_ref(statement);
    let escapes = &Escapes::of(body);
    contains(body, |it| escapes.by(it).is_some_and(|it| it != Jump::Abandon))
}

/// Whether the statement only reports a fault if its condition holds.
pub fn is_check(statement: &Statement) -> bool {
    matches!(statement, Statement::If { then, otherwise, .. }
        if otherwise.is_empty() && matches!(then[..], [Statement::Report { .. }, Statement::Abandon]))
}

/// The index and the length, if the operation tells whether an unsigned index is out of bounds.
pub fn as_bounds_test(kernel: &Kernel, op: &Op) -> Option<(Value, Value)> {
    let (index, len) = match *op {
        Op::Compare { comparison: Comparison::Ge, left, right } => (left, right),
        Op::Compare { comparison: Comparison::Le, left, right } => (right, left),
        _ => return None,
    };
    let scalar = kernel.scalar_of(index);
    (!scalar.is_float() && !scalar.is_signed()).then_some((index, len))
}
