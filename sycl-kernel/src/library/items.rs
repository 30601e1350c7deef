//! The siblings of the iterator methods that need the type of the items. The library learns types from values,
//! and an empty iterator gives it none.

use std::iter::{FlatMap, Flatten, Product, Sum};
use std::marker::PhantomData;

use sycl_compiler::syntax::{Callee, Registry, Type};

use crate::staging::{Attempt, MethodCall, NoTwin, Target, never, type_of};

/// The callee of a `sum` or a `product` of `I` that gives an `S`. The library is told the type `S` only if the items
/// are of that type or refer to it. Otherwise the impl is a user's, and the library is told `()`, which it refuses.
pub struct Total<I, S>(PhantomData<(I, S)>);

impl<I: Iterator, S> Target for Total<I, S> {
    type Twin = NoTwin;

    unsafe fn callee(total: Type, _: &mut Registry) -> Callee {
        let is_standard = [total.id, typeid::of::<&S>()].contains(&typeid::of::<I::Item>());
        let result = if is_standard { total } else { type_of::<()>() };
        Callee::Standard { this: type_of::<I>(), result }
    }
}

pub trait __SyclItems: Iterator + Sized {
    fn __kernel_sum<S: Sum<Self::Item>>(self) -> MethodCall<S, Total<Self, S>, (), Self> {
        never()
    }

    fn __kernel_product<P: Product<Self::Item>>(self) -> MethodCall<P, Total<Self, P>, (), Self> {
        never()
    }

    /// The siblings of `flatten` and `flat_map` tell the library the type of a row in place of the result's
    /// type.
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
