use sycl_compiler::passes::gather_checks;
use sycl_core::prelude::*;

use super::{ir_of, run};

#[kernel]
fn independent(i: usize, j: usize, values: &[u32], out: &mut u32) {
    *out = values[i] + values[j];
}

#[test]
fn the_checks_of_a_run_become_one_branch_before_its_loads() {
    let change = run(ir_of::<independent>(), gather_checks);
    change.assert_count("if ", 2, 1);
    change.assert_order(&["Ge(%i", "Ge(%j", "Or(", "if ", "@values", "@values"]);
}

#[kernel]
fn two_faults(i: usize, divisor: u32, values: &[u32], out: &mut u32) {
    *out = values[i] / divisor;
}

#[test]
fn the_first_fault_is_still_the_one_reported() {
    let change = run(ir_of::<two_faults>(), gather_checks);
    change.assert_order(&["Or(", "out of bounds", "divide by zero", "@values", "Div("]);
}

#[kernel]
fn dependent(i: usize, values: &[u64], out: &mut u64) {
    *out = values[values[i] as usize];
}

#[kernel]
fn store_between(i: usize, j: usize, out: Scatter<u32>) {
    out.set(i, 1);
    out.set(j, 2);
}

#[test]
fn a_check_passes_neither_a_load_that_it_needs_nor_a_store() {
    run(ir_of::<dependent>(), gather_checks).assert_none();
    run(ir_of::<store_between>(), gather_checks).assert_none();
}
