use sycl_compiler::passes::pure_outputs;
use sycl_core::__private::Kernel;
use sycl_core::prelude::*;

use super::ir_of;

fn outputs_of<K: Kernel>() -> Vec<bool> {
    pure_outputs(&K::INFO, &ir_of::<K>())
}

#[kernel]
fn stores(input: &u32, always: &mut u32, sometimes: &mut u32, updated: &mut u32) {
    if *input > 0 {
        (*always, *sometimes) = (1, 1);
    } else {
        *always = 2;
    }
    *updated += 1;
}

#[test]
fn an_output_is_stored_on_every_path_and_never_loaded() {
    assert_eq!(outputs_of::<stores>(), [false, true, false, false]);
}

#[kernel]
fn may_return(input: &u32, out: &mut u32) {
    if *input > 0 {
        return;
    }
    *out = 1;
}

#[kernel]
fn may_fault(input: &u32, out: &mut u32) {
    *out = 100 / *input;
}

#[test]
fn a_return_or_a_fault_may_skip_the_store() {
    assert_eq!(outputs_of::<may_return>(), [false; 2]);
    assert_eq!(outputs_of::<may_fault>(), [false; 2]);
}
