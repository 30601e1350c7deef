//! Asks rustc whether a trait is in scope.
//!
//! The siblings of `Add::add` and of `Float`'s methods are in scope in every twin. Where the trait itself is
//! not in scope, the user's function calls another method of that name, which rustc's lookup reaches later.
//! The twin must not take that call for the trait's.

use std::ops;

use sycl_compiler::syntax::Fact;

use super::{LazyFact, Slot};

pub struct InScope<const IS: bool>;

impl<const IS: bool> Slot<InScope<IS>> {
    pub fn answer(self) -> LazyFact {
        |_| Fact::Holds(IS)
    }
}

/// Tells whether an operator's trait is in scope. It implements `Add` by value, and has an inherent `add` by
/// reference. Lookup tries by value first, so `OperatorProbe.add(())` means the trait's if that is in scope.
pub struct OperatorProbe;

macro_rules! operators {
    ($($operator:ident $method:ident($($other:ty)?);)*) => {$(
        impl ops::$operator$(<$other>)? for OperatorProbe {
            type Output = InScope<true>;

            fn $method(self $(, _: $other)?) -> InScope<true> {
                InScope
            }
        }

        #[allow(clippy::should_implement_trait, reason = "it does")]
        impl OperatorProbe {
            pub fn $method(&self $(, _: $other)?) -> InScope<false> {
                InScope
            }
        }
    )*};
}

operators! {
    Add add(());
    Sub sub(());
    Mul mul(());
    Div div(());
    Rem rem(());
    Neg neg();
}

/// The fallback of `0_f32.__is_float_in_scope()`. `Float` has that method by value, so lookup prefers
/// `Float`'s if `Float` is in scope.
pub trait FloatIsNotInScope {
    fn __is_float_in_scope(&self) -> InScope<false> {
        InScope
    }
}

impl FloatIsNotInScope for f32 {}
