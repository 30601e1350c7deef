//! Copies statements under new names, and folds what is constant in the copy.

use std::collections::{BTreeMap, HashMap};
use std::mem;

use super::{Address, Items, Kernel, Label, Op, Statement, Value, contains, length, walk};

/// A loop is unrolled if it runs at most so often, and that makes at most so many statements.
const MAX_TRIPS: usize = 32;
const MAX_UNROLLED: usize = 1024;

/// The constants that variables of one element hold, by their numbers.
type Known = BTreeMap<usize, Value>;

/// What is known where two paths join. `None` is for a path that does not get there.
fn joined(a: Option<Known>, b: Option<Known>) -> Option<Known> {
    match (a, b) {
        (Some(mut a), Some(b)) => {
            a.retain(|variable, value| b.get(variable) == Some(value));
            Some(a)
        }
        (a, b) => a.or(b),
    }
}

pub struct Copier<'a> {
    kernel: &'a mut Kernel,
    /// Whether a loop with this body should be unrolled, if its count turns out to be constant.
    unrolls: fn(&[Statement]) -> bool,
    values: HashMap<Value, Value>,
    labels: HashMap<Label, Label>,
    known: Known,
    /// The jumps to blocks that are still open.
    exits: Vec<(Label, Known)>,
}

impl<'a> Copier<'a> {
    pub fn new(kernel: &'a mut Kernel, unrolls: fn(&[Statement]) -> bool) -> Self {
        let (values, labels, known, exits) = Default::default();
        Self { kernel, unrolls, values, labels, known, exits }
    }

    /// The copy of `body`, in which each value of `replaced` gives way to its partner.
    pub fn copy(mut self, body: &[Statement], replaced: &[(Value, Value)]) -> Vec<Statement> {
        self.values.extend(replaced.iter().copied());
        self.nested(body).0
    }

    fn value(&self, old: Value) -> Value {
        self.values.get(&old).copied().unwrap_or(old)
    }

    fn address(&self, old: Address) -> Address {
        Address { index: self.value(old.index), ..old }
    }

    fn rename(&mut self, old: Value) -> Value {
        let new = self.kernel.value_like(old);
        self.values.insert(old, new);
        new
    }

    /// The copy, and what is known at its end if control gets there.
    fn nested(&mut self, body: &[Statement]) -> (Vec<Statement>, Option<Known>) {
        let mut copy = Vec::new();
        let ends = self.list(body, &mut copy);
        (copy, ends.then(|| mem::take(&mut self.known)))
    }

    /// Each of these returns whether control gets past what it copied.
    fn list(&mut self, body: &[Statement], into: &mut Vec<Statement>) -> bool {
        body.iter().all(|statement| self.statement(statement, into))
    }

    fn go_on(&mut self, known: Option<Known>) -> bool {
        known.map(|known| self.known = known).is_some()
    }

    fn statement(&mut self, statement: &Statement, into: &mut Vec<Statement>) -> bool {
        match *statement {
            Statement::Define(value, ref op) => self.define(value, op, into),
            Statement::Write(variable, index, value) => {
                let value = self.value(value);
                let is_known = self.kernel.variables[variable.0].len == 1
                    && self.kernel.values[value.0].constant.is_some();
                _ = match is_known {
                    true => self.known.insert(variable.0, value),
                    false => self.known.remove(&variable.0),
                };
                into.push(Statement::Write(variable, self.value(index), value));
            }
            Statement::Store(address, value, source) => {
                into.push(Statement::Store(self.address(address), self.value(value), source));
            }
            Statement::Transfer { pack, address, is_store } => {
                into.push(Statement::Transfer { pack, address: self.address(address), is_store });
            }
            Statement::If { condition, ref then, ref otherwise } => {
                return self.branch(self.value(condition), [then, otherwise], into);
            }
            Statement::Block(label, ref body) => return self.block(label, body, into),
            Statement::Loop(ref body) => {
                if !((self.unrolls)(body) && self.unroll(body, into)) {
                    into.push(Statement::Loop(self.repeated(body)));
                }
                return false;
            }
            Statement::Items(Items { id, count, columns, groups, ref body }) => {
                let [count, columns] = [count, columns].map(|it| self.value(it));
                let groups = groups.map(|it| self.value(it));
                let (id, body) = (self.rename(id), self.repeated(body));
                into.push(Statement::Items(Items { id, count, columns, groups, body }));
            }
            Statement::Exit(label) => {
                let label = self.labels.get(&label).copied().unwrap_or(label);
                self.exits.push((label, mem::take(&mut self.known)));
                into.push(Statement::Exit(label));
                return false;
            }
            Statement::Return | Statement::Abandon => {
                into.push(statement.clone());
                return false;
            }
            Statement::Report(_) | Statement::Barrier(_) | Statement::Fence => {
                into.push(statement.clone());
            }
        }
        true
    }

    fn define(&mut self, value: Value, op: &Op, into: &mut Vec<Statement>) {
        let op = op.map_operands(|operand| self.value(operand));
        let held = if let Op::Read(variable, _) = op { self.known.get(&variable.0) } else { None };
        match held.copied().or_else(|| self.kernel.fold(self.kernel.scalar_of(value), &op)) {
            Some(folded) => _ = self.values.insert(value, folded),
            None => into.push(Statement::Define(self.rename(value), op)),
        }
    }

    fn branch(
        &mut self,
        condition: Value,
        [then, otherwise]: [&[Statement]; 2],
        into: &mut Vec<Statement>,
    ) -> bool {
        if let Some(bits) = self.kernel.values[condition.0].constant {
            return self.list(if bits == 0 { otherwise } else { then }, into);
        }
        let before = self.known.clone();
        let (then, after_then) = self.nested(then);
        self.known = before;
        let (otherwise, after_otherwise) = self.nested(otherwise);
        into.push(Statement::If { condition, then, otherwise });
        self.go_on(joined(after_then, after_otherwise))
    }

    fn block(&mut self, old: Label, body: &[Statement], into: &mut Vec<Statement>) -> bool {
        let label = self.kernel.new_label();
        self.labels.insert(old, label);
        let (mut copy, at_the_end) = self.nested(body);
        let exits = Vec::from_iter(self.exits.extract_if(.., |exit| exit.0 == label));
        let last = copy.pop_if(|last| matches!(last, Statement::Exit(to) if *to == label));
        match exits.len() > usize::from(last.is_some()) {
            true => into.push(Statement::Block(label, copy)),
            false => into.append(&mut copy),
        }
        self.go_on(exits.into_iter().map(|exit| Some(exit.1)).fold(at_the_end, joined))
    }

    /// The copy of a body that may run any number of times.
    fn repeated(&mut self, body: &[Statement]) -> Vec<Statement> {
        walk(body, &mut |statement| {
            if let Statement::Write(variable, ..) = statement {
                self.known.remove(&variable.0);
            }
        });
        let unchanged = self.known.clone();
        let copy = self.nested(body).0;
        self.known = unchanged;
        copy
    }

    /// Returns whether it could. It gives up on a loop that may or may not be left.
    fn unroll(&mut self, body: &[Statement], into: &mut Vec<Statement>) -> bool {
        // Each level would multiply the attempts.
        if contains(body, |statement| matches!(statement, Statement::Loop(_))) {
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
