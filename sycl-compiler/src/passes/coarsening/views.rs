//! Streams in views. If a view's rows are contiguous and aligned, and hold whole batches, then a batch's own elements
//! are a vector there too. Only a specialised form can know that.

use std::collections::{HashMap, HashSet};

use crate::analysis::Linear;
use crate::ir::{
    BinaryOp, Builder, Items, Kernel, Op, Parameter, Scalar, Statement, Value, WIDEST_ACCESS, walk,
};

/// An own element whose index goes up by one along a row of the range.
pub struct ViewRow {
    pub buffer: usize,
    index: Value,
    /// Each value that must be aligned for the widest vectors, with how many of its lowest bits must be zero.
    pub alignments: Vec<(Value, u32)>,
}

/// What a work-item computes from its id alone, before it takes any branch.
pub struct Rows<'a> {
    kernel: &'a Kernel,
    items: &'a Items,
    /// The values that are the same along a row, those that go up by one along it, and all of these with whatever is
    /// made of them.
    steady: HashSet<Value>,
    counting: HashSet<Value>,
    known: HashSet<Value>,
}

impl<'a> Rows<'a> {
    pub fn of(kernel: &'a Kernel, items: &'a Items) -> Self {
        let parameters = kernel.parameters.iter().filter_map(|it| match it {
            Parameter::Value(value) => Some(*value),
            Parameter::Buffer(_) => None,
        });
        let mut steady = HashSet::from_iter(parameters);
        // The entry point's own arithmetic, such as an offset in elements, comes before the work-items.
        walk(&kernel.body, &mut |it| steady.extend(it.result()));
        walk(&items.body, &mut |it| _ = it.result().map(|it| steady.remove(&it)));
        let counting = HashSet::from([items.id]);
        let known = &steady | &counting;
        let mut this = Self { kernel, items, steady, counting, known };
        for statement in items.body.iter().take_while(|it| it.result().is_some()) {
            let Statement::Define { value, op: ref op @ (Op::Binary { .. } | Op::Convert(_)) } =
                *statement
            else {
                continue;
            };
            let uses_only = |set: &HashSet<Value>| {
                op.operands().iter().all(|it| set.contains(it) || kernel.known_bits(*it).is_some())
            };
            let coordinate = items.coordinate_in(statement);
            this.counting.extend((coordinate == Some(BinaryOp::Rem)).then_some(value));
            this.steady.extend(
                (coordinate == Some(BinaryOp::Div) || uses_only(&this.steady)).then_some(value),
            );
            this.known.extend(uses_only(&this.known).then_some(value));
        }
        this
    }

    /// The row of an access of a `scalar` at this `index`, which is the sum `linear`.
    pub fn row(
        &self,
        buffer: usize,
        scalar: Scalar,
        index: Value,
        linear: &Linear,
    ) -> Option<ViewRow> {
        let (terms, moving): (Vec<_>, Vec<_>) =
            linear.terms.iter().partition(|it| self.steady.contains(&it.0));
        let is_row = self.kernel.buffers[buffer].has_own_numbers
            && self.known.contains(&index)
            && linear.constant == 0
            && matches!(moving[..], [(counter, 1)] if self.counting.contains(&counter));
        let zeros = (WIDEST_ACCESS / scalar.bytes()).ilog2();
        let wanted =
            |(value, factor): (Value, i64)| (value, zeros.saturating_sub(factor.trailing_zeros()));
        let alignments = terms.into_iter().chain([(self.items.columns, 1)]).map(wanted);
        is_row.then(|| ViewRow { buffer, index, alignments: alignments.collect() })
    }
}

impl ViewRow {
    pub fn is_aligned(&self, kernel: &Kernel) -> bool {
        let has_zeros = |&(value, zeros): &(Value, u32)| {
            u32::from(kernel.values[value.0].trailing_zeros) >= zeros
        };
        kernel.buffers[self.buffer].align >= WIDEST_ACCESS && self.alignments.iter().all(has_zeros)
    }

    /// Computes the index for one work-item of the `body`. `values` has what stands for its id and its coordinates,
    /// and gains what this computes from those.
    pub fn index_for(
        &self,
        builder: &mut Builder,
        body: &[Statement],
        values: &mut HashMap<Value, Value>,
    ) -> Value {
        copy_of(self.index, builder, body, values)
    }
}

fn copy_of(
    value: Value,
    builder: &mut Builder,
    body: &[Statement],
    values: &mut HashMap<Value, Value>,
) -> Value {
    if let Some(&copy) = values.get(&value) {
        return copy;
    }
    let Some(op) = body.iter().find(|it| it.result() == Some(value)).and_then(Statement::op) else {
        return value;
    };
    let copy = builder.kernel.value_like(value);
    let mut statement = Statement::Define { value: copy, op: op.clone() };
    for operand in statement.operands_mut() {
        *operand = copy_of(*operand, builder, body, values);
    }
    builder.push(statement);
    values.insert(value, copy);
    copy
}
