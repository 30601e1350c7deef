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
    // Such a kernel ends with the test for whether the work-item is inside the range.
    let item = match kernel.body.last() {
        Some(Statement::If { then, .. }) if is_plain => &then[..],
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
        let mut paths =
            Paths { kernel, region, size: param.element_size(), left: BTreeSet::new(), ends: false };
        param.kind() == ParamKind::ElementMut && !is_read && !paths.pass(item) && !paths.ends
    });
    params.collect()
}

/// Follows the paths on which the element has not been stored yet.
struct Paths<'a> {
    kernel: &'a Kernel,
    region: Region,
    size: usize,
    /// The blocks that one leaves.
    left: BTreeSet<Label>,
    /// Whether one ends the work-item.
    ends: bool,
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
            Statement::Return | Statement::Abandon => {
                self.ends = true;
                false
            }
            _ => true,
        })
    }
}
