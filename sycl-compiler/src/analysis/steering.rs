//! Finds the buffers whose contents may decide an address or a branch.

use std::collections::{HashMap, HashSet};

use crate::ir::{BinaryOp, Kernel, Op, Region, Statement, Value, Variable, walk};

/// Whatever can hold a number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Value(Value),
    Variable(Variable),
    LocalMemory,
    Buffer(usize),
}

fn holder_of(region: Region) -> Holder {
    match region {
        Region::Global(buffer) => Holder::Buffer(buffer),
        Region::Local => Holder::LocalMemory,
    }
}

/// The buffers from which a loaded number may reach an index, a divisor or a branch.
pub fn steering_buffers(kernel: &Kernel) -> HashSet<usize> {
    let (mut sources, mut due) = (HashMap::<_, Vec<_>>::new(), Vec::new());
    walk(&kernel.body, &mut |statement| {
        let operands = Vec::from_iter(statement.operands().into_iter().map(Holder::Value));
        let (to, from, steering) = match *statement {
            Statement::Define { value, ref op } => {
                let (from, steering) = match *op {
                    Op::Read { variable, .. } => (vec![Holder::Variable(variable)], &operands[..]),
                    Op::Load(address) => (vec![holder_of(address.region)], &operands[..]),
                    Op::Atomic { .. } | Op::CallFunction { .. } | Op::CallForeign(_) => {
                        (Vec::new(), &operands[..])
                    }
                    Op::Binary { op: BinaryOp::Div | BinaryOp::Rem, .. }
                        if !kernel.scalar_of(value).is_float() =>
                    {
                        (Vec::new(), &operands[..])
                    }
                    _ => (operands.clone(), &[][..]),
                };
                (Holder::Value(value), from, steering)
            }
            Statement::Write { variable, .. } => {
                (Holder::Variable(variable), vec![operands[1]], &operands[..1])
            }
            Statement::Store { address, .. } => {
                (holder_of(address.region), vec![operands[1]], &operands[..1])
            }
            _ => return due.extend(operands),
        };
        due.extend(steering);
        sources.entry(to).or_default().extend(from);
    });
    let mut buffers = HashSet::new();
    while let Some(holder) = due.pop() {
        buffers.extend(if let Holder::Buffer(buffer) = holder { Some(buffer) } else { None });
        due.extend(sources.remove(&holder).into_iter().flatten());
    }
    buffers
}
