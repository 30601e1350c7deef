//! Carries values and jumps through variables, for the passes that cut a kernel at its collectives.
//!
//! `converge.rs`, `divergence.rs` and `one_barrier.rs` each wrap a *segment*, a run of statements between
//! collectives, in a new block or branch. Wrapping ends the scope of the segment's values early, and its
//! jumps can no longer be taken at once. So values and jumps wait in variables until the code after the
//! segment needs them.

use std::collections::{BTreeMap, HashMap};

use crate::analysis::Jump;
use crate::ir::{Builder, Kernel, Label, Op, Scalar, Statement, Value, Variable};
use crate::ir::{count_uses, rewrite};

/// Makes the segment save each of its values that is also used outside it. `uses` counts all uses, in the
/// segment and outside. Returns, for each saved value, the statement that defines it again from its variable.
/// Inside the segment the value gets a new name, so that each is still defined only once.
pub fn save_values(
    kernel: &mut Kernel,
    segment: &mut Vec<Statement>,
    uses: &HashMap<Value, usize>,
) -> BTreeMap<Value, Statement> {
    let (own_uses, index) = (count_uses(segment), kernel.constant(Scalar::U64, 0));
    let (mut renamed, mut restores) = (HashMap::new(), BTreeMap::new());
    *segment = rewrite(std::mem::take(segment), &mut |mut statement| {
        for operand in statement.operands_mut() {
            *operand = *renamed.get(operand).unwrap_or(operand);
        }
        match statement {
            Statement::Define { value: old, op } if uses.get(&old) > own_uses.get(&old) => {
                let (value, info) = (kernel.value_like(old), kernel.values[old.0]);
                let variable = kernel.new_variable(info.scalar, info.name, 1);
                renamed.insert(old, value);
                let read = Op::Read { variable, index };
                restores.insert(old, Statement::Define { value: old, op: read });
                vec![Statement::Define { value, op }, Statement::Write { variable, index, value }]
            }
            other => vec![other],
        }
    });
    restores
}

/// The statements that set the `u32` variable `to` to `n`, and then exit the block `end`.
pub fn set_and_exit(kernel: &mut Kernel, to: Variable, n: usize, end: Label) -> Vec<Statement> {
    let (index, value) = (kernel.constant(Scalar::U64, 0), kernel.constant(Scalar::U32, n as u64));
    vec![Statement::Write { variable: to, index, value }, Statement::Exit { label: end }]
}

/// A `u32` variable in which a work-item notes a jump that it must take later. Zero means that there is none.
pub struct PendingJump {
    pub variable: Variable,
    /// The variable holds `n + 1` for the jump at position `n`.
    pub jumps: Vec<Jump>,
}

impl PendingJump {
    /// The number that stands for `jump` in the variable.
    pub fn code(&mut self, jump: Jump) -> usize {
        self.jumps.extend((!self.jumps.contains(&jump)).then_some(jump));
        1 + self.jumps.iter().take_while(|known| **known != jump).count()
    }

    /// The statements that replace `jump`. They store its number in the variable, and then exit the block
    /// `end`.
    pub fn defer(&mut self, kernel: &mut Kernel, jump: Jump, end: Label) -> Vec<Statement> {
        set_and_exit(kernel, self.variable, self.code(jump), end)
    }

    /// Adds a test of whether the work-item's pending jump is `jump`.
    pub fn is(&mut self, builder: &mut Builder, jump: Jump) -> Value {
        builder.holds(self.variable, self.code(jump))
    }
}
