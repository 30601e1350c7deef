//! What a twin calls to turn the types that rustc inferred into facts.

mod call;
mod data;
mod operator;
mod receiver;
mod slot;

pub use call::*;
pub use data::*;
pub use operator::*;
pub use receiver::*;
pub use slot::*;
use sycl_compiler::syntax::{Body, Fact, Function};

pub type TwinResult = Result<Function, String>;

/// Each pair of traits here asks whether a bound can be proved. Called on a `&Slot<T>`, the first
/// applies if it can, and otherwise Rust adds a `&` and finds the second.
pub mod probes {
    pub use super::data::{
        IsCopy as _, IsData as _, IsDeclared as _, NotCopy as _, NotData as _, NotDeclared as _,
    };
    pub use super::operator::{CanRegister as _, CannotRegister as _};
}

pub fn function<const N: usize>(body: &'static Body, facts: [Fact; N]) -> Function {
    Function { body, facts: facts.into() }
}

/// Starts the code that rustc only types.
pub fn never() -> ! {
    unreachable!("a twin's copy never runs")
}

#[diagnostic::on_unimplemented(
    message = "in a kernel `?` works only on an `Option`",
    note = "call `.ok()` first, or use `match`"
)]
pub trait Optional {}

impl<T> Optional for Option<T> {}

pub fn optional<T: Optional>(value: T) -> T {
    value
}

pub trait Diverges {
    type Never;
}

impl<T> Diverges for fn() -> T {
    type Never = T;
}
