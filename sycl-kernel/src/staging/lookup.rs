//! Checks that a method call means the method whose sibling was found, and not an unmarked method of the same
//! name that rustc's lookup reaches first.
//!
//! For a receiver of type `T`, rustc tries `self` as a `T`, a `&T` and a `&mut T`, and then does the same for
//! what `T` dereferences to. A method without a sibling can stop that search early, so this module lists the
//! types that rustc tries before the sibling's `self`. The twin calls the method's name on a value of each,
//! with a trait in scope that gives that name to every type. Any other method of that name then causes a
//! compile error: a trait's method makes the call ambiguous, and an inherent one takes other arguments.

use std::marker::PhantomData;
use std::ops::Deref;

use super::{Called, Peeled, Slot, never};

/// A sibling whose `self` is a `This`.
pub struct Takes<This: ?Sized>(PhantomData<*mut This>);

/// A sibling whose `self` refers to the receiver's `dyn` object.
pub struct TakesObject<const IS_MUTABLE: bool>;

/// The type of a sibling's `self`, where `Core` is the receiver's type with its references removed.
pub trait SelfType<'a, Core: ?Sized> {
    type This: ?Sized;
}

impl<This: ?Sized, Core: ?Sized> SelfType<'_, Core> for Takes<This> {
    type This = This;
}

impl<'a, Core: ?Sized + 'a> SelfType<'a, Core> for TakesObject<false> {
    type This = &'a Core;
}

impl<'a, Core: ?Sized + 'a> SelfType<'a, Core> for TakesObject<true> {
    type This = &'a mut Core;
}

/// One step of rustc's method lookup, at the type `T`. `Tried` lists the types that lookup has already tried
/// as `self`, as `(Last, (.., ()))`, and `This` is the sibling's `self`, at which lookup stops.
pub struct AutoderefStep<'a, T: ?Sized, Tried, This: ?Sized>(
    PhantomData<(&'a (), *mut T, Tried, *mut This)>,
);

/// The lookup check starts from a method of the sibling's result. So if rustc finds no sibling, it skips the
/// check, and reports only the missing sibling.
impl<R, Callee, Wanted, Link, Receiver> Called<R, Callee, Wanted, Link, Receiver> {
    /// Gives the call's slot its type, and returns the first step of the lookup, which starts at the receiver's
    /// type.
    pub fn lookup<'a, T: ?Sized, Core: ?Sized>(
        self,
        _: Slot<Called<R, Callee, Wanted, Link>>,
        _: Slot<Peeled<T, Core>>,
    ) -> AutoderefStep<'a, T, (), Receiver::This>
    where
        Receiver: SelfType<'a, Core>,
    {
        never()
    }

    pub fn result(self) -> R {
        never()
    }
}

/// Each step dereferences to the next, as the receiver does. Only the last step has the method `__earlier`,
/// so calling `__earlier` on the first step makes rustc walk all the steps, which builds the list `Tried`.
impl<'a, T: Deref + 'a, Tried, This: ?Sized> Deref for AutoderefStep<'a, T, Tried, This> {
    type Target = AutoderefStep<'a, T::Target, (&'a mut T, (&'a T, (T, Tried))), This>;

    fn deref(&self) -> &Self::Target {
        never()
    }
}

macro_rules! last_steps {
    ($([$($generics:tt)*] $step:ty, $this:ty => $tried:ty;)*) => {$(
        impl<'a, $($generics)*, Tried> AutoderefStep<'a, $step, Tried, $this> {
            pub fn __earlier<Nothing>(&self) -> <$tried as Padded<Nothing>>::Values
            where
                $tried: Padded<Nothing>,
            {
                never()
            }
        }
    )*};
}

last_steps! {
    [T] T, T => Tried;
    [T] T, &'a T => (T, Tried);
    [T] T, &'a mut T => (&'a T, (T, Tried));
    [T, const N: usize] [T; N], &'a [T] => (&'a mut [T; N], (&'a [T; N], ([T; N], Tried)));
    [T, const N: usize] [T; N], &'a mut [T] => (&'a [T], (&'a mut [T; N], (&'a [T; N], ([T; N], Tried))));
}

/// The last step at a slice or an object, which no method takes by value, so `T` itself is not listed. As a trait's
/// method, this is chosen only where no inherent `__earlier` applies.
pub trait UnsizedStep {
    type Tried;

    fn __earlier<Nothing>(&self) -> <Self::Tried as Padded<Nothing>>::Values
    where
        Self::Tried: Padded<Nothing>,
    {
        never()
    }
}

impl<'a, T: ?Sized, Tried> UnsizedStep for AutoderefStep<'a, T, Tried, &'a T> {
    type Tried = Tried;
}

impl<'a, T: ?Sized, Tried> UnsizedStep for AutoderefStep<'a, T, Tried, &'a mut T> {
    type Tried = (&'a T, Tried);
}

#[diagnostic::on_unimplemented(
    message = "this receiver is behind too many references for a kernel",
    note = "dereference it with `*` before the call"
)]
pub trait Padded<Nothing> {
    /// A tuple of nine values: one of each type in the list, and the rest of the type `Nothing`. The twin gives
    /// `Nothing` every method's name as an inherent method, so a call on it always passes.
    type Values;
}

macro_rules! padded {
    (@list) => { () };
    (@list $first:ident $($rest:ident)*) => { ($first, padded!(@list $($rest)*)) };
    ([$($ty:ident)*] [$($padding:ident)*]) => {
        impl<Nothing, $($ty),*> Padded<Nothing> for padded!(@list $($ty)*) {
            type Values = ($($ty,)* $($padding,)*);
        }

        padded!(@shorter [$($ty)*] [$($padding)*]);
    };
    (@shorter [] $padding:tt) => {};
    (@shorter [$first:ident $($ty:ident)*] [$($padding:ident)*]) => {
        padded!([$($ty)*] [Nothing $($padding)*]);
    };
}
padded!([A B C D E F G H I] []);

/// Calls the method `$name` on each type that lookup tries before the sibling's `self`, given the first step. The
/// twin declares the module `__sycl_every_type`, whose trait gives that name to every type.
#[macro_export]
#[doc(hidden)]
macro_rules! a_kernel_cannot_call_a_method_without_device {
    ($name:ident $step:ident) => {{
        use __sycl_every_type::*;
        let (a, b, c, d, e, f, g, h, i) = $step.__earlier::<__SyclHelp>();
        a.$name(b.$name(c.$name(d.$name(e.$name(f.$name(g.$name(h.$name(i.$name(__SyclHelp)))))))));
    }};
}
pub use a_kernel_cannot_call_a_method_without_device;
