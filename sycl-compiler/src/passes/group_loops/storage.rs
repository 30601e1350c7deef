//! Gives each work-item its own copy of what must outlive one loop over work-items.
//!
//! A variable becomes an array with an element for each lane. The lane is the innermost index, so that neighbouring
//! work-items' copies form a vector. A value is computed again if it is a short function of the lane, which keeps
//! it visible as one. Any other value waits in such an array.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::{Run, replace_items};
use crate::analysis::read_before_written_in;
use crate::ir::{
    Builder, Items, Op, Statement, Value, Variable, VariableInfo, rewrite, variables_in, walk,
    walk_mut,
};

/// The most operations that compute a value again, in a segment and in a loop over a run. A segment's copy mostly
/// runs once for each run.
const MAX_COST_IN_A_SEGMENT: usize = 256;
const MAX_COST_IN_A_RUN: usize = 4;

/// `expanded` has the arrays that already hold a copy for each work-item, and gets those that are added.
pub fn privatize(
    builder: &mut Builder,
    body: Vec<Statement>,
    run: Run,
    expanded: &mut HashSet<Variable>,
) -> Vec<Statement> {
    let mut lasting = lasting_variables(builder, &loops_in(&body));
    lasting.retain(|it| !expanded.contains(it));
    let body =
        replace_items(builder, body, |builder, items| with_own_copies(builder, items, &lasting));
    let loops = loops_in(&body);
    let unwritten = HashSet::<_>::from_iter(read_before_written_in(&builder.kernel, &body));
    let mut arrays = BTreeMap::new();
    for variable in lasting {
        let info = builder.kernel.variables[variable.0].clone();
        // An array of one element would count as a scalar.
        let array =
            builder.kernel.new_variable(info.scalar, info.name, (info.len * run.max_count).max(2));
        builder.kernel.variables[array.0].starts_zeroed =
            info.starts_zeroed && unwritten.contains(&variable);
        arrays.insert(variable, array);
    }
    let mut values = Values::of(builder, &loops, run);
    let mut imports =
        Vec::from_iter(loops.iter().map(|it| values.import_into(builder, it.items))).into_iter();
    let spills = values.spills;
    expanded.extend(arrays.values().chain(spills.values()));
    rewrite(body, &mut |statement| {
        let items = match statement {
            Statement::Items(items) => items,
            Statement::Map { array, count, function } => {
                return vec![Statement::Map { array: arrays[&array], count, function }];
            }
            other => return vec![other],
        };
        let (start, renamed) = imports.next().expect("the loops come in the same order");
        let (lane, lanes) = (items.id, builder.index(run.max_count));
        let rest = rewrite(items.body, &mut |mut statement| {
            statement
                .operands_mut()
                .into_iter()
                .for_each(|it| *it = *renamed.get(it).unwrap_or(it));
            builder.built(|builder| {
                if let Statement::Write { variable, index, .. }
                | Statement::Define { op: Op::Read { variable, index }, .. } = &mut statement
                    && let Some(&array) = arrays.get(variable)
                {
                    (*variable, *index) = (array, builder.multiply_add(*index, lanes, lane));
                }
                let spill = statement.result().and_then(|it| Some((*spills.get(&it)?, it)));
                builder.push(statement);
                spill.into_iter().for_each(|(array, value)| builder.write(array, lane, value));
            })
        });
        vec![Statement::Items(Items { body: [start, rest].concat(), ..items })]
    })
}

/// Adds the loop, with each `lasting` scalar read only at its start and written only at its end. A C compiler then
/// has one load and one store to vectorise, and no store under a mask.
fn with_own_copies(builder: &mut Builder, mut items: Items, lasting: &BTreeSet<Variable>) {
    let (mut copies, mut accesses, mut written) =
        (BTreeMap::new(), HashMap::<_, usize>::new(), BTreeSet::new());
    walk(&items.body, &mut |it| *accesses.entry(it.variable()).or_default() += 1);
    // A branch for one work-item must stay alone in its loop.
    let is_for_one = matches!(
        items.body[..],
        [.., Statement::Define { op: Op::Compare { .. }, .. }, Statement::If { .. }]
    );
    let ends = !items.body.last().is_some_and(Statement::is_terminator);
    walk_mut(&mut items.body, &mut |statement| {
        let is_write = matches!(statement, Statement::Write { .. });
        if let Statement::Write { variable, .. }
        | Statement::Define { op: Op::Read { variable, .. }, .. } = statement
            && let VariableInfo { scalar, name, len: 1, .. } = builder.kernel.variables[variable.0]
            && lasting.contains(variable)
            && accesses[&Some(*variable)] > 2
            && !is_for_one
            && ends
        {
            written.extend(is_write.then_some(*variable));
            *variable = *copies
                .entry(*variable)
                .or_insert_with(|| builder.kernel.new_variable(scalar, name, 1));
        }
    });
    let assign = |builder: &mut Builder, to, from| {
        let value = builder.get(from);
        builder.set(to, value);
    };
    items.body.extend(
        builder.built(|builder| written.iter().for_each(|it| assign(builder, *it, copies[it]))),
    );
    let needed = HashSet::<_>::from_iter(read_before_written_in(&builder.kernel, &items.body));
    copies.retain(|_, copy| needed.contains(copy));
    let start =
        builder.built(|builder| copies.iter().for_each(|(&it, &copy)| assign(builder, copy, it)));
    items.body.splice(..0, start);
    builder.push(Statement::Items(items));
}

