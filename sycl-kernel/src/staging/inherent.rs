//! Notes the inherent methods without `#[device]` that have the name of a trait's method.
//!
//! Rustc prefers an inherent method to a trait's with the same `self`, and no code at the call can
//! tell that it did. But a path such as `Type::name` shows it, wherever the type can be named: at a
//! marked derive or impl. So those ask, and the compiler refuses a call that the answer puts in doubt.

use std::any::type_name;

use sycl_compiler::syntax::{Hiding, Registry, Type};

use super::link::is_standard;
use super::{Slot, type_of};

/// Whose type a [`Named`] one is.
pub struct Yours;
pub struct Theirs;

/// A type that the code in hand knows by name, with its inherent methods, or a reference to one. A type
/// parameter is none.
pub trait Named {
    type Owner;
}

impl<T: Named + ?Sized> Named for &T {
    type Owner = T::Owner;
}

impl<T: Named + ?Sized> Named for &mut T {
    type Owner = T::Owner;
}

macro_rules! named {
    ($($ty:ty),*; $([$($generics:tt)*] $generic:ty),*) => {
        $(impl Named for $ty { type Owner = Theirs; })*
        $(impl<$($generics)*> Named for $generic { type Owner = Theirs; })*
    };
}

named! {
    bool, i8, i16, i32, i64, isize, u8, u16, u32, u64, usize, f32, f64, half::f16, half::bf16,
    std::cmp::Ordering, str, crate::Group<'_>, crate::SubGroup<'_>, sycl_abi::Architecture;
    [T] [T], [T, const N: usize] [T; N], [T] Option<T>, [T, E] Result<T, E>,
    [T] std::ops::Range<T>, [T] std::ops::RangeInclusive<T>, [T] std::ops::RangeFrom<T>,
    [T] std::ops::RangeTo<T>, [T] std::slice::Iter<'_, T>, [T] std::slice::IterMut<'_, T>,
    [T] std::ops::RangeToInclusive<T>, [T] std::slice::ChunksExact<'_, T>,
    [T] std::slice::ChunksExactMut<'_, T>, [T, const N: usize] std::array::IntoIter<T, N>,
    [T: crate::AtomicNumber] crate::Atomic<T>,
    [const D: usize] crate::Item<D>, [const D: usize] crate::NdItem<'_, D>,
    [T] crate::Scatter<'_, T>, [T] crate::Local<'_, T>, [T, Op] crate::Reducer<T, Op>
}

pub trait IsNamed {
    fn __is_named(&self) -> bool {
        true
    }
}

impl<T: Named + ?Sized, Core: ?Sized> IsNamed for Slot<super::Peeled<T, Core>> {}

pub trait NotNamed {
    fn __is_named(&self) -> bool {
        false
    }
}

impl<T> NotNamed for &Slot<T> {}

/// What `Type::name` is if the type has no inherent method of that name, or a marked one.
pub struct Absent;

/// Notes that `T::name` is the function with the type name `found`.
pub fn note_method<T: ?Sized>(name: &'static str, found: &str, registry: &mut Registry) {
    note(type_of::<T>(), name, found, registry);
}

fn note(ty: Type, name: &'static str, found: &str, registry: &mut Registry) {
    let hiding = match found.starts_with('<') {
        _ if found == type_name::<Absent>() => return,
        false => Hiding::Inherent,
        true if is_standard(found) => Hiding::StandardTrait,
        true => return,
    };
    registry.hidden_methods.insert((ty.behind_references(), name), hiding);
}

/// Makes two functions one, if they can be. That infers a trait's arguments for `Type::name`.
pub struct Alike<A, B>(pub A, pub B);

impl<A, B> Alike<A, B> {
    /// The type name of `Type::name`, or of [`Absent`] if that is the trait's own method.
    pub fn other_than_the_traits(&self) -> &'static str {
        if type_name::<A>() == type_name::<B>() { type_name::<Absent>() } else { type_name::<A>() }
    }
}

pub trait Unify {
    fn __unify(&self) {}
}

impl<F> Unify for Alike<F, F> {}

pub trait LeaveApart {
    fn __unify(&self) {}
}

impl<A, B> LeaveApart for &Alike<A, B> {}
