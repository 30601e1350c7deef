use sycl_compiler::passes::{gather_checks, narrow_integers};
use sycl_core::prelude::*;

use super::interpreted::Forms;
use super::{ALIGNED, run, specialized};

#[kernel]
fn scales(item: Item<1>, by: usize, parts: usize, out: &mut usize) {
    *out = item.linear_id() * by / parts;
}

#[test]
fn what_fits_is_computed_in_32_bits() {
    let change = run(specialized::<scales>(&[(1 << 31) - 1, 3, ALIGNED, 2]), narrow_integers);
    change.assert_count("i32 = Mul(", 0, 1);
    change.assert_count("u32 = Div(", 0, 1);
}

#[test]
fn what_may_not_fit_is_left_alone() {
    for words in [&[1 << 30, 3, ALIGNED, 3][..], &[]] {
        let change = run(specialized::<scales>(words), narrow_integers);
        change.assert_count("u64 = Mul(", 1, 1);
        change.assert_count("u64 = Div(", 1, 1);
    }
}

#[kernel]
fn counts(end: usize, out: &mut usize) {
    for number in 0..end {
        *out ^= number;
    }
}

#[test]
fn a_counter_is_narrow_if_its_end_is() {
    let narrow = |end| run(specialized::<counts>(&[end, ALIGNED, 1]), narrow_integers);
    narrow((1 << 31) - 1).assert_count("u64 = $", 1, 0);
    narrow(1 << 31).assert_count("u64 = $", 1, 1);
}

/// Only the range analysis shows that the guard leads straight to the fault.
#[kernel]
fn guards_a_product(index: &usize, byte: &u8, values: &[u32], out: &mut u32) {
    let index = *index;
    let is_a_byte = (*byte as usize) < 300;
    'guarded: {
        if index >= 1000 {
            break 'guarded;
        }
        *out = values[index * 4];
        return;
    }
    assert!(!is_a_byte, "too far");
}

#[test]
fn what_fits_only_behind_a_guard_is_not_narrow_before_it() {
    let kernel = specialized::<guards_a_product>(&[ALIGNED, ALIGNED, ALIGNED, 10, ALIGNED, 1]);
    let change = run(kernel, |it| {
        gather_checks(it);
        narrow_integers(it);
    });
    let (before_the_guard, _) = change.after.rsplit_once("too far").unwrap();
    assert!(!before_the_guard.contains("i32 = Mul("), "{change}");
}

/// Only the range analysis shows that the assertion always runs, and so that it decides what follows.
#[kernel]
fn asserts_its_guard<const CHOOSES: bool>(index: usize, byte: &u8, values: &[u32], out: &mut u32) {
    if (*byte as usize) < 300 {
        assert!(index < 1000, "too far");
    }
    if CHOOSES {
        *out = values[if index < 1000 { index } else { 0 }.wrapping_mul(12)];
    } else if index < 1000 {
        *out = values[index.wrapping_mul(12)];
    }
}

#[test]
fn a_check_does_not_stand_in_for_the_guard_that_made_a_value_narrow() {
    for mut forms in
        [Forms::of::<asserts_its_guard<false>>(), Forms::of::<asserts_its_guard<true>>()]
    {
        for index in [0, 9, 10, 999, 1000, 1 << 30] {
            assert_eq!(forms.assert_agree(&[index, 120], &[1]), index >= 10);
        }
    }
}
