//! Makes checks cheap. A *check* is a branch that does nothing but fault, such as a bounds check.
//!
//! A branch before each load would keep a driver's compiler from overlapping the loads. So in a straight *run*
//! of code this pass computes the checks' conditions first, tests them all with one branch, and then does
//! the rest. A run ends at control flow, and at any effect that must have happened if a later check fails.

use std::collections::HashSet;
use std::mem;

use crate::ir::{BinaryOp, Kernel, Op, Region, Scalar, Statement, Value, Variable};

pub fn gather_checks(kernel: &mut Kernel) {
    kernel.rebuild(|builder, body| gathered(&mut builder.kernel, body));
}

#[derive(Clone, Copy)]
pub(super) struct Check {
    /// The condition under which the work-item faults.
    pub fails: Value,
    pub site: usize,
}

impl Check {
    pub fn of(statement: &Statement) -> Option<Self> {
        let Statement::If { condition: fails, .. } = *statement else { return None };
        match statement.nested() {
            [&[Statement::Report { site }, Statement::Abandon], []] => Some(Self { fails, site }),
            _ => None,
        }
    }

    pub fn fault(self) -> Vec<Statement> {
        vec![Statement::Report { site: self.site }, Statement::Abandon]
    }
}

fn gathered(kernel: &mut Kernel, body: Vec<Statement>) -> Vec<Statement> {
    let mut run = Run::default();
    for statement in body {
        match statement {
            _ if let Some(check) = Check::of(&statement) => {
                // A condition that must wait for the earlier checks starts a new run.
                if run.late_values.contains(&check.fails) {
                    run.end(kernel);
                }
                run.checks.push(check);
            }
            Statement::Define { ref op, .. } if run.can_go_early(kernel, op) => {
                run.done.push(statement)
            }
            Statement::Define { value, ref op } if !op.has_effect() => {
                run.late_values.insert(value);
                run.late.push(statement);
            }
            Statement::Write { variable, .. } => {
                run.late_variables.insert(variable);
                run.late.push(statement);
            }
            // A store to local memory need not end the run. If a later check fails the store is skipped, but
            // the fault ends the whole group, so no work-item needs the stored value.
            Statement::Store { address, .. } if address.region == Region::Local => {
                run.late.push(statement)
            }
            other => {
                run.end(kernel);
                run.done.push(other.map_nested(|nested| gathered(kernel, nested)));
            }
        }
    }
    run.end(kernel);
    run.done
}

/// The output so far, and the current run.
#[derive(Default)]
struct Run {
    /// The finished output: everything before the run, and then the run's statements that may go before its
    /// checks.
    done: Vec<Statement>,
    /// The run's checks, in source order.
    checks: Vec<Check>,
    /// The run's statements that must wait for its checks, and what they define and write.
    late: Vec<Statement>,
    late_values: HashSet<Value>,
    late_variables: HashSet<Variable>,
}

impl Run {
    /// Whether `op` may move before the run's checks. It must be defined even if one of them fails, and must
    /// need nothing from a late statement.
    fn can_go_early(&self, kernel: &Kernel, op: &Op) -> bool {
        let is_late =
            matches!(op, Op::Read { variable, .. } if self.late_variables.contains(variable));
        kernel.is_always_defined(op)
            && !is_late
            && !op.operands().iter().any(|operand| self.late_values.contains(operand))
    }

    /// One check that fails if any of `checks` does. It has the site of the first.
    fn any(&mut self, kernel: &mut Kernel, checks: &[Check]) -> Check {
        checks[1..].iter().fold(checks[0], |before, next| {
            let value = kernel.new_value(Scalar::Bool);
            let op = Op::Binary { op: BinaryOp::Or, left: before.fails, right: next.fails };
            self.done.push(Statement::Define { value, op });
            Check { fails: value, ..before }
        })
    }

    /// Adds the run's one branch, and then its late statements. Inside the branch the checks are told apart
    /// in source order, so that the fault which is reported is still the first.
    fn end(&mut self, kernel: &mut Kernel) {
        let checks = mem::take(&mut self.checks);
        let by_site = checks.chunk_by(|a, b| a.site == b.site);
        let sites = Vec::from_iter(by_site.map(|same| self.any(kernel, same)));
        if let Some((last, earlier)) = sites.split_last() {
            let earlier = earlier.iter().map(|check| Statement::when(check.fails, check.fault()));
            let any = self.any(kernel, &sites);
            self.done.push(Statement::when(any.fails, earlier.chain(last.fault()).collect()));
        }
        self.done.append(&mut self.late);
        self.late_values.clear();
        self.late_variables.clear();
    }
}
