//! What a kernel writes to its variables and its buffers.

use crate::ir::{Kernel, Op, Region, Statement, walk};

/// For each variable, the constant that all its writes give it, if there is one and it is also what the variable
/// starts as, or if no read can come before the writes.
pub fn constant_variables(kernel: &Kernel) -> Vec<Option<u64>> {
    let mut written = vec![None; kernel.variables.len()];
    walk(&kernel.body, &mut |statement| {
        if let Some(variable) = statement.written_variable() {
            let bits = match *statement {
                Statement::Write { value, .. } => kernel.known_bits(value),
                _ => None,
            };
            let known: &mut Option<u64> = written[variable.0].get_or_insert(bits);
            *known = known.filter(|_| *known == bits);
        }
    });
    let may_be_unwritten = read_before_written(kernel);
    let constant = |(bits, is_early): (Option<Option<u64>>, bool)| {
        bits.flatten().filter(|&bits| bits == 0 || !is_early)
    };
    written.into_iter().zip(may_be_unwritten).map(constant).collect()
}

/// For each variable, whether it has a read that no write surely comes before. That read may see the zero which
/// the variable starts as. Of an array it is always true.
pub fn read_before_written(kernel: &Kernel) -> Vec<bool> {
    fn list(body: &[Statement], is_written: &mut [bool], is_early: &mut [bool]) {
        let mut first_written = Vec::new();
        for statement in body {
            match *statement {
                Statement::Write { variable, .. } if !is_written[variable.0] => {
                    is_written[variable.0] = true;
                    first_written.push(variable);
                }
                Statement::Define { op: Op::Read { variable, .. }, .. } => {
                    is_early[variable.0] |= !is_written[variable.0]
                }
                _ => statement.nested().into_iter().for_each(|it| list(it, is_written, is_early)),
            }
        }
        first_written.into_iter().for_each(|variable| is_written[variable.0] = false);
    }
    let mut is_early = Vec::from_iter(kernel.variables.iter().map(|it| it.len > 1));
    list(&kernel.body, &mut vec![false; is_early.len()], &mut is_early);
    is_early
}

/// For each buffer, whether nothing writes it while the kernel runs.
pub fn read_only_buffers(kernel: &Kernel) -> Vec<bool> {
    let mut is_read_only = Vec::from_iter(kernel.buffers.iter().map(|it| !it.is_shared));
    walk(&kernel.body, &mut |statement| {
        if let Statement::Store { address, .. }
        | Statement::VectorAccess { address, is_store: true, .. } = statement
            && let Region::Global(buffer) = address.region
        {
            is_read_only[buffer] = false;
        }
    });
    is_read_only
}
