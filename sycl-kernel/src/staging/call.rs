//! What a sibling returns, and how that becomes a [`Callee`].

use std::any::type_name;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};
use std::panic::catch_unwind;

use sycl_compiler::syntax::{Callee, Constant, Fact, Registry, Twin, Type, has_closure};

use super::data::capture_unknown;
use super::slot::{conjure, type_of};
use super::{Check, LazyFact, Method, Operates, Registrable, Same, Slot, Takes, TwinResult, never};

/// A call that gives an `R`, of the [`Target`] `T`. The caller should register what is `Wanted`. `Link`
/// is for `link.rs`, and `This` for `lookup.rs`.
pub struct Called<R, T, Wanted = (), Link = Same<()>, This = ()>(
    PhantomData<(R, T, Wanted, Link, This)>,
);

/// A call of a method whose `self` is a `This`, and which the compiler has.
pub type MethodCall<R, T, Wanted, This> = Called<R, T, Wanted, Same<()>, Takes<This>>;

pub type StandardCall<R, This> = MethodCall<R, Standard<This>, (), This>;

impl<R, T, Wanted, Link, This> Called<R, T, Wanted, Link, This> {
    pub fn new(_: Slot<R>, _: T) -> Self
    where
        T: Fn(&mut Registry) -> TwinResult,
    {
        never()
    }
}

/// The [`Target::Twin`] of what the compiler has itself.
pub type NoTwin = fn(&mut Registry) -> TwinResult;

pub trait Target {
    /// The callee's twin, for [`Slot::twin`].
    type Twin: Fn(&mut Registry) -> TwinResult;

    /// # Safety
    /// If `Self` is a closure, it captures nothing but slots.
    unsafe fn callee(result: Type, registry: &mut Registry) -> Callee;
}

impl<F: Fn(&mut Registry) -> TwinResult> Target for F {
    type Twin = F;

    unsafe fn callee(_: Type, _: &mut Registry) -> Callee {
        // SAFETY: the caller's promise.
        let run = |registry: &mut Registry| unsafe { conjure::<F>() }(registry);
        Callee::Device(Twin { id: typeid::of::<F>(), run })
    }
}

/// A function of the library, whose `self` is a `This`.
pub struct Standard<This>(PhantomData<This>);

impl<This> Target for Standard<This> {
    type Twin = NoTwin;

    unsafe fn callee(result: Type, _: &mut Registry) -> Callee {
        Callee::Standard { this: type_of::<This>(), result }
    }
}

/// `From<T>`, or `T`'s `Into`.
pub struct Conversion<T>(PhantomData<T>);

impl<T> Target for Conversion<T> {
    type Twin = NoTwin;

    unsafe fn callee(to: Type, _: &mut Registry) -> Callee {
        Callee::Convert { from: type_of::<T>(), to }
    }
}

/// `TryFrom<T>` or `TryInto<U>`. The library is told `U`, and not the `Result`.
pub struct Attempt<T, U>(PhantomData<(T, U)>);

impl<T, U> Target for Attempt<T, U> {
    type Twin = NoTwin;

    unsafe fn callee(_: Type, _: &mut Registry) -> Callee {
        Callee::Standard { this: type_of::<T>(), result: type_of::<U>() }
    }
}

/// An operator's method, called by its name.
impl<Op: Method, A, B> Target for Operates<Op, A, B> {
    type Twin = NoTwin;

    unsafe fn callee(_: Type, _: &mut Registry) -> Callee {
        Callee::Operator { method: Op::NAME, this: type_of::<A>(), other: type_of::<B>() }
    }
}

/// `T::default()`, which the host evaluates.
pub struct DefaultOf<T>(PhantomData<T>);

impl<T: Default> Target for DefaultOf<T> {
    type Twin = NoTwin;

    unsafe fn callee(_: Type, registry: &mut Registry) -> Callee {
        let mut evaluate =
            || catch_unwind(T::default).ok().map(|it| capture_unknown(&it, registry));
        let (first, second) = (evaluate(), evaluate());
        constant_default(first.zip(second), type_name::<T>())
    }
}

/// Takes the results of two calls, unless one panicked.
fn constant_default(results: Option<(Constant, Constant)>, ty: &str) -> Callee {
    match results {
        // `None` is the one default that is known to measure nothing.
        _ if has_closure(ty) && !ty.starts_with("core::option::Option<") => Callee::Refused(
            "a kernel cannot measure a closure, and the `default()` of a type with one in it may: \
             write the value out"
                .into(),
        ),
        Some((first, second)) if format!("{first:?}") == format!("{second:?}") => {
            Callee::Constant(first)
        }
        _ => Callee::Refused(format!(
            "a device gets `{ty}::default()` from the host, where it panics or changes from call to \
             call: pass the value as a parameter"
        )),
    }
}

