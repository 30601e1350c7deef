//! Gives a long `else if` chain one point where its arms join, as a `match` has.
//!
//! The elaborator ends each level of a chain by copying the inner level's result to its own. PoCL takes
//! cubic time over such a ladder of joins. So the copies that end a list move into the branch or block
//! before them, where they combine with the copies that end its own lists. Then a block that ends
//! another one merges with it. Ordinary kernels are left as they are.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::ir::{Kernel, Label, Op, Scalar, Statement, Value, Variable, is_deep, walk};

pub(super) fn merge_joins(kernel: &mut Kernel) {
    if !is_deep(&kernel.body) {
        return;
    }
    let mut reads = HashMap::<_, usize>::new();
    walk(&kernel.body, &mut |statement| {
        if let Statement::Define(_, Op::Read(variable, _)) = statement {
            *reads.entry(variable.0).or_default() += 1;
        }
    });
    let mut temporaries = HashSet::from_iter(reads.keys().copied().filter(|it| reads[it] == 1));
    loop {
        let body = kernel.body.clone();
        let (ends, unwritten, read_in_loops) = Default::default();
        let mut merger =
            Merger { kernel, temporaries: &temporaries, ends, unwritten, read_in_loops, loops: 0 };
        let body = merger.nested(body, End::default());
        // One turn of a loop may read what an earlier one wrote, so such a variable must keep its writes.
        let needed = &merger.unwritten & &merger.read_in_loops;
        if needed.is_empty() {
            return kernel.body = body;
        }
        temporaries = &temporaries - &needed;
    }
}

#[derive(Clone, Copy)]
enum Origin {
    Value(Value),
    Variable(usize),
}

/// Assignments that happen all at once, by the numbers of the variables that they write.
type Copies = BTreeMap<usize, Origin>;

/// What happens when control gets to the end of a list.
#[derive(Clone, Default)]
struct End {
    copies: Copies,
    /// The block whose end comes straight after the copies, if there is one.
    label: Option<Label>,
}

struct Merger<'a> {
    kernel: &'a mut Kernel,
    /// The variables that only one statement reads.
    temporaries: &'a HashSet<usize>,
    /// What a jump to each label must do now.
    ends: HashMap<Label, End>,
    /// The temporaries that have lost a write.
    unwritten: HashSet<usize>,
    /// The variables that copies inside loops still read.
    read_in_loops: HashSet<usize>,
    /// How many loops are open.
    loops: usize,
}

impl Merger<'_> {
    fn nested(&mut self, body: Vec<Statement>, end: End) -> Vec<Statement> {
        let mut merged = Vec::new();
        self.list(body, end, &mut merged);
        merged
    }

    fn list(&mut self, mut body: Vec<Statement>, end: End, into: &mut Vec<Statement>) {
        let (end, jump) = match body.last() {
            Some(Statement::Exit(label)) => {
                let end = self.ends[label].clone();
                body.pop();
                (end.clone(), end.label.map(Statement::Exit))
            }
            Some(Statement::Return | Statement::Abandon | Statement::Loop(_)) => {
                (End::default(), None)
            }
            _ => (end, None),
        };
        let count = body.iter().rev().take_while(|it| self.is_copy(it)).count();
        let own = as_copies(body.split_off(body.len() - count));
        let most = own.len().max(end.copies.len());
        let end = End { copies: self.combined(own, end.copies), ..end };
        // Copies that grew at each level would make the code quadratic.
        let last = body.pop_if(|last| {
            matches!(last, Statement::If { .. } | Statement::Block(..)) && end.copies.len() <= most
        });
        body.into_iter().for_each(|statement| self.statement(statement, End::default(), into));
        match last {
            Some(last) => self.statement(last, end, into),
            None => self.spell_out(end.copies, into),
        }
        into.extend(jump);
    }

    /// Only a branch or a block may be given an `end` with anything in it.
    fn statement(&mut self, statement: Statement, end: End, into: &mut Vec<Statement>) {
        match statement {
            Statement::Block(label, body) => {
                let inner = End { label: end.label.or(Some(label)), ..end };
                self.ends.insert(label, inner.clone());
                match end.label {
                    Some(_) => self.list(body, inner, into),
                    None => into.push(Statement::Block(label, self.nested(body, inner))),
                }
            }
            Statement::Loop(body) => {
                self.loops += 1;
                into.push(Statement::Loop(self.nested(body, end)));
                self.loops -= 1;
            }
            Statement::Exit(_) => self.list(vec![statement], end, into),
            other => into.push(other.map_nested(|body| self.nested(body, end.clone()))),
        }
    }

    /// Whether the statement reads or writes a variable of one element.
    fn is_copy(&self, statement: &Statement) -> bool {
        match statement {
            Statement::Define(_, Op::Read(variable, _)) | Statement::Write(variable, ..) => {
                self.kernel.variables[variable.0].len == 1
            }
            _ => false,
        }
    }

    /// The effect of `first` and then `second`, without the temporaries that pass between them.
    fn combined(&mut self, first: Copies, second: Copies) -> Copies {
        let mut combined = first.clone();
        let second = Vec::from_iter(second.into_iter().map(|(target, origin)| match origin {
            Origin::Variable(variable) if let Some(&earlier) = first.get(&variable) => {
                if self.temporaries.contains(&variable) {
                    combined.remove(&variable);
                    self.unwritten.insert(variable);
                }
                (target, earlier)
            }
            _ => (target, origin),
        }));
        combined.extend(second);
        combined
    }

    fn spell_out(&mut self, copies: Copies, into: &mut Vec<Statement>) {
        let first = self.kernel.constant(Scalar::U64, 0);
        let writes = Vec::from_iter(copies.into_iter().map(|(target, origin)| {
            let value = match origin {
                Origin::Value(value) => value,
                Origin::Variable(variable) => {
                    self.read_in_loops.extend((self.loops > 0).then_some(variable));
                    let value = self.kernel.new_value(self.kernel.variables[variable].scalar);
                    into.push(Statement::Define(value, Op::Read(Variable(variable), first)));
                    value
                }
            };
            Statement::Write(Variable(target), first, value)
        }));
        into.extend(writes);
    }
}

/// The effect of statements that only copy, and that end a list, so that nothing later uses their values.
fn as_copies(statements: Vec<Statement>) -> Copies {
    let (mut copies, mut origins) = (Copies::new(), HashMap::new());
    for statement in statements {
        match statement {
            Statement::Define(value, Op::Read(Variable(variable), _)) => {
                let origin = copies.get(&variable).copied();
                origins.insert(value, origin.unwrap_or(Origin::Variable(variable)));
            }
            Statement::Write(Variable(variable), _, value) => {
                let origin = origins.get(&value).copied();
                copies.insert(variable, origin.unwrap_or(Origin::Value(value)));
            }
            _ => unreachable!("it is no copy"),
        }
    }
    copies
}
