use sycl_compiler::passes::{Interests, Questions};
use sycl_core::__private::Kernel;
use sycl_core::prelude::*;

use super::{ALIGNED, assume, run, simplified};

/// Asserts how many of its checks the kernel keeps for the launch with these `words`.
#[track_caller]
fn assert_checks<K: Kernel>(words: &[u64], before: usize, after: usize) {
    run(simplified::<K>(), |it| assume(it, words)).assert_count("out of bounds", before, after);
}

#[kernel]
fn shifted(item: Item<1>, by: usize, values: &[u32], out: &mut u32) {
    *out = values[item.linear_id().wrapping_add(by)];
}

#[test]
fn a_check_goes_only_if_the_slice_is_long_enough() {
    let words = |by, len| [by, ALIGNED, len, ALIGNED, 100];
    assert_checks::<shifted>(&words(3, 103), 1, 0);
    assert_checks::<shifted>(&words(3, 102), 1, 1);
    assert_checks::<shifted>(&words(u64::MAX, 1 << 40), 1, 1);
    assert_checks::<shifted>(&[], 1, 1);
}

#[test]
fn a_form_serves_only_launches_of_which_as_much_is_proved() {
    let interests =
        Interests { knows_arguments: true, is_for_a_gpu: false, has_exact_grids: false };
    let questions = Questions::of(&simplified::<shifted>(), interests);
    let [enough, short] = [103, 102].map(|len| questions.answers(&[3, ALIGNED, len, ALIGNED, 100]));
    assert!(questions.depend_on_arguments());
    assert!(enough.imply(&short) && !short.imply(&enough));
    assert!(!questions.is_as_good(&short, &enough));
}

#[kernel]
fn looks_up(index: &u8, table: &[u32], out: &mut u32) {
    *out = table[*index as usize];
}

#[test]
fn a_loaded_index_may_be_any_number_of_its_type() {
    assert_checks::<looks_up>(&[ALIGNED, ALIGNED, 256, ALIGNED, 100], 1, 0);
    assert_checks::<looks_up>(&[ALIGNED, ALIGNED, 255, ALIGNED, 100], 1, 1);
}

#[kernel]
fn walks_a_row(item: Item<1>, width: usize, values: &[u32], out: &mut u32) {
    for column in 0..width {
        if column > 0 {
            *out ^= values[item.linear_id() * width + column - 1];
        }
    }
}

#[test]
fn loops_and_guards_bound_an_index() {
    assert_checks::<walks_a_row>(&[7, ALIGNED, 69, ALIGNED, 10], 1, 0);
    assert_checks::<walks_a_row>(&[7, ALIGNED, 68, ALIGNED, 10], 1, 1);
}

#[kernel]
fn masks(index: &usize, out: &mut u32) {
    let digits = [3, 1, 4, 1, 5];
    *out = digits[index & 3] + digits[index & 7];
}

#[test]
fn what_holds_for_all_launches_needs_no_arguments() {
    assert_checks::<masks>(&[], 2, 1);
}
