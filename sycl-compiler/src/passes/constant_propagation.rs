//! Constant propagation: follows constants through variables, folds what they decide, and unrolls short
//! counted loops.
//!
//! It works by copying the code with new values and labels. So [`duplicate`] offers the same walk to the passes
//! that need a second copy of some statements.

use std::collections::{BTreeMap, HashMap};
use std::mem;

use super::checks::Check;
use crate::ir::{Kernel, Label, Op, Statement, Value, Variable, contains, has_loop, length, walk};

/// Propagation takes time that grows with the square of a kernel's size, so longer kernels go without it.
const MAX_STATEMENTS: usize = 4096;

/// A loop is unrolled only if it has at most `MAX_TRIPS` iterations, whose copies together have at most
/// `MAX_UNROLLED` statements.
const MAX_TRIPS: usize = 32;
const MAX_UNROLLED: usize = 1024;

/// Whether to run this pass. Its gain is in unrolling, since drivers fold other constants themselves.
pub fn is_worth_propagating(kernel: &Kernel) -> bool {
    has_loop(&kernel.body) && length(&kernel.body) <= MAX_STATEMENTS
}

pub fn propagate_constants(kernel: &mut Kernel) {
    let body = mem::take(&mut kernel.body);
    kernel.body = Propagator { unrolls: true, ..Propagator::new(kernel, &[]) }.nested(&body).0;
}

/// A copy of `body` that defines values and labels of its own, with its constants folded. Each pair of
/// `substitutes` is a value that `body` uses, and the one that the copy uses in its place.
pub(super) fn duplicate(
    kernel: &mut Kernel,
    body: &[Statement],
    substitutes: &[(Value, Value)],
) -> Vec<Statement> {
    Propagator::new(kernel, substitutes).nested(body).0
}

/// Whether a loop with this body is worth unrolling. It is if it has checks, since `checks.rs` can then test
/// those of all iterations with one branch. A body with a barrier is excluded, and so is one with an inner
/// loop, because each level of loops would multiply the attempts to unroll.
fn gains_by_unrolling(body: &[Statement]) -> bool {
    contains(body, |it| Check::of(it).is_some())
        && !contains(body, |it| matches!(it, Statement::Barrier { .. } | Statement::Loop { .. }))
}

/// The constant that each variable of one element is known to hold, at one point in the code.
type Known = BTreeMap<Variable, Value>;

/// What is known where two paths join. `None` stands for a path that does not get there.
fn joined(a: Option<Known>, b: Option<Known>) -> Option<Known> {
    match (a, b) {
        (Some(mut a), Some(b)) => {
            a.retain(|variable, value| b.get(variable) == Some(value));
            Some(a)
        }
        (a, b) => a.or(b),
    }
}

/// Copies statements, and folds constants as it goes. Each method that takes `into` appends its copy there,
/// and returns whether control gets past that copy.
struct Propagator<'a> {
    kernel: &'a mut Kernel,
    unrolls: bool,
    /// What stands in the copy for each value and label of the original.
    values: HashMap<Value, Value>,
    labels: HashMap<Label, Label>,
    known: Known,
    /// The copied jumps to blocks that have not ended yet, each with what was known at the jump.
    exits: Vec<(Label, Known)>,
}

impl<'a> Propagator<'a> {
    fn new(kernel: &'a mut Kernel, substitutes: &[(Value, Value)]) -> Self {
        let (labels, known, exits) = Default::default();
        let values = substitutes.iter().copied().collect();
        Self { kernel, unrolls: false, values, labels, known, exits }
    }

    fn rename(&mut self, old: Value) -> Value {
        let new = self.kernel.value_like(old);
        self.values.insert(old, new);
        new
    }

    /// The copy of `body`, and what is known at its end if control gets there.
    fn nested(&mut self, body: &[Statement]) -> (Vec<Statement>, Option<Known>) {
        let mut copy = Vec::new();
        let ends = self.list(body, &mut copy);
        (copy, ends.then(|| mem::take(&mut self.known)))
    }

    fn list(&mut self, body: &[Statement], into: &mut Vec<Statement>) -> bool {
        body.iter().all(|statement| self.statement(statement, into))
    }

    /// Goes on from a join with what is `known` there. Returns whether any path reaches the join.
    fn go_on(&mut self, known: Option<Known>) -> bool {
        known.map(|known| self.known = known).is_some()
    }

