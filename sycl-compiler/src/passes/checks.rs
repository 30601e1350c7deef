//! Makes checks cheap. A branch after each one would keep a compiler from overlapping loads, so those
//! of a straight run of code become one branch at its start.

use std::collections::HashSet;
use std::mem;

use super::jumps::thread_jumps;
use super::prune;
use crate::ir::{
    Address, BinaryOp, Copier, Kernel, Op, Region, Scalar, Statement, Value, contains, length,
};

/// Following constants through a kernel takes time that grows with the square of its size.
const MAX_STATEMENTS_TO_FOLLOW: usize = 4096;

pub fn gather_checks(kernel: &mut Kernel) {
    let has_a_loop = contains(&kernel.body, |it| matches!(it, Statement::Loop(_)));
    if has_a_loop && length(&kernel.body) <= MAX_STATEMENTS_TO_FOLLOW {
        let body = mem::take(&mut kernel.body);
        let body = thread_jumps(kernel, body);
        kernel.body = Copier::new(kernel, gains_by_unrolling).copy(&body, &[]);
        prune(kernel);
    }
    let body = mem::take(&mut kernel.body);
    kernel.body = gathered(kernel, body);
}

/// A short loop becomes a straight run, whose one check an outer loop need not repeat.
fn gains_by_unrolling(body: &[Statement]) -> bool {
    contains(body, |it| as_check(it).is_some())
        && !contains(body, |it| matches!(it, Statement::Barrier(_)))
}

/// The condition and the site of a statement that does nothing but fault.
fn as_check(statement: &Statement) -> Option<(Value, usize)> {
    let Statement::If { condition, then, otherwise } = statement else { return None };
    match (&then[..], &otherwise[..]) {
        ([Statement::Report(site), Statement::Abandon], []) => Some((*condition, *site)),
        _ => None,
    }
}

fn fault(site: usize) -> Vec<Statement> {
    vec![Statement::Report(site), Statement::Abandon]
}

fn when(condition: Value, then: Vec<Statement>) -> Statement {
    Statement::If { condition, then, otherwise: Vec::new() }
}

fn gathered(kernel: &mut Kernel, body: Vec<Statement>) -> Vec<Statement> {
    let mut run = Run::default();
    for statement in body {
        if let Some((condition, site)) = as_check(&statement) {
            if run.late_values.contains(&condition) {
                run.end(kernel);
            }
            run.checks.push((condition, site));
            continue;
        }
        match statement {
            Statement::Define(_, ref op) if run.can_go_early(kernel, op) => {
                run.done.push(statement)
            }
            Statement::Define(value, ref op) if !has_an_effect(op) => {
                run.late_values.insert(value);
                run.late.push(statement);
            }
            Statement::Write(variable, ..) => {
                run.late_variables.insert(variable.0);
                run.late.push(statement);
            }
            // Nothing outlives the group that a fault ends.
            Statement::Store(Address { region: Region::Local, .. }, ..) => run.late.push(statement),
            other => {
                run.end(kernel);
                run.done.push(other.map_nested(|nested| gathered(kernel, nested)));
            }
        }
    }
    run.end(kernel);
    run.done
}

fn has_an_effect(op: &Op) -> bool {
    matches!(op, Op::Atomic(..) | Op::Shuffle { .. } | Op::Any(_))
}

/// Statements since the last that a check cannot pass.
#[derive(Default)]
struct Run {
    /// All before the run, and then what it can compute before its checks.
    done: Vec<Statement>,
    /// Each condition with its site, in order.
    checks: Vec<(Value, usize)>,
    late: Vec<Statement>,
    late_values: HashSet<Value>,
    late_variables: HashSet<usize>,
}

impl Run {
    /// Whether it has a result even if an earlier check fails.
    fn can_go_early(&self, kernel: &Kernel, op: &Op) -> bool {
        let number = |value: Value| {
            let info = kernel.values[value.0];
            info.constant.map(|bits| info.scalar.integer_from_bits(bits))
        };
        let is_total = match *op {
            Op::Read(variable, index) => {
                let is_inside = kernel.variables[variable.0].len == 1 && number(index) == Some(0);
                is_inside && !self.late_variables.contains(&variable.0)
            }
            Op::Binary(BinaryOp::Div | BinaryOp::Rem, _, by) => number(by).is_some_and(|it| it > 0),
            Op::Binary(BinaryOp::Shl | BinaryOp::Shr, a, by) => {
                number(by).is_some_and(|it| (0..kernel.scalar_of(a).bits().into()).contains(&it))
            }
            Op::Convert(a) => !kernel.scalar_of(a).is_float(),
            Op::Position(_) | Op::Unary(..) | Op::Binary(..) | Op::Compare(..) | Op::Select(..) => {
                true
            }
            _ => false,
        };
        is_total && !op.operands().iter().any(|operand| self.late_values.contains(operand))
    }

    fn any(&mut self, kernel: &mut Kernel, checks: &[(Value, usize)]) -> Value {
        checks[1..].iter().fold(checks[0].0, |before, &(condition, _)| {
            let either = kernel.new_value(Scalar::Bool);
            self.done.push(Statement::Define(either, Op::Binary(BinaryOp::Or, before, condition)));
            either
        })
    }

    /// The fault that is reported is the one that came first in the source.
    fn end(&mut self, kernel: &mut Kernel) {
        let checks = mem::take(&mut self.checks);
        let by_site = checks.chunk_by(|a, b| a.1 == b.1);
        let sites = Vec::from_iter(by_site.map(|same| (self.any(kernel, same), same[0].1)));
        if let Some((last, earlier)) = sites.split_last() {
            let earlier = earlier.iter().map(|&(condition, site)| when(condition, fault(site)));
            let any = self.any(kernel, &sites);
            self.done.push(when(any, earlier.chain(fault(last.1)).collect()));
        }
        self.done.append(&mut self.late);
        self.late_values.clear();
        self.late_variables.clear();
    }
}
