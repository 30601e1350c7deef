//! Avoids the shapes of code that the vectoriser of Intel's CPU driver mishandles.

use std::mem;

use crate::analysis::Scope;
use crate::ir::{
    BinaryOp, Builder, Comparison, Kernel, Op, Position, Scalar, Statement, Value, Variable,
    rewrite,
};

/// A group's number, shifted right by this, is zero in any launch. To a compiler it is any 6-bit number.
const HIDDEN_ZERO_SHIFT: usize = 58;

/// Changes only a kernel that indexes an array at run time, or has loops and uses sub-groups.
pub fn suit_intels_vectoriser(mut kernel: Kernel) -> Kernel {
    let uses_sub_groups = kernel.uses_sub_groups();
    let meets = |statement: &Statement| Scope::BOTH.iter().any(|it| it.meets_in(statement));
    let body = mem::take(&mut kernel.body);
    let mut builder = Builder::new(kernel);
    let body = rewrite(body, &mut |statement| match statement {
        // An optimiser that knew the point would jump straight there, into the middle of a loop.
        Statement::Define(value, op @ Op::Read(variable, _))
            if uses_sub_groups && builder.kernel.variables[variable.0].is_resume_point =>
        {
            builder.built(|builder| {
                let (point, zero) = (builder.define(Scalar::U32, op), hidden_zero(builder));
                let zero = builder.convert(zero, Scalar::U32);
                builder.push(Statement::Define(value, Op::Binary(BinaryOp::Xor, point, zero)));
            })
        }
        Statement::Define(value, Op::Read(array, index)) => builder.built(|builder| {
            let index = clamped(builder, array, index);
            builder.push(Statement::Define(value, Op::Read(array, index)));
        }),
        Statement::Write(array, index, value) => builder.built(|builder| {
            let index = clamped(builder, array, index);
            builder.push(Statement::Write(array, index, value));
        }),
        Statement::Loop(body) if uses_sub_groups && body.iter().any(meets) => {
            vec![Statement::Loop(anchored(&mut builder, body))]
        }
        other => vec![other],
    });
    let mut kernel = builder.finish();
    kernel.body = body;
    kernel
}

fn hidden_zero(builder: &mut Builder) -> Value {
    let group = builder.position(Position::Group);
    builder.binary_with(BinaryOp::Shr, group, HIDDEN_ZERO_SHIFT)
}

/// An index that is inside the array even where no work-item runs.
///
/// The vectoriser runs a branch that no work-item takes, with all lanes masked. But it reads a private
/// array with no mask if the index is uniform, and there that may have failed its bounds check, or never
/// have been loaded. The limit is hidden, since the optimiser would drop a test that the check implies.
fn clamped(builder: &mut Builder, array: Variable, index: Value) -> Value {
    let info = &builder.kernel.variables[array.0];
    let is_inside = builder.known_bits(index).is_some_and(|it| it < info.len as u64);
    if is_inside || info.len <= 1 || info.table.is_some() {
        return index;
    }
    let [len, first] = [info.len, 0].map(|number| builder.index(number));
    let zero = hidden_zero(builder);
    let limit = builder.binary(BinaryOp::Shr, len, zero);
    let is_inside = builder.compare(Comparison::Lt, index, limit);
    builder.select(is_inside, index, first)
}

/// The body of a loop, after a vote that has no effect and that the whole sub-group reaches.
///
/// The optimiser may copy the start of a loop into the paths that lead there, and so give the loop a
/// second entry. The vectoriser then gives up, and sub-groups shrink to one work-item. A vote cannot be
/// copied.
fn anchored(builder: &mut Builder, body: Vec<Statement>) -> Vec<Statement> {
    let (no, unused) = (builder.boolean(false), builder.kernel.new_value(Scalar::Bool));
    Vec::from_iter([Statement::Define(unused, Op::Any(no))].into_iter().chain(body))
}
