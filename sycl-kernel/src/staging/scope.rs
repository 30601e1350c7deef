//! Asks rustc whether a trait is in scope.
//!
//! The siblings of `Add::add` and of `Float`'s methods are in scope in every twin. Where the trait itself
//! is not, the function calls another method of that name, which rustc's lookup reaches later.

use std::ops;

use sycl_compiler::syntax::Fact;

use super::{LazyFact, Slot};

pub struct InScope<const IS: bool>;

impl<const IS: bool> Slot<InScope<IS>> {
    pub fn answer(self) -> LazyFact {
        |_| Fact::Holds(IS)
    }
}

/// It has each operator by value, and so before its own method of that name.
pub struct Operand;

macro_rules! operators {
    ($($operator:ident $method:ident($($other:ty)?);)*) => {$(
        impl ops::$operator$(<$other>)? for Operand {
            type Output = InScope<true>;

            fn $method(self $(, _: $other)?) -> InScope<true> {
                InScope
            }
        }

        #[allow(clippy::should_implement_trait, reason = "it does")]
        impl Operand {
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

/// `Float` has this method by value.
pub trait FloatIsNotInScope {
    fn __is_float_in_scope(&self) -> InScope<false> {
        InScope
    }
}

impl FloatIsNotInScope for f32 {}
