//! Decides which loops are unrolled, by running their counters ahead.
//!
//! A driver's compiler unrolls too, but by rules of its own and after our other passes. So a loop is unrolled
//! here if that puts a private array in registers, or lets its checks or its accesses be combined. Budgets
//! keep the time to compile in proportion to the source.

use std::collections::HashMap;

use super::Simplifier;
use crate::ir::{
    BinaryOp, Kernel, Op, Position, Region, Statement, Unroll, Value, Variable, contains, has_loop,
    has_op, length, walk,
};

/// The most statements that unrolling adds to one kernel, and that it makes of one loop.
const KERNEL_BUDGET: usize = 8192;
const LOOP_BUDGET: usize = 1536;

/// A loop that would become up to this many statements is left for the driver's compiler to unroll, with a
/// hint that it should. The hints of one kernel share this budget.
const HINT_BUDGET: usize = 32 << 10;

/// The most iterations that are unrolled for the sake of accesses to memory.
const MAX_TRIPS: usize = 32;

/// The most iterations of a loop around others, each copy of which a driver's compiler may unroll in turn.
const MAX_OUTER_TRIPS: usize = 8;

/// The most elements of a private array that could live in registers.
const MAX_REGISTERS: usize = 128;

/// The loops that one round may unroll.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Loops {
    Innermost,
    /// Those around loops that could not be unrolled, whose bounds may become constants in the copies.
    Outer,
}

pub(super) struct Budget {
    pub loops: Loops,
    /// What is left of [`KERNEL_BUDGET`]. Loops with a hint draw on it too, and may overdraw it.
    pub statements: isize,
    hinted_statements: usize,
}

impl Budget {
    pub fn new() -> Self {
        Self {
            loops: Loops::Innermost,
            statements: KERNEL_BUDGET as isize,
            hinted_statements: HINT_BUDGET,
        }
    }
}

fn is_candidate(body: &[Statement], unroll: Unroll, loops: Loops) -> bool {
    !matches!(unroll, Unroll::By(_)) && has_loop(body) == (loops == Loops::Outer)
}

pub(super) fn has_candidates(body: &[Statement], loops: Loops) -> bool {
    contains(
        body,
        |it| matches!(*it, Statement::Loop { ref body, unroll } if is_candidate(body, unroll, loops)),
    )
}

impl Simplifier<'_> {
    /// How many copies of its body replace a loop, or zero if it stays, and the hint that it then has.
    pub(super) fn plan_unrolling(&mut self, body: &[Statement], unroll: Unroll) -> (usize, Unroll) {
        let stays = (0, unroll);
        if !self.budget.as_ref().is_some_and(|it| is_candidate(body, unroll, it.loops)) {
            return stays;
        }
        let each = length(body).max(1);
        let Some(Run { trips, indexes_an_array }) = self.run_ahead(body, HINT_BUDGET / each) else {
            return stays;
        };
        let (statements, is_innermost) = (trips * each, !has_loop(body));
        let uses_memory = contains(body, |it| {
            matches!(it, Statement::Store { .. } | Statement::Report { .. })
                || matches!(it.op(), Some(Op::Load(_)))
        });
        let reads_a_tile =
            has_op(body, |op| matches!(op, Op::Load(at) if at.region == Region::Local));
        let has_barrier = contains(body, |it| matches!(it, Statement::Barrier { .. }));
        let gains =
            indexes_an_array || uses_memory && trips <= MAX_TRIPS && is_innermost && !has_barrier;
        let budget = self.budget.as_mut().expect("only a round with a budget has candidates");
        let is_due = match unroll {
            Unroll::Fully => statements <= LOOP_BUDGET,
            _ => {
                (gains || trips <= 1)
                    && (is_innermost || trips <= MAX_OUTER_TRIPS)
                    && statements <= LOOP_BUDGET
                    && statements as isize <= budget.statements
            }
        };
        if is_due {
            budget.statements -= statements as isize + 1;
            // One more copy holds the test that ends the loop. If the counter starts at an id, only the range
            // analysis will see that it does, so the loop stays behind the copies until then.
            (trips + 1, Unroll::By(1))
        } else if (indexes_an_array || gains && reads_a_tile)
            && is_innermost
            && unroll == Unroll::Auto
            && statements <= budget.hinted_statements
        {
            budget.hinted_statements -= statements;
            (0, Unroll::Fully)
        } else {
            stays
        }
    }

    /// Whether a value of the copy is the work-item's id in its group or its sub-group, or one of its coordinates.
    fn is_an_id(&self, mut value: Value) -> bool {
        loop {
            value = match self.definition(value) {
                Some(Op::Position(Position::InGroup | Position::InSubGroup)) => return true,
                Some(&Op::Convert(from)) if !self.kernel.scalar_of(value).is_float() => from,
                Some(&Op::Binary { op: BinaryOp::Div | BinaryOp::Rem, left, .. }) => left,
                _ => return false,
            }
        }
    }

    /// Runs a loop on constants alone. It is `None` unless the loop surely ends within `most` iterations.
    fn run_ahead(&mut self, body: &[Statement], most: usize) -> Option<Run> {
        let (mut variables, mut values) = (HashMap::new(), HashMap::new());
        let mut used = (Vec::new(), Vec::new());
        walk(body, &mut |statement| {
            used.0.extend(statement.variable());
            used.1.extend(statement.operands());
            values.extend(statement.result().map(|it| (it, None)));
        });
        let constant = |this: &Self, it: Value| this.kernel.known_bits(it).map(|_| it);
        let mut starts_at_an_id = false;
        for variable in used.0 {
            if self.kernel.variables[variable.0].len == 1 && !self.is_opaque[variable.0] {
                let held = self.known.get(self.known.element(variable, 0));
                let mut first = held.and_then(|it| constant(self, it));
                // A group shares out a tile by `(id..len).step_by(size)`, and the first id has the most steps.
                if held.is_some_and(|it| self.is_an_id(it)) {
                    first = Some(self.kernel.constant(self.kernel.variables[variable.0].scalar, 0));
                    starts_at_an_id = true;
                }
                variables.insert(variable, first);
            }
        }
        for value in used.1 {
            values.entry(value).or_insert_with(|| {
                let copy = self.copy_of(value);
                constant(self, copy)
            });
        }
        let mut ahead = Ahead { kernel: self.kernel, values, variables, indexes_an_array: false };
        for trips in 0..=most {
            match ahead.iteration(body) {
                Progress::Ends => {
                    return Some(Run {
                        trips,
                        indexes_an_array: ahead.indexes_an_array && !starts_at_an_id,
                    });
                }
                Progress::Repeats => {}
                Progress::Unknown => break,
            }
        }
        None
    }
}

