use sycl_compiler::passes::lower_faults;
use sycl_core::prelude::*;

use super::{ir_of, native_ir_of, run};

#[kernel]
fn alone(divisor: u32, out: &mut u32) {
    *out /= divisor;
}

#[test]
fn without_collectives_a_faulting_work_item_just_returns() {
    let change = run(ir_of::<alone>(), |it| lower_faults(it, false));
    assert_eq!(change.after, change.before.replace("abandon", "return"));
    change.assert_count("abandon", 1, 0);
}

#[kernel]
fn waits(item: NdItem<1>, divisor: &u32, out: &mut u32) {
    let quotient = 100 / *divisor;
    item.barrier();
    *out = quotient;
}

#[test]
fn a_faulting_work_item_reaches_the_barrier_and_then_the_group_returns() {
    let change = run(ir_of::<waits>(), |it| lower_faults(it, false));
    change.assert_count("abandon", 1, 0);
    // The one new barrier follows the clearing of the flags.
    change.assert_count("barrier", 1, 2);
    change.assert_order(&["fault ", "$skipping", "exit", "] = 1", "barrier", "= @local", "return"]);
    change.assert_count("Vote(", 0, 0);
}

#[test]
fn a_value_that_is_used_after_the_barrier_passes_through_a_variable() {
    let change = run(ir_of::<waits>(), |it| lower_faults(it, false));
    change.assert_count("$quotient", 0, 2);
}

#[test]
fn independent_threads_vote_in_place_of_the_barrier() {
    let change = run(ir_of::<waits>(), |it| lower_faults(it, true));
    change.assert_order(&["ThreadsAreIndependent", "Vote(true)", "Vote(false)", "else", "barrier"]);
}

#[kernel]
fn shuffles(item: NdItem<1>, divisor: &u32, out: &mut u32) {
    *out = item.sub_group().shuffle_xor(100 / *divisor, 1);
}

#[test]
fn a_sub_group_learns_of_a_fault_before_its_shuffle() {
    let change = run(native_ir_of::<shuffles>(), |it| lower_faults(it, false));
    change.assert_order(&["divide by zero", "exit", "Any(", "return", "ShuffleXor("]);
    change.assert_count("barrier", 0, 0);
}

#[kernel]
fn reduces(item: NdItem<1>, divisor: &u32, out: &mut u32) {
    *out = item.group().reduce(100 / *divisor, Plus) / *divisor;
}

#[kernel]
fn may_skip_the_barrier(item: NdItem<1>, waits: u32, divisor: &u32, out: &mut u32) {
    let quotient = 100 / *divisor;
    if waits > 0 {
        item.barrier();
    }
    *out = item.sub_group().shuffle_xor(quotient, 1);
}

#[test]
fn independent_threads_vote_unless_a_fault_could_keep_a_shuffle_waiting() {
    run(native_ir_of::<reduces>(), |it| lower_faults(it, true)).assert_count("Vote(false)", 0, 1);
    let change = run(native_ir_of::<may_skip_the_barrier>(), |it| lower_faults(it, true));
    change.assert_count("Vote(", 0, 0);
}

#[kernel]
fn cannot_fault(item: NdItem<1>, out: &mut u32) {
    item.barrier();
    *out = 1;
}

#[test]
fn a_kernel_that_cannot_fault_is_left_alone() {
    run(ir_of::<cannot_fault>(), |it| lower_faults(it, true)).assert_none();
}
