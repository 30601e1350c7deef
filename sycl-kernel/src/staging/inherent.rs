//! Notes the inherent methods without `#[device]` that have the name of a trait's method.
//!
//! In `x.norm()` rustc prefers an inherent `norm` to a trait's with the same `self`. If only the trait's is
//! marked, `x.__kernel_norm()` still finds the trait's sibling, and no code at the call can tell that the two
//! differ. But the path `Type::norm` resolves in the same way, and its type shows which function was found.
//! So each marked type and impl resolves such paths and registers what it finds. The compiler then refuses a
//! call that may mean the unmarked method.

use sycl_compiler::syntax::{Hiding, Registry, Type};

use super::type_names::{is_standard, is_trait_method};
use super::{Slot, type_of};

/// The [`Named::Owner`] of a user's `#[device]` type. The owner of a standard type, or of one of this
/// crate's, is [`Theirs`].
pub struct Yours;
pub struct Theirs;

/// A concrete type, as opposed to a type parameter, or a reference to one. A type parameter never has this
/// bound, so the bound tells whether a call in generic code can see the receiver's inherent methods.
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
    bool, char, i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, f32, f64, half::f16, half::bf16,
    std::cmp::Ordering, str, crate::Group<'_>, crate::SubGroup<'_>, sycl_abi::Architecture;
    [T] [T], [T, const N: usize] [T; N], [T] Option<T>, [T, E] Result<T, E>,
    [T] std::ops::Range<T>, [T] std::ops::RangeInclusive<T>, [T] std::ops::RangeFrom<T>,
    [T] std::ops::RangeTo<T>, [T] std::slice::Iter<'_, T>, [T] std::slice::IterMut<'_, T>,
    [T] std::ops::RangeToInclusive<T>, [T] std::slice::ChunksExact<'_, T>,
    [T] std::slice::ChunksExactMut<'_, T>, [T, const N: usize] std::array::IntoIter<T, N>,
    [T] std::slice::RChunksExact<'_, T>, [T] std::slice::RChunksExactMut<'_, T>,
    [I: Iterator] std::iter::Peekable<I>, [B, C] std::ops::ControlFlow<B, C>,
    [T] std::num::Wrapping<T>, [T] std::num::Saturating<T>,
    [T: crate::AtomicNumber] crate::Atomic<T>,
    [const D: usize] crate::Item<D>, [const D: usize] crate::NdItem<'_, D>,
    [T, const D: usize] crate::NdSlice<'_, T, D>, [T, const D: usize] crate::NdScatter<'_, T, D>,
    [T] crate::Scatter<'_, T>, [T] crate::Local<'_, T>, [T, Op] crate::Reducer<T, Op>
}

/// The probe for whether generic code knows the receiver's type by name, and so sees its inherent methods.
impl<T: Named + ?Sized, Core: ?Sized> Slot<super::Peeled<T, Core>> {
    pub fn __is_named(&self) -> bool {
        true
    }
}

/// Notes what the path `T::name` resolved to, given the type name of the function that was `found`.
pub fn note_method<T: ?Sized>(name: &'static str, found: &str, registry: &mut Registry) {
    note(type_of::<T>(), name, found, registry);
}

/// The part of [`note_method`] that need not be compiled again for each type.
fn note(ty: Type, name: &'static str, found: &str, registry: &mut Registry) {
    let hiding = match is_trait_method(found) {
        false => Hiding::Inherent,
        true if is_standard(found) => Hiding::StandardTrait,
        // The path found a fallback that the macros declare, or a method of a user's trait. `lookup.rs`
        // catches the second case at the call.
        true => return,
    };
    registry.hidden_methods.insert((ty.behind_references(), name), hiding);
}

/// The functions `Type::name` and `<Type as Trait>::name`, for a probe of whether they are the same.
pub struct FunctionPair<A, B>(pub A, pub B);

/// Each function has a type of its own, so this impl applies only to a pair of the same function. When rustc
/// chooses it, rustc also unifies the two types, and so infers the trait's arguments that `Type::name` leaves
/// open.
impl<F> FunctionPair<F, F> {
    pub fn __are_different(&self) -> bool {
        false
    }
}

pub trait AreDifferent {
    fn __are_different(&self) -> bool {
        true
    }
}

impl<A, B> AreDifferent for &FunctionPair<A, B> {}
