//! Passes over a finished kernel. Unstable.

mod converge;
mod prune;

use std::collections::HashMap;

pub use prune::prune;

use crate::Aspect;
use crate::ir::{Builder, Feature, Kernel, Op, Parameter, Scalar, Statement, Value, walk};

/// What a driver's compiler can do, beyond OpenCL 1.2.
#[derive(Clone, Copy, Debug)]
pub struct Abilities {
    pub sub_groups: bool,
    pub float_atomic_add: bool,
    /// Whether a barrier stops waiting for work-items that have returned.
    pub barriers_skip_finished_items: bool,
}

/// The kernel as an emitter needs it for a compiler with these abilities.
pub fn specialise(kernel: &Kernel, abilities: Abilities) -> Kernel {
    let mut kernel = kernel.clone();
    let body = std::mem::take(&mut kernel.body);
    let mut builder = Builder::new(kernel);
    choose_branches(&mut builder, body, abilities, &mut HashMap::new());
    let mut kernel = builder.finish();
    prune(&mut kernel);
    converge::spell_out_faults(kernel, abilities)
}

/// Keeps only the side of each test of a feature that applies.
fn choose_branches(
    builder: &mut Builder,
    body: Vec<Statement>,
    abilities: Abilities,
    known: &mut HashMap<Value, bool>,
) {
    for statement in body {
        match statement {
            Statement::Define(value, Op::Has(feature)) => {
                let has = match feature {
                    Feature::SubGroups => abilities.sub_groups,
                    Feature::FloatAtomicAdd => abilities.float_atomic_add,
                };
                builder.kernel.values[value.0].constant = Some(has.into());
                known.insert(value, has);
            }
            Statement::If { condition, then, otherwise } => match known.get(&condition) {
                Some(&has) => {
                    choose_branches(builder, if has { then } else { otherwise }, abilities, known);
                }
                None => {
                    builder.begin_if(condition);
                    choose_branches(builder, then, abilities, known);
                    builder.begin_else();
                    choose_branches(builder, otherwise, abilities, known);
                    builder.end();
                }
            },
            Statement::Block(label, body) => {
                builder.resume_block(label);
                choose_branches(builder, body, abilities, known);
                builder.end();
            }
            Statement::Loop(body) => {
                builder.begin_loop();
                choose_branches(builder, body, abilities, known);
                builder.end();
            }
            Statement::Exit(_) | Statement::Return | Statement::Abandon => {
                builder.diverge(statement);
            }
            plain => builder.push(plain),
        }
    }
}

/// The aspects that a device needs to run `kernel`.
pub fn required_aspects(kernel: &Kernel) -> Vec<Aspect> {
    let is_f64 = |value: &Value| kernel.scalar_of(*value) == Scalar::F64;
    let mut uses_f64 = kernel.parameters.iter().any(|parameter| match parameter {
        Parameter::Value(value) => is_f64(value),
        Parameter::Buffer(index) => kernel.buffers[*index].scalar == Scalar::F64,
    });
    let mut uses_wide_atomics = false;
    walk(&kernel.body, &mut |statement| {
        uses_f64 |= statement.operands().iter().any(is_f64);
        if let Statement::Define(value, op) = statement {
            uses_f64 |= is_f64(value);
            uses_wide_atomics |=
                matches!(op, Op::Atomic(..)) && kernel.scalar_of(*value).bits() == 64;
        }
    });
    let needs = [(uses_f64, Aspect::Fp64), (uses_wide_atomics, Aspect::Atomic64)];
    needs.into_iter().filter_map(|(is_needed, aspect)| is_needed.then_some(aspect)).collect()
}
