//! Prepares the functions that are not inlined, and their calls. Each function goes through its passes once,
//! however often it is called.

mod choice;

use std::collections::{HashMap, HashSet};
use std::mem;

pub use choice::choose_functions;
use sycl_abi::target::TargetInfo;

use super::{Interests, Questions};
use crate::analysis::depth_without_jumps;
use crate::ir::{Address, Builder, Comparison, Feature, Function, Kernel, Op, Scalar, Statement};
use crate::ir::{Value, callees, contains, rewrite, walk, walk_mut};

/// Completes the elaborator's calls: each passes only the arguments that are used, and is followed by a test of
/// its fault code. The kernel must have its fault slot.
pub fn link_functions(kernel: &mut Kernel) {
    let mut linked = HashMap::new();
    for function in kernel.called_functions() {
        kernel.within_function(function, |kernel| {
            link_calls(kernel, &linked);
            super::eliminate_dead_code(kernel);
        });
        let own = &mut kernel.functions[function];
        linked.insert(
            function,
            Linked { used: drop_unused_parameters(own), can_fault: can_fault(&own.body) },
        );
    }
    if !linked.is_empty() {
        link_calls(kernel, &linked);
    }
}

struct Linked {
    /// The old position of each parameter that the function still has.
    used: Vec<usize>,
    can_fault: bool,
}

fn can_fault(body: &[Statement]) -> bool {
    contains(body, |statement| matches!(statement, Statement::Abandon))
}

/// Returns the old positions of the parameters that remain.
fn drop_unused_parameters(function: &mut Function) -> Vec<usize> {
    let mut used = Vec::new();
    walk_mut(&mut function.body, &mut |statement| {
        if let Statement::Define { op: Op::Argument(position), .. } = statement {
            let new = used.len();
            used.push(mem::replace(position, new));
        }
    });
    function.parameters = used.iter().map(|&it| function.parameters[it]).collect();
    used
}

fn link_calls(kernel: &mut Kernel, linked: &HashMap<usize, Linked>) {
    kernel.rebuild(|builder, body| {
        rewrite(body, &mut |mut statement| {
            let Statement::Define { value: call, op: Op::CallFunction { function, operands } } =
                &mut statement
            else {
                return vec![statement];
            };
            let (call, Linked { used, can_fault }) = (*call, &linked[function]);
            *operands = used.iter().map(|&it| operands[it]).collect();
            builder.built(|builder| {
                builder.push(statement);
                if *can_fault {
                    pass_on_fault(builder, call);
                }
            })
        })
    });
}

/// Adds code that ends the caller if the `call` has faulted. A function returns the fault's code, and the kernel
/// stores it in the fault slot, so that one branch serves all the callee's fault sites.
fn pass_on_fault(builder: &mut Builder, call: Value) {
    builder.source = builder.kernel.values[call.0].source;
    let code = builder.define(Scalar::U32, Op::CallResult { call, number: Function::FAULT_CODE });
    let has_faulted = builder.compare_to(Comparison::Ne, code, 0);
    builder.when(has_faulted, |builder| {
        let address = if builder.kernel.current_function.is_some() {
            builder.kernel.result_address(Function::FAULT_CODE)
        } else {
            let slot = builder.kernel.report.expect("a kernel that can fault has a slot");
            Address { index: builder.convert(slot.index, Scalar::U64), ..slot }
        };
        builder.store(address, code);
        builder.diverge(Statement::Abandon);
    });
}

/// Leaves in each function only what the emitter for `target` can print. A function knows nothing of a launch, so
/// all forms of the kernel share this work.
pub fn lower_functions(kernel: &mut Kernel, target: &TargetInfo) {
    let mut faultless = HashSet::new();
    for function in kernel.called_functions() {
        kernel.within_function(function, |kernel| {
            kernel.apply("dropping tests for faults", |it| drop_fault_tests(it, &faultless));
            optimize(kernel, target);
            faultless.extend((!can_fault(&kernel.body)).then_some(function));
            kernel.apply("returning faults", return_faults);
            avoid_driver_faults(kernel, target);
        });
    }
    drop_fault_tests(kernel, &faultless);
}

/// Those of the passes in `pipeline.rs` that concern neither memory nor work-items, in the same order.
fn optimize(kernel: &mut Kernel, target: &TargetInfo) {
    kernel.apply("folding the compiler's features", |it| *it = super::with_features(it, target));
    kernel.apply("simplification", super::simplify);
    kernel.apply("unrolling", super::unroll_loops);
    let questions = Questions::of(
        kernel,
        Interests { knows_arguments: false, is_for_a_gpu: !target.is_cpu, has_exact_grids: false },
    );
    kernel.apply("assuming facts", |it| questions.assume(it, &questions.answers(&[])));
    kernel.apply("simplification", super::simplify);
    kernel.apply("gathering checks", super::gather_checks);
    if !target.is_cpu {
        if Feature::DotBytes.is_in(target) {
            kernel.apply("forming dot products", super::form_dot_products);
        }
        kernel.apply("narrowing", super::narrow_integers);
    }
}

fn avoid_driver_faults(kernel: &mut Kernel, target: &TargetInfo) {
    if target.faults.has_a_fragile_vectoriser {
        kernel.apply("suiting Intel's vectoriser", super::suit_intels_vectoriser);
    }
    kernel.apply("hiding operands", |it| super::hide_operands(it, target.faults));
}

/// Folds the fault code of each call of a function whose checks have all been proved to pass.
fn drop_fault_tests(kernel: &mut Kernel, faultless: &HashSet<usize>) {
    let mut calls = HashSet::new();
    walk(&kernel.body, &mut |statement| match statement {
        Statement::Define { value, op: Op::CallFunction { function, .. } }
            if faultless.contains(function) =>
        {
            calls.insert(*value);
        }
        _ => {}
    });
    if !calls.is_empty() {
        let is_zero = |op: &Op| matches!(op, Op::CallResult { call, number: Function::FAULT_CODE } if calls.contains(call));
        *kernel = super::with_answers(kernel, &|op| is_zero(op).then_some(0)).into_owned();
    }
}

/// Makes each fault in a function set its fault code and return.
fn return_faults(kernel: &mut Kernel) {
    let address = kernel.result_address(Function::FAULT_CODE);
    kernel.rebuild(|builder, mut body| {
        walk_mut(&mut body, &mut |statement| match *statement {
            Statement::Report { site } => {
                let value = builder.constant(Scalar::U32, site as u64 + 1);
                let source = Some(builder.kernel.faults[site].source);
                *statement = Statement::Store { address, value, source };
            }
            Statement::Abandon => *statement = Statement::Return,
            _ => {}
        });
        body
    });
}

/// An upper bound on how deep the kernel nests in a driver's compiler that has no jumps and inlines every call.
pub fn inlined_depth(kernel: &Kernel) -> usize {
    let of = |body: &[Statement], depths: &HashMap<usize, usize>| {
        depth_without_jumps(body) + callees(body).iter().map(|it| depths[it]).max().unwrap_or(0)
    };
    let mut depths = HashMap::new();
    for function in kernel.called_functions() {
        depths.insert(function, of(&kernel.functions[function].body, &depths));
    }
    of(&kernel.body, &depths)
}
