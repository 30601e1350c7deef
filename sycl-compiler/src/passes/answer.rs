//! Folds what is known about a device into a kernel.
//!
//! It does not use `Copier`, which renames values and forgets those that a loop writes.

use std::borrow::Cow;
use std::collections::HashMap;

use super::prune;
use crate::ir::{Builder, Kernel, Op, Statement, Value, walk, with_stack_for};

/// The kernel without the branches that the answers rule out. Values keep their numbers, so two
/// devices that take the same branches get the same code.
pub fn with_answers<'a>(
    kernel: &'a Kernel,
    answer: &dyn Fn(&Op) -> Option<u64>,
) -> Cow<'a, Kernel> {
    let mut answers = HashMap::new();
    walk(&kernel.body, &mut |statement| {
        if let Statement::Define(value, op) = statement {
            answers.extend(answer(op).map(|bits| (*value, bits)));
        }
    });
    if answers.is_empty() {
        return Cow::Borrowed(kernel);
    }
    Cow::Owned(with_stack_for(kernel, || folded(kernel.clone(), &answers)))
}

fn folded(mut kernel: Kernel, answers: &HashMap<Value, u64>) -> Kernel {
    // A branch that goes may have been the only one to give a variable another value.
    loop {
        let (variables, body) = (constant_variables(&kernel), std::mem::take(&mut kernel.body));
        let mut round = Round { builder: Builder::new(kernel), answers, variables, folded: false };
        round.rebuild(body);
        kernel = round.builder.finish();
        if !round.folded {
            prune(&mut kernel);
            return kernel;
        }
    }
}

/// For each variable, the constant that all its writes give it. Rust reads none before a write.
fn constant_variables(kernel: &Kernel) -> Vec<Option<u64>> {
    let mut written = vec![None; kernel.variables.len()];
    walk(&kernel.body, &mut |statement| {
        if let Statement::Write(variable, _, value) = statement {
            let bits = kernel.values[value.0].constant;
            let known: &mut Option<u64> = written[variable.0].get_or_insert(bits);
            *known = known.filter(|_| *known == bits);
        }
    });
    written.into_iter().map(Option::flatten).collect()
}

struct Round<'a> {
    builder: Builder,
    answers: &'a HashMap<Value, u64>,
    variables: Vec<Option<u64>>,
    folded: bool,
}

impl Round<'_> {
    fn rebuild(&mut self, body: Vec<Statement>) {
        body.into_iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: Statement) {
        match statement {
            Statement::Define(value, ref op) => {
                let kernel = &mut self.builder.kernel;
                let bits = match op {
                    Op::Read(variable, _) => self.variables[variable.0],
                    _ => self.answers.get(&value).copied(),
                };
                match bits.or_else(|| kernel.folded_bits(kernel.scalar_of(value), op)) {
                    None => self.builder.push(statement),
                    known => (kernel.values[value.0].constant, self.folded) = (known, true),
                }
            }
            Statement::If { condition, then, otherwise } => {
                if let Some(bits) = self.builder.known_bits(condition) {
                    return self.rebuild(if bits == 0 { otherwise } else { then });
                }
                self.builder.begin_if(condition);
                self.rebuild(then);
                self.builder.begin_else();
                self.rebuild(otherwise);
                self.builder.end();
            }
            Statement::Block(label, body) => {
                self.builder.resume_block(label);
                self.rebuild(body);
                self.builder.end();
            }
            Statement::Loop(body) => {
                self.builder.begin_loop();
                self.rebuild(body);
                self.builder.end();
            }
            Statement::Items(items) => {
                self.builder.begin_items(items.id, [items.count, items.columns], items.groups);
                self.rebuild(items.body);
                self.builder.end();
            }
            Statement::Exit(_) | Statement::Return | Statement::Abandon => {
                self.builder.diverge(statement);
            }
            plain => self.builder.push(plain),
        }
    }
}
