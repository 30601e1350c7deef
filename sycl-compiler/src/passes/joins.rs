//! Gives a long `else if` chain one point where its arms join, as a `match` has.
//!
//! The elaborator ends each level of a chain by copying the inner level's result variable to its own. PoCL
//! takes cubic time over such a ladder of joins. So this pass moves the copies that end a list into the
//! branch or block before them. There they combine with the copies that end its own lists, until each arm
//! writes the outermost result directly. A block that then ends another block merges with it.
//!
//! Only deeply nested kernels are changed.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::ir::{Kernel, Label, Op, Scalar, Statement, Value, Variable, is_deep, walk};

pub fn merge_joins(kernel: &mut Kernel) {
    if !is_deep(&kernel.body) {
        return;
    }
    let mut reads = HashMap::<_, usize>::new();
    walk(&kernel.body, &mut |statement| {
        if let Some(Op::Read { variable, .. }) = statement.op() {
            *reads.entry(*variable).or_default() += 1;
        }
    });
    let mut temporaries = HashSet::from_iter(reads.keys().copied().filter(|it| reads[it] == 1));
    loop {
        let body = kernel.body.clone();
        let (ends, unwritten, read_in_loops) = Default::default();
        let mut merger =
            Merger { kernel, temporaries: &temporaries, ends, unwritten, read_in_loops, loops: 0 };
        let body = merger.nested(body, End::default());
        // Merging drops a write to a temporary once the value has been passed on to its one reader. But a
        // reader in a loop may need that write in a later iteration. So a variable that has lost a write and
        // is still read in a loop is no temporary, and the pass starts again without it.
        let needed = &merger.unwritten & &merger.read_in_loops;
        if needed.is_empty() {
            return kernel.body = body;
        }
        temporaries = &temporaries - &needed;
    }
}

/// What a copy assigns: a value, or what a variable held before the copies.
#[derive(Clone, Copy)]
enum Origin {
    Value(Value),
    Variable(Variable),
}

/// Assignments that happen all at once, by the variables that they write.
type Copies = BTreeMap<Variable, Origin>;

/// What happens when control gets to the end of a list.
#[derive(Clone, Default)]
struct End {
    copies: Copies,
    /// The block whose end comes straight after the copies, if there is one.
    label: Option<Label>,
}

struct Merger<'a> {
    kernel: &'a mut Kernel,
    /// The variables that only one statement reads. If that read is combined away, the write can go too.
    temporaries: &'a HashSet<Variable>,
    /// For each label, the copies and the jump that replace an exit to it.
    ends: HashMap<Label, End>,
    /// The temporaries whose write was dropped when copies were combined.
    unwritten: HashSet<Variable>,
    /// The variables that copies inside loops still read.
    read_in_loops: HashSet<Variable>,
    /// How many loops enclose the current statement.
    loops: usize,
}

impl Merger<'_> {
    fn nested(&mut self, body: Vec<Statement>, end: End) -> Vec<Statement> {
        let mut merged = Vec::new();
        self.list(body, end, &mut merged);
        merged
    }

    /// Appends `body`, followed by `end` on each path that reaches its end.
    fn list(&mut self, mut body: Vec<Statement>, end: End, into: &mut Vec<Statement>) {
        let (end, jump) = match body.last() {
            Some(Statement::Exit { label }) => {
                let end = self.ends[label].clone();
                body.pop();
                (end.clone(), end.label.map(|label| Statement::Exit { label }))
            }
            Some(last) if last.is_terminator() => (End::default(), None),
            _ => (end, None),
        };
        let count = body.iter().rev().take_while(|it| self.is_copy(it)).count();
        let own = as_copies(body.split_off(body.len() - count));
        let most = own.len().max(end.copies.len());
        let end = End { copies: self.combined(own, end.copies), ..end };
        // The copies move into a last branch or block only if combining did not make them more numerous.
        // Otherwise they would grow at each level, and the code would become quadratic.
        let last = body.pop_if(|last| {
            matches!(last, Statement::If { .. } | Statement::Block { .. })
                && end.copies.len() <= most
        });
        body.into_iter().for_each(|statement| self.statement(statement, End::default(), into));
        match last {
            Some(last) => self.statement(last, end, into),
            None => self.append_copies(end.copies, into),
        }
        into.extend(jump);
    }

    /// Appends the statement, with `end` at the end of each of its lists. Unless it is a branch or a block, `end`
    /// is empty.
    fn statement(&mut self, statement: Statement, end: End, into: &mut Vec<Statement>) {
        match statement {
            Statement::Block { label, body } => {
                let inner = End { label: end.label.or(Some(label)), ..end };
                self.ends.insert(label, inner.clone());
                match end.label {
                    Some(_) => self.list(body, inner, into),
                    None => into.push(Statement::Block { label, body: self.nested(body, inner) }),
                }
            }
            Statement::Loop { body, unroll } => {
                self.loops += 1;
                into.push(Statement::Loop { body: self.nested(body, end), unroll });
                self.loops -= 1;
            }
            Statement::Exit { .. } => self.list(vec![statement], end, into),
            other => into.push(other.map_nested(|body| self.nested(body, end.clone()))),
        }
    }

    /// Whether the statement reads or writes a variable of one element.
    fn is_copy(&self, statement: &Statement) -> bool {
        statement.variable().is_some_and(|variable| self.kernel.variables[variable.0].len == 1)
    }

    /// The effect of `first` and then `second`, without the writes of temporaries that only pass a value
    /// from one to the other.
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

    /// Appends the copies as statements: all the reads, and then all the writes.
    fn append_copies(&mut self, copies: Copies, into: &mut Vec<Statement>) {
        let index = self.kernel.constant(Scalar::U64, 0);
        let writes = Vec::from_iter(copies.into_iter().map(|(target, origin)| {
            let value = match origin {
                Origin::Value(value) => value,
                Origin::Variable(variable) => {
                    self.read_in_loops.extend((self.loops > 0).then_some(variable));
                    let value = self.kernel.new_value(self.kernel.variables[variable.0].scalar);
                    into.push(Statement::Define { value, op: Op::Read { variable, index } });
                    value
                }
            };
            Statement::Write { variable: target, index, value }
        }));
        into.extend(writes);
    }
}

/// The effect of statements that only read and write variables of one element. They must end a list, so that
/// nothing later uses the values that they define.
fn as_copies(statements: Vec<Statement>) -> Copies {
    let (mut copies, mut origins) = (Copies::new(), HashMap::new());
    for statement in statements {
        match statement {
            Statement::Define { value, op: Op::Read { variable, .. } } => {
                let origin = copies.get(&variable).copied();
                origins.insert(value, origin.unwrap_or(Origin::Variable(variable)));
            }
            Statement::Write { variable, value, .. } => {
                let origin = origins.get(&value).copied();
                copies.insert(variable, origin.unwrap_or(Origin::Value(value)));
            }
            _ => unreachable!("the statement is not a copy"),
        }
    }
    copies
}
