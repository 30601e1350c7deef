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
mod dot_products;
mod facts;
mod functions;
mod grid;
mod group_loops;
mod hiding;
mod hoisting;
mod intel_cpu;
mod interpreted;
mod joins;
mod merging;
mod narrowing;
mod nesting;
mod one_barrier;
mod outputs;
mod overlap;
mod shape;
mod simplify;
mod specialized;
mod staging;
mod sums;
mod threading;
mod trip_counts;
mod unrolling;
mod views;
mod windows;
mod work_mapping;
mod zeroing;

use std::fmt;

use sycl_abi::plan::Variant;
use sycl_compiler::ir::{self, Op};
use sycl_compiler::passes::{Interests, Questions, simplify, unroll_loops, with_answers};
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

/// A buffer's word, for memory that is aligned for any access.
const ALIGNED: u64 = 4096;

fn simplified<K: Kernel>() -> ir::Kernel {
    let mut kernel = native_ir_of::<K>();
    kernel.apply("simplification", simplify);
    kernel
}

/// Makes the kernel rely on what is proved of a GPU's launch with these `words`. A slice has two, its address and
/// its length. The range's extents come after the parameters.
fn assume(kernel: &mut ir::Kernel, words: &[u64]) {
    let interests =
        Interests { knows_arguments: !words.is_empty(), is_for_a_gpu: true, has_exact_grids: true };
    let questions = Questions::of(kernel, interests);
    questions.assume(kernel, &questions.answers(words));
    simplify(kernel);
}

/// The IR of `K`, unrolled, for the launch with these `words`. With no words it is for all launches.
fn specialized<K: Kernel>(words: &[u64]) -> ir::Kernel {
    let mut kernel = simplified::<K>();
    kernel.apply("unrolling", unroll_loops);
    kernel.apply("assuming facts", |it| assume(it, words));
    kernel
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
