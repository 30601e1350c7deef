//! Separates the statements that run once for a run of work-items from those that run for each.
//!
//! The first kind compute with the values of the run's first work-item. The second kind are gathered into as few
//! loops as possible, in which a value with a stride is that first value plus a multiple of the *lane*, the
//! work-item's place in the run. So a statement of the first kind moves ahead of the loop that is being gathered,
//! unless it depends on that loop.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::slice;

use super::Run;
use super::patterns::{as_bounds_test, can_jump_away, is_check, is_for_one};
use super::strides::Strides;
use crate::analysis::{Escapes, Jump};
use crate::ir::{Address, BinaryOp, Builder, Comparison, Items, Mapping, Op, Region, Scalar};
use crate::ir::{Statement, Value, Variable, rewrite, walk};
use crate::passes::carry::PendingJump;

/// The statements that do for the `run` what `body` does for each of its work-items.
pub fn split(
    builder: &mut Builder,
    body: &[Statement],
    strides: &Strides,
    run: Run,
) -> Vec<Statement> {
    let variable = builder.kernel.new_variable(Scalar::U32, Some("jump"), 1);
    let buffers = builder.kernel.buffers.iter().enumerate();
    let mut written_buffers =
        HashSet::from_iter(buffers.filter(|it| it.1.is_shared).map(|it| it.0));
    walk(body, &mut |statement| {
        if let Statement::Store {
            address: Address { region: Region::Global(buffer), .. }, ..
        } = *statement
        {
            written_buffers.insert(buffer);
        }
        for access in statement.foreign_accesses().iter().filter(|it| it.is_mutable) {
            written_buffers.extend(if let Region::Global(it) = access.region {
                Some(it)
            } else {
                None
            });
        }
    });
    let mut splitter = Splitter {
        builder,
        written_buffers,
        strides,
        run,
        firsts: [(run.id, run.start)].into(),
        comparisons: HashMap::new(),
        pending: PendingJump { variable, jumps: Vec::new() },
    };
    splitter.list(body, &[Jump::Return], &mut BTreeSet::new())
}

struct Splitter<'a> {
    builder: &'a mut Builder,
    strides: &'a Strides,
    run: Run,
    written_buffers: HashSet<usize>,
    /// For each value that is computed once, the value of the run's first work-item.
    firsts: HashMap<Value, Value>,
    /// The comparisons that are made for each work-item.
    comparisons: HashMap<Value, Op>,
    /// The jump that a work-item has taken out of an earlier loop over the run.
    pending: PendingJump,
}

/// The statements for the next loop over the run, with what keeps others from moving ahead of them.
#[derive(Default)]
struct Gathered {
    body: Vec<Statement>,
    can_fault: bool,
    writes_local: bool,
    /// Whether they write global memory, or order accesses to it.
    writes_global: bool,
    variables: HashSet<Variable>,
}

impl Gathered {
    fn push(&mut self, statement: Statement) {
        walk(slice::from_ref(&statement), &mut |it| {
            self.variables.extend(it.variable());
            match *it {
                Statement::Store { address, .. }
                | Statement::Define { op: Op::Atomic { address, .. }, .. } => {
                    self.writes_local |= address.region == Region::Local;
                    self.writes_global |= address.region != Region::Local;
                }
                Statement::Fence => self.writes_global = true,
                Statement::Define { op: Op::CallForeign(ref call), .. } => {
                    self.writes_global |= call.is_observable();
                }
                Statement::Abandon => self.can_fault = true,
                _ => {}
            }
        });
        self.body.push(statement);
    }

    /// Whether a fault must wait for these statements. It must not hide an earlier fault, or an earlier result.
    fn precedes_a_fault(&self) -> bool {
        self.can_fault || self.writes_global
    }
}

