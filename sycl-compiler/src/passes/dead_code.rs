//! Dead code elimination. A value is *live* if a store, an atomic, a collective, a foreign body or a branch needs
//! it, directly or through other values and variables.

use std::collections::HashSet;

use crate::ir::{
    ForeignCall, Kernel, Label, Op, Parameter, Scalar, Statement, Value, Variable, walk,
};
use sycl_abi::Aspect;

/// Removes unused values, writes that nothing reads, empty branches, and blocks that nothing exits.
pub fn eliminate_dead_code(kernel: &mut Kernel) {
    // An empty branch may have been the last use of its condition, so removing one calls for another round.
    loop {
        let mut live = Live::in_kernel(kernel);
        kernel.body = live.keep(std::mem::take(&mut kernel.body));
        if !live.dropped_a_branch {
            break;
        }
    }
    if !kernel.needs().iter().any(|need| need.aspect == Aspect::Fp64) {
        declare_doubles_as_bits(kernel);
    }
}

/// Makes each `f64` parameter a `u64`, in a kernel that uses none. A driver without `f64` would otherwise refuse
/// the kernel for its signature alone.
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
    /// The variables that a live value reads.
    variables: HashSet<Variable>,
    /// The blocks that something exits.
    labels: HashSet<Label>,
    dropped_a_branch: bool,
}

impl Live {
    fn in_kernel(kernel: &Kernel) -> Self {
        let mut live = Self::default();
        let mut definitions = vec![None; kernel.values.len()];
        // For each variable, the operands of its writes, which become live once it is read.
        let mut written = vec![Vec::new(); kernel.variables.len()];
        let mut needed: Vec<Value> = Vec::new();
        walk(&kernel.body, &mut |statement| match statement {
            Statement::Define { value, op } => {
                definitions[value.0] = Some(op);
                // A collective stays even if its result is unused here. Other work-items, which may be at
                // another inlined copy of it, may need this work-item's operand.
                let has_effect = matches!(op, Op::Atomic { .. })
                    || statement.is_collective()
                    || statement.foreign_call().is_some_and(ForeignCall::is_observable);
                needed.extend(has_effect.then_some(value));
            }
            Statement::Write { variable, .. } => written[variable.0].extend(statement.operands()),
            Statement::Exit { label } => live.labels.extend([*label]),
            _ => {
                needed.extend(statement.operands());
                live.variables.extend(statement.variable());
            }
        });
        // Those variables are the vectors of vector accesses.
        live.variables.iter().for_each(|vector| needed.append(&mut written[vector.0]));
        while let Some(value) = needed.pop() {
            live.values.insert(value);
            let Some(op) = definitions[value.0].take() else { continue };
            needed.extend(op.operands());
            if let Op::Read { variable, .. } = *op {
                live.variables.insert(variable);
                needed.append(&mut written[variable.0]);
            }
        }
        live
    }

    /// The list without its dead statements.
    fn keep(&mut self, body: Vec<Statement>) -> Vec<Statement> {
        let mut kept = Vec::new();
        for statement in body {
            match statement.map_nested(|nested| self.keep(nested)) {
                Statement::Define { value, .. } if !self.values.contains(&value) => {}
                Statement::Write { variable, .. } if !self.variables.contains(&variable) => {}
                Statement::Block { label, body } if !self.labels.contains(&label) => {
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
