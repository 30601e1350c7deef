//! Finds the calls of collectives at which a work-item may wait next, once it has left some statements.
//!
//! It is a backward data-flow analysis, whose sets hold the ids of [`crate::ir::CollectiveCall`]s.

use std::collections::{BTreeSet, HashMap};
use std::ptr;

use super::{Escapes, Jump, Scope};
use crate::ir::{Kernel, Label, Statement, walk};

type Calls = BTreeSet<usize>;

/// The result of the analysis for the collectives of one scope. It identifies statements by their addresses,
/// as [`super::Uniformity`] does.
pub struct NextCalls {
    scope: Scope,
    after_statement: HashMap<*const Statement, Calls>,
    after_block: HashMap<Label, Calls>,
    /// The calls at the start of each loop's body, as far as they have been found.
    at_head: HashMap<*const Statement, Calls>,
    has_grown: bool,
}

impl NextCalls {
    pub fn of(kernel: &Kernel, scope: Scope) -> Self {
        let (after_statement, after_block, at_head) = Default::default();
        let mut this = Self { scope, after_statement, after_block, at_head, has_grown: true };
        while std::mem::take(&mut this.has_grown) {
            this.before(kernel, &kernel.body, Calls::new());
        }
        this
    }

    /// Whether a work-item that has left `statements` may next wait at a call that also occurs among them. If
    /// so, it may meet a work-item that is still inside `statements`.
    pub fn recur_after(&self, kernel: &Kernel, statements: &[Statement]) -> bool {
        let Some(last) = statements.last() else { return false };
        let (mut own, mut next) =
            (Calls::new(), self.after_statement[&ptr::from_ref(last)].clone());
        let escapes = Escapes::of(statements);
        walk(statements, &mut |statement| {
            own.extend(self.call(kernel, statement));
            if let Some(Jump::Exit(label)) = escapes.by(statement) {
                next.extend(&self.after_block[&label]);
            }
        });
        !own.is_disjoint(&next)
    }

    fn call(&self, kernel: &Kernel, statement: &Statement) -> Option<usize> {
        kernel.call_of(statement).filter(|_| self.scope.is_collective(statement)).map(|it| it.id)
    }

    /// The calls at which a work-item may wait first, starting from the top of `body`. `next` holds the same
    /// for a work-item at the end of `body`.
    fn before(&mut self, kernel: &Kernel, body: &[Statement], mut next: Calls) -> Calls {
        for statement in body.iter().rev() {
            self.after_statement.insert(statement, next.clone());
            next = match *statement {
                // A barrier stops the members of a sub-group too, but a shuffle does not stop a whole group.
                _ if self.scope.is_collective(statement)
                    || Scope::Group.is_collective(statement) =>
                {
                    Calls::from_iter(self.call(kernel, statement))
                }
                Statement::If { ref then, ref otherwise, .. } => {
                    &self.before(kernel, then, next.clone()) | &self.before(kernel, otherwise, next)
                }
                Statement::Block { label, ref body } => {
                    self.after_block.insert(label, next.clone());
                    self.before(kernel, body, next)
                }
                Statement::Loop { ref body, .. } => {
                    let known = self.at_head.remove(&ptr::from_ref(statement)).unwrap_or_default();
                    let head = self.before(kernel, body, known.clone());
                    self.has_grown |= head != known;
                    self.at_head.insert(statement, head.clone());
                    head
                }
                Statement::Exit { label } => self.after_block[&label].clone(),
                Statement::Return | Statement::Abandon => Calls::new(),
                _ => next,
            };
        }
        next
    }
}
