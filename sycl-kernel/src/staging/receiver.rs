//! Makes the sibling of a number's inherent method win over the sibling of a trait's method of the same name.
//!
//! In `x.abs()` on an `f32`, rustc prefers the inherent method to a user's trait. No crate but `core` can add an
//! inherent sibling to `f32`, so the copy wraps the receiver of any method with such a name. The wrappers have those
//! siblings as inherent methods, and dereference to the receiver for any other.
//!
//! A number's type is *open* while rustc knows only that it is some integer or some float, as after `let x = 2.0`.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use super::{Called, InScope, Peeled, Slot, Standard, never};

/// A number whose methods are inherent.
pub trait Inherent {}

macro_rules! inherent {
    ($($ty:ty)*) => { $(impl Inherent for $ty {})* };
}
inherent!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize f32 f64);

/// A bound that no type meets, which refuses a method call on an integer of open type. Rustc sees no inherent
/// method on such an integer, and so would call a trait's. Only such an integer may still be both signed
/// and unsigned, so the wrapper has siblings for that case, with this bound.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot call this method on an integer of no known type",
    note = "give the number a type where it is written, as in `0_i32..n`"
)]
pub trait HasType {}

/// `__number` returns the receiver of a library method if that is a number, and `__float` if it is a float.
/// The twin calls `to_ne_bytes` on the result to learn whether its type is still open, which no wrapper can
/// tell for a float.
impl<R, T: Inherent, Wanted, Link, This> Called<R, Standard<T>, Wanted, Link, This> {
    pub fn __number(self) -> T {
        never()
    }
}

impl<R, T: Inherent + crate::Float, Wanted, Link, This> Called<R, Standard<T>, Wanted, Link, This> {
    pub fn __float(self) -> T {
        never()
    }
}

/// The fallbacks of `__number` and `__float` for any other call. They return an `f32`, which passes the check
/// for an open type.
pub trait NotNumber: Sized {
    fn __number(self) -> f32 {
        never()
    }

    fn __float(self) -> f32 {
        never()
    }
}

impl<R, T, Wanted, Link, This> NotNumber for Called<R, T, Wanted, Link, This> {}

pub struct OpenType;

/// Detects an open type. `x.to_ne_bytes()` means the inherent method, which returns an array, if the type of
/// `x` is known, and otherwise it means this trait's method.
pub trait OpenNumber: Sized {
    fn to_ne_bytes(self) -> OpenType {
        OpenType
    }
}

impl<T> OpenNumber for T {}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot call this method on a number of no known type",
    label = "rustc sees only traits' methods here",
    note = "give the number a type where it is written, as in `2.0_f32`"
)]
pub trait BytesOfKnownType {}

#[diagnostic::do_not_recommend]
impl<const N: usize> BytesOfKnownType for [u8; N] {}

/// With `Float` in scope an open type is allowed: rustc calls `Float`'s method, which means what the inherent one
/// does.
impl InScope<true> {
    pub fn expect_type(self, _: impl Sized) {}
}

impl InScope<false> {
    pub fn expect_type(self, _: impl BytesOfKnownType) {}
}

/// Passes on a receiver that cannot be a `dyn` object. The twin calls `wrapped` if numbers have an inherent
/// method of the called name, and otherwise `unwrapped`.
impl<T: ?Sized> Slot<Peeled<T, T>> {
    pub fn wrapped(self, _: &T) -> FloatReceiver<T> {
        never()
    }

    pub fn unwrapped(self, receiver: &T) -> &T {
        receiver
    }
}

/// Passes on the receiver of a method such as `add`, given whether the operator's trait is in scope. A number has
/// that method's sibling only as an `Operand`, so it cannot clash with the sibling of a user's trait elsewhere.
impl InScope<true> {
    pub fn operand<T: ?Sized>(self, _: &T) -> &Operand<T> {
        never()
    }
}

impl InScope<false> {
    pub fn operand<T: ?Sized>(self, receiver: &T) -> &T {
        receiver
    }
}

macro_rules! wrappers {
    ($($wrapper:ident => $target:ty,)*) => {$(
        pub struct $wrapper<T: ?Sized>(PhantomData<*mut T>);

        impl<T: ?Sized> Deref for $wrapper<T> {
            type Target = $target;

            fn deref(&self) -> &$target {
                never()
            }
        }

        impl<T: ?Sized> DerefMut for $wrapper<T> {
            fn deref_mut(&mut self) -> &mut $target {
                never()
            }
        }
    )*};
}

wrappers! {
    FloatReceiver => IntegerReceiver<T>,
    IntegerReceiver => T,
    Operand => T,
}