struct Loop<'a> {
    items: &'a Items,
    /// Whether it is inside a loop of the kernel's own.
    repeats: bool,
}

fn loops_in(body: &[Statement]) -> Vec<Loop<'_>> {
    let mut loops = Vec::new();
    find_loops(body, false, &mut loops);
    loops
}

fn find_loops<'a>(body: &'a [Statement], repeats: bool, loops: &mut Vec<Loop<'a>>) {
    for statement in body {
        if let Statement::Items(items) = statement {
            loops.push(Loop { items, repeats });
            continue;
        }
        let repeats = repeats || matches!(statement, Statement::Loop { .. });
        statement.nested().into_iter().for_each(|nested| find_loops(nested, repeats, loops));
    }
}

/// The variables that the loops write, and that a work-item may read before it has written them in the same loop.
fn lasting_variables(builder: &Builder, loops: &[Loop<'_>]) -> BTreeSet<Variable> {
    let (mut written, mut lasting, mut seen) = (BTreeSet::new(), BTreeSet::new(), HashSet::new());
    for &Loop { items, repeats } in loops {
        let info = |variable: Variable| &builder.kernel.variables[variable.0];
        walk(&items.body, &mut |statement| written.extend(statement.written_variable()));
        lasting.extend(
            read_before_written_in(&builder.kernel, &items.body).filter(|&it| info(it).len == 1),
        );
        for array in variables_in(&items.body).into_iter().filter(|&it| info(it).len > 1) {
            if !seen.insert(array) || repeats || info(array).starts_zeroed {
                lasting.insert(array);
            }
        }
    }
    &written & &lasting
}

/// How a loop gets a value that an earlier loop defines.
#[derive(Clone, Copy)]
enum Origin<'a> {
    Lane,
    Computed { op: &'a Op, cost: usize },
    Spilled,
}

struct Values<'a> {
    origins: HashMap<Value, Origin<'a>>,
    spills: BTreeMap<Value, Variable>,
    lanes: usize,
}

impl<'a> Values<'a> {
    fn of(builder: &Builder, loops: &[Loop<'a>], run: Run) -> Self {
        let most = if run.is_whole_group { MAX_COST_IN_A_SEGMENT } else { MAX_COST_IN_A_RUN };
        let mut origins = HashMap::new();
        for Loop { items, .. } in loops {
            origins.insert(items.id, Origin::Lane);
            for (value, op) in items.body.iter().filter_map(|it| it.result().zip(it.op())) {
                let cost_of = |operand| match origins.get(&operand) {
                    None | Some(Origin::Lane) => Some(0),
                    Some(&Origin::Computed { cost, .. }) => Some(cost),
                    Some(Origin::Spilled) => None,
                };
                let is_arithmetic = matches!(
                    op,
                    Op::Unary { .. }
                        | Op::Binary { .. }
                        | Op::Compare { .. }
                        | Op::Select { .. }
                        | Op::Convert(_)
                );
                let cost = op.operands().into_iter().map(cost_of).sum::<Option<usize>>();
                let cost = cost.filter(|&it| {
                    it < most && is_arithmetic && !builder.scalar_of(value).is_float()
                });
                origins.insert(
                    value,
                    cost.map_or(Origin::Spilled, |it| Origin::Computed { op, cost: it + 1 }),
                );
            }
        }
        Self { origins, spills: BTreeMap::new(), lanes: run.max_count.max(2) }
    }

    /// The statements that give the loop the values of earlier loops, and the new name of each value.
    fn import_into(
        &mut self,
        builder: &mut Builder,
        items: &Items,
    ) -> (Vec<Statement>, HashMap<Value, Value>) {
        let own = HashSet::<_>::from_iter(items.body.iter().filter_map(Statement::result));
        let mut renamed = HashMap::new();
        let start = builder.built(|builder| {
            walk(&items.body, &mut |statement| {
                for operand in statement.operands().into_iter().filter(|it| !own.contains(it)) {
                    self.import(builder, operand, items.id, &mut renamed);
                }
            })
        });
        (start, renamed)
    }

    fn import(
        &mut self,
        builder: &mut Builder,
        value: Value,
        lane: Value,
        renamed: &mut HashMap<Value, Value>,
    ) -> Value {
        let (None, Some(&origin)) = (renamed.get(&value), self.origins.get(&value)) else {
            return *renamed.get(&value).unwrap_or(&value);
        };
        let info = builder.kernel.values[value.0];
        let copy = match origin {
            Origin::Lane => lane,
            Origin::Computed { op, .. } => {
                let op = op.with_operands(|it| Some(self.import(builder, it, lane, renamed)));
                builder.define(info.scalar, op.expect("each operand has a copy"))
            }
            Origin::Spilled => {
                let new = || builder.kernel.new_variable(info.scalar, info.name, self.lanes);
                let array = *self.spills.entry(value).or_insert_with(new);
                builder.read(array, lane)
            }
        };
        renamed.insert(value, copy);
        copy
    }
}
