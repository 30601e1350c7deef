//! What a twin calls to turn the types that rustc inferred into facts.
//!
//! A twin holds a *copy* of its function's body, which rustc type-checks but which never runs. Each [`Slot`] in the
//! copy takes on a type there. The twin's live code then calls a method on that slot, which turns the type into a
//! fact. Where the fact depends on a bound, that call is a *probe*, as `probe.rs` explains.
//!
//! Code that only the copy calls ends in [`never()`]. A check that fails must either stop compilation or give a
//! `Callee::Refused`, so that a device never runs another function than the host would. Generic code here is
//! compiled again for every call in every kernel, so it passes its work to functions that are not generic. Some
//! items have a sentence for a name, because rustc prints that name in an error whose text we cannot set.

mod call;
mod constant;
mod data;
mod foreign;
mod inherent;
mod link;
mod lookup;
mod macros;
mod object;
mod opaque;
mod operator;
mod probe;
mod receiver;
mod scope;
mod slot;
mod tried;
mod type_names;
mod unroll;
mod variant;

pub use call::*;
pub use constant::*;
pub use data::*;
pub use foreign::*;
pub use inherent::*;
pub use link::*;
pub use lookup::*;
pub use macros::*;
pub use object::*;
pub use opaque::*;
pub use operator::*;
pub use probe::answer;
pub use receiver::*;
pub use scope::*;
pub use slot::*;
use sycl_compiler::syntax::{EncodedBody, Fact, Function, Registry};
pub use tried::*;
pub use unroll::*;
pub use variant::*;

pub type TwinResult = Result<Function, String>;

/// The traits that a twin needs in scope for its probes. `probe.rs` says how a probe chooses between two methods.
pub mod probes {
    pub use super::call::{CannotRegisterWanted as _, IsFnMut as _, NotMutableReference as _};
    pub use super::constant::{OfConstructor as _, OfData as _, OfDeclared as _, OfUnknown as _};
    pub use super::data::NotData as _;
    pub use super::inherent::AreDifferent as _;
    pub use super::lookup::UnsizedStep as _;
    pub use super::operator::{
        CanRegister as _, CannotRegister as _, HasTwin as _, LacksTwin as _,
    };
    pub use super::probe::Unproved as _;
    pub use super::receiver::NotNumber as _;
    pub use super::scope::FloatIsNotInScope as _;
    pub use super::variant::{LacksEmpty as _, TestsUnknown as _};
}

/// A function that works out a fact. Unlike a `Fact` it has no destructor, which keeps a twin's long list of them
/// cheap to compile. Its caller promises what the Safety section of [`function`] says.
pub type LazyFact = unsafe fn(&mut Registry) -> Fact;

/// # Safety
/// Each function in a slot that a fact came from is a closure or a function item.
pub unsafe fn function(
    body: &'static EncodedBody,
    facts: &[LazyFact],
    registry: &mut Registry,
) -> TwinResult {
    // SAFETY: the caller's promise.
    let facts = facts.iter().map(|fact| unsafe { fact(registry) }).collect();
    Ok(Function { body: body.body(), facts })
}

/// Turns the answer of a probe into a fact.
pub fn holds(answer: bool) -> LazyFact {
    if answer { |_| Fact::Holds(true) } else { |_| Fact::Holds(false) }
}

/// Stands at the start of code that rustc must type-check but that never runs. Rustc does not check borrows in
/// unreachable code, so the slots there cannot cause a borrow error.
pub fn never() -> ! {
    unreachable!("a twin's copy never runs")
}

/// Names the type `!` as `<fn() -> ! as Diverges>::Never`, since stable Rust allows `!` only as a function's result.
pub trait Diverges {
    type Never;
}

impl<T> Diverges for fn() -> T {
    type Never = T;
}
