use sycl_abi::target::Dialect;
use sycl_compiler::passes::merge_accesses;
use sycl_core::__private::Kernel;
use sycl_core::prelude::*;

use super::{ALIGNED, Change, run, specialized};

fn merge<K: Kernel>(words: &[u64]) -> Change {
    run(specialized::<K>(words), |it| merge_accesses(it, Dialect::Cuda))
}

#[kernel]
fn adds_four(item: Item<1>, stride: usize, values: &[f32], out: &mut f32) {
    let first = item.linear_id() * stride;
    *out = values[first + 1] + values[first] + values[first + 3] + values[first + 2];
}

#[test]
fn neighbours_make_vectors_as_wide_as_their_alignment() {
    for (stride, address, vectors) in [(4, ALIGNED, 1), (6, ALIGNED, 2), (4, ALIGNED + 8, 2)] {
        let change = merge::<adds_four>(&[stride, address, 100, ALIGNED, 10]);
        change.assert_count("load vector", 0, vectors);
        change.assert_count("= @values", 4, 0);
    }
}

#[test]
fn neighbours_that_are_misaligned_or_have_checks_between_them_stay_apart() {
    merge::<adds_four>(&[5, ALIGNED, 100, ALIGNED, 10]).assert_none();
    merge::<adds_four>(&[4, ALIGNED + 4, 100, ALIGNED, 10]).assert_none();
    merge::<adds_four>(&[4, ALIGNED, 1, ALIGNED, 10]).assert_none();
}

#[kernel]
fn stores_two<const READ: usize>(cells: Scatter<u32>) {
    cells.set(0, 7);
    cells.set(1, cells.get(READ));
}

#[test]
fn a_store_moves_past_a_load_only_of_another_address() {
    merge::<stores_two<2>>(&[ALIGNED, 4, 1]).assert_order(&["= @cells.0[2]", "store vector"]);
    merge::<stores_two<0>>(&[ALIGNED, 4, 1]).assert_none();
}

#[kernel]
fn stores_in_between(cells: Scatter<u32>, others: Scatter<u32>, out: &mut u32) {
    let first = cells.get(0);
    others.set(1, 7);
    *out = first ^ cells.get(1);
}

#[test]
fn no_load_moves_past_a_store_that_may_be_to_its_memory() {
    merge::<stores_in_between>(&[ALIGNED, 4, ALIGNED, 4, ALIGNED, 1]).assert_none();
}

#[kernel]
fn has_huge_offsets(start: usize, values: &[u8], out: &mut u8) {
    let middle = isize::MAX as usize;
    *out = values[start.wrapping_add(middle - 1)] ^ values[start.wrapping_add(middle)];
}

#[test]
fn an_offset_may_be_any_number() {
    merge::<has_huge_offsets>(&[(1 << 63) + 3, ALIGNED, 8, ALIGNED, 1]).assert_none();
}

/// Once the range analysis has decided the tests of `is_a_byte`, `even` is known to be `number` in the second
/// branch, and that branch is short enough to run always.
#[kernel]
fn has_an_even_square(number: usize, byte: &u8, values: &[u32], out: &mut u32) {
    let (is_a_byte, mut even, mut kept) = ((*byte as usize) < 300, 0, 0);
    if is_a_byte {
        even = if number == 4 { number } else { 8 };
        *out = 0;
    }
    if number == 4 {
        kept = even * even;
        if !is_a_byte {
            *out = values[kept] ^ values[kept + 1];
        }
    }
    *out ^= values[number * number] ^ values[number * number + 1] ^ kept as u32;
}

#[test]
fn an_alignment_that_holds_in_a_branch_does_not_leave_it() {
    let change = merge::<has_an_even_square>(&[3, ALIGNED, ALIGNED, 100, ALIGNED, 1]);
    change.assert_count("load vector", 0, 0);
}
