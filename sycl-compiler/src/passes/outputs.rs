//! Finds the parameters whose old values a launch has no use for.

use std::collections::BTreeSet;

use crate::ir::{Address, Kernel, Label, Op, Region, Statement, contains};
use crate::{KernelInfo, ParamKind};

/// For each parameter, whether every launch writes all of it and reads none.
///
/// It proves that only of a `&mut T` that is one number, in a kernel with no groups, reducers or
/// faults.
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
        let is_read = contains(item, |statement| {
            matches!(statement, Statement::Define(_, Op::Load(at)) if at.region == region)
        });
        param.kind() == ParamKind::ElementMut
            && !is_read
            && always_stores(kernel, item, region, param.element_size())
    });
    params.collect()
}

/// Whether a work-item that gets to the end of `body` has stored `size` bytes at once in the region.
pub(super) fn always_stores(
    kernel: &Kernel,
    body: &[Statement],
    region: Region,
    size: usize,
) -> bool {
    !Paths { kernel, region, size, left: BTreeSet::new() }.pass(body)
}

/// Follows the paths on which the element has not been stored yet.
struct Paths<'a> {
    kernel: &'a Kernel,
    region: Region,
    size: usize,
    /// The blocks that one leaves.
    left: BTreeSet<Label>,
}

impl Paths<'_> {
    /// Whether one gets to the end of `body`.
    fn pass(&mut self, body: &[Statement]) -> bool {
        body.iter().all(|statement| match statement {
            &Statement::Store(Address { region, .. }, value, _) => {
                region != self.region || self.kernel.values[value.0].scalar.bytes() != self.size
            }
            Statement::If { then, otherwise, .. } => self.pass(then) | self.pass(otherwise),
            Statement::Block(label, body) => self.pass(body) | self.left.remove(label),
            Statement::Loop(body) => {
                self.pass(body);
                false
            }
            Statement::Exit(label) => {
                self.left.insert(*label);
                false
            }
            Statement::Abandon => false,
            _ => true,
        })
    }
}
