//! The siblings of `sum` and `product`, which may mean the library's function or the user's impl.

use std::iter::{Product, Sum};
use std::marker::PhantomData;

use sycl_compiler::syntax::{Callee, Registry, Type};

use crate::staging::{Method, MethodCall, NoTwin, Operates, Target, never, op, type_of};

/// The target of a call of `Op`, which is `sum` or `product`, on the iterator `I`, with the result type `S`. It is
/// the user's `#[device]` impl if the caller could register one. Otherwise, if the items are `S` or `&S`, the
/// library gets `S` as the result type. For any other items it gets `()`, and so refuses the call.
pub struct Total<Op, I, S>(PhantomData<(Op, I, S)>);

impl<Op: Method, I: Iterator, S> Target for Total<Op, I, S> {
    type Twin = NoTwin;

    unsafe fn callee(total: Type, registry: &mut Registry) -> Callee {
        let item = typeid::of::<I::Item>();
        match registry.operators.get(&(Op::NAME, total.id, item)) {
            // The registry may hold the impl's twin for another iterator.
            Some(&twin) if twin.id == typeid::of::<Operates<Op, S, I::Item>>() => {
                Callee::Device(twin)
            }
            _ => {
                let is_standard = [total.id, typeid::of::<&S>()].contains(&item);
                let result = if is_standard { total } else { type_of::<()>() };
                Callee::Standard { this: type_of::<I>(), result }
            }
        }
    }
}

type TotalCall<Op, I, S> =
    MethodCall<S, Total<Op, I, S>, Operates<Op, S, <I as Iterator>::Item>, I>;

pub trait __SyclItems: Iterator + Sized {
    fn __kernel_sum<S: Sum<Self::Item>>(self) -> TotalCall<op::sum<Self>, Self, S> {
        never()
    }

    fn __kernel_product<P: Product<Self::Item>>(self) -> TotalCall<op::product<Self>, Self, P> {
        never()
    }
}

impl<I: Iterator> __SyclItems for I {}
