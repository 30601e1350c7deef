//! Lowers [`Op::FixNan`], and drops it wherever a NaN may have any bits.
//!
//! A device's conversions of 16-bit floats lose a NaN's payload, and restoring it costs more than converting. But
//! arithmetic may give any NaN, on the host too. So a number needs no fix if it was computed before it is narrowed,
//! or if it is only computed with after it is widened.

use std::collections::{HashMap, HashSet};

use super::substitute;
use crate::ir::{Comparison, Intrinsic, Kernel, Op, Statement, has_op, rewrite, walk};
use crate::passes::eliminate_dead_code;

pub(super) fn lower_nan_fixes(kernel: &mut Kernel) {
    if !has_op(&kernel.body, |op| matches!(op, Op::FixNan { .. })) {
        return;
    }
    // The results of arithmetic, and the values that have a use in which their bits may show.
    let (mut computed, mut exposed) = (HashSet::new(), HashSet::new());
    walk(&kernel.body, &mut |statement| match statement.op().is_some_and(is_arithmetic) {
        true => computed.extend(statement.result()),
        false => exposed.extend(statement.operands()),
    });
    let mut unfixed = HashMap::new();
    kernel.rebuild(|builder, body| {
        rewrite(body, &mut |mut statement| {
            substitute(&mut statement, &unfixed);
            let Statement::Define { value, op: Op::FixNan { wide, converted, nan } } = statement
            else {
                return vec![statement];
            };
            if builder.kernel.fast_math || computed.contains(&wide) || !exposed.contains(&value) {
                unfixed.insert(value, converted);
                return Vec::new();
            }
            builder.built(|builder| {
                let condition = builder.compare(Comparison::Ne, wide, wide);
                let op = Op::Select { condition, if_true: nan, if_false: converted };
                builder.push(Statement::Define { value, op });
            })
        })
    });
    eliminate_dead_code(kernel);
}

/// Whether an operation on floats treats all NaNs alike, and may give any NaN.
fn is_arithmetic(op: &Op) -> bool {
    use Intrinsic::{Abs, CopySign, Hypot, Max, Min, Pow};
    match op {
        // These either keep a NaN's bits, or may pass over a quiet NaN but not a signalling one.
        Op::Call { intrinsic: Abs | CopySign | Hypot | Max | Min | Pow, .. } => false,
        _ => matches!(op, Op::Binary { .. } | Op::Compare { .. } | Op::Call { .. }),
    }
}
