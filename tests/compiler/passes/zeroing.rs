use sycl_compiler::passes::{fix_shape, fold_group_size, simplify, zero_locals};
use sycl_core::__private::Kernel;
use sycl_core::prelude::*;

use super::{ALIGNED, Change, native_ir_of, run};

/// Zeroes a kernel's one `Local` of `len` elements, which starts at byte 16, for groups of eight.
fn zero<K: Kernel>(len: u64) -> Change {
    let mut kernel = native_ir_of::<K>();
    fix_shape(&mut kernel, &[16, len, ALIGNED, 64, 8]);
    fold_group_size(&mut kernel);
    simplify(&mut kernel);
    run(kernel, zero_locals)
}

/// Asserts that the words of eight bytes from `start` to `end` are zeroed, and that the group then waits.
#[track_caller]
fn assert_zeroed(change: &Change, start: usize, end: usize) {
    change.assert_order(&[
        &format!(" = {start}"),
        "loop",
        &format!(", {end})"),
        "] = 0",
        "barrier",
        "barrier",
    ]);
}

#[kernel]
fn fills(item: NdItem<1>, tile: Local<u64>, out: &mut u64) {
    for index in (item.local_linear_id()..tile.len()).step_by(item.group().size()) {
        tile.set(index, *out);
    }
    item.barrier();
    *out = tile.get(*out as usize);
}

#[kernel]
fn swaps(item: NdItem<1>, tile: Local<u64>, out: &mut u64) {
    tile.set(item.local_linear_id(), *out);
    item.barrier();
    *out = tile.get(item.local_linear_id() ^ 1);
}

#[test]
fn what_is_written_before_it_is_read_is_not_zeroed() {
    zero::<fills>(29).assert_none();
    zero::<swaps>(29).assert_none();
}

#[test]
fn all_is_zeroed_if_the_shape_is_not_known() {
    run(native_ir_of::<fills>(), zero_locals).assert_count("barrier", 1, 2);
}

#[kernel]
fn reads_past_the_last(item: NdItem<1>, tile: Local<u64>, out: &mut u64) {
    tile.set(item.local_linear_id(), *out);
    item.barrier();
    *out = tile.get(item.local_linear_id() + 1);
}

#[test]
fn only_the_part_that_is_read_and_not_written_is_zeroed() {
    assert_zeroed(&zero::<reads_past_the_last>(29), 2 + 8, 2 + 9);
}

#[kernel]
fn may_write(item: NdItem<1>, tile: Local<u64>, out: &mut u64) {
    if *out > 0 {
        tile.set(item.local_linear_id(), *out);
    }
    item.barrier();
    *out = tile.get(item.local_linear_id() ^ 1);
}

#[kernel]
fn waits_too_early(item: NdItem<1>, tile: Local<u64>, out: &mut u64) {
    item.barrier();
    tile.set(item.local_linear_id(), *out);
    *out = tile.get(item.local_linear_id() ^ 1);
}

#[test]
fn a_write_counts_only_if_it_is_certain_and_a_barrier_follows() {
    assert_zeroed(&zero::<may_write>(29), 2, 2 + 8);
    assert_zeroed(&zero::<waits_too_early>(29), 2, 2 + 8);
}

/// At each branch the analysis copies its set of all that the work-item has stored so far.
#[kernel]
fn branches_often(item: NdItem<1>, tile: Local<u8>, out: &mut u8) {
    if item.local_linear_id() == 0 {
        for index in 0..tile.len() {
            if *out > 0 {
                tile.set(index, 1);
            }
            tile.set(index, 2);
        }
    }
    item.barrier();
    *out = tile.get(*out as usize);
}

#[test]
fn the_analysis_gives_up_before_its_time_grows_with_the_square_of_a_length() {
    zero::<branches_often>(100).assert_none();
    assert_zeroed(&zero::<branches_often>(48_000), 2, 2 + 6000);
}
