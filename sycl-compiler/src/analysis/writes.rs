//! What a kernel writes to its variables and its buffers.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use crate::ir::{Kernel, Label, Op, Region, Statement, Variable, walk};

/// For each variable, the constant that all its writes give it, if there is one and it is also what the variable
/// starts as, or if no read can come before the writes.
pub fn constant_variables(kernel: &Kernel) -> Vec<Option<u64>> {
    let mut written = vec![None; kernel.variables.len()];
    walk(&kernel.body, &mut |statement| {
        if let Some(variable) = statement.written_variable() {
            let bits = match *statement {
                Statement::Write { value, .. } => kernel.known_bits(value),
                _ => None,
            };
            let known: &mut Option<u64> = written[variable.0].get_or_insert(bits);
            *known = known.filter(|_| *known == bits);
        }
    });
    let may_be_unwritten = read_before_written(kernel);
    let constant = |(bits, is_early): (Option<Option<u64>>, bool)| {
        bits.flatten().filter(|&bits| bits == 0 || !is_early)
    };
    written.into_iter().zip(may_be_unwritten).map(constant).collect()
}

/// For each variable, whether it has a read that no write surely comes before. That read may see the zero which
/// the variable starts as. Of an array it is always true.
pub fn read_before_written(kernel: &Kernel) -> Vec<bool> {
    let mut is_early = Vec::from_iter(kernel.variables.iter().map(|it| it.len > 1));
    read_before_written_in(kernel, &kernel.body).for_each(|variable| is_early[variable.0] = true);
    is_early
}

/// The variables that the list may read before it has written them, which include each array that it reads.
pub fn read_before_written_in(
    kernel: &Kernel,
    body: &[Statement],
) -> impl Iterator<Item = Variable> + use<> {
    let mut search = Assignments { kernel, at_exits: HashMap::new(), early: BTreeSet::new() };
    search.list(body, Some(Rc::default()));
    search.early.into_iter()
}

/// The variables of one element that are written on every path to a point. It is `None` if no path leads there.
type Written = Option<Rc<BTreeSet<Variable>>>;

struct Assignments<'a> {
    kernel: &'a Kernel,
    at_exits: HashMap<Label, Written>,
    early: BTreeSet<Variable>,
}

fn on_both(a: Written, b: Written) -> Written {
    match (a, b) {
        (Some(a), Some(b)) if !Rc::ptr_eq(&a, &b) => Some(Rc::new(&*a & &*b)),
        (a, b) => a.or(b),
    }
}

impl Assignments<'_> {
    fn list(&mut self, body: &[Statement], mut written: Written) -> Written {
        for statement in body {
            let (so_far, [first, second]) = (written.as_mut()?, statement.nested());
            match *statement {
                Statement::Write { variable, .. } => {
                    if self.kernel.variables[variable.0].len == 1 && !so_far.contains(&variable) {
                        Rc::make_mut(so_far).insert(variable);
                    }
                }
                Statement::Define { op: Op::Read { variable, .. }, .. } => {
                    self.early.extend((!so_far.contains(&variable)).then_some(variable))
                }
                Statement::If { .. } => {
                    written = on_both(self.list(first, written.clone()), self.list(second, written))
                }
                Statement::Block { label, .. } => {
                    written =
                        on_both(self.list(first, written), self.at_exits.remove(&label).flatten())
                }
                Statement::Exit { label } => {
                    let at_exit = self.at_exits.entry(label).or_default();
                    *at_exit = on_both(at_exit.take(), written.take());
                }
                _ => written = self.list(first, written).filter(|_| !statement.is_terminator()),
            }
        }
        written
    }
}

/// For each buffer, whether nothing writes it while the kernel runs.
pub fn read_only_buffers(kernel: &Kernel) -> Vec<bool> {
    let mut is_read_only = Vec::from_iter(kernel.buffers.iter().map(|it| !it.is_shared));
    walk(&kernel.body, &mut |statement| {
        if let Statement::Store { address, .. }
        | Statement::VectorAccess { address, is_store: true, .. } = statement
            && let Region::Global(buffer) = address.region
        {
            is_read_only[buffer] = false;
        }
        for access in statement.foreign_accesses().iter().filter(|it| it.is_mutable) {
            if let Region::Global(buffer) = access.region {
                is_read_only[buffer] = false;
            }
        }
    });
    is_read_only
}
