//! How a twin calls a method of a `dyn` object, and how an impl is registered in a *set*, a group of impls
//! that a kernel's virtual calls may reach.
//!
//! A trait's siblings return a type that depends on `Self`, so an object cannot have them. Each method therefore
//! also has a *dispatcher*, which an object can have, and which returns a stand-in that has the sibling. The copy
//! calls `x.__dispatch_area().__kernel_area()`. For a receiver that is no object, the twin declares a dispatcher of
//! the same name that only returns the receiver.

use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::OnceLock;

use sycl_compiler::syntax::{
    Callee, Fact, Identity, Implementation, Method, Registry, Sketch, Type,
};

use super::{
    Called, Declared, LazyFact, NoTwin, Same, SharedLayout, Slot, TakesObject, Target, never,
    type_of,
};
use crate::IndirectlyCallable;

/// A receiver that is no `dyn` object, so that its methods are called directly. Rustc prints this name for a call on
/// an object whose trait lacks `#[device]`.
pub trait SizedOrDeviceTrait {}

impl<T> SizedOrDeviceTrait for T {}
impl<T> SizedOrDeviceTrait for [T] {}
impl SizedOrDeviceTrait for str {}

pub trait Refers {
    type To: ?Sized;
}

impl<T: ?Sized> Refers for &T {
    type To = T;
}

impl<T: ?Sized> Refers for &mut T {
    type To = T;
}

type To<T> = <T as Refers>::To;

/// A receiver of type `T`, where `Core` is `T` with its references removed.
pub struct Peeled<T: ?Sized, Core: ?Sized>(PhantomData<*mut T>, PhantomData<*mut Core>);

/// Finds the type behind up to three references. `__peel` exists at `DEPTH` only if `T` has that many. Otherwise
/// method lookup follows `Deref` to the peeler of the next lower depth.
pub struct Peeler<T: ?Sized, const DEPTH: usize>(PhantomData<*mut T>);

pub fn peeler<T: ?Sized>(_: &T) -> Peeler<T, 3> {
    never()
}

macro_rules! peelers {
    ($($depth:literal [$($bound:tt)*] $core:ty $(, then $fewer:literal)?;)*) => {$(
        impl<T: ?Sized + $($bound)*> Peeler<T, $depth> {
            pub fn __peel(&self, _: Slot<Peeled<T, $core>>) -> Peeled<T, $core> {
                never()
            }
        }

        $(impl<T: ?Sized> Deref for Peeler<T, $depth> {
            type Target = Peeler<T, $fewer>;

            fn deref(&self) -> &Self::Target {
                never()
            }
        })?
    )*};
}

peelers! {
    3 [Refers<To: Refers<To: Refers>>] To<To<To<T>>>, then 2;
    2 [Refers<To: Refers>] To<To<T>>, then 1;
    1 [Refers] To<T>, then 0;
    0 [] T;
}

/// The target of a virtual call. `Interface` is the stand-in type that identifies the trait and its arguments.
pub struct Virtual<Interface, const IS_MUTABLE: bool>(PhantomData<Interface>);

pub type VirtualCall<R, Interface, const IS_MUTABLE: bool> =
    Called<R, Virtual<Interface, IS_MUTABLE>, (), Same<()>, TakesObject<IS_MUTABLE>>;

impl<Interface, const IS_MUTABLE: bool> Target for Virtual<Interface, IS_MUTABLE> {
    type Twin = NoTwin;

    unsafe fn callee(_: Type, _: &mut Registry) -> Callee {
        Callee::Virtual { interface: type_of::<Interface>(), is_mutable: IS_MUTABLE }
    }
}

/// One type's methods of one trait.
pub struct Methods {
    interface: Type,
    methods: Vec<Method>,
}

impl Methods {
    pub fn of<Interface>() -> Self {
        Self { interface: type_of::<Interface>(), methods: Vec::new() }
    }

    /// # Safety
    /// As for [`super::function`].
    pub unsafe fn add(
        &mut self,
        name: &'static str,
        is_mutable: bool,
        callee: LazyFact,
        parameters: Vec<Sketch>,
        registry: &mut Registry,
    ) {
        // SAFETY: the caller's promise.
        if let Fact::Callee(Callee::Device(twin)) = unsafe { callee(registry) } {
            self.methods.push(Method { name, twin, is_mutable, parameters });
        }
    }
}

type Describe = fn(&mut Registry) -> (Methods, Option<SharedLayout>, Sketch);

#[diagnostic::on_unimplemented(
    message = "a virtual call cannot reach a `{Self}`",
    note = "an object is a struct or an enum with `#[device]`: mark the type, or wrap it in one"
)]
pub trait ObjectType {}

#[diagnostic::do_not_recommend]
impl<T: Declared> ObjectType for T {}

/// An impl that is `indirectly_callable`.
pub struct Registration {
    identity: fn() -> Identity,
    describe: Describe,
}

/// Every `indirectly_callable` impl in the program. The linker gathers them from all crates.
#[linkme::distributed_slice]
pub static SYCL_REGISTRATIONS: [Registration];

impl Registration {
    pub const fn new<T, Object, Set>(describe: Describe) -> Self
    where
        T: ObjectType + IndirectlyCallable<Object>,
        Object: ?Sized,
        Set: ?Sized,
    {
        let identity = || Identity {
            object: type_of::<Object>(),
            this: type_of::<T>(),
            set: type_of::<Set>(),
            is_forwarded: T::__is_forwarded(),
        };
        Self { identity, describe }
    }
}

/// Every registered impl, with its number among the impls of its trait. They are sorted by name, so that a program
/// and the build script that compiles its kernels give them the same numbers.
fn registered() -> &'static [(Identity, usize, Describe)] {
    static ALL: OnceLock<Vec<(Identity, usize, Describe)>> = OnceLock::new();
    ALL.get_or_init(|| {
        let mut all =
            Vec::from_iter(SYCL_REGISTRATIONS.iter().map(|it| ((it.identity)(), 0, it.describe)));
        all.sort_by_key(|(it, ..)| (it.object.name, it.object.id, it.this.name, it.this.id));
        all.dedup_by_key(|(it, ..)| (it.object.id, it.this.id));
        for of_one_trait in all.chunk_by_mut(|a, b| a.0.object.id == b.0.object.id) {
            of_one_trait.iter_mut().enumerate().for_each(|(number, it)| it.1 = number);
        }
        all
    })
}

/// Finds the registered impl that makes the type `this` a `dyn` object of the type `object`. Returns its
/// identity, which names its set, and its number among the impls of that trait.
pub fn registered_as(object: Type, this: Type) -> Option<(Identity, usize)> {
    let found =
        registered().iter().find(|it| (it.0.object.id, it.0.this.id) == (object.id, this.id));
    found.map(|it| (it.0, it.1))
}

pub(crate) fn implementations(registry: &mut Registry) -> Vec<Implementation> {
    let describe = |&(identity, number, describe): &(_, _, Describe)| {
        let (Methods { interface, methods }, layout, sketch) = describe(registry);
        Implementation { identity, number, interface, layout, sketch, methods }
    };
    registered().iter().map(describe).collect()
}
