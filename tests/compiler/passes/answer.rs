use std::borrow::Cow;

use sycl_compiler::ir::{self, Op, Question};
use sycl_compiler::passes::with_answers;
use sycl_core::prelude::*;
use sycl_core::this_device_has;

use super::{ir_of, run};

#[kernel]
fn asks(out: &mut u32) {
    let amount = if this_device_has(Aspect::Gpu) { 111 } else { 222 };
    if amount == 111 {
        *out *= 3;
    } else {
        *out -= 5;
    }
}

fn answer(aspect: Aspect, has: bool) -> impl Fn(&Op) -> Option<u64> {
    move |op| matches!(op, Op::Ask(it) if *it == Question::Has(aspect)).then_some(has.into())
}

#[test]
fn an_answer_decides_branches_also_through_a_variable() {
    for (is_gpu, kept, dropped) in [(true, "Mul(", "Sub("), (false, "Sub(", "Mul(")] {
        let fold =
            |it: &mut ir::Kernel| *it = with_answers(it, &answer(Aspect::Gpu, is_gpu)).into_owned();
        let change = run(ir_of::<asks>(), fold);
        change.assert_count("Ask(", 1, 0);
        change.assert_count("if ", 2, 0);
        change.assert_count(kept, 1, 1);
        change.assert_count(dropped, 1, 0);
    }
}

#[test]
fn a_kernel_that_does_not_ask_is_not_even_copied() {
    let kernel = ir_of::<asks>();
    assert!(matches!(with_answers(&kernel, &answer(Aspect::Fp64, true)), Cow::Borrowed(_)));
}
