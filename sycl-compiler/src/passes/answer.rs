//! Folds what is known about a device or its compiler into a kernel, and drops the branches that this rules out.
//! Its submodules then lower the operations whose form depends on the same knowledge.
//!
//! The `simplify` pass does not serve here. It renames values, and it forgets a variable that a loop writes
//! even if every write is of the same constant.

mod fast_math;
mod nans;
mod shuffles;

use std::borrow::Cow;
use std::collections::HashMap;

use sycl_abi::target::{Dialect, TargetInfo};

use super::eliminate_dead_code;
use crate::ir::{Builder, Feature, Kernel, Op, Position, Statement, Value, walk, with_stack_for};

/// Gives the bits of an operation's result, if what is known about the device or its compiler decides them.
pub type Answer<'a> = &'a dyn Fn(&Op) -> Option<u64>;

/// Returns the kernel with a constant in place of each operation that `answer` knows. Values keep their
/// numbers, so two devices that take the same branches get the same code, and can share an image.
pub fn with_answers<'a>(kernel: &'a Kernel, answer: Answer<'_>) -> Cow<'a, Kernel> {
    let mut answers = HashMap::new();
    walk(&kernel.body, &mut |it| answers.extend(it.result().zip(it.op().and_then(answer))));
    if answers.is_empty() {
        return Cow::Borrowed(kernel);
    }
    Cow::Owned(with_stack_for(kernel, || folded(kernel.clone(), &answers)))
}

/// The number of threads in a warp, on every GPU of NVIDIA's.
pub const WARP_SIZE: usize = 32;

/// Returns the kernel as it is for a compiler with the target's [`Feature`]s and sub-groups.
pub fn with_features(kernel: &Kernel, target: &TargetInfo) -> Kernel {
    // Intel's CPU driver may not keep to the size that a kernel requires.
    let required = kernel.sub_group_size.filter(|_| !target.is_cpu);
    let width = if target.dialect == Dialect::Cuda { Some(WARP_SIZE) } else { required };
    let size = width.filter(|&width| kernel.group_size.is_some_and(|it| it.is_multiple_of(width)));
    let answer = |op: &Op| match *op {
        Op::Has(feature) => Some(feature.is_in(target).into()),
        Op::Position(Position::SubGroupWidth) => width.map(|it| it as u64),
        Op::Position(Position::SubGroupSize) => size.map(|it| it as u64),
        _ => None,
    };
    let mut kernel = with_answers(kernel, &answer).into_owned();
    nans::lower_nan_fixes(&mut kernel);
    fast_math::approximate(&mut kernel, Feature::Approximations.is_in(target));
    shuffles::lower_relative_shuffles(&mut kernel, target.dialect == Dialect::Cuda);
    // The lowered shuffles ask for the sub-group's size again.
    with_answers(&kernel, &answer).into_owned()
}

fn folded(mut kernel: Kernel, answers: &HashMap<Value, u64>) -> Kernel {
    // Dropping a branch can leave a variable with only one constant value, so this repeats until nothing folds.
    loop {
        let (variables, body) = (constant_variables(&kernel), std::mem::take(&mut kernel.body));
        let (builder, chosen) = (Builder::new(kernel), HashMap::new());
        let mut round = Round { builder, answers, variables, chosen, folded: false };
        round.rebuild(&body);
        kernel = round.builder.finish();
        if !round.folded {
            eliminate_dead_code(&mut kernel);
            return kernel;
        }
    }
}

/// For each variable, the constant that all its writes give it, if there is one. Every read then gives that
/// constant, because Rust reads no variable before it is written.
fn constant_variables(kernel: &Kernel) -> Vec<Option<u64>> {
    let mut written = vec![None; kernel.variables.len()];
    walk(&kernel.body, &mut |statement| {
        if let Statement::Write { variable, value, .. } = statement {
            let bits = kernel.known_bits(*value);
            let known: &mut Option<u64> = written[variable.0].get_or_insert(bits);
            *known = known.filter(|_| *known == bits);
        }
    });
    written.into_iter().map(Option::flatten).collect()
}

/// Replaces each operand of the statement that has a substitute.
fn substitute(statement: &mut Statement, substitutes: &HashMap<Value, Value>) {
    for operand in statement.operands_mut() {
        *operand = *substitutes.get(operand).unwrap_or(operand);
    }
}

/// One walk over the kernel. It feeds the statements to a builder, which leaves out those that are unreachable.
struct Round<'a> {
    builder: Builder,
    answers: &'a HashMap<Value, u64>,
    /// The result of [`constant_variables`].
    variables: Vec<Option<u64>>,
    /// The operand that stands for each `Select` whose condition is known.
    chosen: HashMap<Value, Value>,
    /// Whether any value has become a constant in this round.
    folded: bool,
}

impl Round<'_> {
    fn known_result(&self, value: Value, op: &Op) -> Option<u64> {
        let bits = match op {
            Op::Read { variable, .. } => self.variables[variable.0],
            _ => self.answers.get(&value).copied(),
        };
        bits.or_else(|| self.builder.kernel.folded_bits(self.builder.scalar_of(value), op))
    }

    fn rebuild(&mut self, body: &[Statement]) {
        for statement in body {
            let [first, second] = statement.nested();
            let mut statement = statement.without_nested();
            substitute(&mut statement, &self.chosen);
            match statement {
                Statement::Define { value, ref op }
                    if let Some(bits) = self.known_result(value, op) =>
                {
                    self.builder.kernel.values[value.0].constant = Some(bits);
                    self.folded = true;
                }
                Statement::Define { value, op: Op::Select { condition, if_true, if_false } }
                    if let Some(bits) = self.builder.known_bits(condition) =>
                {
                    self.chosen.insert(value, if bits == 0 { if_false } else { if_true });
                }
                Statement::If { condition, .. }
                    if let Some(bits) = self.builder.known_bits(condition) =>
                {
                    self.rebuild(if bits == 0 { second } else { first });
                }
                Statement::If { .. }
                | Statement::Block { .. }
                | Statement::Loop { .. }
                | Statement::Items(_) => {
                    self.builder.begin(statement);
                    self.rebuild(first);
                    if !second.is_empty() {
                        self.builder.begin_else();
                        self.rebuild(second);
                    }
                    self.builder.end();
                }
                _ if statement.is_terminator() => self.builder.diverge(statement),
                _ => self.builder.push(statement),
            }
        }
    }
}
