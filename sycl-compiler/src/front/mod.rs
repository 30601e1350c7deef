//! The front end, which turns the syntax trees of a kernel and of all that it calls into IR.
//!
//! - [`syntax`] is its input: the trees that the macros write, and the facts that rustc inferred about them.
//! - [`elaborate`] runs those trees symbolically, and inlines nearly every call.
//! - `lower` spells out Rust's operators and casts, with their faults, in the IR's plainer operations.
//!
//! These invariants hold:
//!
//! - The front end uses only `ir`. It runs no pass, and knows nothing about the device, so its output is
//!   the same for every target.
//! - The IR does what the function does on the host, and faults where that panics. Code for which the front
//!   end cannot ensure this is refused, with a message and the line of the user's source.
//! - It infers no types. Rustc has checked the code, and what syntax does not show arrives as a fact.

pub mod elaborate;
mod lower;
pub mod syntax;
