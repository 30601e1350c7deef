//! The siblings of the iterator methods that need the type of the items. The library's code is untyped and
//! learns a type only from a value, which an empty iterator does not supply. So these siblings pass the type.

use std::iter::{FlatMap, Flatten, Product, Sum};
use std::marker::PhantomData;

use sycl_compiler::syntax::{Callee, Registry, Type};

use crate::staging::{Attempt, MethodCall, NoTwin, Target, never, type_of};

/// The target of a call of `sum` or `product` on the iterator `I`, with the result type `S`. If the items are
/// `S` or `&S`, the library gets `S` as the result type. Any other items mean a user's impl of `Sum` or
/// `Product`, which a kernel cannot call. The library then gets `()` as the result type, and so refuses the
/// call.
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

    /// The siblings of `flatten` and `flat_map` give the library the type of a *row*, one of the collections
    /// being flattened, in place of the result's type.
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
