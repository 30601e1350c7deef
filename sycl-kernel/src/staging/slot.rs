//! Slots, through which a twin learns the types in its copy.

use std::any::type_name;
use std::marker::PhantomData;

use sycl_compiler::syntax::{Fact, Type};

use super::{LazyFact, never};

/// A zero-sized value that carries a type out of code that never runs. It is declared with `T` left open, and a use
/// such as `slot.value(9)` in the copy makes rustc infer `T`. It is invariant in `T`.
pub struct Slot<T: ?Sized>(PhantomData<fn(&T) -> &T>);

impl<T: ?Sized> Clone for Slot<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Slot<T> {}

pub fn type_of<T: ?Sized>() -> Type {
    Type { id: typeid::of::<T>(), name: type_name::<T>() }
}

/// Makes a value of a closure's type from nothing. It panics unless the closure is zero-sized. A closure that
/// captures only slots always is.
///
/// # Safety
/// `F` is a closure, or a tuple of slots.
pub(super) unsafe fn conjure<F>() -> F {
    expect_no_captures(size_of::<F>());
    // SAFETY: the caller's promise. `F` has no bytes, and making such a value breaks no invariant.
    unsafe { std::ptr::dangling::<F>().read() }
}

fn expect_no_captures(size: usize) {
    assert!(size == 0, "a twin's closure captures only slots");
}

impl<T: ?Sized> Slot<T> {
    pub const NEW: Self = Self(PhantomData);

    pub const fn of(_: &T) -> Self {
        Self::NEW
    }

    /// A new slot. This call is cheaper to compile than a path to `NEW`.
    pub fn another<U: ?Sized>(self) -> Slot<U> {
        Slot::NEW
    }

    /// Infers `T` from a place without moving out of it. The copy writes `*slot.lend(&place)`.
    pub fn lend(self, value: &T) -> &T {
        value
    }

    pub fn ty(self) -> LazyFact {
        |_| Fact::Type(type_of::<T>())
    }
}

impl<T> Slot<T> {
    pub fn value(self, value: T) -> T {
        value
    }

    /// As [`Slot::ty`], for an expression whose value takes room in the function's frame.
    pub fn value_ty(self) -> LazyFact {
        |registry| {
            registry.note_copy(size_of::<T>());
            Fact::Type(type_of::<T>())
        }
    }

    pub fn get(self) -> T {
        never()
    }

    /// The slots that a part of the copy declared, and passed to this one as its value.
    ///
    /// # Safety
    /// `T` is a tuple of slots.
    pub unsafe fn unpack(self) -> T {
        // SAFETY: the caller's promise.
        unsafe { conjure() }
    }
}

/// Keeps rustc from reporting a function's type error again in its twin. The twin has a second function with
/// the same body, and `SIZE` is the size of its opaque result, which is 0 if the body type-checks. If the
/// body does not, the type of every slot becomes an error, and rustc is silent about code that involves such
/// a type.
pub struct TypeChecked<const SIZE: usize>;

pub trait HasSlots {
    type Slot<T: ?Sized>;
}

impl HasSlots for TypeChecked<0> {
    type Slot<T: ?Sized> = Slot<T>;
}

pub const fn size_of_result<R>(_: fn() -> R) -> usize {
    size_of::<R>()
}
