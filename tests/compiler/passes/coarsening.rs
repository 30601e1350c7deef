use sycl_compiler::ir;
use sycl_compiler::passes::{WorkMapping, map_work_items};
use sycl_core::prelude::*;

use super::interpreted::Forms;
use super::{Change, ir_of, run};

fn coarsen(kernel: ir::Kernel) -> Change {
    run(kernel, |it| map_work_items(it, WorkMapping::Coarsened))
}

#[kernel]
fn squares<T: sycl_core::Number>(value: &T, out: &mut T) {
    *out = *value * *value;
}

#[test]
fn a_batch_fills_sixteen_bytes() {
    assert_eq!(ir_of::<squares<f32>>().coarsening_factor, 4);
    assert_eq!(ir_of::<squares<f64>>().coarsening_factor, 2);
    assert_eq!(ir_of::<squares<u8>>().coarsening_factor, 16);
}

#[test]
fn a_batch_loads_its_inputs_and_stores_its_outputs_as_vectors() {
    let change = coarsen(ir_of::<squares<f32>>());
    // One more copy runs the work-items that are left over.
    change.assert_count("f32 = Mul(", 1, 4 + 1);
    change.assert_count("load vector $value", 0, 1);
    change.assert_count("load vector $out", 0, 0);
    change.assert_count("store vector $out", 0, 1);
    change.assert_count("store vector $value", 0, 0);
    change.assert_count("AddressOf(", 0, 2);
}

#[kernel]
fn sometimes_stores(value: &f32, out: &mut f32) {
    if *value > 0.0 {
        *out = 1.0;
    }
}

#[test]
fn an_output_that_may_stay_as_it_was_is_loaded_first() {
    coarsen(ir_of::<sometimes_stores>()).assert_order(&["load vector $out", "store vector $out"]);
}

#[kernel]
fn gathers(index: &u32, values: &[f32], out: &mut f32) {
    *out = values[*index as usize];
}

#[test]
fn a_gather_between_streams_is_coarsened() {
    coarsen(ir_of::<gathers>()).assert_count(" vector ", 0, 2);
}

#[kernel]
fn gathers_much(index: &u32, values: &[[f32; 4]], out: &mut f32) {
    let [a, b, c, d] = values[*index as usize];
    *out = a + b + c + d;
}

#[kernel]
fn swaps(pair: &mut [u16; 2]) {
    *pair = [pair[1], pair[0]];
}

#[test]
fn elements_of_several_numbers_fill_a_vector_too() {
    let kernel = ir_of::<swaps>();
    assert_eq!(kernel.coarsening_factor, 4);
    coarsen(kernel).assert_order(&["load vector $pair", "[7] = ", "store vector $pair"]);
}

#[kernel]
fn loops(out: &mut f32) {
    while *out > 1.0 {
        *out /= 2.0;
    }
}

#[test]
fn work_items_that_mostly_gather_or_loop_are_not_coarsened() {
    for kernel in [ir_of::<gathers_much>(), ir_of::<loops>()] {
        assert_eq!(kernel.coarsening_factor, 1);
        coarsen(kernel).assert_count(" vector ", 0, 0);
    }
}

#[kernel]
fn marks_the_diagonal<const N: usize>(item: Item<1>, row: &mut [u8; N]) {
    if item.linear_id() < N {
        row[item.linear_id()] = 1;
    }
}

#[test]
fn an_element_that_is_indexed_by_the_id_is_no_wider_for_it() {
    for items in [3, 4, 8, 17] {
        assert!(!Forms::of::<marks_the_diagonal<1>>().assert_agree(&[], &[items]));
        assert!(!Forms::of::<marks_the_diagonal<3>>().assert_agree(&[], &[items]));
    }
}

#[test]
fn batches_and_the_rest_cover_any_range() {
    let (mut swaps, mut stores) = (Forms::of::<swaps>(), Forms::of::<sometimes_stores>());
    for items in 1..20 {
        assert!(!swaps.assert_agree(&[], &[items]) && !stores.assert_agree(&[], &[items]));
    }
}

#[test]
fn a_grid_with_fewer_threads_than_batches_covers_the_range_too() {
    let mut forms = Forms::of::<swaps>();
    forms.max_groups = 1;
    for items in [8, 9, 12, 31] {
        assert!(!forms.assert_agree(&[], &[items]));
    }
}
