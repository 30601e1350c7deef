//! Chooses the functions that are not inlined: those that are large and have many copies, in a kernel that
//! would otherwise be very large.

use std::any::TypeId;
use std::collections::HashSet;

use crate::ir::{Kernel, Op, Statement, Unroll, callees};
use crate::passes::{simplify, unroll_loops};

/// Functions are kept only if that saves this many statements, which take NVRTC several seconds.
const MIN_SAVING: usize = 20_000;

const MIN_COPIES: usize = 3;

/// A function is worth a call if it has this many statements, and more for each scalar that the call moves.
const MIN_SIZE: usize = 256;
const SIZE_PER_SCALAR: usize = 12;

/// The most kept functions in one chain of calls. PoCL's time to compile grows exponentially with that depth.
const MAX_NESTING: usize = 12;

/// The iterations that are assumed of a loop which the driver's compiler is told to unroll.
const HINTED_TRIPS: usize = 8;

/// The ids of the user's functions to keep. In the `survey`, every function is kept that can be.
pub fn choose_functions(mut survey: Kernel) -> HashSet<TypeId> {
    let called = Vec::from_iter(survey.called_functions());
    // Calls are counted before unrolling, since a loop would not be unrolled around a large inlined function.
    let calls = Vec::from_iter(survey.functions.iter().map(|it| callees(&it.body)));
    let copies = count_copies(&callees(&survey.body), &calls, |_, _| false);
    // What a call of each function adds to its caller: the function's code, or only the call's.
    let mut costs = vec![0; calls.len()];
    let (mut is_large, mut saving) = (vec![false; calls.len()], 0_usize);
    // The most large functions in a chain of calls that starts with each function.
    let mut heights = vec![0; calls.len()];
    for &function in &called {
        let size = survey.within_function(function, |kernel| {
            simplify(kernel);
            unroll_loops(kernel);
            size_of_list(&kernel.body, &costs)
        });
        let own = &survey.functions[function];
        let scalars = own.parameters.len() + own.results.len();
        let below = calls[function].iter().map(|&it| heights[it]).max().unwrap_or(0);
        is_large[function] = copies[function] >= MIN_COPIES
            && size >= MIN_SIZE + SIZE_PER_SCALAR * scalars
            && below < MAX_NESTING;
        heights[function] = below + usize::from(is_large[function]);
        costs[function] = if is_large[function] { scalars } else { size };
        if is_large[function] {
            saving = saving.saturating_add(size.saturating_mul(copies[function] - 1));
        }
    }
    let mut kept = HashSet::new();
    if saving >= MIN_SAVING {
        // A function has fewer copies once its callers are kept.
        count_copies(&callees(&survey.body), &calls, |function, copies| {
            let is_kept = is_large[function] && copies >= MIN_COPIES;
            kept.extend(is_kept.then_some(survey.functions[function].instance));
            is_kept
        });
    }
    kept
}

/// How many calls of each function the kernel has, if all functions are inlined for which `is_kept` does not hold.
/// It is asked about each function and its count, from the callers down. `calls` has each function's own calls.
fn count_copies(
    of_kernel: &[usize],
    calls: &[Vec<usize>],
    mut is_kept: impl FnMut(usize, usize) -> bool,
) -> Vec<usize> {
    let mut copies = vec![0_usize; calls.len()];
    of_kernel.iter().for_each(|&callee| copies[callee] += 1);
    for (function, callees) in calls.iter().enumerate().rev() {
        let bodies = if is_kept(function, copies[function]) { 1 } else { copies[function] };
        callees.iter().for_each(|&it| copies[it] = copies[it].saturating_add(bodies));
    }
    copies
}

/// The statements of the list, with the `costs` of its calls, and without those that only pass scalars.
fn size_of_list(body: &[Statement], costs: &[usize]) -> usize {
    let size_of = |statement: &Statement| match *statement {
        Statement::Define { op: Op::CallFunction { function, .. }, .. } => costs[function],
        Statement::Define { op: Op::Argument(_) | Op::CallResult { .. }, .. } => 0,
        Statement::Store { .. } => 0,
        Statement::Loop { ref body, unroll: Unroll::Fully } => {
            size_of_list(body, costs).saturating_mul(HINTED_TRIPS)
        }
        _ => statement
            .nested()
            .iter()
            .fold(1, |all: usize, it| all.saturating_add(size_of_list(it, costs))),
    };
    body.iter().map(size_of).fold(0, usize::saturating_add)
}