struct Run {
    /// The iterations before the one that surely leaves the loop.
    trips: usize,
    /// Whether unrolling gives a constant index to a private array that could live in registers.
    indexes_an_array: bool,
}

enum Progress {
    Ends,
    /// The iteration passed a test that could have ended the loop, and whose condition was a constant.
    Repeats,
    Unknown,
}

/// The constant, if any, that each value and each variable of one element has in an iteration.
struct Ahead<'a> {
    kernel: &'a mut Kernel,
    values: HashMap<Value, Option<Value>>,
    variables: HashMap<Variable, Option<Value>>,
    indexes_an_array: bool,
}

impl Ahead<'_> {
    fn iteration(&mut self, body: &[Statement]) -> Progress {
        let mut progress = Progress::Unknown;
        for statement in body {
            match *statement {
                Statement::If { condition, ref then, .. }
                    if let [.., Statement::Exit { .. }] = then[..]
                        && let Some(known) = self.values[&condition] =>
                {
                    if self.kernel.known_bits(known) != Some(0) {
                        return Progress::Ends;
                    }
                    progress = Progress::Repeats;
                    walk(statement.nested()[1], &mut |it| self.statement(it, false));
                }
                _ => {
                    self.statement(statement, true);
                    for nested in statement.nested() {
                        // An inner loop may read what it writes later.
                        if has_loop(std::slice::from_ref(statement)) {
                            walk(nested, &mut |it| self.forget(it));
                        }
                        walk(nested, &mut |it| self.statement(it, false));
                    }
                }
            }
        }
        progress
    }

    fn forget(&mut self, statement: &Statement) {
        if let Some(held) = statement.written_variable().and_then(|it| self.variables.get_mut(&it))
        {
            *held = None;
        }
    }

    /// Runs a statement without its nested lists. `is_certain` says that every iteration runs it.
    fn statement(&mut self, statement: &Statement, is_certain: bool) {
        if let Statement::Write { variable, index, .. }
        | Statement::Define { op: Op::Read { variable, index }, .. } = *statement
        {
            let info = &self.kernel.variables[variable.0];
            self.indexes_an_array |= (2..=MAX_REGISTERS).contains(&info.len)
                && info.table.is_none()
                && self.kernel.known_bits(index).is_none()
                && self.values[&index].is_some();
        }
        match *statement {
            Statement::Write { variable, value, .. } if is_certain => {
                self.variables.entry(variable).and_modify(|held| *held = self.values[&value]);
            }
            Statement::Define { value, ref op } => {
                let result = self.result(value, op);
                self.values.insert(value, result);
            }
            _ => self.forget(statement),
        }
    }

    fn result(&mut self, value: Value, op: &Op) -> Option<Value> {
        if let Op::Read { variable, .. } = *op
            && let Some(&held) = self.variables.get(&variable)
        {
            return held;
        }
        let op = op.with_operands(|operand| self.values[&operand])?;
        self.kernel.fold(self.kernel.scalar_of(value), &op)
    }
}
