use sycl_compiler::passes::{WorkMapping, compensate_sums, map_work_items};
use sycl_core::Number;
use sycl_core::prelude::*;

use super::{ir_of, run};

/// Settling a sum has one of these, and the kernels here have no other.
const SETTLING: &str = "Abs(";

#[kernel]
fn adds_in_a_loop<T: Number>(rounds: u32, value: &T, total: &mut Reducer<T, Plus>) {
    for _ in 0..rounds {
        total.combine(*value);
    }
}

#[kernel]
fn adds_once(value: &f32, total: &mut Reducer<f32, Plus>) {
    total.combine(*value);
}

// Each kernel has one more loop that adds to its sum, in which the second launch combines partial results.

#[test]
fn a_sum_of_floats_settles_in_each_loop_that_adds_to_it() {
    let compensate = |kernel| run(kernel, |it| compensate_sums(it, WorkMapping::Plain));
    compensate(ir_of::<adds_once>()).assert_count(SETTLING, 0, 1);
    compensate(ir_of::<adds_in_a_loop<f32>>()).assert_count(SETTLING, 0, 2);
}

#[test]
fn only_on_a_cpu_such_a_loop_is_unrolled_and_still_settles_once() {
    for (mapping, copies) in [(WorkMapping::Plain, 1), (WorkMapping::CpuLoop, 8)] {
        let change = run(ir_of::<adds_in_a_loop<f32>>(), |it| compensate_sums(it, mapping));
        change.assert_count("= @value", 1, copies);
        let (_, own_loop) = change.after.split_once("items ").unwrap();
        assert_eq!(own_loop.matches(SETTLING).count(), 1, "{change}");
    }
}

#[test]
fn the_loop_over_work_items_settles_between_blocks() {
    let change = run(ir_of::<adds_once>(), |it| map_work_items(it, WorkMapping::Plain));
    change.assert_count(SETTLING, 0, 1);
    change.assert_order(&[", 64)", " loop", " loop", "= @value", SETTLING]);
}

#[test]
fn a_sum_of_integers_is_left_alone() {
    run(ir_of::<adds_in_a_loop<u32>>(), |it| compensate_sums(it, WorkMapping::CpuLoop))
        .assert_none();
}
