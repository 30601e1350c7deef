use sycl_compiler::passes::overlap_loads;
use sycl_core::__private::Kernel;
use sycl_core::prelude::*;

use super::interpreted::Forms;
use super::{ALIGNED, Change, run, specialized};

fn overlap<K: Kernel>(words: &[u64]) -> Change {
    run(specialized::<K>(words), overlap_loads)
}

#[kernel]
fn gathers(indices: &[u8], values: &[u32], out: &mut u32) {
    let mut sum = 0;
    for &index in indices {
        sum ^= values[index as usize];
    }
    *out = sum;
}

#[kernel]
fn squares(rows: &[[f32; 16]], out: &mut f32) {
    for row in rows {
        *out += row.map(|it| it * it).iter().sum::<f32>();
    }
}

#[test]
fn a_loop_with_no_check_gets_a_hint_unless_a_driver_would_unroll_it_anyway() {
    overlap::<squares>(&[]).assert_count("unrolled by(2)", 0, 1);
    overlap::<gathers>(&[ALIGNED, 50, ALIGNED, 256, ALIGNED, 1]).assert_none();
}

#[test]
fn a_loop_with_a_check_is_unrolled_and_reports_after_its_loads() {
    let change = overlap::<gathers>(&[]);
    change.assert_count("= @values", 1, 2);
    change.assert_order(&["= @values", "= @values", "fault "]);
}

#[kernel]
fn stores_as_it_goes(indices: &[u8], values: &[u32], out: &mut u32) {
    for &index in indices {
        *out = values[index as usize];
    }
}

#[kernel]
fn follows_links(steps: usize, next: &[usize], out: &mut usize) {
    let mut at = 0;
    for _ in 0..steps {
        at = next[at];
    }
    *out = at;
}

#[test]
fn a_loop_that_stores_or_indexes_by_its_results_keeps_its_checks_in_place() {
    overlap::<stores_as_it_goes>(&[]).assert_none();
    overlap::<follows_links>(&[]).assert_none();
}

#[kernel]
fn draws_its_indices(next: &[Atomic<u32>], values: &[u32], out: &mut u32) {
    let mut sum = 0;
    loop {
        let index = next[0].fetch_add(1, Ordering::Relaxed);
        if index >= 100 {
            break;
        }
        sum ^= values[index as usize];
    }
    *out = sum;
}

#[test]
fn an_effect_before_the_test_is_not_repeated() {
    overlap::<draws_its_indices>(&[ALIGNED, 1, ALIGNED, 50, ALIGNED, 1]).assert_none();
}

#[kernel]
fn advances(mut rest: &[u8], out: &mut u8) {
    let mut sum = 0;
    while !rest.is_empty() {
        sum ^= rest[0];
        rest = &rest[4..];
    }
    *out = sum;
}

#[kernel]
fn reads_the_last_record(sizes: &[u8], bytes: &[u8], out: &mut u8) {
    let (mut sum, mut record) = (0, bytes);
    for i in 0..sizes.len() {
        sum ^= record[i];
        record = &bytes[..sizes[i] as usize];
    }
    *out = sum;
}

#[kernel]
fn reads_the_last_byte(sizes: &[u8], bytes: &[u8], out: &mut u8) {
    let (mut sum, mut last) = (0, &bytes[0]);
    for i in 0..sizes.len() {
        sum ^= *last;
        last = &bytes[..=i + sizes[i] as usize % 2][i];
    }
    *out = sum;
}

#[test]
fn a_slice_whose_check_failed_is_not_read_by_the_next_iteration() {
    let mut forms = Forms::of::<advances>();
    for len in 0..14 {
        assert_eq!(forms.assert_agree(&[len], &[1]), len % 4 != 0);
    }
}

#[test]
fn a_slice_of_a_loaded_length_is_not_read_before_its_check() {
    let mut forms = Forms::of::<reads_the_last_record>();
    for len in 0..4 {
        forms.assert_agree(&[5, len], &[1]);
    }
}

