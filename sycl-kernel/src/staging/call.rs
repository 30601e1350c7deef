//! What a sibling returns, and how that becomes a [`Callee`].

use std::any::type_name;
use std::marker::PhantomData;

use sycl_compiler::syntax::{Callee, Fact, Registry, Twin, Type};

use super::data::capture_unknown;
use super::slot::{conjure, type_of};
use super::{LazyFact, Method, Operates, OperatorTwin, Registrable, Slot, TwinResult, never};

/// A call that gives an `R`, of the [`Target`] `T`. The caller should register what is `Wanted`.
pub struct Called<R, T, Wanted = (), Link = Same<()>>(PhantomData<(R, T, Wanted, Link)>);

impl<R, T, Wanted, Link> Called<R, T, Wanted, Link> {
    pub fn new(_: Slot<R>, _: T) -> Self
    where
        T: Fn(&mut Registry) -> TwinResult,
    {
        never()
    }
}

pub trait Target {
    /// # Safety
    /// If `Self` is a closure, it captures nothing but slots.
    unsafe fn callee(result: Type, registry: &mut Registry) -> Callee;
}

impl<F: Fn(&mut Registry) -> TwinResult> Target for F {
    unsafe fn callee(_: Type, _: &mut Registry) -> Callee {
        // SAFETY: the caller's promise.
        let run = |registry: &mut Registry| unsafe { conjure::<F>() }(registry);
        Callee::Device(Twin { id: typeid::of::<F>(), run })
    }
}

/// A function of the library, whose `self` is a `This`.
pub struct Standard<This>(PhantomData<This>);

impl<This> Target for Standard<This> {
    unsafe fn callee(result: Type, _: &mut Registry) -> Callee {
        Callee::Standard { this: type_of::<This>(), result }
    }
}

/// `From<T>`, or `T`'s `Into`.
pub struct Conversion<T>(PhantomData<T>);

impl<T> Target for Conversion<T> {
    unsafe fn callee(to: Type, _: &mut Registry) -> Callee {
        Callee::Convert { from: type_of::<T>(), to }
    }
}

/// `TryFrom<T>` or `TryInto<U>`. The library is told `U`, and not the `Result`.
pub struct Attempt<T, U>(PhantomData<(T, U)>);

impl<T, U> Target for Attempt<T, U> {
    unsafe fn callee(_: Type, _: &mut Registry) -> Callee {
        Callee::Standard { this: type_of::<T>(), result: type_of::<U>() }
    }
}

/// An operator's method, called by its name.
impl<Op: Method, A: OperatorTwin<Op, B>, B> Target for Operates<Op, A, B> {
    unsafe fn callee(_: Type, _: &mut Registry) -> Callee {
        Callee::Device(Twin { id: typeid::of::<Self>(), run: A::twin })
    }
}

/// `T::default()`, which the host evaluates.
pub struct DefaultOf<T>(PhantomData<T>);

impl<T: Default> Target for DefaultOf<T> {
    unsafe fn callee(_: Type, registry: &mut Registry) -> Callee {
        Callee::Constant(capture_unknown(&T::default(), registry))
    }
}

pub fn unmarked_impl<T>(name: &str) -> TwinResult {
    Err(format!(
        "a kernel cannot call `{name}` on `{}`: put `#[device]` on that impl",
        type_name::<T>()
    ))
}

/// The sibling returns what the function does. `Namesake` has a free function's name, or is `()`.
pub struct Same<Namesake>(PhantomData<Namesake>);

/// The function returns an `impl Trait`, which the sibling cannot name.
pub struct Unnamed<Namesake>(PhantomData<Namesake>);

/// The standard function `Real`.
pub struct InStandard<Real>(PhantomData<Real>);

/// The sibling of `Real`, which has the check that `Link` asks for.
pub struct Linked<Real, Link>(PhantomData<(Real, Link)>);

pub trait Results<Real, Sibling> {}
impl<R, Namesake> Results<R, R> for Same<Namesake> {}
impl<R, S, Namesake> Results<R, S> for Unnamed<Namesake> {}

pub trait Check {
    /// Why the sibling that was found is not the function's own.
    fn objection() -> Option<String> {
        None
    }
}

impl<Namesake> Check for Same<Namesake> {}
impl<Namesake> Check for Unnamed<Namesake> {}

/// A path without the arguments of its last segment.
fn without_arguments(name: &str) -> &str {
    let mut depth = 0;
    let is_outside = |&(position, character): &(usize, char)| {
        depth += i32::from(character == '>' && !name[..position].ends_with('-'))
            - i32::from(character == '<');
        depth == 0
    };
    let start = name.char_indices().rev().find(is_outside).filter(|found| found.1 == '<');
    start.map_or(name, |found| &name[..found.0])
}

fn lacks_device(name: &str) -> String {
    format!("a kernel cannot call `{}`: put `#[device]` on it", without_arguments(name))
}

