//! Checks that the sibling which a path leads to stands beside the function that rustc chose.
//!
//! A function without `#[device]` can hide a marked one of the same name, without hiding the marked
//! function's sibling. For example, a local `fn scale` hides the function from `use shapes::*`, while
//! `scale::__kernel` still finds the imported struct. Each function has a type of its own, whose name tells
//! the two apart.

use std::any::{TypeId, type_name};
use std::marker::PhantomData;

use sycl_compiler::syntax::{Callee, Constant, Registry, Scalar, Type, has_closure};

use super::slot::conjure;
use super::type_names::{
    is_library_method, is_namesake, is_sibling, is_standard, standard_function, without_arguments,
};
use super::{Called, Defaulted, Known, NoTwin, Slot, Standard, Target, never};

/// The `Link` of a sibling whose result type is the same as its function's. For a free function, `Namesake`
/// is the struct that `#[device]` declares under the function's name, and otherwise it is `()`.
pub struct Same<Namesake>(PhantomData<Namesake>);

/// The `Link` of a sibling whose function returns an `impl Trait`. The sibling's result is then another opaque type.
pub struct Unnamed<Namesake>(PhantomData<Namesake>);

/// Makes rustc unify the results of a function and its sibling, unless the link is [`Unnamed`]. That infers generic
/// arguments which only the result shows, as in `let x: f32 = zero()`.
pub trait Results<Real, Sibling> {
    type Namesake;
}

impl<R, Namesake> Results<R, R> for Same<Namesake> {
    type Namesake = Namesake;
}

impl<R, S, Namesake> Results<R, S> for Unnamed<Namesake> {
    type Namesake = Namesake;
}

/// The function `Real`, and the sibling that was found for it.
pub struct SiblingPair<Real, Sibling, Namesake>(PhantomData<(Real, Sibling, Namesake)>);

/// The `Link` of a function `Real` that has no sibling. It checks that `Real` is a standard function which
/// the kernels' library implements.
pub struct InStandard<Real>(PhantomData<Real>);

pub trait Check {
    /// Runs the check, for a call whose result has the given type. Returns `None` to keep the sibling's
    /// callee, or else the callee to use in its place, which is a refusal if the check fails.
    fn overrule(_result: Type) -> Option<Callee> {
        None
    }
}

impl<Namesake> Check for Same<Namesake> {}
impl<Namesake> Check for Unnamed<Namesake> {}

/// Checks that a trait is really the standard one, since `#[device]` could go only by its name. The argument
/// is a method of the trait's impl.
pub fn expect_standard<F>(_: &F) -> Result<(), String> {
    let method = without_arguments(type_name::<F>());
    is_standard(method).then_some(()).ok_or_else(|| {
        format!("a kernel cannot call `{method}`, whose trait has a standard one's name: rename it")
    })
}

fn lacks_sibling(function: &str) -> Callee {
    let name = without_arguments(function);
    Callee::Refused(match is_standard(function) {
        true => format!(
            "a kernel cannot call `{name}`: the manual's page on kernels lists the standard functions \
             that they have, and `Trait::name(..)` calls a trait's method of the same name"
        ),
        false => {
            format!("a kernel cannot call `{name}`: put `#[device]` on it, or on its impl block")
        }
    })
}

impl<Real, Sibling, Namesake: 'static> Check for SiblingPair<Real, Sibling, Namesake> {
    fn overrule(_: Type) -> Option<Callee> {
        let is_free = TypeId::of::<Namesake>() != TypeId::of::<()>();
        check_link(type_name::<Real>(), type_name::<Sibling>(), is_free, type_name::<Namesake>())
    }
}

fn check_link(real: &str, sibling: &str, is_free: bool, namesake: &str) -> Option<Callee> {
    let is_own = if is_free { is_namesake(real, namesake) } else { is_sibling(real, sibling) };
    (!is_own).then(|| lacks_sibling(real))
}

impl<Real> Check for InStandard<Real> {
    fn overrule(result: Type) -> Option<Callee> {
        check_standard(type_name::<Real>(), result)
    }
}

fn check_standard(real: &str, result: Type) -> Option<Callee> {
    match standard_function(real) {
        // `Measure` has the host call these two.
        Some("size_of" | "align_of") => None,
        Some(name) => Some(Callee::Library { name, result }),
        None if is_library_method(real) => None,
        None => Some(lacks_sibling(real)),
    }
}

/// The target of `size_of` or `align_of`. The host calls the function, and the device gets the result as a constant.
pub struct Measure<Real>(PhantomData<Real>);

impl<Real: FnOnce() -> R, R> Target for Measure<Real> {
    type Twin = NoTwin;

