//! Measures how deep a kernel nests in a driver's compiler that has no jumps. Such a compiler puts all the
//! code that follows a jump into a branch.

use crate::ir::{Label, Statement};

/// An upper bound on the levels of branches and loops, once each jump has become a branch.
pub fn depth_without_jumps(body: &[Statement]) -> usize {
    measure(body, &mut Vec::new()).depth
}

struct Measure {
    depth: usize,
    /// The outermost construct that a jump in the list leaves: 0 for the kernel, 1 for the outermost block
    /// around the list, and so on. It is `usize::MAX` if no jump leaves the list.
    leaves: usize,
}

fn measure(body: &[Statement], blocks: &mut Vec<Label>) -> Measure {
    let (mut all, mut jumps) = (Measure { depth: 0, leaves: usize::MAX }, 0);
    for statement in body {
        let around = blocks.len();
        let mut leaves = match *statement {
            Statement::Return => 0,
            Statement::Exit { label } => {
                blocks.iter().rposition(|&it| it == label).map_or(0, |at| at + 1)
            }
            _ => usize::MAX,
        };
        if let Statement::Block { label, .. } = statement {
            blocks.push(*label);
        }
        let own_level =
            usize::from(matches!(statement, Statement::If { .. } | Statement::Loop { .. }));
        for inner in statement.nested().map(|list| measure(list, blocks)) {
            all.depth = all.depth.max(jumps + own_level + inner.depth);
            leaves = leaves.min(inner.leaves);
        }
        blocks.truncate(around);
        if leaves <= around {
            (jumps, all.leaves) = (jumps + 1, all.leaves.min(leaves));
        }
    }
    all
}
