//! The type that a sibling returns, and how that type becomes a [`Callee`].

use std::any::type_name;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};
use std::panic::catch_unwind;

use sycl_compiler::syntax::{Callee, Constant, Fact, Registry, Twin, Type, has_closure};

use super::data::capture_unknown;
use super::slot::{conjure, type_of};
use super::type_names::is_option;
use super::{
    Check, Known, LazyFact, Method, Operates, Registrable, Same, Slot, Takes, TwinResult, never,
};

/// What a sibling returns. It describes a call whose result is an `R`, and whose callee is the [`Target`]
/// `T`. `Wanted` lists the impls and types that the callee needs in the registry, which the caller adds if it
/// can prove their bounds. `Link` tells `link.rs` how to check the sibling, and `This` tells `lookup.rs` the
/// type of `self`.
pub struct Called<R, T, Wanted = (), Link = Same<()>, This = ()>(
    PhantomData<(R, T, Wanted, Link, This)>,
);

/// The result of a library method's sibling, where `This` is the type of the method's `self`.
pub type MethodCall<R, T, Wanted, This> = Called<R, T, Wanted, Same<()>, Takes<This>>;

pub type StandardCall<R, This> = MethodCall<R, Standard<This>, (), This>;

pub type AttemptCall<R, This, T> = MethodCall<R, Attempt<This, T>, (), This>;

pub type DefaultedCall<R, This, T> = MethodCall<R, Defaulted<This, T>, Known<T>, This>;

impl<R, T, Wanted, Link, This> Called<R, T, Wanted, Link, This> {
    pub fn new(_: Slot<R>, _: T) -> Self
    where
        T: Fn(&mut Registry) -> TwinResult,
    {
        never()
    }
}

/// The [`Target::Twin`] of a callee that has no twin, because the compiler or the library provides it.
pub type NoTwin = fn(&mut Registry) -> TwinResult;

/// A type that identifies a callee. For a `#[device]` function it is the type of the closure that is its twin.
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

/// The target of `From<T>::from`, or of `T`'s `Into::into`.
pub struct Conversion<T>(PhantomData<T>);

impl<T> Target for Conversion<T> {
    type Twin = NoTwin;

    unsafe fn callee(to: Type, _: &mut Registry) -> Callee {
        Callee::Convert { from: type_of::<T>(), to }
    }
}

/// The target of a library function whose `self` is a `T`, and which is given the type `U` as its result
/// type. For `try_from` and `try_into`, `U` is the type converted to, and not the `Result` around it.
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

/// As [`Attempt`], for a function that may need `T::default()`.
pub struct Defaulted<This, T>(PhantomData<(This, T)>);

impl<This, T: Default> Target for Defaulted<This, T> {
    type Twin = NoTwin;

    unsafe fn callee(result: Type, registry: &mut Registry) -> Callee {
        // SAFETY: the target is not a closure.
        match unsafe { DefaultOf::<T>::callee(result, registry) } {
            Callee::Constant(default) => {
                registry.defaults.insert(typeid::of::<T>(), default);
                Callee::Standard { this: type_of::<This>(), result: type_of::<T>() }
            }
            refused => refused,
        }
    }
}

