use sycl_compiler::passes::{fix_shape, fold_group_size};
use sycl_core::prelude::*;

use super::{ALIGNED, ir_of, run};

#[kernel]
fn tells_its_shape(item: NdItem<2>, by: usize, tile: Local<u32>, out: &mut [usize; 4]) {
    *out = [by, tile.len(), item.local_range()[1], item.group().size()];
}

#[test]
fn the_groups_extents_and_the_locals_become_constants_and_nothing_else_does() {
    let mut numbers = Vec::new();
    let change = run(ir_of::<tells_its_shape>(), |it| {
        numbers = fix_shape(it, &[5, 16, 77, ALIGNED, 30, 40, 3, 4]);
        fold_group_size(it);
    });
    assert_eq!(numbers, [1, 2, 6, 7]);
    change.assert_order(&["] = %by", "] = 77", "] = 4", "] = 12"]);
    change.assert_count("GroupSize", 1, 0);
}

#[kernel]
fn has_no_groups(item: Item<1>, out: &mut usize) {
    *out = item.range()[0];
}

#[test]
fn a_kernel_with_no_groups_has_no_shape() {
    run(ir_of::<has_no_groups>(), |it| assert_eq!(fix_shape(it, &[ALIGNED, 30]), [])).assert_none();
}

#[test]
fn a_size_that_is_not_known_is_not_folded() {
    run(ir_of::<tells_its_shape>(), fold_group_size).assert_none();
}