    fn statement(&mut self, statement: &Statement, into: &mut Vec<Statement>) -> bool {
        let (mut copy, [body, _]) = (statement.without_nested(), statement.nested());
        for operand in copy.operands_mut() {
            *operand = *self.values.get(operand).unwrap_or(operand);
        }
        match &mut copy {
            Statement::Define { value, op } if let Some(folded) = self.folded(*value, op) => {
                self.values.insert(*value, folded);
                return true;
            }
            Statement::Define { value, .. } => *value = self.rename(*value),
            Statement::Write { variable, value, .. } => {
                let is_scalar = self.kernel.variables[variable.0].len == 1;
                match is_scalar && self.kernel.known_bits(*value).is_some() {
                    true => self.known.insert(*variable, *value),
                    false => self.known.remove(variable),
                };
            }
            Statement::If { condition, .. } => return self.branch(*condition, statement, into),
            Statement::Block { label, .. } => return self.block(*label, body, into),
            Statement::Loop { .. } if self.unrolls && self.unroll(body, into) => return false,
            Statement::Loop { body: copied, .. } => *copied = self.repeated(body),
            Statement::Items(items) => {
                (items.id, items.body) = (self.rename(items.id), self.repeated(body))
            }
            Statement::Exit { label } => {
                *label = *self.labels.get(label).unwrap_or(label);
                self.exits.push((*label, mem::take(&mut self.known)));
            }
            _ => {}
        }
        into.push(copy);
        !statement.is_terminator()
    }

    /// What `value` equals, if its operation reads a known variable or can be folded.
    fn folded(&mut self, value: Value, op: &Op) -> Option<Value> {
        match op {
            Op::Read { variable, .. } if let Some(&held) = self.known.get(variable) => Some(held),
            _ => self.kernel.fold(self.kernel.scalar_of(value), op),
        }
    }

    /// Copies the `If` statement `old`, whose condition in the copy is `condition`.
    fn branch(&mut self, condition: Value, old: &Statement, into: &mut Vec<Statement>) -> bool {
        let [then, otherwise] = old.nested();
        if let Some(bits) = self.kernel.known_bits(condition) {
            return self.list(if bits == 0 { otherwise } else { then }, into);
        }
        let before = self.known.clone();
        let (then, after_then) = self.nested(then);
        self.known = before;
        let (otherwise, after_otherwise) = self.nested(otherwise);
        into.push(Statement::If { condition, then, otherwise });
        self.go_on(joined(after_then, after_otherwise))
    }

    /// Copies the block whose label is `old`. The copy stays a block only if some jump other than its last
    /// statement exits it. Otherwise its statements go straight into `into`.
    fn block(&mut self, old: Label, body: &[Statement], into: &mut Vec<Statement>) -> bool {
        let label = self.kernel.new_label();
        self.labels.insert(old, label);
        let (mut copy, at_the_end) = self.nested(body);
        let exits = Vec::from_iter(self.exits.extract_if(.., |exit| exit.0 == label));
        let last =
            copy.pop_if(|last| matches!(last, Statement::Exit { label: to } if *to == label));
        match exits.len() > usize::from(last.is_some()) {
            true => into.push(Statement::Block { label, body: copy }),
            false => into.append(&mut copy),
        }
        self.go_on(exits.into_iter().map(|(_, known)| Some(known)).fold(at_the_end, joined))
    }

    /// The copy of a body that may run any number of times. Nothing stays known of a variable that it writes.
    fn repeated(&mut self, body: &[Statement]) -> Vec<Statement> {
        walk(body, &mut |statement| {
            if let Statement::Write { variable, .. } = statement {
                self.known.remove(variable);
            }
        });
        let unchanged = self.known.clone();
        let copy = self.nested(body).0;
        self.known = unchanged;
        copy
    }

    /// Copies iterations of a loop until one certainly leaves it, and returns whether that succeeded. It gives
    /// up, and adds nothing, at an iteration that may or may not exit.
    fn unroll(&mut self, body: &[Statement], into: &mut Vec<Statement>) -> bool {
        if !gains_by_unrolling(body) {
            return false;
        }
        let (known, exits, mut copies) = (self.known.clone(), self.exits.len(), Vec::new());
        for _ in 0..=MAX_TRIPS {
            if !self.list(body, &mut copies) {
                into.append(&mut copies);
                return true;
            } else if self.exits.len() > exits || length(&copies) > MAX_UNROLLED {
                break;
            }
        }
        self.known = known;
        self.exits.truncate(exits);
        false
    }
}
