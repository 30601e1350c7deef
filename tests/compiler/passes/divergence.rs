use sycl_compiler::passes::guard_collectives;
use sycl_core::prelude::*;

use super::{ir_of, native_ir_of, run};

#[kernel]
fn in_a_branch(item: NdItem<1>, value: &u32) {
    if *value > 0 {
        item.barrier();
    }
}

#[kernel]
fn after_a_return(item: NdItem<1>, value: &u32) {
    if *value > 0 {
        return;
    }
    item.barrier();
}

#[test]
fn a_barrier_that_some_may_miss_moves_out_to_where_the_group_compares_keys() {
    for kernel in [ir_of::<in_a_branch>(), ir_of::<after_a_return>()] {
        let change = run(kernel, guard_collectives);
        change.assert_count("  barrier", 1, 2);
        change.assert_order(&[
            " loop",
            "$resume_at",
            "  barrier",
            "Ne(",
            "of a group reach",
            "  barrier",
        ]);
    }
}

#[kernel]
fn shuffle_in_a_branch(item: NdItem<1>, out: &mut u32) {
    if *out > 0 {
        *out = item.sub_group().shuffle_xor(*out, 1);
    }
}

#[test]
fn a_shuffle_that_some_may_miss_follows_one_that_compares_keys() {
    let change = run(native_ir_of::<shuffle_in_a_branch>(), guard_collectives);
    change.assert_count("Shuffle", 1, 2);
    change.assert_order(&[" loop", "Shuffle(", "Ne(", "of a sub-group reach", "ShuffleXor("]);
}

#[kernel]
fn uniform(item: NdItem<1>, rounds: &[u32]) {
    for _ in 0..rounds[item.group_linear_id()] {
        item.barrier();
    }
}

#[kernel]
fn uniform_in_a_sub_group(item: NdItem<1>, out: &mut u32) {
    if item.sub_group().id() == 0 {
        *out = item.sub_group().shuffle_xor(*out, 1);
    }
}

#[test]
fn a_collective_that_is_proved_uniform_is_left_alone() {
    run(ir_of::<uniform>(), guard_collectives).assert_none();
    run(native_ir_of::<uniform_in_a_sub_group>(), guard_collectives).assert_none();
}
