//! Takes a group's coordinates straight from the driver's grid, in a form whose launches lay it out exactly.
//!
//! In general a grid has any width and may have spare groups, so a kernel tests its group's number and divides it.
//! An *exact* grid has one column for each of the range's columns of groups, and no spare group.

use crate::ir::{Kernel, Op, Position, Scalar, Statement, rewrite};

/// The most rows in a grid of CUDA's or HIP's.
pub(super) const MAX_ROWS: i128 = u16::MAX as i128;

pub fn use_exact_grid(kernel: &mut Kernel) {
    let Some(ids) = kernel.group_ids.filter(|_| kernel.has_exact_grid) else { return };
    let is_one_row = kernel.extents.len() == 1;
    kernel.rebuild(|builder, body| {
        let no = builder.constant(Scalar::Bool, 0);
        rewrite(body, &mut |statement| {
            let position = match statement {
                Statement::If { condition, then, otherwise } if condition == ids.is_spare => {
                    return vec![Statement::If { condition: no, then, otherwise }];
                }
                Statement::Define { op: Op::Position(Position::Group), .. } if is_one_row => {
                    Position::GridColumn
                }
                Statement::Define { value, .. } if Some(value) == ids.row => Position::GridRow,
                Statement::Define { value, .. } if Some(value) == ids.column => {
                    Position::GridColumn
                }
                other => return vec![other],
            };
            let value = statement.result().expect("it is a definition");
            builder.kernel.values[value.0].is_narrow = false;
            builder.built(|builder| {
                let op = Op::Convert(builder.position(position));
                builder.push(Statement::Define { value, op });
            })
        })
    });
}
