//! Runs each pass alone, and looks at what it changed in the IR's text. Each file has the name of its pass's.

#![allow(clippy::needless_range_loop, reason = "these kernels index to have bounds checks")]

mod answer;
mod aspects;
mod calls;
mod checks;
mod coarsening;
mod converge;
mod dead_code;
mod divergence;
mod functions;
mod hiding;
mod intel_cpu;
mod joins;
mod nesting;
mod one_barrier;
mod outputs;
mod sums;
mod work_mapping;

use std::fmt;

use sycl_abi::plan::Variant;
use sycl_compiler::ir::{self, Op};
use sycl_compiler::passes::with_answers;
use sycl_core::__private::Kernel;

fn linked<K: Kernel>() -> &'static sycl_core::hal::Linked {
    K::entry().program(Variant::PLAIN).expect("the kernel is accepted").linked().unwrap()
}

/// The IR of `K` as it is for every device: elaborated, and without dead code.
fn ir_of<K: Kernel>() -> ir::Kernel {
    linked::<K>().elaborated.ir.clone()
}

/// The IR of `K` for a compiler that has every feature, so that none is emulated.
fn native_ir_of<K: Kernel>() -> ir::Kernel {
    with_answers(&ir_of::<K>(), &|op| matches!(op, Op::Has(_)).then_some(1)).into_owned()
}

/// The text of a kernel before and after one pass.
struct Change {
    before: String,
    after: String,
}

fn run(mut kernel: ir::Kernel, pass: impl FnOnce(&mut ir::Kernel)) -> Change {
    let before = kernel.to_string();
    kernel.apply("the pass under test", pass);
    Change { before, after: kernel.to_string() }
}

/// The statements of a kernel's text, without its calls and declarations.
fn statements(text: &str) -> impl Iterator<Item = &str> {
    let starts = ["kernel", "direct", "virtual", "parameter", "buffer", "variable", "table"];
    text.lines().filter(move |line| !starts.iter().any(|it| line.trim_start().starts_with(it)))
}

impl Change {
    /// Asserts how many statements have `text` in them, before the pass and after it.
    #[track_caller]
    fn assert_count(&self, text: &str, before: usize, after: usize) {
        let count = |kernel| statements(kernel).filter(|line| line.contains(text)).count();
        let found = (count(&self.before), count(&self.after));
        assert_eq!(found, (before, after), "statements with `{text}`\n{self}");
    }

    /// Asserts that the pass's result has statements with these texts, in this order.
    #[track_caller]
    fn assert_order(&self, texts: &[&str]) {
        let mut rest = statements(&self.after);
        for text in texts {
            assert!(rest.any(|line| line.contains(text)), "`{text}` does not follow\n{self}");
        }
    }

    #[track_caller]
    fn assert_none(&self) {
        assert!(self.before == self.after, "the pass changed the kernel\n{self}");
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "---- before\n{}---- after\n{}", self.before, self.after)
    }
}
