//! Lets a GPU have the loads of several iterations in flight, in short loops whose length is not a constant. Such a
//! loop otherwise waits for memory once or twice in every iteration.
//!
//! A loop with no check only needs a hint to the driver's compiler. That compiler will not move a load past a
//! check, though. So a loop that still has checks, as one that gathers does, is unrolled here, and its checks are
//! taken out of the way of its loads. Each load runs only if its iteration exists and no check has failed before
//! it there, and otherwise gives zero. After the copies, one branch reports the first check that failed. That is
//! right only if the loop stores nothing, so that nobody can see what ran after the failure.
//!
//! An iteration may also rely on an earlier one's check, as it does after `rest = &rest[4..]`. So its loads wait for
//! the earlier checks too, apart from those of gathers, whose loads they are meant to overlap.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::RangeInclusive;

use super::checks::Check;
use crate::ir::{
    Address, BinaryOp, Builder, Comparison, Kernel, Op, Region, Statement, Unroll, Value, Variable,
};
use crate::ir::{contains, count, length, rewrite};

/// The copies of a loop that is unrolled here. More would need so many registers that fewer work-items were
/// resident. A loop that steps by one needs fewer, since it mostly loads what is in the cache already.
const COPIES: u32 = 3;
const UNIT_STEP_COPIES: u32 = 2;

/// A hint asks for two, since a driver's compiler runs what is left over one by one, and short loops are common.
const HINTED_COPIES: u32 = 2;

/// The statements of a loop that gets a hint. A driver's compiler unrolls a shorter one further by itself.
const HINTED: RangeInclusive<usize> = 48..=256;

/// The most statements of a loop that is unrolled here.
const MAX_UNROLLED: usize = 48;

/// The most scalars that an iteration may load. With more it has enough in flight, and copies would need too many
/// registers.
const MAX_LOADS: usize = 32;

/// The most loops of one kernel that are changed, which bounds the time that it takes to compile.
const MAX_LOOPS: usize = 16;

pub fn overlap_loads(kernel: &mut Kernel) {
    let mut changed = 0;
    kernel.rebuild(|builder, body| {
        rewrite(body, &mut |mut statement| {
            if let Statement::Loop { body, unroll: unroll @ Unroll::Auto } = &mut statement
                && changed < MAX_LOOPS
                && let Some(test) = exit_test(body)
                && (1..=MAX_LOADS).contains(&count(body, is_global_load))
            {
                if !contains(body, |it| Check::of(it).is_some()) {
                    if HINTED.contains(&length(body)) {
                        (*unroll, changed) = (Unroll::By(HINTED_COPIES), changed + 1);
                    }
                } else if can_defer_checks(&builder.kernel, body, test) {
                    (*body, *unroll, changed) =
                        (unrolled(builder, body, test), Unroll::By(1), changed + 1);
                }
            }
            vec![statement]
        })
    });
}

fn is_global_load(statement: &Statement) -> bool {
    matches!(statement.op(), Some(Op::Load(Address { region: Region::Global(_), .. })))
}

/// The position of the branch that ends the loop, if that comes before all loads, no other jump leaves the loop,
/// and the loop has no inner loop and no effect but stores.
fn exit_test(body: &[Statement]) -> Option<usize> {
    let at = body.iter().position(|it| it.result().is_none() || is_global_load(it))?;
    let is_test = matches!(body[at].nested(), [[.., Statement::Exit { .. }], []])
        && matches!(body[at], Statement::If { .. });
    let is_unsuited = |it: &Statement| match it {
        Statement::Define { op, .. } => op.has_effect(),
        other => matches!(
            other,
            Statement::Loop { .. }
                | Statement::Exit { .. }
                | Statement::Return
                | Statement::Barrier { .. }
                | Statement::Fence
        ),
    };
    (is_test && !contains(&body[at + 1..], is_unsuited)).then_some(at)
}