impl Splitter<'_> {
    /// `ends` are the jumps that lead to the same place as the list's end does. Any other jump that only some
    /// work-items take out of the list is left pending, and is added to `deferred`.
    fn list(
        &mut self,
        body: &[Statement],
        ends: &[Jump],
        deferred: &mut BTreeSet<Jump>,
    ) -> Vec<Statement> {
        let (mut done, mut gathered) = (Vec::new(), Gathered::default());
        for (index, statement) in body.iter().enumerate() {
            let after = &body[index + 1..];
            if let Some(check) = self.as_one_check(statement) {
                self.flush_if(gathered.precedes_a_fault(), &mut gathered, &mut done);
                done.extend(check);
            } else if self.strides.is_shared(statement) {
                self.flush_if(true, &mut gathered, &mut done);
                let mut ends_inside = match statement {
                    Statement::If { .. } | Statement::Block { .. } if after.is_empty() => {
                        ends.to_vec()
                    }
                    _ => Vec::new(),
                };
                if let Statement::Block { label, .. } = *statement {
                    ends_inside.push(Jump::Exit(label));
                }
                let mut taken = BTreeSet::new();
                let [first, second] =
                    statement.nested().map(|it| self.list(it, &ends_inside, &mut taken));
                done.push(self.for_the_first(statement).with_nested(first, second));
                if !taken.is_empty() {
                    let rest = [self.resume(taken), after.to_vec()].concat();
                    gathered.push(self.confine(rest, ends, deferred));
                    break;
                }
            } else if let Some(must_wait) = self.runs_once(statement, &gathered) {
                self.flush_if(must_wait, &mut gathered, &mut done);
                done.extend(self.once(statement));
            } else if can_jump_away(statement) {
                gathered.push(self.confine(body[index..].to_vec(), ends, deferred));
                break;
            } else {
                self.gather(statement, &mut gathered, &mut done);
            }
        }
        self.flush_if(true, &mut gathered, &mut done);
        done
    }

    /// One check for the whole run, if the statement is a check that allows it.
    fn as_one_check(&mut self, statement: &Statement) -> Option<Vec<Statement>> {
        let (Statement::If { condition, then, .. }, true) = (statement, is_check(statement)) else {
            return None;
        };
        if self.strides.is_shared(statement) {
            return Some(vec![Statement::when(self.first(*condition), then.clone())]);
        }
        let (index, len) = as_bounds_test(&self.builder.kernel, self.comparisons.get(condition)?)?;
        ([index, len].map(|it| self.strides.of_value(it)) == [Some(1), Some(0)]).then_some(())?;
        let (index, len, count) = (self.first(index), self.first(len), self.run.count);
        Some(self.builder.built(|builder| {
            let starts_outside = builder.compare(Comparison::Ge, index, len);
            let room = builder.binary(BinaryOp::Sub, len, index);
            let room = builder.convert(room, Scalar::U64);
            let ends_outside = builder.compare(Comparison::Lt, room, count);
            let fails = builder.binary(BinaryOp::Or, starts_outside, ends_outside);
            builder.push(Statement::when(fails, then.clone()));
        }))
    }

    /// If the statement runs once, whether it must wait for the `gathered` ones.
    fn runs_once(&self, statement: &Statement, gathered: &Gathered) -> Option<bool> {
        let kernel = &self.builder.kernel;
        match *statement {
            Statement::Define { value, ref op } => self.strides.of_value(value).map(|_| {
                let is_written = match *op {
                    Op::Load(Address { region: Region::Local, .. }) => gathered.writes_local,
                    Op::Load(Address { region: Region::Global(buffer), .. }) => {
                        gathered.writes_global && self.written_buffers.contains(&buffer)
                    }
                    _ => false,
                };
                is_written || gathered.can_fault && !kernel.is_always_defined(op)
            }),
            Statement::Write { variable, .. } => self.strides.of_variable(variable).map(|_| {
                let is_array = kernel.variables[variable.0].len > 1;
                gathered.variables.contains(&variable) || is_array && gathered.can_fault
            }),
            Statement::Barrier { .. } | Statement::Report { .. } => Some(true),
            Statement::Exit { .. } | Statement::Return | Statement::Abandon => Some(true),
            _ => None,
        }
    }

    fn once(&mut self, statement: &Statement) -> Option<Statement> {
        let statement = self.for_the_first(statement);
        let Statement::Define { value, ref op } = statement else {
            let is_done = self.run.is_whole_group && matches!(statement, Statement::Barrier { .. });
            return (!is_done).then_some(statement);
        };
        let folded = self.builder.kernel.fold(self.builder.scalar_of(value), op);
        self.firsts.insert(value, folded.unwrap_or(value));
        folded.is_none().then_some(statement)
    }

    fn first(&self, value: Value) -> Value {
        *self.firsts.get(&value).unwrap_or(&value)
    }

    /// The statement as the run's first work-item has it, without its nested lists.
    fn for_the_first(&self, statement: &Statement) -> Statement {
        let mut copy = statement.without_nested();
        copy.operands_mut().into_iter().for_each(|operand| *operand = self.first(*operand));
        copy
    }

    /// Adds a statement that runs for each work-item. A call of the math library may become a `Map`, since it
    /// would keep the statements around it from being vectorised.
    fn gather(
        &mut self,
        statement: &Statement,
        gathered: &mut Gathered,
        done: &mut Vec<Statement>,
    ) {
        let Statement::Define { value, ref op } = *statement else {
            let test = is_for_one(statement, |it| self.comparisons.get(&it));
            let strides =
                test.map(|(left, right)| [left, right].map(|it| self.strides.of_value(it)));
            return match (statement, strides) {
                // In a loop of its own, with its own copy of the test, such a branch needs no loop in the end.
                (
                    Statement::If { condition, then, .. },
                    Some([Some(1), Some(0)] | [Some(0), Some(1)]),
                ) if !self.run.is_whole_group => {
                    self.flush_if(true, gathered, done);
                    let (value, op) = (
                        self.builder.kernel.value_like(*condition),
                        self.comparisons[condition].clone(),
                    );
                    gathered.push(Statement::Define { value, op });
                    gathered.push(Statement::when(value, then.clone()));
                    self.flush_if(true, gathered, done);
                }
                _ => gathered.push(statement.clone()),
            };
        };
        self.comparisons.extend(matches!(op, Op::Compare { .. }).then(|| (value, op.clone())));
        let (scalar, builder) = (self.builder.scalar_of(value), &mut *self.builder);
        let function = match *op {
            Op::Call { intrinsic, ref operands }
                if operands.len() == 1 && intrinsic.on_the_host().is_some() =>
            {
                Some(Mapping::Function(intrinsic))
            }
            Op::ConvertHalf(_) if scalar.is_float() => Some(Mapping::WidenHalf),
            Op::ConvertHalf(_) => Some(Mapping::NarrowHalf),
            _ => None,
        };
        let Some(function) = function.filter(|&it| (self.run.is_mapped)(it)) else {
            return gathered.push(statement.clone());
        };
        let element = if scalar.is_float() { scalar } else { Scalar::F32 };
        let array = builder.kernel.new_variable(element, None, 1);
        let before = builder.built(|builder| {
            let mut operand = op.operands()[0];
            if function == Mapping::WidenHalf {
                operand = builder.reinterpret(operand, element);
            }
            builder.set(array, operand);
        });
        let after = builder.built(|builder| {
            let mut result = builder.get(array);
            if function == Mapping::NarrowHalf {
                result = builder.to_bits(result, scalar);
            }
            builder.push(Statement::Define { value, op: Op::Convert(result) });
        });
        before.into_iter().for_each(|it| gathered.push(it));
        self.flush_if(true, gathered, done);
        done.push(Statement::Map { array, count: self.run.count, function });
        after.into_iter().for_each(|it| gathered.push(it));
    }

    /// The statements that make each work-item take its pending jump, which is one of these.
    fn resume(&mut self, jumps: BTreeSet<Jump>) -> Vec<Statement> {
        let Self { builder, pending, .. } = self;
        builder.built(|builder| {
            for jump in jumps {
                let is_pending = pending.is(builder, jump);
                builder.when(is_pending, |builder| {
                    builder.set_to(pending.variable, 0);
                    builder.push(jump.statement());
                });
            }
        })
    }

    /// The rest of a list as one block that no jump leaves.
    fn confine(
        &mut self,
        rest: Vec<Statement>,
        ends: &[Jump],
        deferred: &mut BTreeSet<Jump>,
    ) -> Statement {
        let (escapes, label) = (Escapes::of(&rest), self.builder.kernel.new_label());
        let body = rewrite(rest, &mut |statement| match escapes.by(&statement) {
            None | Some(Jump::Abandon) => vec![statement],
            Some(jump) if ends.contains(&jump) => vec![Statement::Exit { label }],
            Some(jump) => {
                deferred.insert(jump);
                self.pending.defer(&mut self.builder.kernel, jump, label)
            }
        });
        Statement::Block { label, body }
    }

    /// Adds the loop over the gathered statements to `done`, if that `is_due`.
    fn flush_if(&mut self, is_due: bool, gathered: &mut Gathered, done: &mut Vec<Statement>) {
        if !is_due || gathered.body.is_empty() {
            return;
        }
        let Self { builder, strides, firsts, run, .. } = self;
        let (lane, mut own) = (builder.kernel.new_value(Scalar::U64), HashMap::new());
        let at_lane = |builder: &mut Builder, first: Value, stride: u64| {
            let scalar = builder.scalar_of(first);
            let (lane, stride) = (builder.convert(lane, scalar), builder.constant(scalar, stride));
            builder.multiply_add(lane, stride, first)
        };
        let mut start = Vec::new();
        let body = rewrite(std::mem::take(gathered).body, &mut |mut statement| {
            for operand in statement.operands_mut() {
                let Some(&first) = firsts.get(operand) else { continue };
                *operand = *own.entry(*operand).or_insert_with(|| {
                    let mut value = first;
                    if let Some(stride @ 1..) = strides.of_value(*operand) {
                        start.extend(
                            builder.built(|builder| value = at_lane(builder, first, stride)),
                        );
                    }
                    value
                });
            }
            match statement {
                Statement::Define { value, op: Op::Read { variable, .. } }
                    if let Some(stride @ 1..) = strides.of_variable(variable) =>
                {
                    builder.built(|builder| {
                        let first = builder.get(variable);
                        let op = Op::Convert(at_lane(builder, first, stride));
                        builder.push(Statement::Define { value, op });
                    })
                }
                other => vec![other],
            }
        });
        let (count, body) = (run.count, [start, body].concat());
        done.push(Statement::Items(Items { id: lane, count, columns: count, groups: None, body }));
    }
}
