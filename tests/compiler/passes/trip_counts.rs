use sycl_compiler::passes::hide_trip_counts;
use sycl_core::prelude::*;

use super::{run, simplified};

#[kernel]
fn counts_from<const IS_CONSTANT: bool>(start: u64, end: u64, out: &mut u64) {
    let mut counter = if IS_CONSTANT { 1 } else { start };
    while counter < end {
        *out ^= counter;
        let Some(next) = counter.checked_add(3) else { return };
        counter = next;
    }
}

#[test]
fn a_carry_is_hidden_only_if_its_counter_starts_at_a_constant() {
    run(simplified::<counts_from<true>>(), hide_trip_counts).assert_count("HiddenZero", 0, 1);
    run(simplified::<counts_from<false>>(), hide_trip_counts).assert_none();
}

#[kernel]
fn spans_the_type(end: u64, out: &mut u64) {
    let mut counter = u64::MAX;
    while counter > 5 && counter != end {
        *out ^= counter;
        counter -= 3;
    }
    counter = 1;
    while counter < u64::MAX - 3 && counter != end {
        *out ^= counter;
        counter += 3;
    }
}

#[test]
fn a_start_and_a_bound_at_the_end_of_the_type_are_hidden() {
    run(simplified::<spans_the_type>(), hide_trip_counts).assert_count("HiddenZero", 0, 2);
}
