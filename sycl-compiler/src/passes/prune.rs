use std::collections::HashSet;

use crate::ir::{Kernel, Op, Statement, Value, walk};

/// Removes unused values, writes that nothing reads, and blocks that nothing exits.
pub fn prune(kernel: &mut Kernel) {
    let live = Live::in_kernel(kernel);
    kernel.body = live.keep(std::mem::take(&mut kernel.body));
}

#[derive(Default)]
struct Live {
    values: HashSet<usize>,
    variables: HashSet<usize>,
    labels: HashSet<usize>,
}

impl Live {
    fn in_kernel(kernel: &Kernel) -> Self {
        let mut live = Self::default();
        let mut definitions = vec![None; kernel.values.len()];
        let mut written = vec![Vec::new(); kernel.variables.len()];
        let mut needed: Vec<Value> = Vec::new();
        walk(&kernel.body, &mut |statement| match statement {
            Statement::Define(value, op) => definitions[value.0] = Some(op),
            Statement::Write(variable, value) => written[variable.0].push(*value),
            Statement::Store { pointer, value } => needed.extend([pointer, value]),
            Statement::If { condition, .. } => needed.push(*condition),
            Statement::Exit(label) => live.labels.extend([label.0]),
            _ => {}
        });
        while let Some(value) = needed.pop() {
            live.values.insert(value.0);
            match definitions[value.0].take() {
                Some(Op::Read(variable)) => {
                    live.variables.insert(variable.0);
                    needed.append(&mut written[variable.0]);
                }
                Some(op) => needed.extend(op.operands()),
                None => {}
            }
        }
        live
    }

    fn keep(&self, body: Vec<Statement>) -> Vec<Statement> {
        let mut kept = Vec::new();
        for statement in body {
            match statement {
                Statement::Define(value, _) if !self.values.contains(&value.0) => {}
                Statement::Write(variable, _) if !self.variables.contains(&variable.0) => {}
                Statement::Block(label, body) if !self.labels.contains(&label.0) => {
                    kept.extend(self.keep(body));
                }
                Statement::Block(label, body) => {
                    kept.push(Statement::Block(label, self.keep(body)))
                }
                Statement::Loop(body) => kept.push(Statement::Loop(self.keep(body))),
                Statement::If { condition, then, otherwise } => kept.push(Statement::If {
                    condition,
                    then: self.keep(then),
                    otherwise: self.keep(otherwise),
                }),
                other => kept.push(other),
            }
        }
        kept
    }
}
