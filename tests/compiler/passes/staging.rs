use sycl_compiler::passes::{arrays_to_stage, stage_arrays};
use sycl_core::__private::Kernel;
use sycl_core::prelude::*;

use super::{Change, run, simplified};

fn stage<K: Kernel>() -> Change {
    run(simplified::<K>(), |it| stage_arrays(it, &arrays_to_stage(it)))
}

#[kernel]
fn looks_up<const N: usize>(table: [u32; N], out: &mut u32) {
    *out = table[*out as usize];
}

#[test]
fn one_work_item_copies_an_array_to_local_memory() {
    let change = stage::<looks_up<16>>();
    change.assert_count("@local[", 0, 16 + 1);
    change.assert_order(&["InGroup", "if ", "@local[", "barrier", "items ", "= @local["]);
}

#[kernel]
fn changes_its_copy(mut table: [u32; 16], out: &mut u32) {
    table[*out as usize] = 1;
    *out = table[*out as usize / 2];
}

#[test]
fn an_array_that_is_short_or_is_written_stays_private() {
    stage::<looks_up<15>>().assert_none();
    stage::<changes_its_copy>().assert_none();
}
