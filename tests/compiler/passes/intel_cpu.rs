use sycl_compiler::passes::{
    WorkMapping, guard_collectives, map_work_items, suit_intels_vectoriser,
};
use sycl_core::prelude::*;

use super::{ir_of, native_ir_of, run};

#[kernel]
fn indexes_an_array(index: usize, out: &mut u32) {
    let values = [*out, 2];
    *out = values[index];
}

#[test]
fn only_an_index_that_is_not_constant_is_clamped() {
    let change = run(ir_of::<indexes_an_array>(), suit_intels_vectoriser);
    change.assert_count("Select(", 0, 1);
    change.assert_count("[%index", 1, 0);
}

#[kernel]
fn shuffles_in_a_loop(item: NdItem<1>, rounds: u32, out: &mut u32) {
    for _ in 0..rounds {
        *out = item.sub_group().shuffle_xor(*out, 1);
    }
}

#[test]
fn a_loop_with_a_shuffle_starts_with_a_vote() {
    let change = run(native_ir_of::<shuffles_in_a_loop>(), suit_intels_vectoriser);
    change.assert_count("Any(false)", 0, 1);
    let mut from_the_loop = change.after.lines().skip_while(|line| line.trim() != "loop");
    assert!(from_the_loop.nth(1).unwrap().contains("Any(false)"), "{change}");
}

#[kernel]
fn diverges(item: NdItem<1>, out: &mut u32) {
    if *out > 0 {
        *out = item.sub_group().broadcast(*out, 0);
    }
}

#[test]
fn each_read_of_a_resume_point_is_hidden() {
    let mut kernel = native_ir_of::<diverges>();
    guard_collectives(&mut kernel);
    let change = run(kernel, suit_intels_vectoriser);
    let reads = change.before.matches("= $resume_at").count();
    assert!(reads > 0, "{change}");
    change.assert_count("Xor(", 0, reads);
}

const TABLE: [u32; 2] = [1, 2];

#[kernel]
fn harmless(item: NdItem<1>, rounds: usize, out: &mut u32) {
    for round in 0..rounds {
        *out += TABLE[round];
        item.barrier();
    }
}

#[test]
fn a_loop_with_a_table_and_a_barrier_is_only_kept_from_unrolling() {
    let change = run(ir_of::<harmless>(), suit_intels_vectoriser);
    assert_eq!(change.after, change.before.replace("loop\n", "loop, unrolled by(1)\n"));
}

#[kernel]
fn copies(from: &u8, to: &mut u8) {
    *to = *from;
}

#[test]
fn only_the_last_group_of_a_straight_line_kernel_gets_a_loop() {
    let mut kernel = ir_of::<copies>();
    map_work_items(&mut kernel, WorkMapping::CpuLoop);
    let change = run(kernel, suit_intels_vectoriser);
    change.assert_count("loop", 0, 1);
    assert!(change.after.find("else").unwrap() < change.after.find("loop").unwrap(), "{change}");
}
