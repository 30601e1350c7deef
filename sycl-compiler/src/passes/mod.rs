//! Passes over a finished kernel. Unstable.

mod prune;

pub use prune::prune;

use crate::Aspect;
use crate::ir::{Kernel, Scalar, Statement, walk};

/// The aspects that a device needs to run `kernel`.
pub fn required_aspects(kernel: &Kernel) -> Vec<Aspect> {
    let mut values = kernel.parameters.clone();
    walk(&kernel.body, &mut |statement| {
        if let Statement::Define(value, _) = statement {
            values.push(*value);
        }
    });
    let uses = |scalar| values.iter().any(|value| kernel.values[value.0].ty.scalar() == scalar);
    uses(Scalar::F64).then_some(Aspect::Fp64).into_iter().collect()
}
