use sycl_compiler::passes::thread_jumps;
use sycl_core::prelude::*;

use super::{ir_of, run};

/// The label of each exit, in order.
fn exits(text: &str) -> Vec<&str> {
    text.lines().filter_map(|line| line.trim().strip_prefix("exit ")).collect()
}

#[device]
fn is_odd_or_zero(value: u32) -> bool {
    if value == 0 {
        return true;
    }
    value & 1 == 1
}

#[kernel]
fn tests_a_constant(out: &mut u32) {
    loop {
        if is_odd_or_zero(*out) {
            break;
        }
        *out /= 2;
    }
}

#[test]
fn a_jump_with_a_constant_goes_where_the_test_of_that_leads() {
    let change = run(ir_of::<tests_a_constant>(), thread_jumps);
    let [from_the_call, from_the_loop] = exits(&change.before)[..] else { panic!("{change}") };
    assert_ne!(from_the_call, from_the_loop);
    assert_eq!(exits(&change.after), [from_the_loop; 2], "{change}");
}

#[device]
fn is_small(value: u32, limit: u32) -> bool {
    if limit > 0 {
        return value < limit;
    }
    true
}

#[kernel]
fn tests_an_unknown(limit: u32, out: &mut u32) {
    loop {
        if is_small(*out, limit) {
            break;
        }
        *out /= 2;
    }
}

#[test]
fn a_jump_whose_test_may_go_either_way_is_left_alone() {
    run(ir_of::<tests_an_unknown>(), thread_jumps).assert_none();
}
