#![allow(
    clippy::eq_op,
    clippy::manual_checked_ops,
    reason = "these kernels leave the pass some work"
)]

use sycl_compiler::passes::simplify;
use sycl_core::prelude::*;

use super::{ir_of, run};

#[kernel]
fn repeats_itself(table: &[u32], at: usize, out: &mut u32) {
    *out = table[at ^ 5] ^ table[5 ^ at];
}

#[test]
fn an_operation_a_check_and_a_load_are_made_once() {
    let change = run(ir_of::<repeats_itself>(), simplify);
    change.assert_count("u64 = Xor(", 2, 1);
    change.assert_count("fault ", 2, 1);
    change.assert_count("= @table", 2, 1);
}

#[kernel]
fn reads_what_may_change(shared: Scatter<u32>, out: &mut u32) {
    *out = shared.get(0);
    *out ^= shared.get(0);
    *out ^= 1;
}

#[test]
fn memory_that_may_be_written_is_loaded_each_time() {
    let change = run(ir_of::<reads_what_may_change>(), simplify);
    change.assert_count("= @shared", 2, 2);
    change.assert_count("= @out", 2, 2);
}

#[kernel]
fn chooses(a: u32, b: u32, out: &mut u32) {
    let mut chosen = a;
    if *out > 7 {
        chosen = a ^ b;
    }
    *out = chosen;
}

#[test]
fn a_short_branch_becomes_a_select_and_its_variable_a_value() {
    let change = run(ir_of::<chooses>(), simplify);
    change.assert_count("if ", 1, 0);
    change.assert_count("Select(", 0, 1);
    change.assert_count("$chosen", 3, 0);
}

#[kernel]
fn guards_a_division(a: u32, out: &mut u32) {
    let (mut quotient, divisor) = (0, *out);
    if divisor != 0 {
        quotient = a / divisor;
    }
    *out = quotient;
}

#[test]
fn what_may_be_undefined_stays_in_its_branch() {
    let change = run(ir_of::<guards_a_division>(), simplify);
    change.assert_count("fault ", 1, 0);
    change.assert_order(&["if ", "Div(", "= $quotient"]);
}

#[kernel]
fn carries_a_value(rounds: u32, out: &mut u32) {
    let mut last = 0;
    for round in 0..rounds {
        *out ^= last;
        last = round;
    }
}

#[test]
fn a_variable_that_a_loop_writes_is_read_in_it() {
    run(ir_of::<carries_a_value>(), simplify).assert_order(&["loop", "= $last", "$last"]);
}

#[kernel]
fn compares_floats(a: f32, out: &mut f32) {
    if a < *out {
        return;
    }
    if a >= *out {
        *out = a - a;
    }
}

#[test]
fn floats_get_no_identity_that_a_nan_breaks() {
    let change = run(ir_of::<compares_floats>(), simplify);
    change.assert_count("Ge(", 1, 1);
    change.assert_count("Sub(", 1, 1);
}
