//! The siblings of the methods that depend on the type of an iterator's items, even if it has none.

use std::iter::{FlatMap, Flatten, Product, Sum};
use std::marker::PhantomData;

use sycl_compiler::syntax::{Callee, Registry, Type};

use crate::staging::{Attempt, MethodCall, NoTwin, Target, never, type_of};

/// A sum or a product of `I`. The library is told the type of the result if the items are of that
/// type too. Otherwise the impl is a user's, and the library is told `()`, which it refuses.
pub struct Total<I>(PhantomData<I>);

impl<I: Iterator> Target for Total<I> {
    type Twin = NoTwin;

    unsafe fn callee(total: Type, _: &mut Registry) -> Callee {
        let is_alike = type_of::<I::Item>().name.trim_start_matches('&') == total.name;
        let result = if is_alike { total } else { type_of::<()>() };
        Callee::Standard { this: type_of::<I>(), result }
    }
}

pub trait __SyclItems: Iterator + Sized {
    fn __kernel_sum<S: Sum<Self::Item>>(self) -> MethodCall<S, Total<Self>, (), Self> {
        never()
    }

    fn __kernel_product<P: Product<Self::Item>>(self) -> MethodCall<P, Total<Self>, (), Self> {
        never()
    }

    /// The library is told the type of a row, as it is for `flat_map`.
    fn __kernel_flatten(self) -> MethodCall<Flatten<Self>, Attempt<Self, Self::Item>, (), Self>
    where
        Self::Item: IntoIterator,
    {
        never()
    }

    fn __kernel_flat_map<U: IntoIterator, F: FnMut(Self::Item) -> U>(
        self,
        _: F,
    ) -> MethodCall<FlatMap<Self, U, F>, Attempt<Self, U>, (), Self> {
        never()
    }
}

impl<I: Iterator> __SyclItems for I {}
