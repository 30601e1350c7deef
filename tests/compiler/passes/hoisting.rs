use sycl_compiler::passes::hoist_checks;
use sycl_core::__private::Kernel;
use sycl_core::prelude::*;

use super::interpreted::Forms;
use super::{Change, run, specialized};

fn hoist<K: Kernel>() -> Change {
    run(specialized::<K>(&[]), |it| hoist_checks(it, true))
}

/// Runs one work-item with every combination of the `choices`, of which some must fault and some must not.
#[track_caller]
fn assert_agree<K: Kernel>(choices: &[&[u64]]) {
    let combinations = choices.iter().fold(vec![Vec::new()], |starts, &choice| {
        let longer = |start: Vec<u64>| choice.iter().map(move |&it| [&start[..], &[it]].concat());
        starts.into_iter().flat_map(longer).collect()
    });
    let mut forms = Forms::of::<K>();
    let faulting = combinations.iter().filter(|it| forms.assert_agree(it, &[1])).count();
    assert!(0 < faulting && faulting < combinations.len(), "{faulting} launches fault");
}

const SHORT: &[u64] = &[0, 1, 2, 3, 4];

#[kernel]
fn copies(start: usize, end: usize, from: &[u32], to: Scatter<u32>) {
    for i in start..end {
        let value = from[i + 1];
        to.set(i, value);
    }
}

#[test]
fn a_loop_gets_a_copy_with_no_bounds_checks() {
    let change = hoist::<copies>();
    change.assert_count("loop", 1, 2);
    change.assert_count("out of bounds", 2, 2);
    change.assert_order(&["if ", "loop", "= @from", "@to", "loop", "fault ", "= @from", "fault "]);
}

#[test]
fn a_loop_that_would_fault_does_so_at_its_line_after_the_same_stores() {
    assert_agree::<copies>(&[&[0, 1, 3], &[0, 1, 2, 3, 1 << 30, u64::MAX], SHORT, SHORT]);
}

#[kernel]
fn strides(first: usize, stride: usize, n: usize, from: &[u8], out: &mut u8) {
    for i in 0..n {
        *out ^= from[i.wrapping_mul(stride).wrapping_add(first)];
    }
}

#[test]
fn an_index_that_wraps_keeps_its_check() {
    hoist::<strides>().assert_count("= @from", 1, 2);
    // With the stride 2^63 the third index is the first again, and only the second is outside.
    let strides = [0, 1, 2, 1 << 31, 1 << 63, u64::MAX];
    let lens = [0, 1, 3, 4, 5, 1 << 32, (1 << 32) + 1];
    assert_agree::<strides>(&[&[0, 2, u64::MAX], &strides, &[0, 1, 2, 3], &lens]);
}

#[kernel]
fn steps(start: u32, end: u32, step: u32, from: &[u8], out: &mut u8) {
    let mut i = start;
    while i < end {
        *out ^= from[2 * i as usize];
        i = i.wrapping_add(step);
    }
}

#[test]
fn a_narrow_counter_may_take_any_steps() {
    hoist::<steps>().assert_count("= @from", 1, 2);
    let steps = [1, 3, u32::MAX.into()];
    assert_agree::<steps>(&[&[0, 3], &[0, 1, 4, 5], &steps, &[0, 1, 6, 7, 8, 9]]);
}

#[kernel]
fn stops_early(n: usize, stop: usize, from: &[u8], out: &mut u8) {
    for i in 0..n {
        if i % 2 == 0 {
            *out ^= from[i];
        }
        if i == stop {
            break;
        }
    }
}

#[test]
fn a_check_that_is_never_reached_does_not_fault() {
    hoist::<stops_early>().assert_count("= @from", 1, 2);
    assert_agree::<stops_early>(&[SHORT, SHORT, SHORT]);
}

#[kernel]
fn peeks(n: usize, peeks: u32, from: &[u8], out: &mut u8) {
    let mut i = 0;
    loop {
        *out ^= (i >= from.len()) as u8;
        if peeks == 1 {
            *out ^= from[i];
        }
        if i >= n {
            if peeks == 2 {
                *out ^= from[i];
            }
            break;
        }
        *out = out.wrapping_add(from[i]);
        i += 1;
    }
}

#[test]
fn the_same_check_stays_where_the_index_may_be_the_end() {
    hoist::<peeks>().assert_count("loop", 1, 2);
    assert_agree::<peeks>(&[SHORT, &[0, 1, 2], SHORT]);
}

#[kernel]
fn looks_back(n: usize, from: &[u8], out: &mut u8) {
    for i in 1..n {
        *out ^= from[i.wrapping_sub(1)];
    }
}

#[kernel]
fn gathers(indices: &[u8], from: &[u8], out: &mut u8) {
    for &index in indices {
        *out ^= from[index as usize];
    }
}

#[kernel]
fn shrinks_its_slice(n: usize, mut from: &[u8], out: &mut u8) {
    for i in 0..n {
        *out ^= from[i];
        from = &from[1..];
    }
}

#[kernel]
fn moves_its_end(from: &[u8], out: &mut u8) {
    let (mut i, mut end) = (0, 1);
    while i < end {
        end = from[i] as usize;
        i += 1;
    }
    *out = end as u8;
}

#[kernel]
fn waits(item: NdItem<1>, n: usize, from: &[u8], out: &mut u8) {
    for i in 0..n {
        *out ^= from[i + item.local_linear_id()];
        item.barrier();
    }
}

#[test]
fn a_loop_that_one_test_cannot_vouch_for_is_left_alone() {
    hoist::<looks_back>().assert_none();
    hoist::<gathers>().assert_none();
    hoist::<shrinks_its_slice>().assert_none();
    hoist::<moves_its_end>().assert_none();
}

#[test]
fn a_loop_with_a_barrier_is_left_alone() {
    hoist::<waits>().assert_none();
}
