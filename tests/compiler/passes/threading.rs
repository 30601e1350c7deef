use sycl_compiler::passes::simplify;
use sycl_core::prelude::*;

use super::{ir_of, run};

#[kernel]
fn sums(values: &[u32], out: &mut u32) {
    for value in values {
        *out ^= value;
    }
}

#[test]
fn an_iterators_none_leaves_the_loop_at_once() {
    let change = run(ir_of::<sums>(), simplify);
    change.assert_count("if ", 3, 1);
    change.assert_order(&["loop", "if ", "exit ", "= @values"]);
}

#[device]
fn first_odd(a: &[u32], b: u32) -> Option<u32> {
    if b & 1 == 1 {
        return None;
    }
    Some(a[0])
}

#[kernel]
fn unwraps(a: &[u32], out: &mut u32) {
    *out = first_odd(a, *out).unwrap();
}

#[test]
fn a_none_that_is_unwrapped_becomes_a_check() {
    let change = run(ir_of::<unwraps>(), simplify);
    change.assert_count("exit ", 3, 0);
    change.assert_order(&["if ", "unwrap", "if ", "out of bounds"]);
}

#[kernel]
fn waits_in_between(item: NdItem<1>, a: &[u32], out: &mut u32) {
    let found = first_odd(a, *out);
    item.barrier();
    *out = found.unwrap();
}

#[test]
fn no_jump_passes_a_barrier() {
    let change = run(ir_of::<waits_in_between>(), simplify);
    change.assert_count("barrier", 1, 1);
    change.assert_count("unwrap", 1, 1);
    change.assert_order(&["barrier", "unwrap"]);
}
