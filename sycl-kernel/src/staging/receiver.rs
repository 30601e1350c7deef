//! Gives the siblings of numbers' inherent methods their priority over a trait's.
//!
//! No crate but `core` can add an inherent method to `f32`. So a method's receiver is wrapped, the
//! wrappers have those siblings, and they dereference to the receiver for all others.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use super::{Peeled, Slot, never};

/// A number whose methods are inherent.
pub trait Inherent {}

macro_rules! inherent {
    ($($ty:ty)*) => { $(impl Inherent for $ty {})* };
}
inherent!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize f32 f64);

/// For a receiver that is no `dyn` object.
impl<T: ?Sized> Slot<Peeled<T, T>> {
    pub fn wrapped(self, _: &T) -> FloatReceiver<T> {
        never()
    }

    pub fn unwrapped(self, receiver: &T) -> &T {
        receiver
    }
}

macro_rules! wrappers {
    ($($wrapper:ident => $target:ty,)*) => {$(
        /// Invariant, or rustc would not show a missing sibling's message for a reference.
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
}
