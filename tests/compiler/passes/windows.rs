use sycl_core::prelude::*;

use super::interpreted::Forms;

/// Asserts how many vectors a form loads from the buffer `from`.
#[track_caller]
fn assert_vectors(form: &str, expected: usize) {
    let loads = form.lines().filter(|it| it.contains("load vector") && it.contains("@from"));
    assert_eq!(loads.count(), expected, "{form}");
}

#[kernel]
fn smooths(item: Item<1>, from: &[u32], out: &mut u32) {
    let id = item.linear_id();
    *out = from[id + 1] ^ from[id + 2] << 1 ^ from[id + 3] << 2;
}

#[test]
fn a_batch_loads_its_windows_as_vectors() {
    assert_vectors(&Forms::of::<smooths>().specialized(&[20], &[16]), 2);
}

#[test]
fn a_slice_that_is_short_or_misaligned_gives_no_vectors() {
    let mut forms = Forms::of::<smooths>();
    assert_vectors(&forms.specialized(&[16], &[16]), 0);
    forms.offset = 1;
    assert_vectors(&forms.specialized(&[20], &[16]), 0);
}

#[test]
fn windows_stay_inside_their_slice() {
    let mut forms = Forms::of::<smooths>();
    for offset in [0, 1, 2] {
        forms.offset = offset;
        for items in [1, 3, 4, 5, 8, 9, 17] {
            for len in [0, 1].into_iter().chain(items + 2..items + 8) {
                assert_eq!(forms.assert_agree(&[len], &[items]), len < items + 3);
            }
        }
    }
}

#[kernel]
fn stencil(item: Item<2>, width: usize, height: usize, from: &[u32], out: &mut u32) {
    let [y, x] = item.id();
    if x == 0 || x + 1 >= width {
        return;
    }
    let at = y * width + x;
    let above = if y > 0 { from[at - width] } else { 1 };
    let below = if y + 1 < height { from[at + width] } else { 2 };
    *out = from[at - 1] ^ from[at + 1] << 1 ^ above << 2 ^ below << 3;
}

#[test]
fn a_load_that_no_work_item_of_the_batch_reaches_is_skipped() {
    let mut forms = Forms::of::<stencil>();
    assert_vectors(&forms.specialized(&[8, 3, 24], &[3, 8]), 3);
    for (height, columns) in [(1, 4), (3, 1), (3, 4), (2, 6), (3, 7), (3, 8)] {
        for width in [columns - 1, columns, columns + 2, columns + 4] {
            let len = width * height;
            assert!(!forms.assert_agree(&[width, height, len], &[height, columns]));
            forms.assert_agree(&[width, height, len.saturating_sub(2)], &[height, columns]);
        }
    }
}

#[kernel]
fn looks_if_asked(item: Item<1>, asks: &u32, from: &[u32], out: &mut u32) {
    if *asks % 2 == 1 {
        *out = from[item.linear_id() + 4];
    }
}

#[test]
fn a_load_that_depends_on_another_stays_in_its_place() {
    let mut forms = Forms::of::<looks_if_asked>();
    assert_vectors(&forms.specialized(&[20], &[16]), 0);
    assert!(!forms.assert_agree(&[20], &[16]));
}

#[kernel]
fn scales_small_ids(item: Item<1>, scale: usize, from: &[u32], out: &mut u32) {
    let id = item.linear_id();
    let mut sum = from[id + 4] as usize;
    'small: {
        if id > sum % 2 {
            break 'small;
        }
        if sum % 3 == 1 {
            *out = 0;
            break 'small;
        }
        sum ^= id * scale;
    }
    *out = ((sum ^ (id * scale)) >> 16) as u32;
}

#[test]
fn what_is_narrow_only_after_a_branch_on_a_load_is_not_computed_before_it() {
    let mut forms = Forms::of::<scales_small_ids>();
    assert_vectors(&forms.specialized(&[1 << 30, 20], &[16]), 1);
    assert!(!forms.assert_agree(&[1 << 30, 20], &[16]));
}

#[kernel]
fn smooths_rows(item: Item<2>, from: &[u32], out: &mut u32) {
    let id = item.linear_id();
    *out = from[id + 1] ^ from[id + 2] << 1 ^ item.id()[0] as u32;
}

#[test]
fn aligned_rows_need_no_code_for_single_work_items() {
    let mut forms = Forms::of::<smooths_rows>();
    assert!(!forms.specialized(&[28], &[3, 8]).contains("loop"));
    assert!(forms.specialized(&[28], &[3, 7]).contains("loop"));
    for offset in [0, 1] {
        forms.offset = offset;
        assert!(!forms.assert_agree(&[28], &[3, 8]) && !forms.assert_agree(&[28], &[3, 7]));
    }
}
