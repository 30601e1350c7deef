//! Finds the conversion that `?` applies to an error.

use std::ops::ControlFlow;

use super::{Called, Conversion, Operates, Slot, never, op};

/// An operand of `?` in a function or a closure whose result is a `Returned`. The operator converts a `From` to
/// a `To`, which are both `()` unless the operand is a `Result`.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot apply `?` to a `{Self}` here",
    note = "use `match`"
)]
pub trait Tried<Returned> {
    type From;
    type To;
}

impl<T, U> Tried<Option<U>> for Option<T> {
    type From = ();
    type To = ();
}

impl<T, U, E, F> Tried<Result<U, F>> for Result<T, E> {
    type From = E;
    type To = F;
}

impl<T, U, B> Tried<ControlFlow<B, U>> for ControlFlow<B, T> {
    type From = ();
    type To = ();
}

/// The copy goes on with the first variant's value and returns the second's, from which rustc infers `R`.
pub enum Branch<A, R> {
    Operand(A),
    Returned(R),
}

type CallOfFrom<From, To> = Called<To, Conversion<From>, Operates<op::from, To, From>>;

pub fn tried<A: Tried<R>, R>(_: Slot<CallOfFrom<A::From, A::To>>, _: A) -> Branch<A, R> {
    never()
}
