//! The pass needs a chain of over sixty arms, so these kernels are built by a function.

use sycl_compiler::ir::{Address, Builder, Comparison, Kernel, Position, Region, Value};
use sycl_compiler::passes::merge_joins;

use super::run;

/// `if id == arms { arms } else if id == arms - 1 { .. } else { id }`, as the elaborator makes it.
fn chain(builder: &mut Builder, id: Value, arms: usize, name: &'static str) -> Value {
    if arms == 0 {
        return id;
    }
    let result = builder.variable_from(id, Some(name));
    let applies = builder.compare_to(Comparison::Eq, id, arms as i128);
    builder.begin_if(applies);
    builder.set_to(result, arms);
    builder.begin_else();
    let rest = chain(builder, id, arms - 1, "inner");
    builder.set(result, rest);
    builder.end();
    builder.get(result)
}

fn kernel(arms: usize) -> Kernel {
    let mut builder = Builder::new(Kernel::default());
    let id = builder.position(Position::InGroup);
    let result = chain(&mut builder, id, arms, "outer");
    let index = builder.index(0);
    builder.store(Address { region: Region::Local, index }, result);
    builder.finish()
}

#[test]
fn each_arm_of_a_long_chain_writes_the_outermost_result() {
    let change = run(kernel(70), merge_joins);
    change.assert_count("= $inner", 69, 0);
    // Its first write, those of the 70 arms and of the last `else`, and one read.
    change.assert_count("$outer", 4, 73);
}

#[test]
fn a_short_chain_is_left_alone() {
    run(kernel(10), merge_joins).assert_none();
}
