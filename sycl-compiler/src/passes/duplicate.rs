//! Copies statements, for the passes that need some of them twice.

use std::collections::HashMap;

use crate::ir::{Kernel, Label, Statement, Value};

/// A copy of `body` that defines values and labels of its own, with its constants folded. Each pair of
/// `substitutes` is a value that `body` uses, and the one that the copy uses in its place.
pub(super) fn duplicate(
    kernel: &mut Kernel,
    body: &[Statement],
    substitutes: &[(Value, Value)],
) -> Vec<Statement> {
    Copier { kernel, values: substitutes.iter().copied().collect(), labels: HashMap::new() }
        .list(body)
}

/// Holds what stands in the copy for each value and label of the original.
struct Copier<'a> {
    kernel: &'a mut Kernel,
    values: HashMap<Value, Value>,
    labels: HashMap<Label, Label>,
}

impl Copier<'_> {
    fn rename(&mut self, value: &mut Value) {
        let new = self.kernel.value_like(*value);
        self.values.insert(*value, new);
        *value = new;
    }

    fn list(&mut self, body: &[Statement]) -> Vec<Statement> {
        let mut copies = Vec::new();
        for statement in body {
            let mut copy = statement.without_nested();
            for operand in copy.operands_mut() {
                *operand = *self.values.get(operand).unwrap_or(operand);
            }
            match &mut copy {
                Statement::Define { value, op } => {
                    match self.kernel.fold(self.kernel.scalar_of(*value), op) {
                        Some(folded) => {
                            self.values.insert(*value, folded);
                            continue;
                        }
                        None => self.rename(value),
                    }
                }
                Statement::Items(items) => self.rename(&mut items.id),
                Statement::Block { label, .. } => {
                    let new = self.kernel.new_label();
                    self.labels.insert(*label, new);
                    *label = new;
                }
                Statement::Exit { label } => *label = *self.labels.get(label).unwrap_or(label),
                _ => {}
            }
            let [first, second] = statement.nested();
            let first = self.list(first);
            copies.push(copy.with_nested(first, self.list(second)));
        }
        copies
    }
}
