//! Lowers the shuffles by a mask or a distance to what the target has.

use super::WARP_SIZE;
use crate::ir::{
    BinaryOp, Builder, Comparison, Exchange, Kernel, Op, Position, Scalar, Statement, Value,
    has_op, rewrite,
};

/// Keeps CUDA's relative shuffles within their limits, and on other targets turns them into [`Op::Shuffle`].
pub(super) fn lower_relative_shuffles(kernel: &mut Kernel, is_cuda: bool) {
    if !has_op(
        &kernel.body,
        |op| matches!(op, Op::Exchange { exchange, .. } if exchange.is_shuffle()),
    ) {
        return;
    }
    kernel.rebuild(|builder, body| {
        rewrite(body, &mut |statement| match statement {
            Statement::Define { value, op: Op::Exchange { exchange, operands } }
                if exchange.is_shuffle() =>
            {
                let shuffle =
                    Shuffle { result: value, exchange, own: operands[0], step: operands[1] };
                builder.built(|builder| match is_cuda {
                    true => shuffle.add_relative(builder),
                    false => shuffle.add_indexed(builder),
                })
            }
            other => vec![other],
        })
    });
}

struct Shuffle {
    result: Value,
    exchange: Exchange,
    own: Value,
    /// The mask or the distance. The library keeps it so small that adding an id to it cannot wrap.
    step: Value,
}

impl Shuffle {
    /// The id of the work-item whose value is wanted, which may be outside the sub-group.
    fn source(&self, builder: &mut Builder, id: Value) -> Value {
        let op = match self.exchange {
            Exchange::ShuffleXor => BinaryOp::Xor,
            Exchange::ShuffleUp => BinaryOp::Sub,
            _ => BinaryOp::Add,
        };
        builder.binary(op, id, self.step)
    }

    fn add_indexed(&self, builder: &mut Builder) {
        let [id, size] =
            [Position::InSubGroup, Position::SubGroupSize].map(|it| builder.position(it));
        let source = self.source(builder, id);
        let exists = builder.compare(Comparison::Lt, source, size);
        let op = Op::Shuffle { value: self.own, from: builder.select(exists, source, id) };
        builder.push(Statement::Define { value: self.result, op });
    }

    fn add_relative(&self, builder: &mut Builder) {
        let is_short = builder.compare_to(Comparison::Lt, self.step, WARP_SIZE as i128);
        let zero = builder.constant(Scalar::U32, 0);
        let operands = vec![self.own, builder.select(is_short, self.step, zero)];
        let mut op = Op::Exchange { exchange: self.exchange, operands };
        // Only a later work-item can be missing from a partial warp. The test folds away where warps are whole.
        if self.exchange != Exchange::ShuffleUp {
            // The copy keeps the user's call, by which `divergence.rs` tells collectives apart.
            let shuffled = builder.kernel.value_like(self.result);
            builder.push(Statement::Define { value: shuffled, op });
            let [id, size] =
                [Position::InSubGroup, Position::SubGroupSize].map(|it| builder.position(it));
            let source = self.source(builder, id);
            let exists = builder.compare(Comparison::Lt, source, size);
            let is_whole = builder.compare_to(Comparison::Eq, size, WARP_SIZE as i128);
            let condition = builder.binary(BinaryOp::Or, is_whole, exists);
            op = Op::Select { condition, if_true: shuffled, if_false: self.own };
        }
        builder.push(Statement::Define { value: self.result, op });
    }
}
