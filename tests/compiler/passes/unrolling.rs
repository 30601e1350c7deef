use sycl_compiler::passes::unroll_loops;
use sycl_core::__private::Kernel;
use sycl_core::prelude::*;

use super::{Change, run, simplified};

fn unroll<K: Kernel>() -> Change {
    run(simplified::<K>(), unroll_loops)
}

#[kernel]
fn loads<const N: usize>(values: &[u32], out: &mut u32) {
    for index in 0..N {
        *out ^= values[index];
    }
}

#[test]
fn a_short_loop_of_accesses_is_unrolled_and_a_long_one_is_not() {
    let change = unroll::<loads<4>>();
    change.assert_count("loop", 1, 0);
    change.assert_count("= @values", 1, 4);
    unroll::<loads<100>>().assert_none();
}

#[kernel]
fn fills_an_array(seed: u32, out: &mut u32) {
    let mut array = [0; 40];
    for index in 0..40 {
        array[index] = seed ^ index as u32;
    }
    *out = array[39];
}

#[test]
fn unrolling_puts_an_array_in_registers() {
    let change = unroll::<fills_an_array>();
    assert!(change.before.contains("$array") && !change.after.contains("$array"), "{change}");
}

#[kernel]
fn computes(out: &mut u32) {
    let mut hash = *out;
    for _ in 0..6 {
        hash = hash.wrapping_mul(hash);
    }
    *out = hash;
}

#[kernel]
fn has_no_constant_end(rounds: usize, values: &[u32], out: &mut u32) {
    #[unroll]
    for index in 0..rounds {
        *out ^= values[index];
    }
}

#[test]
fn a_loop_that_only_computes_or_has_no_constant_end_is_left_alone() {
    unroll::<computes>().assert_none();
    unroll::<has_no_constant_end>().assert_none();
}

#[kernel]
fn asks_for_it<const N: usize>(out: &mut u32) {
    let mut hash = *out;
    #[unroll]
    for _ in 0..N {
        hash = hash.wrapping_mul(hash);
    }
    *out = hash;
}

#[kernel]
fn forbids_it(values: &[u32], out: &mut u32) {
    #[unroll(1)]
    for index in 0..4 {
        *out ^= values[index];
    }
}

#[test]
fn the_users_hint_decides_within_the_budget() {
    unroll::<asks_for_it<6>>().assert_count("Mul(", 1, 6);
    unroll::<asks_for_it<100_000>>().assert_none();
    unroll::<forbids_it>().assert_none();
}
