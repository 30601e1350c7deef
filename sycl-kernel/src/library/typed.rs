//! The siblings of the standard methods whose callee depends on more types than the receiver's: `default`, the
//! conversions and the operators. `#[library]` cannot write these, since its siblings know only that one type.

use std::ops;

use crate::staging::{
    Attempt, BuiltIn, Called, Conversion, DefaultOf, Known, MethodCall, Named, Operand, Operates,
    OperatorTwin, Yours, never, op,
};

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
    fn __kernel_into(self) -> MethodCall<U, Conversion<Self>, Operates<op::from, U, Self>, Self> {
        never()
    }
}

impl<T: Into<U>, U> __SyclInto<U> for T {}

/// The types from which the library's `try_from` can convert.
pub trait __SyclAttempted {}
impl<T: crate::Integer> __SyclAttempted for T {}
impl __SyclAttempted for i128 {}
impl __SyclAttempted for u128 {}
impl<T> __SyclAttempted for &[T] {}
impl<T> __SyclAttempted for &mut [T] {}

pub trait __SyclTryFrom<T>: TryFrom<T> {
    fn __kernel_try_from(_: T) -> Called<Result<Self, Self::Error>, Attempt<T, Self>> {
        never()
    }
}

impl<T: __SyclAttempted, U: TryFrom<T>> __SyclTryFrom<T> for U {}

pub trait __SyclTryInto<U>: TryInto<U> {
    fn __kernel_try_into(self) -> MethodCall<Result<U, Self::Error>, Attempt<Self, U>, (), Self> {
        never()
    }
}

impl<T: __SyclAttempted + TryInto<U>, U> __SyclTryInto<U> for T {}

type OperatorCall<R, Op, A, B> = MethodCall<R, Operates<Op, A, B>, Operates<Op, A, B>, A>;

macro_rules! by_path {
    ($($sibling:ident $operator:ident $method:ident $(<$other:ident>)?: $second:ty;)*) => {$(
        pub trait $operator$(<$other>)?: ops::$operator$(<$other>)? + Sized {
            fn $sibling(self $(, _: $other)?) -> OperatorCall<Self::Output, op::$method, Self, $second> {
                never()
            }
        }

        impl<A: ops::$operator$(<$other>)? $(, $other)?> $operator$(<$other>)? for A {}
    )*};
}

macro_rules! operators {
    ([$($siblings:ident $of_numbers:ident $sibling:ident $operator:ident $method:ident $(<$other:ident>)?: $second:ty;)*]
     only by path: $($rare:tt)*) => {
        $(
            /// The sibling of an operator's method. Only the user's types have it, because on a number it would
            /// clash with the sibling of any user's trait that has a method of that name.
            pub trait $siblings$(<$other>)?: ops::$operator$(<$other>)? + Sized {
                fn $sibling(self $(, _: $other)?) -> OperatorCall<Self::Output, op::$method, Self, $second> {
                    never()
                }
            }

            impl<A $(, $other)?> $siblings$(<$other>)? for A
            where
                A: Named<Owner = Yours> + ops::$operator$(<$other>)? + OperatorTwin<op::$method, $second>,
            {
            }

            /// The same for a number, where the operator's trait is in scope.
            pub trait $of_numbers<A: ops::$operator$(<$other>)? $(, $other)?>: Sized {
                fn $sibling(self $(, _: $other)?) -> OperatorCall<A::Output, op::$method, A, $second> {
                    never()
                }
            }

            impl<A $(, $other)?> $of_numbers<A $(, $other)?> for Operand<A>
            where
                A: BuiltIn + ops::$operator$(<$other>)? + OperatorTwin<op::$method, $second>,
            {
            }
        )*

        /// The siblings for a path through a standard trait, such as `Add::add`.
        pub mod by_path {
            use std::ops;

            pub use super::{
                __SyclDefault as Default, __SyclFrom as From, __SyclInto as Into, __SyclTryFrom as TryFrom,
                __SyclTryInto as TryInto,
            };
            use super::{OperatorCall, never, op};

            by_path!($($sibling $operator $method $(<$other>)?: $second;)* $($rare)*);
        }
    };
}

operators! {[
    __SyclAdd __SyclNumberAdd __kernel_add Add add<B>: B;
    __SyclSub __SyclNumberSub __kernel_sub Sub sub<B>: B;
    __SyclMul __SyclNumberMul __kernel_mul Mul mul<B>: B;
    __SyclDiv __SyclNumberDiv __kernel_div Div div<B>: B;
    __SyclRem __SyclNumberRem __kernel_rem Rem rem<B>: B;
    __SyclNeg __SyclNumberNeg __kernel_neg Neg neg: ();
] only by path:
    __kernel_bitand BitAnd bitand<B>: B;
    __kernel_bitor BitOr bitor<B>: B;
    __kernel_bitxor BitXor bitxor<B>: B;
    __kernel_not Not not: ();
}
