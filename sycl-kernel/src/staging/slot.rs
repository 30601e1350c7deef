use std::any::type_name;
use std::marker::PhantomData;

use sycl_compiler::syntax::{Fact, Type};

use super::{LazyFact, never};

/// Carries a type out of code that never runs.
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

/// A closure that captures nothing but slots.
///
/// # Safety
/// `F` is a closure.
pub(super) unsafe fn conjure<F>() -> F {
    expect_no_captures(size_of::<F>());
    // SAFETY: the caller's promise. It has no bytes, and making one breaks no invariant.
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

    /// A slot of the same kind as this, which is cheaper to compile than a path to `NEW`.
    pub fn another<U: ?Sized>(self) -> Slot<U> {
        Slot::NEW
    }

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
}

/// Makes slots, unless `SIZE` could not be worked out because the function has a type error. Then
/// every slot's type is an error too, and rustc does not report the error again in the twin.
pub struct Gate<const SIZE: usize>;

pub trait Open {
    type Slot<T: ?Sized>;
}

impl Open for Gate<0> {
    type Slot<T: ?Sized> = Slot<T>;
}

pub const fn size_of_result<R>(_: fn() -> R) -> usize {
    size_of::<R>()
}
