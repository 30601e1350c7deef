use std::any::type_name;
use std::marker::PhantomData;

use sycl_compiler::syntax::{Constant, Fact, Nominal, Registry, Type};

use super::{Declared, Operates, never};

/// Carries a type out of code that never runs.
pub struct Slot<T: ?Sized>(PhantomData<fn(&T) -> &T>);

impl<T: ?Sized> Clone for Slot<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Slot<T> {}

pub(super) fn type_of<T: ?Sized>() -> Type {
    Type { id: typeid::of::<T>(), name: type_name::<T>() }
}

/// A closure that captures nothing but slots.
///
/// # Safety
/// `F` is such a closure.
pub(super) unsafe fn conjure<F>() -> F {
    const { assert!(size_of::<F>() == 0, "in a kernel, a constant cannot depend on a variable") };
    // SAFETY: the caller's promise. It has no bytes, and making one breaks no invariant.
    unsafe { std::ptr::dangling::<F>().read() }
}

impl<T: ?Sized> Slot<T> {
    #[allow(clippy::new_without_default, reason = "only macros call it")]
    pub const fn new() -> Self {
        Self(PhantomData)
    }

    pub const fn of(_: &T) -> Self {
        Self::new()
    }

    pub fn place(self, place: &T) -> &T {
        place
    }

    pub fn ty(self) -> Fact {
        Fact::Type(type_of::<T>())
    }

    pub fn operands<B: ?Sized>(self, _: Slot<B>) -> Fact {
        Fact::Operands(typeid::of::<T>(), typeid::of::<B>())
    }

    pub fn operates<Op, B: ?Sized>(self, _: Slot<B>) -> Slot<Operates<Op, T, B>> {
        Slot::new()
    }
}

impl<T> Slot<T> {
    pub fn value(self, value: T) -> T {
        value
    }

    pub fn get(self) -> T {
        never()
    }

    pub fn nominal(self, registry: &mut Registry) -> Fact
    where
        T: Declared,
    {
        Fact::Nominal(T::nominal(registry))
    }
}

/// A constant of type `T`, which `F` lends to its argument.
pub struct Lent<T, F>(PhantomData<(T, F)>);

impl<T, F: Fn(&mut dyn FnMut(&T))> Slot<Lent<T, F>> {
    pub fn constant(self, _: F) -> T {
        never()
    }

    pub fn subject(self) -> Slot<T> {
        Slot::new()
    }

    /// # Safety
    /// `F` is a closure that captures nothing.
    pub unsafe fn capture(
        self,
        capture: fn(&T, &mut Registry) -> Constant,
        nominal: Option<Nominal>,
        registry: &mut Registry,
    ) -> Fact {
        let mut captured = Constant::Opaque(type_name::<T>());
        // SAFETY: the caller's promise.
        (unsafe { conjure::<F>() })(&mut |value| captured = capture(value, registry));
        Fact::Constant(captured, nominal)
    }
}
