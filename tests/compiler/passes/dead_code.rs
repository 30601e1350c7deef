//! The elaborator's result has had this pass already, so these kernels are built by hand.

use sycl_compiler::ir::{Address, AtomicOp, BinaryOp, Builder, Comparison, Kernel, Op, Position};
use sycl_compiler::ir::{Region, Scalar, Value};
use sycl_compiler::passes::eliminate_dead_code;
use sycl_core::kernel;

use super::{Change, ir_of, run};

/// `build` gets the work-item's id, and an address to store to.
fn eliminate(build: impl FnOnce(&mut Builder, Value, Address)) -> Change {
    let mut builder = Builder::new(Kernel::default());
    let address = Address { region: Region::Local, index: builder.index(0) };
    let id = builder.position(Position::InGroup);
    build(&mut builder, id, address);
    run(builder.finish(), eliminate_dead_code)
}

#[test]
fn an_unread_write_goes_with_its_operands_its_branch_and_that_condition() {
    let change = eliminate(|builder, id, address| {
        let is_first = builder.compare_to(Comparison::Eq, id, 0);
        builder.when(is_first, |builder| {
            let tripled = builder.binary_with(BinaryOp::Mul, id, 3);
            builder.variable_from(tripled, Some("unread"));
        });
        builder.store(address, id);
    });
    for text in ["$unread", "Mul(", "if ", "Eq("] {
        change.assert_count(text, 1, 0);
    }
    change.assert_order(&["Position(InGroup)", "@local"]);
}

#[test]
fn an_atomic_stays_although_its_result_is_unused_and_so_does_what_it_needs() {
    let change = eliminate(|builder, id, address| {
        let variable = builder.variable_from(id, None);
        let operands = vec![builder.get(variable)];
        builder.define(Scalar::U32, Op::Atomic { op: AtomicOp::Add, address, operands });
    });
    change.assert_none();
}

#[kernel]
fn ignores_a_double(_ignored: f64, out: &mut u32) {
    *out = 1;
}

#[kernel]
fn uses_a_double(used: f64, out: &mut f32) {
    *out = used as f32;
}

#[test]
fn only_an_unused_double_is_declared_as_bits() {
    assert!(!ir_of::<ignores_a_double>().to_string().contains("f64"));
    assert!(ir_of::<uses_a_double>().to_string().contains("f64"));
}
