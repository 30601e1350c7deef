use std::collections::HashSet;

use super::needs;
use crate::Aspect;
use crate::ir::{Kernel, Label, Op, Parameter, Scalar, Statement, Value, Variable, walk};

/// Removes unused values, writes that nothing reads, and constructs that are left with no job.
pub fn prune(kernel: &mut Kernel) {
    // A branch that goes may have been the last use of its condition.
    loop {
        let mut live = Live::in_kernel(kernel);
        kernel.body = live.keep(std::mem::take(&mut kernel.body));
        if !live.dropped_a_branch {
            break;
        }
    }
    if !needs(kernel).iter().any(|need| need.0 == Aspect::Fp64) {
        declare_doubles_as_bits(kernel);
    }
}

/// A compiler without `f64` refuses even a parameter that nothing uses.
fn declare_doubles_as_bits(kernel: &mut Kernel) {
    for parameter in &kernel.parameters {
        let scalar = match *parameter {
            Parameter::Value(value) => &mut kernel.values[value.0].scalar,
            Parameter::Buffer(index) => &mut kernel.buffers[index].scalar,
        };
        if *scalar == Scalar::F64 {
            *scalar = Scalar::U64;
        }
    }
}

#[derive(Default)]
struct Live {
    values: HashSet<Value>,
    variables: HashSet<usize>,
    labels: HashSet<usize>,
    dropped_a_branch: bool,
}

impl Live {
    fn in_kernel(kernel: &Kernel) -> Self {
        let mut live = Self::default();
        let mut definitions = vec![None; kernel.values.len()];
        let mut written = vec![Vec::new(); kernel.variables.len()];
        let mut needed: Vec<Value> = Vec::new();
        walk(&kernel.body, &mut |statement| match statement {
            Statement::Define(value, op) => {
                definitions[value.0] = Some(op);
                needed.extend(matches!(op, Op::Atomic(..)).then_some(value));
            }
            Statement::Write(variable, ..) => written[variable.0].extend(statement.operands()),
            Statement::Exit(Label(label)) => live.labels.extend([label]),
            _ => needed.extend(statement.operands()),
        });
        while let Some(value) = needed.pop() {
            live.values.insert(value);
            let Some(op) = definitions[value.0].take() else { continue };
            needed.extend(op.operands());
            if let Op::Read(Variable(variable), _) = *op {
                live.variables.insert(variable);
                needed.append(&mut written[variable]);
            }
        }
        live
    }

    fn keep(&mut self, body: Vec<Statement>) -> Vec<Statement> {
        let mut kept = Vec::new();
        for statement in body {
            match statement.map_nested(|nested| self.keep(nested)) {
                Statement::Define(value, _) if !self.values.contains(&value) => {}
                Statement::Write(variable, ..) if !self.variables.contains(&variable.0) => {}
                Statement::Block(label, body) if !self.labels.contains(&label.0) => {
                    kept.extend(body);
                }
                Statement::If { then, otherwise, .. }
                    if then.is_empty() && otherwise.is_empty() =>
                {
                    self.dropped_a_branch = true;
                }
                other => kept.push(other),
            }
        }
        kept
    }
}