pub fn unmarked_impl<T>(name: &str) -> TwinResult {
    Err(format!(
        "a kernel cannot call `{name}` on `{}`: put `#[device]` on that impl, and have no macro \
         write its items",
        type_name::<T>()
    ))
}

impl<R, T: Target, Wanted, Link: Check, This> Slot<Called<R, T, Wanted, Link, This>> {
    /// Giving the result at once would force on it the type that a coercion leads to.
    pub fn call(self, _: Called<R, T, Wanted, Link, This>) -> Slot<R> {
        never()
    }

    /// Rustc stops where one generic function recurs 128 times in a chain of instances, as those here
    /// would in a chain of calls. So under [`is_false`] a twin calls its callees' twins directly, and
    /// rustc has met them before it comes here.
    pub fn twin(self) -> T::Twin {
        never()
    }
}

/// A condition that rustc cannot fold before it lists instances.
#[inline(never)]
pub fn is_false() -> bool {
    false
}

/// It is not generic, since every call in every kernel would compile a copy.
///
/// # Safety
/// As for [`Target::callee`].
unsafe fn callee(
    (result, result_bytes): (Type, usize),
    overrule: fn(Type) -> Option<Callee>,
    target: unsafe fn(Type, &mut Registry) -> Callee,
    registry: &mut Registry,
) -> Fact {
    registry.note_copy(result_bytes);
    // SAFETY: the caller's promise.
    Fact::Callee(overrule(result).unwrap_or_else(|| unsafe { target(result, registry) }))
}

pub trait CanRegisterWanted {
    fn __callee(&self) -> LazyFact;
}

impl<R, T: Target, Wanted: Registrable, Link: Check, This> CanRegisterWanted
    for Slot<Called<R, T, Wanted, Link, This>>
{
    fn __callee(&self) -> LazyFact {
        |registry| {
            Wanted::register(registry);
            // SAFETY: whoever calls a `LazyFact` makes the promise.
            unsafe { callee((type_of::<R>(), size_of::<R>()), Link::overrule, T::callee, registry) }
        }
    }
}

pub trait CannotRegisterWanted {
    fn __callee(&self) -> LazyFact;
}

impl<R, T: Target, Wanted, Link: Check, This> CannotRegisterWanted
    for &Slot<Called<R, T, Wanted, Link, This>>
{
    fn __callee(&self) -> LazyFact {
        // SAFETY: whoever calls a `LazyFact` makes the promise.
        |registry| unsafe {
            callee((type_of::<R>(), size_of::<R>()), Link::overrule, T::callee, registry)
        }
    }
}

/// Rust calls what is only known to be `FnOnce` by value, so a `Copy` closure's state stays as it was.
pub trait IsFnMut<Arguments> {
    fn __is_fn_mut(&self) -> bool {
        true
    }
}

macro_rules! is_fn_mut {
    ($(($($argument:ident)*))*) => {$(
        impl<T: ?Sized + FnMut($($argument),*) -> R, R, $($argument),*> IsFnMut<($($argument,)*)> for Slot<T> {}
    )*};
}
is_fn_mut!(() (A) (A B) (A B C) (A B C D) (A B C D E) (A B C D E F) (A B C D E F G) (A B C D E F G H));

pub trait NotFnMut {
    fn __is_fn_mut(&self) -> bool {
        false
    }
}

impl<T: ?Sized> NotFnMut for &Slot<T> {}

/// Rustc decides too late whether a closure is `FnMut` to be asked that of one which may consume
/// something. One that is called through a `&mut` does not.
impl<T: ?Sized> Slot<&mut T> {
    pub fn __mutable_reference(self) -> Self {
        self
    }
}

pub trait NotMutableReference: Sized {
    fn __mutable_reference(self) -> Slot<()> {
        Slot::NEW
    }
}

impl<T: ?Sized> NotMutableReference for Slot<T> {}

/// Notes whether rustc indexes it mutably to call a `T` in it. It has none, so the twin returns
/// between that and the call.
pub struct Callees<'a, T: ?Sized> {
    none: [&'a mut T; 0],
    is_mutable: bool,
}

impl<'a, T: ?Sized> Index<()> for Callees<'a, T> {
    type Output = [&'a mut T; 0];

    fn index(&self, (): ()) -> &Self::Output {
        &self.none
    }
}

impl<T: ?Sized> IndexMut<()> for Callees<'_, T> {
    fn index_mut(&mut self, (): ()) -> &mut Self::Output {
        self.is_mutable = true;
        &mut self.none
    }
}

impl<T: ?Sized> Slot<T> {
    pub fn is_called_mutably(self, call: fn(&mut Callees<'_, T>)) -> bool {
        let mut callees = Callees { none: [], is_mutable: false };
        call(&mut callees);
        callees.is_mutable
    }
}
