//! What a twin calls to turn the types that rustc inferred into facts.

mod call;
mod constant;
mod data;
mod inherent;
mod link;
mod lookup;
mod macros;
mod object;
mod opaque;
mod operator;
mod receiver;
mod scope;
mod slot;
mod variant;

pub use call::*;
pub use constant::*;
pub use data::*;
pub use inherent::*;
pub use link::*;
pub use lookup::*;
pub use macros::*;
pub use object::*;
pub use opaque::*;
pub use operator::*;
pub use receiver::*;
pub use scope::*;
pub use slot::*;
use sycl_compiler::syntax::{Body, Fact, Function, Registry};
pub use variant::*;

pub type TwinResult = Result<Function, String>;

/// Each pair of traits here asks whether a bound can be proved. Called on a `&Slot<T>`, the first
/// applies if it can, and otherwise Rust adds a `&` and finds the second.
pub mod probes {
    pub use super::call::{
        CanRegisterWanted as _, CannotRegisterWanted as _, IsFnMut as _, NotFnMut as _,
        NotMutableReference as _,
    };
    pub use super::constant::{OfConstructor as _, OfData as _, OfDeclared as _, OfUnknown as _};
    pub use super::data::{
        IsCopy as _, IsData as _, IsDeref as _, IsElement as _, IsFused as _, IsIterable as _,
        NotCopy as _, NotData as _, NotDeref as _, NotElement as _, NotFused as _,
        NotIterable as _,
    };
    pub use super::inherent::{IsNamed as _, LeaveApart as _, NotNamed as _, Unify as _};
    pub use super::lookup::UnsizedStep as _;
    pub use super::operator::{
        AlsoIndexed as _, CanRegister as _, CannotRegister as _, HasTwin as _, LacksTwin as _,
        OnlyIndexed as _,
    };
    pub use super::receiver::NotNumber as _;
    pub use super::scope::FloatIsNotInScope as _;
    pub use super::variant::{
        HasEmpty as _, LacksEmpty as _, TestsDeclared as _, TestsUnknown as _,
    };
}

/// Works out a fact. Unlike one, it has no destructor, which keeps a long list cheap to compile.
pub type LazyFact = unsafe fn(&mut Registry) -> Fact;

/// # Safety
/// Each function in a slot that a fact came from is a closure or a function item.
pub unsafe fn function(
    body: &'static Body,
    facts: &[LazyFact],
    registry: &mut Registry,
) -> TwinResult {
    // SAFETY: the caller's promise.
    Ok(Function { body, facts: facts.iter().map(|fact| unsafe { fact(registry) }).collect() })
}

/// The fact of a probe's answer.
pub fn holds(answer: bool) -> LazyFact {
    if answer { |_| Fact::Holds(true) } else { |_| Fact::Holds(false) }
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
