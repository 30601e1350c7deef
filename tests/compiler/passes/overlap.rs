use sycl_compiler::passes::overlap_loads;
use sycl_core::__private::Kernel;
use sycl_core::prelude::*;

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
