use sycl_compiler::passes::{is_worth_propagating, propagate_constants};
use sycl_core::prelude::*;

use super::{ir_of, run};

#[kernel]
fn joins<const OTHER: u32>(out: &mut u32) {
    let amount = if *out > 9 { 20 } else { OTHER };
    *out = amount + 1;
}

#[test]
fn a_constant_passes_a_join_only_if_both_arms_agree() {
    let change = run(ir_of::<joins<20>>(), propagate_constants);
    change.assert_count("Add(", 1, 0);
    change.assert_count("] = 21", 0, 1);
    run(ir_of::<joins<30>>(), propagate_constants).assert_count("Add(", 1, 1);
}

#[kernel]
fn sums_first<const COUNT: usize>(values: &[u32], out: &mut u32) {
    for index in 0..COUNT {
        *out += values[index];
    }
}

#[test]
fn a_short_loop_with_a_check_is_unrolled() {
    let change = run(ir_of::<sums_first<3>>(), propagate_constants);
    change.assert_count(" loop", 1, 0);
    change.assert_order(&["@values.0[0]", "@values.0[1]", "@values.0[2]"]);
    change.assert_count("@values", 1, 3);
}

#[kernel]
fn sums_some(count: usize, values: &[u32], out: &mut u32) {
    for index in 0..count {
        *out += values[index];
    }
}

#[kernel]
fn unchecked(out: &mut u32) {
    for _ in 0..3 {
        *out *= *out;
    }
}

#[test]
fn a_loop_stays_if_it_is_long_or_uncounted_or_has_no_check() {
    for kernel in [ir_of::<sums_first<33>>(), ir_of::<sums_some>(), ir_of::<unchecked>()] {
        let change = run(kernel, propagate_constants);
        change.assert_count(" loop", 1, 1);
        // The counter starts as a constant, but must not be taken for one in the loop's test.
        change.assert_count("exit ", 1, 1);
    }
}

#[test]
fn only_a_kernel_with_a_loop_is_worth_the_pass() {
    assert!(is_worth_propagating(&ir_of::<sums_some>()));
    assert!(!is_worth_propagating(&ir_of::<joins<20>>()));
}
