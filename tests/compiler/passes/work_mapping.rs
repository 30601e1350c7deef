use sycl_compiler::ir;
use sycl_compiler::passes::{WorkMapping, map_work_items};
use sycl_core::prelude::*;

use super::{Change, ir_of, run};

fn map(kernel: ir::Kernel, mapping: WorkMapping) -> Change {
    let change = run(kernel, |it| map_work_items(it, mapping));
    change.assert_count("items ", 1, 0);
    change
}

#[kernel]
fn scatters(item: Item<1>, out: Scatter<u32>) {
    out.set(item.linear_id() * 2, 1);
}

#[test]
fn the_plain_mapping_runs_one_work_item_if_it_is_in_the_range() {
    for mapping in [WorkMapping::Plain, WorkMapping::CoarsenedInReductions] {
        let change = map(ir_of::<scatters>(), mapping);
        change.assert_order(&["Position(InGroup)", "Lt(", "if ", "@out"]);
        change.assert_count(" loop", 0, 0);
    }
}

#[kernel]
fn loops(out: &mut u32) {
    while *out > 9 {
        *out /= 2;
    }
}

#[test]
fn only_a_short_work_item_gets_a_grid_stride_loop() {
    assert!(ir_of::<scatters>().has_grid_stride_loop);
    map(ir_of::<scatters>(), WorkMapping::Coarsened).assert_order(&["GridSize", " loop", "@out"]);
    assert!(!ir_of::<loops>().has_grid_stride_loop);
    map(ir_of::<loops>(), WorkMapping::Coarsened).assert_count(" loop", 1, 1);
}

#[test]
fn a_cpu_has_a_second_copy_for_groups_that_are_wholly_in_the_range() {
    let change = map(ir_of::<scatters>(), WorkMapping::CpuLoop);
    change.assert_order(&["InGrid", "Le(", "@out", "else", "Lt(", "@out"]);
    change.assert_count(" loop", 0, 0);
}

#[kernel]
fn columns(item: Item<2>, out: &mut u64) {
    *out = item.id()[1] as u64;
}

#[test]
fn a_cpu_finds_columns_by_subtraction_in_a_loop_over_rows() {
    let change = map(ir_of::<columns>(), WorkMapping::CpuLoop);
    change.assert_order(&[" loop", "Sub(", "@out", "else", "Rem(", "@out"]);
    change.assert_count("Rem(", 1, 1);
}

#[kernel]
fn has_groups(item: NdItem<1>, out: &mut u64) {
    *out = item.local_linear_id() as u64;
}

#[test]
fn a_kernel_with_groups_is_left_alone() {
    run(ir_of::<has_groups>(), |it| map_work_items(it, WorkMapping::Coarsened)).assert_none();
}
