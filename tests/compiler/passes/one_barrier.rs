use sycl_compiler::passes::merge_barriers;
use sycl_core::prelude::*;

use super::{ir_of, run};

#[kernel]
fn three_barriers(item: NdItem<1>, rounds: u32, out: &mut u32) {
    let early = *out * 3;
    item.barrier();
    let brief = *out * 5;
    *out = brief;
    for _ in 0..rounds {
        item.barrier();
    }
    item.barrier();
    *out += early;
}

#[test]
fn all_barriers_become_one_after_the_loop_over_pieces() {
    let change = run(ir_of::<three_barriers>(), merge_barriers);
    change.assert_count("barrier", 3, 1);
    change.assert_count("return", 1, 0);
    change.assert_order(&[" loop", " loop", "= $state", "Mul(", "barrier", "= $state", "exit"]);
}

#[test]
fn only_a_value_that_outlives_its_piece_passes_through_a_variable() {
    let change = run(ir_of::<three_barriers>(), merge_barriers);
    change.assert_count("$early", 0, 2);
    change.assert_count("$brief", 0, 0);
}

#[kernel]
fn no_barrier(item: NdItem<1>, out: &mut u64) {
    *out = item.local_linear_id() as u64;
}

#[test]
fn a_kernel_without_a_barrier_is_left_alone() {
    run(ir_of::<no_barrier>(), merge_barriers).assert_none();
}