/// A function without `#[device]` hides one of its name that has it, but not that one's sibling.
fn compare_names(real: &str, namesake: &str) -> Option<String> {
    let module = |name| without_arguments(name).split('<').next().map(str::to_owned);
    let is_own = namesake == "()"
        || without_arguments(real) == namesake
        || real.starts_with('<')
        || without_arguments(real).contains('<')
            && module(real).is_some_and(|start| namesake.starts_with(start.trim_end_matches(':')));
    (!is_own).then(|| lacks_device(real))
}

impl<Real, Namesake> Check for Linked<Real, Same<Namesake>> {
    fn objection() -> Option<String> {
        compare_names(type_name::<Real>(), type_name::<Namesake>())
    }
}

impl<Real, Namesake> Check for Linked<Real, Unnamed<Namesake>> {
    fn objection() -> Option<String> {
        compare_names(type_name::<Real>(), type_name::<Namesake>())
    }
}

impl<Real> Check for InStandard<Real> {
    fn objection() -> Option<String> {
        let name = type_name::<Real>();
        let in_standard = |path: &str| path.starts_with("core::") || path.starts_with("std::");
        let traits = name.split(" as ").skip(1).chain(name.split("<impl ").skip(1));
        let is_standard = traits.chain([name]).any(in_standard);
        (!is_standard).then(|| lacks_device(name))
    }
}

/// What the sibling of the function `Real` tells, with its generic arguments inferred from `Real`'s.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot call this function",
    label = "not available in a kernel",
    note = "if it is yours, put `#[device]` on it; if it is a constant, name it in upper case"
)]
pub trait SiblingOf<Real, Arguments> {
    type Called;
}

/// What a free function has in place of a sibling if it lacks `#[device]`.
pub struct NotDevice;

/// The same, for a name that the library has.
pub struct StandardFunction;

#[allow(non_upper_case_globals, reason = "they stand in for functions")]
impl NotDevice {
    pub const __kernel: Self = Self;
}

#[allow(non_upper_case_globals, reason = "they stand in for functions")]
impl StandardFunction {
    pub const __kernel: Self = Self;
}

/// The same, for a name that may be a variable's, of any type.
pub struct MaybeFunction;

#[allow(non_upper_case_globals, reason = "they stand in for functions")]
impl MaybeFunction {
    pub const __kernel: Self = Self;
}

impl<Real> SiblingOf<Real, ()> for MaybeFunction {
    type Called = Called<(), Standard<()>, (), InStandard<Real>>;
}

macro_rules! siblings {
    ($($argument:ident)*) => {
        #[diagnostic::do_not_recommend]
        impl<Sibling, Real, R, S, T, Wanted, Link $(, $argument)*> SiblingOf<Real, ($($argument,)*)> for Sibling
        where
            Real: FnOnce($($argument),*) -> R,
            Sibling: FnOnce($($argument),*) -> Called<S, T, Wanted, Link>,
            Link: Results<R, S>,
        {
            type Called = Called<R, T, Wanted, Linked<Real, Link>>;
        }

        impl<Real: FnOnce($($argument),*) -> R, R $(, $argument)*> SiblingOf<Real, ($($argument,)*)> for StandardFunction {
            type Called = Called<R, Standard<()>, (), InStandard<Real>>;
        }

        siblings!(@fewer $($argument)*);
    };
    (@fewer) => {};
    (@fewer $first:ident $($rest:ident)*) => { siblings!($($rest)*); };
}
siblings!(A1 A2 A3 A4 A5 A6 A7 A8 A9 A10 A11 A12 A13 A14 A15 A16 A17 A18 A19 A20);

impl<R, T: Target, Wanted, Link: Check> Slot<Called<R, T, Wanted, Link>> {
    /// Giving the result at once would force on it the type that a coercion leads to.
    pub fn call(self, _: Called<R, T, Wanted, Link>) -> Slot<R> {
        never()
    }

    pub fn link<Real, Arguments, Sibling>(self, _: Real, _: Sibling) -> Slot<Real>
    where
        Sibling: SiblingOf<Real, Arguments, Called = Called<R, T, Wanted, Link>>,
    {
        Slot::NEW
    }
}

/// # Safety
/// As for [`Target::callee`].
unsafe fn callee<R, T: Target, Link: Check>(registry: &mut Registry) -> Fact {
    Fact::Callee(match Link::objection() {
        Some(why) => Callee::Refused(why),
        // SAFETY: the caller's promise.
        None => unsafe { T::callee(type_of::<R>(), registry) },
    })
}

pub trait CanRegisterWanted {
    fn __callee(&self) -> LazyFact;
}

impl<R, T: Target, Wanted: Registrable, Link: Check> CanRegisterWanted
    for Slot<Called<R, T, Wanted, Link>>
{
    fn __callee(&self) -> LazyFact {
        |registry| {
            Wanted::register(registry);
            // SAFETY: whoever calls a `LazyFact` makes the promise.
            unsafe { callee::<R, T, Link>(registry) }
        }
    }
}

pub trait CannotRegisterWanted {
    fn __callee(&self) -> LazyFact;
}

impl<R, T: Target, Wanted, Link: Check> CannotRegisterWanted for &Slot<Called<R, T, Wanted, Link>> {
    fn __callee(&self) -> LazyFact {
        callee::<R, T, Link>
    }
}