/// Whether all but the loop's exit `test` is checks, operations, and writes of single variables.
fn can_defer_checks(kernel: &Kernel, body: &[Statement], test: usize) -> bool {
    let is_a_sum = |variable| kernel.sums.iter().any(|sum| sum.recent == variable);
    let suits = |(at, statement): (usize, &Statement)| match *statement {
        _ if statement.variable().is_some_and(is_a_sum) => false,
        Statement::Define { ref op, .. } => !op.has_effect(),
        Statement::Write { variable, .. } => kernel.variables[variable.0].len == 1,
        _ => at == test || Check::of(statement).is_some(),
    };
    if length(body) > MAX_UNROLLED || !body.iter().enumerate().all(suits) {
        return false;
    }
    // No later iteration waits for a check of what was loaded, so that must be one on which it cannot rely.
    let loaded = loaded_values(kernel, body);
    let mut checks = body.iter().filter_map(Check::of);
    let may_be_relied_on = |it| kernel.may_rely_on_any_check || !is_of_a_gather(kernel, body, it);
    if checks.any(|it| loaded.contains(&it.fails) && may_be_relied_on(it)) {
        return false;
    }
    // After a failed check a result is garbage. It must not decide whether a later iteration exists, or reach an
    // operation there that is only defined for the numbers that it would have had.
    let garbage = dependents(body, &results(kernel, body), |_| false);
    let is_exposed = |it: &Statement| it.operands().iter().any(|operand| garbage.contains(operand));
    !is_exposed(&body[test])
        && !body.iter().any(|it| may_be_undefined(kernel, it) && is_exposed(it))
}

/// Whether the check compares a number, just as it was loaded, with the length of a whole buffer. That number may be
/// zero, so passing vouches for no other element than the first, and for no slice that a later iteration reads.
fn is_of_a_gather(kernel: &Kernel, body: &[Statement], check: Check) -> bool {
    let definition = |value| body.iter().find(|it| it.result() == Some(value))?.op();
    let Some(&Op::Compare { comparison: Comparison::Ge, left: mut index, right }) =
        definition(check.fails)
    else {
        return false;
    };
    while let Some(&Op::Convert(from)) = definition(index) {
        index = from;
    }
    matches!(definition(index), Some(Op::Load(_)))
        && kernel.buffers.iter().any(|it| it.len == Some(right))
}

/// The values that depend on an operation that may be undefined, in their own iteration or an earlier one.
fn loaded_values(kernel: &Kernel, body: &[Statement]) -> BTreeSet<Value> {
    dependents(body, &results(kernel, body), |it| may_be_undefined(kernel, it))
}

/// Whether the statement is an operation that is defined only for some operands, as a load is.
fn may_be_undefined(kernel: &Kernel, statement: &Statement) -> bool {
    let Statement::Define { value, ref op } = *statement else { return false };
    let is_of_floats = kernel.scalar_of(value).is_float()
        && matches!(op, Op::Binary { .. } | Op::Call { .. } | Op::Convert(_) | Op::ConvertHalf(_));
    !is_of_floats && !kernel.is_always_defined(op)
}

/// The variables whose new values depend on an operation that may be undefined, such as a load. The others are
/// counters.
fn results(kernel: &Kernel, body: &[Statement]) -> BTreeSet<Variable> {
    let mut results = BTreeSet::new();
    loop {
        let values = dependents(body, &results, |it| may_be_undefined(kernel, it));
        let is_written =
            |it: &&Statement| it.operands().iter().any(|operand| values.contains(operand));
        let more = BTreeSet::from_iter(
            body.iter().filter(is_written).filter_map(Statement::written_variable),
        );
        if more == results {
            return results;
        }
        results = more;
    }
}

/// The values that depend on the `variables`, or on a statement that `is_source`.
fn dependents(
    body: &[Statement],
    variables: &BTreeSet<Variable>,
    is_source: impl Fn(&Statement) -> bool,
) -> BTreeSet<Value> {
    let mut values = BTreeSet::new();
    for statement in body {
        let reads = statement.variable().is_some_and(|it| variables.contains(&it));
        if reads
            || is_source(statement)
            || statement.operands().iter().any(|it| values.contains(it))
        {
            values.extend(statement.result());
        }
    }
    values
}

