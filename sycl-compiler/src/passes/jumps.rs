//! Shortens jumps. An inlined `next` leaves with a `None`, which its caller tests only to leave too. A
//! driver's compiler turns that into selects, and then cannot count the loop.

use std::collections::HashSet;

use crate::ir::{Copier, Kernel, Op, Statement, rewrite};

/// The most statements between a block's end and the test, and inside the test.
const MAX_COPIED: usize = 32;

pub(super) fn thread_jumps(kernel: &mut Kernel, body: Vec<Statement>) -> Vec<Statement> {
    let mut body = Vec::from_iter(
        body.into_iter().map(|it| it.map_nested(|nested| thread_jumps(kernel, nested))),
    );
    for at in 0..body.len() {
        let (block, later) = body[at..].split_first_mut().expect("the index is inside");
        let (Statement::Block(label, inner), Some(test)) = (block, test_in(later)) else {
            continue;
        };
        *inner = rewrite(std::mem::take(inner), &mut |mut statement| {
            if let Statement::If { then, .. } = &mut statement
                && let [before @ .., Statement::Exit(to)] = &then[..]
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

fn is_bookkeeping(statement: &Statement) -> bool {
    matches!(
        statement,
        Statement::Write(..) | Statement::Define(_, Op::Read(..) | Op::Compare(..) | Op::Unary(..))
    )
}

/// The statements up to a branch that does nothing but jump, if little is before it.
fn test_in(body: &[Statement]) -> Option<&[Statement]> {
    let at = body.iter().take(MAX_COPIED).position(|it| !is_bookkeeping(it))?;
    let Statement::If { then, otherwise, .. } = &body[at] else { return None };
    let [before @ .., Statement::Exit(_)] = &then[..] else { return None };
    let is_short = before.len() < MAX_COPIED && before.iter().all(is_bookkeeping);
    (is_short && otherwise.is_empty()).then(|| &body[..=at])
}

/// What `test` comes to after the statements `before`, if they make it jump.
fn decided(
    kernel: &mut Kernel,
    before: &[Statement],
    test: &[Statement],
) -> Option<Vec<Statement>> {
    let mut written = HashSet::new();
    let last_writes = before.iter().rev().take_while(|it| is_bookkeeping(it)).filter(|it| {
        matches!(it, Statement::Write(variable, _, value)
            if written.insert(variable.0) && kernel.values[value.0].constant.is_some())
    });
    let mut path = Vec::from_iter(last_writes.cloned());
    let repeated = path.len();
    path.extend_from_slice(test);
    let copy = Copier::new(kernel, |_| false).copy(&path, &[]).split_off(repeated);
    matches!(copy.last(), Some(Statement::Exit(_))).then_some(copy)
}