/// Decides whether a device may use the host's `default()` as a constant. `results` has the values of two
/// calls, or is `None` if a call panicked. If the values differ, `default()` is not constant, and is refused.
fn constant_default(results: Option<(Constant, Constant)>, ty: &str) -> Callee {
    match results {
        // A closure in a twin has another size than the real one, and a `default()` could depend on that
        // size. Only `Option::default` is known not to.
        _ if has_closure(ty) && !is_option(ty) => Callee::Refused(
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
    /// Gives this slot the type of a sibling's result, and returns a slot for the call's own result. If this
    /// method returned a plain `R`, rustc would wrongly infer `R` from the type that the result is coerced
    /// to.
    pub fn call(self, _: Called<R, T, Wanted, Link, This>) -> Slot<R> {
        never()
    }

    /// The callee's twin, as a value. Rustc gives up when one generic function recurs 128 times in a chain of
    /// instantiations, as the helpers here would in a long chain of `#[device]` calls. So a twin also calls its
    /// callees' twins directly, under [`is_false`], and rustc instantiates them by that route first.
    pub fn twin(self) -> T::Twin {
        never()
    }
}

/// Returns false. Unlike `if false`, a branch on this is still there when rustc collects the generic instances to
/// compile.
#[inline(never)]
pub fn is_false() -> bool {
    false
}

/// Makes the fact of a call. This function is not generic, so that rustc need not compile it again for every
/// call in every kernel.
///
/// # Safety
/// As for [`Target::callee`].
unsafe fn callee(
    result: Type,
    result_bytes: usize,
    overrule: fn(Type) -> Option<Callee>,
    target: unsafe fn(Type, &mut Registry) -> Callee,
    registry: &mut Registry,
) -> Fact {
    registry.note_copy(result_bytes);
    // SAFETY: the caller's promise.
    Fact::Callee(overrule(result).unwrap_or_else(|| unsafe { target(result, registry) }))
}

/// The probe for a call's fact. This impl applies if the caller can prove the bounds of `Wanted`, and it also
/// puts `Wanted` in the registry.
impl<R, T: Target, Wanted: Registrable, Link: Check, This> Slot<Called<R, T, Wanted, Link, This>> {
    pub fn __callee(&self) -> LazyFact {
        |registry| {
            Wanted::register(registry);
            // SAFETY: whoever calls a `LazyFact` makes the promise.
            unsafe { callee(type_of::<R>(), size_of::<R>(), Link::overrule, T::callee, registry) }
        }
    }
}

/// The fallback of the probe `__callee`, for a caller that cannot prove the bounds of `Wanted`. It makes the
/// same fact, and registers nothing.
pub trait CannotRegisterWanted {
    fn __callee(&self) -> LazyFact;
}

impl<R, T: Target, Wanted, Link: Check, This> CannotRegisterWanted
    for &Slot<Called<R, T, Wanted, Link, This>>
{
    fn __callee(&self) -> LazyFact {
        // SAFETY: whoever calls a `LazyFact` makes the promise.
        |registry| unsafe {
            callee(type_of::<R>(), size_of::<R>(), Link::overrule, T::callee, registry)
        }
    }
}

/// The probe for whether a callee is known to be `FnMut`. If it is only known to be `FnOnce`, `f()` calls it by
/// value, so a `Copy` closure changes a copy of its state and not its own.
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

/// Narrows the `FnMut` probe to a callee behind `&mut`, and makes it answer no for any other. Rustc infers a
/// local closure's kind only after the whole body, so probing a closure that turns out to be only `FnOnce`
/// would be an error. A closure that is called through `&mut` is always `FnMut`.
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

/// Finds out whether rustc borrows an indexed callee mutably, as in `closures[i](x)`. The twin writes such a
/// call on this type, which notes whether `index` or `index_mut` ran. The probe holds no `T` to call, so the
/// twin returns after the indexing and before the call.
pub struct MutabilityProbe<'a, T: ?Sized> {
    none: [&'a mut T; 0],
    is_mutable: bool,
}

impl<'a, T: ?Sized> Index<()> for MutabilityProbe<'a, T> {
    type Output = [&'a mut T; 0];

    fn index(&self, (): ()) -> &Self::Output {
        &self.none
    }
}

impl<T: ?Sized> IndexMut<()> for MutabilityProbe<'_, T> {
    fn index_mut(&mut self, (): ()) -> &mut Self::Output {
        self.is_mutable = true;
        &mut self.none
    }
}

impl<T: ?Sized> Slot<T> {
    pub fn is_called_mutably(self, call: fn(&mut MutabilityProbe<'_, T>)) -> bool {
        let mut probe = MutabilityProbe { none: [], is_mutable: false };
        call(&mut probe);
        probe.is_mutable
    }
}
