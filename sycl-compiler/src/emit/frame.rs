//! What a kernel's C takes of a stack.

use super::Dialect;
use crate::ir::{Kernel, Statement, walk, with_stack_for};
use crate::passes::specialise;

/// The bytes of all the locals and parameters of [`c_source`](super::c_source)'s entry point. Unoptimised,
/// each has a place of its own.
pub fn c_frame_bytes(kernel: &Kernel, dialect: Dialect) -> usize {
    // A declaration has no code to look at.
    if kernel.body.is_empty() {
        return 0;
    }
    with_stack_for(kernel, || {
        let kernel = specialise(kernel, dialect.abilities());
        let variables = kernel.used_variables().into_iter().map(|it| &kernel.variables[it.0]);
        let mut bytes: usize = variables.filter(|it| it.table.is_none()).map(|it| it.bytes()).sum();
        walk(&kernel.body, &mut |statement| {
            if let Statement::Define { value, .. } = statement {
                bytes += kernel.scalar_of(*value).bytes();
            }
        });
        bytes + kernel.parameters.len() * size_of::<u64>()
    })
}
