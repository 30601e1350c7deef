//! Checks that the sibling which a path leads to stands beside the function that rustc chose.
//!
//! A function without `#[device]` can hide one of its name that has it, but not that one's sibling.
//! Each function has a type of its own, whose name tells them apart.

use std::any::type_name;
use std::marker::PhantomData;

use sycl_compiler::syntax::{Callee, Constant, Registry, Scalar, Type, has_closure};

use super::slot::conjure;
use super::{Called, NoTwin, Slot, Standard, Target, never};

/// The sibling returns what the function does. `Namesake` has a free function's name, or is `()`.
pub struct Same<Namesake>(PhantomData<Namesake>);

/// The function returns an `impl Trait`, which the sibling cannot name.
pub struct Unnamed<Namesake>(PhantomData<Namesake>);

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
pub struct Linked<Real, Sibling, Namesake>(PhantomData<(Real, Sibling, Namesake)>);

/// The function `Real`, which has no sibling and must be one that the library has.
pub struct InStandard<Real>(PhantomData<Real>);

pub trait Check {
    /// What to call in place of what the sibling says, for a call that gives a `result`.
    fn overrule(_result: Type) -> Option<Callee> {
        None
    }
}

impl<Namesake> Check for Same<Namesake> {}
impl<Namesake> Check for Unnamed<Namesake> {}

/// The characters of a type's name, each with how many angle brackets it is inside or closes.
fn with_depths(name: &str) -> impl Iterator<Item = (usize, usize)> {
    name.char_indices().scan(0, |depth, (position, character)| {
        *depth += usize::from(character == '<');
        let inside = *depth;
        *depth -= usize::from(character == '>' && !name[..position].ends_with('-'));
        Some((position, inside))
    })
}

/// A path without the arguments of its last segment.
fn without_arguments(name: &str) -> &str {
    let last = with_depths(name).filter(|&(_, depth)| depth == 0).last();
    last.map_or(name, |(position, _)| &name[..name.ceil_char_boundary(position + 1)])
}

/// The path of a function, in which a trait's method starts at the trait.
fn declared_path(function: &str) -> &str {
    let is_trait = |&(position, depth): &(usize, usize)| {
        depth == 1 && function[position..].starts_with(" as ")
    };
    let of_trait = function.starts_with('<').then(|| with_depths(function).find(is_trait));
    of_trait.flatten().map_or(function, |(position, _)| &function[position + " as ".len()..])
}

/// Whether the function is of a crate that the library stands in for.
pub(super) fn is_standard(function: &str) -> bool {
    let crates = ["core::", "std::", "half::", "sycl_kernel::", "sycl_abi::"];
    crates.iter().any(|name| declared_path(function).starts_with(name))
}

/// Checks that an impl which `#[device]` took for one of a standard trait is so, given its method.
pub fn expect_standard<F>(_: &F) -> Result<(), String> {
    let method = without_arguments(type_name::<F>());
    let refusal = || {
        format!("a kernel cannot call `{method}`, whose trait has a standard one's name: rename it")
    };
    if is_standard(method) { Ok(()) } else { Err(refusal()) }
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

impl<Real, Sibling, Namesake> Check for Linked<Real, Sibling, Namesake> {
    fn overrule(_: Type) -> Option<Callee> {
        check_link(type_name::<Real>(), type_name::<Sibling>(), type_name::<Namesake>())
    }
}

fn check_link(real: &str, sibling: &str, namesake: &str) -> Option<Callee> {
    let [real, sibling] = [real, sibling].map(without_arguments);
    let is_own = match namesake {
        "()" if is_standard(sibling) => is_standard(real),
        "()" => sibling.rsplit_once("__kernel_").is_some_and(|(owner, _)| {
            real.rsplit_once("::").map(|it| it.0) == owner.strip_suffix("::")
        }),
        // Inside a generic function, only one of the two names has that function's arguments.
        namesake => outside_brackets(real) == outside_brackets(namesake),
    };
    (!is_own).then(|| lacks_sibling(real))
}

fn outside_brackets(name: &str) -> String {
    let outside = with_depths(name).filter(|&(_, depth)| depth == 0);
    outside.filter_map(|(position, _)| name[position..].chars().next()).collect()
}

/// The library's free functions, each with its module in `core`.
const STANDARD_FUNCTIONS: [(&str, &str); 10] = [
    ("array", "from_fn"),
    ("cmp", "max"),
    ("cmp", "min"),
    ("convert", "identity"),
    ("iter", "zip"),
    ("mem", "align_of"),
    ("mem", "drop"),
    ("mem", "replace"),
    ("mem", "size_of"),
    ("mem", "swap"),
];

/// The library's name for a free function, whatever name it was imported under.
fn standard_function(function: &str) -> Option<&'static str> {
    let path = without_arguments(function).strip_prefix("core::")?;
    let found = (path.split("::").next()?, path.rsplit("::").next()?);
    STANDARD_FUNCTIONS.into_iter().find(|known| *known == found).map(|known| known.1)
}

impl<Real> Check for InStandard<Real> {
    fn overrule(result: Type) -> Option<Callee> {
        check_standard(type_name::<Real>(), result)
    }
}

fn check_standard(real: &str, result: Type) -> Option<Callee> {
    let real = without_arguments(real);
    let path = declared_path(real);
    // The library's methods of these names compare the iterators, and not their items.
    let compares_items = path.starts_with("core::iter::") && path.ends_with("cmp");
    let is_method = real.contains('<');
    match standard_function(real).filter(|_| !is_method) {
        Some("size_of" | "align_of") => None,
        Some(name) => Some(Callee::Library { name, result }),
        None if is_method && is_standard(real) && !compares_items => None,
        None => Some(lacks_sibling(real)),
    }
}

/// `size_of` or `align_of`, which the host calls.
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

/// What the sibling of the function `Real` tells, with its generic arguments inferred from `Real`'s.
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
    /// What a free function has in place of a sibling if it lacks `#[device]`.
    NotDevice;
    /// The same, for a name that the library has.
    StandardFunction;
    /// The same, for a name that may be a variable's, of any type.
    MaybeFunction;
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
            type Called = Called<R, T, Wanted, Linked<Real, Sibling, Link::Namesake>>;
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
    Slot<Called<R, T, Wanted, Linked<Real, Sibling, Namesake>>>
{
    /// As `link`, for an unsafe function, which is no `Fn`. The twin calls both with the same arguments.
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

#[cfg(test)]
mod tests {
    use std::any::type_name_of_val;

    use super::{is_standard, standard_function, without_arguments};

    trait Local {
        fn max() {}
    }

    impl<T> Local for T {}

    /// The standard library does not promise this form.
    #[test]
    fn a_functions_name_tells_where_it_is_declared() {
        assert!(is_standard(type_name_of_val(&<Option<fn() -> u8> as Clone>::clone)));
        assert!(is_standard(type_name_of_val(&f32::max)));
        let own = type_name_of_val(&<Option<fn() -> u8> as Local>::max);
        assert!(super::declared_path(own).starts_with(module_path!()));
        assert_eq!(without_arguments("a::S<u8>::größé<fn() -> Vec<u8>>"), "a::S<u8>::größé");
        assert_eq!(
            standard_function(type_name_of_val(&std::iter::zip::<[u8; 1], [u8; 1]>)),
            Some("zip")
        );
        assert_eq!(standard_function(type_name_of_val(&std::ptr::swap::<u8>)), None);
    }
}
