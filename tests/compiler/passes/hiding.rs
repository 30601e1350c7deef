use sycl_abi::target::DriverFaults;
use sycl_compiler::passes::hide_operands;
use sycl_core::prelude::*;

use super::{Change, ir_of, run};

#[kernel]
fn mixed(table: &[f64], out: &mut f64) {
    *out = f64::from((table[0] as f32).sqrt().floor());
}

fn with(choose: impl FnOnce(&mut DriverFaults)) -> Change {
    let mut faults = DriverFaults::default();
    choose(&mut faults);
    run(ir_of::<mixed>(), |kernel| hide_operands(kernel, faults))
}

#[test]
fn only_a_function_of_the_drivers_library_gets_a_hidden_operand() {
    let change = with(|it| it.misfolds_math = true);
    change.assert_count("Xor(", 0, 1);
    change.assert_order(&["Sqrt", "Xor(", "Floor"]);
}

#[test]
fn a_float_is_hidden_before_it_is_widened() {
    let change = with(|it| it.drops_narrowing = true);
    change.assert_count("Xor(", 0, 1);
    change.assert_order(&["Floor", "Xor("]);
}

#[test]
fn a_load_gets_an_index_that_depends_on_the_work_item() {
    with(|it| it.loads_without_a_mask = true).assert_order(&["InGroup", "And(", "= @table.0[%"]);
}

#[test]
fn a_faultless_driver_gets_the_kernel_as_it_is() {
    with(|_| ()).assert_none();
}