/// The new body of a loop. Its first copy keeps the exit `test`. In the others the test only says whether the
/// iteration exists.
fn unrolled(builder: &mut Builder, body: &[Statement], test: usize) -> Vec<Statement> {
    // A counter's value in a later copy matters only if that iteration exists, so it need not wait to find out.
    let (results, mut counters) = (results(&builder.kernel, body), BTreeMap::new());
    let (mut variables, mut checks) = (BTreeMap::new(), Vec::new());
    let index = body[..test].iter().find_map(|it| it.result().filter(|_| it.variable().is_some()));
    let steps_by_one = body.iter().any(|it| {
        matches!(it.op(), Some(&Op::Binary { op: BinaryOp::Add, left, right }) if Some(left) == index && builder.known_bits(right) == Some(1))
    });
    let loaded = loaded_values(&builder.kernel, body);
    let copies = builder.built(|builder| {
        // `goes_on` is whether the iteration exists, and no check that it may rely on has failed.
        let [mut exists, mut goes_on] = [builder.boolean(true); 2];
        for copy in 0..if steps_by_one { UNIT_STEP_COPIES } else { COPIES } {
            let (mut values, mut runs) = (HashMap::<Value, Value>::new(), goes_on);
            for statement in &body[if copy == 0 { test + 1 } else { 0 }..] {
                let own = |value| *values.get(&value).unwrap_or(&value);
                match *statement {
                    Statement::Define { value, op: Op::Read { variable, .. } }
                        if let Some(&held) =
                            counters.get(&variable).or(variables.get(&variable)) =>
                    {
                        values.insert(value, held);
                    }
                    Statement::Define { value, ref op } => {
                        let op =
                            op.with_operands(|it| Some(own(it))).expect("each operand has a copy");
                        values.insert(value, guarded(builder, value, op, runs));
                    }
                    Statement::Write { variable, value, .. } => {
                        let old = variables
                            .get(&variable)
                            .copied()
                            .unwrap_or_else(|| builder.get(variable));
                        variables.insert(variable, builder.select(exists, own(value), old));
                        counters
                            .extend((!results.contains(&variable)).then(|| (variable, own(value))));
                    }
                    Statement::If { condition, .. } => {
                        let passes = builder.not(own(condition));
                        match Check::of(statement) {
                            Some(check) => checks.push(Check {
                                fails: builder.binary(BinaryOp::And, runs, own(condition)),
                                ..check
                            }),
                            None => exists = builder.binary(BinaryOp::And, exists, passes),
                        }
                        runs = builder.binary(BinaryOp::And, runs, passes);
                        if Check::of(statement).is_none() || !loaded.contains(&condition) {
                            goes_on = builder.binary(BinaryOp::And, goes_on, passes);
                        }
                    }
                    _ => unreachable!("the loop has no other statement"),
                }
            }
        }
        builder.extend(checks.iter().map(|check| Statement::when(check.fails, check.fault())));
        variables.iter().for_each(|(&variable, &value)| builder.set(variable, value));
    });
    body[..=test].iter().cloned().chain(copies).collect()
}

/// The result of `op`, which stands for `original`. If the operation may be undefined, it is zero unless `runs`.
fn guarded(builder: &mut Builder, original: Value, op: Op, runs: Value) -> Value {
    let scalar = builder.scalar_of(original);
    builder.source = builder.kernel.values[original.0].source;
    let statement = Statement::Define { value: original, op: op.clone() };
    if !may_be_undefined(&builder.kernel, &statement)
        || builder.known_bits(runs).is_some_and(|it| it == 1)
    {
        return builder.define(scalar, op);
    }
    let zero = builder.constant(scalar, 0);
    let result = builder.variable_from(zero, None);
    builder.when(runs, |builder| {
        let value = builder.define(scalar, op);
        builder.set(result, value);
    });
    builder.get(result)
}