    unsafe fn callee(_: Type, _: &mut Registry) -> Callee {
        assert!(
            typeid::of::<R>() == typeid::of::<usize>(),
            "only the standard functions pass the check"
        );
        if has_closure(type_name::<Real>()) {
            return Callee::Refused(
                "a kernel cannot measure a closure: measure what it captures".into(),
            );
        }
        // SAFETY: the caller's promise, and the result is a `usize`.
        let bytes: usize = unsafe { std::mem::transmute_copy(&conjure::<Real>()()) };
        Callee::Constant(Constant::Scalar(Scalar::U64, bytes as u64))
    }
}

/// Pairs a sibling with its function `Real`. Both must take the same `Arguments`, so rustc infers the sibling's
/// generic arguments from the function's.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot call this function",
    label = "not available in a kernel",
    note = "if it is yours, put `#[device]` on it; if it is a constant, name it in upper case"
)]
pub trait SiblingOf<Real, Arguments> {
    type Called;
}

macro_rules! stand_ins {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        pub struct $name;

        #[allow(non_upper_case_globals, reason = "it stands in for a function")]
        impl $name {
            pub const __kernel: Self = Self;
        }
    )*};
}

stand_ins! {
    /// Stands in for the struct beside a free function that lacks `#[device]`. It does not implement
    /// [`SiblingOf`], so rustc reports that trait's error message.
    NotDevice;
    /// Stands in for the struct beside a function with a name that the library has, such as `swap`.
    StandardFunction;
    /// As `StandardFunction`, for a function named `take`, since `mem::take` needs the type's default.
    TakeFunction;
    /// Stands in for the struct beside a function, where the called name may be a variable of any type, and
    /// not a function at all.
    MaybeFunction;
}

#[diagnostic::do_not_recommend]
impl<'a, Real: FnOnce(&'a mut T) -> T, T: Default> SiblingOf<Real, (&'a mut T,)> for TakeFunction {
    type Called = Called<T, Defaulted<(), T>, Known<T>, IsTake<Real>>;
}

/// The `Link` that checks that the function `Real` is `mem::take`.
pub struct IsTake<Real>(PhantomData<Real>);

impl<Real> Check for IsTake<Real> {
    fn overrule(_: Type) -> Option<Callee> {
        let real = type_name::<Real>();
        (standard_function(real) != Some("take")).then(|| lacks_sibling(real))
    }
}

impl<Real> SiblingOf<Real, ()> for MaybeFunction {
    type Called = Called<(), Standard<()>, (), InStandard<Real>>;
}

impl<Real: FnOnce() -> R, R> SiblingOf<Real, ()> for StandardFunction {
    type Called = Called<R, Measure<Real>, (), InStandard<Real>>;
}

macro_rules! siblings {
    ($($argument:ident)*) => {
        #[diagnostic::do_not_recommend]
        impl<Sibling, Real, R, S, T, Wanted, Link, This $(, $argument)*> SiblingOf<Real, ($($argument,)*)> for Sibling
        where
            Real: FnOnce($($argument),*) -> R,
            Sibling: FnOnce($($argument),*) -> Called<S, T, Wanted, Link, This>,
            Link: Results<R, S>,
        {
            type Called = Called<R, T, Wanted, SiblingPair<Real, Sibling, Link::Namesake>>;
        }

        siblings!(@fewer $($argument)*);
    };
    (@fewer) => {};
    (@fewer $first:ident $($rest:ident)*) => {
        impl<Real: FnOnce($first $(, $rest)*) -> R, R, $first $(, $rest)*> SiblingOf<Real, ($first, $($rest,)*)> for StandardFunction {
            type Called = Called<R, Standard<()>, (), InStandard<Real>>;
        }

        siblings!($($rest)*);
    };
}
siblings!(A1 A2 A3 A4 A5 A6 A7 A8 A9 A10 A11 A12 A13 A14 A15 A16 A17 A18 A19 A20);

impl<R, T: Target, Wanted, Link: Check> Slot<Called<R, T, Wanted, Link>> {
    pub fn link<Arguments, Real, Sibling>(self, _: Real, _: Sibling) -> Slot<Real>
    where
        Sibling: SiblingOf<Real, Arguments, Called = Called<R, T, Wanted, Link>>,
    {
        Slot::NEW
    }
}

impl<R, T: Target, Wanted, Real, Sibling, Namesake>
    Slot<Called<R, T, Wanted, SiblingPair<Real, Sibling, Namesake>>>
{
    /// Pairs a function with its sibling, as `link` does, where no `Fn` bound can describe the function: it
    /// is unsafe, or has too many arguments. The twin calls the function and the sibling with the same
    /// arguments, and passes each with its result.
    pub fn link_calls<S, Link, This>(
        self,
        _: (Real, R),
        _: (Sibling, Called<S, T, Wanted, Link, This>),
    ) -> Real
    where
        Link: Results<R, S, Namesake = Namesake>,
    {
        never()
    }
}
