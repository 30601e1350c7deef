//! Finds the buffers that a kernel overwrites whole, so that a launch need not first fill them or copy their
//! old contents to the device. It also tells whether a kernel depends on what it writes.

use std::collections::BTreeSet;

use crate::ir::{Address, Kernel, Label, Op, Region, Statement, Value, contains, has_op};
use sycl_abi::{KernelInfo, ParamKind};

/// Whether the kernel reads no buffer that it writes, so that a work-group that runs again changes nothing.
pub fn is_repeatable(kernel: &Kernel) -> bool {
    let is_written = |region| {
        contains(
            &kernel.body,
            |it| matches!(it, Statement::Store { address, .. } if address.region == region),
        )
    };
    let is_loaded =
        |region| has_op(&kernel.body, |op| matches!(op, Op::Load(at) if at.region == region));
    !has_op(
        &kernel.body,
        |op| matches!(op, Op::Atomic { address, .. } if address.region != Region::Local),
    ) && !(0..kernel.buffers.len()).map(Region::Global).any(|it| is_written(it) && is_loaded(it))
}

/// For each parameter, whether every launch writes all of it and reads none.
///
/// This is proved only for a `&mut T` where `T` is one number, in a kernel with no groups, reducers or faults.
pub fn pure_outputs(info: &KernelInfo, kernel: &Kernel) -> Vec<bool> {
    let is_plain =
        kernel.faults.is_empty() && !info.has_groups() && info.count(ParamKind::Reducer) == 0;
    let item = match kernel.body.last() {
        Some(Statement::Items(items)) if is_plain => &items.body[..],
        _ => &[],
    };
    let mut buffers = 0..;
    let params = info.params().iter().map(|param| {
        if matches!(param.kind(), ParamKind::Value | ParamKind::Local) {
            return false;
        }
        let region = Region::Global(buffers.next().unwrap_or_default());
        let is_read = has_op(item, |op| matches!(op, Op::Load(at) if at.region == region))
            || contains(item, |it| it.lends(region));
        param.kind() == ParamKind::ElementMut
            && !is_read
            && always_stores(item, &|at, value| {
                at.region == region && kernel.scalar_of(value).bytes() == param.element_size()
            })
    });
    params.collect()
}

/// Whether every path to the end of `body` has a store whose address and value are `wanted`.
pub(super) fn always_stores(body: &[Statement], wanted: &dyn Fn(Address, Value) -> bool) -> bool {
    !Paths { wanted, exited: BTreeSet::new() }.pass(body)
}

/// Follows the paths on which the element has not been stored yet.
struct Paths<'a> {
    wanted: &'a dyn Fn(Address, Value) -> bool,
    /// The blocks that are exited by a path with no store so far.
    exited: BTreeSet<Label>,
}

impl Paths<'_> {
    /// Whether any path gets to the end of `body` without storing the element.
    fn pass(&mut self, body: &[Statement]) -> bool {
        body.iter().all(|statement| match statement {
            &Statement::Store { address, value, .. } => !(self.wanted)(address, value),
            Statement::If { then, otherwise, .. } => self.pass(then) | self.pass(otherwise),
            Statement::Block { label, body } => self.pass(body) | self.exited.remove(label),
            Statement::Loop { body, .. } => {
                self.pass(body);
                false
            }
            Statement::Exit { label } => {
                self.exited.insert(*label);
                false
            }
            Statement::Abandon => false,
            _ => true,
        })
    }
}
