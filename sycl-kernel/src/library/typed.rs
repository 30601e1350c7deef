//! The siblings whose callee depends on more types than the receiver's.

use std::ops;

use crate::staging::{
    Attempt, Called, Conversion, Declared, DefaultOf, Known, Operates, OperatorTwin, never, op,
};
use crate::{Element, Integer};

pub trait __SyclDefault: Default {
    fn __kernel_default() -> Called<Self, DefaultOf<Self>, Known<Self>> {
        never()
    }
}

impl<T: Default> __SyclDefault for T {}

pub trait __SyclFrom<T>: From<T> {
    fn __kernel_from(_: T) -> Called<Self, Conversion<T>, Operates<op::from, Self, T>> {
        never()
    }
}

impl<T, U: From<T>> __SyclFrom<T> for U {}

pub trait __SyclInto<U>: Into<U> {
    fn __kernel_into(self) -> Called<U, Conversion<Self>, Operates<op::from, U, Self>> {
        never()
    }
}

impl<T: Into<U>, U> __SyclInto<U> for T {}

/// What the library's `try_from` takes.
pub trait __SyclAttempted {}
impl<T: Integer> __SyclAttempted for T {}
impl<T> __SyclAttempted for &[T] {}
impl<T> __SyclAttempted for &mut [T] {}

pub trait __SyclTryFrom<T>: TryFrom<T> {
    fn __kernel_try_from(_: T) -> Called<Result<Self, Self::Error>, Attempt<T, Self>> {
        never()
    }
}

impl<T: __SyclAttempted, U: Element + TryFrom<T>> __SyclTryFrom<T> for U {}

pub trait __SyclTryInto<U>: TryInto<U> {
    fn __kernel_try_into(self) -> Called<Result<U, Self::Error>, Attempt<Self, U>> {
        never()
    }
}

impl<T: __SyclAttempted + TryInto<U>, U: Element> __SyclTryInto<U> for T {}

/// Only for the user's types: on numbers these would clash with a user's trait that has an `add`.
macro_rules! operators {
    ($($siblings:ident $sibling:ident $operator:ident $method:ident;)*) => {$(
        pub trait $siblings<B>: ops::$operator<B> + Sized {
            fn $sibling(self, _: B) -> Called<Self::Output, Operates<op::$method, Self, B>> {
                never()
            }
        }

        impl<A: Declared + ops::$operator<B> + OperatorTwin<op::$method, B>, B> $siblings<B> for A {}
    )*};
}

operators! {
    __SyclAdd __kernel_add Add add;
    __SyclSub __kernel_sub Sub sub;
    __SyclMul __kernel_mul Mul mul;
    __SyclDiv __kernel_div Div div;
    __SyclRem __kernel_rem Rem rem;
}

pub trait __SyclNeg: ops::Neg + Sized {
    fn __kernel_neg(self) -> Called<Self::Output, Operates<op::neg, Self, ()>> {
        never()
    }
}

impl<A: Declared + ops::Neg + OperatorTwin<op::neg, ()>> __SyclNeg for A {}