#[test]
fn a_reference_into_such_a_slice_is_not_read_before_its_check() {
    let mut forms = Forms::of::<reads_the_last_byte>();
    for len in 0..12 {
        forms.assert_agree(&[9, len], &[1]);
    }
}

#[test]
fn an_overlapped_gather_gives_the_same_sum_or_the_same_fault() {
    let mut forms = Forms::of::<gathers>();
    for indices in 0..8 {
        assert_eq!(forms.assert_agree(&[indices, 0], &[1]), indices > 0);
        forms.assert_agree(&[indices, 200], &[1]);
    }
}

#[kernel]
fn sparse_row(start: usize, end: usize, columns: &[u8], values: &[f32], x: &[f32], out: &mut f32) {
    let mut sum = 0.0;
    for i in (start..end).step_by(32) {
        sum += values[i] * x[columns[i] as usize];
    }
    *out = sum;
}

#[test]
fn a_strided_gather_is_overlapped_after_its_other_checks_are_hoisted() {
    let mut forms = Forms::of::<sparse_row>();
    let form = forms.specialized(&[0, 100, 96, 96, 200], &[1]);
    // The loop as it was has one more.
    assert_eq!(form.matches("= @x").count(), 3 + 1, "{form}");
    for (end, len) in [(0, 0), (1, 1), (33, 33), (65, 64), (97, 97), (100, 96), (200, 200)] {
        forms.assert_agree(&[0, end, len, len, 255], &[1]);
        forms.assert_agree(&[0, end, len, len, 100], &[1]);
    }
}

#[kernel]
fn gathers_a_part(parts: u8, indices: &[u8], values: &[u32], out: &mut u32) {
    let (mut sum, mut i) = (0, 0);
    while i < indices.len() / (parts as usize + 1) {
        sum ^= values[indices[i] as usize];
        i += 1;
    }
    *out = sum;
}

#[test]
fn an_iteration_that_does_not_exist_loads_nothing_whatever_the_test_computes() {
    let mut forms = Forms::of::<gathers_a_part>();
    assert_eq!(forms.specialized(&[0, 5, 255], &[1]).matches("= @values").count(), 2);
    for len in 0..6 {
        forms.assert_agree(&[0, len, 255], &[1]);
        forms.assert_agree(&[1, len, 100], &[1]);
    }
}

#[kernel]
fn trusts_the_last_gather(indices: &[u8], values: &[u32], out: &mut u32) {
    let mut sum = values[0];
    for i in 0..indices.len() {
        let last = if i == 0 { 0 } else { i - 1 };
        // SAFETY: the iteration before has checked this index. The first one multiplies it by zero.
        sum ^= unsafe { *values.get_unchecked(indices[last] as usize * usize::from(i > 0)) };
        sum ^= values[indices[i] as usize];
    }
    *out = sum;
}

#[test]
fn an_unchecked_load_waits_for_the_last_iterations_gather() {
    let mut forms = Forms::of::<trusts_the_last_gather>();
    for len in [1, 50, 200, 256] {
        forms.assert_agree(&[6, len], &[1]);
    }
}

/// Only a launch's numbers show that the `else` always faults. With no `values` they also show that `at` stays zero.
#[kernel]
fn gathers_or_faults(indices: &[u8], values: &[u32], first: &[u32], out: &mut u32) {
    let (mut sum, mut at) = (0, 0);
    let carry = u32::from(indices.len().wrapping_add(first.len()) < indices.len());
    for &index in indices {
        sum ^= first[at];
        if let Some(value) = values.get(index as usize) {
            (sum, at) = (sum ^ value, values.len() | 1024);
        } else {
            assert!(carry > 0, "no such value");
        }
    }
    *out = sum;
}

#[test]
fn a_load_that_was_proved_safe_by_a_branch_waits_when_that_becomes_a_check() {
    assert!(Forms::of::<gathers_or_faults>().assert_agree(&[4, 0, 1], &[1]));
}
