//! Jump threading: a jump to a test whose outcome is already known goes straight to where that test leads.
//!
//! This is for `for` loops. An iterator's inlined `next` writes `None` and exits its own block, and the caller
//! then tests for `None` only to exit the loop. A driver's compiler turns those two steps into selects, and
//! can then no longer count the loop's iterations.

use std::collections::HashSet;
use std::mem;

use super::constant_propagation::duplicate;
use crate::ir::{Kernel, Op, Statement, rewrite};

/// The most statements that are copied from between a block's end and the test, and from inside the test.
const MAX_COPIED: usize = 32;

pub fn thread_jumps(kernel: &mut Kernel) {
    kernel.rebuild(|builder, body| threaded(&mut builder.kernel, body));
}

fn threaded(kernel: &mut Kernel, body: Vec<Statement>) -> Vec<Statement> {
    let with_threaded = |it: Statement| it.map_nested(|nested| threaded(kernel, nested));
    let mut body = Vec::from_iter(body.into_iter().map(with_threaded));
    for at in 0..body.len() {
        let (block, later) = body[at..].split_first_mut().expect("the index is inside");
        let (Statement::Block { label, body: inner }, Some(test)) = (block, test_in(later)) else {
            continue;
        };
        *inner = rewrite(mem::take(inner), &mut |mut statement| {
            if let Statement::If { then, .. } = &mut statement
                && let [before @ .., Statement::Exit { label: to }] = &then[..]
                && to == label
                && let Some(rest) = decided(kernel, before, test)
            {
                then.splice(then.len() - 1.., rest);
            }
            vec![statement]
        });
    }
    body
}

/// Whether the statement is of the cheap kinds that pass a block's result to a test, and so may be copied.
fn is_bookkeeping(statement: &Statement) -> bool {
    matches!(statement, Statement::Write { .. })
        || matches!(statement.op(), Some(Op::Read { .. } | Op::Compare { .. } | Op::Unary { .. }))
}

/// The start of `body`, if that is a *test*: a little bookkeeping, and then a branch that only jumps.
fn test_in(body: &[Statement]) -> Option<&[Statement]> {
    let at = body.iter().take(MAX_COPIED).position(|it| !is_bookkeeping(it))?;
    let Statement::If { then, otherwise, .. } = &body[at] else { return None };
    let [before @ .., Statement::Exit { .. }] = &then[..] else { return None };
    let is_short = before.len() < MAX_COPIED && before.iter().all(is_bookkeeping);
    (is_short && otherwise.is_empty()).then(|| &body[..=at])
}

/// Returns a copy of `test` with its constants folded, if the constants that are written at the end of
/// `before` make the test certain to jump.
fn decided(
    kernel: &mut Kernel,
    before: &[Statement],
    test: &[Statement],
) -> Option<Vec<Statement>> {
    let mut written = HashSet::new();
    let last_writes = before.iter().rev().take_while(|it| is_bookkeeping(it)).filter(|it| {
        matches!(it, Statement::Write { variable, value, .. }
            if written.insert(*variable) && kernel.known_bits(*value).is_some())
    });
    // The writes go before the test only so that the copy knows their constants. They are then dropped.
    let mut path = Vec::from_iter(last_writes.cloned());
    let repeated = path.len();
    path.extend_from_slice(test);
    let copy = duplicate(kernel, &path, &[]).split_off(repeated);
    matches!(copy.last(), Some(Statement::Exit { .. })).then_some(copy)
}
